"""The motions that a click on a surface asks for."""

import math

import numpy as np

from robot_sim.clients.reaching import reaching_motion
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.planning.navigation.navigate import Navigator
from robot_sim.robots.manipulator import Manipulator
from robot_sim.sensors.picking import SurfacePoint

_RINGS, _BEARINGS = np.arange(0.1, 1.25, 0.1), np.linspace(0, math.tau, 24, endpoint=False)
_ROOM = 0.1  # m between the robot and the furniture where it stops
_DETOUR = 0.3  # what a metre of driving costs, beside a metre between the robot and the point
_MAX_ROUTES = 4
_HOVER = 0.1  # m between the gripper and the surface


def drive_to(hand: Manipulator, dt: float, target: SurfacePoint) -> Motion:
    """Drive to the point, or if there is no room there, to a place nearby that faces it."""
    navigator, (x, y, _) = Navigator(hand, dt), target.position.tolist()
    start = np.array(hand.stance()[:2])
    if navigator.clearance([(x, y, math.atan2(y - start[1], x - start[0]))])[0] >= _ROOM:
        yield from navigator.follow(navigator.plan(x, y))
        return
    radii, bearings = (each.ravel() for each in np.meshgrid(_RINGS, _BEARINGS))
    outward = np.column_stack([np.cos(bearings), np.sin(bearings)])
    places = (x, y) + radii[:, None] * outward
    stances = np.column_stack([places, bearings + math.pi])
    is_in_front = outward @ target.normal[:2] > -0.1  # and not behind a wall that was clicked
    is_free = is_in_front & (navigator.clearance(stances) >= _ROOM)
    costs = radii + _DETOUR * np.linalg.norm(places - start, axis=1)
    failure = MotionFailed("there is no room for the robot near that point")
    for stance in stances[is_free][np.argsort(costs[is_free])][:_MAX_ROUTES]:
        try:
            route = navigator.plan(*stance)
        except MotionFailed as error:
            failure = error
        else:
            yield from navigator.follow(route)
            return
    raise failure


def reach_for(hand: Manipulator, dt: float, target: SurfacePoint) -> Motion:
    """Bring the gripper close to the point, in any orientation. The base drives if it has to."""
    position = target.position + _HOVER * target.normal
    return reaching_motion(position, None, use_base=True)(hand, dt)

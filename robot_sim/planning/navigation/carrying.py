"""What a robot carries, and which of its parts are its arm."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.bodies import subtree
from robot_sim.planning.geoms import free_bodies
from robot_sim.planning.motion import MotionFailed
from robot_sim.robots.manipulator import Manipulator

_ABOVE_FLOOR = 0.15  # m


def carried_bodies(hand: Manipulator) -> list[int]:
    """Return the loose bodies between the fingers, and those that rest on them or on the robot.

    It reads the simulation's contacts. `manipulation.collisions.held_body` measures distances
    instead, because a planner's copy of the state has no contacts.

    Raises:
        MotionFailed: The fingers hold something that cannot come along, such as a door's handle.
    """
    robot, model = hand.robot, hand.robot.model
    pairs = robot.data.contact.geom[(robot.data.contact.geom >= 0).all(axis=1)]
    ours, theirs = np.vstack([pairs, pairs[:, ::-1]]).T
    owner, touched = (model.body_rootid[model.geom_bodyid[each]] for each in (ours, theirs))
    left, right = (set(touched[np.isin(ours, side)].tolist()) for side in hand.fingers)
    root, is_loose = int(model.body_rootid[robot.root]), free_bodies(model)
    carried = (left & right) - {root}
    for body in sorted(carried):
        if not is_loose[body]:
            if hand.gap() > 0.005 and _squeezes(hand):
                raise MotionFailed(f"the gripper holds {name_of(model, body)}, which is not loose")
            carried.remove(body)
    bearers, lowest = {root, *carried}, robot.data.xpos[robot.root, 2] + _ABOVE_FLOOR
    for body in set(touched[np.isin(owner, list(bearers))].tolist()) - bearers:
        rests_on_them = set(touched[owner == body].tolist()) <= bearers
        if rests_on_them and is_loose[body] and robot.data.xipos[body, 2] > lowest:
            carried.add(body)
    return sorted(carried)


def arm_bodies(hand: Manipulator) -> NDArray[np.bool_]:
    """Return which bodies the joints between the base and the hand move."""
    model, body, first = hand.robot.model, hand.hand_body, hand.hand_body
    while body != hand.robot.root:
        first, body = body if model.body_jntnum[body] else first, model.body_parentid[body]
    return subtree(model, first)


def name_of(model: mujoco.MjModel, body: int) -> str:
    return repr(model.body(body).name or f"body {body}")


def _squeezes(hand: Manipulator) -> bool:
    commanded = np.asarray(hand.robot.commanded())[hand.twist_size + hand.grip]
    return bool(commanded < hand.posture()[hand.grip])

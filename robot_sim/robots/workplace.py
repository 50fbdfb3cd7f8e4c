"""The part of the surface under a fixed arm where it can grasp things from above."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.robots.arm import Arm
from robot_sim.robots.ik import Fit
from robot_sim.robots.jaws import Jaws
from robot_sim.robots.manipulator import Angles, rotation_of
from robot_sim.robots.robot import Floats, Robot
from robot_sim.robots.space import quat_of

LOW, HIGH = 0.015, 0.13
"""The heights above that surface, in metres, to which the hand must get."""
SWEEP = 0.6
"""The angle, in radians to either side of the arm's bearing, that the hand must cover."""

_FARTHEST = 0.55  # m; a longer arm still works this near, where a table is
_TWIST = 0.85  # rad either way, which is enough to line up with a face of any box


class Workplace(NamedTuple):
    reach: float
    """Metres from the base to its middle."""
    depth: float
    """Metres from there to its near and far edges."""
    values: Floats
    """The motors' positions, with the hand in its middle."""
    axes: Floats
    """The jaws' axes, turned over if that suits the wrist better."""


def bearing_of(arm: Arm, robot: Robot) -> tuple[float, float]:
    """Return the arm's direction at home, rounded to a quarter turn, and its length in metres."""
    arm.stand_as(robot.data)
    (hand, _), model, data = arm.place(arm.values()), robot.model, arm.posed
    chain, body = [hand], arm.body
    while body != robot.root:
        chain.append(data.xpos[body])
        body = model.body_parentid[body]
    span = float(np.linalg.norm(np.diff([*chain, data.xpos[robot.root]], axis=0), axis=1).sum())
    x, y, _ = (hand - data.xpos[robot.root]) @ data.xmat[robot.root].reshape(3, 3)
    quarters = round(math.atan2(y, x) / (math.pi / 2)) if math.hypot(x, y) > 0.15 * span else 0
    return quarters * math.pi / 2, span


def find_workplace(
    arm: Arm, robot: Robot, jaws: Jaws, bearing: float, span: float
) -> Workplace | None:
    """Return the range of distances at which the hand covers `LOW`, `HIGH` and `SWEEP`, if any."""
    if (base := robot.model.body_mocapid[robot.root]) < 0:
        return None
    arm.stand_as(robot.data)
    arm.posed.mocap_pos[base], arm.posed.mocap_quat[base] = 0, (1, 0, 0, 0)
    arm.stand_as(arm.posed)
    home, center = arm.values(), jaws.centers[len(jaws.gaps) // 2]

    def solved(start: Floats, radius: float, turn: float = 0, twist: float = 0) -> Floats | None:
        angle = bearing + turn
        point = np.array([radius * math.cos(angle), radius * math.sin(angle), LOW])
        fit = _descend(arm, start, point, (angle + twist, math.pi / 2, 0.0))
        is_near = fit.position_error < 0.002 and fit.angle_error < 0.05
        return fit.values if is_near and _is_clear(arm, robot, jaws, fit.values) else None

    def works(values: Floats, radius: float) -> bool:
        above = np.array([radius * math.cos(bearing), radius * math.sin(bearing), HIGH])
        trials = ((SWEEP, 0), (-SWEEP, 0), (0, _TWIST), (0, -_TWIST))
        return (
            all(solved(values, radius, *trial) is not None for trial in trials)
            and fit_hand(arm, values, above, (bearing, math.pi / 2, 0.0)).position_error < 0.002
        )

    radii = np.linspace(0.15, 0.85, 22) * span
    for seed in (home, *arm.postures(home)[:8]):
        for first in (8, 4, 12) if seed is home else (8,):
            starts = []
            for axes in (jaws.axes, jaws.axes * (1, -1, -1)):
                arm.hold_by(jaws.body, center, axes)
                values = solved(seed, radii[first])
                if values is not None and works(values, radii[first]):
                    starts.append((float(np.abs(values - home).sum()), values, axes))
            if not starts:
                continue
            _, start, axes = min(starts, key=lambda each: each[0])
            arm.hold_by(jaws.body, center, axes)
            found = {float(radii[first]): start}
            for onward in (radii[first + 1 :], radii[first - 1 :: -1]):
                values = start
                for radius in onward.tolist():
                    if (values := solved(values, radius)) is None or not works(values, radius):
                        break
                    found[radius] = values
            near, far = min(found), max(found)
            reach = min((near + far) / 2, max(_FARTHEST, near + 0.1))
            nearest = min(found, key=lambda radius: abs(radius - reach))
            return Workplace(reach, reach - near, found[nearest], axes)
    return None


def fit_hand(arm: Arm, start: Floats, point: Floats, angles: Angles) -> Fit:
    """Place the arm with its hand at a pose. If it cannot turn so, the point comes first."""
    fit = _descend(arm, start, point, angles)
    if not fit.reached:
        fit = arm.descend(fit.values, point, None, np.ones(len(start)))
    arm.place(fit.values)
    return fit


def _descend(arm: Arm, start: Floats, point: Floats, angles: Angles) -> Fit:
    quat = quat_of(rotation_of(angles))
    return arm.descend(start.clip(arm.low, arm.high), point, quat, np.ones(len(start)))


def _is_clear(arm: Arm, robot: Robot, jaws: Jaws, values: Floats) -> bool:
    """Tell whether the links are above the surface, and out of each other."""
    arm.place(values)
    model, data = robot.model, arm.posed
    links = robot.bodies & (model.body_weldid != model.body_weldid[robot.root])
    mujoco.mj_collision(model, data)
    geoms = data.contact.geom[data.contact.dist < -0.002]
    is_own = robot.bodies[model.geom_bodyid[geoms]].all(axis=1)
    is_grip = np.isin(geoms, [*jaws.sides[0], *jaws.sides[1]]).all(axis=1)
    return bool(data.xpos[links, 2].min() >= 0 and not (is_own & ~is_grip).any())

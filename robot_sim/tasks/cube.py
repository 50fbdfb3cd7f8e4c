"""What the tasks with a cube on a table share: placing the cube, and picking it up."""

import math

from robot_sim.distributions import Draws
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import clamp
from robot_sim.tasks.grasping import UP, funnel, nearness, ramp
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Floats, Stage
from robot_sim.tasks.table import Spot, layout_for
from robot_sim.tasks.task import Task


class CubeTask(Task):
    """It notes whether the cube has been touched and held, in order to explain a failure."""

    _was_touched = _was_held = False

    def check_robot(self, stage: Stage) -> None:
        layout_for(stage)

    def after_step(self, stage: Stage) -> None:
        if not self._was_held:
            self._was_touched = self._was_touched or stage.touches(stage.robot, "cube")
            self._was_held = (
                self._was_touched and cube_height(stage) > 0.02 and stage.is_held("cube")
            )

    def failure(self, stage: Stage) -> str:
        if stage.is_held("cube"):
            return "held the cube, but ran out of time"
        if self._was_held:
            return "dropped the cube"
        if cube_height(stage) < -0.05:
            return "knocked the cube off the table"
        return "never lifted the cube" if self._was_touched else "never touched the cube"


def set_cube(stage: Stage, draws: Draws, spot: Spot, table: float, size: float) -> None:
    stage.resize("cube", size * draws.uniform("cube_scale", 0.8, 1.12))
    share = min(size**3, stage.hand.payload / 0.25)
    stage.set_mass("cube", draws.uniform("cube_mass", 0.03 * share, 0.25 * share, unit="kg"))
    heading = draws.uniform("cube_heading", -math.pi, math.pi, unit="rad")
    stage.place("cube", (*spot, table + half_edge(stage)), heading)


def half_edge(stage: Stage) -> float:
    return float(stage.geom("cube").size[0])


def cube_height(stage: Stage) -> float:
    """Return how far the cube's underside is above the table."""
    return float(stage.position("cube")[2] - stage.position("table")[2]) - half_edge(stage)


def closeness(stage: Stage) -> float:
    return nearness(math.dist(stage.hand.position().tolist(), stage.position("cube").tolist()), 0.1)


def cube_width(stage: Stage) -> float:
    """Return the most that the fingers have to span."""
    return 2 * half_edge(stage) * (math.sqrt(2) if stage.hand.holds_corners else 1)


def pick_action(stage: Stage, pilot: Pilot) -> Floats:
    """Return the action that brings the fingers down around the cube, and closes them there."""
    hand, half, width = stage.hand, half_edge(stage), cube_width(stage)
    here, goal = hand.position(), stage.position("cube") + 0.15 * half * UP
    opening = min(width + 1.6 * half, hand.widest)
    room = (opening - width) / 2
    heading, askew = _grasp_heading(stage)
    # The fingers centre the cube between them, so a miss along their way counts for less.
    ahead, left, up = (goal - here).dot(hand.rotation()).tolist()
    miss = math.hypot(ahead, left / 2, up) / half
    away = max(ramp(miss, 0.6, 1.1), ramp(askew, 0.25, 0.5))
    narrow = ramp(width - hand.gap(), -room, room) * ramp(miss, 1.1, 1.5)
    point = funnel(here, goal, UP, 3.4 * half, room, max(narrow, ramp(askew, 0.15, 0.6)))
    return action_toward(stage, pilot, point, away * opening, heading)


def _present_heading(stage: Stage) -> float:
    x, y, _ = stage.hand.rotation()[:, 1].tolist()
    return math.atan2(-x, y)


def _grasp_heading(stage: Stage) -> tuple[float, float]:
    """Return the heading at which to take the cube, and how far the hand is from it."""
    ahead, present = layout_for(stage).ahead(stage, stage.position("cube")), _present_heading(stage)
    if stage.hand.holds_corners:
        return ahead, 0.0
    # The cube may lie on any face, so take whichever of its axes is the most level.
    x, y, _ = min(stage.rotation("cube").T.tolist(), key=lambda axis: round(abs(axis[2]), 1))
    # Of two faces that are as good, it keeps to the one that it has begun to turn to.
    near = ahead + clamp(wrap_angle(present - ahead), -0.2, 0.2)
    heading = near + math.remainder(math.atan2(y, x) - near, math.pi / 2)
    return heading, abs(wrap_angle(heading - present))


def action_toward(
    stage: Stage, pilot: Pilot, point: Floats, gap: float, heading: float | None = None
) -> Floats:
    hand, ahead = stage.hand, layout_for(stage).ahead(stage, point)
    if heading is None:
        heading = ahead if hand.holds_corners else _present_heading(stage)
    pitch, facing = hand.grasp_pitch, ahead - hand.arm_bearing
    return pilot.toward(
        point, heading=heading, pitch=pitch, roll=0.0, grip_mm=1000 * gap, facing=facing
    )

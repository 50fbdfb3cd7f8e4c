"""The tasks at a table: picking up a cube, and putting it into a bowl."""

import math
from collections.abc import Sequence

from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import clamp
from robot_sim.tasks.grasping import UP, funnel, nearness, ramp
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Floats, Stage
from robot_sim.tasks.table import Spot, layout_for
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import paint_apart

_LIFTED = 0.1  # m
_BOWL_RADIUS, _BOWL_DEPTH = 0.1, 0.055  # m, before resizing


class _CubeTask(Task):
    """What the two tasks share: a cube, and how it is picked up."""

    _was_touched = _was_held = False

    def check_robot(self, stage: Stage) -> None:
        layout_for(stage)

    def after_step(self, stage: Stage) -> None:
        if not self._was_held:
            self._was_touched = self._was_touched or stage.touches(stage.robot, "cube")
            self._was_held = self._was_touched and _height(stage) > 0.02 and stage.is_held("cube")

    def failure(self, stage: Stage) -> str:
        if stage.is_held("cube"):
            return "held the cube, but ran out of time"
        if self._was_held:
            return "dropped the cube"
        if _height(stage) < -0.05:
            return "knocked the cube off the table"
        return "never lifted the cube" if self._was_touched else "never touched the cube"


class PickCube(_CubeTask):
    """Hold the cube in both fingers, 10 cm or more above the table. A can stands nearby."""

    scene = MODELS / "tasks" / "pick_cube.xml"

    def randomize(self, stage: Stage, draws: Draws) -> str:
        layout = layout_for(stage)
        height = layout.set_table(stage, draws, "cube", "can")
        cube, can = layout.cube_and_can(draws)
        _set_cube(stage, draws, cube, height, layout.size)
        stage.resize("can", size := layout.size * draws.uniform("can_scale", 0.8, 1.2))
        stage.place("can", (*can, height + 0.055 * size))
        color, _ = paint_apart(stage, draws, "cube", "can")
        return f"Pick up the {color} cube."

    def is_success(self, stage: Stage) -> bool:
        return _height(stage) >= _LIFTED and stage.is_held("cube")

    def reward(self, stage: Stage) -> float:
        if not stage.is_held("cube"):
            return 0.4 * _closeness(stage) - 1
        return 0.4 * ramp(_height(stage), 0, _LIFTED) - 0.4

    def observe(self, stage: Stage) -> ArrayLike:
        facts = 2 * _half_edge(stage), stage.is_held("cube")
        return [*stage.describe("cube", "can", "table").tolist(), *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("cube", "can", "table"), "cube.edge", "cube.is_held"]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        if not stage.is_held("cube"):
            return _pick(stage, pilot)
        point = stage.hand.position() + (1.6 * _LIFTED - _height(stage)) * UP
        return _toward(stage, pilot, point, 0.0)


class PlaceInBowl(_CubeTask):
    """Leave the cube at rest in the bowl, which stands upright on the table, and let go of both."""

    scene = MODELS / "tasks" / "place_in_bowl.xml"
    time_limit = 30.0

    def randomize(self, stage: Stage, draws: Draws) -> str:
        layout = layout_for(stage)
        height = layout.set_table(stage, draws, "cube", "bowl")
        cube, bowl = layout.cube_and_bowl(draws)
        _set_cube(stage, draws, cube, height, layout.size)
        stage.resize("bowl", layout.size * draws.uniform("bowl_scale", 0.9, 1.2))
        stage.set_mass("bowl", draws.uniform("bowl_mass", 0.2, 0.5, unit="kg"))
        stage.place("bowl", (*bowl, height))
        cube_color, bowl_color = paint_apart(stage, draws, "cube", "bowl")
        return f"Put the {cube_color} cube in the {bowl_color} bowl."

    def is_success(self, stage: Stage) -> bool:
        return (
            self._is_inside(stage)
            and stage.rotation("bowl")[2, 2] > 0.98
            and stage.speed("cube") < 0.02
            and stage.touches("cube", "bowl")
            and stage.touches("bowl", "table")
            and not stage.touches(stage.robot, "cube")
            and not stage.touches(stage.robot, "bowl")
        )

    def reward(self, stage: Stage) -> float:
        if self._is_inside(stage):
            return -0.1 * stage.touches(stage.robot, "cube") - 0.1 * (not self.is_success(stage))
        if not stage.is_held("cube"):
            return 0.3 * _closeness(stage) - 1
        x, y, z = (stage.position("cube") - stage.position("bowl")).tolist()
        across, rim = math.hypot(x, y), _BOWL_DEPTH * _bowl_scale(stage)
        # The way leads up over the rim, across, and down.
        wanted = 2 * rim * ramp(across, rim / 2, rim)
        return 0.4 * nearness(across + max(wanted - z, 0) + max(z - wanted, 0) / 2, 0.15) - 0.65

    def observe(self, stage: Stage) -> ArrayLike:
        facts = 2 * _half_edge(stage), stage.is_held("cube"), _BOWL_RADIUS * _bowl_scale(stage)
        return [*stage.describe("cube", "bowl", "table").tolist(), *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        facts = "cube.edge", "cube.is_held", "bowl.radius"
        return [*stage.description_names("cube", "bowl", "table"), *facts]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        hand, half, rim = stage.hand, _half_edge(stage), _BOWL_DEPTH * _bowl_scale(stage)
        here, cube, bowl = hand.position(), stage.position("cube"), stage.position("bowl")
        room, drop = _BOWL_RADIUS * _bowl_scale(stage) - half, half + 0.4 * rim
        x, y, z = (cube - bowl).tolist()
        opening = min(_width(stage) + 0.6 * half, hand.widest)
        if stage.is_held("cube"):
            point = funnel(cube, bowl + drop * UP, UP, 0.6 * rim + 2 * half, 0.45 * room)
            is_there = math.hypot(x, y) < 0.7 * room and z < drop + 0.25 * rim
            return _toward(stage, pilot, here + point - cube, opening * is_there)
        is_falling = z < drop + 0.5 * rim and stage.speed("cube") > 0.02
        if not (self._is_inside(stage) or (math.hypot(x, y) < room and is_falling)):
            return _pick(stage, pilot)
        here[2] = bowl[2] + rim + 4 * half
        return _toward(stage, pilot, here, opening)

    def failure(self, stage: Stage) -> str:
        if stage.rotation("bowl")[2, 2] <= 0.98 or not stage.touches("bowl", "table"):
            return "upset the bowl"
        if self._is_inside(stage):
            return "did not let go of the cube and the bowl"
        return super().failure(stage)

    def _is_inside(self, stage: Stage) -> bool:
        offset = stage.position("cube") - stage.position("bowl")
        (x, y, z), size = offset.dot(stage.rotation("bowl")).tolist(), _bowl_scale(stage)
        return bool(
            math.hypot(x, y) < _BOWL_RADIUS * size - _half_edge(stage)
            and 0 < z < _BOWL_DEPTH * size
        )


def _set_cube(stage: Stage, draws: Draws, spot: Spot, table: float, size: float) -> None:
    stage.resize("cube", size * draws.uniform("cube_scale", 0.8, 1.12))
    share = min(size**3, stage.hand.payload / 0.25)
    stage.set_mass("cube", draws.uniform("cube_mass", 0.03 * share, 0.25 * share, unit="kg"))
    heading = draws.uniform("cube_heading", -math.pi, math.pi, unit="rad")
    stage.place("cube", (*spot, table + _half_edge(stage)), heading)


def _half_edge(stage: Stage) -> float:
    return float(stage.geom("cube").size[0])


def _bowl_scale(stage: Stage) -> float:
    """Return the factor by which the bowl was resized."""
    return float(stage.geom("bowl_bottom").size[0]) / 0.074


def _height(stage: Stage) -> float:
    """Return how far the cube's underside is above the table."""
    return float(stage.position("cube")[2] - stage.position("table")[2]) - _half_edge(stage)


def _closeness(stage: Stage) -> float:
    return nearness(math.dist(stage.hand.position().tolist(), stage.position("cube").tolist()), 0.1)


def _width(stage: Stage) -> float:
    """Return the most that the fingers have to span."""
    return 2 * _half_edge(stage) * (math.sqrt(2) if stage.hand.holds_corners else 1)


def _pick(stage: Stage, pilot: Pilot) -> Floats:
    """Return the action that brings the fingers down around the cube, and closes them there."""
    hand, half, width = stage.hand, _half_edge(stage), _width(stage)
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
    return _toward(stage, pilot, point, away * opening, heading)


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


def _toward(
    stage: Stage, pilot: Pilot, point: Floats, gap: float, heading: float | None = None
) -> Floats:
    hand, ahead = stage.hand, layout_for(stage).ahead(stage, point)
    if heading is None:
        heading = ahead if hand.holds_corners else _present_heading(stage)
    pitch, facing = hand.grasp_pitch, ahead - hand.arm_bearing
    return pilot.toward(
        point, heading=heading, pitch=pitch, roll=0.0, grip_mm=1000 * gap, facing=facing
    )

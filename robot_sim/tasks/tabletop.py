"""The tasks at a table: picking up a cube, and putting it into a bowl."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.robots.manipulator import clamp, wrapped
from robot_sim.tasks.grasping import UP, funnel, ramp
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Floats, Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import paint_apart, vary_grip, vary_room

_LIFTED = 0.1  # m
_BOWL_RADIUS, _BOWL_DEPTH = 0.1, 0.055  # m, before resizing


class _CubeTask(Task):
    """What the two tasks share: a cube, and how it is picked up."""

    _half_edge = 0.025
    _was_touched = _was_held = False

    def after_step(self, stage: Stage) -> None:
        if not self._was_held:
            self._was_touched = self._was_touched or stage.touches(stage.robot, "cube")
            self._was_held = (
                self._was_touched and self._height(stage) > 0.02 and stage.is_held("cube")
            )

    def failure(self, stage: Stage) -> str:
        if stage.is_held("cube"):
            return "held the cube, but ran out of time"
        if self._was_held:
            return "dropped the cube"
        if self._height(stage) < -0.05:
            return "knocked the cube off the table"
        return "never lifted the cube" if self._was_touched else "never touched the cube"

    def _set_cube(self, stage: Stage, draws: Draws, x: float, y: float, table: float) -> None:
        stage.resize("cube", draws.uniform("cube_scale", 0.8, 1.12))
        stage.set_mass("cube", draws.uniform("cube_mass", 0.03, 0.25, unit="kg"))
        heading = draws.uniform("cube_heading", -math.pi, math.pi, unit="rad")
        self._half_edge = float(stage.model.geom("cube").size[0])
        stage.place("cube", (x, y, table + self._half_edge), heading)

    def _height(self, stage: Stage) -> float:
        """Return how far the cube's underside is above the table."""
        return float(stage.position("cube")[2] - stage.position("table")[2]) - self._half_edge

    def _width(self, stage: Stage) -> float:
        """Return the most that the fingers have to span."""
        return 2 * self._half_edge * (math.sqrt(2) if stage.hand.holds_corners else 1)

    def _pick(self, stage: Stage, pilot: Pilot) -> Floats:
        """Return the action that brings the fingers down around the cube, and closes them there."""
        hand, half, width = stage.hand, self._half_edge, self._width(stage)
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


class PickCube(_CubeTask):
    """Hold the cube in both fingers, 10 cm or more above the table. A can stands nearby."""

    scene = MODELS / "tasks" / "pick_cube.xml"

    def randomize(self, stage: Stage, draws: Draws) -> str:
        height = _set_table(stage, draws, "cube", "can")
        x = draws.uniform("cube_x", 0.86, 1.08, unit="m")
        y = draws.uniform("cube_y", -0.28, 0.2, unit="m")
        self._set_cube(stage, draws, x, y, height)
        stage.resize("can", size := draws.uniform("can_scale", 0.8, 1.2))
        bearing = draws.uniform("can_bearing", -1.3, 1.3, unit="rad")
        distance = draws.uniform("can_distance", 0.2, 0.3, unit="m")
        beside = x + distance * math.cos(bearing), y + distance * math.sin(bearing)
        stage.place("can", (*beside, height + 0.055 * size))
        color, _ = paint_apart(stage, draws, "cube", "can")
        return f"Pick up the {color} cube."

    def is_success(self, stage: Stage) -> bool:
        return self._height(stage) >= _LIFTED and stage.is_held("cube")

    def observe(self, stage: Stage) -> ArrayLike:
        facts = 2 * self._half_edge, stage.is_held("cube")
        return np.concatenate([stage.describe("cube", "can", "table"), facts])

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("cube", "can", "table"), "cube.edge", "cube.is_held"]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        if not stage.is_held("cube"):
            return self._pick(stage, pilot)
        point = stage.hand.position() + (1.6 * _LIFTED - self._height(stage)) * UP
        return _toward(stage, pilot, point, 0.0)


class PlaceInBowl(_CubeTask):
    """Leave the cube at rest in the bowl, which stands upright on the table, and let go of both."""

    scene = MODELS / "tasks" / "place_in_bowl.xml"
    time_limit = 30.0
    _bowl_scale = 1.0

    def randomize(self, stage: Stage, draws: Draws) -> str:
        height = _set_table(stage, draws, "cube", "bowl")
        middle = draws.uniform("middle_y", -0.12, 0.04, unit="m")
        side = {"left": 1, "right": -1}[draws.choice("bowl_side", ["left", "right"])]
        apart = side * draws.uniform("half_gap", 0.13, 0.19, unit="m")
        x = draws.uniform("cube_x", 0.86, 1.08, unit="m")
        self._set_cube(stage, draws, x, middle - apart, height)
        self._bowl_scale = draws.uniform("bowl_scale", 0.9, 1.2)
        stage.resize("bowl", self._bowl_scale)
        stage.set_mass("bowl", draws.uniform("bowl_mass", 0.2, 0.5, unit="kg"))
        x = draws.uniform("bowl_x", 0.92, 1.1, unit="m")
        stage.place("bowl", (x, middle + apart, height))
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

    def observe(self, stage: Stage) -> ArrayLike:
        facts = 2 * self._half_edge, stage.is_held("cube"), _BOWL_RADIUS * self._bowl_scale
        return np.concatenate([stage.describe("cube", "bowl", "table"), facts])

    def state_names(self, stage: Stage) -> Sequence[str]:
        facts = "cube.edge", "cube.is_held", "bowl.radius"
        return [*stage.description_names("cube", "bowl", "table"), *facts]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        hand, half, rim = stage.hand, self._half_edge, _BOWL_DEPTH * self._bowl_scale
        here, cube, bowl = hand.position(), stage.position("cube"), stage.position("bowl")
        room, drop = _BOWL_RADIUS * self._bowl_scale - half, half + 0.4 * rim
        x, y, z = (cube - bowl).tolist()
        opening = min(self._width(stage) + 0.6 * half, hand.widest)
        if stage.is_held("cube"):
            point = funnel(cube, bowl + drop * UP, UP, 0.6 * rim + 2 * half, 0.45 * room)
            is_there = math.hypot(x, y) < 0.7 * room and z < drop + 0.25 * rim
            return _toward(stage, pilot, here + point - cube, opening * is_there)
        is_falling = z < drop + 0.5 * rim and stage.speed("cube") > 0.02
        if not (self._is_inside(stage) or (math.hypot(x, y) < room and is_falling)):
            return self._pick(stage, pilot)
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
        (x, y, z), size = offset.dot(stage.rotation("bowl")).tolist(), self._bowl_scale
        return bool(
            math.hypot(x, y) < _BOWL_RADIUS * size - self._half_edge and 0 < z < _BOWL_DEPTH * size
        )


def _set_table(stage: Stage, draws: Draws, *objects: str) -> float:
    """Arrange the room, the table and the robot, which looks at it. Return the table's height."""
    vary_room(stage, draws)
    height = draws.uniform("table_height", 0.62, 0.8, unit="m")
    stage.place("table", (1.1, 0, height))
    friction = draws.uniform("table_friction", 0.4, 1.0)
    for body in ("table", *objects):
        stage.set_friction(body, friction)
    vary_grip(stage, draws)
    stage.place_robot(
        x=draws.uniform("robot_x", -0.05, 0.15, unit="m"),
        y=draws.uniform("robot_y", -0.08, 0.16, unit="m"),
        heading=draws.uniform("robot_heading", -0.15, 0.15, unit="rad"),
        lift=height + draws.uniform("lift_above_table", 0.2, 0.3, unit="m"),
        arm=draws.uniform("arm", 0.02, 0.12, unit="m"),
        wrist_pitch=draws.uniform("wrist_pitch", 0.6, 0.75, unit="rad"),
    )
    return height


def _facing(stage: Stage) -> float:
    """Return a heading for the base: its own, unless the arm is turned far from the table."""
    bearing = stage.hand.arm_bearing
    return clamp(wrapped(stage.hand.stance()[2] + bearing), -0.3, 0.3) - bearing


def _present_heading(stage: Stage) -> float:
    x, y, _ = stage.hand.rotation()[:, 1].tolist()
    return math.atan2(-x, y)


def _grasp_heading(stage: Stage) -> tuple[float, float]:
    """Return the heading at which to take the cube, and how far the hand is from it."""
    ahead, present = _facing(stage) + stage.hand.arm_bearing, _present_heading(stage)
    if stage.hand.holds_corners:
        return ahead, 0.0
    # The cube may lie on any face, so take whichever of its axes is the most level.
    x, y, _ = min(stage.rotation("cube").T.tolist(), key=lambda axis: round(abs(axis[2]), 1))
    # Of two faces that are as good, it keeps to the one that it has begun to turn to.
    near = ahead + clamp(wrapped(present - ahead), -0.2, 0.2)
    heading = near + math.remainder(math.atan2(y, x) - near, math.pi / 2)
    return heading, abs(wrapped(heading - present))


def _toward(
    stage: Stage, pilot: Pilot, point: Floats, gap: float, heading: float | None = None
) -> Floats:
    hand, facing = stage.hand, _facing(stage)
    if heading is None:
        heading = facing + hand.arm_bearing if hand.holds_corners else _present_heading(stage)
    return hand.toward(point, (heading, hand.grasp_pitch, 0.0), gap, facing, pilot.dt)

"""The tasks at a table: picking up a cube, and putting it into a bowl."""

import math

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import ROOT_BODY, Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import paint_apart, vary_grip, vary_room

_UP = np.array([0.0, 0.0, 1.0])
_GRASP_PITCH = 0.9  # rad; steep enough for the hand to clear a bowl's rim
_LIFTED = 0.1  # m
_BOWL_RADIUS, _BOWL_DEPTH = 0.1, 0.055  # m, before resizing


class PickCube(Task):
    """Hold the cube in both fingers, 10 cm or more above the table. A can stands nearby."""

    scene = MODELS / "tasks" / "pick_cube.xml"

    def randomize(self, stage: Stage, draws: Draws) -> str:
        height = _set_table(stage, draws, "cube", "can")
        x = draws.uniform("cube_x", 0.86, 1.08, unit="m")
        y = draws.uniform("cube_y", -0.28, 0.2, unit="m")
        _set_cube(stage, draws, x, y, height)
        stage.resize("can", size := draws.uniform("can_scale", 0.8, 1.2))
        bearing = draws.uniform("can_bearing", -1.3, 1.3, unit="rad")
        distance = draws.uniform("can_distance", 0.2, 0.3, unit="m")
        beside = x + distance * math.cos(bearing), y + distance * math.sin(bearing)
        stage.place("can", (*beside, height + 0.055 * size))
        color, _ = paint_apart(stage, draws, "cube", "can")
        return f"Pick up the {color} cube."

    def is_success(self, stage: Stage) -> bool:
        underside = stage.position("cube")[2] - _half_edge(stage)
        return underside - stage.position("table")[2] >= _LIFTED and stage.is_held("cube")

    def observe(self, stage: Stage) -> ArrayLike:
        return [*stage.describe("cube", "can", "table"), *_cube_facts(stage)]

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        while True:
            yield from _pick_up(stage, pilot, _LIFTED + 0.04)
            while stage.is_held("cube"):
                yield from pilot.wait(0.1)


class PlaceInBowl(Task):
    """Leave the cube at rest in the bowl, which stands upright on the table, and let go of both."""

    scene = MODELS / "tasks" / "place_in_bowl.xml"
    time_limit = 30.0

    def randomize(self, stage: Stage, draws: Draws) -> str:
        height = _set_table(stage, draws, "cube", "bowl")
        middle = draws.uniform("middle_y", -0.12, 0.04, unit="m")
        side = {"left": 1, "right": -1}[draws.choice("bowl_side", ["left", "right"])]
        apart = side * draws.uniform("half_gap", 0.13, 0.19, unit="m")
        x = draws.uniform("cube_x", 0.86, 1.08, unit="m")
        _set_cube(stage, draws, x, middle - apart, height)
        stage.resize("bowl", draws.uniform("bowl_scale", 0.9, 1.2))
        stage.set_mass("bowl", draws.uniform("bowl_mass", 0.2, 0.5, unit="kg"))
        x = draws.uniform("bowl_x", 0.92, 1.1, unit="m")
        stage.place("bowl", (x, middle + apart, height))
        cube_color, bowl_color = paint_apart(stage, draws, "cube", "bowl")
        return f"Put the {cube_color} cube in the {bowl_color} bowl."

    def is_success(self, stage: Stage) -> bool:
        axes, size = stage.rotation("bowl"), _bowl_size(stage)
        x, y, z = (stage.position("cube") - stage.position("bowl")) @ axes
        return bool(
            math.hypot(x, y) < _BOWL_RADIUS * size - _half_edge(stage)
            and 0 < z < _BOWL_DEPTH * size
            and axes[2, 2] > 0.98
            and stage.speed("cube") < 0.02
            and stage.touches("cube", "bowl")
            and stage.touches("bowl", "table")
            and not stage.touches(ROOT_BODY, "cube")
            and not stage.touches(ROOT_BODY, "bowl")
        )

    def observe(self, stage: Stage) -> ArrayLike:
        radius = _BOWL_RADIUS * _bowl_size(stage)
        return [*stage.describe("cube", "bowl", "table"), *_cube_facts(stage), radius]

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        while True:
            yield from _pick_up(stage, pilot, 0.13)
            rim = _BOWL_DEPTH * _bowl_size(stage) + _half_edge(stage)
            above = stage.position("bowl") + (rim + 0.06) * _UP
            yield from pilot.reach(above, within=0.03)
            if stage.is_held("cube"):
                inside = stage.position("bowl") + (_half_edge(stage) + 0.025) * _UP
                yield from pilot.reach(inside, within=0.008)
                yield from pilot.move(grip_mm=2000 * _half_edge(stage) + 20)
                yield from pilot.reach(above + 0.04 * _UP, within=0.01)
            while self.is_success(stage):
                yield from pilot.wait(0.1)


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


def _set_cube(stage: Stage, draws: Draws, x: float, y: float, table: float) -> None:
    stage.resize("cube", draws.uniform("cube_scale", 0.8, 1.12))
    stage.set_mass("cube", draws.uniform("cube_mass", 0.03, 0.25, unit="kg"))
    heading = draws.uniform("cube_heading", -math.pi, math.pi, unit="rad")
    stage.place("cube", (x, y, table + _half_edge(stage)), heading)


def _half_edge(stage: Stage) -> float:
    return float(stage.model.geom("cube").size[0])


def _bowl_size(stage: Stage) -> float:
    """Return the factor by which the bowl was resized."""
    return float(stage.model.geom("bowl_bottom").size[0] / 0.074)


def _cube_facts(stage: Stage) -> tuple[float, float]:
    return 2 * _half_edge(stage), stage.is_held("cube")


def _pick_up(stage: Stage, pilot: Pilot, height: float) -> Actions:
    """Grasp the cube from above and raise it by `height`."""
    # The cube may lie on any face, so take whichever of its axes is the most level.
    x, y, _ = min(stage.rotation("cube").T, key=lambda axis: round(abs(axis[2]), 1))
    yield from pilot.reach(
        stage.position("cube") + 0.09 * _UP,
        heading=math.remainder(math.atan2(y, x), math.pi / 2),
        pitch=_GRASP_PITCH,
        roll=0.0,
        grip_mm=2000 * _half_edge(stage) + 45,
        facing=0.0,
        within=0.02,
    )
    grasp = stage.position("cube") + 0.004 * _UP
    yield from pilot.reach(grasp, within=0.012)
    yield from pilot.grasp()
    yield from pilot.reach(grasp + height * _UP, within=0.06)

"""The task of putting a cube into a bowl."""

import math
from collections.abc import Sequence

from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.tasks.cube import (
    CubeTask,
    action_toward,
    closeness,
    cube_width,
    half_edge,
    pick_action,
    set_cube,
)
from robot_sim.tasks.grasping import UP, funnel, nearness, ramp
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.table import layout_for
from robot_sim.tasks.variety import paint_apart

_BOWL_RADIUS, _BOWL_DEPTH = 0.1, 0.055  # m, before resizing


class PlaceInBowl(CubeTask):
    """Leave the cube at rest in the bowl, which stands upright on the table, and let go of both."""

    scene = MODELS / "tasks" / "place_in_bowl.xml"
    time_limit = 30.0

    def randomize(self, stage: Stage, draws: Draws) -> str:
        layout = layout_for(stage)
        height = layout.set_table(stage, draws, "cube", "bowl")
        cube, bowl = layout.cube_and_bowl(draws)
        set_cube(stage, draws, cube, height, layout.size)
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
            return 0.3 * closeness(stage) - 1
        x, y, z = (stage.position("cube") - stage.position("bowl")).tolist()
        across, rim = math.hypot(x, y), _BOWL_DEPTH * _bowl_scale(stage)
        # The way leads up over the rim, across, and down.
        wanted = 2 * rim * ramp(across, rim / 2, rim)
        return 0.4 * nearness(across + max(wanted - z, 0) + max(z - wanted, 0) / 2, 0.15) - 0.65

    def observe(self, stage: Stage) -> ArrayLike:
        facts = 2 * half_edge(stage), stage.is_held("cube"), _BOWL_RADIUS * _bowl_scale(stage)
        return [*stage.describe("cube", "bowl", "table").tolist(), *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        facts = "cube.edge", "cube.is_held", "bowl.radius"
        return [*stage.description_names("cube", "bowl", "table"), *facts]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        hand, half, rim = stage.hand, half_edge(stage), _BOWL_DEPTH * _bowl_scale(stage)
        here, cube, bowl = hand.position(), stage.position("cube"), stage.position("bowl")
        room, drop = _BOWL_RADIUS * _bowl_scale(stage) - half, half + 0.4 * rim
        x, y, z = (cube - bowl).tolist()
        opening = min(cube_width(stage) + 0.6 * half, hand.widest)
        if stage.is_held("cube"):
            point = funnel(cube, bowl + drop * UP, UP, 0.6 * rim + 2 * half, 0.45 * room)
            is_there = math.hypot(x, y) < 0.7 * room and z < drop + 0.25 * rim
            return action_toward(stage, pilot, here + point - cube, opening * is_there)
        is_falling = z < drop + 0.5 * rim and stage.speed("cube") > 0.02
        if not (self._is_inside(stage) or (math.hypot(x, y) < room and is_falling)):
            return pick_action(stage, pilot)
        here[2] = bowl[2] + rim + 4 * half
        return action_toward(stage, pilot, here, opening)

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
            math.hypot(x, y) < _BOWL_RADIUS * size - half_edge(stage) and 0 < z < _BOWL_DEPTH * size
        )


def _bowl_scale(stage: Stage) -> float:
    """Return the factor by which the bowl was resized."""
    return float(stage.geom("bowl_bottom").size[0]) / 0.074

"""The task of picking up a cube from a table."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws
from robot_sim.tasks.cube import (
    CubeTask,
    action_toward,
    closeness,
    cube_height,
    half_edge,
    pick_action,
    set_cube,
)
from robot_sim.tasks.grasping import UP, ramp
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.table import layout_for
from robot_sim.tasks.variety import paint_apart

_LIFTED = 0.1  # m


class PickCube(CubeTask):
    """Hold the cube in both fingers, 10 cm or more above the table. A can stands nearby."""

    scene = MODELS / "tasks" / "pick_cube.xml"

    def randomize(self, stage: Stage, draws: Draws) -> str:
        layout = layout_for(stage)
        height = layout.set_table(stage, draws, "cube", "can")
        cube, can = layout.cube_and_can(draws)
        set_cube(stage, draws, cube, height, layout.size)
        stage.resize("can", size := layout.size * draws.uniform("can_scale", 0.8, 1.2))
        stage.place("can", (*can, height + 0.055 * size))
        color, _ = paint_apart(stage, draws, "cube", "can")
        return f"Pick up the {color} cube."

    def is_success(self, stage: Stage) -> bool:
        return cube_height(stage) >= _LIFTED and stage.is_held("cube")

    def reward(self, stage: Stage) -> float:
        if not stage.is_held("cube"):
            return 0.4 * closeness(stage) - 1
        return 0.4 * ramp(cube_height(stage), 0, _LIFTED) - 0.4

    def observe(self, stage: Stage) -> ArrayLike:
        facts = 2 * half_edge(stage), stage.is_held("cube")
        return [*stage.describe("cube", "can", "table").tolist(), *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("cube", "can", "table"), "cube.edge", "cube.is_held"]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        if not stage.is_held("cube"):
            return pick_action(stage, pilot)
        point = stage.hand.position() + (1.6 * _LIFTED - cube_height(stage)) * UP
        return action_toward(stage, pilot, point, 0.0)

"""The task of stacking one toy block on another."""

import dataclasses
import math
from collections.abc import Sequence

import mujoco
from numpy.typing import ArrayLike

from robot_sim.distributions import Draws
from robot_sim.houses import House, things
from robot_sim.tasks.grasping import UP, nearness
from robot_sim.tasks.household.common.base import HouseTask, generator, worded
from robot_sim.tasks.household.common.props import clear_away, stand_kinds, worktops
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Floats, Stage

_WORDINGS = (
    "Stack the {top} on the {bottom}.",
    "Put the {top} on top of the {bottom}.",
    "Build a tower with the {bottom} at the bottom and the {top} above it.",
    "The {bottom} should carry the {top}.",
)
_WIDTH = 0.6  # m of the surface that the blocks lie on
_EDGE = 0.05  # m, of the largest block


class StackBlocks(HouseTask):
    """Of three blocks, leave one named block at rest on another that is named, and let go."""

    time_limit, hold_time = 60.0, 1.0

    def suits(self, house: House) -> bool:
        return bool(worktops(house)) and len(_free_colors(house)) >= 3

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        name = draws.choice("support", worktops(self.house))
        self._room, whole = self.house.furniture[name].room, self.house.furniture[name].surfaces[0]
        self._surface = dataclasses.replace(whole, size=(whole.size[0], min(whole.size[1], _WIDTH)))
        clear_away(scene, self.house, name)
        rng = generator(draws, "blocks")
        kinds = [
            ("toy_block", color) for color in rng.permutation(_free_colors(self.house)).tolist()
        ]
        blocks = stand_kinds(scene, self.house, self._surface, kinds, 3, rng)
        self._top, self._bottom, *_ = (blocks[i] for i in draws.permutation("order", range(3)))

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._room, self._surface.center, (1.1, 1.7))
        top, bottom = (each.words.replace("toy ", "") for each in (self._top, self._bottom))
        return worded(draws, _WORDINGS, top=top, bottom=bottom)

    def is_success(self, stage: Stage) -> bool:
        top, bottom = self._top.body, self._bottom.body
        is_let_go = not (stage.touches(top, stage.robot) or stage.touches(bottom, stage.robot))
        return self._is_stacked(stage) and is_let_go and stage.speed(top) < 0.01

    def reward(self, stage: Stage) -> float:
        top, bottom = self._centers(stage)
        if self._is_stacked(stage):
            return -0.1 * stage.is_held(self._top.body) - 0.1 * (not self.is_success(stage))
        if stage.is_held(self._top.body):
            return 0.35 * nearness(math.dist(top, bottom + _EDGE * UP), 0.1) - 0.6
        return 0.3 * nearness(math.dist(stage.hand.position(), top), 0.3) - 1

    def observe(self, stage: Stage) -> ArrayLike:
        return [*stage.describe(self._top.body, self._bottom.body), stage.is_held(self._top.body)]

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("top", "bottom"), "top.is_held"]

    def failure(self, stage: Stage) -> str:
        if self._is_stacked(stage):
            return "did not let go of the blocks"
        if min(center[2] for center in self._centers(stage)) < self._surface.center[2]:
            return "knocked a block down"
        return (
            "held the block, but ran out of time"
            if stage.is_held(self._top.body)
            else "did not stack the blocks"
        )

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        for _ in range(3):
            if not self.is_success(stage) and (yield from pilot.pick(self._top.body)):
                yield from pilot.place(self._bottom.body)
                yield from pilot.wait(self.hold_time)

    def _centers(self, stage: Stage) -> tuple[Floats, Floats]:
        return stage.data.body(self._top.body).xipos, stage.data.body(self._bottom.body).xipos

    def _is_stacked(self, stage: Stage) -> bool:
        """A block may lie on any face, so their centres are compared."""
        top, bottom = self._centers(stage)
        return (
            math.dist(top[:2], bottom[:2]) < 0.6 * _EDGE
            and top[2] - bottom[2] > 0.75 * _EDGE
            and 0 < bottom[2] - self._surface.center[2] < 0.6 * _EDGE
            and stage.touches(self._top.body, self._bottom.body)
        )


def _free_colors(house: House) -> list[str]:
    """Return the colours that no block of the house's own has."""
    taken = {each.color for each in house.objects.values() if each.category == "toy_block"}
    return [color for color in things.colors_of("toy_block") if color not in taken]

"""The task of putting a thing away in a drawer."""

import math
from collections.abc import Sequence

import mujoco
from numpy.typing import ArrayLike

from robot_sim.distributions import Draws
from robot_sim.houses import House
from robot_sim.tasks.grasping import nearness, ramp
from robot_sim.tasks.household.common.base import HouseTask, generator, is_inside, opening, worded
from robot_sim.tasks.household.common.props import clear_away, stand_things
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage

_LEVELS = ("top", "middle")
_SHUT, _OPEN = 0.03, 0.1  # m
_LOW_THINGS = (
    *("sponge", "apple", "orange", "lemon", "remote", "toy_block", "toy_car", "rubber_duck"),
    *("computer_mouse", "stapler", "flashlight", "pill_bottle", "toothpaste", "salt_shaker"),
)
_WORDINGS = {
    False: (
        "Put the {thing} in the {level} drawer and leave it open.",
        "Open the {level} drawer, drop the {thing} in, and do not close it.",
        "The {thing} goes in the {level} drawer. Keep the drawer open.",
    ),
    True: (
        "Put the {thing} in the {level} drawer and close it.",
        "Store the {thing} in the {level} drawer, then shut the drawer.",
        "Tidy the {thing} away into the {level} drawer, and push the drawer shut.",
    ),
}


class PutInDrawer(HouseTask):
    """Put the named one of three things in the named drawer below, and shut it or not, as told."""

    def suits(self, house: House) -> bool:
        return bool(_chests(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        name = draws.choice("chest", _chests(self.house))
        self._chest = chest = self.house.furniture[name]
        clear_away(scene, self.house, name)
        rng = generator(draws, "things")
        props = stand_things(scene, self.house, chest.surfaces[0], _LOW_THINGS, 3, rng)
        self._thing = props.pop(draws.choice("thing", range(len(props))))
        self._others = [each.body for each in props]
        self._level, self._shut = draws.choice("drawer", _LEVELS), draws.choice("shut", [0, 1]) == 1
        self._drawer = chest.compartments[_LEVELS.index(self._level)]

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._chest.room, self._chest.position, (1.3, 1.8))
        return worded(draws, _WORDINGS[self._shut], thing=self._thing.words, level=self._level)

    def is_success(self, stage: Stage) -> bool:
        out = opening(stage, self._drawer.joint)
        is_as_told = out < _SHUT if self._shut else out > _OPEN
        return is_as_told and self._is_put_away(stage) and not self._holds_another(stage)

    def reward(self, stage: Stage) -> float:
        thing, drawer, here = self._thing.body, self._drawer, stage.hand.position()
        out = opening(stage, drawer.joint) / drawer.travel
        if self._is_put_away(stage):
            return -0.2 * (out if self._shut else 1 - ramp(out, 0, 0.5))
        if stage.is_held(thing):
            apart = math.dist(stage.position(thing), stage.position(drawer.body))
            return -0.6 + 0.15 * (ramp(out, 0, 0.6) + nearness(apart, 0.2))
        handle = stage.data.site(drawer.handle).xpos
        near = nearness(math.dist(here, stage.position(thing) if out > 0.6 else handle), 0.3)
        return -1 + 0.2 * ramp(out, 0, 0.6) + 0.1 * (near + (out > 0.6))

    def observe(self, stage: Stage) -> ArrayLike:
        thing, drawer = self._thing.body, self._drawer
        facts = opening(stage, drawer.joint), stage.is_held(thing), self._shut
        return [*stage.describe(thing, drawer.body), *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        facts = "drawer.opening", "thing.is_held", "drawer.must_be_shut"
        return [*stage.description_names("thing", "drawer"), *facts]

    def failure(self, stage: Stage) -> str:
        if self._holds_another(stage):
            return "put another thing in the drawer"
        if self._is_put_away(stage):
            return "left the drawer open" if self._shut else "shut the drawer"
        if opening(stage, self._drawer.joint) < _OPEN:
            return "did not open the drawer"
        return "did not get the thing into the drawer"

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        drawer = self._drawer
        for share in (0.95, 0.8):
            if (yield from pilot.move_handle(drawer.handle, share * drawer.travel)):
                break
        for _ in range(2):
            if not self._is_put_away(stage) and (yield from pilot.pick(self._thing.body)):
                yield from pilot.place(drawer.body)
        if self._shut:
            yield from pilot.move_handle(drawer.handle, 0.0)

    def _holds_another(self, stage: Stage) -> bool:
        return any(is_inside(stage, each, self._drawer) for each in self._others)

    def _is_put_away(self, stage: Stage) -> bool:
        thing = self._thing.body
        is_let_go = not stage.touches(thing, stage.robot) and stage.speed(thing) < 0.02
        return is_inside(stage, thing, self._drawer) and is_let_go


def _chests(house: House) -> list[str]:
    """Return the furniture that has three drawers, and room on top."""
    return [
        name
        for name, piece in house.furniture.items()
        if piece.surfaces and [each.kind for each in piece.compartments] == ["drawer"] * 3
    ]

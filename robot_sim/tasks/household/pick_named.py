"""The task of picking out one thing among clutter."""

import dataclasses

import mujoco
import numpy as np

from robot_sim.distributions import Draws
from robot_sim.houses import House, things
from robot_sim.tasks.household.common.base import generator, worded
from robot_sim.tasks.household.common.lifting import LiftNamed
from robot_sim.tasks.household.common.props import Kind, clear_away, stand_kinds, worktops
from robot_sim.tasks.stage import Stage

_WORDINGS = (
    "Pick up the {thing}.",
    "Find the {thing} on the {support} and lift it.",
    "Of the things on the {support}, take the {thing}.",
    "Grab the {thing}, please.",
)
_COUNT, _WIDTH = 7, 0.6  # things, and the metres of the surface that they are crowded into
_GAPS = (0.03, 0.01)


class PickNamed(LiftNamed):
    """Lift the named thing by 8 cm, out of up to seven that stand close together.

    Another is of the same kind and another of the same colour, so that both words are needed.
    """

    lift = 0.08

    def suits(self, house: House) -> bool:
        return bool(worktops(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        name = draws.choice("support", worktops(self.house))
        self._support = self.house.furniture[name]
        whole = self._support.surfaces[0]
        self._surface = dataclasses.replace(whole, size=(whole.size[0], min(whole.size[1], _WIDTH)))
        clear_away(scene, self.house, name)
        rng = generator(draws, "things")
        kinds = _kinds(self.house, rng)
        props = stand_kinds(scene, self.house, self._surface, kinds, _COUNT, rng, _GAPS)
        self.thing, self.others, self.level = props[0], props[1:], whole.center[2]

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._support.room, self._surface.center, (1.1, 1.7))
        return worded(draws, _WORDINGS, thing=self.thing.words, support=self._support.category)


def _kinds(house: House, rng: np.random.Generator) -> list[Kind]:
    """Return the wanted thing, the two that resemble it, and then others."""
    taken = {(each.category, each.color) for each in house.objects.values()}
    kinds = [(c, color) for c in things.CATEGORIES for color in things.colors_of(c)]
    kinds = [kinds[index] for index in rng.permutation(len(kinds)) if kinds[index] not in taken]
    for wanted in kinds:
        twins = [
            next((each for each in kinds if each != wanted and each[word] == wanted[word]), None)
            for word in (0, 1)
        ]
        if twins[0] and twins[1]:
            return list(dict.fromkeys([wanted, twins[0], twins[1], *kinds[: 3 * _COUNT]]))
    raise AssertionError("a house has far fewer things than there are kinds")

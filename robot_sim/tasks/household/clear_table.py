"""The task of clearing a table."""

import math
from collections.abc import Sequence

import mujoco
from numpy.typing import ArrayLike

from robot_sim.distributions import Draws
from robot_sim.houses import House
from robot_sim.tasks.household.common.base import HouseTask, generator, worded
from robot_sim.tasks.household.common.carrying import Destination, has_fallen, things_for, tops_in
from robot_sim.tasks.household.common.props import clear_away, stand_things
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage

_TO_MOVE = 2
_TABLES = ("table", "coffee_table")
_NARROWEST = 0.75  # m, which leaves room for three things
_WORDINGS = (
    "Clear the {table} and put everything on the {place}.",
    "Move all the things from the {table} to the {place}.",
    "Please tidy up the {table}. Whatever is on it goes on the {place}.",
    "I need the {table} empty. Leave its things on the {place}.",
)
_WORDINGS_WITH_EXCEPTION = (
    "Clear the {table} onto the {place}, but leave the {kept}.",
    "Move everything except the {kept} from the {table} to the {place}.",
    "The {kept} stays on the {table}. Put the rest on the {place}.",
    "Please tidy the things on the {table} away to the {place}. I am still using the {kept}.",
)


class ClearTable(HouseTask):
    """Move two things from a table to the named furniture, and leave a third if one is named."""

    time_limit = 240.0

    def suits(self, house: House) -> bool:
        return bool(_chores(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        house, chores = self.house, _chores(self.house)
        table, place = chores[draws.choice("furniture", range(len(chores)))]
        self._table, self._place = Destination.of(house, table), Destination.of(house, place)
        clear_away(scene, house, table, place)
        surface, kinds = house.furniture[table].surfaces[0], things_for(house, self._table.room)
        count = _TO_MOVE + draws.choice("keeps_one", [0, 1])
        props = stand_things(scene, house, surface, kinds, count, generator(draws, "things"))
        self._things, self._kept = [each.body for each in props[:_TO_MOVE]], props[_TO_MOVE:]

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._table.room, self._table.top)
        names = {"table": self._table.category, "place": self._place.category}
        if self._kept:
            return worded(draws, _WORDINGS_WITH_EXCEPTION, kept=self._kept[0].words, **names)
        return worded(draws, _WORDINGS, **names)

    def is_success(self, stage: Stage) -> bool:
        return not self._left_to_do(stage) and self._keeps(stage)

    def reward(self, stage: Stage) -> float:
        steps = sorted(self._place.progress(stage, each) for each in self._things)
        done = steps.count(1.0)
        under_way = max((each for each in steps if each < 1), default=0.0)
        return (done + under_way) / len(steps) - 1 - (not self._keeps(stage)) / 2

    def observe(self, stage: Stage) -> ArrayLike:
        things = [self._things[0], self._things[-1]]
        facts = [test(stage, each) for each in things for test in (Stage.is_held, self._place.has)]
        return [*stage.describe(*things, self._place.body), self._place.top[2], *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        things = "thing_1", "thing_2"
        facts = [f"{each}.{fact}" for each in things for fact in ("is_held", "is_put_away")]
        return [*stage.description_names(*things, "place"), "place.height", *facts]

    def failure(self, stage: Stage) -> str:
        left = self._left_to_do(stage)
        if not self._keeps(stage):
            return "moved the thing that should stay"
        if any(has_fallen(stage, each) for each in left):
            return "dropped a thing"
        if any(map(stage.is_held, left)):
            return "did not put a thing down"
        if any(stage.touches(each, self._table.body) for each in left):
            return "left a thing on the table"
        return "put a thing elsewhere"

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        # The nearer thing first, as it may be in the way. What fails once gets a second turn.
        here = stage.position(stage.robot)
        for thing in 2 * sorted(
            self._things, key=lambda each: math.dist(stage.position(each), here)
        ):
            yield from self._place.bring(stage, pilot, thing)

    def _left_to_do(self, stage: Stage) -> list[str]:
        return [each for each in self._things if not self._place.has(stage, each)]

    def _keeps(self, stage: Stage) -> bool:
        return all(stage.touches(each.body, self._table.body) for each in self._kept)


def _chores(house: House) -> list[tuple[str, str]]:
    """Return each table that is the only one of its kind in its room, with another top there."""
    chores = []
    for room in house.rooms:
        tops = {name: house.furniture[name] for name in tops_in(house, room)}
        for name, table in tops.items():
            is_alone = len(Destination.of(house, name).pieces) == 1
            if table.category in _TABLES and is_alone and table.surfaces[0].size[1] >= _NARROWEST:
                # "The table" must not also describe the place.
                chores += [(name, other) for other in tops if "table" not in tops[other].category]
    return chores

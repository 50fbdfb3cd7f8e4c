"""The task of fetching a thing from another room."""

from collections.abc import Sequence

import mujoco
from numpy.typing import ArrayLike

from robot_sim.distributions import Draws
from robot_sim.houses import House
from robot_sim.tasks.household.common.base import HouseTask, generator, worded
from robot_sim.tasks.household.common.carrying import (
    Destination,
    has_fallen,
    is_named_by_category,
    things_for,
    tops_in,
)
from robot_sim.tasks.household.common.props import clear_away, stand_things
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage

_WORDINGS = (
    "Fetch the {thing} from the {source} and put it on the {place} in the {room}.",
    "Go to the {source}, get the {thing}, and set it on the {place} in this room.",
    "The {thing} is on the {support} in the {source}. Bring it to the {place} here.",
    "Please bring the {thing} from the {source} to the {place} in the {room}.",
    "I left the {thing} in the {source}. I would like it on the {room} {place}.",
)


class FetchObject(HouseTask):
    """Bring the named one of up to three things from the next room, onto the named furniture."""

    time_limit = 180.0

    def suits(self, house: House) -> bool:
        return bool(_errands(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        house, errands = self.house, _errands(self.house)
        room, self._source = errands[draws.choice("rooms", range(len(errands)))]
        self._support = draws.choice("support", tops_in(house, self._source))
        self._place = Destination.of(house, draws.choice("place", tops_in(house, room)))
        clear_away(scene, house, self._support, self._place.body)
        surface, kinds = house.furniture[self._support].surfaces[0], things_for(house, self._source)
        props = stand_things(scene, house, surface, kinds, 3, generator(draws, "things"))
        self._thing = props.pop(draws.choice("thing", range(len(props))))
        self._others = [each.body for each in props]

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._place.room)
        return worded(
            draws,
            _WORDINGS,
            thing=self._thing.words,
            source=self.house.rooms[self._source].category,
            support=self.house.furniture[self._support].category,
            place=self._place.category,
            room=self.house.rooms[self._place.room].category,
        )

    def is_success(self, stage: Stage) -> bool:
        return self._place.has(stage, self._thing.body) and not self._brought_another(stage)

    def reward(self, stage: Stage) -> float:
        return self._place.progress(stage, self._thing.body) - 1

    def observe(self, stage: Stage) -> ArrayLike:
        thing = self._thing.body
        return [*stage.describe(thing, self._place.body), self._place.top[2], stage.is_held(thing)]

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("thing", "place"), "place.height", "thing.is_held"]

    def failure(self, stage: Stage) -> str:
        thing = self._thing.body
        if self._brought_another(stage):
            return "brought another thing"
        if has_fallen(stage, thing):
            return "dropped the thing"
        if stage.is_held(thing):
            return "did not put the thing down"
        if stage.touches(thing, self._support):
            return "never picked the thing up"
        return "put the thing elsewhere"

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        return self._place.bring(stage, pilot, self._thing.body)

    def _brought_another(self, stage: Stage) -> bool:
        return any(self._place.has(stage, each) for each in self._others)


def _errands(house: House) -> list[tuple[str, str]]:
    """Return the pairs of rooms with a doorway between them, and in each a name and a top."""
    fit = {
        room for room in house.rooms if is_named_by_category(house, room) and tops_in(house, room)
    }
    pairs = [way.rooms for way in house.doorways if fit.issuperset(way.rooms)]
    return pairs + [(other, one) for one, other in pairs]

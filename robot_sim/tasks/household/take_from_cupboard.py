"""The task of taking one thing of two out of a shut cupboard."""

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

_OUT = 0.08  # m before the front
_TALL_THINGS = (
    *("mug", "cup", "bottle", "can", "jar", "milk_carton", "cereal_box", "candle", "vase"),
    *("soap_dispenser", "spray_bottle", "wine_glass"),
)
_WORDINGS = (
    "Take the {thing} out of the cupboard.",
    "Get the {thing} from the cupboard in front of you.",
    "Open the cupboard and take out the {thing}.",
    "The {thing} is in this cupboard. Bring it out.",
    "I need the {thing} that is in the cupboard.",
)


class TakeFromCupboard(HouseTask):
    """Hold the named thing clear of the cupboard that the robot faces, and leave the other in."""

    def suits(self, house: House) -> bool:
        return bool(_cupboards(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        name = draws.choice("cupboard", _cupboards(self.house))
        self._unit = self.house.furniture[name]
        (self._cupboard,) = self._unit.compartments
        clear_away(scene, self.house, name)
        rng = generator(draws, "things")
        props = stand_things(scene, self.house, self._cupboard.inside, _TALL_THINGS, 2, rng)
        self._thing = props.pop(draws.choice("thing", range(len(props))))
        self._others = [each.body for each in props]

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._unit.room, self._unit.position, (1.3, 1.8))
        return worded(draws, _WORDINGS, thing=self._thing.words)

    def is_success(self, stage: Stage) -> bool:
        is_out = self._how_far_out(stage) > _OUT and stage.is_held(self._thing.body)
        return is_out and self._others_are_in(stage)

    def reward(self, stage: Stage) -> float:
        thing, cupboard = self._thing.body, self._cupboard
        if stage.is_held(thing):
            return -0.3 * (1 - ramp(self._how_far_out(stage), -0.3, _OUT))
        opened = ramp(opening(stage, cupboard.joint), 0, 1.2)
        goal = stage.position(thing) if opened == 1 else stage.data.site(cupboard.handle).xpos
        near = nearness(math.dist(stage.hand.position(), goal), 0.3)
        return -1 + 0.3 * opened + 0.15 * (near + (opened == 1))

    def observe(self, stage: Stage) -> ArrayLike:
        thing, cupboard = self._thing.body, self._cupboard
        facts = opening(stage, cupboard.joint), stage.is_held(thing)
        return [*stage.describe(thing, cupboard.body), *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("thing", "door"), "door.opening", "thing.is_held"]

    def failure(self, stage: Stage) -> str:
        if not self._others_are_in(stage):
            return "took out another thing"
        if opening(stage, self._cupboard.joint) < 0.8:
            return "did not open the door"
        return "did not bring the thing out"

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        cupboard = self._cupboard
        for share in (0.96, 0.85, 0.7):
            if (yield from pilot.move_handle(cupboard.handle, share * cupboard.travel)):
                break
        if not (yield from pilot.pick(self._thing.body)):
            return
        further = max(_OUT + 0.04 - self._how_far_out(stage), 0)
        for turn in (0.0, 0.6, -0.6):  # the door may be in the way of the straight one
            heading, distance = self._unit.heading + turn, further / math.cos(turn)
            shift = distance * math.cos(heading), distance * math.sin(heading), 0
            if (yield from pilot.reach(stage.hand.position() + shift, avoid_obstacles=True)):
                return

    def _how_far_out(self, stage: Stage) -> float:
        unit = self._unit
        x, y, _ = stage.position(self._thing.body) - unit.position
        return float(x * math.cos(unit.heading) + y * math.sin(unit.heading) - unit.size[0] / 2)

    def _others_are_in(self, stage: Stage) -> bool:
        return all(is_inside(stage, each, self._cupboard) for each in self._others)


def _cupboards(house: House) -> list[str]:
    """Return the furniture that is one cupboard."""
    return [
        name
        for name, piece in house.furniture.items()
        if [each.kind for each in piece.compartments] == ["cupboard"]
    ]

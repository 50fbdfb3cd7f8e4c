"""What the tasks of picking up one named thing share."""

import math
from collections.abc import Sequence

from numpy.typing import ArrayLike

from robot_sim.tasks.grasping import UP, nearness, ramp
from robot_sim.tasks.household.common.base import HouseTask
from robot_sim.tasks.household.common.props import Prop
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage


class LiftNamed(HouseTask):
    """Hold the named thing in both fingers, `lift` metres or more above where it lay."""

    time_limit = 60.0
    lift: float
    thing: Prop
    others: Sequence[Prop]
    level: float
    """The height of the surface on which they all lie."""

    def is_success(self, stage: Stage) -> bool:
        return self._height(stage) >= self.lift and stage.is_held(self.thing.body)

    def reward(self, stage: Stage) -> float:
        if stage.is_held(self.thing.body):
            return 0.4 * ramp(self._height(stage), 0, self.lift) - 0.4
        apart = math.dist(stage.hand.position(), stage.data.body(self.thing.body).xipos)
        return 0.4 * nearness(apart, 0.3) - 1

    def observe(self, stage: Stage) -> ArrayLike:
        body = self.thing.body
        return [*stage.describe(body), self._height(stage), stage.is_held(body)]

    def state_names(self, stage: Stage) -> Sequence[str]:
        return [*stage.description_names("thing"), "thing.lifted_by", "thing.is_held"]

    def failure(self, stage: Stage) -> str:
        if stage.is_held(self.thing.body):
            return "did not lift the thing high enough"
        if any(stage.is_held(other.body) for other in self.others):
            return "picked up the wrong thing"
        if self._height(stage) < -0.05:
            return "knocked the thing down"
        return "did not pick up the thing"

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        for _ in range(2):
            if (yield from pilot.pick(self.thing.body)):
                missing = self.lift + 0.03 - self._height(stage)
                yield from pilot.reach(stage.hand.position() + missing * UP, avoid_obstacles=True)

    def _height(self, stage: Stage) -> float:
        return float(stage.position(self.thing.body)[2]) - self.level

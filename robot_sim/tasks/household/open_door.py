"""The task of opening one door of two or more."""

import math
from collections.abc import Sequence

import mujoco
from numpy.typing import ArrayLike

from robot_sim.distributions import Draws
from robot_sim.houses import House
from robot_sim.tasks.grasping import nearness, ramp
from robot_sim.tasks.household.common.base import HouseTask, opening, worded
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage

_OPEN, _SHUT = 1.0, 0.1  # rad
_WORDINGS = (
    "Open the door to the {room}.",
    "Open the {room} door.",
    "Please open the door that leads to the {room}.",
    "I want to go to the {room}. Get the door for me.",
    "The door of the {room} is shut. Open it.",
)


class OpenDoor(HouseTask):
    """All doors of the robot's room are shut. Swing the named one open by 1 rad, and no other."""

    rooms = 5

    def suits(self, house: House) -> bool:
        return bool(_rooms_with_a_choice(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        self._room = draws.choice("room", _rooms_with_a_choice(self.house))
        doors = _doors_of(self.house, self._room)
        self._beyond = draws.choice("beyond", doors)
        self._door = self.house.doors[doors.pop(self._beyond)]
        self._others = [self.house.doors[name].joint for name in doors.values()]
        self._handle = self._door.handles[self._door.rooms.index(self._room)]

    def instruct(self, stage: Stage, draws: Draws) -> str:
        for joint in (self._door.joint, *self._others):
            stage.data.joint(joint).qpos = 0
        self.stand_robot(stage, draws, self._room, self.house.rooms[self._room].center, (0.0, 1.5))
        return worded(draws, _WORDINGS, room=self.house.rooms[self._beyond].category)

    def is_success(self, stage: Stage) -> bool:
        joint = self._door.joint
        is_still = abs(stage.data.qvel[stage.joint(joint).dofadr].item()) < 0.05
        return opening(stage, joint) >= _OPEN and is_still and self._others_opening(stage) < _SHUT

    def reward(self, stage: Stage) -> float:
        opened = ramp(opening(stage, self._door.joint), 0, _OPEN)
        reached = nearness(math.dist(stage.hand.position(), self._handle_position(stage)), 0.5)
        return 0.4 * max(reached, opened == 1) + 0.6 * opened - 1 - self._others_opening(stage) / 2

    def observe(self, stage: Stage) -> ArrayLike:
        base = stage.robot
        handle = (self._handle_position(stage) - stage.position(base)) @ stage.rotation(base)
        facts = opening(stage, self._door.joint), self._door.rooms[0] == self._room
        return [*stage.describe(self._door.body), *handle, *facts]

    def state_names(self, stage: Stage) -> Sequence[str]:
        facts = "handle.x", "handle.y", "handle.z", "door.opening", "door.is_pulled"
        return [*stage.description_names("door"), *facts]

    def failure(self, stage: Stage) -> str:
        if self._others_opening(stage) >= _SHUT:
            return "opened another door"
        if opening(stage, self._door.joint) >= _SHUT:
            return "did not open the door far enough"
        return "never moved the door"

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        for angle in (1.2, 1.08):
            if (yield from pilot.move_handle(self._handle, angle)):
                return

    def _handle_position(self, stage: Stage) -> Sequence[float]:
        return stage.data.site_xpos[stage.model.site(self._handle).id]  # type: ignore[no-any-return]

    def _others_opening(self, stage: Stage) -> float:
        return max(opening(stage, joint) for joint in self._others)


def _doors_of(house: House, room: str) -> dict[str, str]:
    """Return a room's doors, by the room that each leads to."""
    doors = ((name, {*door.rooms} - {room}) for name, door in house.doors.items())
    return {beyond.pop(): name for name, beyond in doors if len(beyond) == 1}


def _rooms_with_a_choice(house: House) -> list[str]:
    """Return those with two or more doors, which lead to different kinds of room."""
    kinds = {r: [house.rooms[b].category for b in _doors_of(house, r)] for r in house.rooms}
    return [room for room, found in kinds.items() if len(found) == len(set(found)) > 1]

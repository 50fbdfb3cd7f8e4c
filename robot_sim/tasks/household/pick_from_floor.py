"""The task of picking a thing up from the floor."""

import math

import mujoco
import numpy as np

from robot_sim.distributions import Draws
from robot_sim.houses import House
from robot_sim.houses.records import Surface
from robot_sim.robots.space import about_z
from robot_sim.tasks.household.common.base import generator, worded
from robot_sim.tasks.household.common.lifting import LiftNamed
from robot_sim.tasks.household.common.props import stand_things
from robot_sim.tasks.stage import Floats, Stage

_DROPPED_THINGS = (
    *("toy_block", "toy_car", "rubber_duck", "shoe", "remote", "book", "apple", "orange", "can"),
    *("banana", "sponge", "hairbrush", "flashlight", "bottle", "cup", "pill_bottle", "stapler"),
)
_WORDINGS = (
    "Pick the {thing} up from the floor.",
    "Lift the {thing} off the floor.",
    "Somebody dropped the {thing}. Please pick it up.",
    "Get the {thing} that is lying on the ground.",
)
_PATCH = 0.55  # m, the side of the square in which the things lie
# A room's centre stays free, since a robot may be stood there.
_FROM_CENTER = (0.75, 1.6)  # m


class PickFromFloor(LiftNamed):
    """Lift the named one of three things that lie on the floor by 30 cm."""

    lift, level = 0.3, 0.0

    def suits(self, house: House) -> bool:
        return bool(_rooms_with_space(house))

    def furnish(self, scene: mujoco.MjSpec, draws: Draws) -> None:
        self._room = draws.choice("room", _rooms_with_space(self.house))
        rng = generator(draws, "things")
        x, y = rng.choice(_bare_spots(self.house, self._room)).tolist()
        heading, size = rng.uniform(-math.pi, math.pi), (_PATCH, _PATCH)
        self._patch = Surface(center=(x, y, 0.0), size=size, heading=heading, headroom=1.0)
        props = stand_things(scene, self.house, self._patch, _DROPPED_THINGS, 3, rng)
        self.thing, self.others = props.pop(draws.choice("thing", range(len(props)))), props

    def instruct(self, stage: Stage, draws: Draws) -> str:
        self.stand_robot(stage, draws, self._room, self._patch.center, (1.1, 1.8))
        return worded(draws, _WORDINGS, thing=self.thing.words)


def _rooms_with_space(house: House) -> list[str]:
    return [name for name in house.rooms if len(_bare_spots(house, name))]


def _bare_spots(house: House, name: str) -> Floats:
    """Return the (n, 2) middles of patches that no furniture, rug or door is on."""
    room, radius = house.rooms[name], _PATCH / math.sqrt(2)
    low, high = np.reshape(room.bounds, (2, 2))
    lines = [np.arange(a + radius, b - radius, 0.1) for a, b in zip(low, high, strict=True)]
    spots = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2)
    apart = np.linalg.norm(spots - room.center, axis=1)
    is_bare = (_FROM_CENTER[0] < apart) & (apart < _FROM_CENTER[1])
    for piece in house.furniture.values():
        if piece.room == name and piece.position[2] < 1.7:
            offsets = (spots - piece.position[:2]) @ about_z(piece.heading)[:2, :2]
            beyond = np.maximum(np.abs(offsets) - np.divide(piece.size[:2], 2), 0)
            is_bare &= np.linalg.norm(beyond, axis=1) > radius
    for door in house.doors.values():
        is_bare &= np.linalg.norm(spots - door.hinge, axis=1) > door.width + radius
    return np.asarray(spots[is_bare])

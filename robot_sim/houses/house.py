"""A house: what it holds, its model and its maps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.houses.assembly import Assembler
from robot_sim.houses.assets import Assets
from robot_sim.houses.floor_plan import draw_floor_plan
from robot_sim.houses.naming import Body
from robot_sim.houses.records import Door, Doorway, Furniture, LooseObject, Room
from robot_sim.houses.setting import empty_site
from robot_sim.houses.things import Thing
from robot_sim.loading.reader import compile_spec
from robot_sim.planning import OccupancyMap


class Parts(NamedTuple):
    """What the model of a house is made from."""

    bodies: Sequence[Body]
    things: Mapping[str, Thing]
    assets: Assets


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class House:
    """A furnished house, which any client or task takes as its scene. `make_house` makes one.

    The records describe the house as it starts, in the world's frame, in metres and radians.

    Attributes:
        seed: The seed that it was made from.
        rooms: The rooms, by name. The world's origin is the `center` of one of them.
        doorways: Every opening between two rooms, with or without a door.
        doors: The doors between rooms, by the name of the body that swings.
        furniture: Everything that is fixed in a room, by the name of its body.
        objects: The loose things, by the names of their bodies.
        categories: The category of every body of the model, by the body's name.
        ceiling_height: The height of the ceilings above the floor.
    """

    seed: int
    rooms: Mapping[str, Room]
    doorways: tuple[Doorway, ...]
    doors: Mapping[str, Door]
    furniture: Mapping[str, Furniture]
    objects: Mapping[str, LooseObject]
    categories: Mapping[str, str]
    ceiling_height: float
    _parts: Parts

    def __repr__(self) -> str:
        return f"<House {self.seed}: {', '.join(self.rooms)}; {len(self.objects)} objects>"

    def spec(self) -> mujoco.MjSpec:
        """Return a new model of the house, without a robot."""
        spec = empty_site(f"house_{self.seed}", self.rooms.values(), self.ceiling_height)
        assembler = Assembler(spec, self._parts.assets)
        for body in self._parts.bodies:
            assembler.add(body)
        for name, record in self.objects.items():
            self._parts.things[name].add_to(spec, name, record.position, record.heading)
        return spec

    def to_mj_spec(self) -> mujoco.MjSpec:
        """Do the same as `spec`. Clients recognise a scene that is not a file by this method."""
        return self.spec()

    def floor_plan(self, resolution: float = 0.01) -> NDArray[np.uint8]:
        """Return a labelled drawing as (rows, columns, 3) RGB, with +x to the right and +y up.

        Args:
            resolution: The side of a pixel in metres. The drawing reaches 0.5 m beyond the rooms.

        Raises:
            InvalidValueError: The drawing would be more than 8,192 pixels wide or high.
        """
        resolution = checks.positive(resolution, "resolution")
        return draw_floor_plan(self.rooms, self.doors, self._parts.bodies, self.objects, resolution)

    def occupancy_map(self, resolution: float = 0.025) -> OccupancyMap:
        """Return a map of the obstacles for a robot of Stretch's height, with the doors open.

        Args:
            resolution: The side of a cell in metres.
        """
        return OccupancyMap.from_model(compile_spec(self.spec(), self), resolution=resolution)

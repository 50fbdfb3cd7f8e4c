"""The table of what to draw: one instance for each part of each geom."""

from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.render.cpu.catalogue import Catalogue
from robot_sim.render.cpu.layout import (
    INSTANCE,
    LIGHT,
    MAX_LIGHTS,
    SIGHTING,
    Array,
    Instances,
    Scene,
)
from robot_sim.render.cpu.shapes import Shape
from robot_sim.render.cpu.texture_store import TextureStore


class Listing(NamedTuple):
    """Instances, with the shapes that they point to."""

    instances: Instances
    shapes: list[Shape]

    def new_scene(self, geoms: Array, settings: Array) -> Scene:
        """Return a scene of these instances with room for any camera's sightings."""
        sightings = np.empty(3 * len(self.instances.table) + 1, SIGHTING)
        return Scene(geoms, self.instances, sightings, np.zeros(MAX_LIGHTS, LIGHT), settings)


NOTHING = Listing(
    Instances(np.empty(0, INSTANCE), np.zeros(1, np.int32), np.empty(0, np.uint32)), []
)


def list_instances(
    scene: mujoco.MjvScene, geoms: Array, catalogue: Catalogue, textures: TextureStore
) -> Listing:
    """Return the instances of a scene's geoms, making any shape or texture that is new.

    Poses, sizes and colours are not copied, since the kernel reads them from the geoms. So the
    table holds for as long as the scene's composition does.
    """
    rows: list[tuple[object, ...]] = []
    firsts, shapes = [0], []
    for index, (geom, texture) in enumerate(zip(geoms, geoms["texid"].tolist(), strict=True)):
        texture = textures.require(texture)
        for shape, *placing in catalogue.parts(scene, geom):
            rows.append((shape.record, *placing, index, texture, 0))
            shapes.append(shape)
        firsts.append(len(rows))
    table = np.array(rows, INSTANCE)
    packets = table["shape"]["clusters"]
    table["first_packet"] = np.cumsum(packets) - packets
    of_packet = np.repeat(np.arange(len(table), dtype=np.uint32), packets)
    return Listing(Instances(table, np.array(firsts, np.int32), of_packet), shapes)

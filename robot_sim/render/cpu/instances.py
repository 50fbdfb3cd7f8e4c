"""The table of what to draw: one instance for each part of each geom."""

import mujoco
import numpy as np

from robot_sim.render.cpu.catalogue import Catalogue
from robot_sim.render.cpu.layout import INSTANCE, Array, Instances
from robot_sim.render.cpu.texture_store import TextureStore


def list_instances(
    scene: mujoco.MjvScene, geoms: Array, catalogue: Catalogue, textures: TextureStore
) -> Instances:
    """Return the instances of a scene's geoms, storing any shape or texture that is new.

    Poses, sizes and colours are not copied, since the kernel reads them from the geoms. So the
    table holds for as long as the scene's make-up does.
    """
    rows: list[tuple[object, ...]] = []
    firsts = [0]
    for index, (geom, texture) in enumerate(zip(geoms, geoms["texid"].tolist(), strict=True)):
        texture = textures.require(texture)
        rows += [(*part, index, texture, 0) for part in catalogue.parts(scene, geom, index)]
        firsts.append(len(rows))
    table = np.array(rows, INSTANCE)
    packets = table["shape"]["clusters"]
    table["first_packet"] = np.cumsum(packets) - packets
    of_packet = np.repeat(np.arange(len(table), dtype=np.int32), packets)
    return Instances(table, np.array(firsts, np.int32), of_packet)

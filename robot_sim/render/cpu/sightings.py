"""After the survey, once for each camera or light: find where in its image each instance can show.

A tile then passes over most instances by comparing a few integers.
"""

import numpy as np

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.render.cpu.frames import Frame, camera_frame, world_frame
from robot_sim.render.cpu.lanes import bits, ints, lane, lane_numbers, lowest_bit, vec3, where
from robot_sim.render.cpu.layout import SIGHTING, Array, Instances, Record
from robot_sim.render.cpu.memory import spread
from robot_sim.render.cpu.projection import box_in, outline


def sight(geoms: Array, instances: Instances, camera: Array, chosen: Array) -> Array:
    """Return the SIGHTINGs of the `chosen` geoms, in order. Each may be chosen twice.

    A light sees only those that cast shadows.
    """
    if not len(chosen):
        return np.empty(0, SIGHTING)
    found = np.empty(2 * len(instances.table), SIGHTING)
    return found[: locate(geoms, instances.table, instances.of_geom, chosen, camera, found)]


def nearest_first(sightings: Array) -> Array:
    """Return sightings in the order in which the earlier ones hide the most of the later."""
    return sightings.take(sightings["nearness"].argsort(kind="stable")[::-1])


@inline
def _mixed(digest: int, numbers: Array) -> int:
    for index in range(len(numbers)):
        digest = (digest ^ int(np.float32(numbers[index]).view(np.int32))) * 0x2545F4914F6CDD1D
        digest ^= (digest >> 32) & 0xFFFFFFFF
    return digest


@inline
def _world_boxes(geoms: Array, table: Array, found: Array, start: int, count: int) -> Frame:
    """Return the boxes of up to sixteen instances, one to a lane."""
    x = y = z = centre = vec3(0.0, 0.0, 0.0)
    for index in range(count):
        instance, mine = table[found[start + index].instance], lane_numbers() == index
        frame, own = world_frame(geoms[instance.geom], instance), instance.shape.box
        box = box_in(frame, spread(own, 0), spread(own, 1))
        x, y, z = where(mine, box[0], x), where(mine, box[1], y), where(mine, box[2], z)
        centre = where(mine, box[3], centre)
    return x, y, z, centre


@inline
def _signature(geom: Record, part: int) -> int:
    return _mixed(_mixed(_mixed((part + 1) << 32, geom.pos), geom.mat), geom.size)


@entry_point
def locate(
    geoms: Array, table: Array, of_geom: Array, chosen: Array, cameras: Array, found: Array
) -> int:
    """Fill in the sightings, and return how many there are."""
    camera, listed, count = cameras[0], 0, 0
    for turn in range(len(chosen)):
        if geoms[chosen[turn]].castshadow or not camera.is_light:
            for part in range(of_geom[chosen[turn]], of_geom[chosen[turn] + 1]):
                found[listed].instance = part
                listed += 1

    for start in range(0, listed, 16):
        boxes = _world_boxes(geoms, table, found, start, min(listed - start, 16))
        first, last, nearness = outline(camera, camera_frame(camera, boxes))
        seen = bits((first.x <= last.x) & (first.y <= last.y) & (lane_numbers() < listed - start))
        while seen:
            index = lowest_bit(seen)
            seen &= seen - 1
            sighting, part = found[count], found[start + index].instance
            sighting.instance, sighting.nearness = part, lane(nearness, index)
            sighting.left, sighting.right = lane(ints(first.x), index), lane(ints(last.x), index)
            sighting.top, sighting.bottom = lane(ints(first.y), index), lane(ints(last.y), index)
            sighting.signature = _signature(geoms[table[part].geom], part) if camera.is_light else 0
            count += 1
    return count

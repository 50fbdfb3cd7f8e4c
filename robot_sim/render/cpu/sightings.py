"""Part of the survey, once for each camera or light: where in its image each instance can show.

A tile then passes over most instances by comparing a few integers.
"""

import numpy as np

from robot_sim.kernels.compiler import inline, stage
from robot_sim.render.cpu.frames import Frame, camera_frame, world_frame
from robot_sim.render.cpu.lanes import bits, ints, lane, lane_numbers, lowest_bit, vec3, where
from robot_sim.render.cpu.layout import Array, Record
from robot_sim.render.cpu.memory import spread
from robot_sim.render.cpu.projection import box_in, outline


@inline
def mixed(digest: int, numbers: Array) -> int:
    """Return a hash with some floats stirred into it."""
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
    return mixed(mixed(mixed((part + 1) << 32, geom.pos), geom.mat), geom.size)


@inline
def _precedes(one: Record, other: Record) -> bool:
    is_tie = one.nearness == other.nearness
    return bool(one.instance < other.instance if is_tie else one.nearness > other.nearness)


@stage
def sort_nearest_first(sightings: Array, count: int) -> None:
    """Sort the first sightings by Shell's method, with the place after them as scratch space."""
    gap = count
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for index in range(gap, count):
            sightings[count], place = sightings[index], index
            while place >= gap and _precedes(sightings[count], sightings[place - gap]):
                sightings[place] = sightings[place - gap]
                place -= gap
            sightings[place] = sightings[count]


@stage
def locate(geoms: Array, table: Array, camera: Record, found: Array, listed: int) -> int:
    """Fill in the sightings of some instances, drop those out of view, and return how many stay."""
    count = 0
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

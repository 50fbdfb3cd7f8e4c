"""A step of shading: find how much of each light gets past the casters in its shadow map."""

import math

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import Frame, block_rays, point_on, to_camera
from robot_sim.render.cpu.lanes import (
    Floats,
    Vec3,
    bits,
    floats,
    floor,
    greatest,
    ints,
    lane_numbers,
    maximum,
    minimum,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import (
    BATCH,
    ORTHOGRAPHIC,
    SHADOW_CELL,
    Array,
    Job,
    Record,
    Shadows,
)
from robot_sim.render.cpu.maths import dot, transform
from robot_sim.render.cpu.memory import gather_squares, load, spread, store


@inline
def _to_texels(light: Record, direction: Vec3) -> Vec3:
    """Turn a direction of the world into a light's frame, with x and y in texels."""
    return to_camera(light, direction) * vec3(light.fx, light.fy, 1.0)


@inline
def _seen_from(light: Record, camera: Record) -> Frame:
    """Return the camera's frame in that of a light, with x and y in texels from the middle."""
    return (
        _to_texels(light, spread(camera.axes, 0)),
        _to_texels(light, spread(camera.axes, 1)),
        _to_texels(light, spread(camera.axes, 2)),
        _to_texels(light, spread(camera.position) - spread(light.position)),
    )


@inline
def _place_in_map(canvas: Record, camera: Record, light: Record, count: int) -> tuple[Vec3, Vec3]:
    """Store the column, row and nearness of each pixel in a light's map; return their range.

    All three are NaN where nothing can shade a pixel, and so fail every comparison.
    """
    x, y, z, origin = _seen_from(light, camera)
    projection, is_spot = camera.projection, light.projection != ORTHOGRAPHIC
    pixel, middle = floats(1.0 / max(camera.fx, camera.fy)), vec3(light.cx, light.cy, 0.0)
    frame = x, y, z, origin if is_spot else origin + middle
    low, high = vec3(math.inf, math.inf, math.inf), vec3(-math.inf, -math.inf, -math.inf)
    for slot in range(count):
        block = canvas.work[slot] >> 4
        nearness = where(load(canvas.owner, block) >= 0, load(canvas.nearness, block), math.nan)
        point = point_on(projection, block_rays(projection, canvas, block), nearness)
        seen = transform(frame, point)
        # A simplified surface can lie part of a pixel below the one that the light sees.
        lift = pixel if projection == ORTHOGRAPHIC else pixel * (1.0 / nearness)
        place = vec3(seen.x, seen.y, lift - seen.z)
        if is_spot:
            scale = where(seen.z > 0.0, 1.0 / seen.z, math.nan)
            place = vec3(seen.x, seen.y, 1.0 + lift * scale) * scale + middle
        store(place, canvas.places, slot)
        low, high = minimum(place, low), maximum(place, high)
    return low, high


@inline
def _texels_between(low: Floats, high: Floats, size: int) -> tuple[int, int]:
    """Return the first and last column, or row, of a map that some points may be tested against."""
    first = greatest(-ints(minimum(maximum(low, 0.0), size - 1)))
    return -int(first), int(greatest(ints(minimum(maximum(high + 1.0, 0.0), size - 1))))


@inline
def _highest(rows: Array, left: int, right: int, top: int, bottom: int, slope: Vec3) -> float:
    """Return the most by which a range of an array rises above a plane through its corner."""
    if right - left > 15:
        return math.inf
    highest, plane = floats(-math.inf), floats(lane_numbers()) * slope.x
    for row in range(top, bottom + 1):
        highest, plane = maximum(load(rows, row, left) - plane, highest), plane + slope.y
    return float(greatest(where(lane_numbers() <= right - left, highest, -math.inf)))


@inline
def _ceiling(shadows: Shadows, shadow: int, low: Vec3, high: Vec3) -> Vec3:
    """Return a plane, as the factors of (column, row, 1), above all that could shade some points.

    A floor is above the peaks of the cells around it, and so never touches the map itself, which
    outgrows the cache. A table is in the map, but lies a little above a plane through its texels.
    """
    size, flat = shadows.maps.shape[1], vec3(0.0, 0.0, 0.0)
    left, right = _texels_between(low.x, high.x, size)
    top, bottom = _texels_between(low.y, high.y, size)
    cell, maps, top, bottom = SHADOW_CELL, shadows.maps, top + shadow * size, bottom + shadow * size
    peak = _highest(shadows.peaks, left // cell, right // cell, top // cell, bottom // cell, flat)
    if not (0 < right - left < 16 and 0 < bottom - top < 32 and bits(low.z < peak)):
        return vec3(0.0, 0.0, peak)
    slope = vec3(maps[top, left + 1], maps[top + 1, left], 0.0) - maps[top, left]
    # Each point meets texels up to a column and a row away.
    height = abs(slope.x) + abs(slope.y) + _highest(maps, left, right, top, bottom, slope)
    return vec3(slope.x, slope.y, height - slope.x * left - slope.y * (top - shadow * size))


@inline
def _blocked_share(maps: Array, tap: Record) -> Floats:
    """Test points against their four nearest texels, and blend the answers for a soft edge."""
    a, b, c, d = gather_squares(maps, tap.index, maps.shape[1])
    blend = load(tap.blend)
    above = where(a > blend.z, 1.0 - blend.x, 0.0) + where(b > blend.z, blend.x, 0.0)
    below = where(c > blend.z, 1.0 - blend.x, 0.0) + where(d > blend.z, blend.x, 0.0)
    return above + (below - above) * blend.y


@inline
def find_shadows(canvas: Record, job: Job, count: int) -> None:
    """Fill in which maps shade each of the first blocks of the work list, and by how much."""
    shadows, size = job.shadows, job.shadows.maps.shape[1]
    for shadow in range(len(shadows.cameras)):
        low, high = _place_in_map(canvas, job.cameras[0], shadows.cameras[shadow], count)
        ceiling, doubtful = _ceiling(shadows, shadow, low, high), 0
        is_clear = not bits((low.z < ceiling.z) | ~(abs(ceiling.x) + abs(ceiling.y) == 0.0))
        for slot in range(0 if is_clear else count):
            place, tap = load(canvas.places, slot), canvas.taps[doubtful & (BATCH - 1)]
            under = place.z < dot(ceiling, vec3(place.x, place.y, 1.0))
            under &= (minimum(place.x, place.y) >= 0.0) & (maximum(place.x, place.y) < size - 1)
            if bits(under):
                x, y = where(under, place.x, 0.0), where(under, place.y, 0.0)
                store((ints(y) + shadow * size) * size + ints(x), tap.index)
                store(vec3(x - floor(x), y - floor(y), where(under, place.z, math.inf)), tap.blend)
                tap.target, doubtful = slot, doubtful + 1
        for item in range(doubtful):
            slot = canvas.taps[item].target
            blocked = _blocked_share(shadows.maps, canvas.taps[item])
            store(blocked, canvas.blocked, shadow, slot)
            canvas.shadows[slot] |= (bits(blocked > 0.0) != 0) << shadow

"""A step of shading: find how much of each light gets past the casters in its shadow map."""

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import block_rays, point_on, to_camera
from robot_sim.render.cpu.lanes import (
    Floats,
    Mask,
    Vec3,
    bits,
    floats,
    floor,
    ints,
    lane,
    lowest_bit,
    maximum,
    minimum,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import ORTHOGRAPHIC, SHADOW_CELL, Array, Job, Record
from robot_sim.render.cpu.maths import transform
from robot_sim.render.cpu.memory import gather_squares, load, spread, store


@inline
def _in_map(light: Record, seen: Vec3, lift: Floats, covered: Mask) -> tuple[Vec3, Mask]:
    """Return the column, row and nearness of points in a light's map, and which are inside.

    The points are lifted towards the light by some metres.
    """
    scale, nearness = floats(1.0), lift - seen.z
    if light.projection != ORTHOGRAPHIC:
        scale = 1.0 / seen.z
        nearness = scale + lift * scale * scale
    x, y = seen.x * scale * light.fx + light.cx, seen.y * scale * light.fy + light.cy
    last = light.width - 1
    inside = covered & (x >= 0.0) & (y >= 0.0) & (maximum(x, y) < last) & (seen.z > 0.0)
    return where(inside, vec3(x, y, nearness), vec3(0.0, 0.0, 1e30)), inside


@inline
def _may_be_shaded(peaks: Array, shadow: int, place: Vec3, inside: Mask) -> bool:
    """Rule out points that all lie within 2 x 2 cells of a map, in front of all that is there.

    Most of a floor does, and so never touches the map itself, which is too large for the cache.
    """
    pixel, last = lowest_bit(bits(inside) | 0x8000), peaks.shape[1] - 1
    cell = maximum(place * (1 / SHADOW_CELL) - 0.5, 0.0)
    left, top = lane(ints(cell.x), pixel), lane(ints(cell.y), pixel)
    right, bottom = min(left + 1, last), min(top + 1, last)
    upper = maximum(floats(peaks[shadow, top, left]), peaks[shadow, top, right])
    lower = maximum(floats(peaks[shadow, bottom, left]), peaks[shadow, bottom, right])
    x, y = place.x - left * SHADOW_CELL, place.y - top * SHADOW_CELL
    within = (minimum(x, y) >= 0.0) & (maximum(x, y) < 2 * SHADOW_CELL - 1)
    return bool(bits(inside & ~(within & (place.z >= maximum(upper, lower)))))


@inline
def _lit_share(maps: Array, shadow: int, size: int, place: Vec3) -> Floats:
    """Test points against their four nearest texels, and blend the answers for a soft edge."""
    index = (ints(place.y) + shadow * size) * size + ints(place.x)
    a, b, c, d = gather_squares(maps, index, size)
    right, lower = place.x - floor(place.x), place.y - floor(place.y)
    above = where(a > place.z, 1.0 - right, 0.0) + where(b > place.z, right, 0.0)
    below = where(c > place.z, 1.0 - right, 0.0) + where(d > place.z, right, 0.0)
    return 1.0 - above - (below - above) * lower


@inline
def find_shadows(canvas: Record, job: Job, count: int) -> None:
    """Fill in how much of each light, from 0 to 1, reaches each pixel of some fragments."""
    camera, shadows = job.cameras[0], job.shadows
    pixel = 1.0 / max(camera.fx, camera.fy)
    for shadow in range(len(shadows.cameras)):
        light = shadows.cameras[shadow]
        frame = (
            to_camera(light, spread(camera.axes, 0)),
            to_camera(light, spread(camera.axes, 1)),
            to_camera(light, spread(camera.axes, 2)),
            to_camera(light, spread(camera.position) - spread(light.position)),
        )
        doubtful = 0
        for index in range(count):
            fragment = canvas.fragments[index]
            ray = block_rays(camera.projection, canvas, job.optics.rays, fragment.block)
            nearness = load(fragment.nearness)
            seen = transform(frame, point_on(camera.projection, ray, nearness))
            # A simplified surface can lie part of a pixel below the one that the light sees.
            lift = floats(pixel) if camera.projection == ORTHOGRAPHIC else pixel * (1.0 / nearness)
            place, inside = _in_map(light, seen, lift, load(fragment.owner) >= 0)
            store(place, fragment.place)
            store(floats(1.0), fragment.lit, shadow)
            canvas.pending[doubtful] = index
            doubtful += _may_be_shaded(shadows.peaks, shadow, place, inside)
        for item in range(doubtful):
            fragment = canvas.fragments[canvas.pending[item]]
            lit = _lit_share(shadows.maps, shadow, light.width, load(fragment.place))
            store(lit, fragment.lit, shadow)

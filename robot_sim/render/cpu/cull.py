"""Stage 1: pass over what is outside a tile or hidden in it, and choose levels of detail."""

import math

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import Frame
from robot_sim.render.cpu.lanes import (
    Mask,
    bits,
    floats,
    ints,
    lane,
    lane_numbers,
    lowest_bit,
    maximum,
    minimum,
    sqrt,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import (
    DETAIL_LEVELS,
    ORTHOGRAPHIC,
    TILE_COLUMNS,
    Array,
    Record,
)
from robot_sim.render.cpu.maths import dot
from robot_sim.render.cpu.memory import append, load, pick, spread, store
from robot_sim.render.cpu.projection import box_in, outline

SIDES = 4
_FAR_PLANE = SIDES  # the lane after those of the sides
_FEW_CLUSTERS = 3  # these are drawn in the time that it takes to find out whether they are hidden
_MANY_BLOCKS = 400  # and so is one cluster, if that means reading so many


@inline
def reaches_tile(tile: Record, sighting: Record) -> bool:
    """Tell whether any pixel of a sighting lies in a tile."""
    across = (sighting.right >= tile.left) & (sighting.left < tile.left + 4 * tile.columns)
    return bool(across & (sighting.bottom >= tile.top) & (sighting.top < tile.top + 4 * tile.rows))


@inline
def _is_open(canvas: Record, left: int, right: int, top: int, bottom: int, nearness: float) -> bool:
    """Tell whether something of this nearness could still win a pixel in a range of blocks."""
    for row in range(top, bottom + 1):
        farthest = floats(math.inf)
        for block in range(row * TILE_COLUMNS + left, row * TILE_COLUMNS + right + 1):
            farthest = minimum(load(canvas.nearness, block), farthest)
        if bits(farthest <= nearness):
            return True
    return False


@inline
def may_show(canvas: Record, sighting: Record) -> bool:
    """Tell whether a sighting is not wholly behind what the tile holds so far."""
    left, top = max(sighting.left - canvas.left, 0) >> 2, max(sighting.top - canvas.top, 0) >> 2
    right = min((sighting.right - canvas.left) >> 2, canvas.columns - 1)
    bottom = min((sighting.bottom - canvas.top) >> 2, canvas.rows - 1)
    return _is_open(canvas, left, right, top, bottom, sighting.nearness)


@inline
def shape_in_view(
    canvas: Record, camera: Record, tile: Record, shape: Record, frame: Frame
) -> bool:
    """Test a shape's box against all the tile's planes at once, one to a lane.

    The planes stay in the canvas, moved into the shape's own frame, for `list_clusters`.
    """
    is_far = lane_numbers() == _FAR_PLANE
    normal = where(is_far, vec3(0.0, 0.0, -1.0), load(tile.normals))
    offset = where(is_far, camera.far, load(tile.offsets)) + dot(normal, frame[3])
    normal = vec3(dot(normal, frame[0]), dot(normal, frame[1]), dot(normal, frame[2]))
    store(normal, canvas.bounds, 0)
    store(offset, canvas.bounds, 1, 0)
    reach = dot(normal, spread(shape.box, 0)) + dot(abs(normal), spread(shape.box, 1))
    return bool(bits(reach + offset >= 0.0) == 0xFFFF)


@inline
def choose_level(
    camera: Record, shape: Record, frame: Frame, nearness: float, exact: bool
) -> tuple[int, bool]:
    """Return the coarsest level that will do, and whether the shape may reach the near plane."""
    half = spread(shape.box, 1)
    scales = vec3(dot(frame[0], frame[0]), dot(frame[1], frame[1]), dot(frame[2], frame[2]))
    pixels = lane(sqrt(dot(scales, half * half)), 0) * max(camera.fx, camera.fy)
    is_near = -nearness < camera.near
    if camera.projection != ORTHOGRAPHIC:
        is_near = nearness * camera.near > 1
        pixels = math.inf if is_near else pixels * nearness
    index = 0
    while index < DETAIL_LEVELS - 1:
        level = shape.levels[index]
        limit = level.casts_below if camera.is_light else level.seen_below
        if not pixels > limit and (level.is_exact or not exact):
            break
        index += 1
    return index, is_near


@inline
def _list_unhidden(
    canvas: Record, camera: Record, boxes: Frame, among: Mask, start: int, count: int
) -> int:
    """Add to the list those of sixteen clusters that could win a pixel; return its new length."""
    first, last, nearness = outline(camera, boxes)
    origin, limits = vec3(canvas.left, canvas.top, 0.0), canvas.outlines
    first = maximum(first - origin, 0.0)
    last = minimum(last - origin, vec3(4 * canvas.columns - 1, 4 * canvas.rows - 1, 0.0))
    store(ints(first.x) >> 2, limits, 0)
    store(ints(last.x) >> 2, limits, 1)
    store(ints(first.y) >> 2, limits, 2)
    store(ints(last.y) >> 2, limits, 3)
    remaining = bits(among & (first.x <= last.x) & (first.y <= last.y))
    while remaining:
        at = lowest_bit(remaining)
        remaining &= remaining - 1
        canvas.clusters[count] = start + at
        left, right, top, bottom = limits[0, at], limits[1, at], limits[2, at], limits[3, at]
        is_vast = (right - left) * (bottom - top) > _MANY_BLOCKS
        count += is_vast or _is_open(canvas, left, right, top, bottom, lane(nearness, at))
    return count


@inline
def list_clusters(
    canvas: Record, camera: Record, frame: Frame, boxes: Array, first: int, end: int
) -> int:
    """List the clusters from `first` to `end` that may show in the tile; return how many."""
    count = 0
    for start in range(first, end, 16):
        centre, half = load(boxes, start >> 4, 0), load(boxes, start >> 4, 1)
        clearance = floats(0.0)
        for plane in range(SIDES + 1):
            normal = pick(plane, canvas.bounds, 0)
            reach = dot(normal, centre) + dot(abs(normal), half) + canvas.bounds[1, 0, plane]
            clearance = minimum(clearance, reach)
        clusters = lane_numbers() + start
        inside = (clearance >= 0.0) & (clusters < end)
        if end - first <= _FEW_CLUSTERS:
            count = append(canvas.clusters, count, clusters, inside)
        elif bits(inside):
            count = _list_unhidden(
                canvas, camera, box_in(frame, centre, half), inside, start, count
            )
    return count

"""Stage 1: pass over what lies outside a tile's field of view, and choose levels of detail."""

import math

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import Frame
from robot_sim.render.cpu.lanes import bits, floats, lane, lane_numbers, minimum, sqrt, vec3, where
from robot_sim.render.cpu.layout import CURVED, DETAIL_LEVELS, ORTHOGRAPHIC, Array, Record
from robot_sim.render.cpu.maths import dot, transform
from robot_sim.render.cpu.memory import append, load, pick, spread, store

SIDES = 4
_FAR_PLANE = SIDES  # the lane after those of the sides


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
def choose_level(camera: Record, shape: Record, frame: Frame) -> tuple[int, bool]:
    """Return the coarsest level that will do, and whether the shape may reach the near plane."""
    half, centre = spread(shape.box, 1), transform(frame, spread(shape.box, 0))
    scales = vec3(dot(frame[0], frame[0]), dot(frame[1], frame[1]), dot(frame[2], frame[2]))
    radius = lane(sqrt(dot(scales, half * half)), 0)
    distance = lane(sqrt(dot(centre, centre)) if camera.projection == CURVED else centre.z, 0)
    is_near = distance - radius < camera.near
    pixels = radius * max(camera.fx, camera.fy)
    if camera.projection != ORTHOGRAPHIC:
        pixels = math.inf if is_near else pixels / (distance - radius)
    index = 0
    while index < DETAIL_LEVELS - 1:
        level = shape.levels[index]
        if not pixels > (level.casts_below if camera.is_light else level.seen_below):
            break
        index += 1
    return index, is_near


@inline
def list_clusters(canvas: Record, boxes: Array, first: int, end: int) -> int:
    """List the clusters from `first` to `end` whose boxes reach into the tile; return how many."""
    count = 0
    for start in range(first, end, 16):
        centre, half = load(boxes, start >> 4, 0), load(boxes, start >> 4, 1)
        clearance = floats(0.0)
        for plane in range(SIDES + 1):
            normal = pick(plane, canvas.bounds, 0)
            reach = dot(normal, centre) + dot(abs(normal), half) + canvas.bounds[1, 0, plane]
            clearance = minimum(clearance, reach)
        clusters = lane_numbers() + start
        count = append(canvas.clusters, count, clusters, (clearance >= 0.0) & (clusters < end))
    return count

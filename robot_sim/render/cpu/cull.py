"""Stage 1: pass over the instances and clusters that lie outside a tile's field of view."""

from robot_sim.render.cpu.compiler import inline
from robot_sim.render.cpu.frames import Frame
from robot_sim.render.cpu.lanes import bits, floats, lane_numbers, minimum, vec3, where
from robot_sim.render.cpu.layout import Array, Record
from robot_sim.render.cpu.maths import dot
from robot_sim.render.cpu.memory import load, pick, spread, store

SIDES = 4
_FAR_PLANE = SIDES  # the lane after those of the sides


@inline
def instance_in_view(
    canvas: Record, camera: Record, tile: Record, instance: Record, frame: Frame
) -> bool:
    """Test an instance's box against all the tile's planes at once, one to a lane.

    The planes stay in the canvas, moved into the shape's own frame, for `clusters_in_view`.
    """
    is_far = lane_numbers() == _FAR_PLANE
    normal = where(is_far, vec3(0.0, 0.0, -1.0), load(tile.normals))
    offset = where(is_far, camera.far, load(tile.offsets)) + dot(normal, frame[3])
    normal = vec3(dot(normal, frame[0]), dot(normal, frame[1]), dot(normal, frame[2]))
    store(normal, canvas.bounds, 0)
    store(offset, canvas.bounds, 1, 0)
    reach = dot(normal, spread(instance.box, 0)) + dot(abs(normal), spread(instance.box, 1))
    return bool(bits(reach + offset >= 0.0) == 0xFFFF)


@inline
def clusters_in_view(canvas: Record, boxes: Array, group: int) -> int:
    """Return one bit for each of sixteen clusters whose box reaches into the tile."""
    centre, half = load(boxes, group, 0), load(boxes, group, 1)
    clearance = floats(0.0)
    for plane in range(SIDES + 1):
        normal = pick(plane, canvas.bounds, 0)
        reach = dot(normal, centre) + dot(abs(normal), half) + canvas.bounds[1, 0, plane]
        clearance = minimum(clearance, reach)
    return int(bits(clearance >= 0.0))

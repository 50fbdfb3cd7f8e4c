"""Stage 3: find the nearest triangle at each pixel.

The blocks that a packet's triangles may touch are listed first, so that testing them is one
loop with no branch to mispredict, whether the triangles fill the tile or a single pixel.
"""

from robot_sim.render.cpu.compiler import inline
from robot_sim.render.cpu.frames import block_rays
from robot_sim.render.cpu.lanes import (
    Floats,
    Mask,
    Vec3,
    floats,
    lane_numbers,
    lowest_bit,
    minimum,
    sqrt,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import CURVED, TILE_COLUMNS, Array, Record
from robot_sim.render.cpu.maths import dot
from robot_sim.render.cpu.memory import append, load, pick, store


@inline
def _blocks_touched(
    canvas: Record, camera: Record, cones: Array, triangle: int, column: int, row: int
) -> Mask:
    """Tell which blocks of the patch at a column and row are not wholly outside an edge."""
    clearance = floats(0.0)
    if camera.projection == CURVED:
        patch = (row >> 2) * (TILE_COLUMNS >> 2) + (column >> 2)
        axis, radius = load(cones, canvas.tile, patch, 0), load(cones, canvas.tile, patch, 1, 0)
        for edge in range(3):
            plane = pick(triangle, canvas.planes, edge)
            clearance = minimum(clearance, dot(plane, axis) + radius * sqrt(dot(plane, plane)))
        return (clearance >= 0.0) & (radius >= 0.0)

    pixel = vec3(1.0 / camera.fx, 1.0 / camera.fy, 0.0)
    x = floats((column + (lane_numbers() & 3)) * 4 + canvas.left) + (1.5 - camera.cx)
    y = floats((row + (lane_numbers() >> 2)) * 4 + canvas.top) + (1.5 - camera.cy)
    centre = vec3(x * pixel.x, y * pixel.y, 1.0)
    for edge in range(3):
        plane = pick(triangle, canvas.planes, edge)
        clearance = minimum(clearance, dot(plane, centre) + dot(abs(plane), pixel * 1.6))
    return clearance >= 0.0


@inline
def list_work(canvas: Record, camera: Record, cones: Array, triangles: int) -> int:
    """List the blocks to try for each triangle whose bit is set, and return how many."""
    x, y = lane_numbers() & 3, lane_numbers() >> 2
    steps = (y * TILE_COLUMNS + x) << 4
    count = 0
    while triangles:
        triangle = lowest_bit(triangles)
        triangles &= triangles - 1
        left, right = canvas.boxes[0, triangle], canvas.boxes[1, triangle]
        top, bottom = canvas.boxes[2, triangle], canvas.boxes[3, triangle]
        if (right - left) | (bottom - top) < 4:
            inside = (x <= right - left) & (y <= bottom - top)
            first = (top * TILE_COLUMNS + left) * 16 + triangle
            count = append(canvas.work, count, steps + first, inside)
            continue
        for row in range(top & ~3, bottom + 1, 4):
            for column in range(left & ~3, right + 1, 4):
                inside = (x >= left - column) & (x <= right - column)
                inside &= (y >= top - row) & (y <= bottom - row)
                inside &= _blocks_touched(canvas, camera, cones, triangle, column, row)
                first = (row * TILE_COLUMNS + column) * 16 + triangle
                count = append(canvas.work, count, steps + first, inside)
    return count


@inline
def hit(canvas: Record, triangle: int, block: int, ray: Vec3) -> tuple[Mask, Floats]:
    """Return the pixels of a block at which a triangle is the nearest yet, and its nearness."""
    inside = minimum(
        minimum(
            dot(pick(triangle, canvas.planes, 0), ray), dot(pick(triangle, canvas.planes, 1), ray)
        ),
        dot(pick(triangle, canvas.planes, 2), ray),
    )
    nearness = dot(pick(triangle, canvas.planes, 3), ray)
    in_front = (nearness >= load(canvas.nearness, block)) & (nearness <= canvas.nearest)
    return (inside >= 0.0) & in_front, nearness


@inline
def rasterise(canvas: Record, projection: int, rays: Array, packet: int, count: int) -> None:
    """Work through the list, and leave in each pixel the nearest triangle and its nearness."""
    for item in range(count):
        block, triangle = canvas.work[item] >> 4, canvas.work[item] & 15
        won, nearness = hit(canvas, triangle, block, block_rays(projection, canvas, rays, block))
        store(where(won, nearness, load(canvas.nearness, block)), canvas.nearness, block)
        store(where(won, 16 * packet + triangle, load(canvas.owner, block)), canvas.owner, block)

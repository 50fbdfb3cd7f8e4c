"""Stage 3: find the nearest triangle at each pixel.

The blocks that a packet's triangles may touch are listed first, so that testing them is one
loop with no branch to mispredict, whether the triangles fill the tile or a single pixel.
"""

import math

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.frames import block_rays
from robot_sim.render.cpu.lanes import (
    Floats,
    Mask,
    Vec3,
    bits,
    fast_maximum,
    floats,
    ints,
    lane_numbers,
    lowest_bit,
    minimum,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import CURVED, TILE_COLUMNS, Array, Record
from robot_sim.render.cpu.maths import dot
from robot_sim.render.cpu.memory import append, load, pick, store, store_where


@inline
def _edge_values(canvas: Record, triangle: int, ray: Vec3) -> Vec3:
    """Return three numbers, none of which is negative if a ray hits a triangle."""
    return vec3(
        dot(pick(triangle, canvas.planes, 0), ray),
        dot(pick(triangle, canvas.planes, 1), ray),
        dot(pick(triangle, canvas.planes, 2), ray),
    )


@inline
def _blocks_touched(
    canvas: Record, camera: Record, cones: Array, triangle: int, column: int, row: int
) -> Mask:
    """Tell which of the 4 x 4 blocks from a column and row on are not wholly outside an edge."""
    if camera.projection == CURVED:
        patch = (row >> 2) * (TILE_COLUMNS >> 2) + (column >> 2)
        middle, radius = load(cones, canvas.tile, patch, 0), load(cones, canvas.tile, patch, 1, 0)
    else:
        x = floats((lane_numbers() & 3) * 4 + (4 * column + canvas.left)) + (1.5 - camera.cx)
        y = floats((lane_numbers() >> 2) * 4 + (4 * row + canvas.top)) + (1.5 - camera.cy)
        middle, radius = vec3(x / camera.fx, y / camera.fy, 1.0), floats(1.0)
    best = _edge_values(canvas, triangle, middle) + pick(triangle, canvas.planes, 4) * radius
    return minimum(minimum(best.x, best.y), minimum(best.z, radius)) >= 0.0


@inline
def list_work(canvas: Record, camera: Record, cones: Array, triangles: Mask) -> int:
    """List the blocks to try for each of some triangles, and return how many there are."""
    left, right = load(canvas.boxes, 0), load(canvas.boxes, 1)
    top, bottom = load(canvas.boxes, 2), load(canvas.boxes, 3)

    # Those within 2 x 2 blocks, as most of a mesh's are, are listed all together.
    small = triangles & ((right - left) | (bottom - top) < 2)
    wide, tall = small & (right > left), small & (bottom > top)
    corner = (top * TILE_COLUMNS + left) * 16 + lane_numbers()
    count = append(canvas.work, 0, corner, small)
    count = append(canvas.work, count, corner + 16, wide)
    count = append(canvas.work, count, corner + 16 * TILE_COLUMNS, tall)
    count = append(canvas.work, count, corner + 16 * (TILE_COLUMNS + 1), wide & tall)

    x, y = lane_numbers() & 3, lane_numbers() >> 2
    steps = (y * TILE_COLUMNS + x) * 16
    aligned = ~3 if camera.projection == CURVED else ~0  # cones are stored by patch
    large = bits(triangles & ~small)
    while large:
        triangle = lowest_bit(large)
        large &= large - 1
        first_column, last_column = canvas.boxes[0, triangle] & aligned, canvas.boxes[1, triangle]
        row, last_row = canvas.boxes[2, triangle] & aligned, canvas.boxes[3, triangle]
        column = first_column
        while row <= last_row:  # one loop for both ways, so one branch to mispredict
            touched = _blocks_touched(canvas, camera, cones, triangle, column, row)
            touched &= (x <= last_column - column) & (y <= last_row - row)
            first = (row * TILE_COLUMNS + column) * 16 + triangle
            count = append(canvas.work, count, steps + first, touched)
            wraps = column + 4 > last_column
            column, row = first_column if wraps else column + 4, row + 4 * wraps
    return int(count)


@inline
def hit(canvas: Record, triangle: int, ray: Vec3) -> Floats:
    """Return the nearness at which rays hit a triangle; minus infinity where they miss it."""
    edges = _edge_values(canvas, triangle, ray)
    nearness = dot(pick(triangle, canvas.planes, 3), ray)
    inside = minimum(minimum(edges.x, edges.y), edges.z) >= 0.0
    return where(inside & (nearness <= canvas.nearest), nearness, -math.inf)


@inline
def rasterise(canvas: Record, camera: Record, rays: Array, count: int) -> None:
    """Work through the list, and leave in each pixel the nearest triangle and its nearness."""
    projection, needs_owner, first = camera.projection, not camera.is_light, 16 * canvas.packet
    for item in range(count):
        block, triangle = canvas.work[item] >> 4, canvas.work[item] & 15
        nearness = hit(canvas, triangle, block_rays(projection, canvas, rays, block))
        before = load(canvas.nearness, block)
        store(fast_maximum(nearness, before), canvas.nearness, block)
        if needs_owner:
            store_where(nearness >= before, ints(first + triangle), canvas.owner, block)

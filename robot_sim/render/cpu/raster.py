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
from robot_sim.render.cpu.layout import CURVED, TILE_COLUMNS, TILE_PATCHES, Array, Mode, Record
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
def _may_touch(canvas: Record, triangle: int, middle: Vec3, radius: Floats) -> Mask:
    """Tell which bundles of rays, each about a middle one, are not wholly outside an edge."""
    best = _edge_values(canvas, triangle, middle) + pick(triangle, canvas.planes, 4) * radius
    return minimum(minimum(best.x, best.y), minimum(best.z, radius)) >= 0.0


@inline
def _list_straight(canvas: Record, camera: Record, triangle: int, count: int) -> int:
    """Add the blocks of a large triangle to the list, trying 4 x 4 at a time."""
    x, y = lane_numbers() & 3, lane_numbers() >> 2
    left, right = canvas.boxes[0, triangle], canvas.boxes[1, triangle]
    column, row, bottom = left, canvas.boxes[2, triangle], canvas.boxes[3, triangle]
    per_column, per_row = 1.0 / camera.fx, 1.0 / camera.fy
    while row <= bottom:  # one loop for both ways, so one branch to mispredict
        across = floats(x * 4 + (4 * column + canvas.left)) + (1.5 - camera.cx)
        down = floats(y * 4 + (4 * row + canvas.top)) + (1.5 - camera.cy)
        middle = vec3(across * per_column, down * per_row, 1.0)
        touched = _may_touch(canvas, triangle, middle, floats(1.0))
        touched &= (x <= right - column) & (y <= bottom - row)
        blocks = y * TILE_COLUMNS + x + (row * TILE_COLUMNS + column)
        count = append(canvas.work, count, blocks * 16 + triangle, touched)
        wraps = column + 4 > right
        column, row = left if wraps else column + 4, row + 4 * wraps
    return count


@inline
def _list_curved(canvas: Record, cones: Array, triangle: int, count: int) -> int:
    """Add the blocks of a large triangle to the list, trying patches first and then their blocks.

    Through a curved lens the box of a long triangle is the whole tile, however thin it is.
    """
    left, right = canvas.boxes[0, triangle], canvas.boxes[1, triangle]
    top, bottom = canvas.boxes[2, triangle], canvas.boxes[3, triangle]
    tile, patches = canvas.tile, 0  # one bit for each of the tile's 8 x 8
    for band in range(top >> 3, (bottom >> 3) + 1):
        x, y = lane_numbers() & 7, (lane_numbers() >> 3) + 2 * band
        group = TILE_PATCHES + band
        near = _may_touch(
            canvas, triangle, load(cones, tile, group, 0), load(cones, tile, group, 1, 0)
        )
        near &= (x >= left >> 2) & (x <= right >> 2) & (y >= top >> 2) & (y <= bottom >> 2)
        patches |= bits(near) << (16 * band)
    while patches:
        patch = lowest_bit(patches)
        patches &= patches - 1
        x, y = (lane_numbers() & 3) + 4 * (patch & 7), (lane_numbers() >> 2) + 4 * (patch >> 3)
        near = _may_touch(
            canvas, triangle, load(cones, tile, patch, 0), load(cones, tile, patch, 1, 0)
        )
        near &= (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
        count = append(canvas.work, count, (y * TILE_COLUMNS + x) * 16 + triangle, near)
    return count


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

    large = bits(triangles & ~small)
    while large:
        triangle = lowest_bit(large)
        large &= large - 1
        if camera.projection == CURVED:
            count = _list_curved(canvas, cones, triangle, count)
        else:
            count = _list_straight(canvas, camera, triangle, count)
    return int(count)


@inline
def hit(canvas: Record, triangle: int, ray: Vec3) -> Floats:
    """Return the nearness at which rays hit a triangle; minus infinity where they miss it."""
    edges = _edge_values(canvas, triangle, ray)
    nearness = dot(pick(triangle, canvas.planes, 3), ray)
    inside = minimum(minimum(edges.x, edges.y), edges.z) >= 0.0
    return where(inside & (nearness <= canvas.nearest), nearness, -math.inf)


@inline
def rasterise(canvas: Record, camera: Record, count: int, mode: Mode) -> None:
    """Work through the list, and leave in each pixel the nearest triangle and its nearness.

    As in MuJoCo, a tie goes to the geom that is later in the scene, whichever is drawn first.
    """
    projection, needs_owner, first = camera.projection, not camera.is_light, 16 * canvas.packet
    outranked = 2**31 - 1 if mode == Mode.ON_TOP else first + 15
    for item in range(count):
        block, triangle = canvas.work[item] >> 4, canvas.work[item] & 15
        nearness = hit(canvas, triangle, block_rays(projection, canvas, block))
        before = load(canvas.nearness, block)
        store(fast_maximum(nearness, before), canvas.nearness, block)
        if needs_owner:
            wins_tie = (nearness == before) & (load(canvas.owner, block) <= outranked)
            store_where((nearness > before) | wins_tie, ints(first + triangle), canvas.owner, block)

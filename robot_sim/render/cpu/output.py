"""Stage 6: copy a finished tile from its blocks into the rows of the images."""

from robot_sim.kernels.compiler import inline, stage
from robot_sim.render.cpu.frames import exposure_of
from robot_sim.render.cpu.image_memory import load_quarters, store_block, store_pixels
from robot_sim.render.cpu.lanes import (
    Floats,
    Ints,
    across,
    down,
    floats,
    greatest,
    ints,
    maximum,
    where,
)
from robot_sim.render.cpu.layout import (
    CLEAR,
    CURVED,
    DARK,
    DIMMED,
    NOBODY,
    ORTHOGRAPHIC,
    SHADOW_CELL,
    TILE_COLUMNS,
    Array,
    Optics,
    Record,
    Scene,
)
from robot_sim.render.cpu.maths import pack_colour, unpack_colour
from robot_sim.render.cpu.memory import load, prefetch, store


@inline
def _gains(canvas: Record, camera: Record, optics: Optics, block: int) -> Floats:
    """Return the share of the light that the lens lets through to each pixel of a block."""
    exposure = exposure_of(camera.projection, canvas, optics, block)
    return (
        load(optics.gains, canvas.tile, block) if exposure == DIMMED else floats(exposure == CLEAR)
    )


@inline
def _averaged(packed: Ints) -> Ints:
    """Give each pixel the mean colour of its square of 2 x 2."""
    colour = unpack_colour(packed)
    colour += across(colour)
    return pack_colour((colour + down(colour)) * 0.25)


@stage
def write_colour(canvas: Record, camera: Record, optics: Optics, image: Array) -> None:
    """Write the tile's colours, dimmed by the lens, to an (H, W, 3) image."""
    halved = int(camera.supersampled)
    top, left = canvas.top >> halved, canvas.left >> halved
    height = min(4 * canvas.rows >> halved, image.shape[0] - top)
    width = min(4 * canvas.columns >> halved, image.shape[1] - left)
    for row in range(canvas.rows if halved or camera.projection == CURVED else 0):
        for block in range(row * TILE_COLUMNS, row * TILE_COLUMNS + canvas.columns):
            exposure = exposure_of(camera.projection, canvas, optics, block)
            if exposure == DARK:
                store(ints(0), canvas.colour, block)
            elif exposure == DIMMED:
                gains = load(optics.gains, canvas.tile, block)
                dimmed = unpack_colour(load(canvas.colour, block)) * gains
                store(pack_colour(dimmed), canvas.colour, block)
            if halved:
                store(_averaged(load(canvas.colour, block)), canvas.colour, block)

    whole = 0 if halved else width & -16
    for y in range(height):
        prefetch(image[min(top + y + 4, len(image) - 1)], left, 7)  # the CPU does not foresee it
        row, line = (y << halved) >> 2, 4 * ((y << halved) & 3)
        for x in range(0, whole, 16):
            pixels = load_quarters(canvas.colour, 16 * TILE_COLUMNS * row + line + 4 * x, 16)
            store_pixels(pixels, image, top + y, left + x)
        for x in range(whole, width):
            column = x << halved
            pixel = canvas.colour[row * TILE_COLUMNS + (column >> 2), line + (column & 3)]
            for channel in range(3):
                image[top + y, left + x, channel] = pixel >> (8 * channel)


@stage
def write_depth(canvas: Record, camera: Record, optics: Optics, image: Array) -> None:
    """Write the tile's depth in metres to an (H, W) image."""
    height, width = image.shape
    for row in range(canvas.rows):
        for column in range(canvas.columns):
            block = row * TILE_COLUMNS + column
            nearness, seen = load(canvas.nearness, block), load(canvas.owner, block) >= 0
            depth = -nearness if camera.projection == ORTHOGRAPHIC else 1.0 / nearness
            seen &= _gains(canvas, camera, optics, block) > 0.0
            if camera.projection == CURVED and not camera.measures_range:
                depth *= load(optics.rays, canvas.tile, block).z
            depth = where(seen & (depth <= camera.max_depth), depth, camera.no_depth)
            top, left = canvas.top + 4 * row, canvas.left + 4 * column
            if top + 4 <= height and left + 4 <= width:
                store_block(depth, image, top, left)
                continue
            store(depth, canvas.nearness, block)
            for y in range(min(4, height - top)):
                for x in range(min(4, width - left)):
                    image[top + y, left + x] = canvas.nearness[block, 4 * y + x]


@stage
def write_shadow_map(canvas: Record, image: Array, peaks: Array) -> None:
    """Write the tile's nearness to a map, and the greatest in each cell to its `peaks`."""
    side = SHADOW_CELL // 4
    for top in range(0, canvas.rows, side):
        for left in range(0, canvas.columns, side):
            highest = floats(canvas.farthest)
            for row in range(top, top + side):
                for column in range(left, left + side):
                    highest = maximum(load(canvas.nearness, row * TILE_COLUMNS + column), highest)
            peak = greatest(highest)
            cell = (canvas.top + 4 * top) // SHADOW_CELL, (canvas.left + 4 * left) // SHADOW_CELL
            if peak == canvas.farthest and peaks[cell] == peak:
                continue  # it is as empty as it was
            peaks[cell] = peak
            for row in range(top, top + side):
                for column in range(left, left + side):
                    nearness = load(canvas.nearness, row * TILE_COLUMNS + column)
                    store_block(nearness, image, canvas.top + 4 * row, canvas.left + 4 * column)


@stage
def write_segmentation(
    canvas: Record, camera: Record, scene: Scene, optics: Optics, image: Array
) -> None:
    """Write the id and type of each pixel's object to an (H, W, 2) image."""
    height, width, _ = image.shape
    for row in range(canvas.rows):
        for column in range(canvas.columns):
            block = row * TILE_COLUMNS + column
            lit = _gains(canvas, camera, optics, block) > 0.0
            store(where(lit, load(canvas.owner, block), NOBODY), canvas.colour, block)

    previous = number = kind = NOBODY
    for y in range(min(4 * canvas.rows, height - canvas.top)):
        for x in range(min(4 * canvas.columns, width - canvas.left)):
            packet = canvas.colour[(y >> 2) * TILE_COLUMNS + (x >> 2), 4 * (y & 3) + (x & 3)] >> 4
            if packet != previous:
                previous, number, kind = packet, -1, -1
                if packet >= 0:
                    geom = scene.geoms[
                        scene.instances.table[scene.instances.of_packet[packet]].geom
                    ]
                    if geom.segid >= 0:
                        number, kind = geom.objid, geom.objtype
            image[canvas.top + y, canvas.left + x, 0] = number
            image[canvas.top + y, canvas.left + x, 1] = kind

"""The compiled entry point, which takes each tile of an image through every stage.

    cull       instances, then clusters, against the tile's field of view
    triangles  edge planes and pixel boxes, for sixteen triangles at once
    raster     the nearest triangle at each pixel
    surfaces   light and texture coordinates at the corners of those that won a pixel
    shade      each pixel once, then transparent triangles over it
    sky        the skybox and haze
    output     blocks into rows

A tile needs nothing from any other, so threads share out tiles and never wait for each other,
and the image cannot depend on how many there are.
"""

from robot_sim.render.cpu.compiler import entry_point, stage
from robot_sim.render.cpu.cull import clusters_in_view, instance_in_view
from robot_sim.render.cpu.frames import camera_frame, world_frame
from robot_sim.render.cpu.lanes import floats, ints, lane_numbers, lowest_bit
from robot_sim.render.cpu.layout import (
    NOBODY,
    ORTHOGRAPHIC,
    SURFACE_SLOTS,
    TILE_COLUMNS,
    Array,
    Job,
    Record,
)
from robot_sim.render.cpu.memory import store, take_ticket
from robot_sim.render.cpu.output import write_colour, write_depth, write_segmentation
from robot_sim.render.cpu.raster import list_work, rasterise
from robot_sim.render.cpu.shade import shade
from robot_sim.render.cpu.sky import draw_sky
from robot_sim.render.cpu.triangles import corners_in, set_up, thicken_lines


@stage
def _begin_tile(canvas: Record, camera: Record, tile: Record, index: int) -> None:
    """Clear the canvas and aim it at a tile."""
    canvas.tile, canvas.left, canvas.top = index, tile.left, tile.top
    canvas.columns, canvas.rows = tile.columns, tile.rows
    if camera.projection == ORTHOGRAPHIC:
        canvas.nearest, canvas.farthest = -camera.near, -camera.far
    else:
        canvas.nearest, canvas.farthest = 1.0 / camera.near, 1.0 / camera.far
    for column in range(tile.columns):
        x = floats((lane_numbers() & 3) + (tile.left + 4 * column))
        store((x - camera.cx) / camera.fx, canvas.ray_x, column)
    for row in range(tile.rows):
        y = floats((lane_numbers() >> 2) + (tile.top + 4 * row))
        store((y - camera.cy) / camera.fy, canvas.ray_y, row)
        for block in range(row * TILE_COLUMNS, row * TILE_COLUMNS + tile.columns):
            store(floats(canvas.farthest), canvas.nearness, block)
            store(ints(NOBODY), canvas.owner, block)


@stage
def _list_all_blocks(canvas: Record) -> int:
    count = 0
    for row in range(canvas.rows):
        for column in range(canvas.columns):
            canvas.work[count] = 16 * (row * TILE_COLUMNS + column)
            count += 1
    return count


@stage
def _draw_instances(canvas: Record, job: Job, instances: Array, blend: bool) -> None:
    """Rasterise instances into the canvas or, with `blend`, paint them over its colours."""
    camera, scene, shapes, optics = job.cameras[0], job.scene, job.shapes, job.optics
    tile, settings = optics.tiles[canvas.tile], scene.settings[0]
    for turn in range(len(instances)):
        instance = scene.instances[instances[turn]]
        geom = scene.geoms[instance.geom]
        if camera.is_light and not (instance.casts_shadow and geom.castshadow):
            continue
        frame = camera_frame(camera, world_frame(geom, instance))
        if not instance_in_view(canvas, camera, tile, instance, frame):
            continue
        two_sided = instance.two_sided or camera.is_light or not settings.cull_faces
        for first in range(0, instance.clusters, 16):
            in_view = clusters_in_view(canvas, shapes.boxes, (instance.first_cluster + first) >> 4)
            in_view &= (1 << min(instance.clusters - first, 16)) - 1
            while in_view:
                offset = first + lowest_bit(in_view)
                in_view &= in_view - 1
                cluster, packet = instance.first_cluster + offset, instance.first_packet + offset
                corners = corners_in(frame, shapes.positions, cluster)
                if instance.is_line:
                    width = settings.line_width
                    corners = thicken_lines(camera, geom, corners, shapes.normals, cluster, width)
                triangles = set_up(canvas, camera, tile, corners, two_sided)
                if not triangles:
                    continue
                count = list_work(canvas, camera, optics.cones, triangles)
                if blend:
                    shade(canvas, job, count, packet)
                else:
                    rasterise(canvas, camera.projection, optics.rays, packet, count)


@entry_point
def draw_tiles(canvases: Array, next_tile: Array, job: Job) -> None:
    """Draw tiles until none is left. Threads call this together, each with its own canvas."""
    canvas, camera, settings = canvases[0], job.cameras[0], job.scene.settings[0]
    scene, optics, images = job.scene, job.optics, job.images
    for slot in range(SURFACE_SLOTS):
        canvas.surfaces[slot].packet = NOBODY
    # numba would compile a stage again for each bare constant that it is called with.
    blend, solid, nobody = bool(1), bool(0), int(NOBODY)

    while True:
        index = take_ticket(next_tile)
        if index >= len(optics.tiles):
            return
        _begin_tile(canvas, camera, optics.tiles[index], index)
        _draw_instances(canvas, job, scene.opaque, solid)
        if len(images.rgb):
            shade(canvas, job, _list_all_blocks(canvas), nobody)
            if settings.sky >= 0:
                draw_sky(canvas, camera, settings, job.textures, optics.rays)
            _draw_instances(canvas, job, scene.blended, blend)
            write_colour(canvas, camera, optics.gains, images.rgb)
        if len(images.depth) or len(images.segmentation):
            _draw_instances(canvas, job, scene.transparent, solid)
        if len(images.segmentation):
            write_segmentation(canvas, camera, scene, optics.gains, images.segmentation)
        if len(images.depth):
            write_depth(canvas, camera, optics, images.depth)

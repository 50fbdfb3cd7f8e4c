"""The compiled entry point, which takes each tile of an image through every stage.

    cull       shapes, then clusters, that are outside the tile or hidden; levels of detail
    triangles  edge planes and pixel boxes, for sixteen triangles at once
    raster     the nearest triangle at each pixel
    surfaces   light and texture coordinates at the corners of those that won a pixel
    shade      each pixel once (with sky, shadowing, texturing), then transparent triangles
    output     blocks into rows

A tile needs nothing from any other, so threads share out tiles and never wait for each other,
and the image cannot depend on how many there are.
"""

import mujoco

from robot_sim.kernels.compiler import entry_point, inline, stage
from robot_sim.render.cpu.cull import (
    choose_level,
    list_clusters,
    may_show,
    reaches_tile,
    shape_in_view,
)
from robot_sim.render.cpu.frames import camera_frame, clusters_of, exposure_of, world_frame
from robot_sim.render.cpu.lanes import bits, floats, ints, lane_numbers
from robot_sim.render.cpu.layout import (
    CLUSTER_BATCH,
    CURVED,
    DARK,
    NOBODY,
    ORTHOGRAPHIC,
    PREFETCH_AHEAD,
    SURFACE_SLOTS,
    TILE_COLUMNS,
    Array,
    Job,
    Mode,
    Optics,
    Record,
)
from robot_sim.render.cpu.memory import address_of, prefetch, store, take_ticket
from robot_sim.render.cpu.output import (
    write_colour,
    write_depth,
    write_segmentation,
    write_shadow_map,
)
from robot_sim.render.cpu.raster import list_work, rasterise
from robot_sim.render.cpu.shade import shade
from robot_sim.render.cpu.triangles import corners_in, set_up, thicken_lines

_LINE = int(mujoco.mjtGeom.mjGEOM_LINE)


@stage
def _begin_tile(canvas: Record, camera: Record, optics: Optics, index: int) -> None:
    """Clear the canvas and aim it at a tile."""
    tile = optics.tiles[index]
    canvas.tile, canvas.left, canvas.top = index, tile.left, tile.top
    canvas.columns, canvas.rows = tile.columns, tile.rows
    canvas.is_exact, canvas.rays = True, address_of(optics.rays, index)
    projection, is_light, columns = camera.projection, camera.is_light, canvas.columns
    if projection == ORTHOGRAPHIC:
        canvas.nearest, canvas.farthest = -camera.near, -camera.far
    else:
        canvas.nearest, canvas.farthest = 1.0 / camera.near, 1.0 / camera.far
    nearest, farthest = floats(canvas.nearest), floats(canvas.farthest)
    for column in range(columns):
        x = floats((lane_numbers() & 3) + (tile.left + 4 * column))
        store((x - camera.cx) / camera.fx, canvas.ray_x, column)
    for row in range(tile.rows):
        y = floats((lane_numbers() >> 2) + (tile.top + 4 * row))
        store((y - camera.cy) / camera.fy, canvas.ray_y, row)
        for block in range(row * TILE_COLUMNS, row * TILE_COLUMNS + columns):
            is_dark = exposure_of(projection, canvas, optics, block) == DARK
            # Nothing can show in a dark block, so it counts as covered.
            store(nearest if is_dark else farthest, canvas.nearness, block)
            if projection == CURVED and not is_dark:
                prefetch(optics.rays[index], block, 3)
            if not is_light:
                store(ints(NOBODY), canvas.owner, block)


@inline
def _draw_instance(canvas: Record, job: Job, sighting: Record, mode: Mode) -> None:
    """Take the part of an instance that reaches into the tile from triangles to pixels."""
    camera, optics, settings = job.cameras[0], job.optics, job.scene.settings[0]
    tile, instance = optics.tiles[canvas.tile], job.scene.instances.table[sighting.instance]
    geom, shape = job.scene.geoms[instance.geom], instance.shape
    frame = camera_frame(camera, world_frame(geom, instance))
    if not (shape_in_view(canvas, camera, tile, shape, frame) and may_show(canvas, sighting)):
        return
    is_textured = instance.texture >= 0 and not camera.is_light  # simplifying would tear its seams
    exact = mode != Mode.ROUGH or is_textured
    detail, is_near = choose_level(camera, shape, frame, sighting.nearness, exact)
    level, clusters = shape.levels[detail], clusters_of(shape)
    canvas.is_exact &= level.is_exact
    two_sided = instance.two_sided or not settings.cull_faces
    if camera.is_light:
        two_sided = is_near or not instance.is_solid  # the light could be inside it

    end = level.first_cluster + level.clusters
    for first in range(level.first_cluster, end, CLUSTER_BATCH):
        last = min(first + CLUSTER_BATCH, end)
        in_view = list_clusters(canvas, camera, frame, clusters.boxes, first, last)
        for turn in range(in_view):
            cluster = canvas.clusters[turn]
            prefetch(clusters.positions, canvas.clusters[turn + PREFETCH_AHEAD], 9)
            corners = corners_in(frame, clusters.positions, cluster)
            if shape.is_line:
                width = geom.size[0] if geom.type == _LINE else settings.line_width
                corners = thicken_lines(camera, geom, corners, clusters.normals, cluster, width)
            triangles = set_up(canvas, camera, tile, corners, two_sided, level.error)
            if not bits(triangles):
                continue
            canvas.packet = instance.first_packet + cluster
            if not camera.is_light:
                prefetch(clusters.normals, cluster, 3)  # shading will want them if a pixel is won
            count = list_work(canvas, camera, optics.cones, triangles)
            if mode == Mode.BLEND:
                shade(canvas, job, count, mode)
            else:
                rasterise(canvas, camera, count, mode)


@stage
def _draw_sightings(canvas: Record, job: Job, sightings: Array, mode: Mode) -> None:
    """Draw, in order, those instances that may show in the tile."""
    tile = job.optics.tiles[canvas.tile]
    for turn in range(len(sightings)):
        if reaches_tile(tile, sightings[turn]):
            _draw_instance(canvas, job, sightings[turn], mode)


@inline
def _update_shadow_map(canvas: Record, job: Job, index: int) -> None:
    """Draw a tile of a shadow map, unless it holds the same casters in the same poses."""
    casters, images, signature = job.scene.sightings[: job.scene.settings[0].ends[0]], job.images, 1
    for turn in range(len(casters)):
        signature += casters[turn].signature * reaches_tile(job.optics.tiles[index], casters[turn])
    if signature != images.signatures[index]:
        _begin_tile(canvas, job.cameras[0], job.optics, index)
        _draw_sightings(canvas, job, casters, Mode.ROUGH)
        write_shadow_map(canvas, images.depth, images.peaks)
        images.signatures[index] = signature


@entry_point
def draw_tiles(canvases: Array, next_tile: Array, job: Job) -> None:
    """Draw tiles until none is left. Threads call this together, each with its own canvas."""
    canvas, camera = canvases[0], job.cameras[0]
    scene, optics, images = job.scene, job.optics, job.images
    sightings, ends = scene.sightings, scene.settings[0].ends
    opaque, transparent = sightings[: ends[0]], sightings[ends[0] : ends[1]]
    for slot in range(SURFACE_SLOTS if len(images.rgb) else 0):
        canvas.surfaces[slot].packet = NOBODY

    while True:
        index = take_ticket(next_tile)
        if index >= len(optics.tiles):
            return
        if camera.is_light:
            _update_shadow_map(canvas, job, index)
            continue
        _begin_tile(canvas, camera, optics, index)
        _draw_sightings(canvas, job, opaque, Mode.ROUGH if len(images.rgb) else Mode.SOLID)
        if len(images.rgb):
            shade(canvas, job, 0, Mode.SOLID)
            _draw_sightings(canvas, job, sightings[ends[1] : ends[2]], Mode.BLEND)
            write_colour(canvas, camera, optics, images.rgb)
        if len(images.depth) or len(images.segmentation):
            if not canvas.is_exact:
                _begin_tile(canvas, camera, optics, index)
                _draw_sightings(canvas, job, opaque, Mode.SOLID)
            _draw_sightings(canvas, job, transparent, Mode.ON_TOP)
        if len(images.segmentation):
            write_segmentation(canvas, camera, scene, optics, images.segmentation)
        if len(images.depth):
            write_depth(canvas, camera, optics, images.depth)

"""Between the frames of a shape, the world and a camera, and from pixels to rays."""

import numpy as np

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.lanes import Floats, Vec3, vec3
from robot_sim.render.cpu.layout import (
    CLEAR,
    CURVED,
    ORTHOGRAPHIC,
    TILE_BLOCKS,
    TILE_COLUMNS,
    UNSCALED,
    Clusters,
    Optics,
    Record,
)
from robot_sim.render.cpu.maths import dot
from robot_sim.render.cpu.memory import array_at, load, spread

Frame = tuple[Vec3, Vec3, Vec3, Vec3]  # three axes and an origin, the same in every lane


@inline
def clusters_of(shape: Record) -> Clusters:
    """Return a shape's triangles."""
    count, addresses = shape.clusters, shape.addresses
    return Clusters(
        array_at(addresses[0], np.float32, (count, 3, 3, 16)),
        array_at(addresses[1], np.int32, (count, 3, 16)),
        array_at(addresses[2], np.float32, (count, 3, 2, 16)),
        array_at(addresses[3], np.float32, (count >> 4, 2, 3, 16)),
    )


@inline
def _scale(geom: Record, instance: Record, axis: int) -> float:
    size = instance.scaled_by[axis]
    return 1.0 if size == UNSCALED else float(geom.size[size])


@inline
def geom_axis(geom: Record, axis: int) -> Vec3:
    """Return one of a geom's unit axes in the world."""
    return vec3(geom.mat[axis], geom.mat[3 + axis], geom.mat[6 + axis])


@inline
def world_frame(geom: Record, instance: Record) -> Frame:
    """Return the scaled frame of an instance's shape in the world."""
    return (
        geom_axis(geom, 0) * _scale(geom, instance, 0),
        geom_axis(geom, 1) * _scale(geom, instance, 1),
        geom_axis(geom, 2) * _scale(geom, instance, 2),
        spread(geom.pos) + geom_axis(geom, 2) * (instance.shift * geom.size[2]),
    )


@inline
def to_camera(camera: Record, direction: Vec3) -> Vec3:
    """Turn a direction from the world's frame into the camera's."""
    return vec3(
        dot(spread(camera.axes, 0), direction),
        dot(spread(camera.axes, 1), direction),
        dot(spread(camera.axes, 2), direction),
    )


@inline
def to_world(camera: Record, direction: Vec3) -> Vec3:
    """Turn a direction from the camera's frame into the world's."""
    right, down, ahead = spread(camera.axes, 0), spread(camera.axes, 1), spread(camera.axes, 2)
    return right * direction.x + down * direction.y + ahead * direction.z


@inline
def camera_frame(camera: Record, frame: Frame) -> Frame:
    """Return a frame of the world as the camera sees it."""
    return (
        to_camera(camera, frame[0]),
        to_camera(camera, frame[1]),
        to_camera(camera, frame[2]),
        to_camera(camera, frame[3] - spread(camera.position)),
    )


@inline
def block_rays(projection: int, canvas: Record, block: int) -> Vec3:
    """Return the rays of a block's pixels: unit vectors for a curved lens, else (x, y, 1)."""
    if projection == CURVED:
        return load(array_at(canvas.rays, np.float32, (TILE_BLOCKS, 3, 16)), block)
    column, row = block % TILE_COLUMNS, block // TILE_COLUMNS
    return vec3(load(canvas.ray_x, column), load(canvas.ray_y, row), 1.0)


@inline
def exposure_of(projection: int, canvas: Record, optics: Optics, block: int) -> int:
    """Tell whether a block is DARK, DIMMED or CLEAR."""
    return int(optics.exposure[canvas.tile, block]) if projection == CURVED else CLEAR


@inline
def point_on(projection: int, ray: Vec3, nearness: Floats) -> Vec3:
    """Return the point, in the camera's frame, that a ray reaches at some nearness."""
    if projection == ORTHOGRAPHIC:
        return vec3(ray.x, ray.y, -nearness)
    return ray * (1.0 / nearness)

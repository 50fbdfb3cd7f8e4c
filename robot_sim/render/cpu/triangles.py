"""Stage 2: turn sixteen triangles into planes to test rays against, and find their pixels.

Each edge spans a plane with the eye, and a ray hits the triangle if it is inside all three. That
holds for any ray, so no triangle is ever clipped and a fisheye is as exact as a pinhole. Only
the box of pixels that are worth trying depends on the lens.
"""

from robot_sim.kernels.compiler import inline
from robot_sim.render.cpu.cull import SIDES
from robot_sim.render.cpu.frames import Frame, geom_axis, to_camera
from robot_sim.render.cpu.lanes import (
    Floats,
    Mask,
    Vec3,
    bits,
    floats,
    ints,
    maximum,
    minimum,
    vec3,
    where,
)
from robot_sim.render.cpu.layout import CURVED, ORTHOGRAPHIC, Array, Record
from robot_sim.render.cpu.maths import cross, dot, normalize, transform, unpack_normal
from robot_sim.render.cpu.memory import load, pick, store
from robot_sim.render.cpu.projection import pixels_within, project

Corners = tuple[Vec3, Vec3, Vec3]

# A shadow map's surfaces are pushed back by this many texels of their own slope, and by this
# share of their distance, so that they do not shade themselves.
_SLOPE_BIAS = 1.25
_DISTANCE_BIAS = 1e-4


@inline
def corners_in(frame: Frame, positions: Array, cluster: int) -> Corners:
    """Return the corners of a cluster's triangles, out of the shape's frame."""
    return (
        transform(frame, load(positions, cluster, 0)),
        transform(frame, load(positions, cluster, 1)),
        transform(frame, load(positions, cluster, 2)),
    )


@inline
def _thickened(camera: Record, geom: Record, corner: Vec3, outward: Vec3, width: float) -> Vec3:
    world = geom_axis(geom, 0) * outward.x + geom_axis(geom, 1) * outward.y
    world += geom_axis(geom, 2) * outward.z
    distance = floats(1.0) if camera.projection == ORTHOGRAPHIC else abs(corner.z)
    return corner + to_camera(camera, world) * (distance * (0.5 * width / camera.fy))


@inline
def thicken_lines(
    camera: Record, geom: Record, corners: Corners, normals: Array, cluster: int, width: float
) -> Corners:
    """Inflate tubes of no radius until they are `width` pixels wide."""
    return (
        _thickened(camera, geom, corners[0], unpack_normal(load(normals, cluster, 0)), width),
        _thickened(camera, geom, corners[1], unpack_normal(load(normals, cluster, 1)), width),
        _thickened(camera, geom, corners[2], unpack_normal(load(normals, cluster, 2)), width),
    )


@inline
def edge_planes(projection: int, corners: Corners) -> Corners:
    """Return the plane of the edge opposite each corner, facing inward on a front face.

    Dotted with a ray, they give its barycentric weights up to a common factor.
    """
    a, b, c = corners
    if projection == ORTHOGRAPHIC:
        a, b, c = vec3(a.x, a.y, 1.0), vec3(b.x, b.y, 1.0), vec3(c.x, c.y, 1.0)
    # In this form the two triangles of an edge get exactly opposite planes, so no ray slips
    # between them, and a short edge far away loses no precision.
    return cross(b + c, b - c), cross(c + a, c - a), cross(a + b, a - b)


@inline
def _touches_tile(tile: Record, corners: Corners) -> Mask:
    """Rule out the triangles that lie wholly beyond one side of the tile."""
    clearance = floats(0.0)
    for side in range(SIDES):
        normal = pick(side, tile.normals)
        reach = maximum(dot(normal, corners[0]), dot(normal, corners[1]))
        clearance = minimum(clearance, maximum(reach, dot(normal, corners[2])) + tile.offsets[side])
    return clearance >= 0.0


@inline
def _find_boxes(canvas: Record, camera: Record, tile: Record, corners: Corners) -> Mask:
    """Store each triangle's box of blocks, and return those that hold any pixel's centre."""
    a, b, c = project(camera, corners[0]), project(camera, corners[1]), project(camera, corners[2])
    low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
    in_range = high.z >= camera.near
    low, high, bounded = pixels_within(camera, low, high)
    if bits(~bounded & in_range):
        in_range &= bounded | _touches_tile(tile, corners)

    origin = vec3(canvas.left, canvas.top, 0.0)
    last = vec3(4 * canvas.columns - 1, 4 * canvas.rows - 1, 0.0)
    low, high = maximum(low - origin, 0.0), minimum(high - origin, last)
    store(ints(low.x) >> 2, canvas.boxes, 0)
    store(ints(high.x) >> 2, canvas.boxes, 1)
    store(ints(low.y) >> 2, canvas.boxes, 2)
    store(ints(high.y) >> 2, canvas.boxes, 3)
    return in_range & (low.x <= high.x) & (low.y <= high.y)


@inline
def _pushed_back(camera: Record, nearness: Vec3, depth: Floats, error: float) -> Vec3:
    """Move a shadow caster's nearness away from the light, by at least `error` metres."""
    slope = abs(nearness.x) * (_SLOPE_BIAS / camera.fx) + abs(nearness.y) * (
        _SLOPE_BIAS / camera.fy
    )
    gap = abs(depth) * _DISTANCE_BIAS + error
    if camera.projection == ORTHOGRAPHIC:
        return nearness - vec3(0.0, 0.0, slope + gap)
    return nearness * (1.0 - minimum(gap / abs(depth), 0.1)) - vec3(0.0, 0.0, slope)


@inline
def _rise(camera: Record, plane: Vec3) -> Floats:
    """Return by how much a plane's value can rise from the middle of a block to a pixel of it.

    For a curved lens, where blocks differ, this is for a block of radius 1.
    """
    if camera.projection == CURVED:
        return dot(plane, normalize(plane)) * 1.001
    return abs(plane.x) * (1.55 / camera.fx) + abs(plane.y) * (1.55 / camera.fy)


@inline
def set_up(
    canvas: Record, camera: Record, tile: Record, corners: Corners, two_sided: bool, error: float
) -> Mask:
    """Store the planes and boxes of a packet, and return the triangles that need drawing."""
    a, b, c = corners
    normal = cross(b - a, c - a)
    height = dot(normal, a)
    facing = normal.z if camera.projection == ORTHOGRAPHIC else height
    alive = abs(facing) > 0.0 if two_sided else facing < 0.0
    if bits(alive):
        alive &= _find_boxes(canvas, camera, tile, corners)
    if not bits(alive):
        return alive

    edges = edge_planes(camera.projection, corners)
    inward = where(facing < 0.0, 1.0, -1.0)
    store(edges[0] * inward, canvas.planes, 0)
    store(edges[1] * inward, canvas.planes, 1)
    store(edges[2] * inward, canvas.planes, 2)
    if camera.projection == ORTHOGRAPHIC:
        normal = vec3(normal.x, normal.y, -height)
    nearness = normal * (1.0 / facing)
    if camera.is_light:
        nearness = _pushed_back(camera, nearness, a.z, error)
    store(nearness, canvas.planes, 3)
    rises = vec3(_rise(camera, edges[0]), _rise(camera, edges[1]), _rise(camera, edges[2]))
    store(rises, canvas.planes, 4)
    return alive

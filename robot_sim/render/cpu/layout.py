"""The data that Python prepares and the kernel reads.

Work comes in sixteens. A *cluster* is 16 neighbouring triangles of a shape, and a *packet* is a
cluster of one instance of that shape. A *block* is 4 x 4 pixels, a *patch* is 4 x 4 blocks, and a
*tile* is the part of an image that one thread draws from start to finish, within its L2 cache.

Depth is kept as *nearness*, which is linear in a pixel's ray and greater for nearer things: one
over the distance, or minus the distance for an orthographic camera.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array, its fields read as attributes

TILE_WIDTH, TILE_HEIGHT = 256, 128
TILE_COLUMNS, TILE_ROWS = TILE_WIDTH // 4, TILE_HEIGHT // 4  # in blocks
TILE_BLOCKS = TILE_COLUMNS * TILE_ROWS
MAX_LIGHTS = 8  # all that OpenGL, and so MuJoCo, can use
MAX_MIP_LEVELS = 16
SURFACE_SLOTS = 256
RADIAL_TERMS = 8
NOBODY = -1  # the owner of a pixel that no triangle covers

# Projections.
PERSPECTIVE, ORTHOGRAPHIC, CURVED = range(3)

# An instance is scaled along each axis by one of its geom's three sizes, or by this: not at all.
UNSCALED = 3

INSTANCE = np.dtype(
    [
        ("geom", "i4"),
        ("first_cluster", "i4"),  # a multiple of 16
        ("clusters", "i4"),
        ("first_packet", "i4"),
        ("box", "f4", (2, 3)),  # centre and half sides of the shape
        ("scaled_by", "i4", (3,)),
        ("shift", "f4"),  # along z, in units of the geom's third size
        ("texture", "i4"),  # -1 for none
        ("has_texcoords", "?"),
        ("two_sided", "?"),
        ("casts_shadow", "?"),
        ("is_line", "?"),
    ],
    align=True,
)

TEXTURE = np.dtype(
    [
        ("is_cube", "?"),
        ("levels", "i4"),
        ("start", "i4", (MAX_MIP_LEVELS,)),  # index in `texels`
        ("width", "i4", (MAX_MIP_LEVELS,)),  # without the border of one texel on each side
        ("height", "i4", (MAX_MIP_LEVELS,)),
    ],
    align=True,
)

LIGHT = np.dtype(
    [
        ("position", "f4", (3,)),
        ("direction", "f4", (3,)),
        ("ambient", "f4", (3,)),
        ("diffuse", "f4", (3,)),
        ("specular", "f4", (3,)),
        ("attenuation", "f4", (3,)),
        ("cos_cutoff", "f4"),
        ("exponent", "f4"),
        ("is_directional", "?"),
        ("shadow", "i4"),  # which shadow map is this light's, or -1
    ],
    align=True,
)

CAMERA = np.dtype(
    [
        ("position", "f4", (3,)),
        ("axes", "f4", (3, 3)),  # right, down and ahead, in the world
        ("near", "f4"),
        ("far", "f4"),
        ("projection", "i4"),
        ("width", "i4"),
        ("height", "i4"),
        ("fx", "f4"),
        ("fy", "f4"),
        ("cx", "f4"),
        ("cy", "f4"),
        # A curved lens images a ray near radius polynomial(tan(angle / 2)), never further than
        # `slack` pixels from there. Past `radial_limit` the radius grows by `radial_slope`.
        ("radial", "f4", (RADIAL_TERMS,)),
        ("radial_limit", "f4"),
        ("radial_slope", "f4"),
        ("slack", "f4"),
        ("measures_range", "?"),  # depth is along the ray, not the axis
        ("is_light", "?"),  # the depth image is a shadow map
        ("supersampled", "?"),  # the colour image is half the size each way
        ("max_depth", "f4"),
        ("no_depth", "f4"),  # what the depth image reads where nothing is hit
    ],
    align=True,
)

SETTINGS = np.dtype(
    [
        ("cull_faces", "?"),
        ("additive", "?"),
        ("line_width", "f4"),  # pixels
        ("ambient", "f4"),
        ("background", "f4", (3,)),
        ("fog_start", "f4"),
        ("fog_density", "f4"),  # per metre; 0 for no fog
        ("sky", "i4"),  # texture, or -1
        ("sky_distance", "f4"),
        ("haze", "f4"),  # share of the way to the horizon that it covers; 0 for none
        ("haze_colour", "f4", (3,)),
        ("ground_normal", "f4", (3,)),
        ("elevation", "f4"),  # of the camera above the ground
    ],
    align=True,
)

TILE = np.dtype(
    [
        ("left", "i4"),  # pixels
        ("top", "i4"),
        ("columns", "i4"),  # blocks
        ("rows", "i4"),
        # All that the tile sees has `normal . point + offset >= 0` in the camera's frame.
        ("normals", "f4", (3, 16)),
        ("offsets", "f4", (16,)),
    ],
    align=True,
)

# What shading needs of a packet. A value that varies over a triangle is three Vec3: at the
# first corner, and the changes to the second and third.
SURFACE = np.dtype(
    [
        ("edges", "f4", (3, 3, 16)),
        ("texcoords", "f4", (3, 3, 16)),
        # Layer 0 is the light that is always there, the others what each shadow can take away.
        ("colours", "f4", (1 + MAX_LIGHTS, 3, 3, 16)),
        ("packet", "i4"),
        ("texture", "i4"),
        ("shadows", "i4"),
        ("alpha", "f4"),
        ("padding", "i4", (12,)),
    ]
)

# One thread's scratch space. Every field that holds lanes starts on a cache line.
CANVAS = np.dtype(
    [
        ("nearness", "f4", (TILE_BLOCKS, 16)),
        ("owner", "i4", (TILE_BLOCKS, 16)),  # 16 * packet + lane of the nearest triangle
        ("colour", "i4", (TILE_BLOCKS, 16)),
        ("ray_x", "f4", (TILE_COLUMNS, 16)),
        ("ray_y", "f4", (TILE_ROWS, 16)),
        ("bounds", "f4", (2, 3, 16)),  # the tile's planes in the frame of the current instance
        ("planes", "f4", (4, 3, 16)),  # three edges and the nearness of the current packet
        ("boxes", "i4", (4, 16)),  # its first and last column and row of blocks
        ("lit", "f4", (MAX_LIGHTS, 16)),  # how much of each light reaches the current block
        ("work", "i4", (16 * TILE_BLOCKS + 16,)),  # 16 * block + lane of a triangle to try there
        ("surfaces", SURFACE, (SURFACE_SLOTS,)),
        ("tile", "i4"),
        ("left", "i4"),
        ("top", "i4"),
        ("columns", "i4"),
        ("rows", "i4"),
        ("nearest", "f4"),  # the nearness of the clipping planes
        ("farthest", "f4"),
    ]
)


class Shapes(NamedTuple):
    """The triangles of every shape, each in its own frame."""

    positions: Array  # (clusters, corner, xyz, 16)
    normals: Array
    texcoords: Array
    boxes: Array  # (clusters / 16, centre or half sides, xyz, 16)


class Textures(NamedTuple):
    """Every texture, with its mip levels."""

    table: Array  # TEXTURE, by MuJoCo's id
    texels: Array  # packed colours


class Scene(NamedTuple):
    """What there is to see at one instant."""

    geoms: Array  # mjvGeom
    instances: Array  # INSTANCE
    instance_of: Array  # by packet
    opaque: Array  # instances
    transparent: Array  # instances
    blended: Array  # the transparent ones, in the order and as often as they are painted
    settings: Array  # one SETTINGS


class Lighting(NamedTuple):
    """The lights, and what those that cast shadows see."""

    lights: Array  # LIGHT
    cameras: Array  # CAMERA, by shadow map
    maps: Array  # their nearness, row after row and map after map


class Optics(NamedTuple):
    """How an image is cut into tiles and, for a curved lens, where each pixel looks."""

    tiles: Array  # TILE
    rays: Array  # (tiles, blocks, xyz, 16) unit vectors
    gains: Array  # (tiles, blocks, 16) brightness
    cones: Array  # (tiles, patches, axis or radius, xyz, 16) around the rays of each block


class Images(NamedTuple):
    """Where the pixels go. An image that is not wanted has no rows."""

    rgb: Array
    depth: Array
    segmentation: Array


class Job(NamedTuple):
    """One camera's images, and all that is needed to draw them."""

    cameras: Array  # one CAMERA
    scene: Scene
    shapes: Shapes
    textures: Textures
    lighting: Lighting
    optics: Optics
    images: Images


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return zeros that start on a cache line, and take no memory until they are written."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)

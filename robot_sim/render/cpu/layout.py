"""The data that Python prepares and the kernel reads.

Work comes in sixteens. A *cluster* is 16 neighbouring triangles of a shape, and a *packet* is a
cluster of one instance of that shape. A *block* is 4 x 4 pixels, a *patch* is 4 x 4 blocks, and a
*tile* is the part of an image that one thread draws from start to finish, within its L2 cache.
A *sighting* is the bounding rectangle of one instance in one image.

Depth is kept as *nearness*, which is linear in a pixel's ray and greater for nearer things: one
over the distance, or minus the distance for an orthographic camera.
"""

import enum
import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array, its fields read as attributes

TILE_WIDTH, TILE_HEIGHT = 128, 128
TILE_COLUMNS, TILE_ROWS = TILE_WIDTH // 4, TILE_HEIGHT // 4  # in blocks
TILE_BLOCKS = TILE_COLUMNS * TILE_ROWS
TILE_PATCHES = TILE_BLOCKS // 16
MAX_LIGHTS = 8  # all that OpenGL, and so MuJoCo, can use
MAX_MIP_LEVELS = 16
DETAIL_LEVELS = 8
SHADOW_CELL = 16  # texels a side, which is a patch
SURFACE_SLOTS = 128  # a power of two
BATCH = 16  # blocks that are shaded together, which is a patch
CLUSTER_BATCH = 128
PREFETCH_AHEAD = 3  # clusters
RADIAL_TERMS = 8
THIN = 16  # a box is not divided along an axis that is this many times shorter than its longest
NOBODY = -1  # the owner of a pixel that no triangle covers

# Projections.
PERSPECTIVE, ORTHOGRAPHIC, CURVED = range(3)

# How much light a curved lens lets through to a block's pixels.
DARK, DIMMED, CLEAR = range(3)

# An instance is scaled along each axis by one of its geom's three sizes, or by this: not at all.
UNSCALED = 3

LEVEL = np.dtype(
    [
        ("first_cluster", "u4"),  # a multiple of 16
        ("clusters", "i4"),
        ("seen_below", "f4"),  # these four as in `detail.Level`
        ("casts_below", "f4"),
        ("error", "f4"),
        ("is_exact", "?"),
    ],
    align=True,
)

SHAPE = np.dtype(
    [
        ("box", "f4", (2, 3)),  # centre and half sides
        ("clusters", "i4"),  # of all levels together
        ("has_texcoords", "?"),
        ("is_line", "?"),
        ("addresses", "i8", (4,)),  # of the arrays of `Clusters`
        ("levels", LEVEL, (DETAIL_LEVELS,)),
    ],
    align=True,
)

INSTANCE = np.dtype(
    [
        ("shape", SHAPE),
        ("scaled_by", "i4", (3,)),
        ("shift", "f4"),  # along z, in units of the geom's third size
        ("is_solid", "?"),  # its front faces alone cast its whole shadow
        ("two_sided", "?"),
        ("geom", "u4"),
        ("texture", "i4"),  # -1 for none
        ("first_packet", "i4"),
    ],
    align=True,
)

# Where an instance can show in one image.
SIGHTING = np.dtype(
    [
        ("instance", "u4"),
        ("nearness", "f4"),  # none of it is nearer
        ("left", "i4"),  # its first and last column and row of pixels
        ("right", "i4"),
        ("top", "i4"),
        ("bottom", "i4"),
        ("signature", "i8"),  # for a light: a hash of which instance it is, its pose and its size
    ]
)

TEXTURE = np.dtype(
    [
        ("is_cube", "?"),
        ("levels", "i4"),
        ("texels", "i8", (MAX_MIP_LEVELS,)),  # the address of each level's packed colours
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
        # `optics.aim` writes the first four fields as one run of numbers.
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
        ("line_width", "f4"),  # pixels, for the edges of a line box
        ("has_shadows", "?"),
        ("is_coloured", "?"),
        ("is_measured", "?"),  # for depth or segmentation
        ("fog_colour", "f4", (3,)),
        ("fog_start", "f4"),
        ("fog_density", "f4"),  # per metre; 0 for no fog
        ("sky", "i4"),  # texture, or -1
        ("haze", "f4"),  # share of the way to the horizon that it covers; 0 for none
        ("haze_colour", "f4", (3,)),
        # The survey fills in the rest.
        ("geoms", "u4"),
        ("lights", "u4"),
        ("ends", "u4", (3,)),  # of the three runs of sightings
        ("ambient", "f4"),
        ("ground_normal", "f4", (3,)),
        ("elevation", "f4"),  # of the camera above an endless floor; 0 without one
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
        ("packet", "i4"),
        ("texture", "i4"),
        ("alpha", "f4"),
        ("padding", "i4", (13,)),
        ("edges", "f4", (3, 3, 16)),
        ("texcoords", "f4", (3, 3, 16)),
        # Layer 0 is all the light, the others what each shadow can take away.
        ("colours", "f4", (1 + MAX_LIGHTS, 3, 3, 16)),
    ]
)

# A block that is lit, and has yet to be textured, fogged or blended.
FRAGMENT = np.dtype(
    [
        ("block", "u4"),
        ("alpha", "f4"),
        ("padding", "i4", (14,)),
        ("owner", "i4", (16,)),
        ("nearness", "f4", (16,)),
        ("colour", "f4", (3, 16)),
        ("texture", "i4", (16,)),  # -1 for none
        ("texcoords", "f4", (3, 16)),
        ("span", "f4", (16,)),  # the square of how many texels each pixel spans
        ("detail", "f4", (16,)),  # the mip level
        ("texel", "f4", (3, 16)),
    ]
)

# Four neighbouring texels for each pixel of a block, in a texture or a shadow map.
TAP = np.dtype(
    [
        ("target", "u4"),  # a fragment, or a place in the batch
        ("pitch", "u4"),
        ("texels", "i8"),  # an address
        ("padding", "i4", (12,)),
        ("index", "i4", (16,)),  # of the top left one
        ("blend", "f4", (3, 16)),  # how far right and down between them, and a weight or nearness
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
        # The current packet's three edge planes, its nearness, and how much each edge's value can
        # rise within a block.
        ("planes", "f4", (5, 3, 16)),
        ("boxes", "i4", (4, 16)),  # its first and last column and row of blocks
        ("outlines", "i4", (4, 16)),  # the same, for sixteen clusters
        ("fragments", FRAGMENT, (BATCH,)),
        ("taps", TAP, (BATCH,)),
        ("places", "f4", (BATCH, 3, 16)),  # of a batch's pixels, in a shadow map
        ("blocked", "f4", (MAX_LIGHTS, BATCH, 16)),  # how much of each light does not arrive
        ("shadows", "i4", (BATCH,)),  # a bit for each map that shades any of a block
        ("lookups", "u4", (256 * BATCH + 16,)),  # in textures
        ("work", "u4", (16 * TILE_BLOCKS + 16,)),  # 16 * block + lane of a triangle to try there
        ("clusters", "u4", (CLUSTER_BATCH + 16,)),  # those in view
        ("surfaces", SURFACE, (SURFACE_SLOTS,)),
        ("rays", "i8"),  # the address of the tile's, for a curved lens
        ("packet", "i4"),  # the current one
        ("tile", "u4"),
        ("left", "i4"),
        ("top", "i4"),
        ("columns", "u4"),
        ("rows", "u4"),
        ("nearest", "f4"),  # the nearness of the clipping planes
        ("farthest", "f4"),
        ("is_exact", "?"),  # nothing simplified has been drawn in this tile
    ]
)


class Mode(enum.Enum):
    """What becomes of a triangle's pixels."""

    SOLID = 0  # they compete to be the nearest, and the winner is shaded later
    ROUGH = 1  # the same, from shapes that may be simplified
    ON_TOP = 2  # as SOLID, but they win every tie with what is there
    BLEND = 3  # they are shaded at once, over what is there


class Clusters(NamedTuple):
    """The triangles of a shape, in its own frame."""

    positions: Array  # (clusters, corner, xyz, 16)
    normals: Array  # (clusters, corner, 16), ten bits to a coordinate
    texcoords: Array  # (clusters, corner, uv, 16), if it has any
    boxes: Array  # (clusters / 16, centre or half sides, xyz, 16)


class Instances(NamedTuple):
    """The parts of a scene's geoms."""

    table: Array  # INSTANCE
    of_geom: Array  # where those of each geom start, and where the last end
    of_packet: Array


class Scene(NamedTuple):
    """What one camera has to see at one instant. Its settings tell how much of each is in use."""

    geoms: Array  # mjvGeom
    instances: Instances
    # SIGHTING: the opaque; the transparent, if they are measured; and if they are painted, those
    # again in the order and as often as they are
    sightings: Array
    lights: Array  # LIGHT
    settings: Array  # one SETTINGS


class Shadows(NamedTuple):
    """What the lights that cast shadows see."""

    cameras: Array  # CAMERA
    maps: Array  # (rows, columns) of nearness, one map below the other, and then spare rows
    peaks: Array  # the same for the greatest nearness in each cell


class Optics(NamedTuple):
    """How an image is cut into tiles and, for a curved lens, where each pixel looks."""

    tiles: Array  # TILE
    rays: Array  # (tiles, blocks, xyz, 16) unit vectors
    gains: Array  # (tiles, blocks, 16) brightness, of DIMMED blocks only
    exposure: Array  # (tiles, blocks) DARK, DIMMED or CLEAR
    # (tiles, groups, axis or radius, xyz, 16) around the rays of each block, patch by patch, and
    # after TILE_PATCHES such groups around those of each patch
    cones: Array


class Images(NamedTuple):
    """Where the pixels go. An image that is not wanted has no rows."""

    rgb: Array
    depth: Array
    segmentation: Array
    peaks: Array  # of a shadow map
    signatures: Array  # of what each of its tiles holds


NO_IMAGES = Images(
    rgb=np.zeros((0, 0, 3), np.uint8),
    depth=np.zeros((0, 0), np.float32),
    segmentation=np.zeros((0, 0, 2), np.int32),
    peaks=np.zeros((0, 0), np.float32),
    signatures=np.zeros(0, np.int64),
)


class Job(NamedTuple):
    """One camera's images, and all that is needed to draw them."""

    cameras: Array  # one CAMERA
    scene: Scene
    textures: Array  # TEXTURE, by MuJoCo's id
    shadows: Shadows
    optics: Optics
    images: Images


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return zeros that start on a cache line, and take no memory until they are written."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)

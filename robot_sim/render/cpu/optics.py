"""A lens, prepared for the kernel: its tiles, what each can see and, if it is curved, its rays."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from robot_sim.render.cpu.layout import (
    CAMERA,
    CLEAR,
    CURVED,
    DARK,
    DIMMED,
    ORTHOGRAPHIC,
    PERSPECTIVE,
    RADIAL_TERMS,
    TILE,
    TILE_BLOCKS,
    TILE_COLUMNS,
    TILE_HEIGHT,
    TILE_PATCHES,
    TILE_ROWS,
    TILE_WIDTH,
    Array,
    Optics,
    Record,
    aligned_zeros,
)
from robot_sim.render.cpu.sharing import shared
from robot_sim.render.lens import CameraIntrinsics, is_linear, trace_pixels

_ROUNDING = 0.02  # pixels by which float32 may misplace a corner
# A ray exactly on an edge would hit the triangles on both sides, and tidy scenes have many such.
_NUDGE = (-0.0013, 0.0007)


@dataclass(frozen=True, eq=False)
class Lens:
    """The tables of a lens, and a CAMERA with the fields that it decides."""

    optics: Optics
    template: Array


def aim(
    camera: Array,
    position: Sequence[float],
    down: Sequence[float],
    ahead: Sequence[float],
    near: float,
    far: float,
) -> None:
    """Give a CAMERA, viewed as floats, its pose in the world and its clipping planes."""
    (a, b, c), (x, y, z) = down, ahead
    right = b * z - c * y, c * x - a * z, a * y - b * x
    camera[:14] = *position, *right, a, b, c, x, y, z, near, far


def prepare_lens(intrinsics: CameraIntrinsics) -> Lens:
    """Return the tables of a lens. A curved one takes 13 bytes a pixel and a while, so hold it."""
    if is_linear(intrinsics):
        return _linear_lens(intrinsics)
    return shared(intrinsics, functools.partial(_curved_lens, intrinsics))


def _blank(lens: CameraIntrinsics, projection: int) -> Lens:
    corners = [
        (left, top)
        for top in range(0, lens.height, TILE_HEIGHT)
        for left in range(0, lens.width, TILE_WIDTH)
    ]
    tiles = np.zeros(len(corners), TILE)
    tiles["left"], tiles["top"] = np.transpose(corners)
    tiles["columns"] = np.minimum((lens.width - tiles["left"] + 3) // 4, TILE_COLUMNS)
    tiles["rows"] = np.minimum((lens.height - tiles["top"] + 3) // 4, TILE_ROWS)
    traced = len(tiles) if projection == CURVED else 0
    rays = aligned_zeros((traced, TILE_BLOCKS, 3, 16), "f4")
    gains = aligned_zeros((traced, TILE_BLOCKS, 16), "f4")
    exposure = np.full((traced, TILE_BLOCKS), DARK, np.uint8)
    cones = aligned_zeros((traced, TILE_PATCHES + TILE_PATCHES // 16, 2, 3, 16), "f4")

    camera = np.zeros(1, CAMERA)
    for name in ("width", "height", "fx", "fy"):
        camera[name] = getattr(lens, name)
    camera["cx"], camera["cy"] = lens.cx + _NUDGE[0], lens.cy + _NUDGE[1]
    camera["projection"], camera["slack"], camera["max_depth"] = projection, _ROUNDING, np.inf
    camera["measures_range"] = lens.model == "kannala_brandt"
    return Lens(Optics(tiles, rays, gains, exposure, cones), camera)


@functools.lru_cache(maxsize=64)
def _linear_lens(lens: CameraIntrinsics) -> Lens:
    orthographic = lens.model == "orthographic"
    prepared = _blank(lens, ORTHOGRAPHIC if orthographic else PERSPECTIVE)
    tiles = prepared.optics.tiles
    left, top = tiles["left"] - 0.5 - lens.cx, tiles["top"] - 0.5 - lens.cy
    right, bottom = left + 4 * tiles["columns"], top + 4 * tiles["rows"]
    limits = np.stack([-left / lens.fx, right / lens.fx, -top / lens.fy, bottom / lens.fy], axis=1)
    tiles["normals"][:, :2, :4] = [[1, -1, 0, 0], [0, 0, 1, -1]]
    (tiles["offsets"] if orthographic else tiles["normals"][:, 2])[:, :4] = limits
    return prepared


def _curved_lens(lens: CameraIntrinsics) -> Lens:
    prepared = _blank(lens, CURVED)
    optics, samples = prepared.optics, []
    for index, tile in enumerate(optics.tiles):
        columns, rows = tile["left"] + np.arange(TILE_WIDTH), tile["top"] + np.arange(TILE_HEIGHT)
        rays, gains = trace_pixels(lens, columns, rows)
        gains *= (rows < lens.height)[:, None] & (columns < lens.width)
        lit = gains > 0
        if not lit.any():
            tile["offsets"][:4] = -1.0  # with no normal, nothing is on the inside
            continue
        used = TILE_COLUMNS * tile["rows"]
        blocks = _in_sixteens(rays.astype(np.float32))
        optics.rays[index, :used] = blocks[:used]
        gains = _in_sixteens(gains[..., None])[:, 0]
        exposure = np.select([gains.min(axis=1) == 1, gains.any(axis=1)], [CLEAR, DIMMED], DARK)
        optics.exposure[index], optics.cones[index] = exposure, _cones(blocks, exposure != DARK)
        optics.gains[index, exposure == DIMMED] = gains[exposure == DIMMED]
        # Pixels at the rim stray the furthest, so a sparse sample must keep those.
        inner = np.pad(lit[:-2, 1:-1] & lit[2:, 1:-1] & lit[1:-1, :-2] & lit[1:-1, 2:], 1)
        inner[::8, ::8] = False
        y, x = np.nonzero(lit & ~inner)
        _enclose(tile, rays[y, x], margin=1 / min(lens.fx, lens.fy))
        samples.append(np.column_stack([rays[y, x], columns[x], rows[y]]))
    if samples:
        _fit_radius(prepared.template[0], lens, np.concatenate(samples))
    return prepared


def _in_sixteens(grid: Array) -> Array:
    """Regroup (rows, columns, n) into squares of 4 x 4, as (squares, n, 16)."""
    rows, columns, n = grid.shape
    squares = grid.reshape(rows // 4, 4, columns // 4, 4, n).transpose(0, 2, 4, 1, 3)
    return squares.reshape(-1, n, 16)


def _cones(blocks: Array, lit: Array) -> Array:
    """Return a ball around the rays of each block, then of each patch. Radius -1 is for unlit."""
    balls = _balls(blocks, np.where(lit, 0.0, -1.0)[:, None])
    of_blocks = _in_sixteens(balls.reshape(TILE_ROWS, TILE_COLUMNS, 6))
    of_patches = _balls(of_blocks[:, :3], of_blocks[:, 3]).reshape(-1, 16, 6).swapaxes(1, 2)
    return np.concatenate([of_blocks, of_patches]).reshape(-1, 2, 3, 16)


def _balls(centres: Array, radii: Array) -> Array:
    """Enclose each (3, 16) group of balls, but for those of radius -1, as (x, y, z, r, r, r)."""
    middle = centres.mean(axis=2)
    reach = np.sqrt(((centres - middle[..., None]) ** 2).sum(axis=1)) + radii + 1e-6
    return np.column_stack([middle, *[np.where(radii >= 0, reach, -1.0).max(axis=1)] * 3])


def _enclose(tile: Record, rays: Array, margin: float) -> None:
    """Bound the rays by two wedges, leaving out one that would be wider than a half space."""
    ahead = rays.mean(axis=0) + np.array([0, 0, 1e-9])
    ahead /= np.linalg.norm(ahead)
    # The image's own x and y, carried along the shortest turn from the optical axis.
    sides = np.eye(3)[:2] - np.outer(ahead[:2], ahead + np.array([0, 0, 1])) / max(
        1 + ahead[2], 1e-9
    )
    for wedge, side in enumerate(sides):
        angles = np.arctan2(np.einsum("nx,x", rays, side), np.einsum("nx,x", rays, ahead))
        low, high = angles.min() - margin, angles.max() + margin
        if high - low < np.pi:
            tile["normals"][:, 2 * wedge] = side * np.cos(low) - ahead * np.sin(low)
            tile["normals"][:, 2 * wedge + 1] = ahead * np.sin(high) - side * np.cos(high)


def _fit_radius(camera: Record, lens: CameraIntrinsics, samples: Array) -> None:
    """Fit the polynomial by which the kernel places corners, and measure how far off it is."""
    x, y, z, columns, rows = samples.T
    off_axis = np.maximum(np.hypot(x, y), 1e-12)
    tangent = off_axis / np.maximum(1 + z, 1e-12)
    u, v = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy
    # The axis joins the samples, so that the fit also holds between it and an off-centre image.
    limit = max(min(tangent.max(), 3.0), 1e-3)
    fitted = np.minimum(tangent, limit)
    powers = np.arange(RADIAL_TERMS, 0, -1)
    few = slice(None, None, len(samples) // 2000 + 1)
    basis = (fitted[few, None] / limit) ** powers
    terms = np.linalg.lstsq(basis, np.hypot(u, v)[few], rcond=1e-5)[0] / limit**powers
    polynomial = np.append(terms, 0.0)
    slope = max(float(np.polyval(np.polyder(polynomial), limit)), 0.1)
    scale = (np.polyval(polynomial, fitted) + slope * (tangent - fitted)) / off_axis
    error = max(np.abs(x * scale - u).max() * lens.fx, np.abs(y * scale - v).max() * lens.fy)
    camera["radial"], camera["radial_limit"], camera["radial_slope"] = terms, limit, slope
    camera["slack"] = 2 * error + 2 * _ROUNDING

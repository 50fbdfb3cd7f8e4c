"""A voxel map of a model's collision geometry."""

import mujoco
import numpy as np
import scipy
from numpy.typing import NDArray

from robot_sim.planning.geoms import HFIELD, Floats, bounding_boxes
from robot_sim.planning.navigation.grid import Grid
from robot_sim.planning.navigation.shapes import faces_of

_SLICE, _SLICES = 0.03, 64
MAX_HEIGHT = _SLICE * _SLICES
_BELOW = np.array([(1 << count) - 1 for count in range(_SLICES + 1)], np.uint64)
_SMALLEST_RUG = 0.3  # m both ways. A smaller loose thing is in the way however flat it is.
_UPRIGHT = 1e-6
_FACES_AT_ONCE = 64


class Voxels:
    """Each cell has a bit for each 3 cm of height, which is set if any geom enters that voxel."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.columns = np.zeros(grid.shape, np.uint64)
        self.has_ground = np.ones(grid.shape, bool)
        self.geoms = np.full(grid.shape, -1, np.int32)
        """For each cell, one of the geoms in it, so that an error can name the obstacle."""

    def between(self, low: float, high: float) -> NDArray[np.bool_]:
        """Return the cells that have something between two heights above the floor."""
        return np.asarray(self.columns & _bits(np.array(low), np.array(high)) != 0)

    def block(self, points: Floats) -> None:
        """Mark the cells of (n, 2) points as occupied at every height."""
        self.columns[self.grid.cells(points)] = _BELOW[-1]


def voxelize(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    geoms: NDArray[np.bool_],
    grid: Grid,
    floor: float,
    step: float,
) -> Voxels:
    """Return the voxels of these geoms and of the flexes, above a floor at the height `floor`.

    A surface within `step` metres of the floor, such as a rug's or a sill's, counts as ground.
    """
    raster, (lows, highs) = _Rasterizer(grid, floor, step), bounding_boxes(model, data)
    near = (highs > (*grid.low, floor - step)) & (lows < (*grid.high, floor + MAX_HEIGHT))
    is_loose = model.body_dofnum[model.body_weldid[model.geom_bodyid]] > 0
    is_loose &= (highs - lows)[:, :2].min(axis=1) < _SMALLEST_RUG
    for geom in np.flatnonzero(geoms & near.all(axis=1)).tolist():
        cells, x, y = raster.window(lows[geom], highs[geom])
        if model.geom_type[geom] == HFIELD:
            bottom, top = np.array(lows[geom, 2]), _terrain(model, data, geom, x, y)
        else:
            bottom, top = _heights(*faces_of(model, data, geom), x, y, grid.resolution / 2)
        bottom, top = np.maximum(bottom, lows[geom, 2]), np.minimum(top, highs[geom, 2])
        raster.fill(cells, bottom, top, geom, is_loose=is_loose[geom])
    for flex in np.flatnonzero((model.flex_contype | model.flex_conaffinity) & 1):
        points = data.flexvert_xpos[model.flex_vertadr[flex] :][: model.flex_vertnum[flex]]
        radius = model.flex_radius[flex]
        low, high = points.min(axis=0) - radius, points.max(axis=0) + radius
        is_small = (high - low)[:2].min() < _SMALLEST_RUG
        raster.fill(raster.window(low, high)[0], low[2], high[2], -1, is_loose=is_small)
    return raster.voxels


class _Rasterizer:
    def __init__(self, grid: Grid, floor: float, step: float) -> None:
        self.voxels, self._floor, self._step = Voxels(grid), floor, step
        self.voxels.has_ground[:] = False
        self._x = grid.centers(0, np.arange(grid.shape[1]))[None, :, 0]
        self._y = grid.centers(np.arange(grid.shape[0]), 0)[:, None, 1]
        self._corner, self._resolution = np.array(grid.first), grid.resolution

    def window(self, low: Floats, high: Floats) -> tuple[tuple[slice, slice], Floats, Floats]:
        """Return the cells under a box, their (1, n) x and their (m, 1) y."""
        first = np.floor(low[:2] / self._resolution + 1e-6) - self._corner
        end = np.maximum(np.ceil(high[:2] / self._resolution - 1e-6) - self._corner, first + 1)
        columns, rows = (
            slice(max(int(a), 0), max(int(b), 0)) for a, b in zip(first, end, strict=True)
        )
        return (rows, columns), self._x[:, columns], self._y[rows]

    def fill(
        self, cells: tuple[slice, slice], bottom: Floats, top: Floats, geom: int, *, is_loose: bool
    ) -> None:
        voxels, bottom, top = self.voxels, bottom - self._floor, top - self._floor
        is_there = (top >= bottom) & (top > -self._step)
        if not is_loose:
            voxels.has_ground[cells] |= is_there & (bottom < self._step)
            is_there &= top > self._step
        if np.any(is_there := is_there & (bottom < MAX_HEIGHT)):
            voxels.columns[cells] |= _bits(bottom, top) * is_there
            np.copyto(voxels.geoms[cells], geom, where=is_there)


def _bits(low: Floats, high: Floats) -> NDArray[np.uint64]:
    first = np.clip(low / _SLICE, 0, _SLICES).astype(np.intp)
    end = np.clip(high / _SLICE + 1, 1, _SLICES).astype(np.intp)
    return np.asarray(_BELOW[end] & ~_BELOW[first])


def _heights(
    normals: Floats, offsets: Floats, x: Floats, y: Floats, half_cell: float
) -> tuple[Floats, Floats]:
    """Return a convex shape's lowest and highest z over cells. Where it is absent, top < bottom."""
    # Moved out this far, a face takes in the middle of each cell that it cuts.
    offsets = offsets + half_cell * np.abs(normals[:, :2]).sum(axis=1) - 1e-6
    is_level = np.abs(normals[:, :2]).max(axis=1) < _UPRIGHT
    rises = normals[:, 2]
    bottom = np.array(np.max(-offsets[is_level & (rises < 0)], initial=-np.inf))
    top = np.array(np.min(offsets[is_level & (rises > 0)], initial=np.inf))
    # Faces along the world's axes cut off nothing that the bounding box does not.
    slanted = np.flatnonzero(
        ~is_level & ((np.abs(normals).max(axis=1) < 1 - 1e-9) | (len(rises) == 1))
    )
    for start in range(0, len(slanted), _FACES_AT_ONCE):
        faces = slanted[start : start + _FACES_AT_ONCE]
        nx, ny, nz = normals[faces].T[:, :, None, None]
        nz = np.where(np.abs(nz) < _UPRIGHT, _UPRIGHT, nz)
        limits = (offsets[faces, None, None] - nx * x - ny * y) / nz
        is_above = nz.ravel() > 0
        top = np.minimum(top, limits[is_above].min(axis=0, initial=np.inf))
        bottom = np.maximum(bottom, limits[~is_above].max(axis=0, initial=-np.inf))
    return bottom, top


def _terrain(model: mujoco.MjModel, data: mujoco.MjData, geom: int, x: Floats, y: Floats) -> Floats:
    """Return the z of a height field that lies level, under the middles of cells."""
    field, axes = model.hfield(model.geom_dataid[geom]), data.geom_xmat[geom].reshape(3, 3)
    x, y = x - data.geom_xpos[geom, 0], y - data.geom_xpos[geom, 1]
    at = [
        ((x * axes[0, axis] + y * axes[1, axis]) / field.size[axis] + 1) / 2 * (count - 1)
        for axis, count in zip((1, 0), field.data.shape, strict=True)
    ]
    heights = scipy.ndimage.map_coordinates(field.data, at, order=1, cval=-1e6)
    return np.asarray(data.geom_xpos[geom, 2] + heights * field.size[2])

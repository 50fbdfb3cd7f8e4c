"""A rectangle of square cells on the floor."""

from typing import NamedTuple, Self

import numpy as np
import scipy  # which loads its parts on first use
from numpy.typing import ArrayLike, NDArray

from robot_sim.planning.geoms import Floats

RESOLUTION = 0.025
MAX_CELLS = 12_000_000


class Grid(NamedTuple):
    """Arrays on a grid have a row for each y. The cells of grids of one resolution line up."""

    first: tuple[int, int]
    """How many cells its lowest corner is from the world's origin, along x and y."""
    shape: tuple[int, int]
    resolution: float

    @classmethod
    def covering(cls, low: ArrayLike, high: ArrayLike, resolution: float = RESOLUTION) -> Self:
        # Even numbers, so that grids also share every second cell.
        x, y = (2 * int(each) for each in np.floor(np.divide(low, 2 * resolution)))
        right, top = (2 * int(each) for each in np.ceil(np.divide(high, 2 * resolution)))
        return cls((x, y), (max(top - y, 2), max(right - x, 2)), resolution)

    @property
    def low(self) -> Floats:
        return np.multiply(self.first, self.resolution)

    @property
    def high(self) -> Floats:
        return np.asarray(self.low + np.multiply(self.shape[::-1], self.resolution))

    def centers(self, rows: ArrayLike, columns: ArrayLike) -> Floats:
        """Return the (..., 2) x and y of the middles of cells."""
        cells = np.stack(np.broadcast_arrays(columns, rows), axis=-1)
        return np.asarray((cells + self.first + 0.5) * self.resolution)

    def cells(self, points: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return the rows and columns of those (n, 2) points that are on the grid."""
        cells = np.floor(points / self.resolution).astype(np.intp) - self.first
        columns, rows = cells[((cells >= 0) & (cells < self.shape[::-1])).all(axis=1)].T
        return rows, columns

    def distances(self, occupied: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Return how far the middle of each cell is from the edge of the nearest occupied one."""
        if not occupied.any():
            return np.full(self.shape, 1e6, np.float32)
        cells = scipy.ndimage.distance_transform_edt(~occupied)
        return np.asarray((cells - 0.5) * self.resolution, np.float32)

    def sample(self, values: NDArray[np.float32], x: Floats, y: Floats) -> NDArray[np.float32]:
        """Interpolate the cells' values at points. Beyond the grid, its edge is repeated."""
        at = [y / self.resolution - self.first[1] - 0.5, x / self.resolution - self.first[0] - 0.5]
        return np.asarray(scipy.ndimage.map_coordinates(values, at, order=1, mode="nearest"))

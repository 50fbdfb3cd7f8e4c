"""A map of the floor, for planners of the user's own."""

import functools
from collections.abc import Iterable
from typing import Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.bodies import subtree
from robot_sim.core.parts import id_of
from robot_sim.core.sleep import wake_all
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.planning.geoms import PLANE, Floats, bounding_boxes, obstacle_geoms
from robot_sim.planning.navigation.grid import MAX_CELLS, RESOLUTION, Grid
from robot_sim.planning.navigation.voxels import MAX_HEIGHT, voxelize

_BORDER = 0.5  # m around the scene


class OccupancyMap:
    """The floor from above, in square cells that are free or occupied.

    Attributes:
        occupied: (rows, columns) booleans. Rows go along +y and columns along +x, as in ROS.
        origin: (2,) x and y of the lowest corner of the first cell, in metres in the world.
        resolution: The side of a cell, in metres.
    """

    def __init__(self, occupied: ArrayLike, origin: ArrayLike, resolution: float) -> None:
        self.occupied: NDArray[np.bool_] = checks.numbers(occupied, "occupied") != 0
        if self.occupied.ndim != 2 or not self.occupied.size:
            raise InvalidValueError("occupied must have rows and columns of cells.")
        self.origin = checks.vector(origin, "origin", 2)
        self.resolution = checks.positive(resolution, "resolution")
        self._grid = Grid((0, 0), (len(self.occupied), self.occupied.shape[1]), self.resolution)

    @classmethod
    def from_model(
        cls,
        model: mujoco.MjModel,
        data: mujoco.MjData | None = None,
        *,
        resolution: float = RESOLUTION,
        bounds: ArrayLike | None = None,
        floor: float = 0.0,
        heights: ArrayLike = (0.02, 1.62),
        ignore: Iterable[str] = (),
    ) -> Self:
        """Map a scene's collision geometry. A cell without ground under it is occupied too.

        Args:
            model: The compiled scene.
            data: A state whose `qpos` and mocap poses say where things are. It is not changed. By
                default things are where they start.
            resolution: The side of a cell in metres.
            bounds: The lowest and highest corner, as ((x, y), (x, y)). By default the map covers
                the whole scene.
            floor: The z of the floor in metres.
            heights: The heights between which obstacles count, in metres above the floor and at
                most 1.92. Anything fixed and lower, such as a sill, counts as ground. The default
                suits Stretch.
            ignore: The names of bodies to leave out with all their children, such as a robot.

        Raises:
            InvalidValueError: The map would have more than 12 million cells.
        """
        if not isinstance(model, mujoco.MjModel):
            raise InvalidTypeError(f"model must be a compiled MjModel, got {model!r}.")
        step, top = checks.vector(heights, "heights", 2).tolist()
        if not 0 < step < top <= MAX_HEIGHT:
            raise InvalidValueError(f"heights must rise from above 0 to at most {MAX_HEIGHT:g} m.")
        data, geoms = _posed(model, data), obstacle_geoms(model)
        for name in [ignore] if isinstance(ignore, str) else ignore:
            geoms &= ~subtree(model, id_of(model, "body", name))[model.geom_bodyid]
        corners = extent_of(model, data, geoms, _BORDER) if bounds is None else _checked(bounds)
        grid = Grid.covering(*corners, checks.positive(resolution, "resolution"))
        if grid.shape[0] * grid.shape[1] > MAX_CELLS:
            raise InvalidValueError(
                f"That map would have {grid.shape[1]} by {grid.shape[0]} cells. Give smaller "
                "bounds or a coarser resolution."
            )
        voxels = voxelize(model, data, geoms, grid, checks.finite(floor, "floor"), step)
        return cls(voxels.between(0, top) | ~voxels.has_ground, grid.low, grid.resolution)

    def clearance(self, points: ArrayLike) -> Floats:
        """Return the distances from points to the nearest occupied cell.

        Args:
            points: (..., 2) x and y in the world.

        Returns:
            (...) metres. A point off the map gets 0.
        """
        at, grid = checks.numbers(points, "points"), self._grid
        if at.shape[-1:] != (2,):
            raise InvalidValueError(f"points must have the shape (..., 2), got {at.shape}.")
        flat = at.reshape(-1, 2) - self.origin
        is_on_map = ((flat >= grid.low) & (flat <= grid.high)).all(axis=1)
        found = np.where(is_on_map, grid.sample(self._distances, *flat.T).clip(0), 0.0)
        return found.astype(float).reshape(at.shape[:-1])

    @functools.cached_property
    def _distances(self) -> NDArray[np.float32]:
        return self._grid.distances(self.occupied)


def extent_of(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: NDArray[np.bool_], border: float
) -> tuple[Floats, Floats]:
    """Return the lowest and highest (x, y) of these geoms but planes, with a border around."""
    lows, highs = (
        each[geoms & (model.geom_type != PLANE), :2] for each in bounding_boxes(model, data)
    )
    if not len(lows):
        lows = highs = np.zeros((1, 2))
    return lows.min(axis=0) - border, highs.max(axis=0) + border


def _posed(model: mujoco.MjModel, given: mujoco.MjData | None) -> mujoco.MjData:
    """Return new data with the kinematics computed, since those of `given` may be out of date."""
    data = mujoco.MjData(model)
    if given is not None:
        if not isinstance(given, mujoco.MjData):
            raise InvalidTypeError(f"data must be an MjData, got {given!r}.")
        if (given.qpos.size, given.mocap_pos.size) != (data.qpos.size, data.mocap_pos.size):
            raise InvalidValueError("This data is of another model. Pass the one in data.model.")
        data.qpos, data.mocap_pos, data.mocap_quat = given.qpos, given.mocap_pos, given.mocap_quat
    wake_all(model, data)
    mujoco.mj_fwdKinematics(model, data)
    return data


def _checked(bounds: ArrayLike) -> tuple[Floats, Floats]:
    corners = checks.numbers(bounds, "bounds")
    if (
        corners.shape != (2, 2)
        or not np.isfinite(corners).all()
        or (corners[0] >= corners[1]).any()
    ):
        raise InvalidValueError(
            f"bounds must be ((low x, low y), (high x, high y)), got {bounds!r}."
        )
    return corners[0], corners[1]

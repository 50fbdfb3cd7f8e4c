"""What a robot knows of its surroundings: the true geometry, or what its lidars have seen."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.planning.geoms import Floats, obstacle_geoms
from robot_sim.planning.navigation.footprint import Footprint, floor_under
from robot_sim.planning.navigation.grid import RESOLUTION, Grid
from robot_sim.planning.navigation.occupancy import extent_of
from robot_sim.planning.navigation.voxels import Voxels, voxelize
from robot_sim.robots.manipulator import Manipulator, Twist

_MOVED = 0.015  # m, or about as many radians
_LOWEST_SEEN = 0.035  # m; a lower hit may be on a rug
_OWN_MARGIN = 0.03


class Map(ABC):
    def __init__(self, hand: Manipulator) -> None:
        self._hand, self.floor = hand, floor_under(hand)

    @abstractmethod
    def voxels(self, grid: Grid) -> Voxels: ...

    @abstractmethod
    def extent(self) -> tuple[Floats, Floats]:
        """Return the lowest and highest (x, y) of all that is known."""

    @abstractmethod
    def update(self, footprint: Footprint) -> bool:
        """Look again, and return whether anything has changed."""

    def bumped(self, footprint: Footprint, twist: Twist) -> None:  # noqa: B027
        """Record that the base was blocked while it tried to move with this twist."""


class TrueMap(Map):
    """The collision geometry as it is now, without the robot and what it carries."""

    def __init__(self, hand: Manipulator, carried: Sequence[int]) -> None:
        super().__init__(hand)
        self._model, self._data = model, _ = hand.robot.model, hand.robot.data
        ours = hand.robot.bodies | np.isin(model.body_rootid, carried)
        self._geoms = obstacle_geoms(model) & ~ours[model.geom_bodyid]
        self._poses = self._present_poses()

    def voxels(self, grid: Grid) -> Voxels:
        step = self._hand.highest_step
        return voxelize(self._model, self._data, self._geoms, grid, self.floor, step)

    def extent(self) -> tuple[Floats, Floats]:
        return extent_of(self._model, self._data, self._geoms, 0)

    def update(self, footprint: Footprint) -> bool:
        poses = self._present_poses()
        if has_changed := bool(np.abs(poses - self._poses).max(initial=0) > _MOVED):
            self._poses = poses
        return has_changed

    def _present_poses(self) -> Floats:
        data, geoms = self._data, self._geoms
        parts = data.geom_xpos[geoms], data.geom_xmat[geoms] / 4, data.flexvert_xpos
        return np.concatenate([each.ravel() for each in parts])


class LidarMap(Map):
    """The cells in which a lidar has had a hit at the robot's heights. All others count as free."""

    def __init__(self, hand: Manipulator) -> None:
        super().__init__(hand)
        self._scan = hand.scanner()
        self._cells = np.empty(0, complex)

    def voxels(self, grid: Grid) -> Voxels:
        (voxels := Voxels(grid)).block(self._points())
        return voxels

    def extent(self) -> tuple[Floats, Floats]:
        points = np.vstack([self._points(), self._hand.stance()[:2]])
        return points.min(axis=0), points.max(axis=0)

    def update(self, footprint: Footprint) -> bool:
        points, noise = self._scan()
        heights = points[:, 2] - self.floor
        points = points[(heights > _LOWEST_SEEN + 4 * noise) & (heights < footprint.height)]
        x, y, heading = self._hand.stance()
        hits = points[:, :2] @ (1, 1j)
        local, is_own = (hits - complex(x, y)) * np.exp(-1j * heading), np.zeros(len(hits), bool)
        near, margin = (
            np.flatnonzero(np.abs(local) < footprint.radius + 0.2),
            _OWN_MARGIN + 4 * noise,
        )
        for low, high, discs, _ in footprint.layers:
            gaps = np.abs(local[near, None] - discs[:, :2] @ (1, 1j)) - discs[:, 2]
            is_level = (
                np.abs(points[near, 2] - self.floor - (low + high) / 2) < (high - low) / 2 + margin
            )
            is_own[near] |= is_level & (gaps.min(axis=1) < margin)
        return self._add(hits[~is_own])

    def bumped(self, footprint: Footprint, twist: Twist) -> None:
        """Mark the robot's leading edge as occupied, by something that the lidars miss."""
        x, y, heading = self._hand.stance()
        if math.hypot(*twist[:2]) > 0.01:
            way = np.exp(1j * math.atan2(twist[1], twist[0]))
            discs = np.vstack([layer.discs for layer in footprint.layers])
            front = ((discs[:, :2] @ (1, 1j) / way).real + discs[:, 2]).max() + RESOLUTION
            edge = front + 1j * np.arange(-footprint.radius, footprint.radius, RESOLUTION / 2)
            self._add(complex(x, y) + edge * way * np.exp(1j * heading))

    def _add(self, hits: NDArray[Any]) -> bool:
        """Take in points, given as the complex numbers x + iy. Return whether any cell is new."""
        cells = np.floor(hits.real / RESOLUTION) + 1j * np.floor(hits.imag / RESOLUTION)
        count, self._cells = len(self._cells), np.union1d(self._cells, cells)
        return len(self._cells) > count

    def _points(self) -> Floats:
        cells = np.column_stack([self._cells.real, self._cells.imag])
        return np.asarray((cells + 0.5) * RESOLUTION)

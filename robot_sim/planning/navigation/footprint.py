"""A robot's shape for planning, and how far it is from obstacles at any stance."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from robot_sim.planning.geoms import Floats, obstacle_geoms
from robot_sim.planning.navigation.carrying import arm_bodies
from robot_sim.planning.navigation.shapes import points_of
from robot_sim.planning.navigation.voxels import Voxels
from robot_sim.robots.manipulator import Manipulator

ROOMY = 0.3
"""Clearances are capped at this many metres, since more makes no route better."""
_BULGE = 0.012  # m by which the discs may stand out from the shape that they cover
_SPACING = 0.02
_HEADROOM = 0.012


class Layer(NamedTuple):
    low: float
    high: float
    """Metres above the floor."""
    discs: Floats
    """(n, 3) x, y and radius in the base's frame. They cover all that is at these heights."""
    radius: float
    """The radius of the circle that it sweeps as the base turns."""


class Footprint:
    """The robot's shape as a few horizontal layers, each covered with discs.

    So the base, the mast, the arm and the head each meet only the obstacles at their own height.
    """

    def __init__(self, hand: Manipulator, data: mujoco.MjData, carried: Sequence[int]) -> None:
        """`data` has the posture, and `carried` are the bodies that move with the robot."""
        robot, model = hand.robot, hand.robot.model
        self.floor = floor_under(hand)
        is_carried = np.isin(model.body_rootid, carried)
        geoms = np.flatnonzero(
            obstacle_geoms(model) & (robot.bodies | is_carried)[model.geom_bodyid]
        )
        x, y, heading = hand.stance()
        cos, sin = math.cos(heading), math.sin(heading)
        axes = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        shapes = [(points_of(model, data, int(geom)) - (x, y, self.floor)) @ axes for geom in geoms]
        lows, highs = np.array([(each[:, 2].min(), each[:, 2].max()) for each in shapes]).T
        is_arm = (arm_bodies(hand) | is_carried)[model.geom_bodyid[geoms]]
        deck = highs[~is_arm & (lows < 0.05)].max()
        levels = sorted({0.0, deck, lows[is_arm].min(), highs[is_arm].max(), highs.max()})
        self.layers = []
        for low, high in itertools.pairwise(levels):
            there = [
                each for each, a, b in zip(shapes, lows, highs, strict=True) if a < high and b > low
            ]
            if there:
                discs, radius = _covering(np.vstack(there)[:, :2])
                self.layers.append(Layer(low - _HEADROOM, high + _HEADROOM, discs, radius))
        self.radius = max(layer.radius for layer in self.layers)
        self.height = self.layers[-1].high


class FreeSpace:
    """The clearances in metres of one footprint on one map. A negative one is a collision."""

    def __init__(self, voxels: Voxels, footprint: Footprint) -> None:
        self.grid, self.footprint, self.voxels = voxels.grid, footprint, voxels
        self._occupied = [voxels.between(layer.low, layer.high) for layer in footprint.layers]
        self._occupied[0] |= ~voxels.has_ground
        self._fields: list[NDArray[np.float32]] = []
        for index, cells in enumerate(self._occupied):
            is_same = index and np.array_equal(cells, self._occupied[index - 1])
            self._fields.append(self._fields[-1] if is_same else self.grid.distances(cells))
        pairs = list(zip(self._fields, footprint.layers, strict=True))
        self.turning = np.min([field - np.float32(layer.radius) for field, layer in pairs], axis=0)
        """For each cell, the clearance there whatever the heading."""
        self.at_best = np.min([field - np.float32(_core(layer)) for field, layer in pairs], axis=0)
        """For each cell, a clearance that no heading exceeds."""

    def while_turning(self, points: Floats) -> Floats:
        """Return the clearance at (n, 2) points whatever the heading."""
        return self.grid.sample(self.turning, points[:, 0], points[:, 1]).astype(float)

    def at(self, stances: ArrayLike, enough: float = ROOMY) -> Floats:
        """Return the clearance, up to `enough`, at each (n, 3) x, y and heading."""
        return np.asarray(self._by_layer(np.reshape(stances, (-1, 3)), enough).min(axis=0))

    def nearest_geom(self, stance: Floats) -> int:
        """Return a geom that is nearest to the robot at a stance, or -1 if that is no geom."""
        index = int(self._by_layer(stance[None], ROOMY).argmin())
        rows, columns = np.nonzero(self._occupied[index])
        if not len(rows):
            return -1
        offsets = (
            (self.grid.centers(rows, columns) - stance[:2]) @ (1, 1j) * np.exp(-1j * stance[2])
        )
        near = np.flatnonzero(np.abs(offsets) < np.abs(offsets).min() + self.footprint.radius)
        discs = self.footprint.layers[index].discs
        gaps = np.abs(offsets[near, None] - discs[:, :2] @ (1, 1j)) - discs[:, 2]
        best = near[gaps.min(axis=1).argmin()]
        return int(self.voxels.geoms[rows[best], columns[best]])

    def _by_layer(self, stances: Floats, enough: float) -> Floats:
        found = np.full((len(self._fields), len(stances)), enough)
        for row, field, layer in zip(found, self._fields, self.footprint.layers, strict=True):
            middle = self.grid.sample(field, stances[:, 0], stances[:, 1])
            near = np.flatnonzero(middle - layer.radius - _BULGE < enough)
            (x, y, heading), (dx, dy, radii) = stances[near].T, layer.discs.T[:, :, None]
            cos, sin = np.cos(heading), np.sin(heading)
            gaps = self.grid.sample(field, x + cos * dx - sin * dy, y + sin * dx + cos * dy) - radii
            row[near] = gaps.min(axis=0, initial=enough)
        return found


def floor_under(hand: Manipulator) -> float:
    """Return the z on which the lowest wheel stands."""
    model, data, treads = hand.robot.model, hand.robot.data, list(hand.treads())
    return float((data.geom_xpos[treads, 2] - model.geom_rbound[treads]).min())


def _core(layer: Layer) -> float:
    """Return the radius that a layer covers at every heading. It is negative if off-centre."""
    x, y, radii = layer.discs.T
    return float((radii - np.hypot(x, y)).max())


def _covering(points: Floats) -> tuple[Floats, float]:
    """Return a few discs that cover the hull of (n, 2) points, and the hull's radius."""
    hull = scipy.spatial.ConvexHull(points)
    corners = points[hull.vertices]
    loop = np.vstack([corners, corners[:1]])
    along = np.concatenate([[0], np.hypot(*np.diff(loop, axis=0).T).cumsum()])
    marks = np.arange(0, along[-1], _SPACING / 2)
    outline = np.column_stack([np.interp(marks, along, each) for each in loop.T])
    ticks = [
        np.arange(low, high, _SPACING)
        for low, high in zip(hull.min_bound, hull.max_bound, strict=True)
    ]
    centers = np.vstack([(0, 0), np.stack(np.meshgrid(*ticks), -1).reshape(-1, 2), outline[::2]])
    depths = -(centers @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1)
    centers, radii = centers[depths > -1e-9], depths[depths > -1e-9] + _BULGE
    covers = scipy.spatial.distance.cdist(centers, outline) < radii[:, None] - 0.001
    # The largest disc comes first, for the middle. What enters elsewhere must cross the outline.
    chosen = [int(radii.argmax())]
    while (covers := covers[:, ~covers[chosen[-1]]]).size:
        chosen.append(int(covers.sum(axis=1).argmax()))
    return np.column_stack([centers[chosen], radii[chosen]]), float(np.hypot(*corners.T).max())

"""Finding where a robot can start in a scene that nothing is known about."""

from collections import Counter
from typing import NamedTuple

import mujoco
import numpy as np
import scipy
from numpy.typing import NDArray

from robot_sim.errors import ModelError
from robot_sim.planning.geoms import HFIELD, PLANE, Floats, bounding_boxes, obstacle_geoms
from robot_sim.planning.navigation.footprint import Footprint, FreeSpace
from robot_sim.planning.navigation.grid import Grid
from robot_sim.planning.navigation.lattice import HEADINGS, TIGHT
from robot_sim.planning.navigation.voxels import voxelize
from robot_sim.robots.manipulator import Manipulator

_RESOLUTION, _BORDER, _WIDEST = 0.05, 1.5, 80.0  # m
_SMALLEST_FLOOR = 1.0  # m²
_MAX_FLOORS, _MAX_TRIED = 4, 2000
_ROOM_TO_TURN = 0.2  # m; more is no better


class Spot(NamedTuple):
    position: Floats
    """(3,) on the floor."""
    heading: float
    worth: float
    """The area that can be reached from it, weighted towards cells with walls around them."""


def free_spot(hand: Manipulator, absent: NDArray[np.bool_], *, may_turn: bool) -> Spot:
    """Return a roomy spot for the robot as it is posed, indoors if the scene has an inside.

    `absent` are the bodies to leave out, the robot's own among them.
    """
    model, data = hand.robot.model, hand.robot.data
    geoms = obstacle_geoms(model) & ~absent[model.geom_bodyid]
    footprint, best = Footprint(hand, data, []), None
    for floor in _floors(model, data, geoms, hand.highest_step):
        grid = _grid(model, data, geoms, floor + hand.highest_step)
        space = FreeSpace(voxelize(model, data, geoms, grid, floor, hand.highest_step), footprint)
        spot = _best_spot(space, floor, hand.stance()[2], may_turn)
        if spot and (best is None or spot.worth > 1.5 * best.worth):  # the lower storey, if alike
            best = spot
    if best is None:
        raise ModelError(
            f"The scene has no level floor with room for {hand.robot.title}. Give it a floor whose "
            "contype or conaffinity has the bit 1, or give the robot a position."
        )
    return best


def _floors(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: NDArray[np.bool_], step: float
) -> list[float]:
    """Return the heights of the largest fixed surfaces, the lowest first."""
    lows, highs = bounding_boxes(model, data)
    areas: Counter[float] = Counter()
    for geom in np.flatnonzero(
        geoms & (model.body_dofnum[model.body_weldid] == 0)[model.geom_bodyid]
    ):
        top = highs[geom, 2]
        if model.geom_type[geom] == PLANE:
            if data.geom_xmat[geom, 8] < 0.999:
                continue
            top = data.geom_xpos[geom, 2]
        elif model.geom_type[geom] == HFIELD:
            field = model.hfield(model.geom_dataid[geom])
            top = data.geom_xpos[geom, 2] + np.median(field.data) * field.size[2]
        areas[round(float(top), 3)] += np.prod((highs - lows)[geom, :2])
    floors: list[float] = []
    for top, area in areas.most_common():
        if area >= _SMALLEST_FLOOR and all(abs(top - each) > step for each in floors):
            floors.append(top)
    return sorted(floors[:_MAX_FLOORS])


def _grid(
    model: mujoco.MjModel, data: mujoco.MjData, geoms: NDArray[np.bool_], above: float
) -> Grid:
    """Cover what stands on a floor, or else the scene. A distant backdrop is cut off."""
    lows, highs = bounding_boxes(model, data)
    bounded = geoms & (model.geom_type != PLANE)
    standing = bounded & (highs[:, 2] > above)
    if not (chosen := standing if standing.any() else bounded).any():
        return Grid.covering((-_BORDER, -_BORDER), (_BORDER, _BORDER), _RESOLUTION)
    lows, highs = lows[chosen, :2], highs[chosen, :2]
    middle = np.median((lows + highs) / 2, axis=0)
    low = np.maximum(lows.min(axis=0) - _BORDER, middle - _WIDEST / 2)
    high = np.minimum(highs.max(axis=0) + _BORDER, middle + _WIDEST / 2)
    return Grid.covering(low, high, _RESOLUTION)


def _best_spot(space: FreeSpace, floor: float, heading: float, may_turn: bool) -> Spot | None:
    regions, count = scipy.ndimage.label(space.at_best >= TIGHT)
    if not count:
        return None
    walls = _sides_walled(space.voxels.between(0, space.footprint.height))
    worths = np.bincount(regions.ravel(), 4.0 ** walls.ravel())
    worths[0] = 0
    headings = heading + HEADINGS[: None if may_turn else 1]
    for region in np.argsort(-worths, kind="stable")[:count]:
        cells = np.nonzero(regions == region)
        points, room = space.grid.centers(*cells), space.turning[cells].clip(max=_ROOM_TO_TURN)
        order = np.lexsort([np.hypot(*points.T), -room.round(2), -walls[cells]])[:_MAX_TRIED]
        for batch in np.array_split(points[order], 20):
            stances = np.column_stack(
                [batch.repeat(len(headings), 0), np.tile(headings, len(batch))]
            )
            if len(fitting := stances[space.at(stances) >= 2 * TIGHT]):
                x, y, facing = fitting[0].tolist()
                return Spot(np.array([x, y, floor]), facing, float(worths[region]))
    return None


def _sides_walled(occupied: NDArray[np.bool_]) -> NDArray[np.int_]:
    """Return for each cell in how many of four directions there is an obstacle, however far."""
    sides = np.zeros(occupied.shape, int)
    for axis in (0, 1):
        sides += np.logical_or.accumulate(occupied, axis)
        sides += np.flip(np.logical_or.accumulate(np.flip(occupied, axis), axis), axis)
    return sides

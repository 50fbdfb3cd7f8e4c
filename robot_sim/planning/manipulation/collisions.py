"""Whether a robot, and what it holds, is clear of its surroundings and of itself.

Bounding boxes find the few geoms that are near the robot's, and MuJoCo measures only those pairs.
So the cost hardly grows with the size of the scene.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.bodies import subtree
from robot_sim.planning.geoms import HFIELD, PLANE, Floats, Ids, bounds_at, free_bodies, solid_geoms
from robot_sim.robots.space import ConfigurationSpace, Path

Frames = tuple[Floats, Floats]
"""The (k, n, 3) positions and (k, n, 3, 3) rotations of the moving geoms, in each of k poses."""

MARGIN = 0.012
"""The metres that the arm and its load keep from everything, on the way."""
TOUCHING = -0.001
"""A negative margin, which allows for how far a resting thing sinks into its support."""
_BASE_MARGIN = 0.03
_RESOLUTION = 0.02  # m that any point moves between two checks, under twice the margin
_FIRST_CHECKS = np.linspace(0, 1, 5)[:, None]
_GRIPPING = 0.001  # m between a finger and what it holds


class Obstacles:
    """A collision checker for the scene as `space` is posed when the checker is made.

    The body `held` moves along with the hand. Each pair of geoms has its own least distance, which
    starts as `margin`.
    """

    def __init__(
        self, space: ConfigurationSpace, held: int | None = None, margin: float = MARGIN
    ) -> None:
        self.space, self.held = space, held
        model, data, robot = space.model, space.data, space.robot
        solid, welds = solid_geoms(model), model.body_weldid[model.geom_bodyid]
        is_own = robot.bodies[model.geom_bodyid]
        on_base = welds == model.body_weldid[robot.root]
        on_base[list(space.treads)] = True
        in_hand = subtree(model, space.hand_body)[model.geom_bodyid]
        is_load = model.body_rootid[model.geom_bodyid] == (-1 if held is None else held)
        moves = is_load | (is_own & (~on_base | bool(space.base_size)))
        self._ours = ours = np.flatnonzero(solid & moves)
        self._all = both = np.concatenate([ours, np.flatnonzero(solid & ~moves)])
        parts = is_own & ~on_base, in_hand, is_load
        self.arm, self.hand, self.load = (np.flatnonzero(solid & each) for each in parts)

        count, together = len(ours), (in_hand | is_load)[both]
        meet = _may_collide(model, ours, both) & ~np.outer(together[:count], together)
        meet[:, :count] = np.triu(meet[:, :count], 1)
        meet &= ~np.outer(on_base[ours], is_own[both] & on_base[both])
        poses = data.geom_xpos[both], _rotations(data, both)
        self._low, self._high = bounds_at(model.geom_aabb[both], *poses)
        # The base rolls over the floor, rugs and sills, but not over loose things.
        is_fixed = model.body_dofnum[welds[both]] == 0
        is_plane, is_field = model.geom_type[both] == PLANE, model.geom_type[both] == HFIELD
        is_low = self._high[:, 2] < data.xpos[robot.root, 2] + space.clearance
        is_level = is_plane & (data.geom_xmat[both, 8] > 0.9)
        meet &= ~np.outer(on_base[ours], is_fixed & (is_low | is_level | is_field))
        wide = on_base[ours, None] & ~moves[both] & (margin > 0)
        self._limits = np.where(meet, np.where(wide, _BASE_MARGIN, margin), -math.inf)
        self._own_pairs = np.nonzero(meet[:, :count])
        self._reach = np.where(on_base[ours], _BASE_MARGIN, max(margin, 0))[:, None] + 1e-3

        self._carried = np.flatnonzero(is_load[ours])
        self._grip = self._in_hand_frame(self.load)

    def set_margin(self, ours: Ids, theirs: Ids | None, distance: float) -> None:
        """Let some of the moving geoms come this near to others, or with None to any other."""
        rows = np.isin(self._ours, ours)
        columns = np.ones(len(self._all), bool) if theirs is None else np.isin(self._all, theirs)
        self._limits[np.outer(rows, columns) & (self._limits > distance)] = distance

    def below(self, height: float) -> Ids:
        """Return the geoms that do not reach above a height, and the planes."""
        is_plane = self.space.model.geom_type[self._all] == PLANE
        return np.asarray(self._all[(self._high[:, 2] < height) | is_plane])

    def tolerating(self, *configurations: Floats) -> "Obstacles":
        """Return a copy that allows about the distances found in these configurations."""
        other = object.__new__(Obstacles)
        vars(other).update(vars(self), _limits=self._limits.copy())
        found = self._too_near(self._frames(configurations)) if configurations else ()
        for row, column, distance in found:
            allowed = distance - max(0.3 * distance, 0.0005)
            other._limits[row, column] = min(other._limits[row, column], allowed)
        return other

    def is_free(self, values: Floats) -> bool:
        return self.blocker(values) is None

    def blocker(self, values: Floats) -> str | None:
        """Name something that is too near in a configuration."""
        return self._name(next(self._too_near(self._frames([values])), None))

    def blocker_of_hand(
        self, position: Floats, rotation: Floats, *, only_load: bool = False
    ) -> str | None:
        """Name something that is too near the hand or its load, with the tool at this pose.

        The fingers are as `space` was last posed.
        """
        frame = rotation @ self.space.tool[1].T
        origin = position - frame @ self.space.tool[0]
        positions, rotations = self._in_hand_frame(self._ours)
        positions[self._carried], rotations[self._carried] = self._grip
        frames = (origin + positions @ frame.T)[None], (frame @ rotations)[None]
        rows = np.isin(self._ours, self.load if only_load else np.append(self.hand, self.load))
        return self._name(next(self._too_near(frames, rows), None))

    def allows(self, path: Path) -> bool:
        return all(self.allows_line(*ends) for ends in itertools.pairwise(path))

    def allows_line(self, start: Floats, goal: Floats) -> bool:
        """Tell whether every configuration on a straight line is free."""
        positions, rotations = frames = self._frames(start + _FIRST_CHECKS * (goal - start))
        if next(self._too_near(frames), None):
            return False
        turns = np.sqrt((np.diff(rotations, axis=0) ** 2).sum(axis=(2, 3)) / 2)
        travel = np.linalg.norm(np.diff(positions, axis=0), axis=2)
        travel += turns * self.space.model.geom_rbound[self._ours]
        between = math.ceil(travel.max(initial=0) / _RESOLUTION)
        steps = np.arange(between * (len(_FIRST_CHECKS) - 1))
        if between <= 1:
            return True
        shares = steps[steps % between > 0, None] / len(steps)
        # A sparse pass finds most obstacles sooner.
        parts = [shares[first::4] for first in (2, 0, 1, 3)] if len(shares) > 24 else [shares]
        return not any(
            next(self._too_near(self._frames(start + part * (goal - start))), None)
            for part in parts
        )

    def _in_hand_frame(self, geoms: Ids) -> Frames:
        data, (origin, frame) = self.space.data, self.space.hand_frame()
        return (data.geom_xpos[geoms] - origin) @ frame, frame.T @ _rotations(data, geoms)

    def _frames(self, configurations: Sequence[Floats] | Floats) -> Frames:
        space, shape = self.space, (len(configurations), len(self._ours))
        positions, rotations = np.empty((*shape, 3)), np.empty((*shape, 3, 3))
        for index, values in enumerate(configurations):
            space.pose(values)
            positions[index] = space.data.geom_xpos[self._ours]
            rotations[index] = _rotations(space.data, self._ours)
            if len(self._carried):
                origin, frame = space.hand_frame()
                positions[index, self._carried] = origin + self._grip[0] @ frame.T
                rotations[index, self._carried] = frame @ self._grip[1]
        return positions, rotations

    def _too_near(
        self, frames: Frames, only: NDArray[np.bool_] | None = None
    ) -> Iterator[tuple[int, int, float]]:
        """Yield each pair that is too near, as its row and column in `_limits` and distance."""
        model, data, count = self.space.model, self.space.data, len(self._ours)
        low, high = bounds_at(model.geom_aabb[self._ours], *frames)
        low, high = low - self._reach, high + self._reach
        swept = low.min(axis=0), high.max(axis=0)
        everything = swept[0].min(axis=0, initial=math.inf), swept[1].max(axis=0, initial=-math.inf)
        near = count + np.flatnonzero(_overlap(*everything, self._low[count:], self._high[count:]))
        meet = _overlap(swept[0][:, None], swept[1][:, None], self._low[near], self._high[near])
        meet &= self._limits[:, near] > -math.inf
        rows, columns = np.nonzero(meet if only is None else meet & only[:, None])
        columns = near[columns]
        close = _overlap(low[:, rows], high[:, rows], self._low[columns], self._high[columns])
        if only is None:
            one, other = self._own_pairs
            own = _overlap(low[:, one], high[:, one], low[:, other], high[:, other])
            close = np.hstack([close, own])
            rows, columns = np.append(rows, one), np.append(columns, other)
        kept = data.geom_xpos[self._ours], data.geom_xmat[self._ours]
        geoms = self._all
        for pose in np.flatnonzero(close.any(axis=1)):
            data.geom_xpos[self._ours] = frames[0][pose]
            data.geom_xmat[self._ours] = frames[1][pose].reshape(-1, 9)
            found = []
            for pair in np.flatnonzero(close[pose]).tolist():
                row, column = rows[pair], columns[pair]
                limit = self._limits[row, column]
                far = max(limit, 0) + 1e-3
                distance = mujoco.mj_geomDistance(model, data, geoms[row], geoms[column], far, None)
                if distance < limit:
                    found.append((row, column, distance))
            data.geom_xpos[self._ours], data.geom_xmat[self._ours] = kept
            yield from found

    def _name(self, pair: tuple[int, int, float] | None) -> str | None:
        if pair is None:
            return None
        model, geom = self.space.model, self._all[pair[1]]
        body = model.geom_bodyid[geom]
        if self.space.robot.bodies[body] or geom in self.load:
            return "the robot itself"
        name = (body and model.body(body).name) or model.geom(geom).name
        return repr(name) if name else f"geom {geom}"


def without_margins(space: ConfigurationSpace, held: int | None) -> Obstacles:
    """Return a checker in which any contact is a collision, but a held body may rest on others."""
    obstacles = Obstacles(space, held, 0.0)
    obstacles.set_margin(obstacles.load, None, TOUCHING)
    return obstacles


def held_body(space: ConfigurationSpace) -> int | None:
    """Return the free body that the hand touches from two opposite sides, as `space` is posed."""
    model, data, solid = space.model, space.data, solid_geoms(space.model)
    fingers = np.flatnonzero(solid & subtree(model, space.hand_body)[model.geom_bodyid])
    roots = model.body_rootid[model.geom_bodyid]
    loose = np.flatnonzero(solid & free_bodies(model)[roots] & (roots != space.robot.root))
    apart = np.linalg.norm(data.geom_xpos[fingers, None] - data.geom_xpos[loose], axis=2)
    near = apart < model.geom_rbound[fingers, None] + model.geom_rbound[loose] + _GRIPPING
    pushes: dict[int, list[Floats]] = {}
    for one, other in zip(*np.nonzero(near), strict=True):
        line = np.empty(6)
        distance = mujoco.mj_geomDistance(model, data, fingers[one], loose[other], 0.01, line)
        if distance < _GRIPPING and distance:
            pushes.setdefault(int(roots[loose[other]]), []).append((line[3:] - line[:3]) / distance)
    opposed = {body: np.inner(each, each).min() for body, each in pushes.items()}
    return min((b for b in opposed if opposed[b] < -0.3), key=opposed.__getitem__, default=None)


def _may_collide(model: mujoco.MjModel, rows: Ids, columns: Ids) -> NDArray[np.bool_]:
    """Apply MuJoCo's rules for which pairs make contacts."""
    one, other = rows[:, None], columns[None]
    kinds, affinities = model.geom_contype, model.geom_conaffinity
    meet = ((kinds[one] & affinities[other]) | (affinities[one] & kinds[other])) != 0
    bodies = model.geom_bodyid[one], model.geom_bodyid[other]
    first, second = (model.body_weldid[each] for each in bodies)
    parents = model.body_weldid[model.body_parentid]
    meet &= first != second
    if not model.opt.disableflags & int(mujoco.mjtDisableBit.mjDSBL_FILTERPARENT):
        meet &= (
            (first == 0) | (second == 0) | ((parents[first] != second) & (parents[second] != first))
        )
    meet &= ~np.isin((np.minimum(*bodies) << 16) + np.maximum(*bodies), model.exclude_signature)
    for ends in ((model.pair_geom1, model.pair_geom2), (model.pair_geom2, model.pair_geom1)):
        meet |= np.isin(one * model.ngeom + other, ends[0].astype(int) * model.ngeom + ends[1])
    return np.asarray(meet)


def _rotations(data: mujoco.MjData, geoms: Ids) -> Floats:
    return np.asarray(data.geom_xmat[geoms].reshape(-1, 3, 3))


def _overlap(low: Floats, high: Floats, other_low: Floats, other_high: Floats) -> NDArray[np.bool_]:
    both = (low < other_high) & (other_low < high)
    return both[..., 0] & both[..., 1] & both[..., 2]

"""Collision-free paths for an arm whose base stands still, by RRT-Connect."""

import itertools

import numpy as np

from robot_sim.planning.geoms import Floats
from robot_sim.planning.manipulation.collisions import Obstacles
from robot_sim.robots.space import Path

_MAX_SAMPLES = 400
_STEP_SECONDS = 0.35
_SHORTCUTS = 16


def simple_path(obstacles: Obstacles, start: Floats, goal: Floats) -> Path | None:
    """Return the straight line, or one of the robot's usual detours, if any is free."""
    if obstacles.allows_line(start, goal):
        return [start, goal]
    for path in obstacles.space.detours(start, goal):
        if all(map(obstacles.is_free, path[1:-1])) and obstacles.allows(path):
            return _pruned(obstacles, path)
    return None


def find_path(obstacles: Obstacles, start: Floats, goal: Floats) -> Path | None:
    """Return a short path between two free configurations, the same one each time."""
    if path := simple_path(obstacles, start, goal):
        return path
    space, rng = obstacles.space, np.random.default_rng(0)
    trees = _Tree(obstacles, start), _Tree(obstacles, goal)
    for sample in range(_MAX_SAMPLES):
        # Most ways round need few joints, so the others often stay as at one of the ends.
        anywhere, end = rng.uniform(*space.usual), (start, goal)[rng.integers(2)]
        target = np.where(rng.random(len(start)) < rng.uniform(0.3, 1.2), anywhere, end)
        target[: space.base_size] = start[: space.base_size]
        growing, other = trees[sample % 2], trees[1 - sample % 2]
        size = growing.size
        growing.grow(target, 2)
        if growing.size > size and other.grow(growing.newest(), _MAX_SAMPLES):
            return _shortened(obstacles, trees[0].branch()[::-1] + trees[1].branch()[1:], rng)
    return None


class _Tree:
    def __init__(self, obstacles: Obstacles, root: Floats) -> None:
        self._obstacles, self._nodes, self._parents = obstacles, root[None], [-1]

    @property
    def size(self) -> int:
        return len(self._parents)

    def newest(self) -> Floats:
        return np.asarray(self._nodes[-1])

    def grow(self, target: Floats, max_steps: int) -> bool:
        """Step from the nearest node towards a configuration. Return whether it was reached."""
        space = self._obstacles.space
        node = int((((self._nodes - target) / space.speeds) ** 2).sum(axis=1).argmin())
        for _ in range(max_steps):
            here = self._nodes[node]
            share = _STEP_SECONDS / max(space.seconds(here, target), _STEP_SECONDS)
            there = here + share * (target - here)
            if not self._obstacles.allows_line(here, there):
                break
            self._nodes = np.vstack([self._nodes, there])
            self._parents.append(node)
            node = self.size - 1
            if share == 1:
                return True
        return False

    def branch(self) -> Path:
        """Return the nodes from the newest back to the root."""
        path, node = [], self.size - 1
        while node >= 0:
            path.append(self._nodes[node])
            node = self._parents[node]
        return path


def _pruned(obstacles: Obstacles, path: Path) -> Path:
    """Leave out the corners that are not needed."""
    kept, at = [path[0]], 0
    while at < len(path) - 1:
        farther = range(len(path) - 1, at + 1, -1)
        at = next((to for to in farther if obstacles.allows_line(path[at], path[to])), at + 1)
        kept.append(path[at])
    return kept


def _shortened(obstacles: Obstacles, path: Path, rng: np.random.Generator) -> Path:
    space, path = obstacles.space, _pruned(obstacles, path)
    # A joint that has no part in the way round goes straight.
    times = np.cumsum([0, *itertools.starmap(space.seconds, itertools.pairwise(path))])
    straight = path[0] + np.outer(times / times[-1], path[-1] - path[0])
    for joint in range(len(path[0]) - 1, space.base_size - 1, -1):
        trial = np.array(path)
        trial[:, joint] = straight[:, joint]
        if not np.allclose(trial, path) and obstacles.allows(list(trial)):
            path = list(trial)
    for _ in range(_SHORTCUTS if len(path) > 2 else 0):
        first, last = np.sort(rng.choice(len(path) - 1, 2, replace=False))
        ends = [path[at] + rng.random() * (path[at + 1] - path[at]) for at in (first, last)]
        if obstacles.allows_line(*ends):
            path = [*path[: first + 1], *ends, *path[last + 1 :]]
    return _pruned(obstacles, path)

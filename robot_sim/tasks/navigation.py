"""The task of driving to a mat, around boxes."""

import math

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.robots.description import ROOT_BODY
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.route import plan_route
from robot_sim.tasks.stage import Floats, Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import paint_apart, vary_room

_MATS, _BOXES = ("mat_a", "mat_b"), ("box_a", "box_b", "box_c")
_ARRIVED, _PUSHED = 0.15, 0.02  # m
_CLEARANCE = 0.38  # m from a box to the middle of the base: its radius, and room to cut corners
_LOOK_AHEAD = 0.35  # m; more than the base needs to brake, so that it keeps its speed


class Navigate(Task):
    """Stop within 15 cm of the middle of the named mat, with no box pushed by 2 cm or more."""

    scene = MODELS / "tasks" / "navigate.xml"
    time_limit = 30.0

    def randomize(self, stage: Stage, rng: np.random.Generator) -> str:
        vary_room(stage, rng)
        start = np.array([rng.uniform(-1.1, -0.7), rng.uniform(-0.3, 0.3)])
        ahead = rng.uniform(-0.15, 0.15)
        for mat, side in zip(_MATS, (1, -1), strict=True):
            bearing, distance = ahead + side * rng.uniform(0.2, 0.36), rng.uniform(2.1, 2.7)
            stage.resize(mat, rng.uniform(0.85, 1.15))
            stage.place(mat, (*start + distance * _direction(bearing), 0))
        self._box_starts = _scatter_boxes(stage, rng, start, ahead)
        grip = rng.uniform(0.7, 1.1)
        for wheel in range(3):
            stage.set_friction(f"wheel_{wheel}_tread", grip)
        stage.place_robot(
            x=start[0],
            y=start[1],
            heading=ahead + rng.uniform(-0.25, 0.25),
            lift=rng.uniform(0.65, 0.8),
            arm=0.02,
            wrist_pitch=rng.uniform(0.3, 0.45),
        )
        colors, choice = paint_apart(stage, rng, *_MATS), int(rng.integers(2))
        self.mat, self._other_mat = _MATS[choice], _MATS[1 - choice]
        return f"Drive to the {colors[choice]} mat."

    def is_success(self, stage: Stage) -> bool:
        return bool(
            math.dist(stage.position(ROOT_BODY)[:2], stage.position(self.mat)[:2]) < _ARRIVED
            and stage.speed(ROOT_BODY) < 0.03
            and np.linalg.norm(_box_centers(stage) - self._box_starts, axis=1).max() < _PUSHED
        )

    def observe(self, stage: Stage) -> ArrayLike:
        return [*stage.describe(self.mat, self._other_mat, *_BOXES), *_box_radii(stage)]

    def expert(self, stage: Stage, pilot: Pilot) -> Actions:
        start, goal = stage.position(ROOT_BODY)[:2], stage.position(self.mat)[:2]
        route = plan_route(start, goal, _box_centers(stage), _box_radii(stage) + _CLEARANCE, 0.02)
        for x, y in route:
            dx, dy = (x, y) - stage.position(ROOT_BODY)[:2]
            if math.hypot(dx, dy) > _LOOK_AHEAD:
                yield from pilot.drive(x, y, math.atan2(dy, dx), within=_LOOK_AHEAD)
        yield from pilot.drive(goal[0], goal[1], within=0.001)


def _direction(bearing: float) -> Floats:
    return np.array([math.cos(bearing), math.sin(bearing)])


def _box_centers(stage: Stage) -> Floats:
    return np.array([stage.position(box)[:2] for box in _BOXES])


def _box_radii(stage: Stage) -> Floats:
    return np.array([math.hypot(*stage.model.geom(box).size[:2]) for box in _BOXES])


def _scatter_boxes(stage: Stage, rng: np.random.Generator, start: Floats, ahead: float) -> Floats:
    """Put the boxes between the robot and the mats, and return their (3, 2) positions."""
    mats = [stage.position(mat)[:2] for mat in _MATS]
    while True:
        spots = [
            start + rng.uniform(0.85, 1.7) * _direction(ahead + rng.uniform(-0.9, 0.9))
            for _ in _BOXES
        ]
        gaps = [math.dist(spot, other) for k, spot in enumerate(spots) for other in spots[:k]]
        if min(gaps) > 0.6 and min(math.dist(spot, mat) for spot in spots for mat in mats) > 0.8:
            break
    for box, spot in zip(_BOXES, spots, strict=True):
        stage.resize(box, rng.uniform(0.75, 1.2))
        stage.set_mass(box, rng.uniform(1.0, 5.0))
        stage.place(box, (*spot, 0), rng.uniform(-math.pi, math.pi))
    return np.array(spots)

"""The task of driving to a mat, around boxes."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.distributions import Draws, UniformDistribution
from robot_sim.tasks.grasping import nearness
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.route import way_to
from robot_sim.tasks.stage import Floats, Stage
from robot_sim.tasks.task import Task
from robot_sim.tasks.variety import paint_apart, require_base, vary_room

_MATS, _BOXES = ("mat_a", "mat_b"), ("box_a", "box_b", "box_c")
_ARRIVED, _PUSHED = 0.15, 0.02  # m
_CLEARANCE = 0.38  # m from a box to the middle of the base: its radius, and room to cut corners


class Navigate(Task):
    """Stop within 15 cm of the middle of the named mat, with no box pushed by 2 cm or more."""

    scene = MODELS / "tasks" / "navigate.xml"
    time_limit = 30.0

    def check_robot(self, stage: Stage) -> None:
        require_base(stage, "navigate")

    def randomize(self, stage: Stage, draws: Draws) -> str:
        vary_room(stage, draws)
        x = draws.uniform("robot_x", -1.1, -0.7, unit="m")
        start = np.array([x, draws.uniform("robot_y", -0.3, 0.3, unit="m")])
        ahead = draws.uniform("course", -0.15, 0.15, unit="rad")
        for mat, side in zip(_MATS, (1, -1), strict=True):
            bearing = ahead + side * draws.uniform(f"{mat}_off_course", 0.2, 0.36, unit="rad")
            distance = draws.uniform(f"{mat}_distance", 2.1, 2.7, unit="m")
            stage.resize(mat, draws.uniform(f"{mat}_scale", 0.85, 1.15))
            stage.place(mat, (*start + distance * _direction(bearing), 0))
        self._box_starts = _scatter_boxes(stage, draws, start, ahead)
        grip = draws.uniform("wheel_friction", 0.7, 1.1)
        stage.model.geom_friction[stage.hand.treads(), 0] = grip
        stage.place_robot(
            x=start[0],
            y=start[1],
            heading=ahead + draws.uniform("robot_off_course", -0.25, 0.25, unit="rad"),
            **stage.hand.start_joints(
                draws.uniform("lift", 0.65, 0.8, unit="m"),
                0.02,
                draws.uniform("wrist_pitch", 0.3, 0.45, unit="rad"),
                to_drive=True,
            ),
        )
        self._posture = stage.hand.posture()
        colors = paint_apart(stage, draws, *_MATS)
        choice = _MATS.index(draws.choice("goal", _MATS))
        self.mat, self._other_mat = _MATS[choice], _MATS[1 - choice]
        return f"Drive to the {colors[choice]} mat."

    def is_success(self, stage: Stage) -> bool:
        return (
            self._distance(stage, self.mat) < _ARRIVED
            and stage.speed(stage.robot) < 0.03
            and not self._has_pushed(stage)
        )

    def reward(self, stage: Stage) -> float:
        distance = self._distance(stage, self.mat)
        resting = nearness(stage.speed(stage.robot), 0.03) * (distance < _ARRIVED)
        return 0.8 * nearness(distance, 1.0) + 0.2 * resting - 1 - self._has_pushed(stage)

    def observe(self, stage: Stage) -> ArrayLike:
        return [*stage.describe(self.mat, self._other_mat, *_BOXES).tolist(), *_box_radii(stage)]

    def state_names(self, stage: Stage) -> Sequence[str]:
        radii = (f"{box}.radius" for box in _BOXES)
        return [*stage.description_names("goal_mat", "other_mat", *_BOXES), *radii]

    def advise(self, stage: Stage, pilot: Pilot) -> ArrayLike:
        hand, radii = stage.hand, np.add(_box_radii(stage), _CLEARANCE)
        here, goal = stage.position(stage.robot)[:2], stage.position(self.mat)[:2]
        twist = hand.cruise(*way_to(here, goal, _box_centers(stage), radii), pilot.dt)
        return np.concatenate([twist, self._posture])

    def failure(self, stage: Stage) -> str:
        if self._has_pushed(stage):
            return "pushed a box"
        if self._distance(stage, self.mat) < _ARRIVED:
            return "did not stop on the mat"
        if self._distance(stage, self._other_mat) < 2 * _ARRIVED:
            return "drove to the wrong mat"
        return "did not reach the mat"

    def _distance(self, stage: Stage, mat: str) -> float:
        return math.dist(stage.position(stage.robot).tolist()[:2], stage.position(mat).tolist()[:2])

    def _has_pushed(self, stage: Stage) -> bool:
        moves = map(math.dist, _box_centers(stage).tolist(), self._box_starts.tolist())
        return max(moves) >= _PUSHED


def _direction(bearing: float) -> Floats:
    return np.array([math.cos(bearing), math.sin(bearing)])


def _box_centers(stage: Stage) -> Floats:
    return np.array([stage.position(box)[:2] for box in _BOXES])


def _box_radii(stage: Stage) -> list[float]:
    return [math.hypot(*stage.geom(box).size.tolist()[:2]) for box in _BOXES]


def _scatter_boxes(stage: Stage, draws: Draws, start: Floats, ahead: float) -> Floats:
    """Put the boxes between the robot and the mats, and return their (3, 2) positions."""
    mats = [stage.position(mat)[:2] for mat in _MATS]

    def spots_at(polar: Floats) -> list[Floats]:
        return [start + distance * _direction(ahead + bearing) for distance, bearing in polar]

    def leaves_room(polar: Floats) -> bool:
        spots = spots_at(polar)
        gaps = [math.dist(spot, other) for k, spot in enumerate(spots) for other in spots[:k]]
        return min(gaps) > 0.6 and all(math.dist(spot, mat) > 0.8 for spot in spots for mat in mats)

    sector = UniformDistribution(name="box_spots", low=(0.85, -0.9), high=(1.7, 0.9))
    spots = spots_at(draws.sample(sector, len(_BOXES), until=leaves_room).value)
    for box, spot in zip(_BOXES, spots, strict=True):
        stage.resize(box, draws.uniform(f"{box}_scale", 0.75, 1.2))
        stage.set_mass(box, draws.uniform(f"{box}_mass", 1.0, 5.0, unit="kg"))
        heading = draws.uniform(f"{box}_heading", -math.pi, math.pi, unit="rad")
        stage.place(box, (*spot, 0), heading)
    return np.array(spots)

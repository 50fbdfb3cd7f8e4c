"""Arranging the table and the robot at it, and where things go so that the robot reaches them."""

import math
from abc import ABC, abstractmethod

import numpy as np

from robot_sim.distributions import Draws
from robot_sim.errors import UnsupportedError
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.arm_manipulator import ArmManipulator
from robot_sim.robots.manipulator import clamp
from robot_sim.robots.workplace import HIGH
from robot_sim.tasks.stage import Floats, Stage
from robot_sim.tasks.variety import vary_grip, vary_room

Spot = tuple[float, float]


class Layout(ABC):
    """Where the table, the robot and the things go. It has no state that changes."""

    size = 1.0
    """The factor for the things on the table."""

    def set_table(self, stage: Stage, draws: Draws, *objects: str) -> float:
        """Arrange the room, the table and the robot. Return the table's height."""
        vary_room(stage, draws)
        height = draws.uniform("table_height", 0.62, 0.8, unit="m")
        stage.place("table", (1.1, 0, height))
        friction = draws.uniform("table_friction", 0.4, 1.0)
        for body in ("table", *objects):
            stage.set_friction(body, friction)
        vary_grip(stage, draws)
        self.place_robot(stage, draws, height)
        return height

    @abstractmethod
    def place_robot(self, stage: Stage, draws: Draws, height: float) -> None: ...

    @abstractmethod
    def cube_and_can(self, draws: Draws) -> tuple[Spot, Spot]: ...

    @abstractmethod
    def cube_and_bowl(self, draws: Draws) -> tuple[Spot, Spot]: ...

    @abstractmethod
    def ahead(self, stage: Stage, point: Floats) -> float:
        """Return the heading in which the hand most easily comes to a point."""


class BeforeTable(Layout):
    """For a robot that drives. It stands on the floor, with its arm towards the table."""

    def place_robot(self, stage: Stage, draws: Draws, height: float) -> None:
        hand = stage.hand
        # A base that cannot go sideways drives along the table's edge, so it starts within reach.
        xs = (-0.05, 0.15) if hand.goes_sideways else (1.08 - hand.reach, 1.16 - hand.reach)
        stage.place_robot(
            x=draws.uniform("robot_x", *xs, unit="m"),
            y=draws.uniform("robot_y", -0.08, 0.16, unit="m"),
            heading=draws.uniform("robot_heading", -0.15, 0.15, unit="rad") - hand.arm_bearing,
            **hand.start_joints(
                height + draws.uniform("lift_above_table", 0.2, 0.3, unit="m"),
                draws.uniform("arm", 0.02, 0.12, unit="m"),
                draws.uniform("wrist_pitch", 0.6, 0.75, unit="rad"),
            ),
        )

    def cube_and_can(self, draws: Draws) -> tuple[Spot, Spot]:
        x = draws.uniform("cube_x", 0.86, 1.08, unit="m")
        y = draws.uniform("cube_y", -0.28, 0.2, unit="m")
        bearing = draws.uniform("can_bearing", -1.3, 1.3, unit="rad")
        return (x, y), _from((x, y), draws.uniform("can_distance", 0.2, 0.3, unit="m"), bearing)

    def cube_and_bowl(self, draws: Draws) -> tuple[Spot, Spot]:
        middle = draws.uniform("middle_y", -0.12, 0.04, unit="m")
        apart = _side(draws, "bowl_side") * draws.uniform("half_gap", 0.13, 0.19, unit="m")
        cube = draws.uniform("cube_x", 0.86, 1.08, unit="m"), middle - apart
        return cube, (draws.uniform("bowl_x", 0.92, 1.1, unit="m"), middle + apart)

    def ahead(self, stage: Stage, point: Floats) -> float:
        # The base keeps the heading that it has, unless the arm is turned far from the table.
        return clamp(wrap_angle(stage.hand.stance()[2] + stage.hand.arm_bearing), -0.3, 0.3)


class OnTable(Layout):
    """For a fixed arm. It stands at the table's edge, and the things lie on an arc about it."""

    def __init__(self, hand: ArmManipulator) -> None:
        if hand.workplace is None:
            raise UnsupportedError(
                f"{hand.robot.title} cannot work on the table. It needs a fixed base, and a hand "
                f"that points down at the level of that base, turns there and rises by {HIGH} m."
            )
        self._reach = hand.reach
        self._depth = min(0.8 * hand.workplace.depth, 0.16 * hand.reach, 0.07)
        self._base = min(0.85, 1.26 - hand.reach), 0.0
        self.size = min(hand.reach / 0.4, hand.widest / 0.078, 1)

    def place_robot(self, stage: Stage, draws: Draws, height: float) -> None:
        hand = stage.hand
        assert isinstance(hand, ArmManipulator)
        stage.place(stage.robot, (*self._base, height), -hand.arm_bearing)
        bearing = draws.uniform("hand_bearing", -0.15, 0.15, unit="rad")
        above = max(0.22 * self.size, HIGH) * draws.uniform("hand_height", 0.9, 1.1)
        spot = self._spot(draws, "hand", bearing)
        hand.start_at(np.array([*spot, height + above]), bearing)

    def cube_and_can(self, draws: Draws) -> tuple[Spot, Spot]:
        bearing = draws.uniform("cube_bearing", -0.5, 0.5, unit="rad")
        cube = self._spot(draws, "cube", bearing)
        # Outwards of the cube, so that the hand does not pass over it on its way there.
        aside = math.copysign(draws.uniform("can_bearing", 1.3, 1.7, unit="rad"), bearing)
        apart = max(self.size, 0.7)
        distance = draws.uniform("can_distance", 0.22 * apart, 0.3 * apart, unit="m")
        return cube, _from(cube, distance, aside)

    def cube_and_bowl(self, draws: Draws) -> tuple[Spot, Spot]:
        middle = draws.uniform("middle_bearing", -0.08, 0.08, unit="rad")
        half_gap = draws.uniform("half_gap", 0.15 * self.size, 0.19 * self.size, unit="m")
        apart = _side(draws, "bowl_side") * half_gap / self._reach
        return self._spot(draws, "cube", middle - apart), self._spot(draws, "bowl", middle + apart)

    def ahead(self, stage: Stage, point: Floats) -> float:
        return math.atan2(point[1] - self._base[1], point[0] - self._base[0])

    def _spot(self, draws: Draws, thing: str, bearing: float) -> Spot:
        ends = self._reach - self._depth, self._reach + max(self._depth, 1e-3)
        return _from(self._base, draws.uniform(f"{thing}_distance", *ends, unit="m"), bearing)


def layout_for(stage: Stage) -> Layout:
    return OnTable(stage.hand) if isinstance(stage.hand, ArmManipulator) else BeforeTable()


def _side(draws: Draws, name: str) -> int:
    return {"left": 1, "right": -1}[draws.choice(name, ["left", "right"])]


def _from(start: Spot, distance: float, bearing: float) -> Spot:
    return start[0] + distance * math.cos(bearing), start[1] + distance * math.sin(bearing)

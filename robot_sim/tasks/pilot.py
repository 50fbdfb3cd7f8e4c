"""Motions for experts: single actions from the present state, and streams of them for scripts."""

import functools
import math
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.errors import UnknownNameError
from robot_sim.planning.motion import Motion, MotionFailed
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.catalog import manipulator_of, space_of
from robot_sim.robots.manipulator import (
    Angles,
    Manipulator,
    Stance,
    clamp,
    rotation_of,
    turn_between,
)
from robot_sim.robots.profile import advance
from robot_sim.simulation.engine import Engine

Actions = Iterator[NDArray[np.float32]]
Planned = Generator[NDArray[np.float32], None, bool]
"""Actions, after which `yield from` gives whether the motion succeeded."""
Floats = NDArray[np.float64]

_BASE_ACCEL, _TURN_ACCEL = 0.25, 1.2  # of a script's commands, in m/s² and rad/s²
_PATIENCE = 4.0  # s without progress, after which a blocked motion ends


class Pilot:
    """Turns goals into the actions of a task's expert.

    `toward` returns one action, for `Task.advise`. The other methods are motions for `Task.expert`:
    each yields one action per frame and ends on arrival, so use them with `yield from`.

    `navigate_to`, `pick`, `place`, `move_handle` and `reach(avoid_obstacles=True)` are planned
    motions. Only they avoid obstacles. Their `yield from` gives whether they succeeded, and
    `failure` then holds the reason. Any other motion gives up after 4 s without progress.

    Positions are in metres in the world, and angles in radians.
    """

    def __init__(self, simulation: Engine, kinematics: Manipulator | None, fps: float) -> None:
        self._robot, self._given, self.dt = simulation.robot, kinematics, 1 / fps
        self.aim: tuple[Floats, Angles, float] | None = None
        """The point, angles and gap of the last `toward`."""
        self._advised_gap: float | None = None
        self.failure: str | None = None
        """Why the last planned motion, such as `navigate_to`, failed; None if it succeeded."""
        self.is_on_planned_path = False
        """Whether the last action was part of a planned motion."""

    def toward(
        self,
        point: ArrayLike,
        *,
        heading: float | None = None,
        pitch: float | None = None,
        roll: float | None = None,
        grip_mm: float | None = None,
        facing: float | None = None,
    ) -> Floats:
        """Return one action that moves the gripper towards a pose, from the present state alone.

        Whatever is None stays as it is now.

        Args:
            point: The (3,) goal for the middle of the finger pads.
            heading: The direction in which the gripper points, seen from above.
            pitch: The angle by which it points down.
            roll: The angle by which it is turned about its length.
            grip_mm: The gap between the fingertips in millimetres. 0 squeezes.
            facing: The heading of the base, if it drives.
        """
        hand, target = self._hand, checks.vector(point, "point", 3)
        stance = hand.stance()
        angles = (heading, pitch, roll)
        present = hand.angles_at(stance, hand.posture()) if None in angles else (0.0, 0.0, 0.0)
        gap = hand.gap() if grip_mm is None else checks.finite(grip_mm, "grip_mm") / 1000
        facing = stance[2] if facing is None else checks.finite(facing, "facing")
        self.aim = target, _filled(angles, present), gap
        self._advised_gap = gap
        vars(self).pop("_script", None)  # a later motion starts from where this leaves the robot
        return hand.toward(*self.aim, facing, self.dt)

    def reach(
        self,
        point: ArrayLike,
        *,
        heading: float | None = None,
        pitch: float | None = None,
        roll: float | None = None,
        grip_mm: float | None = None,
        facing: float | None = None,
        arm: float | None = None,
        within: float = 0.005,
        avoid_obstacles: bool = False,
    ) -> Planned:
        """Bring the gripper to a pose, and drive if need be.

        Whatever is None keeps the goal that the last motion gave it.

        Args:
            point: The (3,) goal for the middle of the finger pads.
            heading: The direction in which the gripper points, seen from above.
            pitch: The angle by which it points down.
            roll: The angle by which it is turned about its length.
            grip_mm: The gap between the fingertips in millimetres. 0 squeezes.
            facing: The heading of the base, if it drives.
            arm: The extension of a sliding arm on arrival. By default the base moves as little as
                it can.
            within: How near to the goal the motion ends. A large value rounds the corner into the
                next motion.
            avoid_obstacles: Whether to plan a path that touches nothing. The motion then ends at
                rest, whatever `within` is.

        Returns:
            The actions. Their `yield from` gives whether the gripper arrived.
        """
        hand, script = self._hand, self._script
        target, within = checks.vector(point, "point", 3), checks.positive(within, "within")
        x, y, turned = script.stance
        if facing is not None and hand.twist_size:
            turned = checks.finite(facing, "facing")
        angles = _filled((heading, pitch, roll), hand.angles_at((x, y, turned), script.goal))
        arm = None if arm is None else checks.finite(arm, "arm")
        if avoid_obstacles:
            stance, posture = hand.solve(target, angles, (x, y, turned), script.goal, arm)
            is_chosen = hand.twist_size and (facing is not None or arm is not None)
            chosen = np.append(stance, posture[: hand.grip]) if is_chosen else None
            return self._reach_around(target, angles, grip_mm, chosen)
        self._aim(grip_mm=grip_mm)
        script.stance, script.goal = hand.solve(target, angles, (x, y, turned), script.goal, arm)
        wanted = rotation_of(hand.angles_at(script.stance, script.goal))

        def remaining() -> Iterator[float]:
            while True:
                turn = math.hypot(*turn_between(hand.rotation(), wanted))
                turn = max(turn, abs(wrap_angle(turned - hand.stance()[2])))
                opening = script.gap - hand.gap()
                yield max(math.dist(hand.position(), target), turn / 6, opening / 2) / within

        return self._until(remaining())

    def move(self, **joints: float) -> Actions:
        """Move joints to positions.

        Args:
            **joints: The goals, by the joints' names in the action, such as `lift=0.9`. `grip_mm`
                is the gap between the fingertips of any robot, in millimetres.
        """
        hand, script = self._hand, self._script
        moved = self._aim(**joints)
        tolerances = np.array([pace.tolerance for pace in hand.paces])

        def remaining() -> Iterator[float]:
            while True:
                yield (np.abs(script.goal - hand.posture()) / tolerances)[moved].max(initial=0)

        return self._until(remaining())

    def grasp(self) -> Actions:
        """Close the fingers until they stop, and keep squeezing."""
        self._aim(grip_mm=0)
        first = before = self._hand.gap()
        for frame in range(round(_PATIENCE / self.dt)):
            yield self._script.next_action()
            gap = self._hand.gap()
            under_way = first - gap > 0.003 or frame * self.dt > 0.8
            if under_way and before - gap < 0.008 * self.dt:
                return
            before = gap

    def drive(
        self, x: float, y: float, facing: float | None = None, *, within: float = 0.01
    ) -> Actions:
        """Drive in a straight line, without avoiding obstacles.

        Args:
            x: The x of the base's goal.
            y: The y of the base's goal.
            facing: The final heading. The base turns to it on the way if it can.
            within: How near to the goal the motion ends.

        Raises:
            UnsupportedError: The robot does not drive.
        """
        hand, script = self._hand, self._script
        if not hand.twist_size:
            raise hand.cannot_drive()
        facing = script.stance[2] if facing is None else facing
        x, y, turned = checks.vector((x, y, facing), "(x, y, facing)", 3).tolist()
        script.stance, within = (x, y, turned), checks.positive(within, "within")

        def remaining() -> Iterator[float]:
            while True:
                *place, heading = hand.stance()
                yield max(math.dist((x, y), place), abs(wrap_angle(turned - heading)) / 6) / within

        return self._until(remaining())

    def navigate_to(
        self, x: float, y: float, theta: float | None = None, *, map: str = "true"
    ) -> Planned:
        """Drive to a place around all obstacles, as a client's `navigate_to` does.

        Args:
            x: The x of the base's goal.
            y: The y of the base's goal.
            theta: The final heading. By default any will do.
            map: "true" plans on the scene's geometry, and "lidar" on what the lidars have seen.
        """
        from robot_sim.planning.navigation.navigate import navigate

        return self._run(navigate(self._hand, self.dt, x, y, theta, map))

    def pick(self, body: str) -> Planned:
        """Grasp a free body and lift it, as a client's `pick` does."""
        from robot_sim.planning.manipulation.picking import pick

        return self._run(pick(self._hand, self.dt, body))

    def place(self, target: ArrayLike | str) -> Planned:
        """Put down what the gripper holds, as a client's `place` does.

        Args:
            target: A body to put it on or in. Or a site or a (3,) point, to put it on the surface
                below that.
        """
        from robot_sim.planning.manipulation.placing import place

        return self._run(place(self._hand, self.dt, target))

    def move_handle(self, site: str, position: float) -> Planned:
        """Open or shut a door or a drawer by its handle, and let go.

        Args:
            site: A site in the middle of the handle's bar, with x pointing out of the front and z
                along the bar.
            position: The goal of the joint that carries the handle, in radians or metres.

        Raises:
            UnsupportedError: The robot does not drive.
            InvalidValueError: The site's body does not have exactly one hinge or slide joint with a
                range, or the position is outside that range.
        """
        from robot_sim.planning.manipulation.handles import move_handle

        return self._run(move_handle(self._hand, self.dt, site, position))

    def wait(self, seconds: float) -> Actions:
        """Keep the goals of the last motion for so many simulated seconds."""
        for _ in range(math.ceil(checks.non_negative(seconds, "seconds") / self.dt)):
            yield self._script.next_action()

    @functools.cached_property
    def _hand(self) -> Manipulator:
        given = self._given
        return given if isinstance(given, Manipulator) else manipulator_of(self._robot)

    @functools.cached_property
    def _script(self) -> "_Script":
        return _Script(self._hand, self.dt, self._advised_gap)

    def _reach_around(
        self, point: Floats, angles: Angles, grip_mm: float | None, chosen: Floats | None
    ) -> Planned:
        """`chosen` is the base's stance and the arm's joints, if the caller has a preference."""
        from robot_sim.planning.manipulation.reaching import reach

        hand, space, gap = self._hand, space_of(self._robot), None
        if grip_mm is not None:
            gap = clamp(checks.finite(grip_mm, "grip_mm") / 1000, 0, hand.widest)
        space.tool = hand.pads(hand.gap() if gap is None else gap)
        pose = point, rotation_of(angles)
        return self._run(reach(hand, self.dt, space, *pose, use_base=True, gap=gap, wanted=chosen))

    def _run(self, motion: Motion) -> Planned:
        """Pass on a planned motion's actions, and return whether it succeeded."""
        self.failure, self.is_on_planned_path = None, True
        try:
            yield from motion
        except MotionFailed as failure:
            self.failure = str(failure)
        finally:
            self.is_on_planned_path = False
        # A later motion starts from where this one has left the robot, and with its grip.
        hand, script = self._hand, _Script(self._hand, self.dt, None)
        grip = float(np.asarray(self._robot.commanded())[hand.twist_size + hand.grip])
        script.keep_grip(grip)
        vars(self)["_script"] = script
        return self.failure is None

    def _aim(self, **joints: float | None) -> list[int]:
        """Set the goals of joints, and return their places in a posture."""
        hand, script, places = self._hand, self._script, []
        names = self._robot.action_space.names[hand.twist_size :]
        for name, value in joints.items():
            if name not in (*names, "grip_mm"):
                raise UnknownNameError.among("joint", name, dict.fromkeys((*names, "grip_mm")))
            if value is None:
                continue
            goal = checks.finite(value, name)
            if name == "grip_mm":
                script.gap = min(goal / 1000, hand.widest)
                goal = hand.grip_for(script.gap)
            places.append(hand.grip if name == "grip_mm" else names.index(name))
            script.goal[places[-1]] = goal
        script.goal = script.goal.clip(script.low, script.high)
        return places

    def _until(self, remaining: Iterator[float]) -> Planned:
        """Act until the remaining distance, in tolerances, is below one or stops shrinking."""
        least, stalled_for = math.inf, 0.0
        while (left := next(remaining)) > 1 and stalled_for < _PATIENCE:
            stalled_for += self.dt
            if left < least - 0.1:
                least, stalled_for = left, 0.0
            yield self._script.next_action()
        return left <= 1


class _Script:
    """The goals that a script has set, and the commands that move smoothly towards them."""

    def __init__(self, hand: Manipulator, dt: float, gap: float | None) -> None:
        self._hand, self._dt = hand, dt
        self.low, self.high = (
            each[hand.twist_size :].astype(float) for each in hand.robot.action_space[2:]
        )
        self.stance: Stance = hand.stance()
        self.goal: Floats = hand.posture().clip(self.low, self.high)
        self.gap = min(gap or 0.0, hand.widest)
        if gap is not None:  # a squeeze does not show in the posture
            self.goal[hand.grip] = hand.grip_for(self.gap)
        self._command, self._rates = self.goal.copy(), np.zeros(len(self.goal))
        self._twist = np.zeros(hand.twist_size)

    def keep_grip(self, command: float) -> None:
        self.goal[self._hand.grip] = self._command[self._hand.grip] = command

    def next_action(self) -> NDArray[np.float32]:
        for joint, (speed, accel, _) in enumerate(self._hand.paces):
            self._command[joint], self._rates[joint] = advance(
                self._command[joint], self._rates[joint], self.goal[joint], speed, accel, self._dt
            )
        if self._hand.twist_size:
            change = self._hand.steer(self.stance, self._dt) - self._twist
            change[:2] /= max(math.hypot(*change[:2]) / (_BASE_ACCEL * self._dt), 1)
            change[2] /= max(abs(change[2]) / (_TURN_ACCEL * self._dt), 1)
            self._twist += change
        joints = self._command.clip(self.low, self.high)
        return np.concatenate([self._twist, joints]).astype(np.float32)


def _filled(given: tuple[float | None, ...], otherwise: Angles) -> Angles:
    heading, pitch, roll = (
        default if value is None else checks.finite(value, name)
        for name, value, default in zip(("heading", "pitch", "roll"), given, otherwise, strict=True)
    )
    return heading, pitch, roll

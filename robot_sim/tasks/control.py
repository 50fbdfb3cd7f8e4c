"""The forms that an environment's actions can take, and how each becomes the robot's own."""

import math

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.errors import UnsupportedError
from robot_sim.robots.manipulator import angles_of, limited, rotation_of, turn_between
from robot_sim.tasks.actions import checked_action
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.stage import Floats

Action = NDArray[np.float32]

_SPEEDS = {"m": 0.5, "rad": 2.0}  # per second, by unit, for a robot that names none
_MAX_JOINT_LEAD = 0.35  # s of travel, by which a goal may be ahead of its joint
_HAND_SPEEDS = 0.3, 1.5  # m/s and rad/s
_MAX_HAND_LEAD = 0.15, 0.5  # m and rad, by which the hand's goal may be ahead of it


class JointControl:
    """The robot's own action, as it is."""

    def __init__(self, rollout: TaskRollout) -> None:
        self.rollout = rollout

    def bounds(self) -> tuple[Action, Action]:
        return self.rollout.robot.action_space[2:]

    def reset(self) -> None:
        """Prepare for a new episode."""

    def to_robot(self, action: ArrayLike) -> ArrayLike:
        return action

    def expert_action(self) -> Action:
        return self.rollout.expert_action()


class JointDeltaControl(JointControl):
    """Numbers from -1 to 1, which move each joint's goal by that share of a frame's travel.

    So 0 holds a position. Any other number of the robot's action, such as a velocity, is that share
    of its range.
    """

    def __init__(self, rollout: TaskRollout) -> None:
        super().__init__(rollout)
        stage, (names, units, low, high) = rollout.stage, rollout.robot.action_space
        if stage.has_hand:
            speeds = [0.0] * stage.hand.twist_size + [pace.speed for pace in stage.hand.paces]
        else:
            speeds = [_SPEEDS.get(unit, 0.0) for unit in units]
        self._is_position = np.array(speeds) > 0
        for index in np.flatnonzero(~self._is_position & ~np.isfinite(high - low)):
            raise UnsupportedError(f'"joint_delta" needs a ctrlrange on {names[index]!r}.')
        low, high = (np.where(self._is_position, 0.0, each) for each in (low, high))
        self._middles = (low + high) / 2
        self._steps = np.where(self._is_position, np.divide(speeds, rollout.fps), (high - low) / 2)
        self._max_leads = _MAX_JOINT_LEAD * np.array(speeds)
        if stage.has_hand:  # a squeeze is a goal far from where the fingers are
            self._max_leads[stage.hand.twist_size + stage.hand.grip] = math.inf

    def bounds(self) -> tuple[Action, Action]:
        return _unit_bounds(len(self._steps))

    def to_robot(self, action: ArrayLike) -> ArrayLike:
        shares = checked_action(action, "action", len(self._steps)).clip(-1, 1)
        goals, stage = self._origins() + shares * self._steps, self.rollout.stage
        if stage.has_hand:
            first, now = stage.hand.twist_size, stage.hand.posture()
            leads = self._max_leads[first:]
            goals[first:] = goals[first:].clip(now - leads, now + leads)
        return np.asarray(goals)

    def expert_action(self) -> Action:
        change = self.rollout.expert_action() - self._origins()
        return _shares(change / np.where(self._steps, self._steps, 1))

    def _origins(self) -> Floats:
        return np.where(self._is_position, self.rollout.robot.commanded(), self._middles)


class HandDeltaControl(JointControl):
    """Seven numbers from -1 to 1: shift and turn the hand's goal, then the gap, from shut to wide.

    Shifts and turns are along the axes that the base had at the start. A base that drives follows.
    """

    def __init__(self, rollout: TaskRollout) -> None:
        super().__init__(rollout)
        self._steps = np.repeat(_HAND_SPEEDS, 3) / rollout.fps
        self.reset()

    def bounds(self) -> tuple[Action, Action]:
        return _unit_bounds(7)

    def reset(self) -> None:
        hand = self.rollout.stage.hand
        self._point, self._rotation = hand.position(), hand.rotation()
        self._facing = hand.stance()[2]
        self._axes = rotation_of((self._facing, 0.0, 0.0))

    def to_robot(self, action: ArrayLike) -> ArrayLike:
        shares = checked_action(action, "action", 7).clip(-1, 1)
        hand, (shift, turn) = self.rollout.stage.hand, (shares[:6] * self._steps).reshape(2, 3)
        # The goal stays near the hand, so that it does not run away if it cannot be reached.
        here, rotation = hand.position(), hand.rotation()
        self._point = here + limited(self._point + self._axes @ shift - here, _MAX_HAND_LEAD[0])
        turned = _rotation(self._axes @ turn) @ self._rotation
        self._rotation = (
            _rotation(limited(turn_between(rotation, turned), _MAX_HAND_LEAD[1])) @ rotation
        )
        gap = hand.widest * (1 + float(shares[6])) / 2
        angles = angles_of(self._rotation)
        return hand.toward(self._point, angles, gap, self._facing, 1 / self.rollout.fps)

    def expert_action(self) -> Action:
        self.rollout.expert_action()
        if (aim := self.rollout.expert.pilot.aim) is None:
            raise UnsupportedError(
                'This expert does not steer the hand with pilot.toward, so it has no "ee_delta" '
                'action. Use "joint" or "joint_delta".'
            )
        point, angles, gap = aim
        changes = point - self._point, turn_between(self._rotation, rotation_of(angles))
        shift, turn = (np.array(changes) @ self._axes) / self._steps.reshape(2, 3)
        grip = 2 * gap / self.rollout.stage.hand.widest - 1
        return _shares(np.array([*limited(shift, 1), *limited(turn, 1), grip]))


CONTROLS = {"joint": JointControl, "joint_delta": JointDeltaControl, "ee_delta": HandDeltaControl}


def _unit_bounds(size: int) -> tuple[Action, Action]:
    return -np.ones(size, np.float32), np.ones(size, np.float32)


def _shares(values: Floats) -> Action:
    return values.clip(-1, 1).astype(np.float32)


def _rotation(turn: Floats) -> Floats:
    quat, matrix = np.array([1.0, 0, 0, 0]), np.empty(9)
    mujoco.mju_quatIntegrate(quat, turn, 1)
    mujoco.mju_quat2Mat(matrix, quat)
    return matrix.reshape(3, 3)

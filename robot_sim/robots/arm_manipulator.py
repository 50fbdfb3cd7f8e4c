"""The hand of any arm that has position servos, an end effector and a gripper."""

import math

import mujoco
import numpy as np

from robot_sim.errors import UnsupportedError
from robot_sim.robots.arm import Arm
from robot_sim.robots.articulated import AttachedRobot
from robot_sim.robots.jaws import measure_jaws
from robot_sim.robots.manipulator import (
    Angles,
    Manipulator,
    Pace,
    Stance,
    angles_of,
    clamp,
    limited,
    rotation_of,
    turn_between,
)
from robot_sim.robots.motors import Motor
from robot_sim.robots.robot import Floats
from robot_sim.robots.workplace import bearing_of, find_workplace, fit_hand

_GAIN = 6.0  # 1/s
_SPEED, _TURN_SPEED = 0.25, 1.5  # of the hand, in m/s and rad/s
_PACES = {"m": Pace(0.4, 2.0, 0.003), "rad": Pace(1.5, 5.0, 0.02), "": Pace(1.0, 4.0, 0.01)}
_NOISE = {"m": 0.03, "rad": 0.06, "": 0.03}  # per second
_GRIP_SECONDS = 0.4  # for the whole of its range
_FRICTION, _SAFETY = 1.2, 3.0


class ArmManipulator(Manipulator):
    cameras = "front", "wrist"
    grasp_pitch = math.pi / 2

    def __init__(self, robot: AttachedRobot) -> None:
        """The robot must be in its home pose."""
        super().__init__(robot)
        model, data, end = robot.model, robot.data, robot.require_end_effector()
        if not robot.has_part("gripper"):
            raise UnsupportedError(
                f"{robot.title} has no gripper. Name its actuator with RobotSpec(..., gripper=...)."
            )
        self._motors = list(robot.motors.values())
        for motor in self._motors:
            if motor.kind != "position" or motor.input_count != 1:
                raise UnsupportedError(
                    f"Moving the hand of {robot.title} takes position servos, and its actuator "
                    f"{motor.name!r} is not one."
                )
        self._gripper = gripper = robot.motors[robot.part_named("gripper")]
        if not math.isfinite(gripper.high - gripper.low):
            raise UnsupportedError(f"The gripper {gripper.name!r} needs a ctrlrange.")
        site = robot.parts.get("site", end)
        body = robot.parts.id("body", end) if site is None else model.site_bodyid[site]
        self._end = data.xpos[body] if site is None else data.site_xpos[site]
        jaws = measure_jaws(model, data, gripper, body)
        self._origin, self._frame = data.xpos[jaws.body], data.xmat[jaws.body].reshape(3, 3)
        self.hand_body, self.fingers, self.widest = jaws.body, jaws.sides, float(jaws.gaps[-1])
        self.grip = self._motors.index(gripper)
        self._driver = model.jnt_qposadr[jaws.joints[0]]
        self._sign = math.copysign(1, jaws.qpos[-1, self._driver] - jaws.qpos[0, self._driver])
        self._openings = self._sign * jaws.qpos[:, self._driver]
        self._shut = gripper.low if jaws.positions[0] < jaws.positions[-1] else gripper.high

        self._arm = arm = Arm(model, robot.parts, robot.root, self._motors, end, [gripper.name])
        self._places = [self._motors.index(motor) for motor in arm.motors]
        arm.hold_by(jaws.body, jaws.centers[len(jaws.gaps) // 2], jaws.axes)
        self.arm_bearing, self.span = bearing_of(arm, robot)
        self.workplace = find_workplace(arm, robot, jaws, self.arm_bearing, self.span)
        self._jaws = jaws._replace(axes=self.workplace.axes) if self.workplace else jaws
        self.reach = self.workplace.reach if self.workplace else self.span / 2
        self.paces = [_pace(motor, is_gripper=motor is gripper) for motor in self._motors]

        force = model.actuator_forcerange[gripper.index, 1] * abs(gripper.gear)
        force = force if model.actuator_forcelimited[gripper.index] else math.inf
        self._full_force_error = force / gripper.stiffness
        halfway = abs(self._position_for(self.widest / 2) - self._shut)
        leverage = np.ptp(jaws.positions) / np.ptp(jaws.gaps)
        squeeze = min(gripper.stiffness * halfway, force) * leverage
        self.payload = float(2 * _FRICTION * squeeze / 9.81 / _SAFETY)

    def end_effector(self) -> Floats:
        return np.asarray(self._end)

    def position(self) -> Floats:
        return np.asarray(self._origin + self._frame @ self._center())

    def rotation(self) -> Floats:
        return np.asarray(self._frame @ self._jaws.axes)

    def gap(self) -> float:
        return self._tabled(self._jaws.gaps)

    def posture(self) -> Floats:
        arm = self._standing()
        return self._inputs(arm.holding(), self._tabled(self._jaws.positions))

    def grip_for(self, gap: float) -> float:
        return self._gripper.input_for(self._position_for(gap))

    def pads(self, gap: float) -> tuple[Floats, Floats]:
        jaws = self._jaws
        return np.array([np.interp(gap, jaws.gaps, each) for each in jaws.centers.T]), jaws.axes

    def pose_fingers(self, data: mujoco.MjData, gap: float) -> None:
        jaws, joints = self._jaws, self.robot.model.jnt_qposadr
        for joint in jaws.joints:
            address = joints[joint]
            for each in range(address, address + len(data.joint(joint).qpos)):
                data.qpos[each] = np.interp(gap, jaws.gaps, jaws.qpos[:, each])

    def angles_at(self, stance: Stance, posture: Floats) -> Angles:
        _, quat = self._standing().place(self._values(posture))
        mujoco.mju_quat2Mat(rotation := np.empty(9), quat)
        return angles_of(rotation.reshape(3, 3))

    def solve(
        self,
        point: Floats,
        angles: Angles,
        stance: Stance,
        posture: Floats,
        arm: float | None = None,
    ) -> tuple[Stance, Floats]:
        if arm is not None:
            raise UnsupportedError(f"{self.robot.title} has no arm that slides out. Leave arm out.")
        chain, goal = self._standing(), posture.copy()
        fit_hand(chain, self._values(posture), point, angles)
        goal[self._places] = self._inputs(chain.holding(), 0)[self._places]
        return stance, goal

    def toward(self, point: Floats, angles: Angles, gap: float, facing: float, dt: float) -> Floats:
        arm, gain = self._standing(), min(_GAIN, 0.5 / dt)
        linear = limited(gain * (point - self.position()), _SPEED)
        angular = limited(gain * turn_between(self.rotation(), rotation_of(angles)), _TURN_SPEED)
        rates = arm.velocities(linear, angular)
        steps = [rates[motor.name] * (motor.lead + motor.lag + dt) for motor in arm.motors]
        # A stiff gripper would slam shut, so its goal leads it by just enough for its full force.
        gripper, now = self._gripper, self._tabled(self._jaws.positions)
        most = max((gripper.high - gripper.low) * dt / _GRIP_SECONDS, self._full_force_error)
        grip = clamp(self._position_for(gap), now - most, now + most)
        return self._inputs(arm.holding() + steps, grip)

    def noise(self, dt: float) -> Floats:
        # An expert's action starts from where the joints are, so noise on it acts as a velocity.
        spread = [_NOISE[m.unit] * (m.lead + m.lag + dt) * abs(m.slope) for m in self._motors]
        gripper = self._gripper
        spread[self.grip] = 0.015 * (gripper.high - gripper.low) * abs(gripper.slope)
        return np.array(spread)

    def start_at(self, point: Floats, heading: float) -> None:
        """Put the hand there at once, open and pointing down. It must have a `workplace`."""
        assert self.workplace is not None
        arm, model = self._standing(), self.robot.model
        fit_hand(arm, self.workplace.values, point, (heading, self.grasp_pitch, 0.0))
        for name, joint in self.robot.parts.prefixed("joint").items():
            if model.jnt_type[joint] >= int(mujoco.mjtJoint.mjJNT_SLIDE):
                qpos = self._jaws.qpos[-1] if joint in self._jaws.joints else arm.posed.qpos
                ends = model.jnt_range[joint] if model.jnt_limited[joint] else (None, None)
                self.robot.set_joint_position(name, np.clip(qpos[model.jnt_qposadr[joint]], *ends))

    def _standing(self) -> Arm:
        self._arm.hold_by(self.hand_body, self._center(), self._jaws.axes)
        self._arm.stand_as(self.robot.data)
        return self._arm

    def _tabled(self, column: Floats) -> float:
        """Return a column of the jaws' table at the present opening."""
        opening = self._sign * self.robot.data.qpos[self._driver]
        return float(np.interp(opening, self._openings, column))

    def _center(self) -> Floats:
        return np.array([self._tabled(column) for column in self._jaws.centers.T])

    def _position_for(self, gap: float) -> float:
        if gap <= 0:
            return self._shut
        return float(np.interp(gap, self._jaws.gaps, self._jaws.positions))

    def _values(self, posture: Floats) -> Floats:
        return np.array([self._motors[at].quantity_at(posture[at]) for at in self._places])

    def _inputs(self, values: Floats, grip: float) -> Floats:
        """Return the action for the arm's motors and the gripper. Others keep their commands."""
        action = np.array(self.robot.commanded(), float)
        for place, value in zip([*self._places, self.grip], [*values, grip], strict=True):
            action[place] = self._motors[place].input_for(value)
        return action


def _pace(motor: Motor, *, is_gripper: bool) -> Pace:
    pace, size = _PACES[motor.unit], motor.high - motor.low
    if is_gripper:
        pace = Pace(size / _GRIP_SECONDS / 2, 3 * size / _GRIP_SECONDS, size / 25)
    return Pace(*(abs(motor.slope) * each for each in pace))

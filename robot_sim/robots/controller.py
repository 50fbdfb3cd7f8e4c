"""Stretch 4's on-board controller: the component that runs its servos, base and guards."""

import math
from typing import Any

import mujoco
import numpy as np

from robot_sim.robots import description as robot
from robot_sim.robots.description import Tool
from robot_sim.robots.omnibase import OmniBase, Pose, freewheel
from robot_sim.robots.servo import Servo
from robot_sim.robots.status import bits, tilt_of

_MOVING = 0.01  # m/s or rad/s
# A quaternion's x² + y² at these tilts.
_TRIP_LEAN = math.sin(robot.OVERTILT_TRIP / 2) ** 2
_RELEASE_LEAN = math.sin(robot.OVERTILT_RELEASE / 2) ** 2


class StretchController:
    """Runs at about 100 Hz. Commands go to `servos` and `base`."""

    def __init__(self, model: mujoco.MjModel, tool: Tool) -> None:
        self._timestep = float(model.opt.timestep)
        self.period = max(round(1 / robot.CONTROL_HZ / self._timestep), 1)
        self.tool = tool
        self._joints = (*robot.ARM_JOINTS, *tool.fingers)
        self._actuators = [model.actuator(joint.name).id for joint in self._joints]
        self._weights = [float(model.actuator_biasprm[each, 0]) for each in self._actuators]
        self._addresses = [
            [(int(j.qposadr[0]), int(j.dofadr[0])) for j in map(model.joint, joint.model_joints)]
            for joint in self._joints
        ]
        self._inputs, self._outputs = (
            model.actuator_ctrladr.tolist(),
            model.actuator_outadr.tolist(),
        )
        wheels = [model.actuator(name).id for name in robot.WHEEL_BEARINGS]
        self._wheel_inputs = [self._inputs[wheel] for wheel in wheels]
        self._wheel_outputs = [self._outputs[wheel] for wheel in wheels]
        self._is_robot = model.body_rootid[model.geom_bodyid] == model.body(robot.ROOT_BODY).id

    def reset(self, data: mujoco.MjData) -> None:
        # Memory views, because single numbers go in and out of them faster than of arrays.
        self._data, self._ctrl = data, data.ctrl.data
        self._root = data.joint(robot.ROOT_BODY).qpos.data
        self._root_velocity = data.joint(robot.ROOT_BODY).qvel.data
        self._lengths, self._speeds = data.actuator_length.data, data.actuator_velocity.data
        self._forces = data.actuator_force.data
        dt = self.period * self._timestep
        self.servos = {
            joint.name: Servo(joint, dt, robot.POSES["home"].get(joint.name, 0.0))
            for joint in self._joints
        }
        self._wiring = [
            (servo, self._outputs[actuator], self._inputs[actuator], weight)
            for servo, actuator, weight in zip(
                self.servos.values(), self._actuators, self._weights, strict=True
            )
        ]
        self.base = OmniBase(dt)
        self.patience = robot.GUARD_PATIENCE["default"]
        self.in_overtilt = False

    def update(self, data: mujoco.MjData) -> None:
        root, ctrl, patience = self._root, self._ctrl, self.patience
        lengths, speeds, forces = self._lengths, self._speeds, self._forces
        lean = root[4] * root[4] + root[5] * root[5]
        if (lean > (_RELEASE_LEAN if self.in_overtilt else _TRIP_LEAN)) != self.in_overtilt:
            self._toggle_overtilt()
        for servo, out, index, weight in self._wiring:
            if servo.now.busy:
                ctrl[index] = servo.update(
                    lengths[out], speeds[out], forces[out] - weight, patience
                )
        base, (a, b, c) = self.base, self._wheel_outputs
        rolling = speeds[a], speeds[b], speeds[c]
        if self.in_overtilt:
            drive = freewheel(rolling)
        else:
            if base.now.active:
                base.steer(self.base_pose())
            drive = base.update(rolling, (forces[a], forces[b], forces[c]), patience)
        # Each wheel's drive is followed by the motor that turns its visible hub.
        a, b, c = self._wheel_inputs
        ctrl[a], ctrl[b], ctrl[c] = drive
        ctrl[a + 1], ctrl[b + 1], ctrl[c + 1] = rolling

    def get_state(self) -> dict[str, Any]:
        return {
            "servos": {name: servo.get_state() for name, servo in self.servos.items()},
            "base": self.base.get_state(),
            "overtilt": self.in_overtilt,
            "patience": self.patience,
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for name, servo in self.servos.items():
            servo.set_state(state["servos"][name])
        self.base.set_state(state["base"])
        self.in_overtilt, self.patience = state["overtilt"], state["patience"]

    def base_pose(self) -> Pose:
        return _planar(self._root.tolist())

    def status_row(self) -> list[float]:
        """Return the present status, laid out as `robots.status` describes."""
        row = self._joint_readings()
        moving = [
            s.is_moving() or abs(v) > _MOVING
            for s, v in zip(self.servos.values(), row[1::3], strict=True)
        ]
        guarded = [servo.now.blocked != 0 for servo in self.servos.values()]
        to_opening = robot.GRIPPER_OPEN / self.tool.finger_open / 2
        left, right = row[-6:-3], row[-3:]
        row += [(left[0] + right[0]) * to_opening, (left[1] + right[1]) * to_opening]
        row.append((left[2] + right[2]) * math.copysign(0.5, to_opening))
        moving.append(moving[-1] or moving[-2])
        guarded.append(guarded[-1] or guarded[-2])

        root, base = self._root.tolist(), self.base.now
        pose = _planar(root)
        vx, vy, _, _, _, omega = self._root_velocity.tolist()
        cos, sin = math.cos(pose[2]), math.sin(pose[2])
        twist = (cos * vx + sin * vy, cos * vy - sin * vx, omega)
        translating = base.active and base.mode == "translate"
        active = [translating and axis for axis in base.axes]
        active.append(base.active and base.mode == "rotate")
        for axis in range(3):
            asked = active[axis] if base.active else bool(base.wanted[axis] or base.twist[axis])
            moving.append(asked or abs(twist[axis]) > _MOVING)
        guarded += [base.blocked is not None] * 3
        events = base.trips + sum(servo.now.trips for servo in self.servos.values())
        flags = bits([*active, self._is_self_colliding(), self.in_overtilt])
        row += [*pose, *twist, tilt_of(root[3:]), events, bits(moving), bits(guarded), flags]
        row.append(self._timestep)
        return row

    def _joint_readings(self) -> list[float]:
        """Return position, velocity and effort of each servo, one after another."""
        qpos, qvel, forces = self._data.qpos.data, self._data.qvel.data, self._forces
        row: list[float] = []
        for (servo, out, _, _), addresses in zip(self._wiring, self._addresses, strict=True):
            length = speed = 0.0
            for position, dof in addresses:
                length += qpos[position]
                speed += qvel[dof]
            row += length - servo.joint.offset, speed, forces[out]
        return row

    def _toggle_overtilt(self) -> None:
        self.in_overtilt = not self.in_overtilt
        if self.in_overtilt:
            self.base.abandon()
            for name in ("lift", "arm"):
                self.servos[name].hold(self.servos[name].now.setpoint)

    def _is_self_colliding(self) -> bool:
        geoms = self._data.contact.geom
        ours = self._is_robot[geoms]
        both = ours[:, 0] & ours[:, 1]
        # A flex's side of a contact has the geom -1.
        return bool(np.count_nonzero(both)) and bool((geoms[both] >= 0).all(axis=1).any())


def _planar(root: list[float]) -> Pose:
    x, y, _, qw, qx, qy, qz = root
    return x, y, math.atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))

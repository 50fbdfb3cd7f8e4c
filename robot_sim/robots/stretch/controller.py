"""Stretch's on-board controller: the component that runs its servos, base and guards."""

import math
import operator
from typing import Any

import mujoco
import numpy as np

from robot_sim.core.parts import Parts
from robot_sim.robots.robot import CONTROL_HZ, MOVING
from robot_sim.robots.stretch import description
from robot_sim.robots.stretch.base import Base, Pose, freewheel
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.footing import Footing
from robot_sim.robots.stretch.odometry import Odometry
from robot_sim.robots.stretch.servo import Servo
from robot_sim.robots.stretch.status import JOINTS, OUTCOMES, Summary, digits, tilt_of

_CODES = {outcome: code for code, outcome in enumerate(OUTCOMES)}
_GRIPPER = slice(3 * JOINTS.index("gripper"), 3 * JOINTS.index("gripper") + 3)
# A quaternion's x² + y² at these tilts.
_TRIP_LEAN = math.sin(description.OVERTILT_TRIP / 2) ** 2
_RELEASE_LEAN = math.sin(description.OVERTILT_RELEASE / 2) ** 2


class StretchController:
    """Runs at about 100 Hz. Commands go to `servos` and `base`."""

    def __init__(
        self, model: mujoco.MjModel, robot: Description, odometry_error: float, seed: int
    ) -> None:
        parts = Parts(model, robot.instance)
        self._timestep = float(model.opt.timestep)
        self.period = max(round(1 / CONTROL_HZ / self._timestep), 1)
        self._robot, self._joints = robot, robot.joints
        self._root_joint = parts.id("joint", robot.name)
        self._actuators = [parts.id("actuator", joint.name) for joint in self._joints]
        self._weights = [float(model.actuator_biasprm[each, 0]) for each in self._actuators]
        self._addresses = [
            [(int(j.qposadr[0]), int(j.dofadr[0])) for j in joints]
            for joints in ([parts.find("joint", n) for n in j.model_joints] for j in self._joints)
        ]
        self._inputs, self._outputs = (
            model.actuator_ctrladr.tolist(),
            model.actuator_outadr.tolist(),
        )
        wheels = [parts.id("actuator", name) for name in robot.drive.wheels]
        self._wheel_inputs = [self._inputs[wheel] for wheel in wheels]
        self._of_wheels = operator.itemgetter(*(self._outputs[wheel] for wheel in wheels))
        self._is_robot = model.body_rootid[model.geom_bodyid] == parts.id("body", robot.name)
        roll = robot.arm[-1]
        self._roll_stops = (
            parts.find("joint", *roll.model_joints).range,
            model.actuator_ctrlrange[self._inputs[parts.id("actuator", roll.name)]],
        )
        self._overtravel = 0.0
        self._places = [3 * JOINTS.index(joint.name) for joint in self._joints]
        self.odometry = Odometry(
            robot, self.base_pose, self.period * self._timestep, odometry_error, seed
        )
        fingers = [parts.find("joint", each.model_joints[0]) for each in robot.tool.fingers]
        self._is_finger = np.isin(model.geom_bodyid, [each.bodyid[0] for each in fingers])

    def reset(self, data: mujoco.MjData) -> None:
        # Memory views, because single numbers go in and out of them faster than of arrays.
        self._data, self._ctrl = data, data.ctrl.data
        self._root = data.joint(self._root_joint).qpos.data
        self._root_velocity = data.joint(self._root_joint).qvel.data
        self._lengths, self._speeds = data.actuator_length.data, data.actuator_velocity.data
        self._qpos, self._qvel, self._forces = (
            data.qpos.data,
            data.qvel.data,
            data.actuator_force.data,
        )
        dt = self.period * self._timestep
        self.servos = {
            joint.name: Servo(joint, dt, description.POSES["home"].get(joint.name, 0.0))
            for joint in self._joints
        }
        self._wiring = [
            (servo, self._outputs[actuator], self._inputs[actuator], weight)
            for servo, actuator, weight in zip(
                self.servos.values(), self._actuators, self._weights, strict=True
            )
        ]
        outputs = [self._outputs[actuator] for actuator in self._actuators]
        self._gauges = list(
            zip(self.servos.values(), outputs, self._addresses, self._places, strict=True)
        )
        self.base = Base(self._robot.drive, dt, Footing(data, self._robot))
        self.patience = description.GUARD_PATIENCE["default"]
        self.in_overtilt = False
        self._base_under_way, self._base_outcome = False, ""
        self.odometry.restart()
        self._place_roll_stop()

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
        if self._overtravel:
            roll = self.servos["wrist_roll"]
            if min(roll.now.setpoint, roll.now.goal) >= roll.joint.low:
                roll.now.overtravel = 0.0
                self._place_roll_stop()
        base, rolling = self.base, self._of_wheels(speeds)
        if self.in_overtilt:
            drive = freewheel(rolling)
        else:
            if base.now.active:
                base.steer(self.base_pose())
            drive = base.update(rolling, self._of_wheels(forces), patience)
        if self._base_under_way and (now := base.now).wanted == (0, 0, 0) and not now.active:
            self.end_base_move("blocked" if now.blocked else "arrived")
        self.odometry.advance(rolling)
        # Each wheel's drive is followed by the motor that turns its visible hub.
        for index, speed, hub in zip(self._wheel_inputs, drive, rolling, strict=True):
            ctrl[index], ctrl[index + 1] = speed, hub

    def get_state(self) -> dict[str, Any]:
        return {
            "servos": {name: servo.get_state() for name, servo in self.servos.items()},
            "base": self.base.get_state(),
            "overtilt": self.in_overtilt,
            "patience": self.patience,
            "base_move": [self._base_under_way, self._base_outcome],
            "odometry": self.odometry.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for name, servo in self.servos.items():
            servo.set_state(state["servos"][name])
        self.base.set_state(state["base"])
        self.in_overtilt, self.patience = state["overtilt"], state["patience"]
        self._base_under_way, self._base_outcome = state.get(
            "base_move", (self.base.now.active, "")
        )
        self.odometry.set_state(state.get("odometry", {}))
        self._place_roll_stop()

    def begin_base_move(self) -> None:
        self.end_base_move("replaced")
        self._base_under_way = True

    def end_base_move(self, outcome: str) -> None:
        if self._base_under_way:
            self._base_under_way, self._base_outcome = False, outcome

    def base_pose(self) -> Pose:
        return _planar(self._root.tolist())

    def status_row(self) -> list[float]:
        """Return the present status, as `StretchFormat` reads it."""
        qpos, qvel, forces = self._qpos, self._qvel, self._forces
        row, moving, guarded, outcomes = [0.0] * (3 * len(JOINTS)), [], [], []
        events = self.base.now.trips
        for servo, out, addresses, at in self._gauges:
            now, position, speed = servo.now, -servo.joint.offset, 0.0
            for address, dof in addresses:
                position += qpos[address]
                speed += qvel[dof]
            row[at], row[at + 1], row[at + 2] = position, speed, forces[out]
            moving.append(abs(speed) > MOVING or servo.is_moving())
            guarded.append(now.blocked != 0)
            outcomes.append(_CODES[servo.outcome(position) if now.busy else now.outcome])
            events += now.trips
        to_opening = 1 / self._robot.tool.scale / 2
        left, right = self._places[-2:]
        position, speed, effort = map(operator.add, row[left : left + 3], row[right : right + 3])
        row[_GRIPPER] = (
            position * to_opening,
            speed * to_opening,
            effort * math.copysign(0.5, to_opening),
        )
        moving.append(moving[-1] or moving[-2])
        guarded.append(guarded[-1] or guarded[-2])
        outcomes += max(outcomes[-2:]), _CODES[self._base_outcome]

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
            moving.append(asked or abs(twist[axis]) > MOVING)
        guarded += [base.blocked is not None] * len(self._wheel_inputs)
        flags = digits([*active, self._is_self_colliding(), self.in_overtilt])
        sets = digits(moving), digits(guarded), digits(outcomes, len(OUTCOMES))
        return [*row, *Summary(*pose, *twist, tilt_of(root[3:]), events, flags, *sets)]

    def _place_roll_stop(self) -> None:
        roll = self.servos["wrist_roll"]
        if self._overtravel != roll.now.overtravel:
            self._overtravel = roll.now.overtravel
            for stops in self._roll_stops:
                stops[0] = roll.joint.low - self._overtravel

    def _toggle_overtilt(self) -> None:
        self.in_overtilt = not self.in_overtilt
        if self.in_overtilt:
            self.base.abandon()
            self.end_base_move("tilted")
            for name in ("lift", "arm"):
                self.servos[name].end_move("tilted")
                self.servos[name].hold(self.servos[name].now.setpoint)

    def _is_self_colliding(self) -> bool:
        geoms = self._data.contact.geom
        ours = self._is_robot[geoms]
        both = ours[:, 0] & ours[:, 1]
        if not np.count_nonzero(both):
            return False
        # A flex's side of a contact has the geom -1, and fingers are meant to meet.
        pairs = geoms[both]
        return bool(((pairs >= 0).all(axis=1) & ~self._is_finger[pairs].all(axis=1)).any())


def _planar(root: list[float]) -> Pose:
    x, y, _, qw, qx, qy, qz = root
    return x, y, math.atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))

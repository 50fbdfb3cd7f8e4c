"""Stretch's on-board controller: the component that runs its servos, base and guards."""

import math
from typing import Annotated, Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.components import ACT, UPDATE, Controller
from robot_sim.core.orbits import is_in_orbit
from robot_sim.core.parts import Parts
from robot_sim.kernels.engine import address_of
from robot_sim.kernels.routines import Routine, routine
from robot_sim.kernels.structs import Pointer, Struct, compiled, struct
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import Twist
from robot_sim.robots.robot import CONTROL_HZ, MOVING
from robot_sim.robots.stretch import description, features
from robot_sim.robots.stretch.base import AT_REST, ROTATE, TRANSLATE, Base, Pose
from robot_sim.robots.stretch.description import FINGERS, Description
from robot_sim.robots.stretch.features import Jaws
from robot_sim.robots.stretch.odometry import Odometry
from robot_sim.robots.stretch.servo import Servo
from robot_sim.robots.stretch.status import (
    ARRIVED,
    BLOCKED,
    JOINTS,
    NO_OUTCOME,
    OUTCOMES,
    REPLACED,
    SUMMARY,
    TILTED,
    StretchFormat,
    tilt_of,
)

_SUMMARISE = 2
_GRIPPER = 3 * JOINTS.index("gripper")
_RADIX = len(OUTCOMES)
_MAX_SERVOS, _MAX_LINKS = len(JOINTS) - 1, 4
# A quaternion's x² + y² at these tilts.
_TRIP_LEAN = math.sin(description.OVERTILT_TRIP / 2) ** 2
_RELEASE_LEAN = math.sin(description.OVERTILT_RELEASE / 2) ** 2


@struct
class _Axis(Struct):
    """A servo, with its indices in MuJoCo's arrays, in a status row and in an action."""

    servo: Servo
    actuator: int
    input: int
    output: int
    weight: float
    """The force with which its actuator carries gravity."""
    joint_count: int
    joints: Annotated[Pointer[int], _MAX_LINKS]
    place: int
    """Its index in a status row."""
    column: int
    """Its index in an action."""
    is_finger: bool
    stops_in_tilt: bool


@struct
class StretchController(Controller):
    """Runs at about 100 Hz. Commands go to `servos` and `base`."""

    axis_count: int
    axes: Annotated[Pointer[_Axis], _MAX_SERVOS]
    """The wrist's roll and the two fingers come last."""
    base: Base
    odometry: Odometry
    jaws: Jaws
    guard_scale: float
    """The factor on the guards' thresholds, which the contact sensitivity sets."""
    can_tip: bool
    """In orbit no way is up, so the guard against tipping over is off."""
    in_overtilt: bool
    base_under_way: bool
    base_outcome: int
    root: int
    """The free joint's place in `qpos`."""
    row: Annotated[Pointer[float], StretchFormat.size]

    def __init__(
        self, model: mujoco.MjModel, robot: Description, odometry_error: float, seed: int
    ) -> None:
        period = max(round(1 / CONTROL_HZ / model.opt.timestep), 1)
        super().__init__(period=period, m=address_of(model), axis_count=len(robot.joints))
        parts, dt = Parts(model, robot.instance), period * model.opt.timestep
        self._model, names = model, features.feature_names(robot)
        self.servos: dict[str, Servo] = {}
        for index, joint in enumerate(robot.joints):
            axis = self.axes[index]
            self.servos[joint.name] = axis.servo
            self.servos[joint.name].describe(joint, dt)
            axis.actuator = motor = parts.id("actuator", joint.name)
            axis.input, axis.output = model.actuator_ctrladr[motor], model.actuator_outadr[motor]
            axis.weight = model.actuator_biasprm[motor, 0]
            axis.joint_count = len(joint.model_joints)
            for link, name in enumerate(joint.model_joints):
                axis.joints[link] = parts.id("joint", name)
            axis.is_finger = joint.name in FINGERS
            axis.stops_in_tilt = joint.name in ("lift", "arm")
            axis.place = 3 * JOINTS.index(joint.name)
            axis.column = names.index("grip_mm" if axis.is_finger else joint.name)
        self.base.describe(model, robot, dt)
        self.odometry.describe(robot, dt, odometry_error, seed)
        self.jaws, self.root = Jaws.of(robot.tool), parts.find("joint", robot.name).qposadr[0]
        self.can_tip = not is_in_orbit(model)
        self.expect_orders(len(names))
        self._row: Any = self.row
        self._run, self._has_moved_stop = _run.bound(self), False

    @property
    def routine(self) -> Routine:
        return _run

    def reset(self, data: mujoco.MjData) -> None:
        self._data, self._qpos, self.d = data, data.qpos.data, address_of(data)
        for name, servo in self.servos.items():
            servo.rest_at(description.POSES["home"].get(name, 0.0))
        self.base.abandon()
        self.base.trips, self.base.is_blocked = 0, False
        self.guard_scale, self.base_outcome = description.GUARD_PATIENCE["default"], NO_OUTCOME
        self.in_overtilt = self.base_under_way = self.odometry.has_begun = False
        self._place_roll_stop()

    def do(self, job: int) -> None:
        self.job = job
        self._run()

    def get_state(self) -> dict[str, Any]:
        return {
            "servos": {name: servo.get_state() for name, servo in self.servos.items()},
            "base": self.base.get_state(),
            "overtilt": self.in_overtilt,
            "patience": self.guard_scale,
            "base_move": [self.base_under_way, OUTCOMES[self.base_outcome]],
            "odometry": self.odometry.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for name, servo in self.servos.items():
            servo.set_state(state["servos"][name])
        self.base.set_state(state["base"])
        self.in_overtilt, self.guard_scale = state["overtilt"], state["patience"]
        self.base_under_way, outcome = state.get("base_move", (self.base.active, ""))
        self.base_outcome = OUTCOMES.index(outcome)
        self.odometry.set_state(state.get("odometry", {}))
        self._place_roll_stop()

    def status_row(self) -> NDArray[np.float64]:
        """Return the present status, as `StretchFormat` reads it. The next call overwrites it."""
        self.do(_SUMMARISE)
        return np.frombuffer(self._row)

    def base_pose(self) -> Pose:
        return _planar(self._qpos, self.root)

    def odometry_pose(self) -> Pose:
        if not self.odometry.has_begun:
            return self.base_pose()
        x, y, heading = self.odometry.pose
        return x, y, wrap_angle(heading)

    def granted_twist(self, vx: float, vy: float, omega: float) -> Twist:
        """Return the velocity nearest to this that the base drives at."""
        base = self.base
        most, max_turn = base.linear_limits.default[0], base.angular_limits.default[0]
        vy = vy if base.goes_sideways else 0.0
        scale = most / max(abs(vx), abs(vy), most)  # keeps the direction
        return vx * scale, vy * scale, min(max(omega, -max_turn), max_turn)

    def set_base_velocity(self, twist: Twist, accel: float, turn_accel: float) -> int:
        """Return `TILTED` or `BLOCKED` if it is refused, or else `NO_OUTCOME`."""
        if twist == AT_REST:
            self.base.set_velocity(twist, accel, turn_accel)
            self.end_base_move(REPLACED)
            return NO_OUTCOME
        is_taken = not self.in_overtilt and self.base.set_velocity(twist, accel, turn_accel)
        return self.begin_base_move(is_taken)

    def begin_base_move(self, is_taken: bool) -> int:
        """Note whether the base accepted a command. Return why not, or else `NO_OUTCOME`."""
        self.end_base_move(REPLACED)
        self.base_under_way = is_taken
        if is_taken:
            return NO_OUTCOME
        self.base_outcome = TILTED if self.in_overtilt else BLOCKED
        return self.base_outcome

    def end_base_move(self, outcome: int) -> None:
        if self.base_under_way:
            self.base_under_way, self.base_outcome = False, outcome

    def _place_roll_stop(self) -> None:
        axis, model = self.axes[self.axis_count - 3], self._model
        stops = model.jnt_range[axis.joints[0]], model.actuator_ctrlrange[axis.input]
        if axis.servo.overtravel or self._has_moved_stop:
            for each in stops:
                each[0] = axis.servo.low - axis.servo.overtravel
        self._has_moved_stop = bool(axis.servo.overtravel)

    # The rest runs only compiled.

    def tick(self) -> None:
        m, d, base = self.m, self.d, self.base
        lean = d.qpos[self.root + 4] ** 2 + d.qpos[self.root + 5] ** 2 if self.can_tip else 0.0
        if (lean > (_RELEASE_LEAN if self.in_overtilt else _TRIP_LEAN)) != self.in_overtilt:
            self._toggle_overtilt()
        for index in range(self.axis_count):
            axis = self.axes[index]
            if axis.servo.busy:
                length, speed = d.actuator_length[axis.output], d.actuator_velocity[axis.output]
                effort = d.actuator_force[axis.output] - axis.weight
                d.ctrl[axis.input] = axis.servo.update(length, speed, effort, self.guard_scale)
        axis = self.axes[self.axis_count - 3]
        roll = axis.servo
        if roll.overtravel and min(roll.setpoint, roll.goal) >= roll.low and not self.is_clone:
            roll.overtravel = 0.0
            m.jnt_range[2 * axis.joints[0]] = m.actuator_ctrlrange[2 * axis.input] = roll.low
        pose = _planar(d.qpos, self.root)
        if self.in_overtilt:
            base.coast(d, False)
        else:
            if base.active:
                base.steer(pose)
            base.update(m, d, self.guard_scale)
        if base.wanted == AT_REST and not base.active:
            self.end_base_move(BLOCKED if base.is_blocked else ARRIVED)
        self.odometry.advance(d, base, pose)
        # Each wheel's drive is followed by the motor that turns its visible hub.
        for index in range(base.wheel_count):
            wheel = base.wheels[index]
            d.ctrl[wheel.input + 1] = d.actuator_velocity[wheel.output]

    def take_orders(self) -> None:
        orders = self.orders
        for index in range(self.axis_count):
            axis = self.axes[index]
            goal = orders[axis.column]
            if axis.is_finger:
                goal = self.jaws.opening_for(goal) * self.jaws.scale
            if axis.stops_in_tilt and self.in_overtilt:
                axis.servo.outcome = TILTED
            else:
                axis.servo.move_to(goal, 0.0, 0.0)
        self.set_base_velocity(self.granted_twist(orders[0], orders[1], orders[2]), 0.0, 0.0)

    def summarise(self) -> None:
        """Write a status row. Flags and outcomes are packed as digits, the lowest first."""
        m, d, row, base, count = self.m, self.d, self.row, self.base, self.axis_count
        events, moving, guarded, outcomes, digit, of_fingers = base.trips, 0, 0, 0, 1, NO_OUTCOME
        for index in range(count):
            axis = self.axes[index]
            servo, position, speed = axis.servo, -axis.servo.offset, 0.0
            for link in range(axis.joint_count):
                position += d.qpos[m.jnt_qposadr[axis.joints[link]]]
                speed += d.qvel[m.jnt_dofadr[axis.joints[link]]]
            row[axis.place], row[axis.place + 1] = position, speed
            row[axis.place + 2] = d.actuator_force[axis.output]
            bits = 1 << index | int(axis.is_finger) << count  # a finger counts for the gripper too
            moving |= bits * (abs(speed) > MOVING or servo.is_moving())
            guarded |= bits * (servo.blocked != 0)
            outcome = servo.outcome_at(position)
            outcomes, digit, events = (
                outcomes + digit * outcome,
                digit * _RADIX,
                events + servo.trips,
            )
            of_fingers = max(of_fingers, outcome * axis.is_finger)
        outcomes += digit * (of_fingers + _RADIX * self.base_outcome)
        left, right = self.axes[count - 2].place, self.axes[count - 1].place
        to_opening = 1 / self.jaws.scale / 2
        for each in range(3):
            factor = math.copysign(0.5, to_opening) if each == 2 else to_opening
            row[_GRIPPER + each] = (row[left + each] + row[right + each]) * factor

        x, y, theta = _planar(d.qpos, self.root)
        dof, cos, sin = base.footing.first_dof, math.cos(theta), math.sin(theta)
        vx, vy = d.qvel[dof], d.qvel[dof + 1]
        twist = (cos * vx + sin * vy, cos * vy - sin * vx, d.qvel[dof + 5])
        flags = 8 * self._is_self_colliding() + 16 * self.in_overtilt
        if base.active and base.mode == TRANSLATE:
            flags += base.moves_ahead + 2 * base.moves_sideways
        flags += 4 * (base.active and base.mode == ROTATE)
        for each in range(3):
            is_driven = base.wanted[each] != 0 or base.twist[each] != 0
            is_asked = flags >> each & 1 == 1 if base.active else is_driven
            moving |= int(is_asked or abs(twist[each]) > MOVING) << count + 1 + each
        guarded |= base.is_blocked * ((1 << base.wheel_count) - 1) << count + 1
        qpos, at = d.qpos, self.root + 3
        tilt = tilt_of((qpos[at], qpos[at + 1], qpos[at + 2], qpos[at + 3]))
        measures, counts = (x, y, theta, *twist, tilt), (events, flags, moving, guarded, outcomes)
        for each in range(len(measures)):
            row[SUMMARY + each] = measures[each]
        for each in range(len(counts)):
            row[SUMMARY + len(measures) + each] = counts[each]

    def _toggle_overtilt(self) -> None:
        self.in_overtilt = not self.in_overtilt
        if self.in_overtilt:
            self.base.abandon()
            self.end_base_move(TILTED)
            for index in range(self.axis_count):
                if self.axes[index].stops_in_tilt:
                    servo = self.axes[index].servo
                    servo.end_move(TILTED)
                    servo.hold(servo.setpoint)

    def _is_self_colliding(self) -> bool:
        """Contact between the two fingers does not count."""
        m, d, footing = self.m, self.d, self.base.footing
        left = m.jnt_bodyid[self.axes[self.axis_count - 2].joints[0]]
        right = m.jnt_bodyid[self.axes[self.axis_count - 1].joints[0]]
        for index in range(d.ncon):
            one, other = d.contact[index].geom[0], d.contact[index].geom[1]
            if footing.is_robot(m, one) and footing.is_robot(m, other):
                first, second = m.geom_bodyid[one], m.geom_bodyid[other]
                if (first, second) != (left, right) and (first, second) != (right, left):
                    return True
        return False


@compiled
def _planar(qpos: Pointer[float], root: int) -> Pose:
    w, x, y, z = qpos[root + 3], qpos[root + 4], qpos[root + 5], qpos[root + 6]
    return qpos[root], qpos[root + 1], math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


@routine("the controllers")
def _run(_model: int, _data: int, _index: int, block: StretchController) -> None:
    job, block.job = block.job, UPDATE
    if job == UPDATE:
        block.tick()
    elif job == ACT:
        block.take_orders()
    else:
        block.summarise()

"""Stretch's configuration space: where its base stands, and its arm's five joints."""

import math
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.ik import Floats
from robot_sim.robots.manipulator import angles_of
from robot_sim.robots.space import ConfigurationSpace, Path, about_z, quat_of
from robot_sim.robots.stretch.kinematics import Configuration
from robot_sim.robots.stretch.placement import set_servo
from robot_sim.robots.stretch.robot import Stretch

_X, _Y, _THETA, _LIFT, _ARM, _YAW, _PITCH, _ROLL = range(8)
_PLACE, _JOINTS = slice(0, 2), slice(3, 8)
_TURN, _WRIST_TURN = (0.9, 1.0), (1.5, 3.0)  # rad/s and rad/s²
_RESERVE = 0.85  # the share of its acceleration that a path uses; the rest corrects errors
_GAIN = 3.0  # 1/s
_IN_LINE = 0.002  # m: a base that cannot go sideways tolerates this much error to the side
# Beyond these the hand would pass through the arm, or hang upside down.
_PITCHES, _MAX_ROLL = (-0.6, 1.75), 1.75
_SLACK = 0.01  # rad beyond a wrist's stop; Stretch 3's is just short of straight down
_YAWS = (0.0, 0.4, -0.4, 0.9, -0.9, math.pi / 2)
_EXTENSIONS = (0.32, 0.2, 0.43, 0.5)
_FOLDED_YAWS = (2.9, 2.3, 1.6, 0.0)
_POINTING_DOWN = 1.5
_DRIVING_LIFTS = (0.5, 1.0)  # m: the hand is above the base, and the robot not top-heavy


class StretchSpace(ConfigurationSpace):
    """The base keeps the height and the lean that it has, wherever it is posed."""

    names, base_size = Configuration._fields, 3

    def __init__(self, robot: Stretch) -> None:
        super().__init__(robot)
        model, parts, description = self.model, robot.parts, robot.description
        self._stretch, drive, arm = robot, description.drive, description.arm
        self.goes_sideways, self.clearance = drive.goes_sideways, drive.highest_step
        self.treads = [parts.id("geom", name) for name in drive.treads]
        self.low = np.array([-math.inf] * 3 + [joint.low for joint in arm])
        self.high = np.array([math.inf] * 3 + [joint.high for joint in arm])
        self.longest_step = np.full(len(self.names), 0.5)
        slides = [(m.speed, m.accel) for m in (drive.linear, arm[0].motion, arm[1].motion)]
        limits = np.array([slides[0], slides[0], _TURN, *slides[1:], *[_WRIST_TURN] * 3])
        self.speeds, self.accels = limits[:, 0] * 0.95, limits[:, 1] * _RESERVE
        self._braking = np.array([joint.motion.accel for joint in arm])

        self._root = model.jnt_qposadr[model.body_jntadr[robot.root]]
        self._to_dofs = np.zeros((model.nv, len(self.names)))
        joints = [[parts.id("joint", name) for name in each.model_joints] for each in arm]
        for column, ids in enumerate(joints, start=_LIFT):
            self._to_dofs[model.jnt_dofadr[ids], column] = 1 / len(ids)
        flat = np.concatenate(joints)
        self._addresses, self._shares = (
            model.jnt_qposadr[flat],
            self._to_dofs[model.jnt_dofadr[flat]],
        )

        self.pose(self._adopt() * (0, 0, 0, 1, 0, 0, 0, 0))
        out = self.data.xaxis[joints[1][0]]
        self._bearing = math.atan2(out[1], out[0])
        self._down = math.copysign(1, self.data.xaxis[joints[3][0]] @ self.tool_frame()[1][:, 1])
        low, high = np.nan_to_num([self.low, self.high], posinf=0, neginf=0)
        low[_PITCH], high[_PITCH] = np.sort(np.multiply(self._down, _PITCHES))
        low[_ROLL], high[_ROLL], high[_YAW] = -_MAX_ROLL, _MAX_ROLL, math.pi
        self.usual = np.maximum(low, self.low), np.minimum(high, self.high)
        self.refresh()

    def candidates(self, position: Floats, rotation: Floats, near: Floats) -> Iterator[Floats]:
        heading, pitch, roll = angles_of(rotation)
        wanted = np.array([self._down * pitch, roll + math.tau * (roll < self.low[_ROLL] - _SLACK)])
        attitude = wanted.clip(self.low[_PITCH:], self.high[_PITCH:])
        if np.abs(attitude - wanted).max() > _SLACK:
            return iter(())
        found = []
        unturned = wrap_angle(heading - self._bearing - near[_THETA] - 1) + 1
        for yaw in (unturned, *_YAWS):
            turn = wrap_angle(heading - self._bearing - yaw - near[_THETA])
            values = np.array([0, 0, near[_THETA] + turn, 0, 0, yaw, *attitude])
            self.pose(values)
            shift, (out, up) = position - self.tool_frame()[0], self._axes(values)
            staying = (shift[_PLACE] - near[_PLACE]) @ out[_PLACE] - shift[2] * (up @ out)
            for arm in (staying, *_EXTENSIONS):
                values[_LIFT], values[_ARM] = (shift[2] - arm * out[2]) / up[2], arm
                values[_PLACE] = (shift - arm * out - values[_LIFT] * up)[_PLACE]
                if arm is staying:  # exactly, whatever the lean
                    aside = (values[_PLACE] - near[_PLACE]) @ out[_PLACE]
                    values[_PLACE] -= aside * out[_PLACE]
                    values[_ARM] += aside
                if ((self.usual[0] <= values) & (values <= self.usual[1]))[_LIFT:_PITCH].all():
                    found.append((self.effort(near, values), values.copy()))
        return (values for _, values in sorted(found, key=lambda each: each[0]))

    def line(self, start: Floats, shift: Floats) -> Path | None:
        out, goal = self._axes(start)[0], start.copy()
        goal[_ARM] = np.clip(start[_ARM] + shift[_PLACE] @ out[_PLACE], 0, self.high[_ARM])
        goal[_LIFT] += shift[2]
        goal[_PLACE] += (shift - (goal[_ARM] - start[_ARM]) * out)[_PLACE]
        is_within = self.low[_LIFT] <= goal[_LIFT] <= self.high[_LIFT]
        return [start, goal] if is_within and self.slides_to(start, goal) else None

    def may_turn_to(self, rotations: Floats) -> NDArray[np.bool_]:
        return np.asarray(rotations[:, 2, 2] > math.cos(_MAX_ROLL))

    def slides_to(self, start: Floats, goal: Floats) -> bool:
        change = goal - start
        aside = change[_PLACE] @ self._axes(start)[0][_PLACE]
        return self.goes_sideways or bool(abs(aside) < _IN_LINE and abs(change[_THETA]) < 1e-3)

    def driving_postures(self, start: Floats, goal: Floats, *, is_loaded: bool) -> Iterator[Floats]:
        wrists = [(yaw, *start[_PITCH:]) for yaw in _FOLDED_YAWS]
        if not is_loaded:
            wrists.insert(0, (0.0, self._down * _POINTING_DOWN, 0.0))
        lifts = np.clip([goal[_LIFT], start[_LIFT], math.inf], *_DRIVING_LIFTS)
        for wrist in wrists:
            for lift in dict.fromkeys(lifts.tolist()):
                yield np.array([*start[:_LIFT], lift, 0.0, *wrist])

    def detours(self, start: Floats, goal: Floats) -> Iterator[Path]:
        def but(values: Floats, lift: float, arm: float) -> Floats:
            return np.array([*values[:_LIFT], lift, arm, *values[_YAW:]])

        top = max(start[_LIFT], goal[_LIFT])
        for above in (0.0, 0.12):
            lift = min(top + above, self.high[_LIFT])
            yield [start, but(start, lift, start[_ARM]), but(goal, lift, goal[_ARM]), goal]
        drawn_in = but(start, start[_LIFT], 0), but(goal, goal[_LIFT], 0)
        yield [start, *drawn_in, goal]
        for turned, lift in ((start, goal[_LIFT]), (goal, start[_LIFT])):
            yield [start, drawn_in[0], but(turned, lift, 0), drawn_in[1], goal]
        for yaw in _FOLDED_YAWS[1:3]:
            folded = np.array(drawn_in)
            folded[:, _YAW] = yaw
            yield [start, drawn_in[0], *folded, drawn_in[1], goal]

    def set_joint(self, name: str, position: float) -> None:
        description, tool = self._stretch.description, self._stretch.tool
        if name == "gripper":
            joints, position = tool.fingers, position * tool.scale
        else:
            joints = tuple(joint for joint in description.joints if joint.name == name)
        for joint in joints:
            set_servo(self.model, self.data, self.robot.parts, joint, position)

    def lag(self, values: Floats) -> Floats:
        now = self._read(live := self.robot.data)
        self.pose(now)
        # The base may have rolled onto something since the state was taken.
        surprise = live.xpos[self.hand_body] - self.hand_frame()[0]
        out, lag = self._axes(now)[0][_PLACE], values - now
        lag[_THETA] = wrap_angle(lag[_THETA])
        aside = 0.0 if self.goes_sideways else lag[_PLACE] @ out
        lag[_PLACE] -= aside * out
        lag[_ARM] += aside - surprise[_PLACE] @ out
        lag[_LIFT] -= surprise[2]
        return np.asarray(lag.clip(self.low - now, self.high - now))

    def action(self, held: Floats, values: Floats, lag: Floats, rates: Floats, dt: float) -> Floats:
        now, action = self._read(self.robot.data), held.copy()
        twist = (rates + min(_GAIN, 0.5 / dt) * lag)[:_LIFT]
        action[:_LIFT] = twist @ about_z(now[_THETA])
        action[_Y] *= self.goes_sideways
        # A servo brakes for its goal, so that has to be ahead by the braking distance.
        ahead = rates[_JOINTS] * (np.abs(rates[_JOINTS]) / self._braking / 2 + dt)
        action[_JOINTS] = (now + lag)[_JOINTS] + ahead
        return np.asarray(action.clip(*self.robot.action_space[2:]))

    def effort(self, start: Floats, goal: Floats) -> float:
        driving = math.dist(start[_PLACE], goal[_PLACE]) / self.speeds[_X]
        turning = abs(goal[_THETA] - start[_THETA]) / self.speeds[_THETA]
        awkward = 1.5 * abs(goal[_YAW]) + 6 * abs(goal[_ARM] - _EXTENSIONS[0])
        return float(driving + turning + awkward + 10 * (not self.slides_to(start, goal)))

    def _axes(self, values: Floats) -> tuple[Floats, Floats]:
        """Return the directions in the world in which the arm and the lift move."""
        base = about_z(values[_THETA]) @ self._lean
        return base @ (math.cos(self._bearing), math.sin(self._bearing), 0), base[:, 2]

    def _read(self, data: mujoco.MjData) -> Floats:
        x, y, _, w, i, j, k = data.qpos[self._root : self._root + 7].tolist()
        values = data.qpos[self._addresses] @ (self._shares > 0)
        values[:_LIFT] = x, y, math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))
        return np.asarray(values)

    def _adopt(self) -> Floats:
        values = self._read(self.data)
        self._lean = about_z(-values[_THETA]) @ self.data.xmat[self.robot.root].reshape(3, 3)
        self._lean_quat = quat_of(self._lean)
        return values

    def _set(self, values: Floats) -> None:
        qpos, root, half = self.data.qpos, self._root, values[_THETA] / 2
        qpos[root : root + 2], qpos[self._addresses] = values[_PLACE], self._shares @ values
        turn = np.array([math.cos(half), 0, 0, math.sin(half)])
        mujoco.mju_mulQuat(qpos[root + 3 : root + 7], turn, self._lean_quat)

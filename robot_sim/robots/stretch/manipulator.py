"""Stretch's hand: the wrist turns it, the lift and arm place it, and the base does the rest."""

import itertools
import math
from collections.abc import Callable, Sequence

import mujoco
import numpy as np

from robot_sim.core.bodies import subtree
from robot_sim.robots.angles import wrap_angle
from robot_sim.robots.manipulator import (
    Angles,
    Manipulator,
    Pace,
    Stance,
    Twist,
    clamp,
)
from robot_sim.robots.robot import Floats
from robot_sim.robots.stretch.description import HEAD
from robot_sim.robots.stretch.features import Jaws, grip_mm
from robot_sim.robots.stretch.grippers import PG4, SG4
from robot_sim.robots.stretch.placement import set_servo
from robot_sim.robots.stretch.robot import Stretch
from robot_sim.robots.stretch.scanning import Scanner
from robot_sim.robots.stretch.stretch3 import SG3

_LIFT, _ARM, _YAW, _PITCH, _ROLL, _GRIP = range(6)
# The commands of the slow joints move faster than the joints can. A servo brakes for its goal, so
# it would crawl if the goal stayed close.
_WRIST = Pace(1.2, 3.0, 0.03)
_PACES = (Pace(0.6, 2.0, 0.005), Pace(0.7, 2.5, 0.005), *[_WRIST] * 3, Pace(300.0, 1500.0, 4.0))
# The most that an expert's goal leads its joint by. The lift and arm still reach full speed.
_LEADS = np.array([0.15, 0.2, 0.15, 0.15, 0.15])
_NOISE = (0.025, 0.025, 0.04, 0.012, 0.012, 0.03, 0.03, 0.03, 4.0)
_ARM_RANGE = (0.05, 0.45)  # m; the base drives where more or less would be needed
_ARM_LIMITS = (0.0, 0.515)  # m; a base that cannot go sideways uses all there is
_TURN_SPEED, _TURN_ACCEL = 0.9, 1.0
_STEERING_GAIN = 4.0  # 1/s
_IN_LINE = 0.01  # m: a base that cannot go sideways tolerates this much error to the side
_NEAR = 0.35  # m from the end of a path, where the base no longer turns towards it
_FOLDED_YAWS = (1.6, 2.0, 2.35, 2.7)  # rad; with a large thing in the hand, only the first fits
_FOLDED_LIFT = 0.55  # m at least, with which the hand clears the base however it points
_FOLDING_RISES = (0.0, 0.04, 0.15, 0.35)  # m
_TILT_TO_HAND, _TILT_TO_WAY = -0.6, -0.5
# How far the middle of the pads lies behind the grasp link.
_PAD_SETBACK = {SG4.name: 0.002, PG4.name: 0.012, SG3.name: 0.012}
_WORKPLACE_CAMERA = {"stretch4": "head_center", "stretch3": "cam_d435i_rgb"}


class StretchManipulator(Manipulator):
    robot: Stretch
    twist_size, grip = 3, _GRIP
    grasp_pitch = 0.9  # steep enough for the hand to clear a bowl's rim

    def __init__(self, robot: Stretch) -> None:
        super().__init__(robot)
        model, data, description = robot.model, robot.data, robot.description
        self._drive, self._has_head = description.drive, bool(description.head)
        self._treads = [robot.parts.id("geom", name) for name in self._drive.treads]
        self.goes_sideways, self.highest_step = self._drive.goes_sideways, self._drive.highest_step
        self.cameras = _WORKPLACE_CAMERA[robot.kind], "gripper"
        self.paces = (*_PACES, *[_WRIST] * len(description.head))
        self._low, self._high = (each[3:].astype(float) for each in robot.action_space[2:])
        self.widest = float(self._high[_GRIP]) / 1000
        self.holds_corners = robot.tool.lever is not None
        left, right = (
            np.flatnonzero(subtree(model, model.jnt_bodyid[joint])[model.geom_bodyid]).tolist()
            for joint in (robot.parts.id("joint", f.model_joints[0]) for f in robot.tool.fingers)
        )
        self.fingers = left, right
        grasp = robot.parts.id("body", description.grasp_link)
        self._grasp, self._axes = data.xpos[grasp], data.xmat[grasp].reshape(3, 3)
        self._setback = _PAD_SETBACK[robot.tool.name]

        # The links' lengths, with every joint at zero, in a frame whose x is the arm's direction.
        zero = mujoco.MjData(model)
        zero.joint(model.body_jntadr[robot.root]).qpos = 0, 0, 0, 1, 0, 0, 0
        mujoco.mj_kinematics(model, zero)
        _, slide, yaw, pitch, roll = (
            robot.parts.id("joint", joint.model_joints[0]) for joint in description.arm
        )
        self.hand_body = int(model.jnt_bodyid[roll])
        self.arm_bearing = math.atan2(zero.xaxis[slide, 1], zero.xaxis[slide, 0])
        axes = zero.xmat[grasp].reshape(3, 3)
        self._to_yaw = (zero.xanchor[yaw] @ axes).tolist()
        self._to_pitch = ((zero.xanchor[pitch] - zero.xanchor[yaw]) @ axes).tolist()
        self._to_pads = ((zero.xpos[grasp] - zero.xanchor[pitch]) @ axes).tolist()
        self._to_pads[0] -= self._setback
        self._pitch_sign = math.copysign(1, zero.xaxis[pitch] @ axes[:, 1])
        frame = zero.xmat[self.hand_body].reshape(3, 3)
        pads = zero.xpos[grasp] - self._setback * axes[:, 0] - zero.xpos[self.hand_body]
        self._pads, self._tool = (pads @ frame, frame.T @ axes), robot.tool
        on_fingers = np.isin(model.jnt_bodyid, model.geom_bodyid[left + right])
        self._finger_qpos = model.jnt_qposadr[on_fingers]
        self.reach = self._wrist_offset(0, 0)[0] + 0.35

    def end_effector(self) -> Floats:
        return np.asarray(self._grasp)

    def position(self) -> Floats:
        return np.asarray(self._grasp - self._setback * self._axes[:, 0])

    def rotation(self) -> Floats:
        return np.array(self._axes)

    def gap(self) -> float:
        return float(self.robot.measured()[3 + _GRIP]) / 1000

    def held_width(self) -> float:
        tool, angles = self._tool, self.robot.data.qpos[self._finger_qpos]
        return max(
            grip_mm(tool, (angles.sum() / 2 - tool.fingers[0].offset) / tool.scale) / 1000, 0
        )

    def posture(self) -> Floats:
        return self.robot.measured()[3:].astype(float)

    def grip_for(self, gap: float) -> float:
        return 1000 * min(gap, self.widest) if gap > 0 else float(self._low[_GRIP])

    def pads(self, gap: float) -> tuple[Floats, Floats]:
        return self._pads

    def pose_fingers(self, data: mujoco.MjData, gap: float) -> None:
        tool = self._tool
        position = Jaws.of(tool).opening_for(1000 * gap) * tool.scale
        data.qpos[self._finger_qpos] = 0  # which straightens a finger that bends
        for finger in tool.fingers:
            set_servo(self.robot.model, data, self.robot.parts, finger, position)

    def angles_at(self, stance: Stance, posture: Floats) -> Angles:
        yaw, pitch, roll = posture[_YAW:_GRIP].tolist()
        return stance[2] + self.arm_bearing + yaw, self._pitch_sign * pitch, roll

    def solve(
        self,
        point: Floats,
        angles: Angles,
        stance: Stance,
        posture: Floats,
        arm: float | None = None,
    ) -> tuple[Stance, Floats]:
        (x, y, facing), goal = stance, posture.copy()
        bearing = facing + self.arm_bearing
        goal[_YAW:_GRIP] = wrap_angle(angles[0] - bearing), self._pitch_sign * angles[1], angles[2]
        goal = goal.clip(self._low, self._high)
        out, left, up = self._wrist_offset(goal[_YAW], goal[_PITCH])
        cos, sin, (px, py, pz) = math.cos(bearing), math.sin(bearing), point.tolist()
        needed = cos * (px - x) + sin * (py - y) - out
        if arm is None:
            arm = self._extension_for(needed, facing)
        goal[_ARM] = arm = clamp(arm, self._low[_ARM], self._high[_ARM])
        goal[_LIFT] = clamp(pz - up, self._low[_LIFT], self._high[_LIFT])
        out += arm
        return (px - cos * out + sin * left, py - sin * out - cos * left, facing), goal

    def toward(self, point: Floats, angles: Angles, gap: float, facing: float, dt: float) -> Floats:
        (x, y, heading), now = self.stance(), self.posture()
        # Correct for what the links' lengths leave out: the base leans, and may be on a rug.
        out, left, up = self._wrist_offset(now[_YAW], now[_PITCH])
        out, bearing = out + now[_ARM], heading + self.arm_bearing
        cos, sin = math.cos(bearing), math.sin(bearing)
        expected = x + cos * out - sin * left, y + sin * out + cos * left, up + now[_LIFT]
        stance, goal = self.solve(point - self.position() + expected, angles, (x, y, facing), now)
        if not self.goes_sideways and abs(self._aside(stance)) > _IN_LINE:
            goal[:_ARM], goal[_ARM] = max(goal[_LIFT], now[_LIFT]), 0  # it is about to turn round
        goal[:_GRIP] = goal[:_GRIP].clip(now[:_GRIP] - _LEADS, now[:_GRIP] + _LEADS)
        goal[_GRIP] = self.grip_for(gap)
        if self._has_head:
            goal[_GRIP + 1 :] = self.arm_bearing, _TILT_TO_HAND
        return np.concatenate([self.steer(stance, dt), goal.clip(self._low, self._high)])

    def noise(self, dt: float) -> Floats:
        spread = np.array([*_NOISE, *[0.03] * (len(self.paces) - len(_PACES))])
        spread[1] *= self.goes_sideways
        spread *= min(math.sqrt(self.widest / 0.17), 1)  # narrow fingers have less room
        return spread

    def steer(self, stance: Stance, dt: float) -> Twist:
        x, y, heading = self.stance()
        dx, dy, turn = stance[0] - x, stance[1] - y, wrap_angle(stance[2] - heading)
        cos, sin = math.cos(heading), math.sin(heading)
        ahead, left = cos * dx + sin * dy, cos * dy - sin * dx
        if self.goes_sideways:
            scale = self._speed(distance := math.hypot(dx, dy), dt) / max(distance, 1e-9)
            return ahead * scale, left * scale, _turn_rate(turn, dt)
        if abs(self._aside(stance)) > _IN_LINE:  # drive there, forwards or backwards
            turn = math.atan2(left, ahead) if ahead >= 0 else math.atan2(-left, -ahead)
        speed = math.copysign(self._speed(abs(ahead), dt), ahead)
        return speed * _alignment(turn), 0.0, _turn_rate(turn, dt)

    def cruise(self, bearing: float, distance: float, dt: float) -> Twist:
        turn, speed = wrap_angle(bearing - self.stance()[2]), self._speed(distance, dt)
        nearness = clamp(distance / _NEAR - 0.25, 0, 1)
        if self.goes_sideways:
            return speed * math.cos(turn), speed * math.sin(turn), nearness * _turn_rate(turn, dt)
        if distance < _NEAR / 4:
            return speed * math.cos(turn), 0.0, 0.0
        return speed * _alignment(turn), 0.0, _turn_rate(turn, dt)

    def start_joints(
        self, height: float, extension: float, pitch: float, *, to_drive: bool = False
    ) -> dict[str, float]:
        gaze = (0.0, _TILT_TO_WAY) if to_drive else (self.arm_bearing, _TILT_TO_HAND)
        head = dict(zip(HEAD, gaze, strict=True)) if self._has_head else {}
        return {"lift": height, "arm": extension, "wrist_pitch": self._pitch_sign * pitch} | head

    def ways_to_fold(self, posture: Floats) -> list[list[Floats]]:
        ways, least = [], max(posture[_LIFT], _FOLDED_LIFT)
        for rise, yaw in itertools.product(_FOLDING_RISES, (posture[_YAW], *_FOLDED_YAWS)):
            goals = {_LIFT: min(least + rise, self._high[_LIFT]), _ARM: 0.0, _YAW: yaw}
            for order in ((_LIFT, _ARM, _YAW), (_ARM, _LIFT, _YAW), (_LIFT, _YAW, _ARM)):
                way = [posture]
                for joint in order:
                    if abs(goals[joint] - posture[joint]) > 2 * _PACES[joint].tolerance:
                        way.append(way[-1].copy())
                        way[-1][joint] = goals[joint]
                ways.append(way[1:])
        return [way for way in ways if way]

    def pose_arm(self, data: mujoco.MjData, posture: Floats) -> None:
        for joint, position in zip(self.robot.description.arm, posture, strict=False):
            for name in joint.model_joints:
                at = self.robot.model.jnt_qposadr[self.robot.parts.id("joint", name)]
                data.qpos[at] = (joint.offset + position) / len(joint.model_joints)

    def scanner(self) -> Callable[[], tuple[Floats, float]]:
        return Scanner(self.robot)

    def treads(self) -> Sequence[int]:
        return self._treads

    def _wrist_offset(self, yaw: float, pitch: float) -> tuple[float, float, float]:
        """Return where the pads are from the base, with the lift and arm at zero."""
        (ox, oy, oz), (ux, uy, uz), (vx, vy, vz) = self._to_yaw, self._to_pitch, self._to_pads
        cos, sin = math.cos(pitch), self._pitch_sign * math.sin(pitch)
        out, left, up = ux + cos * vx + sin * vz, uy + vy, uz + cos * vz - sin * vx
        cos, sin = math.cos(yaw), math.sin(yaw)
        return ox + cos * out - sin * left, oy + sin * out + cos * left, oz + up

    def _extension_for(self, needed: float, facing: float) -> float:
        if self.goes_sideways:
            return clamp(needed, *_ARM_RANGE)
        # Once it has turned away to drive nearer, it goes well into range before it turns back.
        margin = 0.15 * clamp(abs(wrap_angle(facing - self.stance()[2])) - 0.5, 0, 0.5) / 0.5
        low, high = _ARM_LIMITS
        fits = low + margin - _IN_LINE < needed < high - margin + _IN_LINE
        return needed if fits else (low + high) / 2

    def _aside(self, stance: Stance) -> float:
        """Return how far the base is to the side of the line through a stance."""
        x, y, _ = self.stance()
        return math.cos(stance[2]) * (stance[1] - y) - math.sin(stance[2]) * (stance[0] - x)

    def _speed(self, distance: float, dt: float) -> float:
        return _approach(distance, self._drive.linear.speed, self._drive.linear.accel, dt)


def _turn_rate(turn: float, dt: float) -> float:
    return math.copysign(_approach(abs(turn), _TURN_SPEED, _TURN_ACCEL, dt), turn)


def _alignment(turn: float) -> float:
    """Return the share of its speed at which a base drives while it has this far to turn."""
    return clamp(1.3 - abs(turn) / 0.5, 0, 1)


def _approach(distance: float, speed: float, accel: float, dt: float) -> float:
    """Return a speed that brakes below `accel` from afar, and fades out close by."""
    braking = 0.85 * accel
    knee = braking / min(_STEERING_GAIN, 0.5 / dt)
    return min(speed, math.sqrt(2 * braking * distance + knee * knee) - knee)

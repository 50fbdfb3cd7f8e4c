"""One position-controlled joint: its motion profile and its contact guard."""

import math
from dataclasses import asdict, dataclass
from typing import Any

from robot_sim.robots.profile import advance, braking_distance
from robot_sim.robots.stretch.description import Joint
from robot_sim.robots.trajectory import Trajectory, advance_along

EFFORT_FILTER_HZ = 2.0
_AIM_AHEAD = 0.04  # s, a little over a frame
_STALL_SPEED = 0.1  # rad/s, or as much of its range as that is of a wrist's


@dataclass(slots=True)
class _Memory:
    setpoint: float
    goal: float
    velocity: float = 0.0
    speed: float = 1.0
    accel: float = 1.0
    target: float | None = None
    """The position last asked for, which stays when a guard moves `goal`."""
    busy: bool = False
    effort: float = 0.0
    stalled_for: float = 0.0
    blocked: int = 0
    """The direction in which the guard has tripped, or 0."""
    trips: int = 0
    under_way: bool = False
    outcome: str = ""
    """How the last move ended, as one of `status.OUTCOMES`."""
    trajectory: Trajectory | None = None
    overtravel: float = 0.0
    """How far below its range an old state has put the joint's stop, until it is back in range."""


class Servo:
    """Turns commands into a smooth stream of setpoints, in the units of its `Joint`."""

    def __init__(self, joint: Joint, dt: float, position: float) -> None:
        self.joint = joint
        self.now = _Memory(setpoint=position, goal=position)
        self._dt = dt
        self._smoothing = 1 - math.exp(-2 * math.pi * EFFORT_FILTER_HZ * dt)
        self._trip_effort = joint.guard.effort_fraction * joint.force_limit
        self._stall_speed = _STALL_SPEED * min(joint.high - joint.low, 1.0)
        # A payload strains a joint too, but bends it by less than this.
        self._sag = 0.0 if joint.guard.keeps_pushing else 0.95 * joint.force_limit / joint.kp
        # Aiming this many seconds ahead cancels the lag that damping would cause.
        damping = joint.kv + joint.damping / len(joint.model_joints)
        self._lead = damping / joint.kp

    def move_to(self, goal: float, speed: float | None, accel: float | None) -> bool:
        """Head for `goal`, clamped to the range. Return False if the guard forbids it."""
        goal = self.now.target = self._clamped(goal)
        return self._head_for(goal, speed, accel)

    def set_velocity(self, velocity: float, accel: float | None) -> bool:
        """Run until the end of the range, or brake for 0. Return False if the guard forbids it."""
        now = self.now
        now.target = None
        if velocity:
            end = self.joint.high if velocity > 0 else min(self.joint.low, now.setpoint)
            return self._head_for(end, abs(velocity), accel)
        self.end_move("replaced")
        now.accel = self.joint.motion.granted(None, accel)[1]
        distance = braking_distance(abs(now.velocity), now.accel, self._dt)
        stop = now.setpoint + math.copysign(distance, now.velocity)
        now.goal = self._clamped(stop)
        now.blocked = 0
        return True

    def follow(self, trajectory: Trajectory) -> bool:
        """Run through timed points. Return False if the guard forbids the way to the first."""
        now, motion = self.now, self.joint.motion
        if not self._head_for(trajectory["positions"][1], motion.max_speed, motion.max_accel):
            return False
        now.trajectory, now.blocked = trajectory, 0
        now.goal = now.target = trajectory["positions"][-1]
        return True

    def end_move(self, outcome: str) -> None:
        """Note how the move under way, if any, has ended."""
        if self.now.under_way:
            self.now.under_way, self.now.outcome, self.now.trajectory = False, outcome, None

    def outcome(self, position: float) -> str:
        now = self.now
        # Its setpoint has arrived and it strains, but the guard waits before it trips.
        is_stuck = now.busy and now.outcome == "arrived" and not now.under_way
        return "blocked" if is_stuck and abs(now.goal - position) > self._sag else now.outcome

    def previous_goal(self) -> float:
        """Return what a relative move adds to."""
        return self.now.setpoint if self.now.target is None else self.now.goal

    def aim(self) -> float:
        """Return the goal that gives the present motion at the default speed and acceleration."""
        now, motion = self.now, self.joint.motion
        has_goal = now.target is not None and not now.trajectory
        if has_goal and now.speed >= motion.speed:
            return now.goal
        ahead = now.velocity * (abs(now.velocity) / motion.accel / 2 + _AIM_AHEAD)
        if has_goal and abs(ahead) >= abs(now.goal - now.setpoint):
            return now.goal
        return self._clamped(now.setpoint + ahead)

    def hold(self, position: float) -> None:
        """Drop the command and stay at `position`."""
        now = self.now
        now.setpoint = now.goal = self._clamped(position)
        now.velocity, now.trajectory, now.under_way = 0.0, None, False
        now.busy = True

    def is_moving(self) -> bool:
        return self.now.setpoint != self.now.goal or bool(self.now.velocity or self.now.trajectory)

    def update(self, length: float, velocity: float, effort: float, patience: float) -> float:
        """Return the actuator's next input, from its length, velocity and force.

        Call it every `dt` while `now.busy`. `patience` scales the effort at which the guard trips.
        """
        now, joint, dt = self.now, self.joint, self._dt
        trip_effort = self._trip_effort * patience
        now.effort = filtered = now.effort + self._smoothing * (effort - now.effort)
        if -trip_effort <= filtered <= trip_effort or now.blocked:
            now.stalled_for = 0.0
        else:
            self._guard(length - joint.offset, velocity)
        if now.trajectory is None:
            rate, speed = now.velocity, now.speed
            # Far from its goal and at full speed, as most of the time, there is no more to decide.
            if (rate == speed or rate == -speed) and (
                now.goal - now.setpoint
            ) / rate > dt + speed / (2 * now.accel):
                now.setpoint = setpoint = now.setpoint + rate * dt
                return joint.offset + setpoint + rate * self._lead
            setpoint, rate = advance(now.setpoint, rate, now.goal, speed, now.accel, dt)
        elif point := advance_along(now.trajectory, dt):
            setpoint, rate = point
        else:
            setpoint, rate, now.trajectory = now.goal, 0.0, None
        if not joint.low - now.overtravel <= setpoint <= joint.high:
            setpoint, rate = self._clamped(setpoint), 0.0
        now.setpoint, now.velocity = setpoint, rate
        if not rate and setpoint == now.goal and not now.trajectory:
            self.end_move("arrived")
            # A short move into an obstacle ends before the guard has seen enough.
            now.busy = abs(effort) > trip_effort and not now.blocked
            if not now.busy:
                now.effort = 0.0
        return joint.offset + setpoint + rate * self._lead

    def get_state(self) -> dict[str, Any]:
        return asdict(self.now)

    def set_state(self, state: dict[str, Any]) -> None:
        self.now = _Memory(**state)

    def _clamped(self, position: float) -> float:
        return min(max(position, self.joint.low - self.now.overtravel), self.joint.high)

    def _head_for(self, goal: float, speed: float | None, accel: float | None) -> bool:
        now = self.now
        if (goal - now.setpoint) * now.blocked <= 0:
            now.blocked = 0
        elif not self.joint.guard.keeps_pushing:
            now.outcome = "blocked"
            return False
        self.end_move("replaced")
        now.goal, now.busy, now.under_way = goal, True, True
        now.speed, now.accel = self.joint.motion.granted(speed, accel)
        return True

    def _guard(self, position: float, velocity: float) -> None:
        now, guard = self.now, self.joint.guard
        shortfall = (now.setpoint if now.trajectory else now.goal) - position
        pushing = shortfall * now.effort > 0
        if guard.stall_seconds:
            pushing = pushing and abs(velocity) < self._stall_speed and abs(shortfall) > self._sag
        now.stalled_for = now.stalled_for + self._dt if pushing else 0.0
        if now.stalled_for > guard.stall_seconds:
            now.blocked = 1 if shortfall > 0 else -1
            now.trips += 1
            now.under_way, now.outcome = False, "blocked"
            if not guard.keeps_pushing:
                self.hold(position)

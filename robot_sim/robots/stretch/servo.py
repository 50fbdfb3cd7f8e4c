"""One position-controlled joint: its motion profile and its contact guard."""

import math
from typing import Any

from robot_sim.kernels.structs import Struct, struct
from robot_sim.robots.profile import advance, braking_distance
from robot_sim.robots.stretch.description import Joint, Motion
from robot_sim.robots.stretch.status import ARRIVED, BLOCKED, OUTCOMES, REPLACED
from robot_sim.robots.trajectory import Track, Trajectory

EFFORT_FILTER_HZ = 2.0
_AIM_AHEAD = 0.04  # s, a little over a frame
_STALL_SPEED = 0.1  # rad/s; for a joint whose range is below 1, this share of the range per second
_SAVED_FIELDS = (
    *("setpoint", "goal", "velocity", "speed", "accel", "busy", "effort", "stalled_for"),
    *("blocked", "trips", "under_way", "overtravel"),
)
_ADDED_LATER = {"under_way": False, "overtravel": 0.0}  # which older states lack


@struct
class Limits(Struct):
    """A `Motion`, for compiled code."""

    default: tuple[float, float]
    maximum: tuple[float, float]
    """Each is a speed and an acceleration."""

    @classmethod
    def of(cls, motion: Motion) -> "Limits":
        return cls((motion.speed, motion.accel), (motion.max_speed, motion.max_accel))

    def granted(self, speed: float, accel: float) -> tuple[float, float]:
        """Return the limits for a command that asks for these. Zero means the default."""
        default, maximum = self.default, self.maximum
        return min(speed or default[0], maximum[0]), min(accel or default[1], maximum[1])


@struct
class Servo(Struct):
    """Turns commands into a smooth stream of setpoints, in the units of its `Joint`."""

    setpoint: float
    goal: float
    velocity: float
    speed: float
    accel: float
    target: float
    """The position last asked for, which stays when a guard moves `goal`; NaN after a velocity."""
    busy: bool
    effort: float
    stalled_for: float
    blocked: int
    """The direction in which the guard has tripped, or 0."""
    trips: int
    under_way: bool
    outcome: int
    """How the last move ended, as an index of `status.OUTCOMES`."""
    track: Track
    overtravel: float
    """How far below its range an old state has put the joint's stop, until it is back in range."""

    low: float
    high: float
    offset: float
    limits: Limits
    dt: float
    smoothing: float
    trip_effort: float
    stall_seconds: float
    stall_speed: float
    keeps_pushing: bool
    sag: float
    lead: float

    def describe(self, joint: Joint, dt: float) -> None:
        self.joint, guard = joint, joint.guard
        self.low, self.high, self.offset = joint.low, joint.high, joint.offset
        self.limits, self.dt = Limits.of(joint.motion), dt
        self.smoothing = 1 - math.exp(-2 * math.pi * EFFORT_FILTER_HZ * dt)
        self.trip_effort = guard.effort_fraction * joint.force_limit
        self.stall_seconds, self.keeps_pushing = guard.stall_seconds, guard.keeps_pushing
        self.stall_speed = _STALL_SPEED * min(joint.high - joint.low, 1.0)
        # A payload strains a joint too, but bends it by less than this.
        self.sag = 0.0 if guard.keeps_pushing else 0.95 * joint.force_limit / joint.kp
        # Aiming this many seconds ahead cancels the lag that damping would cause.
        self.lead = (joint.kv + joint.damping / len(joint.model_joints)) / joint.kp

    def rest_at(self, position: float) -> None:
        """Stand still at `position`, with no command and no guard tripped."""
        at_rest = {"setpoint": position, "goal": position, "speed": 1.0, "accel": 1.0}
        self.set_state(dict.fromkeys(_SAVED_FIELDS, 0) | at_rest)

    def get_state(self) -> dict[str, Any]:
        return self.values(_SAVED_FIELDS) | {
            "target": None if math.isnan(self.target) else self.target,
            "outcome": OUTCOMES[self.outcome],
            "trajectory": self.track.saved(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self.assign(_ADDED_LATER | state, _SAVED_FIELDS)
        self.target = math.nan if state.get("target") is None else state["target"]
        self.outcome = OUTCOMES.index(state.get("outcome", ""))
        self.track.load(state.get("trajectory"))

    def move_to(self, goal: float, speed: float, accel: float) -> bool:
        """Head for `goal`, clamped to the range. Return False if the guard forbids it."""
        goal = self.target = self._clamped(goal)
        return self._head_for(goal, speed, accel)

    def set_velocity(self, velocity: float, accel: float) -> bool:
        """Run until the end of the range, or brake for 0. Return False if the guard forbids it."""
        self.target = math.nan
        if velocity:
            end = self.high if velocity > 0 else min(self.low, self.setpoint)
            return self._head_for(end, abs(velocity), accel)
        self.end_move(REPLACED)
        self.accel = self.limits.granted(0.0, accel)[1]
        distance = braking_distance(abs(self.velocity), self.accel, self.dt)
        self.goal = self._clamped(self.setpoint + math.copysign(distance, self.velocity))
        self.blocked = 0
        return True

    def follow(self, trajectory: Trajectory) -> bool:
        """Run through timed points. Return False if the guard forbids the way to the first."""
        if not self._head_for(trajectory["positions"][1], *self.limits.maximum):
            return False
        self.track.load(trajectory)
        self.blocked = 0
        self.goal = self.target = trajectory["positions"][-1]
        return True

    def end_move(self, outcome: int) -> None:
        """Note how the move under way, if any, has ended."""
        if self.under_way:
            self.under_way, self.outcome, self.track.count = False, outcome, 0

    def outcome_at(self, position: float) -> int:
        # The setpoint has arrived and the joint is pushing, but the guard has not tripped yet.
        is_stuck = self.busy and self.outcome == ARRIVED and not self.under_way
        return BLOCKED if is_stuck and abs(self.goal - position) > self.sag else self.outcome

    def previous_goal(self) -> float:
        """Return what a relative move adds to."""
        return self.setpoint if math.isnan(self.target) else self.goal

    def aim(self) -> float:
        """Return the goal that gives the present motion at the default speed and acceleration."""
        speed, accel = self.limits.default
        has_goal = not math.isnan(self.target) and not self.track.count
        if has_goal and self.speed >= speed:
            return self.goal
        ahead = self.velocity * (abs(self.velocity) / accel / 2 + _AIM_AHEAD)
        if has_goal and abs(ahead) >= abs(self.goal - self.setpoint):
            return self.goal
        return self._clamped(self.setpoint + ahead)

    def hold(self, position: float) -> None:
        """Drop the command and stay at `position`."""
        self.setpoint = self.goal = self._clamped(position)
        self.velocity, self.track.count, self.under_way, self.busy = 0.0, 0, False, True

    def is_moving(self) -> bool:
        return self.setpoint != self.goal or self.velocity != 0 or self.track.count > 0

    def update(self, length: float, velocity: float, effort: float, guard_scale: float) -> float:
        """Return the actuator's next input, from its length, velocity and force.

        Call it every `dt` while `busy`. `guard_scale` scales the guard's threshold.
        """
        trip_effort = self.trip_effort * guard_scale
        self.effort += self.smoothing * (effort - self.effort)
        if abs(self.effort) <= trip_effort or self.blocked:
            self.stalled_for = 0.0
        else:
            self._guard(length - self.offset, velocity)
        if self.track.count:
            setpoint, rate = self.track.advance(self.dt, self.goal)
        else:
            setpoint, rate = advance(
                self.setpoint, self.velocity, self.goal, self.speed, self.accel, self.dt
            )
        if setpoint != self._clamped(setpoint):
            setpoint, rate = self._clamped(setpoint), 0.0
        self.setpoint, self.velocity = setpoint, rate
        if not self.is_moving():
            self.end_move(ARRIVED)
            # A short move into an obstacle ends before the guard has seen enough.
            self.busy = abs(effort) > trip_effort and self.blocked == 0
            if not self.busy:
                self.effort = 0.0
        return self.offset + setpoint + rate * self.lead

    def _clamped(self, position: float) -> float:
        return min(max(position, self.low - self.overtravel), self.high)

    def _head_for(self, goal: float, speed: float, accel: float) -> bool:
        if (goal - self.setpoint) * self.blocked <= 0:
            self.blocked = 0
        elif not self.keeps_pushing:
            self.outcome = BLOCKED
            return False
        self.end_move(REPLACED)
        self.goal, self.busy, self.under_way = goal, True, True
        self.speed, self.accel = self.limits.granted(speed, accel)
        return True

    def _guard(self, position: float, velocity: float) -> None:
        shortfall = (self.setpoint if self.track.count else self.goal) - position
        pushing = shortfall * self.effort > 0
        if self.stall_seconds:
            pushing = pushing and abs(velocity) < self.stall_speed and abs(shortfall) > self.sag
        self.stalled_for = self.stalled_for + self.dt if pushing else 0.0
        if self.stalled_for > self.stall_seconds:
            self.blocked = 1 if shortfall > 0 else -1
            self.trips += 1
            self.under_way, self.outcome = False, BLOCKED
            if not self.keeps_pushing:
                self.hold(position)

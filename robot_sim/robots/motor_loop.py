"""The control loop of one actuator, which follows a moving setpoint."""

import math
from typing import Any

from robot_sim.kernels.structs import DataPointer, ModelPointer, Struct, struct
from robot_sim.robots.motors import Motor, input_for
from robot_sim.robots.profile import advance
from robot_sim.robots.trajectory import Track

SPEEDS = {"m": 0.5, "rad": 2.0, "": 1.0}  # per second, by unit
POSITION, VELOCITY, FORCE = range(3)
_RAMP_SECONDS = 0.25
_FORCE_BANDWIDTH, _VELOCITY_BANDWIDTH = 25.0, 5.0  # rad/s
_MAX_LAG_SECONDS = 0.25  # the setpoint waits for a joint that is this many seconds behind it
_SAVED_FIELDS = ("setpoint", "rate", "goal", "speed", "has_target", "integral")
_MOTOR_FIELDS = ("index", "output", "gear", "slope", "offset", "min_input", "max_input", "lead")


@struct
class MotorLoop(Struct):
    position: float
    velocity: float
    effort: float
    """The position, velocity and effort are those of the last measurement."""

    is_on: bool
    setpoint: float
    rate: float
    goal: float
    speed: float
    has_target: bool
    """Whether `goal` was commanded. Under a velocity command, it is only the end of the range."""
    integral: float
    track: Track

    kind: int
    index: int
    input: int
    output: int
    gear: float
    slope: float
    offset: float
    min_input: float
    max_input: float
    lead: float
    default_speed: float
    bandwidth: float
    needs_feedback: bool
    dt: float

    def describe(self, motor: Motor, dt: float) -> None:
        self.assign(vars(motor), _MOTOR_FIELDS)
        self.kind = {"position": POSITION, "velocity": VELOCITY}.get(motor.kind, FORCE)
        self.input, self.default_speed, self.dt = motor.inputs.start, SPEEDS[motor.unit], dt
        most = _VELOCITY_BANDWIDTH if self.kind == VELOCITY else _FORCE_BANDWIDTH
        self.bandwidth = min(most, 0.1 / (dt + motor.lag))
        # The setpoint cannot wait for a soft servo, which sags. Its range limits the push.
        self.needs_feedback = self.kind != POSITION or math.isinf(motor.high - motor.low)

    def get_state(self) -> dict[str, Any]:
        return self.values(_SAVED_FIELDS) | {"trajectory": self.track.saved()}

    def set_state(self, state: dict[str, Any] | None) -> None:
        self.is_on = state is not None
        if state is not None:
            self.assign(state, _SAVED_FIELDS)
            self.track.load(state.get("trajectory"))

    def is_under_way(self) -> bool:
        return self.rate != 0 or self.setpoint != self.goal or self.track.count > 0

    def accel(self) -> float:
        return max(self.speed, abs(self.rate), self.default_speed) / _RAMP_SECONDS

    input_for = input_for

    def advance(self) -> None:
        """Move the setpoint on by one step."""
        if self.track.count:
            self.setpoint, self.rate = self.track.advance(self.dt, self.goal)
            return
        setpoint, self.rate = advance(
            self.setpoint, self.rate, self.goal, self.speed, self.accel(), self.dt
        )
        max_lag = _MAX_LAG_SECONDS * max(self.speed, self.default_speed)
        is_near = abs(setpoint - self.position) < max(max_lag, abs(self.setpoint - self.position))
        if is_near or not self.needs_feedback:
            self.setpoint = setpoint

    def wanted_velocity(self) -> float:
        omega = self.bandwidth
        return self.rate + 2 * omega * (self.setpoint - self.position) + omega**2 * self.integral

    def wanted_acceleration(self) -> float:
        """All three poles of the loop lie at minus its bandwidth."""
        omega, error = self.bandwidth, self.setpoint - self.position
        lag = self.rate - self.velocity
        return omega * (3 * lag + omega * (3 * error + omega * self.integral))

    def drive(self, m: ModelPointer, d: DataPointer, quantity: float) -> None:
        """Command a velocity or force, and integrate the error unless the actuator is saturated."""
        d.ctrl[self.input] = value = self.input_for(quantity)
        is_saturated = value <= self.min_input or value >= self.max_input
        if m.actuator_forcelimited[self.index]:
            least, most = (
                m.actuator_forcerange[2 * self.index],
                m.actuator_forcerange[2 * self.index + 1],
            )
            is_saturated |= not least < d.actuator_force[self.output] < most
        error = self.setpoint - self.position
        if not is_saturated or error * self.integral < 0:
            self.integral += error * self.dt

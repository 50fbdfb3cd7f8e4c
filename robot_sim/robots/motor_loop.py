"""One actuator that follows a moving setpoint."""

import math
from typing import Any

from robot_sim.kernels.structs import DataPointer, ModelPointer, Struct, struct
from robot_sim.robots.motors import Motor
from robot_sim.robots.profile import advance
from robot_sim.robots.trajectory import Track

SPEEDS = {"m": 0.5, "rad": 2.0, "": 1.0}  # per second, by unit
POSITION, VELOCITY, FORCE = range(3)
_RAMP_SECONDS = 0.25
_FORCE_BANDWIDTH, _VELOCITY_BANDWIDTH = 25.0, 5.0  # rad/s
_LEASH_SECONDS = 0.25  # a setpoint waits for a joint that lags by this much of travel
_MEMORY = ("setpoint", "rate", "goal", "speed", "has_target", "integral")
_OF_THE_MOTOR = ("index", "output", "gear", "slope", "offset", "least_input", "most_input", "lead")


@struct
class MotorLoop(Struct):
    position: float
    velocity: float
    effort: float
    """These three are as last measured."""

    is_on: bool
    setpoint: float
    rate: float
    goal: float
    speed: float
    has_target: bool
    """Whether `goal` was asked for, and is not the end of the range that a velocity heads for."""
    integral: float
    track: Track

    kind: int
    index: int
    input: int
    output: int
    gear: float
    slope: float
    offset: float
    least_input: float
    most_input: float
    lead: float
    usual_speed: float
    bandwidth: float
    needs_feedback: bool
    dt: float

    def describe(self, motor: Motor, dt: float) -> None:
        self.assign(vars(motor), _OF_THE_MOTOR)
        self.kind = {"position": POSITION, "velocity": VELOCITY}.get(motor.kind, FORCE)
        self.input, self.usual_speed, self.dt = motor.inputs.start, SPEEDS[motor.unit], dt
        most = _VELOCITY_BANDWIDTH if self.kind == VELOCITY else _FORCE_BANDWIDTH
        self.bandwidth = min(most, 0.1 / (dt + motor.lag))
        # A soft servo sags, so it is not waited for. Its range bounds the push.
        self.needs_feedback = self.kind != POSITION or math.isinf(motor.high - motor.low)

    def get_state(self) -> dict[str, Any]:
        return self.values(_MEMORY) | {"trajectory": self.track.saved()}

    def set_state(self, state: dict[str, Any] | None) -> None:
        self.is_on = state is not None
        if state is not None:
            self.assign(state, _MEMORY)
            self.setpoint = state["setpoint"]  # which that of another kind of controller lacks
            self.track.load(state.get("trajectory"))

    def is_under_way(self) -> bool:
        return self.rate != 0 or self.setpoint != self.goal or self.track.count > 0

    def accel(self) -> float:
        return max(self.speed, abs(self.rate), self.usual_speed) / _RAMP_SECONDS

    def input_for(self, quantity: float) -> float:
        return min(max(self.slope * quantity + self.offset, self.least_input), self.most_input)

    def advance(self) -> None:
        """Move the setpoint on by one step."""
        if self.track.count:
            self.setpoint, self.rate = self.track.advance(self.dt, self.goal)
            return
        setpoint, self.rate = advance(
            self.setpoint, self.rate, self.goal, self.speed, self.accel(), self.dt
        )
        leash = _LEASH_SECONDS * max(self.speed, self.usual_speed)
        is_near = abs(setpoint - self.position) < max(leash, abs(self.setpoint - self.position))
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
        """Ask for a velocity or force, and add up the error unless that can do no more."""
        d.ctrl[self.input] = value = self.input_for(quantity)
        is_saturated = value <= self.least_input or value >= self.most_input
        if m.actuator_forcelimited[self.index]:
            least, most = (
                m.actuator_forcerange[2 * self.index],
                m.actuator_forcerange[2 * self.index + 1],
            )
            is_saturated |= not least < d.actuator_force[self.output] < most
        error = self.setpoint - self.position
        if not is_saturated or error * self.integral < 0:
            self.integral += error * self.dt

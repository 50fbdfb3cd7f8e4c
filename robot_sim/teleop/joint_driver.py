"""Driving any robot, one actuator at a time."""

from collections.abc import Collection

from robot_sim.clients.simulator import Simulator
from robot_sim.core.parts import names_of
from robot_sim.errors import UnsupportedError
from robot_sim.robots.motors import Motor, motors_of
from robot_sim.teleop.driver import Driver
from robot_sim.teleop.readout import Condition, Gauge
from robot_sim.teleop.request import CHOSEN, Action, Light, Velocities

_SPEEDS = {"m": 0.1, "rad": 0.5, "": 0.25}  # per second, by unit
_FASTEST, _SLOWEST = 8.0, 1 / 8


def reset_and_hold(sim: Simulator) -> None:
    """Return to the start, and hold every joint before it has had time to fall."""
    sim.pause()
    sim.reset()
    _hold(sim)
    sim.resume()


def _motors(sim: Simulator) -> dict[str, Motor]:
    names = names_of(sim.model, "actuator", numbered=True)
    return motors_of(sim.model, {name: index for index, name in enumerate(names)})


def _hold(sim: Simulator) -> None:
    for motor in _motors(sim).values():
        if motor.kind in ("velocity", "force"):
            sim.set_velocity(motor.name, 0)


class JointDriver(Driver):
    def __init__(self, sim: Simulator, patience: float) -> None:
        super().__init__(sim, patience)
        self._sim, self._title = sim, sim.model.names.split(b"\0", 1)[0].decode(errors="replace")
        self._motors = [each for each in _motors(sim).values() if each.kind != "other"]
        if not self._motors:
            raise UnsupportedError(
                "The model has no position, velocity or torque actuator to drive. To watch it, "
                "use `robot-sim run`."
            )
        self._chosen, self._pace = 0, 1.0
        _hold(sim)

    def reset(self) -> None:
        reset_and_hold(self._sim)

    def perform(self, action: Action | Light) -> str | None:
        match action:
            case Action.STOP:
                self.halt()
            case Action.NEXT_JOINT | Action.PREVIOUS_JOINT:
                step = 1 if action is Action.NEXT_JOINT else -1
                self._chosen = (self._chosen + step) % len(self._motors)
                return f"Moving {self._motors[self._chosen].name}."
            case Action.FASTER | Action.SLOWER:
                pace = self._pace * (2 if action is Action.FASTER else 0.5)
                self._pace = min(max(pace, _SLOWEST), _FASTEST)
                return f"Speed: {self._pace:g} times the usual."
        return None

    def condition(self) -> Condition:
        status, chosen = self._sim.pull_status(), self._motors[self._chosen]
        gauges = [
            Gauge(
                motor.name,
                status.actuators[motor.name].pos,
                motor.unit,
                (motor.low, motor.high),
                is_moving=motor.name in status.actuators_in_motion,
                is_chosen=motor is chosen,
            )
            for motor in self._motors
        ]
        return Condition(title=self._title, time=status.time, mode="joint by joint", gauges=gauges)

    def _translate(self, asked: Velocities) -> Velocities:
        if not asked.get(CHOSEN):
            return {}
        motor = self._motors[self._chosen]
        # A gripper's short travel should not be over in an instant.
        speed = min(_SPEEDS[motor.unit], (motor.high - motor.low) / 2)
        return {motor.name: asked[CHOSEN] * self._pace * speed}

    def _command(self, changed: Collection[str], velocities: Velocities) -> None:
        for name in changed:
            self._sim.set_velocity(name, velocities.get(name, 0.0))

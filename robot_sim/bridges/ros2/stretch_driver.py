"""What the drivers of Stretch 4 and Stretch 3 share: modes, homing, stowing and the gamepad."""

import functools
from collections.abc import Collection, Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

from robot_sim.bridges.ros2 import goals, messages
from robot_sim.bridges.ros2.commander import BASE
from robot_sim.bridges.ros2.driver import RUNSTOPPED, Caller, Driver, Respond, Service
from robot_sim.bridges.ros2.goals import Result, Steps
from robot_sim.bridges.ros2.joints import Joint
from robot_sim.bridges.ros2.outlet import Outlet
from robot_sim.bridges.ros2.topics import Stream, Topic
from robot_sim.errors import InvalidValueError
from robot_sim.robots.stretch.description import Description, Motion
from robot_sim.simulation.connection import Connection

_ROUTINES = {"home": "homing", "stow": "stowing"}
_ROUTINE_SECONDS = 30.0
_AXES, _BUTTONS = 6, 14


class Control(NamedTuple):
    """What moves a part on Hello Robot's gamepad: an axis, or a button for each direction."""

    speed: float
    axis: int | None = None
    buttons: tuple[int, int] = (0, 0)

    def velocity(self, joy: Any) -> float:
        if self.axis is None:
            forward, backward = (joy.buttons[each] == 1 for each in self.buttons)
            return self.speed * int(forward - backward)
        return self.speed * float(joy.axes[self.axis]) if abs(joy.axes[self.axis]) <= 1 else 0.0


class StretchDriver(Driver):
    node_name = "stretch_driver"
    modes: ClassVar[tuple[str, ...]]
    """Those that a user may choose."""

    def __init__(self, connection: Connection, description: Description) -> None:
        super().__init__(connection, description.instance)
        self.description, tool = description, description.tool
        self.motions: dict[str, Motion] = {"gripper": tool.motion}
        """The limits of each part."""
        self.by_part: dict[str, Joint] = {}
        for known in (*description.arm, *description.head):
            tolerance = 0.01 if known.name in ("lift", "arm") else 0.05
            joint = Joint(self.commander, known.name, known.low, known.high, tolerance)
            self.by_part[known.name], self.motions[known.name] = joint, known.motion
        finger = tool.fingers[0]
        tolerance = min(0.05, (finger.high - finger.low) / 10)
        self.by_part["gripper"] = Joint(
            self.commander, "gripper", finger.low, finger.high, tolerance, tool.scale
        )
        self._chosen_mode = self.modes[0]
        """The one to return to after a routine or a runstop."""
        self._announced: dict[str, bool | str] = {}

    @property
    def mode(self) -> str:
        return str(self.values["mode"])

    def start(self, outlet: Outlet, given: Mapping[str, Any]) -> None:
        super().start(outlet, given)
        self.announce_changes()

    def reports(self) -> dict[str, bool | str]:
        """Return the value of each latched topic."""
        return {
            "mode": self.mode,
            "tool": self.description.tool.name,
            "is_homed": True,
            "is_runstopped": self.is_runstopped,
        }

    def announce_changes(self) -> None:
        for topic, value in self.reports().items():
            if self._announced.get(topic) != value:
                self._announced[topic] = value
                self.announce(topic, value)

    def streams(self) -> list[Stream]:
        battery = Topic(
            "battery", messages.BatteryState, lambda now: messages.full_battery(now.time)
        )
        return [Stream(10.0, [battery])]

    def services(self) -> dict[str, Service]:
        return super().services() | {
            f"{pose}_the_robot": Service("Trigger", functools.partial(self._go_to, pose))
            for pose in _ROUTINES
        }

    def refusal(self, name: str, value: Any) -> str | None:
        if name == "mode" and self.mode not in self.modes:
            return f"The mode cannot change while it is {self.mode}."
        return super().refusal(name, value)

    def set_parameter(self, name: str, value: Any) -> None:
        if name != "mode":
            super().set_parameter(name, value)
        elif value != self.mode:
            self.end(goals.aborted(goals.INVALID_GOAL, f"The mode changed to {value}."))
            self.commander.halt(self.commander.deadlines)
            self._chosen_mode = value
            self._enter(value)
        self.announce_changes()

    def set_runstop(self, is_on: bool) -> None:
        if is_on != self.is_runstopped:
            super().set_runstop(is_on)
            self._enter(RUNSTOPPED if is_on else self.mode_to_return_to())

    def mode_to_return_to(self) -> str:
        return self._chosen_mode

    def require_mode(self, what: str, *modes: str) -> None:
        if self.mode not in modes:
            raise InvalidValueError(
                f"{what} is ignored in the mode {self.mode}. It needs {' or '.join(modes)}."
            )

    def apply_gamepad(self, joy: Any, controls: Mapping[str, Control], timeout: float) -> None:
        """Move parts as the gamepad says."""
        if (len(joy.axes), len(joy.buttons)) != (_AXES, _BUTTONS):
            raise InvalidValueError(f"Stretch's gamepad has {_AXES} axes and {_BUTTONS} buttons.")
        for part, control in controls.items():
            if (velocity := control.velocity(joy)) or part in self.commander.deadlines:
                self.by_part[part].set_velocity(velocity, timeout)

    def end(self, result: Result, spared: Collection[str] = ()) -> None:
        if self.mode in _ROUTINES.values():  # before its caller learns that it has ended
            self._enter(RUNSTOPPED if self.is_runstopped else self.mode_to_return_to())
        super().end(result, spared)

    def _enter(self, mode: str) -> None:
        Driver.set_parameter(self, "mode", mode)
        self.announce_changes()

    def _go_to(self, pose: str, _request: Any, respond: Respond) -> None:
        if self.mode not in self.modes:
            respond(False, f"The robot cannot {pose} while its mode is {self.mode}.")
            return
        self.stop(goals.aborted(goals.INVALID_GOAL, f"The mode changed to {_ROUTINES[pose]}."))
        self.begin(self._routine(pose), [*self.by_part, BASE], Caller(respond))

    def _routine(self, pose: str) -> Steps:
        self._enter(_ROUTINES[pose])
        self.commander.command("go_to_pose", pose)
        deadline = self.commander.time + _ROUTINE_SECONDS
        yield None
        while not self.by_part.keys().isdisjoint(self.commander.status.actuators_in_motion):
            if self.commander.time > deadline:
                return goals.aborted(goals.GOAL_TOLERANCE_VIOLATED, "The joints did not settle.")
            yield None
        if stuck := self.stuck(self.by_part):
            return goals.aborted(goals.GOAL_TOLERANCE_VIOLATED, f"{stuck} could not get there.")
        return goals.succeeded(f"The robot is in its {pose} pose.")

    def stuck(self, parts: Iterable[str]) -> str:
        """Name those whose last move was cut short. A gripper is meant to be stopped."""
        outcomes = self.commander.status.move_outcomes
        setbacks = ("blocked", "tilted")
        return ", ".join(p for p in parts if p != "gripper" and outcomes.get(p) in setbacks)

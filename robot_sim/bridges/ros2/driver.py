"""What every robot's driver does: parameters, the runstop, and running one motion at a time."""

import contextlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from robot_sim.bridges.ros2 import goals, messages
from robot_sim.bridges.ros2.commander import BASE, Commander
from robot_sim.bridges.ros2.goals import Client, Feedback, Goal, Result, Steps
from robot_sim.bridges.ros2.joints import Joint
from robot_sim.bridges.ros2.outlet import Outlet
from robot_sim.bridges.ros2.outputs import Settings
from robot_sim.bridges.ros2.parameters import Parameter
from robot_sim.bridges.ros2.topics import Stream
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.simulation.connection import Connection

RUNSTOPPED = "runstopped"

Respond = Callable[[bool, str], None]
"""Answers a service's request with whether it succeeded, and a message."""

_STEP_SECONDS = 0.02  # of a motion, and so of its feedback


class Input(NamedTuple):
    kind: str
    """The message's type, such as "geometry_msgs/msg/Twist"."""
    handle: Callable[[Any], None]


class Service(NamedTuple):
    kind: str
    """"Trigger" or "SetBool"."""
    handle: Callable[[Any, Respond], None]
    """It may respond later, from `tick`."""


@dataclass
class Run:
    """A motion under way."""

    steps: Steps
    parts: set[str]
    """Those that are stopped if it fails."""
    client: Client
    began: float
    next_step: float = 0.0


@dataclass
class Caller:
    """The client of a motion that a service started."""

    respond: Respond
    is_cancel_requested: bool = False

    def feedback(self, time: float, feedback: Feedback) -> None:
        """A service has none."""

    def finish(self, result: Result) -> None:
        self.respond(result.outcome == "succeeded", result.text)


class Driver(ABC):
    """A robot's commands. Use each method, and each handler, inside `handling`."""

    node_name: str
    action = "follow_joint_trajectory"
    runstop_service = "runstop_the_robot"
    interrupted: int
    """The code of a goal that is canceled, or that another command takes over from."""

    def __init__(self, connection: Connection, robot: str) -> None:
        self.outlet: Outlet
        self.commander = Commander(connection, robot, lambda text: self.outlet.warn(text))
        self.joints: dict[str, Joint] = {}
        self.declared = {
            "broadcast_odom_tf": Parameter(True, is_fixed=True),
            "publish_robot_state": Parameter(True, is_fixed=True),
        }
        self.values: dict[str, Any] = {}
        """Of the parameters."""
        self.on_change: Callable[[], None] = lambda: None
        """Called when a parameter has changed, and so perhaps the `inputs`."""
        self.is_runstopped = False
        self._run: Run | None = None
        self._lock = threading.RLock()

    def start(self, outlet: Outlet, given: Mapping[str, Any]) -> None:
        """Begin with these parameters, and the defaults of the others."""
        self.outlet = outlet
        self.values = {name: each.default for name, each in self.declared.items()}
        changed = {name: value for name, value in given.items() if value != self.values[name]}
        for name, value in changed.items():
            if refusal := self.declared[name].refusal(name, value):
                raise InvalidValueError(f"The parameter {refusal}")
        for name, value in changed.items():
            self.set_parameter(name, value)

    @contextlib.contextmanager
    def handling(self) -> Iterator[None]:
        """Keep other threads out. A bad command is logged, as there is nobody to raise it for."""
        with self._lock:
            self.refresh()
            try:
                yield
            except (InvalidValueError, UnknownNameError) as error:
                self.outlet.warn(str(error))
            self.commander.watch()

    def refresh(self) -> None:
        """Read the status, and take note of what others have done to the simulation."""
        before = self.commander.time
        self.commander.refresh()
        if self.commander.time < before:
            self.end(goals.aborted(goals.INVALID_GOAL, "The simulation was reset."))
            self.commander.halt(self.commander.deadlines)

    @property
    def is_busy(self) -> bool:
        """Whether it needs `tick` now."""
        return self._run is not None or bool(self.commander.deadlines)

    def settings(self, prefix: str, camera_hz: float) -> Settings:
        return Settings(
            prefix=prefix,
            camera_hz=camera_hz,
            state_hz=self.values.get("control_loop_rate", self.values.get("rate")),
            with_links=self.values["publish_robot_state"],
            with_base_tf=self.values["broadcast_odom_tf"],
        )

    def streams(self) -> list[Stream]:
        """Return the topics on which it reports on itself regularly."""
        return []

    def inputs(self) -> dict[str, Input]:
        """Return the topics that it listens to, by name."""
        return {}

    def services(self) -> dict[str, Service]:
        return {
            "stop_the_robot": Service("Trigger", self._stop_the_robot),
            self.runstop_service: Service("SetBool", self._runstop),
        }

    def refusal(self, name: str, value: Any) -> str | None:
        """Return why a parameter cannot be set to this value now, if it cannot."""
        if self.declared[name].is_fixed:
            return f"{name} can be given only at the start."
        return self.declared[name].refusal(name, value)

    def set_parameter(self, name: str, value: Any) -> None:
        self.values[name] = value
        self.on_change()

    def rejection(self, goal: Goal) -> str | None:
        """Return why a goal is not even accepted, if it is not."""
        return None

    @abstractmethod
    def follow(self, goal: Goal, client: Client) -> None:
        """Start a goal that has been accepted."""

    def tick(self) -> None:
        if (run := self._run) is None:
            return
        if run.client.is_cancel_requested:
            self.end(Result("canceled", self.interrupted, "The goal was canceled."))
        elif (now := self.commander.time) >= run.next_step:
            run.next_step = now + _STEP_SECONDS - 1e-6
            try:
                if (feedback := next(run.steps)) is not None:
                    run.client.feedback(now, feedback)
            except StopIteration as stop:
                self.end(stop.value)
            except (InvalidValueError, UnknownNameError) as error:
                self.end(goals.aborted(goals.INVALID_GOAL, str(error)))

    def begin(self, steps: Steps, parts: Collection[str], client: Client) -> None:
        """Run a motion in place of the present one."""
        self.supersede(parts)
        self._run = Run(steps, set(parts), client, self.commander.time)
        self.tick()

    def supersede(self, spared: Collection[str] = ()) -> None:
        self.end(goals.aborted(self.interrupted, "A newer goal took over."), spared)

    def end(self, result: Result, spared: Collection[str] = ()) -> None:
        """End the motion, if any. Unless it succeeded, all its parts but the `spared` stop."""
        run, self._run = self._run, None
        if run is not None:
            run.steps.close()
            running = run.parts & self.commander.deadlines.keys()
            stopped = running if result.outcome == "succeeded" else run.parts.difference(spared)
            self.commander.halt(stopped | running)
            run.client.finish(result)

    def take_over(self, parts: Collection[str]) -> None:
        """Note a direct command to these parts, which ends a goal that has any of them."""
        if self._run is not None and not self._run.parts.isdisjoint(parts):
            self.end(goals.aborted(self.interrupted, "A direct command took over."), parts)

    def stop(self, result: Result) -> None:
        self.end(result)
        parts = {joint.part for joint in self.joints.values()}
        self.commander.halt(parts | ({BASE} if hasattr(self.commander.status, "base") else set()))

    def set_runstop(self, is_on: bool) -> None:
        self.is_runstopped = is_on
        if is_on:
            self.stop(goals.aborted(goals.INVALID_GOAL, "The robot was runstopped."))

    @staticmethod
    def named_values(names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
        if len(names) != len(values):
            raise InvalidValueError(
                f"The command has {len(values)} values for {len(names)} joints."
            )
        return dict(zip(names, values, strict=True))

    def announce(self, topic: str, value: bool | str) -> None:
        """Send the new value of a latched topic."""
        kind = messages.Bool if isinstance(value, bool) else messages.String
        self.outlet.advertise(topic, kind, is_latched=True)
        self.outlet.send(topic, kind(value))

    def _stop_the_robot(self, _request: Any, respond: Respond) -> None:
        self.stop(goals.aborted(self.interrupted, "The robot was stopped."))
        respond(True, "The robot has been stopped.")

    def _runstop(self, request: Any, respond: Respond) -> None:
        self.set_runstop(bool(request.data))
        respond(True, f"The runstop is {'on' if request.data else 'off'}.")

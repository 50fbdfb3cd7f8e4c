"""The loop that reads the devices, moves the robot and shows how it is doing."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from robot_sim.clients.sharing import AnySimulator
from robot_sim.clients.simulator import Simulator
from robot_sim.datasets.recorder import Recorder
from robot_sim.teleop import readout
from robot_sim.teleop.bindings import BINDINGS
from robot_sim.teleop.devices.choice import KeySource, open_keyboard
from robot_sim.teleop.devices.keyboard import Keyboard
from robot_sim.teleop.driver import Driver
from robot_sim.teleop.joint_driver import JointDriver
from robot_sim.teleop.key_controls import KeyControls
from robot_sim.teleop.pad_controls import PadControls
from robot_sim.teleop.recording import (
    EPISODE_CONTROLS,
    perform_episode_action,
    with_episode_controls,
)
from robot_sim.teleop.request import Action, Request, Velocities
from robot_sim.teleop.stretch_driver import StretchDriver

_STANDSTILL = 1.0  # s
_PATIENCE = 0.5  # s beyond a tick, after which the loop counts as stalled


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    rate_hz: float
    keys: KeySource | None = None
    gamepad: bool = False
    print_pad_map: bool = False
    recorder: Recorder | None = None


class Session:
    """Create, run and close it on one thread, as windows require."""

    def __init__(self, sim: AnySimulator, config: SessionConfig, *, owns_terminal: bool) -> None:
        """Open the devices. Without `owns_terminal`, the user's program may be printing too."""
        self._sim, self._config = sim, config
        bindings = BINDINGS[sim.connection.description["kind"]]
        if config.recorder is not None:
            bindings = with_episode_controls(bindings)
        self._key_controls = KeyControls(bindings)
        self._pad_controls = PadControls(bindings)
        self._keyboard: Keyboard | None = None
        self._say: Callable[[str], None] = lambda text: print(text, flush=True)
        self._must_let_go = {"pad"}
        self._last_change = -1.0, 0.0
        """The simulated time last seen, and the wall time at which it was new."""
        patience = 1 / config.rate_hz + _PATIENCE
        self._driver: Driver = (
            JointDriver(sim, patience)
            if isinstance(sim, Simulator)
            else StretchDriver(sim, patience)
        )
        with contextlib.ExitStack() as stack:
            if config.keys is not None:
                self._keyboard = open_keyboard(config.keys, sim, bindings, owns_terminal)
                stack.callback(self._keyboard.close)
                self._say = self._keyboard.say
            self._gamepad = None
            if config.gamepad:
                from robot_sim.teleop.devices.gamepad import Gamepad

                self._gamepad = Gamepad(self._say)
                stack.callback(self._gamepad.close)
                if config.print_pad_map:
                    self._say(readout.pad_map(bindings))
                if config.keys is None and self._gamepad.read() is None:
                    self._say("Waiting for a gamepad to be plugged in.")
            # Entered last, so that the robot brakes before anything that might hang is closed.
            stack.enter_context(self._driver)
            self.close = stack.pop_all().close

    def run(self, stopping: threading.Event) -> bool:
        """Drive until `stopping` is set or the person quits. Return whether they quit."""
        period, due = 1 / self._config.rate_hz, time.monotonic()
        while not stopping.is_set():
            if not self._tick():
                return True
            now = time.monotonic()
            due = max(due + period, now)
            stopping.wait(due - now)
        return False

    def _tick(self) -> bool:
        requests, recorder = self._read(), self._config.recorder
        velocities: Velocities = {}
        for request in requests.values():
            for action in request.actions:
                if action is Action.QUIT:
                    return False
                if action is Action.STOP:
                    self._must_let_go.update(requests)
                if action is Action.PRINT_STATUS:
                    request.messages.append(readout.status_report(self._driver.condition()))
                elif recorder and isinstance(action, Action) and action in EPISODE_CONTROLS:
                    self._must_let_go.update(requests if action is Action.RESET_SCENE else ())
                    request.messages.append(
                        perform_episode_action(action, recorder, self._driver.reset)
                    )
                elif message := self._driver.perform(action):
                    request.messages.append(message)
        for device, request in requests.items():
            if device not in self._must_let_go:
                velocities |= request.velocities
            elif not request.velocities:
                self._must_let_go.remove(device)
        if self._pad_controls.pad_name is None:
            self._must_let_go.add("pad")  # the next one may come with its stick pushed
        self._driver.move(velocities)
        self._show([message for request in requests.values() for message in request.messages])
        return True

    def _read(self) -> dict[str, Request]:
        requests = {}
        if self._keyboard is not None:
            requests["keys"] = self._key_controls.read(self._keyboard.read())
        if self._gamepad is not None:
            requests["pad"] = self._pad_controls.read(self._gamepad.read(), time.monotonic())
        return requests

    def _show(self, messages: list[str]) -> None:
        robot = self._driver.condition()  # raises once the simulator has ended
        if robot.time != self._last_change[0]:
            self._last_change = robot.time, time.monotonic()
        elif time.monotonic() - self._last_change[1] > _STANDSTILL:
            robot = replace(robot, alerts=["time stands still: paused, or in lockstep"])
        for message in messages:
            self._say(message)
        if self._keyboard is not None:
            keys, recorder = self._key_controls, self._config.recorder
            self._keyboard.show(
                readout.Readout(
                    robot=robot,
                    base_speed=keys.base_speed,
                    held_keys=frozenset(keys.held),
                    keys_are_on=keys.is_on,
                    pad_name=self._pad_controls.pad_name,
                    prompt=keys.prompt,
                    is_recording=recorder is not None and recorder.is_recording,
                )
            )

"""The loop that reads the devices, moves the robot and shows how it is doing."""

import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from robot_sim.clients.client import AnyRobot
from robot_sim.datasets.recorder import Recorder
from robot_sim.errors import SimulatorTimeoutError, UnsupportedError
from robot_sim.teleop import readout
from robot_sim.teleop.bindings import SWITCH_ROBOT, Bindings, without_quitting_on_q
from robot_sim.teleop.click_move import ClickMove, purposes_of
from robot_sim.teleop.devices.choice import KeySource, open_keyboard
from robot_sim.teleop.devices.keyboard import Keyboard
from robot_sim.teleop.devices.remote import Remote
from robot_sim.teleop.driver import Driver, reset_and_hold
from robot_sim.teleop.feeds import View
from robot_sim.teleop.key_controls import KeyControls
from robot_sim.teleop.pad_controls import PadControls
from robot_sim.teleop.recording import EPISODE_ACTIONS, EPISODE_CONTROLS, perform_episode_action
from robot_sim.teleop.request import Action, Light, Request, Velocities
from robot_sim.teleop.stretch_driver import StretchDriver

if TYPE_CHECKING:  # `import robot_sim` comes through here, and need not wait for the tasks
    from robot_sim.teleop.task_episodes import TaskEpisodes

_STANDSTILL = 1.0  # s
_PATIENCE = 0.5  # s beyond a tick, after which the loop counts as stalled
_REMOTE_PATIENCE = 0.3  # as short as a remote's own wait for its driver
_ENDINGS = (Action.QUIT, Action.KEYS_CLOSED)
_HARMLESS = (Action.PRINT_STATUS, Action.START_EPISODE)  # to a motion that a click has begun


@dataclass(frozen=True, kw_only=True)
class SessionConfig:
    rate_hz: float
    keys: KeySource | None = None
    gamepad: bool = False
    open_remote: Callable[[], Remote] | None = None
    """Opens a remote device, such as the web page, which replaces `keys` and `gamepad`."""
    print_pad_map: bool = False
    recorder: Recorder | None = None
    task: "TaskEpisodes | None" = None
    overview: bool = True
    """Whether the window shows that camera, also if it is not in `cameras_to_use`."""


class Session:
    """Create, run and close it on one thread, as windows require."""

    def __init__(self, sim: AnyRobot, config: SessionConfig, *, owns_terminal: bool) -> None:
        """Open the devices. Without `owns_terminal`, the user's program may be printing too."""
        self._connection, self._config = sim.connection, config
        patience = _REMOTE_PATIENCE if config.open_remote else _PATIENCE
        self._drivers = _drivers_of(sim, 1 / config.rate_hz + patience)
        """The first is that of the robot that is being driven."""
        self._bound = self._driver, (bindings := self._bindings())
        self._key_controls, self._pad_controls = KeyControls(bindings), PadControls(bindings)
        self._keyboard: Keyboard | None = None
        self._say: Callable[[str], None] = lambda text: print(text, flush=True)
        self._must_let_go = {"pad"}
        self._state, self._changed_at = self._driver.state(), time.monotonic()
        self._is_stalled = False
        self._click_move: ClickMove | None = None
        with contextlib.ExitStack() as stack:
            if config.open_remote is not None:
                self._keyboard = config.open_remote()
            elif config.keys is not None:
                self._keyboard = open_keyboard(config.keys, owns_terminal)
            if self._keyboard is not None:
                stack.callback(self._keyboard.close)
                self._say = self._keyboard.say
            self._gamepad = None
            if config.gamepad:
                from robot_sim.teleop.devices.gamepad import Gamepad

                self._gamepad = Gamepad(self._say)
                stack.callback(self._gamepad.close)
            self._present(bindings)
            if config.task is not None:
                self._say(config.task.instruction)
            if self._gamepad and config.keys is None and self._gamepad.read() is None:
                self._say("Waiting for a gamepad to be plugged in.")
            # Entered last, so that the robots brake before anything that might hang is closed.
            for driver in self._drivers:
                stack.enter_context(driver)
            stack.callback(self._cancel_click_move, quietly=True)
            self.close = stack.pop_all().close

    def run(self, stopping: threading.Event) -> Action | None:
        """Drive until `stopping` is set, or return the action with which the person ended it."""
        period, due = 1 / self._config.rate_hz, time.monotonic()
        while not stopping.is_set():
            requests = self._read()
            actions = [action for request in requests.values() for action in request.actions]
            if ending := next((each for each in _ENDINGS if each in actions), None):
                return ending
            for message in (each for request in requests.values() for each in request.messages):
                self._say(message)
            self._tick(requests)
            self._show()
            now = time.monotonic()
            due = max(due + period, now)
            stopping.wait(due - now)
        return None

    @property
    def _driver(self) -> Driver:
        return self._drivers[0]

    def _read(self) -> dict[str, Request]:
        requests = {}
        if self._keyboard is not None:
            requests["keys"] = self._key_controls.read(self._keyboard.read())
        if self._gamepad is not None:
            requests["pad"] = self._pad_controls.read(self._gamepad.read(), time.monotonic())
        if isinstance(remote := self._keyboard, Remote):
            requests["pad"] = self._pad_controls.read(remote.read_pad(), time.monotonic())
            requests["pointer"] = remote.read_pointer()
        return requests

    def _tick(self, requests: dict[str, Request]) -> None:
        try:
            for request in requests.values():
                for action in request.actions:
                    if action in (Action.STOP, Action.RESET_SCENE):
                        self._must_let_go.update(requests)
                    if action not in _HARMLESS:
                        self._cancel_click_move()
                    if outcome := self._perform(action):
                        self._say(outcome)
                    if self._rebind():
                        # The rest of what was read had another meaning.
                        self._must_let_go.add("pad")
                        self._driver.move({})
                        return
            task, velocities = self._config.task, self._velocities(requests)
            is_moving_to_click = self._follow_pointer(
                requests.get("pointer", Request()), velocities
            )
            if task and (velocities or is_moving_to_click) and (news := task.before_moving()):
                self._say(news)
            self._driver.move(velocities)
            if task and task.has_succeeded():
                self._say(self._end_task_episode(task, None))
            self._read_state()
        except SimulatorTimeoutError:
            self._must_let_go.update(requests)
            if not self._is_stalled:
                self._say("The simulator does not answer. Waiting for it.")
            if any(request.actions for request in requests.values()):
                self._say("Try that again when the simulator answers.")
            self._is_stalled = True

    def _perform(self, action: Action | Light) -> str | None:
        recorder, task = self._config.recorder, self._config.task
        if task and isinstance(action, Action) and action in EPISODE_ACTIONS:
            return self._end_task_episode(task, action)
        if action is Action.PRINT_STATUS:
            return readout.status_report(self._state)
        if action is Action.NEXT_ROBOT:
            self._driver.halt()
            self._drivers.append(self._drivers.pop(0))
            return f"Driving {self._driver.name}."
        if recorder and isinstance(action, Action) and action in EPISODE_ACTIONS:
            return perform_episode_action(
                action, recorder, lambda: reset_and_hold(self._connection)
            )
        return self._driver.perform(action)

    def _end_task_episode(self, task: "TaskEpisodes", action: Action | None) -> str:
        self._cancel_click_move()
        self._driver.halt()
        self._must_let_go.update(("keys", "pad"))  # or the next episode would begin unasked
        return task.end(action)

    def _follow_pointer(self, pointer: Request, velocities: Velocities) -> bool:
        """Begin or end what a click in a picture asks for. Return whether that moves the robot."""
        if self._click_move and (outcome := self._click_move.outcome()):
            self._click_move = None
            self._say(outcome)
        # A move that is still planning outlasts a short stall, which it may itself have caused.
        if velocities or (pointer.was_away and self._click_move and self._click_move.is_moving):
            self._cancel_click_move()
        if pointer.was_away or pointer.click:
            self._driver.halt()
        if pointer.click and not velocities:
            self._cancel_click_move(quietly=True)
            self._click_move = ClickMove(self._connection, self._driver.name, pointer.click)
        return self._click_move is not None and self._click_move.is_moving

    def _cancel_click_move(self, *, quietly: bool = False) -> None:
        click_move, self._click_move = self._click_move, None
        if click_move is not None:
            click_move.cancel()
            if not quietly:
                self._say("Stopped on the way.")

    def _velocities(self, requests: dict[str, Request]) -> Velocities:
        velocities: Velocities = {}
        for device, request in requests.items():
            if device not in self._must_let_go:
                velocities |= request.velocities
            elif not request.velocities:
                self._must_let_go.remove(device)
        if self._pad_controls.pad_name is None:
            self._must_let_go.add("pad")  # the next one may come with its stick pushed
        return velocities

    def _bindings(self) -> Bindings:
        bindings = self._driver.bindings
        if self._config.recorder is not None or len(self._drivers) > 1:
            bindings = without_quitting_on_q(bindings)
        if self._config.task is not None:
            bindings += self._config.task.bindings
        elif self._config.recorder is not None:
            bindings += EPISODE_CONTROLS
        return bindings + SWITCH_ROBOT if len(self._drivers) > 1 else bindings

    def _rebind(self) -> bool:
        """Take up another robot's or mode's bindings, and return whether there were any."""
        bound, bindings = self._bound, self._bindings()
        self._bound = self._driver, bindings
        if self._bound != bound:
            self._key_controls.rebind(bindings)
            self._pad_controls.rebind(bindings)
            self._present(bindings)
            self._read_state()
        return self._bound != bound

    def _present(self, bindings: Bindings) -> None:
        if self._keyboard is not None:
            view = View(self._connection, self._driver.name, overview=self._config.overview)
            self._keyboard.present(view, bindings)
        if self._config.print_pad_map:
            self._say(readout.pad_map(bindings))

    def _read_state(self) -> None:
        state = self._driver.state()  # raises once the simulator has ended
        if state.time != self._state.time or self._is_stalled:
            self._changed_at = time.monotonic()
        if self._is_stalled:
            self._say("The simulator answers again.")
        self._state, self._is_stalled = state, False
        for message in state.news:
            self._say(message)

    def _show(self) -> None:
        if self._keyboard is None:
            return
        robot, keys, recorder = self._state, self._key_controls, self._config.recorder
        if self._is_stalled:
            robot = replace(robot, alerts=["the simulator does not answer"])
        elif time.monotonic() - self._changed_at > _STANDSTILL:
            robot = replace(robot, alerts=["time stands still: paused, or in lockstep"])
        self._keyboard.show(
            readout.Readout(
                robot=robot,
                name=self._driver.name if len(self._drivers) > 1 else None,
                bindings=self._bound[1],
                base_speed=keys.base_speed,
                held_keys=frozenset(keys.held),
                keys_are_on=keys.is_on,
                pad_name=self._pad_controls.pad_name,
                prompt=keys.prompt,
                is_recording=recorder is not None and recorder.is_recording,
                instruction=self._config.task.instruction if self._config.task else None,
                episodes=recorder.episodes if recorder else None,
                purposes=purposes_of(self._driver.description),
                click_move=self._click_move.doing if self._click_move else None,
            )
        )


def _drivers_of(sim: AnyRobot, patience: float) -> list[Driver]:
    """Return a driver for the given robot, or one for each robot of a simulation."""
    connection = sim.connection
    drivers = [
        (StretchDriver if robot["tool"] else Driver)(connection, name, patience)
        for name, robot in connection.description["robots"].items()
        if sim.robot_name in ("", name) and robot["joints"]
    ]
    if not drivers:
        raise UnsupportedError(
            "The model has no position, velocity or torque actuator to drive. To watch it, use "
            "`robot-sim run`."
        )
    return drivers

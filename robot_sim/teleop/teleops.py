"""`KeyboardTeleop` and `GamepadTeleop`: a session, on the caller's thread or on its own."""

import atexit
import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Self, get_args

from robot_sim.clients.client import AnyRobot, Client
from robot_sim.clients.robot import RobotClient
from robot_sim.core import checks
from robot_sim.datasets.recorder import Recorder
from robot_sim.errors import InvalidTypeError, NotRunningError, UnsupportedError
from robot_sim.teleop.devices.choice import KeySource
from robot_sim.teleop.devices.remote import Remote
from robot_sim.teleop.ending import until_stopped
from robot_sim.teleop.recording import end_episode
from robot_sim.teleop.request import Action
from robot_sim.teleop.session import Session, SessionConfig

if TYPE_CHECKING:
    from robot_sim.teleop.task_episodes import TaskEpisodes

_PAD_HZ = 60.0
_STOP_TIMEOUT = 10.0  # s; a device that hangs must not keep the program from ending


class Teleop:
    """The calls that all teleops share. A `with` block stops it on exit, but does not start it."""

    def __init__(self, sim: AnyRobot, config: SessionConfig) -> None:
        if not isinstance(sim, RobotClient):
            raise InvalidTypeError(
                f"sim must be a Simulator or a Stretch simulator, or a robot of one; got {sim!r}."
            )
        self._sim, self._config = sim, config
        self._stopping = threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        """Open the devices, and drive on a background thread until `stop` or the simulator ends.

        If the user quits, the simulator is stopped too, which ends a loop on `sim.is_running()`.
        If this teleop was given only one of the simulator's robots, the simulator keeps running.

        Raises:
            UnavailableError: If the keys cannot be read here, as without a display or a terminal.
            UnsupportedError: If this teleop is running already, or the model has no actuator.
            NotRunningError: If the simulator is not running.
        """
        self._claim()
        opened: Future[None] = Future()
        self._thread = threading.Thread(
            target=self._run_in_background, args=(opened,), name="robot_sim teleop", daemon=True
        )
        atexit.register(self.stop)
        self._thread.start()
        opened.result()

    def run(self) -> None:
        """Drive on this thread until the user quits, `stop` is called or the simulator ends.

        Quitting leaves the simulator running. On macOS, a window opens only if you call this
        method on the main thread. It raises the same errors as `start`.
        """
        self._claim()
        self._thread = threading.current_thread()
        try:
            session = Session(self._sim, self._config, owns_terminal=True)
            with until_stopped(self._sim), contextlib.closing(session):
                session.run(self._stopping)
        finally:
            self._idle.set()

    def stop(self) -> None:
        """Brake the robot and release the devices. It is safe to call again, and runs at exit."""
        self._stopping.set()
        if threading.current_thread() is not self._thread:
            self._idle.wait(_STOP_TIMEOUT)

    def is_running(self) -> bool:
        """Tell whether this teleop is reading its devices."""
        return not self._idle.is_set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    def _claim(self) -> None:
        if self.is_running():
            raise UnsupportedError("This teleop is running already. Call stop() first.")
        self._stopping.clear()
        self._idle.clear()

    def _run_in_background(self, opened: Future[None]) -> None:
        try:
            session = Session(self._sim, self._config, owns_terminal=False)
        except BaseException as error:
            self._leave_background()
            opened.set_exception(error)
            return
        opened.set_result(None)
        try:
            with contextlib.closing(session):
                has_quit = session.run(self._stopping)
            if has_quit and isinstance(self._sim, Client):
                self._sim.stop()
        except NotRunningError:
            pass  # the program learns of it from its own next call
        finally:
            self._leave_background()

    def _leave_background(self) -> None:
        atexit.unregister(self.stop)
        self._idle.set()


class KeyboardTeleop(Teleop):
    """Drives a running simulator from the keyboard: hold a key to move, let go to stop."""

    def __init__(self, sim: AnyRobot, rate_hz: float = 30.0, *, keys: KeySource = "auto") -> None:
        """Set the teleop up. Nothing opens until you call `start` or `run`.

        Args:
            sim: A simulator, or one of `sim.robots`. If a simulator has several robots, Tab
                switches between them.
            rate_hz: How many times a second the keys are read.
            keys: Where the keys are read. "window" opens a window, which also shows the joints,
                the lidar, `cameras_to_use` and the camera "overview". "terminal" reads standard
                input. "pynput" takes the whole keyboard, whichever window has the focus. "auto"
                uses the window if it can open, and otherwise the terminal.
        """
        checks.one_of(keys, "keys", get_args(KeySource))
        super().__init__(sim, SessionConfig(rate_hz=checks.positive(rate_hz, "rate_hz"), keys=keys))


class GamepadTeleop(Teleop):
    """Drives a running simulator from any gamepad that SDL knows. It needs no display."""

    def __init__(
        self,
        sim: AnyRobot,
        rate_hz: float | None = None,
        print_mapping_on_start: bool = True,
    ) -> None:
        """Set the teleop up. The gamepad can be plugged in before or after `start` or `run`.

        Args:
            sim: A simulator, or one of `sim.robots`. If a simulator has several robots, LT + Start
                switches between them.
            rate_hz: How many times a second the gamepad is read. The default is 60.
            print_mapping_on_start: Whether to print what each stick and button does.
        """
        config = SessionConfig(
            rate_hz=_PAD_HZ if rate_hz is None else checks.positive(rate_hz, "rate_hz"),
            gamepad=True,
            print_pad_map=bool(print_mapping_on_start),
        )
        super().__init__(sim, config)


def drive_with_all_devices(
    sim: AnyRobot,
    keys: KeySource | None,
    recorder: Recorder | None,
    *,
    overview: bool,
    task: "TaskEpisodes | None" = None,
    open_remote: Callable[[], Remote] | None = None,
) -> None:
    """Drive from a gamepad and, unless `keys` is None, the keyboard, until the person quits.

    With `open_remote`, only the remote's devices drive. The episode that is being recorded is
    dropped if the user quits, and kept if teleop ends in any other way.
    """
    config = SessionConfig(
        rate_hz=_PAD_HZ,
        keys=keys,
        gamepad=open_remote is None,
        open_remote=open_remote,
        print_pad_map=keys is None,
        recorder=recorder,
        overview=overview,
        task=task,
    )
    ending = None
    try:
        session = Session(sim, config, owns_terminal=True)
        with until_stopped(sim), contextlib.closing(session):
            ending = session.run(threading.Event())
    finally:
        if recorder is not None and recorder.is_recording:
            outcome = end_episode(recorder, has_quit=ending is Action.QUIT)
            with contextlib.suppress(OSError):  # the terminal may have hung up
                print(outcome, flush=True)

"""Starting and ending a simulator process, without touching the host's global state."""

import contextlib
import os
import pickle
import signal
import sys
from dataclasses import dataclass

import cloudpickle

from robot_sim.core.processes import exit_status, spawn
from robot_sim.errors import InvalidValueError, NotRunningError, SimulatorTimeoutError
from robot_sim.service.activity import Activity, processor_seconds
from robot_sim.service.service import Clock
from robot_sim.service.sockets import Endpoint, set_deadline
from robot_sim.service.wire import Wire
from robot_sim.simulation.config import Config
from robot_sim.viewer.config import ViewerConfig, python_for

_START_SILENCE = 30.0  # seconds; the process reports in several times a second while it starts
_EXIT_SECONDS = 3.0


@dataclass(frozen=True, kw_only=True)
class Launch:
    """Everything that a simulator process is told when it starts."""

    config: Config
    clock: Clock
    endpoint: Endpoint
    viewer: ViewerConfig | None
    listen: tuple[str, int] | None
    """A TCP address on which to serve as well."""


@dataclass(frozen=True)
class Ready:
    """What a simulator process answers once it has started."""

    tcp_address: tuple[str, int] | None
    viewer_address: str | None


class SimulatorProcess:
    """A fresh interpreter that serves a simulation for as long as this process lives."""

    def __init__(self, launch: Launch) -> None:
        """Return once the simulator is ready, or raise what kept it from starting."""
        self._owner = os.getpid()
        self.endpoint = launch.endpoint
        python = python_for(launch.viewer) if launch.viewer else sys.executable
        self._process, (channel,) = spawn(
            *("-m", "robot_sim.service.process"),
            channels=1,
            python=python,
            # Its matrices are tiny, and idle BLAS threads would spin on the cameras' cores.
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},
            start_new_session=True,  # Ctrl-C is for the user's program to handle
        )
        set_deadline(channel, 1.0)
        self._activity, self._lifeline = Activity(), Wire(channel, self._on_silence)
        try:
            self.ready = self._await_start(launch)
        except BaseException:
            self._process.kill()
            self.stop()
            raise

    def stop(self) -> None:
        if os.getpid() != self._owner:
            return  # a forked child does not own its parent's simulator
        # Closing alone would not tell it, if a forked child holds a copy of the socket.
        with contextlib.closing(self._lifeline), contextlib.suppress(OSError):
            self._lifeline.send_bytes(b"")
        try:
            exit_status(self._process, _EXIT_SECONDS)
        finally:
            self._process.kill()
            self._process.wait()
            address = self.endpoint.address
            if isinstance(address, str) and os.path.isabs(address):  # a file, except on Linux
                with contextlib.suppress(OSError):
                    os.unlink(address)

    def raise_if_failed(self) -> None:
        """Raise if the process, which has closed its sockets, crashed or was killed."""
        cause = self.why_gone()
        if self._process.returncode:
            raise NotRunningError(cause)

    def why_gone(self) -> str:
        """Describe the end of a process that has closed its sockets."""
        match exit_status(self._process, _EXIT_SECONDS):
            case None | 0:
                ending = "has ended"
            case code if code < 0:
                ending = f"was killed ({signal.strsignal(-code)})"
            case code:
                ending = f"failed with exit status {code}; its message is on stderr"
        return f"The simulator process {ending}. Start it again to continue."

    def _on_silence(self, seconds: float) -> None:
        if seconds > _START_SILENCE / 2:
            self._activity.note(processor_seconds(self._process.pid))
        if min(seconds, self._activity.idle_seconds) > _START_SILENCE:
            raise SimulatorTimeoutError("The simulator froze while starting.")

    def _await_start(self, launch: Launch) -> Ready:
        try:
            self._lifeline.send(self._owner)
            self._lifeline.send_bytes(_pickled(launch))
            while (report := self._lifeline.recv()) == "starting":
                pass
        except (EOFError, ConnectionError):
            raise NotRunningError(self.why_gone()) from None
        if not isinstance(report, Ready):
            raise report
        return report


def _pickled(launch: Launch) -> bytes:
    """A sensor's class may be in the user's own script, which the simulator does not import."""
    try:
        return bytes(cloudpickle.dumps(launch))
    except (pickle.PicklingError, TypeError) as error:
        raise InvalidValueError(
            f"A sensor cannot be sent to the simulator's process: {error}. Make whatever does not "
            "pickle in its setup()."
        ) from None

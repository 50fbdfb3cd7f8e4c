"""The main program of a simulator process."""

import contextlib
import os
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, NoReturn

import mujoco

from robot_sim.errors import InvalidValueError, RobotSimError
from robot_sim.service.launcher import Launch, Ready
from robot_sim.service.manager import ManagerServer
from robot_sim.service.service import Service
from robot_sim.service.sockets import Endpoint
from robot_sim.simulation.engine import Engine

if TYPE_CHECKING:
    from robot_sim.viewer.launch import Viewer

_GRACE_SECONDS = 2.0


class Owner:
    """The program that started this process, which ends when that program stops it or exits."""

    def __init__(self, lifeline: "Connection[Any, Any]") -> None:
        self._lifeline = lifeline
        self._pid: int = lifeline.recv()
        self.launch: Launch = lifeline.recv()
        self.is_done = threading.Event()
        self._starting = True
        self._sending = threading.Lock()
        threading.Thread(target=self._watch, name="robot_sim owner", daemon=True).start()

    def report(self, outcome: str | Ready | Exception) -> None:
        with self._sending, contextlib.suppress(OSError):
            if self._starting:
                self._starting = outcome == "starting"
                self._lifeline.send(outcome)

    def _watch(self) -> None:
        # A child that the owner forked keeps the socket open, so watch the parent's id too.
        while not self._lifeline.poll(0.25) and os.getppid() == self._pid:
            self.report("starting")
        self.is_done.set()
        threading.Event().wait(0 if self._starting else _GRACE_SECONDS)
        _exit(0)


def main() -> NoReturn:
    # MuJoCo's warnings go to stderr, and not into a file in the user's folder as well.
    log = mujoco.MjLogConfig.get()
    log.logto_file = False
    log.set()
    # The physics thread lets go of the GIL at every control period, and must get it back quickly.
    sys.setswitchinterval(0.0005)
    try:
        owner = Owner(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        _exit(0)
    threading.excepthook = _die_with_thread
    # On another thread, since the handler may interrupt this one inside the event's lock.
    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=owner.is_done.set).start())
    with contextlib.ExitStack() as cleanup:
        try:
            ready, viewer = _serve(owner.launch, cleanup)
        except Exception as error:
            owner.report(_portable(error))
        else:
            owner.report(ready)
            if viewer is None:
                owner.is_done.wait()
            else:
                viewer.run(until=owner.is_done)
    _exit(0)


def _serve(launch: Launch, cleanup: contextlib.ExitStack) -> tuple[Ready, "Viewer | None"]:
    service = Service(Engine(launch.config), launch.clock)
    cleanup.callback(service.close)
    servers = [ManagerServer(service, launch.endpoint)]
    cleanup.callback(servers[0].listener.close)
    if launch.listen:
        try:
            servers.append(ManagerServer(service, Endpoint(launch.listen, launch.endpoint.key)))
        except OSError as error:
            host, port = launch.listen
            raise InvalidValueError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Choose another address."
            ) from None
    viewer = None
    if launch.viewer:
        from robot_sim.viewer.launch import open_viewer  # headless work loads no window library

        viewer = open_viewer(service.engine.world, launch.viewer, service)
        cleanup.callback(viewer.close)
        service.engine.draw_frame = viewer.add_frame
    service.open()
    for server in servers:
        server.start()
    tcp_address = servers[1].listener.address if launch.listen else None
    return Ready(tcp_address, viewer.address if viewer else None), viewer


def _portable(error: Exception) -> Exception:
    if isinstance(error, RobotSimError):
        return error
    return RobotSimError(f"The simulator could not start:\n{traceback.format_exc()}")


def _die_with_thread(failure: threading.ExceptHookArgs) -> None:
    """End the process when a thread crashes, since clients would otherwise wait for ever."""
    if failure.exc_type is not SystemExit:  # which is how the Manager ends a connection's thread
        traceback.print_exception(failure.exc_value)
        _exit(1)


def _exit(status: int) -> NoReturn:
    # A normal exit would wait for sensor threads, and run GL drivers' fragile exit handlers.
    with contextlib.suppress(OSError, ValueError, AttributeError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    main()

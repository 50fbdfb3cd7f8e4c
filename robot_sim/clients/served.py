"""A client whose simulation runs in another process."""

from typing import Any, Literal

from robot_sim.clients.client import Client
from robot_sim.clients.session import SharedSession
from robot_sim.core import checks
from robot_sim.errors import InvalidValueError, UnsupportedError
from robot_sim.service.connection import RemoteConnection
from robot_sim.service.service import Clock
from robot_sim.simulation.observation import Cameras, Sensors, Status
from robot_sim.viewer.config import ViewerConfig


class ServedClient(Client[Status, Sensors, Cameras]):
    def start(
        self,
        show_viewer_ui: bool = False,
        headless: bool = False,
        use_passive_viewer: bool = True,
        viewer_track_body: str | None = None,
        viewer_look_at_body: str | None = None,
        *,
        viewer: Literal["native", "web"] | None = None,
        real_time_factor: float | None = 1.0,
        lockstep: bool = False,
    ) -> None:
        """Start the simulator's process, and return when it is ready.

        A viewer opens unless you pass `headless=True`. Closing it stops the simulator.

        Args:
            show_viewer_ui: Whether the viewer's side panels are open at the start.
            headless: Whether to run without a window.
            use_passive_viewer: In the passive window you can only push bodies. With False you can
                also pause, reset and edit the simulation there.
            viewer_track_body: The name of a body for the viewer's camera to follow.
            viewer_look_at_body: The name of a body at which the viewer's camera is aimed at the
                start. It is ignored if you also track a body.
            viewer: "native" is MuJoCo's window, which is the default. "web" serves the viewer to a
                browser and prints its address, and needs no display.
            real_time_factor: Simulated seconds per wall-clock second. None runs as fast as
                possible.
            lockstep: Whether time advances only during `step` and during calls that wait. The same
                calls then give bit-identical results, and `real_time_factor` is ignored.

        Raises:
            ValueError: The scene does not compile, or the simulator is already running.
            KeyError: The scene lacks a camera, sensor, keyframe or body that you named.
            RuntimeError: The window cannot open, because there is no display or no OpenGL.
        """
        session = self._delegate.session
        if viewer and isinstance(session, SharedSession):
            raise UnsupportedError("The server chooses the viewer. Use `robot-sim serve --viewer`.")
        if real_time_factor is not None:
            real_time_factor = checks.positive(real_time_factor, "real_time_factor")
        checks.one_of(viewer, "viewer", (None, "native", "web"))
        if headless and viewer == "native":
            raise InvalidValueError('Give either headless=True or viewer="native", not both.')
        shown = None
        if viewer or not headless:
            kind: Any = "web" if viewer == "web" else "passive" if use_passive_viewer else "managed"
            bodies = checks.plain([viewer_track_body, viewer_look_at_body])
            shown = ViewerConfig(kind, bool(show_viewer_ui), *bodies)
        session.start(Clock(real_time_factor, bool(lockstep)), shown)
        if self.viewer_address:
            print(f"robot_sim: the viewer is at {self.viewer_address}", flush=True)

    @property
    def pid(self) -> int | None:
        """The id of the simulator's process, or None before `start` and after `stop`."""
        connection = self._delegate.session.current
        return connection.pid if isinstance(connection, RemoteConnection) else None

    @property
    def viewer_address(self) -> str | None:
        """The URL of the browser viewer that `start` opened, or None if there is none."""
        connection = self._delegate.session.current
        process = connection.process if isinstance(connection, RemoteConnection) else None
        return process.ready.viewer_address if process else None

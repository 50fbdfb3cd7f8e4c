"""A world in MuJoCo Studio's browser viewer."""

import contextlib
import copy
import io
import logging
import threading
import time
from collections import deque

import mujoco
import numpy as np
from mujoco.studio import app, launch_thread, messages, sim, ux, viewer_protocol, web_viewer
from mujoco.studio.web import state_payload
from numpy.typing import NDArray

from robot_sim.core.world import World
from robot_sim.errors import UnavailableError
from robot_sim.render.markers import Marker
from robot_sim.viewer.config import ViewerConfig
from robot_sim.viewer.frames import FrameQueue
from robot_sim.viewer.framing import first_camera
from robot_sim.viewer.guard import Guard
from robot_sim.viewer.mirror import Controls, Mirror
from robot_sim.viewer.renumbering import assign, camera_in, perturb_in
from robot_sim.viewer.studio_guard import guarding_studio

# A browser that goes away in the middle of a drag never says that the button is up.
_LET_GO_SECONDS = 2.0
_RELIGHT_SECONDS = 10.0
_RUNNING = "{:.1f} s  ·  Space pauses  ·  Backspace resets"
_PAUSED = "Paused at {:.2f} s  ·  Space resumes"


class WebViewer:
    """Serves a world to browsers on this machine, which draw it themselves."""

    def __init__(self, world: World, config: ViewerConfig, controls: Controls) -> None:
        self._controls = controls
        self._frames = FrameQueue()
        self._arrows: deque[mujoco.MjvGeom] = deque(maxlen=state_payload.MAX_EXTRA_GEOMS // 3 * 3)
        self._mirror = Mirror(world)
        model, data = self._mirror.duplicate()
        self._sunlight, self._lit_at = self._mirror.sunlight, time.monotonic()
        camera = first_camera(model, data, config)
        panels = dict.fromkeys(("show_options", "show_inspector", "show_toolbar"), config.show_ui)
        self._app = app.App(app.Config(**panels))
        studio_end, self._requests = launch_thread.make_thread_endpoints()
        guard = Guard()
        # Studio listens on every interface unless it is private.
        settings = viewer_protocol.ViewerConfig(title="robot_sim", gfx="web", private=True)
        try:
            # The client prints the address.
            with guarding_studio(guard), contextlib.redirect_stdout(io.StringIO()):
                self._studio = web_viewer.WebViewer(
                    settings, studio_end, model=model, plugins=[self._app]
                )
        except (OSError, RuntimeError) as error:
            raise UnavailableError(f"The browser viewer cannot start: {error}") from None
        logging.getLogger("WebServer").setLevel(logging.WARNING)  # not a line for each visit
        self._aim(camera)
        self.address = guard.address(self._studio.host, self._studio.port)

    def run(self, until: threading.Event) -> None:
        """Serve until Quit is chosen in the page's menu or `until` is set."""
        studio, mirror = self._studio, self._mirror
        last_input = time.monotonic()
        try:
            while studio.is_running() and not until.is_set():
                has_input = studio.prepare_next_frame()  # which waits, and so sets the pace
                if mirror.fetch() or self._needs_new_sunlight():
                    self._change_model()
                mirror.show(studio.model, studio.data)
                self._draw_markers()
                if has_input:
                    self._exchange()
                    last_input = time.monotonic()
                else:
                    studio.sync_idle()
                    if time.monotonic() - last_input > _LET_GO_SECONDS:
                        mirror.drag(None)
        finally:
            mirror.drag(None)

    def add_frame(self, position: NDArray[np.float64], rpy: NDArray[np.float64]) -> None:
        """Draw axes at a pose in the world, in metres and radians. Any thread may call this."""
        self._frames.add(position, rpy)

    def close(self) -> None:
        self._studio.close()

    def _exchange(self) -> None:
        studio, clock, controls = self._studio, self._app.step_control_state, self._controls
        was_paused = controls.is_paused()
        shown = sim.PauseState.NORMAL_PAUSED if was_paused else sim.PauseState.UNPAUSED
        clock.set_pause_state(shown)
        self._app.status = (_PAUSED if was_paused else _RUNNING).format(studio.data.time)
        studio.dispatch(messages.UpdateEvent())
        studio.dispatch_gui()
        studio.sync()
        if clock.get_pause_state() != shown:
            (controls.resume if was_paused else controls.pause)()
        self._mirror.drag(copy.copy(studio.perturb))
        self._mirror.return_edits(studio.model, studio.data, controls)
        # What matters in these was read off the data. The rest, such as loading a model, is unmet.
        self._requests.get_viewer_events()

    def _needs_new_sunlight(self) -> bool:
        """A browser learns of lights only with a whole model, which is slow to send."""
        has_changed = np.linalg.norm(self._mirror.sunlight - self._sunlight) > 0.05
        return bool(has_changed) and time.monotonic() - self._lit_at > _RELIGHT_SECONDS

    def _change_model(self) -> None:
        self._sunlight, self._lit_at = self._mirror.sunlight, time.monotonic()
        studio, (model, _) = self._studio, self._mirror.duplicate()
        camera = camera_in(model, studio.camera, studio.model)
        perturb = perturb_in(model, studio.perturb, studio.model)
        with contextlib.redirect_stdout(io.StringIO()):  # not a line for each change
            studio.dispatch(messages.ModelEvent(model))
        assign(studio.perturb, perturb)
        self._aim(camera)

    def _aim(self, camera: mujoco.MjvCamera) -> None:
        assign(self._studio.camera, camera)
        modes = {
            int(mujoco.mjtCamera.mjCAMERA_TRACKING): ux.TRACKING_CAMERA_IDX,
            int(mujoco.mjtCamera.mjCAMERA_FIXED): camera.fixedcamid,
        }
        mode = self._app.ux_state.camera_index
        free = mode if mode == ux.FREE_CAMERA_IDX else ux.TUMBLE_CAMERA_IDX
        self._app.ux_state.camera_index = modes.get(int(camera.type), free)
        self._studio.camera_index = self._app.ux_state.camera_index

    def _draw_markers(self) -> None:
        """Where there is no room for all, the oldest frames are left out."""
        studio = self._studio
        self._arrows += map(_geom_of, self._frames.take_arrows())
        markers = self._mirror.markers(studio.data, studio.camera, textured=False)
        geoms = [*self._arrows, *map(_geom_of, markers)]
        studio.extra_geoms[:] = geoms[-state_payload.MAX_EXTRA_GEOMS :]


def _geom_of(marker: Marker) -> mujoco.MjvGeom:
    marker(geom := mujoco.MjvGeom())
    return geom

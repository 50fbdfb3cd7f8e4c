"""A world in MuJoCo's own window."""

import copy
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.world import World
from robot_sim.render.markers import add_markers
from robot_sim.viewer.config import WITHOUT_A_WINDOW, ViewerConfig
from robot_sim.viewer.frames import FrameQueue
from robot_sim.viewer.framing import first_camera, hide_near_walls
from robot_sim.viewer.mirror import Controls, Mirror
from robot_sim.viewer.renumbering import assign, camera_in, perturb_in
from robot_sim.viewer.window import Window

_FRAME_SECONDS = 1 / 60


class NativeViewer:
    """Keeps a window up to date with a world, and passes on what the person does in it."""

    address: str | None = None

    def __init__(
        self,
        world: World,
        config: ViewerConfig,
        controls: Controls,
        *,
        keys: Mapping[str, Callable[[], None]] | None = None,
        advice: str = WITHOUT_A_WINDOW,
    ) -> None:
        """`keys` maps capital letters to what `run` calls when they are pressed."""
        self._controls = controls
        self._managed = config.kind == "managed"
        self._keys = {" ": self._toggle_pause, **(keys or {})} if self._managed else {}
        self._pressed: deque[int] = deque()
        self._frames = FrameQueue()
        self._arrows_drawn = 0
        self._mirror = Mirror(world)
        self._model, self._data = self._mirror.duplicate()
        camera = first_camera(self._model, self._data, config)
        self._window = Window(
            self._model,
            self._data,
            show_ui=config.show_ui,
            on_key=self._pressed.append,
            advice=advice,
        )
        self.handle = self._window.handle
        """MuJoCo's handle of the window."""
        with self.handle.lock():
            assign(self.handle.cam, camera)

    def run(self, until: threading.Event) -> None:
        """Show the world until the window is closed or `until` is set."""
        try:
            while self.handle.is_running() and not until.is_set():
                self._draw_new_frames()
                self._exchange()
                while self._pressed:
                    if action := self._keys.get(chr(self._pressed.popleft())):
                        action()
                time.sleep(_FRAME_SECONDS)  # until.wait() could deadlock with a signal handler
        finally:
            self._mirror.drag(None)

    def add_frame(self, position: NDArray[np.float64], rpy: NDArray[np.float64]) -> None:
        """Draw axes at a pose in the world, in metres and radians. Any thread may call this."""
        self._frames.add(position, rpy)

    def close(self) -> None:
        self._window.close()

    def _exchange(self) -> None:
        if self._mirror.fetch():
            self._change_model()
        mirror, model, data = self._mirror, self._model, self._data
        mirror.show(model, data)
        hide_near_walls(model, data, self.handle.cam)
        self._sync()
        perturb = copy.copy(self.handle.perturb)
        mirror.drag(perturb)
        if not self._managed:
            if perturb.active:
                mirror.return_mocap(data)
            return
        if self._controls.is_paused():
            mujoco.mjv_applyPerturbPose(model, data, perturb, 1)
        mirror.return_edits(model, data, self._controls)

    def _sync(self) -> None:
        if not (markers := self._mirror.markers(self._data, self.handle.cam)):
            self._window.sync()
            return
        # The scene may also hold the user's own geoms, so ours are in it only while it is read.
        with self.handle.lock():
            scene = self.handle.user_scn
            kept = scene.ngeom
            add_markers(scene, markers)
            self._window.sync()
            scene.ngeom = kept

    def _change_model(self) -> None:
        old, handle = self._model, self.handle
        self._model, self._data = self._mirror.duplicate()
        with handle.lock():
            camera = camera_in(self._model, handle.cam, old)
            perturb = perturb_in(self._model, handle.perturb, old)
            # While it loads, the window draws with either model, so no id is safe in these.
            handle.cam.type = mujoco.mjtCamera.mjCAMERA_FREE
            assign(handle.perturb, mujoco.MjvPerturb())
        hide_near_walls(self._model, self._data, camera)
        self._window.load(self._model, self._data)
        with handle.lock():
            assign(handle.cam, camera)
            assign(handle.perturb, perturb)

    def _draw_new_frames(self) -> None:
        # The window reads this scene only in sync(). A full one gives up its oldest frames.
        scene = self.handle.user_scn
        room = scene.maxgeom // 6 * 3  # half of the window's geoms are left for the model
        for arrow in self._frames.take_arrows():
            arrow(scene.geoms[self._arrows_drawn % room])
            self._arrows_drawn += 1
            scene.ngeom = min(self._arrows_drawn, room)

    def _toggle_pause(self) -> None:
        controls = self._controls
        (controls.resume if controls.is_paused() else controls.pause)()

"""Recording a video of a world from one of its cameras."""

import contextlib
import os
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, Self

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError, UnsupportedError
from robot_sim.orbit.model import MjoModel
from robot_sim.render.lens import check_image_size
from robot_sim.render.overlay import Overlay
from robot_sim.render.video import VideoWriter, video_path
from robot_sim.runtime.arguments import (
    Named,
    Number,
    as_count,
    as_finite,
    as_flag,
    name_of,
    output_file,
)
from robot_sim.runtime.frame_renderer import FrameRenderer
from robot_sim.runtime.load_set import Applied, LoadSet
from robot_sim.runtime.recorder import Recorder

_FPS_RANGE = (0.01, 10_000)
_MAX_BACKLOG = 300  # frames, held as physics states, before a world has to wait for its video


class _Manager(Protocol):
    def add_video_recorder(self, video_recorder: "VideoRecorder") -> None: ...


class VideoRecorder(Recorder):
    """Records a video from a camera, with the CPU renderer.

    Args:
        path: An `.mp4` file, or a looping `.gif`. It appears when the recorder is closed.
        camera_name: A camera of the model, or "overview" for a third-person view.
        show_loads: Draw each load's force in green, its reaction in red and its torque in amber.
        show_net_force: Draw the sum of the applied forces on each body.
        show_contacts: Draw contact forces.
        show_proximities: Draw what the model's `fromto` and rangefinder sensors measure.
        fps: Frames per simulated second.
        width: The frames' width in pixels.
        height: Their height in pixels.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        camera_name: Named,
        show_loads: bool = False,
        show_net_force: bool = False,
        show_contacts: bool = False,
        show_proximities: bool = False,
        *,
        fps: Number = 30,
        width: int = 640,
        height: int = 480,
    ) -> None:
        super().__init__(video_path(output_file(path, "path")))
        self._camera = name_of(camera_name, "camera_name")
        self._fps = checks.positive(as_finite(fps, "fps"), "fps")
        if not _FPS_RANGE[0] <= self._fps <= _FPS_RANGE[1]:
            raise InvalidValueError(f"fps must be within {_FPS_RANGE}, got {self._fps:g}.")
        self._size = as_count(width, "width"), as_count(height, "height")
        check_image_size(*self._size)
        self._show_loads = as_flag(show_loads, "show_loads")
        self._flags = {
            mujoco.mjtVisFlag.mjVIS_PERTFORCE: as_flag(show_net_force, "show_net_force"),
            mujoco.mjtVisFlag.mjVIS_CONTACTFORCE: as_flag(show_contacts, "show_contacts"),
            mujoco.mjtVisFlag.mjVIS_RANGEFINDER: as_flag(show_proximities, "show_proximities"),
        }
        self._renderer: FrameRenderer | None = None
        self._loads: LoadSet | None = None
        self._writer: VideoWriter | None = None
        self._encoder: ThreadPoolExecutor | None = None
        self._backlog: deque[Future[None]] = deque()
        self._frames = 0
        self._seconds = 0.0

    @property
    def path(self) -> Path:
        """The absolute path of the file."""
        return self.session.file

    def setup(self, mj_model: mujoco.MjModel | MjoModel) -> Self:
        """Find the camera and make the renderer now, which otherwise waits for the first step."""
        self.session.require_open()
        if isinstance(mj_model, MjoModel):
            mj_model = mj_model.mj_model
        if not isinstance(mj_model, mujoco.MjModel):
            raise InvalidTypeError(f"mj_model must be an MjModel, got {type(mj_model).__name__}.")
        if self._renderer is not None and self._renderer.model is mj_model:
            return self
        if self.session.world is not None:
            raise UnsupportedError("This VideoRecorder is recording another model. Make another.")
        self._use(mj_model)
        return self

    def register_to_rm(self, rm: _Manager) -> Self:
        """Record from the manager's next step until it is closed."""
        rm.add_video_recorder(self)
        return self

    def _use(self, mj_model: mujoco.MjModel) -> None:
        renderer = FrameRenderer(mj_model, self._camera, self._size, self._flags)
        if self._renderer is not None:
            self._renderer.close()
        self._renderer = renderer

    def _release(self) -> None:
        self._finish()  # a video without a frame leaves no file
        self._writer = self._encoder = None

    def _prepare(self, model: mujoco.MjModel) -> None:
        self.setup(model)
        assert self._renderer is not None
        self._writer = VideoWriter(self.path, self._fps)
        if self.session.in_background:
            self._renderer.draw(None, [], Overlay())  # which may compile the renderer
            self._encoder = ThreadPoolExecutor(1, "robot_sim video")

    def _begin(self, world: World, loads: LoadSet) -> None:
        self._loads = loads

    def _record(self, model: mujoco.MjModel, data: mujoco.MjData) -> int:
        """Take the frames to which this step is the nearest."""
        world = self.session.world
        assert world is not None
        assert self._loads is not None
        timestep: float = model.opt.timestep
        copies = 1
        while (self._frames + copies) / self._fps < self._seconds + timestep / 2:
            copies += 1
        loads = list(self._loads.applied()) if self._show_loads else []
        frame = model, world.physics_state(), loads, Overlay.of(world), copies
        if self._encoder is None:
            self._write_frame(*frame)
        else:
            backlog = self._backlog
            while backlog and (backlog[0].done() or len(backlog) > _MAX_BACKLOG):
                backlog.popleft().result()
            backlog.append(self._encoder.submit(self._write_frame, *frame))
        self._frames += copies
        steps = max(round((self._frames / self._fps - self._seconds) / timestep), 1)
        self._seconds += steps * timestep
        return steps

    def _write_frame(
        self,
        model: mujoco.MjModel,
        state: NDArray[np.float64],
        loads: list[Applied],
        overlay: Overlay,
        copies: int,
    ) -> None:
        assert self._renderer is not None
        assert self._writer is not None
        if self._renderer.model is not model:
            with contextlib.suppress(UnknownNameError):
                self._use(model)
        if self._renderer.model is model:
            image = self._renderer.draw(state, loads, overlay)
        else:  # the camera has been removed, and may come back
            image = np.zeros((*self._size[::-1], 3), np.uint8)
        for _ in range(copies):
            self._writer.write(image)

    def _finish(self) -> None:
        try:
            if self._encoder is not None:
                self._encoder.shutdown()
            while self._backlog:
                self._backlog.popleft().result()
        finally:
            if self._renderer is not None:
                self._renderer.close()
            self._renderer = self._loads = None
            if self._writer is not None:
                self._writer.close()

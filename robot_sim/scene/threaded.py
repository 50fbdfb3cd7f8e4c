"""A world that a background thread steps, behind RobotBlockSet's `mujoco_scene` interface."""

import atexit
import os
import threading
import time
import warnings
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from numbers import Integral
from typing import Any, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.pacing import PacedThread
from robot_sim.core.parts import id_of
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    ModelError,
    RobotSimError,
    UnavailableError,
)
from robot_sim.houses import House
from robot_sim.orbit.data import MjoData
from robot_sim.orbit.model import MjoModel
from robot_sim.render.overlay import checked_paths
from robot_sim.scene.capture import Cameras
from robot_sim.scene.messages import Messages
from robot_sim.scene.windows import Windows
from robot_sim.scene.worlds import make_world, read_file, remake_world, require_restartable
from robot_sim.viewer.config import has_display

_MIN_BATCH = 0.001  # seconds; a thread cannot sleep reliably for less
_MAX_TURN = 0.02  # simulated seconds in one hold of the lock, when late or flat out
_STOP_SECONDS = 6.0
_STALL_SECONDS = 1.0


class _SteppingError(RobotSimError, RuntimeError):
    """The scene is not stepping though the call needs it to, or the other way round."""


class mujoco_scene(Messages):
    """A MuJoCo model that a background thread of your own process steps in real time.

    It starts running as soon as it is created, and has the interface of RobotBlockSet's class of
    this name. Hold `lock()` while you use `model` or `data`.

    Args:
        model_xml_file: The path of the MJCF or URDF file to load, or a house.
        model: A compiled `MjModel` or `MjoModel`. If you give it, the file is ignored.
        show_camera: The names or ids of cameras to show, each in a window of its own.
        synchronized: Whether to follow the wall clock. False runs as fast as possible.
        verbose: Above 0, a line is printed at each start, stop and reset.
        headless: True opens no window. False raises an error if the viewer cannot open. None opens
            the viewer if there is a display.

    Attributes:
        spec: The file's `MjSpec`, or None if you gave a compiled model.
        show_camera: The cameras that get a window at the next start.
        visual_thread: The thread that steps the physics, or None after `stop_simulation`.

    Raises:
        ValueError: The file is missing or does not compile.
        RuntimeError: `headless` is False, and the viewer cannot open.
    """

    def __init__(
        self,
        model_xml_file: str | os.PathLike[str] | House | None = None,
        model: mujoco.MjModel | MjoModel | None = None,
        show_camera: Sequence[str | int] | None = None,
        synchronized: bool = True,
        verbose: int = 0,
        headless: bool | None = None,
    ) -> None:
        self._headless = checks.one_of(headless, "headless", (None, True, False))
        super().__init__(verbose)
        self.spec: mujoco.MjSpec | None = None
        if model is None:
            if model_xml_file is None:
                raise InvalidValueError("A scene needs a model_xml_file or a model.")
            self.spec, model = read_file(model_xml_file)
        self._world, self._in_orbit = make_world(model)
        if show_camera is None:
            show_camera = []
        if isinstance(show_camera, str) or not isinstance(show_camera, Iterable):
            raise InvalidTypeError(f"show_camera must be a list, such as [{show_camera!r}].")
        self.show_camera = list(show_camera)
        self.visual_thread: threading.Thread | None = None
        self._cameras = Cameras(self._world)
        self._windows: Windows | None = None
        self._progress = threading.Condition(threading.Lock())
        self._physics = self._new_physics(paused=False, synchronized=synchronized)
        self._physics.stop()
        self.start_simulation()

    @property
    def model(self) -> mujoco.MjModel:
        """The compiled model. Hold `lock()` to change it."""
        return self._world.model

    @property
    def data(self) -> mujoco.MjData:
        """The live state. Hold `lock()` to read or change it."""
        return self._world.data

    @property
    def mjo_data(self) -> MjoData | None:
        """In orbit, the `MjoData` that wraps `data`, or else None. Hold `lock()` to use it."""
        return self._in_orbit

    @property
    def viewer(self) -> Any:
        """The `mujoco.viewer.Handle` of the window, or None while there is no window."""
        windows = self._windows
        return windows.handle if windows and windows.handle.is_running() else None

    @property
    def pause(self) -> bool:
        """Whether stepping is halted. No step is taken after this has been set to True."""
        return self._physics.paused

    @pause.setter
    def pause(self, pause: bool) -> None:
        """Whether the scene is paused. No step is taken once you have set this to True."""
        with self._world.lock:
            self._physics.paused = bool(pause)
        self._wake_waiters()

    @property
    def synchronized(self) -> bool:
        """Whether simulated time keeps to the wall clock. It may be set at any time."""
        return self._physics.real_time_factor is not None

    @synchronized.setter
    def synchronized(self, synchronized: bool) -> None:
        """Whether simulated time follows the wall clock. You can set this at any time."""
        self._physics.real_time_factor = 1.0 if synchronized else None

    def start_simulation(self) -> None:
        """Open the windows and start stepping, unless the scene is running already."""
        if not self._physics.stopping:
            return
        self.stop_simulation()  # which clears away what closing the viewer has left
        shown = [self._camera_id(camera) for camera in self.show_camera]
        self._physics = self._new_physics(paused=self.pause, synchronized=self.synchronized)
        try:
            self._windows = self._open_windows(shown)
        except BaseException:
            self._physics.stop()
            raise
        self.visual_thread = threading.Thread(target=self.render, name="mujoco_scene", daemon=True)
        # Python's exit crashes on a thread that is inside MuJoCo or GLFW.
        atexit.register(self.stop_simulation)
        self.visual_thread.start()
        self._say("started")

    def stop_simulation(self) -> None:
        """Stop stepping and close the windows, but keep the state. It is safe to call twice."""
        atexit.unregister(self.stop_simulation)
        self._physics.stop()
        windows, self._windows = self._windows, None
        if windows is not None:
            windows.close()
        thread = self.visual_thread
        # Under the lock the thread cannot end yet, but neither can it step again.
        if thread and thread is not threading.current_thread() and not self._world.lock.is_held():
            thread.join(_STOP_SECONDS)
            if thread.is_alive():
                raise _SteppingError(
                    f"The scene did not stop within {_STOP_SECONDS:g} s. Another thread may be "
                    "holding lock()."
                )
        self.visual_thread = None
        self._wake_waiters()
        self._cameras.release()
        if thread:
            self._say("stopped")

    def restart_simulation(self) -> None:
        """Compile your edits to `spec` and continue, with the same state, time and `pause`.

        Afterwards `model` and `data` are new objects. If there is no `spec`, the call only stops
        and starts the scene.

        Raises:
            ValueError: The spec does not compile. The scene keeps running as it was.
        """
        if self.spec is not None:
            require_restartable(self.spec)
        self.stop_simulation()
        if self.spec is not None:
            with self._world.lock:
                self._world, self._in_orbit = remake_world(self.spec, self._world, self._in_orbit)
                self._cameras = Cameras(self._world)
        self.start_simulation()

    def render(self) -> None:
        """Run the stepping loop on the calling thread, until the scene is stopped.

        `visual_thread` runs this method. After `stop_simulation`, you can run it yourself.

        Raises:
            RuntimeError: Another thread is already stepping the scene.
        """
        if threading.current_thread() is not self.visual_thread:
            if not self._physics.stopping:
                raise _SteppingError("The scene is stepping already. Call stop_simulation() first.")
            self._physics = self._new_physics(paused=self.pause, synchronized=self.synchronized)
        physics = self._physics
        try:
            physics.run()
        finally:
            physics.stop()
            self._wake_waiters()

    def lock(self) -> AbstractContextManager[object]:
        """Return the reentrant lock of `model` and `data`. Time stands still while you hold it."""
        return self._world.lock

    def mj_pause(self) -> None:
        """Pause the simulation."""
        self.pause = True

    def mj_run(self) -> None:
        """Resume the simulation after `mj_pause`."""
        self.pause = False

    def mj_wait(self, wait: float = 0) -> None:
        """Block until some simulated time has passed.

        If you call this while holding `lock()`, your own thread takes the physics steps.

        Args:
            wait: The simulated seconds to wait at least. A reset does not affect the count.

        Raises:
            RuntimeError: The scene is paused or stopped, or another thread has held the lock for a
                second.
            UnstablePhysicsError: The physics has diverged. Call `mj_reset` to continue.
        """
        seconds = checks.non_negative(wait, "wait")
        if not seconds:
            return
        physics, world = self._physics, self._world
        end = physics.seconds_begun + seconds - 1e-6 * world.model.opt.timestep
        while (done := physics.seconds_done) < end:
            self._raise_if_halted(physics)
            if world.lock.is_held():
                time.sleep(physics.take_turn() or 0)
            else:
                self._await_turn(physics, done)
        world.raise_if_unstable()

    def mj_reset(self, keyframe: int | None = None) -> None:
        """Return to the initial state, or to a keyframe. A paused scene stays paused.

        Args:
            keyframe: The index of a keyframe. None means the model's initial state.

        Raises:
            ValueError: The model has no keyframe with that index.
        """
        with self._world.lock:
            if keyframe is not None:
                keyframe = checks.whole(keyframe, "keyframe")
                if keyframe >= (count := self.model.nkey):
                    valid = f"keyframes 0 to {count - 1}" if count else "no keyframes"
                    raise InvalidValueError(f"No keyframe {keyframe}: the model has {valid}.")
            self._world.reset(keyframe)
            if self._in_orbit is not None:
                self._world.forward()
        self._say("reset")

    def mj_capture_camera(
        self, camera: int | str = -1, scene_option: mujoco.MjvOption | None = None, **kwargs: Any
    ) -> NDArray[np.uint8]:
        """Render an image now. This works on any thread, and needs no display.

        Args:
            camera: The name or id of a camera. -1 is the model's default free camera.
            scene_option: Which groups and decorations to draw.
            **kwargs: Arguments as for `mujoco.Renderer`, such as `height` (240) and `width` (320).

        Returns:
            A new (height, width, 3) uint8 RGB array.
        """
        return self._cameras.capture(camera, scene_option, kwargs)

    def show_paths(self, paths: ArrayLike | None) -> None:
        """Draw lines in the viewer, in place of those of the last call.

        Args:
            paths: An array of shape (paths, points, 3) or (points, 3), in metres in the world
                frame. None removes the lines.
        """
        self._world.paths = checked_paths(paths)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop_simulation()

    def _new_physics(self, *, paused: bool, synchronized: bool) -> PacedThread:
        timestep = self.model.opt.timestep
        if not timestep > 0:
            raise ModelError(f"The model's timestep must be above zero, got {timestep:g}.")
        steps = max(round(_MIN_BATCH / timestep), 1)
        return PacedThread(
            self._world,
            real_time_factor=1.0 if synchronized else None,
            steps_per_batch=steps,
            max_batches=max(round(_MAX_TURN / (steps * timestep)), 1),
            after_batch=self._wake_waiters,
            paused=paused,
        )

    def _open_windows(self, shown: Sequence[int]) -> Windows | None:
        if self._headless or (self._headless is None and not has_display()):
            return None
        if not has_display():
            raise UnavailableError("There is no display for the viewer. Use headless=True.")
        try:
            return Windows(self._world, _Controls(self), self._cameras, shown, self._physics.stop)
        except UnavailableError as error:
            if self._headless is False:
                raise
            warnings.warn(f"The scene runs without a window. {error}", stacklevel=3)
            return None

    def _camera_id(self, camera: object) -> int:
        if isinstance(camera, str):
            return id_of(self.model, "camera", camera)
        if isinstance(camera, bool) or not isinstance(camera, Integral):
            raise InvalidTypeError(f"show_camera takes names and ids, got {camera!r}.")
        if not -1 <= int(camera) < self.model.ncam:
            raise InvalidValueError(f"No camera {camera}: ids are -1 to {self.model.ncam - 1}.")
        return int(camera)

    def _raise_if_halted(self, physics: PacedThread) -> None:
        self._world.raise_if_unstable()
        if physics.stopping:
            raise _SteppingError(
                "The scene is stopped, so no time passes. Call start_simulation()."
            )
        if physics.paused:
            raise _SteppingError("The scene is paused, so no time passes. Call mj_run().")

    def _await_turn(self, physics: PacedThread, done: float) -> None:
        def has_news() -> bool:
            return physics.seconds_done > done or physics.paused or physics.stopping

        patience = max(_STALL_SECONDS, 2 * self.model.opt.timestep)
        with self._progress:
            # In slices, so that a suspension of the whole process does not pass for a stall.
            if not any(self._progress.wait_for(has_news, patience / 10) for _ in range(10)):
                raise _SteppingError(
                    f"Simulated time has stood still for {patience:g} s. Another thread may be "
                    "holding lock()."
                )

    def _wake_waiters(self) -> None:
        with self._progress:
            self._progress.notify_all()

    def _say(self, event: str) -> None:
        if self._verbose > 0:
            print(f"mujoco_scene: {event} at t = {self.data.time:.3f} s")


class _Controls:
    """What the keys and buttons of the viewer do to a scene."""

    def __init__(self, scene: mujoco_scene) -> None:
        self._scene = scene

    def is_paused(self) -> bool:
        return self._scene.pause

    def pause(self) -> None:
        self._scene.mj_pause()

    def resume(self) -> None:
        self._scene.mj_run()

    def reset(self) -> None:
        self._scene.mj_reset()

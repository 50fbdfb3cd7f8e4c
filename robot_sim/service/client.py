"""What the client of any simulator can do, whichever robot it holds."""

import contextlib
import functools
import math
import numbers
import os
import secrets
import sys
import threading
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.world import WorldState
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    LimitWarning,
    NotRunningError,
    SimulatorTimeoutError,
    UnsupportedError,
)
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.sensors.names import StretchCameras, camera_name
from robot_sim.service.launcher import Launch, SimulatorProcess
from robot_sim.service.link import Link
from robot_sim.service.recording import Recording
from robot_sim.service.service import Clock
from robot_sim.service.sockets import Endpoint, private_address
from robot_sim.simulation.base import Pose, Simulation
from robot_sim.simulation.config import Config
from robot_sim.simulation.receipt import Receipt
from robot_sim.viewer.config import ViewerConfig

if TYPE_CHECKING:
    from robot_sim.runtime import Load, SignalManager, VideoRecorder

_PACKAGE = str(Path(__file__).parents[1]) + os.sep


class SimulatorClient:
    """Starts a simulator process and talks to it. Any number of threads may share one.

    Calls raise `ConnectionError` while no simulator runs, and `TimeoutError` if it is frozen.
    """

    def __init__(self, kind: type[Simulation], config: Config) -> None:
        self._kind, self._config = kind, config
        self._recordings: list[Recording] = []
        self._current: Link | None = None
        self._process: SimulatorProcess | None = None
        self._listen: tuple[str, int] | None = None
        self._shared: tuple[Callable[[], Endpoint], str] | None = None
        """How to find the simulator of another program, and the name of its robot."""
        self._finalizer: Callable[[], object] = lambda: None
        self._lifecycle = threading.RLock()
        self._model: mujoco.MjModel | None = None
        self._watched: list[str] = []
        self._warned: set[str] = set()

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
        """Start the simulator process, and return when it is ready.

        Unless `headless`, MuJoCo's viewer opens in a window, or with `viewer="web"` in a browser.
        Its camera can follow a body or start out aimed at one. Only the window that is not
        passive, and the browser, can pause and reset the simulation.

        `real_time_factor` is simulated seconds per wall second; None runs flat out. With
        `lockstep`, time moves only in `step` and in calls that wait, so a run is repeatable.
        """
        if self._shared is not None:
            if lockstep or viewer or real_time_factor != 1:
                raise UnsupportedError(
                    "The clock and viewer are the server's. Give them to `robot-sim serve`."
                )
            self._attach(*self._shared)
            return
        if real_time_factor is not None:
            real_time_factor = checks.positive(real_time_factor, "real_time_factor")
        checks.one_of(viewer, "viewer", (None, "native", "web"))
        if headless and viewer == "native":
            raise InvalidValueError('headless=True opens no window. Drop it or viewer="native".')
        shown = None
        if viewer or not headless:
            kind: Any = "web" if viewer == "web" else "passive" if use_passive_viewer else "managed"
            bodies = _plain([viewer_track_body, viewer_look_at_body])
            shown = ViewerConfig(kind, bool(show_viewer_ui), *bodies)
        build: Callable[..., Simulation] = self._kind
        launch = Launch(
            build=functools.partial(build, self._kind.portable(self._config)),
            clock=Clock(real_time_factor, bool(lockstep)),
            endpoint=Endpoint(private_address(), secrets.token_bytes(32)),
            viewer=shown,
            listen=self._listen,
        )
        with self._lifecycle:
            self._clear_the_way()
            process = SimulatorProcess(launch)
            try:
                link = Link(launch.endpoint, process.why_gone)
            except BaseException:
                process.stop()
                raise
            self._adopt(link, process)
        if self.viewer_address:
            print(f"robot_sim: the viewer is at {self.viewer_address}", flush=True)

    def stop(self) -> None:
        """End the simulator, or leave a shared one. It may be repeated, and runs at exit."""
        with self._lifecycle, contextlib.ExitStack() as steps:
            steps.callback(self._finalizer)
            if self.is_running():
                steps.enter_context(contextlib.suppress(NotRunningError, SimulatorTimeoutError))
                for recording in self._recordings:
                    steps.callback(recording.close)
            self._current, self._recordings = None, []

    def is_running(self) -> bool:
        link = self._current
        return link is not None and link.is_alive()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stop()

    @property
    def pid(self) -> int | None:
        """The id of the simulator process; None before `start` and after `stop`."""
        link = self._current
        return None if link is None else link.description.pid

    @property
    def viewer_address(self) -> str | None:
        """The URL of the browser viewer that `start` opened."""
        process = self._process if self._current else None
        return None if process is None else process.ready.viewer_address

    @property
    def model(self) -> mujoco.MjModel:
        """A local copy of the compiled model. Changing it does not change the simulation."""
        if self._model is None:
            is_running = self.is_running()
            self._model = (
                self._call("get_model") if is_running else self._kind.model_of(self._config)
            )
        return self._model

    def step(self, seconds: float) -> None:
        """Move simulated time on, in lockstep or while paused.

        Time moves in whole physics steps, and the remainder carries over to the next call.
        """
        link = self._link()
        steps = link.call("advance", checks.non_negative(seconds, "seconds"))
        while steps:
            steps = link.call("advance", 0, steps)

    def pause(self) -> None:
        """Hold simulated time. Commands are still taken, and act once time moves."""
        self._call("pause")

    def resume(self) -> None:
        self._call("resume")

    def reset(self) -> None:
        """Return to exactly the state in which the simulator started, at time 0."""
        self._call("reset")

    def get_state(self) -> WorldState:
        """Return an exact snapshot: physics, motions under way, guards and the noise seed."""
        state: WorldState = self._call("get_state")
        return state

    def set_state(self, state: WorldState) -> None:
        """Restore a snapshot of this or another simulator of the same model."""
        if not isinstance(state, WorldState):
            raise InvalidTypeError(f"state must come from get_state(), got {type(state).__name__}.")
        self._link().call("set_state", state)

    def get_body_pose(self, name: str) -> Pose:
        """Return a body's position (3,) in metres and quaternion (w, x, y, z), in the world."""
        pose: Pose = self._call("get_body_pose", name)
        return pose

    def set_body_pose(self, name: str, pos: ArrayLike, quat: ArrayLike | None = None) -> None:
        """Put a free or mocap body there in the world, at rest. Without `quat` it is not turned."""
        self._call("set_body_pose", name, pos, quat)

    def add_world_frame(self, position: ArrayLike, rotation: ArrayLike = (0, 0, 0)) -> None:
        """Draw axes in the viewer, at metres in the world and turned by roll, pitch and yaw."""
        self._call("add_world_frame", position, rotation)

    def watch_bodies(self, names: Iterable[str]) -> None:
        """Choose the bodies of `pull_body_poses` and `pull_body_contacts`, which skip unknowns."""
        listed = None if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
        if listed is None or not all(isinstance(name, str) for name in listed):
            raise InvalidTypeError(f"names must be a list of body names, got {names!r}.")
        self._watched = listed

    def pull_body_poses(self) -> dict[str, Pose]:
        """Return `get_body_pose` of each watched body, all at one instant."""
        poses: dict[str, Pose] = self._call("body_poses", self._watched)
        return poses

    def pull_body_contacts(self) -> dict[str, list[str]]:
        """Return, for each watched body, the names of the root bodies that it touches."""
        contacts: dict[str, list[str]] = self._call("body_contacts", self._watched)
        return contacts

    def get_camera_intrinsics(self, camera: StretchCameras | str) -> CameraIntrinsics:
        """Return the size and lens of a camera's raw frame, in OpenCV's conventions."""
        intrinsics: CameraIntrinsics = self._call("get_camera_intrinsics", camera_name(camera))
        return intrinsics

    def pull_image(
        self,
        camera: StretchCameras | str,
        kind: Literal["rgb", "depth", "segmentation"] | None = None,
    ) -> NDArray[Any]:
        """Draw one raw frame now, from any camera, whether or not it is in `cameras_to_use`.

        "rgb" is (H, W, 3) uint8. "depth" is (H, W) float32 metres, 0 for none. "segmentation" is
        (H, W, 2) int32 of MuJoCo's object id and type, -1 for none. None is the camera's own kind.
        """
        image: NDArray[Any] = self._call("pull_image", camera_name(camera), kind, measures=True)
        return image

    def pull_point_cloud(
        self, camera: StretchCameras | str, frame: str | None = None
    ) -> NDArray[np.float64]:
        """Return the (N, 3) points, in metres, of a camera's depth image now.

        `frame` names a body, such as "world" or "base_footprint". None is the camera's optical
        frame: x right, y down, z ahead.
        """
        name = camera_name(camera)
        points: NDArray[np.float64] = self._call("pull_point_cloud", name, frame, measures=True)
        return points

    def add_load(self, load: "Load") -> None:
        """Apply a copy of a load of `robot_sim.runtime` until `remove_load`, also past a reset.

        Its values must be constants, or it must be one of the four springs.
        """
        if not type(load).__module__.startswith("robot_sim.runtime"):
            raise InvalidTypeError(f"load must be one of robot_sim.runtime's, got {load!r}.")
        if getattr(load, "calls_python", False):
            raise UnsupportedError(
                f"The simulator's process cannot call the functions of load {load.name!r}. Give "
                "it constants, and replace it when they change."
            )
        self._link().call("add_load", load, measures=True)

    def remove_load(self, load: "Load | str") -> None:
        """Stop applying a load, given it or its name."""
        self._call("remove_load", getattr(load, "name", load), measures=True)

    def record(self, *recorders: "SignalManager | VideoRecorder") -> Recording:
        """Record telemetry and films of `robot_sim.runtime` from now until the result is closed.

        The simulator takes them over, so make all requests first. It writes the files itself.
        """
        self._recordings.append(recording := Recording(self._link(), recorders))
        return recording

    def _stored_scene(self) -> tuple[bytes, ModelEdits]:
        if self._shared is None:
            return self._kind.stored(self._config, self.model)
        stored: tuple[bytes, ModelEdits] = self._call("store_scene", measures=True)
        return stored

    def _attach(self, find: Callable[[], Endpoint], robot: str) -> None:
        with self._lifecycle:
            self._clear_the_way()
            link = Link(find())
            if link.description.robot != robot:
                link.close()
                raise UnsupportedError("That name now serves another robot. Call connect() again.")
            self._adopt(link, None)

    def _clear_the_way(self) -> None:
        if self.is_running():
            raise UnsupportedError("The simulator is running already. Call stop() first.")
        self.stop()

    def _adopt(self, link: Link, process: SimulatorProcess | None) -> None:
        self._finalizer = weakref.finalize(self, _disconnect, link, process)
        self._current, self._process, self._model = link, process, None
        self._warned.clear()

    def _link(self) -> Link:
        link = self._current
        if link is None:
            raise NotRunningError("The simulator is not running. Call start() first.")
        return link

    def _call(self, method: str, *args: object, measures: bool = False) -> Any:
        return self._link().call(method, *map(_plain, args), measures=measures)

    def _command(self, method: str, *args: object) -> None:
        receipt: Receipt = self._call(method, *args)
        if receipt.warning and receipt.warning not in self._warned:
            self._warned.add(receipt.warning)
            self._warn(receipt.warning)

    def _warn(self, message: str) -> None:
        warnings.warn(message, LimitWarning, stacklevel=_depth_of_user())

    def _wait_for_rest(
        self,
        names: Sequence[str],
        travel: Callable[[str, Any, Any], float],
        timeout: float | None,
        interval: float,
        tolerance: float,
    ) -> bool:
        """`travel` gives how far a part has moved from one status to another."""
        tolerance = checks.non_negative(tolerance, "position_tolerance")
        before = None
        for status in self._ticks(timeout, interval):
            is_still = set(names).isdisjoint(status.actuators_in_motion)
            if is_still and before is not None:
                if all(travel(name, before, status) <= tolerance for name in names):
                    return True
            elif is_still and timeout == 0:
                return True
            before = status
        return False

    def _ticks(self, timeout: float | None, interval: float) -> Iterator[Any]:
        """Yield the status now and then every `interval`, for `timeout` simulated seconds."""
        link = self._link()
        left = math.inf if timeout is None else checks.non_negative(timeout, "timeout")
        timestep = link.description.timestep
        interval = max(checks.positive(interval, "check_interval"), timestep)
        status = link.pull("status")
        yield status
        while left > timestep / 2:
            wait, before = min(interval, left), status.time
            steps = max(round(min(wait, 1e9) / timestep), 1)
            while steps:
                steps = link.call("advance", 0, steps, True)
            status = link.pull("status")
            left -= max(wait, status.time - before)
            yield status


def _disconnect(link: Link, process: SimulatorProcess | None) -> None:
    try:
        link.close()
    finally:
        if process is not None:
            process.stop()


def _plain(value: Any) -> Any:
    """Return an argument in built-in types: the simulator cannot import the user's classes."""
    if value is None or type(value) in (float, int, bool, str):
        return value
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "tolist"):  # arrays, tensors and their scalars
        return value.tolist()
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    raise InvalidTypeError(f"Expected a number, a name or a list of numbers, got {value!r}.")


def _depth_of_user() -> int:
    """Return the `stacklevel` at which the caller's warning points at the user's own line."""
    frame, depth = sys._getframe(1), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, depth = frame.f_back, depth + 1
    return depth

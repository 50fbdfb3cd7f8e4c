"""Stepping the caller's own model and data, with loads, telemetry and videos."""

import contextlib
import time
from typing import Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.orbits import owner_of, require_no_orbit
from robot_sim.core.pacing import Pacer
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, UnknownNameError, UnsupportedError
from robot_sim.orbit.data import MjoData
from robot_sim.orbit.model import MjoModel
from robot_sim.render.overlay import checked_paths
from robot_sim.runtime.arguments import Named, Number, RefusesMisspelling, as_finite, name_of
from robot_sim.runtime.load_set import LoadSet, check_new
from robot_sim.runtime.loads import Load
from robot_sim.runtime.recorder import Recorder
from robot_sim.runtime.requirements import Check, Requirements, StoppedEarly, Verdict, When
from robot_sim.runtime.telemetry import SignalManager
from robot_sim.runtime.video import VideoRecorder


class RuntimeManager(RefusesMisspelling):
    """Steps one model and its data, with loads, requirements, telemetry and videos.

    Use it in a `with` block, or call `close`, so that the telemetry and videos are written.

    Args:
        signal_manager: Records telemetry, if it is given.
        playback_speed: Simulated seconds per wall-clock second. 0 runs as fast as possible.
    """

    def __init__(
        self, signal_manager: SignalManager | None = None, playback_speed: Number = 0
    ) -> None:
        self._world: World | None = None
        self._load_set: LoadSet | None = None
        self._loads: dict[str, Load] = {}
        self._recorders: list[Recorder] = []
        self._unattached: list[Recorder] = []
        self._ready: World | None = None  # the world, while the next step needs no preparation
        self._given: tuple[object, ...] = None, None  # the arguments of the last step
        self._paths: NDArray[np.float64] | None = None
        self._closed = False
        self._requirements = Requirements()
        self._signal_manager: SignalManager | None = None
        self.playback_speed = playback_speed
        self.signal_manager = signal_manager

    @property
    def signal_manager(self) -> SignalManager | None:
        """What records telemetry. One that is replaced is closed."""
        return self._signal_manager

    @signal_manager.setter
    def signal_manager(self, signals: SignalManager | None) -> None:
        if signals is not None and not isinstance(signals, SignalManager):
            raise InvalidTypeError(f"signal_manager must be a SignalManager, got {signals!r}.")
        if signals is (former := self._signal_manager):
            return
        if signals is not None:
            self._add_recorder(signals)
        self._signal_manager = signals
        if former is not None:
            self._unattached = [each for each in self._unattached if each is not former]
            former.close()

    @property
    def playback_speed(self) -> float:
        """Simulated seconds per wall-clock second. 0 runs as fast as possible."""
        return self._speed

    @playback_speed.setter
    def playback_speed(self, speed: Number) -> None:
        self._speed = checks.non_negative(as_finite(speed, "playback_speed"), "playback_speed")
        self._pacer: Pacer | None = None

    @property
    def loads(self) -> tuple[Load, ...]:
        """The registered loads."""
        return tuple(self._loads.values())

    def add_load(self, load: Load) -> None:
        """Apply a load from the next step on.

        Raises:
            InvalidValueError: Another load has the same name.
            UnknownNameError: The model lacks its site or body. Before the first step there is no
                model yet, so that step raises this instead.
        """
        self._require_open()
        check_new(load, self._loads)
        if self._load_set is not None:
            self._load_set.add(load)
        self._loads[load.name] = load

    def remove_load(self, load: Named) -> None:
        """Stop applying a load, given the load or its name. Its signals are zero from then on."""
        if (name := name_of(load, "load")) not in self._loads:
            raise UnknownNameError.among("load", name, self._loads)
        if self._load_set is not None:
            self._load_set.remove(name)
        del self._loads[name]

    def add_video_recorder(self, video_recorder: VideoRecorder) -> None:
        """Record from the next step on."""
        if not isinstance(video_recorder, VideoRecorder):
            raise InvalidTypeError(f"Expected a VideoRecorder, got {video_recorder!r}.")
        videos = (each for each in self._recorders if isinstance(each, VideoRecorder))
        if any(each.path == video_recorder.path for each in videos):
            raise UnsupportedError(f"{video_recorder.path} is being recorded. Choose another path.")
        self._add_recorder(video_recorder)

    def require(
        self, name: str, check: Check, *, when: When = "always", stop: bool = False, every: int = 1
    ) -> None:
        """Declare a condition that the run should satisfy. `requirements` gives the verdict.

        Args:
            name: It must differ from those of the other requirements.
            check: A function of `(model, data)` that returns True or False.
            when: Whether it must be true `"always"`, `"sometime"` or at the `"end"`.
            stop: End the manager's `with` block as soon as the requirement is decided.
            every: The number of steps between checks. The final state is always checked.
        """
        self._require_open()
        self._requirements.add(name, check, when, stop, every)

    @property
    def requirements(self) -> dict[str, Verdict | None]:
        """The verdict on each requirement, or None while it is open. `close` decides them all."""
        return dict(self._requirements.verdicts)

    def step(self, mj_model: mujoco.MjModel | MjoModel, mj_data: mujoco.MjData | MjoData) -> None:
        """Evaluate the loads, record what is due, and take one step with the loads held constant.

        `ctrl`, `xfrc_applied` and `qfrc_applied` act as in `mj_step`, and keep their values. With
        an `MjoModel` and its data, or their `mj_model` and `mj_data`, the step is `mjo_step`'s.
        The functions of loads, samplers and requirements get the two that are given here.

        Raises:
            NonFiniteLoadError: A load is infinite or NaN. The step was not taken.
            UnstablePhysicsError: The physics diverged. Call `mj_resetData` to continue.
            StoppedEarly: A requirement has ended the simulation. The step was not taken.
        """
        world, given = self._ready, self._given
        if world is None or mj_data is not given[1] or mj_model is not given[0] or world.fault:
            world = self._ready = self._prepare(mj_model, mj_data)
        world.step()
        if self._speed:
            self._pace(world.model.opt.timestep)

    def show_paths(self, paths: ArrayLike | None) -> None:
        """Draw (paths, points, 3) lines in the videos until the next call. None clears them.

        The points are metres in the world, as `MppiPlanner.paths` gives them.
        """
        self._paths = checked_paths(paths)
        if self._world is not None:
            self._world.paths = self._paths

    def close(self) -> None:
        """Decide the open requirements, and write the telemetry and videos. It may be repeated."""
        self._close(is_complete=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        is_stopped = isinstance(error, StoppedEarly)
        self._close(is_complete=error is None or is_stopped)
        return is_stopped

    def _close(self, *, is_complete: bool) -> None:
        """Take each step whatever happens in the others."""
        was_open, self._closed, self._ready = not self._closed, True, None
        with contextlib.ExitStack() as stack:
            for recorder in reversed(self._recorders):
                recorder.session.has_failed = not is_complete
                stack.callback(recorder.close)
            if self._load_set is not None:  # so that the loads can serve another model
                stack.callback(self._load_set.clear)
                self._load_set = None
            if was_open and is_complete:
                self._requirements.finish()

    def _add_recorder(self, recorder: Recorder) -> None:
        self._require_open()
        self._recorders.append(recorder)
        self._unattached.append(recorder)
        self._ready = None

    def _require_open(self) -> None:
        if self._closed:
            raise UnsupportedError("This RuntimeManager is closed. Use it inside its `with` block.")

    def _prepare(self, *given: object) -> World:
        self._require_open()
        model, data = _native_pair(*given)
        if self._world is None or self._load_set is None:
            world = World(model, data=data)
            if (in_orbit := owner_of(data)) is not None:
                in_orbit.component.join(world)
            else:
                require_no_orbit(model)
            world.paths, load_set = self._paths, LoadSet(world)
            for load in self._loads.values():
                load_set.add(load)
            self._world, self._load_set = world, load_set
        elif model is not self._world.model or data is not self._world.data:
            raise UnsupportedError(
                "A RuntimeManager steps one model and its data. Make another for these."
            )
        self._world.recover()
        self._given = self._load_set.handed_over = given
        while self._unattached:
            self._unattached[0].session.attach(self._world, self._load_set)
            del self._unattached[0]
        self._requirements.attach(self._world, *given)
        return self._world

    def _pace(self, timestep: float) -> None:
        now = time.monotonic()
        self._pacer = self._pacer or Pacer(now)
        if delay := self._pacer.delay(timestep / self._speed, now):
            time.sleep(delay)


def _native_pair(model: object, data: object) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """Return MuJoCo's own model and data, which are checked to belong together."""
    if isinstance(model, MjoModel):
        model = model.mj_model
    if isinstance(data, MjoData):
        data = data.mj_data
    if not isinstance(model, mujoco.MjModel) or not isinstance(data, mujoco.MjData):
        kinds = f"{type(model).__name__} and {type(data).__name__}"
        raise InvalidTypeError(f"step takes an MjModel and an MjData, got {kinds}.")
    # The kernels index the data by the model's ids, unchecked.
    arrays = data.qpos, data.qvel, data.xpos, data.site_xpos, data.geom_xpos, data.sensordata
    sizes = model.nq, model.nv, model.nbody, model.nsite, model.ngeom, model.nsensordata
    if tuple(map(len, arrays)) != sizes:
        raise UnsupportedError("mj_data is of another model. Make it with MjData(mj_model).")
    if owner_of(data) is not None and data.model is not model:
        raise UnsupportedError("mj_data is of another model. Pass the one in data.model.")
    return model, data

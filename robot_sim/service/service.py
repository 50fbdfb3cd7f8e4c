"""The object that the Manager serves: a simulation, with a clock and published measurements."""

import functools
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.pacing import PacedThread
from robot_sim.core.parts import id_of
from robot_sim.errors import UnsupportedError
from robot_sim.sensors.sensor import Feed, Instant
from robot_sim.service.board import NOTHING_IS_CURRENT, Board, Sample, allocate
from robot_sim.service.commanders import Commanders
from robot_sim.service.instruments import Instruments
from robot_sim.service.observation import OBSERVED_FEEDS, Observation
from robot_sim.service.stream import RateMeter, Stream
from robot_sim.simulation.base import Simulation
from robot_sim.simulation.logbook import Log

if TYPE_CHECKING:
    from robot_sim.runtime.loads import Load
    from robot_sim.runtime.recorder import Recorder

caller: ContextVar[str | None] = ContextVar("caller", default=None)
"""The client whose call this thread is serving."""

# A long call returns after this many seconds with what is left to do, and the client calls again.
# So every call has a short deadline, and Ctrl-C ends the work along with the wait.
_SLICE = 0.2
_RECOVERIES = ("reset", "set_state")


@dataclass(frozen=True)
class Clock:
    """How simulated time moves."""

    real_time_factor: float | None = 1.0
    lockstep: bool = False


@dataclass(frozen=True)
class Description:
    """What a client needs to know of a simulator."""

    pid: int
    feeds: dict[str, Feed]
    timestep: float
    robot: str
    tool: str | None
    cameras: tuple[str, ...]
    state_names: tuple[str, ...]
    action_names: tuple[str, ...]


class Service:
    """Calls from any thread take effect in the order in which they get the world's lock."""

    def __init__(self, simulation: Simulation, clock: Clock) -> None:
        self.simulation = simulation
        self._world = world = simulation.world
        self._lockstep = clock.lockstep
        self._timestep = float(world.model.opt.timestep)
        sensors = simulation.sensors
        self._feeds = {"status": simulation.status_feed} | {n: s.feed for n, s in sensors.items()}
        self.memory = allocate(Board.size_for(self._feeds))
        """The descriptor of the board, if it can be shared."""
        self._board = Board(self._feeds, self.memory)
        self._status = self._board.channels["status"]
        self._streams = {
            name: Stream(sensor, self._board.channels[name], self._present)
            for name, sensor in sensors.items()
        }
        self.draw_frame: Callable[[NDArray[Any], NDArray[Any]], None] = lambda *_: None
        """Replaced by a viewer's."""
        self._recorder: str | None = None
        self._instruments = Instruments(world)
        self._revision = 1
        self._steps_run = 0
        self._stepped = threading.Condition(threading.Lock())
        self._commanders = Commanders(lambda part: simulation.perform("halt", [part]))
        factor = None if clock.lockstep else clock.real_time_factor
        self._step_meter = RateMeter((factor or 1) / self._timestep)
        # A faster clock takes longer batches, so that it still publishes about 100 times a second.
        periods = min(max(round(factor or 10), 1), 10)
        self._batch = simulation.control_period * periods
        self._physics = PacedThread(
            world,
            real_time_factor=factor,
            steps_per_batch=self._batch,
            after_batch=self._after_batch,
        )
        self._publish(outdates=True)

    def open(self) -> None:
        """Draw the first frames, which may take a compilation, and then let time run."""
        self.refresh(["camera_data"])
        if not self._lockstep:
            self._physics.thread.start()

    def close(self) -> None:
        self._physics.stop()
        self._instruments.finish_for(None)
        for stream in self._streams.values():
            stream.close()

    def exposed(self) -> list[str]:
        """Return the names of the methods that clients may call."""
        simulation = self.simulation
        return [
            *("describe", "ping", "get_model", "pause", "resume", "step", "advance", "refresh"),
            *("pull_observation", "pull_image", "pull_point_cloud", "add_world_frame"),
            *("store_scene", "open_log", "close_log", "lease"),
            *("add_load", "remove_load", "record", "finish_recording"),
            *(f"pull_{name}" for name in self._feeds),
            *sorted(simulation.QUERIES | simulation.EDITS | simulation.COMMANDS),
        ]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        simulation = self.simulation
        if name in simulation.QUERIES or name in simulation.EDITS or name in simulation.COMMANDS:
            return functools.partial(self._forward, name)
        if name.removeprefix("pull_") in self._feeds:
            return lambda: self._pull([name.removeprefix("pull_")])[0]
        raise AttributeError(name)

    def describe(self) -> Description:
        simulation = self.simulation
        return Description(
            os.getpid(),
            self._feeds,
            self._timestep,
            simulation.robot_name,
            simulation.tool_name,
            simulation.cameras.names,
            simulation.state_names,
            simulation.action_names,
        )

    def ping(self) -> None:
        """Return once the physics has shown that it is not stuck."""
        with self._world.lock:
            pass

    def get_model(self) -> mujoco.MjModel:
        return self._world.model

    def pause(self) -> None:
        with self._world.lock:
            self._physics.paused = True
            self._step_meter.restart()
            self._revision += 1  # a viewer calls this again after editing the paused world
            self._publish(outdates=True)

    def resume(self) -> None:
        with self._world.lock:
            self._physics.paused = False

    def reset(self, *keyframe: object) -> None:
        self._forward("reset", *keyframe)

    def add_world_frame(self, position: object, rotation: object = (0, 0, 0)) -> None:
        self.draw_frame(
            checks.vector(position, "position", 3), checks.vector(rotation, "rotation", 3)
        )

    def is_paused(self) -> bool:
        return self._physics.paused

    def step(self, seconds: object) -> None:
        steps = self.advance(seconds)
        while steps:
            steps = self.advance(0, steps)

    def advance(self, seconds: object, steps: int = 0, waiting: bool = False) -> int:
        """Let `seconds` and `steps` pass for one slice, and return the steps that are left.

        If `waiting`, the caller only wants the time to go by, and need not be who moves it.
        """
        duration = min(checks.non_negative(seconds, "seconds"), 1e12)
        if waiting and not self._lockstep:
            return self._wait(steps + round(duration / self._timestep))
        world, deadline = self._world, time.monotonic() + _SLICE
        while True:
            with world.lock:
                world.raise_if_unstable()
                if not (self._lockstep or self._physics.paused):
                    raise UnsupportedError("step() needs start(lockstep=True), or pause() first.")
                if duration:
                    steps, duration = steps + world.steps_for(duration), 0
                if not steps:
                    return 0
                self._commanders.halt_lapsed()
                run = min(steps, 20 * self.simulation.control_period)
                try:
                    world.step(run)
                finally:
                    self._revision += 1
                    self._publish(outdates=True)
            steps -= run
            if not steps or time.monotonic() > deadline:
                return steps

    def refresh(self, feeds: Sequence[str]) -> Sample:
        """Put the present instant of these sensors on the board, and return its status."""
        with self._world.lock:
            status, instant = self._present_status(), self.simulation.instant()
        for job in [self._streams[name].publish(status.revision, instant) for name in feeds]:
            job.result()
        return status

    def pull_observation(self) -> Observation[Any, Any, Any]:
        status, sensors, cameras = self._pull(["status", *OBSERVED_FEEDS])
        return Observation(status.time, status, sensors, cameras)

    def pull_image(self, camera: str, kind: Any = None) -> NDArray[Any]:
        cameras = self.simulation.cameras
        if kind is not None:
            checks.one_of(kind, "kind", ("rgb", "depth", "segmentation"))
        job = functools.partial(cameras.image, self._present()[1], cameras.view(camera, kind))
        return self._streams["camera_data"].submit(job).result()

    def pull_point_cloud(self, camera: str, frame: str | None = None) -> NDArray[np.float64]:
        cameras = self.simulation.cameras
        body = None if frame is None else id_of(self._world.model, "body", frame)
        view = cameras.view(camera, "depth")
        job = functools.partial(cameras.point_cloud, self._present()[1], view, body)
        return self._streams["camera_data"].submit(job).result()

    def store_scene(self) -> tuple[bytes, ModelEdits]:
        """Return `Simulation.stored`, from another process so that physics and clients go on."""
        from robot_sim.jobs.runner import open_runner

        kind, config = type(self.simulation), self.simulation.config
        with open_runner() as runner:
            return runner.submit(kind.stored, config, self._world.model).result()

    def open_log(self, fps: object) -> None:
        with self._world.lock:
            if self.simulation.logbook.is_open and self._recorder != caller.get():
                raise UnsupportedError("Another client is recording. Wait until it has finished.")
            self.simulation.logbook.open(fps)
            self._recorder = caller.get()

    def close_log(self) -> Log:
        with self._world.lock:
            log = self.simulation.logbook.close() if self._recorder == caller.get() else None
        if log is None:
            raise UnsupportedError("This simulator has no episode under way.")
        return log

    def add_load(self, load: "Load") -> None:
        self._instruments.add_load(load)

    def remove_load(self, name: str) -> None:
        self._instruments.remove_load(name)

    def record(self, recorders: "Sequence[Recorder]") -> int:
        return self._instruments.record(caller.get(), recorders)

    def finish_recording(self, number: int) -> None:
        self._instruments.finish(number)

    def lease(self, parts: Sequence[str], seconds: object) -> None:
        with self._world.lock:
            self._commanders.lease(caller.get(), parts, checks.positive(seconds, "seconds"))

    def client_left(self, client: str, *, died: bool) -> None:
        with self._world.lock:
            if self._recorder == client:
                self.simulation.logbook.close()
            self._commanders.halt_after(client, died=died)
            self._publish(outdates=False)
        self._instruments.finish_for(client)

    def _forward(self, name: str, *args: Any) -> Any:
        simulation = self.simulation
        with self._world.lock:
            if name not in _RECOVERIES:
                self._world.raise_if_unstable()
            if name in simulation.QUERIES:
                return getattr(simulation, name)(*args)
            result = simulation.perform(name, args)
            if name in simulation.EDITS:
                self._revision += 1
            else:
                self._commanders.note(caller.get(), result)
            self._publish(outdates=name in simulation.EDITS)
            return result

    def _pull(self, feeds: Sequence[str]) -> list[Any]:
        with self._world.lock:
            status, instant = self._present_status(), self.simulation.instant()
        streams = self._streams
        jobs = {n: streams[n].measure(status.revision, instant) for n in feeds if n in streams}
        samples = [jobs[name].result() if name in jobs else status for name in feeds]
        return [self._feeds[n].pack(*sample[1:]) for n, sample in zip(feeds, samples, strict=True)]

    def _present(self) -> tuple[int, Instant]:
        with self._world.lock:
            self._world.raise_if_unstable()
            return self._revision, self.simulation.instant()

    def _present_status(self) -> Sample:
        self._world.raise_if_unstable()
        status = self._status.read(0)
        assert status is not None  # it is written under the lock that we hold
        return status

    def _publish(self, *, outdates: bool) -> None:
        """Show the status. If `outdates`, earlier measurements no longer pass as current."""
        if self._world.fault:
            # Readers then ask the Manager, which raises the fault.
            self._board.oldest_current = NOTHING_IS_CURRENT
            return
        self.simulation.write_status(self._status.begin())
        self._status.finish(self._revision, self._world.data.time, self._step_meter.rate)
        if outdates:
            self._board.oldest_current = self._revision

    def _after_batch(self) -> None:
        now = time.monotonic()
        self._revision += 1
        self._step_meter.count(now, self._batch)
        self._commanders.halt_lapsed()
        # After a sensor fails, its readers have to ask for a frame, and so learn of the error.
        healthy = [stream.keep_up(self._world.data.time, now) for stream in self._streams.values()]
        self._publish(outdates=not all(healthy))
        with self._stepped:
            self._steps_run += self._batch
            self._stepped.notify_all()

    def _wait(self, steps: int) -> int:
        """Wait for the physics thread. While it is paused, wall time counts, or we would hang."""
        self.ping()
        if self._physics.paused:
            waited = min(steps, max(round(_SLICE / 4 / self._timestep), 1))
            time.sleep(waited * self._timestep)
        else:
            with self._stepped:
                start = self._steps_run
                self._stepped.wait_for(lambda: self._steps_run - start >= steps, _SLICE)
                waited = self._steps_run - start
        self._world.raise_if_unstable()
        return max(steps - waited, 0)

"""The object that the Manager serves: a simulation, with a clock and published measurements."""

import functools
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from robot_sim.core import checks
from robot_sim.core.calls import unlocked
from robot_sim.core.memory import return_freed_memory
from robot_sim.core.pacing import PacedThread
from robot_sim.errors import UnsupportedError
from robot_sim.sensors.feed import Instant
from robot_sim.service.shared_feeds import NOTHING_IS_CURRENT, Index, Sample, SharedFeeds, allocate
from robot_sim.service.stream import RateMeter, Stream
from robot_sim.simulation.engine import SLICE, Engine
from robot_sim.simulation.feeds import CAMERAS, STATUS


@dataclass(frozen=True)
class Clock:
    """How simulated time moves."""

    real_time_factor: float | None = 1.0
    lockstep: bool = False


class Service:
    """Calls from any thread take effect in the order in which they get the world's lock."""

    def __init__(self, engine: Engine, clock: Clock) -> None:
        self.engine, self.call = engine, engine.call
        self._world, self._lockstep = engine.world, clock.lockstep
        self._threads: dict[str, ThreadPoolExecutor] = {}
        self._revision, self._steps_run = 1, 0
        self._stepped = threading.Condition(threading.Lock())
        factor = None if clock.lockstep else clock.real_time_factor
        self._step_meter = RateMeter((factor or 1) / engine.timestep)
        # A faster clock takes longer batches, so that it still publishes about 100 times a second.
        self._batch = engine.control_period * min(max(round(factor or 10), 1), 10)
        for rate in engine.config.sensor_rates.values():
            self._batch = min(self._batch, max(int((factor or 10) / rate / engine.timestep), 1))
        self._physics = PacedThread(
            self._world,
            real_time_factor=factor,
            steps_per_batch=self._batch,
            after_batch=self._after_batch,
        )
        self._memory: int | None = None
        self._lay_out()
        engine.on_change, engine.measuring.submit = self._publish, self._submit
        engine.measuring.step_rate = lambda: self._step_meter.rate
        engine.logbooks.run_aside = _in_a_worker
        engine.extend(self)
        self._publish(True)

    def open(self) -> None:
        """Draw the first frames, which may take a compilation, and then let time run."""
        self.refresh(["camera_data"])
        if not self._lockstep:
            self._physics.thread.start()

    def close(self) -> None:
        self._physics.stop()
        self.engine.close()
        if CAMERAS in self._threads:  # let it free the renderer, unless that is stuck
            self._submit(CAMERAS, (closed := threading.Event()).set)
            closed.wait(1)

    def exposed(self) -> list[str]:
        """Return the methods of a stock Manager's proxy. `call` reaches a robot's own too."""
        return ["call", *(name for name in self.engine.calls if "/" not in name)]

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name in self.engine.calls:
            return functools.partial(self.engine.call, name)
        raise AttributeError(name)

    def share(self) -> tuple[int, Index] | None:
        """Return a new descriptor of the shared memory and its index, if there was room for it."""
        with self._world.lock:
            return None if self._memory is None else (os.dup(self._memory), self._shared.index)

    def is_responsive(self) -> bool:
        return self._world.lock.is_free()

    def is_paused(self) -> bool:
        return self._physics.paused

    @unlocked
    def describe(self) -> SimpleNamespace:
        now, feeds = self.engine.get_description(), self._shared.feeds
        cameras, states, actions = map(
            tuple, (now["cameras"], now["state_names"], now["action"]["names"])
        )
        return SimpleNamespace(
            pid=os.getpid(),
            feeds=feeds,
            timestep=now["timestep"],
            tool=now["tool"],
            robot=now["kind"],
            cameras=cameras,
            state_names=states,
            action_names=actions,
        )

    @unlocked
    def ping(self) -> None:
        """Return once the physics has shown that it is not stuck."""
        with self._world.lock:
            pass

    @unlocked
    def pause(self) -> None:
        with self._world.lock:
            self._physics.paused = True
            self._step_meter.restart()
            self._publish(True)  # a viewer calls this again after editing the paused world

    @unlocked
    def resume(self) -> None:
        with self._world.lock:
            self._physics.paused = False

    @unlocked
    def advance(self, seconds: object, steps: int = 0, waiting: bool = False) -> int:
        if self._lockstep or (self._physics.paused and not waiting):
            return self.engine.advance(seconds, steps)
        duration = min(checks.non_negative(seconds, "seconds"), 1e12)
        if not waiting:
            self._world.raise_if_unstable()
            raise UnsupportedError("step() needs start(lockstep=True), or pause() first.")
        return self._wait(steps + round(duration / self.engine.timestep))

    @unlocked
    def refresh(self, feeds: Sequence[str]) -> Sample:
        """Share the present instant of these channels or feeds, and return its status."""
        with self._world.lock:
            (revision, instant), streams = self._present(), self._streams
            status, known = self._shared.channels[STATUS].read(0), self._shared.feeds
        assert status is not None  # it is written under the lock that we held
        channels = [each for n in feeds for each in (known[n].places if n in known else [n])]
        for job in [
            streams[each].publish(revision, instant) for each in channels if each in streams
        ]:
            job.result()
        return status

    def _lay_out(self) -> None:
        """Create shared memory for the present model, and tell readers of the old one to switch."""
        if (old_memory := self._memory) is not None:
            self._shared.retire()
            os.close(old_memory)
        feeds = self._feeds = self.engine.feeds
        channels = {name: (each.layout, each.rate_hz) for name, each in feeds.channels.items()}
        index = Index({STATUS: (feeds.status.layout, 0.0)} | channels, feeds.table)
        self._memory = allocate(index.size)
        self._shared: SharedFeeds = SharedFeeds(index, self._memory)

        def present() -> tuple[int, Instant] | None:
            with self._world.lock:
                return self._present() if self._feeds is feeds else None

        self._streams = {
            name: Stream(each, self._shared.channels[name], present, self._submit)
            for name, each in feeds.channels.items()
        }
        if old_memory is not None:
            # Only now is the old model unreferenced. On that thread its renderer has closed too.
            self._submit(CAMERAS, return_freed_memory)

    def _submit(self, thread: str, job: Callable[[], Any]) -> "Future[Any]":
        """Each sensor has a thread, so that a slow one drops frames and delays nothing else."""
        if thread not in self._threads:
            self._threads.setdefault(thread, ThreadPoolExecutor(1, f"robot_sim {thread}"))
        return self._threads[thread].submit(job)

    def _present(self) -> tuple[int, Instant]:
        self._world.raise_if_unstable()
        return self._revision, self.engine.instant()

    def _publish(self, outdates: bool, *, is_later: bool = False) -> None:
        """Share the status. If `outdates`, earlier measurements no longer pass as current."""
        if self._feeds is not self.engine.feeds:
            self._lay_out()
        self._revision += outdates or is_later
        if self._world.fault:
            # Readers then ask the Manager, which raises the fault.
            self._shared.oldest_current = NOTHING_IS_CURRENT
            return
        status = self._shared.channels[STATUS]
        self._feeds.status.write(status.begin()[0])
        status.finish(self._revision, self._world.data.time, self._step_meter.rate)
        if outdates:
            self._shared.oldest_current = self._revision

    def _after_batch(self) -> None:
        now = time.monotonic()
        self._step_meter.count(now, self._batch)
        # After a sensor fails, its readers have to ask for a frame, and so learn of the error.
        healthy = [stream.keep_up(self._world.data.time, now) for stream in self._streams.values()]
        self._publish(not all(healthy), is_later=True)
        self.engine.halt_lapsed()
        with self._stepped:
            self._steps_run += self._batch
            self._stepped.notify_all()

    def _wait(self, steps: int) -> int:
        """Wait for the physics thread. While it is paused, wall time counts, or we would hang."""
        self.ping()
        timestep = self.engine.timestep
        if self._physics.paused:
            waited = min(steps, max(round(SLICE / 4 / timestep), 1))
            time.sleep(waited * timestep)
        else:
            with self._stepped:
                start = self._steps_run
                self._stepped.wait_for(lambda: self._steps_run - start >= steps, SLICE)
                waited = self._steps_run - start
        self._world.raise_if_unstable()
        return max(steps - waited, 0)


def _in_a_worker(job: Callable[[], Any]) -> Any:
    """Run a job in a worker process, so that the physics and other clients can continue."""
    from robot_sim.jobs.runner import open_runner

    with open_runner() as runner:
        return runner.submit(job).result()

"""The calls that measure. Each takes the world's lock only to copy the state."""

import functools
import itertools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.calls import query, unlocked
from robot_sim.core.parts import full_name
from robot_sim.core.world import World
from robot_sim.errors import InvalidValueError, UnsupportedError
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.sensors.feed import Arrays, Instant, empty_arrays
from robot_sim.sensors.picking import SurfacePoint, surface_at
from robot_sim.simulation.features import camera_features, sensor_features
from robot_sim.simulation.feeds import CAMERAS, Feeds, Source
from robot_sim.simulation.group import Groups, RobotGroup
from robot_sim.simulation.model_state import model_state
from robot_sim.simulation.observation import Observation
from robot_sim.simulation.owners import caller
from robot_sim.simulation.subscriptions import Subscription

Submit = Callable[[str, Callable[[], Any]], "Future[Any]"]
"""Runs a job on the thread of the given name."""

_BATCH_SECONDS = 0.05


class Measured(Protocol):
    """What measuring needs of the simulation. All but the world is replaced with the model."""

    world: World
    feeds: Feeds
    groups: Groups
    generation: int

    def instant(self) -> Instant: ...

    def body_id(self, name: object, robot: str = "") -> int: ...


class Capture(NamedTuple):
    """All that a later measurement of one feed needs."""

    source: Source
    instant: Instant
    status: Sequence[Any]


def run_here(thread: str, job: Callable[[], Any]) -> "Future[Any]":
    done: Future[Any] = Future()
    done.set_result(job())
    return done


class Measuring:
    def __init__(self, simulation: Measured) -> None:
        self._simulation, self._world = simulation, simulation.world
        self.submit: Submit = run_here
        self.step_rate: Callable[[], float] = lambda: 1 / self._world.model.opt.timestep
        """Physics steps per second of wall time."""
        self._numbers = itertools.count()

    @unlocked
    def pull(self, feed: object) -> Any:
        return self._measure(self._capture([feed]))[0]

    @unlocked
    def pull_together(self, feeds: Sequence[object]) -> list[Any]:
        """Return what `pull` does for each of the feeds, all of the present instant."""
        return self._measure(self._capture(feeds))

    @unlocked
    def pull_observation(self, robot: str = "") -> Observation[Any, Any, Any]:
        feeds = [full_name(robot, name) for name in Observation.FEEDS]
        status, sensors, cameras = self._measure(self._capture(feeds))
        return Observation(status.time, status, sensors, cameras)

    @unlocked
    def observe(self, robot: str = "") -> dict[str, NDArray[Any]]:
        with self._world.lock:
            instant, feeds = self._instant(), self._simulation.feeds
            group = self._simulation.groups[robot]
            seen = {"observation.state": group.measured().astype(np.float32)}
        cameras = feeds.cameras
        views = {name: cameras.view(full) for name, full in feeds.cameras_on(group).items()}
        frames = [view.empty() for view in views.values()]
        self.submit(CAMERAS, lambda: cameras.draw(instant, [*views.values()], frames)).result()
        features = camera_features(feeds, feeds.cameras_on(group).values(), group)
        for feature, frame in zip(features, frames, strict=True):
            seen[feature["key"]] = np.ascontiguousarray(np.rot90(frame, feature["turns"]))
        return seen | self.columns(feeds.sensors_named(None, group), instant, feeds, group)

    def columns(
        self, sensors: Sequence[str], instant: Instant, feeds: Feeds, group: RobotGroup
    ) -> dict[str, NDArray[Any]]:
        """Measure sensors as features of a dataset."""
        return sensor_features(feeds, self.measure(sensors, instant, feeds), group)

    def measure(self, sensors: Sequence[str], instant: Instant, feeds: Feeds) -> dict[str, Arrays]:
        """Measure sensors, given by their full names."""
        measured = {}
        for key in sensors:
            channel = feeds.sensor_channel(key)
            job = self.submit(channel.thread, functools.partial(channel.measure, instant))
            measured[key] = job.result()
        return measured

    @query
    def get_camera_intrinsics(self, camera: object, robot: str = "") -> CameraIntrinsics:
        return self._simulation.feeds.cameras.view(camera, robot=self._main(robot)).intrinsics

    @unlocked
    def pull_image(self, camera: object, kind: Any = None, robot: str = "") -> Any:
        checks.one_of(kind, "kind", ("rgb", "depth", "segmentation", None))
        with self._world.lock:
            instant, cameras = self._instant(), self._simulation.feeds.cameras
        view = cameras.view(camera, kind, self._main(robot))
        return self.submit(CAMERAS, lambda: cameras.image(instant, view)).result()

    @unlocked
    def pull_point_cloud(self, camera: object, frame: object = None, robot: str = "") -> Any:
        with self._world.lock:
            instant, cameras = self._instant(), self._simulation.feeds.cameras
            body = None if frame is None else self._simulation.body_id(frame, robot)
        view = cameras.view(camera, "depth", self._main(robot))
        return self.submit(CAMERAS, lambda: cameras.point_cloud(instant, view, body)).result()

    @unlocked
    def pull_surface_point(
        self, camera: object, across: object, down: object, robot: str = ""
    ) -> SurfacePoint | None:
        """Return what a camera sees at these shares of its upright picture, if anything."""
        shares = checks.non_negative(across, "across"), checks.non_negative(down, "down")
        if max(shares) > 1:
            raise InvalidValueError(f"across and down go from 0 to 1, got {shares}.")
        with self._world.lock:
            instant, cameras = self._instant(), self._simulation.feeds.cameras
        name = cameras.full_name(camera, self._main(robot))
        job: Future[SurfacePoint | None]
        job = self.submit(CAMERAS, lambda: surface_at(cameras, instant, name, *shares))
        return job.result()

    @query
    def subscribe(self, feed: object) -> str:
        """Keep each instant of a feed from now on. Return the name to ask for them by."""
        name = f"subscription {next(self._numbers)}"
        sources: dict[Feeds, Source | None] = {}

        def capture() -> Capture | None:
            feeds = self._simulation.feeds
            if feeds not in sources:  # bodies have been added or removed
                sources.clear()
                try:
                    sources[feeds] = feeds.source(feed)
                except KeyError:
                    sources[feeds] = None
            return (source := sources[feeds]) and self._captured([source])[0]

        rate = self._simulation.feeds.source(feed).rate_hz
        self._world.components[name] = Subscription(self._world, rate, capture, caller.get())
        return name

    @unlocked
    def next_measurements(self, name: str) -> tuple[list[Any], int, int]:
        """Return some that are waiting, how many were dropped, and the steps until the next."""
        measurements: list[Any] = []
        give_up = time.monotonic() + _BATCH_SECONDS
        with self._world.lock:
            subscription = self._world.components.get(name)
            if not isinstance(subscription, Subscription):
                raise UnsupportedError("This subscription is closed.")
            dropped, subscription.dropped = subscription.dropped, 0
            steps = subscription.period - self._world.step_count
            if not subscription.backlog:
                self._world.raise_if_unstable()
        while subscription.backlog and (not measurements or time.monotonic() < give_up):
            if subscription.backlog[0] is None and measurements:
                break
            if (capture := subscription.backlog.popleft()) is None:
                raise UnsupportedError("The body of this subscription's sensor has been removed.")
            measurements += self._measure([capture])
        return measurements, dropped, steps

    @unlocked
    def unsubscribe(self, name: str) -> None:
        self._drop(lambda key, _: key == name)

    def unsubscribe_all(self, client: str) -> None:
        self._drop(lambda _, subscription: subscription.client == client)

    def _drop(self, is_over: Callable[[str, Subscription], bool]) -> None:
        with self._world.lock:
            for name, each in list(self._world.components.items()):
                if isinstance(each, Subscription) and is_over(name, each):
                    del self._world.components[name]

    def _main(self, robot: str) -> str:
        main = self._simulation.groups[robot].main
        return main.name if main else ""

    def _instant(self) -> Instant:
        self._world.raise_if_unstable()
        return self._simulation.instant()

    def _capture(self, feeds: Sequence[object]) -> list[Capture]:
        with self._world.lock:
            return self._captured([self._simulation.feeds.source(each) for each in feeds])

    def _captured(self, sources: Sequence[Source]) -> list[Capture]:
        instant, status = self._instant(), self._simulation.feeds.status
        row = empty_arrays(status.layout) if any(each.is_status for each in sources) else []
        if row:
            status.write(row[0])
        return [
            Capture(each, instant, row if each.is_status else self._model_state(each))
            for each in sources
        ]

    def _model_state(self, source: Source) -> list[Any]:
        if not source.is_model_state:
            return []
        now = self._simulation
        return [model_state(self._world.data, now.generation, now.groups[""].robots)]

    def _measure(self, captures: Sequence[Capture]) -> list[Any]:
        jobs = [
            [
                self.submit(channel.thread, functools.partial(channel.measure, each.instant))
                for channel in each.source.channels.values()
            ]
            for each in captures
        ]
        return [
            source.pack(
                instant.time,
                self.step_rate() if source.is_status else source.rate_hz,
                [*status, *(array for job in own for array in job.result())],
            )
            for (source, instant, status), own in zip(captures, jobs, strict=True)
        ]

"""Recording a dataset while a person, or any program, drives a running simulator."""

import contextlib
import json
import os
import warnings
import weakref
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import mujoco
import numpy as np

from robot_sim.clients.client import AnyRobot
from robot_sim.clients.robot import Name
from robot_sim.core.model_edits import ModelEdits
from robot_sim.datasets.episode import Episode, storable_text
from robot_sim.datasets.layout import Settings
from robot_sim.datasets.spec import DatasetSpec, sensor_columns
from robot_sim.datasets.take import Take, read_journal
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    RobotSimError,
    SimulatorTimeoutError,
    UnsupportedError,
)
from robot_sim.simulation.logbook import Log, checked_fps
from robot_sim.tasks.task import DEFAULT_SIZE


class Recorder:
    """Adds episodes to the LeRobot dataset in `folder`, which is made if it is not there.

    The simulator logs states, commands and sensors into a journal there, so an episode that a
    crash has cut off is recovered by the next recorder. A process of low priority draws and
    encodes each kept episode, so driving is not slowed. `close` draws the rest at full priority.
    """

    _source: Mapping[str, Any] = {}
    """What else must be the same to add to the dataset."""
    _environment_names: tuple[str, ...] = ()

    def __init__(
        self,
        sim: AnyRobot,
        folder: str | os.PathLike[str],
        instruction: str,
        *,
        cameras: Iterable[Name] | None = None,
        camera_size: tuple[int, int] = DEFAULT_SIZE,
        fps: int = 30,
        depth: bool = False,
        lidar: bool = False,
        actions: Literal["command", "measured"] = "command",
        sensors: Iterable[str] | None = None,
    ) -> None:
        """Open the dataset.

        Args:
            sim: A running client, for all its robots, or one of `sim.robots`.
            cameras: Any, by default `cameras_to_use`. If a Stretch is the client's only robot, by
                default its head and gripper cameras. "top_depth" is the depth that "top" sees.
            camera_size: (width, height) of raw frames.
            depth: Adds the robot's depth cameras (of Stretch's, the gripper's), or if it has none,
                the depth of `cameras`.
            lidar: Adds Stretch's 2D lidar, without noise.
            actions: "measured" stores the state of three frames later as the action.
            sensors: Names such as "imu". By default those that `observe` has: your own.
        """
        from robot_sim.datasets.drawing_queue import DrawingQueue  # loads pyarrow
        from robot_sim.datasets.opening import open_writer

        self.instruction = _checked(instruction)
        """What is asked of the robot, in words. It may be changed between episodes."""
        if sensors is not None and (isinstance(sensors, str) or not isinstance(sensors, Iterable)):
            raise InvalidTypeError(f"sensors must be a list, such as [{sensors!r}].")
        self._sim, call, robot = sim, sim.connection.call, sim.robot_name
        found = call("get_features", [], None if sensors is None else [*sensors], robot)
        self._sensors = list(found["sensors"])
        self._spec = DatasetSpec(
            robot_name=robot,
            fps=fps,
            cameras=cameras,  # type: ignore[arg-type]
            size=camera_size,
            depth=depth,
            lidar=lidar,
            actions=actions,
            sensors=sensor_columns(found),
            environment_names=self._environment_names,
        ).fitted(call)
        served = sim.connection.description
        checked_fps(fps, served["timestep"])
        archive, edits = call("store_scene")
        self._take: Take | None = None
        self._was_kept = self._keep_failed = False
        self._models: dict[str, tuple[str, ModelEdits]] = {}
        with contextlib.ExitStack() as stack:
            source = {"source": "recording", "tool": served["robots"].get(robot, served)["tool"]}
            source |= self._source
            self._writer = stack.enter_context(open_writer(folder, Settings(source, self._spec)))
            self._queue = DrawingQueue(self._writer, self._spec)
            stack.callback(self._queue.close)
            scene = self._writer.add_scene(archive)
            self._header = {"scene": scene, "edits": edits.fields, "mujoco": mujoco.__version__}
            self._recover()
            self._resources = stack.pop_all()
        self._owner = os.getpid()
        self._release = weakref.finalize(self, _close_if_owner, self._resources, self._owner)

    @property
    def episodes(self) -> int:
        """How many episodes the dataset has, counting those that are still being drawn."""
        return self._queue.episodes

    @property
    def is_recording(self) -> bool:
        """Whether an episode is waiting for `keep` or `discard`, also after a failed `keep`."""
        return self._take is not None

    def start(self) -> None:
        """Begin an episode now."""
        self._require_open()
        if self.is_recording:
            raise UnsupportedError("An episode is under way. Call keep() or discard() first.")
        self._queue.raise_if_failed()  # or a person would go on recording what cannot be drawn
        header = self._header | {"instruction": _checked(self.instruction)}
        take = Take(self._sim.connection, self._writer.layout.journal(self.episodes), header)
        take.begin(self._spec.fps, self._spec.robot_name, self._sensors)
        self._take, self._was_kept, self._keep_failed = take, False, False

    def keep(self, success: bool = True) -> None:
        """End the episode and add it to the dataset, even if the simulator has stalled or died.

        It may be repeated, and adds the episode once. A `reset` or `set_state` in the meantime has
        ended the episode at that point.

        Raises:
            TimeoutError: A simulator on another machine has the end of a successful episode, and
                does not answer. Try again, or give `success=False`.
        """
        self._require_open()
        if self._was_kept:
            return
        take, self._keep_failed = self._under_way(), True
        if int(take.path.stem) == self.episodes:  # otherwise Ctrl-C came just after it was added
            instruction, (log, lost) = _checked(self.instruction), take.end()
            if success and isinstance(lost, SimulatorTimeoutError):
                raise lost
            if log is None or len(log.frames["step"]) < 2:
                self._take = None
                take.forget(tell_simulator=take.has_ended)
                raise InvalidValueError("The episode is shorter than a frame. Let time pass in it.")
            problem = lost or log.failure
            header = self._header | {"instruction": instruction}
            self._add(header, log, bool(success and not problem), self._exact_models(take, log))
        else:
            problem = None
        self._take, self._was_kept = None, True
        take.forget(tell_simulator=take.has_ended)
        if problem:
            message = f"The episode lacks its end, and is kept as not successful. {problem}"
            warnings.warn(message, stacklevel=2)

    def discard(self) -> None:
        """End the episode and forget it."""
        self._require_open()
        take, self._take = self._under_way(), None
        take.forget()

    def close(self) -> None:
        """Wait until all kept episodes are in the dataset. One that is under way is dropped.

        After a `keep` that failed, or when an error leaves `with`, the next recorder recovers it.
        """
        self._close(recoverable=self._keep_failed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._close(recoverable=self._keep_failed or any(exc_info))

    def _close(self, *, recoverable: bool) -> None:
        if os.getpid() != self._owner or not self._release.detach():
            return
        with self._resources:
            take, self._take = self._take, None
            if take is not None and recoverable:
                take.end()
                take.leave()
            elif take is not None:
                take.forget()
            self._queue.finish()
        if take is not None:
            hope = " The next recorder on this folder recovers it." * recoverable
            warnings.warn(f"The episode under way was not kept.{hope}", stacklevel=3)

    def _under_way(self) -> Take:
        if self._take is None:
            raise UnsupportedError("No episode is under way. Call start() first.")
        return self._take

    def _require_open(self) -> None:
        if not self._release.alive:
            raise UnsupportedError("This recorder is closed.")
        if os.getpid() != self._owner:
            raise UnsupportedError("A recorder works only in the process that made it, not a fork.")

    def _exact_models(self, take: Take, log: Log) -> dict[str, tuple[str, ModelEdits]]:
        """Store the models that added and removed bodies made, if the simulator still answers."""
        wanted = {json.dumps(bodies): bodies for _, bodies in log.bodies}
        self._models = {key: each for key, each in self._models.items() if key in wanted}
        new = {key: bodies for key, bodies in wanted.items() if key not in self._models}
        if new and take.has_ended:
            try:
                stored = take.connection.call("store_scenes", [*new.values()])
                for key, (archive, edits) in zip(new, stored, strict=True):
                    self._models[key] = self._writer.add_scene(archive), edits
            except (RobotSimError, OSError) as error:
                message = f"The episode is kept, but cannot be verified: {error}"
                warnings.warn(message, stacklevel=4)
        return self._models

    def _add(
        self,
        header: dict[str, Any],
        log: Log,
        success: bool,
        models: dict[str, tuple[str, ModelEdits]],
    ) -> None:
        roughly = header["scene"], None
        episode = Episode(
            scene=header["scene"],
            edits=ModelEdits(header["edits"]),
            later_models=tuple(models.get(json.dumps(each), roughly) for _, each in log.bodies),
            log=log,
            actions=log.frames["commanded"][1:].astype(np.float32),
            instruction=header["instruction"],
            success=success,
            mujoco_version=header["mujoco"],
            attempt=header.get("attempt"),
            seed=header.get("seed"),
        )
        self._queue.add(episode)

    def _recover(self) -> None:
        for path in self._writer.layout.journals():
            header, log = read_journal(path)
            frames = len(log.frames["step"]) - 1 if log else 0
            is_new = frames and int(path.stem) >= self.episodes
            if log and is_new:
                self._add(header, log, False, {})
            path.unlink()
            if is_new:
                warnings.warn(
                    f"Recovered {frames / self._spec.fps:.1f} s of an episode that was cut off. It "
                    f"is episode {self.episodes - 1} of the dataset, marked as not successful.",
                    stacklevel=3,
                )


def _close_if_owner(resources: contextlib.ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # a forked child that exits must not end its parent's workers
        resources.close()


def _checked(instruction: object) -> str:
    if not isinstance(instruction, str) or not instruction.strip():
        raise InvalidValueError(f"The instruction must say what to do, got {instruction!r}.")
    if (text := storable_text(instruction)) != instruction:
        warnings.warn(f"The instruction is not UTF-8, and is stored as: {text}", stacklevel=3)
    return text

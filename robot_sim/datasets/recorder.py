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
from robot_sim.datasets.journal import Journal, read_journal
from robot_sim.datasets.layout import Settings
from robot_sim.datasets.spec import DatasetSpec, sensor_columns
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
    """Records episodes from a running simulator into a LeRobot dataset.

    Call `start`, drive the robot in any way, and then call `keep` or `discard`. Use the recorder
    in a `with` block, or call `close` at the end.

    While you record, the simulator only logs states, commands and sensors to a journal in the
    dataset's folder. If the program crashes, the next recorder recovers the episode from it. A
    low-priority process renders the kept episodes, so that driving is not slowed down.

    Attributes:
        instruction: The language instruction that is stored with each episode. You can change it
            between episodes.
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
        """Create the dataset, or open it to add episodes.

        Args:
            sim: A running client, to record all its robots, or one of `sim.robots`.
            folder: The dataset's folder. An existing dataset must have the same settings.
            instruction: What the robot is asked to do, in words.
            cameras: The names of the cameras to record, which need not be turned on. "top_depth"
                is the depth image of the camera "top". The default is `cameras_to_use`, or the
                head and gripper cameras if a Stretch is the only robot.
            camera_size: The (width, height) of raw frames in pixels. Both must be even. Cameras
                that are mounted on their side are stored upright.
            fps: Rows per simulated second.
            depth: Whether to add the robot's depth cameras, or if it has none, the depth seen by
                `cameras`. For Stretch, this is the gripper's camera. Depth is in millimetres.
            lidar: Whether to add Stretch's 2D lidar, in metres and without noise.
            actions: "command" stores the command that was given as the action. "measured" stores
                the state of three frames later instead.
            sensors: The names of the sensors to record, such as "imu". The default is your own
                sensors, as in `observe`.

        Raises:
            DatasetError: If the folder holds other files, a damaged dataset or one with other
                settings, or if another program is writing to it.
            UnknownNameError: If a camera or a sensor does not exist.
            InvalidValueError: If the robot has no such depth camera or lidar, or if `fps` is
                above the physics' rate.
        """
        from robot_sim.datasets.opening import open_writer
        from robot_sim.datasets.render_queue import RenderQueue  # loads pyarrow

        self.instruction = _checked(instruction)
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
        self._journal: Journal | None = None
        self._was_kept = self._keep_failed = False
        self._models: dict[str, tuple[str, ModelEdits]] = {}
        with contextlib.ExitStack() as stack:
            source = {"source": "recording", "tool": served["robots"].get(robot, served)["tool"]}
            source |= self._source
            self._writer = stack.enter_context(open_writer(folder, Settings(source, self._spec)))
            self._queue = RenderQueue(self._writer, self._spec)
            stack.callback(self._queue.close)
            scene = self._writer.add_scene(archive)
            self._header = {"scene": scene, "edits": edits.fields, "mujoco": mujoco.__version__}
            self._recover()
            self._resources = stack.pop_all()
        self._owner = os.getpid()
        self._release = weakref.finalize(self, _close_if_owner, self._resources, self._owner)

    @property
    def episodes(self) -> int:
        """How many episodes the dataset has, including those that are still being rendered."""
        return self._queue.episodes

    @property
    def is_recording(self) -> bool:
        """Whether an episode is waiting for `keep` or `discard`, also after a failed `keep`."""
        return self._journal is not None

    def start(self) -> None:
        """Begin an episode at the present simulated time.

        Raises:
            UnsupportedError: If an episode is already being recorded, or the recorder is closed.
        """
        self._require_open()
        if self.is_recording:
            raise UnsupportedError("An episode is under way. Call keep() or discard() first.")
        self._queue.raise_if_failed()  # or a person would go on recording what cannot be rendered
        header = self._header | {"instruction": _checked(self.instruction)}
        journal = Journal(self._sim.connection, self._writer.layout.journal(self.episodes), header)
        journal.begin(self._spec.fps, self._spec.robot_name, self._sensors)
        self._journal, self._was_kept, self._keep_failed = journal, False, False

    def keep(self, success: bool = True) -> None:
        """End the episode and add it to the dataset, even if the simulator has stalled or died.

        Calling it again does not add the episode twice. If `reset` or `set_state` was called
        during the episode, the episode ends at that point.

        Args:
            success: Whether to mark the episode as successful, in the column `next.success`.

        Raises:
            InvalidValueError: If the episode is shorter than one frame. It is then dropped.
            DatasetError: If the episode cannot be written. You can fix the cause and try again.
            SimulatorTimeoutError: If a simulator on another machine has the episode's last frames,
                and does not answer. Try again, or pass `success=False` to keep the rest.
        """
        self._require_open()
        if self._was_kept:
            return
        journal, self._keep_failed = self._current_journal(), True
        if int(journal.path.stem) == self.episodes:  # otherwise Ctrl-C came just after it was added
            instruction, (log, lost) = _checked(self.instruction), journal.end()
            if success and isinstance(lost, SimulatorTimeoutError):
                raise lost
            if log is None or len(log.frames["step"]) < 2:
                self._journal = None
                journal.forget(tell_simulator=journal.has_ended)
                raise InvalidValueError("The episode is shorter than a frame. Let time pass in it.")
            problem = lost or log.failure
            header = self._header | {"instruction": instruction}
            self._add(header, log, bool(success and not problem), self._exact_models(journal, log))
        else:
            problem = None
        self._journal, self._was_kept = None, True
        journal.forget(tell_simulator=journal.has_ended)
        if problem:
            message = f"The episode lacks its end, and is kept as not successful. {problem}"
            warnings.warn(message, stacklevel=2)

    def discard(self) -> None:
        """End the episode without adding it to the dataset."""
        self._require_open()
        journal, self._journal = self._current_journal(), None
        journal.forget()

    def close(self) -> None:
        """Render the remaining episodes, and wait until all of them are in the dataset.

        An episode that is still being recorded is dropped, with a warning. If its `keep` failed,
        or an exception leaves the `with` block, the next recorder on this folder recovers it.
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
            journal, self._journal = self._journal, None
            if journal is not None and recoverable:
                journal.end()
                journal.leave()
            elif journal is not None:
                journal.forget()
            self._queue.finish()
        if journal is not None:
            hope = " The next recorder on this folder recovers it." * recoverable
            warnings.warn(f"The episode under way was not kept.{hope}", stacklevel=3)

    def _current_journal(self) -> Journal:
        if self._journal is None:
            raise UnsupportedError("No episode is under way. Call start() first.")
        return self._journal

    def _require_open(self) -> None:
        if not self._release.alive:
            raise UnsupportedError("This recorder is closed.")
        if os.getpid() != self._owner:
            raise UnsupportedError("A recorder works only in the process that made it, not a fork.")

    def _exact_models(self, journal: Journal, log: Log) -> dict[str, tuple[str, ModelEdits]]:
        """Store the models that added and removed bodies made, if the simulator still answers."""
        wanted = {json.dumps(bodies): bodies for _, bodies in log.bodies}
        self._models = {key: each for key, each in self._models.items() if key in wanted}
        new = {key: bodies for key, bodies in wanted.items() if key not in self._models}
        if new and journal.has_ended:
            try:
                stored = journal.connection.call("store_scenes", [*new.values()])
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

"""Recording episodes of a task, each of which has a model and a seed of its own."""

import os
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.clients.client import AnyRobot
from robot_sim.core.archive import unpack_scene
from robot_sim.core.model_edits import ModelEdits
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout, has_task_state
from robot_sim.datasets.recorder import Recorder
from robot_sim.datasets.scenes import own_scene, read_scene
from robot_sim.datasets.spec import ENVIRONMENT
from robot_sim.simulation.logbook import POSE_FIELDS, Log
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.task import builds_scenes


class TaskRecorder(Recorder):
    def __init__(
        self,
        sim: AnyRobot,
        folder: str | os.PathLike[str],
        source: dict[str, Any],
        rollout: TaskRollout,
        **options: Any,
    ) -> None:
        """`source` names the task and the robot. The options are a `Recorder`'s.

        Keeping an episode may reset `rollout`.
        """
        self._source, self._rollout, layout = source, rollout, Layout(folder)
        if has_task_state(layout, options.get("cameras")):
            self._environment_names = rollout.environment_names
        self.next_attempt = _attempts_in(layout)
        """The number of the first attempt that earlier runs on this folder have not made."""
        super().__init__(sim, folder, "A task", **options)
        self._stored = unpack_scene(read_scene(layout.scene(self._header["scene"])))

    def prepare(self, attempt: int) -> None:
        """Say that the simulator now has the episode to which the rollout was reset."""
        rollout = self._rollout
        if builds_scenes(rollout.task):
            self._header["scene"], files, edits = own_scene(rollout.simulation)
            self._writer.add_scene_files(files)
        else:
            edits = ModelEdits.between(self._stored, rollout.simulation.model)
        self._header |= {"edits": edits.fields, "seed": rollout.draws.seed, "attempt": attempt}
        self.instruction = rollout.instruction

    def _add(
        self,
        header: dict[str, Any],
        log: Log,
        success: bool,
        models: dict[str, tuple[str, ModelEdits]],
    ) -> None:
        if self._environment_names:
            log.frames[ENVIRONMENT] = _task_states(self._rollout, header["seed"], log)
        super()._add(header, log, success, models)


def _task_states(rollout: TaskRollout, seed: int, log: Log) -> NDArray[Any]:
    """Show the task every logged frame. While the person drove, it may have skipped some."""
    rollout.reset(seed)
    rollout.simulation.set_state(log.first_state)
    model, data, states = rollout.stage.model, rollout.stage.data, []
    for frame, time in enumerate(log.frames["time"]):
        data.time = time.item()
        for name in ("qvel", *POSE_FIELDS):
            getattr(data, name).flat = log.frames[name][frame]
        mujoco.mj_forward(model, data)
        if frame:
            rollout.end_step()
        states.append(rollout.states()[1])
    return np.array(states)


def _attempts_in(layout: Layout) -> int:
    count = layout.read_info()["total_episodes"] if layout.info.exists() else 0
    logs = [*([layout.log(count - 1)] if count else []), *layout.pending_logs()]
    attempt = Episode.read(logs[-1]).attempt if logs else None
    return 0 if attempt is None else attempt + 1

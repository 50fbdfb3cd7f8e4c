"""Recording episodes of a task, each of which has a model and a seed of its own."""

import os
from typing import Any

from robot_sim.clients.client import AnyRobot
from robot_sim.core.archive import unpack_scene
from robot_sim.core.model_edits import ModelEdits
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.recorder import Recorder
from robot_sim.datasets.scenes import own_scene, read_scene
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.task import builds_scenes


class TaskRecorder(Recorder):
    def __init__(
        self, sim: AnyRobot, folder: str | os.PathLike[str], source: dict[str, Any], **options: Any
    ) -> None:
        """`source` names the task and the robot. The options are a `Recorder`'s."""
        self._source, layout = source, Layout(folder)
        self.next_attempt = _attempts_in(layout)
        """The number of the first episode that an earlier run on this folder has not passed."""
        super().__init__(sim, folder, "A task", **options)
        self._stored = unpack_scene(read_scene(layout.scene(self._header["scene"])))

    def prepare(self, rollout: TaskRollout, attempt: int) -> None:
        """Say that the simulator now has the episode to which `rollout` was reset."""
        if builds_scenes(rollout.task):
            self._header["scene"], files, edits = own_scene(rollout.simulation)
            self._writer.add_scene_files(files)
        else:
            edits = ModelEdits.between(self._stored, rollout.simulation.model)
        self._header |= {"edits": edits.fields, "seed": rollout.draws.seed, "attempt": attempt}
        self.instruction = rollout.instruction


def _attempts_in(layout: Layout) -> int:
    count = layout.read_info()["total_episodes"] if layout.info.exists() else 0
    logs = [*([layout.log(count - 1)] if count else []), *layout.pending_logs()]
    attempt = Episode.read(logs[-1]).attempt if logs else None
    return 0 if attempt is None else attempt + 1

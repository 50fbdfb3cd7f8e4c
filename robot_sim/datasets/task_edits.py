"""Noticing that a task is no longer the one that a dataset was collected from."""

import mujoco
import numpy as np

from robot_sim.core.archive import content_name
from robot_sim.datasets.episode import FORMAT, Episode, storable_text
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.old_tasks import OTHER_START, change_but_for_the_robot
from robot_sim.errors import DatasetError
from robot_sim.tasks.rollout import TaskRollout


def refuse_an_edited_task(
    rollout: TaskRollout, archive: bytes, layout: Layout, last: Episode
) -> None:
    """Refuse a task, whose scene is `archive`, if it would not have begun the episode `last`."""
    if last.format == FORMAT:
        change = _change(rollout, archive, last)
    else:
        change = change_but_for_the_robot(rollout, archive, layout, last)
    if change:
        raise DatasetError(
            f"{layout.root} was made before the task was edited: {change}. Undo the edit to resume "
            "it, or choose another folder."
        )


def _change(rollout: TaskRollout, archive: bytes, last: Episode) -> str | None:
    if content_name(archive) != last.scene:
        return "its scene or robot is not the same"
    if last.seed is None or last.mujoco_version != mujoco.__version__:
        return None
    rollout.reset(last.seed)
    data, frames = rollout.simulation.world.data, last.log.frames
    is_same = storable_text(rollout.instruction) == last.instruction and all(
        np.allclose(getattr(data, name).ravel(), frames[name][0], atol=1e-4)
        for name in ("qpos", "mocap_pos", "mocap_quat")
    )
    return None if is_same else OTHER_START

"""Noticing that a task is no longer the one that a dataset was collected from."""

import mujoco
import numpy as np

from robot_sim.core.archive import content_name
from robot_sim.datasets.episode import FORMAT, Episode, storable_text
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.old_tasks import OTHER_START, change_since_old_episode
from robot_sim.datasets.scenes import own_scene
from robot_sim.errors import DatasetError
from robot_sim.tasks.rollout import TaskRollout

_OTHER_SCENE = "its scene or robot is not the same"


def refuse_an_edited_task(
    rollout: TaskRollout, archive: bytes | None, layout: Layout, last: Episode
) -> None:
    """Refuse a task, if it would not have begun the episode `last`.

    `archive` is its scene, or None if it builds one for each episode.
    """
    if last.format == FORMAT or archive is None:
        change = _change(rollout, archive, last)
    else:
        change = change_since_old_episode(rollout, archive, layout, last)
    if change:
        raise DatasetError(
            f"{layout.root} was made before the task was edited: {change}. Undo the edit to resume "
            "it, or choose another folder."
        )


def _change(rollout: TaskRollout, archive: bytes | None, last: Episode) -> str | None:
    if archive is not None and content_name(archive) != last.scene:
        return _OTHER_SCENE
    if last.seed is None or last.mujoco_version != mujoco.__version__:
        return None
    rollout.reset(last.seed)
    if archive is None and own_scene(rollout.simulation)[0] != last.scene:
        return _OTHER_SCENE
    data, frames = rollout.simulation.world.data, last.log.frames
    is_same = storable_text(rollout.instruction) == last.instruction and all(
        np.allclose(getattr(data, name).ravel(), frames[name][0], atol=1e-4)
        for name in ("qpos", "mocap_pos", "mocap_quat")
    )
    return None if is_same else OTHER_START

"""The numeric columns of an episode's rows."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from robot_sim.datasets.episode import Episode
from robot_sim.datasets.format_1 import ROLL, has_mirrored_roll
from robot_sim.datasets.spec import ENVIRONMENT, MEASURED_LEAD, DatasetSpec

Columns = dict[str, NDArray[Any]]


def logged_columns(episode: Episode, spec: DatasetSpec) -> Columns:
    """Return the state, action and sensors as the episode's own model counts them."""
    states, count = episode.log.frames["state"].astype(np.float32), len(episode)
    if spec.actions == "measured":
        actions = states[np.minimum(np.arange(count) + MEASURED_LEAD, count)]
    else:
        actions = episode.actions.copy()
    keys = [*[ENVIRONMENT] * bool(spec.environment_names), *(each.key for each in spec.sensors)]
    others = {key: episode.log.frames[key][:count].astype(np.float32) for key in keys}
    return {"observation.state": states[:count], "action": actions, **others}


def robot_columns(episode: Episode, spec: DatasetSpec) -> Columns:
    """Return the state and the action as today's robot, or the dataset's layout, counts them."""
    columns = logged_columns(episode, spec)
    if has_mirrored_roll(episode, spec):
        roll = spec.state_names.index(ROLL)
        for values in (columns["observation.state"], columns["action"]):
            values[:, roll] = 0 - values[:, roll]  # a bare minus would store -0.0
    for name, factor, offset in spec.convention.rescaled if spec.convention else ():
        for key in ("observation.state", "action"):
            values = columns[key][:, spec.state_names.index(name)]
            values[:] = values * np.float32(factor) + np.float32(offset)
    return columns


def to_arrow(values: NDArray[Any]) -> pa.Array:
    if values.size == len(values):  # LeRobot reads the shape [1] as a number, and fails on a list
        return pa.array(values.ravel())
    return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def from_arrow(table: pa.Table) -> Columns:
    """Return each column as (rows, width)."""
    columns = {}
    for name in table.column_names:
        column = table[name].combine_chunks()
        flat = column.flatten() if pa.types.is_fixed_size_list(column.type) else column
        columns[name] = flat.to_numpy(zero_copy_only=False).reshape(len(table), -1)
    return columns

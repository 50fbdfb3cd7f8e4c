"""Contacts of sleeping bodies, which MuJoCo does not compute."""

import mujoco
import numpy as np

from robot_sim.core.state import load_physics_state, physics_state_of


class AwakeCopy:
    """A copy of a data that is being stepped, in which every body is awake."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        self._model, self._data = model, data
        self._copy: mujoco.MjData | None = None
        self._resting: tuple[bytes, list[list[int]]] = b"", []

    def with_all_contacts(self) -> mujoco.MjData:
        """Return the data itself if nothing sleeps in it, and otherwise the copy, up to date."""
        model, data = self._model, self._data
        if data.ntree_awake == model.ntree:
            return data
        self._copy = self._copy or mujoco.MjData(model)
        load_physics_state(model, self._copy, physics_state_of(model, data))
        mujoco.mj_forward(model, self._copy)
        return self._copy

    def resting_pairs(self) -> list[list[int]]:
        """Return the geoms of each contact that the data lacks because no side of it is awake."""
        model, data = self._model, self._data
        if data.ntree_awake == model.ntree:
            return []
        is_awake = data.body_awake == int(mujoco.mjtSleepState.mjS_AWAKE)
        is_awake &= (model.body_treeid >= 0) | (model.body_mocapid[model.body_rootid] >= 0)
        # They change only when something falls asleep or wakes.
        if (key := np.where(is_awake[:, None], 0, data.xpos).tobytes()) != self._resting[0]:
            contact = self.with_all_contacts().contact
            pairs = contact.geom[(contact.exclude == 0) & (contact.geom >= 0).all(axis=1)]
            self._resting = key, pairs[~is_awake[model.geom_bodyid[pairs]].any(axis=1)].tolist()
        return self._resting[1]

"""The paths that a part of the model takes in a planner's samples."""

from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.core.parts import Parts, names_of
from robot_sim.core.rollout import Batch, Floats
from robot_sim.errors import UnknownNameError

_MAX_POINTS = 25


class Samples(NamedTuple):
    """The rollouts of one update, which all begin at the same state."""

    model: mujoco.MjModel
    batch: Batch
    costs: Floats

    def paths(self, name: str, count: int) -> Floats:
        model, batch, parts = self.model, self.batch, Parts(self.model, "")
        data = mujoco.MjData(model)
        if (index := parts.get("site", name)) is not None:
            place = data.site_xpos[index]
        elif (index := parts.get("body", name)) is not None:
            place = data.xpos[index]
        else:
            known = [*names_of(model, "site"), *names_of(model, "body")]
            raise UnknownNameError.among("site or body", name, known)
        mujoco.mj_setState(model, data, batch.held, batch.held_spec)

        kept = np.flatnonzero(np.isfinite(self.costs))
        cheapest = kept[np.argsort(self.costs[kept], kind="stable")[:count]]
        length = batch.state.shape[1]
        steps = np.linspace(0, length, min(length + 1, _MAX_POINTS)).round().astype(int)
        paths = np.empty((len(cheapest), len(steps), 3))
        for path, sample in zip(paths, cheapest, strict=True):
            for point, step in zip(path, steps, strict=True):
                state = batch.state[sample, step - 1] if step else batch.initial_state[0]
                data.qpos = state[1 : 1 + model.nq]
                mujoco.mj_kinematics(model, data)
                point[:] = place
        return paths

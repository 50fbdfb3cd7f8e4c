"""The frames at which loads act: a site's, or a body's wherever no site has the name."""

from typing import Any, NamedTuple

import mujoco
import numpy as np

from robot_sim.core.parts import Parts
from robot_sim.core.plant import AnyModel, native, native_data
from robot_sim.runtime.kernels.layout import Array


class Frame(NamedTuple):
    """Each is in the world."""

    position: Array
    axes: Array
    velocity: Array


def frame_index(model: mujoco.MjModel, name: object) -> int:
    """Return the frame's place in the model's sites, followed by its bodies."""
    parts = Parts(model, "")
    if parts.get("site", name) is None and (body := parts.get("body", name)) is not None:
        return int(model.nsite) + body
    return parts.id("site", name)


def frame_of(mj_model: AnyModel, mj_data: Any, name: object) -> Frame:
    model, data = native(mj_model), native_data(mj_data)
    index, motion = frame_index(model, name), np.empty(6)
    kind, positions, axes = mujoco.mjtObj.mjOBJ_SITE, data.site_xpos, data.site_xmat
    if index >= model.nsite:
        index -= model.nsite
        kind, positions, axes = mujoco.mjtObj.mjOBJ_XBODY, data.xpos, data.xmat
    mujoco.mj_objectVelocity(model, data, kind, index, motion, 0)
    return Frame(positions[index], axes[index].reshape(3, 3), motion[3:])

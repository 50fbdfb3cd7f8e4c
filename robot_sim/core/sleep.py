"""MuJoCo's sleeping of resting bodies, made exact and kept out of the answers to queries.

A sleeping tree keeps in `MjData` all that was derived from its pose, and MuJoCo's state holds none
of that. But it follows from the pose, so computing it with everything awake, and then marking the
same trees as asleep, gives the same bits.
"""

import ctypes
import functools
from collections.abc import Callable, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.engine import address_of, address_of_symbol

SLEEP = int(mujoco.mjtEnableBit.mjENBL_SLEEP)

AWAKE = -(1 + mujoco.mjMINAWAKE)  # a tree counts up from here while it is at rest
_MAY_SLEEP = (
    int(mujoco.mjtSleepPolicy.mjSLEEP_ALLOWED),
    int(mujoco.mjtSleepPolicy.mjSLEEP_INIT),
)


def is_safe(model: mujoco.MjModel) -> bool:
    """Return whether sleeping would only save time. MuJoCo wakes nothing for an actuator."""
    return not (
        model.opt.integrator == mujoco.mjtIntegrator.mjINT_RK4
        or (model.eq_type == mujoco.mjtEq.mjEQ_TENDON).any()
        or np.isin(model.tree_sleep_policy[_driven_trees(model)], _MAY_SLEEP).any()
    )


def wake_all(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Have MuJoCo compute everything again, also the fixed bodies, which it otherwise does once."""
    if model.opt.enableflags & SLEEP:
        data.tree_asleep[:] = AWAKE
        _update()(address_of(model), address_of(data))
        data.body_awake[:] = int(mujoco.mjtSleepState.mjS_AWAKE)


def sleep_state(model: mujoco.MjModel, data: mujoco.MjData) -> list[int] | None:
    """Return what `restore_sleep` takes, or None if nothing in this model ever sleeps."""
    return data.tree_asleep.tolist() if model.opt.enableflags & SLEEP else None


def restore_sleep(model: mujoco.MjModel, data: mujoco.MjData, state: Sequence[int]) -> None:
    """Put trees back to sleep, after `wake_all` and `mj_forward` at the pose that they had."""
    if model.opt.enableflags & SLEEP:
        data.tree_asleep[:] = state
        _update()(address_of(model), address_of(data))
        resting = data.tree_asleep[model.dof_treeid] >= 0
        data.qacc[resting] = data.qacc_smooth[resting] = 0  # the warm start goes on copying these


def _driven_trees(model: mujoco.MjModel) -> NDArray[np.int_]:
    if not model.nu or not np.isin(model.tree_sleep_policy, _MAY_SLEEP).any():
        return np.zeros(0, int)
    wake_all(model, data := mujoco.MjData(model))
    mujoco.mj_fwdPosition(model, data)
    return np.asarray(model.dof_treeid[data.moment_colind[: data.moment_rownnz.sum()]])


@functools.cache
def _update() -> Callable[[int, int], None]:
    signature = ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    return signature(address_of_symbol("mj_updateSleep"))

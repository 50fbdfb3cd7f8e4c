"""Loading the kernels, which takes numba, only when they are needed."""

import functools
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from robot_sim.callbacks import empty_model
from robot_sim.kernels.routines import Routine
from robot_sim.runtime.kernels.layout import LOAD, Array

_compiled: list[Callable[..., Any]] = []


def bind_loads(
    model: mujoco.MjModel, data: mujoco.MjData, loads: Array, wrenches: Array
) -> Callable[[bool], int]:
    """Return `evaluate_loads`, lacking only its last argument."""
    frames = data.site_xpos, data.site_xmat, data.xpos, data.xmat
    poses = *frames, data.xipos, data.cvel, data.subtree_com
    arrays = wrenches, *poses, model.body_rootid, data.xfrc_applied
    fixed = loads, *(array.reshape(-1) for array in arrays)
    # numba's choice of a version by the types of the arguments takes longer than the kernel.
    if not _compiled:
        import numba

        from robot_sim.runtime.kernels.forces import evaluate_loads

        kernel: Any = evaluate_loads
        _compiled.append(kernel.compile(tuple(map(numba.typeof, (*fixed, True)))))
    return functools.partial(_compiled[0], *fixed)


def signal_routine() -> Routine:
    from robot_sim.runtime.kernels.signals import sample_signals

    return sample_signals


@functools.cache
def warm_up() -> None:
    """Load the kernels, or compile them, which is too slow to do under a running world's lock."""
    model = empty_model()
    bind_loads(model, mujoco.MjData(model), np.empty(0, LOAD), np.empty(0))
    _ = signal_routine().address

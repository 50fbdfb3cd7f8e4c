"""The kernels, tied to the arrays of one model and its data."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import mujoco
import numpy as np

from robot_sim.callbacks import empty_model
from robot_sim.runtime.kernels.layout import (
    DATA_SOURCES,
    LOAD,
    MODEL_SOURCES,
    ORBIT_SOURCES,
    SIGNAL,
    Array,
)

_NO_ORBIT = (np.empty(0),) * len(ORBIT_SOURCES)


def bind_loads(
    model: mujoco.MjModel, data: mujoco.MjData, loads: Array, wrenches: Array
) -> Callable[[bool], int]:
    """Return `evaluate_loads`, lacking only its last argument."""
    from robot_sim.runtime.kernels.forces import evaluate_loads

    frames = data.site_xpos, data.site_xmat, data.xpos, data.xmat
    poses = *frames, data.xipos, data.cvel, data.subtree_com
    arrays = _flat(wrenches, *poses, model.body_rootid, data.xfrc_applied)
    return _bind(evaluate_loads, (loads, *arrays), (True,))


def bind_signals(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    signals: Array,
    wrenches: Array,
    orbit: Sequence[Array] = (),
) -> Callable[[Array, int, bool], None]:
    """Return `sample_signals`, lacking only its last three arguments."""
    from robot_sim.runtime.kernels.signals import Bodies, sample_signals

    sources = _flat(
        *(getattr(data, name) for name in DATA_SOURCES),
        *(getattr(model, name) for name in MODEL_SOURCES),
        wrenches,
        *(orbit or _NO_ORBIT),
    )
    motion = data.xquat, data.ximat, data.cvel, data.cacc, data.subtree_com
    constants = model.body_rootid, model.body_mass, model.body_inertia, model.opt.gravity
    bodies = Bodies(*_flat(*motion, *constants))
    return _bind(sample_signals, (signals, sources, bodies), (np.empty(0), 0, True))


@functools.cache
def warm_up() -> None:
    """Load the kernels, or compile them, which is too slow to do under a running world's lock."""
    model = empty_model()
    data = mujoco.MjData(model)
    bind_loads(model, data, np.empty(0, LOAD), np.empty(0))
    bind_signals(model, data, np.empty(0, SIGNAL), np.empty(0))


_compiled: dict[Any, Callable[..., Any]] = {}


def _bind(kernel: Any, fixed: tuple[Any, ...], examples: tuple[Any, ...]) -> Callable[..., Any]:
    """Skip numba's choice of a version by argument types, which takes longer than the kernels.

    Nothing checks the types after that, so each kernel is bound in one place only.
    """
    if kernel not in _compiled:
        import numba

        _compiled[kernel] = kernel.compile(tuple(map(numba.typeof, fixed + examples)))
    return functools.partial(_compiled[kernel], *fixed)


def _flat(*arrays: Array) -> tuple[Array, ...]:
    return tuple(array.reshape(-1) for array in arrays)

"""The public face of the rollout: its arguments, checked and broadcast."""

import warnings

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.checks import numbers
from robot_sim.core.plant import CTRL, Plant
from robot_sim.core.rollout import Batch, roll_out
from robot_sim.errors import InvalidValueError
from robot_sim.orbit.data import MjoData
from robot_sim.orbit.model import MjoModel
from robot_sim.orbit.state import (
    check_output,
    input_bits,
    mjo_control_size,
    mjo_state_size,
)
from robot_sim.orbit.views import Floats


def rollout(
    model: MjoModel | mujoco.MjModel,
    data: MjoData | mujoco.MjData,
    initial_state: ArrayLike | None = None,
    control: ArrayLike | None = None,
    *,
    control_spec: int = CTRL,
    nstep: int | None = None,
    initial_warmstart: ArrayLike | None = None,
    state: Floats | None = None,
    sensordata: Floats | None = None,
    nthread: int | None = None,
) -> tuple[Floats, Floats]:
    """Simulate B open-loop trajectories of T steps each.

    Missing leading axes, and a B or T of 1, are broadcast. A rollout that cannot continue repeats
    its last good row, and a single `RuntimeWarning` reports all of those.

    Args:
        model: An orbital or a plain model.
        data: Its data, which is left at the end of the last rollout.
        initial_state: (B, nstate). The default is the state of `data`.
        control: (B, T, ncontrol), or zeros by default. Other inputs have the model's defaults.
        control_spec: Which of MuJoCo's inputs a control begins with, as `mujoco.mjtState` bits.
        nstep: T, if no array gives it.
        initial_warmstart: (B, nv), the solver's first guess, or zeros by default.
        state: A (B, T, nstate) array to fill, instead of a new one.
        sensordata: A (B, T, nsensordata) array to fill, instead of a new one.
        nthread: The number of threads, by default one. The result does not depend on it.

    Returns:
        The (B, T, nstate) states after each step, and the (B, T, nsensordata) readings before it.

    Raises:
        InvalidValueError: The shapes do not fit the model, or each other.
    """
    plant, bits = Plant.of(model, data), input_bits(control_spec)
    threads = 1 if nthread is None else checks.whole(nthread, "nthread", 1)
    state_size, control_size = mjo_state_size(model), mjo_control_size(model, bits)
    if initial_state is None:
        initial_state = plant.state()
    if control is None:
        # Zeros would switch off equalities and move mocap bodies, so MuJoCo's part is left out.
        control, bits = np.zeros(mjo_control_size(model, 0)), 0
        control_size = len(control)
    if initial_warmstart is None:
        initial_warmstart = np.zeros(plant.model.nv)
    inputs = {
        "initial_state": _input(initial_state, "initial_state", 2, state_size),
        "initial_warmstart": _input(initial_warmstart, "initial_warmstart", 2, plant.model.nv),
        "control": _input(control, "control", 3, control_size),
    }
    widths = {"state": state_size, "sensordata": plant.model.nsensordata}
    outputs = {}
    for name, given in (("state", state), ("sensordata", sensordata)):
        if given is not None:
            check_output(given, name)
            outputs[name] = _shaped(given, name, 3, widths[name])

    count = _common_size("B", {name: len(each) for name, each in (inputs | outputs).items()})
    lengths = {name: each.shape[1] for name, each in (inputs | outputs).items() if each.ndim == 3}
    if nstep is not None:
        lengths["nstep"] = checks.whole(nstep, "nstep", 1)
    steps = _common_size("T", lengths)
    if lengths.get("nstep", steps) != steps:
        raise InvalidValueError(f"nstep is {nstep}, but the arrays have {steps} steps.")
    for name, width in widths.items():
        shape = count, steps, width
        if name not in outputs:
            outputs[name] = np.empty(shape)
        elif outputs[name].shape != shape:
            raise InvalidValueError(f"{name} must have shape {shape}, got {outputs[name].shape}.")

    kept = data.lanes if isinstance(data, MjoData) else []
    lanes = plant.lanes(min(threads, count), kept, own_first=True)
    batch = Batch(**inputs, **outputs, control_spec=bits, held=np.empty(0), held_spec=0)
    if stops := roll_out(batch, lanes):
        first = stops[0]
        warnings.warn(
            f"{len(stops)} of {count} rollouts stopped early, and repeat their last good row. "
            f"Rollout {first.rollout}, at step {first.step}: {first.cause}",
            RuntimeWarning,
            stacklevel=2,
        )
    return outputs["state"], outputs["sensordata"]


def _input(value: ArrayLike, name: str, axes: int, width: int) -> Floats:
    """Return a copy, because the rollout overwrites what may be the source: data or an output."""
    return _shaped(numbers(value, name), name, axes, width).copy()


def _shaped(array: Floats, name: str, axes: int, width: int) -> Floats:
    if not 1 <= array.ndim <= axes or array.shape[-1] != width or 0 in array.shape[:-1]:
        leading = ", ".join("BT"[: axes - 1])
        raise InvalidValueError(f"{name} must have shape ({leading}, {width}), got {array.shape}.")
    return array.reshape((1,) * (axes - array.ndim) + array.shape)


def _common_size(axis: str, sizes: dict[str, int]) -> int:
    if len(set(sizes.values()) - {1}) > 1:
        listed = ", ".join(f"{size} in {name}" for name, size in sizes.items() if size != 1)
        raise InvalidValueError(f"The sizes of axis {axis} must agree or be 1, got {listed}.")
    return max(sizes.values())

"""States and controls as flat vectors, for orbital and plain models alike."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.core.checks import numbers
from robot_sim.core.plant import CTRL, INPUTS, PHYSICS, Plant, control_size, native
from robot_sim.errors import InvalidValueError
from robot_sim.orbit.data import MjoData
from robot_sim.orbit.frames import check_chief
from robot_sim.orbit.model import MjoModel
from robot_sim.orbit.views import Floats


def mjo_state_size(model: MjoModel | mujoco.MjModel) -> int:
    """Return the length of a state.

    It is MuJoCo's full physics state (time, qpos, qvel, act, ...), and then in orbit R_eci, V_eci,
    t, wheel speeds, CMG angles and CMG momenta.
    """
    orbital = model.tables.state_size if isinstance(model, MjoModel) else 0
    return int(mujoco.mj_stateSize(native(model), PHYSICS)) + orbital


def mjo_control_size(model: MjoModel | mujoco.MjModel, control_spec: int = CTRL) -> int:
    """Return the length of a control.

    It is the inputs that the `mujoco.mjtState` bits of `control_spec` select, `ctrl` by default,
    and then in orbit wheel torques, dipoles, thrusts and gimbal rates.
    """
    return control_size(model, input_bits(control_spec))


def mjo_get_state(
    model: MjoModel | mujoco.MjModel, data: MjoData | mujoco.MjData, out: Floats | None = None
) -> Floats:
    """Return the state as a vector, whose layout `mjo_state_size` describes.

    Args:
        model: An orbital or a plain model.
        data: Its data.
        out: A C-contiguous float64 array of shape (nstate,), to fill and return.
    """
    state = Plant.of(model, data).state()
    if out is None:
        return state
    check_output(out, "out")
    if out.shape != state.shape:
        raise InvalidValueError(f"out must have shape {state.shape}, got {out.shape}.")
    out[:] = state
    return out


def mjo_set_state(
    model: MjoModel | mujoco.MjModel, data: MjoData | mujoco.MjData, state: ArrayLike
) -> None:
    """Put an (nstate,) state into `data`. Call `mjo_forward` to update the poses and sensors."""
    plant, values, size = Plant.of(model, data), numbers(state, "state"), mjo_state_size(model)
    if values.shape != (size,):
        raise InvalidValueError(f"state must have shape {(size,)}, got {values.shape}.")
    physics, orbital = np.split(values.copy(), [mujoco.mj_stateSize(plant.model, PHYSICS)])
    if isinstance(data, MjoData):
        check_chief(orbital[:7], data.component.tables.description.central_body)
        data.component.state[:] = orbital
    mujoco.mj_setState(plant.model, plant.data, physics, PHYSICS)


def input_bits(control_spec: object) -> int:
    if isinstance(control_spec, mujoco.mjtState):
        control_spec = int(control_spec)
    if (bits := checks.whole(control_spec, "control_spec")) & ~INPUTS:
        raise InvalidValueError(
            f"control_spec may only have the bits of mjSTATE_USER ({INPUTS}), got {bits}."
        )
    return bits


def check_output(array: object, name: str) -> None:
    if not (isinstance(array, np.ndarray) and array.dtype == np.float64 and array.flags.carray):
        raise InvalidValueError(f"{name} must be a writable, C-contiguous array of float64.")

"""States and controls as flat vectors, for orbital and plain models alike."""

from typing import TYPE_CHECKING, NamedTuple

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.orbit.data import MjoData, orbit_of
from robot_sim.orbit.frames import check_chief
from robot_sim.orbit.model import MjoModel
from robot_sim.orbit.views import Floats, numbers

if TYPE_CHECKING:
    from robot_sim.core.rollout import Lane
    from robot_sim.orbit.component import Orbit

CTRL = int(mujoco.mjtState.mjSTATE_CTRL)
INPUTS = int(mujoco.mjtState.mjSTATE_USER)
_PHYSICS = int(mujoco.mjtState.mjSTATE_FULLPHYSICS)


class Plant(NamedTuple):
    """MuJoCo's model and data, and their orbit if they have one."""

    model: mujoco.MjModel
    data: mujoco.MjData
    orbit: "Orbit | None"

    @classmethod
    def of(cls, model: MjoModel | mujoco.MjModel, data: MjoData | mujoco.MjData) -> "Plant":
        if isinstance(model, MjoModel):
            orbit = orbit_of(model, data)
            return cls(model.mj_model, data.mj_data, orbit)
        native(model)
        if not isinstance(data, mujoco.MjData):
            raise InvalidTypeError(
                f"With a mujoco.MjModel, data must be a mujoco.MjData, got {type(data).__name__}."
            )
        # The kernel trusts every size.
        if data.model is not model:
            raise InvalidValueError("This data is of another model. Pass the one in data.model.")
        return cls(model, data, None)

    def lanes(self, count: int, kept: "list[Lane]", *, own_first: bool) -> "list[Lane]":
        """Return lanes from `kept`, which grows as needed. The first may step this very data."""
        from robot_sim.core.rollout import Lane  # which loads numba

        if own_first and not kept:
            kept.append(Lane(*self))
        while len(kept) < count:
            data = mujoco.MjData(self.model)
            kept.append(Lane(self.model, data, self.orbit and self.orbit.twin(data)))
        return kept[:count]

    def read(self, spec: int) -> Floats:
        """Return the parts of MuJoCo's state that the bits of `spec` select."""
        values = np.empty(mujoco.mj_stateSize(self.model, spec))
        mujoco.mj_getState(self.model, self.data, values, spec)
        return values

    def state(self) -> Floats:
        physics = self.read(_PHYSICS)
        return np.append(physics, self.orbit.state) if self.orbit else physics


def native(model: MjoModel | mujoco.MjModel) -> mujoco.MjModel:
    if isinstance(model, MjoModel):
        return model.mj_model
    if not isinstance(model, mujoco.MjModel):
        raise InvalidTypeError(
            f"model must be an MjoModel or a mujoco.MjModel, got {type(model).__name__}."
        )
    return model


def mjo_state_size(model: MjoModel | mujoco.MjModel) -> int:
    """Return the length of a state.

    It is MuJoCo's full physics state (time, qpos, qvel, act, ...), and then in orbit R_eci, V_eci,
    t, wheel speeds, CMG angles and CMG momenta.
    """
    orbital = model.tables.state_size if isinstance(model, MjoModel) else 0
    return int(mujoco.mj_stateSize(native(model), _PHYSICS)) + orbital


def mjo_control_size(model: MjoModel | mujoco.MjModel, control_spec: int = CTRL) -> int:
    """Return the length of a control.

    It is the inputs that the `mujoco.mjtState` bits of `control_spec` select, `ctrl` by default,
    and then in orbit wheel torques, dipoles, thrusts and gimbal rates.
    """
    orbital = sum(model.tables.command_counts) if isinstance(model, MjoModel) else 0
    return int(mujoco.mj_stateSize(native(model), input_bits(control_spec))) + orbital


def mjo_get_state(
    model: MjoModel | mujoco.MjModel, data: MjoData | mujoco.MjData, out: Floats | None = None
) -> Floats:
    """Return the (nstate,) state, in `out` if that is given."""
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
    """Put an (nstate,) state into `data`. Call `mjo_forward` to update what follows from it."""
    plant, values, size = Plant.of(model, data), numbers(state, "state"), mjo_state_size(model)
    if values.shape != (size,):
        raise InvalidValueError(f"state must have shape {(size,)}, got {values.shape}.")
    physics, orbital = np.split(values.copy(), [mujoco.mj_stateSize(plant.model, _PHYSICS)])
    if plant.orbit:
        check_chief(orbital[:7], plant.orbit.tables.description.central_body)
        plant.orbit.state[:] = orbital
    mujoco.mj_setState(plant.model, plant.data, physics, _PHYSICS)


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

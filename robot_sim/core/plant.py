"""What rollouts and planners step: a plain MuJoCo model, or one coupled to more dynamics."""

from typing import Any, NamedTuple, Protocol, TypeAlias

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.orbits import require_no_orbit
from robot_sim.core.rollout import Coupling, Lane
from robot_sim.errors import InvalidTypeError, InvalidValueError

CTRL = int(mujoco.mjtState.mjSTATE_CTRL)
INPUTS = int(mujoco.mjtState.mjSTATE_USER)
PHYSICS = int(mujoco.mjtState.mjSTATE_FULLPHYSICS)


class CoupledModel(Protocol):
    """A model with dynamics beyond MuJoCo's, such as an orbit's `MjoModel`."""

    mj_model: mujoco.MjModel

    @property
    def ncommand(self) -> int:
        """The length of its coupling's `commands`."""

    def plant(self, data: Any) -> "Plant":
        """Return the plant of one of its own data, or raise."""


AnyModel: TypeAlias = CoupledModel | mujoco.MjModel


class Plant(NamedTuple):
    """MuJoCo's model and data, and their coupling if they have one."""

    model: mujoco.MjModel
    data: mujoco.MjData
    coupling: Coupling | None

    @classmethod
    def of(cls, model: AnyModel, data: object) -> "Plant":
        if native(model) is not model:
            return model.plant(data)
        if not isinstance(data, mujoco.MjData):
            raise InvalidTypeError(
                f"With a mujoco.MjModel, data must be a mujoco.MjData, got {type(data).__name__}."
            )
        # The kernel trusts every size.
        if data.model is not model:
            raise InvalidValueError("This data is of another model. Pass the one in data.model.")
        return cls(model, data, None)

    def lanes(self, count: int, kept: list[Lane], *, own_first: bool) -> list[Lane]:
        """Return lanes from `kept`, which grows as needed. The first may step this very data."""
        if not kept and self.coupling is None:
            require_no_orbit(self.model)
        if own_first and not kept:
            kept.append(Lane(*self))
        while len(kept) < count:
            data = mujoco.MjData(self.model)
            kept.append(Lane(self.model, data, self.coupling and self.coupling.twin(data)))
        return kept[:count]

    def forward(self) -> None:
        if self.coupling:
            self.coupling.forward()
        else:
            mujoco.mj_forward(self.model, self.data)

    def read(self, spec: int) -> NDArray[np.float64]:
        """Return the parts of MuJoCo's state that the bits of `spec` select."""
        values = np.empty(mujoco.mj_stateSize(self.model, spec))
        mujoco.mj_getState(self.model, self.data, values, spec)
        return values

    def state(self) -> NDArray[np.float64]:
        physics = self.read(PHYSICS)
        return np.append(physics, self.coupling.state) if self.coupling else physics


def native(model: AnyModel) -> mujoco.MjModel:
    if hasattr(type(model), "plant"):
        return model.mj_model
    if not isinstance(model, mujoco.MjModel):
        raise InvalidTypeError(
            f"model must be an MjoModel or a mujoco.MjModel, got {type(model).__name__}."
        )
    return model


def native_data(data: Any) -> mujoco.MjData:
    return getattr(data, "mj_data", data)


def control_spec_of(model: AnyModel) -> int:
    """Return which of MuJoCo's inputs a planner sets: `ctrl`, unless controllers write that."""
    return int(getattr(model, "control_spec", CTRL))


def control_size(model: AnyModel, spec: int = CTRL) -> int:
    """Return the length of the inputs that the bits of `spec` select, and of the commands."""
    own = native(model)
    return int(mujoco.mj_stateSize(own, spec)) + (0 if own is model else model.ncommand)

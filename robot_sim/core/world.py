"""The world: MuJoCo's model and data, stepped with ordered components."""

import copy
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.lock import FairLock
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnstablePhysicsError

_INTEGRATION = mujoco.mjtState.mjSTATE_INTEGRATION
_DIVERGENCE = slice(
    int(mujoco.mjtWarning.mjWARN_BADQPOS), int(mujoco.mjtWarning.mjWARN_BADQACC) + 1
)
_MOST_UNCHECKED_STEPS = 10
_STATE_FORMAT = 1


class Component(Protocol):
    """Something that acts on the world as it steps, such as a controller."""

    @property
    def period(self) -> int:
        """Physics steps between updates."""

    def update(self, data: mujoco.MjData) -> None:
        """Act on `data`, right after a physics step.

        Acting after a step, not before, is what makes snapshots exact: whatever MuJoCo derives
        has been recomputed by the time that a restored component first looks at it.
        """

    def reset(self, data: mujoco.MjData) -> None:
        """Start afresh from the pose in `data`."""

    def get_state(self) -> Any:
        """Return all that `update` remembers, in built-in types."""

    def set_state(self, state: Any) -> None:
        """Take back what `get_state` returned."""


class Load(Protocol):
    """A source of external force, such as a spring or a drag of the mouse."""

    def add_forces(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Add to `data.xfrc_applied` and `data.qfrc_applied`, for the next step only.

        The poses and velocities of bodies in `data` are those of its `qpos` and `qvel`. A load
        that remembers anything is also a component, so that snapshots hold it.
        """


@dataclass(frozen=True, eq=False)
class WorldState:
    """An exact snapshot. It pickles, and restores in any world of the same model."""

    time: float
    """Simulated seconds."""
    _fields: dict[str, Any] = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WorldState) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(self._fields["physics"])


class World:
    """Owns a model and its data, and steps them deterministically.

    It knows no clock, process or window. Threads that share one hold `lock` around every use.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        components: Sequence[Component] = (),
        data: mujoco.MjData | None = None,
    ) -> None:
        """Start from the model's initial state, or carry on from the caller's `data` as it is."""
        # MuJoCo's own answer to divergence is to start over without a word.
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)
        self.model = model
        self.data = mujoco.MjData(model) if data is None else data
        self.components = list(components)
        self.loads: list[Load] = []
        """Their forces add up, on top of those that the user has put into `data`."""
        self.lock = FairLock()
        self.step_count = 0
        self.fault: str | None = None
        """Why the physics diverged, if it has."""
        self._owed_steps = 0.0
        self._divergences = self.data.warning.number[_DIVERGENCE]
        self._no_divergences = bytes(self._divergences.nbytes)
        if data is None:
            self.reset()

    def reset(self, keyframe: int | None = None) -> None:
        """Return to the model's initial state, or to the keyframe of that index."""
        if keyframe is None:
            mujoco.mj_resetData(self.model, self.data)
        else:
            mujoco.mj_resetDataKeyframe(self.model, self.data, keyframe)
        self.step_count, self._owed_steps, self.fault = 0, 0.0, None
        mujoco.mj_forward(self.model, self.data)
        for component in self.components:
            component.reset(self.data)

    def step(self, steps: int = 1) -> None:
        """Take physics steps. How a run is cut into calls never changes its result."""
        self.raise_if_unstable()
        model, data, components = self.model, self.data, self.components
        end = self.step_count + steps
        while self.step_count < end:
            run = min(end - self.step_count, _MOST_UNCHECKED_STEPS)
            for component in components:
                run = min(run, component.period - self.step_count % component.period)
            try:
                if self.loads:
                    self._step_loaded(run)
                else:
                    mujoco.mj_step(model, data, run)
            except mujoco.FatalError as error:
                self._fail(str(error))
            if self._divergences.tobytes() != self._no_divergences:
                self._fail(self._describe_divergence())
            self.step_count += run
            for component in components:
                if self.step_count % component.period == 0:
                    component.update(data)

    def steps_for(self, seconds: float) -> int:
        """Return the steps that `seconds` are worth, carrying the remainder to the next call."""
        exact = seconds / self.model.opt.timestep + self._owed_steps
        steps = max(round(exact), 0)
        self._owed_steps = exact - steps if abs(exact - steps) > 1e-6 else 0.0
        return steps

    def raise_if_unstable(self) -> None:
        if self.fault:
            raise UnstablePhysicsError(self.fault)

    def physics_state(self) -> NDArray[np.float64]:
        """Return MuJoCo's integration state, for `load_physics_state`."""
        state = np.empty(mujoco.mj_stateSize(self.model, _INTEGRATION))
        mujoco.mj_getState(self.model, self.data, state, _INTEGRATION)
        return state

    def get_state(self) -> WorldState:
        """Return a snapshot of the physics and of every component."""
        self.raise_if_unstable()
        fields = {
            "format": _STATE_FORMAT,
            "model": self._fingerprint(),
            "physics": self.physics_state().astype("<f8").tobytes(),
            "step_count": self.step_count,
            "owed_steps": self._owed_steps,
            "components": [copy.deepcopy(each.get_state()) for each in self.components],
        }
        return WorldState(self.data.time, fields)

    def set_state(self, state: WorldState) -> None:
        """Restore a snapshot, so that what follows has the same bits as it had before."""
        if not isinstance(state, WorldState):
            raise InvalidTypeError(f"state must come from get_state(), got {type(state).__name__}.")
        fields = state._fields
        if fields["format"] > _STATE_FORMAT:
            raise InvalidValueError("This state is from a newer robot_sim. Upgrade to restore it.")
        if fields["model"] != self._fingerprint():
            raise InvalidValueError(
                "This state is of another model. Restore it with the scene and tool that made it."
            )
        mujoco.mj_resetData(self.model, self.data)
        physics = np.frombuffer(fields["physics"], "<f8").astype(float)
        load_physics_state(self.model, self.data, physics)
        self.step_count, self._owed_steps = fields["step_count"], fields["owed_steps"]
        self.fault = None
        for component, saved in zip(self.components, fields["components"], strict=True):
            component.set_state(copy.deepcopy(saved))
        mujoco.mj_forward(self.model, self.data)

    def _step_loaded(self, steps: int) -> None:
        model, data = self.model, self.data
        own_wrenches, own_joint_forces = data.xfrc_applied.copy(), data.qfrc_applied.copy()
        for _ in range(steps):
            # What the last step left is one step old, and differs from what a restore leaves.
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            mujoco.mj_comVel(model, data)
            try:
                for load in self.loads:
                    load.add_forces(model, data)
                mujoco.mj_step(model, data)
            finally:
                data.xfrc_applied, data.qfrc_applied = own_wrenches, own_joint_forces

    def _fingerprint(self) -> str:
        """Identify what a state's numbers mean. Looks and masses may differ; joints may not."""
        model = self.model
        joints = [(model.joint(i).name, int(model.jnt_type[i])) for i in range(model.njnt)]
        layout = (joints, model.nbody, model.nu, model.na, model.nmocap, model.neq)
        return hashlib.sha256(repr(layout).encode()).hexdigest()[:16]

    def _describe_divergence(self) -> str:
        kind = _DIVERGENCE.start + int(np.flatnonzero(self._divergences)[0])
        index = int(self.data.warning.lastinfo[kind])
        if kind == int(mujoco.mjtWarning.mjWARN_BADQPOS):
            joint = int(np.searchsorted(self.model.jnt_qposadr, index, side="right")) - 1
        else:
            joint = self.model.dof_jntid[index]
        body = self.model.body(self.model.jnt_bodyid[joint])
        return f"the motion of body {body.name or body.id!r} is huge or not a number"

    def _fail(self, cause: str) -> None:
        self.fault = (
            f"The physics became unstable near t = {self.data.time:.3f} s: {cause}. Look for "
            "overlapping bodies, tiny masses or stiff springs, or lower the timestep; then reset "
            "or restore a state."
        )
        raise UnstablePhysicsError(self.fault) from None


def load_physics_state(
    model: mujoco.MjModel, data: mujoco.MjData, state: NDArray[np.float64]
) -> None:
    """Put a `World.physics_state()` into `data`, without computing anything from it."""
    mujoco.mj_setState(model, data, state, _INTEGRATION)

"""The world: MuJoCo's model and data, stepped with ordered components."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Mapping

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.checks import require_timestep
from robot_sim.core.component_state import (
    require_components,
    restore_components,
    restore_loads,
    save_components,
    save_loads,
)
from robot_sim.core.components import NEVER, Component, Controller, Load
from robot_sim.core.lock import FairLock
from robot_sim.core.observers import Observers
from robot_sim.core.orbits import WorldCoupling, require_no_orbit
from robot_sim.core.sleep import restore_sleep, sleep_state
from robot_sim.core.state import (
    FORMAT,
    damaged_state,
    fields_of,
    from_format_1,
    load_physics_state,
    physics_of,
    physics_state_of,
    require_intact,
)
from robot_sim.core.state import WorldState as WorldState  # old pickles look for it here
from robot_sim.core.state_layout import by_dof, layout_of, transfer
from robot_sim.core.stepper import DIVERGENCE, Stepper
from robot_sim.errors import UnstablePhysicsError

_MAX_UNCHECKED_STEPS = 10
_MAX_COMPILED_STEPS = 60  # Python notices Ctrl-C only between runs


class World:
    """Owns a model and its data, and steps them deterministically.

    It knows no clock, process or window. Threads that share one hold `lock` around every use.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        components: Mapping[str, Component] | None = None,
        data: mujoco.MjData | None = None,
    ) -> None:
        """Start from the model's initial state, or carry on from the caller's `data` as it is."""
        self._adopt(model, data)
        self.components = dict(components or {})
        """They act in this order. A saved state keeps each one's memory under its name."""
        self.start: WorldState | None = None
        """The initial state, which supplies the parts that a restored state lacks."""
        self.loads: list[Load] = []
        """Their forces add up, on top of those that the user has put into `data`."""
        self.coupling: WorldCoupling | None = None
        """The orbit. A model that has an `<mjorbit>` block is not stepped without one."""
        self.observers = Observers()
        self.paths: NDArray[np.float64] | None = None
        """(paths, points, 3) lines for videos and viewers. The array is replaced, never edited."""
        self.lock = FairLock()
        self.step_count = 0
        self.fault: str | None = None
        """Why the physics diverged, if it has."""
        self._owed_steps = 0.0
        self.loaded_steps = 0
        """The number of steps that have ever had a load."""
        if data is None:
            self.reset()

    def _adopt(self, model: mujoco.MjModel, data: mujoco.MjData | None) -> None:
        require_timestep(model.opt.timestep)
        # By default MuJoCo resets the data after a divergence, and carries on.
        model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_AUTORESET)
        self.model, self._first_options = model, copy.copy(model.opt)
        self.data = mujoco.MjData(model) if data is None else data
        self._layout = ""
        self.stepper = Stepper(model, self.data)
        self._prepared: dict[str, Component] | None = None  # the components at the last `_prepare`
        # Small memoryviews are read and copied several times faster than small arrays.
        self._divergences = self.data.warning.number[DIVERGENCE].data
        self._wrenches = self.data.xfrc_applied.reshape(-1).data
        self._joint_forces = self.data.qfrc_applied.data
        self._own_wrenches = np.empty(len(self._wrenches)).data
        self._own_joint_forces = np.empty(len(self._joint_forces)).data

    @contextlib.contextmanager
    def replace_model(self, model: mujoco.MjModel, rebuild: Callable[[], None]) -> Iterator[None]:
        """Carry on in a model with more or fewer parts. Those that both have keep their state.

        `rebuild` replaces the components that are tied to the model, and resets the new ones. If
        it or the `with` block raises, the world goes back to the model and data that it had.

        Loads, observers and viewers stay. Each keeps the model that it is tied to, and looks its
        parts up again by name when `self.model` is another.
        """
        values, layout = self.physics_state(), self.layout
        states, memory = save_components(self.components), save_loads(self.loads)
        before = dict(vars(self))
        before.update(components=dict(self.components), loads=list(self.loads))
        try:
            self._adopt(model, None)
            _carry_edits(before["_first_options"], before["model"].opt, model.opt)
            physics = self.physics_state()
            transfer(values, layout, physics, self.layout, drop_missing=True)
            rebuild()
            restore_components(self.components, states)
            load_physics_state(model, self.data, physics)
            restore_loads(self.loads, memory)
            if (new := self.stepper).contact_period != NEVER:
                old = before["stepper"]
                new.idle, new.correcting = old.idle, old.correcting
                new.shortfall[:] = by_dof(old.shortfall, layout, self.layout)
            mujoco.mj_forward(model, self.data)
            yield
        except BaseException:
            vars(self).update(before)
            restore_loads(self.loads, memory)
            raise

    def reset(self, keyframe: int | None = None) -> None:
        """Return to the model's initial state, or to the keyframe of that index."""
        if keyframe is None:
            mujoco.mj_resetData(self.model, self.data)
        else:
            mujoco.mj_resetDataKeyframe(self.model, self.data, keyframe)
        self.step_count, self._owed_steps, self.fault = 0, 0.0, None
        self.stepper.correcting = self.stepper.idle = False
        restore_loads(self.loads, {})
        mujoco.mj_forward(self.model, self.data)
        for component in self.components.values():
            component.reset(self.data)

    def cancel_creep(self, period: int) -> None:
        """Keep held things from creeping while they turn. `NEVER` turns this off, as at the start.

        The contacts are checked every `period` steps, and less often while no moving bodies touch.
        Until some touch and turn together, a step is plain `mj_step`.
        """
        self.stepper.contact_period = period if self.model.ntree > 1 else NEVER
        self._prepared = None
        self.stepper.correcting = self.stepper.idle = False

    def step(self, steps: int = 1) -> None:
        """Take physics steps. How a run is cut into calls never changes its result."""
        if self.fault:
            raise UnstablePhysicsError(self.fault)
        if self.components != self._prepared:
            self._prepare()
        observers = self.observers
        while steps > 0:
            count = self.step_count
            try:
                if self.loads or observers.now == observers.next_due:
                    run = 1
                    self._step_with_loads()
                else:
                    run = min(steps, self._longest_run, observers.next_due - observers.now)
                    for component in self._interpreted:
                        if (period := component.period) != NEVER:
                            run = min(run, period - count % period)
                    self._advance(run)
            except mujoco.FatalError as error:
                self._fail(str(error))
            except UnstablePhysicsError as error:
                self.fault = str(error)
                raise
            observers.now += run
            if any(self._divergences):
                self._fail(self._describe_divergence())
            self.step_count = count = count + run
            steps -= run
            for component in self._in_order:
                if count % component.period == 0:
                    component.update(self.data)

    def forward(self) -> None:
        """Compute the dynamics and the sensors of the present state, as `mj_forward` does."""
        if self.coupling is not None:
            self.coupling.forward()
        elif self.stepper.correcting:
            self.stepper.turning_contacts.forward()
        else:
            mujoco.mj_forward(self.model, self.data)

    def steps_for(self, seconds: float) -> int:
        """Convert seconds to whole steps, and carry the remainder over to the next call."""
        exact = seconds / self.model.opt.timestep + self._owed_steps
        steps = max(round(exact), 0)
        self._owed_steps = exact - steps if abs(exact - steps) > 1e-6 else 0.0
        return steps

    def raise_if_unstable(self) -> None:
        if self.fault:
            raise UnstablePhysicsError(self.fault)

    def recover(self) -> None:
        """Clear the fault after the user has repaired `data`, unless that is still diverged."""
        if not any(self._divergences):
            self.fault = None

    def physics_state(self) -> NDArray[np.float64]:
        """Return MuJoCo's integration state, for `load_physics_state`."""
        return physics_state_of(self.model, self.data)

    def loaded_state(self) -> NDArray[np.float64]:
        """Return `physics_state` with the loads applied, so that an accelerometer feels them."""
        if not self.loads:
            return self.physics_state()
        memory = save_loads(self.loads)
        try:
            self._apply_loads()
            return self.physics_state()
        finally:
            self._remove_loads()
            restore_loads(self.loads, memory)

    def get_state(self) -> WorldState:
        """Return a snapshot of the physics and of every component."""
        self.raise_if_unstable()
        fields = {
            "format": FORMAT,
            "layout": self.layout,
            "physics": self.physics_state().astype("<f8").tobytes(),
            "step_count": self.step_count,
            "owed_steps": self._owed_steps,
            "components": save_components(self.components),
        }
        if memory := save_loads(self.loads):
            fields["loads"] = memory
        if asleep := sleep_state(self.model, self.data):
            fields["asleep"] = asleep
        if self.stepper.idle:
            fields["idle"] = True
        if self.stepper.correcting:
            fields["turning"] = self.stepper.shortfall.tolist()
        return WorldState(self.data.time, fields)

    def set_state(self, state: WorldState) -> None:
        """Restore a snapshot, so that what follows has the same bits as it had before.

        One that does not fit is refused, and nothing changes.
        """
        if fields_of(state)["format"] == 1:
            state = from_format_1(state, self.model, list(self.components))
        require_intact(state)
        fields, physics = fields_of(state), self._fitted(state)
        for name, size in (("asleep", self.model.ntree), ("turning", self.stepper.shortfall.size)):
            if name in fields and len(fields[name]) != size and fields["layout"] == self.layout:
                raise damaged_state(name)
        require_components(self.components, fields["components"])
        saved = (fields_of(self.start)["components"] if self.start else {}) | fields["components"]
        restore_components(self.components, saved)
        mujoco.mj_resetData(self.model, self.data)
        load_physics_state(self.model, self.data, physics)
        self.step_count, self._owed_steps = fields["step_count"], fields["owed_steps"]
        self.fault = None
        stepper = self.stepper
        goes_on = stepper.contact_period != NEVER and fields["layout"] == self.layout
        stepper.idle = goes_on and "idle" in fields
        stepper.correcting = goes_on and "turning" in fields
        stepper.shortfall[:] = fields["turning"] if stepper.correcting else 0.0
        restore_loads(self.loads, fields.get("loads", {}))
        mujoco.mj_forward(self.model, self.data)
        if "asleep" in fields and fields["layout"] == self.layout:
            restore_sleep(self.model, self.data, fields["asleep"])
        for name, component in self.components.items():
            if name not in saved:
                component.reset(self.data)

    @property
    def layout(self) -> str:
        """Which part each number of `physics_state` belongs to."""
        # `cached_property` would give the world a `__dict__`, which slows a small step by a fifth.
        self._layout = self._layout or layout_of(self.model)
        return self._layout

    def _fitted(self, state: WorldState) -> NDArray[np.float64]:
        """Return the physics of `state` in this world's layout."""
        values, layout = physics_of(state), fields_of(state)["layout"]
        if layout == self.layout:
            return values
        if self.start is None or self.start is state:
            physics = physics_state_of(self.model, mujoco.MjData(self.model))
        else:
            physics = self._fitted(self.start)
        transfer(values, layout, physics, self.layout, drop_missing=self.start is state)
        return physics

    def _prepare(self) -> None:
        """Hand the compiled components to the stepper. A run ends where any other is due."""
        if self.coupling is None:
            require_no_orbit(self.model)
        self._prepared, self._in_order = dict(self.components), list(self.components.values())
        self._interpreted = [each for each in self._in_order if not isinstance(each, Controller)]
        self.stepper.hook_up([each for each in self._in_order if isinstance(each, Controller)])
        self._is_compiled = bool(self.stepper.hook_count) or self.stepper.contact_period != NEVER
        self._longest_run = _MAX_COMPILED_STEPS if self._is_compiled else _MAX_UNCHECKED_STEPS
        if self.coupling is not None:
            self._longest_run = 1

    def _advance(self, steps: int) -> None:
        if self.coupling is not None:
            self.coupling.advance(self._run_one if self._is_compiled else None)
        elif self._is_compiled:
            self.stepper.run(self.step_count, steps)
        elif steps == 1:  # which is quicker without the argument
            mujoco.mj_step(self.model, self.data)
        else:
            mujoco.mj_step(self.model, self.data, steps)

    def _run_one(self) -> None:
        self.stepper.run(self.step_count, 1)

    def _step_with_loads(self) -> None:
        """Take one step with the loads, and show it to the observers that are due."""
        observers, orbit = self.observers, None if self._is_compiled else self.coupling
        if orbit and not self.loads and observers.take_fused_step(orbit.advance):
            return
        self.loaded_steps += bool(self.loads)
        try:
            self._apply_loads()
            if orbit and self.loads and observers.take_fused_step(orbit.advance):
                return
            if observers.now == observers.next_due:
                observers.notify(self.model, self.data)
            self._advance(1)
        finally:
            self._remove_loads()

    def _apply_loads(self) -> None:
        model, data = self.model, self.data
        self._own_wrenches[:] = self._wrenches
        self._own_joint_forces[:] = self._joint_forces
        # What the last step left is one step old, and differs from what a restore leaves.
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        for load in self.loads:
            load.add_forces(model, data)

    def _remove_loads(self) -> None:
        self._wrenches[:] = self._own_wrenches
        self._joint_forces[:] = self._own_joint_forces

    def _describe_divergence(self) -> str:
        kind = DIVERGENCE.start + int(np.flatnonzero(self._divergences)[0])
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


def _carry_edits(first: mujoco.MjOption, now: mujoco.MjOption, into: mujoco.MjOption) -> None:
    """Repeat the changes that were made to a model's options while it ran, as in a viewer."""
    for name in dir(now):
        if name[0] != "_" and not np.array_equal(getattr(first, name), getattr(now, name)):
            setattr(into, name, getattr(now, name))

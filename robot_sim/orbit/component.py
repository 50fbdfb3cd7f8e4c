"""The orbit of one `MjData`: the coupling of its world and of its rollouts."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from robot_sim.core.components import NEVER
from robot_sim.core.orbits import Sky
from robot_sim.core.state import load_physics_state, physics_state_of
from robot_sim.core.stepper import DIVERGENCE
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnstablePhysicsError
from robot_sim.kernels.blocks import Block, dtype_of
from robot_sim.kernels.engine import Guard
from robot_sim.loading.orbit_block import make_weightless
from robot_sim.orbit.block import description_of
from robot_sim.orbit.conservation import momentum_loss
from robot_sim.orbit.description import start_of
from robot_sim.orbit.errors import OrbitError
from robot_sim.orbit.frames import OrbitInit, check_chief, packed
from robot_sim.orbit.kernel import layout
from robot_sim.orbit.kernel.environment import ROTATION_AT_J2000
from robot_sim.orbit.kernel.step import run_phase
from robot_sim.orbit.sensors import Sensors
from robot_sim.orbit.tables import Tables
from robot_sim.orbit.views import Actuators, Environment, Frame, OrbitState

_ABSURD_SPEED = 1000.0  # km/s

_MODEL_FIELDS = (
    *("nbody", "nv", "body_mass", "body_subtreemass", "body_inertia"),
    *("body_parentid", "body_rootid", "body_jntadr", "body_jntnum", "body_dofadr", "body_dofnum"),
    *("jnt_type", "jnt_qposadr", "jnt_dofadr", "dof_bodyid", "dof_armature"),
    *("M_rownnz", "M_rowadr", "M_colind", "D_rownnz", "D_rowadr", "D_colind"),
)
_DATA_FIELDS = (
    *("qpos", "xpos", "xmat", "xipos", "ximat", "site_xpos", "site_xmat", "subtree_com", "cinert"),
    *("cdof", "cvel", "xfrc_applied", "qfrc_passive", "qfrc_constraint", "sensordata"),
    *("qvel", "xquat", "crb", "qfrc_bias", "qfrc_smooth", "qDeriv"),
    *("qLDiagInv", "qH", "qHDiagInv", "cacc"),
)


def attach_orbit(world: World, seed: int | None = None) -> "Orbit":
    """Put a world whose model holds a block in orbit, before any snapshot of it is taken."""
    description = description_of(world.model)
    assert description is not None
    tables = Tables(world.model, description)
    component = Orbit(tables, world.data, start_of(tables.description), seed)
    make_weightless(world.model.opt)
    component.join(world)
    component.forward()
    return component


class Orbit:
    """The chief, the devices and the sensors' noise. One thread uses it at a time."""

    period = NEVER  # it is a component only so that a world's state holds it

    def __init__(
        self,
        tables: Tables,
        data: mujoco.MjData,
        start: OrbitInit | None = None,
        seed: int | None = None,
    ) -> None:
        """Without `start` there is no planet, and only the devices act."""
        model, spec = tables.model, tables.description
        self.tables, self._model, self._data = tables, model, data
        self.state = np.zeros(tables.state_size)
        """The chief's position, velocity and time, then wheel speeds, gimbal angles and momenta."""
        self.commands = np.zeros(sum(tables.command_counts))
        self.fault = np.zeros(1, np.int64)
        self.wrenches = np.zeros((model.nbody, 6))
        """Each body's force and torque, as of the last forward pass or the last step's start."""
        self.chief = OrbitState(self.state[:7])
        self.frame = Frame(self.chief)
        self.actuators = Actuators(spec, tables.command_counts, self.commands, self.state[7:])
        self.sensors = Sensors(model, data, tables.sensors, seed)
        self.devices = [
            (each.TAG, str(each.name))
            for each in (*spec.reaction_wheels, *spec.magnetorquers, *spec.thrusters, *spec.cmgs)
        ]
        """The kind and name of what each of `commands` drives."""
        self._start = np.zeros(7)
        if start is not None:
            self.start_at(start)
        self.reset(data)

        self.conditions = np.zeros(8)
        """The Sun, the field, the light and the density, as of the last observation."""
        self._own_wrenches, self._lent = np.zeros((model.nbody, 6)), np.zeros(1, np.int64)
        self._divergences = data.warning.number[DIVERGENCE]
        self._no_divergences = bytes(self._divergences.nbytes)
        self._option = model.opt
        self._options_seen: tuple[Any, ...] = ()
        self._scene = self._lay_out()
        self._calls = [Block(layout.Call, phase=each, scene=self._scene) for each in layout.PHASES]
        self._routine, self._guard = run_phase.address, Guard()
        self.observation = self._routine, self._calls[layout.OBSERVE].address
        """The routine and the block that bring `conditions` up to date."""
        # With no guard, which is in use while a callback runs.
        self.env = Environment(
            self._calls[layout.OBSERVE].call_of(run_phase),
            self.conditions,
            np.array(spec.central_body.omega),
        )

    def join(self, world: World) -> None:
        """Act in every step of the world that owns our data."""
        world.components = {"orbit": self, **world.components}
        world.coupling = self

    def start_at(self, orbit: OrbitInit) -> None:
        """Move the chief, now and at every reset."""
        if not isinstance(orbit, OrbitInit):
            raise InvalidTypeError(f"orbit must be an OrbitInit, got {orbit!r}.")
        check_chief(chief := packed(orbit), self.tables.description.central_body)
        if math.hypot(*chief[3:6]) > _ABSURD_SPEED:
            warnings.warn("V_eci is over 1,000 km/s. Orbits are in km and km/s.", stacklevel=4)
        self.state[:7] = self._start = chief

    def status(self) -> dict[str, Any]:
        """Return copies of the chief's state, its environment and, by name, the devices' states."""
        spec, actuators = self.tables.description, self.actuators
        wheels, gyros = ([e.name for e in each] for each in (spec.reaction_wheels, spec.cmgs))
        return {
            "R_eci": self.chief.R_eci.copy(),
            "V_eci": self.chief.V_eci.copy(),
            "t": self.chief.t,
            **self.env.snapshot(),
            "rw_speed": dict(zip(wheels, actuators.rw_speed.tolist(), strict=True)),
            "cmg_gimbal_angle": dict(zip(gyros, actuators.cmg_gimbal_angle.tolist(), strict=True)),
        }

    def forward(self) -> None:
        """Compute all that follows from the state, the orbit's loads and sensors included."""
        self._run(layout.FORWARD)

    def step(self) -> None:
        """Take the step that a rollout takes, outside any world."""
        self._run(layout.STEP)
        if self._divergences.tobytes() != self._no_divergences:
            kind = DIVERGENCE.start + int(self._divergences.argmax())
            self._divergences[:] = 0
            self._fail(mujoco.mju_warningText(kind, int(self._data.warning.lastinfo[kind])))

    # As the coupling and a component of a world.

    def advance(self, mj_step: Callable[[], None] | None = None) -> None:
        if mj_step is None:
            self._run(layout.STEP)
            return
        model, data = self._model, self._data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        self._run(layout.BEFORE_STEP)
        try:
            mj_step()
        finally:
            data.xfrc_applied = self._own_wrenches
        self._guard.run(self._routine, self._calls[layout.AFTER_STEP].address)

    def sky(self) -> Sky | None:
        if not self.chief.R_eci.any():
            return None
        spec, turn, rotation = self.tables.description, np.array([1.0, 0, 0, 0]), np.empty(9)
        spin = np.asarray(spec.central_body.omega)
        if rate := math.hypot(*spin):
            mujoco.mju_axisAngle2Quat(turn, spin / rate, ROTATION_AT_J2000 + rate * self.chief.t)
        mujoco.mju_quat2Mat(rotation, turn)
        return Sky(
            position=self.chief.R_eci / spec.central_body.radius,
            rotation=rotation.reshape(3, 3),
            sun=self.env.sun_vector_eci,
            is_lit=bool(self.env.eclipse),
            frame=self.frame.C_LI if spec.show_frame else None,
        )

    def update(self, data: mujoco.MjData) -> None:
        pass

    def reset(self, data: mujoco.MjData) -> None:
        self.state[:7], self.state[7:], self.commands[:] = self._start, 0.0, 0.0
        gyros = self.tables.description.cmgs
        self.actuators.cmg_rotor_momentum[:] = [each.rotor_momentum for each in gyros]

    def get_state(self) -> dict[str, Any]:
        arrays = {"state": self.state, "commands": self.commands, "start": self._start}
        return {name: each.tolist() for name, each in arrays.items()} | self.sensors.get_state()

    def set_state(self, state: dict[str, Any]) -> None:
        if (len(state["state"]), len(state["commands"])) != (len(self.state), len(self.commands)):
            raise InvalidValueError("This state is of a model with other devices.")
        self.state[:], self.commands[:] = state["state"], state["commands"]
        self._start = np.array(state["start"])
        self.sensors.set_state(state)

    # As a rollout's coupling.

    def twin(self, data: mujoco.MjData) -> "Orbit":
        return Orbit(self.tables, data)

    def compiled_step(self) -> tuple[int, int]:
        self._follow_options()
        return self._routine, self._calls[layout.STEP].address

    def describe_fault(self) -> str:
        try:
            check_chief(self.state[:7], self.tables.description.central_body)
        except OrbitError as error:
            return str(error)
        for (kind, name), value in zip(self.devices, self.commands, strict=True):
            if not math.isfinite(value):
                return f"The command of {kind} {name!r} is not finite: {value}."
        if not np.isfinite(self.state).all():
            return f"The state of a wheel or CMG is not finite: {self.state[7:].tolist()}."
        return "The orbit has reached the planet's surface."

    def _run(self, phase: int) -> None:
        self._follow_options()
        if (fatal := self._guard.run(self._routine, self._calls[phase].address)) is not None:
            self._recover_from_fatal_error()
            self._fail(fatal)
        if self.fault[0]:
            raise OrbitError(self.describe_fault())

    def _follow_options(self) -> None:
        option = self._option
        flags = option.disableflags, option.enableflags
        options = option.timestep, option.integrator, flags, mujoco.get_mjcb_control()
        if options != self._options_seen:
            self._scene.update(**self.tables.stepping())
            self._options_seen = options
            if loss := momentum_loss(self._model):
                # From one place, so that it is shown once.
                warnings.warn(loss, RuntimeWarning, stacklevel=1)

    def _recover_from_fatal_error(self) -> None:
        """Keep the state, and free the stack that a fatal error left in use."""
        model, data = self._model, self._data
        if self._lent[0]:
            data.xfrc_applied, self._lent[0] = self._own_wrenches, False
        state = physics_state_of(model, data)
        mujoco.mj_resetData(model, data)
        load_physics_state(model, data, state)

    def _fail(self, cause: str) -> None:
        raise UnstablePhysicsError(
            f"MuJoCo could not go on at t = {self._data.time:.3f} s: {cause.rstrip('.')}. Fix the "
            "cause, then reset or set a state."
        )

    def _lay_out(self) -> Block:
        model, actuators, bodies = self._model, self.actuators, self._model.nbody
        return Block(
            layout.Scene,
            model=model,
            data=self._data,
            **self.tables.fields,
            **{name: getattr(model, name) for name in _MODEL_FIELDS},
            **{name: getattr(self._data, name) for name in _DATA_FIELDS},
            gravity=model.opt.gravity,
            chief=self.state,
            rotors=self.state[7:],
            commands=self.commands,
            command_count=len(self.commands),
            wheel_commands=actuators.rw_torque_cmd,
            torquer_commands=actuators.mtq_dipole_cmd,
            thruster_commands=actuators.thr_force_cmd,
            gyro_commands=actuators.cmg_gimbal_rate_cmd,
            fault=self.fault,
            environment=self.conditions,
            wrenches=self.wrenches,
            step_wrenches=np.zeros((bodies, 6)),
            own_wrenches=self._own_wrenches,
            lent=self._lent,
            subtree_forces=np.zeros((bodies, 6)),
            body_work=np.zeros(bodies, dtype_of(layout.BodyWork)),
            start_qvel=np.zeros(model.nv),
            dof_work=np.zeros(model.nv),
            variations=np.zeros(bodies, dtype_of(layout.Variation)),
            displacements=np.zeros(bodies, dtype_of(layout.Displacement)),
            tide_leads=np.zeros((bodies, 3)),
            tides=np.zeros((bodies, 3)),
            next_chief=np.zeros(7),
            next_rotors=np.zeros(len(self.state)),
            feedback=np.zeros(3),
            readings=np.zeros((len(self.tables.fields["sensors"]), 3)),
            site_motions=np.zeros(len(self.tables.fields["sensors"]), dtype_of(layout.SiteMotion)),
            clock=np.zeros(1),
            sun_segment=np.full(7, math.nan),
        )

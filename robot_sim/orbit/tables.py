"""An orbit's description, resolved against a compiled model and laid out for the kernel."""

import math
from collections.abc import Iterator
from typing import Any

import mujoco
import numpy as np

from robot_sim.core.parts import names_of
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.kernels.blocks import dtype_of
from robot_sim.orbit.constants import P_SUN
from robot_sim.orbit.description import LISTS, MjoOrbitSpec, checked
from robot_sim.orbit.errors import require_known
from robot_sim.orbit.kernel import layout
from robot_sim.orbit.sensors import SensorCatalog, user_vector

_MAX_SUBSTEPS = 100_000

_Type = mujoco.mjtSensor
_SENSOR_KINDS = {
    "sun": layout.SUN,
    "horizon": layout.HORIZON,
    "star": layout.STAR,
    int(_Type.mjSENS_MAGNETOMETER): layout.MAGNETOMETER,
    int(_Type.mjSENS_ACCELEROMETER): layout.ACCELEROMETER,
}
_READ_BODY_FORCES = (int(_Type.mjSENS_FORCE), int(_Type.mjSENS_TORQUE))
_SPLIT_INTEGRATORS = (mujoco.mjtIntegrator.mjINT_IMPLICIT, mujoco.mjtIntegrator.mjINT_IMPLICITFAST)


class Tables:
    """What every run of one model shares, and none changes."""

    def __init__(self, model: mujoco.MjModel, description: MjoOrbitSpec) -> None:
        self.model = model
        self.description = spec = checked(description)
        if model.nbody < 2:
            raise ModelError("A model in orbit needs at least one body besides the world.")
        self.sensors = SensorCatalog(model)
        self.command_counts = [
            *(len(spec.reaction_wheels), len(spec.magnetorquers)),
            *(len(spec.thrusters), len(spec.cmgs)),
        ]
        self.state_size = 7 + len(spec.reaction_wheels) + 2 * len(spec.cmgs)

        sensors = list(self._sensor_rows())
        rows = self._element_rows()
        carriers = [row[0] for row in (*rows[layout.Wheel], *rows[layout.Gyro])]
        rows |= {layout.Sensor: sensors, layout.Craft: list(_crafts(model, carriers))}
        self.fields: dict[str, Any] = {
            "planet": _planet(spec),
            "use_gravity_gradient": spec.use_gravity_gradient,
            "needs_field": bool(rows[layout.Magnet] or rows[layout.Torquer])
            or any(row[0] == layout.MAGNETOMETER for row in sensors),
        }
        """Those of the kernel's `Scene` that are constant."""
        for kind, table in rows.items():
            name = kind.__name__.lower()
            self.fields |= {
                f"{name}s": np.array(table, dtype_of(kind)),
                f"{name}_count": len(table),
            }
        self.stepping()

    def stepping(self) -> dict[str, Any]:
        """Return the fields that follow from the model's options, which a user may yet change."""
        model, option = self.model, self.model.opt
        substeps = option.timestep / (self.description.orbit_dt or option.timestep or 1.0)
        if not (option.timestep > 0 and substeps <= _MAX_SUBSTEPS):
            raise InvalidValueError(
                f"The timestep, {option.timestep:g} s, must be above zero and at most "
                f"{_MAX_SUBSTEPS:,} times orbit_dt."
            )
        senses = not option.disableflags & int(mujoco.mjtDisableBit.mjDSBL_SENSOR)
        return {
            "timestep": option.timestep,
            "substeps": max(math.ceil(substeps - 1e-9), 1),
            "runge_kutta": option.integrator == mujoco.mjtIntegrator.mjINT_RK4,
            "implicit_fast": option.integrator == mujoco.mjtIntegrator.mjINT_IMPLICITFAST,
            "needs_body_forces": mujoco.mjtIntegrator(option.integrator) not in _SPLIT_INTEGRATORS
            or bool(option.enableflags & int(mujoco.mjtEnableBit.mjENBL_SLEEP))
            or bool(np.isin(model.sensor_type, _READ_BODY_FORCES).any()),
            "is_plain": not (option.enableflags or model.nflex or mujoco.get_mjcb_control())
            and int(mujoco.mjtStage.mjSTAGE_ACC) not in model.sensor_needstage,
            "sensor_count": len(self.fields["sensors"]) * senses,
        }

    def _element_rows(self) -> dict[type, list[Any]]:
        spec = self.description
        ids = {name: index for index, name in enumerate(names_of(self.model, "body")) if name}
        if spec.plugin_body:
            require_known("body", spec.plugin_body, ids, "In plugin_body: ")
        for element in (each for name in LISTS.values() for each in getattr(spec, name)):
            if element.body_name not in ids:
                require_known(
                    "body", element.body_name, ids, f"In {element.TAG} {element.name!r}: "
                )
            if element.body_name == "world":
                raise ModelError(
                    f"In {element.TAG} {element.name!r}: the world cannot move. Name a body."
                )
        return {
            layout.Surface: [
                (
                    *(ids[s.body_name], s.center_of_pressure_body, s.normal_body),
                    0.5 * s.drag_coeff * s.area * (s.use_drag and spec.use_drag),
                    P_SUN * s.srp_coeff * s.area * (s.use_srp and spec.use_srp),
                )
                for s in sorted(spec.surfaces, key=lambda each: ids[each.body_name])
            ],
            layout.Magnet: [
                (ids[m.body_name], m.dipole_body) for m in spec.magnetic_bodies if spec.use_magnetic
            ],
            layout.Wheel: [
                (ids[w.body_name], w.axis_body, w.inertia, *_limits(w.speed_limit, w.torque_limit))
                for w in spec.reaction_wheels
            ],
            layout.Torquer: [
                (ids[t.body_name], t.axis_body, t.dipole_limit)
                for t in spec.magnetorquers
                if spec.use_magnetic
            ],
            layout.Thruster: [
                (ids[t.body_name], t.position_body, t.direction_body, t.force_limit)
                for t in spec.thrusters
            ],
            layout.Gyro: [
                (
                    *(ids[g.body_name], g.spin_axis_body_0),
                    np.cross(np.asarray(g.gimbal_axis_body), np.asarray(g.spin_axis_body_0)),
                    *_limits(g.gimbal_rate_limit, g.gimbal_angle_limit),
                )
                for g in spec.cmgs
            ],
        }

    def _sensor_rows(self) -> Iterator[tuple[Any, ...]]:
        model = self.model
        orbital = {each.sensor_id: each.orbit_kind for each in self.sensors.descriptors}
        for index in range(model.nsensor):
            kind = _SENSOR_KINDS.get(orbital.get(index) or int(model.sensor_type[index]))
            if kind is None:
                continue
            if model.sensor_delay[index] or model.sensor_interval[index, 0]:
                raise ModelError(
                    f"Sensor {model.sensor(index).name or index!r} reads the orbit, so it cannot "
                    "have a delay or an interval. Remove them."
                )
            site, star = model.sensor_objid[index], user_vector(model, index, 0)
            cutoff = 0.0 if orbital.get(index) else model.sensor_cutoff[index]
            yield (
                *(kind, site, model.site_bodyid[site], model.sensor_adr[index]),
                *(cutoff or math.inf, star / (math.hypot(*star) or 1.0)),
            )


def _limits(*limits: float | None) -> list[float]:
    return [limit or math.inf for limit in limits]


def _crafts(model: mujoco.MjModel, rotor_bodies: list[int]) -> Iterator[tuple[int, ...]]:
    for joint in np.flatnonzero(model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)):
        root = model.jnt_bodyid[joint]
        end = root + np.count_nonzero(model.body_rootid == root)
        dof = model.jnt_dofadr[joint]
        dof_end = dof + model.body_dofnum[root:end].sum()
        has_rotors = any(root <= body < end for body in rotor_bodies)
        yield root, end, model.jnt_qposadr[joint], dof, dof_end, has_rotors


def _planet(spec: MjoOrbitSpec) -> tuple[Any, ...]:
    planet = spec.central_body
    spin, axis = np.asarray(planet.omega, float), np.asarray(planet.magnetic_axis, float)
    rate, square = math.hypot(*spin), planet.radius * planet.radius
    pole = spin / rate if rate else axis
    axial = pole * (pole @ axis)
    return (
        *(planet.gm, planet.radius, 1.5 * planet.j2 * square if spec.use_j2 else 0.0),
        *(spin, rate, planet.magnetic_b0 * square * planet.radius / planet.gm),
        *(axial, axis - axial, np.cross(pole, axis)),
        *(planet.radius + planet.atmosphere_h0, planet.atmosphere_rho0),
        1.0 / planet.atmosphere_scale_height if planet.atmosphere_rho0 else 0.0,
    )

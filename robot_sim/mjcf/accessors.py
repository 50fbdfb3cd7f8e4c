"""Reading a typed body, site or geom in a running simulation, under MuJoCo Mojo's names.

Values are new arrays in the world's axes and SI units, as of MuJoCo's last `mj_forward` or
`mj_step`. Six numbers of motion are angular and then linear.
"""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core import checks
from robot_sim.core.plant import AnyModel, native, native_data
from robot_sim.errors import ModelError
from robot_sim.mjcf.element import Observable, label_of
from robot_sim.mjcf.generated.enums import Angle
from robot_sim.mjcf.poses import Pose, PoseQuat
from robot_sim.mjcf.values import Pos

Floats = NDArray[np.float64]

_NO_GRAVITY = int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)


class _Located(Observable):
    _prefix: ClassVar[str]
    """Of the names of its arrays in MjData."""
    _object: ClassVar[mujoco.mjtObj]

    def rt_pos(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) origin of the element's frame, in the world."""
        return self._read(f"{self._prefix}xpos", mj_model, mj_data)

    def rt_xmat(self, mj_model: AnyModel, mj_data: Any, flatten: bool = False) -> Floats:
        """Return the (3, 3) rotation from its frame to the world's, or (9,) row by row."""
        matrix = self._read(f"{self._prefix}xmat", mj_model, mj_data)
        return matrix if flatten else matrix.reshape(3, 3)

    def rt_quat(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return its orientation as (w, x, y, z)."""
        return _quat_of(self.rt_xmat(mj_model, mj_data))

    def rt_vel(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (6,) velocity of the element's frame in world axes, with the angular first."""
        return self._motion(mujoco.mj_objectVelocity, self._object, mj_model, mj_data)

    def rt_lin_vel(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) linear velocity of the frame's origin, in m/s."""
        return self.rt_vel(mj_model, mj_data)[3:]

    def rt_ang_vel(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) angular velocity, in rad/s."""
        return self.rt_vel(mj_model, mj_data)[:3]

    def rt_acc(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (6,) time derivative of `rt_vel`, which is zero for an element at rest."""
        model, index = native(mj_model), self.get_id(mj_model)
        body = getattr(model, f"{self._prefix}bodyid")[index] if self._prefix else index
        if not model.body_weldid[body]:
            return np.zeros(6)
        mujoco.mj_rnePostConstraint(model, native_data(mj_data))
        motion = self._motion(mujoco.mj_objectAcceleration, self._object, model, mj_data)
        motion[3:] += _gravity(model)  # MuJoCo gives what an accelerometer would read.
        return motion

    def rt_lin_acc(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) linear acceleration of the frame's origin, in m/s²."""
        return self.rt_acc(mj_model, mj_data)[3:]

    def rt_ang_acc(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) angular acceleration, in rad/s²."""
        return self.rt_acc(mj_model, mj_data)[:3]

    def _read(self, array: str, model: AnyModel, data: Any) -> Floats:
        return np.array(getattr(native_data(data), array)[self.get_id(model)])

    def _motion(self, function: Any, kind: mujoco.mjtObj, model: AnyModel, data: Any) -> Floats:
        motion = np.empty(6)
        function(native(model), native_data(data), kind, self.get_id(model), motion, 0)
        return motion


class GeomAccessors(_Located):
    _prefix = "geom_"
    _object = mujoco.mjtObj.mjOBJ_GEOM

    rt_xpos: ClassVar = _Located.rt_pos
    rt_xvel: ClassVar = _Located.rt_vel
    rt_xvelp: ClassVar = _Located.rt_lin_vel
    rt_xvelr: ClassVar = _Located.rt_ang_vel
    rt_xacc: ClassVar = _Located.rt_acc
    rt_xaccp: ClassVar = _Located.rt_lin_acc
    rt_xaccr: ClassVar = _Located.rt_ang_acc


def _part(method: Callable[..., Floats], place: int | slice) -> Callable[..., float]:
    """Return a method that gives one of `method`'s numbers, or the norm of three."""

    def part(self: Any, other: Any, mj_model: Any, mj_data: Any, relative_to: Any = None) -> float:
        value = method(self, other, mj_model, mj_data, relative_to)[place]
        return float(np.linalg.norm(value) if isinstance(place, slice) else value)

    return part


class SiteAccessors(_Located):
    """A difference is this site's value less `other`'s, in the axes of `relative_to`.

    None stands for the world. The turning of those axes is not taken out of a rate.
    """

    _prefix = "site_"
    _object = mujoco.mjtObj.mjOBJ_SITE

    def rt_parent_body(self, mj_model: AnyModel) -> int:
        """Return the index of the site's body."""
        return int(native(mj_model).site_bodyid[self.get_id(mj_model)])

    def rt_displacements(
        self, other: Self | None, mj_model: AnyModel, mj_data: Any, relative_to: Self | None = None
    ) -> Floats:
        """Return this site's (3,) position minus that of `other`.

        Args:
            other: Another site, or None for the world's origin.
            mj_model: The compiled model.
            mj_data: Its data.
            relative_to: The site in whose axes the result is given, or None for the world's axes.
        """
        return self._difference(_Located.rt_pos, other, relative_to, mj_model, mj_data)

    def rt_velocities(
        self, other: Self | None, mj_model: AnyModel, mj_data: Any, relative_to: Self | None = None
    ) -> Floats:
        """Return the (6,) difference of `rt_vel`, with the arguments of `rt_displacements`.

        `relative_to` only rotates the result. Its own rotation rate is not subtracted.
        """
        return self._difference(_Located.rt_vel, other, relative_to, mj_model, mj_data)

    def rt_accelerations(
        self, other: Self | None, mj_model: AnyModel, mj_data: Any, relative_to: Self | None = None
    ) -> Floats:
        """Return the (6,) difference of `rt_acc`, with the arguments of `rt_displacements`."""
        return self._difference(_Located.rt_acc, other, relative_to, mj_model, mj_data)

    rt_dx: ClassVar = _part(rt_displacements, 0)
    rt_dy: ClassVar = _part(rt_displacements, 1)
    rt_dz: ClassVar = _part(rt_displacements, 2)
    rt_dm: ClassVar = _part(rt_displacements, slice(3))
    rt_ang_vx: ClassVar = _part(rt_velocities, 0)
    rt_ang_vy: ClassVar = _part(rt_velocities, 1)
    rt_ang_vz: ClassVar = _part(rt_velocities, 2)
    rt_ang_vm: ClassVar = _part(rt_velocities, slice(3))
    rt_lin_vx: ClassVar = _part(rt_velocities, 3)
    rt_lin_vy: ClassVar = _part(rt_velocities, 4)
    rt_lin_vz: ClassVar = _part(rt_velocities, 5)
    rt_lin_vm: ClassVar = _part(rt_velocities, slice(3, 6))
    rt_ang_ax: ClassVar = _part(rt_accelerations, 0)
    rt_ang_ay: ClassVar = _part(rt_accelerations, 1)
    rt_ang_az: ClassVar = _part(rt_accelerations, 2)
    rt_ang_am: ClassVar = _part(rt_accelerations, slice(3))
    rt_lin_ax: ClassVar = _part(rt_accelerations, 3)
    rt_lin_ay: ClassVar = _part(rt_accelerations, 4)
    rt_lin_az: ClassVar = _part(rt_accelerations, 5)
    rt_lin_am: ClassVar = _part(rt_accelerations, slice(3, 6))

    def _difference(
        self, read: Callable[..., Floats], other: Self | None, axes: Self | None, *state: Any
    ) -> Floats:
        difference = read(self, *state) - (0 if other is None else read(other, *state))
        if axes is None:
            return difference
        return (difference.reshape(-1, 3) @ axes.rt_xmat(*state)).ravel()


class BodyAccessors(_Located):
    """Momentum and energy are those of the centre of mass, as in telemetry."""

    _prefix = ""
    _object = mujoco.mjtObj.mjOBJ_XBODY

    rt_spatial_vel: ClassVar = _Located.rt_vel

    def rt_mass(self, mj_model: AnyModel) -> float:
        """Return the body's mass in kg, without its children's."""
        return float(native(mj_model).body_mass[self.get_id(mj_model)])

    def rt_inertia_diag(self, mj_model: AnyModel) -> Floats:
        """Return the (3,) principal moments of inertia."""
        return np.array(native(mj_model).body_inertia[self.get_id(mj_model)])

    def rt_parent_body_id(self, mj_model: AnyModel) -> int:
        return int(native(mj_model).body_parentid[self.get_id(mj_model)])

    def rt_xipos(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) centre of mass."""
        return self._read("xipos", mj_model, mj_data)

    def rt_ximat(self, mj_model: AnyModel, mj_data: Any, flatten: bool = False) -> Floats:
        """Return the principal axes of inertia, as `rt_xmat` returns the body's."""
        matrix = self._read("ximat", mj_model, mj_data)
        return matrix if flatten else matrix.reshape(3, 3)

    def rt_xiquat(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the orientation of the principal axes of inertia, as (w, x, y, z)."""
        return _quat_of(self.rt_ximat(mj_model, mj_data))

    def rt_inertia_world(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3, 3) inertia about the centre of mass."""
        axes = self.rt_ximat(mj_model, mj_data)
        return axes * self.rt_inertia_diag(mj_model) @ axes.T

    def rt_lin_mom(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) linear momentum, in kg m/s."""
        return self.rt_mass(mj_model) * self._center_velocity(mj_model, mj_data)

    def rt_ang_mom(self, mj_model: AnyModel, mj_data: Any) -> Floats:
        """Return the (3,) angular momentum about the centre of mass, in kg m²/s."""
        return self.rt_inertia_world(mj_model, mj_data) @ self.rt_ang_vel(mj_model, mj_data)

    def rt_trans_ke(self, mj_model: AnyModel, mj_data: Any) -> float:
        """Return the kinetic energy of the centre of mass's motion, in joules."""
        velocity = self._center_velocity(mj_model, mj_data)
        return self.rt_mass(mj_model) * float(velocity @ velocity) / 2

    def rt_rot_ke(self, mj_model: AnyModel, mj_data: Any) -> float:
        """Return the kinetic energy of the rotation about the centre of mass, in joules."""
        return float(self.rt_ang_vel(mj_model, mj_data) @ self.rt_ang_mom(mj_model, mj_data)) / 2

    def rt_ke(self, mj_model: AnyModel, mj_data: Any) -> float:
        """Return the total kinetic energy, in joules."""
        return self.rt_trans_ke(mj_model, mj_data) + self.rt_rot_ke(mj_model, mj_data)

    def rt_pe(self, mj_model: AnyModel, mj_data: Any, ref_point: ArrayLike = (0, 0, 0)) -> float:
        """Return gravity's potential energy, which is zero at `ref_point`."""
        offset = self.rt_xipos(mj_model, mj_data) - Pos(ref_point)
        return -self.rt_mass(mj_model) * float(_gravity(native(mj_model)) @ offset)

    def set_initial_velocity(
        self,
        mj_model: AnyModel,
        mj_data: Any,
        linear_velocity: ArrayLike = (0, 0, 0),
        angular_velocity: ArrayLike = (0, 0, 0),
        angle: Angle | str = Angle.RADIAN,
        reference: Pose | None = None,
    ) -> None:
        """Make a free body move as if it were attached to a frame with these velocities.

        Args:
            mj_model: The compiled model.
            mj_data: Its data, whose `qvel` is set.
            linear_velocity: The velocity of that frame's origin, in the frame's axes, in m/s.
            angular_velocity: The frame's angular velocity, in its own axes.
            angle: The angular velocity's unit per second, "radian" or "degree".
            reference: The frame's pose. The default is the world frame, so that the body turns
                about the world's origin. Pass the body's own pose to spin it in place.

        Raises:
            ModelError: The body has no free joint.
        """
        model, data, frame = native(mj_model), native_data(mj_data), reference or PoseQuat()
        joint = model.body_jntadr[self.get_id(model)]
        if joint < 0 or model.jnt_type[joint] != mujoco.mjtJoint.mjJNT_FREE:
            raise ModelError(f"{label_of(self)} has no free joint. Set its joints' qvel instead.")
        checks.one_of(str(angle), "angle", [each.value for each in Angle])
        axes = frame.as_matrix()
        spin = axes @ Pos(angular_velocity)
        spin = np.radians(spin) if angle == Angle.DEGREE else spin
        velocity = axes @ Pos(linear_velocity)
        qpos, qvel = data.qpos[model.jnt_qposadr[joint] :], data.qvel[model.jnt_dofadr[joint] :]
        qvel[:3] = velocity + np.cross(spin, qpos[:3] - frame.pos)
        qvel[3:6] = spin @ PoseQuat(quat=qpos[3:7]).as_matrix()  # MuJoCo's is in the body's axes.
        for update in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
            update(model, data)

    def _center_velocity(self, model: AnyModel, data: Any) -> Floats:
        return self._motion(mujoco.mj_objectVelocity, mujoco.mjtObj.mjOBJ_BODY, model, data)[3:]


def _gravity(model: mujoco.MjModel) -> Floats:
    return np.zeros(3) if model.opt.disableflags & _NO_GRAVITY else np.array(model.opt.gravity)


def _quat_of(matrix: Floats) -> Floats:
    quat = np.empty(4)
    mujoco.mju_mat2Quat(quat, matrix.ravel())
    return quat

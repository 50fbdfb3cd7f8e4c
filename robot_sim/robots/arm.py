"""The motors that carry a robot's end effector, as the coordinates of inverse kinematics."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.core.bodies import subtree
from robot_sim.core.parts import Parts
from robot_sim.errors import UnsupportedError
from robot_sim.robots.ik import Chain, Fit, Floats, bounded_step
from robot_sim.robots.motor_loop import SPEEDS
from robot_sim.robots.motors import Motor
from robot_sim.robots.space import quat_of

_Joint = mujoco.mjtJoint
_LONGEST_STEP = 0.5  # m or rad
_RESTARTS, _ENOUGH_SOLUTIONS = 24, 6
_NEARBY_SECONDS = 0.6  # if a solution is this near, no other posture is searched for
_LOOK_AHEAD = 0.25  # s: under velocity control, a joint slows down this long before its limit
_METRES_A_RADIAN = 0.3
_VELOCITY_DAMPING = 2e-4


class ReachPlan(NamedTuple):
    """How an arm gets to a pose. Each array has a number for each of `motors`."""

    motors: tuple[str, ...]
    change: Floats
    """How far each motor has to move."""
    goals: Floats
    """The positions to command, which make up for the sag of each servo."""
    seconds: float
    position_error: float
    angle_error: float


class Arm(Chain):
    """An arm's kinematics in terms of its motors, on a copy of the state.

    Joints follow the motors through tendons and equalities. Everything else stays where it is.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        parts: Parts,
        root: int,
        motors: Iterable[Motor],
        end_effector: str,
        held: Collection[str] = (),
    ) -> None:
        """The motors that are `held`, such as a gripper's, are not used for reaching."""
        self._model, self._data = model, mujoco.MjData(model)
        self._site = parts.get("site", end_effector)
        self.body = (
            parts.id("body", end_effector) if self._site is None else model.site_bodyid[self._site]
        )
        self._point: tuple[Floats, Floats] | None = None
        joints = subtree(model, root)[model.jnt_bodyid] & (model.jnt_type != int(_Joint.mjJNT_FREE))
        self._dofs = np.flatnonzero(joints[model.dof_jntid])
        is_scalar = model.jnt_type >= int(_Joint.mjJNT_SLIDE)
        self._ranged = np.flatnonzero(joints & is_scalar & model.jnt_limited)
        self._equalities = list(parts.prefixed("equality").values())
        self._all = [motor for motor in motors if motor.kind != "other"]
        self._outputs = [motor.output for motor in self._all]
        self._gears = np.array([motor.gear for motor in self._all])

        self._linearise()
        carries = np.abs(self._velocities_per_dof() @ self._tangent()).max(axis=0, initial=0) > 1e-9
        self._used = np.flatnonzero(
            carries & np.array([m.name not in held for m in self._all], bool)
        )
        self.motors = [self._all[index] for index in self._used]
        if not self.motors:
            raise UnsupportedError(
                f"No motor moves the end effector {end_effector!r}. Name a site or body that "
                "position, velocity or torque actuators carry."
            )
        self.longest_step = np.full(len(self.motors), _LONGEST_STEP)
        self._speeds = np.array([min(SPEEDS[m.unit], m.top_speed) for m in self.motors])
        self._find_ranges()

    def stand_as(self, data: mujoco.MjData) -> None:
        """Take the robot's present posture and place, from which the other methods start."""
        for field in ("qpos", "mocap_pos", "mocap_quat", "eq_active"):
            getattr(self._data, field)[:] = getattr(data, field)
        self._linearise()
        self._start = self._positions

    def hold_by(self, body: int, point: Floats, axes: Floats) -> None:
        """Let a point and (3, 3) axes in a body's frame take the end effector's place."""
        self.body, self._point = body, (point, axes)

    @property
    def posed(self) -> mujoco.MjData:
        """The model as it was last placed."""
        return self._data

    def values(self) -> Floats:
        """Return the positions of `motors`, as last placed."""
        return self._positions[self._used]

    def dof_rates(self) -> Floats:
        """Return how far each of the model's degrees of freedom moves per unit of each motor."""
        rates = np.zeros((self._model.nv, len(self.motors)))
        rates[self._dofs] = self._tangent()[:, self._used]
        return rates

    def place_motor(self, name: str, position: float) -> None:
        """Move a motor that is not used for reaching, and the joints that follow it."""
        self._start = self._start.copy()
        self._start[[motor.name for motor in self._all].index(name)] = position
        self.place(self.values())

    def holding(self) -> Floats:
        """Return the commands that hold the motors where they were last placed."""
        return self.values() + self._sag()

    def plan(self, position: Floats, quat: Floats | None) -> ReachPlan:
        """Return the shortest move found to a pose in the world, or else the closest miss."""
        now = self._start[self._used]
        start, mobility = now.clip(self.low, self.high), self._speeds / self._speeds.max()

        def seconds(fit: Fit) -> float:
            return float(np.abs((fit.values - now) / self._speeds).max())

        best = self.descend(start, position, quat, mobility)
        if not best.reached or seconds(best) > _NEARBY_SECONDS:
            fits = [best]
            for seed in self.postures(start):
                fits.append(self.descend(seed, position, quat, mobility))
                if sum(each.reached for each in fits) >= _ENOUGH_SOLUTIONS:
                    break
            fits = [each._replace(values=self.unwound(each.values, start)) for each in fits]
            closest = min(each.miss for each in fits)
            good = [each for each in fits if each.reached or each.miss < closest + 1e-4]
            # The first fit keeps the present posture, so another must be clearly faster to win.
            best = min(good, key=lambda each: seconds(each) * (1 if each is fits[0] else 1.25))
        if quat is None:
            unturned = self.descend(start, position, self.place(start)[1], mobility)
            if unturned.reached and seconds(unturned) < 2 * seconds(best) + _NEARBY_SECONDS:
                best = unturned
        self.place(best.values)
        values = self._positions[self._used]  # two motors of one joint have to agree
        names = tuple(motor.name for motor in self.motors)
        return ReachPlan(names, values - now, values + self._sag(), seconds(best), *best[1:])

    def velocities(self, linear: Floats, angular: Floats) -> dict[str, float]:
        """Return each motor's velocity for the end effector's, slowed to the motors' speeds.

        Where the arm cannot do both, the linear velocity comes first.
        """
        now, mobility = self._start[self._used], self._speeds / self._speeds.max()
        low = np.minimum(self.low - now, 0) / _LOOK_AHEAD
        high = np.maximum(self.high - now, 0) / _LOOK_AHEAD
        weights = np.repeat([1, _METRES_A_RADIAN], 3)
        jacobian, twist = weights[:, None] * self.jacobian(), weights * np.append(linear, angular)
        rates = bounded_step(jacobian, twist, mobility, _VELOCITY_DAMPING, low, high)
        left = linear - jacobian[:3] @ rates
        rates += bounded_step(
            jacobian[:3], left, mobility, _VELOCITY_DAMPING, low - rates, high - rates
        )
        rates /= max(np.abs(rates / self._speeds).max(), 1)
        return {motor.name: rate for motor, rate in zip(self.motors, rates.tolist(), strict=True)}

    def place(self, values: Floats) -> tuple[Floats, Floats]:
        model, data = self._model, self._data
        wanted, step = self._start.copy(), np.zeros(model.nv)
        wanted[self._used] = values
        for _ in range(10):  # Newton's method, which needs one step unless a coupling is curved
            left = np.append(wanted - self._positions, -self._violations)
            step[self._dofs] = self._inverse @ left
            if np.abs(step).max() < 1e-9:
                break
            mujoco.mj_integratePos(model, data.qpos, step, 1)
            self._linearise()
        position, rotation = self._pose()
        return position.copy(), quat_of(rotation)

    def jacobian(self) -> Floats:
        return self._velocities_per_dof() @ self._tangent()[:, self._used]

    def _pose(self) -> tuple[Floats, Floats]:
        data = self._data
        if self._point is not None:
            frame = data.xmat[self.body].reshape(3, 3)
            return data.xpos[self.body] + frame @ self._point[0], frame @ self._point[1]
        if self._site is None:
            return data.xpos[self.body], data.xmat[self.body]
        return data.site_xpos[self._site], data.site_xmat[self._site]

    def _velocities_per_dof(self) -> Floats:
        rows = np.empty((6, self._model.nv))
        mujoco.mj_jac(self._model, self._data, rows[:3], rows[3:], self._pose()[0], self.body)
        return rows[:, self._dofs]

    def _tangent(self) -> Floats:
        """Return how far each of the robot's degrees of freedom moves per unit of each motor."""
        return self._inverse[:, : len(self._all)]

    def _linearise(self) -> None:
        """Find the motors' positions and the equalities' errors, and how to change those."""
        model, data = self._model, self._data
        for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_tendon):
            stage(model, data)
        mujoco.mj_transmission(model, data)
        self._positions: Floats = data.actuator_length[self._outputs] / self._gears
        moments = np.empty((model.nout, model.nv))
        sparsity = data.moment_rownnz, data.moment_rowadr, data.moment_colind
        mujoco.mju_sparse2dense(moments, data.actuator_moment, *sparsity)
        rows, self._violations = moments[self._outputs] / self._gears[:, None], np.empty(0)
        if self._equalities:
            mujoco.mj_makeConstraint(model, data)
            ours = np.flatnonzero(np.isin(data.efc_id[: data.ne], self._equalities))
            couplings = np.zeros((len(ours), model.nv))
            for coupling, row in zip(couplings, ours, strict=True):
                mujoco.mj_mulJacTVec(model, data, coupling, 1.0 * (np.arange(data.nefc) == row))
            rows, self._violations = np.vstack([rows, couplings]), data.efc_pos[ours]
        rows = rows[:, self._dofs]
        if not np.array_equal(rows, vars(self).get("_rows", ())):
            self._rows, self._inverse = rows, np.linalg.pinv(rows, rcond=1e-6)

    def _find_ranges(self) -> None:
        """A motor's range ends where it, or a joint that it alone moves, meets a stop."""
        model, self._start = self._model, self._positions
        origin, qpos = self._start[self._used], self._data.qpos.copy()
        tangent = self._tangent()[:, self._used]
        self.place(origin + 0.01)
        bends = np.abs(self._tangent()[:, self._used] - tangent)
        self.is_linear = bool(bends.max() < 1e-9)
        """Whether its joints move in proportion to its motors."""
        moves = np.abs(tangent) > 1e-9
        self.low, self.high = np.array([(motor.low, motor.high) for motor in self.motors]).T
        for joint in self._ranged:
            row = np.searchsorted(self._dofs, model.jnt_dofadr[joint])
            if bends[row].max() < 1e-9 and moves[row].sum() == 1:
                motor = moves[row].argmax()
                room = model.jnt_range[joint] - qpos[model.jnt_qposadr[joint]]
                low, high = np.sort(origin[motor] + room / tangent[row, motor])
                self.low[motor] = max(self.low[motor], low)
                self.high[motor] = min(self.high[motor], high)
        is_hinge = [motor.unit == "rad" for motor in self.motors]
        self._is_periodic = (moves.sum(axis=0) == 1) & is_hinge

    def postures(self, start: Floats) -> Floats:
        """Return the same spread of postures each time, the nearest first."""
        low = np.where(np.isfinite(self.low), self.low, start - math.pi)
        high = np.where(np.isfinite(self.high), self.high, start + math.pi)
        postures = np.random.default_rng(0).uniform(low, high, (_RESTARTS, len(start)))
        seconds = np.abs((postures - start) / self._speeds).max(axis=1)
        return np.asarray(postures[seconds.argsort()])

    def unwound(self, values: Floats, start: Floats) -> Floats:
        """Take off the whole turns that a hinge has no need to make."""
        turns = np.round((values - start) / math.tau) * self._is_periodic
        nearer = values - turns * math.tau
        return np.where((self.low <= nearer) & (nearer <= self.high), nearer, values)

    def _sag(self) -> Floats:
        """Return how far each position servo gives under the robot's own weight, as placed."""
        model, data, weight = self._model, self._data, np.empty(self._model.nv)
        mujoco.mj_comVel(model, data)
        mujoco.mj_passive(model, data)
        mujoco.mj_rne(model, data, 0, weight)
        load = (weight - data.qfrc_gravcomp - data.qfrc_spring)[self._dofs] @ self._tangent()
        stiffness = np.array([motor.stiffness or math.inf for motor in self.motors])
        return np.asarray(load[self._used] / stiffness)

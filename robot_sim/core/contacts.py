"""The accelerations that MuJoCo leaves out of contacts, for lack of which held things creep.

A contact sticks when the relative acceleration of its two bodies, J a + J-dot v, is zero. MuJoCo
solves for J a alone, and friction has a damper but no spring to bring back what is lost. So a
thing in a turning hand creeps outwards, however hard it is squeezed.

Nor is `a` what a damped joint gains: Euler and the implicit integrators apply damping after the
solver, and the held thing, which has none, runs ahead. The last step's shortfall makes up for that.

Both go into the contacts' reference accelerations, where MuJoCo itself puts J-dot v for welds.
The solver still keeps each force inside its friction cone, so what should slip does.
"""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

_SLOWEST_TURN = 0.005  # rad/s; below it, the creep is some 0.02 mm a radian
_RK4 = int(mujoco.mjtIntegrator.mjINT_RK4)
_DISCRETE = int(mujoco.mjtIntegrator.mjINT_DISCRETE)
_ELLIPTIC = int(mujoco.mjtCone.mjCONE_ELLIPTIC)
_AFTER_VELOCITY = int(mujoco.mjtStage.mjSTAGE_VEL)


class _Pair(NamedTuple):
    """Two bodies that can move independently, and the indices of the contacts between them."""

    first: int
    second: int
    contacts: list[int]


class TurningContacts:
    """MuJoCo's dynamics, with no creep between rigid bodies that touch and turn together.

    Where there are none, the results are MuJoCo's own. No result depends on earlier calls, but
    only one thread may use an instance at a time.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._geoms = b""
        self._pairs: list[_Pair] = []
        self._jacobians = np.empty((2, 6, model.nv))
        self._halves = [(each[:3], each[3:]) for each in self._jacobians]

    def any_in(self, data: mujoco.MjData) -> bool:
        """Tell whether the contacts and velocities last computed in `data` need correcting."""
        return bool(self._turning_pairs(data))

    @property
    def touching(self) -> bool:
        """Whether the last call found any bodies that touch and could turn together."""
        return bool(self._pairs)

    def step(self, data: mujoco.MjData, shortfall: NDArray[np.float64], steps: int) -> None:
        """Do as `mj_step` does, corrected.

        `shortfall` is (nv,): by how much the last step's acceleration fell short of its `qacc`.
        It is updated in place, and may start as zeros.
        """
        model = self._model
        timestep, integrator = model.opt.timestep, model.opt.integrator
        for _ in range(steps):
            mujoco.mj_step1(model, data)
            pairs = self._turning_pairs(data)
            if integrator == _RK4:
                # Only the first of the four stages can be reached. It counts for a sixth.
                self._shift_references(data, pairs, gain=6.0, lead=0.0)
                # `mj_forwardSkip` would call the control callback a second time.
                mujoco.mj_fwdActuation(model, data)
                mujoco.mj_fwdAcceleration(model, data)
                mujoco.mj_fwdConstraint(model, data)
                mujoco.mj_sensorAcc(model, data)
                mujoco.mj_checkAcc(model, data)
                mujoco.mj_RungeKutta(model, data, 4)
            elif integrator == _DISCRETE:
                self._move_surfaces(data, pairs)
                mujoco.mj_step2(model, data)
            else:
                self._shift_references(data, pairs, gain=1.0, lead=timestep / 2)
                self._make_up(data, pairs, shortfall)
                before = data.qvel.copy()
                mujoco.mj_step2(model, data)
                shortfall[:] = data.qacc - (data.qvel - before) / timestep

    def add_centripetal(self, data: mujoco.MjData) -> bool:
        """Add J-dot v between the velocity stage and the solver, so that sensors feel it.

        Return whether any contact needed it.
        """
        if not (pairs := self._turning_pairs(data)):
            return False
        if self._model.opt.integrator == _DISCRETE:
            self._move_surfaces(data, pairs)
        else:
            self._shift_references(data, pairs, gain=1.0, lead=self._model.opt.timestep / 2)
        return True

    def forward(self, data: mujoco.MjData) -> None:
        """Do as `mj_forward` does, with J-dot v."""
        mujoco.mj_forward(self._model, data)
        if self.add_centripetal(data):
            mujoco.mj_forwardSkip(self._model, data, _AFTER_VELOCITY, 0)

    def _turning_pairs(self, data: mujoco.MjData) -> list[_Pair]:
        """Return the pairs that turn as one. In rolling, J-dot v would depend on their shapes."""
        if (geoms := data.contact.geom).tobytes() != self._geoms:
            self._geoms, self._pairs = geoms.tobytes(), _pairs_of(self._model, geoms.tolist())
        if not self._pairs:
            return []
        turning, spins = [], data.cvel.data
        for pair in self._pairs:
            together = apart = 0.0
            for axis in range(3):
                first, second = spins[pair.first, axis], spins[pair.second, axis]
                together += first * second
                apart += (second - first) * (second - first)
            if together > apart + _SLOWEST_TURN**2:
                turning.append(pair)
        return turning

    def _shift_references(
        self, data: mujoco.MjData, pairs: list[_Pair], gain: float, lead: float
    ) -> None:
        """Take J-dot v from friction's reference accelerations. The normal has a spring.

        In a step a free body moves along a line, and the hand along an arc. They end at one point
        if the line is parallel to the arc's middle, which is `lead` seconds ahead.
        """
        friction, reference = data.contact.friction.data, data.efc_aref.data
        is_elliptic = self._model.opt.cone == _ELLIPTIC
        gains = data.efc_KBIP.data
        for index, row, terms in self._jdot_v(data, pairs):
            scale = gain - lead * gains[row + 1, 1]
            for axis, term in enumerate(terms):
                if is_elliptic:
                    reference[row + 1 + axis] -= scale * term
                else:
                    # A pyramid's edges are the normal plus and minus friction times each axis.
                    change = scale * term * friction[index, axis]
                    reference[row + 2 * axis] -= change
                    reference[row + 2 * axis + 1] += change

    def _move_surfaces(self, data: mujoco.MjData, pairs: list[_Pair]) -> None:
        """Do the same for the discrete integrator, which makes its references anew.

        A moving surface is the one way into them. It damps the velocity at the end of the step, so
        the arc's middle is half a step behind.
        """
        option, contact = self._model.opt, data.contact
        for index, _, terms in self._jdot_v(data, pairs):
            # This integrator has not filled `efc_KBIP` yet.
            solref, impedance = contact.solref[index], contact.solimp[index, 1]
            if option.cone == _ELLIPTIC and contact.solreffriction[index].any():
                solref = contact.solreffriction[index]
            stiffness, damping = _spring_of(*solref)
            damping /= impedance
            if option.cone != _ELLIPTIC:
                # A pyramid's edges have the normal's spring, which damps too as it looks ahead.
                damping += option.timestep * stiffness / impedance
            if damping > 0:
                seconds = 1 / damping + option.timestep / 2
                contact.surfacevel[index, : len(terms)] += np.multiply(terms, seconds)
                self._model.flg_surfacevel = True

    def _make_up(
        self, data: mujoco.MjData, pairs: list[_Pair], shortfall: NDArray[np.float64]
    ) -> None:
        """Add to the contacts' reference accelerations what damping took from the last step."""
        contact, missed = data.contact, np.empty(data.nefc)
        mujoco.mj_mulJacVec(self._model, data, missed, shortfall)
        rows, dims = contact.efc_address.data, contact.dim.data
        reference, changes = data.efc_aref.data, missed.data
        is_elliptic = self._model.opt.cone == _ELLIPTIC
        for pair in pairs:
            for index in pair.contacts:
                if (first := rows[index]) >= 0:
                    count = dims[index] if is_elliptic else 2 * dims[index] - 2
                    for row in range(first, first + count):
                        reference[row] += changes[row]

    def _jdot_v(
        self, data: mujoco.MjData, pairs: list[_Pair]
    ) -> Iterator[tuple[int, int, tuple[float, ...]]]:
        """Yield, for each contact with friction, its index, its first row and J-dot v.

        That is along its two tangents, and about its normal if it resists twisting.
        """
        # For a handful of contacts, plain floats are several times faster than arrays.
        contact = data.contact
        points, frames = contact.pos, contact.frame
        rows, dims = contact.efc_address.data, contact.dim.data
        for first, second, contacts in pairs:
            origin = points[contacts[0]]
            mujoco.mj_jacDot(self._model, data, *self._halves[0], origin, first)
            mujoco.mj_jacDot(self._model, data, *self._halves[1], origin, second)
            of_first, of_second = self._jacobians.dot(data.qvel)
            ax, ay, az, wx, wy, wz = (of_second - of_first).tolist()
            x0, y0, z0 = origin.tolist()
            for index in contacts:
                if (row := rows[index]) < 0 or dims[index] == 1:
                    continue
                x, y, z = points[index].tolist()
                x, y, z = x - x0, y - y0, z - z0
                x, y, z = ax + wy * z - wz * y, ay + wz * x - wx * z, az + wx * y - wy * x
                nx, ny, nz, ux, uy, uz, vx, vy, vz = frames[index].tolist()
                slide = ux * x + uy * y + uz * z, vx * x + vy * y + vz * z
                terms = slide if dims[index] == 3 else (*slide, nx * wx + ny * wy + nz * wz)
                yield index, row, terms


def _pairs_of(model: mujoco.MjModel, geoms: list[list[int]]) -> list[_Pair]:
    """Group contacts, given as pairs of geoms, by their bodies."""
    bodies, trees = model.geom_bodyid.data, model.body_treeid.data
    contacts: dict[tuple[int, int], list[int]] = {}
    for index, (one, other) in enumerate(geoms):
        # A flex has no geom, and what cannot move has no tree.
        if one >= 0 and other >= 0:
            first, second = bodies[one], bodies[other]
            if trees[first] >= 0 and trees[second] >= 0 and trees[first] != trees[second]:
                contacts.setdefault((first, second), []).append(index)
    return [_Pair(*pair, indices) for pair, indices in contacts.items()]


def _spring_of(first: float, second: float) -> tuple[float, float]:
    """Return the stiffness and damping of a `solref` in either format, at full impedance."""
    if first <= 0:
        return -first, -second
    return 1 / max((first * second) ** 2, mujoco.mjMINVAL), 2 / first

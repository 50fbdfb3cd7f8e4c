"""The accelerations that MuJoCo leaves out of contacts, for lack of which held things creep.

A contact sticks when the relative acceleration of its two bodies, J a + J-dot v, is zero. MuJoCo
solves for J a alone, and friction has a damper but no spring to bring back what is lost. So a
thing in a turning hand creeps outwards, however hard it is squeezed.

Nor is `a` what a damped joint gains: Euler and the implicit integrators apply damping after the
solver, and the held thing, which has none, runs ahead. The last step's shortfall makes up for that.

Both go into the contacts' reference accelerations, where MuJoCo itself puts J-dot v for welds.
The solver still keeps each force inside its friction cone, so what should slip does.
"""

import functools
from collections.abc import Callable
from typing import Any

import mujoco

from robot_sim.kernels.engine import address_of
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import (
    DataPointer,
    ModelPointer,
    Pointer,
    Struct,
    floats,
    native,
    struct,
)

_SLOWEST_TURN = 0.005  # rad/s; below it, the creep is some 0.02 mm a radian
_RK4 = int(mujoco.mjtIntegrator.mjINT_RK4)
_DISCRETE = int(mujoco.mjtIntegrator.mjINT_DISCRETE)
_ELLIPTIC = int(mujoco.mjtCone.mjCONE_ELLIPTIC)
_AFTER_VELOCITY = int(mujoco.mjtStage.mjSTAGE_VEL)
_TINY = float(mujoco.mjMINVAL)


@struct
class TurningContacts(Struct):
    """MuJoCo's dynamics, with no creep between rigid bodies that touch and turn together.

    Where there are none, the results are MuJoCo's own. No result depends on earlier calls, but
    only one thread may use an instance at a time.
    """

    m: ModelPointer
    d: DataPointer
    jacobian: Pointer[float]
    """Room for (6, nv)."""
    turning: bool
    touching: bool
    """What `survey` found: bodies that turn together, and any that could."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        super().__init__(address_of(model), address_of(data), floats([0.0] * (6 * model.nv)))
        self._model, self._data = model, data

    def add_centripetal(self) -> bool:
        """Add J-dot v between the velocity stage and the solver, so that sensors feel it.

        Return whether any contact needed it.
        """
        if self._model.ntree > 1 and self._data.ncon:
            self._add_centripetal()
            return self.turning
        return False

    def forward(self) -> None:
        """Do as `mj_forward` does, with J-dot v."""
        mujoco.mj_forward(self._model, self._data)
        if self.add_centripetal():
            mujoco.mj_forwardSkip(self._model, self._data, _AFTER_VELOCITY, 0)

    @functools.cached_property
    def _add_centripetal(self) -> Callable[[], None]:
        return centripetal.bound(self)

    # The rest runs only compiled.

    def survey(self) -> None:
        """Look at the contacts and velocities that were last computed."""
        self.turning = self.touching = False
        for index in range(self.d.ncon):
            first, second = self._bodies(self.d.contact[index])
            if first >= 0:
                self.touching = True
                self.turning |= self._turn_together(first, second)

    def step(self, shortfall: Pointer[float]) -> None:
        """Do as `mj_step` does, corrected.

        `shortfall` is (nv,): by how much the last step's acceleration fell short of its `qacc`.
        It is updated in place, and may start as zeros.
        """
        m, d = self.m, self.d
        native.mj_step1(m, d)
        if m.opt.integrator == _RK4:
            # Only the first of the four stages can be reached. It counts for a sixth.
            self.correct(6.0, 0.0)
            # `mj_forwardSkip` would call the control callback a second time.
            native.mj_fwdActuation(m, d)
            native.mj_fwdAcceleration(m, d)
            native.mj_fwdConstraint(m, d)
            native.mj_sensorAcc(m, d)
            native.mj_checkAcc(m, d)
            native.mj_RungeKutta(m, d, 4)
            return
        self.correct(1.0, m.opt.timestep / 2)
        if m.opt.integrator == _DISCRETE:
            native.mj_step2(m, d)
            return
        self._make_up(shortfall)
        for dof in range(m.nv):
            shortfall[dof] = d.qvel[dof]
        native.mj_step2(m, d)
        for dof in range(m.nv):
            shortfall[dof] = d.qacc[dof] - (d.qvel[dof] - shortfall[dof]) / m.opt.timestep

    def correct(self, gain: float, lead: float) -> None:
        """Take J-dot v from friction's reference accelerations. The normal has a spring.

        In a step a free body moves along a line, and the hand along an arc. They end at one point
        if the line is parallel to the arc's middle, which is `lead` seconds ahead.
        """
        m, d = self.m, self.d
        self.turning = False
        for index in range(d.ncon):
            contact = d.contact[index]
            if not self._needs_correcting(contact) or contact.dim == 1:
                continue
            self.turning, row, terms = True, contact.efc_address, self._jdot_v(contact)
            for axis in range(2 if contact.dim == 3 else 3):
                if m.opt.integrator == _DISCRETE:
                    self._move_surface(contact, axis, terms[axis])
                    continue
                change = (gain - lead * d.efc_KBIP[4 * (row + 1) + 1]) * terms[axis]
                if m.opt.cone == _ELLIPTIC:
                    d.efc_aref[row + 1 + axis] -= change
                else:
                    # A pyramid's edges are the normal plus and minus friction times each axis.
                    d.efc_aref[row + 2 * axis] -= change * contact.friction[axis]
                    d.efc_aref[row + 2 * axis + 1] += change * contact.friction[axis]

    def _move_surface(self, contact: Any, axis: int, term: float) -> None:
        """Do the same for the discrete integrator, which makes its references anew.

        A moving surface is the one way into them. It damps the velocity at the end of the step, so
        the arc's middle is half a step behind.
        """
        # This integrator has not filled `efc_KBIP` yet.
        option, solref, own = self.m.opt, contact.solref, contact.solreffriction
        if option.cone == _ELLIPTIC and (own[0] != 0 or own[1] != 0):
            solref = own
        stiffness, damping = -solref[0], -solref[1]
        if solref[0] > 0:
            stiffness, damping = 1 / max((solref[0] * solref[1]) ** 2, _TINY), 2 / solref[0]
        if option.cone != _ELLIPTIC:
            # A pyramid's edges have the normal's spring, which damps too as it looks ahead.
            damping += option.timestep * stiffness
        if damping > 0:
            contact.surfacevel[axis] += term * (contact.solimp[1] / damping + option.timestep / 2)
            self.m.flg_surfacevel = True

    def _make_up(self, shortfall: Pointer[float]) -> None:
        """Add to the contacts' reference accelerations what damping took from the last step."""
        m, d = self.m, self.d
        native.mj_markStack(d)
        missed = native.mj_stackAllocNum(d, d.nefc)
        native.mj_mulJacVec(m, d, missed, shortfall)
        for index in range(d.ncon):
            contact = d.contact[index]
            if self._needs_correcting(contact):
                count = contact.dim if m.opt.cone == _ELLIPTIC else 2 * contact.dim - 2
                for row in range(contact.efc_address, contact.efc_address + count):
                    d.efc_aref[row] += missed[row]
        native.mj_freeStack(d)

    def _needs_correcting(self, contact: Any) -> bool:
        first, second = self._bodies(contact)
        return bool(first >= 0 and contact.efc_address >= 0 and self._turn_together(first, second))

    def _bodies(self, contact: Any) -> tuple[int, int]:
        """Return the two that touch, or -1 unless they can move independently."""
        m, one, other = self.m, contact.geom[0], contact.geom[1]
        # A flex has no geom, and what cannot move has no tree.
        if one >= 0 and other >= 0:
            first, second = m.geom_bodyid[one], m.geom_bodyid[other]
            tree, other_tree = m.body_treeid[first], m.body_treeid[second]
            if tree >= 0 and other_tree >= 0 and tree != other_tree:
                return first + 0, second + 0
        return -1, -1

    def _turn_together(self, first: int, second: int) -> bool:
        """In rolling, J-dot v would depend on their shapes."""
        together = apart = 0.0
        for axis in range(3):
            one, other = self.d.cvel[6 * first + axis], self.d.cvel[6 * second + axis]
            together += one * other
            apart += (other - one) * (other - one)
        return together > apart + _SLOWEST_TURN**2

    def _jdot_v(self, contact: Any) -> tuple[float, float, float]:
        """Return it along the contact's two tangents, and about its normal."""
        m, d, jacobian, bodies = self.m, self.d, self.jacobian, self._bodies(contact)
        along = across = about = 0.0
        for side in range(2):
            turning = native.offset(jacobian, 3 * m.nv)
            native.mj_jacDot(m, d, jacobian, turning, contact.pos, bodies[side])
            for axis in range(3):
                linear = native.mju_dot(native.offset(jacobian, axis * m.nv), d.qvel, m.nv)
                angular = native.mju_dot(native.offset(turning, axis * m.nv), d.qvel, m.nv)
                along += (2 * side - 1) * contact.frame[3 + axis] * linear
                across += (2 * side - 1) * contact.frame[6 + axis] * linear
                about += (2 * side - 1) * contact.frame[axis] * angular
        return along, across, about


@routine("the controllers")
def centripetal(_model: int, _data: int, _index: int, block: TurningContacts) -> None:
    block.correct(1.0, block.m.opt.timestep / 2)

"""Runs of physics steps with their controllers and contact corrections, compiled, off the GIL."""

import ctypes
import functools
from collections.abc import Sequence
from typing import Annotated

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.components import NEVER, Controller
from robot_sim.core.contacts import TurningContacts, centripetal
from robot_sim.core.sleep import AWAKE, SLEEP
from robot_sim.kernels.engine import Guard
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import Pointer, Struct, native, struct

_FIRST_DIVERGENCE = int(mujoco.mjtWarning.mjWARN_BADQPOS)
_LAST_DIVERGENCE = int(mujoco.mjtWarning.mjWARN_BADQACC)
DIVERGENCE = slice(_FIRST_DIVERGENCE, _LAST_DIVERGENCE + 1)
_DRIVEN = int(mujoco.mjtSleepPolicy.mjSLEEP_AUTO_NEVER)
_NEVER_SLEEPS = int(mujoco.mjtSleepPolicy.mjSLEEP_NEVER)
_IDLE_PERIODS = 8  # between checks of the contacts while nothing is held


@struct
class _Hook(Struct):
    routine: int
    controller: Pointer[Controller]


@struct
class Stepper(Struct):
    """Steps one data. One thread uses it at a time."""

    contacts: TurningContacts
    hooks: Pointer[_Hook]
    hook_count: int
    count: int
    end: int
    """The world's step count, now and after the run."""
    contact_period: int
    idle: bool
    """Whether no moving bodies touched at the last check."""
    correcting: bool
    carried: Annotated[Pointer[float], 0]

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        super().__init__(contact_period=NEVER)
        # Keeping the room would make a reference cycle, in which the model would linger.
        self._dofs = len(self.make_room("carried", model.nv))
        self.contacts = self.turning_contacts = TurningContacts(model, data)

    @property
    def shortfall(self) -> NDArray[np.float64]:
        """What `TurningContacts.step` carries along, while `correcting`."""
        offset: int = vars(Stepper)["carried"].offset
        return np.frombuffer(memoryview(self), np.float64, self._dofs, offset)

    def hook_up(self, controllers: Sequence[Controller]) -> None:
        """Set the controllers, which act in this order, and compile any that need it now."""
        pointer = ctypes.POINTER(Controller)
        hooks = [_Hook(each.routine.address, pointer(each)) for each in controllers]
        self.hooks, self.hook_count = (_Hook * len(hooks))(*hooks), len(hooks)
        if hooks or self.contact_period != NEVER:
            _ = _run.address, centripetal.address

    def run(self, count: int, steps: int) -> None:
        """Take steps, or fewer if the physics diverges. The caller runs the last step's updates."""
        self.count, self.end = count, count + steps
        if (fatal := self._guard.run(_run.address, ctypes.addressof(self))) is not None:
            raise mujoco.FatalError(fatal)

    @functools.cached_property
    def _guard(self) -> Guard:
        return Guard()

    # The rest runs only compiled.

    def step(self) -> None:
        contacts = self.contacts
        if self.correcting:
            contacts.step(self.carried)
        else:
            native.mj_step(contacts.m, contacts.d)
        if contacts.m.opt.enableflags & SLEEP:
            self.keep_held_awake()
        self.count += 1
        period = self.contact_period
        if self.count % period == 0 and not (self.idle and self.count // period % _IDLE_PERIODS):
            contacts.survey()
            if contacts.turning and not self.correcting:
                native.mju_zero(self.carried, contacts.m.nv)
            self.correcting, self.idle = contacts.turning, not contacts.touching

    def keep_held_awake(self) -> None:
        """Restart the countdown to sleep of whatever touches a tree that never sleeps.

        Otherwise a thing that is held still is ready to sleep, and does so in mid-air in the very
        step in which the fingers let go.
        """
        m, d = self.contacts.m, self.contacts.d
        for index in range(d.ncon):
            geoms = d.contact[index].geom
            for side in range(2 if min(geoms[0], geoms[1]) >= 0 else 0):
                holder = m.body_treeid[m.geom_bodyid[geoms[side]]]
                held = m.body_treeid[m.geom_bodyid[geoms[1 - side]]]
                if holder >= 0 and held >= 0 and d.tree_asleep[held] < 0:
                    policy = m.tree_sleep_policy[holder]
                    if policy in (_DRIVEN, _NEVER_SLEEPS):
                        d.tree_asleep[held] = AWAKE

    def update_controllers(self) -> None:
        for index in range(self.hook_count):
            hook = self.hooks[index]
            if self.count % hook.controller[0].period == 0:
                native.call(hook.routine, hook.controller)


@routine("the controllers")
def _run(_model: int, _data: int, _index: int, block: Stepper) -> None:
    warnings = block.contacts.d.warning
    while True:
        block.step()
        for kind in range(_FIRST_DIVERGENCE, _LAST_DIVERGENCE + 1):
            if warnings[kind].number:
                return
        if block.count == block.end:
            return
        block.update_controllers()

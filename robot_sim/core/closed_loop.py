"""A world with its compiled controllers as a rollout's coupling, whose commands are actions."""

import ctypes
from collections.abc import Sequence

import mujoco
import numpy as np

from robot_sim.core.components import ACT, Controller
from robot_sim.core.stepper import Stepper
from robot_sim.core.world import World
from robot_sim.kernels.engine import address_of
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import Pointer, Struct, native, struct


class ClosedLoop:
    """Each rollout begins with the memories that the world's controllers have at that time."""

    def __init__(
        self, world: World, commanded: Sequence[Controller], data: mujoco.MjData, period: int
    ) -> None:
        """`commanded` take the parts of an action, in order, at the start and every `period`."""
        self._world, self._commanded, self._data, self._period = world, commanded, data, period
        self.state, self.fault = np.zeros(0), np.zeros(1, np.int64)
        self.commands = np.zeros(sum(each.order_count for each in commanded))

    def twin(self, data: mujoco.MjData) -> "ClosedLoop":
        return ClosedLoop(self._world, self._commanded, data, self._period)

    def forward(self) -> None:
        mujoco.mj_forward(self._world.model, self._data)

    def compiled_step(self) -> tuple[int, int]:
        world, data = self._world, self._data
        originals = [each for each in world.components.values() if isinstance(each, Controller)]
        clones = {id(each): each.clone() for each in originals}
        for clone in clones.values():
            clone.d, clone.is_clone, clone.order_count = address_of(data), True, 0
        start = 0
        for original in self._commanded:
            clone = clones[id(original)]
            clone.orders, clone.order_count = _pointer(self.commands[start:]), original.order_count
            start += original.order_count
        stepper = Stepper(world.model, data)
        stepper.hook_up(list(clones.values()))
        stepper.assign(world.stepper.values(_CARRIED), _CARRIED)
        stepper.count, stepper.shortfall[:] = world.step_count, world.stepper.shortfall
        parts = [stepper, *clones.values()]
        firsts = [each.clone() for each in parts]
        memories = [
            _Memory(_pointer(part), _pointer(first), ctypes.sizeof(part) // 8)
            for part, first in zip(parts, firsts, strict=True)
        ]
        block = _Loop(ctypes.pointer(stepper), (_Memory * len(parts))(*memories), len(parts))
        block.start_time, block.action_period = world.data.time, self._period
        self._kept = block, parts, firsts
        return _step.address, ctypes.addressof(block)

    def describe_fault(self) -> str:
        raise AssertionError("Its steps leave no fault of their own.")


_CARRIED = ("contact_period", "idle", "correcting")


@struct
class _Memory(Struct):
    now: Pointer[float]
    first: Pointer[float]
    words: int


@struct
class _Loop(Struct):
    stepper: Pointer[Stepper]
    memories: Pointer[_Memory]
    memory_count: int
    start_time: float
    action_period: int


def _pointer(memory: object) -> Pointer[float]:
    address = memory.ctypes.data if isinstance(memory, np.ndarray) else ctypes.addressof(memory)  # type: ignore[arg-type]
    return ctypes.cast(address, ctypes.POINTER(ctypes.c_double))


@routine("the rollout")
def _step(_model: int, _data: int, _index: int, block: _Loop) -> None:
    stepper = block.stepper[0]
    begins = stepper.contacts.d.time == block.start_time
    if begins:
        for index in range(block.memory_count):
            memory = block.memories[index]
            native.mju_copy(memory.now, memory.first, memory.words)
    if begins or stepper.count % block.action_period == 0:
        for index in range(stepper.hook_count):
            hook = stepper.hooks[index]
            if hook.controller[0].order_count:
                hook.controller[0].job = ACT
                native.call(hook.routine, hook.controller)
    stepper.step()
    stepper.update_controllers()

"""The one rollout: batches of open-loop trajectories, on threads and off the GIL."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.blocks import Block
from robot_sim.kernels.engine import Guard
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import Pointer, compiled, native

Floats = NDArray[np.float64]

_PHYSICS = int(mujoco.mjtState.mjSTATE_FULLPHYSICS)
_WARMSTART = int(mujoco.mjtState.mjSTATE_WARMSTART)
_WARNINGS = int(mujoco.mjtWarning.mjNWARNING)
_HUGE = float(mujoco.mjMAXVAL)
_STEPS_PER_CALL = 4096  # Python hears Ctrl-C between calls


class Coupling(Protocol):
    """Compiled dynamics, such as an orbit, that take the place of `mj_step` for one `MjData`."""

    state: Floats
    """Follows MuJoCo's part of a state vector."""
    commands: Floats
    """Follows MuJoCo's part of a control vector."""
    fault: NDArray[np.int64]
    """(1,), which a step leaves non-zero if it could not be taken."""

    def twin(self, data: mujoco.MjData) -> "Coupling":
        """Return the same dynamics for other data of the model."""

    def forward(self) -> None:
        """Take the place of `mj_forward`."""

    def compiled_step(self) -> tuple[int, int]:
        """Return the addresses of the routine that takes one step and of its block."""

    def describe_fault(self) -> str:
        """Say why the last step could not be taken."""


@dataclass(frozen=True)
class Batch:
    """B rollouts of T steps. Arrays are C-ordered float64, and their sizes are not checked here."""

    initial_state: Floats
    """(B or 1, nstate)."""
    initial_warmstart: Floats
    """(B or 1, nv)."""
    control: Floats
    """(B or 1, T or 1, ncontrol)."""
    control_spec: int
    state: Floats
    """(B, T, nstate), filled with the state after each step."""
    sensordata: Floats
    """(B, T, nsensordata), filled with the readings before each step."""
    held: Floats
    """Inputs that keep these values throughout. The rest keep the model's defaults."""
    held_spec: int


class Stop(NamedTuple):
    """A rollout that could not take one of its steps. Its last good row repeats from there on."""

    rollout: int
    step: int
    cause: str


class Lane:
    """The data, and its coupling if any, on which one thread steps."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, coupling: Coupling | None = None
    ) -> None:
        self._model, self._data, self._coupling = model, data, coupling
        self._physics_size = mujoco.mj_stateSize(model, _PHYSICS)
        self._routine = _roll.address
        self._guard = Guard()
        self._cursor = np.zeros(3, np.int64)
        self._block = Block(
            _Work,
            model=model,
            data=data,
            cursor=self._cursor,
            warnings=data.warning.number,
            sensors=data.sensordata,
            sensor_count=model.nsensordata,
            physics_size=self._physics_size,
            motion_size=model.nq + model.nv,
        )

    def run(self, batch: Batch, rollouts: range, cancelled: threading.Event) -> list[Stop]:
        """Fill in some of the batch's rollouts, and return those that stopped early."""
        self._load(batch, rollouts.stop)
        cursor, stops = self._cursor, []
        cursor[:] = rollouts.start, 0, False
        try:
            while cursor[_ROLLOUT] < rollouts.stop and not cancelled.is_set():
                fatal = self._guard.run(self._routine, self._block.address)
                if fatal is not None or cursor[_STOPPED]:
                    stop = Stop(int(cursor[_ROLLOUT]), int(cursor[_STEP]), fatal or self._cause())
                    stops.append(stop)
                    self._repeat_last_row(batch, stop)
                    cursor[:] = stop.rollout + 1, 0, False
        finally:
            self._data.warning.number[:] = 0
            self._block.update(states=0, readings=0, control=0)
        return stops

    def _load(self, batch: Batch, end: int) -> None:
        control = batch.control
        self._block.update(
            end=end,
            steps=batch.state.shape[1],
            state_size=batch.state.shape[2],
            initial=batch.initial_state,
            initial_stride=_stride(batch.initial_state, 0),
            warmstart=batch.initial_warmstart,
            warmstart_stride=_stride(batch.initial_warmstart, 0),
            held=batch.held,
            held_spec=batch.held_spec,
            control=control,
            control_strides=(_stride(control, 0), _stride(control, 1)),
            control_spec=batch.control_spec,
            input_size=mujoco.mj_stateSize(self._model, batch.control_spec),
            control_size=control.shape[2],
            states=batch.state,
            readings=batch.sensordata,
        )
        if coupling := self._coupling:
            step, block = coupling.compiled_step()
            self._block.update(
                coupled_step=step,
                coupled_block=block,
                coupled_state=coupling.state,
                commands=coupling.commands,
                fault=coupling.fault,
            )

    def _cause(self) -> str:
        if self._coupling and self._coupling.fault[0]:
            return self._coupling.describe_fault()
        warning = self._data.warning
        if warning.number.min() == warning.number.max():
            return "A position or velocity is huge or not a number."
        kind = int(warning.number.argmax())
        return str(mujoco.mju_warningText(kind, int(warning.lastinfo[kind])))

    def _repeat_last_row(self, batch: Batch, stop: Stop) -> None:
        states, readings = batch.state[stop.rollout], batch.sensordata[stop.rollout]
        initial = batch.initial_state[stop.rollout % len(batch.initial_state)]
        states[stop.step :] = states[stop.step - 1] if stop.step else initial
        readings[stop.step :] = readings[stop.step - 1] if stop.step else 0.0
        # The data may be the caller's, who should not be left with the wreck.
        mujoco.mj_resetData(self._model, self._data)
        mujoco.mj_setState(self._model, self._data, states[-1, : self._physics_size], _PHYSICS)
        if self._coupling:
            self._coupling.state[:] = states[-1, self._physics_size :]
            self._coupling.commands[:] = 0.0


def roll_out(batch: Batch, lanes: Sequence[Lane]) -> list[Stop]:
    """Fill in a batch, on a thread for each lane, and return the rollouts that stopped early.

    Each rollout starts from freshly reset data, so none depends on another or on the lanes. The
    first lane runs on the calling thread and takes the last rollouts.
    """
    count, cancelled = len(batch.state), threading.Event()
    lanes = lanes[:count]
    *others, own = (
        range(count * i // len(lanes), count * (i + 1) // len(lanes)) for i in range(len(lanes))
    )
    if not others:
        return lanes[0].run(batch, own, cancelled)
    with ThreadPoolExecutor(len(others), "rollout") as pool:
        try:
            futures = [
                pool.submit(lane.run, batch, share, cancelled)
                for lane, share in zip(lanes[1:], others, strict=True)
            ]
            stops = lanes[0].run(batch, own, cancelled)
            return [stop for future in futures for stop in future.result()] + stops
        finally:
            cancelled.set()


def _stride(array: Floats, axis: int) -> int:
    """Return the items between neighbours along an axis, or zero if it is broadcast."""
    return int(np.prod(array.shape[axis + 1 :])) if array.shape[axis] > 1 else 0


_ROLLOUT, _STEP, _STOPPED = range(3)


class _Work(NamedTuple):
    model: int
    data: int
    cursor: Pointer[int]
    """Where a lane has got to, which outlives a fatal error."""
    end: int
    steps: int
    warnings: Pointer[np.int32]
    """MuJoCo's counts of warnings, at every second place."""
    sensors: Pointer[float]
    sensor_count: int
    motion_size: int
    physics_size: int
    state_size: int
    initial: Pointer[float]
    initial_stride: int
    warmstart: Pointer[float]
    warmstart_stride: int
    held: Pointer[float]
    held_spec: int
    control: Pointer[float]
    control_strides: tuple[int, int]
    control_spec: int
    input_size: int
    control_size: int
    states: Pointer[float]
    readings: Pointer[float]
    coupled_step: int
    coupled_block: int
    coupled_state: Pointer[float]
    commands: Pointer[float]
    fault: Pointer[int]


@routine("the rollout")
def _roll(_model: int, _data: int, _index: int, block: Pointer[_Work]) -> None:
    work = block[0]
    cursor = work.cursor
    coupled_size = work.state_size - work.physics_size
    for _ in range(_STEPS_PER_CALL):
        rollout, step = cursor[_ROLLOUT], cursor[_STEP]
        if rollout == work.end:
            return
        cursor[_STOPPED] = True
        if step == 0 and not _begin(block, rollout):
            return

        strides = work.control_strides
        control = native.offset(work.control, rollout * strides[0] + step * strides[1])
        native.mj_setState(work.model, work.data, control, np.int32(work.control_spec))
        if work.coupled_step:
            command_size = work.control_size - work.input_size
            _copy(work.commands, native.offset(control, work.input_size), command_size)
            native.call(work.coupled_step, work.coupled_block)
            if work.fault[0]:
                return
        else:
            native.mj_step(work.model, work.data)

        row = rollout * work.steps + step
        state = native.offset(work.states, row * work.state_size)
        native.mj_getState(work.model, work.data, state, np.int32(_PHYSICS))
        _copy(native.offset(state, work.physics_size), work.coupled_state, coupled_size)
        _copy(
            native.offset(work.readings, row * work.sensor_count), work.sensors, work.sensor_count
        )
        sound = _is_sound(state, work.motion_size)
        for kind in range(_WARNINGS):
            sound &= work.warnings[2 * kind] == 1
        if not sound:
            return

        cursor[_STOPPED] = False
        cursor[_STEP] = step + 1
        if step + 1 == work.steps:
            cursor[_ROLLOUT], cursor[_STEP] = rollout + 1, 0


@compiled
def _begin(block: Pointer[_Work], rollout: int) -> bool:
    work = block[0]
    model, data = work.model, work.data
    initial = native.offset(work.initial, rollout * work.initial_stride)
    warmstart = native.offset(work.warmstart, rollout * work.warmstart_stride)
    native.mj_resetData(model, data)
    native.mj_setState(model, data, work.held, np.int32(work.held_spec))
    native.mj_setState(model, data, initial, np.int32(_PHYSICS))
    native.mj_setState(model, data, warmstart, np.int32(_WARMSTART))
    if work.coupled_step:
        coupled_size = work.state_size - work.physics_size
        _copy(work.coupled_state, native.offset(initial, work.physics_size), coupled_size)
        work.fault[0] = 0
    # MuJoCo prints a warning, and writes a log file, only when its count is zero.
    for kind in range(_WARNINGS):
        work.warnings[2 * kind] = np.int32(1)
    return _is_sound(initial, work.motion_size)


@compiled
def _is_sound(state: Pointer[float], motion_size: int) -> bool:
    sound = True
    for index in range(1, 1 + motion_size):
        sound &= abs(state[index]) <= _HUGE
    return sound


@compiled
def _copy(target: Pointer[float], source: Pointer[float], count: int) -> None:
    for index in range(count):
        target[index] = source[index]

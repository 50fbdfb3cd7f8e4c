"""What a model's own actuators are, and which input makes each hold a position, speed or force."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import mujoco

from robot_sim.kernels.structs import compiled

Kind = Literal["position", "velocity", "force", "other"]

_Trn, _Dyn, _Gain = mujoco.mjtTrn, mujoco.mjtDyn, mujoco.mjtGain
_FILTERS = (_Dyn.mjDYN_FILTER, _Dyn.mjDYN_FILTEREXACT)


@compiled
def input_for(motor: Any, quantity: float) -> float:
    """Return the input of a `Motor`, or of its `MotorLoop`, for a position, velocity or force."""
    return float(min(max(motor.slope * quantity + motor.offset, motor.min_input), motor.max_input))


@dataclass(frozen=True, kw_only=True)
class Motor:
    """An actuator. Its position is that of its joint or tendon, whatever the gear."""

    name: str
    index: int
    kind: Kind
    """What its first input sets. "other" has no position to go to, or no linear input."""
    inputs: slice
    """The indices of its inputs in `ctrl`."""
    output: int
    joint: int | None
    """The joint that it drives directly, if any."""
    gear: float
    unit: str
    low: float
    high: float
    slope: float
    offset: float
    """The input is `slope * quantity + offset`."""
    min_input: float
    max_input: float
    lag: float
    """Seconds that the input takes to act."""
    lead: float
    """Seconds by which a position servo has to aim ahead, to make up for its damping."""
    stiffness: float
    """A position servo's force per metre, or torque per radian, of error; otherwise 0."""
    top_speed: float = math.inf
    """The speed limit of a position servo that slews its own target, its first activation."""

    @property
    def input_count(self) -> int:
        return int(self.inputs.stop - self.inputs.start)

    input_for = input_for

    def quantity_at(self, value: float) -> float:
        return (value - self.offset) / self.slope


def motors_of(model: mujoco.MjModel, ids: Mapping[str, int]) -> dict[str, Motor]:
    return {name: _describe(model, index, name) for name, index in ids.items()}


def _describe(model: mujoco.MjModel, index: int, name: str) -> Motor:
    first, count = int(model.actuator_ctrladr[index]), int(model.actuator_ctrlnum[index])
    first = max(first, 0)  # a passive actuator has no input
    gear, unit, low, high = _transmission(model, index)
    kind, slope, offset = _law(model, index, gear) if gear and count else ("other", 1.0, 0.0)
    is_limited = count and model.actuator_ctrllimited[first]
    least, most = model.actuator_ctrlrange[first].tolist() if is_limited else (-math.inf, math.inf)
    if kind == "position":
        ends = sorted((each - offset) / slope for each in (least, most))
        # A servo may aim past the joint's stop, which is how a gripper squeezes.
        low, high = ends if is_limited else (low, high)
    _, by_length, by_speed = model.actuator_biasprm[index, :3].tolist()
    is_on_joint = _Trn(model.actuator_trntype[index]) in (
        _Trn.mjTRN_JOINT,
        _Trn.mjTRN_JOINTINPARENT,
    )
    is_filtered = _Dyn(model.actuator_dyntype[index]) in _FILTERS
    slews = kind == "position" and _Dyn(model.actuator_dyntype[index]) == _Dyn.mjDYN_PID
    slew = float(model.actuator_dynprm[index, 1]) if slews else 0.0
    return Motor(
        name=name,
        index=index,
        kind=kind,
        inputs=slice(first, first + count),
        output=int(model.actuator_outadr[index]),
        joint=int(model.actuator_trnid[index, 0]) if is_on_joint else None,
        gear=gear or 1.0,
        unit=unit,
        low=low,
        high=high,
        slope=slope,
        offset=offset,
        min_input=least,
        max_input=most,
        lag=float(model.actuator_delay[index] + is_filtered * model.actuator_dynprm[index, 0]),
        lead=by_speed / by_length if kind == "position" and by_length else 0.0,
        stiffness=-by_length * gear**2 if kind == "position" else 0.0,
        top_speed=slew / abs(gear) if slew else math.inf,
    )


def _transmission(model: mujoco.MjModel, index: int) -> tuple[float, str, float, float]:
    """Return the gear, the unit and the range. The gear is 0 if the actuator has no position."""
    kind, (target, other) = _Trn(model.actuator_trntype[index]), model.actuator_trnid[index]
    gear = float(model.actuator_gear[model.actuator_outadr[index], 0])
    free = (-math.inf, math.inf)
    if kind in (_Trn.mjTRN_JOINT, _Trn.mjTRN_JOINTINPARENT):
        joint = model.jnt_type[target]
        if joint == mujoco.mjtJoint.mjJNT_FREE:
            return 0.0, "", *free
        if joint == mujoco.mjtJoint.mjJNT_BALL:
            size = math.hypot(*model.actuator_gear[model.actuator_outadr[index], :3])
            most = float(model.jnt_range[target, 1]) if model.jnt_limited[target] else 3.0
            return size, "rad", -most, most  # the angle about the gear's axis wraps at π
        low, high = model.jnt_range[target].tolist() if model.jnt_limited[target] else free
        return gear, "m" if joint == mujoco.mjtJoint.mjJNT_SLIDE else "rad", low, high
    if kind == _Trn.mjTRN_TENDON:
        low, high = model.tendon_range[target].tolist() if model.tendon_limited[target] else free
        return gear, "", low, high
    if kind == _Trn.mjTRN_SLIDERCRANK:
        return gear, "m", *free
    return float(kind == _Trn.mjTRN_SITE and other >= 0), "", *free


def _law(model: mujoco.MjModel, index: int, gear: float) -> tuple[Kind, float, float]:
    """Solve `gain * input + bias = 0` for the input, in the steady state."""
    gain, dynamics = float(model.actuator_gainprm[index, 0]), _Dyn(model.actuator_dyntype[index])
    bias_type = model.actuator_biastype[index]
    if model.actuator_gaintype[index] == _Gain.mjGAIN_PID:
        inputs, bit = model.actuator_ctrlspec[index], mujoco.mjtCtrlInput
        if inputs & int(bit.mjINPUT_POS):
            return "position", gear, 0.0
        return ("velocity" if inputs & int(bit.mjINPUT_VEL) else "other"), gear, 0.0
    is_linear = model.actuator_gaintype[index] == _Gain.mjGAIN_FIXED and gain
    is_affine = bias_type == mujoco.mjtBias.mjBIAS_AFFINE
    if not is_linear or not (is_affine or bias_type == mujoco.mjtBias.mjBIAS_NONE):
        return "other", 1.0, 0.0
    constant, by_length, by_speed = (model.actuator_biasprm[index, :3] * is_affine).tolist()
    if dynamics == _Dyn.mjDYN_INTEGRATOR and by_length < 0:
        return "velocity", -by_length * gear / gain, 0.0
    if dynamics not in (_Dyn.mjDYN_NONE, *_FILTERS) or by_length > 0 or by_speed > 0:
        return "other", 1.0, 0.0
    if by_length:
        return "position", -by_length * gear / gain, -constant / gain
    if by_speed:
        return "velocity", -by_speed * gear / gain, -constant / gain
    return "force", 1 / (gear * gain), -constant / gain

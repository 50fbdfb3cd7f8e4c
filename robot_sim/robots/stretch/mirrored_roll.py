"""Models and states of the first release, whose wrist roll had the opposite sign to the URDF's."""

import copy

import mujoco

from robot_sim.core.parts import Parts
from robot_sim.core.state import WorldState, fields_of, physics_of, with_fields
from robot_sim.core.state_layout import slots_of
from robot_sim.robots.stretch.family import stretches_in
from robot_sim.robots.stretch.stretch4 import STRETCH4

_ROLL = STRETCH4.arm[-1]


def has_mirrored_roll(model: mujoco.MjModel) -> bool:
    if STRETCH4.name not in stretches_in(model):
        return False
    return bool(Parts(model, STRETCH4.name).find("joint", *_ROLL.model_joints).axis[0] < 0)


def correct_model(model: mujoco.MjModel) -> None:
    """Turn the axis of an old export round, such that its keyframes keep their poses."""
    if has_mirrored_roll(model):
        parts = Parts(model, STRETCH4.name)
        joint, servo = parts.find("joint", *_ROLL.model_joints), parts.id("actuator", _ROLL.name)
        joint.axis[:] *= -1
        model.key_qpos[:, joint.qposadr] *= -1
        model.key_qvel[:, joint.dofadr] *= -1
        model.key_ctrl[:, model.actuator_ctrladr[servo]] *= -1
        model.key_act[:, model.actuator_actadr[servo]] *= -1


def corrected_state(state: WorldState, model: mujoco.MjModel) -> WorldState:
    """Return the same pose and motion in today's sign, for a state that was of format 1."""
    parts, fields, physics = Parts(model, STRETCH4.name), fields_of(state), physics_of(state)
    joint, actuator = parts.find("joint", *_ROLL.model_joints), parts.find("actuator", _ROLL.name)
    for (_, part), slot in slots_of(fields["layout"]).items():
        if part in (f"hinge joint {joint.name!r}", f"actuator {actuator.name!r}"):
            physics[slot] *= -1
    components = copy.deepcopy(fields["components"])
    servo = components[STRETCH4.name]["servos"][_ROLL.name]
    for name in ("setpoint", "goal", "velocity", "target", "effort", "blocked"):
        servo[name] = servo[name] and -servo[name]
    if min(servo["setpoint"], servo["goal"]) < _ROLL.low:
        servo["overtravel"] = _ROLL.high + _ROLL.low  # as far as the old range went
    return with_fields(state, physics=physics, components=components)

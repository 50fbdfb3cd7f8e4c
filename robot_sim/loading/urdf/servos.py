"""Position servos for a URDF's joints, which has limits on effort and speed but no gains."""

import math
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from robot_sim.loading.urdf.description import Description, Joint
from robot_sim.loading.urdf.elements import add, update

# By kind of joint: the error at which a servo gives its full effort, and a brisk speed.
_FULL_EFFORT_ERROR = {"slide": 0.005, "hinge": 0.02, "ball": 0.02}
_BRISK = {"slide": 1.0, "hinge": 4.0, "ball": 4.0}
_FREQUENCY = 100.0  # rad/s, at most
_MAX_LAG = 0.3  # s
_AMPLE = 100  # times the effort that bears a joint's load; a limit above that stands for none


def add_servos(
    root: Element, description: Description, model: mujoco.MjModel, *, is_fixed: bool
) -> None:
    """Add servos to `root`, of which `model` is compiled. On a fixed base they offset gravity."""
    actuators, targets = add(root, "actuator"), []
    elements = {each.attrib["name"]: each for each in root.iterfind("worldbody//joint")}
    followers: dict[str, list[tuple[str, float]]] = {}
    for joint in description.joints.values():
        if mimic := joint.mimic:
            followers.setdefault(mimic.leader, []).append((joint.name, mimic.multiplier))
    for name, element in elements.items():
        joint = description.joints.get(name) or description.joints[name.rpartition("_")[0]]
        if joint.mimic:
            continue
        kind, chain = element.attrib["type"], [(name, 1.0), *followers.get(name, ())]
        inertia = sum(model.joint(each).M0.max() * ratio**2 for each, ratio in chain)
        effort = _useful_effort(joint, kind, model, name, is_fixed)
        kp, kv, rotor = _gains(joint, kind, effort, inertia, model.opt.timestep)
        for each, ratio in chain:  # a light follower would give way, however stiff its leader
            update(elements[each], armature=rotor / len(chain) / max(ratio**2, 0.1))
        if kind == "ball":
            for letter, axis in zip("xyz", np.eye(3), strict=True):
                servo = add(actuators, "position", name=f"{name}_{letter}", joint=name, gear=axis)
                update(servo, kp=kp, kv=kv, forcerange=(-effort, effort))
                targets.append((0.0, False))
            continue
        servo = add(actuators, "general", name=name, joint=name, ctrlrange=joint.ends)
        update(servo, biastype="affine", biasprm=(0, -kp, -kv), gainprm=kp)
        if joint.speed:  # a <pid> that slews its own target, so that no command outruns the limit
            update(servo, dyntype="pid", gaintype="pid", input="pos", gainprm=0)
            update(servo, dynprm=(0, joint.speed), actrange=joint.ends)
        targets.append((float(element.get("ref", 0)), bool(joint.speed)))
    if is_fixed:
        for body in root.iterfind("worldbody//body"):
            update(body, gravcomp=1)
        for servo in actuators:
            update(elements[servo.attrib["joint"]], actuatorgravcomp="true")
    if targets:
        ctrl, act = [each for each, _ in targets], [each for each, slews in targets if slews]
        add(add(root, "keyframe"), "key", name="home", ctrl=ctrl, act=act or None)


def too_weak(model: mujoco.MjModel) -> list[str]:
    """Return the joints whose effort does not bear their links in the rest pose."""
    data, weight = mujoco.MjData(model), np.empty(model.nv)
    for stage in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel):
        stage(model, data)
    mujoco.mj_rne(model, data, 0, weight)
    load = (np.abs(weight) - model.dof_frictionloss)[model.jnt_dofadr]
    is_weak = model.jnt_actfrclimited & (load > model.jnt_actfrcrange[:, 1])
    is_weak[model.eq_obj1id] = False
    return [model.joint(each).name for each in np.flatnonzero(is_weak).tolist()]


def _useful_effort(
    joint: Joint, kind: str, model: mujoco.MjModel, name: str, is_fixed: bool
) -> float:
    """Return the effort limit, or one that suits the load if it is missing or absurdly high."""
    body = model.joint(name).bodyid[0]
    mass = model.body_subtreemass[body] if is_fixed else model.body_mass.sum()
    load = max(mass, 0.05 * model.body_mass.sum()) * 9.81
    load *= 1 if kind == "slide" else model.stat.extent / 2
    return float(min(joint.effort, _AMPLE * load) if joint.effort else 2 * load)


def _gains(
    joint: Joint, kind: str, effort: float, inertia: float, timestep: float
) -> tuple[float, float, float]:
    """Return the stiffness, the damping, and the inertia to add, like that of a geared rotor."""
    kp = effort / _FULL_EFFORT_ERROR[kind]
    rotor = max(kp / _FREQUENCY**2 - inertia, 0)
    # A motor that is slow to get up to speed has to start braking as early.
    seconds = (inertia + rotor) * min(joint.speed or math.inf, _BRISK[kind]) / effort
    kv = max(2 * math.sqrt(kp * (inertia + rotor)), kp * min(0.6 * seconds, _MAX_LAG))
    # With that much rotor it is stable in any posture, and whichever integrator a scene has.
    return kp, kv, max(rotor, kv * timestep)

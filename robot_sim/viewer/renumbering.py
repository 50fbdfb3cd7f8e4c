"""Updating the ids in a viewer's camera and selection when bodies are added or removed."""

import copy

import mujoco

from robot_sim.core.parts import Parts
from robot_sim.core.state_layout import body_labels

_Camera = mujoco.mjtCamera


def camera_in(
    model: mujoco.MjModel, camera: mujoco.MjvCamera, old: mujoco.MjModel
) -> mujoco.MjvCamera:
    """Return the same view in a new model. One that was tied to what is gone becomes free."""
    camera = copy.copy(camera)
    camera.trackbodyid = _body_in(model, camera.trackbodyid, old)
    if (index := camera.fixedcamid) >= 0:
        camera.fixedcamid = -1
        if (found := Parts(model, "").get("camera", old.camera(index).name)) is not None:
            camera.fixedcamid = found
    ties = {
        int(_Camera.mjCAMERA_TRACKING): camera.trackbodyid,
        int(_Camera.mjCAMERA_FIXED): camera.fixedcamid,
    }
    if ties.get(int(camera.type), 0) < 0:
        camera.type = _Camera.mjCAMERA_FREE
    return camera


def perturb_in(
    model: mujoco.MjModel, perturb: mujoco.MjvPerturb, old: mujoco.MjModel
) -> mujoco.MjvPerturb:
    """Return the same selection and drag in a new model. A body that is gone is let go."""
    perturb = copy.copy(perturb)
    perturb.select = max(_body_in(model, perturb.select, old), 0)
    perturb.flexselect = perturb.skinselect = -1
    if not perturb.select:
        perturb.active = perturb.active2 = 0
    return perturb


def assign(target: object, source: object) -> None:
    """Give a viewer's camera or selection, which cannot be replaced, the fields of another."""
    for field in dir(source):
        if not field.startswith("_"):
            setattr(target, field, getattr(source, field))


def _body_in(model: mujoco.MjModel, body: int, old: mujoco.MjModel) -> int:
    labels = body_labels(model)
    label = body_labels(old)[body] if body >= 0 else None
    return labels.index(label) if label in labels else -1

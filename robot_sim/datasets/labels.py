"""The truth about each frame: which pixel shows what, and where objects and cameras are.

All of it describes the upright pictures that the dataset holds.
"""

import base64
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import names_of
from robot_sim.core.world import World
from robot_sim.datasets.spec import LENS_MODELS, OBJECT_POSES, DatasetSpec, label_key
from robot_sim.errors import InvalidValueError
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.render.video import png_bytes
from robot_sim.render.views import View
from robot_sim.robots.catalog import make_robot, robots_in
from robot_sim.sensors.cameras import Cameras
from robot_sim.sensors.feed import Instant
from robot_sim.sensors.sensor import SensorNoise

Floats = NDArray[np.float64]

# Takes a raw frame's right, down and ahead to those of one that is turned a quarter to the left.
_QUARTER = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])


def require_objects(models: Iterable[mujoco.MjModel]) -> tuple[str, ...]:
    """Return the names of the objects that any of the models has."""
    names = tuple(dict.fromkeys(name for model in models for name in _objects_in(model)))
    if not names:
        raise InvalidValueError("Labels need objects, and the scene has no body with a name.")
    return names


def _objects_in(model: mujoco.MjModel) -> dict[str, int]:
    """Return the body of each robot, and each other that has a name and is not fixed to another."""
    robots = {
        name: make_robot(World(model), name, spec, SensorNoise(), 0).root
        for name, spec in robots_in(model).items()
    }
    is_own = (model.body_parentid == 0) | (model.body_jntnum > 0)
    is_own &= ~np.isin(model.body_rootid, model.body_rootid[list(robots.values())])
    is_own[[0, *model.flex_vertbodyid[model.flex_vertbodyid > 0]]] = False
    names = names_of(model, "body")
    return {names[body]: int(body) for body in np.flatnonzero(is_own) if names[body]} | robots


class Labeller:
    def __init__(self, model: mujoco.MjModel, spec: DatasetSpec, cameras: Cameras) -> None:
        self._spec, self._cameras, found = spec, cameras, _objects_in(model)
        self._bodies = np.array([found.get(name, -1) for name in spec.objects or ()], int)
        of_body = np.zeros(model.nbody, np.uint16)
        of_body[self._bodies[self._bodies > 0]] = np.flatnonzero(self._bodies > 0) + 1
        for body in range(1, model.nbody):  # a parent comes before its children
            of_body[body] = of_body[body] or of_body[model.body_parentid[body]]
        self._ids = {
            int(mujoco.mjtObj.mjOBJ_GEOM): of_body[model.geom_bodyid],
            int(mujoco.mjtObj.mjOBJ_FLEX): of_body[
                model.flex_vertbodyid[model.flex_vertadr].clip(0)
            ],
        }

    def labels(self, now: Instant, views: Mapping[str, View]) -> dict[str, Any]:
        """`views` are by their pictures' keys. A camera that is not among them sees nothing."""
        data, spec = self._cameras.posed(now), self._spec
        poses = np.hstack([data.xpos[self._bodies], data.xquat[self._bodies]])
        poses[self._bodies < 0] = 0
        labels: dict[str, Any] = {OBJECT_POSES: poses.ravel()}
        for key, _, turns in spec.labelled:
            mask = np.zeros(spec.shape_of(turns), np.uint16)
            pose = lens = np.zeros(1)
            if view := views.get(key):
                position, axes = self._cameras.optical_frame(data, view)
                pose, quarters = np.append(position, np.zeros(4)), turns % 4
                turned = axes @ np.linalg.matrix_power(_QUARTER, quarters).T
                mujoco.mju_mat2Quat(pose[3:], turned.ravel())
                lens = _lens_numbers(view.intrinsics, quarters)
                seen = np.rot90(self._cameras.image(now, replace(view, kind="segmentation")), turns)
                for kind, ids in self._ids.items():
                    is_of_kind = seen[..., 1] == kind
                    mask[is_of_kind] = ids[seen[is_of_kind, 0]]
            labels |= {
                label_key("segmentation", key): base64.b64encode(png_bytes(mask)).decode(),
                label_key("boxes", key): _boxes(mask, len(self._bodies)).ravel(),
                label_key("camera_pose", key): pose,
                label_key("intrinsics", key): lens,
            }
        return labels


def _boxes(mask: NDArray[np.uint16], count: int) -> NDArray[np.int_]:
    """Return the first and last column and row of each object's pixels, or else -1."""
    ends, (height, width) = [], mask.shape
    for places in (np.arange(width), np.arange(height)[:, None]):
        shows = np.zeros((count + 1, places.size), bool)
        shows[mask, places] = True
        first, last = shows.argmax(axis=1), places.size - 1 - shows[:, ::-1].argmax(axis=1)
        ends.append(np.where(shows.any(axis=1), [first, last], -1)[:, 1:])
    (left, right), (top, bottom) = ends
    return np.column_stack([left, top, right, bottom])


def _lens_numbers(lens: CameraIntrinsics, quarters: int) -> Floats:
    """Return the lens of a frame that is turned to the left, in the order of its columns."""
    given = np.pad(lens.distortion, (0, 8 - len(lens.distortion)))
    if lens.model == "kannala_brandt":
        given = given[[0, 1, 4, 5, 2, 3, 6, 7]]
    (k1, k2, p1, p2, *higher), (width, height) = given, (lens.width, lens.height)
    fx, fy, cx, cy = lens.fx, lens.fy, lens.cx, lens.cy
    for _ in range(quarters):
        fx, fy, cx, cy, p1, p2, width, height = fy, fx, cy, width - 1 - cx, -p2, p1, height, width
    return np.array([fx, fy, cx, cy, k1, k2, p1, p2, *higher, LENS_MODELS.index(lens.model)])

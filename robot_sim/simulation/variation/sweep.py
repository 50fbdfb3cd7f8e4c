"""The space that an episode's geoms take up at any time, and where its cameras are."""

import functools

import mujoco
import numpy as np

from robot_sim.render.scene_changes import Array

_STEP = 0.01  # metres that a geom may move before its box is noted again
_LARGE = 0.5  # m: a fixed mesh of a larger radius is left out, since its box is too coarse
_ENDLESS = 1e3
_TOUCHING = 0.0015  # metres by which a surface may rise above another and still be level with it
_Geom = mujoco.mjtGeom


class Sweep:
    """Each geom stands for its bounding box. `add` all frames before asking anything."""

    def __init__(self, margin: float) -> None:
        """`margin` is the metres that `is_free` keeps from whatever can move."""
        self._margin = margin
        self._boxes: list[Array] = []
        self._model: mujoco.MjModel | None = None
        self._noted = np.empty((0, 12))
        self._first = np.empty((0, 16))
        """The boxes of the present model's first frame."""
        self.viewpoints: list[Array] = []
        """The position and the nine numbers of the rotation of each camera in each frame."""

    def add(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        """Note a frame whose kinematics have run. The model may differ from the last frame's."""
        poses = np.hstack([data.geom_xpos, data.geom_xmat])
        is_moving = model.body_treeid[model.geom_bodyid] >= 0
        is_same = self._model is not None and self._model is model
        if is_same:
            change = abs(poses - self._noted)
            travel = change[:, :3].max(axis=1) + model.geom_rbound * change[:, 3:].max(axis=1)
            is_new = is_moving = travel > _STEP
            self._noted[is_new] = poses[is_new]
        else:
            is_shaped = np.isin(model.geom_type, (int(_Geom.mjGEOM_MESH), int(_Geom.mjGEOM_HFIELD)))
            is_new = is_moving | ~(is_shaped & (model.geom_rbound > _LARGE))
            self._model, self._noted = model, poses
        aabb, rotations = model.geom_aabb[is_new], poses[is_new, 3:]
        is_plane = model.geom_type[is_new] == int(_Geom.mjGEOM_PLANE)
        sides = model.geom_size[is_new][is_plane, :2]
        aabb[is_plane] = 0
        aabb[is_plane, 3:5] = np.where(sides > 0, sides, _ENDLESS)
        centres = poses[is_new, :3] + np.einsum(
            "nij,nj->ni", rotations.reshape(-1, 3, 3), aabb[:, :3]
        )
        self._boxes.append(np.column_stack([centres, aabb[:, 3:], rotations, is_moving[is_new]]))
        if not is_same:  # what has been removed has moved too
            staying = {each.tobytes() for each in self._boxes[-1]}
            self._first[[each.tobytes() not in staying for each in self._first], -1] = True
            self._first = self._boxes[-1]
        self.viewpoints += [*np.hstack([data.cam_xpos, data.cam_xmat])]

    def is_free(self, foot: Array, radius: float, height: float) -> bool:
        """Tell whether nothing ever enters an upright cylinder, or moves from under it."""
        boxes, low, high = self._all
        is_moving = boxes[:, -1] > 0
        margins = np.where(is_moving, self._margin + _STEP, 0)
        # A moving thing that is level with the surface may be what the cylinder stands on.
        is_near = high[:, 2] > foot[2] + np.where(is_moving, -_STEP, _TOUCHING)
        is_near &= low[:, 2] < foot[2] + height + margins
        reach = (radius + margins)[:, None]
        is_near &= ((low[:, :2] < foot[:2] + reach) & (high[:, :2] > foot[:2] - reach)).all(axis=1)
        boxes, count = boxes[is_near], int(2 * height / radius) + 2
        axis = foot + np.linspace(0, height, count)[:, None, None] * (0, 0, 1)
        local = np.einsum("nji,knj->kni", boxes[:, 6:15].reshape(-1, 3, 3), axis - boxes[:, :3])
        distances = np.linalg.norm((abs(local) - boxes[:, 3:6]).clip(0), axis=2)
        return bool((distances > 1.05 * radius + margins[is_near]).all())

    @functools.cached_property
    def _all(self) -> tuple[Array, Array, Array]:
        """The boxes, and the least and greatest corner of each along the world's axes."""
        boxes = np.vstack(self._boxes)
        extents = np.einsum("nij,nj->ni", abs(boxes[:, 6:15]).reshape(-1, 3, 3), boxes[:, 3:6])
        return boxes, boxes[:, :3] - extents, boxes[:, :3] + extents

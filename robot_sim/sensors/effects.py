"""Camera effects for one episode: jitter of the poses and lenses, and the final images."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from robot_sim.core.parts import names_of
from robot_sim.render.effects.config import CameraEffects, generator
from robot_sim.render.scene_changes import SceneChanges
from robot_sim.render.views import View, ViewRenderer
from robot_sim.sensors.feed import Arrays

if TYPE_CHECKING:
    from robot_sim.render.effects.imaging import Imager

_ONE_UNIT = 0.1  # metres within which cameras that are fixed together are jittered together


class EpisodeEffects:
    def __init__(
        self,
        model: mujoco.MjModel,
        effects: CameraEffects,
        episode: int,
        changes: Callable[[], SceneChanges | None],
    ) -> None:
        """`episode` is its seed. `changes` is called for the first picture."""
        self._effects, self._changes = effects, functools.cache(changes)
        self._rng = functools.partial(generator, effects, episode)
        # The last is for the overview that is supplied, whose id is -1.
        self._names = [*(n or str(i) for i, n in enumerate(names_of(model, "camera"))), ""]
        self._leaders = [*_leaders(model), -1]
        self._moves = {leader: self._move(leader) for leader in set(self._leaders[:-1])}
        self._imagers: dict[View, tuple[View, Imager | None, int]] = {}

    def with_lens_jitter(self, view: View) -> View:
        if not (most := self._effects.lens_jitter):
            return view
        lens, unit = view.intrinsics, self._names[self._leaders[view.camera_id]]
        zoom, right, down = self._rng(f"lens {unit}").uniform(-most, most, 3).tolist()
        lens = replace(
            lens,
            fx=lens.fx * (1 + zoom),
            fy=lens.fy * (1 + zoom),
            cx=lens.cx + right * lens.width / 2,
            cy=lens.cy + down * lens.height / 2,
            image_circle=lens.image_circle and lens.image_circle * (1 + zoom),
        )
        return replace(view, intrinsics=lens)

    def jitter_poses(self, data: mujoco.MjData) -> None:
        """Move the cameras in data whose kinematics have just run."""
        if not (self._effects.position_jitter or self._effects.rotation_jitter):
            return
        positions, axes, leaders = data.cam_xpos, data.cam_xmat.reshape(-1, 3, 3), self._leaders
        for leader, (shift, rotation) in self._moves.items():
            unit, pivot, frame = np.equal(leaders[:-1], leader), positions[leader], axes[leader]
            turn = frame @ rotation @ frame.T
            positions[unit] = pivot + frame @ shift + (positions[unit] - pivot) @ turn.T
            axes[unit] = turn @ axes[unit]

    def render(
        self,
        renderer: ViewRenderer,
        data: mujoco.MjData,
        views: Sequence[View],
        outputs: Arrays,
        step: int,
    ) -> None:
        """Fill the outputs as `ViewRenderer.render` does. `step` decides the noise."""
        plain: list[View] = []
        images, pending = [], []
        for view, out in zip(views, outputs, strict=True):
            changed, imager, key = self._imager(replace(view, viewpoint=None))
            needed = imager.views if imager else [changed]
            own = [each.empty() for each in needed] if imager else [out]
            plain += [replace(e, viewpoint=view.viewpoint) if view.viewpoint else e for e in needed]
            images += own
            if imager:
                pending.append((imager, own, key + (step << 32) & 2**63 - 1, out))
        renderer.render(data, plain, images)
        for imager, own, key, out in pending:
            imager.develop(own, key, out)

    def _imager(self, view: View) -> "tuple[View, Imager | None, int]":
        """Return the view of the changed scene, what makes its image, and the key of its noise."""
        if view not in self._imagers:
            from robot_sim.render.effects.imaging import imager_for  # loads numba

            rng = self._rng(f"{view.kind} {self._names[view.camera_id]}")
            key, changed = int(rng.integers(2**63)), replace(view, changes=self._changes())
            self._imagers[view] = changed, imager_for(changed, self._effects, rng), key
        return self._imagers[view]

    def _move(self, leader: int) -> Arrays:
        """Return the shift and the rotation of a unit of cameras, in its first camera's frame."""
        shift, turn = self._rng(f"pose {self._names[leader]}").uniform(-1, 1, (2, 3))
        quat, rotation = np.array([1.0, 0, 0, 0]), np.empty(9)
        mujoco.mju_quatIntegrate(quat, turn, self._effects.rotation_jitter)
        mujoco.mju_quat2Mat(rotation, quat)
        return shift * self._effects.position_jitter, rotation.reshape(3, 3)


def _leaders(model: mujoco.MjModel) -> list[int]:
    """Return, for each camera, the first of those that are mounted with it and jittered with it."""
    welds, places = model.body_weldid[model.cam_bodyid], model.cam_pos.copy()
    for camera, body in enumerate(model.cam_bodyid):
        while body != welds[camera]:
            mujoco.mju_rotVecQuat(places[camera], places[camera].copy(), model.body_quat[body])
            places[camera] += model.body_pos[body]
            body = model.body_parentid[body]
    leaders: list[int] = []
    for camera, place in enumerate(places):
        is_near = (welds == welds[camera]) & (np.linalg.norm(places - place, axis=1) < _ONE_UNIT)
        first = int(is_near.argmax())
        leaders.append(leaders[first] if first < camera else camera)
    return leaders

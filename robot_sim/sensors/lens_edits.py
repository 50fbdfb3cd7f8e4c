"""Applying edits of a model's cameras to their calibrated lenses."""

import math
from dataclasses import replace

import mujoco
import numpy as np

from robot_sim.render.lens import CameraIntrinsics, intrinsics_of

_FIELDS = ("fovy", "intrinsic", "sensorsize", "distortion", "projection")


class LensEdits:
    """Compares a model's lenses with what they were when this was made."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._first = {name: getattr(model, f"cam_{name}").copy() for name in _FIELDS}

    def applied_to(self, calibrated: CameraIntrinsics, camera: int) -> CameraIntrinsics:
        """A new `fovy` zooms a calibrated lens. Any other edit puts the model's in its place."""
        edited = self._edited(camera)
        if not edited:
            return calibrated
        if edited != {"fovy"}:
            return intrinsics_of(self._model, camera, (calibrated.width, calibrated.height))
        old, new = np.radians([self._first["fovy"][camera], self._model.cam_fovy[camera]]) / 2
        is_fisheye = calibrated.model == "kannala_brandt"
        zoom = float(old / new if is_fisheye else math.tan(old) / math.tan(new))
        return replace(calibrated, fx=calibrated.fx * zoom, fy=calibrated.fy * zoom)

    def without_effect(self) -> list[str]:
        """Describe each edit that MuJoCo's model of a camera ignores."""
        found = []
        for camera, sensor in enumerate(self._model.cam_sensorsize):
            edited, name = self._edited(camera), self._model.camera(camera).name
            if sensor.all() and edited == {"fovy"}:
                found.append(f"{name!r} has a sensor size, so edit its intrinsic, not its fovy")
            elif not sensor.all() and "intrinsic" in edited:
                found.append(f"{name!r} has no sensor size, so set that too, or edit its fovy")
        return found

    def _edited(self, camera: int) -> set[str]:
        now = {name: getattr(self._model, f"cam_{name}")[camera] for name in _FIELDS}
        return {name for name in _FIELDS if np.any(now[name] != self._first[name][camera])}

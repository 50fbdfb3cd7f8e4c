"""What is known of a robot's camera beyond its model: its real lens and how it is mounted."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from robot_sim.render.lens import CameraIntrinsics, trace_pixels
from robot_sim.render.views import Kind


@dataclass(frozen=True, kw_only=True)
class CameraCalibration:
    mjcf_name: str
    intrinsics: CameraIntrinsics
    default_size: tuple[int, int] | None = None
    kind: Kind = "rgb"
    max_depth: float = math.inf
    near: float = 0.01
    """Metres within which nothing is drawn, whatever the scene's size and `znear`."""
    upright_turns: int = 0
    """Quarter turns counter-clockwise that make the raw frame upright."""

    def default_intrinsics(self) -> CameraIntrinsics:
        return self.intrinsics.scaled(*self.default_size) if self.default_size else self.intrinsics

    def vertical_field_of_view(self) -> float:
        """Return the degrees between the top and bottom of the raw frame."""
        lens = self.intrinsics
        rays, _ = trace_pixels(lens, np.array([round(lens.cx)]), np.array([0, lens.height - 1]))
        return math.degrees(np.arccos(rays[..., 2]).sum())


@dataclass(frozen=True, kw_only=True)
class CameraRig:
    """The calibrated cameras of a model's robots."""

    mounts: Mapping[str, tuple[int, CameraCalibration]] = field(default_factory=dict)
    """Each camera's id in the model and its calibration, by "robot/name"."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    """Other names for them, without the robot's."""
    feature_names: Mapping[str, str] = field(default_factory=dict)
    """What datasets call them, where that differs."""
    recorded: Sequence[str] = ()
    """The full names of those that a dataset usually has, if it is to have depth too."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """For cameras that only other robots have, what to tell whoever asks for one."""
    pack: Callable[[Mapping[str, CameraIntrinsics], float, float, Sequence[Any]], Any] | None = None
    """Makes what `pull_camera_data` returns for such a robot from lenses, time, rate and frames."""

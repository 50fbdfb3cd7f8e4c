"""The frames of a set of cameras, and their conversion for display."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import UnknownNameError

Image = NDArray[Any]


@dataclass
class StatusCameras(Snapshot):
    """What `pull_camera_data` returns: the latest frame of each camera in `cameras_to_use`."""

    scene_cameras: dict[str, Image] = field(default_factory=dict, kw_only=True)
    """The raw frames by camera: (H, W, 3) uint8 RGB, or (H, W) float32 depth in metres."""

    def get_camera_data(
        self,
        camera: Any,
        *,
        auto_rotate: bool = True,
        auto_correct_rgb: bool = True,
        use_depth_color_map: bool = False,
    ) -> Image:
        """Return a copy of one camera's frame. By default it is ready for `cv2.imshow`.

        Args:
            camera: The name of a camera in `cameras_to_use`, or a member of `StretchCameras`.
            auto_rotate: Whether the frame of a camera that is mounted sideways is rotated upright.
            auto_correct_rgb: Whether colour is converted to OpenCV's BGR. False keeps RGB.
            use_depth_color_map: Whether depth is converted to colours from red (near) to blue
                (far), with black for no reading.

        Returns:
            (H, W, 3) uint8 colour, or (H, W) float32 depth in metres with 0 for no reading.
        """
        image, turns = self._raw(camera)
        if image.ndim == 2 and use_depth_color_map:
            image = _color_depth(image)
        if auto_rotate and turns:
            image = np.rot90(image, turns)
        if image.ndim == 3 and auto_correct_rgb:
            # Many times faster than copying a view whose last axis is reversed.
            channels = [image[..., channel] for channel in (2, 1, 0)]
            return np.stack(channels, axis=-1, out=np.empty(image.shape, image.dtype))
        return image.copy()

    def get_all(
        self,
        *,
        auto_rotate: bool = True,
        auto_correct_rgb: bool = True,
        use_depth_color_map: bool = False,
    ) -> dict[Any, Image]:
        """Return what `get_camera_data` gives with these options, for each camera."""
        return {
            camera: self.get_camera_data(
                camera,
                auto_rotate=auto_rotate,
                auto_correct_rgb=auto_correct_rgb,
                use_depth_color_map=use_depth_color_map,
            )
            for camera in self._cameras()
        }

    def _cameras(self) -> list[Any]:
        return list(self.scene_cameras)

    def _raw(self, camera: Any) -> tuple[Image, int]:
        """Return a frame, and the quarter turns counter-clockwise that make it upright."""
        if not isinstance(camera, str) or camera not in self.scene_cameras:
            raise UnknownNameError.among(
                "camera in cameras_to_use called", camera, self.scene_cameras
            )
        return self.scene_cameras[camera], 0


@dataclass
class StatusTurnedCameras(StatusCameras):
    """The frames of several robots' cameras, some of which are mounted sideways."""

    upright_turns: dict[str, int] = field(default_factory=dict, kw_only=True)

    def _raw(self, camera: Any) -> tuple[Image, int]:
        return super()._raw(camera)[0], self.upright_turns.get(camera, 0)


def named_frames(
    turns: Mapping[str, int], time: float, fps: float, frames: Sequence[Image]
) -> StatusCameras:
    """`turns` has, in the order of the frames, each camera's name and its `upright_turns`."""
    named = dict(zip(turns, frames, strict=True))
    if any(turns.values()):
        return StatusTurnedCameras(time, fps, scene_cameras=named, upright_turns=dict(turns))
    return StatusCameras(time, fps, scene_cameras=named)


def _color_depth(depth: Image) -> Image:
    """Return RGB in the JET colour map, scaled to the farthest depth in the frame."""
    nearness = np.linspace(1, 0, 255)[:, None]
    jet = np.clip(1.5 - np.abs(4 * nearness - (3, 2, 1)), 0, 1)
    palette = np.vstack([(0, 0, 0), 255 * jet]).astype(np.uint8)
    levels = np.ceil(depth / max(float(depth.max()), 1e-9) * 255).astype(np.uint8)
    return palette.take(levels, axis=0)

"""What Stretch's cameras and other sensors return."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.sensors.calibration import STRETCH4_CAMERAS
from robot_sim.sensors.names import StretchCameras, StretchSensors, camera_name

Image = NDArray[Any]
Floats = NDArray[np.float64]

_CENTER, _CENTER_LOW_REZ = "cam_nav_rgb_se4_center", "cam_nav_rgb_se4_center_low_rez"
_SENSOR_FIELDS = {
    "base_gyro": "base_gyro",
    "base_accel": "base_imu",
    "base_lidar": "lidar",
    "base_quat": "base_quat",
    "line_sensors": "line_sensor_ranges",
}


@dataclass
class StatusStretchCameras(Snapshot):
    """One frame of each camera that is on, all of the same instant; None for the others.

    The fields are raw: unrotated RGB (H, W, 3) uint8, or depth (H, W) float32 in metres, with 0
    past the camera's range.
    """

    cam_gripper_rgb: Image | None = None
    cam_gripper_depth: Image | None = None
    cam_d435i_rgb: Image | None = None
    cam_d435i_depth: Image | None = None
    cam_nav_rgb: Image | None = None
    cam_nav_rgb_se4_left: Image | None = None
    cam_nav_rgb_se4_right: Image | None = None
    cam_nav_rgb_se4_center: Image | None = None
    cam_nav_rgb_se4_center_low_rez: Image | None = None
    cam_gripper_se4_left_rgb: Image | None = None
    cam_gripper_se4_right_rgb: Image | None = None
    cam_gripper_se4_stereo_depth: Image | None = None
    cam_gripper_K: Floats | None = None
    """The (3, 3) matrix of the first gripper camera that is on."""
    cam_d435i_K: Floats | None = None
    scene_cameras: dict[str, Image] = field(default_factory=dict)
    """The scene's own cameras, by name."""

    @property
    def cam_d405_rgb(self) -> Image | None:
        return self.cam_gripper_rgb

    @property
    def cam_d405_depth(self) -> Image | None:
        return self.cam_gripper_depth

    @property
    def cam_d405_K(self) -> Floats | None:
        return self.cam_gripper_K

    def get_camera_data(
        self,
        camera: StretchCameras | str,
        *,
        auto_rotate: bool = True,
        auto_correct_rgb: bool = True,
        use_depth_color_map: bool = False,
    ) -> Image:
        """Return a frame ready for `cv2.imshow`: upright and BGR unless asked otherwise.

        With `use_depth_color_map`, depth comes as colours from red (near) to blue (far), and
        black where there is none.
        """
        name = camera_name(camera)
        frames = self._frames()
        if not isinstance(name, str) or name not in {*frames, *StretchCameras.__members__}:
            raise UnknownNameError.among("camera", name, frames)
        if name not in frames:
            raise InvalidValueError(f"{name} is off. Add it to cameras_to_use.")
        image = frames[name]
        if image.ndim == 2 and use_depth_color_map:
            image = _color_depth(image)
        if auto_rotate and name in STRETCH4_CAMERAS:
            image = np.rot90(image, STRETCH4_CAMERAS[name].upright_turns)
        if image.ndim == 3 and auto_correct_rgb:
            # Many times faster than copying a view whose last axis is reversed.
            return np.stack(
                [image[..., channel] for channel in (2, 1, 0)], axis=-1, out=_like(image)
            )
        return image.copy()

    def get_all(
        self,
        *,
        auto_rotate: bool = True,
        auto_correct_rgb: bool = True,
        use_depth_color_map: bool = False,
    ) -> dict[StretchCameras | str, Image]:
        """Return `get_camera_data` of each camera that is on. A scene's cameras go by name."""
        frames = self._frames()
        if _CENTER_LOW_REZ in frames and frames[_CENTER_LOW_REZ] is frames.get(_CENTER):
            del frames[_CENTER]
        return {
            StretchCameras.__members__.get(name, name): self.get_camera_data(
                name,
                auto_rotate=auto_rotate,
                auto_correct_rgb=auto_correct_rgb,
                use_depth_color_map=use_depth_color_map,
            )
            for name in frames
        }

    def _frames(self) -> dict[str, Image]:
        own = {camera.name: getattr(self, camera.name) for camera in StretchCameras}
        return {name: f for name, f in own.items() if f is not None} | self.scene_cameras


@dataclass
class StatusStretchSensors(Snapshot):
    """The IMU, the 2D lidar and the line sensors at one instant."""

    base_gyro: Floats | None = None
    """(3,) rad/s in the base's frame."""
    base_imu: Floats | None = None
    """(3,) m/s² in the base's frame; +9.81 along z at rest."""
    base_quat: Floats | None = None
    """(w, x, y, z) of the base in the world."""
    gravity_tilt: float = 0.0
    """Radians from upright."""
    lidar: Floats | None = None
    """(360,) metres, a degree apart: 0 behind, 90 right, 180 ahead, 270 left. No hit reads 10."""
    line_sensor_ranges: Floats | None = None
    """(6, 320) metres along each sensor's boresight, NaN unless valid. Bin 0 is leftmost."""
    line_sensor_codes: NDArray[np.uint8] | None = None
    """(6, 320) values of `LineSensorCode`."""
    line_sensor_points: Floats | None = None
    """(6, 320, 3) metres in `base_footprint`, NaN unless valid."""

    def get_data(self, sensor: StretchSensors | str) -> Floats:
        """Return one sensor's field; for `line_sensors`, the ranges."""
        name = sensor.name if isinstance(sensor, StretchSensors) else sensor
        if not isinstance(name, str) or name not in _SENSOR_FIELDS:
            raise UnknownNameError.among("sensor", name, _SENSOR_FIELDS)
        values: Floats | None = getattr(self, _SENSOR_FIELDS[name])
        if values is None:
            raise InvalidValueError(f"This snapshot has no {name}. Use pull_sensor_data().")
        return values


def cameras_from_frames(
    names: Sequence[str], gripper_k: Floats | None, time: float, fps: float, frames: Sequence[Image]
) -> StatusStretchCameras:
    cameras = StatusStretchCameras(time, fps)
    cameras.cam_gripper_K = None if gripper_k is None else gripper_k.copy()
    for name, frame in zip(names, frames, strict=True):
        if name in STRETCH4_CAMERAS:
            setattr(cameras, name, frame)
        else:
            cameras.scene_cameras[name] = frame
    if cameras.cam_nav_rgb_se4_center is None:
        cameras.cam_nav_rgb_se4_center = cameras.cam_nav_rgb_se4_center_low_rez
    return cameras


def sensors_from_arrays(time: float, fps: float, arrays: Sequence[Image]) -> StatusStretchSensors:
    gyro, accel, quat, tilt, lidar, ranges, codes, points = arrays
    return StatusStretchSensors(
        time, fps, gyro, accel, quat, tilt.item(), lidar, ranges, codes, points
    )


def clouds_from_arrays(time: float, fps: float, arrays: Sequence[Image]) -> dict[str, Floats]:
    points, counts = arrays
    return {"left": points[0, : counts[0]], "right": points[1, : counts[1]]}


def _like(image: Image) -> Image:
    return np.empty(image.shape, image.dtype)


def _color_depth(depth: Image) -> Image:
    """Return RGB in the JET colour map, scaled to the farthest depth in the frame."""
    nearness = np.linspace(1, 0, 255)[:, None]
    jet = np.clip(1.5 - np.abs(4 * nearness - (3, 2, 1)), 0, 1)
    palette = np.vstack([(0, 0, 0), 255 * jet]).astype(np.uint8)
    levels = np.ceil(depth / max(float(depth.max()), 1e-9) * 255).astype(np.uint8)
    return palette.take(levels, axis=0)

"""What Stretch's cameras and other sensors return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.snapshot import Snapshot
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.robots.stretch.calibration import CAMERAS
from robot_sim.robots.stretch.enums import SHORT_NAMES, StretchCameras, StretchSensors, camera_name
from robot_sim.robots.stretch.status import tilt_of
from robot_sim.sensors.frames import Image, StatusCameras

Floats = NDArray[np.float64]

_CENTER, _CENTER_LOW_REZ = "cam_nav_rgb_se4_center", "cam_nav_rgb_se4_center_low_rez"
_ALIASES = {
    "cam_gripper_rgb": "cam_gripper_se4_left_rgb",
    "cam_gripper_depth": "cam_gripper_se4_stereo_depth",
}
_SENSOR_FIELDS = {
    "base_gyro": "base_gyro",
    "base_accel": "base_imu",
    "base_lidar": "lidar",
    "lidar": "lidar",
    "odometry": "odometry",
    "base_quat": "base_quat",
    "line_sensors": "line_sensor_ranges",
}
_MEASURED = {
    **{name: name for name in ("base_gyro", "base_quat", "lidar", "odometry")},
    **{name: name for name in (f"line_sensor_{each}" for each in ("ranges", "codes", "points"))},
    "base_accel": "base_imu",
}


@dataclass
class StatusStretchCameras(StatusCameras):
    """One frame of each camera that is on, all of one instant, as `pull_camera_data` returns them.

    Each `StretchCameras` member has a field of its name, which is None if the camera is off. The
    fields hold raw frames, which are not rotated upright: RGB as (H, W, 3) uint8, or depth as
    (H, W) float32 in metres, with 0 beyond the camera's range. `get_camera_data` returns a frame
    that is ready to show.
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
    """The (3, 3) matrix of Stretch 3's head camera, if it is on."""

    @property
    def cam_d405_rgb(self) -> Image | None:
        """Another name for `cam_gripper_rgb`."""
        return self.cam_gripper_rgb

    @property
    def cam_d405_depth(self) -> Image | None:
        """Another name for `cam_gripper_depth`."""
        return self.cam_gripper_depth

    @property
    def cam_d405_K(self) -> Floats | None:
        """Another name for `cam_gripper_K`."""
        return self.cam_gripper_K

    def _cameras(self) -> list[Any]:
        frames = self._frames()
        if _CENTER_LOW_REZ in frames and frames[_CENTER_LOW_REZ] is frames.get(_CENTER):
            del frames[_CENTER]
        return [StretchCameras.__members__.get(name, name) for name in frames]

    def _raw(self, camera: Any) -> tuple[Image, int]:
        name, frames = camera_name(camera), self._frames()
        if isinstance(name, str) and name not in frames:
            name = SHORT_NAMES.get(name, name)
        if not isinstance(name, str) or name not in {*frames, *StretchCameras.__members__}:
            raise UnknownNameError.among("camera", name, frames)
        if name not in frames and _ALIASES.get(name) in frames:
            name = _ALIASES[name]
        if name not in frames:
            raise InvalidValueError(f"{name} is off. Add it to cameras_to_use.")
        return frames[name], CAMERAS[name].upright_turns if name in CAMERAS else 0

    def _frames(self) -> dict[str, Image]:
        own = {camera.name: getattr(self, camera.name) for camera in StretchCameras}
        return {name: f for name, f in own.items() if f is not None} | self.scene_cameras


@dataclass
class StatusStretchSensors(Snapshot):
    """Stretch's IMU, odometry, 2D lidar and line sensors, as `pull_sensor_data` returns them."""

    base_gyro: Floats | None = None
    """The (3,) angular velocity in rad/s, in the IMU's frame.

    On Stretch 4 that is the base's frame. On Stretch 3 its z axis points down.
    """
    base_imu: Floats | None = None
    """The (3,) acceleration in m/s², in the IMU's frame. At rest it is 9.81 upwards."""
    base_quat: Floats | None = None
    """The base's orientation in the world, as a quaternion (w, x, y, z)."""
    gravity_tilt: float = 0.0
    """Radians from upright."""
    lidar: Floats | None = None
    """The (360,) ranges in metres, one for each degree. A ray that hits nothing reads 10.

    Index 0 is behind the robot, 90 is to its right, 180 is ahead and 270 is to its left.
    """
    line_sensor_ranges: Floats | None = None
    """(6, 320) metres along each sensor's boresight, NaN unless valid. Bin 0 is leftmost."""
    line_sensor_codes: NDArray[np.uint8] | None = None
    """(6, 320) values of `LineSensorCode`."""
    line_sensor_points: Floats | None = None
    """(6, 320, 3) metres in `base_footprint`, NaN unless valid."""
    odometry: Floats | None = None
    """The base's (x, y, theta) in the world, by wheel odometry since it was last placed."""
    values: dict[str, Floats] = field(default_factory=dict)
    """The scene's sensors and your own, by name."""

    def get_data(self, sensor: StretchSensors | str) -> Floats:
        """Return one sensor's values. For `line_sensors`, those are the ranges.

        Args:
            sensor: A `StretchSensors` member or its name, "lidar", "odometry" or a key of `values`.

        Raises:
            KeyError: The robot has no such sensor.
            ValueError: This snapshot holds no values of the sensor.
        """
        name = sensor.name if isinstance(sensor, Enum) else sensor
        if not isinstance(name, str) or name not in _SENSOR_FIELDS | self.values:
            raise UnknownNameError.among("sensor", name, _SENSOR_FIELDS | self.values)
        if name not in _SENSOR_FIELDS:
            return self.values[name]
        values: Floats | None = getattr(self, _SENSOR_FIELDS[name])
        if values is None and self.lidar is not None and self.base_gyro is not None:
            raise UnknownNameError(f"Only Stretch 4 has {name}.")
        if values is None:
            raise InvalidValueError(f"This snapshot has no {name}. Use pull_sensor_data().")
        return values


def cameras_from_frames(
    lenses: Mapping[str, CameraIntrinsics], time: float, fps: float, frames: Sequence[Image]
) -> StatusStretchCameras:
    cameras = StatusStretchCameras(time, fps)
    for (name, lens), frame in zip(lenses.items(), frames, strict=True):
        if name not in CAMERAS:
            cameras.scene_cameras[name] = frame
            continue
        setattr(cameras, name, frame)
        if name.startswith("cam_gripper") and cameras.cam_gripper_K is None:
            cameras.cam_gripper_K = lens.K
        elif name.startswith("cam_d435i") and cameras.cam_d435i_K is None:
            cameras.cam_d435i_K = lens.K
    if cameras.cam_nav_rgb_se4_center is None:
        cameras.cam_nav_rgb_se4_center = cameras.cam_nav_rgb_se4_center_low_rez
    return cameras


def sensors_from_values(time: float, fps: float, values: dict[str, Any]) -> StatusStretchSensors:
    own = {field: values.pop(name) for name, field in _MEASURED.items() if name in values}
    tilt = tilt_of(own["base_quat"].tolist()) if "base_quat" in own else 0.0
    return StatusStretchSensors(time, fps, gravity_tilt=tilt, values=values, **own)


class PointClouds(dict[str, Floats]):
    """The (N, 3) points of the "left" and "right" lidars, in metres in `base_footprint`."""

    time: float
    """The simulated seconds at which they were measured."""


def clouds_from_arrays(time: float, fps: float, arrays: Sequence[Image]) -> PointClouds:
    points, counts = arrays
    clouds = PointClouds(left=points[0, : counts[0]], right=points[1, : counts[1]])
    clouds.time = time
    return clouds

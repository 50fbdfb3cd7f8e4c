"""Stretch's sensors that cast rays: the 2D and 3D lidars and the line sensors, with the IMU.

Mounts and ranges are Hello Robot's, from stretch4_mujoco.
"""

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.callbacks import step_copy
from robot_sim.core.parts import Parts
from robot_sim.core.paths import MODELS
from robot_sim.sensors.names import LineSensorCode
from robot_sim.sensors.rays import RayCaster
from robot_sim.sensors.readings import Floats, clouds_from_arrays, sensors_from_arrays
from robot_sim.sensors.rigs import rig_in
from robot_sim.sensors.sensor import Arrays, Feed, Instant, Sensor, SensorNoise

SCAN_RAYS, SCAN_RANGE = 360, 10.0
LINE_BINS, LINE_RANGE, LINE_CUTOFF = 320, 1.0, 5.0
CLOUD_AZIMUTHS, CLOUD_RANGE = 250, 30.0

_LINE_FIELD = np.radians(103)
_LINE_EMITTER = np.array([0.0036, 0.0, 0.024])


class BaseSensors(Sensor):
    """The IMU, the 2D lidar and the line sensors, if any."""

    def __init__(self, model: mujoco.MjModel, noise: SensorNoise) -> None:
        super().__init__(model)
        rig, self._caster = rig_in(model), RayCaster(model)
        parts = Parts(model, rig.robot)
        self._noise, self._base = noise, parts.id("body", "base_footprint")
        self._lines = [parts.id("body", f"line_sensor_{i}_link") for i in range(rig.line_sensors)]
        self._imu = [parts.id("sensor", f"base_{name}") for name in ("gyro", "accel", "quat")]
        self._robot = model.body_rootid[model.geom_bodyid] == model.body_rootid[self._base]
        chassis = ("base_link", *(f"wheel_{i}_link" for i in range(3))) if self._lines else ()
        self._chassis = np.isin(model.geom_bodyid, [parts.id("body", name) for name in chassis])
        self._scan_origin = np.array(rig.scan_origin)
        self._scan_rays = _fan(np.radians(180 + np.arange(SCAN_RAYS)))
        self._line_rays = _fan(np.linspace(_LINE_FIELD / 2, -_LINE_FIELD / 2, LINE_BINS))
        bins = (rig.line_sensors, LINE_BINS)
        imu = (((3,), "f8"), ((3,), "f8"), ((4,), "f8"), ((1,), "f8"))
        lines = ((bins, "f8"), (bins, "u1"), ((*bins, 3), "f8")) if self._lines else ()
        self.feed = Feed((*imu, ((SCAN_RAYS,), "f8"), *lines), sensors_from_arrays, rig.rate_hz)

    def measure(self, instant: Instant, out: Arrays) -> None:
        gyro, accel, quat, tilt, scan, *lines = out
        data = self._posed(instant)
        step_copy(self.model, data)  # the accelerometer needs the dynamics
        gyro[:], accel[:], quat[:] = (data.sensor(each).data for each in self._imu)
        tilt[0] = 2 * np.arctan2(np.hypot(quat[1], quat[2]), np.hypot(quat[0], quat[3]))
        for name, values in (("gyro", gyro), ("accel", accel)):
            if deviation := getattr(self._noise, name):
                values += deviation * instant.noise(name, (3,))
        self._caster.pose(data)
        if lines:
            self._caster.hide(self._chassis)
            self._measure_lines(data, *lines)
        # The scan is that of a filtered lidar, in which the robot does not see itself.
        self._caster.hide(self._robot)
        origin, rotation = _frame(data, self._base)
        origin = origin + rotation @ self._scan_origin
        found = self._caster.cast(origin, self._scan_rays @ rotation.T, SCAN_RANGE)
        if self._noise.lidar:
            found += self._noise.lidar * instant.noise("scan", found.shape)
        np.clip(found, 0, SCAN_RANGE, out=scan)

    def _measure_lines(
        self, data: mujoco.MjData, ranges: Floats, codes: NDArray[np.uint8], points: Floats
    ) -> None:
        base_origin, base_rotation = _frame(data, self._base)
        for index, body in enumerate(self._lines):
            origin, rotation = _frame(data, body)
            origin, rays = origin + rotation @ _LINE_EMITTER, self._line_rays @ rotation.T
            found = self._caster.cast(origin, rays, LINE_CUTOFF)
            depth = found * self._line_rays[:, 0]
            valid = depth <= LINE_RANGE
            missed = np.where(
                np.isinf(found), LineSensorCode.no_return, LineSensorCode.beyond_limit
            )
            codes[index] = np.where(valid, LineSensorCode.valid, missed)
            ranges[index] = np.where(valid, depth, np.nan)
            hits = origin + rays * np.where(valid, found, np.nan)[:, None]
            points[index] = (hits - base_origin) @ base_rotation


class HeadLidars(Sensor):
    """The two hemispherical lidars. They see the robot, except for the head that houses them."""

    def __init__(self, model: mujoco.MjModel, noise: SensorNoise) -> None:
        super().__init__(model)
        rig, self._caster = rig_in(model), RayCaster(model)
        parts = Parts(model, rig.robot)
        self._noise, self._base = noise, parts.id("body", "base_footprint")
        self._mounts = [parts.id("body", f"lidar_{side}_link") for side in ("left", "right")]
        self._head = model.geom_bodyid == parts.id("body", "head_link")
        channels = np.loadtxt(MODELS / "stretch4" / "lidar_channels.csv", delimiter=",")
        elevation, offset = np.radians(channels).T[:, :, None]
        azimuth = np.linspace(-np.pi, np.pi, CLOUD_AZIMUTHS, endpoint=False) + offset
        rays = _fan(azimuth) * np.cos(elevation)[..., None]
        rays[..., 2] = np.sin(elevation)
        self._rays = rays.reshape(-1, 3)
        layout = (((2, len(self._rays), 3), "f8"), ((2,), "i8"))
        self.feed = Feed(layout, clouds_from_arrays, rig.rate_hz)

    def measure(self, instant: Instant, out: Arrays) -> None:
        points, counts = out
        data = self._posed(instant)
        self._caster.pose(data)
        self._caster.hide(self._head)
        base_origin, base_rotation = _frame(data, self._base)
        for index, mount in enumerate(self._mounts):
            origin, rotation = _frame(data, mount)
            found = self._caster.cast(origin, self._rays @ rotation.T, CLOUD_RANGE)
            if self._noise.lidar:
                found += self._noise.lidar * instant.noise(f"cloud {index}", found.shape)
            hit = np.isfinite(found)
            local = self._rays.compress(hit, axis=0) * found[hit, None]
            counts[index] = len(local)
            cloud = np.matmul(local, rotation.T @ base_rotation, out=points[index, : len(local)])
            cloud += (origin - base_origin) @ base_rotation


def _fan(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)


def _frame(data: mujoco.MjData, body: int) -> tuple[Floats, Floats]:
    return data.xpos[body], data.xmat[body].reshape(3, 3)

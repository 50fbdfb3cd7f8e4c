"""Stretch's IMU, odometry, lidars and line sensors. Mounts and ranges are Hello Robot's."""

from collections.abc import Mapping
from dataclasses import replace

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from robot_sim.core.paths import MODELS
from robot_sim.robots.stretch.description import Description
from robot_sim.robots.stretch.enums import LineSensorCode
from robot_sim.robots.stretch.readings import clouds_from_arrays
from robot_sim.robots.stretch.rigs import RIGS
from robot_sim.sensors.feed import Instant
from robot_sim.sensors.rays import RayCaster
from robot_sim.sensors.sensor import Floats, Sensor, SensorNoise, StandaloneSensor

SCAN_RAYS, SCAN_RANGE = 360, 10.0
LINE_BINS, LINE_RANGE, LINE_CUTOFF = 320, 1.0, 5.0
CLOUD_AZIMUTHS, CLOUD_RANGE = 250, 30.0

IMU_SENSORS = ("base_gyro", "base_accel", "base_quat")
_LINE_FIELD = np.radians(103)
_LINE_EMITTER = np.array([0.0036, 0.0, 0.024])


def sensors_of(robot: Description, noise: SensorNoise) -> list[Sensor]:
    rig = RIGS[robot.name]
    kinds: list[type[_OnBoard]] = [Imu, WheelOdometry, Lidar]
    kinds += [LineSensors] * bool(rig.line_sensors) + [HeadLidars] * rig.has_head_lidars
    return [kind(robot, noise) for kind in kinds]


class _OnBoard(Sensor):
    recorded = False
    needs_dynamics = False

    def __init__(self, robot: Description, noise: SensorNoise) -> None:
        self._rig, self._noise, self._instance = RIGS[robot.name], noise, robot.instance
        # A Stretch that is named after its kind gets the same noise as in a world with one robot.
        self._stream = "" if robot.instance == robot.name else f"{robot.instance}/"
        self.rate_hz = self._rig.rate_hz

    def _noisy(self, values: Floats, deviation: float, instant: Instant, source: str) -> Floats:
        if not deviation:
            return values
        noise = replace(instant, stream=self._stream).noise(source, values.shape)
        return values + deviation * noise


class Imu(_OnBoard):
    name = "imu"
    needs_dynamics = True

    def setup(self) -> None:
        self._ids = [self.parts.id("sensor", name) for name in IMU_SENSORS]
        self.shapes = {n: ((size,), "f8") for n, size in zip(IMU_SENSORS, (3, 3, 4), strict=True)}

    def measure(self, data: mujoco.MjData, instant: Instant) -> Mapping[str, ArrayLike]:
        gyro, accel, quat = (data.sensor(each).data for each in self._ids)
        return {
            "base_gyro": self._noisy(gyro, self._noise.gyro, instant, "gyro"),
            "base_accel": self._noisy(accel, self._noise.accel, instant, "accel"),
            "base_quat": quat,
        }


class WheelOdometry(_OnBoard):
    name = "odometry"

    def measure(self, data: mujoco.MjData, instant: Instant) -> ArrayLike:
        return np.array(instant.memory[self._instance])


class _Ranging(_OnBoard):
    def setup(self) -> None:
        self._caster, self._base = RayCaster(self.model), self.parts.id("body", "base_footprint")


class Lidar(_Ranging):
    """The scan of a filtered 2D lidar, in which the robot does not see itself."""

    name = "lidar"

    def setup(self) -> None:
        super().setup()
        roots = self.model.body_rootid
        self._robot = roots[self.model.geom_bodyid] == roots[self._base]
        self._rays = _fan(np.radians(180 + np.arange(SCAN_RAYS)))
        self.shapes = {self.name: ((SCAN_RAYS,), "f8")}

    def measure(self, data: mujoco.MjData, instant: Instant) -> ArrayLike:
        self._caster.pose(data)
        self._caster.hide(self._robot)
        origin, rotation = _frame(data, self._base)
        origin = origin + rotation @ self._rig.scan_origin
        found = self._caster.cast(origin, self._rays @ rotation.T, SCAN_RANGE)
        return self._noisy(found, self._noise.lidar, instant, "scan").clip(0, SCAN_RANGE)


class LineSensors(_Ranging):
    name = "line_sensors"

    def setup(self) -> None:
        super().setup()
        count, parts = self._rig.line_sensors, self.parts
        self._mounts = [parts.id("body", f"line_sensor_{i}_link") for i in range(count)]
        chassis = ("base_link", *(f"wheel_{i}_link" for i in range(3)))
        self._chassis = np.isin(self.model.geom_bodyid, [parts.id("body", n) for n in chassis])
        self._rays = _fan(np.linspace(_LINE_FIELD / 2, -_LINE_FIELD / 2, LINE_BINS))
        self.shapes = {
            "line_sensor_ranges": ((count, LINE_BINS), "f8"),
            "line_sensor_codes": ((count, LINE_BINS), "u1"),
            "line_sensor_points": ((count, LINE_BINS, 3), "f8"),
        }

    def measure(self, data: mujoco.MjData, instant: Instant) -> Mapping[str, ArrayLike]:
        self._caster.pose(data)
        self._caster.hide(self._chassis)
        rotations = data.xmat[self._mounts].reshape(-1, 3, 3)
        origins = data.xpos[self._mounts] + rotations @ _LINE_EMITTER
        rays = self._rays @ rotations.transpose(0, 2, 1)
        fans = zip(origins, rays, strict=True)
        found = np.array([self._caster.cast(origin, fan, LINE_CUTOFF) for origin, fan in fans])
        depth = found * self._rays[:, 0]
        valid = depth <= LINE_RANGE
        missed = np.where(np.isinf(found), LineSensorCode.no_return, LineSensorCode.beyond_limit)
        hits = origins[:, None] + rays * np.where(valid, found, np.nan)[..., None]
        base_origin, base_rotation = _frame(data, self._base)
        return {
            "line_sensor_ranges": np.where(valid, depth, np.nan),
            "line_sensor_codes": np.where(valid, LineSensorCode.valid, missed),
            "line_sensor_points": (hits - base_origin) @ base_rotation,
        }


class HeadLidars(_Ranging, StandaloneSensor):
    """The two hemispherical lidars. They see the robot, except for the head that houses them."""

    name = "lidar_points"
    pack = staticmethod(clouds_from_arrays)
    stride = 1
    """Only one in this many rays is cast."""

    def setup(self) -> None:
        super().setup()
        self._mounts = [self.parts.id("body", f"lidar_{side}_link") for side in ("left", "right")]
        self._head = self.model.geom_bodyid == self.parts.id("body", "head_link")
        channels = np.loadtxt(MODELS / "stretch4" / "lidar_channels.csv", delimiter=",")
        elevation, offset = np.radians(channels).T[:, :, None]
        azimuth = np.linspace(-np.pi, np.pi, CLOUD_AZIMUTHS, endpoint=False) + offset
        rays = _fan(azimuth) * np.cos(elevation)[..., None]
        rays[..., 2] = np.sin(elevation)
        self._rays = np.ascontiguousarray(rays.reshape(-1, 3)[:: self.stride])
        self.shapes = {"points": ((2, len(self._rays), 3), "f8"), "counts": ((2,), "i8")}

    def measure(self, data: mujoco.MjData, instant: Instant) -> Mapping[str, ArrayLike]:
        points, counts = np.zeros((2, *self._rays.shape)), []
        self._caster.pose(data)
        self._caster.hide(self._head)
        base_origin, base_rotation = _frame(data, self._base)
        for index, mount in enumerate(self._mounts):
            origin, rotation = _frame(data, mount)
            found = self._caster.cast(origin, self._rays @ rotation.T, CLOUD_RANGE)
            found = self._noisy(found, self._noise.lidar, instant, f"cloud {index}")
            hit = np.isfinite(found)
            local = self._rays.compress(hit, axis=0) * found[hit, None]
            counts.append(len(local))
            cloud = np.matmul(local, rotation.T @ base_rotation, out=points[index, : len(local)])
            cloud += (origin - base_origin) @ base_rotation
        return {"points": points, "counts": counts}


def _fan(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)


def _frame(data: mujoco.MjData, body: int) -> tuple[Floats, Floats]:
    return data.xpos[body], data.xmat[body].reshape(3, 3)

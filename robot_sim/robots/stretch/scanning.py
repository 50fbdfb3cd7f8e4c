"""The hits of Stretch's lidars in the world, for building a map."""

import copy

import mujoco
import numpy as np

from robot_sim.robots.robot import Floats
from robot_sim.robots.stretch.rigs import RIGS
from robot_sim.robots.stretch.robot import Stretch
from robot_sim.robots.stretch.sensors import SCAN_RANGE, SCAN_RAYS, HeadLidars, Lidar
from robot_sim.sensors.feed import Instant

_STRIDE = 7  # of the head lidars' rays, which leaves enough for cells of 2.5 cm close by


class Scanner:
    """Runs the robot's own sensors, with their noise, on its present state."""

    def __init__(self, robot: Stretch) -> None:
        self._robot, self._rig = robot, RIGS[robot.kind]
        self._sensors = [copy.copy(s) for s in robot.sensors if isinstance(s, Lidar | HeadLidars)]
        for sensor in self._sensors:
            sensor.model, sensor.parts = robot.model, robot.parts
            if isinstance(sensor, HeadLidars):
                sensor.stride = _STRIDE
            sensor.setup()
        self._data = mujoco.MjData(robot.model)

    def __call__(self) -> tuple[Floats, float]:
        """Return (n, 3) hits, some of them on the robot itself, and the metres of their noise."""
        robot, data, clouds = self._robot, self._data, []
        steps = round(robot.data.time / robot.model.opt.timestep)
        instant = Instant(robot.data.time, steps, robot.seed, np.empty(0))
        for sensor in self._sensors:
            for field in ("xpos", "xmat", "xquat", "xipos", "ximat", "geom_xpos", "geom_xmat"):
                getattr(data, field)[:] = getattr(robot.data, field)
            data.flexvert_xpos[:] = robot.data.flexvert_xpos
            if isinstance(sensor, HeadLidars):
                seen = sensor.measure(data, instant)
                points, counts = np.asarray(seen["points"]), np.asarray(seen["counts"])
                clouds += [each[:count] for each, count in zip(points, counts, strict=True)]
            else:
                clouds.append(self._hits(np.asarray(sensor.measure(data, instant))))
        base = robot.data.body(robot.parts.id("body", "base_footprint"))
        return base.xpos + np.vstack(clouds) @ base.xmat.reshape(3, 3).T, robot.noise.lidar

    def _hits(self, ranges: Floats) -> Floats:
        bearings = np.radians(180 + np.arange(SCAN_RAYS))
        rays = np.column_stack([np.cos(bearings), np.sin(bearings), np.zeros(SCAN_RAYS)])
        return np.asarray((self._rig.scan_origin + rays * ranges[:, None])[ranges < SCAN_RANGE])

"""A robot that counts its commands, and whose every reading tells the time at which it was taken.

Each command moves the joint "tally" by one notch. A wall recedes at a constant speed, so its
joint, its sensor and each pixel of a depth camera that faces it are known functions of time.
"""

import contextlib
from pathlib import Path
from typing import Any

import numpy as np

from robot_sim import Simulator
from soaking import watch
from soaking.watch import require

NOTCH = 2**-10  # m; sums of it are exact
_DISTANCE, _SPEED = 1.0, 0.01  # m, m/s
_TIMESTEP = 0.01
_TOLERANCE = _SPEED * _TIMESTEP / 4

SCENE = f"""
<mujoco>
  <option timestep="{_TIMESTEP}" gravity="0 0 0" integrator="implicitfast"/>
  <statistic extent="10"/>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <camera name="eye" resolution="320 240" sensorsize=".004 .003" focal=".008 .008"
            output="depth"/>
    <body pos="0 0 1"><joint name="tally" type="slide"/><geom size=".1" mass="1"/></body>
    <body pos="0 0 {-_DISTANCE - 0.1}">
      <joint name="wall" type="slide" axis="0 0 -1"/><geom type="box" size="50 50 .1"/>
    </body>
  </worldbody>
  <actuator><position name="tally" joint="tally" kp="900" kv="60"/></actuator>
  <sensor><jointpos name="wall" joint="wall"/></sensor>
  <keyframe><key name="start" qvel="0 {_SPEED}"/></keyframe>
</mujoco>"""


def simulator(folder: Path) -> Simulator:
    return Simulator(_scene(folder), ["eye"], keyframe="start", renderer="cpu")


def server(folder: Path, *options: object) -> contextlib.AbstractContextManager[tuple[str, Path]]:
    return watch.server("--scene", _scene(folder), "--keyframe", "start", *options, folder=folder)


def count(sim: Any) -> int:
    """Return how many commands have taken effect."""
    require(sim.wait_command(position_tolerance=1e-7), "hang: the tally does not come to rest")
    return round(sim.pull_status()["tally"].pos / NOTCH)


def require_count(counted: int, returned: int, under_way: int) -> None:
    """A command that has returned counts once, and one that was under way may count."""
    require(
        returned <= counted <= returned + under_way,
        f"lost command: {returned} returned, and {counted} took effect",
    )


def read_everything(sim: Any) -> int:
    """Read in each way, require every value to be whole, and return the number of reads."""
    _check_status(sim.pull_status())
    _check_sensors(sim.pull_sensor_data())
    _check_cameras(sim.pull_camera_data())
    seen = sim.pull_observation()
    _check_status(seen.status)
    _check_sensors(seen.sensors)
    _check_cameras(seen.cameras)
    times = {seen.time, seen.status.time, seen.sensors.time, seen.cameras.time}
    require(len(times) == 1, f"torn read: one observation has the times {times}")
    return 4


def _check_status(status: Any) -> None:
    _require_instant("status", status["wall"].pos, status.time)


def _check_sensors(sensors: Any) -> None:
    _require_instant("sensor", sensors.get_data("wall"), sensors.time)


def _check_cameras(cameras: Any) -> None:
    _require_instant("frame", cameras.scene_cameras["eye"] - _DISTANCE, cameras.time)


def _require_instant(what: str, travel: Any, time: float) -> None:
    error = np.abs(travel - _SPEED * time).max()
    require(error < _TOLERANCE, f"torn read: a {what} is {error / _SPEED:g} s off its time")


def _scene(folder: Path) -> Path:
    (path := folder / "tally.xml").write_text(SCENE)
    return path

"""What several test files need."""

import functools
import os
import subprocess
import sys
import textwrap
import time

import psutil
import pytest

from robot_sim import RobotSpec
from robot_sim.simulation.composition import build_model
from robot_sim.simulation.config import Config
from robot_sim.simulation.engine import Engine


def require(condition, reason):
    """Skip a test that this machine cannot run. CI installs everything, so there it fails."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def eventually(condition, seconds=20, pause=0.01):
    """Return the first true value of `condition()`; fail if there is none in time."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


FLOOR = '<geom type="plane" size="20 20 1"/>'


def write_scene(folder, worldbody=FLOOR, extra=""):
    path = folder / "scene.xml"
    path.write_text(f"<mujoco>{extra}<worldbody>{worldbody}</worldbody></mujoco>")
    return path


def python(code, *args, **options):
    """Start a script in a fresh interpreter, with its output piped."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def is_gone(pid):
    """Return whether a process has ended, whether or not anybody has reaped it."""
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stretch_config(scene=None, *, robot="stretch4", tool_name=None, **options):
    place = {"position": "start_translation", "orientation": "start_rotation_quat"}
    spec = RobotSpec(robot, tool=tool_name, **{k: options.pop(v, None) for k, v in place.items()})
    return Config.checked(scene_xml_path=scene, robots={robot: spec}, **options)


def room_with_stretch():
    return build_model(stretch_config())


class InProcess:
    """A Stretch simulation without a client, for tests that look at every step."""

    def __init__(self, scene=None, **options):
        self.simulation = Engine(stretch_config(scene, **options))
        self.world, self.model = self.simulation.world, self.simulation.model
        self.data = self.world.data

    def __getattr__(self, name):
        if name in self.simulation.calls:
            return functools.partial(self.simulation.call, name)
        return getattr(self.simulation.robot, name)

    def status(self):
        return self.pull("status")

    def measure(self, feed):
        return self.pull(feed)

    def run(self, seconds):
        self.world.step(self.world.steps_for(seconds))
        return self.status()

    def trace(self, seconds, every=0.01):
        return [self.run(every) for _ in range(round(seconds / every))]

    def settle(self, most_seconds=30):
        for _ in range(most_seconds * 5):
            if not self.run(0.2).actuators_in_motion:
                return self.run(0.2)
        pytest.fail(f"still moving: {self.status().actuators_in_motion}")

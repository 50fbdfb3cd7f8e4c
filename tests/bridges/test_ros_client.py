"""Runs ros_checks_*.py, which need rclpy, in the ROS environment and a network namespace."""

import importlib.util
import os
import subprocess
from pathlib import Path

import pytest

from robot_sim.cli import app
from robot_sim.errors import RobotSimError
from tests.support import require

ROOT = Path(__file__).parents[2]
ROS_PYTHON = ROOT / "scripts" / "ros_python.sh"


@pytest.mark.slow
@pytest.mark.parametrize("checks", ["served", "own"])
def test_with_a_real_client(checks):
    trial = subprocess.run([ROS_PYTHON, "-c", ""], capture_output=True, text=True)
    require(trial.returncode == 0, f"ROS cannot run in isolation here: {trial.stderr.strip()}")
    options = ["-x", "--noconftest", "-p", "pytest_timeout", "-p", "no:cacheprovider"]
    done = subprocess.run(
        [ROS_PYTHON, "-m", "pytest", *options, f"tests/bridges/ros_checks_{checks}.py"],
        cwd=ROOT,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.skipif(importlib.util.find_spec("rclpy") is not None, reason="this Python has ROS")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "source /opt/ros/jazzy/setup.bash"),
        (["--robto", "panda"], "no option --robto"),
        (["--connect", "any", "--robot", "stretch3"], "are the server's"),
    ],
)
def test_errors_name_the_fix(arguments, message):
    with pytest.raises(RobotSimError, match=message):
        app(["ros2", *arguments], standalone_mode=False)

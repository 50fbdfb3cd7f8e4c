"""The ROS 2 bridge in real time, as a real rclpy client counts its messages."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure

ROS_PYTHON = Path(__file__).parents[1] / "ros_python.sh"


def measure() -> Iterator[Figure]:
    if subprocess.run([ROS_PYTHON, "-c", ""]).returncode:
        print("     Left out, since ROS cannot run in isolation here.")
        return
    command = [ROS_PYTHON, "-m", "scripts.benchmarks.ros_client"]
    seen = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    cores = "bridge {:.2f} cores, simulator {:.2f}".format(*seen["cores"])
    yield Figure("joint states", seen["/joint_states"], "a second", 95, 105)
    frames = seen["/cameras_gripper/left/image_raw"]
    yield Figure("the gripper camera at 640 x 400", frames, "a second", 28.5, 31.5)
    yield Figure(
        "pace, with /tf and /clock heard too", seen["pace"], "x real time", 0.98, None, cores
    )
    yield Figure("the bridge with no subscriber", seen["idle"], "cores", None, 0.02)

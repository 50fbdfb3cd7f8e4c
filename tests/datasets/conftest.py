import shutil

import pytest

from tests.datasets.in_process import jobs_in_process
from tests.datasets.reader import robot_sim


@pytest.fixture(scope="package")
def command():
    return [
        *("collect", "--task", "tests.datasets.quick:Stretch", "--seed", "3", "--episodes", "8"),
        *("--size", "64x40", "--cameras", "gripper,head_left,side/view", "--depth", "--lidar"),
    ]


@pytest.fixture(scope="package")
def collected(tmp_path_factory, command):
    """A dataset from one undisturbed run on one worker. Do not change it."""
    folder = tmp_path_factory.mktemp("collected") / "my données"
    robot_sim(*command, "--out", folder, "--workers", 1)
    return folder


@pytest.fixture(scope="module")
def no_workers():
    with jobs_in_process():
        yield


@pytest.fixture
def copy(collected, tmp_path):
    return shutil.copytree(collected, tmp_path / "copy")

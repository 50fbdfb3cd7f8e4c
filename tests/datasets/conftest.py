import shutil
import threading

import pytest

from robot_sim.jobs.calls import run_call
from robot_sim.jobs.pool import WorkerPool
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
    """Run a module's jobs in this process. Each worker would take seconds to load the robot."""
    lock = threading.Lock()

    def run(pool, call, is_cancelled):
        with lock:
            return run_call(call)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(WorkerPool, "run", run)
        yield


@pytest.fixture
def copy(collected, tmp_path):
    return shutil.copytree(collected, tmp_path / "copy")

import pytest

from robot_sim import StretchCameras, StretchMujocoSimulator


def small_simulator(**clock):
    cameras = [StretchCameras.cam_gripper_rgb, StretchCameras.cam_gripper_depth]
    sim = StretchMujocoSimulator(cameras_to_use=cameras, camera_size=(96, 60))
    sim.start(headless=True, **clock)
    return sim


@pytest.fixture(scope="package")
def shared_lockstep():
    with small_simulator(lockstep=True) as sim:
        yield sim


@pytest.fixture
def sim(shared_lockstep):
    """A simulator in lockstep, at its start."""
    shared_lockstep.reset()
    return shared_lockstep


@pytest.fixture
def another():
    """Starts simulators like `sim`, with the clock that is asked for."""
    started = []
    yield lambda **clock: started.append(small_simulator(**clock)) or started[-1]
    for each in started:
        each.stop()

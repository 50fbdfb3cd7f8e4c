import pytest

from robot_sim import StretchMujocoSimulator


def small_simulator(cameras=("cam_gripper_rgb", "cam_gripper_depth"), **clock):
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
    """Starts simulators like `sim`, with the clock and the cameras that are asked for."""
    started = []
    yield lambda **clock: started.append(small_simulator(**clock)) or started[-1]
    for each in started:
        each.stop()

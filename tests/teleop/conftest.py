import os
import secrets

import pytest

import robot_sim
from tests.teleop.rig import ROBOT_SIM, Program, Screen


@pytest.fixture(scope="module")
def name():
    """Serve a simulator, so that a test can watch the robot that another process drives."""
    name = f"test-{secrets.token_hex(4)}"
    with Program(
        *ROBOT_SIM, "serve", "--name", name, "--size", "160x100", env=os.environ
    ) as server:
        server.says("Serving")
        yield name
        server.process.terminate()
        server.exit_code()


@pytest.fixture
def sim(name):
    with robot_sim.connect(name) as sim:
        sim.reset()
        yield sim


@pytest.fixture
def screen(display):
    return Screen(display)

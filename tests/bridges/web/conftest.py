import contextlib
import os
import secrets

import pytest

import robot_sim
from tests.bridges.web.rig import MARKUP, Teleop
from tests.support import FLOOR, write_scene
from tests.teleop.rig import ROBOT_SIM, Program

# "top" looks down on 6 by 6 metres. In its picture, the world's x is to the right and y is up.
ROOM = """
<camera name="top" pos="0 0 5" projection="orthographic" fovy="6" resolution="96 96"/>
<geom type="box" pos="0 1.1 0.35" size="0.4 0.3 0.35" rgba="1 0 0 1"/>
"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Give the name of a served Stretch, and the web teleop that is connected to it."""
    folder, name = tmp_path_factory.mktemp("web"), f"test-{secrets.token_hex(4)}"
    options = ("--scene", write_scene(folder, FLOOR + ROOM), "--cameras", "top", "--size", "96x96")
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(
            Program(*ROBOT_SIM, "serve", "--name", name, *options, env=os.environ)
        )
        server.says("Serving")
        recording = ("--record", folder / "data", "--instruction", MARKUP)
        teleop = stack.enter_context(Teleop("--connect", name, *recording))
        yield name, teleop
        server.process.terminate()
        server.exit_code()
        teleop.exit_code()


@pytest.fixture
def teleop(served):
    return served[1]


@pytest.fixture
def sim(served):
    with robot_sim.connect(served[0]) as sim:
        sim.reset()
        yield sim

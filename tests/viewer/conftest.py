import pytest

from robot_sim import Simulator, StretchMujocoSimulator
from tests.support import FLOOR, write_scene

# A ball that floats, well away from the robot. Viewers aimed at it look along +y, through the
# back of a wall.
BALL = """
<body name="first" pos="-3 6 0.1"><geom size="0.1"/></body>
<body name="ball" pos="0 6 1" gravcomp="1">
  <joint type="slide" axis="1 0 0" damping="5"/>
  <joint type="slide" axis="0 0 1" damping="5"/>
  <geom size="0.1" mass="1" rgba="1 0 1 1"/>
</body>
<geom name="wall" type="plane" pos="0 5.5 1" zaxis="0 1 0" size="1 1 1" rgba="1 1 1 1"
      contype="0" conaffinity="0"/>
<body name="crate" pos="3 6 0.1"><freejoint/><geom type="box" size="0.1 0.1 0.1"/></body>
"""
VIEW = """
<statistic center="0 0 1" extent="4"/>
<visual><global azimuth="90" elevation="0"/><headlight ambient="0.5 0.5 0.5"/></visual>
"""


@pytest.fixture
def ball_scene(tmp_path):
    return write_scene(tmp_path, FLOOR + BALL, VIEW)


@pytest.fixture
def sim(ball_scene):
    """Give a simulator of that scene, not yet started. Without a robot it is quick to draw."""
    with Simulator(str(ball_scene)) as sim:
        yield sim


@pytest.fixture
def stretch(ball_scene):
    with StretchMujocoSimulator(str(ball_scene)) as sim:
        yield sim

"""The point that a place in a picture shows, checked by finding a marker in the colour picture."""

import numpy as np
import pytest

from robot_sim import Simulation
from robot_sim.errors import InvalidValueError
from tests.support import write_scene

SPOT = np.array([1.6, -0.25, 0.0])
SCENE = f"""
<geom type="box" pos="0 0 -0.1" size="4 4 0.1"/>
<geom type="cylinder" pos="{SPOT[0]} {SPOT[1]} 0" size="0.07 0.001" material="mark" contype="0"
      conaffinity="0"/>
<camera name="top" pos="1 0 5" projection="orthographic" fovy="3"/>
<camera name="sky" pos="0 0 9" euler="180 0 0"/>
"""
MARK = '<asset><material name="mark" rgba="1 0 1 1" emission="1"/></asset>'


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    scene = write_scene(tmp_path_factory.mktemp("picking"), SCENE, MARK)
    with Simulation(scene, robots={"robot": "stretch4"}, camera_size=(320, 200)) as sim:
        yield sim.connection


# The head's cameras are fisheyes that are mounted on their sides.
@pytest.mark.parametrize("camera", ["top", "cam_nav_rgb_se4_left", "cam_nav_rgb_se4_right"])
def test_the_marker_is_found_where_it_is(connection, camera):
    (picture,) = connection.pull(camera).get_all().values()
    is_marker = (picture[..., 1] < 60) & (picture[..., 0] > 150)
    down, across = (np.argwhere(is_marker).mean(axis=0) + 0.5) / is_marker.shape
    position, normal = connection.call("pull_surface_point", camera, across, down)
    assert position == pytest.approx(SPOT, abs=0.03)
    assert normal == pytest.approx((0, 0, 1), abs=0.05)


def test_the_overview_looks_at_the_robot(connection):
    floor = connection.call("pull_surface_point", "overview", 1, 1).position
    assert floor[2] == pytest.approx(0, abs=0.002)
    assert np.linalg.norm(floor) < 3


def test_the_sky_has_no_point_and_shares_end_at_one(connection):
    assert connection.call("pull_surface_point", "sky", 0.5, 0.5) is None
    with pytest.raises(InvalidValueError, match="from 0 to 1"):
        connection.call("pull_surface_point", "top", 0.5, 120)

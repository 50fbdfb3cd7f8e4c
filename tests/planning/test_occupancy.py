import mujoco
import numpy as np
import pytest

from robot_sim.errors import RobotSimError
from robot_sim.planning import OccupancyMap

SHAPES = {
    "box": 'type="box" size=".3 .1 .6"',
    "sphere": 'type="sphere" size=".35"',
    "capsule": 'type="capsule" size=".1 .6"',
    "cylinder": 'type="cylinder" size=".25 .4"',
    "ellipsoid": 'type="ellipsoid" size=".5 .15 .3"',
    "mesh": 'type="mesh" mesh="wedge"',
}


def scene(worldbody, floor='<geom type="plane" size="0 0 1"/>', assets=""):
    wedge = '<mesh name="wedge" vertex="0 0 0  .8 .1 0  .1 .5 0  0 0 .7  .3 .3 -.4"/>'
    return mujoco.MjModel.from_xml_string(
        f"<mujoco><asset>{wedge}{assets}</asset><worldbody>{floor}{worldbody}</worldbody></mujoco>"
    )


@pytest.mark.parametrize("shape", SHAPES)
def test_a_tilted_shape_takes_the_cells_in_which_mujoco_finds_it_at_those_heights(shape):
    model = scene(
        f'<geom name="it" {SHAPES[shape]} pos=".1 -.07 1.1" euler="35 50 20"/>'
        '<body mocap="true"><geom name="column" type="box" size=".025 .025 .45" pos="0 0 .47"'
        ' contype="0" conaffinity="0"/></body>'
    )
    bounds, data = ((-1, -1), (1, 1)), mujoco.MjData(model)
    found = OccupancyMap.from_model(model, resolution=0.05, bounds=bounds, heights=(0.02, 0.92))
    distances = np.empty(found.occupied.shape)
    for row, column in np.ndindex(*distances.shape):
        data.mocap_pos[0, :2] = found.origin + 0.05 * np.array([column + 0.5, row + 0.5])
        mujoco.mj_kinematics(model, data)
        distances[row, column] = mujoco.mj_geomDistance(model, data, 1, 2, 1, None)
    assert (distances < -1e-4).sum() > 8
    assert found.occupied[distances < -1e-4].all()
    assert not found.occupied[distances > 0.06].any()


def test_the_ground_is_told_from_what_is_in_the_way():
    model = scene(
        '<geom type="box" size=".4 .4 .005" pos="-2 0 1.005"/>'
        '<geom type="box" size=".4 .4 .02" pos="-1 0 1.02"/>'
        '<body pos="0 0 1.003"><freejoint/><geom type="box" size=".08 .04 .003"/></body>'
        '<body pos="1 0 1.003"><freejoint/><geom type="box" size=".4 .4 .003"/></body>'
        '<geom size=".2" pos="2 0 3"/>'
        '<geom size=".2" pos="2 1 1.5" contype="0" conaffinity="0"/>'
        '<geom size=".2" pos="1 1 1.5" contype="8" conaffinity="15"/>'
        '<body name="robot" pos="0 1 1.5"><body><geom size=".2"/></body></body>',
        floor='<geom type="box" size="3 2 .5" pos="0 0 .5"/>',
    )
    found = OccupancyMap.from_model(model, floor=1, ignore=["robot"])
    free = {"rug": (-2, 0), "loose rug": (1, 0), "lamp": (2, 0), "ghost": (2, 1), "robot": (0, 1)}
    taken = {"kerb": (-1, 0), "phone": (0, 0), "ball": (1, 1), "void": (3.2, 0), "off": (9, 9)}
    places = free | taken
    assert {name for name in places if found.clearance(places[name]) > 0} == set(free)
    assert found.clearance([(1, 1.5), (2.7, -1)]) == pytest.approx(0.3, abs=0.026)


@pytest.mark.parametrize("sleep", [0, mujoco.mjtEnableBit.mjENBL_SLEEP])
def test_things_are_where_the_data_puts_them_even_before_a_forward_pass(sleep):
    model = scene(
        '<body pos="1 0 .2"><freejoint/><geom size=".2"/></body>'
        '<body pos="0 1 .2" mocap="true"><geom size=".2"/></body>'
    )
    model.opt.enableflags |= sleep
    data = mujoco.MjData(model)
    data.qpos[0] = data.mocap_pos[0, 1] = -1
    found = OccupancyMap.from_model(model, data, bounds=((-2, -2), (2, 2)))
    assert found.clearance([(1, 0), (0, 1), (-1, 0), (0, -1)]) == pytest.approx(
        [2**0.5 - 0.2] * 2 + [0, 0], abs=0.03
    )


def test_a_height_field_is_ground_where_it_is_level():
    field = '<hfield name="f" nrow="2" ncol="5" size="2 1 .3 .1" elevation="0 0 0 0 1 0 0 0 0 1"/>'
    found = OccupancyMap.from_model(scene("", '<geom type="hfield" hfield="f"/>', field))
    assert found.clearance((0.5, 0)) == pytest.approx(0.5 + 0.02 / 0.3, abs=0.03)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"resolution": 0}, "resolution"),
        ({"resolution": 1e-4}, "coarser"),
        ({"bounds": (0, 1)}, "bounds"),
        ({"heights": (1, 0.5)}, "heights"),
        ({"ignore": ["nobody"]}, "nobody"),
        ({"data": 0.05}, "must be an MjData"),
        ({"data": mujoco.MjData(scene('<body mocap="true"/>'))}, "another model"),
    ],
)
def test_wrong_arguments_are_named(arguments, words):
    with pytest.raises(RobotSimError, match=words):
        OccupancyMap.from_model(scene(""), **arguments)

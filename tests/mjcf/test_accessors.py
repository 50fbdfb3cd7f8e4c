"""Typed elements in a running simulation, against finite differences and MuJoCo's totals."""

import copy
from pathlib import Path

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from robot_sim import mjcf
from robot_sim.errors import ModelError, UnknownNameError

XML = """<mujoco><option timestep="1e-6"><flag energy="enable"/></option><worldbody>
<site name="post" pos="1 2 3" euler="10 50 20"/>
<body name="hull" pos="1 0 2" euler="20 30 40"><freejoint/>
  <geom name="box" type="box" size=".1 .2 .3" pos=".2 0 .1" euler="5 10 15"/>
  <site name="nose" pos=".5 .1 0" euler="0 40 0"/>
  <body name="flap" pos="0 .5 0"><joint axis="1 1 0" stiffness="9" springref="30"/>
    <geom name="plate" type="box" size=".3 .1 .05" pos=".3 .1 0"/><site name="tip" pos=".6 0 0"/>
  </body>
</body></worldbody></mujoco>"""


@pytest.fixture
def craft():
    scene = mjcf.Mujoco.from_xml_string(XML)
    model, data = scene.prep_for_sim()
    data.qvel = np.random.default_rng(0).normal(size=model.nv)
    mujoco.mj_forward(model, data)
    return scene, model, data


def rate(read, model, data):
    later = copy.copy(data)
    mujoco.mj_step(model, later)
    mujoco.mj_forward(model, later)
    return (read(model, later) - read(model, data)) / model.opt.timestep


@pytest.mark.parametrize(
    ("kind", "name"),
    [(mjcf.Body, "flap"), (mjcf.Geom, "plate"), (mjcf.Site, "tip"), (mjcf.Site, "post")],
)
def test_velocities_and_accelerations_are_the_rates_of_the_pose(craft, kind, name):
    scene, *state = craft
    part = scene.find(kind, name)
    assert_allclose(part.rt_lin_vel(*state), rate(part.rt_pos, *state), atol=1e-4)
    turning = rate(part.rt_xmat, *state) @ part.rt_xmat(*state).T
    assert_allclose(part.rt_ang_vel(*state), turning[[2, 0, 1], [1, 2, 0]], atol=1e-4)
    assert_allclose(part.rt_acc(*state), rate(part.rt_vel, *state), atol=1e-4)
    matrix = Rotation.from_quat(part.rt_quat(*state), scalar_first=True).as_matrix()
    assert_allclose(part.rt_xmat(*state), matrix, atol=1e-12)


def test_momentum_and_energy_add_up_to_mujocos(craft):
    scene, model, data = craft
    bodies = scene.walk(mjcf.Body)
    model.jnt_stiffness[:] = 0
    mujoco.mj_forward(model, data)
    mujoco.mj_subtreeVel(model, data)
    assert sum(each.rt_pe(model, data) for each in bodies) == pytest.approx(data.energy[0])
    assert sum(each.rt_ke(model, data) for each in bodies) == pytest.approx(data.energy[1])
    about_center = sum(
        each.rt_ang_mom(model, data)
        + np.cross(each.rt_xipos(model, data) - data.subtree_com[1], each.rt_lin_mom(model, data))
        for each in bodies
    )
    assert_allclose(about_center, data.subtree_angmom[1])


def test_differences_of_sites_are_in_the_axes_asked_for(craft):
    scene, model, data = craft
    tip, nose, post = (scene.find(mjcf.Site, name) for name in ("tip", "nose", "post"))
    axes = data.site("post").xmat.reshape(3, 3)
    line = axes.T @ (data.site("tip").xpos - data.site("nose").xpos)
    assert_allclose(tip.rt_displacements(nose, model, data, relative_to=post), line)
    assert tip.rt_dy(nose, model, data, post) == pytest.approx(line[1])
    assert tip.rt_dm(None, model, data) == pytest.approx(np.linalg.norm(data.site("tip").xpos))
    speed = rate(lambda *state: tip.rt_dz(nose, *state, post), model, data)
    assert tip.rt_lin_vz(nose, model, data, post) == pytest.approx(speed, abs=1e-4)
    assert tip.rt_ang_vm(nose, model, data) == pytest.approx(abs(data.qvel[6]))


def test_an_initial_velocity_is_that_of_the_reference_frame(craft):
    scene, model, data = craft
    hull, frame = scene.find(mjcf.Body, "hull"), mjcf.PoseEuler(pos=(0, 0, 2), euler=(90, 0, 0))
    for spin, unit in ((180, mjcf.Angle.DEGREE), (180, "degree"), (np.pi, "radian")):
        data.qvel = 0
        hull.set_initial_velocity(model, data, (0, 3, 0), (0, spin, 0), unit, frame)
        assert_allclose(hull.rt_vel(model, data), [0, 0, np.pi, 0, np.pi, 3], atol=1e-12)
    with pytest.raises(ValueError, match="one of 'radian', 'degree'; got 'degrees'"):
        hull.set_initial_velocity(model, data, angle="degrees")
    with pytest.raises(ModelError, match="no free joint"):
        scene.find(mjcf.Body, "flap").set_initial_velocity(model, data)


def test_every_named_element_finds_its_id():
    scene = mjcf.Mujoco.from_xml_path(Path(__file__).with_name("workshop.xml"))
    model = scene.to_mj_model()
    named = [k for k in scene.walk(mjcf.Element) if k.object_kind and getattr(k, "name", None)]
    named = [each for each in named if each not in scene.walk(mjcf.Replicate)[0].walk(mjcf.Element)]
    assert len({each.object_kind for each in named}) > 10
    for each in named:
        kind = mujoco.mju_str2Type(each.object_kind)
        assert mujoco.mj_id2name(model, kind, each.get_id(model)) == each.name
        with pytest.raises(UnknownNameError, match="absent"):
            each.model_copy(update={"name": "absent"}).get_id(model)
    assert scene.worldbody.get_id(model) == 0
    with pytest.raises(ModelError, match="Give it a name"):
        mjcf.Body().get_id(model)


def test_poses_compose_as_mujoco_nests_bodies():
    outer = mjcf.PoseEuler(pos=(1, 2, 3), euler=(10, 20, 30), eulerseq="ZXZ")
    inner = mjcf.PoseZAxis(pos=(0.5, -1, 2), zaxis=(1, 2, -1))
    body = mjcf.Body(pose=outer, bodies=[mjcf.Body(pose=inner)])
    _, data = mjcf.Mujoco(worldbody=mjcf.WorldBody(bodies=[body])).prep_for_sim()
    both = outer * inner
    assert_allclose(both.pos, data.xpos[2])
    assert_allclose(both.as_matrix().ravel(), data.xmat[2], atol=1e-12)
    assert_allclose(outer.inv() * data.xpos[2], inner.pos)
    assert_allclose(both.expressed_in(outer).as_matrix(), inner.as_matrix(), atol=1e-12)


def test_pos_stands_wherever_a_position_does():
    pos = mjcf.Pos(pos=np.array([1, 2, 3]))
    inertial = mjcf.Inertial(pos=pos, mass=1, diaginertia=(1, 1, 1))
    body = mjcf.Body(inertial=inertial, joints=[mjcf.Joint(pos=pos * 2 - (1, 1, 1))])
    model = mjcf.Mujoco(worldbody=mjcf.WorldBody(bodies=[body])).to_mj_model()
    assert_allclose([model.body_ipos[1], model.jnt_pos[0]], [pos.pos, (1, 3, 5)])

"""Stretch in scenes as users really have them."""

import mujoco
import numpy as np
import pytest

from robot_sim import Simulation, StretchMujocoSimulator, export_mjcf, mjcf
from tests.stretch.chores import TABLE, carry_the_cube
from tests.support import FLOOR, write_scene

pytestmark = pytest.mark.slow

TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
# Every name here is also one of Stretch's, and every default would harm it.
AWKWARD = """<?xml version="1.0" encoding="{encoding}"?>
<mujoco model="Café">
  <compiler angle="degree" meshdir="pièces" eulerseq="zyx"/>
  <option timestep="0.01" integrator="RK4" solver="PGS" iterations="3" cone="pyramidal"/>
  <default>
    <joint damping="50" armature="5" frictionloss="9" range="-1 1"/>
    <geom friction="0.9" rgba="0 1 0 1"/>
    <position kp="1" ctrlrange="-1 1"/>
    <default class="rubber"/>
  </default>
  <asset><mesh name="base_link" file="tétra.obj"/><material name="rubber"/></asset>
  <include file="parts/furniture.xml"/>
  <worldbody>
    <body name="base_link" pos="-3 3 1" euler="90 0 0">
      <joint name="lift_joint" range="-90 90"/><geom type="mesh" mesh="base_link" contype="0"/>
      <site name="base_imu"/><camera name="gripper_camera_left_rgb"/>
      <body name="base_footprint"><joint name="joint_lift"/><geom size=".1"/></body>
      <body name="grasp_center_link"/><body name="link_grasp_center"/>
    </body>
  </worldbody>
  <actuator>
    <position name="lift" joint="lift_joint"/><position name="arm" joint="joint_lift"/>
  </actuator>
  <sensor><gyro name="base_gyro" site="base_imu"/></sensor>
  <keyframe><key name="ajar" qpos="1.6 -1.12 .626 1 0 0 0 .5 0"/></keyframe>
</mujoco>
"""
ROLLING = """<asset>
  <hfield name="ground" nrow="3" ncol="3" size="4 4 .02 .1" elevation="0 1 0 1 .5 0 0 1 1"/>
</asset>"""


@pytest.mark.parametrize(("robot", "encoding"), [("stretch4", "utf-16"), ("stretch3", "cp1252")])
def test_it_drives_and_grasps_in_an_awkward_scene(tmp_path, robot, encoding):
    folder = tmp_path / "ma scène"
    for name, text in {
        "pièces/tétra.obj": TETRAHEDRON,
        "parts/furniture.xml": f"\ufeff<mujoco>\r\n<worldbody>{FLOOR}{TABLE}</worldbody></mujoco>",
    }.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text, encoding="utf-8")
    scene = folder / "salle à manger.xml"
    scene.write_text(AWKWARD.format(encoding=encoding), encoding=encoding, newline="\r\n")
    with StretchMujocoSimulator(scene, robot=robot) as sim:
        sim.start(headless=True, lockstep=True)
        model = sim.model
        assert model.joint("lift_joint").range == pytest.approx([-np.pi / 2, np.pi / 2])
        assert model.key("ajar").qpos[model.joint("lift_joint").qposadr] == 0.5
        assert sim.get_body_pose("base_link")[0].tolist() == [-3, 3, 1]
        assert sim.get_link_pose("base_link")[:2, 3] == pytest.approx([0, 0], abs=0.01)
        assert abs(sim.pull_sensor_data().base_imu[2]) == pytest.approx(9.81, abs=0.05)
        carry_the_cube(sim)


@pytest.mark.parametrize("robot", ["stretch4", "stretch3"])
@pytest.mark.parametrize(
    ("ground", "assets"),
    [
        ('<geom type="hfield" hfield="ground" pos="0 0 -.01"/>', ROLLING),
        ('<geom type="plane" size="9 9 1" euler="1.5 2 0"/>', ""),
    ],
    ids=["height field", "ramp"],
)
def test_it_drives_and_grasps_on_uneven_ground(tmp_path, robot, ground, assets):
    with Simulation(write_scene(tmp_path, ground + TABLE, assets), robots={robot: robot}) as sim:
        carry_the_cube(sim)


def test_a_scene_may_be_a_path_a_spec_a_typed_model_or_a_compiled_one(tmp_path):
    path = write_scene(tmp_path, FLOOR + TABLE)
    spec = mujoco.MjSpec.from_file(str(path))
    compiled = StretchMujocoSimulator(path).model
    ends = []
    for scene in (path, spec, mjcf.Mujoco.from_xml_path(path), compiled):
        with StretchMujocoSimulator(scene) as sim:
            sim.start(headless=True, lockstep=True)
            sim.set_base_velocity(0.2, 0.3)
            sim.step(1)
            ends.append(sim.get_base_pose())
    assert ends[0][0] > 0.1
    assert np.abs(np.array(ends) - ends[0]).max() < 1e-6
    assert spec.body("stretch4") is None


def test_a_scene_that_holds_the_other_stretch_says_which(tmp_path):
    export_mjcf(tmp_path, robot="stretch3")
    scene = write_scene(tmp_path, extra='<include file="stretch3.xml"/>')
    with pytest.raises(ValueError, match="robot='stretch3'"):
        StretchMujocoSimulator(scene).start(headless=True)
    with Simulation(scene, robots={"stretch3": "stretch3"}) as sim:
        sim.move_by("base_translate", 0.2)
        assert sim.wait_command()
        assert sim.pull_status().base.x == pytest.approx(0.2, abs=0.005)

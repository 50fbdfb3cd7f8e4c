"""Robots and bodies from users' files, and the built-in ones of MuJoCo Menagerie."""

import runpy
import sys
from pathlib import Path

import mujoco
import pytest
from numpy.testing import assert_allclose

from robot_sim import RobotSpec, Simulation
from robot_sim.cli.robots import chosen_robots
from robot_sim.core.calls import command
from robot_sim.errors import InvalidValueError, ModelError, UnavailableError
from robot_sim.robots.robot import Robot
from tests.clients.scenes import ARM

EXAMPLES = Path(__file__).parents[2] / "examples"
SCARA = runpy.run_path(str(EXAMPLES / "custom_robot.py"))["MJCF"]
LINK = (
    '<robot name="r"><link name="a"><collision><geometry>{}</geometry></collision></link>{}</robot>'
)


def floor(more=""):
    return mujoco.MjSpec.from_string(
        f'<mujoco><worldbody><geom type="plane" size="5 5 .1"/>{more}</worldbody></mujoco>'
    )


def test_the_example_robot_is_found_by_its_module(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    sim = Simulation(floor(), robots=chosen_robots(["custom_robot:SCARA"], ["1,2"], None))
    assert sim.robots["SCARA"].move_ee_to((1.3, 2, 0.1))


def test_a_gripper_holds_a_cube_without_creep():
    cube = (
        '<body name="cube" pos=".3 0 .02"><freejoint/><geom type="box" size=".02 .02 .02"/></body>'
    )
    home = {"left": 0.035, "right": 0.035}
    spec = RobotSpec(
        mujoco.MjSpec.from_string(SCARA), end_effector="grip", gripper="fingers", home=home
    )
    sim = Simulation(floor(cube), robots={"arm": spec})
    assert sim.move_ee_to((0.3, 0, 0.1), (1, 0, 0, 0))
    assert sim.move_ee_to((0.3, 0, 0.02))
    sim.move_to("gripper", 0)
    sim.wait_command()
    assert sim.move_ee_to((0.3, 0, 0.12))
    sim.step(5)
    assert sim.get_body_pose("cube")[0][2] == pytest.approx(0.12, abs=0.002)


def test_a_built_in_robot_takes_its_file_from_the_checkout(tmp_path, monkeypatch):
    pytest.importorskip("mujoco_menagerie")
    monkeypatch.setenv("MENAGERIE_ROOT", str(tmp_path))
    with pytest.raises(UnavailableError, match="MENAGERIE_ROOT"):
        Simulation(floor(), robots={"arm": "so101"})
    text = SCARA
    names = {"shoulder": "shoulder_lift", "elbow": "elbow_flex", "wrist": "wrist_flex"}
    for ours, theirs in (
        names | {"grip": "gripperframe", "left": "gripper", "fingers": "gripper"}
    ).items():
        text = text.replace(f'"{ours}"', f'"{theirs}"')
    (tmp_path / "robotstudio_so101").mkdir()
    (tmp_path / "robotstudio_so101" / "so101.xml").write_text(text)
    sim = Simulation(floor(), robots={"arm": RobotSpec("so101", home={"gripper": 0.01})})
    status = sim.pull_status()
    assert (status["elbow_flex"].pos, status["gripper"].pos) == pytest.approx((0.3, 0.01))
    assert sim.move_ee_to((0.3, 0, 0.1))


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco_menagerie", None)
    with pytest.raises(UnavailableError, match=r"robot_sim\[menagerie\]"):
        Simulation(floor(), robots={"arm": "panda"})


def test_a_new_command_with_several_receipts_is_braked_when_its_lease_lapses(monkeypatch):
    @command
    def spin(self):
        return [self.set_velocity(name, 0.5) for name in ("shoulder", "elbow")]

    monkeypatch.setattr(Robot, "spin", spin, raising=False)
    sim = Simulation(floor(), robots={"arm": mujoco.MjSpec.from_string(SCARA)})
    sim.connection.call("spin")
    sim.step(0.5)
    sim.connection.lease(["elbow"], 1e-9)
    sim.step(1)
    status = sim.pull_status()
    assert (status["shoulder"].vel, status["elbow"].vel) == pytest.approx((0.5, 0), abs=0.01)


def test_an_offset_is_in_the_end_effectors_frame():
    robot = mujoco.MjSpec.from_string(
        '<mujoco><worldbody><body name="b" pos="0 0 1" euler="0 0 90">'
        '<site name="s" pos="1 0 0" euler="0 0 90"/></body></worldbody></mujoco>'
    )
    for end, expected in (("b", (0, 0.5, 1)), ("s", (-0.5, 1, 1))):
        spec = RobotSpec(robot, end_effector=end, end_effector_offset=(0.5, 0, 0))
        pose = Simulation(floor(), robots={"arm": spec}).get_ee_pose()
        assert_allclose(pose[:3, 3], expected, atol=1e-9)
    with pytest.raises(InvalidValueError, match="needs an end_effector"):
        Simulation(floor(), robots={"arm": RobotSpec(robot, end_effector_offset=(1, 0, 0))})


def test_a_robot_leaves_its_files_surroundings_behind_and_stands_at_its_home_height():
    robot = mujoco.MjSpec.from_string("""<mujoco>
      <asset><texture type="skybox" builtin="flat" width="8" height="48"/></asset>
      <worldbody><light/><geom name="floor" type="plane" size="1 1 1"/>
        <body name="trunk" pos="0 0 .5"><freejoint/><geom name="g" size=".1"/><light/></body>
      </worldbody>
      <contact><pair geom1="floor" geom2="g"/></contact>
      <keyframe><key name="home" qpos="0 0 .1 1 0 0 0"/></keyframe></mujoco>""")
    sim = Simulation(floor(), robots={"dog": RobotSpec(robot, position=(1, 0, 0))})
    assert (sim.model.ngeom, sim.model.ntex, sim.model.nlight) == (2, 0, 1)
    assert_allclose(sim.get_body_pose("dog/trunk")[0], (1, 0, 0.1))


def test_a_urdf_is_known_by_its_content(tmp_path):
    (file := tmp_path / "arm.xml").write_text(ARM.read_text())
    sim = Simulation(floor(), robots={"arm": RobotSpec(file, position=(2, 0, 1))})
    assert sim.action_space.names == ("waist", "shoulder", "elbow")
    with pytest.warns(UserWarning, match="missing mass"):
        sim.add_body("ball", LINK.format('<sphere radius=".1"/>', ""), (0, 0, 0.5))
    sim.step(1)
    assert sim.get_body_pose("ball")[0][2] == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LINK.format('<mesh filename="package://r/a.stl"/>', ""), "ROS_PACKAGE_PATH"),
        ("<mujoco/>", "no body or geom"),
    ],
)
def test_a_file_that_cannot_be_used_says_what_to_do(tmp_path, text, words):
    (file := tmp_path / "robot.urdf").write_text(text)
    with pytest.raises(ModelError, match=words):
        Simulation(floor(), robots={"arm": file})
    with pytest.raises(ModelError, match=words):
        Simulation(floor()).add_body("thing", file, (0, 0, 1))

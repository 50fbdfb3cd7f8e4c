import shutil

import mujoco
import numpy as np
import pytest

from robot_sim import StretchMujocoSimulator, export_mjcf
from robot_sim.core.paths import cache_folder
from robot_sim.robots.stretch.urdf import stretch4_urdf
from tests.support import FLOOR, InProcess, room_with_stretch, write_scene

# Measured on Hello Robot's URDF at the zero pose, in base_footprint.
FRAMES = {
    "grasp_center_link": (0.46668, -0.08742, 0.17822),
    "lidar_left_link": (0.03874, 0.12441, 1.52867),
    "camera_center_optical_link": (0.08564, 0.0, 1.56212),
    "gripper_left_camera_color_optical_frame": (0.23232, -0.07742, 0.23522),
    "wheel_2_link": (0.0, -0.174, 0.1),
}


def test_mass_and_frames_are_the_makers():
    model = room_with_stretch()
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    assert model.body("stretch4").subtreemass[0] == pytest.approx(58.5553, abs=1e-3)
    for link, position in FRAMES.items():
        assert data.body(link).xpos == pytest.approx(position, abs=2e-5)


@pytest.mark.parametrize("tool", ["sg4", "pg4"])
def test_the_export_can_be_moved_and_driven_in_plain_mujoco(tmp_path, tool):
    export_mjcf(tmp_path / "out", tool)
    shutil.move(tmp_path / "out", tmp_path / "my robot é")
    scene = write_scene(tmp_path, extra='<include file="my robot é/stretch4.xml"/>')
    model = mujoco.MjModel.from_xml_path(str(scene))
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("home").id)
    data.actuator("lift").ctrl = 0.65
    for wheel, speed in (("left", -0.5), ("back", -0.5), ("right", 1.0)):
        data.actuator(f"{wheel}_wheel_vel").ctrl = speed
    mujoco.mj_step(model, data, 900)
    assert data.joint("lift_joint").qpos[0] == pytest.approx(0.65, abs=0.003)
    assert data.joint("stretch4").qpos[:2] == pytest.approx((0.3, 0), abs=0.015)

    for robot in (InProcess(scene), InProcess(model=model)):
        assert robot.model.nbody == model.nbody
        robot.move_to("gripper", 0.5)
        assert robot.settle().gripper.pos == pytest.approx(0.5, abs=0.01)


def test_the_paths_that_the_class_gives_open_in_mujoco():
    assert mujoco.MjModel.from_xml_path(StretchMujocoSimulator.get_robot_xml_path()).ncam == 6
    assert mujoco.MjModel.from_xml_path(StretchMujocoSimulator.get_scene_xml_path()).body("cube")
    assert mujoco.MjModel.from_xml_path(StretchMujocoSimulator.get_urdf_path()).joint("lift_joint")


@pytest.mark.slow
def test_a_damaged_cache_is_rebuilt(tmp_path, monkeypatch):
    good = stretch4_urdf("eoa_wrist_dw4_tool_sg4")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (cache_folder() / good.name).write_bytes(good.read_bytes().replace(b"18.9", b"98.9"))
    assert room_with_stretch().body("stretch4").subtreemass[0] == pytest.approx(58.5553, abs=1e-3)


def test_a_cache_folder_that_cannot_be_made_is_done_without(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert cache_folder().is_dir()


def test_the_start_pose_is_as_asked(tmp_path):
    quat = 3 * np.array([np.cos(0.5), 0, 0, np.sin(0.5)])
    robot = InProcess(write_scene(tmp_path), start_translation=(1, -2, 0), start_rotation_quat=quat)
    base = robot.run(1).base
    assert (base.x, base.y, base.theta) == pytest.approx((1, -2, 1), abs=1e-3)


def test_a_start_inside_furniture_is_reported():
    with pytest.raises(ValueError, match=r"inside 'table.*start_translation"):
        InProcess(start_translation=(1.6, 0, 0))


def test_the_scenes_own_things_are_left_as_they_were(tmp_path):
    ball = '<body name="ball" pos="2 0 3"><freejoint/><geom size=".1"/></body>'
    key = '<keyframe><key name="home" qpos="2 0 5 1 0 0 0"/></keyframe>'
    robot = InProcess(write_scene(tmp_path, FLOOR + ball, key))
    assert robot.get_body_pose("ball")[0].tolist() == [2, 0, 3]
    assert robot.model.key("home").qpos[:3].tolist() == [2, 0, 5]


def test_a_model_without_our_robot_is_refused():
    with pytest.raises(ValueError, match="does not hold"):
        InProcess(model=mujoco.MjModel.from_xml_string("<mujoco/>"))


def test_a_start_inside_loose_furniture_or_over_nothing_is_reported(tmp_path, capsys):
    sofa = '<body name="sofa" pos=".3 0 .4"><freejoint/><geom type="box" size=".4 .8 .4"/></body>'
    with pytest.raises(ValueError, match="inside 'sofa'"):
        InProcess(write_scene(tmp_path, FLOOR + sofa))
    InProcess(write_scene(tmp_path, ""))
    assert "no ground" in capsys.readouterr().err

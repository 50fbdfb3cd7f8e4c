"""Scripts for Hello Robot's two packages, with only the package's name changed."""

import importlib
import inspect
import pickle
import subprocess
import sys

import mujoco
import numpy as np
import pytest

import robot_sim
from robot_sim.compat import stretch4_mujoco, stretch_mujoco
from robot_sim.compat.stretch4_mujoco import config, pointcloud_utils
from robot_sim.compat.stretch4_mujoco.enums import stretch_cameras as cameras4
from robot_sim.compat.stretch4_mujoco.fisheye_renderer import fisheye_angles
from robot_sim.compat.stretch_mujoco import utils
from robot_sim.compat.stretch_mujoco.enums.actuators import Actuators
from robot_sim.compat.stretch_mujoco.enums.stretch_cameras import StretchCameras
from robot_sim.compat.stretch_mujoco.enums.stretch_sensors import StretchSensors
from robot_sim.render.lens import trace_pixels

BOTH = {
    "": "StretchMujocoSimulator",
    ".stretch_mujoco_simulator": "StretchMujocoSimulator",
    ".stretch4_mujoco_simulator": "Stretch4MujocoSimulator StretchMujocoSimulator",
    ".config": "robot_settings depth_limits",
    ".utils": "URDFmodel compute_K get_absolute_path_stretch_xml limit_depth_distance",
    ".enums.actuators": "Actuators",
    ".enums.stretch_cameras": "StretchCameras CameraSettings CameraCrop",
    ".enums.stretch_sensors": "StretchSensors",
    ".enums.led_ring": "LedRingAnimation",
    ".enums.line_sensor": "LineSensorCode",
    ".datamodels.status_stretch_joints": "StatusStretchJoints PositionVelocity BaseStatus",
    ".datamodels.status_stretch_camera": "StatusStretchCameras",
    ".datamodels.status_stretch_sensors": "StatusStretchSensors",
}
FLOOR = '<mujoco><worldbody><geom type="plane" size="0 0 1"/></worldbody></mujoco>'
POSE = {"lift": 0.8, "arm": 0.3, "wrist_yaw": 0.5, "wrist_pitch": -0.3, "wrist_roll": 0.4}


def makers_scene(root, link, joint):
    return mujoco.MjSpec.from_string(f"""
    <mujoco><asset><mesh name="mast" vertex="0 0 0 .1 0 0 0 .1 0 0 0 .1"/></asset>
      <worldbody><geom name="floor" type="plane" size="0 0 1"/>
        <frame pos="1 0 0"><body name="{root}" pos="0 2 .1" euler="0 0 90"><freejoint/>
          <geom name="shell" type="mesh" mesh="mast"/>
          <body name="{link}"><joint name="{joint}" type="slide"/><geom size=".05"/></body>
        </body></frame>
        <body name="ball" pos="3 0 .1"><freejoint/><geom size=".1"/></body>
      </worldbody>
      <contact><pair geom1="floor" geom2="shell"/></contact>
      <tendon><fixed name="extend"><joint joint="{joint}" coef="1"/></fixed></tendon>
      <actuator><position name="lift" joint="{joint}"/></actuator>
      <sensor><jointpos joint="{joint}"/></sensor>
      <keyframe><key name="home" ctrl=".6"/><key name="stow" ctrl=".2"/></keyframe>
    </mujoco>""")


@pytest.fixture(scope="module")
def third():
    scene = makers_scene("base_link", "link_lift", "joint_lift")
    with stretch_mujoco.StretchMujocoSimulator(scene, None, 10, StretchCameras.depth()) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.mark.parametrize("package", ["stretch_mujoco", "stretch4_mujoco"])
def test_the_module_trees_have_the_names(package):
    for module, names in BOTH.items():
        found = vars(importlib.import_module(f"robot_sim.compat.{package}{module}"))
        assert set(names.split()) <= set(found)


@pytest.mark.slow
def test_importing_writes_nothing_and_loads_nothing_heavy(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    code = (
        "import sys, robot_sim.compat.stretch_mujoco, robot_sim.compat.stretch4_mujoco.sim_teleop;"
        "assert not {'av', 'cv2', 'urchin', 'yourdfpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not list(tmp_path.rglob("*.xml"))


def test_each_class_is_the_robot_that_it_is_there():
    old, new = stretch4_mujoco.StretchMujocoSimulator, stretch4_mujoco.Stretch4MujocoSimulator
    assert hasattr(old(), "head")
    assert not hasattr(new(), "head")
    assert issubclass(new, old)
    assert list(inspect.signature(new).parameters)[:8] == [
        *("scene_xml_path", "model", "camera_hz", "cameras_to_use", "start_translation"),
        *("start_rotation_quat", "use_full_center_camera_resolution", "tool_name"),
    ]
    assert old()._cameras_to_use == []
    assert [camera.value for camera in new()._cameras_to_use] == [14, 15, 16, 5, 6, 7]
    assert old.get_rgb_cameras() == cameras4.StretchCameras.rgb_stretch3()
    assert old.get_all_cameras()[0].initial_camera_settings.width == 480
    assert config.get_actuator_motion_limits("lift", "max") == (0.5, 1.0)
    assert config.get_base_motion_limits() == ((0.3, 0.25), (2.0, 2.0))


@pytest.mark.slow
def test_ours_stands_where_the_scenes_own_stretch_stood(third):
    third.reset()
    assert third.get_base_pose() == pytest.approx((1, 2, np.pi / 2), abs=1e-3)
    assert third.pull_status().lift.pos == pytest.approx(0.6, abs=0.005)
    model = third.model
    roots = [model.body(i).name for i in range(1, model.nbody) if not model.body_parentid[i]]
    assert sorted(roots) == ["ball", "stretch3"]
    assert mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_MESH, "mast") < 0


@pytest.mark.slow
def test_the_other_robot_in_a_scene_and_a_compiled_one_are_named():
    fourth = makers_scene("stretch4", "lift_link", "lift_joint")
    assert stretch4_mujoco.Stretch4MujocoSimulator(fourth).model.tendon("stretch4/arm")
    with pytest.raises(robot_sim.RobotSimError, match="holds Hello Robot's Stretch 4, and you"):
        stretch_mujoco.StretchMujocoSimulator(fourth).start(headless=True)
    with pytest.raises(robot_sim.RobotSimError, match="ours takes its place"):
        stretch4_mujoco.Stretch4MujocoSimulator(model=fourth.compile()).start(headless=True)
    somebody_elses = makers_scene("base_link", "torso", "lift_joint")
    assert robot_sim.StretchMujocoSimulator(somebody_elses).model.body("torso")


def test_stretch_3_answers_in_its_own_enums(third):
    frames = third.pull_camera_data()
    assert list(frames.get_all()) == [StretchCameras.cam_d405_depth, StretchCameras.cam_d435i_depth]
    for camera, frame in frames.get_all().items():
        settings = camera.initial_camera_settings
        raw = np.rot90(frame, -settings.rotate_number_of_times)
        assert raw.shape == (settings.height, settings.width)
        assert np.array_equal(raw, frames.to_dict()[camera.name])
    again = pickle.loads(pickle.dumps(type(frames).from_dict(frames.to_dict())))
    assert np.array_equal(again.cam_d405_depth, frames.cam_d405_depth)
    sensors = third.pull_sensor_data()
    assert [len(sensors.get_data(each)) for each in StretchSensors.all()] == [3, 3, 360]
    assert sensors.lidar.min() == -1
    assert third.pull_joint_limits()[Actuators.arm] == (0, 0.13)
    assert Actuators.lift.get_position(status := third.pull_status()) == status[Actuators.lift].pos


def test_moves_for_a_held_key_do_not_add_up_on_stretch_3(third):
    third.reset()
    for _ in range(10):
        third.move_by(Actuators.lift, 0.1)
        third.move_by(Actuators.base_translate, 0.07)
        third.step(0.05)
    lift, y = third.pull_status().lift.pos, third.get_base_pose()[1]
    assert y > 2.01
    assert third.wait_command()
    assert third.pull_status().lift.pos == pytest.approx(lift + 0.1, abs=0.01)
    assert third.get_base_pose()[1] == pytest.approx(y + 0.07, abs=0.015)


def test_stretch_3s_urdf_model_agrees_with_the_simulator(third):
    third.reset()
    for name, position in (cfg := POSE | {"head_pan": -1.0, "head_tilt": -0.5}).items():
        third.set_joint_position(name, position)
    into_base = np.linalg.inv(third.get_link_pose("base_link"))
    for model in (third.urdf_model, stretch4_mujoco.StretchMujocoSimulator().urdf_model):
        for link in ("link_grasp_center", "camera_color_optical_frame"):
            expected = into_base @ third.get_link_pose(link)
            assert model.get_transform(cfg, link) == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_stretch_4s_files_urdf_model_and_points():
    new, camera = stretch4_mujoco.Stretch4MujocoSimulator, cameras4.StretchCameras(16)
    scene = stretch4_mujoco.models_path / "scene_stretch4.xml"
    assert mujoco.MjModel.from_xml_path(str(scene)).body("stretch4")
    compiled = mujoco.MjModel.from_xml_path(stretch_mujoco.default_scene_xml_path)
    with stretch_mujoco.StretchMujocoSimulator(model=compiled) as sim:
        sim.start(headless=True, lockstep=True)
        sim.stow()
        assert sim.lift.status.pos == pytest.approx(0.23, abs=0.005)
    parallel = new(scene, tool_name=new.PARALLEL_GRIPPER_TOOL_NAME)
    assert parallel.model.joint("finger_left_joint")
    assert "finger_left_joint" in parallel.urdf_model.urdf.joint_map
    with new(mujoco.MjSpec.from_string(FLOOR), cameras_to_use=[camera], camera_hz=5) as sim:
        sim.start(headless=True, lockstep=True)
        for name, position in (cfg := POSE | {"lift": 0.3, "wrist_pitch": 1.0}).items():
            sim.set_joint_position(name, position)
        base = sim.get_link_pose("base_footprint")
        pose = base @ sim.urdf_model.get_transform(cfg, "gripper_stereo_camera_color_optical_frame")
        assert base @ sim.T_base_left == pytest.approx(
            sim.get_link_pose("lidar_left_link"), abs=1e-5
        )
        k = camera.initial_camera_settings.get_intrinsic_params_k()
        xyz = pointcloud_utils.depth_to_points(sim.pull_image(camera), k[0], k[4], k[2], k[5])
    assert sim.is_stop_called
    heights = (pose[:3, :3] @ xyz)[2] + pose[2, 3]
    assert np.mean(np.abs(heights) < 0.002) > 0.7  # the floor, but for the fingers


@pytest.mark.slow
def test_ctrl_c_ends_a_loop_that_swallows_every_exception():
    code = f"""
import mujoco, signal
from robot_sim.compat.stretch4_mujoco import Stretch4MujocoSimulator
signal.signal(signal.SIGINT, signal.default_int_handler)
sim = Stretch4MujocoSimulator(mujoco.MjSpec.from_string('{FLOOR}'), camera_size=(16, 10))
sim.start(headless=True, lockstep=True)
rounds = 0
while sim.is_running() and rounds < 5:
    try:
        rounds += 1
        signal.raise_signal(signal.SIGINT)
        rounds += 100
    except: ...
assert (rounds, sim.pid, signal.getsignal(signal.SIGINT)) == (1, None, signal.default_int_handler)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_joint_names_lead_back_to_their_actuators():
    for kind in (Actuators, robot_sim.Actuators):
        for member in (each for each in kind if "base" not in each.name):
            for name in member.get_joint_names_in_mjcf():
                assert kind.get_actuator_by_joint_names_in_mjcf(name) is member
        with pytest.raises(NotImplementedError):
            kind.get_actuator_by_joint_names_in_mjcf("rubber_left_x")
    assert Actuators.gripper_left_finger.get_joint_names_in_mjcf() == [
        "joint_gripper_finger_left_open"
    ]


def test_fisheye_angles_are_those_that_the_renderer_draws():
    camera = cameras4.StretchCameras.cam_nav_rgb_se4_left
    settings, lens = camera.initial_camera_settings, camera._calibration().intrinsics
    assert settings.image_circle_radius_px == 825
    numbers = (*settings.focal, *settings.optical_center, settings.distortion_params)
    theta, phi, _ = fisheye_angles(*numbers, settings.width, 40, 1.59)
    rays, _ = trace_pixels(lens, np.arange(600, 1200), np.arange(40))
    assert theta[:, 600:1200] == pytest.approx(np.arccos(rays[..., 2]), abs=1e-4)
    assert phi[:, 600:1200] == pytest.approx(np.arctan2(rays[..., 1], rays[..., 0]), abs=1e-4)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_the_small_helpers():
    assert utils.compute_K(90, 40, 30) == pytest.approx(
        np.array([[15, 0, 20], [0, 15, 15], [0, 0, 1]])
    )
    assert pytest.approx([1, 0, 0]) == (utils.Rz(np.pi / 2) * utils.Rx(np.pi / 2))[:, 2].A1
    assert utils.limit_depth_distance(np.array([0.5, 2]), 1).tolist() == [0.5, 0]
    assert utils.map_between_ranges(3, (0, 2), (10, 20)) == 25
    left, right = utils.diff_drive_inv_kinematics(0.2, 0.5)
    assert left < right
    assert utils.diff_drive_fwd_kinematics(left, right) == pytest.approx((0.2, 0.5))
    assert not utils.block_until_check_succeeds(None, lambda: False, lambda: False)
    assert utils.block_until_check_succeeds(1, lambda: True, lambda: True)

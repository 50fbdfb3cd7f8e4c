"""What holds for either Stretch, through the public client."""

import math
import pickle

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from robot_sim import (
    Actuators,
    LimitWarning,
    Stretch3MujocoSimulator,
    StretchCameras,
    StretchMujocoSimulator,
)
from tests.stretch.chores import TABLE, carry_the_cube
from tests.support import FLOOR, write_scene

WALL = '<geom type="box" size=".05 3 1" pos="-3.05 0 1"/>'
MARK = """<body name="mark" mocap="true" pos="0 0 9">
  <geom name="mark" size=".012" contype="0" conaffinity="0"/></body>"""
ROBOTS = ["stretch4", "stretch3"]


@pytest.fixture(scope="module", params=ROBOTS)
def started(request, tmp_path_factory):
    scene = write_scene(tmp_path_factory.mktemp("yard"), FLOOR + WALL + MARK + TABLE)
    cameras = ["cam_gripper_rgb", "cam_gripper_depth"]
    with StretchMujocoSimulator(scene, cameras_to_use=cameras, robot=request.param) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(started):
    started.reset()
    return started


def test_it_starts_at_rest_at_home(sim):
    sim.step(2)
    status = sim.pull_status()
    assert (status.lift.pos, status.arm.pos) == pytest.approx((0.6, 0.1), abs=1e-3)
    assert sim.get_base_pose() == pytest.approx((0, 0, 0), abs=1e-3)
    assert not any((status.actuators_in_motion, status.is_self_colliding, status.guarded_events))


def test_every_joint_reaches_goals_across_its_range(sim):
    limits = sim.pull_joint_limits()
    del limits[Actuators.gripper_left_finger], limits[Actuators.gripper_right_finger]
    limits[Actuators.wrist_yaw] = -1, 1.5  # beyond that the gripper can meet the mast
    for share in (0.9, 0.45):
        goals = {joint: low + share * (high - low) for joint, (low, high) in limits.items()}
        goals[Actuators.wrist_pitch] = share - 0.6
        for joint, goal in goals.items():
            sim.move_to(joint, goal)
        assert sim.wait_command()
        status = sim.pull_status()
        reached = {joint: joint.get_position(status) for joint in goals}
        assert reached == pytest.approx(goals, abs=0.01)
        assert not status.guarded_events


def test_a_goal_past_a_limit_is_clamped(sim):
    with pytest.warns(LimitWarning):
        sim.move_to("arm", 5)
    sim.wait_command()
    assert sim.arm.status.pos == pytest.approx(0.52, abs=0.003)


@pytest.mark.parametrize(("speed", "turn"), [(0.3, 0), (-0.1, 0), (0, 0.8), (-0.2, 0.5)])
def test_the_base_drives_at_the_commanded_speed(sim, speed, turn):
    sim.set_base_velocity(speed, turn)
    sim.step(1.6)
    before = sim.get_base_pose()
    sim.step(0.5)
    after = sim.get_base_pose()
    chord = 2 * speed / turn * math.sin(turn / 4) if turn else speed / 2
    assert math.dist(before[:2], after[:2]) == pytest.approx(abs(chord), rel=0.02, abs=0.001)
    assert after[2] - before[2] == pytest.approx(turn / 2, rel=0.02, abs=0.002)
    assert sim.pull_status().base.x_vel == pytest.approx(speed, abs=0.006)


def test_relative_moves_of_the_base_arrive(sim):
    sim.move_by("base_rotate", math.pi / 2)
    assert sim.wait_command()
    sim.move_by("base_translate", 0.5)
    assert sim.wait_command()
    assert sim.get_base_pose() == pytest.approx((0, 0.5, math.pi / 2), abs=0.005)


def test_the_base_gives_up_at_a_wall(sim):
    sim.set_base_velocity(-0.3, 0)
    sim.step(13)
    status = sim.pull_status()
    assert status.guarded_events == 1
    assert -3 < status.base.x < -2.5


def test_stowing_and_homing_touch_nothing(sim):
    sim.stow()
    status = sim.pull_status()
    assert (status.lift.pos, status.wrist_yaw.pos) == pytest.approx((0.23, 3.14), abs=0.01)
    sim.home()
    status = sim.pull_status()
    assert status.lift.pos == pytest.approx(0.6, abs=0.003)
    assert not status.guarded_events


def test_the_lidar_and_imu_read_true(sim):
    sensors = sim.pull_sensor_data()
    assert sensors.lidar[0] == pytest.approx(3, abs=0.01)
    assert sensors.lidar[30] == pytest.approx(3 / math.cos(math.radians(30)), abs=0.02)
    assert sensors.lidar[90] == 10
    assert abs(sensors.base_imu[2]) == pytest.approx(9.81, abs=0.02)
    sim.set_base_velocity(0, 0.5)
    sim.step(1.5)
    sensors = sim.pull_sensor_data()
    # Whichever way the IMU is mounted, a left turn is about the axis that reads upwards.
    assert sensors.base_gyro @ sensors.base_imu / 9.81 == pytest.approx(0.5, abs=0.02)


@pytest.mark.slow
def test_each_camera_is_upright_and_projects_as_opencv_does(sim):
    for camera in sim.get_rgb_cameras():
        sim.reset()
        lens, own = sim.get_camera_intrinsics(camera), _own_name(sim, camera)
        link = sim.get_link_pose(sim.model.body(own.bodyid[0]).name)
        optical = link[:3, :3] @ Rotation.from_quat(own.quat, scalar_first=True).as_matrix()
        optical *= (1, -1, -1)
        point = np.array([0.06, -0.05, 0.4])
        sim.set_body_pose("mark", link[:3, 3] + optical @ point)
        mask = sim.pull_image(camera, "segmentation")[..., 0] == sim.model.geom("mark").id
        project = cv2.fisheye.projectPoints if lens.model != "pinhole" else cv2.projectPoints
        pixel = project(point.reshape(1, 1, 3), np.zeros(3), np.zeros(3), lens.K, lens.distortion)
        assert_allclose(np.argwhere(mask).mean(axis=0)[::-1], pixel[0].ravel(), atol=1)
        # Turn a frame of directions as the library turns a picture: its top must look highest.
        frames = type(sim.pull_camera_data())(**{camera.name: np.array([[0.0, 1], [2, 3]])})
        corners = [optical @ (x, y, 1) for y in (-1, 1) for x in (-1, 1)]
        heights = np.array(corners)[frames.get_camera_data(camera).astype(int), 2]
        assert heights[0].min() > heights[1].max(), camera


def _own_name(sim, camera):
    is_shared = camera is StretchCameras.cam_gripper_rgb and hasattr(sim, "head")
    return sim.model.camera("d405_rgb" if is_shared else camera.camera_name_in_mjcf)


def test_a_state_restores_to_the_same_bits(sim):
    sim.set_base_velocity(0.1, 0.3)
    sim.move_to("lift", 0.9)
    sim.step(0.37)
    state = pickle.loads(pickle.dumps(sim.get_state()))
    sim.step(1)
    end, picture = sim.get_state(), sim.pull_camera_data().cam_gripper_rgb
    sim.set_state(state)
    sim.step(1)
    assert sim.get_state() == end
    assert np.array_equal(sim.pull_camera_data().cam_gripper_rgb, picture)


@pytest.mark.slow
def test_friction_alone_carries_a_cube(sim):
    carry_the_cube(sim)


def test_the_gripper_returns_to_a_pose_that_it_has_had(sim):
    for joint, goal in {"lift": 0.9, "arm": 0.3, "wrist_yaw": 0.7, "wrist_pitch": -0.4}.items():
        sim.move_to(joint, goal)
    sim.wait_command()
    pose = sim.get_ee_pose()
    sim.reset()
    assert sim.move_ee_to(pose[:3, 3], pose[:3, :3])
    assert_allclose(sim.get_ee_pose(), pose, atol=0.005)
    assert sim.get_base_pose() == pytest.approx((0, 0, 0), abs=0.002)


def test_with_the_base_it_reaches_any_pose_at_its_height(sim):
    turn = Rotation.from_euler("ZYX", (2.0, 0.4, 0.3))
    position = (-1.2, 1.5, 0.8)
    assert sim.move_ee_to(position, turn.as_quat(scalar_first=True), use_base=True)
    pose = sim.get_ee_pose()
    assert_allclose(pose[:3, 3], position, atol=0.005)
    assert_allclose(pose[:3, :3], turn.as_matrix(), atol=0.02)


@pytest.mark.parametrize(
    ("position", "use_base", "words"),
    [((3, 0, 0.5), False, "use_base"), ((0, 1, 3), True, "height")],
)
def test_an_unreachable_pose_is_refused_and_nothing_moves(sim, position, use_base, words):
    before = sim.get_state()
    with pytest.raises(ValueError, match=f"cannot reach.*{words}"):
        sim.move_ee_to(position, use_base=use_base)
    assert sim.get_state() == before


def test_a_part_of_the_other_robot_is_named_as_such(sim):
    has_head = hasattr(sim, "head")
    other = "Stretch 4" if has_head else "Stretch 3"
    with pytest.raises(KeyError, match=other):
        sim.move_by("base_translate_y" if has_head else "head_pan", 0.1)
    with pytest.raises(KeyError, match=other):
        sim.pull_image("cam_nav_rgb_se4_left" if has_head else "cam_d435i_rgb")
    assert len(sim.get_all_cameras()) == (5 if has_head else 6)


@pytest.mark.slow
def test_what_only_stretch_3_does(tmp_path):
    assert Stretch3MujocoSimulator.get_all_cameras() == StretchCameras.all_stretch3()
    with Stretch3MujocoSimulator(write_scene(tmp_path)) as sim:
        sim.start(headless=True, lockstep=True)
        assert sim.get_ee_pose()[1, 3] < -0.4  # its arm is on the right
        sim.head.head_pan.move_to(-1.5)
        with pytest.warns(LimitWarning, match="sideways"):
            sim.set_base_velocity(0, 0.2, 0)
        assert sim.wait_command()
        assert sim.head.status["head_pan"].pos == pytest.approx(-1.5, abs=0.01)
        for call in (sim.pull_lidar_points, sim.set_led_ring):
            with pytest.raises(NotImplementedError, match="Stretch 4"):
                call()


def test_the_base_stops_short_of_a_point_ahead(sim):
    assert sim.move_ee_to((1.5, 0, 0.8), use_base=True)
    assert math.hypot(*sim.get_base_pose()[:2]) < 1.0

"""What the bridge publishes, without ROS, against MuJoCo's own poses and yourdfpy's."""

import io
from urllib.parse import unquote, urlparse

import mujoco
import numpy as np
import PIL.Image
import pytest
import yourdfpy
from numpy.testing import assert_allclose

from robot_sim import RobotSpec, Simulation
from robot_sim.bridges.ros2.topics import namespaces
from robot_sim.errors import InvalidValueError
from tests.bridges import ros_reading as read
from tests.bridges.ros_rig import Rig

ROBOTS = {
    "four": RobotSpec("stretch4", position=(0, 0.8, 0), heading=0.7),
    "three": RobotSpec("stretch3", position=(0.3, -0.6, 0), heading=-2.0),
    "crane 1": RobotSpec(read.CRANE, position=(-0.9, 0, 0.5), heading=1.0),
}
TOP = {"four": "four/wheel_odom", "three": "three/odom", "crane 1": "world"}
PREFIX = {"four": "four/", "three": "three/", "crane 1": "crane_1/"}


@pytest.fixture(scope="module")
def rig():
    with Simulation(read.YARD, robots=ROBOTS, camera_size=(240, 150)) as sim:
        for name in ("four", "three"):
            pose = {"lift": 0.8, "arm": 0.2, "wrist_yaw": 0.4, "wrist_pitch": -0.3, "gripper": 0.5}
            for joint, position in pose.items():
                sim.robots[name].set_joint_position(joint, position)
        sim.robots["three"].set_joint_position("head_pan", -0.5)
        pose = {"slew": 1.0, "luff": -0.4, "reach": 0.25, "swivel": (0.8, 0, 0.6, 0)}
        for joint, position in pose.items():
            sim.robots["crane 1"].set_joint_position(joint, position)
        sim.step(0.3)
        yield (rig := Rig(sim))
        rig.bridge.close()


def true_pose(rig, body):
    position, quat = rig.sim.get_body_pose(body)
    mujoco.mju_quat2Mat(rotation := np.empty(9), quat)
    return np.block([[rotation.reshape(3, 3), position[:, None]], [np.array([0, 0, 0, 1.0])]])


@pytest.mark.parametrize("robot", ROBOTS)
def test_tf_and_the_description_agree_with_the_simulation(rig, robot):
    states, frames = rig.measure("joint_states", robot=robot)
    text = rig.outlets[robot].sent["robot_description"][-1].data
    urdf = yourdfpy.URDF.load(io.StringIO(text), load_meshes=False)
    positions = dict(zip(states.name, states.position, strict=True))
    movable = [j.name for j in urdf.robot.joints if j.type not in ("fixed", "floating")]
    urdf.update_cfg({name: positions[name] for name in movable})
    model, root = rig.sim.connection.call("get_model"), PREFIX[robot] + urdf.base_link
    bodies = {model.body(i).name.replace(" ", "_"): i for i in range(model.nbody)}
    origin, compared = frames.pose(root, TOP[robot], states.header.stamp), 0
    assert_allclose(origin, true_pose(rig, robot), atol=3e-3)
    for link in urdf.link_map:
        pose = frames.pose(PREFIX[robot] + link, root, states.header.stamp)
        if link not in ("swivel_frame", "hook"):  # a URDF has no position for a ball joint
            assert_allclose(pose, urdf.get_transform(link), atol=1e-5, err_msg=link)
        if (body := bodies.get(PREFIX[robot] + link)) and link != "laser":
            truth = np.linalg.inv(true_pose(rig, robot)) @ true_pose(rig, model.body(body).name)
            assert_allclose(pose, truth, atol=1e-3 if "finger" in link else 1e-6, err_msg=link)
            compared += 1
    assert compared >= (3 if robot == "crane 1" else 50)


def test_the_description_has_the_shape_of_the_robot(rig):
    text = rig.outlets["four"].sent["robot_description"][-1].data
    urdf = yourdfpy.URDF.load(
        io.StringIO(text), filename_handler=lambda fname: unquote(urlparse(fname).path)
    )
    (x0, y0, z0), (_, y1, z1) = urdf.scene.bounds
    assert (z0, z1) == pytest.approx((0, 1.6), abs=0.03)
    assert (x0, y0, y1) == pytest.approx((-0.23, -0.23, 0.23), abs=0.05)


def test_the_joints_of_the_real_drivers(rig):
    four, _ = rig.measure("joint_states", robot="four")
    three, _ = rig.measure("stretch/joint_states", robot="three")
    positions = dict(zip(four.name + three.name, [*four.position, *three.position], strict=True))
    expected = {
        "lift_joint": 0.8,
        "arm_l3_joint": 0.05,
        "wrist_extension": 0.2,
        "joint_arm_l0": 0.05,
    }
    expected |= dict.fromkeys(("gripper_joint", "gripper_finger_left_joint"), 0.5 * 0.5 / 1.015312)
    assert {name: positions[name] for name in expected} == pytest.approx(expected, abs=0.003)
    effort = rig.sim.robots["four"].pull_status().lift.effort
    assert four.effort[four.name.index("lift_joint")] == pytest.approx(effort, rel=0.01)


@pytest.mark.parametrize(("robot", "height"), [("four", 0.2), ("three", 0.1664)])
def test_scans_and_the_imu_are_right_in_their_frames(rig, robot, height):
    scan, imu, frames = rig.measure("scan_filtered", "imu_mobile_base", robot=robot)
    pose = frames.pose(scan.header.frame_id, TOP[robot], scan.header.stamp)
    hits = read.moved(pose, read.scan_points(scan))
    assert np.mean(read.off_the_yard(hits) < 0.01) > 0.85  # the rest is on the other Stretch
    assert hits[:, 2] == pytest.approx(height, abs=1e-4)
    rotation = frames.pose(imu.header.frame_id, TOP[robot], imu.header.stamp)[:3, :3]
    felt = imu.linear_acceleration
    assert_allclose(rotation @ (felt.x, felt.y, felt.z), (0, 0, 9.81), atol=0.2)
    assert_allclose(read.matrix(felt, imu.orientation)[:3, :3], rotation, atol=0.005)


def test_the_lidars_clouds_lie_on_the_floor_and_the_walls(rig):
    *clouds, frames = rig.measure("lidar_points_left", "lidar_points_right", robot="four")
    for cloud in clouds:
        pose = frames.pose(cloud.header.frame_id, TOP["four"], cloud.header.stamp)
        hits = read.moved(pose, read.points(cloud))
        assert np.mean((np.abs(hits[:, 2]) < 0.01) | (read.off_the_yard(hits) < 0.01)) > 0.8


@pytest.mark.parametrize(
    ("robot", "folder"),
    [
        ("four", "cameras_gripper/right"),
        ("four", "cameras_head/left"),
        ("four", "cameras_head/center"),
        ("three", "camera/color"),
        ("three", "gripper_camera"),
        ("three", "navigation_camera"),
        ("crane 1", "boom_cam"),
        ("crane 1", "watcher"),
        ("", "corner"),
    ],
)
def test_a_point_is_seen_where_camera_info_and_tf_put_it(rig, robot, folder):
    topics, top = (f"{folder}/image_raw", f"{folder}/camera_info"), TOP.get(robot, "world")
    info, frames = rig.measure(topics[1], robot=robot)
    place = read.moved(
        frames.pose(info.header.frame_id, top, info.header.stamp), np.array([0.06, -0.04, 0.3])
    )
    rig.sim.set_body_pose("ball", place)
    image, info, frames = rig.measure(*topics, robot=robot)
    assert image.header == info.header
    assert (info.width, info.height) == (image.width, image.height) == (240, 150)
    pose = frames.pose(info.header.frame_id, top, info.header.stamp)
    seen = read.moved(np.linalg.inv(pose), place)
    assert_allclose(read.red_spot(image), read.projected(info, seen), atol=0.8)


@pytest.mark.parametrize(
    ("robot", "image", "points"),
    [
        ("four", "cameras_gripper/stereo/image_raw", "cameras_gripper/stereo/points"),
        ("three", "gripper_camera/depth/image_rect_raw", "gripper_camera/depth/color/points"),
    ],
)
def test_depth_and_its_cloud(rig, robot, image, points):
    info, frames = rig.measure(f"{image.rpartition('/')[0]}/camera_info", robot=robot)
    pose, ball = frames.pose(info.header.frame_id, TOP[robot], info.header.stamp), (0, -0.05, 0.4)
    rig.sim.set_body_pose("ball", read.moved(pose, np.array(ball)))
    depth, cloud, _ = rig.measure(image, points, robot=robot)
    column, row = read.projected(info, np.array(ball)).round().astype(int)
    assert read.pixels(depth)[row, column] == pytest.approx(0.38, abs=0.003)
    distances = np.linalg.norm(read.points(cloud) - ball, axis=1)
    assert distances[distances < 0.05].mean() == pytest.approx(0.02, abs=0.001)
    if "color" in points:
        blue, _, red = cloud.data.reshape(-1, 16)[distances < 0.05, 12:15].mean(axis=0)
        assert red > 2 * blue + 50


def test_the_other_forms_of_an_image(rig):
    names = (
        f"cameras_head/right/{n}" for n in ("image_raw", "rotated_image", "image_raw/compressed")
    )
    raw, upright, jpeg, _ = rig.measure(*names, robot="four")
    assert (read.pixels(upright) == np.rot90(read.pixels(raw), -1)).all()
    decoded = np.array(PIL.Image.open(io.BytesIO(jpeg.data.tobytes())), int)
    assert np.abs(decoded - read.pixels(raw)).mean() < 3


def test_nothing_is_measured_without_a_subscriber(rig, monkeypatch):
    rig.subscribe()
    calls, call = [], rig.sim.connection.call
    monkeypatch.setattr(
        rig.sim.connection, "call", lambda *a, **k: calls.append(a[0]) or call(*a, **k)
    )
    sent = {name: sum(map(len, each.sent.values())) for name, each in rig.outlets.items()}
    rig.run(0.2)
    assert set(calls) <= {"step", "advance"}
    assert not rig.bridge.update()
    assert sent == {name: sum(map(len, each.sent.values())) for name, each in rig.outlets.items()}


def test_states_go_on_at_their_rate_while_bodies_come_and_go(rig):
    rig.outlet.sent["joint_states"].clear()
    rig.subscribe("joint_states")
    rig.run(0.1)
    rig.sim.add_body(
        "box",
        "<mujoco><worldbody><body><freejoint/><geom size='.05'/></body></worldbody></mujoco>",
        (2, 2, 0.05),
    )
    rig.run(0.1)
    states = rig.outlet.sent["joint_states"]
    assert np.diff([read.seconds(each.header.stamp) for each in states]) == pytest.approx(
        [0.01] * 19
    )
    assert states[-1].position == pytest.approx(states[0].position, abs=0.01)
    rig.outlet.subscribed.clear()


def test_a_scene_that_is_its_own_robot():
    with Simulation(read.CRANE) as sim:
        rig = Rig(sim)
        assert rig.result(rig.send(["luff"], (0.5, [0.4]))).code == 0
        states, frames = rig.measure("joint_states")
        assert states.name == ["slew", "luff", "reach"]
        pose = frames.pose("hook", "world", states.header.stamp)
        assert_allclose(pose, true_pose(rig, "hook"), atol=1e-9)


def test_namespaces_are_valid_and_distinct():
    assert namespaces(["left arm", "2.b"]) == {"left arm": "left_arm", "2.b": "n2_b"}
    with pytest.raises(InvalidValueError, match="apart"):
        namespaces(["a-b", "a.b"])

"""`robot-sim ros2 --connect` as a real rclpy client sees it. test_ros_client.py runs this.

Stretch 4 is in a served simulator that the checks step, so that load cannot change their outcome.
"""

import math

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.action import ActionClient
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import BatteryState, CameraInfo, Image, Imu, JointState, LaserScan, PointCloud2
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage

from robot_sim import connect
from tests.bridges import ros_reading as read
from tests.bridges.ros_peer import (
    ABORTED,
    CANCELED,
    LATCHED,
    SUCCEEDED,
    Peer,
    ending,
    parameters,
    robot_sim,
    send,
)


@pytest.fixture(scope="module")
def peer():
    yield (peer := Peer())
    peer.close()


@pytest.fixture(scope="module")
def sim():
    options = "--scene", read.YARD, "--size", "320x200", "--lockstep"
    with robot_sim("serve", "--name", "yard", *options, says="Serving"), connect("yard") as sim:
        yield sim


@pytest.fixture(scope="module", autouse=True)
def bridge(sim):
    with robot_sim("ros2", "--connect", "yard", says="Running /stretch_driver") as process:
        yield process


@pytest.fixture
def step(sim):
    return lambda: sim.step(0.1)


def test_a_square_by_cmd_vel_maps_the_yard(peer, sim, step):
    cmd_vel = peer.publisher(Twist, "/cmd_vel")
    with (
        peer.listening(TFMessage, "/tf_static", LATCHED) as static,
        peer.listening(TFMessage, "/tf") as moving,
        peer.listening(LaserScan, "/scan_filtered", qos_profile_sensor_data) as scans,
    ):
        peer.until(lambda: len(static) == 2 and moving and scans, step)

        def advance():
            """Return where the base is by TF, a fifth of a second later."""
            sim.step(0.2)
            now = sim.pull_status().time - 1e-6
            peer.until(lambda: read.seconds(moving[-1].transforms[0].header.stamp) > now)
            peer.until(lambda: read.seconds(scans[-1].header.stamp) > now)
            frames, stamp = read.Frames([], moving[-1:]), moving[-1].transforms[0].header.stamp
            pose = frames.pose("base_footprint", "wheel_odom", stamp)
            return complex(*pose[:2, 3]), math.atan2(pose[1, 0], pose[0, 0])

        corners = []
        for side, corner in enumerate((0.5, 0.5 + 0.5j, 0.5j, 0), 1):
            for _ in range(100):
                place, heading = advance()
                ahead = (corner - place) * np.exp(-1j * heading)
                turn = math.remainder(side * math.pi / 2 - heading, math.tau)
                if abs(ahead) < 0.04 and abs(turn) < 0.1:
                    break
                linear = Vector3(x=0.9 * ahead.real, y=0.9 * ahead.imag)
                cmd_vel.publish(Twist(linear=linear, angular=Vector3(z=min(1.2 * turn, 0.6))))
            base = sim.pull_status().base
            corners.append(abs(complex(base.x, base.y) - corner))
        assert max(corners) < 0.07

    first = read.seconds(moving[0].transforms[0].header.stamp)
    frames, scans = read.Frames(static, moving), scans[1:]
    hits = np.vstack(
        [
            read.moved(
                frames.pose(s.header.frame_id, "wheel_odom", s.header.stamp),
                read.scan_points(s),
            )
            for s in scans
            if read.seconds(s.header.stamp) >= first
        ]
    )
    cells = np.unique((hits[:, :2] / 0.05).round(), axis=0) * 0.05
    assert read.off_the_yard(cells).max() < 0.06  # nothing is in the map that is not there
    along = np.linspace(0, 1, 40)[:, None]
    faces = [((-1.5, -1.8), (-1.5, 2.2)), ((-1.5, 2.2), (2.5, 2.2)), ((2.5, 2.2), (2.5, -0.7))]
    faces += [((-1.5, -1.8), (2.0, -1.8)), ((1.6, -1.05), (1.6, -0.75))]
    seen = np.vstack([a + along * np.subtract(b, a) for a, b in faces])
    assert np.linalg.norm(seen[:, None] - cells, axis=2).min(axis=1).max() < 0.06

    # The last command times out.
    peer.until(lambda: not sim.pull_status().actuators_in_motion, step)


def test_a_known_point_projects_through_camera_info_and_tf(peer, sim, step):
    sim.reset()
    sim.set_joint_position("wrist_yaw", 0.3)
    sim.set_body_pose("ball", ball := np.array([0.95, 0.2, 0.85]))
    with (
        peer.listening(TFMessage, "/tf_static", LATCHED) as static,
        peer.listening(TFMessage, "/tf") as moving,
    ):
        peer.until(lambda: len(static) == 2 and moving, step)
        for camera in ("cameras_gripper/left", "cameras_head/right"):
            image = peer.first(Image, f"/{camera}/image_raw", meanwhile=step)
            info = peer.first(CameraInfo, f"/{camera}/camera_info", meanwhile=step)
            taken = read.seconds(image.header.stamp)
            peer.until(lambda t=taken: read.seconds(moving[-1].transforms[0].header.stamp) >= t)
            assert image.header.frame_id == info.header.frame_id
            frames = read.Frames(static, moving)
            pose = frames.pose(image.header.frame_id, "wheel_odom", image.header.stamp)
            pixel = read.projected(info, read.moved(np.linalg.inv(pose), ball))
            assert read.red_spot(image) == pytest.approx(pixel, abs=1.0)


def test_states_and_sensors_have_simulated_time(peer, sim, step):
    for kind, topic in [
        (JointState, "/joint_states"),
        (Odometry, "/wheel_odom"),
        (Imu, "/imu_mobile_base"),
        (PointCloud2, "/lidar_points_left"),
        (BatteryState, "/battery"),
        (Clock, "/clock"),
    ]:
        before = sim.pull_status().time
        message = peer.first(kind, topic, meanwhile=step)
        stamp = message.clock if kind is Clock else message.header.stamp
        assert before - 0.5 < read.seconds(stamp) < sim.pull_status().time + 1e-6
    assert "grasp_center_link" in peer.first(String, "/robot_description", LATCHED).data
    assert peer.first(String, "/tool", LATCHED).data == "eoa_wrist_dw4_tool_sg4"
    assert peer.node.count_subscribers("/clock") == 0


def test_goals_give_feedback_and_can_be_canceled_or_taken_over(peer, sim, step):
    action = ActionClient(peer.node, FollowJointTrajectory, "/follow_joint_trajectory")
    feedback = []
    handle = send(peer, action, ["lift_joint"], (1, [0.7]), feedback=feedback.append)
    assert ending(peer, handle, step) == (SUCCEEDED, 0)
    assert sim.pull_status().lift.pos == pytest.approx(0.7, abs=0.01)
    last = feedback[-1].feedback
    assert 0.6 < last.actual.positions[0] < last.desired.positions[0] == 0.7

    feedback = []
    first = send(peer, action, ["lift_joint"], (1, [1.1]), feedback=feedback.append)
    peer.until(lambda: feedback)
    second = send(peer, action, ["arm_joint"], (1, [0.5]))
    assert ending(peer, first) == (ABORTED, -4)
    assert peer.answer(second.cancel_goal_async()).goals_canceling
    assert ending(peer, second) == (CANCELED, -4)
    sim.step(1)
    assert sim.pull_status().arm.pos < 0.15
    assert ending(peer, send(peer, action, ["elbow"], (1, [0.5]))) == (ABORTED, -2)
    action.destroy()


def test_modes_services_and_joint_commands(peer, sim, step):
    def set_to(name, value):
        wanted = [Parameter(name, value=value).to_parameter_msg()]
        answer = peer.call(SetParameters, "/stretch_driver/set_parameters", parameters=wanted)
        return answer.results[0].successful

    def mode():
        return parameters(peer, "/stretch_driver", "mode")[0]

    assert parameters(peer, "/stretch_driver", "use_sim_time", "control_loop_rate") == [
        True,
        100,
    ]
    for topic in ("/joint_states", ""):  # one of another type is only warned of
        assert set_to("puppet.odom_topic", topic)
    assert not set_to("mode", "fast")
    assert set_to("mode", "navigation")
    peer.until(lambda: mode() == "active")
    assert peer.call(SetBool, "/runstop_the_robot", data=True).success
    assert peer.first(Bool, "/is_runstopped", LATCHED).data
    peer.until(lambda: mode() == "runstopped")
    assert not peer.call(Trigger, "/stow_the_robot").success
    assert peer.call(SetBool, "/runstop_the_robot", data=False).success
    assert peer.call(Trigger, "/stow_the_robot", step).success
    assert sim.pull_status().lift.pos == pytest.approx(0.23, abs=0.01)

    commands = peer.publisher(JointState, "/joint_position_cmd")
    command = JointState(name=["lift_joint"], position=[0.4])
    peer.until(
        lambda: sim.connection.call("get_target", "lift") == 0.4, lambda: commands.publish(command)
    )


def test_the_base_stops_when_the_bridge_is_killed(peer, sim, bridge):
    cmd_vel, command = peer.publisher(Twist, "/cmd_vel"), Twist(linear=Vector3(x=0.2))
    is_driving = lambda: "base_translate" in sim.pull_status().actuators_in_motion  # noqa: E731
    peer.until(
        lambda: is_driving() and sim.pull_status().base.x_vel > 0.1,
        lambda: (cmd_vel.publish(command), sim.step(0.1)),
    )
    bridge.kill()
    bridge.wait()
    start = sim.pull_status().base.x
    peer.until(lambda: not is_driving(), lambda: sim.step(0.1))
    assert sim.pull_status().base.x - start < 0.3

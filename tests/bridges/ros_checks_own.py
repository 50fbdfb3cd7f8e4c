"""`robot-sim ros2` with two robots in real time, as a real rclpy client sees it.

test_ros_client.py runs this.
"""

import signal
import subprocess
import sys

import pytest
from control_msgs.action import FollowJointTrajectory
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from tests.bridges import ros_reading as read
from tests.bridges.ros_peer import SUCCEEDED, Peer, ending, robot_sim, send


@pytest.fixture(scope="module")
def peer():
    yield (peer := Peer())
    peer.close()


@pytest.fixture(scope="module", autouse=True)
def bridge():
    robots = ["--robot", "three=stretch3", "--robot", f"crane={read.CRANE}"]
    options = ["--scene", read.YARD, *robots, "--start", "crane=-1,1", "--size", "64x48"]
    ros = ["--ros-args", "-p", "mode:=navigation", "-r", "stretch/cmd_vel:=cmd_vel"]
    with robot_sim("ros2", *options, *ros, says="/crane/robot_driver") as process:
        yield process


def test_each_robot_has_a_namespace(peer):
    assert "joint_lift" in peer.first(JointState, "/three/stretch/joint_states").name
    assert peer.first(JointState, "/crane/joint_states").name == ["slew", "luff", "reach"]
    image = peer.first(Image, "/crane/boom_cam/image_raw")
    assert image.header.frame_id == "crane/boom_cam_optical_frame"
    assert peer.first(Image, "/corner/image_raw").header.frame_id == "corner_optical_frame"
    assert peer.first(String, "/three/mode").data == "navigation"


def test_the_base_stops_when_its_commander_is_killed(peer):
    code = """if True:
        from geometry_msgs.msg import Twist, Vector3
        from tests.bridges.ros_peer import Peer
        peer, command = Peer(), Twist(linear=Vector3(x=0.1))
        cmd_vel = peer.publisher(Twist, "/three/cmd_vel")
        peer.until(lambda: False, lambda: cmd_vel.publish(command))
    """
    with peer.listening(Odometry, "/three/odom") as heard:
        with subprocess.Popen([sys.executable, "-c", code]) as commander:
            try:
                peer.until(lambda: heard and heard[-1].twist.twist.linear.x > 0.08)
            finally:
                commander.kill()
        start = heard[-1].pose.pose.position.x
        peer.until(lambda: heard[-1].twist.twist.linear.x < 0.005)
    assert heard[-1].pose.pose.position.x - start < 0.3
    assert (heard[-1].header.frame_id, heard[-1].child_frame_id) == (
        "three/odom",
        "three/base_link",
    )


def test_goals_of_both_robots(peer):
    three = "/three/stretch_controller/follow_joint_trajectory"
    three = ActionClient(peer.node, FollowJointTrajectory, three)
    crane = ActionClient(peer.node, FollowJointTrajectory, "/crane/follow_joint_trajectory")
    assert not send(peer, crane, ["slew"], (1, [9.0])).accepted
    handles = (
        send(peer, crane, ["slew"], (0.5, [0.8])),
        send(peer, three, ["joint_head_pan"], (0, [0.4])),
    )
    assert [ending(peer, each) for each in handles] == [(SUCCEEDED, 0)] * 2
    assert peer.first(JointState, "/crane/joint_states").position[0] == pytest.approx(0.8, abs=0.01)
    assert peer.call(Trigger, "/three/switch_to_position_mode").success
    three.destroy()
    crane.destroy()


def test_ctrl_c_ends_it_cleanly(peer, bridge):
    with peer.listening(Image, "/three/camera/color/image_raw") as images:
        peer.until(lambda: images)
        bridge.send_signal(signal.SIGINT)
        assert bridge.wait(60) == 0

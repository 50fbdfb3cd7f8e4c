"""A real rclpy client, for programs that scripts/ros_python.sh runs."""

import contextlib
import signal
import socket
import subprocess
import sys
import time

import rclpy
from control_msgs.action import FollowJointTrajectory
from rcl_interfaces.srv import GetParameters
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from trajectory_msgs.msg import JointTrajectoryPoint

SUCCEEDED, CANCELED, ABORTED = 4, 5, 6  # of action_msgs/GoalStatus
PATIENCE = 200  # wall seconds, which only a failure uses up
LATCHED = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@contextlib.contextmanager
def robot_sim(*arguments, says):
    """Run a command of ours until it `says` that it is ready, and end it with Ctrl-C."""
    command = [sys.executable, "-m", "robot_sim", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any(says in line for line in process.stdout), f"{command} did not start"
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


class Peer:
    def __init__(self):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "ROS must stay on loopback"
        rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.node, self._executor = rclpy.create_node("peer"), SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def close(self):
        self.node.destroy_node()
        rclpy.shutdown()

    def spin_once(self, seconds):
        self._executor.spin_once(seconds)

    def until(self, condition, meanwhile=lambda: None):
        """Spin until `condition()` is true. `meanwhile` is called twenty times a second."""
        give_up, again = time.monotonic() + PATIENCE, 0
        while not (value := condition()):
            assert time.monotonic() < give_up, "it never happened"
            if time.monotonic() > again:
                meanwhile()
                again = time.monotonic() + 0.05
            self.spin_once(0.02)
        return value

    @contextlib.contextmanager
    def listening(self, kind, topic, qos=1000, **options):
        """Give the list into which a topic's messages come."""
        heard = []
        subscription = self.node.create_subscription(kind, topic, heard.append, qos, **options)
        try:
            yield heard
        finally:
            self.node.destroy_subscription(subscription)

    def first(self, kind, topic, qos=10, meanwhile=lambda: None):
        with self.listening(kind, topic, qos) as heard:
            return self.until(lambda: heard, meanwhile)[0]

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 10)
        self.until(publisher.get_subscription_count)
        return publisher

    def answer(self, future, meanwhile=lambda: None):
        self.until(future.done, meanwhile)
        return future.result()

    def call(self, kind, service, meanwhile=lambda: None, **request):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        answer = self.answer(client.call_async(kind.Request(**request)), meanwhile)
        self.node.destroy_client(client)
        return answer


def send(peer, action, names, *points, feedback=None):
    goal = FollowJointTrajectory.Goal()
    goal.trajectory.joint_names = names
    goal.trajectory.points = [
        JointTrajectoryPoint(positions=positions, time_from_start=Duration(seconds=time).to_msg())
        for time, positions in points
    ]
    peer.until(action.server_is_ready)
    return peer.answer(action.send_goal_async(goal, feedback))


def ending(peer, handle, meanwhile=lambda: None):
    answer = peer.answer(handle.get_result_async(), meanwhile)
    return answer.status, answer.result.error_code


def parameters(peer, node, *names):
    answer = peer.call(GetParameters, f"{node}/get_parameters", names=names)
    return [parameter_value_to_python(each) for each in answer.values]

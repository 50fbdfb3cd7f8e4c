"""The part "ros", and the nodes that it kills. It runs inside scripts/ros_python.sh."""

import contextlib
import random
import sys
import tempfile
import time
from pathlib import Path

from control_msgs.action import FollowJointTrajectory
from geometry_msgs.msg import Twist, Vector3
from rclpy.action import ActionClient
from sensor_msgs.msg import Image, JointState

from soaking.bridges import await_turning, seconds_to_rest, served_stretch
from soaking.watch import (
    PATIENCE,
    Footprint,
    line_after,
    program,
    require,
    stalled,
    steady,
    until,
)
from tests.bridges.ros_peer import Peer, send

_MAX_DRIVE = 0.5  # s
_STALL_EVERY = 3
_TOLERANCE = 0.005  # m


def kill_peers(kills: int, rng: random.Random, folder: Path) -> str:
    """The base stops, a goal outlives its sender, and a node that stays still hears the truth."""
    slowest, ours, theirs = 0.0, [], []
    with (
        served_stretch(folder) as sim,
        program("-m", "robot_sim", "ros2", "--connect", "soak", folder=folder) as bridge,
        contextlib.closing(Peer()) as witness,
    ):
        line_after("Running ", bridge)
        for number in range(1, kills + 1):
            height = 0.6 + 0.15 * (number % 2) + rng.uniform(0, 0.05)
            with program("-m", "soaking.ros_peers", height, folder=folder) as peer:
                await_turning(sim)
                if number % _STALL_EVERY == 0:
                    with stalled(peer.pid):
                        slowest = max(slowest, seconds_to_rest(sim))
                    await_turning(sim)
                time.sleep(rng.uniform(0, _MAX_DRIVE))
                peer.kill()
                slowest = max(slowest, seconds_to_rest(sim))
            until(
                lambda goal=height: abs(sim.pull_status().lift.pos - goal) < _TOLERANCE,
                PATIENCE,
                "lost command: the lift has not reached its goal",
            )
            heard = witness.first(JointState, "/joint_states")
            error = abs(heard.position[heard.name.index("lift_joint")] - height)
            require(error < 2 * _TOLERANCE, f"torn read: the lift is reported {error:g} m off")
            ours.append(Footprint.of(bridge.pid))
            theirs.append(Footprint.of(sim.pid))
    return (
        f"{kills} killed, {kills // _STALL_EVERY} stalled first; the base was at rest within "
        f"{slowest:.2f} s; {steady('bridge', ours)}; {steady('simulator', theirs)}"
    )


def drive(height: float) -> None:
    """Listen to a camera, send the lift to a height, and turn the base until killed."""
    peer, turn = Peer(), Twist(angular=Vector3(z=0.5))
    with peer.listening(Image, "/cameras_gripper/left/image_raw", 5) as images:
        peer.until(lambda: images)
        cmd_vel = peer.publisher(Twist, "/cmd_vel")
        action = ActionClient(peer.node, FollowJointTrajectory, "/follow_joint_trajectory")
        require(send(peer, action, ["lift_joint"], (0, [height])).accepted, "a goal was rejected")
        peer.until(images.clear, lambda: cmd_vel.publish(turn))


if __name__ == "__main__":
    match sys.argv[1:]:
        case [kills, seed]:
            with tempfile.TemporaryDirectory() as folder:
                print("Summary:", kill_peers(int(kills), random.Random(seed), Path(folder)))
        case [height]:
            drive(float(height))

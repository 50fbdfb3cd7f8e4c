"""The half of the benchmark "ros" that runs inside scripts/ros_python.sh. It prints JSON."""

import contextlib
import json
import struct
import time

import psutil
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image, JointState
from tf2_msgs.msg import TFMessage

from tests.bridges.ros_peer import Peer, robot_sim

SECONDS, IDLE_SECONDS = 10, 3
TOPICS = {
    "/joint_states": JointState,
    "/cameras_gripper/left/image_raw": Image,
    "/tf": TFMessage,
    "/clock": Clock,
}


def processor_seconds(bridge: psutil.Process) -> list[float]:
    """Return those of the bridge, and of its simulator."""
    groups = [bridge], bridge.children(recursive=True)
    return [sum(sum(each.cpu_times()[:2]) for each in group) for group in groups]


def simulated_time(clock: bytes) -> float:
    seconds, nanoseconds = struct.unpack_from("<iI", clock, 4)
    return seconds + nanoseconds / 1e9


def main() -> None:
    with robot_sim("ros2", says="Running") as process, contextlib.ExitStack() as stack:
        bridge, peer = psutil.Process(process.pid), stack.enter_context(contextlib.closing(Peer()))
        before = processor_seconds(bridge)
        time.sleep(IDLE_SECONDS)
        idle = (processor_seconds(bridge)[0] - before[0]) / IDLE_SECONDS
        # Unparsed, so that the client takes less of the two cores.
        heard = {t: stack.enter_context(peer.listening(k, t, raw=True)) for t, k in TOPICS.items()}
        peer.until(lambda: all(len(each) > 30 for each in heard.values()))
        counts = {topic: len(each) for topic, each in heard.items()}
        began, before, first = time.monotonic(), processor_seconds(bridge), heard["/clock"][-1]
        peer.until(lambda: time.monotonic() > began + SECONDS)
        took, after = time.monotonic() - began, processor_seconds(bridge)
    rates = {topic: (len(each) - counts[topic]) / took for topic, each in heard.items()}
    pace = (simulated_time(heard["/clock"][-1]) - simulated_time(first)) / took
    cores = [(end - start) / took for start, end in zip(before, after, strict=True)]
    print(json.dumps(rates | {"pace": pace, "cores": cores, "idle": idle}))


if __name__ == "__main__":
    main()

"""Browser tabs and ROS nodes that drive Stretch, and then leave, stall or die."""

import contextlib
import random
import signal
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import robot_sim
from soaking import watch
from soaking.watch import (
    NOTICE,
    PATIENCE,
    ROOT,
    Footprint,
    line_after,
    program,
    require,
    stalled,
    steady,
    until,
)
from tests.bridges.web.rig import Tab, is_at_rest

_MAX_DRIVE = 0.5  # s
_WATCHERS = 4


def disturb_tabs(drivers: int, rng: random.Random, folder: Path) -> str:
    """Each driving tab is a process. Tabs that only watch come and go meanwhile."""
    command = ["-m", "robot_sim", "teleop", "--web", "--connect", "soak"]
    slowest, ours, theirs = 0.0, [], []
    with served_stretch(folder) as sim, program(*command, folder=folder) as teleop:
        address = line_after("Drive from a browser: ", teleop)
        for number in range(drivers):
            with program("-m", "soaking.user", "tab", address, folder=folder) as tab:
                await_turning(sim)
                for _ in range(_WATCHERS):
                    with Tab(address) as watcher:
                        watcher["camera cam_gripper_rgb"]
                time.sleep(rng.uniform(0, _MAX_DRIVE))
                if number % 4 > 1:
                    await_turning(sim)
                    with stalled((tab if number % 2 else teleop).pid):
                        slowest = max(slowest, seconds_to_rest(sim))
                await_turning(sim)
                tab.send_signal(signal.SIGKILL if number % 4 else signal.SIGINT)
                slowest = max(slowest, seconds_to_rest(sim))
            require(teleop.poll() is None, "teleop failed; its error is above")
            with Tab(address) as last:
                until(lambda: last["seat"]["tabs"] == 1, NOTICE, "growth: a tab is still counted")
            ours.append(Footprint.of(teleop.pid))
            theirs.append(Footprint.of(sim.pid))
    return (
        f"{drivers} driving and {drivers * (_WATCHERS + 1)} watching tabs; the base was at rest "
        f"within {slowest:.2f} s; {steady('teleop', ours)}; {steady('simulator', theirs)}"
    )


def kill_ros_peers(kills: int, rng: random.Random, _: Path) -> str:
    """All of it runs in a network namespace that has only loopback."""
    command = ["-m", "soaking.ros_peers", kills, rng.getrandbits(32)]
    with program(*command, folder=ROOT / "scripts", python=ROOT / "scripts/ros_python.sh") as ros:
        summary = line_after("Summary: ", ros)
        require(ros.wait() == 0, "the ROS part failed; its error is above")
    return summary


@contextlib.contextmanager
def served_stretch(folder: Path) -> Iterator[Any]:
    """Give a client of our own, which tells the truth whatever a bridge says."""
    with (
        watch.server("--cameras", "cam_gripper_rgb", "--size", "64x40", folder=folder) as served,
        robot_sim.connect(served[0], key_file=served[1]) as sim,
    ):
        yield sim


def await_turning(sim: Any) -> None:
    def is_turning() -> bool:
        time.sleep(0.02)
        return abs(sim.pull_status().base.theta_vel) > 0.2

    until(is_turning, PATIENCE, "lost command: the base does not turn")


def seconds_to_rest(sim: Any) -> float:
    """Return simulated seconds, which a busy machine does not stretch."""
    began = sim.pull_status().time

    def has_stopped() -> bool:
        require(sim.pull_status().time < began + NOTICE, "runaway: the base still turns")
        return is_at_rest(sim)

    until(has_stopped, PATIENCE, "hang: simulated time stands still")
    return sim.pull_status().time - began

"""The programs that the parts run, and kill: `python -m soaking.user ROLE [NUMBER ...]`."""

import itertools
import os
import sys
from typing import Any

import robot_sim
from soaking import tally
from soaking.watch import in_background


def send(sim: Any, commands: int) -> int:
    """Send so many commands, reading in between. Return the number of reads."""
    reads = 0
    for number in range(commands):
        sim.move_by("tally", tally.NOTCH)
        if number % 20 == 0:
            reads += tally.read_everything(sim)
    return reads


def sender(threads: int, commands: int) -> None:
    """Send so many commands from each thread, through one client."""
    with robot_sim.connect("tally") as sim:
        sending = [in_background(send, sim, commands) for _ in range(threads)]
        print(sum(each.result() for each in sending))


def client() -> None:
    """Command and read until killed, printing a byte for each command that has returned."""
    sim = robot_sim.connect("tally")
    for number in itertools.count():
        sim.move_by("tally", tally.NOTCH)
        os.write(1, b".")
        if number % 20 == 0:
            tally.read_everything(sim)


def owner() -> None:
    """Start a Stretch and drive it until killed, printing a byte when it runs."""
    sim = robot_sim.StretchMujocoSimulator(cameras_to_use=["cam_gripper_rgb"], camera_size=(64, 40))
    sim.start(headless=True)
    os.write(1, b".")
    while True:
        sim.set_base_velocity(0, 0.5)
        sim.pull_observation()


if __name__ == "__main__":
    {"sender": sender, "client": client, "owner": owner}[sys.argv[1]](*map(int, sys.argv[2:]))

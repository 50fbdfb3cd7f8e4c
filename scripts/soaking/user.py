"""The programs that the parts run, and kill: `python -m soaking.user ROLE [ARGUMENT ...]`."""

import itertools
import os
import signal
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


def sender(threads: str, commands: str) -> None:
    """Send so many commands from each thread, through one client."""
    with robot_sim.connect("soak") as sim:
        sending = [in_background(send, sim, int(commands)) for _ in range(int(threads))]
        print(sum(each.result() for each in sending))


def client(robot: str = "") -> None:
    """Command and read until killed, printing a byte for each command that has returned.

    Given one of several robots, it commands that one, and also keeps its wheel turning.
    """
    own = sim = robot_sim.connect("soak")
    if robot:
        (own := sim.robots[robot]).set_velocity("wheel", 1.0)
    for number in itertools.count():
        own.move_by("tally", tally.NOTCH)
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


def tab(address: str) -> None:
    """Take the controls of the teleop page and hold a key that turns the base, until Ctrl-C."""
    from tests.bridges.web.rig import Tab

    signal.signal(signal.SIGINT, lambda *_: sys.exit())
    with Tab(address, f"process{os.getpid()}") as page:
        page.send("take_control")
        page.wait_for_states(5)  # a key that is already held when the driver changes is ignored
        page.input = {"held": ["q"]}
        signal.pause()


def packer(step: str, *command: str) -> None:
    """Run `robot-sim`, and die at this step of its first packing of loose episodes."""
    from robot_sim.cli import app
    from robot_sim.datasets import packing
    from tests.datasets.killed import die_at

    def pack_and_die(layout: Any, spec: Any, episodes: int, scratch: Any) -> None:
        if layout.read_packs().episodes < episodes:
            packing.pack = pack
            die_at(int(step))
        pack(layout, spec, episodes, scratch)

    pack, packing.pack = packing.pack, pack_and_die
    app(list(command))


if __name__ == "__main__":
    roles = {role.__name__: role for role in (sender, client, owner, tab, packer)}
    roles[sys.argv[1]](*sys.argv[2:])

"""One simulator for many programs."""

import functools
import os
import time
from collections.abc import Callable
from typing import Any

import mujoco

from robot_sim.service import registry
from robot_sim.service.client import SimulatorClient
from robot_sim.service.link import Link
from robot_sim.service.simulator import Simulator
from robot_sim.simulation.base import OWN_ROBOT
from robot_sim.stretch.simulator import StretchMujocoSimulator

AnySimulator = StretchMujocoSimulator | Simulator


def connect(name: str, *, key_file: str | os.PathLike[str] | None = None) -> AnySimulator:
    """Return a client of the simulator that `robot-sim serve --name NAME` runs.

    It is a `StretchMujocoSimulator`, or a `Simulator` if that serves a scene's own robot.
    Through a tunnel, `name` is "host:port" and `key_file` is a copy of the server's key file.
    The client's `stop` only detaches, and its `start` attaches again.
    """
    find = functools.partial(registry.look_up, name, key_file)
    link = Link(find())
    robot: Any = link.description.robot
    sim = Simulator(mujoco.MjSpec()) if robot == OWN_ROBOT else StretchMujocoSimulator(robot=robot)
    sim._shared = find, robot
    sim._adopt(link, None)
    return sim


def serve(
    sim: SimulatorClient,
    name: str,
    start: Callable[[], None],
    listen: tuple[str, int] | None,
    say: Callable[[str], None],
) -> None:
    """Start `sim` by calling `start`, and offer it under `name` until it ends."""
    sim._listen = listen
    with registry.claim(name) as publish, sim:
        start()
        assert sim._process is not None
        process = sim._process
        publish(process.endpoint)
        say(f"Serving {name!r}. Use robot_sim.connect({name!r}) or --connect {name}.")
        if process.ready.tcp_address:
            host, port = process.ready.tcp_address
            say(f"Listening on {host}:{port}. Key file: {registry.entry_path(name)}")
        while sim.is_running():
            time.sleep(0.1)
        process.raise_if_failed()

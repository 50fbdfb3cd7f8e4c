"""Scenes whose bodies come and go, and scenes with several robots."""

import contextlib
import math
import random
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import robot_sim
from soaking import tally
from soaking.watch import NOTICE, Footprint, in_background, kill, program, require, steady, until

_CHANGERS, _MAX_BODIES = 2, 5  # threads, and the bodies of each
_BODY = '<body><joint name="slide" type="slide"/><geom size=".1" contype="0"/></body>'
_ROBOTS = ("a", "b", "c")
_ROBOT = """
<mujoco>
  <default><geom size=".1" mass="1" contype="0" conaffinity="0"/></default>
  <worldbody><body name="base" pos="0 0 5">
    <body><joint name="tally" type="slide"/><geom/></body>
    <body><joint name="wheel" armature="1"/><geom/></body>
  </body></worldbody>
  <actuator>
    <position name="tally" joint="tally" kp="900" kv="60"/>
    <position name="wheel" joint="wheel" kp="900" kv="60"/>
  </actuator>
</mujoco>"""
_MAX_WORK = 0.3  # s


def change_bodies(changes: int, rng: random.Random, folder: Path) -> str:
    """Two threads add and remove bodies, while another program commands and reads."""
    with (
        tally.server(folder) as (address, key),
        robot_sim.connect(address, key_file=key) as sim,
        program("-m", "soaking.user", "client", folder=folder) as client,
    ):
        require(client.stdout.read(1), "a client could not connect")
        output, sizes = in_background(client.stdout.read), []
        try:
            each = math.ceil(changes / _CHANGERS)
            threads = [
                in_background(_change, sim, f"t{n}_", each, random.Random(rng.random()), sizes)
                for n in range(_CHANGERS)
            ]
            present = {name for thread in threads for name in thread.result()}
            require(client.poll() is None, "a client failed; its error is above")
        finally:
            client.kill()
        tally.require_count(counted := tally.count(sim), 1 + len(output.result()), under_way=1)
        _require_bodies(sim, "t", present)
        tally.read_everything(sim)
    return f"{each * _CHANGERS} changes, beside {counted} commands; {steady('simulator', sizes)}"


def _change(
    sim: Any, prefix: str, changes: int, rng: random.Random, sizes: list[Footprint]
) -> dict[str, list[float]]:
    places: dict[str, list[float]] = {}
    for number in range(changes):
        if rng.randrange(_MAX_BODIES) < len(places):
            sim.remove_body(name := rng.choice(sorted(places)))
            del places[name]
        else:
            name = f"{prefix}{number}"
            *position, slide = places[name] = [rng.uniform(2, 3) for _ in range(4)]
            sim.add_body(name, _BODY, position)  # behind the camera
            sim.set_joint_position(f"{name}/slide", slide)  # which each later change has to keep
        _require_bodies(sim, prefix, set(places))
        for name, place in places.items():
            found = [*sim.get_body_pose(name)[0], sim.pull_status()[f"{name}/slide"].pos]
            require(np.allclose(found, place), f"lost body: {name} has moved")
        sizes.append(Footprint.of(sim.pid))
    return places


def _require_bodies(sim: Any, prefix: str, expected: set[str]) -> None:
    joints = sim.pull_status().joints
    found = {name.removesuffix("/slide") for name in joints if name.endswith("/slide")}
    wrong = {name for name in found if name.startswith(prefix)} ^ expected
    require(not wrong, f"lost body: {sorted(wrong)} should have come or gone")


def kill_drivers(kills: int, rng: random.Random, folder: Path) -> str:
    """Each robot has a program. When one is killed, its robot stops, and the others go on."""
    (file := folder / "counter.xml").write_text(_ROBOT)
    options = [word for name in _ROBOTS for word in ("--robot", f"{name}={file}")]
    counts, sizes = dict.fromkeys(_ROBOTS, 0), []
    with contextlib.ExitStack() as stack:
        address, key = stack.enter_context(tally.server(folder, *options, "--cameras", "eye"))
        sim = stack.enter_context(robot_sim.connect(address, key_file=key))

        def speed(name: str) -> float:
            return abs(sim.robots[name].pull_status()["wheel"].vel)

        def start(name: str) -> Any:
            driver = stack.enter_context(
                program("-m", "soaking.user", "client", name, folder=folder)
            )
            require(driver.stdout.read(1), "a client could not connect")
            until(lambda: speed(name) > 0.9, NOTICE, f"lost command: {name} does not turn")
            return driver

        drivers = {name: start(name) for name in _ROBOTS}
        for _ in range(kills):
            time.sleep(rng.uniform(0, _MAX_WORK))
            driver = drivers.pop(name := rng.choice(_ROBOTS))
            require(driver.poll() is None, "a client failed; its error is above")
            kill(psutil.Process(driver.pid))
            driver.wait()
            until(lambda name=name: speed(name) < 0.01, NOTICE, f"runaway: {name} still turns")
            before, counts[name] = counts[name], tally.count(sim.robots[name])
            tally.require_count(counts[name] - before, 1 + len(driver.stdout.read()), under_way=1)
            for other in drivers:
                require(speed(other) > 0.9, f"lost command: {other} stopped with {name}")
            drivers[name] = start(name)
            sizes.append(Footprint.of(sim.pid).megabytes)
        require(not sim.pull_status()["tally"].pos, "lost command: one went to the scene's joint")
    # Each driver opens connections as it needs them, so only memory is compared.
    growth = steady("simulator", [Footprint(size, 0, 0) for size in sizes])
    return f"{kills} killed; {sum(counts.values())} commands to {len(counts)} robots; {growth}"

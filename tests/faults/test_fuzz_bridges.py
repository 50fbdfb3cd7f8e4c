"""Damaged messages and requests to the teleop page's server, and odd ones to the ROS drivers."""

import contextlib
import json
import math
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pytest
from pydantic import ValidationError

from robot_sim import Simulation
from robot_sim.bridges.ros2.goals import Goal, Point
from robot_sim.bridges.web.incoming import MESSAGES, Input
from robot_sim.bridges.web.seat import Seat, Visitor
from robot_sim.bridges.web.server import PageServer
from robot_sim.teleop.bindings import STRETCH4
from robot_sim.teleop.key_controls import KeyControls
from robot_sim.teleop.pad_controls import PadControls
from tests.bridges.ros_reading import CRANE, YARD
from tests.bridges.ros_rig import Client, Rig, twist
from tests.faults import mutations
from tests.faults.fuzzing import outcomes

ODD_NUMBERS = [0.0, -1.0, 1e-300, 5.0, 1e9, -1e308, 1e308, math.nan, math.inf, -math.inf]
MAX_SECONDS = 2**31 - 1  # in a ROS time


def test_what_a_page_sends_is_refused_or_asks_for_sane_speeds():
    pad = {"name": "pad", "sticks": {"left": [0.5, -1], "dpad": [0, 1]}, "buttons": [1, 0, 0.5]}
    click = {"purpose": "drive", "camera": "top", "across": 0.5, "down": 0.5}
    keys = {"held": ["w", "u"], "pressed": ["@"], "buttons": ["z"]}
    text = json.dumps({"type": "input", "epoch": 1, **keys, "pad": pad, "click": click})
    seat, visitor, speeds = Seat(), Visitor("tab"), []
    key_controls, pad_controls = KeyControls(STRETCH4), PadControls(STRETCH4)
    seat.arrive(visitor)
    for content in [*mutations.of_json_file(text.encode(), 500, 5), *mutations.of_words(text, 500)]:
        try:
            message = MESSAGES.validate_json(content)
        except ValidationError:  # for which the server closes that tab's connection
            continue
        assert isinstance(message, Input)
        seat.receive(visitor, message.model_copy(update={"epoch": seat.epoch}))
        reading = seat.read()
        for request in (key_controls.read(reading.keys), pad_controls.read(reading.pad, 0)):
            assert all(each.isprintable() for each in request.messages)
            speeds += request.velocities.values()
    assert 0 < np.abs(speeds).max() < 5


def test_only_a_request_with_the_token_and_a_loopback_host_is_served(caplog):
    with contextlib.closing(PageServer(Seat())) as server:
        parts = urlsplit(server.address)
        host = f"Host: {parts.netloc}\r\nOrigin: http://{parts.netloc}"
        good = f"GET {parts.path}main.js?v HTTP/1.1\r\n{host}\r\nAccept: */*"
        served = []
        for text in [*mutations.of_text(good, 80), f"{good}\r\n\r\nstray bytes", good]:
            with socket.create_connection(("127.0.0.1", parts.port), 60) as client:
                client.sendall(text.encode(errors="surrogateescape") + b"\r\n\r\n")
                with contextlib.suppress(ConnectionResetError):
                    served += [text] * client.recv(12).endswith(b" 200")
    assert served[-1] == good
    for text in served:
        request, *lines = text.split("\r\n")
        headers = {k.lower(): v.strip() for k, _, v in (each.partition(":") for each in lines)}
        assert request.split(" ")[1].startswith(parts.path)
        assert headers["host"].partition(":")[0] == "127.0.0.1"
        assert headers.get("origin") in (None, f"http://{headers['host']}")
    assert [each.getMessage() for each in caplog.records if each.levelname == "ERROR"] == []


class Traffic:
    """Makes what ROS's types allow: any numbers, any names, and lists of any length."""

    def __init__(self, rig, rng):
        self.rig, self.rng = rig, rng

    def number(self):
        rng = self.rng
        return rng.choice(ODD_NUMBERS) if rng.random() < 0.15 else rng.uniform(0, 0.3)

    def numbers(self, count):
        count = count if self.rng.random() < 0.9 else self.rng.randint(0, 3)
        return [self.number() for _ in range(count)]

    def names(self):
        others = ["", "é", "rotate_mobile_base", "translate_mobile_base", "joint_arm_l0"]
        known = [*self.rig.driver.joints] * 4 + others + ["mobile_base_rotation_joint"]
        return self.rng.choices(known, k=self.rng.choice([0, 1, 1, 1, 2, 3]))

    def seconds(self, usual):
        odd = self.rng.choice([0, -1, 1e-9, MAX_SECONDS, -MAX_SECONDS])
        return odd if self.rng.random() < 0.15 else usual

    def points(self, width):
        rates = self.rng.randint(0, 2)
        return [
            Point(self.seconds(time + 1), *(self.numbers(width) for _ in range(1 + rates)))
            for time in range(self.rng.choice([0, 1, 1, 2, 3]))
        ]

    def message(self):
        topic, names = self.rng.choice(sorted(self.rig.driver.inputs())), self.names()
        message = SimpleNamespace(**vars(twist(*(self.number() for _ in range(3)))), name=names)
        message.position, message.velocity = self.numbers(len(names)), self.numbers(len(names))
        message.data, message.axes = self.numbers(10), self.numbers(6)
        message.buttons = self.rng.choices([0, 0, 1, -5], k=self.rng.choice([14, 14, 0]))
        message.twist = SimpleNamespace(twist=message)
        return self.rig.publish, topic, message

    def goal(self):
        names, on_base = self.names(), ["position"] * (self.rng.random() < 0.2)
        path, end = ({n: self.number() for n in names if self.rng.random() < 0.2} for _ in "pe")
        points, poses = self.points(len(names)), self.points(3) if on_base else []
        goal = Goal(names, points, self.seconds(0), path, end, self.seconds(0), on_base, poses)
        return self._send, goal

    def parameter(self):
        declared = self.rig.driver.declared
        modes = [name for name, each in declared.items() if each.choices]
        name = self.rng.choice(self.rng.choice([modes or [*declared], [*declared]]))
        usual = [*declared[name].choices] or [self.number(), self.rng.choice(ODD_NUMBERS), True]
        return self.rig.set, name, self.rng.choice([*usual * 3, None, "é", -3, [1.0], b"x"])

    def service(self):
        return self.rig.call, self.rng.choice(sorted(self.rig.driver.services())), False

    def _send(self, goal):
        with self.rig.driver.handling():
            if not self.rig.driver.rejection(goal):
                self.rig.driver.follow(goal, Client())


@pytest.mark.parametrize("robot", ["stretch4", "stretch3", CRANE], ids=["four", "three", "crane"])
def test_no_ros_message_ends_a_driver_or_upsets_the_physics(robot):
    def deliver(event):
        event[0](*event[1:])
        rig.run(0.04)

    def events():
        for rng in mutations.randoms(200):
            traffic = Traffic(rig, rng)
            kinds = [traffic.message, traffic.goal, traffic.parameter] * 3 + [traffic.service]
            yield rng.choice(kinds)()

    with Simulation(YARD, robots={"robot": robot}) as sim:
        rig, start = Rig(sim), sim.observe()["observation.state"]
        with contextlib.closing(rig.bridge):
            _, errors = outcomes(deliver, events())
        assert errors == [], "there is nobody to catch even our own errors"
        assert rig.outlet.warnings
        assert 0.01 < np.abs(sim.observe()["observation.state"] - start).max() < 1000

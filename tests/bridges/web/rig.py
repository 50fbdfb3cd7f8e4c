"""A teleop program, a tab without a browser, and a link that can be made to fail."""

import contextlib
import itertools
import json
import re
import select
import socket
import threading
from collections import Counter
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed

from tests.support import eventually
from tests.teleop.rig import ROBOT_SIM, Program, without_display
from tests.viewer.guarding import open_socket

MARKUP = '<img src="icon.svg"> & <b>tidy</b>'
PATIENCE = 60  # s


class Teleop(Program):
    def __init__(self, *options):
        super().__init__(*ROBOT_SIM, "teleop", "--web", *options, env=without_display())

    @property
    def address(self):
        self.says("http://")
        return eventually(lambda: re.search(r"(http://\S+)\n", self.output))[1]


class Tab:
    """Speaks as the page does: it acknowledges each message, and reports its input often."""

    _names = itertools.count()

    def __init__(self, address, name=None):
        self.name = name or f"tab{next(self._names)}"
        self.latest, self.jpegs, self.counts = {}, {}, Counter()
        self.input, self.takes_pictures = {}, True
        self._stack, self._closing = contextlib.ExitStack(), threading.Event()
        self.socket = self._stack.enter_context(open_socket(f"{address}socket?{self.name}"))
        for job in (self._listen, self._beat):
            threading.Thread(target=job, daemon=True).start()

    def __getitem__(self, stream):
        return eventually(lambda: self.latest.get(stream), PATIENCE)

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def report(self, **events):
        self.send("input", **{"epoch": self["seat"]["epoch"]} | self.input | events)

    def do(self, until, **events):
        """Report something once, or again if a busy machine made the server ignore it."""
        for _ in range(10):
            epoch = self["seat"]["epoch"]
            self.report(**events)
            eventually(lambda old=epoch: until() or self["seat"]["epoch"] != old, PATIENCE)
            self.wait_for_states(3)
            eventually(lambda: until() or not self["state"]["click_move"], PATIENCE)
            if until():
                return
        raise AssertionError(f"{events} had no effect")

    def wait_for_states(self, count):
        goal = self.counts["pulse"] + count
        eventually(lambda: self.counts["pulse"] >= goal, PATIENCE)

    def was_told(self, text):
        return any(text in note for note in self["state"]["notes"])

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self._closing.set()
        self._stack.close()

    def _listen(self):
        with contextlib.suppress(ConnectionClosed):
            for content in self.socket:
                jpeg = None
                if isinstance(content, bytes):
                    content, _, jpeg = content.partition(b"\n")
                stream = (message := json.loads(content))["stream"]
                if jpeg:
                    self.jpegs[message["camera"]] = jpeg
                self.latest[stream] = message
                self.counts[stream] += 1
                if self.takes_pictures or not jpeg:
                    self.send("ack", stream=stream)

    def _beat(self):
        with contextlib.suppress(ConnectionClosed):
            while not self._closing.wait(0.05):
                if "seat" in self.latest:
                    self.report()


class Tunnel:
    """Forwards another port of loopback to the server, as `ssh -L` does."""

    def __init__(self, address):
        self._port, self._listener = urlsplit(address).port, socket.create_server(("127.0.0.1", 0))
        self.address = address.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")
        self.stalled = set()
        """The directions, "up" to the server and "down" to the tab, in which data waits."""
        self._peers, self._cutting, self._closing = {}, threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._forward, daemon=True)
        self._thread.start()

    def cut(self):
        """End the connections that are open."""
        self._cutting.set()
        eventually(lambda: not self._cutting.is_set())

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.cut()
        self._closing.set()
        self._thread.join()
        self._listener.close()

    def _forward(self):
        while not self._closing.is_set():
            if self._cutting.is_set():
                while self._peers:
                    self._peers.popitem()[0].close()
                self._cutting.clear()
            flowing = [end for end, (_, way) in self._peers.items() if way not in self.stalled]
            for end in select.select([self._listener, *flowing], [], [], 0.02)[0]:
                if end is self._listener:
                    near, far = end.accept()[0], socket.create_connection(("127.0.0.1", self._port))
                    self._peers |= {near: (far, "up"), far: (near, "down")}
                elif end in self._peers:
                    self._pass_on(end, self._peers[end][0])

    def _pass_on(self, end, other):
        with contextlib.suppress(OSError):
            if content := end.recv(65536):
                other.sendall(content)
                return
        for each in (end, other):
            del self._peers[each]
            each.close()


def is_driving(sim):
    return sim.pull_status().base.x_vel > 0.05


def is_at_rest(sim):
    base = sim.pull_status().base
    return max(abs(base.x_vel), abs(base.y_vel), abs(base.theta_vel)) < 0.005

"""The page, as a device of a teleop session."""

import sys
import time
from collections import deque

from robot_sim.bridges.web import outgoing
from robot_sim.bridges.web.outgoing import BUTTON_ACTIONS, Frame
from robot_sim.bridges.web.seat import Reading, Seat
from robot_sim.bridges.web.server import PageServer
from robot_sim.teleop.bindings import Bindings
from robot_sim.teleop.devices.remote import Remote
from robot_sim.teleop.feeds import Feeds, SensorData, View
from robot_sim.teleop.key_controls import Keys
from robot_sim.teleop.pad_controls import Pad
from robot_sim.teleop.readout import Readout
from robot_sim.teleop.request import Action, Request

_STATE_INTERVAL, _LIDAR_INTERVAL = 0.045, 0.1  # s
_NOTE_SECONDS = 6.0
_OVERVIEW_HZ = 30.0


class WebRemote(Remote):
    def __init__(self, instruction: str | None = None) -> None:
        """Start serving, and print the address. `instruction` is shown unless a task has one."""
        self._instruction, self._seat, self._reading = instruction, Seat(), Reading()
        self._server, self._feeds = PageServer(self._seat), Feeds()
        self._view: View | None = None
        self._actions: dict[str, Action] = {}
        self._texts: dict[str, str] = {}
        self._frames: dict[str, Frame] = {}
        self._notes: deque[tuple[float, str]] = deque(maxlen=2)
        self._state_due = self._lidar_due = 0.0
        # Planning runs in Python, and must let the threads that serve the page take quick turns.
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(0.001)
        print(f"Drive from a browser: {self._server.address}", flush=True)

    def read(self) -> Keys:
        self._reading = self._seat.read()
        return self._reading.keys

    def read_pad(self) -> Pad | None:
        return self._reading.pad

    def read_pointer(self) -> Request:
        reading = self._reading
        request = Request(click=reading.click, was_away=reading.was_away)
        clicked = (self._actions.get(key) for key in reading.buttons)
        request.actions += [action for action in clicked if action and action in BUTTON_ACTIONS]
        if any(m.click or self._actions.keys() & {*m.pressed, *m.buttons} for m in reading.ignored):
            request.messages.append("The connection stalled, so that was ignored. Try it again.")
        return request

    def present(self, view: View, bindings: Bindings) -> None:
        self._view, view.overview_hz = view, _OVERVIEW_HZ
        self._actions = {key: action for key, action, _ in bindings.key_actions}
        self._texts["bindings"] = outgoing.bindings(bindings)

    def show(self, readout: Readout) -> None:
        # Cameras that nobody reads are not drawn.
        self._feeds.view = self._view if self._server.is_watched else None
        now, sensed = time.monotonic(), self._feeds.latest()
        if now >= self._state_due:
            self._state_due = now + _STATE_INTERVAL
            notes = [note for ends, note in self._notes if ends > now]
            self._texts["state"] = outgoing.state(readout, self._instruction, notes)
            # It always changes, so the page can tell a paused world from a stalled link.
            self._texts["pulse"] = outgoing.text("pulse", at=round(now, 2))
        if sensed.has_arrived:
            self._take_in(sensed, now)
        else:  # nobody watches, or the robot has changed
            self._frames = {}
            self._texts.pop("lidar", None)
        self._server.publish({**self._texts, **{f.stream: f for f in self._frames.values()}})

    def say(self, message: str) -> None:
        self._notes.append((time.monotonic() + _NOTE_SECONDS, message))
        print(message, flush=True)

    def close(self) -> None:
        self._feeds.close()
        self._server.close()
        sys.setswitchinterval(self._switch_interval)

    def _take_in(self, sensed: SensorData, now: float) -> None:
        if sensed.lidar is not None and now >= self._lidar_due:
            self._lidar_due = now + _LIDAR_INTERVAL
            self._texts["lidar"] = outgoing.lidar(sensed.lidar)
        self._texts["cameras"] = outgoing.cameras(sensed.pictures)
        known = self._frames
        self._frames = {
            name: known[name] if name in known and known[name].picture is new else Frame(name, new)
            for name, new in sensed.pictures.items()
        }

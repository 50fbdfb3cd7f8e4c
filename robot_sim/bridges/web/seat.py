"""Which tab drives, and whether what it last said still counts."""

import math
import threading
import time
from collections import deque
from dataclasses import dataclass, field, replace

from robot_sim.bridges.web.incoming import Input
from robot_sim.teleop.key_controls import Keys
from robot_sim.teleop.pad_controls import Pad
from robot_sim.teleop.request import Click

SILENCE = 0.3
"""Seconds without a word from the driver after which the robot is stopped."""
_RESERVED = 2.0  # s for which a driver who lost the connection may come back
_MAX_WAITING = _MAX_NAMES = 64


@dataclass
class Reading:
    """What the driver has done since the last reading."""

    keys: Keys = field(default_factory=Keys)
    pad: Pad | None = None
    buttons: list[str] = field(default_factory=list)
    click: Click | None = None
    was_away: bool = False
    """Whether there was any time at which nobody was at the controls."""
    ignored: list[Input] = field(default_factory=list)
    """Keys, buttons and clicks that came too late to count."""


@dataclass(eq=False)
class Visitor:
    """One connection of a tab. The tab keeps its name when it connects again."""

    name: str
    left_at: float = math.inf


class Seat:
    """The server's thread writes to it, and the session's reads.

    A link that has stalled delivers old input when it recovers. So each stall, and each change of
    driver, begins a new epoch, and only input that names the present epoch counts.
    """

    def __init__(self) -> None:
        self.driver: Visitor | None = None
        self.epoch = 0
        self._lock = threading.Lock()
        self._reading, self._heard_at, self._is_live = Reading(), -math.inf, False
        self._names: deque[str] = deque(maxlen=_MAX_NAMES)

    def arrive(self, visitor: Visitor) -> None:
        """A new tab may be the driver's, reloaded. A watcher that reconnects stays a watcher."""
        driver, is_new = self.driver, visitor.name not in self._names
        self._names.append(visitor.name)
        if driver is None or driver.name == visitor.name or (is_new and driver.left_at < math.inf):
            self.take(visitor)

    def take(self, visitor: Visitor) -> None:
        with self._lock:
            self._let_go()
            # A driver who reconnects may keep holding keys. Any other tab must let go first.
            is_same_tab = self.driver is not None and self.driver.name == visitor.name
            self._reading.keys.lost_focus |= not is_same_tab
            self.driver, self._heard_at = visitor, time.monotonic()
            self.epoch += 1

    def leave(self, visitor: Visitor) -> None:
        with self._lock:
            visitor.left_at = time.monotonic()
            if visitor is self.driver:
                self._let_go()

    def receive(self, visitor: Visitor, message: Input) -> None:
        now = time.monotonic()
        if message.is_active and self.driver and now - self.driver.left_at > _RESERVED:
            self.take(visitor)
        if visitor is not self.driver:
            return
        with self._lock:
            self.epoch += now - self._heard_at > SILENCE
            self._heard_at = now
            self._reading.keys.lost_focus |= message.lost_focus
            if message.is_active and message.epoch == self.epoch:
                self._note(message)
            else:
                self._let_go()
                if message.pressed or message.buttons or message.click:
                    self._reading.ignored = [*self._reading.ignored, message][-_MAX_WAITING:]

    def read(self) -> Reading:
        with self._lock:
            if not self._is_live or time.monotonic() - self._heard_at > SILENCE:
                self._let_go()
            reading = self._reading
            self._reading = Reading(Keys(held=reading.keys.held), reading.pad)
            return reading

    def _note(self, message: Input) -> None:
        reading, keys = self._reading, self._reading.keys
        self._is_live = True
        keys.held = set(message.held)
        keys.pressed = [*keys.pressed, *message.pressed][:_MAX_WAITING]
        reading.buttons = [*reading.buttons, *message.buttons][:_MAX_WAITING]
        reading.pad = message.pad.as_pad() if message.pad else None
        reading.click = message.click.as_click() if message.click else reading.click

    def _let_go(self) -> None:
        """Release all that is held."""
        reading, self._is_live = self._reading, False
        reading.keys.held, reading.was_away = set(), True
        if pad := reading.pad:
            centred = dict.fromkeys(pad.sticks, (0.0, 0.0))
            reading.pad = replace(pad, sticks=centred, buttons=dict.fromkeys(pad.buttons, 0.0))

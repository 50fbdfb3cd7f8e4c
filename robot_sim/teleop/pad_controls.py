"""Turning a gamepad's sticks and buttons into requests."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from robot_sim.teleop.bindings import HEAD_MODE, Bindings, PadAction
from robot_sim.teleop.request import Action, Request

STICKS = {"left": "left stick", "right": "right stick", "dpad": "D-pad"}

_DEAD_ZONE = 0.2  # worn sticks rest this far from the centre
_TRIGGER_DEAD_ZONE = 0.1
_PRESSED = 0.5
_SLOWEST = 0.25  # with the left trigger pulled all the way
_SPEEDS = (("medium", 1.0), ("fast", 1.5), ("slow", 0.5))


@dataclass(frozen=True)
class Pad:
    """A gamepad at one instant, in the names of an Xbox pad."""

    name: str
    sticks: Mapping[str, tuple[float, float]]
    """Those of `STICKS` that it has: rightwards and upwards, from -1 to 1."""
    buttons: Mapping[str, float]
    """From 0 to 1, triggers included."""


class PadControls:
    def __init__(self, bindings: Bindings) -> None:
        self._speed = 0
        self._role = 0
        self._down: set[str] = set()
        self._spent: set[str] = set()
        self.pad_name: str | None = None
        self.rebind(bindings)

    def rebind(self, bindings: Bindings) -> None:
        self._layers = bindings.pad_layers
        self._role_button = next(
            each.button.title()
            for layer in self._layers
            for each in layer.actions
            if each.action is Action.NEXT_STICK
        )
        self._latched: set[str] = set()
        self._pending: dict[PadAction, float] = {}

    def read(self, pad: Pad | None, now: float) -> Request:
        """`pad` is None while none is plugged in, and `now` is in seconds."""
        request = Request()
        if (pad and pad.name) != self.pad_name:
            self._change_pad(pad, request)
        if pad is None:
            return request
        values = self._values(pad)
        down = {name for name, value in pad.buttons.items() if value > _PRESSED}
        scale = _SPEEDS[self._speed][1] * (1 - (1 - _SLOWEST) * values["lt"])
        # Letting go of RT before A must not close the gripper.
        self._spent &= down
        hidden = set(self._spent)
        for layer in self._layers:
            if not (down | self._latched).issuperset(layer.modifiers):
                continue
            used = set(layer.modifiers)
            for binding in layer.actions:
                used.add(binding.button)
                if binding.button in down - self._down - hidden:
                    self._pending[binding] = now + binding.hold_seconds
                    self._spent.add(binding.button)
            for axis, positive, negative, speed in layer.axes:
                ends = {name: sign for name, sign in ((positive, 1), (negative, -1)) if name}
                used.update(ends)
                if amount := sum(values[n] * sign for n, sign in ends.items() if n not in hidden):
                    request.velocities[axis] = amount * speed * scale
            # A stick that a layer borrows is borrowed whole.
            hidden |= used | {f"{name[:-1]}y" for name in used if name.endswith("_x")}
        self._down = down
        for binding, due in list(self._pending.items()):
            if binding.button not in down or now >= due:
                del self._pending[binding]
                if binding.button in down:
                    self._act(binding.action, pad, request)
        return request

    def _change_pad(self, pad: Pad | None, request: Request) -> None:
        self.pad_name = None if pad is None else pad.name
        self._role, self._pending = 0, {}
        if pad is None:
            request.actions.append(Action.STOP)
            request.messages.append("The gamepad was unplugged.")
            return
        request.messages.append(f"Gamepad: {pad.name}.")
        self._down = {name for name, value in pad.buttons.items() if value > _PRESSED}
        if len(_roles(pad)) > 1:
            request.messages.append(f"{self._describe_role(pad)} {self._role_button} changes that.")

    def _values(self, pad: Pad) -> dict[str, float]:
        sticks = dict(pad.sticks)
        if roles := _roles(pad):
            stand_in = sticks.pop(_stand_in(pad))
            sticks[roles[self._role % len(roles)]] = stand_in
        values = dict(pad.buttons)
        values["lt"] = max(values["lt"] - _TRIGGER_DEAD_ZONE, 0) / (1 - _TRIGGER_DEAD_ZONE)
        for name in STICKS:
            x, y = sticks.get(name, (0.0, 0.0))
            if name == "left" and values["rt"] > _PRESSED:
                x, y = (x, 0.0) if abs(x) > abs(y) else (0.0, y)
            values[f"{name}_x"], values[f"{name}_y"] = _past_dead_zone(x, y)
        return values

    def _act(self, action: Action, pad: Pad, request: Request) -> None:
        if action is Action.NEXT_SPEED:
            self._speed = (self._speed + 1) % len(_SPEEDS)
            request.messages.append(f"Gamepad speed: {_SPEEDS[self._speed][0]}.")
        elif action is Action.TOGGLE_HEAD:
            self._latched ^= {HEAD_MODE}
            request.messages.append(f"The D-pad moves the {'head' if self._latched else 'wrist'}.")
        elif action is not Action.NEXT_STICK:
            request.actions.append(action)
        elif len(_roles(pad)) > 1:
            self._role += 1
            request.messages.append(self._describe_role(pad))

    def _describe_role(self, pad: Pad) -> str:
        roles = _roles(pad)
        return f"The {STICKS[_stand_in(pad)]} acts as the {STICKS[roles[self._role % len(roles)]]}."


def _stand_in(pad: Pad) -> str:
    return next(name for name in STICKS if name in pad.sticks)


def _roles(pad: Pad) -> list[str]:
    """Return what the pad's first stick takes turns to be: itself, and each that the pad lacks."""
    if not pad.sticks:
        return []
    return [name for name in STICKS if name == _stand_in(pad) or name not in pad.sticks]


def _past_dead_zone(x: float, y: float) -> tuple[float, float]:
    """Keep the direction, and let the size grow from 0 at the dead zone's rim to 1."""
    size = math.hypot(x, y)
    if size <= _DEAD_ZONE:
        return 0.0, 0.0
    scale = (min(size, 1) - _DEAD_ZONE) / (1 - _DEAD_ZONE) / size
    return x * scale, y * scale

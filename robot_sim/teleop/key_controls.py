"""Turning keys into requests."""

from dataclasses import dataclass, field

from robot_sim.errors import InvalidValueError
from robot_sim.robots.stretch.led_ring import LedRingAnimation
from robot_sim.teleop.bindings import Bindings
from robot_sim.teleop.request import Action, Light, Request

_SPEED_STEP, _FASTEST = 0.1, 0.3  # m/s
_COLORS = {
    "red": (1.0, 0.0, 0.0),
    "orange": (1.0, 0.5, 0.0),
    "yellow": (1.0, 0.9, 0.0),
    "green": (0.0, 1.0, 0.0),
    "blue": (0.0, 0.3, 1.0),
    "white": (1.0, 1.0, 1.0),
}


@dataclass
class Keys:
    """A keyboard since it was last read.

    A key is named by its lower-case character, or is "space", "tab", "enter", "backspace" or
    "escape".
    """

    held: set[str] = field(default_factory=set)
    pressed: list[str] = field(default_factory=list)
    """In order, and without auto-repeats where the device can tell."""
    lost_focus: bool = False
    closed: bool = False


class KeyControls:
    def __init__(self, bindings: Bindings) -> None:
        self._typed: str | None = None
        self._spent: set[str] = set()
        self.is_on = True
        self.held: set[str] = set()
        self.rebind(bindings)

    def rebind(self, bindings: Bindings) -> None:
        self._spent |= self.held
        self._pairs = bindings.key_pairs
        self._actions = {binding.key: binding.action for binding in bindings.key_actions}
        self.base_speed = next((pair.speed for pair in self._pairs if pair.axis == "forward"), 0.0)
        """Zero for a robot without a base, whose driver has speeds of its own."""

    @property
    def prompt(self) -> str | None:
        """The line that is being typed, if one is."""
        if self._typed is None:
            return None
        return f"LED ring (such as 'blue pulse', '1 0.5 0' or 'off'): {self._typed}_"

    def read(self, keys: Keys) -> Request:
        request = Request()
        # A tap that began and ended since the last reading still moves, for one tick.
        down = keys.held | set(keys.pressed)
        for key in keys.pressed:
            if self._typed is not None:
                self._type(self._typed, key, request)
                self._spent |= down
            elif key in self._actions and (self.is_on or self._actions[key] is Action.INPUT_ON):
                self._act(self._actions[key], request)
        if keys.closed:
            request.actions.append(Action.KEYS_CLOSED)
        if keys.lost_focus:
            request.actions.append(Action.STOP)
        # A key that was down while it meant something else must come up before it drives.
        self._spent &= down
        if not self.is_on or self._typed is not None:
            self._spent |= down
        self.held = down - self._spent
        for axis, positive, negative, speed, _ in self._pairs:
            if direction := (positive in self.held) - (negative in self.held):
                is_travel = axis in ("forward", "left")
                request.velocities[axis] = direction * (self.base_speed if is_travel else speed)
        return request

    def _act(self, action: Action, request: Request) -> None:
        match action:
            case Action.INPUT_ON:
                self.is_on = True
                request.messages.append("Keys are on.")
            case Action.INPUT_OFF:
                self.is_on = False
                request.actions.append(Action.STOP)
                request.messages.append("Keys are off until Ctrl+).")
            case Action.FASTER | Action.SLOWER if self.base_speed:
                speed = self.base_speed + (_SPEED_STEP if action is Action.FASTER else -_SPEED_STEP)
                self.base_speed = min(max(round(speed, 3), _SPEED_STEP), _FASTEST)
                request.messages.append(f"Base speed: {self.base_speed:g} m/s.")
            case Action.LED_PROMPT:
                self._typed = ""
            case _:
                request.actions.append(action)

    def _type(self, line: str, key: str, request: Request) -> None:
        if key in ("enter", "escape"):
            self._typed = None
            if key == "enter":
                try:
                    request.actions.append(_parse_light(line))
                except InvalidValueError as error:
                    request.messages.append(str(error))
        elif key == "backspace":
            self._typed = line[:-1]
        elif key != "tab":
            self._typed = line + (" " if key == "space" else key)


def _parse_light(line: str) -> Light:
    """Read a colour, an animation or both. An empty line is the default light."""
    words, animation = line.replace(",", " ").split(), LedRingAnimation("solid")
    animations = [each.value for each in LedRingAnimation]
    if words and words[-1] in animations:
        animation = LedRingAnimation(words.pop())
    if not words:
        return Light(None, animation)
    try:
        color = _COLORS.get(" ".join(words)) or tuple(map(float, words))
    except ValueError:
        color = ()
    if len(color) != 3 or not all(0 <= part <= 1 for part in color):
        raise InvalidValueError(
            f"No light {line!r}. Give R G B from 0 to 1 or one of {', '.join(_COLORS)}; "
            f"then, if you like, one of {', '.join(animations)}."
        )
    return Light(color, animation)

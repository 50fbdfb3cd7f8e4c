"""Working out from a terminal's bytes which keys are down.

Terminals with kitty's keyboard protocol report releases. On the others, a key counts as held for
as long as it keeps repeating.
"""

import re

from robot_sim.teleop.devices.keyboard import key_name
from robot_sim.teleop.key_controls import Keys

# Report the focus; report presses, repeats and releases of all keys. Others ignore the request.
ENABLE = b"\x1b[?1004h\x1b[>11u"
DISABLE = b"\x1b[<u\x1b[?1004l"

_REPEAT_GAP = 0.2  # s: longer than between two repeats, and short enough for a tap to be a nudge
_SILENCE = 1.0  # s: longer than before a first repeat. The link has stalled, or lost a release
_TOKEN = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\x1b[^\[O\x1b]|.", re.DOTALL)
_UNFINISHED = re.compile(rb"\x1b(\[[0-?]*[ -/]*|O)?\Z")
_KITTY = re.compile(rb"\x1b\[(\d{1,9})[\d:]*(?:;(\d{0,9})(?::(\d))?)?[\d;:]*u")
_NAMES = {8: "backspace", 9: "tab", 10: "enter", 13: "enter", 27: "escape", 127: "backspace"}
_SHIFT, _CTRL, _LOCKS = 1, 4, 64 | 128
_PRESS, _RELEASE = 1, 3


class KeyDecoder:
    def __init__(self) -> None:
        self._unfinished = b""
        self._heard_at = 0.0
        self._repeating: dict[str, float] = {}
        self._reported: dict[int, str] = {}
        self.was_interrupted = False
        """Whether the last bytes held a Ctrl-C, which kitty's protocol turns into a plain key."""

    def decode(self, data: bytes, now: float) -> Keys:
        """Take the bytes, if any, that have come by `now` seconds."""
        keys, self.was_interrupted = Keys(), False
        if data:
            self._heard_at = now
        elif self._unfinished and now - self._heard_at > _REPEAT_GAP:
            if self._unfinished == b"\x1b":
                keys.pressed.append("escape")
            self._unfinished = b""
        data = self._unfinished + data
        unfinished = _UNFINISHED.search(data)
        end = unfinished.start() if unfinished else len(data)
        self._unfinished = data[end:]
        self._repeating = {k: at for k, at in self._repeating.items() if now - at < _REPEAT_GAP}
        if now - self._heard_at > _SILENCE:
            self._reported.clear()
        for token in _TOKEN.findall(data[:end]):
            if token == b"\x1b[O":
                keys.lost_focus = True
                self._repeating, self._reported = {}, {}
            elif event := _KITTY.fullmatch(token):
                self._report(int(event[1]), int(event[2] or 1) - 1, int(event[3] or _PRESS), keys)
            elif len(token) == 1 and (name := _name(token[0] or ord("@"), 0)):  # Ctrl+@ is NUL
                keys.pressed.append(name)
                self._repeating = {name: now}  # only the newest key repeats
        keys.held = {*self._repeating, *self._reported.values()}
        return keys

    def _report(self, code: int, modifiers: int, kind: int, keys: Keys) -> None:
        modifiers &= ~_LOCKS
        if kind == _RELEASE:
            self._reported.pop(code, None)
        elif code == ord("c") and modifiers == _CTRL:
            self.was_interrupted = kind == _PRESS
        elif name := _name(code, modifiers):
            self._reported[code] = name
            if kind == _PRESS:
                keys.pressed.append(name)


def _name(code: int, modifiers: int) -> str | None:
    if code in _NAMES:
        return _NAMES[code]
    if not 32 <= code < 127 or modifiers & ~(_SHIFT | _CTRL):
        return None
    return key_name(chr(code), shift=bool(modifiers & _SHIFT), ctrl=bool(modifiers & _CTRL))

"""Which key or button does what. Speeds are in m/s or rad/s."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from robot_sim.teleop.request import CHOSEN, Action

HEAD_MODE = "head"
"""A modifier that `Action.TOGGLE_HEAD` holds down and lets go."""


class KeyPair(NamedTuple):
    axis: str
    positive: str
    negative: str
    speed: float
    label: str


class KeyAction(NamedTuple):
    key: str
    action: Action
    label: str


class PadAxis(NamedTuple):
    """A stick's axis or a pair of buttons. Sticks are positive to the right and upwards."""

    axis: str
    positive: str | None
    negative: str | None
    speed: float


class PadAction(NamedTuple):
    button: str
    action: Action
    hold_seconds: float = 0.0


@dataclass(frozen=True)
class PadLayer:
    """Bindings that apply while all of `modifiers` are held, and hide those of later layers."""

    modifiers: tuple[str, ...]
    axes: tuple[PadAxis, ...] = ()
    actions: tuple[PadAction, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Bindings:
    key_pairs: tuple[KeyPair, ...] = ()
    key_actions: tuple[KeyAction, ...] = ()
    pad_layers: tuple[PadLayer, ...]
    pad_help: Mapping[str, str]

    def key_help(self) -> list[tuple[tuple[str, ...], str]]:
        """Return each binding's keys and what they do."""
        pairs = [((pair.positive, pair.negative), pair.label) for pair in self.key_pairs]
        actions: dict[str, tuple[str, ...]] = {}
        for key, _, label in self.key_actions:
            actions[label] = (*actions.get(label, ()), key)
        return [*pairs, *((keys, label) for label, keys in actions.items())]

    def __add__(self, other: "Bindings") -> "Bindings":
        layers = sorted(self.pad_layers + other.pad_layers, key=lambda each: -len(each.modifiers))
        return Bindings(
            key_pairs=self.key_pairs + other.key_pairs,
            key_actions=self.key_actions + other.key_actions,
            pad_layers=tuple(layers),
            pad_help={**self.pad_help, **other.pad_help},
        )


def control(action: Action, key: str, buttons: tuple[str, ...], label: str) -> Bindings:
    """Bind an action to a key, and to the last of `buttons` while the others are held."""
    *held, button = buttons
    return Bindings(
        key_actions=(KeyAction(key, action, label),),
        pad_layers=(PadLayer(tuple(held), actions=(PadAction(button, action),)),),
        pad_help={" + ".join([*map(str.upper, held), button.title()]): label},
    )


_SWITCHES = (
    KeyAction("@", Action.FASTER, "faster, slower"),
    KeyAction("!", Action.SLOWER, "faster, slower"),
    KeyAction(")", Action.INPUT_ON, "keys on, off"),
    KeyAction("(", Action.INPUT_OFF, "keys on, off"),
)

_QUIT_WITH_Q = KeyAction("q", Action.QUIT, "quit")

STRETCH4 = Bindings(
    key_pairs=(
        KeyPair("forward", "w", "s", 0.2, "forward, back"),
        KeyPair("left", "a", "d", 0.2, "left, right"),
        KeyPair("turn", "q", "e", 0.8, "turn left, right"),
        KeyPair("lift", "u", "j", 0.1, "lift up, down"),
        KeyPair("arm", "k", "h", 0.08, "arm out, in"),
        KeyPair("wrist_yaw", "p", "o", 0.3, "yaw left, right"),
        KeyPair("wrist_pitch", "c", "v", 0.3, "pitch down, up"),
        KeyPair("wrist_roll", "t", "y", 0.3, "roll right, left"),
        KeyPair("gripper", "n", "m", 0.2, "open, close"),
    ),
    key_actions=(
        KeyAction("f", Action.TOGGLE_FLYING, "fly the gripper"),
        KeyAction("z", Action.STOW, "stow, home"),
        KeyAction("x", Action.HOME, "stow, home"),
        *_SWITCHES,
        KeyAction("i", Action.LED_PROMPT, "LED ring"),
        KeyAction("l", Action.PRINT_STATUS, "print status"),
        KeyAction("space", Action.STOP, "stop"),
        KeyAction(".", Action.QUIT, "quit"),
    ),
    pad_layers=(
        PadLayer(("lb", "rb"), axes=(PadAxis("turn", None, "right_x", 0.8),)),
        PadLayer(
            ("rt",),
            axes=(PadAxis("wrist_roll", "rb", "lb", 0.6),),
            actions=(PadAction("a", Action.NEXT_SPEED), PadAction("b", Action.NEXT_SENSITIVITY)),
        ),
        PadLayer(
            (),
            axes=(
                PadAxis("forward", "left_y", None, 0.2),
                PadAxis("left", None, "left_x", 0.2),
                PadAxis("turn", "lb", "rb", 0.8),
                PadAxis("lift", "dpad_y", None, 0.15),
                PadAxis("arm", "dpad_x", None, 0.12),
                PadAxis("wrist_yaw", None, "right_x", 0.6),
                PadAxis("wrist_pitch", None, "right_y", 0.6),
                PadAxis("gripper", "b", "a", 0.5),
            ),
            actions=(
                PadAction("y", Action.TOGGLE_FLYING),
                PadAction("x", Action.NEXT_STICK),
                PadAction("back", Action.STOW, hold_seconds=3.0),
                PadAction("start", Action.SWAP_HANDS, hold_seconds=3.0),
            ),
        ),
    ),
    pad_help={
        "Left stick": "drive",
        "LB, RB": "turn",
        "D-pad": "lift, arm",
        "Right stick": "yaw, pitch",
        "B, A": "open, close",
        "Y": "fly the gripper",
        "LT": "slowly",
        "RT + LB, RB": "roll",
        "RT + left stick": "along one axis",
        "LB + RB + right stick": "turn",
        "RT + A": "next speed",
        "RT + B": "contact sensitivity",
        "Back, 3 s": "stow",
        "Start, 3 s": "swap hands",
    },
)

STRETCH3 = Bindings(
    key_pairs=(
        KeyPair("forward", "w", "s", 0.2, "forward, back"),
        KeyPair("turn", "a", "d", 0.6, "turn left, right"),
        KeyPair("lift", "i", "k", 0.1, "lift up, down"),
        KeyPair("arm", "l", "j", 0.08, "arm out, in"),
        KeyPair("wrist_yaw", "o", "p", 0.4, "yaw left, right"),
        KeyPair("wrist_pitch", "c", "v", 0.4, "pitch up, down"),
        KeyPair("wrist_roll", "e", "r", 0.4, "roll"),
        KeyPair("gripper", "n", "m", 0.3, "open, close"),
        KeyPair("head_tilt", "t", "g", 0.5, "look up, down"),
        KeyPair("head_pan", "f", "h", 0.5, "look left, right"),
    ),
    key_actions=(
        KeyAction("y", Action.STOW, "stow, home"),
        KeyAction("x", Action.HOME, "stow, home"),
        *_SWITCHES,
        KeyAction("z", Action.PRINT_STATUS, "print status"),
        KeyAction("space", Action.STOP, "stop"),
        KeyAction(".", Action.QUIT, "quit"),
        _QUIT_WITH_Q,
    ),
    pad_layers=(
        PadLayer(("rt",), actions=(PadAction("a", Action.NEXT_SPEED),)),
        PadLayer(
            (HEAD_MODE,),
            axes=(
                PadAxis("head_tilt", "dpad_y", None, 0.6),
                PadAxis("head_pan", None, "dpad_x", 0.6),
            ),
        ),
        PadLayer(
            (),
            axes=(
                PadAxis("forward", "left_y", None, 0.2),
                PadAxis("turn", None, "left_x", 0.6),
                PadAxis("lift", "right_y", None, 0.15),
                PadAxis("arm", "right_x", None, 0.12),
                PadAxis("wrist_yaw", "lb", "rb", 0.6),
                PadAxis("wrist_pitch", "dpad_y", None, 0.6),
                PadAxis("wrist_roll", "dpad_x", None, 0.6),
                PadAxis("gripper", "b", "a", 0.5),
            ),
            actions=(
                PadAction("x", Action.TOGGLE_HEAD),
                PadAction("y", Action.STOW),
                PadAction("back", Action.NEXT_STICK),
            ),
        ),
    ),
    pad_help={
        "Left stick": "drive, turn",
        "Right stick": "lift, arm",
        "LB, RB": "yaw",
        "D-pad": "pitch, roll",
        "X": "D-pad to the head",
        "B, A": "open, close",
        "Y": "stow",
        "LT": "slowly",
        "RT + A": "next speed",
    },
)


_JOINT_BY_JOINT = Bindings(
    key_pairs=(KeyPair(CHOSEN, "d", "a", 1.0, "forward, back"),),
    key_actions=(
        KeyAction("w", Action.PREVIOUS_JOINT, "choose a joint"),
        KeyAction("s", Action.NEXT_JOINT, "choose a joint"),
    ),
    pad_layers=(
        PadLayer(
            (),
            axes=(PadAxis(CHOSEN, "left_x", None, 1.0),),
            actions=(PadAction("lb", Action.PREVIOUS_JOINT), PadAction("rb", Action.NEXT_JOINT)),
        ),
    ),
    pad_help={"Left stick": "forward, back", "LB, RB": "choose a joint"},
)

_FLYING = Bindings(
    key_pairs=(
        KeyPair("x", "w", "s", 1.0, "forward, back"),
        KeyPair("y", "a", "d", 1.0, "left, right"),
        KeyPair("z", "u", "j", 1.0, "up, down"),
        KeyPair("yaw", "p", "o", 1.0, "yaw left, right"),
        KeyPair("pitch", "c", "v", 1.0, "pitch down, up"),
        KeyPair("roll", "t", "y", 1.0, "roll right, left"),
    ),
    pad_layers=(
        PadLayer(
            (),
            axes=(
                PadAxis("x", "left_y", None, 1.0),
                PadAxis("y", None, "left_x", 1.0),
                PadAxis("z", "dpad_y", None, 1.0),
                PadAxis("yaw", None, "right_x", 1.0),
                PadAxis("pitch", None, "right_y", 1.0),
                PadAxis("roll", "rb", "lb", 1.0),
            ),
        ),
    ),
    pad_help={
        "Left stick": "move level",
        "D-pad": "up, down",
        "Right stick": "yaw, pitch",
        "LB, RB": "roll",
    },
)

_GRIPPER = Bindings(
    key_pairs=(KeyPair("gripper", "n", "m", 1.0, "open, close"),),
    pad_layers=(PadLayer((), axes=(PadAxis("gripper", "b", "a", 1.0),)),),
    pad_help={"B, A": "open, close"},
)

_HOME = Bindings(
    key_actions=(KeyAction("x", Action.HOME, "home"),),
    pad_layers=(PadLayer((), actions=(PadAction("back", Action.HOME, hold_seconds=3.0),)),),
    pad_help={"Back, 3 s": "home"},
)

_ANY_ROBOT = Bindings(
    key_actions=(
        *_SWITCHES,
        KeyAction("l", Action.PRINT_STATUS, "print status"),
        KeyAction("space", Action.STOP, "stop"),
        KeyAction(".", Action.QUIT, "quit"),
    ),
    pad_layers=(
        PadLayer(("rt",), actions=(PadAction("a", Action.NEXT_SPEED),)),
        PadLayer((), actions=(PadAction("x", Action.NEXT_STICK),)),
    ),
    pad_help={"LT": "slowly", "RT + A": "next speed"},
)

SWITCH_ROBOT = control(Action.NEXT_ROBOT, "tab", ("lt", "start"), "next robot")


def without_quitting_on_q(bindings: Bindings) -> Bindings:
    """Unbind Q from quitting. It turns a Stretch 4, so pressing it by habit would lose work."""
    return replace(
        bindings, key_actions=tuple(a for a in bindings.key_actions if a != _QUIT_WITH_Q)
    )


def bindings_for(robot: Mapping[str, Any], *, is_flying: bool = False) -> Bindings:
    """Return the bindings for a robot's description. Those of Stretch are Hello Robot's."""
    if robot["tool"]:
        return {"stretch4": STRETCH4, "stretch3": STRETCH3}[robot["kind"]]
    bindings = _FLYING if is_flying else _JOINT_BY_JOINT
    if robot["gripper"]:
        bindings += _GRIPPER
    if robot["end_effector"]:
        other_mode = "joint by joint" if is_flying else "fly the gripper"
        bindings += control(Action.TOGGLE_FLYING, "f", ("y",), other_mode)
    if "home" in robot["poses"]:
        bindings += _HOME
    return bindings + _ANY_ROBOT

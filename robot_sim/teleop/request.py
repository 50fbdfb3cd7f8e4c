"""What a person asks of the robot, whichever device it came from."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal

from robot_sim.robots.stretch.led_ring import LedRingAnimation

BASE_AXES = ("forward", "left", "turn")
"""In m/s and rad/s. Every other axis is a joint, under its own name."""

CHOSEN = "chosen"
"""The axis of whichever joint is chosen, from -1 to 1."""

FLIGHT_AXES = ("x", "y", "z", "roll", "pitch", "yaw")
"""Of an arm's end effector, from -1 to 1: along and about the base's ahead, its left, and up."""

Velocities = dict[str, float]
"""By axis. One that is left out stands still."""


class Action(Enum):
    STOP = auto()
    HOME = auto()
    STOW = auto()
    TOGGLE_FLYING = auto()
    SWAP_HANDS = auto()
    NEXT_SENSITIVITY = auto()
    NEXT_JOINT = auto()
    PREVIOUS_JOINT = auto()
    PRINT_STATUS = auto()
    NEXT_ROBOT = auto()
    QUIT = auto()
    KEYS_CLOSED = auto()
    """The window was closed, or the terminal has hung up."""
    START_EPISODE = auto()
    KEEP_EPISODE = auto()
    DISCARD_EPISODE = auto()
    RESET_SCENE = auto()
    # These change how a device is read, and never reach the robot.
    INPUT_ON = auto()
    INPUT_OFF = auto()
    FASTER = auto()
    SLOWER = auto()
    NEXT_SPEED = auto()
    NEXT_STICK = auto()
    TOGGLE_HEAD = auto()
    LED_PROMPT = auto()


@dataclass(frozen=True)
class Light:
    """A setting of the LED ring."""

    color: tuple[float, ...] | None
    animation: LedRingAnimation


Purpose = Literal["drive", "reach"]


@dataclass(frozen=True)
class Click:
    """A point in a camera's upright picture, in shares of its size from the top left corner."""

    purpose: Purpose
    camera: str
    across: float
    down: float


@dataclass
class Request:
    """The result of reading one device once."""

    velocities: Velocities = field(default_factory=dict)
    actions: list[Action | Light] = field(default_factory=list)
    messages: list[str] = field(default_factory=list)
    """For the person to read."""
    click: Click | None = None
    was_away: bool = False
    """Whether the person has been out of touch at any time since the last reading."""

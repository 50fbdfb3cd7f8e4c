"""What is shown to the person driving, and its wording."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from robot_sim.robots.stretch.status import BaseStatus
from robot_sim.teleop.bindings import Bindings
from robot_sim.teleop.request import Purpose

LIDAR_RANGE = 10.0
"""In metres. A ray that reads this has hit nothing."""

_SHORT_NAMES = {"gripper": "grip", "head_pan": "pan", "head_tilt": "tilt"}
_SIDES = ("left", "right")
_WORD = re.compile(r"(?i:left|right)|[A-Z]+(?![a-z])|[A-Z]?(?:(?!left|right)[^\W\dA-Z_])+|\d+")


class Gauge(NamedTuple):
    """One joint."""

    name: str
    position: float
    unit: str
    ends: tuple[float, float]
    is_moving: bool
    is_blocked: bool = False
    is_chosen: bool = False

    @property
    def share(self) -> float:
        """Where it is between its ends, or else within a turn, from 0 to 1."""
        low, high = self.ends
        if math.isfinite(high - low) and high > low:
            return min(max((self.position - low) / (high - low), 0), 1)
        return (self.position / math.tau + 0.5) % 1


@dataclass(frozen=True, kw_only=True)
class RobotState:
    """How a robot is at one instant."""

    title: str
    time: float
    mode: str
    gauges: Sequence[Gauge]
    base: BaseStatus | None = None
    alerts: Sequence[str] = ()
    """The reasons why it may not be doing as it is told."""
    news: Sequence[str] = ()
    """Why moves have just ended short."""


@dataclass(frozen=True, kw_only=True)
class Readout:
    robot: RobotState
    name: str | None
    """The robot's, if there are others to switch to."""
    bindings: Bindings
    base_speed: float
    """That of the keys, in m/s."""
    held_keys: frozenset[str]
    keys_are_on: bool
    pad_name: str | None
    prompt: str | None
    is_recording: bool = False
    instruction: str | None = None
    """What a task asks for."""
    episodes: int | None = None
    """How many the dataset has, if one is being recorded."""
    purposes: Sequence[Purpose] = ()
    """What a click in a picture can make this robot do."""
    click_move: str | None = None
    """What it is doing after such a click."""

    def base_rows(self) -> list[tuple[str, str]]:
        """Return labels and values for the pose and the speed of a mobile base."""
        if (base := self.robot.base) is None:
            return []
        pose = f"x {fixed(base.x)} m    y {fixed(base.y)} m    {math.degrees(base.theta):z.0f}°"
        speed = f"{fixed(math.hypot(base.x_vel, base.y_vel))} of {self.base_speed:.2f} m/s"
        return [("base", pose), ("speed", speed)]


def fixed(value: float, digits: int = 2) -> str:
    """Format a number so that noise around zero does not make its sign flicker."""
    return f"{value:z.{digits}f}"


def short_name(name: str, fits: Callable[[str], bool]) -> str:
    """Return a joint's name, with its longest words cut until it fits. Sides and numbers stay."""
    if fits(text := name.replace("_", " ")):
        return text
    words = [word for word in _WORD.findall(name) if word.lower() != "joint"]
    loose = [i for i, word in enumerate(words) if word.lower() not in _SIDES and word.isalpha()]
    while loose and not fits(" ".join(words)):
        longest = max(loose, key=lambda index: len(words[index]))
        if len(words[longest]) > 1:
            words[longest] = words[longest][:-1]
        else:
            words[loose.pop(0)] = ""
    return " ".join(filter(None, words))


def status_line(robot: RobotState) -> str:
    """Return the pose and the joints, briefly; or the chosen joint alone."""
    if chosen := next((gauge for gauge in robot.gauges if gauge.is_chosen), None):
        return f"{chosen.name} {fixed(chosen.position, 3)} {chosen.unit}"
    names = (_SHORT_NAMES.get(g.name, g.name.removeprefix("wrist_")) for g in robot.gauges)
    parts = [f"{n} {fixed(g.position)}" for n, g in zip(names, robot.gauges, strict=True)]
    if base := robot.base:
        parts.insert(0, f"{fixed(base.x)} {fixed(base.y)} {fixed(math.degrees(base.theta), 0)}°")
    return " ".join(parts)


def status_report(robot: RobotState) -> str:
    parts = [f"{each.name} {fixed(each.position, 3)} {each.unit}".strip() for each in robot.gauges]
    if base := robot.base:
        pose = f"x {fixed(base.x, 3)} m, y {fixed(base.y, 3)} m, theta {fixed(base.theta, 3)} rad"
        parts.insert(0, pose)
    return f"At {robot.time:.2f} s: {', '.join(parts)}"


def key_map(bindings: Bindings) -> str:
    return _columns((" ".join(keys).upper(), label) for keys, label in bindings.key_help())


def pad_map(bindings: Bindings) -> str:
    return _columns(bindings.pad_help.items())


def _columns(rows: Iterable[tuple[str, str]]) -> str:
    listed = list(rows)
    half = math.ceil(len(listed) / 2)
    left, right = (
        [f"{control:>{max(len(c) for c, _ in part) + 2}}  {label:<18}" for control, label in part]
        for part in (listed[:half], listed[half:])
    )
    lines = zip(left, [*right, ""], strict=False)
    return "\n".join((first + second).rstrip() for first, second in lines)

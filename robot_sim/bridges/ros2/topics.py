"""What a topic is to the bridge and to a bag: a name, and how its message follows from feeds."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from robot_sim.bridges.ros2.messages import Message
from robot_sim.errors import InvalidValueError

EVERY_INSTANT = 1e6
"""As a rate, one that leaves no instant out."""


class Readings(NamedTuple):
    """Feeds at one instant. That of a camera is its raw frame."""

    time: float
    feeds: Mapping[str, Any]


class Topic(NamedTuple):
    name: str
    """In the robot's namespace, unless it begins with a slash."""
    kind: Any
    """The class of its messages."""
    build: Callable[[Readings], Message]
    feeds: tuple[str, ...] = ()
    """Those that `build` reads."""
    is_latched: bool = False
    is_derived: bool = False
    """Whether it is another form of what other topics have. Bags leave such topics out."""


@dataclass
class Stream:
    """Topics whose messages are of the same instants."""

    rate_hz: float
    topics: list[Topic]
    last_frame: int | None = None

    def is_due(self, time: float) -> bool:
        """Tell whether a period has begun since the last call."""
        last, self.last_frame = self.last_frame, math.floor(time * self.rate_hz + 1e-4)
        return self.last_frame != last


def ros_name(name: str) -> str:
    """Return a robot's or camera's name in the characters that a topic's may have."""
    token = re.sub(r"[\W_]+", "_", name, flags=re.ASCII).strip("_")
    return token if token[:1].isalpha() else f"n{token}"


def namespaces(robots: list[str]) -> dict[str, str]:
    """Return each robot's. A robot that is alone has none, as a real one has."""
    spaces = {name: ros_name(name) if len(robots) > 1 else "" for name in robots}
    if len(set(spaces.values())) < len(spaces):
        raise InvalidValueError(
            f"ROS cannot tell the robots {', '.join(robots)} apart. Give them names that differ "
            "in their letters or digits."
        )
    return spaces

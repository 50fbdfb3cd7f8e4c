"""The interface through which the bridge publishes. `node` implements it with rclpy."""

from typing import Any, Protocol

from robot_sim.bridges.ros2.messages import Message


class Outlet(Protocol):
    """The publishers of one node. Any thread may use it."""

    def advertise(self, topic: str, kind: Any, *, is_latched: bool = False) -> None:
        """Offer a topic whose messages are of the class `kind`, unless that has been done."""

    def has_subscribers(self, topic: str) -> bool: ...

    def send(self, topic: str, message: Message) -> None: ...

    def warn(self, text: str) -> None: ...

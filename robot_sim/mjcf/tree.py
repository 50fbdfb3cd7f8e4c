"""What bodies, and the things that hold bodies, have in common."""

from typing import TYPE_CHECKING

from robot_sim.mjcf.element import Element

if TYPE_CHECKING:
    from robot_sim.mjcf.generated.bodies import Body


class BodyHolder(Element):
    def walk_bodies(self, include_self: bool = False) -> list["Body"]:
        """Return the bodies below this one, depth first, those inside frames included."""
        from robot_sim.mjcf.generated.bodies import Body

        return [self, *self.walk(Body)] if include_self else self.walk(Body)  # type: ignore[list-item]

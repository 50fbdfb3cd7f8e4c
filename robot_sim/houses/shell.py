"""The floor, walls and ceiling of a room, with holes for doors and windows."""

from collections.abc import Sequence

from robot_sim.houses.geometry import Box, Span, centered, inset, without
from robot_sim.houses.pieces import Finish, Piece
from robot_sim.houses.plan import CLADDING, WALL, RoomPlan, Wall
from robot_sim.houses.style import WHITE, Style

GROUND_LEVEL = -0.1

_CUT = Finish("matte", (0.3, 0.29, 0.28))  # the top of a wall, as on an architect's plan
_CEILING = Finish("ceiling", (0.96, 0.95, 0.93))


def room_shell(room: RoomPlan, holes: Sequence[Box], style: Style) -> list[Piece]:
    """Return its floor, walls and ceiling, in the frame of the house."""
    floor, ceiling = Piece("floor", casts_shadow=False), Piece("ceiling", casts_shadow=False)
    walls = Piece("wall")
    x, y, (_, top) = room.inside
    floor.add("plane", inset(x, -WALL), inset(y, -WALL), (0, 0), style.floor(room.category))
    ceiling.add("ceiling", x, y, (top, top + 0.002), _CEILING)
    for wall, finish in zip(room.walls, style.walls(room.category), strict=True):
        slab = wall.box((-WALL, 0), wall.span, (0, top))
        cuts = [(hole[1 - wall.axis], hole.z) for hole in holes if hole.overlaps(slab)]
        # Two of the four walls take in the corners.
        for along, z in _around(inset(wall.span, -WALL * wall.axis), (0, top), cuts):
            walls.solid(*wall.box((-WALL, 0), along, z), finish)
        for along in without(wall.span, [along for along, z in cuts if z[0] <= 0]):
            walls.trim(*wall.box((0, 0.012), along, (0, 0.09)), WHITE)
        walls.trim(*wall.box((0, 0.03), wall.span, (top - 0.05, top)), WHITE)
        _add_outside(walls, wall, top, cuts, style.facade)
    return [floor, walls, ceiling]


def _add_outside(
    walls: Piece, wall: Wall, top: float, cuts: list[tuple[Span, Span]], facade: Finish
) -> None:
    for stretch in wall.outer:
        for along, z in _around(inset(stretch, 0.001 - CLADDING), (GROUND_LEVEL, top), cuts):
            walls.trim(*wall.box((-WALL - CLADDING, -WALL), along, z), facade)
    whole = inset(wall.span, -2 * WALL)
    walls.trim(*wall.box(centered(2 * WALL, -WALL), whole, (top, top + 0.01)), _CUT)


def _around(along: Span, z: Span, cuts: list[tuple[Span, Span]]) -> list[tuple[Span, Span]]:
    """Return the rectangles that are left of a wall when holes are cut in it."""
    cuts = [(span, heights) for span, heights in cuts if along[0] < span[0] < along[1]]
    whole = [(each, z) for each in without(along, [span for span, _ in cuts])]
    return whole + [(span, each) for span, heights in cuts for each in without(z, [heights])]

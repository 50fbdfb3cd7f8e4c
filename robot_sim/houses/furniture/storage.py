"""Drawers and cupboards that open, and the chests and shelves that hold things."""

from typing import Literal

from robot_sim.houses.furniture import ornaments
from robot_sim.houses.geometry import Box, Pose, Span, centered, inset, length, middle
from robot_sim.houses.pieces import ROBOT_HEIGHT, Finish, Mover, Piece, Shapes
from robot_sim.houses.records import Surface
from robot_sim.houses.style import BLACK, CHARCOAL, LAMPLIGHT, WHITE, Style

BOARD = 0.018
GAP = 0.003
_SWING = 1.75  # rad
_WORKING_DEPTH = 1.3  # for a robot that has pulled a drawer or door towards itself


def add_carcass(piece: Piece, depth: float, y: Span, z: Span, finish: Finish) -> None:
    """Add two sides, a back, and a base that fills the space below `z`."""
    for side in ((y[0], y[0] + BOARD), (y[1] - BOARD, y[1])):
        piece.solid((0, depth), side, (0, z[1]), finish)
    piece.solid((0, BOARD), inset(y, BOARD), z, finish)
    piece.solid((0, depth - 0.01), inset(y, BOARD), (0, z[0]), finish.shaded(0.8))


def add_front(shapes: Shapes, style: Style, x: Span, y: Span, z: Span, finish: Finish) -> None:
    shapes.solid(x, y, z, finish)
    if style.is_panelled and length(z) > 0.16:
        shapes.trim((x[1], x[1] + 0.001), inset(y, 0.05), inset(z, 0.05), finish.shaded(0.91))


def add_drawers(
    piece: Piece, style: Style, depth: float, y: Span, z: Span, finish: Finish, count: int
) -> None:
    """Fill the front of a carcass with drawers, the highest first."""
    height, face, lining = length(z) / count, depth + GAP + BOARD, WHITE.shaded(0.92)
    x, sides = (0.04, depth + GAP), inset(y, BOARD + 0.006)
    for row in range(count):
        low = z[1] - (row + 1) * height
        floor, top, travel = low + 0.03, low + 0.65 * height, round(0.7 * length(x), 2)
        # Only the part that comes out of the carcass is of use.
        usable = (x[1] - travel + 0.04, x[1] - 0.02)
        inside = _shelf(usable, inset(sides, 0.02), floor, low + height - 0.01)
        # Without shadows there, the gap between two fronts would not show.
        piece.trim((depth - 0.004, depth), inset(y, BOARD), centered(0.012, low + height), CHARCOAL)
        drawer = Mover(kind="drawer", origin=inside.center, travel=travel, inside=inside)
        heights = inset((low, low + height), GAP)
        add_front(drawer, style, (x[1], face), inset(y, GAP), heights, finish)
        drawer.solid(x, sides, (floor - 0.02, floor), lining)
        drawer.solid((x[0], x[0] + 0.012), inset(sides, 0.012), (floor, top), lining)
        for side in ((sides[0], sides[0] + 0.012), (sides[1] - 0.012, sides[1])):
            drawer.solid(x, side, (floor, top), lining)
        drawer.add_handle(face, middle(y), middle(heights), 0.2, style.metal)
        piece.movers.append(drawer)
    _keep_working_space(piece, face, y)


def add_cupboard(
    piece: Piece,
    style: Style,
    x: Span,
    y: Span,
    z: Span,
    finish: Finish,
    *,
    swing: int,
    shelves: tuple[float, ...],
    kind: Literal["cupboard", "fridge"] = "cupboard",
) -> None:
    """Close a carcass with a door that fills `x`. Things go on the first of the shelves."""
    within, back = inset(y, BOARD), (BOARD, x[0] - 0.015)
    for height in shelves:
        piece.solid(back, within, (height - BOARD, height), WHITE.shaded(0.92))
    usable = (max(back[0] + 0.02, back[1] - 0.32), back[1] - 0.02)
    inside = _shelf(usable, inset(within, 0.07), shelves[0], (*shelves[1:], z[1])[0] - BOARD)
    edges = inset(y, 2 * GAP)
    hinge, free_edge = edges[::-swing]
    door = Mover(kind=kind, origin=(x[1], hinge, z[0]), travel=_SWING, swing=swing, inside=inside)
    if kind == "fridge":
        door.solid(x, edges, inset(z, GAP), finish)
    else:
        add_front(door, style, x, edges, inset(z, GAP), finish)
    door.add_handle(x[1], free_edge + swing * 0.07, min(z[1] - 0.16, 0.95), 0.2, style.metal)
    piece.movers.append(door)
    _keep_working_space(piece, x[1], y)
    # Fully open, the door and its handle lean out past the hinge.
    past = centered(0.44, hinge)
    piece.clear.append(Box((x[1] + 0.07, x[1] + length(y) + 0.03), past, (0, z[1])))


def _shelf(x: Span, y: Span, z: float, ceiling: float) -> Surface:
    center, size = (middle(x), middle(y), z), (length(x), length(y))
    return Surface(center=center, size=size, heading=0.0, headroom=ceiling - z)


def _keep_working_space(piece: Piece, face: float, y: Span) -> None:
    heights = (0, ROBOT_HEIGHT)
    piece.clear.append(Box((face + 0.07, face + _WORKING_DEPTH), y, heights))
    piece.stands.append(Box((face + 0.7, face + 0.95), centered(0.1, middle(y)), heights))


def _chest(category: str, depth: float, width: float, z: Span, finish: Finish) -> Piece:
    piece = Piece(category)
    add_carcass(piece, depth, centered(width), z, finish)
    piece.solid((0, depth + 0.02), centered(width + 0.02), (z[1], z[1] + 0.025), finish)
    return piece


def _add_two_cupboards(
    piece: Piece, style: Style, depth: float, width: float, z: Span, finish: Finish, *shelves: float
) -> None:
    piece.solid((BOARD, depth), centered(2 * BOARD), z, finish.shaded(0.6))
    x = (depth + GAP, depth + GAP + BOARD)
    for swing, y in ((-1, (-width / 2, 0.0)), (1, (0.0, width / 2))):
        add_cupboard(piece, style, x, y, z, finish, swing=swing, shelves=shelves)


def _furnish_top(piece: Piece, style: Style, depth: float, width: float, top: float) -> None:
    """Stand an ornament at one end of the top, and declare the rest a surface for things."""
    side = style.pick((-1, 1))
    ornaments.add_ornament(piece, style, 0.17, side * (width / 2 - 0.16), top)
    piece.add_surface(Pose(depth, -side * 0.16, top), depth - 0.08, width - 0.32)


def dresser(style: Style) -> Piece:
    depth, width, z, finish = 0.46, style.between(0.85, 1.05), (0.2, 0.84), style.casework()
    piece = _chest("dresser", depth, width, z, finish)
    add_drawers(piece, style, depth, centered(width), z, finish, 3)
    _furnish_top(piece, style, depth, width, z[1] + 0.025)
    return piece


def sideboard(style: Style) -> Piece:
    depth, width, z, finish = 0.42, style.between(1.1, 1.25), (0.1, 0.82), style.casework()
    piece = _chest("sideboard", depth, width, z, finish)
    _add_two_cupboards(piece, style, depth, width, z, style.pick([finish, style.cabinets]), 0.4)
    _furnish_top(piece, style, depth, width, z[1] + 0.025)
    return piece


def wardrobe(style: Style) -> Piece:
    depth, width, z, finish = 0.54, style.between(1.1, 1.25), (0.08, 1.98), style.casework()
    piece = _chest("wardrobe", depth, width, z, finish)
    _add_two_cupboards(piece, style, depth, width, z, finish, 0.65, 1.2, 1.6)
    for side, shelf in ((-1, 1.2), (1, 1.2), (style.pick((-1, 1)), 1.6)):
        pile = (shelf, shelf + style.between(0.1, 0.22))
        piece.add(
            "cushion", (0.1, 0.45), centered(0.36, side * width / 4), pile, style.upholstery()
        )
    return piece


def bookcase(style: Style) -> Piece:
    depth, width, finish = 0.32, style.between(0.8, 1.1), style.casework()
    shelves = [0.08, 0.42, 0.76, 1.2, 1.54, 1.88][: style.pick((5, 6))]
    piece, within = Piece("bookcase"), inset(centered(width), BOARD)
    add_carcass(piece, depth, centered(width), (shelves[0], shelves[-1]), finish)
    for height in shelves[1:]:
        piece.solid((BOARD, depth), within, (height - 0.022, height), finish)
    for height in shelves[:-1]:
        if height == 0.76:
            side = style.pick((-1, 1))
            row = centered(0.26, side * (within[1] - 0.13))
            piece.add_surface(Pose(depth, -side * 0.15, height), 0.26, length(within) - 0.3, 0.4)
        else:
            size = style.between(0.45, 0.95) * length(within)
            row = style.pick([(within[0], within[0] + size), (within[1] - size, within[1])])
        ornaments.add_books(piece, style, row, height)
    return piece


def tv_stand(style: Style) -> Piece:
    depth, width, z, finish = 0.42, style.between(1.4, 1.8), (0.1, 0.45), style.casework()
    piece, top = _chest("tv_stand", depth, width, z, finish), 0.475
    for y in centered(width / 3):
        piece.solid((BOARD, depth), centered(BOARD, y), z, finish)
    piece.trim((0.08, 0.34), centered(0.36), (z[0], z[0] + 0.07), CHARCOAL)
    ornaments.add_books(piece, style, (width / 6 + 0.02, width / 2 - 0.12), z[0])
    basket = inset((-width / 2, -width / 6), 0.05)
    piece.trim((0.06, 0.38), basket, (z[0], z[0] + 0.26), style.upholstery())
    ornaments.add_screen(piece, 0.1, 0, style.between(1.0, 1.3), top, BLACK)
    return piece


def nightstand(style: Style, finish: Finish, side: int) -> Piece:
    """Return a nightstand with a lamp on the side of the bed, which lies towards -`side`."""
    depth, width, z = 0.42, 0.48, (0.14, 0.52)
    piece, top = _chest("nightstand", depth, width, z, finish), 0.545
    piece.trim((0.12, 0.36), centered(0.2), (z[0], z[0] + 0.07), style.accent())
    ornaments.add_table_lamp(piece, 0.13, -side * 0.11, top, LAMPLIGHT, style.metal, 0.115)
    piece.add_surface(Pose(depth + 0.02, side * 0.13, top), 0.3, 0.24)
    return piece

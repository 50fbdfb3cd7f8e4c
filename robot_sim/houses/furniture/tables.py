"""Tables and desks, with their chairs."""

import itertools
import math

from robot_sim.houses.furniture import ornaments
from robot_sim.houses.geometry import QUARTER, Pose, Span, centered, inset
from robot_sim.houses.pieces import Finish, Piece, Placed
from robot_sim.houses.style import BLACK, CHARCOAL, LAMPLIGHT, STEEL, WHITE, Style

_CHAIR_DEPTH = 0.44
_TUCKED = 0.16  # of a chair's seat is under the table


def add_legs(piece: Piece, x: Span, y: Span, top: float, thick: float, finish: Finish) -> None:
    for a, b in itertools.product(inset(x, thick / 2), inset(y, thick / 2)):
        piece.solid(centered(thick, a), centered(thick, b), (0, top), finish)


def _table(category: str, style: Style, depth: float, width: float, top: float) -> Piece:
    piece, finish, x, y = Piece(category), style.casework(), (0, depth), centered(width)
    legs, thick = style.pick([(finish, 0.055), (finish, 0.045), (CHARCOAL, 0.03), (WHITE, 0.05)])
    piece.solid(x, y, (top - 0.03, top), finish)
    piece.solid(inset(x, 0.04), inset(y, 0.04), (top - 0.08, top - 0.03), legs.shaded(0.9))
    add_legs(piece, inset(x, 0.035), inset(y, 0.035), top - 0.03, thick, legs)
    return piece


def _chair(style: Style) -> Piece:
    piece, x, y = Piece("chair"), (0, _CHAIR_DEPTH), centered(0.42)
    frame = style.pick([style.wood, style.wood, WHITE, CHARCOAL, style.accent()])
    piece.solid(x, y, (0.41, 0.44), frame)
    add_legs(piece, inset(x, 0.005), inset(y, 0.005), 0.41, 0.032, frame)
    piece.solid((0, 0.04), y, (0.44, 0.88))
    for side in centered(0.378):
        piece.trim((0.005, 0.037), centered(0.032, side), (0.44, 0.87), frame)
    if style.chance(0.5):
        fabric = style.upholstery()
        piece.add("cushion", (0.04, _CHAIR_DEPTH), y, (0.435, 0.475), fabric)
        piece.add("cushion", (0, 0.055), y, (0.6, 0.88), fabric)
    else:
        for rail in ((0.79, 0.88), (0.62, 0.68)):
            piece.trim((0.01, 0.032), inset(y, 0.01), rail, frame)
    return piece


def _seated(style: Style, chair: Piece, edge: Pose, z: float = 0.0) -> Placed:
    """Place a chair at the edge of a table. `edge` faces away from the table."""
    back = _CHAIR_DEPTH - _TUCKED + style.between(0, 0.06)
    return Placed(chair, edge.at(back, 0, z, math.pi + style.between(-0.1, 0.1)))


def wall_table(style: Style) -> tuple[Piece, list[Placed]]:
    """Return a table that stands against a wall, and a chair for each of its ends."""
    depth, width, top = style.between(0.7, 0.8), style.between(0.9, 1.2), style.between(0.72, 0.76)
    piece, chair = _table("table", style, depth, width, top), _chair(style)
    piece.add_surface(Pose(depth, 0, top), 0.42, width - 0.1)
    ends = [Pose(depth / 2, side * width / 2, 0, side * QUARTER) for side in (-1, 1)]
    return piece, [_seated(style, chair, end) for end in ends]


def dining_table(style: Style, z: float) -> tuple[Piece, list[Placed]]:
    """Return a table, and chairs that stand at the height `z` and leave its front free."""
    depth, width, top = (
        style.between(0.85, 0.95),
        style.between(1.4, 1.7),
        style.between(0.72, 0.76),
    )
    piece, chair = _table("table", style, depth, width, top), _chair(style)
    if style.chance(0.5):
        piece.add_surface(Pose(depth, 0, top), 0.42, width - 0.1)
        ornaments.add_vase(piece, style, depth / 2 - 0.14, 0, top)
        edges = [Pose(0, y, 0, math.pi) for y in centered(0.42 * width)]
        edges += [Pose(depth / 2, side * width / 2, 0, side * QUARTER) for side in (-1, 1)]
    else:
        piece.add_surface(Pose(depth / 2, width / 2, top, QUARTER), 0.45, depth)
        ornaments.add_vase(piece, style, depth / 2, 0, top)
        sides = ((0.0, math.pi), (depth, 0.0))
        edges = [Pose(x, y, 0, turn) for x, turn in sides for y in centered(0.4 * width)]
        edges.append(Pose(depth / 2, -width / 2, 0, -QUARTER))
    return piece, [_seated(style, chair, edge, z) for edge in edges]


def coffee_table(style: Style) -> Piece:
    depth, width, top = style.between(0.5, 0.6), style.between(0.9, 1.2), style.between(0.42, 0.47)
    piece = _table("coffee_table", style, depth, width, top)
    piece.add_surface(Pose(depth, 0, top), 0.4, width)
    return piece


def side_table(style: Style) -> Piece:
    piece = _table("side_table", style, 0.45, 0.45, 0.55)
    ornaments.add_ornament(piece, style, 0.225, 0, 0.55)
    return piece


def console_table(style: Style) -> Piece:
    width, side = style.between(0.9, 1.2), style.pick((-1, 1))
    piece = _table("console_table", style, 0.34, width, 0.78)
    ornaments.add_ornament(piece, style, 0.17, side * (width / 2 - 0.16), 0.78)
    piece.add_surface(Pose(0.34, -side * 0.16, 0.78), 0.28, width - 0.32)
    return piece


def desk(style: Style) -> tuple[Piece, list[Placed]]:
    """Return a desk with a monitor, and its chair. One end is free for things."""
    depth, width, top, side = 0.65, style.between(1.4, 1.6), 0.74, style.pick((-1, 1))
    piece, seat = _table("desk", style, depth, width, top), side * (width / 2 - 0.42)
    ornaments.add_screen(piece, 0.14, seat, 0.54, top, style.pick([BLACK, STEEL]))
    piece.solid((0.38, 0.52), centered(0.4, seat), (top, top + 0.015), CHARCOAL)
    ornaments.add_table_lamp(piece, 0.13, -side * (width / 2 - 0.15), top, LAMPLIGHT, CHARCOAL, 0.1)
    piece.add_surface(Pose(depth, -side * (width / 2 - 0.31), top), 0.38, 0.62)
    chair, fabric = Piece("chair"), style.upholstery()
    chair.cushion((0.03, 0.48), centered(0.46), (0.42, 0.5), fabric)
    chair.cushion((0, 0.07), centered(0.44), (0.56, 0.98), fabric)
    chair.trim((0, 0.03), centered(0.06), (0.42, 0.7), CHARCOAL)
    chair.post(0.25, 0, (0.05, 0.42), 0.025, STEEL)
    chair.solid((0.03, 0.47), centered(0.44), (0, 0.42))
    for turn in (0.8, -0.8):
        chair.add("box", (-0.02, 0.52), centered(0.045), (0, 0.06), CHARCOAL, yaw=turn)
    return piece, [_seated(style, chair, Pose(depth + 0.04, seat))]

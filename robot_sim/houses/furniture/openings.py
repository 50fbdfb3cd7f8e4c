"""Doors and windows. Each fills a hole in the wall behind it."""

from typing import Literal

from robot_sim.houses.geometry import QUARTER, Box, Span, centered, inset, length, middle
from robot_sim.houses.pieces import ROBOT_HEIGHT, Finish, Mover, Piece, Shapes
from robot_sim.houses.plan import CLADDING, JAMB, WALL
from robot_sim.houses.style import WHITE, Style

LEAF = 0.04
DOOR_TRAVEL = 1.66  # rad
_DOOR_HEIGHT = 2.03
_SILL_HEIGHT = 0.004
_PROUD = 0.014  # of the wall, a little more than the skirting

Dressing = Literal["long curtains", "short curtains", "blind"]


def _door_frame(category: str, width: float, finish: Finish) -> Piece:
    outer, x = centered(width + 2 * JAMB), (-2 * WALL - _PROUD, _PROUD)
    piece = Piece(category, opening=Box(x, outer, (0, _DOOR_HEIGHT + JAMB)), casts_shadow=False)
    for y in ((outer[0], -width / 2), (width / 2, outer[1])):
        piece.solid(x, y, (0, _DOOR_HEIGHT), finish)
    piece.solid(x, outer, (_DOOR_HEIGHT, _DOOR_HEIGHT + JAMB), finish)
    return piece


def _add_leaf(shapes: Shapes, style: Style, y: Span, finish: Finish) -> None:
    shapes.solid((-LEAF, 0), y, (0.015, _DOOR_HEIGHT - 0.005), finish)
    for z in ((0.2, 0.8), (1.1, 1.85)) if style.is_panelled else ():
        shapes.trim((-LEAF - 0.001, 0.001), inset(y, 0.16), z, finish.shaded(0.9))


def doorway(style: Style, width: float, swing: int) -> Piece:
    """Return a frame. With a `swing` it has a sill, and an open door hinged on that side."""
    piece = _door_frame("doorway", width, WHITE)
    if not swing:
        piece.trim((-2 * WALL, 0), centered(width), (-0.01, 0.0003), style.wood)
        return piece
    piece.solid((-2 * WALL, 0), centered(width), (0, _SILL_HEIGHT), style.wood)
    y = centered(width - 0.012)
    hinge, free_edge = y[::-swing]
    door = Mover(kind="door", origin=(0, hinge, 0), travel=DOOR_TRAVEL, swing=swing, start=QUARTER)
    _add_leaf(door, style, y, style.doors)
    for face, facing in ((0, 1), (-LEAF, -1)):
        door.add_handle(face, free_edge + swing * 0.12, 0.95, 0.24, style.metal, facing)
    piece.movers.append(door)
    return piece


def front_door(style: Style) -> Piece:
    """Return the door that leads out of the house. It does not open."""
    piece, y = _door_frame("front_door", 0.95, WHITE), centered(0.95)
    _add_leaf(piece, style, y, style.pick([style.wood.shaded(0.8), style.accent()]))
    piece.trim((-LEAF - 0.002, 0.002), centered(0.4), (1.3, 1.8), style.view)
    piece.trim((-2 * WALL, 0), y, (0, 0.015), style.wood)
    piece.add("ellipsoid", (0, 0.05), centered(0.06, 0.39), centered(0.06, 1.0), style.metal)
    piece.clear.append(Box((0.06, 1.0), y, (0.01, 2.0)))
    return piece


def window(style: Style, width: float, sill: float, dressing: Dressing) -> Piece:
    y, z, frame = centered(width), (sill, 2.15), style.window_frames
    x, bar = (-WALL - CLADDING - 0.005, 0.008), 0.05
    piece = Piece("window", opening=Box(x, y, z), casts_shadow=False)
    piece.solid((-0.06, -0.04), inset(y, bar), inset(z, bar), style.view)
    for side in ((y[0], y[0] + bar), (y[1] - bar, y[1])):
        piece.solid(x, side, z, frame)
    for edge in ((z[0], z[0] + bar), (z[1] - bar, z[1])):
        piece.solid(x, inset(y, bar), edge, frame)
    panes = max(round(width / 0.6), 1)
    for index in range(1, panes):
        piece.trim((-0.07, -0.02), centered(0.04, y[0] + index * width / panes), z, frame)
    if style.is_panelled:
        piece.trim((-0.068, -0.025), inset(y, bar), centered(0.025, middle(z) + 0.15), frame)
    piece.solid((0, 0.045), inset(y, -0.03), (sill - 0.03, sill), frame)
    piece.clear.append(Box((0.13, 0.6), y, (ROBOT_HEIGHT - 0.3, z[1] - 0.1)))
    if dressing == "blind":
        drop = (z[1] - style.between(0.1, 0.35), z[1] + 0.06)
        piece.trim(
            (0.01, 0.03), inset(y, -0.02), drop, style.pick([style.linen(), style.bright_fabric()])
        )
        return piece
    fabric = style.pick([style.bright_fabric(), style.linen(), style.upholstery()])
    drop = (0.12 if dressing == "long curtains" else sill - 0.03, 2.26)
    for end in centered(width + 0.1):
        piece.add("curtain", (0.05, 0.11), centered(0.4, end), drop, fabric)
        piece.solid((0.05, 0.11), centered(0.4, end), drop)
    piece.add("capsule", (0.068, 0.092), inset(y, -0.28), (2.25, 2.274), style.metal, axis=1)
    if dressing == "long curtains":
        _add_radiator(piece, centered(width - 0.4), (0.18, sill - 0.15))
    return piece


def _add_radiator(piece: Piece, y: Span, z: Span) -> None:
    piece.solid((0.02, 0.06), y, z, WHITE.shaded(0.9))
    piece.add("curtain", (0.062, 0.08), inset(y, 0.02 * length(y)), inset(z, 0.02), WHITE)

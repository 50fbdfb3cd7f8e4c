"""Kitchen units, which stand in a row under one worktop, and what hangs above them."""

from robot_sim.houses.furniture import ornaments
from robot_sim.houses.furniture.storage import (
    BOARD,
    GAP,
    add_carcass,
    add_cupboard,
    add_drawers,
    add_front,
)
from robot_sim.houses.geometry import Pose, Span, centered, inset
from robot_sim.houses.pieces import Finish, Piece
from robot_sim.houses.style import BLACK, CERAMIC, CHARCOAL, STEEL, WHITE, Style

DEPTH = 0.62
TOP = 0.89
WINDOW_SILL = 1.16

_BODY = 0.58
_FRONT = (_BODY + GAP, _BODY + GAP + BOARD)
_FRONTS = (0.1, 0.86)
_WALL_UNITS = (1.45, 2.15)
_BEHIND = 0.02  # what hangs above a unit begins at the wall, not at the unit's back


def _unit(category: str, style: Style, width: float) -> Piece:
    piece = Piece(category)
    piece.solid((0, DEPTH), centered(width), (_FRONTS[1], TOP), style.worktop)
    return piece


def _add_block(piece: Piece, style: Style, width: float, top: float = _FRONTS[1]) -> None:
    """Add the body of a unit that does not open."""
    piece.solid((0, _BODY), centered(width), (_FRONTS[0], top), style.cabinets)
    piece.solid((0, _BODY - 0.01), centered(width), (0, _FRONTS[0]), style.cabinets.shaded(0.8))


def _offer_top(piece: Piece, width: float) -> None:
    piece.add_surface(Pose(DEPTH, 0, TOP), 0.36, width, _WALL_UNITS[0] - TOP)


def drawer_unit(style: Style) -> Piece:
    piece, z = _unit("counter", style, width := style.between(0.6, 0.7)), (0.2, _FRONTS[1])
    add_carcass(piece, _BODY, centered(width), z, style.cabinets)
    piece.solid(_FRONT, centered(width - 2 * GAP), (_FRONTS[0], z[0] - GAP), style.cabinets)
    add_drawers(piece, style, _BODY, centered(width), z, style.cabinets, 3)
    _offer_top(piece, width)
    return piece


def cupboard_unit(style: Style, swing: int) -> Piece:
    piece, finish = _unit("counter", style, width := 0.6), style.cabinets
    y = centered(width)
    add_carcass(piece, _BODY, y, _FRONTS, finish)
    add_cupboard(piece, style, _FRONT, y, _FRONTS, finish, swing=swing, shelves=(0.42,))
    _offer_top(piece, width)
    if style.chance(0.6):
        for index in range(3):
            jar, height = style.pick([CERAMIC, style.accent()]), TOP + 0.2 - 0.035 * index
            piece.post(0.09, swing * (0.11 * index - 0.16), (TOP, height), 0.045, jar)
        piece.solid((0.045, 0.135), centered(0.31, -0.05 * swing), (TOP, TOP + 0.18))
    return piece


def corner_unit(style: Style) -> Piece:
    piece = _unit("counter", style, DEPTH)
    piece.solid((0, DEPTH), centered(DEPTH), (0, _FRONTS[1]), style.cabinets)
    if style.chance(0.4):
        ornaments.add_plant(piece, style, 0.26, 0, TOP, 0.16, 0.4)
        return piece
    piece.solid((0.06, 0.42), centered(0.48), (TOP, TOP + 0.28), style.appliances)
    piece.trim((0.42, 0.422), (-0.21, 0.1), (TOP + 0.04, TOP + 0.24), BLACK)
    piece.trim((0.42, 0.422), (0.14, 0.21), (TOP + 0.16, TOP + 0.23), CHARCOAL)
    return piece


def sink(style: Style) -> Piece:
    piece, width, bottom = Piece("sink"), 0.8, 0.73
    x, y, z = (0.14, 0.53), centered(0.56), (_FRONTS[1], TOP)
    _add_block(piece, style, width, bottom)
    for span in ((0, x[0]), (x[1], DEPTH)):
        piece.solid(span, y, z, style.worktop)
        piece.solid((span[0], min(span[1], _BODY)), y, (bottom, z[0]), STEEL.shaded(0.85))
    for span in ((-width / 2, y[0]), (y[1], width / 2)):
        piece.solid((0, DEPTH), span, z, style.worktop)
        piece.solid((0, _BODY), inset(span, 0.001), (bottom, z[0]), STEEL.shaded(0.85))
    piece.trim(x, y, (bottom, bottom + 0.001), STEEL.shaded(0.8))
    piece.post(0.33, 0, (bottom, bottom + 0.003), 0.035, CHARCOAL)
    add_tap(piece, 0.07, TOP, 0.25, style.metal)
    piece.trim((_BODY, _FRONT[1] - 0.002), centered(2 * GAP), _FRONTS, CHARCOAL)
    for half in ((-width / 2, 0.0), (0.0, width / 2)):
        add_front(piece, style, _FRONT, inset(half, GAP), inset(_FRONTS, GAP), style.cabinets)
    piece.keep_free(Pose(DEPTH), width)
    return piece


def add_tap(piece: Piece, x: float, z: float, height: float, finish: Finish) -> None:
    thick, top = centered(0.026), z + height
    piece.add("capsule", centered(0.026, x), thick, (z, top), finish, collides=True)
    spout = (x - 0.013, x + 0.7 * height)
    piece.add("capsule", spout, thick, (top - 0.026, top), finish, collides=True, axis=0)
    piece.post(x, 0.07, (z, z + 0.06), 0.016, finish)


def stove(style: Style) -> Piece:
    piece, y = _unit("stove", style, 0.6), centered(0.59)
    _add_block(piece, style, 0.6)
    piece.solid(_FRONT, y, inset(_FRONTS, GAP), style.appliances)
    face = (_FRONT[1], _FRONT[1] + 0.002)
    piece.trim(face, inset(y, 0.04), (0.26, 0.7), BLACK)
    for knob in (-0.21, -0.12, 0.12, 0.21):
        dial = centered(0.04, knob), centered(0.04, 0.79)
        piece.add("cylinder", (face[0], DEPTH), *dial, CHARCOAL, axis=0)
    piece.trim((0.06, 0.57), inset(y, 0.02), (TOP, TOP + 0.003), BLACK)
    for x, side, radius in ((0.19, -1, 0.07), (0.19, 1, 0.09), (0.44, -1, 0.09), (0.44, 1, 0.07)):
        piece.post(x, side * 0.14, (TOP, TOP + 0.005), radius, CHARCOAL.shaded(1.6))
    piece.keep_free(Pose(DEPTH), 0.6)
    return piece


def dishwasher(style: Style) -> Piece:
    piece, y = _unit("dishwasher", style, 0.6), centered(0.59)
    _add_block(piece, style, 0.6)
    piece.solid(_FRONT, y, inset(_FRONTS, GAP), style.appliances)
    piece.trim((_FRONT[1], _FRONT[1] + 0.002), inset(y, 0.02), (0.77, 0.84), CHARCOAL)
    _offer_top(piece, 0.6)
    return piece


def fridge(style: Style, swing: int) -> Piece:
    piece, y, z = Piece("fridge"), centered(0.68), (0.08, style.between(1.6, 1.85))
    add_carcass(piece, 0.56, y, z, style.appliances)
    piece.solid((0, 0.56), y, (z[1], z[1] + 0.03), style.appliances)
    piece.trim((BOARD, BOARD + 0.002), inset(y, BOARD), z, Finish("glow", (0.88, 0.92, 0.95)))
    for low in (0.1, 0.35):
        crisper = Finish("gloss", (0.75, 0.85, 0.9))
        piece.solid((0.05, 0.53), inset(y, 0.03), (low, low + 0.22), crisper)
    add_cupboard(
        piece, style, (0.56 + GAP, 0.61), y, (z[0], z[1] + 0.03), style.appliances,
        swing=swing, shelves=(0.62, 1.1, 1.38), kind="fridge",
    )  # fmt: skip
    (door,) = piece.movers
    for index in range(style.pick((0, 2, 3))):
        note = centered(0.08, style.between(-0.12, 0.2) * swing), centered(0.1, 1.14 + 0.11 * index)
        door.trim((0.61, 0.611), *note, style.accent())
    door.trim((0.61, 0.611), centered(0.14, -0.16 * swing), (z[1] - 0.2, z[1] - 0.15), CHARCOAL)
    piece.trim((0.55, 0.58), inset(y, BOARD), (0, z[0]), CHARCOAL)
    return piece


def island(style: Style) -> Piece:
    """Return an island with two stools under the back of its worktop."""
    piece, width, top = Piece("island"), style.between(1.0, 1.3), (_FRONTS[1], TOP)
    piece.solid((0.12, 0.9), centered(width), top, style.worktop)
    piece.solid((0.38, 0.87), centered(width - 0.06), (0, top[0]), style.cabinets)
    seat = style.pick([style.wood, style.upholstery()])
    for y in centered(width / 2):
        piece.add("cushion", (0, 0.33), centered(0.33, y), (0.6, 0.66), seat)
        piece.post(0.165, y, (0, 0.6), 0.022, style.metal)
        piece.post(0.165, y, (0, 0.03), 0.165, style.metal, "dome")
        piece.solid((0, 0.33), centered(0.33, y), (0, 0.66))
    piece.add_surface(Pose(0.9, 0, TOP), 0.45, width)
    return piece


def backsplash(style: Style, y: Span, *, is_low: bool) -> Piece:
    piece = Piece("backsplash", casts_shadow=False)
    top = WINDOW_SILL - 0.06 if is_low else _WALL_UNITS[0]
    piece.trim((0, _BEHIND - GAP), y, (TOP - 0.03, top), style.backsplash)
    return piece


def wall_cabinet(style: Style, y: Span) -> Piece:
    """Return a cabinet that is above a robot's reach, and does not open."""
    piece = Piece("wall_cabinet")
    finish = WHITE if style.worktop.color[0] < 0.5 else style.cabinets
    piece.solid((0, 0.32), y, _WALL_UNITS, finish.shaded(0.88))
    piece.trim((0.32, 0.336), centered(2 * GAP), _WALL_UNITS, finish.shaded(0.4))
    for half in ((y[0], 0.0), (0.0, y[1])):
        add_front(piece, style, (0.32, 0.338), inset(half, GAP), _WALL_UNITS, finish)
    for side in centered(0.05):
        piece.trim((0.338, 0.35), centered(0.014, side), (1.48, 1.56), style.metal)
    return piece


def hood(style: Style) -> Piece:
    piece = Piece("range_hood")
    piece.solid((0, 0.46), centered(0.6), (1.62, 1.69), style.appliances)
    piece.solid((0, 0.26), centered(0.28), (1.69, style.ceiling_height), style.appliances)
    piece.trim((0, _BEHIND - GAP), centered(0.6), (_WALL_UNITS[0], 1.62), style.backsplash)
    return piece

"""Rugs, lamps, plants and what hangs on walls."""

from robot_sim.houses.furniture import ornaments
from robot_sim.houses.geometry import Span, centered, inset
from robot_sim.houses.pieces import RUG_HEIGHT, Finish, Piece
from robot_sim.houses.style import CHARCOAL, LAMPLIGHT, WHITE, Style

_MIRROR = Finish("gloss", (0.76, 0.85, 0.89))


def rug(style: Style, depth: float, width: float) -> Piece:
    piece = Piece("rug", casts_shadow=False)
    piece.solid((0, depth), centered(width), (0, RUG_HEIGHT), style.rug())
    return piece


def plant(style: Style) -> Piece:
    piece, radius = Piece("plant"), style.between(0.25, 0.33)
    ornaments.add_plant(piece, style, radius, 0, 0, radius, style.between(0.9, 1.4))
    return piece


def floor_lamp(style: Style) -> Piece:
    piece, top = Piece("floor_lamp"), style.between(1.5, 1.68)
    piece.post(0.2, 0, (0, 0.03), 0.15, style.metal)
    piece.post(0.2, 0, (0.03, top - 0.2), 0.013, style.metal)
    piece.post(0.2, 0, (top - 0.28, top), 0.2, LAMPLIGHT, style.pick(["shade", "cylinder"]))
    piece.solid((0.06, 0.34), centered(0.28), (0, 0.03))
    piece.solid((0.18, 0.22), centered(0.04), (0.03, top - 0.28))
    piece.solid((0.03, 0.37), centered(0.34), (top - 0.28, top))
    return piece


def ceiling_lamp(style: Style, *, hangs: bool) -> Piece:
    """Return a lamp that is centred on its pose, and hangs no lower than the doors' tops."""
    piece, top = Piece("ceiling_lamp", casts_shadow=False), style.ceiling_height
    if not hangs:
        piece.post(0, 0, (top - 0.1, top - 0.005), 0.18, LAMPLIGHT, "lamp_glass")
        return piece
    shade = style.pick([LAMPLIGHT, LAMPLIGHT, style.accent()])
    piece.post(0, 0, (2.25, top - 0.005), 0.006, CHARCOAL)
    piece.post(0, 0, (2.1, 2.28), 0.19, shade, style.pick(["shade", "dome"]))
    piece.post(0, 0, (2.097, 2.1), 0.17, LAMPLIGHT)
    return piece


def waste_bin(style: Style) -> Piece:
    piece = Piece("bin")
    piece.post(0.14, 0, (0, 0.36), 0.14, style.pick([style.metal, WHITE, CHARCOAL]), "pot")
    piece.solid((0.01, 0.27), centered(0.26), (0, 0.36))
    return piece


def picture(style: Style, widths: Span = (0.45, 0.8), bottom: float = 1.3) -> Piece:
    piece, width = Piece("picture", casts_shadow=False), style.between(*widths)
    y, z = centered(width), (bottom, bottom + style.between(0.5, 0.7))
    piece.trim((0, 0.018), y, z, style.pick([style.wood, CHARCOAL, WHITE]))
    piece.trim((0.018, 0.019), inset(y, 0.025), inset(z, 0.025), style.artwork())
    return piece


def mirror(style: Style) -> Piece:
    piece, y, z = Piece("mirror", casts_shadow=False), centered(0.56), (1.22, 1.95)
    piece.trim((0, 0.018), y, z, style.pick([style.wood, style.metal]))
    piece.trim((0.018, 0.019), inset(y, 0.025), inset(z, 0.025), _MIRROR)
    return piece


def clock(style: Style) -> Piece:
    piece, z = Piece("clock", casts_shadow=False), 1.95
    for size, face, finish in (
        (0.32, 0.025, style.pick([CHARCOAL, style.wood])),
        (0.28, 0.027, WHITE),
    ):
        piece.add("cylinder", (0, face), centered(size), centered(size, z), finish, axis=0)
    piece.trim((0.027, 0.029), centered(0.012), (z, z + 0.11), CHARCOAL)
    piece.trim((0.027, 0.029), style.pick([(0, 0.08), (-0.08, 0)]), centered(0.014, z), CHARCOAL)
    return piece


def wall_shelf(style: Style) -> Piece:
    piece, y, z = Piece("wall_shelf", casts_shadow=False), centered(0.9), 1.72
    piece.solid((0, 0.28), y, (z - 0.03, z), style.casework())
    ornaments.add_books(piece, style, (-0.42, 0.05), z)
    ornaments.add_plant(piece, style, 0.14, 0.28, z, 0.13, 0.3)
    return piece


def coat_rack(style: Style) -> Piece:
    piece = Piece("coat_rack", casts_shadow=False)
    piece.trim((0, 0.02), centered(0.9), (1.66, 1.75), style.wood)
    for y in (-0.28, 0.0, 0.28):
        hem = style.between(0.8, 1.05)
        piece.add("shade", (0.01, 0.13), centered(0.3, y), (hem, 1.6), coat := style.upholstery())
        piece.add("dome", (0.03, 0.11), centered(0.195, y), (1.6, 1.71), coat)
    piece.solid((0, 0.13), centered(0.86), (0.9, 1.7))
    return piece

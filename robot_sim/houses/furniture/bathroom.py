"""The fittings of a bathroom."""

from robot_sim.houses.furniture.kitchen import add_tap
from robot_sim.houses.furniture.storage import BOARD, GAP, add_carcass, add_cupboard
from robot_sim.houses.geometry import Pose, centered, inset
from robot_sim.houses.pieces import Finish, Piece
from robot_sim.houses.style import CERAMIC, CHARCOAL, STEEL, Style


def bathtub(style: Style) -> Piece:
    piece, x, y, z = Piece("bathtub"), (0, 0.74), centered(style.between(1.55, 1.7)), (0, 0.56)
    piece.add("tub", x, y, z, CERAMIC)
    piece.add(
        "cushion", inset(x, 0.075), inset(y, 0.16), (0.2, 0.3), Finish("gloss", (0.7, 0.86, 0.9))
    )
    piece.solid(x, y, (0, 0.12))
    for side in ((0, 0.06), (x[1] - 0.06, x[1])):
        piece.solid(side, y, (0.12, z[1]))
    for end in ((y[0], y[0] + 0.12), (y[1] - 0.12, y[1])):
        piece.solid(inset(x, 0.06), end, (0.12, z[1]))
    add_tap(piece, 0.025, z[1], 0.2, style.metal)
    return piece


def toilet() -> Piece:
    piece = Piece("toilet")
    piece.cushion((0, 0.19), centered(0.4), (0.36, 0.8), CERAMIC)
    piece.post(0.095, 0, (0.8, 0.806), 0.025, STEEL)
    piece.add("cushion", (0.04, 0.5), centered(0.23), (0, 0.38), CERAMIC)
    piece.add("bowl", (0.16, 0.68), centered(0.38), (0.14, 0.41), CERAMIC)
    piece.add("bowl", (0.17, 0.69), centered(0.39), (0.405, 0.43), CERAMIC.shaded(0.96))
    piece.solid((0, 0.68), centered(0.38), (0, 0.43))
    piece.clear.append(Pose(0.7).box(piece.bounds._replace(x=(0, 0.5))))
    return piece


def vanity(style: Style) -> Piece:
    """Return a cupboard under a basin, with open shelves and a free top beside it."""
    piece, z, top, side = Piece("vanity"), (0.1, 0.8), 0.83, style.pick((-1, 1))
    finish, y = style.pick([style.cabinets, style.wood]), centered(0.6)
    add_carcass(piece, 0.46, y, z, finish)
    x = (0.46 + GAP, 0.46 + GAP + BOARD)
    add_cupboard(piece, style, x, y, z, finish, swing=side, shelves=(0.38,))
    wing = centered(0.3, side * 0.45)
    piece.solid((0, 0.46), centered(BOARD, side * (0.6 - BOARD / 2)), (0, z[1]), finish)
    for shelf in (0.12, 0.46):
        piece.solid((0, 0.46), wing, (shelf - BOARD, shelf), finish)
        piece.add(
            "cushion", (0.1, 0.42), inset(wing, 0.04), (shelf, shelf + 0.15), style.bright_fabric()
        )
    piece.solid((0, 0.48), centered(0.9, side * 0.15), (z[1], top), style.worktop)
    piece.add("bowl", (0.11, 0.45), centered(0.44), (top, top + 0.12), CERAMIC)
    piece.solid((0.12, 0.44), centered(0.42), (top, top + 0.12))
    add_tap(piece, 0.06, top, 0.23, style.metal)
    piece.add_surface(Pose(0.48, side * 0.43, top), 0.36, 0.34)
    return piece


def washing_machine() -> Piece:
    piece = Piece("washing_machine")
    piece.solid((0, 0.58), centered(0.6), (0, 0.85), CERAMIC)
    for radius, face, finish in (
        (0.2, 0.595, STEEL),
        (0.15, 0.6, Finish("gloss", (0.15, 0.2, 0.26))),
    ):
        window = centered(2 * radius), centered(2 * radius, 0.42)
        piece.add("cylinder", (0.58, face), *window, finish, axis=0)
    piece.trim((0.58, 0.582), (0.05, 0.25), (0.75, 0.81), CHARCOAL)
    piece.add_surface(Pose(0.58, 0, 0.85), 0.4, 0.6)
    return piece


def towel_rail(style: Style) -> Piece:
    piece = Piece("towel_rail", casts_shadow=False)
    piece.add("capsule", (0.05, 0.07), centered(0.7), (1.24, 1.26), style.metal, axis=1)
    for y in centered(0.66):
        piece.trim((0, 0.06), centered(0.015, y), (1.243, 1.257), style.metal)
    for y in centered(0.31):
        low = style.between(0.65, 0.85)
        piece.add("cushion", (0.035, 0.085), centered(0.28, y), (low, 1.28), style.bright_fabric())
    piece.solid((0, 0.085), centered(0.7), (0.8, 1.28))
    return piece

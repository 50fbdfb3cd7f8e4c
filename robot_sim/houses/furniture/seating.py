"""Sofas, benches and beds."""

from robot_sim.houses.furniture.tables import add_legs
from robot_sim.houses.geometry import QUARTER, Box, Pose, centered, inset
from robot_sim.houses.pieces import Piece
from robot_sim.houses.style import CHARCOAL, Style


def sofa(style: Style, seats: int) -> Piece:
    """Return a sofa, or with one seat an armchair."""
    piece, fabric = Piece("sofa" if seats > 1 else "armchair"), style.upholstery()
    depth, seat, arm = (
        0.88 if seats > 1 else 0.78,
        style.between(0.56, 0.66),
        style.between(0.12, 0.2),
    )
    width, arm_top = seats * seat + 2 * arm, style.between(0.56, 0.64)
    within, frame = centered(seats * seat), fabric.shaded(0.88)
    piece.solid((0, depth), centered(width), (0, 0.44))
    piece.solid((0, 0.32), centered(width), (0.44, 0.84))
    for x in (0.08, depth - 0.08):
        for foot in centered(width - 0.16):
            piece.post(x, foot, (0, 0.12), 0.03, style.wood, "pot")
    piece.add("cushion", (0.02, depth - 0.03), centered(width - 0.06), (0.1, 0.31), frame)
    piece.add("cushion", (0, 0.18), centered(width - 0.02), (0.1, 0.78), frame)
    for y in ((-width / 2, within[0]), (within[1], width / 2)):
        piece.add("cushion", (0.01, depth), y, (0.1, arm_top), frame)
        piece.solid((0.32, depth), y, (0.44, arm_top))
    for index in range(seats):
        y = (within[0] + index * seat, within[0] + (index + 1) * seat)
        piece.add("cushion", (0.16, depth), y, (0.29, 0.44), fabric)
        piece.add("cushion", (0.14, 0.32), y, (0.42, 0.85), fabric, pitch=-0.17)
    piece.clear.append(Box((depth, depth + 0.25), within, (0.1, 1.0)))
    bright = style.bright_fabric()
    for side in (-1, 1) if seats > 1 else (0,):
        y, turn = centered(0.38, side * (within[1] - 0.2)), -side * style.between(0.1, 0.4)
        piece.add("upright_pillow", (0.33, 0.47), y, (0.42, 0.78), bright, pitch=-0.35, yaw=turn)
    return piece


def bench(style: Style) -> Piece:
    piece, x, y, finish = (
        Piece("bench"),
        (0, 0.36),
        centered(style.between(0.8, 1.1)),
        style.casework(),
    )
    add_legs(piece, x, y, 0.39, 0.04, finish)
    piece.solid(x, y, (0.39, 0.42), finish)
    piece.solid(inset(x, 0.01), inset(y, 0.01), (0.1, 0.12), finish)
    piece.cushion(x, y, (0.42, 0.47), style.bright_fabric())
    for pair in (-0.2, 0.16):
        shoes = style.pick([CHARCOAL, style.accent()])
        for foot in centered(0.11, pair):
            piece.add("dome", (0.05, 0.31), centered(0.1, foot), (0.12, 0.2), shoes)
    return piece


def bed(style: Style, *, is_double: bool) -> Piece:
    """Return a bed, on which a robot can put things from one side."""
    width, end, top = style.between(1.45, 1.7) if is_double else 1.0, 2.08, 0.55
    piece, y, linen = Piece("bed"), centered(width), style.linen()
    frame, cover = style.pick([style.casework(), style.upholstery()]), style.bright_fabric()
    headboard = (0, 0.07), centered(width + 0.06), (0, style.between(0.95, 1.2))
    (piece.cushion if frame.kind == "fabric" else piece.solid)(*headboard, frame)
    piece.solid((0.07, end), y, (0, top))
    piece.trim((0.07, end - 0.02), inset(y, 0.02), (0.1, 0.32), frame)
    piece.trim((0.2, end - 0.15), inset(y, 0.12), (0, 0.1), CHARCOAL)
    piece.add("cushion", (0.05, end - 0.05), inset(y, 0.04), (0.28, top - 0.04), linen)
    duvet, throw = style.pick([(cover, style.upholstery()), (linen, cover)])
    piece.add("cushion", (0.62, end), y, (0.26, top), duvet)
    piece.add("cushion", (0.56, 0.86), inset(y, -0.005), (0.3, top + 0.012), linen.shaded(0.97))
    piece.add("cushion", (1.45, 1.92), inset(y, -0.012), (0.22, top + 0.004), throw)
    for middle in centered(width / 2 - 0.03) if is_double else (0.0,):
        piece.add("pillow", (0.08, 0.54), centered(0.66, middle), (0.5, 0.68), linen, pitch=0.25)
        small = centered(0.4, 0.8 * middle)
        piece.add("upright_pillow", (0.42, 0.54), small, (0.52, 0.84), cover, pitch=-0.6)
    piece.solid((0.07, 0.58), inset(y, 0.08), (top, 0.74))
    side = style.pick((-1, 1))
    piece.add_surface(Pose(1.5, side * (width / 2 - 0.06), top, side * QUARTER), 0.36, 0.8)
    return piece

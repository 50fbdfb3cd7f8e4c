"""Fixed things that stand on furniture. Each has one plain shape that collides."""

from robot_sim.houses.geometry import Span, centered
from robot_sim.houses.meshes import FOLIAGE
from robot_sim.houses.pieces import Finish, Piece
from robot_sim.houses.style import CERAMIC, CHARCOAL, LAMPLIGHT, Style

_TERRACOTTA = Finish("matte", (0.72, 0.42, 0.29))
_SOIL = Finish("matte", (0.2, 0.14, 0.1))
_SCREEN = Finish("gloss", (0.1, 0.13, 0.18))


def add_ornament(piece: Piece, style: Style, x: float, y: float, z: float) -> None:
    """Add a lamp, a plant or a vase, within 0.14 m of a point."""
    kind = style.pick(["lamp", "plant", "vase"])
    if kind == "lamp":
        add_table_lamp(piece, x, y, z, LAMPLIGHT, style.accent(), 0.13)
    elif kind == "plant":
        add_plant(piece, style, x, y, z, 0.14, 0.38)
    else:
        add_vase(piece, style, x, y, z)


def add_table_lamp(
    piece: Piece, x: float, y: float, z: float, shade: Finish, foot: Finish, radius: float
) -> None:
    piece.post(x, y, (z, z + 0.22), 0.06, foot, "vase")
    piece.post(x, y, (z + 0.21, z + 0.39), radius, shade, "shade")
    piece.solid(centered(0.16, x), centered(0.16, y), (z, z + 0.39))


def add_vase(piece: Piece, style: Style, x: float, y: float, z: float) -> None:
    piece.post(x, y, (z, z + 0.2), 0.06, style.accent()._replace(kind="gloss"), "vase")
    piece.post(x, y, (z + 0.15, z + 0.42), 0.12, style.leaves(), "bush")
    piece.solid(centered(0.12, x), centered(0.12, y), (z, z + 0.4))


def add_plant(
    piece: Piece, style: Style, x: float, y: float, z: float, radius: float, height: float
) -> None:
    rim, pot = z + 0.3 * height, 0.52 * radius
    finish = style.pick([_TERRACOTTA, CERAMIC, CHARCOAL, style.accent()])
    piece.post(x, y, (z, rim), pot, finish, "pot")
    piece.post(x, y, (rim - 0.07 * height, rim - 0.04 * height), 0.82 * pot, _SOIL, "dome")
    leaves = style.leaves()
    piece.post(x, y, (rim - 0.06 * height, z + height), radius, leaves, style.pick(FOLIAGE))
    piece.post(x, y, (rim - 0.06 * height, z + 0.8 * height), pot, leaves.shaded(0.75), "fronds")
    piece.solid(centered(1.5 * radius, x), centered(1.5 * radius, y), (z, z + height))


def add_books(piece: Piece, style: Style, y: Span, z: float) -> None:
    start = y[0]
    while (end := start + style.between(0.04, 0.09)) < y[1]:
        depth, height = style.between(0.2, 0.25), style.between(0.19, 0.28)
        piece.trim((0.03, 0.03 + depth), (start, end - 0.003), (z, z + height), style.accent())
        start = end
    piece.solid((0.03, 0.27), (y[0], start), (z, z + 0.26))


def add_screen(piece: Piece, x: float, y: float, width: float, z: float, finish: Finish) -> None:
    """Add a television or a monitor, which faces +x."""
    heights = (z + 0.08, z + 0.08 + 0.57 * width)
    piece.solid((x, x + 0.03), centered(width, y), heights, finish)
    glass = (heights[0] + 0.015, heights[1] - 0.015)
    piece.trim((x + 0.03, x + 0.031), centered(width - 0.03, y), glass, _SCREEN)
    piece.trim((x - 0.02, x), centered(0.07, y), (z, z + 0.2), finish)
    piece.solid((x - 0.06, x + 0.1), centered(0.3 * width, y), (z, z + 0.012), finish)

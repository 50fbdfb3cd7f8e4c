"""The colours and materials of one house, sampled so that they go together."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from robot_sim.houses.pieces import Finish
from robot_sim.houses.records import Vector

T = TypeVar("T")


def _colors(text: str) -> list[Vector]:
    return [(r / 255, g / 255, b / 255) for r, g, b in map(bytes.fromhex, text.split())]


WHITE = Finish("matte", (0.95, 0.95, 0.93))
CERAMIC = Finish("gloss", (0.94, 0.95, 0.96))
BLACK = Finish("gloss", (0.07, 0.07, 0.08))
CHARCOAL = Finish("matte", (0.2, 0.2, 0.21))
STEEL = Finish("metal", (0.72, 0.74, 0.76))
LAMPLIGHT = Finish("glow", (1.0, 0.94, 0.78))

_WOODS = _colors("d9b98c c9a06c b98a58 a06f45 80563a 5e4030 c8b59a a58f78")
_METALS = _colors("b8bcc2 b8bcc2 2a2a2d c2a05a")
_PALE_WALLS = _colors("f1ede4 ece6d8 e8e6e1 f0e6d2 e3e1da dfe5e0 e2e7ea efe3d9")
_STONES = _colors("eceae6 d9d4ca b9b6b0 6d6c6b 3c3c40 cdbb9f")
_TILES = _colors("e9e7e1 d8d2c5 bdbcb8 c9d6d8 8d9196 c89877 ded0b4")
_NEUTRAL_FABRICS = _colors("d8d0c0 b9b4ab 8c8c8e 5b5e64 c2ae92 e6e1d6")
_FACADES = _colors("e9e2d2 d8cfc0 c9ccce b9785f e4d3a8 9fb0b5")
_LEAVES = _colors("3f7d3c 2f6b3f 5a9143 467a52")
# Each has a soft colour for walls and cabinets, and then three strong ones.
_SCHEMES = [
    _colors(each)
    for each in (
        "a9bba4 4f7058 c9803f e0c068",
        "a7bccd 2f4a6e d9a441 b85c48",
        "e0bfa5 b5603f 3f6a6a d9b36a",
        "b5cfca 2f7777 e08e6d 39465a",
        "d9c2c0 8f4a55 6b7f8f c9a46b",
        "e6d49a c99a2e 44566b 7d8f69",
        "bfc2c7 3d4350 b3452f 7fa0b5",
        "c6c1cf 66688a 7d9b8a d1a77a",
        "cdbfa6 8a5a3a 62703f b9483a",
    )
]


class Style:
    """The attributes hold for the whole house. Each call of a method makes a new random choice."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self._soft, *self._strong = self.pick(_SCHEMES)
        self._pale = self.pick(_PALE_WALLS)
        self.wood = self._textured("wood", self.pick(_WOODS))
        self._other_wood = self.wood._replace(color=self.pick(_WOODS))
        self._planks = self._textured("floorboards", self.pick(_WOODS[:5] + _WOODS[6:]))
        self._paint = self._textured("paint", self._pale)
        self._fabric = self._textured("fabric", self.pick(_NEUTRAL_FABRICS))
        self.metal = Finish("metal", self.pick(_METALS))
        soft, strong = Finish("matte", self._soft), Finish("matte", self._strong[0])
        self.cabinets = self.pick([WHITE, self.wood, soft, strong])
        stone = self._textured("stone", self.pick(_STONES))
        self.worktop = stone if self.cabinets == self.wood or self.chance(0.7) else self.wood
        self.appliances = self.pick([STEEL, STEEL, CERAMIC])
        self.doors = self.pick([WHITE, self.wood, self._other_wood])
        self.window_frames = self.pick([WHITE, WHITE, CHARCOAL, self.wood])
        self.backsplash = self._textured("wall_tile", self.pick([WHITE.color, self._soft]))
        self.facade = self._textured(self.pick(["paint", "brick"]), self.pick(_FACADES))
        self.view = self._textured("outdoors", (1.0, 1.0, 1.0))
        self.is_panelled = self.chance(0.5)
        self.ceiling_height = self.between(2.45, 2.7)

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.rng.random() * len(choices))]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.rng.random())

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, low: float, high: float) -> float:
        """Return a random length in metres, rounded to whole centimetres."""
        return round(low + (high - low) * self.rng.random(), 2)

    def casework(self) -> Finish:
        """Return a finish for a table, a shelf or a chest."""
        return self.pick([self.wood, self.wood, self.wood, self._other_wood, WHITE])

    def upholstery(self) -> Finish:
        return self._fabric._replace(color=self.pick([*_NEUTRAL_FABRICS[:5], *self._strong]))

    def bright_fabric(self) -> Finish:
        return self._fabric._replace(color=self.pick([self._soft, *self._strong]))

    def linen(self) -> Finish:
        return self._fabric._replace(color=(0.95, 0.94, 0.91))

    def accent(self) -> Finish:
        """Return a finish for a book, a vase or a picture."""
        color = self.pick([self._soft, *self._strong, *self._strong, self._pale])
        return Finish("matte", color).shaded(self.pick([0.75, 1.0, 1.15]))

    def leaves(self) -> Finish:
        return Finish("gloss", self.pick(_LEAVES))

    def rug(self) -> Finish:
        return self._textured("rug", self.pick([self._soft, *self._strong, *_NEUTRAL_FABRICS]))

    def artwork(self) -> Finish:
        return self._textured("picture", (1.0, 1.0, 1.0))

    def floor(self, room: str) -> Finish:
        if room == "bathroom" or (room in ("kitchen", "hall") and self.chance(0.55)):
            return self._textured("tile", self.pick(_TILES)).shaded(0.9)
        if room in ("bedroom", "office") and self.chance(0.3):
            return self._textured("carpet", self.pick(_NEUTRAL_FABRICS[:3])).shaded(0.9)
        return self._planks

    def walls(self, room: str) -> list[Finish]:
        """Return the finishes of a room's four walls, of which one may stand out."""
        usual = self._paint._replace(color=self.pick([self._pale, self._pale, self._soft]))
        if room == "bathroom" and self.chance(0.6):
            usual = self._textured("wall_tile", usual.color)
        walls = [usual] * 4
        if room not in ("kitchen", "bathroom", "hall") and self.chance(0.45):
            painted = usual._replace(color=self.pick([self._soft, self._strong[0]]))
            papered = self._textured("wallpaper", self._soft)
            walls[self.pick(range(4))] = self.pick([painted, papered])
        return walls

    def _textured(self, kind: str, color: Vector) -> Finish:
        return Finish(kind, color, int(self.rng.integers(1 << 30)))

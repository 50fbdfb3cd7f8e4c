"""The kinds of surface: each one's pattern, scale, shine and usual colours."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from robot_sim.houses.textures import patterns


class Kind(NamedTuple):
    pattern: Callable[[int, Generator], patterns.Image]
    variants: int
    period: float | None
    """The metres after which the image repeats, or None if it covers a face once."""
    specular: float
    palette: str
    """Hexadecimal colours."""
    emission: float = 0.0


_WOODS = "e3c598 d4ab74 c08f58 a8703f 8a5a36 6b4630 c9b49a"
_CLOTHS = "5b7f95 48726b 9aa7ad c9bda8 b5654d d1a84f 7d8f62 5c6378 a5788a e2ddd2"
_WALLS = "f5f2ea f2ebdc e9e6df dfe7e2 dbe4ec f1e2d3 e6e8d5 ecdfdc cfdad6"

KINDS = {
    "wood": Kind(patterns.wood, 3, 0.6, 0.12, _WOODS),
    "floorboards": Kind(patterns.floorboards, 3, 1.6, 0.1, _WOODS),
    "tile": Kind(patterns.tile, 4, 0.6, 0.3, "f4f3ee e6dfd0 cfdde0 c3c7c9 d5e2d3 d9b99b"),
    "wall_tile": Kind(patterns.tile, 3, 0.45, 0.3, "f4f3ee e6dfd0 cfdde0 d5e2d3"),  # no checks
    "brick": Kind(patterns.brick, 2, 0.65, 0.0, "c9785a b8705c f0ebe2 d9b48c"),
    "stone": Kind(patterns.stone, 3, 0.7, 0.3, "f3f1ec dcd6ca b4b4b2 cbbba3 63656a"),
    "fabric": Kind(patterns.fabric, 4, 0.3, 0.0, _CLOTHS),
    "carpet": Kind(patterns.carpet, 2, 0.5, 0.0, "d3c8b4 b9b6b0 a3adb5 c2ad94 a5ad9a"),
    "paint": Kind(patterns.paint, 2, 1.0, 0.02, _WALLS),
    "wallpaper": Kind(patterns.wallpaper, 3, 0.45, 0.0, _WALLS),
    "metal": Kind(patterns.metal, 1, 0.4, 0.6, "d5d8dc b4b8bd 55575c"),
    "rug": Kind(patterns.rug, 4, None, 0.0, "c8594a 6f9bbd e5d7bd 77a595 dfb662 b9b9bd c58f9c"),
    "picture": Kind(patterns.picture, 6, None, 0.05, "ffffff"),
    "outdoors": Kind(patterns.outdoors, 3, None, 0.0, "ffffff", emission=0.7),
}

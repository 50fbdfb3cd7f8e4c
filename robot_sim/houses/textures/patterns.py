"""Procedural images. Those that repeat are made of periodic functions, so they have no seam.

Each function takes a variant's number and a generator, and returns brightnesses from 0 to 1 as
(rows, columns), for a material to tint, or colours as (rows, columns, 3).
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Image = NDArray[np.floating]


def noise(rng: Generator, side: int, across: float, down: float | None = None) -> Image:
    """Return periodic noise of unit variance, with about so many features along each side."""
    x = np.fft.rfftfreq(side, 1 / side)[None, :] / across
    y = np.fft.fftfreq(side, 1 / side)[:, None] / (down or across)
    spectrum = np.fft.rfft2(rng.standard_normal((side, side))) * np.exp(-(x * x + y * y))
    spectrum[0, 0] = 0
    image = np.fft.irfft2(spectrum)
    return np.asarray(image / image.std())


def clouds(rng: Generator, side: int, features: float) -> Image:
    """Return noise with detail at four scales."""
    return np.asarray(sum(noise(rng, side, features * 2**n) / 2**n for n in range(4)))


def _grid(side: int) -> tuple[Image, Image]:
    """Return x and y of the pixels' centres, from 0 to 1. y runs down."""
    x, y = np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2)
    return x, y


def _step(value: Image, width: float) -> Image:
    """Return 0 below zero and 1 above, with an edge `width` wide."""
    return np.clip(value / width + 0.5, 0, 1)


def _wave(turns: Image) -> Image:
    return np.asarray(np.cos(2 * np.pi * turns))


def _courses(
    rng: Generator, side: int, columns: int, rows: int, shifts: Image, joint: float
) -> tuple[Image, Image]:
    """Lay rows of rectangles, each row shifted by a share of one rectangle.

    Returns:
        A number from -1 to 1 for each rectangle, and 0 in the joints with 1 elsewhere. A joint is
        `joint` pixels wide.
    """
    x, y = _grid(side)
    row = (y * rows).astype(int)
    along = x * columns + shifts[row]
    shades = rng.uniform(-1, 1, (rows, columns))[row, along.astype(int) % columns]
    inside = np.minimum(
        abs((along + 0.5) % 1 - 0.5) / columns, abs((y * rows + 0.5) % 1 - 0.5) / rows
    )
    return shades, _step(inside * side - joint / 2, 1)


def wood(variant: int, rng: Generator, side: int = 128) -> Image:
    rings = _grid(side)[1] * (9, 14, 6)[variant] + 0.55 * noise(rng, side, 1.2, 3.5)
    late_wood = (0.5 + 0.5 * _wave(rings)) ** 3
    fibres = noise(rng, side, 3, side / 2)
    return np.asarray(0.93 - 0.09 * late_wood + 0.022 * fibres + 0.02 * noise(rng, side, 1.5, 6))


def floorboards(variant: int, rng: Generator) -> Image:
    columns, rows = ((1, 8), (2, 12), (3, 16))[variant]
    shifts = np.arange(rows) * 0.382 % 1
    shades, board = _courses(rng, 256, columns, rows, shifts, 1.0)
    down, across = np.indices(shades.shape)
    # Each board is cut from another part of the tree.
    grain = wood(1, rng, 256)[(2 * down + (shades * 999).astype(int)) % 256, across]
    return np.asarray(grain * (0.94 + 0.08 * shades) * (0.55 + 0.45 * board))


def tile(variant: int, rng: Generator) -> Image:
    columns, rows, shift = ((2, 2, 0), (4, 4, 0), (3, 6, 0.5), (2, 2, 0))[variant]
    shades, face = _courses(rng, 128, columns, rows, np.arange(rows) * shift, 1.5)
    glaze = 0.96 + 0.02 * shades + 0.008 * clouds(rng, 128, 4)
    if variant == 3:
        x, y = _grid(128)
        glaze *= np.where((x < 0.5) == (y < 0.5), 1, 0.55)
    return np.asarray(glaze * face + 0.66 * (1 - face))


def brick(variant: int, rng: Generator) -> Image:
    shades, face = _courses(rng, 128, 3, 8, np.arange(8) * 0.5, 2.0)
    clay = 0.8 + 0.1 * shades + 0.03 * noise(rng, 128, 40)
    return np.asarray(clay * face + (1.0, 0.5)[variant] * (1 - face))


def stone(variant: int, rng: Generator) -> Image:
    if variant == 0:  # marble
        x, y = _grid(128)
        veins = np.exp(-5 * abs(_wave(x + y + 0.2 * clouds(rng, 128, 2.5))))
        return 0.96 - 0.2 * veins + 0.015 * clouds(rng, 128, 4)
    if variant == 1:  # granite
        return np.asarray(0.85 + 0.075 * noise(rng, 128, 60) + 0.025 * noise(rng, 128, 14))
    return np.asarray(0.9 + 0.028 * clouds(rng, 128, 4) + 0.015 * noise(rng, 128, 60))  # concrete


def fabric(variant: int, rng: Generator) -> Image:
    x, y = _grid(128)
    threads = 0.9 + 0.025 * (noise(rng, 128, 8, 64) + noise(rng, 128, 64, 8))
    bands = _step(_wave(3 * x), 0.2), _step(_wave(3 * y), 0.2)
    dyes = (1.0, 1 + 0.05 * _wave(20 * (x + y)), 1.05 - 0.2 * bands[0], 1.08 - 0.14 * sum(bands))
    return np.asarray(threads * dyes[variant])


def carpet(variant: int, rng: Generator) -> Image:
    ribs = 0.03 * variant * _wave(32 * _grid(128)[0])
    return np.asarray(0.9 + 0.04 * noise(rng, 128, 64) + 0.012 * noise(rng, 128, 5) + ribs)


def paint(variant: int, rng: Generator) -> Image:
    return 0.98 + 0.003 * (1 + variant) * (noise(rng, 64, 3) + noise(rng, 64, 24))


def wallpaper(variant: int, rng: Generator) -> Image:
    x, y = _grid(128)
    lattice = _wave(2 * x) + _wave(2 * y)
    ink = (
        _step(_wave(3 * x), 0.2),
        _step(0.18 - abs(lattice), 0.15),
        _step(_wave(2 * (x + y)) + _wave(2 * (x - y)) - 1.6, 0.15),
    )[variant]
    return np.asarray(0.98 - 0.11 * ink + 0.005 * noise(rng, 128, 40))


def metal(variant: int, rng: Generator) -> Image:
    return 0.94 + 0.015 * noise(rng, 64, 1.5, 32)


def rug(variant: int, rng: Generator) -> Image:
    x, y = (abs(each - 0.5) for each in _grid(256))
    margin = 0.5 - np.maximum(x, y)
    field = (
        _step(_wave(7 * (x + y)), 0.3) * _step(0.36 - x - y, 0.01),
        _step(0.3 - abs(_wave(6 * x) + _wave(4 * y)), 0.2),
        _step(_wave(9 * x) + 0.6 * _wave(18 * x), 0.3),
        _step(_wave(9 * np.hypot(x, y) + 0.2 * np.cos(8 * np.arctan2(y, x))), 0.4),
    )[variant]
    border = _step(0.012 - abs(abs(margin - 0.07) - 0.025), 0.005)
    light = np.where(margin < 0.12, border, 0.8 * field)
    return 0.62 + 0.34 * light + 0.022 * noise(rng, 256, 100)


def _over(image: Image, color: tuple[float, ...] | Image, cover: Image) -> Image:
    return np.asarray(image + (np.asarray(color) - image) * cover[..., None])


def _hills(rng: Generator, sky: Image, near: Image, far: Image) -> Image:
    y, image = _grid(len(sky))[1], sky
    for depth in np.linspace(0, 1, 4):
        ridge = 0.5 + 0.35 * depth + 0.04 * clouds(rng, len(sky), 1.5)[0]
        image = _over(image, far + (near - far) * depth, _step(y - ridge, 0.01))
    return image


def picture(variant: int, rng: Generator) -> Image:
    x, y = _grid(128)
    inks = rng.permutation(
        [(0.85, 0.45, 0.27), (0.2, 0.36, 0.52), (0.9, 0.74, 0.35), (0.35, 0.52, 0.42)]
    )
    image: Image = np.full((128, 128, 3), (0.95, 0.92, 0.85))
    for index, ink in enumerate(inks[: 1 if variant % 2 else 4]):
        dx, dy = x - rng.uniform(0.3, 0.7), y - rng.uniform(0.25, 0.4 if variant % 2 else 0.75)
        distance = np.maximum(abs(dx), 1.6 * abs(dy)) if index % 2 else np.hypot(dx, dy)
        image = _over(image, ink, 0.9 * _step(0.14 + 0.03 * (-index % 4) - distance, 0.01))
    return _hills(rng, image, 0.6 * inks[1], 0.5 + 0.5 * inks[2]) if variant % 2 else image


def outdoors(variant: int, rng: Generator) -> Image:
    y = _grid(128)[1]
    sky = _over(np.full((128, 128, 3), (0.55, 0.74, 0.96)), (0.93, 0.96, 1.0), _step(y - 0.3, 0.6))
    sky = _over(sky, (1.0, 1.0, 1.0), _step(clouds(rng, 128, 3) - 0.9, 1.5))
    land = _hills(rng, sky, np.array([0.36, 0.56, 0.3]), np.array([0.66, 0.78, 0.76]))
    return land + (0.03 * noise(rng, 128, 30) * _step(y - 0.65, 0.3))[..., None]

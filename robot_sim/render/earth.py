"""A picture of the Earth, made from rough outlines and noise. It is scenery, and no map."""

import functools
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Image = NDArray[Any]

_WIDTH, _HEIGHT = 3072, 1536
# Longitude and latitude in degrees, in turn.
_LAND = (
    # The Americas
    "-168 66 -157 71 -128 70 -95 70 -83 68 -94 60 -81 52 -78 62 -68 60 -56 52 -66 44 -75 37 -81 31 "
    "-80 25 -84 30 -97 29 -96 19 -88 21 -84 15 -81 9 -72 12 -60 9 -50 1 -35 -6 -41 -22 -48 -27 "
    "-58 -38 -65 -43 -68 -55 -75 -50 -70 -18 -81 -5 -78 7 -86 11 -105 19 -117 32 -124 41 -125 49 "
    "-138 59 -152 60 -163 55",
    # Africa
    "-17 21 -6 35 10 37 11 33 20 31 32 31 43 12 51 11 39 -5 40 -15 33 -27 26 -34 18 -34 12 -17 "
    "13 -9 9 4 -8 4 -17 13",
    # Europe and Asia
    "-9 37 -9 43 -1 44 -4 48 8 54 21 55 24 60 22 66 17 61 13 56 5 59 15 68 27 71 42 67 69 70 "
    "104 77 113 73 160 70 180 68 180 64 164 60 157 51 158 61 137 55 140 48 128 39 127 35 118 39 "
    "122 30 107 20 109 12 100 13 104 1 98 9 92 22 80 15 78 8 72 21 57 26 48 30 52 24 60 22 43 13 "
    "33 30 36 36 27 37 22 37 13 45 17 39 8 44 3 42 -2 37",
    "114 -22 130 -12 140 -18 142 -11 153 -26 149 -38 140 -38 131 -31 115 -34",  # Australia
    "-72 78 -35 83 -19 77 -23 70 -44 60 -53 68",  # Greenland
    "-180 -78 -150 -76 -75 -72 -60 -64 -55 -78 0 -70 55 -66 135 -66 170 -71 180 -78 180 -95 "
    "-180 -95",  # Antarctica
    # Islands
    "-5 50 1 51 -3 58 -6 57",
    "44 -17 49 -12 50 -16 47 -25 44 -24",
    "130 32 140 35 144 44 141 44 138 37",
    "109 1 117 7 119 1 116 -4 110 -3",
    "95 5 104 -1 106 -6 114 -8 104 -6",
    "131 -1 142 -3 150 -10 138 -8",
    "167 -46 174 -36 178 -38 170 -46",
)
_DESERTS = (
    "-16 18 -8 31 33 30 48 37 75 45 115 45 100 37 70 26 56 19 36 14",
    "116 -22 138 -21 143 -31 120 -30",
    "14 -19 24 -21 23 -31 17 -30",
    "-118 41 -105 39 -102 26 -115 31",
)
_DEEP, _SHALLOW = (8, 36, 92), (20, 84, 138)
_FOREST, _GRASS, _SAND, _WHITE = (34, 72, 34), (104, 118, 62), (202, 170, 116), (244, 246, 250)


@functools.lru_cache(maxsize=1)
def earth_cube(size: int) -> NDArray[np.uint8]:
    """Return the (6, size, size, 3) RGB faces of a cube map. North is +z and Greenwich is at +x."""
    flat = _flat_map()
    across = (np.arange(size, dtype=np.float32) + 0.5) * 2 / size - 1
    s, t = np.meshgrid(across, across)
    one, faces = np.ones_like(s), []
    # In OpenGL's order and orientation.
    for x, y, z in (
        *((one, -t, -s), (-one, -t, s)),
        *((s, one, t), (s, -one, -t)),
        *((s, -t, one), (-s, -t, -one)),
    ):
        column = (np.arctan2(y, x) / (2 * np.pi) + 0.5) * _WIDTH - 0.5
        row = (np.arctan2(np.hypot(x, y), z) / np.pi * _HEIGHT - 0.5).clip(0, _HEIGHT - 1)
        faces.append(cv2.remap(flat, column, row, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP))
    return np.array(faces, np.uint8)


@functools.lru_cache(maxsize=2)
def earth_tiles(rows: int) -> tuple[Floats, Floats, Floats]:
    """Return the surface as n nearly square tiles, in that many rows from pole to pole.

    These are (n, 3, 3) axes whose columns are east, north and up, (n, 2) half sides in radii, and
    (n, 3) colours from 0 to 1.
    """
    step = np.pi / rows
    latitudes = np.pi / 2 - (np.arange(rows) + 0.5) * step
    counts = np.ceil(2 * rows * np.cos(latitudes)).astype(int)
    row = np.repeat(np.arange(rows), counts)
    share = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
    latitude, longitude = latitudes[row], 2 * np.pi * (share - 0.5)
    east = np.column_stack([-np.sin(longitude), np.cos(longitude), 0 * share])
    up = np.cos(latitude)[:, None] * np.cross(east, (0, 0, 1))
    up[:, 2] = np.sin(latitude)
    widest = np.cos((np.abs(latitude) - step / 2).clip(0))
    sides = np.column_stack([np.pi * widest / counts[row], np.full(len(row), step / 2)])
    small = cv2.resize(_flat_map(), (2 * rows, rows), interpolation=cv2.INTER_AREA)
    colours = small[row, (share * 2 * rows).astype(int)] / 255
    return np.stack([east, np.cross(up, east), up], axis=2), sides, colours


@functools.cache
def _flat_map() -> NDArray[np.uint8]:
    """Return the whole surface, with longitude and latitude in even steps."""
    rng = np.random.default_rng(0)
    relief, weather = _noise(rng, 48, 0.8), _noise(rng, 48, 0.85)
    latitude = np.abs(np.linspace(90, -90, _HEIGHT, dtype=np.float32))[:, None]
    height = _filled(_LAND, 1.0) - 0.5 + 0.12 * relief
    ground = _blend(_plain(_FOREST), _plain(_GRASS), 0.45 + 0.3 * relief)
    dryness = _filled(_DESERTS, 3)
    ground = _blend(ground, _plain(_SAND), 1.1 * dryness + 0.15 * relief - 0.2)
    image = _blend(_blend(_plain(_DEEP), _plain(_SHALLOW), 1 + 3 * height), ground, 40 * height)
    ice = (latitude - 76 + 12 * (height > 0) + 2 * relief) / 2
    clouds = (0.9 * weather - 0.45 - 1.2 * dryness).clip(0, 0.92)
    return _blend(image, _plain(_WHITE), np.maximum(ice, clouds))


def _noise(rng: np.random.Generator, cells: int, roughness: float) -> Image:
    """Return fractal noise of unit variance, whose left and right edges meet."""
    total: Image = rng.standard_normal((cells // 2, cells), np.float32)
    weight = 1.0
    while total.shape[1] < _WIDTH:
        wrapped = np.pad(total, ((0, 0), (2, 2)), "wrap")
        total, weight = cv2.pyrUp(wrapped)[:, 4:-4], weight * roughness
        if total.shape[1] < _WIDTH:
            total = total + weight * rng.standard_normal(total.shape, np.float32)
    fitted = cv2.resize(total, (_WIDTH, _HEIGHT))
    return np.asarray(fitted / fitted.std(), np.float32)


def _filled(outlines: tuple[str, ...], blur_degrees: float) -> Image:
    """Return 1 inside the outlines and 0 outside, with soft edges."""
    mask = np.zeros((360, 720), np.float32)
    for outline in outlines:
        corners = np.array(outline.split(), int).reshape(-1, 2) * (2, -2) + (360, 180)
        cv2.fillPoly(mask, [corners.astype(np.int32)], (1.0,))
    soft = cv2.GaussianBlur(mask, (0, 0), 2 * blur_degrees)
    return np.asarray(cv2.resize(soft, (_WIDTH, _HEIGHT)), np.float32)


def _plain(colour: tuple[int, int, int]) -> NDArray[np.uint8]:
    return np.tile(np.array(colour, np.uint8), (_HEIGHT, _WIDTH, 1))


def _blend(under: NDArray[np.uint8], over: NDArray[np.uint8], share: Image) -> NDArray[np.uint8]:
    share = share.clip(0, 1).astype(np.float32)
    return np.asarray(cv2.blendLinear(under, over, 1 - share, share), np.uint8)

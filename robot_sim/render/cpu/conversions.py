"""Turning finished pictures upright, and into the planes that a video encoder takes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.compiler import entry_point, inline
from robot_sim.render.cpu.image_memory import (
    load_pixels,
    load_quarters,
    store_bytes,
    store_quarters,
)
from robot_sim.render.cpu.lanes import Ints, across, lane_numbers, permuted, where

Bytes = NDArray[np.uint8]


def turned(image: NDArray[Any], turns: int) -> NDArray[Any]:
    """Return `np.rot90(image, turns)` in C order, which for RGB is many times quicker than that."""
    if not turns % 4:
        return np.ascontiguousarray(image)
    height, width, *channels = image.shape
    if turns % 2 == 0 or image.dtype != np.uint8 or channels != [3] or min(height, width) < 4:
        return np.ascontiguousarray(np.rot90(image, turns))
    result = np.empty((width, height, 3), np.uint8)
    turn_quarter(np.ascontiguousarray(image), turns % 4 == 3, result)
    return result


def yuv420(rgb: Bytes, turns: int = 0) -> Bytes:
    """Turn an (H, W, 3) image with even sides counter-clockwise, and convert it.

    Returns:
        The Y, U and V planes one after the other, in rows as wide as the turned image. They are
        BT.601 with limited range, in 4:2:0.
    """
    rgb = turned(rgb, turns)
    height, width, _ = rgb.shape
    if width < 16:  # the kernel takes sixteen pixels at a time
        wide = yuv420(np.pad(rgb, ((0, 0), (0, 16 - width), (0, 0))))
        planes = wide[:height, :width], wide[height:].reshape(-1, 8)[:, : width // 2]
        return np.concatenate(planes, axis=None).reshape(-1, width)
    result = np.empty(height * width * 3 // 2, np.uint8)
    convert(rgb, result)
    return result.reshape(-1, width)


@entry_point
def turn_quarter(image: Bytes, clockwise: bool, result: Bytes) -> None:
    """Go block by block. The last of a row or column overlaps the one before."""
    height, width, _ = image.shape
    transposed = (lane_numbers() >> 2) + 4 * (lane_numbers() & 3)
    down, up = (-3 * width, 3 * height) if clockwise else (3 * width, -3 * height)
    for first_row in range(0, width, 4):
        for first_column in range(0, height, 4):
            x, column = min(first_row, width - 4), min(first_column, height - 4)
            y, row = (height - 1 - column, x) if clockwise else (column, width - 1 - x)
            block = permuted(load_quarters(image, 3 * (y * width + x), down), transposed)
            store_quarters(block, result, 3 * (row * height + column), up)


@inline
def _channels(pixels: Ints) -> tuple[Ints, Ints, Ints]:
    return pixels & 0xFF, (pixels >> 8) & 0xFF, (pixels >> 16) & 0xFF


@inline
def _luma(r: Ints, g: Ints, b: Ints) -> Ints:
    return (r * 16829 + g * 33039 + b * 6416 + (33 << 15)) >> 16


@entry_point
def convert(rgb: Bytes, planes: Bytes) -> None:
    """Go two rows at a time. Even lanes work out U and odd lanes V, for their square of pixels."""
    height, width, _ = rgb.shape
    area, is_u = height * width, (lane_numbers() & 1) == 0
    apart = 2 * (lane_numbers() & 7) + (lane_numbers() >> 3)
    for y in range(0, height, 2):
        for first in range(0, width, 16):
            x = min(first, width - 16)
            r, g, b = _channels(load_pixels(rgb, y, x))
            s, h, c = _channels(load_pixels(rgb, y + 1, x))
            at = y * width + x
            store_bytes(_luma(r, g, b), planes, at, at + 8)
            store_bytes(_luma(s, h, c), planes, at + width, at + width + 8)
            r, g, b = r + s, g + h, b + c
            chroma = (r + across(r)) * where(is_u, -9714, 28784) + (257 << 17)
            chroma += (g + across(g)) * where(is_u, -19070, -24103)
            chroma += (b + across(b)) * where(is_u, 28784, -4681)
            at = area + (y >> 1) * (width >> 1) + (x >> 1)
            store_bytes(permuted(chroma >> 18, apart), planes, at, at + (area >> 2))

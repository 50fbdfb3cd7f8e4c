"""From RGB to the planes that a video encoder takes: BT.601 with limited range, in 4:2:0."""

import numpy as np
from numpy.typing import NDArray

from robot_sim.kernels.compiler import entry_point

Bytes = NDArray[np.uint8]


def yuv420(rgb: Bytes, turns: int = 0) -> Bytes:
    """Convert an (H, W, 3) image with even sides, and turn it counter-clockwise.

    Returns:
        The Y, U and V planes one after the other, in rows as wide as the turned image.
    """
    height, width, _ = rgb.shape
    planes = np.empty(height * width * 3 // 2, np.uint8)
    luma, chroma = planes[: height * width], planes[height * width :]
    luma, chroma = luma.reshape(height, width), chroma.reshape(2, height // 2, width // 2)
    rows = np.ascontiguousarray(rgb).reshape(height, -1)
    convert(rows, luma, chroma, np.empty(3 * width, np.int32))
    if turns % 4:
        planes = np.concatenate([np.rot90(luma, turns), np.rot90(chroma, turns, (1, 2))], axis=None)
    return planes.reshape(-1, height if turns % 2 else width)


@entry_point
def convert(rows: Bytes, luma: Bytes, chroma: Bytes, sums: NDArray[np.int32]) -> None:
    """Fill in the planes. Each loop is kept simple enough for the compiler to vectorise it."""
    height, width = luma.shape
    for y in range(height):
        for x in range(width):
            r, g, b = rows[y, 3 * x], rows[y, 3 * x + 1], rows[y, 3 * x + 2]
            luma[y, x] = np.int32(16829 * r + 33039 * g + 6416 * b + (33 << 15)) >> 16
    for y in range(height // 2):
        for x in range(3 * width):
            sums[x] = np.int32(rows[2 * y, x]) + rows[2 * y + 1, x]
        for x in range(width // 2):
            r, g, b = (
                sums[6 * x] + sums[6 * x + 3],
                sums[6 * x + 1] + sums[6 * x + 4],
                sums[6 * x + 2] + sums[6 * x + 5],
            )
            chroma[0, y, x] = np.int32(28784 * b - 9714 * r - 19070 * g + (257 << 17)) >> 18
            chroma[1, y, x] = np.int32(28784 * r - 24103 * g - 4681 * b + (257 << 17)) >> 18

"""From rendered samples to a camera's pixels. Images are (H, 3 * W), with RGB along each row."""

import numpy as np

from robot_sim.kernels.compiler import entry_point
from robot_sim.render.effects.kernels.randomness import Array, field, hashed


@entry_point
def halve(samples: Array, image: Array) -> None:
    """Give each pixel the mean of its 2 x 2 samples."""
    for y in range(len(image)):
        upper, lower, row = samples[2 * y], samples[2 * y + 1], image[y]
        for x in range(len(row) // 3):
            for channel in range(3):
                left, right = np.uint64(6 * x + channel), np.uint64(6 * x + channel + 3)
                total = np.int32(upper[left] + upper[right] + lower[left] + lower[right])
                row[np.uint64(3 * x + channel)] = np.float32(total) * np.float32(0.25)


@entry_point
def blur(image: Array, taps: Array, padded: Array, result: Array) -> None:
    """Convolve both ways, repeating the edges. `padded` is a row with room for the taps."""
    (height, width), reach = image.shape, len(taps) // 2
    middle = padded[3 * reach : 3 * reach + width]
    for y in range(height):
        middle[:] = 0
        for tap in range(len(taps)):
            row, weight = image[min(max(y + tap - reach, 0), height - 1)], taps[tap]
            for x in range(width):
                middle[x] += weight * row[x]
        for x in range(3 * reach):
            padded[x], padded[3 * reach + width + x] = middle[x % 3], middle[width - 3 + x % 3]
        total = result[y]
        total[:] = 0
        for tap in range(len(taps)):
            row, weight = padded[3 * tap :], taps[tap]
            for x in range(width):
                total[x] += weight * row[x]


@entry_point
def expose(image: Array, gains: Array, noise: Array, key: int, result: Array) -> None:
    """Multiply by the gains, add values drawn from `noise`, and round to bytes."""
    width = image.shape[1] // 3
    for y in range(len(image)):
        row, gain, out = image[y], gains[y], result[y]
        for x in range(width):
            bits = hashed(key, y * width + x)
            for channel in range(3):
                at = np.uint64(3 * x + channel)
                level = row[at] * gain[at] + noise[field(bits, channel)] + np.float32(0.5)
                out[at] = min(max(np.int32(level), 0), 255)

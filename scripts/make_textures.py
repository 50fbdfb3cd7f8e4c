"""Draw the textures in models/: the room's floor and the fingertip ArUco tags."""

from pathlib import Path

import cv2
import numpy as np

MODELS = Path(__file__).resolve().parents[1] / "models"


def planks(size=256, count=8):
    """Return a BGR picture of floorboards that tiles."""
    rng = np.random.default_rng(0)
    width = size // count
    shade = np.empty((size, size))
    for row in range(0, size, width):
        grain = rng.normal(0, 0.02, (width, 1)) + rng.normal(0, 0.05)
        shade[row : row + width] = 1 + grain
        shade[row] *= 0.75
        shade[row : row + width, rng.integers(size)] *= 0.78
    return (shade[..., None] * (140, 172, 200)).clip(0, 255).astype(np.uint8)


def tag(marker_id, cell=16):
    """Return a 6 x 6 tag inside a white margin one cell wide."""
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_6X6_250)
    marker = cv2.aruco.generateImageMarker(dictionary, marker_id, 8 * cell)
    return cv2.cvtColor(np.pad(marker, cell, constant_values=255), cv2.COLOR_GRAY2BGR)


if __name__ == "__main__":
    cv2.imwrite(str(MODELS / "textures/planks.png"), planks())
    cv2.imwrite(str(MODELS / "stretch4/aruco_left.png"), tag(200))
    cv2.imwrite(str(MODELS / "stretch4/aruco_right.png"), tag(201))

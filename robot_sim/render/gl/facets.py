"""Any lens as a few pinhole images, which are all that OpenGL can draw."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from robot_sim.render.lens import CameraIntrinsics, trace_pixels

# Facets are sharper than the lens, so that the nearest of their pixels is close enough.
_SHARPNESS = 1.25
_LARGEST_FOCAL = 2000.0  # pixels; a facet is at most twice this a side
# Right, down and ahead of each face of a cube around the camera, in its optical frame.
_CUBE = np.array(
    [
        [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
        [(0, 0, -1), (0, 1, 0), (1, 0, 0)],
        [(0, 0, 1), (0, 1, 0), (-1, 0, 0)],
        [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
        [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
        [(-1, 0, 0), (0, 1, 0), (0, 0, -1)],
    ],
    np.float32,
)


class Facet(NamedTuple):
    """A pinhole camera, turned within the optical frame of the real one."""

    axes: NDArray[np.float32]
    intrinsics: CameraIntrinsics


class Mosaic:
    """The facets of a curved lens, and which of their pixels each of its own pixels shows."""

    def __init__(self, lens: CameraIntrinsics) -> None:
        rays = np.empty((lens.height, lens.width, 3), np.float32)
        gains = np.empty(rays.shape[:2], np.float32)
        for top in range(0, lens.height, 64):  # in strips, as the working is many times larger
            rows = np.arange(top, min(top + 64, lens.height))
            rays[rows], gains[rows] = trace_pixels(lens, np.arange(lens.width), rows)
        flat, gain = rays.reshape(-1, 3), gains.ravel()
        nearest_face = np.einsum("nx,fx->nf", flat, _CUBE[:, 2]).argmax(axis=1)
        focal = min(_SHARPNESS * max(lens.fx, lens.fy), _LARGEST_FOCAL)

        self.facets: list[Facet] = []
        self._source = np.full(len(flat), -1, np.int32)
        self._stretch = np.zeros(len(flat), np.float32)
        start = 0
        for face, axes in enumerate(_CUBE):
            pixels = np.flatnonzero((nearest_face == face) & (gain > 0))
            if not pixels.size:
                continue
            x, y, z = np.einsum("ax,nx->an", axes, flat[pixels])
            column, row = np.rint(focal * x / z).astype(int), np.rint(focal * y / z).astype(int)
            left, top = int(column.min()), int(row.min())
            width, height = int(column.max()) - left + 1, int(row.max()) - top + 1
            pinhole = CameraIntrinsics(
                width=width, height=height, fx=focal, fy=focal, cx=-left, cy=-top
            )
            self.facets.append(Facet(axes, pinhole))
            self._source[pixels] = start + (row - top) * width + column - left
            along = 1.0 if lens.model == "kannala_brandt" else flat[pixels, 2]
            self._stretch[pixels] = along / z
            start += width * height
        self._dimmed = np.flatnonzero((gain > 0) & (gain < 1))
        self._dimming = gain[self._dimmed, None]

    def assemble(self, kind: str, images: list[NDArray[Any]], output: NDArray[Any]) -> None:
        """Fill `output` from one image of each facet."""
        pixels = output.reshape(len(self._source), -1)
        nothing = np.full_like(pixels[:1], -1 if kind == "segmentation" else 0)
        pieces = [image.reshape(-1, pixels.shape[1]) for image in images]
        np.take(np.concatenate([*pieces, nothing]), self._source, 0, pixels, mode="wrap")
        if kind == "depth":
            pixels *= self._stretch[:, None]
        elif kind == "rgb":
            pixels[self._dimmed] = pixels[self._dimmed] * self._dimming + 0.5

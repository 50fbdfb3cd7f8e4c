"""Making one camera's image from plain renderings. Importing this loads numba."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from scipy.special import ive

from robot_sim.render.effects.config import Amount, CameraEffects
from robot_sim.render.effects.kernels import colour, occlusion, stereo
from robot_sim.render.effects.kernels.randomness import NORMALS, Array
from robot_sim.render.lens import CameraIntrinsics, trace_pixels
from robot_sim.render.views import View

_GAMMA = 2.2  # a pixel's level is the light to the power of one over this
_FAR = np.float32(1e4)  # metres, for where nothing is seen
_DARKEST = 0.2  # the share of the light that contact shading always leaves


class Imager(Protocol):
    views: Sequence[View]
    """The plain renderings that it needs."""

    def develop(self, images: Sequence[Array], key: int, out: Array) -> None:
        """Fill `out` from the images of `views`. `key` seeds the frame's noise."""


def imager_for(view: View, effects: CameraEffects, rng: np.random.Generator) -> Imager | None:
    """Return None if the plain rendering is the image."""
    amounts = [getattr(effects, name) for name in _ColourImager.AMOUNTS]
    if view.kind == "rgb" and (effects.antialias or effects.contact_shading or any(amounts)):
        return _ColourImager(view, effects, *(_drawn(each, rng) for each in amounts))
    if view.kind == "depth" and effects.stereo_baseline and view.intrinsics.model != "orthographic":
        return _StereoImager(view, effects.stereo_baseline)
    return None


def _drawn(amount: Amount, rng: np.random.Generator) -> float:
    low, high = amount if isinstance(amount, tuple) else (amount, amount)
    return low + (high - low) * rng.random()


class _ColourImager:
    AMOUNTS = ("exposure", "white_balance", "noise", "blur", "vignetting")

    def __init__(self, view: View, effects: CameraEffects, *amounts: float) -> None:
        exposure, warmth, noise, blur, vignetting = amounts
        lens, samples = view.intrinsics, 1 + effects.antialias
        fine = replace(view, intrinsics=lens.scaled(samples * lens.width, samples * lens.height))
        self.views: Sequence[View] = [fine]
        self._shading = None
        if effects.contact_shading:
            self._shading = _ContactShading(lens, effects.contact_shading)
            self.views = [fine, replace(view, kind="depth", max_depth=math.inf)]
        stops = exposure + warmth * np.array([1, 0, -1])
        light = (1 - vignetting * _squared_radii(lens)).clip(0)[..., None] * 2**stops
        self._gains = (light ** (1 / _GAMMA)).astype(np.float32).reshape(lens.height, -1)
        self._noise = np.float32(noise) * NORMALS
        # The discrete Gaussian, whose variance is right even when it is narrower than a pixel.
        reach = math.ceil(3.5 * blur)
        taps = ive(np.arange(-reach, reach + 1), blur**2)
        self._taps = (taps / taps.sum()).astype(np.float32)

    def develop(self, images: Sequence[Array], key: int, out: Array) -> None:
        samples, image = images[0], np.empty_like(self._gains)
        if samples.shape == out.shape:
            image[:] = samples.reshape(image.shape)
        else:
            colour.halve(samples.reshape(len(samples), -1), image)
        if self._shading:
            self._shading.darken(image.reshape(out.shape), images[1])
        if len(self._taps) > 1:
            padded = np.empty(image.shape[1] + 3 * len(self._taps), np.float32)
            colour.blur(image, self._taps, padded, image := np.empty_like(image))
        colour.expose(image, self._gains, self._noise, key, out.reshape(image.shape))


def _squared_radii(lens: CameraIntrinsics) -> Array:
    """Return for each pixel 0 at the principal point and 1 at half a diagonal from it."""
    y, x = np.ogrid[: lens.height, : lens.width]
    return np.asarray(4 * ((x - lens.cx) ** 2 + (y - lens.cy) ** 2) / (x.size**2 + y.size**2))


class _ContactShading:
    def __init__(self, lens: CameraIntrinsics, strength: float) -> None:
        self._lens, self._strength = lens, strength
        columns, rows = np.arange(0, lens.width, 2), np.arange(0, lens.height, 2)
        rays, _ = trace_pixels(lens, columns, rows)
        self._rays = (rays / rays[..., 2:] if lens.model == "pinhole" else rays).astype(np.float32)
        self._origins = np.zeros_like(self._rays)
        if lens.model == "orthographic":
            self._origins[..., 0] = columns / lens.fx
            self._origins[..., 1] = rows[:, None] / lens.fy

    def darken(self, image: Array, depth: Array) -> None:
        lens, coarse = self._lens, np.ascontiguousarray(depth[::2, ::2])
        points = self._origins + self._rays * np.where(coarse > 0, coarse, _FAR)[..., None]
        distances = np.ones_like(coarse) if lens.model == "orthographic" else coarse.clip(1e-3)
        spans = np.minimum(occlusion.RADIUS * lens.fx / 2 / distances, max(coarse.shape) / 5)
        found, hidden = np.empty_like(coarse), np.empty_like(coarse)
        occlusion.occlusion(points, coarse, spans, occlusion.OFFSETS, found)
        occlusion.smooth(found, coarse, hidden)
        # The root stands in for the gamma, since its bits are the same on every machine.
        occlusion.darken(image, depth, np.sqrt((1 - self._strength * hidden).clip(_DARKEST)))


class _StereoImager:
    def __init__(self, view: View, baseline: float) -> None:
        self.views: Sequence[View] = [view]
        self._baseline = baseline

    def develop(self, images: Sequence[Array], key: int, out: Array) -> None:
        (view,) = self.views
        stereo.match(images[0], view.intrinsics.fx, self._baseline, NORMALS, key, out)
        out[out > view.max_depth] = 0

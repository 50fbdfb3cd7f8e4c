"""The statistics with which LeRobot normalises each feature."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.archive import unzip_bytes, zip_bytes
from robot_sim.datasets.episode import UNREADABLE, Stored, damaged
from robot_sim.datasets.quantiles import QuantileSketch
from robot_sim.datasets.spec import DatasetSpec

Stats = dict[str, Any]
"""Nested lists, by the name of the statistic."""
Arrays = dict[str, NDArray[Any]]

_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_PIXEL_STRIDE = 5
_BINS_PER_FEATURE, _MIN_BINS, _MAX_BINS = 2**18, 2**10, 2**13
# The least standard deviation, and half the least span, in metres, radians or shares of white.
_MIN_SPREAD = 0.01
_MIN_SPREAD_MM = 1.0


def of_rows(rows: NDArray[Any]) -> Stats:
    """Return the statistics of each column of (N,) or (N, columns) values."""
    values = np.asarray(rows, float).reshape(len(rows), -1)
    quantiles = np.quantile(values, list(_QUANTILES.values()), axis=0)
    stats = {name: getattr(values, name)(axis=0) for name in ("min", "max", "mean", "std")}
    stats |= dict(zip(_QUANTILES, quantiles, strict=True))
    return {name: value.tolist() for name, value in stats.items()} | {"count": [len(values)]}


class PixelHistogram:
    """Gathers a sample of the pixels of any number of frames, in constant memory."""

    def __init__(self, channels: int, levels: int, unit: float) -> None:
        """Pixel values run up to `levels`, and the statistics are of `unit` times them."""
        self.counts = np.zeros((channels, levels), "<i8")
        self._unit, self._frames = unit, 0

    def add(self, frame: NDArray[Any]) -> None:
        start = self._frames % min(_PIXEL_STRIDE, *frame.shape[:2])
        sample = np.atleast_3d(frame)[start::_PIXEL_STRIDE, start::_PIXEL_STRIDE]
        for channel, counts in enumerate(self.counts):
            found = np.bincount(sample[..., channel].ravel())
            counts[: len(found)] += found
        self._frames += 1

    def quantiles(self) -> Arrays:
        """Return each quantile as (channels, 1, 1)."""
        below = self.counts.cumsum(axis=1)[:, None, None]
        return {
            name: (below >= share * below[..., -1:]).argmax(axis=-1) * self._unit
            for name, share in _QUANTILES.items()
        }

    def stats(self) -> Stats:
        values = np.arange(self.counts.shape[1]) * self._unit
        shares = self.counts / self.counts.sum(axis=1, keepdims=True)
        mean = (shares * values).sum(axis=1)
        stats = {
            "min": np.where(shares > 0, values, np.inf).min(axis=1),
            "max": np.where(shares > 0, values, 0).max(axis=1),
            "mean": mean,
            "std": np.sqrt((shares * (values - mean[:, None]) ** 2).sum(axis=1)),
        } | self.quantiles()
        shaped = {name: value.reshape(-1, 1, 1).tolist() for name, value in stats.items()}
        return shaped | {"count": [self._frames]}


Histograms = dict[str, PixelHistogram]


def empty_histograms(spec: DatasetSpec) -> Histograms:
    """Return a histogram for each feature that is a picture."""
    histograms = {key: PixelHistogram(3, 256, 1 / 255) for key in spec.video_keys}
    return histograms | {key: PixelHistogram(1, 2**16, 1) for key in spec.depth_keys}


def pack_histograms(histograms: Histograms) -> bytes:
    return zip_bytes({key: each.counts.tobytes() for key, each in histograms.items()})


def read_histograms(path: Stored, spec: DatasetSpec) -> Histograms:
    histograms = empty_histograms(spec)
    try:
        stored = unzip_bytes(path.read_bytes()) if histograms else {}
        for key, each in histograms.items():
            each.counts[:] = np.frombuffer(stored[key], "<i8").reshape(each.counts.shape)
    except UNREADABLE as error:
        raise damaged(path, error) from None
    return histograms


class DatasetStats:
    """The statistics of all rows so far. Neither memory nor an episode's cost grows with them."""

    def __init__(self, spec: DatasetSpec) -> None:
        self._features = {k: v for k, v in spec.features().items() if k not in spec.mask_keys}
        self._pixels = empty_histograms(spec)
        self._moments: dict[str, Arrays] = {}
        self._sketches: dict[str, list[QuantileSketch]] = {}
        for key, feature in self._features.items():
            if key not in self._pixels:
                (width,) = feature["shape"]
                bins = min(max(_BINS_PER_FEATURE // width, _MIN_BINS), _MAX_BINS)
                self._sketches[key] = [QuantileSketch(bins) for _ in range(width)]
        self.columns = list(self._sketches)
        """The features that are no pictures."""

    def add(self, stats: dict[str, Stats], columns: Arrays, pixels: Histograms) -> None:
        """Count an episode, given its own statistics and its `columns` as (rows, width)."""
        for key in self._features:
            own = {name: np.array(stats[key][name]) for name in _MOMENTS}
            self._moments[key] = _combined(self._moments[key], own) if key in self._moments else own
        for key, sketches in self._sketches.items():
            for sketch, values in zip(sketches, columns[key].T, strict=True):
                sketch.add(values)
        for key, histogram in self._pixels.items():
            histogram.counts += pixels[key].counts

    def result(self) -> dict[str, Stats]:
        """Return the content of `meta/stats.json`."""
        result = {}
        for key, moments in self._moments.items():
            # An upgrade counts pixels after lossy encoding, where they may overshoot.
            stats = moments | {
                name: values.clip(moments["min"], moments["max"])
                for name, values in self._quantiles(key).items()
            }
            if key == "action" or key.startswith("observation."):
                stats = _floored(stats, self._min_spread(key))
            result[key] = {name: value.tolist() for name, value in stats.items()}
        return result

    def _quantiles(self, key: str) -> Arrays:
        if key in self._pixels:
            return self._pixels[key].quantiles()
        found = [each.quantiles(list(_QUANTILES.values())) for each in self._sketches[key]]
        return dict(zip(_QUANTILES, np.transpose(found), strict=True))

    def _min_spread(self, key: str) -> float | NDArray[np.float64]:
        if key in self._pixels:
            return _MIN_SPREAD_MM if self._features[key]["dtype"] == "image" else _MIN_SPREAD
        in_mm = [name.endswith("_mm") for name in self._features[key]["names"] or [""]]
        return np.where(in_mm, _MIN_SPREAD_MM, _MIN_SPREAD)


_MOMENTS = ("min", "max", "mean", "std", "count")


def _combined(a: Arrays, b: Arrays) -> Arrays:
    """Return the `_MOMENTS` of two sets together."""
    count = a["count"] + b["count"]
    share, shift = b["count"][0] / count[0], b["mean"] - a["mean"]
    variance = (1 - share) * (a["std"] ** 2 + share * shift**2) + share * b["std"] ** 2
    return {
        "min": np.minimum(a["min"], b["min"]),
        "max": np.maximum(a["max"], b["max"]),
        "mean": a["mean"] + share * shift,
        "std": np.sqrt(variance),
        "count": count,
    }


def _floored(stats: Arrays, least: float | NDArray[np.float64]) -> Arrays:
    """Widen each spread that LeRobot divides by, or it would blow a resting joint's noise up.

    A narrow span grows about its middle, but stays inside the next wider one.
    """
    stats = stats | {"std": np.maximum(stats["std"], least)}
    bottom, top = np.array(-np.inf), np.array(np.inf)
    for low, high in (("min", "max"), ("q01", "q99"), ("q10", "q90")):
        is_narrow = stats[high] - stats[low] < 2 * least
        middle = np.clip((stats[low] + stats[high]) / 2, bottom + least, top - least)
        stats[low] = np.where(is_narrow, np.maximum(middle - least, bottom), stats[low])
        stats[high] = np.where(is_narrow, np.minimum(middle + least, top), stats[high])
        bottom, top = stats[low], stats[high]
    return stats

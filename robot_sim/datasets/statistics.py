"""The statistics with which LeRobot normalises each feature."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Stats = dict[str, Any]
"""Nested lists, by the name of the statistic."""

_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_PIXEL_STRIDE = 5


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
        self._counts = np.zeros((channels, levels), np.int64)
        self._unit, self._frames = unit, 0

    def add(self, frame: NDArray[Any]) -> None:
        start = self._frames % min(_PIXEL_STRIDE, *frame.shape[:2])
        sample = np.atleast_3d(frame)[start::_PIXEL_STRIDE, start::_PIXEL_STRIDE]
        for channel, counts in enumerate(self._counts):
            found = np.bincount(sample[..., channel].ravel())
            counts[: len(found)] += found
        self._frames += 1

    def stats(self) -> Stats:
        values = np.arange(self._counts.shape[1]) * self._unit
        shares = self._counts / self._counts.sum(axis=1, keepdims=True)
        mean = (shares * values).sum(axis=1)
        stats = {
            "min": np.where(shares > 0, values, np.inf).min(axis=1),
            "max": np.where(shares > 0, values, 0).max(axis=1),
            "mean": mean,
            "std": np.sqrt((shares * (values - mean[:, None]) ** 2).sum(axis=1)),
        }
        for name, share in _QUANTILES.items():
            stats[name] = values[(shares.cumsum(axis=1) >= share).argmax(axis=1)]
        shaped = {name: value.reshape(-1, 1, 1).tolist() for name, value in stats.items()}
        return shaped | {"count": [self._frames]}


def combine(first: Stats | None, second: Stats) -> Stats:
    """Return the statistics of two sets together.

    All are exact but the quantiles, which are averaged, as LeRobot does when it adds an episode.
    """
    if first is None:
        return second
    a, b = ({name: np.array(value) for name, value in each.items()} for each in (first, second))
    count = a["count"] + b["count"]
    share = b["count"][0] / count[0]
    both = {name: a[name] + share * (b[name] - a[name]) for name in ("mean", *_QUANTILES)}
    variance = (1 - share) * (a["std"] ** 2 + share * (b["mean"] - a["mean"]) ** 2)
    both["std"] = np.sqrt(variance + share * b["std"] ** 2)
    both |= {"min": np.minimum(a["min"], b["min"]), "max": np.maximum(a["max"], b["max"])}
    return {name: (both | {"count": count})[name].tolist() for name in second}

"""Quantiles of any number of values, in bounded memory."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Bins are of even width below this magnitude, or noise about zero would use up most of them.
_EVEN_BELOW = np.float32(2**-6)


class QuantileSketch:
    """A histogram of one column whose bins merge in pairs whenever too many are in use.

    A bin holds the values that share the leading bits of a float32, so an outlier costs the rest
    no precision. It keeps its count and its lowest and highest value, so a column of few distinct
    values is exact. The result depends on the values alone, not on their order or grouping.
    """

    def __init__(self, max_bins: int) -> None:
        self._max_bins, self._dropped_bits = max_bins, 0
        self._lows, self._highs, self._counts = np.empty(0), np.empty(0), np.empty(0, np.int64)
        self._unsorted = array("d")

    def add(self, values: NDArray[Any]) -> None:
        """Count (N,) finite values."""
        self._unsorted.frombytes(values.astype(float).tobytes())
        if len(self._unsorted) >= self._max_bins:  # a merge costs as much for few as for many
            self._merge()

    def _merge(self) -> None:
        values, self._unsorted = np.array(self._unsorted), array("d")
        lows = np.concatenate([self._lows, values])
        order = lows.argsort(kind="stable")
        lows, keys = lows[order], _ordered_bits(lows[order])
        changes = keys[1:] ^ keys[:-1]
        while np.count_nonzero(changes >> self._dropped_bits) >= self._max_bins:
            self._dropped_bits += 1
        starts = np.flatnonzero(np.concatenate([[1], changes >> self._dropped_bits]))
        counts = np.concatenate([self._counts, np.ones(len(values), np.int64)])
        self._lows = lows[starts]
        self._highs = np.maximum.reduceat(np.concatenate([self._highs, values])[order], starts)
        self._counts = np.add.reduceat(counts[order], starts)

    def quantiles(self, shares: Sequence[float]) -> NDArray[np.float64]:
        """As `numpy.quantile`, taking the values of each bin to be evenly spread."""
        if self._unsorted:
            self._merge()
        last = self._counts.cumsum() - 1
        ranks = np.column_stack([last - self._counts + 1, last]).ravel()
        values = np.column_stack([self._lows, self._highs]).ravel()
        return np.asarray(np.interp(np.multiply(shares, last[-1]), ranks, values))


def _ordered_bits(values: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return whole numbers from 0 up that are in the order of the values."""
    magnitudes = np.abs(values).astype(np.float32) + _EVEN_BELOW
    bits = magnitudes.view(np.int32).astype(np.int64)
    return np.where(values < 0, 2**31 - bits, 2**31 + bits)

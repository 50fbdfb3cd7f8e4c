"""Every trial's signals, packed small enough to travel in the page. page.js unpacks them."""

import base64
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.trials.report.drivers import ROUNDING, Floats

_MAX_BYTES = 40 * 2**20
_TRIALS_IN_A_BLOCK = 256
_HUGE = 1e300


def packed(values: NDArray[Any]) -> str:
    return base64.b64encode(zlib.compress(values.tobytes())).decode()


class Curves:
    """Blocks of trials. In a block, each signal is one byte a point, which is finer than a chart.

    Picking a trial then unpacks one block, and clicking on a signal unpacks only that signal.
    """

    def __init__(self) -> None:
        self.blocks: list[dict[str, Any]] = []
        self.left_out = 0
        self._size = 0
        self._pending: dict[int, Floats] = {}

    def add(self, trial: int, curves: Floats, room: float = 1.0) -> None:
        """Take a trial's (signals, points) curves, unless the share `room` of the page is full."""
        if self._size >= room * _MAX_BYTES:
            self.left_out += 1
            return
        self._pending[trial] = curves
        if len(self._pending) == _TRIALS_IN_A_BLOCK:
            self.end_block()

    def end_block(self) -> None:
        if self._pending:
            signals = [_signal(each) for each in np.stack(list(self._pending.values()), axis=1)]
            self.blocks.append({"trials": list(self._pending), "signals": signals})
            self._size += sum(len(each[2]) for each in signals if each)
            self._pending = {}


def _signal(curves: Floats) -> tuple[float, float, str] | None:
    """Return the value of level 1, that of a step, and the levels. Level 0 stands for no value."""
    curves = curves.clip(-_HUGE, _HUGE)
    low, high = float(np.fmin.reduce(curves, None)), float(np.fmax.reduce(curves, None))
    if np.isnan(low):
        return None
    step = max(high - low, ROUNDING * max(abs(high), 1)) / 254
    levels = np.nan_to_num(np.rint((curves - low) / step) + 1).astype(np.uint8)
    # Differences from point to point, modulo 256, compress far better.
    return low, step, packed(np.diff(levels, prepend=np.uint8(0)))

"""Telling a simulator that is busy from one that is frozen."""

import time

_SOME_WORK = 0.02  # seconds of a processor; waiting threads take a minute to use as much


class Activity:
    """Remembers when a process was last seen to work."""

    def __init__(self) -> None:
        self._used, self._seen_at = 0.0, time.monotonic()

    def note(self, processor_seconds: float | None, *, is_responsive: bool = False) -> None:
        """Take note of the processor time that it has used in all, if that is known."""
        has_worked = processor_seconds is not None and processor_seconds > self._used + _SOME_WORK
        if has_worked or is_responsive:
            self._used, self._seen_at = processor_seconds or self._used, time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._seen_at


def processor_seconds(pid: int) -> float | None:
    """Return the time that a process of this machine has computed for. It need not answer."""
    import psutil  # only a wait that has grown long needs it

    try:
        return float(sum(psutil.Process(pid).cpu_times()[:2]))
    except psutil.Error:
        return None

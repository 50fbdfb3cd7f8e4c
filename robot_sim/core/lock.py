"""A reentrant lock that a busy thread cannot hog."""

import threading


class FairLock:
    """A reentrant lock whose releaser cannot take it back ahead of a waiting thread.

    With a plain lock, a loop that steps flat out starves everybody else.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._turnstile = threading.Lock()
        self._holds = threading.local()

    def __enter__(self) -> None:
        depth = getattr(self._holds, "depth", 0)
        if depth:
            self._lock.acquire()
        else:
            with self._turnstile:
                self._lock.acquire()
        self._holds.depth = depth + 1

    def __exit__(self, *exc_info: object) -> None:
        self._holds.depth -= 1
        self._lock.release()

    def is_free(self) -> bool:
        """Return whether the lock can be had within a moment."""
        if is_free := self._lock.acquire(timeout=0.2):
            self._lock.release()
        return is_free

    def is_held(self) -> bool:
        """Return whether the calling thread holds the lock."""
        return bool(getattr(self._holds, "depth", 0))

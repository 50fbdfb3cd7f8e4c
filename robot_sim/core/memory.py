"""Giving the memory of a replaced model back to the system."""

import ctypes
import gc


def return_freed_memory() -> None:
    """Python's collector cannot see how large an old model is, and glibc keeps freed memory."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

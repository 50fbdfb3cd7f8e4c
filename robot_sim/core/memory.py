"""Giving the memory of a replaced model back to the system."""

import ctypes
import gc

import mujoco


def return_freed_memory() -> None:
    """Python's collector cannot see how large an old model is, and glibc keeps freed memory."""
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def trim_asset_cache(max_bytes: int) -> None:
    """Drop the least used entries of MuJoCo's cache of compiled assets, until the rest fit.

    It has an entry for each scale of each mesh, so generated scenes would fill all its 500 MB.
    """
    cache = mujoco.mj_getCache()
    if (capacity := mujoco.mj_getCacheCapacity(cache)) > max_bytes:
        mujoco.mj_setCacheCapacity(cache, max_bytes)
        mujoco.mj_setCacheCapacity(cache, capacity)

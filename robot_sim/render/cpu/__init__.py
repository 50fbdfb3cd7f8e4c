"""A software rasteriser for MuJoCo scenes. `kernel.py` shows how its stages fit together."""

from pathlib import Path

from robot_sim.kernels.cache import is_cached


def is_compiled() -> bool:
    """Tell, without importing numba, whether the CPU renderer is ready to draw."""
    return is_cached(Path(__file__).with_name("kernel.py"), "draw_tiles")

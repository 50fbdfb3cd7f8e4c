"""A software rasteriser for MuJoCo scenes. `kernel.py` shows how its stages fit together."""

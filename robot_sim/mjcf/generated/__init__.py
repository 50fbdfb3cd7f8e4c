"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

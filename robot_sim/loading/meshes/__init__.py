"""Meshes of any common format, converted once into files that MuJoCo reads."""

"""Compiled loops over pixels, in a folder of their own so that they are cached apart."""

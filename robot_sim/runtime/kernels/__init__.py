"""The compiled evaluation of loads and signals. Only `forces` and `signals` import numba."""

"""The compiled orbital dynamics. Importing any of it loads numba."""

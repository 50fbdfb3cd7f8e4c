"""The facts of MJCF, taken from the manual in MuJoCo's wheel, and the Python made from them."""

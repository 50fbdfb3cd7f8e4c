"""The parts of soak.py. Each takes a size, a random stream and a folder, and raises a fault."""

"""A world with a robot and its sensors, in one process."""

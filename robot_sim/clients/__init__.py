"""What a program holds: the clients of a simulation, and of each robot in it."""

"""The objects that a user's program holds: the clients of a simulation and of its robots."""

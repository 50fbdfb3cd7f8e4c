"""The deterministic world, and the thread that paces it against the wall clock."""

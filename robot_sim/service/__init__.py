"""The simulator process, its Manager and shared memory, and the connection to them."""

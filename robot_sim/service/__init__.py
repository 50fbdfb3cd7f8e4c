"""The simulator process, its Manager and shared memory, and the client of them."""

"""Ways into a simulation for other software, each built on a `Connection`."""

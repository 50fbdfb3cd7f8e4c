"""Maps of the floor, paths across them, and driving along those."""

"""Functions that each build one piece of furniture, with random sizes, in a house's style."""

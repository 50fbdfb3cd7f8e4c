"""Functions that each draw one piece of furniture in a house's style."""

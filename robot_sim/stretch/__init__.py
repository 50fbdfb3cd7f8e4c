"""The client of a Stretch simulator."""

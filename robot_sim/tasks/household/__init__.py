"""The built-in tasks in houses, with another house in each episode. Each module is one task."""

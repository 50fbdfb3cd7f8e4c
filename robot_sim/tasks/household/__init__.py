"""Tasks in houses, with another house in each episode."""

"""Reading models from their files."""

"""The built-in tasks in the studio, a plain room. Each module is one task."""

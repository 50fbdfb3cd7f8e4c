"""Other simulators' module trees, so that their scripts need only the package's name changed."""

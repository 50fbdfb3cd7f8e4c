"""Views of a running world, in a window or in a browser. Each works on a copy of the state."""

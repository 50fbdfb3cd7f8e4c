"""The demonstrations that `robot-sim demo` films."""

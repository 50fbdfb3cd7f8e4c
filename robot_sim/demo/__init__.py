"""The demonstrations that `robot-sim demo` records on video."""

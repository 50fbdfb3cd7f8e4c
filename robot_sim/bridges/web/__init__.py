"""The page of `robot-sim teleop --web`, and its server."""

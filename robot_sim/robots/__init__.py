"""The kinds of robot, with their specs, models, controllers, kinematics and status types."""

"""URDF and xacro, translated into MJCF."""

"""Cameras, lidars, the IMU and line sensors, and the types of their data."""

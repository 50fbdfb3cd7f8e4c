"""Cameras, ray casting, the base class of sensors, and the types of their data."""

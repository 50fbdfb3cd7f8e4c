"""The engine, which is a world with its robots and sensors, and the connection to it."""

"""Names of actuators, cameras and sensors."""

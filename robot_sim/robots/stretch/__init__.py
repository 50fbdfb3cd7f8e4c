"""Hello Robot's Stretch 4 and Stretch 3: their descriptions, models, controller and sensors."""

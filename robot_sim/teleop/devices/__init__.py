"""Keyboards and gamepads. They report what is pressed, and know nothing of what it means."""

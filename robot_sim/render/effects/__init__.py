"""What makes a plain rendering look like the picture of a real camera."""

"""What several tasks in houses share: base classes, and placing and carrying objects."""

"""What the `pull_*` calls return."""

"""Measuring how often a policy succeeds at a task."""

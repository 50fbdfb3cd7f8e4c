"""Robot descriptions, model building, motion profiles, drives, guards and status types."""

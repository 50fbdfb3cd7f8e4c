"""What several test files need."""

import os
import time

import pytest


def require(condition, reason):
    """Skip a test that this machine cannot run. CI installs everything, so there it fails."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def eventually(condition, seconds=20):
    """Return the first true value of `condition()`; fail if there is none in time."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.01)
    return value

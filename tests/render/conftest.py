import os
import subprocess
import sys
from pathlib import Path

import pytest

from robot_sim.render.backends import probe_gl

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def gl_status():
    """What works here, by platform."""
    return {status.platform: status for status in probe_gl()}


@pytest.fixture(scope="session")
def python():
    """Run Python with some arguments and extra environment variables, and return what it prints."""

    def run(*arguments, prefix=(), **variables):
        inherited = {
            k: v for k, v in os.environ.items() if k not in ("MUJOCO_GL", "PYOPENGL_PLATFORM")
        }
        done = subprocess.run(
            [*prefix, sys.executable, *arguments],
            cwd=ROOT,
            env=inherited | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run

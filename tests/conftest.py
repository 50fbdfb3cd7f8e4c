"""The choice of tests, and fixtures that several test folders share."""

import os
import shutil
import signal
import subprocess

import pytest

from robot_sim import Simulation
from tests.support import require


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests that are marked slow")


def pytest_configure(config):
    # A shell starts background jobs with Ctrl-C ignored, which the tests' programs would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    config.addinivalue_line("markers", "slow: left out, unless --all is given or tests are chosen")


def runs_slow_tests(config):
    option = config.option
    return option.all or option.file_or_dir or option.keyword or option.markexpr


def pytest_collection_modifyitems(config, items):
    if not runs_slow_tests(config):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_report_header(config):
    return [] if runs_slow_tests(config) else "Only the quick tests run. --all adds the slow ones."


def pytest_sessionstart(session):
    """Compile the kernels once, and not in each worker, or in a test that reads stderr."""
    if not hasattr(session.config, "workerinput"):
        cameras = [] if session.config.option.file_or_dir else ["overview"]
        with Simulation(None, cameras, robots={"robot": "stretch4"}) as sim:
            if cameras:
                sim.pull_camera_data()


@pytest.fixture
def display():
    """Start a virtual screen, and give the environment in which a subprocess draws on it."""
    require(shutil.which("Xvfb") and shutil.which("xdotool"), "needs Xvfb and xdotool")
    # Xvfb picks a free display and writes its number once it accepts clients. Without -noreset
    # it would drop new clients for a moment whenever its last one leaves.
    options = "-displayfd 1 -screen 0 1600x1000x24 -nolisten tcp -noreset"
    with subprocess.Popen(
        ["Xvfb", *options.split()], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            environment = {**os.environ, "DISPLAY": f":{number}"}
            environment.pop("WAYLAND_DISPLAY", None)
            yield environment
        finally:
            server.terminate()

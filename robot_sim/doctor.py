"""What this machine offers robot_sim, what will be used, and how to get what is missing."""

import os
import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata

from robot_sim.clients.stretch import StretchMujocoSimulator
from robot_sim.core.paths import cache_folder
from robot_sim.core.processes import run_python, usable_cores
from robot_sim.errors import RobotSimError
from robot_sim.render.backends import Choice, choose_gl, is_compiled, probe_gl
from robot_sim.service.shared_feeds import allocate

_PACKAGES = ("robot_sim", "mujoco", "numba", "numpy", "hello-robot-stretch4-urdf")
_PROVIDERS = {
    "cv2": (
        *("opencv-python", "opencv-python-headless"),
        *("opencv-contrib-python", "opencv-contrib-python-headless"),
    ),
    "pygame": ("pygame", "pygame-ce"),
}
"""Packages that install into the same folder, and so overwrite each other's files."""
_MISSING = "(not installed)"
_WINDOW_FIX = "On Debian or Ubuntu, install libgl1 and libglib2.0-0."


@dataclass(frozen=True)
class Finding:
    subject: str
    text: str
    is_fatal: bool = False


def examine() -> Iterator[Finding]:
    """Yield findings as they are made. Only a simulator that does not run is fatal."""
    system = f"{platform.system()} {platform.machine()}, {usable_cores()} cores"
    yield Finding("Machine", f"{system}, Python {platform.python_version()}")
    yield Finding("Packages", ", ".join(f"{name} {_version(name)}" for name in _PACKAGES))
    yield Finding("Cache", str(cache_folder()))
    yield Finding("Shared memory", _shared_memory())
    for status in probe_gl():
        yield Finding("OpenGL", str(status))
    yield Finding('renderer="auto"', _renderer("auto"))
    yield Finding('renderer="gl"', _renderer("gl"))
    yield Finding("Display", _display())
    for module, use in (("cv2", "camera windows"), ("pygame", "teleop")):
        yield Finding(module, _importable(module, use))
        if clash := _clash(module):
            yield Finding(module, clash)
    yield _trial_run()


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return _MISSING


def _shared_memory() -> str:
    descriptor = allocate(64 * 2**20)
    if descriptor is None:
        return "no room for 64 MB, so large reads go through the Manager. Raise `ulimit -f`."
    os.close(descriptor)
    return "works"


def _renderer(choice: Choice) -> str:
    try:
        gl = choose_gl(choice)
    except RobotSimError as error:
        return f"unavailable. {str(error).splitlines()[0]}"
    if gl is not None:
        return f"uses OpenGL through {gl}"
    state = "compiled" if is_compiled() else "not compiled yet"
    return f"uses the CPU renderer ({state}), since no OpenGL here runs on a GPU"


def _display() -> str:
    if sys.platform == "darwin":
        return "macOS"
    found = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return found or 'none. Use headless=True or viewer="web"; teleop runs in the terminal.'


def _importable(module: str, use: str) -> str:
    # In another process, since these bring libraries that clash or crash.
    result = run_python("-c", f"import {module}")
    if result.returncode == 0:
        return f"imports, for {use}"
    cause = "".join(result.stderr.strip().splitlines()[-1:])
    return f"does not import, so it cannot do {use} ({cause}). {_WINDOW_FIX}"


def _clash(module: str) -> str | None:
    found = [name for name in _PROVIDERS[module] if _version(name) != _MISSING]
    if len(found) < 2:
        return None
    listed = " and ".join(f"{name} {_version(name)}" for name in found)
    with_windows = [name for name in found if "headless" not in name] or _PROVIDERS[module]
    return (
        f"CLASH: {listed} overwrite each other's files, so windows may not open. Keep one: "
        f"pip uninstall -y {' '.join(found)} && pip install {with_windows[0]}"
    )


def _trial_run() -> Finding:
    try:
        with StretchMujocoSimulator(cameras_to_use=["cam_gripper_rgb"]) as sim:
            sim.start(headless=True, lockstep=True)
            sim.step(0.1)
            sim.pull_observation()
    except RobotSimError as error:
        return Finding("Simulator", f"FAILED. {error}", is_fatal=True)
    return Finding("Simulator", "starts, steps and draws")

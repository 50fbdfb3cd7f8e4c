"""Finding out which OpenGL platforms work here, without trusting any of them."""

import functools
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from robot_sim.core.processes import run_python

TIMEOUT = 15.0  # seconds
PLATFORMS = {"linux": ("egl", "osmesa", "glfw"), "darwin": ("cgl", "glfw")}.get(
    sys.platform, ("glfw",)
)

_SCRIPT = Path(__file__).with_name("probe_script.py")
_SOFTWARE = ("llvmpipe", "softpipe", "swrast", "swiftshader", "software", "basic render", "generic")
_GPU_DEVICES = ("dri/renderD*", "nvidia[0-9]*", "dxg")
_FIXES = {
    "egl": "Install EGL and your GPU's driver (Debian: libegl1; an NVIDIA container also needs "
    "NVIDIA_DRIVER_CAPABILITIES=all).",
    "osmesa": "Install OSMesa (Debian: libosmesa6).",
    "glfw": "Run with a display that has OpenGL, or under xvfb-run (Debian: libgl1, xvfb).",
    "cgl": "Run in a logged-in macOS session.",
}


@dataclass(frozen=True)
class GlStatus:
    """What came of trying one platform.

    Attributes:
        platform: Its name as MUJOCO_GL spells it, such as "egl".
        renderer: What the driver calls itself; empty if it does not work.
        problem, fix: Why it does not work and what to do; empty if it does.
    """

    platform: str
    renderer: str = ""
    problem: str = ""
    fix: str = ""

    @property
    def works(self) -> bool:
        """Whether it drew a correct image."""
        return not self.problem

    @property
    def hardware(self) -> bool:
        """Whether it works, and on a GPU."""
        emulated = any(name in self.renderer.lower() for name in _SOFTWARE)
        return self.works and self.platform != "osmesa" and not emulated

    def __str__(self) -> str:
        if self.works:
            return f"{self.platform}: {self.renderer} ({'hard' if self.hardware else 'soft'}ware)"
        return f"{self.platform}: {self.problem.rstrip('.')}. {self.fix}"


def probe_gl(platforms: Sequence[str] = PLATFORMS, timeout: float = TIMEOUT) -> list[GlStatus]:
    """Try each platform in a process of its own, for at most `timeout` seconds."""
    with ThreadPoolExecutor(len(platforms) or 1) as pool:
        return list(pool.map(functools.partial(_probe, timeout=timeout), platforms))


def may_have_gpu() -> bool:
    """Tell, at no cost, whether probing could find hardware."""
    return sys.platform != "linux" or any(any(Path("/dev").glob(each)) for each in _GPU_DEVICES)


def allowed_platforms() -> tuple[str, ...]:
    """Return the platforms that this process may use: none if MUJOCO_GL turns OpenGL off."""
    chosen = os.environ.get("MUJOCO_GL", "").strip().lower()
    if chosen in ("disable", "disabled", "off", "false", "0"):
        return ()
    if chosen in (*PLATFORMS, "glx", "wgl"):
        return (chosen if chosen in PLATFORMS else "glfw",)
    # MuJoCo and PyOpenGL bind to one platform for the life of a process.
    bound = tuple(each for each in ("egl", "osmesa") if f"mujoco.{each}" in sys.modules)
    if bound:
        return bound
    return tuple(each for each in PLATFORMS if _suits_pyopengl(each))


def _suits_pyopengl(platform: str) -> bool:
    loaded = sys.modules.get("OpenGL.platform")
    if loaded is None or platform not in ("egl", "osmesa"):
        return True
    return type(loaded.PLATFORM).__name__.lower().startswith(platform)


def _probe(platform: str, timeout: float) -> GlStatus:
    environment = os.environ | {"MUJOCO_GL": platform}
    environment.pop("PYOPENGL_PLATFORM", None)
    try:
        done = run_python(_SCRIPT, env=environment, timeout=timeout)
    except subprocess.TimeoutExpired:
        report = {"problem": f"the driver did not answer within {timeout:g} s"}
    except OSError as error:
        report = {"problem": f"no process could be started to try it: {error}"}
    else:
        report = _read(done)
    if "renderer" in report:
        return GlStatus(platform, renderer=report["renderer"])
    problem = " ".join(report["problem"].split())
    if "'NoneType' object has no attribute" in problem:  # how PyOpenGL misses a library
        problem = "its library is not installed"
    return GlStatus(platform, problem=problem, fix=_FIXES[platform])


def _read(done: subprocess.CompletedProcess[str]) -> dict[str, str]:
    for line in done.stdout.splitlines():
        if line.startswith(('{"renderer"', '{"problem"')):
            return dict(json.loads(line))
    last_line = "".join((done.stderr or done.stdout).strip().splitlines()[-1:])
    return {"problem": f"the driver crashed with status {done.returncode}. {last_line}"}

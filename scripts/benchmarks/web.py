"""`robot-sim teleop --web` in headless Chromium, on loopback. It uses the tests' browser."""

import contextlib
import io
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from benchmarks.figure import Figure

import robot_sim

sys.path.append(str(Path(__file__).parents[2]))

from tests.bridges.web.rig import Tab, Teleop, Tunnel
from tests.support import eventually
from tests.teleop.rig import ROBOT_SIM, Program
from tests.viewer.browser import open_page

CAMERAS = "cam_gripper_rgb", "cam_nav_rgb_se4_right", "overview"
SECONDS, PRESSES = 6, 10
COUNT_FRAMES = """{
  window.drawn = {};
  const { drawImage } = CanvasRenderingContext2D.prototype;
  CanvasRenderingContext2D.prototype.drawImage = function (...args) {
    drawn[this.canvas.dataset.camera] = (drawn[this.canvas.dataset.camera] ?? 0) + 1;
    drawImage.apply(this, args);
  };
}"""


def seconds_until(condition: Callable[[], object], after: Callable[[], object]) -> float:
    start = time.perf_counter()
    after()
    while not condition() and time.perf_counter() < start + 5:
        time.sleep(0.002)
    return time.perf_counter() - start


def measure() -> list[Figure]:
    with contextlib.redirect_stdout(io.StringIO()):  # the programs' own output
        return list(figures())


def figures() -> Iterator[Figure]:
    name = f"benchmark-{os.getpid()}"
    options = "--name", name, "--cameras", ",".join(CAMERAS), "--size", "384x240"
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Program(*ROBOT_SIM, "serve", *options, env=os.environ))
        stack.callback(lambda: server.process.terminate() or server.exit_code())
        server.says("Serving")
        teleop = stack.enter_context(Teleop("--connect", name))
        sim = stack.enter_context(robot_sim.connect(name))
        with Tab(teleop.address) as tab:
            eventually(lambda: len(tab.jpegs) == len(CAMERAS), 60)
            time.sleep(2)
            counted = tab.counts.copy()
            time.sleep(SECONDS)
            sent = min((tab.counts - counted)[f"camera {name}"] for name in CAMERAS)
        yield Figure("Three cameras sent to a client that draws nothing", sent / SECONDS, "fps", 25)
        tunnel = stack.enter_context(Tunnel(teleop.address))
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        page = stack.enter_context(open_page(tunnel.address, profile, (1280, 800), webgl=False))
        page.value(COUNT_FRAMES)
        eventually(lambda: len(page.value("drawn")) == len(CAMERAS), 60)
        time.sleep(2)

        def key(event: str, letter: str) -> None:
            page.key(event, letter, f"Key{letter.upper()}", ord(letter.upper()))

        def speed() -> float:
            return abs(sim.pull_status().base.x_vel)

        key("keyDown", "q")
        process, before = psutil.Process(teleop.process.pid), page.value("drawn")
        used = sum(process.cpu_times()[:2])
        time.sleep(SECONDS)
        after, used = page.value("drawn"), sum(process.cpu_times()[:2]) - used
        key("keyUp", "q")
        rate = min(after[camera] - before[camera] for camera in CAMERAS) / SECONDS
        detail = f"teleop uses {used / SECONDS:.2f} cores"
        yield Figure("Three cameras at 384 x 240, the slowest", rate, "fps", 25, detail=detail)

        delays = []
        for letter in "ws" * (PRESSES // 2):
            sim.wait_command()
            delays.append(
                seconds_until(lambda: speed() > 0.002, lambda k=letter: key("keyDown", k))
            )
            key("keyUp", letter)
            eventually(lambda: speed() < 0.001)
        detail = f"median {statistics.median(delays) * 1e3:.0f} ms"
        yield Figure(
            "A key to the base's moving, at worst", max(delays) * 1e3, "ms", None, 100, detail
        )

        events = {
            "A stall to the server": lambda: tunnel.stalled.add("up"),
            "A stall to the page": lambda: tunnel.stalled.add("down"),
            "A lost connection": lambda: (tunnel.stalled.add("up"), tunnel.cut()),
            "A hidden tab": lambda: page.call("Target.createTarget", url="about:blank"),
        }
        for (event, cause), letter in zip(events.items(), "swsw", strict=True):
            key("keyDown", letter)
            eventually(lambda: speed() > 0.195)
            time.sleep(0.3)
            braking = seconds_until(lambda: speed() < 0.19, cause)
            rest = braking + seconds_until(lambda: speed() < 0.01, lambda: None)
            detail = f"at rest after {rest:.2f} s, from 0.2 m/s"
            yield Figure(f"{event}, until the base brakes", braking, "s", None, 0.5, detail)
            key("keyUp", letter)
            tunnel.stalled.clear()
            time.sleep(1)

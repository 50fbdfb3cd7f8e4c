"""How long the report of 10,000 trials takes to open in headless Chromium, and to pick a trial in.

    PYTHONPATH=. python scripts/time_report.py FOLDER

The job and its report take a few minutes, and stay in FOLDER, where the next run finds them.
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil

import robot_sim.trials as mojo
from tests.viewer.browser import open_page

TRIALS = 10_000


def generate(model):
    """A box on a spring in a ball joint. Its 28 signals all move."""
    draw = model.draws.uniform
    spring = {"stiffness": draw("stiffness", 5, 40), "damping": draw("damping", 0.02, 0.5)}
    box = mojo.GeomBox(
        size=(0.1, 0.2, 0.3), mass=draw("mass", 1, 3), pose=mojo.PoseQuat(pos=(0.1, 0.1, -0.4))
    )
    body = mojo.Body(name="box", joints=[mojo.Joint(type="ball", **spring)], geoms=[box])
    model.mjcf.worldbody = mojo.WorldBody(bodies=[body])
    model.mjcf.options = [mojo.Option(timestep=0.02, integrator="implicitfast")]
    model.user_data = draw("spin", [-3] * 3, [3] * 3)


def runtime(model, manager, mj_model, mj_data):
    mj_data.qvel[:] = model.user_data
    manager.signal_manager.request("Bodies", "box")
    manager.require("settles", lambda _, data: max(abs(data.qvel)) < 1, when="end")
    for _ in range(121):
        manager.step(mj_model, mj_data)
    model.record_result("speed", max(abs(mj_data.qvel)), unit="rad/s")


def timed(page, what, action):
    def seconds():
        browser = psutil.Process().children(recursive=True)
        return time.monotonic(), sum(sum(each.cpu_times()[:4]) for each in browser)

    def run(script):
        return page.call("Runtime.evaluate", expression=script)["result"].get("value")

    drawn = "document.getElementById('picked')?.dataset.drawn"
    run(f"delete {drawn}")
    before = seconds()
    page.call("Page.navigate", url=action) if action.startswith("file:") else run(action)
    while run(drawn) is None:
        time.sleep(0.05)
    page.screenshot()
    wall, cpu = (now - then for now, then in zip(seconds(), before, strict=True))
    print(f"{what}: {wall:.2f} s, with {cpu:.2f} s of CPU in all of Chromium")


def main(folder):
    report = folder / "report.html"
    if not report.exists():
        config = mojo.MonteCarloConfig(n_trial=TRIALS)
        mojo.MojoRunner(generate, runtime, 0, folder, config).run()
        began = time.process_time()
        mojo.write_report(folder)
        print(f"Writing the report: {time.process_time() - began:.0f} s of CPU")
    print(f"The report has {report.stat().st_size / 1e6:.1f} MB.")
    click = """document.querySelector('svg[data-%s]').dispatchEvent(
        new MouseEvent('click', {bubbles: true, clientX: 200, clientY: 200}))"""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
        open_page((folder / "job.json").as_uri(), Path(profile), (1400, 900), webgl=False) as page,
    ):
        page.screenshot()
        time.sleep(10)  # The browser goes on starting for a while, which must not count.
        timed(page, "Opening", report.as_uri())
        timed(page, "Picking a dot", click % "places")
        timed(page, "Picking a curve", click % "signal")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())

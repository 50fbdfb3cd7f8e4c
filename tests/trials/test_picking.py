"""The report in a real browser: picking a trial, and the command that runs it again."""

import json
import re
import shlex

import numpy as np
import pytest
from typer.testing import CliRunner

import robot_sim.trials as mojo
from robot_sim.cli import app
from tests.support import eventually
from tests.trials import cannon, throw
from tests.trials.test_report import HOSTILE
from tests.viewer.browser import open_page

pytestmark = pytest.mark.slow

PANEL = "document.getElementById('picked')"


def runtime(model, manager, mj_model, mj_data, limit):
    manager.require(HOSTILE, lambda _, data: data.qpos[0] < limit)
    throw.runtime(model, manager, mj_model, mj_data)


def objective(model, *rest):
    """A study may depend on its trial's number, as when it seeds a planner with it."""
    return cannon.objective(model, *rest) + model.trial_num


class Report:
    def __init__(self, page):
        self._page = page

    def value(self, script):
        reply = self._page.call("Runtime.evaluate", expression=script, returnByValue=True)
        return reply["result"].get("value")

    def open(self, job):
        self._page.call("Page.navigate", url=(url := mojo.write_report(job).as_uri()))
        eventually(
            lambda: self.value(f"location.href.startsWith('{url}') && 'drawn' in {PANEL}.dataset"),
            60,
        )

    def click(self, selector, across=0.5, down=0.5):
        """Click at a share of an element's width and height, and return the trial picked."""
        box = self.value(
            f"""{{delete {PANEL}.dataset.drawn;
            const element = document.querySelector({json.dumps(selector)});
            element.scrollIntoView(); element.getBoundingClientRect().toJSON()}}"""
        )
        place = box["x"] + across * box["width"], box["y"] + down * box["height"]
        for event in ("mousePressed", "mouseReleased"):
            self._page.mouse(event, *place, button="left", clickCount=1)
        return int(eventually(lambda: self.value(f"{PANEL}.dataset.drawn"), 60))

    def path(self, selector):
        outline = self.value(f"document.querySelector({json.dumps(selector)}).getAttribute('d')")
        return np.array(re.findall(r"([\d.]+)[ ,]([\d.]+)", outline), float)

    def run_again(self):
        """Run the command that the page shows, and return its job."""
        words = shlex.split(self.value(f"{PANEL}.querySelector('pre').textContent"))
        command = words[words.index("robot-sim") + 1 :]
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
        return mojo.load_job(command[command.index("--workdir") + 1])


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    with open_page(
        "about:blank", tmp_path_factory.mktemp("profile"), (1000, 500), webgl=False
    ) as page:
        yield Report(page)


def test_a_click_in_any_plot_picks_the_trial_that_is_there(report, job):
    throw.run(job, runtime=runtime, n_trial=11, sampling="latin_hypercube", run_args=[0.52])
    tables = mojo.load_job(job)
    speeds = tables.draws["speed"].to_numpy()
    report.open(job)
    assert report.value("document.querySelector('h2').textContent") == "Requirements"
    assert "Met in 8 of 10 trials" in report.value("document.querySelector('section').innerText")

    signal, scatter = "svg[data-signal='0']", "svg[aria-label='range (m) by speed (m/s)']"
    assert report.click(scatter, 0.17, 0.82) == speeds.argmin()
    assert report.click("svg[aria-label='trials by range (m)']", 0.95) == speeds.argmax()
    assert report.click(".requirement button") == np.flatnonzero(speeds > 2.6)[0]
    assert report.click(signal, 0.95, 0.05) == (fastest := speeds.argmax())
    # The fastest throw is the envelope's upper edge, and the dot farthest to the right.
    assert report.path(f"{signal} .pick") == pytest.approx(
        report.path(f"{signal} .range")[:120:-1], abs=1
    )
    dots = report.path(f"{scatter} .dots")
    assert report.path(f"{scatter} .pick")[0] == pytest.approx(dots[dots[:, 0].argmax()], abs=0.6)

    shown = report.value(f"{PANEL}.innerText")
    assert f"speed\t{speeds[fastest]:.6g} m/s" in shown
    assert f"{HOSTILE}\tbroken at {np.ceil(52 / speeds[fastest]) / 100:g} s" in shown
    assert report.value("document.images.length") == 0
    again = report.run_again().telemetry
    assert again == mojo.load_job(job, trial_nums=[fastest]).telemetry


def test_a_design_is_picked_and_runs_again(report, job):
    options = {"n_trial": 4, "evals_per_trial": 2, "sampling": "latin_hypercube"}
    cannon.optimize(job, objective=objective, **options)
    report.open(job)
    trial = report.click("svg[aria-label='objective by design']", 0.95)
    assert trial == 6
    score = mojo.load_job(job).results["objective"][trial].as_py()
    assert report.run_again().results["objective"].drop_null().to_pylist() == [score]

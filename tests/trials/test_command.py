"""`robot-sim trials`, called in this process, and the examples."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import robot_sim.trials as mojo
from robot_sim import RobotSimError
from robot_sim.cli import app

EXAMPLES = Path(__file__).parents[2] / "examples" / "studies"
THROW = "--generator", "tests.trials.throw.generate", "--runtime", "tests.trials.throw:runtime"


@pytest.fixture
def trials(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(*words):
        words = [*words, "--n-proc", 0] if words[0] == "run" else words
        return CliRunner().invoke(app, ["trials", *map(str, words)], catch_exceptions=False)

    return call


def test_options_reach_the_study(trials, tmp_path):
    (tmp_path / "echo_study.py").write_text(
        "def generate(model, *args, **kwargs): model.record_result('got', repr((args, kwargs)))"
    )
    options = (
        "--gen-arg",
        "-2.5",
        "--gen-arg",
        "007",
        "--gen-kwarg",
        "a=true",
        "--gen-kwarg",
        "b=x=1",
    )
    assert trials("run", "echo_study.py", *options, "--trial-num", 1).exit_code == 0
    got = mojo.load_job("mojo-models").results["got"].to_pylist()
    assert got == [None, "((-2.5, '007'), {'a': True, 'b': 'x=1'})"]


GOALS = """
import robot_sim.trials as mojo
from tests.trials import throw

generate = throw.generate

def runtime(model, manager, mj_model, mj_data):
    with manager:
        manager.require("short", lambda _, data: data.qpos[0] < 0.4, stop=True)
        throw.runtime(model, manager, mj_model, mj_data)
    model.record_requirement("light", model.named["mass"] < 100)
    model.record_result("end", mj_data.time)

mojo.MojoRunner(generate, runtime).run()  # without a guard
"""


def test_the_exit_status_follows_the_requirements(trials, job, tmp_path):
    (tmp_path / "goals_study.py").write_text(GOALS)
    run = "run", "goals_study.py", "--workdir", job, "--seed", 0, "--n-trial", 9
    # Half of a Latin hypercube's speeds are below 2 m/s, and so stay short of 0.4 m in 0.2 s.
    done = trials(*run, "--sampling", "latin_hypercube", "--min-share", 0.51)
    assert (done.exit_code, "short: met in 4 of 8 trials, 50.0%" in done.output) == (3, True)
    assert trials(*run, "--sampling", "latin_hypercube", "--min-share", 0.5).exit_code == 0
    tables = mojo.load_job(job)
    speeds = tables.draws["speed"].to_numpy()[1:]
    assert tables.requirements["short"].to_pylist()[1:] == list(speeds < 2)
    assert tables.results["end"].to_numpy()[1:] == pytest.approx(
        np.minimum(np.ceil(40 / speeds) / 100, 0.2)
    )

    (tmp_path / f"{1 + speeds.argmin()}.mishap").write_text("no luck")
    assert trials(*run, "--sampling", "latin_hypercube", "--no-resume").exit_code == 1
    shares = mojo.load_job(job).shares
    assert [(shares[k].met, shares[k].count) for k in ("short", "light")] == [(3, 8), (7, 8)]
    assert not (tmp_path / "mojo-models").exists()
    with pytest.raises(RobotSimError, match="no trial has a requirement"):
        trials("run", *THROW, "--min-share", 1)


def test_overrides_from_notepad_and_the_report(trials, job, tmp_path):
    text = json.dumps({"speed": {"name": "speed", "stored_value": [5]}, "sped": 1}, indent=2)
    (tmp_path / "my övers.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    done = trials("run", "monte-carlo", *THROW, "--workdir", job, "--overrides", "my övers.json")
    assert (done.exit_code, "Warning: An override may have no effect" in done.output) == (0, True)
    assert mojo.load_job(job).results["range"].to_pylist() == pytest.approx([1, 1])
    assert trials("report", job, "--signal", "*:x").stdout == f"{job / 'report.html'}\n"
    page = (job / "report.html").read_text()
    assert ("xpos:x" in page, "xpos:z" in page, "override sped" in page) == (True, False, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run"], "Give a study's file"),
        (["run", "nowhere.py"], "no Python file"),
        (["run", "json.py"], "Give it a name such as"),
        (["run", "--generator", "eager_study.generate"], "starts a job when it is imported"),
        (["run", "--generator", "tests.trials.throw.generat"], "Did you mean 'generate'"),
        (["run", *THROW, "--run-kwarg", "x"], "NAME=VALUE"),
        (["run", *THROW, "--resume", "--clean-workdir"], "not both"),
        (["run", *THROW, "--n-trial", 10**9], "at most 2,000,000 trials"),
        (["run", *THROW, "--trial-num", 10**9], "at most 2,000,000 trials"),
        (["run", *THROW, "--min-share", 95], "from 0 to 1"),
        (["run", *THROW, "--batch-size", 2], "needs --optimize"),
        (["watch", "nowhere.py"], "no Python file"),
        (["report", "."], "holds no job"),
    ],
)
def test_mistakes_are_named(trials, tmp_path, words, message):
    (tmp_path / "json.py").touch()
    (tmp_path / "eager_study.py").write_text("from tests.trials.throw import *\nrun('mojo-models')")
    with pytest.raises(RobotSimError, match=message):
        trials(*words)
    assert not (tmp_path / "mojo-models").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "result", "name", "good", "bad"),
    [
        ("lander", "does not tip over", "drift", 0.2, 4.0),
        ("grasp", "picked up", "cube_mass", 0.06, 30),
        ("docking", "docks within 90 s", "spin", 1.0, 25.0),
    ],
)
def test_the_examples_find_their_limits(trials, tmp_path, study, result, name, good, bad):
    for value, expected in ((good, True), (bad, False)):
        (tmp_path / "o.json").write_text(json.dumps({name: value}))
        options = "--overrides", "o.json", "--seed", 0, "--trial-num", 1, "--clean-workdir"
        assert trials("run", EXAMPLES / f"{study}.py", *options).exit_code == 0
        tables = mojo.load_job("mojo-models")
        assert tables.requirements[result][1].as_py() is expected
        assert len(tables.telemetry) > 10

"""`robot-sim trials`, called in this process, and the examples."""

import json
import sys
from pathlib import Path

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
        (["run", "eager_study.py"], "starts a job when it is imported"),
        (["run", "--generator", "tests.trials.throw.generat"], "Did you mean 'generate'"),
        (["run", *THROW, "--run-kwarg", "x"], "NAME=VALUE"),
        (["run", *THROW, "--resume", "--clean-workdir"], "not both"),
        (["run", *THROW, "--n-trial", 10**9], "at most 2,000,000 trials"),
        (["run", *THROW, "--trial-num", 10**9], "at most 2,000,000 trials"),
        (["run", *THROW, "--min-share", 95], "from 0 to 1"),
        (["report", "."], "holds no job"),
    ],
)
def test_mistakes_are_named(trials, tmp_path, words, message):
    (tmp_path / "json.py").touch()
    (tmp_path / "eager_study.py").write_text("from tests.trials.throw import *\nrun('mojo-models')")
    with pytest.raises(RobotSimError, match=message):
        trials(*words)
    assert not (tmp_path / "mojo-models").exists()


@pytest.mark.parametrize(
    ("study", "result", "name", "good", "bad"),
    [("lander", "ends upright", "drift", 0.2, 4.0), ("grasp", "picked up", "cube_mass", 0.06, 30)],
)
def test_the_examples_find_their_limits(trials, tmp_path, study, result, name, good, bad):
    for value, expected in ((good, True), (bad, False)):
        (tmp_path / "o.json").write_text(json.dumps({name: value}))
        options = "--overrides", "o.json", "--seed", 0, "--trial-num", 1, "--clean-workdir"
        assert trials("run", EXAMPLES / f"{study}.py", *options).exit_code == 0
        tables = mojo.load_job("mojo-models")
        assert tables.requirements[result][1].as_py() is expected
        assert len(tables.telemetry) > 10

"""Optimisation: the optimum, and the same designs however the job is run."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import robot_sim.trials as mojo
from robot_sim import RobotSimError
from tests.trials import cannon, throw
from tests.trials.cannon import optimize

REPEATED = {"evals_per_trial": 2, "n_trial": 18}


def designs(job):
    return mojo.load_job(job).designs.to_pylist()


@pytest.fixture(scope="module")
def straight(tmp_path_factory):
    """A job that ran in one go, in this process. TPE takes over from chance at design 13."""
    job = tmp_path_factory.mktemp("straight") / "job"
    optimize(job, **REPEATED)
    return job


@pytest.mark.parametrize("direction", ["maximize", "minimize"])
def test_it_finds_the_known_optimum(job, direction):
    sign = 1 if direction == "maximize" else -1
    scored = {"direction": direction, "objective": lambda *given: sign * cannon.objective(*given)}
    assert optimize(job, n_trial=45, **scored) is False
    tables = mojo.load_job(job)
    assert tables.best_design == {"angle": pytest.approx(45, abs=3), "cannon": "new", "charge": 1}
    distances = sign * tables.designs["objective"].to_numpy()
    assert distances[0] == pytest.approx(8.1 * np.sin(np.radians(20)))
    assert distances.max() == pytest.approx(12.1, rel=0.005)
    assert np.median(distances[-16:]) > 10  # Random designs have a median of 6.5.
    assert json.loads((job / "best_params.json").read_text()) == tables.best_design
    assert {row["charge"] for row in tables.draws.to_pylist() if row["cannon"] == "old"} == {None}


def test_repeats_share_the_draws_of_a_plain_job_and_are_averaged(straight, job):
    tables = mojo.load_job(straight)
    config = mojo.MonteCarloConfig(n_trial=3, n_proc=0, progress=False)
    runner = mojo.MojoRunner(
        cannon.generate, cannon.runtime, 3, job, config, objective=cannon.objective
    )
    runner.run(straight / "best_params.json")
    plain = mojo.load_job(job)
    assert tables.draws["luck"].to_pylist() == plain.draws["luck"].to_pylist()[1:] * 18
    scores = plain.results["objective"].to_numpy()[1:]
    best = max(designs(straight), key=lambda row: row["objective"])
    assert best["objective"] == pytest.approx(scores.mean())
    assert best["standard_error"] == pytest.approx(np.ptp(scores) / 2)
    assert tables.shares == plain.shares


@pytest.mark.slow
def test_workers_a_kill_and_growth_change_no_design(straight, job, tmp_path):
    (tmp_path / "29.mishap").write_text("wait once")  # the second repeat of design 14
    study = [
        f"--{k}=tests.trials.cannon.{k.replace('tor', 'te')}" for k in ("generator", "runtime")
    ]
    options = "--objective tests.trials.cannon.objective --optimize maximize --evals-per-trial 2"
    command = [sys.executable, "-m", "robot_sim", "trials", "run", *study, *options.split()]
    command += ["--seed=3", "--n-trial=16", "--n-proc=2", "--workdir", job]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(command, env=env) as run:
        try:
            while not (job / "trials/trial_00031/trial_status.json").exists():
                assert run.poll() is None
                time.sleep(0.02)
        finally:
            run.kill()
    assert mojo.load_job(job).trials["outcome"][29].as_py() == "incomplete"
    assert "best design" in mojo.write_report(job).read_text()
    (tmp_path / "29.mishap").unlink(missing_ok=True)
    assert optimize(job, **REPEATED) is False
    assert designs(job) == designs(straight)


def test_a_failed_design_is_passed_over_and_tried_again(job, tmp_path):
    for trial in (0, 2):
        (tmp_path / f"{trial}.mishap").write_text("no luck once")
    assert optimize(job, n_trial=4) is True
    first = designs(job)
    assert [row["objective"] is None for row in first] == [True, False, True, False]
    assert optimize(job, n_trial=4) is False
    assert [row["angle"] for row in designs(job)] == [row["angle"] for row in first]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("high", "steps"), [(np.pi, 4), (1, 3), (0.3, 3), (0.1 * 3, 3), (2 / 3, 2)]
)
def test_every_step_of_a_variable_is_searched_although_floats_round(job, high, steps):
    def generate(model):
        cannon.generate(model)
        step = high / steps
        model.sample_design(
            mojo.DesignFloat(name="x", stored_value=high, low=0, high=high, step=step)
        )

    assert optimize(job, generator=generate, sampler="random", n_trial=18) is False
    tried = np.unique([row["x"] for row in designs(job)[1:]])
    assert tried == pytest.approx(np.linspace(0, high, steps + 1), abs=1e-14)


@pytest.mark.slow
def test_an_override_is_not_searched_and_optuna_gets_a_copy(job):
    import optuna

    storage = f"sqlite:///{job.parent}/study.db"
    for count in (2, 4):
        optimize(job, n_trial=count, overrides={"cannon": "new"}, storage=storage)
    copied = optuna.load_study(study_name=None, storage=storage)
    assert copied.best_params | {"cannon": "new"} == mojo.load_job(job).best_design
    assert [each.value for each in copied.trials] == [row["objective"] for row in designs(job)]


def test_another_search_is_refused_and_the_job_is_kept(job, monkeypatch):
    optimize(job, n_trial=3)
    before = designs(job)
    with pytest.raises(RobotSimError, match="direction is 'maximize' there"):
        optimize(job, direction="minimize")
    config = mojo.OptimizerConfig(n_proc=0, direction="maximize")
    runner = mojo.MojoRunner(
        cannon.generate, cannon.runtime, 3, job, config, objective=cannon.objective
    )
    with pytest.raises(RobotSimError, match="cannot go on with chosen trials"):
        runner.run(trial_nums=[1])
    monkeypatch.setattr(cannon.generate, "__defaults__", (60,))
    with pytest.raises(RobotSimError, match="same range"), pytest.warns(match="code has changed"):
        optimize(job, n_trial=5)
    assert designs(job) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objective": None}, "needs an objective"),
        ({"objective": lambda model: 0}, "cannot be called"),
        ({"overrides": {"angle": 3, "cannon": "old"}}, "nothing to optimise"),
        ({"direction": "up"}, "minimize"),
        ({"evals_per_trial": 10**6}, "at most"),
        ({"storage": "study.db"}, "Cannot open the storage"),
    ],
)
def test_mistakes_are_named(job, options, message):
    with pytest.raises(RobotSimError, match=message):
        optimize(job, **options)


def test_a_best_params_file_of_the_users_is_kept(job):
    job.mkdir()
    (job / "best_params.json").write_text("mine")
    with pytest.raises(RobotSimError, match="Move that file away"):
        optimize(job)
    for _ in range(2):
        throw.run(job, n_trial=1, clean_workdir=True)
    assert (job / "best_params.json").read_text() == "mine"


def test_an_objective_that_is_no_number_fails_its_trial(job):
    assert optimize(job, n_trial=2, objective=lambda *_: np.nan) is True
    tables = mojo.load_job(job)
    assert "objective returns" in tables.trials["error"][1].as_py()
    assert tables.best_design is None
    assert tables.shares == {}  # rather than those of all designs together


@pytest.mark.parametrize(
    ("kind", "fields", "message"),
    [
        (mojo.DesignFloat, {"low": 2, "high": 1}, "below high"),
        (mojo.DesignFloat, {"low": 2, "high": 3}, "from low to high"),
        (mojo.DesignFloat, {"low": 0, "high": 3, "log": True}, "positive low"),
        (mojo.DesignInt, {"low": 0, "high": 4, "step": 2}, "whole number of steps"),
        (mojo.DesignCategorical, {"choices": [2, 3]}, "must be a choice"),
        (mojo.DesignBool, {"low": 0}, "Its fields are"),
    ],
)
def test_a_bad_variable_is_refused_where_it_is_made(kind, fields, message):
    with pytest.raises(RobotSimError, match=message):
        kind(name="x", stored_value=1, **fields)

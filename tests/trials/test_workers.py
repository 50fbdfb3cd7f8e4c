"""Trials in real worker processes, which crash, hang and get killed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

import robot_sim.trials as mojo
from robot_sim.cli import app
from tests.jobs.cluster import local_cluster
from tests.support import eventually, is_gone
from tests.trials import throw
from tests.trials.throw import files_of, run, same_trials

SCRIPT = """
import functools

@functools.cache
def twice(number):
    return 2 * number

def counting(model, manager, mj_model, mj_data, seen):
    seen.append(model.trial_num)
    runtime(model, manager, mj_model, mj_data)
    model.record_result("seen", twice(len(seen)))

print("script ran", flush=True)
config = mojo.utils.MonteCarloConfig(n_trial=4)
print(mojo.utils.MojoRunner(generate, counting, 7, "job", config, run_args=[[]]).run())
"""


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "my study.py").write_text(Path(throw.__file__).read_text() + SCRIPT)
    done = subprocess.run([sys.executable, "my study.py"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "script ran\nFalse\n"), done.stderr
    assert "4 of 4 trials succeeded" in done.stderr
    assert mojo.load_job("job").results["seen"].to_pylist() == [2] * 4
    run(tmp_path / "here")
    assert same_trials(tmp_path / "job", tmp_path / "here")


@pytest.mark.slow
def test_a_crash_a_hang_and_a_kill_end_only_their_own_trials(job, tmp_path):
    for trial, mishap in enumerate(["stuck", "segfault", "killed once"]):
        (tmp_path / f"{trial}.mishap").write_text(mishap)

    def local_generator(model):  # No worker could import this.
        if (mishap := Path(f"{model.trial_num}.mishap")).exists():
            throw.suffer(mishap)

    options = {"generator": local_generator, "runtime": None, "n_proc": 2, "time_limit": 2}
    assert run(job, **options) is True
    tables = mojo.load_job(job)
    assert tables.trials["cause"].to_pylist() == ["time limit", "crash", None, None]
    assert "signal 11" in tables.trials["error"][1].as_py()
    for trial in (0, 1):
        assert "in suffer" in (tables.trial_dir(trial) / "traceback.txt").read_text()
    eventually(lambda: is_gone(int((tmp_path / "0.pid").read_text())))


@pytest.mark.slow
def test_the_command_resumes_after_kill_9_and_exits_with_1_after_failures(
    job, tmp_path, monkeypatch
):
    (tmp_path / "2.mishap").write_text("wait once")
    (tmp_path / "4.mishap").write_text("no luck")
    command = [sys.executable, "-m", "robot_sim", "trials", "run", throw.__file__]
    command += ["--workdir", job, "--n-trial", "5", "--n-proc", "1", "--seed", "7"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        try:
            pid = tmp_path / "2.pid"
            worker = int(eventually(lambda: pid.exists() and pid.read_text(), 60))
        finally:
            first.kill()
    eventually(lambda: is_gone(worker))
    assert mojo.load_job(job).trials["outcome"].to_pylist() == ["success"] * 2 + ["incomplete"] * 3
    kept = files_of(job, "trials/trial_0000[01]/*")

    monkeypatch.setattr(sys, "path", list(sys.path))
    second = CliRunner().invoke(app, [*map(str, command[3:]), "--n-proc", "0"])
    assert second.exit_code == 1
    assert "Trial 4 failed: ZeroDivisionError: no luck" in second.output
    assert "Warning" not in second.output
    assert kept.items() < files_of(job).items()
    assert json.loads((job / "job_status.json").read_text())["success"] == 4
    run(tmp_path / "whole", n_trial=5)
    assert same_trials(job, tmp_path / "whole")


@pytest.mark.slow
def test_a_cluster_gives_the_same_job_from_a_module_that_only_the_owner_has_on_its_path(
    job, tmp_path, monkeypatch
):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/own_throw.py").write_text(Path(throw.__file__).read_text())
    monkeypatch.syspath_prepend(tmp_path / "code")
    import own_throw

    (tmp_path / "3.mishap").write_text("segfault")
    with local_cluster(workers=1) as cluster:
        assert own_throw.run(job, scheduler=cluster.address, n_proc=1, sampling="sobol") is True
        assert not any(map(is_gone, cluster.worker_pids))
    assert mojo.load_job(job).trials["cause"].to_pylist() == [None, None, None, "crash"]
    assert mojo.load_job(job).draws["speed"].null_count == 0
    os.remove("3.mishap")
    own_throw.run(job, sampling="sobol")
    run(tmp_path / "here", sampling="sobol")
    assert same_trials(job, tmp_path / "here")


def test_a_cluster_that_cannot_be_used_costs_no_files(job):
    run(job)
    before = files_of(job)
    with pytest.raises(ValueError, match="not a scheduler's address"):
        run(job, scheduler="no address", n_proc=1, clean_workdir=True)
    assert files_of(job) == before

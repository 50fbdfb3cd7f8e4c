"""Reading jobs, a stored one among them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import robot_sim.trials as mojo
from tests.trials.throw import files_of, run

# Written by `run(folder, sampling="latin_hypercube")`, with a mishap "no luck" in trial 2.
# Never write it again: for a new format, add another.
STORED = Path(__file__).parent / "format_1"


@pytest.mark.filterwarnings("ignore:The study's code has changed")
def test_a_stored_job_of_format_1_loads_reports_and_resumes(job, tmp_path):
    shutil.copytree(STORED, job)
    tables = mojo.load_job(job)
    assert tables.trials["error"].to_pylist() == [None, None, "ZeroDivisionError: no luck", None]
    speed = tables.draws["speed"].to_numpy()
    assert tables.results["range"].drop_null().to_numpy() == pytest.approx(speed[[0, 1, 3]] * 0.2)
    assert tables.telemetry.shape == (60, 6)
    assert "in suffer" in mojo.write_report(job).read_text()

    kept = files_of(job, "trials/trial_0000[013]/*")
    assert run(job, sampling="latin_hypercube") is False
    assert kept.items() < files_of(job).items()
    # A seed still stands for the same draws.
    run(tmp_path / "new", sampling="latin_hypercube")
    assert mojo.load_job(tmp_path / "new").draws["speed"].to_numpy() == pytest.approx(speed)


def test_a_newer_format_and_damaged_files_are_named(job):
    shutil.copytree(STORED, job)
    telemetry = job / "trials/trial_00001/telemetry.parquet"
    telemetry.write_bytes(bytes(telemetry.stat().st_size))
    (job / "trials/trial_00003/named_values.json").write_text("[]")
    for table, trial in (("telemetry", 1), ("draws", 3)):
        with pytest.raises(ValueError, match=f"trial_0000{trial}.*Delete its folder"):
            getattr(mojo.load_job(job), table)
    record = json.loads((job / "job.json").read_text())
    for content, message in ((json.dumps(record | {"format": 2}), "Upgrade"), ("{", "Restore")):
        (job / "job.json").write_text(content)
        for use in (mojo.load_job, mojo.write_report, run):
            with pytest.raises(ValueError, match=message):
                use(job)


def test_signals_and_trials_are_chosen():
    chosen = mojo.load_job(STORED, signals=["*:z"], trial_nums=[3]).telemetry
    assert chosen.column_names == ["trial_num", "time", "Bodies/ball/xpos:z"]
    assert set(chosen["trial_num"].to_pylist()) == {3}
    with pytest.raises(KeyError, match="Did you mean 'Bodies/ball/xpos:z'"):
        _ = mojo.load_job(STORED, signals=["Bodies/bal/xpos:z"]).telemetry
    with pytest.raises(ValueError, match="trials 0 to 3, not 4"):
        mojo.load_job(STORED, trial_nums=[4])


def test_draws_of_any_shape_and_trials_that_differ(job):
    def generate(model):
        model.sample_dist(mojo.UniformDistribution(name="trial_num", low=5, high=5))
        model.sample_dist(mojo.UniformDistribution(name="spot", low=(1, 2), high=(1, 2)))
        model.sample_dist(mojo.NormalDistribution(name="terrain", mu=0, sigma=1), size=100)
        if not model.is_nominal:
            model.sample_dist(mojo.CategoricalDistribution(name="tyre", choices=["slick"]))
        model.record_result("mixed", [True, 2.5, np.nan][model.trial_num])

    def runtime(model, manager, mj_model, mj_data):
        manager.signal_manager.post(1, f"Own[{model.trial_num}]")
        manager.step(mj_model, mj_data)

    run(job, generator=generate, runtime=runtime, n_trial=3)
    tables = mojo.load_job(job, signals=["Own[1]"])
    first, second, _ = tables.draws.to_pylist()
    assert len(second.pop("terrain")) == 100
    assert second == {
        "trial_num": 1,
        "trial_num (own)": 5,
        "spot[0]": 1,
        "spot[1]": 2,
        "tyre": "slick",
    }
    assert first["tyre"] is None
    assert tables.results["mixed"].to_pylist() == ["true", "2.5", None]
    assert tables.telemetry["Own[1]"].to_pylist() == [None, 1, None]
    assert "spot[1]" in mojo.write_report(job).read_text()

"""Damaged datasets, saved states and jobs."""

import json
import shutil
from pathlib import Path

import mujoco
import pytest

from robot_sim import RobotSimError, Simulation
from robot_sim.core.state import WorldState, fields_of
from robot_sim.datasets import replay
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.opening import open_writer
from robot_sim.trials import load_job, write_report
from tests.bridges.ros_reading import CRANE
from tests.datasets.conftest import no_workers  # noqa: F401
from tests.faults import mutations
from tests.faults.fuzzing import file_outcomes, outcomes
from tests.trials import cannon

DATASETS = Path(__file__).parents[1] / "datasets"


def resume(folder):
    with open_writer(folder, Layout(folder).read_settings()) as writer:
        return writer.episodes


@pytest.mark.slow
@pytest.mark.parametrize("name", ["format_2", "format_3_own_scenes"])
@pytest.mark.parametrize("use", [inspect, resume])
def test_each_file_of_a_dataset(tmp_path, name, use):
    def use_damaged(case):
        shutil.rmtree(copy := tmp_path / "copy", ignore_errors=True)
        (shutil.copytree(DATASETS / name, copy) / case[0]).write_bytes(case[1])
        return use(copy)

    def cases():
        for path in sorted(filter(Path.is_file, (DATASETS / name).rglob("*"))):
            mutate = mutations.of_json_file if path.suffix == ".json" else mutations.of_bytes
            file = path.relative_to(DATASETS / name)
            yield from ((file, each) for each in mutate(path.read_bytes(), 2))

    results, refusals = outcomes(use_damaged, cases())
    assert results
    assert refusals
    assert [each for each in refusals if str(tmp_path) not in each] == []


@pytest.mark.slow
@pytest.mark.usefixtures("no_workers")
def test_an_episode_with_a_wrong_header_is_refused_or_replays(tmp_path):
    def headers(log):
        return mutations.of_member(log, "episode.json", lambda it: mutations.of_json(it, 25, 5))

    folder = shutil.copytree(DATASETS / "format_3_own_scenes", tmp_path / "copy")
    log = Layout(folder).log(0)
    contents = mutations.of_member(log.path.read_bytes(), log.name, headers)
    verdicts, refusals = file_outcomes(lambda: next(replay.verify(folder)), log.path, contents)
    assert verdicts
    assert refusals


@pytest.mark.parametrize("robot", ["stretch4", CRANE], ids=["stretch", "crane"])
def test_a_state_is_restored_or_changes_nothing(robot):
    def restore(fields):
        sim.set_state(good)
        try:
            sim.set_state(WorldState(good.time, fields))
        except RobotSimError:
            assert sim.get_state() == good
            raise
        sim.step(0.02)

    scene = mujoco.MjSpec.from_string(
        """<mujoco><option><flag sleep="enable"/></option><worldbody>
        <geom type="plane" size="5 5 1"/><body pos="2 0 .1"><freejoint/><geom size=".1"/></body>
        </worldbody></mujoco>"""
    )
    with Simulation(scene, robots={"robot": robot}) as sim:
        sim.add_body("ball", '<body><freejoint/><geom size=".1"/></body>', (0, 2, 0.1))
        sim.act(sim.action_space.high / 2)
        sim.step(0.1)
        good = sim.get_state()
        fields = fields_of(good)
        cases = list(mutations.of_data(fields, 60, 7))
        cases += [fields | {"physics": each} for each in mutations.of_bytes(fields["physics"], 10)]
        cases += [fields | {"layout": each} for each in mutations.of_words(fields["layout"], 10)]
        restored, refusals = outcomes(restore, cases)
    assert restored
    assert refusals


@pytest.fixture(scope="module")
def optimised(tmp_path_factory):
    cannon.optimize(job := tmp_path_factory.mktemp("job"), n_trial=3)
    return job


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("job.json", None),
        ("job.json", "optimizer"),
        *(("trials/trial_00001/trial_status.json", part) for part in (None, "design", "results")),
        ("trials/trial_00001/trial_status.json", "requirements"),
        ("trials/trial_00001/named_values.json", None),
    ],
)
def test_an_optimisations_files(optimised, tmp_path, name, part):
    def use_damaged(case):
        shutil.rmtree(copy := tmp_path / "copy", ignore_errors=True)
        (path := shutil.copytree(optimised, copy) / name).write_text(json.dumps(case[1]))
        if path.name == "named_values.json":  # or its size alone would give it away
            status = json.loads((file := path.with_name("trial_status.json")).read_bytes())
            status["file_sizes"][path.name] = path.stat().st_size
            file.write_text(json.dumps(status))
        if case[0] == "resume":
            return cannon.optimize(copy, n_trial=4)
        job = load_job(copy)
        return write_report(copy), job.trials, job.designs, job.best_design

    stored = json.loads((optimised / name).read_bytes())
    damaged = mutations.of_data(stored[part] if part else stored, 3, 4)
    contents = [stored | {part: each} if part else each for each in damaged]
    cases = [("read", stored), *((use, each) for each in contents for use in ("read", "resume"))]
    results, _ = outcomes(use_damaged, cases)
    assert results[0][0].name == "report.html"

"""Loads, telemetry and films through the service."""

import av
import numpy as np
import pyarrow.parquet as pq
import pytest

import robot_sim.runtime as rt
from robot_sim import Simulator, StretchMujocoSimulator
from tests.service.test_any_robot import WORKSHOP
from tests.support import eventually, python

LIFTING = {"name": "winch", "action_site": "rotor", "fz": 2 * (9.81 + 1)}


@pytest.fixture(scope="module")
def started():
    with Simulator(WORKSHOP) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(started):
    started.reset()
    return started


def watching(path, body="drone"):
    signals = rt.SignalManager(path, record_decimation=5)
    signals.request("Bodies", body, ["xpos"])
    return signals


@pytest.mark.slow
def test_a_load_acts_until_it_is_removed_and_is_recorded_and_filmed(sim, tmp_path):
    sim.set_body_pose("drone", (0, 0, 2))
    sim.add_load(load := rt.VectorForce(**LIFTING))
    load.request(signals := watching(tmp_path / "run.parquet"))
    film = rt.VideoRecorder(tmp_path / "run.mp4", "front", True, width=160, height=90, fps=20)
    with sim.record(signals, film):
        sim.step(1)
        sim.remove_load(load)
        sim.step(0.2)
    assert sim.pull_status()["drone"].vel[2] == pytest.approx(1 - 0.2 * 9.81)
    table = pq.read_table(tmp_path / "run.parquet").to_pydict()
    time = np.array(table["time"])
    assert time == pytest.approx(np.arange(120) * 0.01)
    assert table["Bodies/drone/xpos:z"][:100] == pytest.approx(2 + time[:100] ** 2 / 2, abs=2e-3)
    assert table["Loads/winch/force:z"] == [load.fz] * 100 + [0] * 20
    with av.open(tmp_path / "run.mp4") as video:
        assert len(list(video.decode())) == 24
    with pytest.raises(ValueError, match="closed"):
        signals.request("Bodies", "forearm")


def test_a_recording_that_is_refused_starts_nothing(sim, tmp_path):
    film = rt.VideoRecorder(tmp_path / "run.gif", "front", width=32, height=32)
    with pytest.raises(KeyError, match="drone"):
        sim.record(film, watching(tmp_path / "run.parquet", "drome"))
    sim.step(0.1)
    assert not list(tmp_path.iterdir())
    with sim.record(film, watching(tmp_path / "run.parquet")):
        with pytest.raises(ValueError, match="being recorded"):
            sim.record(watching(tmp_path / "run.parquet"))
        sim.step(0.1)
    assert {each.name for each in tmp_path.iterdir()} == {"run.gif", "run.parquet"}


def test_what_cannot_cross_to_the_simulator_is_explained(sim, tmp_path):
    with pytest.raises(ValueError, match="constants"):
        sim.add_load(rt.VectorForce(**LIFTING, fx=lambda *_: 1.0))
    with pytest.raises(TypeError, match="runtime"):
        sim.add_load("winch")
    with pytest.raises(KeyError, match="winch"):
        sim.remove_load("winch")
    (signals := watching(tmp_path / "run.parquet")).register_sampler(print)
    with pytest.raises(ValueError, match="RuntimeManager"):
        sim.record(signals)


@pytest.mark.slow
def test_stopping_writes_the_files_of_a_robot_in_real_time(tmp_path):
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True)
        sim.record(watching(tmp_path / "run.parquet", "cube"))
        sim.add_load(rt.VectorForce(name="lift", action_site="cube", fz=1.0))
        eventually(lambda: sim.get_body_pose("cube")[0][2] > 1)
    heights = pq.read_table(tmp_path / "run.parquet")["Bodies/cube/xpos:z"].to_numpy()
    assert heights[0] < 0.8
    assert heights.max() > 0.95


@pytest.mark.slow
def test_the_telemetry_of_a_killed_program_is_written(tmp_path):
    script = """
        import sys, time, robot_sim, robot_sim.runtime as rt
        sim = robot_sim.Simulator(sys.argv[1])
        sim.start(headless=True, lockstep=True)
        sim.record(rt.SignalManager(sys.argv[2]))
        sim.step(0.1)
        print(flush=True)
        time.sleep(60)
    """
    with python(script, WORKSHOP, tmp_path / "run.parquet") as program:
        program.stdout.readline()
        program.kill()
    eventually((tmp_path / "run.parquet").exists)
    assert pq.read_table(tmp_path / "run.parquet").num_rows == 50

"""A share of scripts/soak.py, and proof that each of its checks notices a fault."""

import dataclasses
import random
import shutil
import sys
import threading
from pathlib import Path

import mujoco
import psutil
import pytest

from robot_sim import Simulation, Simulator

sys.path.append(str(Path(__file__).parents[2] / "scripts"))
import soak
from soaking import bridges, collecting, commands, scenes, tally, watch
from soaking.watch import Fault, Footprint


# tests/service kills owners and starts a crowd; tests/datasets and tests/jobs kill the others.
@pytest.mark.slow
@pytest.mark.parametrize(("part", "share"), [("clients", 0.03), ("simulators", 0.06)])
def test_kills(part, share):
    assert soak.run(part, share, seed=0)


@pytest.mark.slow
@pytest.mark.parametrize(("part", "share"), [("stalled-simulators", 0.05), ("bodies", 0.02)])
def test_stalls_and_changes(part, share):
    assert soak.run(part, share, seed=0)


@pytest.mark.parametrize("dropped", ["remove_body", "set_joint_position"])
def test_a_change_of_a_body_that_is_dropped_is_noticed(dropped, monkeypatch):
    with Simulation(mujoco.MjSpec.from_string(tally.SCENE)) as sim:
        sim.pid = None
        monkeypatch.setattr(sim, dropped, lambda *_: None)
        with pytest.raises(Fault, match="lost body"):
            scenes._change(sim, "t", 10, random.Random(0), [])


def test_a_base_that_keeps_turning_is_noticed(monkeypatch):
    with Simulation(robots={"robot": "stretch4"}) as sim:
        pull_status = sim.pull_status
        monkeypatch.setattr(sim, "pull_status", lambda: sim.step(0.1) or pull_status())
        sim.set_base_velocity(0, 0.5)
        bridges.await_turning(sim)
        with pytest.raises(Fault, match="runaway"):
            bridges.seconds_to_rest(sim)
        sim.set_base_velocity(0, 0)
        assert 0 < bridges.seconds_to_rest(sim) < 2


@pytest.mark.slow
def test_of_many_commands_just_the_one_that_is_dropped_is_missed(tmp_path, monkeypatch):
    move_by, once = Simulator.move_by, threading.Lock()
    monkeypatch.setattr(Simulator, "move_by", lambda *args: once.acquire(False) or move_by(*args))
    with pytest.raises(Fault, match="lost command: 799 of 800 took effect"):
        commands.flood(800, random.Random(0), tmp_path)


@pytest.mark.slow
def test_a_frame_with_one_row_of_the_step_before_is_noticed(tmp_path, monkeypatch):
    with tally.simulator(tmp_path) as sim:
        sim.start(headless=True, lockstep=True)
        before = sim.pull_camera_data()
        sim.step(0.01)
        assert tally.read_everything(sim)
        torn = sim.pull_camera_data()
        torn.scene_cameras["eye"][-1] = before.scene_cameras["eye"][-1]
        mixed = dataclasses.replace(sim.pull_observation(), cameras=before)
        for method, value in {"pull_camera_data": torn, "pull_observation": mixed}.items():
            with monkeypatch.context() as patch:
                patch.setattr(sim, method, lambda value=value: value)
                with pytest.raises(Fault, match="torn read"):
                    tally.read_everything(sim)


def test_a_hang_is_noticed():
    with pytest.raises(Fault, match="hang"), watch.deadline(0.05, "a wait"):
        threading.Event().wait()


def test_an_orphan_is_noticed_and_ended(tmp_path):
    code = "import os, time; os.fork() or print(os.getpid(), flush=True); time.sleep(60)"
    with watch.program("-c", code, folder=tmp_path) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        with pytest.raises(Fault, match="orphan"):
            watch.kill(psutil.Process(parent.pid), patience=0.1)
    watch.until(lambda: watch.is_gone(orphan), 20, "it lives on")


@pytest.mark.parametrize("leak", [(0.3, 0, 0), (0, 0.2, 0), (0, 0, 0.1)])
def test_growth_is_noticed_but_not_a_warm_up(leak):
    samples = [Footprint(*(100 + step * each for each in leak)) for step in range(40)]
    with pytest.raises(Fault, match="growth"):
        watch.steady("it", samples)
    assert watch.steady("it", [Footprint(0, 0, 0)] * 10 + samples[:1] * 30)


def test_a_dataset_with_one_other_byte_is_noticed(tmp_path):
    reference = watch.ROOT / "tests/datasets/format_1"
    video = next(shutil.copytree(reference, tmp_path / "copy").rglob("*.mp4"))
    video.write_bytes(video.read_bytes()[:-1] + b"?")
    with pytest.raises(Fault, match=f"damaged dataset.*{video.name}.*differ"):
        collecting.require_same_dataset(tmp_path / "copy", reference)

"""Interpreters start whatever has become of the host's path and working folder."""

import pytest

from robot_sim.core.processes import exit_status, run_python, spawn
from tests.support import python

WITHOUT_A_FOLDER = """
    import os, sys, mujoco
    from robot_sim import Simulator
    from robot_sim.jobs.runner import open_runner

    sys.path[:] = ["", *map(os.path.abspath, sys.path)]  # as in a notebook
    os.chdir(sys.argv[1])
    os.rmdir(sys.argv[1])
    with Simulator(mujoco.MjSpec()) as sim:
        sim.start(headless=True, lockstep=True)
        sim.step(0.1)
        print(round(sim.pull_status().time, 6))
    with open_runner() as runner:
        print(runner.submit(abs, -2).result())
"""


@pytest.mark.slow
def test_a_simulator_and_a_worker_start_after_the_working_folder_was_deleted(tmp_path):
    with python(WITHOUT_A_FOLDER, tmp_path) as process:
        assert process.stdout.read().split() == ["0.1", "2"]


def test_a_child_imports_from_our_path_and_not_from_the_working_folder(tmp_path, monkeypatch):
    (library := tmp_path / "library").mkdir()
    (library / "greeting.py").write_text("print('grüß')", encoding="utf-8")
    (tmp_path / "greeting.py").write_text("print('shadowed')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", ["library"])
    assert run_python("-c", "import greeting").stdout == "grüß\n"


def test_a_channel_reaches_the_child_and_closes_with_it():
    code = "import os, sys; os.write(int(sys.argv[2]), sys.argv[1].encode()); sys.exit(3)"
    process, (channel,) = spawn("-c", code, "hello", channels=1)
    with channel:
        assert (channel.recv(9), channel.recv(9)) == (b"hello", b"")
    assert exit_status(process, 30) == 3

"""A demonstration outlasts stalls and kills."""

import os
import signal

import numpy as np
import pytest

from robot_sim import RobotSpec, Sensor, Simulation, Simulator
from robot_sim.datasets import Recorder, replay
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.journal import read_journal
from tests.clients.scenes import ARM, BALL, KITCHEN
from tests.datasets.reader import ROOT, Dataset
from tests.datasets.test_recorder import slider
from tests.support import eventually, python

pytestmark = pytest.mark.usefixtures("no_workers")


def lengths_and_successes(folder):
    return [(e["length"], bool(e["stats/next.success/max"][0])) for e in Dataset(folder).episodes]


@pytest.mark.slow
def test_a_killed_program_loses_no_frame_and_a_torn_end_only_the_last(tmp_path):
    script = """
    import os, sys
    from robot_sim import Simulator
    from robot_sim.datasets import Recorder
    from tests.datasets.test_recorder import slider
    sim = Simulator(slider())
    sim.start(headless=True, lockstep=True)
    recorder = Recorder(sim, sys.argv[1], "Slide")
    recorder.start(), sim.move_to("x", 0.3), sim.step(1)
    os.kill(os.getpid(), 9)
    """
    with python(script, tmp_path, cwd=ROOT) as driver:
        assert driver.wait() == -9
    (journal,) = tmp_path.glob("robot_sim/*.journal")
    assert "cut off" in inspect(tmp_path).problems[0]
    whole = journal.read_bytes()
    for ending, frames in ((whole[:-1], 30), (whole[:-9] + bytes(99), 30), (whole, 31)):
        journal.write_bytes(ending)
        assert len(read_journal(journal)[1].frames["step"]) == frames
    with Simulation(slider()) as sim, pytest.warns(UserWarning, match=r"Recovered 1\.0 s"):
        Recorder(sim, tmp_path, "Something else").close()
    assert lengths_and_successes(tmp_path) == [(30, False)]
    assert Dataset(tmp_path).tasks == ["Slide"]
    assert Dataset(tmp_path).column("observation.state")[-1] > 0.2
    assert inspect(tmp_path).problems == []


@pytest.mark.slow
def test_keep_works_once_with_a_stalled_or_dead_simulator(tmp_path, monkeypatch):
    monkeypatch.setattr("robot_sim.service.manager_client.DEADLINE", 2.0)
    near, far = tmp_path / "near", tmp_path / "far"
    with Simulator(slider()) as sim:
        sim.start(headless=True, lockstep=True)
        call = sim.connection.call

        def as_from_another_machine(method, *args, **options):
            is_far = method == "open_log" and args[-1].startswith(str(far))
            return call(method, *((*args[:-1], "/elsewhere") if is_far else args), **options)

        monkeypatch.setattr(sim.connection, "call", as_from_another_machine)
        with Recorder(sim, near, "Wait") as first, Recorder(sim, far, "Wait") as second:
            first.start(), second.start(), sim.step(0.5)
            os.kill(sim.pid, signal.SIGSTOP)
            try:
                first.keep(), first.keep()
                with pytest.raises(TimeoutError):
                    second.keep()
            finally:
                os.kill(sim.pid, signal.SIGCONT)
            second.keep()

            first.start(), second.start(), sim.step(0.1)
            sim.add_body("ball", BALL, (1, 0, 0)), sim.step(0.2)
            (journal,) = far.glob("robot_sim/*.journal")
            eventually(lambda: (log := read_journal(journal)[1]) and len(log.frames["step"]) == 10)
            os.kill(sim.pid, signal.SIGKILL)
            first.keep()
            with pytest.warns(UserWarning, match="lacks its end"):
                second.keep()
    assert lengths_and_successes(near) == [(15, True), (9, True)]
    assert lengths_and_successes(far) == [(15, True), (9, False)]
    assert [each.outcome for each in replay.verify(near)] == ["same", "unverifiable"]


def test_an_error_or_a_broken_sensor_leaves_what_came_before_and_discard_nothing(tmp_path, capsys):
    class Brittle(Sensor):
        name = "brittle"

        def measure(self, data, instant):
            return [1 / int(instant.time < 0.51), np.nan]

    with Simulation(KITCHEN, robots={"arm": RobotSpec(ARM, sensors=[Brittle()])}) as sim:
        with (  # noqa: PT012, PT031
            pytest.warns(UserWarning, match="next recorder"),
            pytest.raises(KeyboardInterrupt),
            Recorder(sim, tmp_path, "Wait") as recorder,
        ):
            recorder.start(), sim.step(0.1), recorder.discard()
            assert not list(tmp_path.glob("robot_sim/*.journal"))
            recorder.start(), sim.step(0.2)
            raise KeyboardInterrupt
        with pytest.warns(UserWarning, match="Recovered"):
            recorder = Recorder(sim, tmp_path, "Wait")
        with recorder:
            recorder.start(), sim.step(1)
            with pytest.warns(UserWarning, match="'brittle' failed"):
                recorder.keep()
    assert lengths_and_successes(tmp_path) == [(6, False), (6, False)]
    assert Dataset(tmp_path).stats["observation.brittle"]["mean"] == [1, 0]
    assert "frames rendered" in capsys.readouterr().err

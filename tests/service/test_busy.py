"""A simulator that is slow to answer is not a frozen one."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from robot_sim import RobotSimError, RobotSpec, Sensor, Simulator
from robot_sim.service import manager_client
from tests.clients.scenes import ARM
from tests.support import FLOOR, write_scene

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", autouse=True)
def short_deadline():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manager_client, "DEADLINE", 1.0)
        patch.setattr(manager_client, "_CHECK_INTERVAL", 0.25)
        yield


class Slow(Sensor):
    """Once time has moved, it computes without letting go of the GIL, sleeps, or fails."""

    def __init__(self, name):
        self.name, self.rate_hz = name, 1 + len(name)

    def measure(self, data, instant):
        if instant.time and self.name == "greedy":
            began = time.process_time()
            sum(range(10**6))
            sum(range(int(10**6 * 1.5 / (time.process_time() - began))))
        if instant.time and self.name == "waiting":
            time.sleep(2)
        if instant.time and self.name == "broken sensor":
            raise OSError("out of order")
        return [1.0] * (2 if instant.time and self.name == "growing values" else 1)


@pytest.fixture(scope="module")
def sim(tmp_path_factory):
    scene = write_scene(tmp_path_factory.mktemp("busy"))
    sensors = [Slow(name) for name in ("greedy", "waiting", "broken sensor", "growing values")]
    with Simulator(scene, robots={"arm": RobotSpec(ARM, sensors=sensors)}) as sim:
        sim.start(headless=True, lockstep=True)
        sim.step(0.01)
        yield sim


def test_a_faulty_sensor_is_named_and_harms_nothing_else(sim):
    for name, words in (("broken sensor", "out of order"), ("growing values", "same shapes")):
        with pytest.raises(RobotSimError, match=f"{name}.*{words}"):
            sim.connection.pull(name)
    sim.move_to("elbow", 0.2)
    assert sim.wait_command()


def test_a_call_waits_while_the_simulator_works_or_answers_and_not_once_it_is_stopped(sim):
    for name in ("greedy", "waiting"):
        assert sim.connection.pull(name).get_data(name) == 1
    with ThreadPoolExecutor() as pool:
        pulling = pool.submit(sim.connection.pull, "greedy")
        time.sleep(0.2)
        os.kill(sim.pid, signal.SIGSTOP)
        try:
            assert isinstance(pulling.exception(20), TimeoutError)
        finally:
            os.kill(sim.pid, signal.SIGCONT)


def test_slow_steps_leave_room_for_other_calls(tmp_path):
    boxes = "".join(
        f'<body pos="{i % 10 * 0.1} {i // 10 * 0.1} .03"><freejoint/>'
        '<geom type="box" size=".03 .03 .03"/></body>'
        for i in range(100)
    )
    scene = write_scene(tmp_path, FLOOR + boxes, '<option timestep="1e-6"/>')
    with Simulator(scene) as sim, ThreadPoolExecutor() as pool:
        sim.start(headless=True, lockstep=True)
        stepping, times = pool.submit(sim.step, 1), set()
        while len(times) < 4 and not stepping.done():
            times.add(sim.get_state().time)
        sim.stop()
        assert isinstance(stepping.exception(), ConnectionError)
    assert 0 < max(times) < 0.01  # which is one period of a controller, and 10,000 steps

"""Any sequence of calls leaves the served robot where the same robot in this process is."""

import dataclasses
import math
import pickle
import warnings

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from robot_sim import LimitWarning, RobotSimError, StretchMujocoSimulator
from tests.support import InProcess, write_scene

JOINTS = st.sampled_from(["lift", "arm", "wrist_yaw", "wrist_roll", "gripper"])
NUMBERS = st.floats(-2, 2)
NONSENSE = st.sampled_from([math.nan, math.inf, None, "far", [1.0], True, object(), 10**400])
TIMESTEP = 1 / 300


class Client(RuleBasedStateMachine):
    snapshots = Bundle("snapshots")

    def __init__(self, sim, twin):
        super().__init__()
        self.sim, self.twin = sim, twin
        self.reset()

    def command(self, method, *args):
        getattr(self.sim, method)(*args)
        self.twin.simulation.call(method, *args)

    @rule(method=st.sampled_from(["move_to", "move_by"]), joint=JOINTS, amount=NUMBERS)
    def move(self, method, joint, amount):
        self.command(method, joint, amount)

    @rule(ahead=NUMBERS, left=NUMBERS, turn=NUMBERS)
    def drive(self, ahead, left, turn):
        self.command("set_base_velocity", ahead, left, turn)

    @rule(x=NUMBERS, y=NUMBERS)
    def place(self, x, y):
        self.command("set_body_pose", "stretch4", [x, y, 0.05], None)

    @rule(seconds=st.floats(0, 0.2))
    def step(self, seconds):
        self.sim.step(seconds)
        self.twin.run(seconds)
        self.time += seconds

    @rule(steps=st.integers(0, 60))
    def wait(self, steps):
        before = self.sim.pull_status().time
        is_at_rest = self.sim.wait_command(steps * TIMESTEP)
        status = self.sim.pull_status()
        waited = round((status.time - before) / TIMESTEP)
        assert waited <= steps and not status.actuators_in_motion if is_at_rest else waited == steps
        self.twin.world.step(waited)
        self.time += waited * TIMESTEP

    @rule(joint=JOINTS, value=NONSENSE, which=st.integers(0, 5))
    def blunder(self, joint, value, which):
        sim = self.sim
        calls = [
            lambda: sim.move_to(joint, value),
            lambda: sim.move_by(value, 0.1),
            lambda: sim.set_base_velocity(0.1, 0.1, value),
            lambda: sim.set_body_pose("stretch4", [0, 0, value]),
            lambda: sim.step(value),
            lambda: sim.set_state(value),
        ]
        with pytest.raises(RobotSimError) as caught:
            calls[which]()
        assert isinstance(caught.value, ValueError | KeyError)

    @rule(method=st.sampled_from(["pause", "resume", "pull_sensor_data", "pull_observation"]))
    def leave_alone(self, method):
        getattr(self.sim, method)()

    @rule(target=snapshots)
    def save(self):
        return pickle.dumps(self.sim.get_state()), self.twin.world.get_state(), self.time

    @rule(snapshot=snapshots)
    def restore(self, snapshot):
        pickled, twins, self.time = snapshot
        self.sim.set_state(pickle.loads(pickled))
        self.twin.set_state(twins)

    @rule()
    def reset(self):
        self.command("reset")
        self.time = 0.0

    @invariant()
    def agrees_to_the_bit(self):
        assert self.sim.get_state() == self.twin.world.get_state()
        status = self.sim.pull_status()
        pace = {name: getattr(status, name) for name in ("fps", "sim_to_real_time_ratio_msg")}
        assert status == dataclasses.replace(self.twin.status(), **pace)
        assert status.time == pytest.approx(self.time, abs=TIMESTEP)
        assert self.sim.pull_sensor_data().time == status.time


@pytest.mark.slow
def test_any_sequence_of_calls(tmp_path):
    scene = write_scene(tmp_path)
    twin = InProcess(scene)
    with StretchMujocoSimulator(scene) as sim, warnings.catch_warnings():
        warnings.simplefilter("ignore", LimitWarning)
        sim.start(headless=True, lockstep=True)
        options = settings(
            max_examples=25,
            stateful_step_count=25,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=[HealthCheck.too_slow],
        )
        run_state_machine_as_test(lambda: Client(sim, twin), settings=options)

import pickle
import threading

import mujoco
import numpy as np
import pytest

from robot_sim.core.pacing import Pacer
from robot_sim.core.world import World
from robot_sim.errors import UnstablePhysicsError

PILE = """
<mujoco><worldbody>
  <geom type="plane" size="1 1 1"/>
  <body name="low" pos="0 0 .2" euler="10 20 30">
    <freejoint/><geom type="box" size=".1 .1 .1"/>
  </body>
  <body pos=".03 0 .5"><freejoint/><geom size=".1"/></body>
</worldbody></mujoco>"""


class Shaker:
    """Pushes a body about at random, so it has state of its own."""

    period = 7

    def reset(self, data):
        self.rng = np.random.default_rng(1)

    def update(self, data):
        data.qvel[:3] += self.rng.normal(size=3) * 0.01

    def get_state(self):
        return self.rng.bit_generator.state

    def set_state(self, state):
        self.rng.bit_generator.state = state


def pile(*components):
    return World(mujoco.MjModel.from_xml_string(PILE), dict(zip("ab", components, strict=False)))


def test_without_components_it_is_mujoco_bit_for_bit():
    world, model = pile(), mujoco.MjModel.from_xml_string(PILE)
    data = mujoco.MjData(model)
    world.step(437)
    mujoco.mj_step(model, data, 437)
    assert world.data.qpos.tobytes() == data.qpos.tobytes()


def test_how_a_run_is_cut_does_not_matter():
    whole, cut = pile(Shaker()), pile(Shaker())
    lengths = np.random.default_rng(0).integers(0, 20, 50)
    whole.step(int(lengths.sum()))
    for length in lengths:
        cut.step(int(length))
    assert cut.get_state() == whole.get_state()


@pytest.mark.parametrize("steps", [0, 3, 7, 150])
def test_a_pickled_state_continues_exactly_in_another_world(steps):
    first, second = pile(Shaker()), pile(Shaker())
    first.step(steps)
    second.step(55)
    second.set_state(pickle.loads(pickle.dumps(first.get_state())))
    first.step(300)
    second.step(300)
    assert second.get_state() == first.get_state()


def test_a_state_of_another_model_is_refused():
    other = World(mujoco.MjModel.from_xml_string("<mujoco/>"))
    with pytest.raises(ValueError, match="another model"):
        other.set_state(pile().get_state())


def test_fractions_of_a_step_add_up():
    world = pile()
    assert sum(world.steps_for(0.0007) for _ in range(2000)) == 700


def test_divergence_is_raised_until_a_reset(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo logs its warning to a file
    world = pile()
    world.step(50)
    world.data.qvel[0] = np.nan
    for _ in range(2):
        with pytest.raises(UnstablePhysicsError, match="'low'"):
            world.step()
    assert world.data.time >= 0.1
    world.reset()
    world.step()


def test_a_busy_stepper_cannot_starve_other_threads():
    world, done = pile(), threading.Event()

    def step_flat_out():
        while not done.is_set():
            with world.lock:
                world.step(200)

    stepper = threading.Thread(target=step_flat_out)
    stepper.start()
    batches_waited = []
    for _ in range(30):
        before = world.step_count
        with world.lock, world.lock:
            batches_waited.append((world.step_count - before) / 200)
    done.set()
    stepper.join()
    assert np.median(batches_waited) <= 2


def test_late_wake_ups_do_not_add_up():
    pacer, now, rng = Pacer(0.0), 0.0, np.random.default_rng(0)
    for _ in range(10_000):
        now += pacer.delay(0.01, now) + rng.uniform(0, 0.008)
    assert now == pytest.approx(100, abs=0.01)


def test_a_long_stall_is_not_raced_through():
    pacer = Pacer(0.0)
    delays = [pacer.delay(0.01, 60.0) for _ in range(40)]
    assert 20 < delays.count(0) < 30

"""A whole episode in one call."""

import pyarrow.parquet as pq
import pytest

import robot_sim.runtime as rt
from robot_sim.distributions import Draws, UniformDistribution
from robot_sim.tasks import run_episode
from tests.datasets.quick import Stretch
from tests.tasks.episodes import finish


def test_an_episode_is_the_rollouts_and_its_telemetry_shows_the_lift(rollout_of, tmp_path):
    signals = rt.SignalManager(tmp_path / "cube.parquet", record_decimation=20)
    signals.request("Bodies", "cube", ["xpos"])
    draws = Draws(5000)
    outcome = run_episode("pick_cube", draws, signal_manager=signals)

    rollout = rollout_of("pick_cube")
    rollout.reset(5000)
    finish(rollout)
    assert (outcome.success, outcome.seconds) == (True, rollout.frame / 30)
    heights = pq.read_table(signals.export_path)["Bodies/cube/xpos:z"].to_numpy()
    assert heights[0] == pytest.approx(float(draws.named["table_height"]), abs=0.04)
    assert heights[-1] == pytest.approx(rollout.stage.position("cube")[2], abs=0.01)


def test_a_policy_acts_and_an_earlier_draw_stands():
    seen = []

    def stand_still(observation):
        seen.append(observation["frame_index"])
        return observation["observation.state"]

    draws = Draws(1)
    goal = draws.sample(UniformDistribution(name="goal", low=0.4, high=0.45))
    outcome = run_episode(Stretch, draws, policy=stand_still)
    assert (outcome.success, outcome.seconds, seen) == (False, 1.2, list(range(36)))
    assert draws.named["goal"] is goal
    with pytest.raises(TypeError, match=r"mojo_model\.draws"):
        run_episode(Stretch, 3)

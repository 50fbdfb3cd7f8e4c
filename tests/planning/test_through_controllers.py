"""MPPI over a simulation's actions, against stepping that simulation."""

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError, RobotSpec, Simulation
from robot_sim.core.state import physics_of
from robot_sim.planning import MppiConfig, MppiPlanner

SCENE = """<mujoco><worldbody><geom type="plane" size="9 9 1"/>
<geom type="box" size=".05 2 .2" pos="{} 0 .2"/></worldbody></mujoco>"""
SLIDER = """<mujoco><worldbody><body><joint name="x" type="slide" axis="1 0 0"/><geom size=".1"/>
</body></worldbody><actuator><motor name="x" joint="x" ctrlrange="-1 1"/></actuator></mujoco>"""


def stretch(wall):
    scene = mujoco.MjSpec.from_string(SCENE.format(wall))
    return Simulation(scene, robots={"robot": RobotSpec("stretch4", heading=np.pi)})


def samples(sim, horizon, sigma, threads):
    seen = []
    config = MppiConfig(horizon=horizon, num_rollouts=3, sigma=sigma, seed=0, nthread=threads)
    planner = MppiPlanner(sim.dynamics(), config, lambda *each: seen.extend(each) or np.zeros(3))
    return planner, seen


@pytest.mark.parametrize("threads", [1, 2])
def test_each_sample_has_the_bits_of_acting_so_with_its_guard_tripping(threads):
    with stretch(wall=0.4) as sim:
        sim.base.set_velocity(-0.2, 0, 0)
        sim.step(0.3)
        start, backwards = sim.get_state(), [-0.2, 0, 0, 0.7, 0.1, 0, 0, 0, 30]
        planner, seen = samples(sim, 1.5, 0.02, threads)
        planner.reset(start, [backwards] * 4)
        planner.update_action(start)
        states, _, controls = seen
        for final, actions in zip(states[:, -1], controls, strict=True):
            sim.set_state(start)
            for action in actions[::3]:
                sim.act(action)
                sim.step(0.01)
            assert sim.pull_status().guarded_events
            assert physics_of(sim.get_state())[: len(final)].tolist() == final.tolist()


def test_an_action_replaces_a_move_of_any_robot_and_is_clamped():
    with Simulation(mujoco.MjSpec.from_string(SLIDER)) as sim:
        sim.move_to("x", -1.0)
        planner, seen = samples(sim, 0.5, 0.0, 1)
        planner.reset(sim.get_state(), [[5.0]] * 4)
        planner.update_action(sim.get_state())
        assert seen[0][0, -1, 2] == pytest.approx(0.5 / sim.model.body_mass[1])


def test_a_mocap_target_stays_where_the_state_has_it():
    wall = '<body name="wall" mocap="true" pos="9 0 0"><geom size=".1"/></body></worldbody>'
    with Simulation(mujoco.MjSpec.from_string(SLIDER.replace("</worldbody>", wall))) as sim:
        sim.act([0, 0.21, 0, 0, 1, 0, 0, 0])
        planner, seen = samples(sim, 1.0, 0.0, 2)
        planner.reset(sim.get_state(), [[1.0]] * 4)
        planner.update_action(sim.get_state())
        assert seen[0][:, -1, 1] == pytest.approx(0.01, abs=1e-3)


@pytest.mark.slow
def test_it_drives_stretch_to_a_goal():
    def cost(states, sensors, controls):
        return np.hypot(states[:, :, 1] + 0.2, states[:, :, 2] - 0.1).mean(axis=1)

    with stretch(wall=5) as sim:
        config = MppiConfig(1.0, 12, 2, sigma=[0.05, 0.05] + [0] * 7, temperature=0.002, seed=0)
        planner = MppiPlanner(sim.dynamics(), config, cost)
        planner.reset(sim.get_state(), [sim.observe()["observation.state"]] * 2)
        for _ in range(14):
            planner.update_action(state := sim.get_state())
            sim.act(planner.action(state.time + 0.1))
            sim.step(0.2)
        base = sim.pull_status().base
        assert (base.x, base.y) == pytest.approx((-0.2, 0.1), abs=0.03)


def test_data_that_is_no_state_of_that_model_is_refused():
    with Simulation(mujoco.MjSpec.from_string(SLIDER)) as sim:
        planner, _ = samples(sim, 0.1, 0.1, 1)
        with pytest.raises(RobotSimError, match="get_state"):
            planner.reset(mujoco.MjData(sim.model))
        sim.add_body("ball", '<body><freejoint/><geom size=".1"/></body>', (1, 0, 0))
        with pytest.raises(RobotSimError, match="Call it again"):
            planner.update_action(sim.get_state())

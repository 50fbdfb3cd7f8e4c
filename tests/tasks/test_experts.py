"""Advice that depends on the present state alone, and noise on what is executed."""

import itertools
import math

import mujoco
import numpy as np
import pytest

from robot_sim.tasks import Task
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.studio.pick_cube import PickCube
from tests.tasks.episodes import TASKS, finish, idle


@pytest.mark.parametrize("task", TASKS)
def test_advice_is_the_same_however_a_state_was_reached_and_earns_more_and_more(rollout_of, task):
    rollout = rollout_of(task)
    rollout.reset(7)
    seen, rewards = [], []
    while not (rollout.success or rollout.timed_out):
        if rollout.frame % 20 == 0:
            seen.append((rollout.simulation.get_state(), rollout.expert_action()))
        rollout.step(rollout.expert_action())
        rewards.append(rollout.reward())
    assert rollout.success
    fifths = [part.mean() for part in np.array_split(np.array(rewards), 5)]
    assert fifths == sorted(set(fifths))
    assert -1 <= rewards[0] < -0.6
    assert -0.2 < max(rewards) <= 0
    rollout.reset(7)
    for state, advice in reversed(seen):
        rollout.simulation.set_state(state)
        assert np.array_equal(rollout.expert_action(), advice)


def test_a_robot_that_stands_still_gets_the_same_advice_and_can_go_on(rollout_of):
    rollout = rollout_of("pick_cube")
    rollout.reset(7)
    first, still = rollout.expert_action(), rollout.robot.measured()
    for _ in range(120):
        assert rollout.expert_action() == pytest.approx(first, abs=0.01)
        rollout.step(still)
    finish(rollout)
    assert rollout.success


@pytest.mark.parametrize("task", ["pick_cube", "place_in_bowl"])
def test_the_fingers_are_never_told_to_close_on_air(rollout_of, task):
    rollout = rollout_of(task)
    rollout.reset(7)
    stage, closings = rollout.stage, 0
    edge_mm = 2000 * stage.model.geom("cube").size[0]
    for _ in rollout.play(action_noise=2):
        if rollout.expert_action()[8] < edge_mm:
            closings += 1
            miss = math.dist(stage.position("grasp_center_link"), stage.position("cube"))
            assert 1000 * miss < edge_mm
        if closings == 5:  # the cube is pushed away from under the closing fingers
            stage.place("cube", stage.position("cube") + np.array([0.1, 0, 0]))
            closings += 1
        if closings > 30:
            break
    assert closings > 30


def test_the_expert_shuts_a_drawer_that_was_opened_by_mistake(rollout_of):
    rollout = rollout_of("open_drawer")
    rollout.reset(7, {"drawer": "top"})
    rollout.stage.data.joint("middle_drawer").qpos = 0.1
    finish(rollout)
    assert rollout.success


def test_noise_disturbs_what_is_executed_and_logged_but_not_the_label(rollout_of):
    rollout = rollout_of("pick_cube")
    simulation = rollout.simulation
    rollout.reset(7)
    simulation.logbooks.open_log(rollout.fps)
    labels = list(rollout.play(action_noise=1))
    executed = [args[0] for _, _, args in simulation.logbooks.close_log().commands]
    end = simulation.get_state()
    assert rollout.success
    assert 0.004 < np.std(np.subtract(executed, labels)[:, 3]) < 0.03

    rollout.reset(7)
    for action, label in zip(executed, labels, strict=True):
        assert np.array_equal(rollout.expert_action(), label)
        rollout.step(action)
    assert simulation.get_state() == end
    rollout.reset(7)
    assert np.array_equal(list(itertools.islice(rollout.play(action_noise=1), 20)), labels[:20])


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        ("pick_cube", "never touched the cube"),
        ("open_drawer", "never grasped the handle"),
        ("navigate", "did not reach the mat"),
    ],
)
def test_an_episode_has_a_reason_once_it_has_failed(rollout_of, task, reason):
    rollout = rollout_of(task)
    rollout.reset(7)
    idle(rollout, 0.1)
    assert rollout.failure is None
    rollout.frame = round(rollout.task.time_limit * rollout.fps)
    assert rollout.failure == reason


def test_a_cube_that_was_let_fall_counts_as_dropped(rollout_of):
    rollout = rollout_of("pick_cube")
    rollout.reset(7)
    start = rollout.stage.position("cube")[2]
    while rollout.stage.position("cube")[2] < start + 0.04 and not rollout.timed_out:
        rollout.step(rollout.expert_action())
    opened = [0, 0, 0, *rollout.robot.measured()[3:8], 170]
    for _ in range(45):
        rollout.step(opened)
    rollout.frame = 600
    assert rollout.failure == "dropped the cube"


@pytest.mark.parametrize("task", TASKS)
def test_the_state_has_named_columns(rollout_of, task):
    rollout = rollout_of(task)
    rollout.reset(7)
    state, stage = (
        dict(zip(rollout.environment_names, rollout.states()[1], strict=True)),
        rollout.stage,
    )
    assert [state["robot.x"], state["robot.y"]] == pytest.approx(stage.position("stretch4")[:2])
    assert state["gripper.z"] == pytest.approx(stage.position("grasp_center_link")[2], abs=0.005)


def test_a_script_goes_on_from_where_advice_has_left_the_robot():
    goals = []

    class CarryAside(PickCube):
        time_limit = 11

        def is_success(self, stage):
            return False

        def expert(self, stage, pilot):
            yield from pilot.move(grip_mm=100)
            advice = super().expert(stage, pilot)
            while not super().is_success(stage):
                yield next(advice)
            goals.append(stage.hand.position() + np.array([0, 0.1, 0]))
            yield from pilot.reach(goals[0])

    with TaskRollout(CarryAside) as rollout:
        rollout.reset(7)
        finish(rollout)
        assert rollout.stage.is_held("cube")
        assert rollout.stage.position("cube") == pytest.approx(goals[0], abs=0.03)


def test_noise_neither_holds_up_planned_motions_nor_adds_up_in_their_labels():
    arrived = []

    class Errand(Task):
        scene = mujoco.MjSpec.from_string(
            '<mujoco><worldbody><geom type="plane" size="5 5 1"/></worldbody></mujoco>'
        )
        time_limit = 60

        def randomize(self, stage, draws):
            stage.place_robot(0, 0, lift=0.5)
            return "Drive on, and reach up."

        def is_success(self, stage):
            return len(arrived) == 2

        def expert(self, stage, pilot):
            arrived.append((yield from pilot.navigate_to(0.4, 0, 0)))
            goal = stage.hand.position() + np.array([0, -0.2, 0.3])
            arrived.append((yield from pilot.reach(goal, avoid_obstacles=True)))

    with TaskRollout(Errand, robot="stretch3", fps=10) as rollout:
        rollout.reset(0)
        plain = list(rollout.play())
        arrived.clear()
        rollout.reset(0)
        labels = np.array(list(rollout.play(action_noise=1)))
        head = labels[:, rollout.robot.action_space.names.index("head_pan")]
    assert arrived == [True, True]
    assert len(labels) < 1.6 * len(plain)
    assert len(set(head)) < 8

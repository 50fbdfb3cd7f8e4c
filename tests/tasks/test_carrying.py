"""Success in fetch_object and clear_table follows the words of the instruction."""

import mujoco
import numpy as np
import pytest

from robot_sim.tasks.rollout import TaskRollout


def stand(rollout, body, furniture, aside=0.0):
    """Move a thing onto a piece of furniture by hand, and return whether the goal is then met."""
    surface = rollout._episode.house.furniture[furniture].surfaces[0]
    across = np.array([-np.sin(surface.heading), np.cos(surface.heading), 0])
    rollout.stage.place(body, surface.center + aside * across, surface.heading)
    rollout.simulation.call("step", 0.4)
    mujoco.mj_forward(rollout.stage.model, rollout.stage.data)
    return rollout._episode.is_success(rollout.stage)


def first_with(rollout, condition):
    for seed in range(20):
        rollout.reset(seed)
        if condition(rollout._episode):
            return rollout._episode
    raise AssertionError("no such episode")


def test_fetching_takes_the_named_thing_from_another_room_and_no_other():
    with TaskRollout("fetch_object") as rollout:
        task = first_with(rollout, lambda task: task._others)
        thing, other, place = task._thing, task._others[0], task._place.body
        x0, y0, x1, y1 = task.house.rooms[task._place.room].bounds
        for body, is_here in ((rollout.stage.robot, True), (thing.body, False)):
            x, y, _ = rollout.stage.position(body)
            assert (x0 < x < x1 and y0 < y < y1) == is_here
        assert thing.words in rollout.instruction
        assert not stand(rollout, other, place, 0.13)
        assert not stand(rollout, thing.body, place, -0.13)
        assert task.failure(rollout.stage) == "brought another thing"
        assert stand(rollout, other, task._support)


@pytest.mark.slow
def test_clearing_takes_all_things_but_the_one_that_is_named():
    with TaskRollout("clear_table") as rollout:
        task = first_with(rollout, lambda task: task._kept)
        (one, other), (kept,), place = task._things, task._kept, task._place.body
        assert kept.words in rollout.instruction
        assert not stand(rollout, one, place, 0.17)
        assert stand(rollout, other, place, -0.17)
        assert not stand(rollout, kept.body, place)
        assert task.failure(rollout.stage) == "moved the thing that should stay"

"""Rollouts that the tests share, since each takes a moment to build."""

import functools

import pytest

from robot_sim.tasks.rollout import TaskRollout


@pytest.fixture(scope="session")
def rollout_of():
    built = []

    @functools.cache
    def build(task, tool="sg4", robot=None):
        built.append(
            TaskRollout(task, robot=robot, tool_name=None if robot else tool, renderer="cpu")
        )
        return built[-1]

    yield build
    for rollout in built:
        rollout.close()

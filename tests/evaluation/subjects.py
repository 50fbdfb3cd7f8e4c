"""A task of a second, and policies whose results can be told in advance."""

import os
import random
import signal
import sys
from pathlib import Path

import numpy as np

from robot_sim.tasks.seeds import EVALUATION_SEEDS
from tests.datasets.quick import WITH_A_CLOCK, Stretch

REACH = np.array([0, 0, 0, 0.6, 0.25, 0, 0, 0, 0])
STAY = np.array([0, 0, 0, 0.6, 0.1, 0, 0, 0, 0])


class Reach(Stretch):
    def failure(self, stage):
        return "fell short"


class ReachWithAClock(Stretch):
    robot = WITH_A_CLOCK


class ReachIfLight(Stretch):
    """Extend the arm before a light wall, and draw it in before a dark one."""

    time_limit = 2.0

    def randomize(self, stage, draws):
        is_light = draws.choice("wall", [True, False])
        stage.set_color("wall", [0.9 if is_light else 0.1] * 3)
        self.goal = 0.18 if is_light else 0.02
        return "Do as the wall says."

    def is_success(self, stage):
        return abs(stage.position("grasp_center_link")[0] - 0.4667 - self.goal) < 0.03

    def expert(self, stage, pilot):
        while True:
            yield [0, 0, 0, 0.6, self.goal, 0, 0, 0, 30]


def moody(observation):
    match observation["seed"] - EVALUATION_SEEDS[0], observation["frame_index"]:
        case (1 | 2, 3):
            raise KeyError("oops")
        case (3, 6):
            return REACH * np.nan
        case (4, _):
            return REACH[:3]
        case (5, _):
            return None
        case (6, _):
            sys.exit("tired")
        case (7, _):
            os.kill(os.getpid(), signal.SIGKILL)
        case (8, _):
            return STAY
    return REACH


class Gambler:
    """It has a memory and uses the global random numbers. Only the start of a chunk reaches."""

    def __init__(self, weights):
        self.chance = float(Path(weights).read_text())

    def reset(self):
        luck = (random.random() + np.random.rand()) / 2  # noqa: NPY002
        self.calls, self.goal = 0, REACH if luck < self.chance else STAY

    def __call__(self, observation):
        assert observation["frame_index"] == 2 * self.calls
        self.calls += 1
        return [self.goal, self.goal, STAY, STAY, STAY, STAY]

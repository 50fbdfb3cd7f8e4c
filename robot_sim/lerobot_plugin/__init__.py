"""Our tasks for LeRobot's programs: `--env.discover_packages_path=robot_sim.lerobot_plugin`.

LeRobot then imports every module here. The environment's id is this package's name, because that
is what LeRobot's worker processes import when they meet an id that they do not know.
"""

import weakref
from typing import Any

import gymnasium

from robot_sim.evaluation.env import LeRobotEnv

environments: weakref.WeakSet[LeRobotEnv] = weakref.WeakSet()
"""The environments of this process, where the expert teleoperator finds its own."""


def _make(**arguments: Any) -> LeRobotEnv:
    environments.add(env := LeRobotEnv(**arguments))
    return env


# Any wrapper would hide the instruction from LeRobot.
gymnasium.register(__name__, _make, order_enforce=False, disable_env_checker=True)

"""A task under a policy's conditions, as the Gymnasium environment that LeRobot expects."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError
from robot_sim.evaluation.conditions import IMAGES, Conditions
from robot_sim.evaluation.observer import Observer
from robot_sim.tasks.seeds import EVALUATION_SEEDS, collection_seed

Info = dict[str, Any]


class LeRobotEnv(gymnasium.Env[Info, NDArray[np.float32]]):
    """Seed n is the episode that `robot-sim eval` plays as its n-th."""

    def __init__(self, task: str, conditions: Conditions) -> None:
        self.observer = Observer(task, conditions)
        self.rollout = self.observer.rollout
        for each in self.observer.spec.depths:
            self.close()
            raise InvalidValueError(
                f"LeRobot's environments cannot carry {each.key}. Use robot-sim eval."
            )
        self._max_episode_steps = self.rollout.max_frames  # LeRobot looks for this name
        self.metadata = {"render_modes": [], "render_fps": conditions.fps}
        _, _, low, high = self.rollout.robot.action_space
        convert = self.observer.to_dataset_units
        self.action_space = spaces.Box(convert(low), convert(high))
        self.observation_space = _space_of(self._observe())

    @property
    def task_description(self) -> str:
        return self.rollout.instruction

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Info, Info]:
        super().reset(seed=seed)
        if seed is None:  # as when recording
            self.rollout.reset(collection_seed(int(self.np_random.integers(2**63)), 0))
        else:
            self.rollout.reset(EVALUATION_SEEDS[seed % len(EVALUATION_SEEDS)])
        return self._observe(), {"is_success": False}

    def step(self, action: NDArray[np.float32]) -> tuple[Info, float, bool, bool, Info]:
        self.observer.step(action)
        success = self.rollout.success
        truncated = self.rollout.timed_out and not success
        return self._observe(), float(success), success, truncated, {"is_success": success}

    def close(self) -> None:
        self.rollout.close()

    def _observe(self) -> Info:
        seen = self.observer.observe()
        pixels = {k.removeprefix(IMAGES): seen.pop(k) for k in [*seen] if k.startswith(IMAGES)}
        # lerobot-eval makes its videos from the first picture, and fails without one.
        return {"pixels": pixels or {"overview": self.rollout.image("overview")}, **seen}


def _space_of(value: Any) -> spaces.Space[Any]:
    if isinstance(value, dict):
        return spaces.Dict([(key, _space_of(each)) for key, each in value.items()])
    if value.dtype == np.uint8:
        return spaces.Box(0, 255, value.shape, np.uint8)
    return spaces.Box(-np.inf, np.inf, value.shape, np.float32)

"""A LeRobot checkpoint as a function from an observation to an action."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from lerobot.configs import PreTrainedConfig
from lerobot.policies import get_policy_class, make_pre_post_processors
from lerobot.policies.utils import prepare_observation_for_inference
from lerobot.processor import (
    bind_relative_anchor,
    policy_output_to_transition,
    transition_to_policy_action,
)
from lerobot.utils.import_utils import register_third_party_plugins


class LeRobotPolicy:
    """It is asked at every frame, since LeRobot keeps its own queues of inputs and actions."""

    def __init__(self, folder: Path, action_steps: int | None) -> None:
        register_third_party_plugins()
        overrides = [] if action_steps is None else [f"--n_action_steps={action_steps}"]
        config = PreTrainedConfig.from_pretrained(folder, cli_overrides=overrides)
        self._device = torch.device(config.device)
        self._policy = get_policy_class(config.type).from_pretrained(folder, config=config)
        self._before, self._after = make_pre_post_processors(
            config,
            pretrained_path=str(folder),
            preprocessor_overrides={"device_processor": {"device": config.device}},
        )
        bind_relative_anchor(self._policy, self._before)

    def reset(self) -> None:
        for each in (self._policy, self._before, self._after):
            each.reset()

    def __call__(self, observation: dict[str, Any]) -> Any:
        arrays = {k: v for k, v in observation.items() if isinstance(v, np.ndarray)}
        batch = prepare_observation_for_inference(arrays, self._device, observation["task"])
        with torch.inference_mode():
            output = self._policy.select_action(self._before(batch))
            action = transition_to_policy_action(policy_output_to_transition(output))
        return self._after(action)[0]

"""`--teleop.type=robot_sim_expert`: the task's expert, in the place of a person."""

from dataclasses import dataclass
from typing import Any

from lerobot.teleoperators import Teleoperator, TeleoperatorConfig

from robot_sim.errors import InvalidValueError
from robot_sim.lerobot_plugin import environments


@TeleoperatorConfig.register_subclass("robot_sim_expert")
@dataclass
class RobotSimExpertConfig(TeleoperatorConfig):
    pass


class RobotSimExpert(Teleoperator):
    config_class = RobotSimExpertConfig
    name = "robot_sim_expert"
    is_connected = is_calibrated = True

    def __init__(self, config: RobotSimExpertConfig) -> None:
        super().__init__(config)
        if len(environments) != 1:
            raise InvalidValueError("The expert needs --robot.type=sim --robot.env.type=robot_sim.")
        (env,) = environments
        self._observer, self._names = env.observer, env.observer.spec.action_names

    @property
    def action_features(self) -> dict[str, type]:
        return dict.fromkeys(self._names, float)

    @property
    def feedback_features(self) -> dict[str, type]:
        return {}

    def get_action(self) -> dict[str, float]:
        action = self._observer.to_dataset_units(self._observer.rollout.expert_action())
        return dict(zip(self._names, action.tolist(), strict=True))

    def _do_nothing(self, *_: Any, **__: Any) -> None:
        """There is no device."""

    connect = disconnect = calibrate = configure = send_feedback = _do_nothing

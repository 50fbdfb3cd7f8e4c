"""`--env.type=robot_sim`, and its options."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lerobot.configs import parser
from lerobot.envs import EnvConfig

from robot_sim.evaluation.conditions import Conditions, checkpoint_folder, conditions_for
from robot_sim.evaluation.observer import Observer
from robot_sim.tasks.cameras import usual_cameras


@EnvConfig.register_subclass("robot_sim")
@dataclass
class RobotSimEnvConfig(EnvConfig):
    """What is left out comes from `dataset`, or from `--policy.path` or `--dataset.root`."""

    task: str = "pick_cube"
    dataset: str | None = None
    robot: str | None = None
    tool: str | None = None
    layout: str | None = None
    fps: int | None = None
    cameras: list[str] | None = None
    camera_size: tuple[int, int] | None = None

    def sim_settings(self) -> dict[str, Any]:
        conditions = self._conditions()
        with Observer(self.task, conditions) as observer:
            call = observer.rollout.simulation.call
            robot = call("get_description")
            if conditions.features is None and self.cameras is None:
                recorded = tuple(each["name"] for each in call("get_features", None, [])["cameras"])
                cameras = recorded or usual_cameras(observer.rollout.stage)
                conditions = replace(conditions, cameras=cameras)
        return {
            "type": "gym",
            "task": self.task,
            "fps": conditions.fps,
            "control_mode": "position",
            "robot_type": robot["kind"],
            "state_names": robot["state_names"],
            "action_names": robot["action"]["names"],
            "kwargs": {
                "gym_id": __package__,
                "gym_kwargs": {"task": self.task, "conditions": conditions},
            },
        }

    def _conditions(self) -> Conditions:
        policy, training = parser.get_path_arg("policy"), parser.parse_arg("dataset.root")
        # To lerobot-record, that is the folder which it is about to make.
        dataset = self.dataset or (training and Path(training, "meta").is_dir() and training)
        return conditions_for(
            checkpoint=checkpoint_folder(policy) if policy and not training else None,
            dataset=Path(dataset) if dataset else None,
            robot=self.robot,
            tool=self.tool,
            layout=self.layout,
            fps=self.fps,
            cameras=None if self.cameras is None else tuple(self.cameras),
            size=self.camera_size,
        )

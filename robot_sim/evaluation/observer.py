"""A task set up under a policy's conditions, and observed as the policy's dataset was."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError
from robot_sim.evaluation.conditions import IMAGES, Conditions
from robot_sim.simulation.features import sensor_features
from robot_sim.tasks.rollout import TaskRollout

_FARTHEST_MM = np.iinfo(np.uint16).max


class Observer:
    def __init__(self, task: str, conditions: Conditions) -> None:
        """Raise unless the task can give and take all that the policy's data held."""
        self._shapes = dict(conditions.features or ())
        self.rollout = _rollout(task, conditions, conditions.size or _size_of(task, conditions))
        try:
            self.rollout.reset(0)
            pictures = self.rollout.simulation.call("get_features", conditions.cameras, [])
            self.depth_cameras = [each for each in pictures["cameras"] if each["kind"] == "depth"]
            self._sensors = self._sensors_needed()
            self._check_shapes(task)
        except BaseException:
            self.rollout.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.rollout.close()

    def observe(self) -> dict[str, NDArray[Any]]:
        """Return the present observation as a dataset holds it, with no more than the data had."""
        seen, simulation = self.rollout.observation(), self.rollout.simulation
        feeds, now = simulation.feeds, simulation.instant()
        for each in self.depth_cameras:
            view = feeds.cameras.view(each["camera"], "depth", self.rollout.robot.name)
            depth = np.rint(1000 * np.rot90(feeds.cameras.image(now, view), each["turns"]))
            seen[each["key"]] = np.where(depth <= _FARTHEST_MM, depth, np.float32(0))[..., None]
        measured = simulation.measuring.measure(self._sensors, now, feeds)
        seen |= sensor_features(feeds, measured, simulation.groups[""])
        return {key: seen[key] for key in self._shapes or seen if key in seen}

    def _sensors_needed(self) -> list[str]:
        simulation = self.rollout.simulation
        feeds, group = simulation.feeds, simulation.groups[""]
        usual = feeds.sensors_named(None, group)  # those that a dataset has unasked
        return [
            key
            for key, own in zip(feeds.sensors, feeds.own_names(feeds.sensors, group), strict=True)
            if key in usual or any(each.startswith(f"observation.{own}") for each in self._shapes)
        ]

    def _check_shapes(self, task: str) -> None:
        given = {key: value.shape for key, value in self.observe().items()}
        given["action"] = (len(self.rollout.robot.action_space.names),)
        for key, shape in self._shapes.items():
            if given.get(key) != shape:
                found = f"has the shape {given[key]}" if key in given else "does not exist"
                raise InvalidValueError(
                    f"The policy's data has {key} of the shape {shape}, but in {task} it {found}. "
                    "Check the task, the robot and the size."
                )


def _size_of(task: str, conditions: Conditions) -> tuple[int, int] | None:
    """Return the size of raw frames that comes to the data's pictures, which are upright."""
    if not (conditions.features and conditions.cameras):
        return None
    height, width, _ = dict(conditions.features)[IMAGES + conditions.cameras[0]]
    with _rollout(task, conditions, None) as trial:
        first = trial.simulation.call("get_features", conditions.cameras, [])["cameras"][0]
    return (height, width) if first["turns"] % 2 else (width, height)


def _rollout(task: str, conditions: Conditions, size: tuple[int, int] | None) -> TaskRollout:
    return TaskRollout(
        task,
        robot=conditions.robot,
        fps=conditions.fps,
        tool_name=conditions.tool,
        cameras=[each for each in conditions.cameras if not each.endswith("_depth")],
        camera_size=size,
        renderer="cpu",  # as for datasets, and the same on every worker
        shadows=conditions.shadows,
    )

"""A task set up under a policy's conditions, and observed as the policy's dataset was."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from robot_sim.datasets.conventions import OWN_LAYOUT, fitted_to
from robot_sim.datasets.images import depth_in_millimetres, stored_view
from robot_sim.datasets.spec import ENVIRONMENT, DatasetSpec, Picture
from robot_sim.errors import InvalidValueError
from robot_sim.evaluation.conditions import IMAGES, Conditions
from robot_sim.render.views import View
from robot_sim.simulation.features import renamed_cameras, sensor_features
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.task import DEFAULT_SIZE

Arrays = dict[str, NDArray[Any]]


class Observer:
    def __init__(self, task: str, conditions: Conditions) -> None:
        """Set the task up. Raise if its observations or actions differ from the policy's data."""
        self._shapes = dict(conditions.features or ())
        size = conditions.size or _size_of(task, conditions)
        # A layout crops its pictures out of frames of the cameras' own proportions.
        raw_size = size if conditions.layout == OWN_LAYOUT else DEFAULT_SIZE
        self.rollout = _rollout(task, conditions, raw_size)
        try:
            self.spec = _fitted(conditions, size, self.rollout)
            self._factors, self._offsets = _rescaling(self.spec)
            self._sensors = self._sensors_needed()
            self.rollout.reset(0)
            self._check_shapes(task)
            _check_names(task, conditions.action_names, self.spec.action_names)
            if ENVIRONMENT in self._shapes:
                _check_names(task, conditions.environment_names, self.rollout.environment_names)
        except BaseException:
            self.rollout.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.rollout.close()

    def observe(self) -> Arrays:
        """Return the present observation as a dataset holds it, with no more than the data had."""
        seen, simulation = self.rollout.observation() | self.pictures(), self.rollout.simulation
        seen["observation.state"] = self.to_dataset_units(seen["observation.state"])
        measured = simulation.measuring.measure(
            self._sensors, simulation.instant(), simulation.feeds
        )
        seen |= sensor_features(simulation.feeds, measured, simulation.groups[""])
        return {key: seen[key] for key in self._shapes or seen if key in seen}

    def pictures(self) -> Arrays:
        """Draw the cameras, upright: (H, W, 3) uint8, or (H, W, 1) float32 depth in millimetres."""
        spec, simulation = self.spec, self.rollout.simulation
        cameras, chosen = simulation.feeds.cameras, (*spec.videos, *spec.depths)
        views = [self._view(each) for each in chosen]
        frames = [view.empty() for view in views]
        if frames:
            cameras.draw(simulation.instant(), views, frames)
        upright = {}
        for (key, _, turns), frame in zip(chosen, frames, strict=True):
            if frame.ndim == 2:
                frame = depth_in_millimetres(frame).astype(np.float32)[..., None]
            upright[key] = np.ascontiguousarray(np.rot90(frame, turns))
        return upright

    def step(self, action: NDArray[Any]) -> None:
        """Take an action that is in the dataset's units."""
        self.rollout.step((action - self._offsets) / self._factors)

    def to_dataset_units(self, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Convert a state or an action."""
        return np.asarray(values * self._factors + self._offsets, np.float32)

    def _view(self, picture: Picture) -> View:
        spec, cameras = self.spec, self.rollout.simulation.feeds.cameras
        view = cameras.view(
            picture.camera, "depth" if picture in spec.depths else "rgb", self.rollout.robot.name
        )
        return stored_view(view, spec, picture.turns)

    def _sensors_needed(self) -> list[str]:
        simulation = self.rollout.simulation
        feeds, group = simulation.feeds, simulation.groups[""]
        usual = feeds.sensors_named(None, group)  # those that a dataset has by default
        return [
            key
            for key, own in zip(feeds.sensors, feeds.own_names(feeds.sensors, group), strict=True)
            if key in usual or any(each.startswith(f"observation.{own}") for each in self._shapes)
        ]

    def _check_shapes(self, task: str) -> None:
        given = {key: value.shape for key, value in self.observe().items()}
        given["action"] = (len(self.spec.action_names),)
        for key, shape in self._shapes.items():
            if given.get(key) != shape:
                found = f"has the shape {given[key]}" if key in given else "does not exist"
                raise InvalidValueError(
                    f"The policy's data has {key} of the shape {shape}, but in {task} it {found}. "
                    "Check the task, the robot, the size and the layout."
                )


def _check_names(task: str, stored: Sequence[str], given: Sequence[str]) -> None:
    """Another task or arm can have as many numbers, with other meanings."""
    for old, new in zip(stored, given, strict=False):
        if old != new:
            raise InvalidValueError(
                f"The policy's data has the column {old!r} where {task} has {new!r}. Check the "
                "task and the robot."
            )


def _fitted(conditions: Conditions, size: tuple[int, int], rollout: TaskRollout) -> DatasetSpec:
    renamed = renamed_cameras(rollout.simulation.feeds, rollout.simulation.groups[""])
    cameras = tuple(renamed.get(IMAGES + each, each) for each in conditions.cameras)
    spec = DatasetSpec(fps=conditions.fps, cameras=cameras, size=size)
    return fitted_to(conditions.layout, spec, rollout.simulation.call)


def _rescaling(spec: DatasetSpec) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the factors and offsets from the robot's units to the dataset's."""
    if spec.convention is None:
        return np.ones(1, np.float32), np.zeros(1, np.float32)
    rescaled = {name: rest for name, *rest in spec.convention.rescaled}
    factors, offsets = np.array([rescaled.get(n, (1, 0)) for n in spec.state_names], np.float32).T
    return factors, offsets


def _size_of(task: str, conditions: Conditions) -> tuple[int, int]:
    """Return the raw frame size that gives the data's images once they are turned upright."""
    if not (conditions.features and conditions.cameras):
        return DEFAULT_SIZE
    key = IMAGES + conditions.cameras[0]
    height, width, _ = dict(conditions.features)[key]
    with _rollout(task, conditions, DEFAULT_SIZE) as trial:
        stored = _fitted(conditions, (width, height), trial).features()
    is_turned = key in stored and stored[key]["shape"][:2] != [height, width]
    return (height, width) if is_turned else (width, height)


def _rollout(task: str, conditions: Conditions, size: tuple[int, int]) -> TaskRollout:
    return TaskRollout(
        task,
        robot=conditions.robot,
        fps=conditions.fps,
        tool_name=conditions.tool,
        camera_size=size,
        renderer="cpu",  # as for datasets, and the same on every worker
        shadows=conditions.shadows,
        effects=conditions.effects,
    )

"""The robot, rate and pictures that a policy was trained with."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from robot_sim.datasets.conventions import OWN_LAYOUT
from robot_sim.datasets.layout import Layout
from robot_sim.errors import DatasetError, InvalidValueError
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots.catalog import BUILT_IN_ROBOTS, DATASET_LAYOUTS

IMAGES = "observation.images."
Shapes = tuple[tuple[str, tuple[int, ...]], ...]


@dataclass(frozen=True, kw_only=True)
class Conditions:
    robot: str | None = None
    """By default the task's own."""
    tool: str | None = None
    fps: int = 30
    cameras: tuple[str, ...] = ()
    size: tuple[int, int] | None = None
    """(width, height) of raw frames. By default that of `features`, or a task's default."""
    shadows: bool = True
    effects: CameraEffects | None = None
    layout: str = OWN_LAYOUT
    features: Shapes | None = None
    """The observations and the action of the training data, with pictures as (H, W, C)."""
    action_names: tuple[str, ...] = ()
    environment_names: tuple[str, ...] = ()
    """The columns of that data, if it is ours."""

    def with_features(self, shapes: dict[str, tuple[int, ...]]) -> Self:
        kept = {k: v for k, v in shapes.items() if k == "action" or k.startswith("observation.")}
        cameras = tuple(key.removeprefix(IMAGES) for key in kept if key.startswith(IMAGES))
        return replace(self, cameras=cameras, features=tuple(kept.items()))


def checkpoint_folder(path: str | Path) -> Path | None:
    """Return the folder with the weights, given it, its checkpoint or the output of its run."""
    for inside in (".", "pretrained_model", "checkpoints/last/pretrained_model"):
        if ((folder := Path(path).expanduser() / inside) / "config.json").is_file():
            return folder.resolve()
    return None


def conditions_for(
    *,
    checkpoint: Path | None = None,
    dataset: Path | None = None,
    **overrides: Any,
) -> Conditions:
    """Read a LeRobot checkpoint, a dataset or both. `overrides` that are not None then win."""
    overrides = {name: value for name, value in overrides.items() if value is not None}
    if checkpoint is not None:
        found = _of_checkpoint(checkpoint, dataset, "fps" in overrides)
    else:
        found = Conditions() if dataset is None else _of_dataset(dataset)
    if found.features is not None and overrides.get("cameras", found.cameras) != found.cameras:
        raise InvalidValueError(
            f"The policy's data decides the cameras: {', '.join(found.cameras) or 'none'}. "
            "Leave that option out."
        )
    if overrides.get("robot", found.robot) not in (found.robot, found.robot or "stretch4"):
        found = replace(found, tool=None)
    return replace(found, **overrides)


def _of_dataset(root: Path) -> Conditions:
    layout = Layout(root)
    if not layout.info.is_file():
        raise DatasetError(f"{layout.root} is not a dataset: it has no meta/info.json.")
    with _reading(layout.info) as info:
        shapes = {key: tuple(each["shape"]) for key, each in info["features"].items()}
        kind = info.get("robot_type")
        found = Conditions(robot=kind if kind in BUILT_IN_ROBOTS else None, fps=info["fps"])
        found = found.with_features(shapes)
    for name in DATASET_LAYOUTS:
        if layout.info.with_name(f"{name}.json").exists():  # a real robot's datasets have it too
            found = replace(found, layout=name)
    if not layout.settings.exists():  # LeRobot's merge and split leave our files behind
        return found
    if layout.format() == 1:  # it has the opposite sign of wrist_roll
        raise DatasetError(layout.upgrade_advice())
    settings = layout.read_settings()
    return replace(
        found,
        # A task's own robot may be more than its kind says, such as one with sensors.
        robot=settings.source.get("robot", found.robot),
        tool=settings.source.get("tool"),
        size=settings.spec.size,
        shadows=settings.spec.shadows,
        effects=settings.spec.effects,
        action_names=tuple(settings.spec.action_names),
        environment_names=tuple(settings.spec.environment_names),
    )


def _of_checkpoint(folder: Path, dataset: Path | None, knows_fps: bool) -> Conditions:
    with _reading(folder / "config.json") as config:
        shapes = {
            key: (*shape[1:], shape[0]) if len(shape := each["shape"]) == 3 else tuple(shape)
            for key, each in (config["input_features"] | config["output_features"]).items()
        }
    renamed: dict[str, str] = {}
    if (folder / "train_config.json").exists():
        with _reading(folder / "train_config.json") as training:
            renamed, root = dict(training.get("rename_map") or {}), training["dataset"]["root"]
            if dataset is None and root and Layout(root).info.is_file():
                dataset = Path(root)
    if dataset is not None:
        found = _of_dataset(dataset)
        used = {k: v for k, v in found.features or () if renamed.get(k, k) in shapes}
        return found.with_features(used if renamed else shapes)
    if not knows_fps:
        raise InvalidValueError(
            f"A checkpoint does not hold its rate, and the dataset of {folder} is not where it was "
            "in training. Give the dataset's folder, or else the fps."
        )
    original = {new: old for old, new in renamed.items()}
    return Conditions().with_features({original.get(k, k): v for k, v in shapes.items()})


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[Any]:
    try:
        yield json.loads(path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise DatasetError(f"{path} is damaged, or not LeRobot's: {error!r}.") from None

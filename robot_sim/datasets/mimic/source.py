"""The demonstrations in a dataset, as a policy for new episodes of their task."""

import hashlib
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import mujoco
import numpy as np

from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.parts import names_of
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.mimic.cutting import Piece, cut
from robot_sim.datasets.mimic.following import follow
from robot_sim.datasets.rendering import require_visible
from robot_sim.datasets.scenes import read_scene
from robot_sim.errors import DatasetError, ModelError
from robot_sim.simulation.composition import stored_model_like
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.stage import Floats
from robot_sim.tasks.task import builds_scenes

MAX_DEMONSTRATIONS = 100
"""Every worker cuts them all before its first attempt."""
FIRST_ATTEMPT = 2**41
"""Added to the number of each attempt, so that none has the seed of one of its sources."""
_STREAM = 0x6D696D6963  # keeps these numbers apart from others of the same seed


@dataclass(frozen=True)
class Source:
    """The successful episodes that a dataset had when a collection from it began."""

    root: Path
    episodes: tuple[int, ...]
    digest: str
    """A hash of the motions, so it stays the same if the dataset is moved or rendered again."""
    task: str | None
    robot: str | None
    tool: str | None
    """The task, robot and tool are the options that the dataset was made with, if any."""

    @classmethod
    def of(cls, root: Path) -> "Source":
        layout, digest, chosen = Layout(root), hashlib.sha256(), []
        made = layout.read_settings().source
        layout.refuse_half_an_upgrade()
        for index, episode in itertools.islice(_successes(layout), MAX_DEMONSTRATIONS):
            digest.update(episode.log.frames["qpos"].tobytes())
            chosen.append(index)
        if not chosen:
            raise DatasetError(
                f"{layout.root} has no successful episode to start from. Record some with "
                "`robot-sim teleop --task TASK --record DIR`."
            )
        summary = f"{len(chosen)} episodes, {digest.hexdigest()[:16]}"
        return cls(layout.root, tuple(chosen), summary, *map(made.get, ("task", "robot", "tool")))


@dataclass(frozen=True)
class _Demonstration:
    instruction: str
    pieces: list[Piece]


class Mimic:
    """Acts in a rollout's episodes as one of the demonstrations did. It never asks the expert."""

    def __init__(self, source: Source, rollout: TaskRollout) -> None:
        require_visible(source.root)
        if builds_scenes(rollout.task):
            raise DatasetError(
                f"Each episode of {type(rollout.task).__name__} has another scene, and moved "
                "demonstrations do not avoid what is in it. Collect with the expert or a policy."
            )
        self._rollout, layout = rollout, Layout(source.root)
        self._bodies = set(names_of(rollout.stage.model, "body"))
        episodes = (Episode.read(layout.log(index)) for index in source.episodes)
        self._demonstrations = [each for each in _cut_all(layout, episodes, rollout) if each.pieces]
        if not self._demonstrations:
            raise DatasetError(
                f"In no episode of {layout.root} does the robot grasp or push a named body, so "
                "there is nothing to adapt to new episodes."
            )

    def policy(self) -> Callable[[object], Floats]:
        """Return the policy for the episode that was just reset. Only the seed decides it."""
        rollout = self._rollout
        rng = np.random.default_rng([_STREAM, rollout.draws.seed or 0])
        chosen = self._demonstrations[rng.integers(len(self._demonstrations))]

        def meant(body: str) -> str:
            """After "Open the top drawer.", "Open the middle drawer." is about middle_drawer."""
            then, now = (
                text.strip(".").split() for text in (chosen.instruction, rollout.instruction)
            )
            words = dict(zip(then, now, strict=True)) if len(then) == len(now) else {}
            other = "_".join(words.get(word, word) for word in body.split("_"))
            return other if other in self._bodies else body

        pieces = [
            replace(each, body=meant(each.body), grasped=each.grasped and meant(each.grasped))
            for each in chosen.pieces
        ]
        actions = follow(pieces, rollout.stage, 1 / rollout.fps)
        return lambda _: next(actions)


def _successes(layout: Layout) -> Iterator[tuple[int, Episode]]:
    for index in range(layout.read_info()["total_episodes"]):
        episode = Episode.read(layout.log(index))
        if episode.success and not episode.log.bodies:
            yield index, episode


def _cut_all(
    layout: Layout, episodes: Iterator[Episode], rollout: TaskRollout
) -> Iterator[_Demonstration]:
    """Cut each episode into pieces, with its edits applied to the rollout's model meanwhile."""
    spec, model = layout.read_settings().spec, rollout.stage.model
    for (scene, version), same in itertools.groupby(episodes, lambda e: (e.scene, e.format)):
        if version == 1:
            raise DatasetError(
                f"{layout.root} has episodes of the first release, whose Stretch 4 was another "
                "model. Record or collect new ones to start from."
            )
        stored = stored_model_like(read_scene(layout.scene(scene)), rollout.simulation.config)
        if not _have_same_parts(stored, model):
            raise DatasetError(
                f"The episodes of {layout.root}, with the robot {spec.robot}, have other parts "
                f"than {type(rollout.task).__name__} with {rollout.robot.kind}. Give the task, "
                "robot and tool that they show."
            )
        for episode in same:
            with episode.edits.applied(stored):
                edits = ModelEdits.between(model, stored)
            with edits.applied(model):
                pieces = cut(rollout.stage, episode.log.frames, spec.fps)
            yield _Demonstration(episode.instruction, pieces)


def _have_same_parts(one: mujoco.MjModel, other: mujoco.MjModel) -> bool:
    try:
        ModelEdits.between(one, other)
    except ModelError:
        return False
    return names_of(one, "body") == names_of(other, "body")

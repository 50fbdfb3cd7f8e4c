"""Loading a policy by its name, and asking it for actions."""

import random
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from robot_sim.core.objects import load_object
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnavailableError
from robot_sim.evaluation.conditions import checkpoint_folder

EXPERT = "expert"
Policy = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class PolicySource:
    """Where a policy comes from, as plain data for workers."""

    name: str
    """"expert", "module:function", or the folder of `checkpoint` as it was given."""
    checkpoint: Path | None = None
    weights: Path | None = None
    """With this, the function is a loader: it gets the path, and returns the policy."""
    action_steps: int | None = None
    """How many actions of each chunk are taken; by default all."""

    @classmethod
    def named(cls, name: str, weights: Path | None, action_steps: int | None) -> Self:
        checkpoint = None if name == EXPERT else checkpoint_folder(name)
        is_function = checkpoint is None and ":" in name
        if not (name == EXPERT or checkpoint or is_function):
            raise InvalidValueError(
                "A policy is 'expert', module:function, or the folder of a LeRobot checkpoint, "
                f"which has a config.json; got {name!r}."
            )
        if weights is not None:
            if not is_function:
                raise InvalidValueError("Weights go with a policy that is named module:function.")
            if not (weights := weights.expanduser().absolute()).exists():
                raise InvalidValueError(f"There are no weights at {weights}.")
        return cls(name, checkpoint, weights, action_steps)

    def load(self) -> Policy | None:
        """Return the policy, or None for the expert."""
        if self.name == EXPERT:
            return None
        if self.checkpoint is not None:
            return _load_checkpoint(self.checkpoint, self.action_steps)
        found = load_object(self.name, "policy")
        if callable(found) and self.weights is not None:
            found = found(self.weights)
        if not callable(found):
            verb = "be" if self.weights is None else "return"
            raise InvalidTypeError(f"The policy {self.name} must {verb} a function.")
        policy: Policy = found
        return policy


def start_episode(policy: Policy, seed: int) -> None:
    """Make what a policy does depend on the seed, and not on the episodes that it played before."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    if hasattr(policy, "reset"):
        policy.reset()


def as_chunk(output: Any, width: int) -> NDArray[np.float64]:
    """Return a policy's one action or several as (k, width). The error says what it returned."""
    try:
        chunk = np.array(output.tolist() if hasattr(output, "tolist") else output, float)
    except (TypeError, ValueError):
        chunk = np.array(0.0)
    if chunk.ndim not in (1, 2) or chunk.shape[-1] != width or not chunk.size:
        what = f"the shape {chunk.shape}" if chunk.ndim else f"a {type(output).__name__}"
        raise InvalidValueError(f"the policy returned {what}, not ({width},) or (k, {width})")
    if not np.isfinite(chunk).all():
        raise InvalidValueError("the policy returned NaN or infinity")
    return np.atleast_2d(chunk)


def _load_checkpoint(folder: Path, action_steps: int | None) -> Policy:
    try:
        from robot_sim.evaluation.lerobot_policy import LeRobotPolicy
    except ImportError as error:
        raise UnavailableError(
            f"A checkpoint needs LeRobot 0.7 ({error}). "
            "Install it, on Python 3.12 or 3.13, with: pip install 'robot_sim[lerobot]'"
        ) from error
    try:
        return LeRobotPolicy(folder, action_steps)
    except Exception as error:  # LeRobot has no family of errors
        raise InvalidValueError(f"LeRobot cannot load {folder}: {error}") from error

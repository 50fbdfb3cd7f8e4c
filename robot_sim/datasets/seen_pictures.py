"""Keeping the pictures that a policy was shown, so that the dataset need not draw them again."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.statistics import Arrays

Policy = Callable[[dict[str, Any]], Any]


class SeenPictures:
    """One episode's raw frames, in a file that has no name.

    They are not encoded as they come, since that work is lost if the attempt fails, and a long
    episode's would not fit in memory.
    """

    def __init__(self, spec: DatasetSpec, scratch: Path) -> None:
        is_alike = spec.brightness == 1 and spec.relight is None and not spec.convention
        # Distractors are placed again once it is known what moved.
        is_alike &= not (spec.effects and spec.effects.distractors)
        self._turns = {key: turns for key, _, turns in spec.videos if is_alike}
        self._file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
        self.keys: list[str] = []
        """Those of the videos that it holds."""

    def shown_to(self, policy: Policy) -> Policy:
        """Return the policy, made to leave its pictures here before it can change them."""
        from robot_sim.render.cpu.conversions import turned  # loads numba

        def watched(observation: dict[str, Any]) -> Any:
            self.keys = [key for key in self._turns if key in observation]
            for key in self.keys:
                self._file.write(turned(observation[key], -self._turns[key]).data)
            return policy(observation)

        return watched

    def fill(self, frame: int, pictures: Arrays) -> None:
        """Read a frame into the arrays of `keys`."""
        self._file.seek(frame * sum(pictures[key].nbytes for key in self.keys))
        for key in self.keys:
            self._file.readinto(pictures[key].data)

    def close(self) -> None:
        self._file.close()

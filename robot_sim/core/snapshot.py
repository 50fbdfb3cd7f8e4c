"""The base class of what the `pull_*` calls return."""

import copy
import dataclasses
from typing import Any, Self

from robot_sim.errors import UnknownNameError


@dataclasses.dataclass
class Snapshot:
    """The values of one instant. They are a copy, which the caller may keep or change."""

    time: float = 0.0
    """The simulated time, in seconds."""
    fps: float = 0.0
    """Updates per wall-clock second. In lockstep it is the nominal rate."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Give defaults to the fields that a pickle of an earlier release lacks."""
        vars(self).update(vars(type(self)()) | state)

    @classmethod
    def default(cls) -> Self:
        """Return an empty snapshot."""
        return cls()

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        """Rebuild a snapshot from what `to_dict` returned."""
        snapshot = cls()
        names = [field.name for field in dataclasses.fields(cls)]
        for name, value in copy.deepcopy(values).items():
            if name not in names:
                raise UnknownNameError.among("field", name, names)
            empty = getattr(snapshot, name)
            nested = dataclasses.is_dataclass(empty) and isinstance(value, dict)
            setattr(snapshot, name, type(empty)(**value) if nested else value)
        return snapshot

    def to_dict(self) -> dict[str, Any]:
        """Return a deep copy as nested dictionaries."""
        return dataclasses.asdict(self)

    def copy(self) -> Self:
        """Return a deep copy."""
        return copy.deepcopy(self)

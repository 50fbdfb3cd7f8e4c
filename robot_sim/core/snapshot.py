"""What the dataclasses that `pull_*` calls return have in common."""

import copy
import dataclasses
from typing import Any, Self

from robot_sim.errors import UnknownNameError


@dataclasses.dataclass
class Snapshot:
    """Values of one instant, owned by the caller."""

    time: float = 0.0
    """Simulated seconds."""
    fps: float = 0.0
    """Updates per second of wall time; the nominal rate in lockstep."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        """One that an earlier release pickled lacks the fields that have been added since."""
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

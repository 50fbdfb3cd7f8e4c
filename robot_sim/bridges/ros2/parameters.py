"""A driver's ROS parameters, and which values each takes."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

_KINDS = {bool: "true or false", str: "text", float: "a finite number", list: "a list"}


@dataclass(frozen=True)
class Parameter:
    default: Any
    choices: Collection[str] = ()
    least: float = -math.inf
    most: float = math.inf
    is_fixed: bool = False
    """Whether it can be given only at the start."""

    def refusal(self, name: str, value: Any) -> str | None:
        """Return why it cannot have this value, if it cannot."""
        kind = type(self.default)
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind or (kind is float and not math.isfinite(value)):
            return f"{name} is {_KINDS[kind]}, got {value!r}."
        if self.choices and value not in self.choices:
            return f"{name} is one of {', '.join(self.choices)}; got {value!r}."
        if kind is float and not self.least <= value <= self.most:
            return f"{name} is from {self.least:g} to {self.most:g}, got {value:g}."
        return None


def positive(default: float, most: float = math.inf, *, is_fixed: bool = False) -> Parameter:
    return Parameter(float(default), least=1e-6, most=most, is_fixed=is_fixed)

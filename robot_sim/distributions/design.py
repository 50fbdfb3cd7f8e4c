"""Design variables: the values that an optimisation chooses, and the range of each."""

import math
from typing import Any, NewType

from pydantic import Field

from robot_sim.distributions.base import Finite, Parameter, Positive
from robot_sim.errors import InvalidValueError

ValueName = NewType("ValueName", str)
Choice = bool | int | float | str


class DesignVariable(Parameter):
    stored_value: Any
    """The value in the first design, and in every job that does not optimise."""
    unit: str = ""
    """The unit to show in tables and reports."""


class DesignFloat(DesignVariable):
    """A design variable that is a number from `low` to `high`.

    With `log=True`, it is searched uniformly in its logarithm.
    """

    stored_value: Finite
    low: Finite
    high: Finite
    log: bool = False
    step: Positive | None = None
    """Allows only `low`, `low + step` and so on."""

    def problem(self) -> str | None:
        return _range_problem(self.stored_value, self.low, self.high, self.log, self.step)


class DesignInt(DesignVariable):
    """A design variable that is an integer from `low` to `high`, both included."""

    stored_value: int
    low: int
    high: int
    log: bool = False
    step: int = Field(1, ge=1)

    def problem(self) -> str | None:
        step = None if self.step == 1 else self.step
        return _range_problem(self.stored_value, self.low, self.high, self.log, step)


class DesignCategorical(DesignVariable):
    """A design variable that is one of `choices`, which are numbers, bools or strings."""

    stored_value: Choice
    choices: tuple[Choice, ...]

    def __class_getitem__(cls, kind: Any) -> Any:
        return cls  # Scripts for MuJoCo Mojo write DesignCategorical[str].

    def problem(self) -> str | None:
        if len(set(self.choices)) < len(self.choices):
            return "a choice is given twice"
        return None if self.stored_value in self.choices else "stored_value must be a choice"


class DesignBool(DesignVariable):
    """A design variable that is True or False."""

    stored_value: bool


def value_for(variable: DesignVariable, value: Any) -> Any:
    """Return a proposal or an override in a variable's type. A number may lie out of range."""
    is_number = isinstance(value, int | float)
    if isinstance(variable, DesignFloat):
        if is_number:
            return float(value)
        wanted = "a number"
    elif isinstance(variable, DesignInt):
        if is_number and value == int(value):
            return int(value)
        wanted = "a whole number"
    else:
        choices = variable.choices if isinstance(variable, DesignCategorical) else (False, True)
        if value in choices:
            return choices[choices.index(value)]
        wanted = f"one of {list(choices)}"
    raise InvalidValueError(
        f"The design variable {variable.name!r} must be {wanted}, got {value!r}."
    )


def check_stored(fields: dict[str, Any]) -> dict[str, Any]:
    """Return what a trial has stored of a variable and its "value". Damage raises `ValueError`."""
    kinds = {
        each.__name__: each for each in (DesignFloat, DesignInt, DesignCategorical, DesignBool)
    }
    try:
        own = dict(fields)
        kind, value = kinds.get(own.pop("kind")), own.pop("value")
        if kind is not None:  # and not a user's subclass
            value_for(kind(**own), value)
    except (KeyError, OverflowError, TypeError) as error:
        raise InvalidValueError(f"A design variable is damaged: {error}") from None
    return fields


def _range_problem(
    start: float, low: float, high: float, log: bool, step: float | None
) -> str | None:
    if not low < high:
        return "low must be below high"
    if not low <= start <= high:
        return "stored_value must be from low to high"
    if log and (low <= 0 or step):
        return "log needs a positive low, and no step"
    steps = [(each - low) / step for each in (start, high)] if step else []
    if not all(math.isclose(each, round(each), rel_tol=0, abs_tol=1e-9) for each in steps):
        return "stored_value and high must be a whole number of steps above low"
    return None

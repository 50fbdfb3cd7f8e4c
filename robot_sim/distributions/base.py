"""What every distribution has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, NewType

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    field_validator,
)

from robot_sim.distributions.named_value import NamedValue, checked_name, plain
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError

DistName = NewType("DistName", str)
Floats = NDArray[np.float64]
Finite = Annotated[float, Field(allow_inf_nan=False)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Parameter(BaseModel, ABC):
    """A named input of a study, whose fields are checked when it is made."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    name: str

    def __init__(self, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            problems = "; ".join(
                ": ".join(
                    [*map(str, each["loc"][:1]), each["msg"].removeprefix("Value error, ")]
                ).rstrip(".")
                for each in error.errors()
            )
            raise InvalidValueError(
                f"{type(self).__name__} {fields.get('name', '')!r}: {problems}. "
                f"Its fields are {', '.join(type(self).model_fields)}."
            ) from None
        if problem := self.problem():
            raise InvalidValueError(f"{type(self).__name__} {self.name!r}: {problem}.")

    def problem(self) -> str | None:
        """Say what is wrong with the fields taken together, if anything."""
        return None

    def to_dict(self) -> dict[str, Any]:
        """Return the kind and those fields that differ from their defaults, in JSON's types."""
        fields = {
            name: value
            for name, value in self
            if not _is_default(value, type(self).model_fields[name].default)
        }
        return {"kind": type(self).__name__, **plain(fields)}

    @field_validator("*", mode="before")
    @classmethod
    def _unwrap(cls, value: Any) -> Any:
        """Let an array, a set or an earlier draw be a parameter."""
        if isinstance(value, set | frozenset):
            return in_fixed_order(value)
        if isinstance(value, NamedValue):
            return value.value.squeeze().tolist()
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else value

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        return checked_name(name)


class Distribution(Parameter):
    """A named random parameter.

    To add a distribution of your own, subclass this, declare its fields and implement `quantile`.
    It then works with every sampling method.

    Raises:
        InvalidValueError: A field is missing, misspelt or out of range.
    """

    nominal: Any = None
    """The value in trial 0, the nominal trial. With None, that trial draws a random value too."""
    unit: str = ""
    """The unit to show in tables and reports."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(**fields)
        if self.nominal is not None:
            self.given(self.nominal, "nominal value")

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one sample."""
        return ()

    @abstractmethod
    def quantile(self, levels: Floats) -> NDArray[Any]:
        """Evaluate the inverse of the cumulative distribution function.

        Args:
            levels: Probabilities strictly between 0 and 1, of shape `(size, *shape)`.

        Returns:
            The values, in an array of the same shape.
        """

    def given(self, value: Any, role: str) -> NDArray[Any]:
        """Return a nominal value or override in the type of a draw. It may lie out of range."""
        try:
            numbers = np.array(value)
        except ValueError:
            numbers = np.array(None)
        if numbers.dtype.kind not in "biuf" or not np.isfinite(numbers).all():
            raise self._unfit(value, role, "finite numbers")
        return numbers.astype(float)

    def _unfit(self, value: Any, role: str, wanted: str) -> InvalidValueError:
        return InvalidValueError(
            f"The {role} of {self.name!r} must be {wanted}, got {plain(value)!r}."
        )


def in_fixed_order(items: Iterable[Any]) -> list[Any]:
    """Return a list. A set of strings has another order in every process, so it is sorted."""
    if isinstance(items, set | frozenset) and not all(isinstance(k, int | float) for k in items):
        return sorted(items, key=repr)
    return list(items)


def _is_default(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default


def _kinds(base: type[Distribution]) -> Iterator[type[Distribution]]:
    for kind in base.__subclasses__():
        yield kind
        yield from _kinds(kind)


def _to_dict(distribution: Distribution) -> dict[str, Any]:
    return distribution.to_dict()


def _from_dict(value: object) -> Distribution:
    if isinstance(value, Distribution):
        return value
    if not isinstance(value, Mapping):
        raise InvalidTypeError(f"Expected a distribution, got {value!r}.")
    fields, kinds = dict(value), {kind.__name__: kind for kind in _kinds(Distribution)}  # type: ignore[type-abstract]
    if (kind := fields.pop("kind", None)) not in kinds:
        raise UnknownNameError.among("kind of distribution", kind, kinds)
    return kinds[kind](**fields)


AnyDistribution = Annotated[Distribution, PlainValidator(_from_dict), PlainSerializer(_to_dict)]
"""As a pydantic field, it keeps its kind through JSON."""

"""The base of every typed part: checked fields that know whether they were given."""

import functools
import typing
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError, model_serializer, model_validator
from pydantic_core import PydanticCustomError

from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.mjcf.values import Codec, Pos

_KIND = "kind"
_POSE_FIELDS = {
    "pos": "PoseQuat",
    "quat": "PoseQuat",
    "euler": "PoseEuler",
    "axisangle": "PoseAxisAngle",
    "xyaxes": "PoseXYAxes",
    "zaxis": "PoseZAxis",
}


class FieldError(ValidationError, InvalidValueError):
    """A field is misspelt, missing or has a bad value. It is pydantic's error as well as ours."""

    def __str__(self) -> str:
        places = (".".join(map(str, (self.title, *each["loc"]))) for each in self.errors())
        return "\n".join(
            f"{place}: {each['msg']}" for place, each in zip(places, self.errors(), strict=True)
        )

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        # Most versions of pydantic would put their own words back.
        return self._titled, (self.title, self.errors())

    @classmethod
    def of(cls, owner: type[BaseModel], problems: Iterable[Mapping[str, Any]]) -> Self:
        reworded = []
        for problem in problems:
            kind, place = problem["type"], problem["loc"]
            message = problem["msg"].removeprefix("Value error, ")
            if kind in ("extra_forbidden", "no_such_attribute") and len(place) == 1:
                message = _misspelt(owner, str(place[0]))
            reworded.append({**problem, "msg": message})
        return cls._titled(owner.__name__, reworded)

    @classmethod
    def _titled(cls, title: str, problems: Iterable[Mapping[str, Any]]) -> Self:
        details: list[Any] = []
        for each in problems:
            error = PydanticCustomError(each["type"], "{message}", {"message": each["msg"]})
            details.append({"type": error, "loc": each["loc"], "input": each["input"]})
        return cls.from_exception_data(title, details)


def _misspelt(owner: type[BaseModel], name: str) -> str:
    if name in _POSE_FIELDS and "pose" in owner.model_fields:
        return f"Give it as pose={_POSE_FIELDS[name]}({name}=...), or set pose.{name}."
    return str(UnknownNameError.among("field", name, owner.model_fields))


@dataclass(frozen=True, slots=True)
class Slot:
    """One field of a class."""

    name: str
    xml_name: str
    codec: Codec
    default_numbers: list[float] | None
    """The default of an array, by which an edit in place is told."""
    always_given: bool


@functools.cache
def slots_of(cls: type["Record"]) -> dict[str, Slot]:
    cls.model_rebuild()
    slots = {}
    for name, field in cls.model_fields.items():
        annotation, metadata = field.annotation, field.metadata
        if not metadata:  # Optional[Annotated[...]]
            annotation, *metadata = typing.get_args(typing.get_args(annotation)[0])
        default = field.get_default(call_default_factory=True)
        slots[name] = Slot(
            name,
            name.removesuffix("_"),
            metadata[0].for_type(annotation),
            default.tolist() if isinstance(default, np.ndarray) else None,
            name in cls._always_given,
        )
    return slots


class CheckedModel(BaseModel):
    """A pydantic model that raises `FieldError` when it is made with, or assigned, a bad field."""

    model_config = ConfigDict(extra="forbid", validate_assignment=True, defer_build=True)

    if not TYPE_CHECKING:  # Editors must see the signature that the fields make.

        def __init__(self, /, **fields):
            try:
                super().__init__(**fields)
            except ValidationError as error:
                raise FieldError.of(type(self), error.errors()) from None

        def __setattr__(self, name, value):
            try:
                super().__setattr__(name, value)
            except ValidationError as error:
                raise FieldError.of(type(self), error.errors()) from None


class Record(CheckedModel):
    """Fields read as MuJoCo's defaults until they are given. Only given fields are written."""

    _always_given: ClassVar[frozenset[str]] = frozenset()
    _variants: ClassVar[dict[str, type["Record"]]] = {}
    _variant: ClassVar[str | None] = None

    def __init_subclass__(cls, *, variant: bool = False) -> None:
        """A `variant` may stand where its base class is declared, so JSON records its name."""
        super().__init_subclass__()
        if variant:
            cls._variant = cls.__name__
            cls._variants[cls.__name__] = cls

    if not TYPE_CHECKING:

        def __init__(self, /, **fields):
            if (
                isinstance(fields.get("pos"), Pos)
                and "pose" in type(self).model_fields.keys() - fields
            ):
                fields["pose"] = {_KIND: "PoseQuat", "pos": fields.pop("pos")}
            super().__init__(**fields)
            if "name" in fields:
                self._check_new_name(self.name)

        # Loading a stored model does not come through here, and so takes any name.
        __init__.__pydantic_base_init__ = True

        def __setattr__(self, name, value):
            if name == "name" and isinstance(value, str) and value != self.__dict__.get(name):
                self._check_new_name(value)
            super().__setattr__(name, value)

        def __delattr__(self, name):
            field = type(self).model_fields.get(name)
            if field is None:
                return super().__delattr__(name)
            if field.is_required():
                refuse(self, name, None, "is required")
            self.__dict__[name] = field.get_default(call_default_factory=True)
            return self.model_fields_set.discard(name)

    def _check_new_name(self, name: str | None) -> None:
        if name and ("/" in name or ":" in name):
            refuse(self, "name", name, f"{name!r} holds '/' or ':', which divide signals' names")

    @model_validator(mode="wrap")
    @classmethod
    def _as_variant(cls, value: Any, handler: Any) -> Any:
        if isinstance(value, dict) and _KIND in value:
            variant = cls._variants.get(str(value[_KIND]))
            fields = {name: each for name, each in value.items() if name != _KIND}
            if value[_KIND] == cls._variant:
                return handler(fields)
            if variant is not None and issubclass(variant, cls):
                return variant.model_validate(fields)
        return handler(value)

    def _to_json(self) -> dict[str, Any]:
        return flat_json(self)

    @model_serializer(mode="plain")
    def _serialize(self, info: Any) -> dict[str, Any]:
        fields = self._to_json()
        wanted = fields if info.include is None else info.include
        return {
            name: value
            for name, value in fields.items()
            if name in wanted and name not in (info.exclude or ())
        }

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Return a copy. Unlike pydantic's own, this checks `update`."""
        copy = super().model_copy(deep=deep)
        for name, value in (update or {}).items():
            setattr(copy, name, value)
        return copy

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record):
            return NotImplemented
        return type(self) is type(other) and self._to_json() == other._to_json()

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return [(slot.name, value) for slot, value in given_fields(self)]


def given_fields(record: Record) -> list[tuple[Slot, Any]]:
    """Return the fields that were set, or whose defaults were edited in place."""
    given = []
    values, explicit = record.__dict__, record.model_fields_set
    for name, slot in slots_of(type(record)).items():
        value = values[name]
        if value is None:
            continue
        if type(value) is list:
            counts = bool(value)
        elif name in explicit or slot.always_given:
            counts = True
        elif slot.default_numbers is not None:
            counts = value.tolist() != slot.default_numbers
        else:
            counts = name == "pose" and bool(given_fields(value))
        if counts:
            given.append((slot, value))
    return given


def refuse(record: Record, field: str, value: object, message: str) -> typing.NoReturn:
    problem = {"type": "value_error", "loc": (field,), "msg": message, "input": value}
    raise FieldError.of(type(record), [problem]) from None


def json_kind(cls: type[Record]) -> dict[str, Any]:
    return {_KIND: cls._variant} if cls._variant else {}


def flat_json(record: Record) -> dict[str, Any]:
    """Return the given fields of a record that holds no others."""
    given = {slot.name: slot.codec.to_json(value) for slot, value in given_fields(record)}
    return json_kind(type(record)) | given

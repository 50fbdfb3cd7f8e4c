"""What all MJCF elements can do, and the fields that hold other elements."""

import typing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from types import NoneType
from typing import Annotated, Any, ClassVar, Protocol, TypeVar

from pydantic import Field, model_validator

from robot_sim.core.parts import id_of
from robot_sim.core.plant import AnyModel, native
from robot_sim.errors import ModelError, UnknownNameError
from robot_sim.loading.xml_text import MAX_DEPTH
from robot_sim.mjcf.record import Record, flat_json, given_fields, json_kind, refuse
from robot_sim.mjcf.values import Codec

_Kind = TypeVar("_Kind", bound="Element")
_Place = tuple[str | int, ...]

# Pydantic reads JSON only 200 brackets deep, which a rope of 100 bodies would pass. So lists of
# children further down than this go under one key at the top, each with the path to its place.
_JSON_DEPTH = 32
_DEEPER = "deeper"


@dataclass(frozen=True)
class Nested(Codec):
    """A field that holds one part or a list of them, by identity.

    A class's validator is built only when one is made, so a small model pays for few.
    """

    many: bool
    classes: tuple[type[Record], ...] = ()
    optional: bool = False

    def for_type(self, annotation: Any) -> Codec:
        item = typing.get_args(annotation)[0] if self.many else annotation
        choices = typing.get_args(item) or (item,)
        classes = tuple(each for each in choices if each is not NoneType)
        return Nested(self.many, classes, optional=NoneType in choices)

    def check(self, value: Any) -> Any:
        if not self.many:
            return None if value is None and self.optional else self.check_one(value)
        if isinstance(value, str | bytes | dict | Record) or not hasattr(value, "__iter__"):
            raise ValueError(f"must be a list, got a {type(value).__name__}")
        if type(value) is list and all(isinstance(item, self.classes) for item in value):
            return value
        return [self.check_one(item) for item in value]

    def check_one(self, item: Any) -> Record:
        if isinstance(item, self.classes):
            return item
        if isinstance(item, dict):
            named = (each for each in self.classes if each.__name__ == item.get("kind"))
            return next(named, self.classes[0]).model_validate(item)
        raise ValueError(self.refusal(item))

    def refusal(self, item: object) -> str:
        wanted = " or ".join(each.__name__ for each in self.classes)
        return f"takes {wanted}, got {type(item).__name__}"


class _Order(Codec):
    def check(self, value: Any) -> list[str]:
        if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
            raise ValueError("must be a list of the names of fields")
        return list(value)


# Fields spell out Annotated[..., ONE], as some editors cannot complete through a generic alias.
ONE = Nested(many=False)
MANY = Nested(many=True)
ChildOrder = Annotated[list[str], _Order()]


def empty() -> Any:
    """Declare a list that starts empty."""
    return Field(default_factory=list)


class Element(Record):
    """The base class of all MJCF elements. Only the fields that you set are written to the XML."""

    tag: ClassVar[str]
    object_kind: ClassVar[str | None] = None
    """What MuJoCo calls the kind of thing that it compiles to, if that has an id."""

    def get_id(self, mj_model: AnyModel) -> int:
        """Return the element's index in the arrays of a compiled model.

        Raises:
            ModelError: The element has no name, or is of a kind that has no index.
            UnknownNameError: The model has no such element.
        """
        name = "world" if self.tag == "worldbody" else getattr(self, "name", None)
        if self.object_kind is None:
            raise ModelError(f"A {type(self).__name__} has no id in a compiled model.")
        if not name:
            raise ModelError(f"{label_of(self)} cannot be found in a model. Give it a name.")
        return id_of(native(mj_model), self.object_kind, name)

    def _to_json(self) -> dict[str, Any]:
        deeper: list[Any] = []
        pending: list[tuple[_Place, list[Element], int]] = []

        def dump(element: Element, place: _Place, depth: int) -> dict[str, Any]:
            check_depth(element, depth)
            fields = json_kind(type(element))
            for slot, value in given_fields(element):
                name = slot.name
                if not isinstance(slot.codec, Nested):
                    fields[name] = slot.codec.to_json(value)
                elif not slot.codec.many:
                    is_pose = name == "pose"
                    fields[name] = (
                        flat_json(value) if is_pose else dump(value, (*place, name), depth + 1)
                    )
                elif depth and depth % _JSON_DEPTH == 0:
                    pending.append(
                        ((*place, name), _checked_items(element, slot, value), depth + 1)
                    )
                else:
                    fields[name] = dump_all(
                        (*place, name), _checked_items(element, slot, value), depth + 1
                    )
            return fields

        def dump_all(place: _Place, items: list[Element], depth: int) -> list[dict[str, Any]]:
            return [dump(item, (*place, index), depth) for index, item in enumerate(items)]

        top = dump(self, (), 0)
        while pending:
            place, items, depth = pending.pop()
            deeper.append([list(place), dump_all(place, items, depth)])
        return top | {_DEEPER: deeper} if deeper else top

    @model_validator(mode="wrap")
    @classmethod
    def _with_deeper_lists(cls, value: Any, handler: Any) -> Any:
        if not (isinstance(value, dict) and _DEEPER in value):
            return handler(value)
        top = handler({name: each for name, each in value.items() if name != _DEEPER})
        try:
            for (*path, field), items in value[_DEEPER]:
                owner = top
                for step in path:
                    owner = owner[step] if isinstance(owner, list) else vars(owner)[step]
                setattr(owner, field, items)
        except (LookupError, TypeError, AttributeError):
            raise ValueError(f"{_DEEPER!r} holds a path that leads nowhere") from None
        return top

    def walk(self, kind: type[_Kind]) -> list[_Kind]:
        """Return every element of a class, such as `Geom`, below this one, depth first."""
        return [each for each in self._descendants() if isinstance(each, kind)]

    def _descendants(self) -> Iterator["Element"]:
        path, pending = [id(self)], [iter(children_of(self))]
        while pending:
            element = next(pending[-1], None)
            if element is None:
                path.pop()
                pending.pop()
                continue
            if id(element) in path:
                raise ModelError(f"{label_of(element)} contains itself.")
            yield element
            path.append(id(element))
            pending.append(iter(children_of(element)))

    def find(self, kind: type[_Kind], name: str) -> _Kind:
        """Return the descendant of the class `kind` that has this name.

        Raises:
            UnknownNameError: There is none. The message suggests the closest name.
        """
        named = {getattr(each, "name", None) or "": each for each in reversed(self.walk(kind))}
        if not name or name not in named:
            raise UnknownNameError.among(kind.__name__, name, reversed(named))
        return named[name]


class SignalCategory(StrEnum):
    """The first part of a signal's name. Any other text will do for `post`."""

    BODIES = "Bodies"
    SITES = "Sites"
    GEOMS = "Geoms"
    JOINTS = "Joints"
    SENSORS = "Sensors"
    LOADS = "Loads"
    ACTUATORS = "Actuators"
    TENDONS = "Tendons"
    CAMERAS = "Cameras"
    LIGHTS = "Lights"
    CONSTRAINTS = "Constraints"
    PLUGINS = "Plugins"
    DEFORMABLES = "Deformables"
    PROXIMITIES = "Proximities"
    CUSTOM = "Custom"


class SignalSink(Protocol):
    def request(self, category: str, name: str, attrs: Sequence[str] | None, /) -> object: ...


class Observable(Element):
    """An element whose signals can be recorded."""

    signal_category: ClassVar[str]

    def request(self, signal_manager: SignalSink, attrs: Sequence[str] | None = None) -> None:
        """Record the signals named in `attrs`, or the usual ones. The element needs a name."""
        name = getattr(self, "name", None)
        if not name:
            raise ModelError(f"{label_of(self)} cannot be recorded. Give it a name.")
        if signal_manager is None:
            raise ModelError(f"{label_of(self)} cannot be recorded without a signal manager.")
        signal_manager.request(self.signal_category, name, attrs)


def children_of(element: Element, given: list[tuple[Any, Any]] | None = None) -> list[Element]:
    """Return the child elements in the order that they are written."""
    queues: dict[str, list[Any]] = {}
    for slot, value in given_fields(element) if given is None else given:
        if isinstance(slot.codec, Nested) and slot.name != "pose":
            queues[slot.name] = _checked_items(element, slot, value) if slot.codec.many else [value]
    remaining = {name: iter(queue) for name, queue in queues.items()}
    children = []
    for name in element.__dict__.get("child_order", ()):
        if name not in element.__dict__:
            refuse(element, "child_order", name, f"{name!r} is not a field")
        if name in remaining and (child := next(remaining[name], None)) is not None:
            children.append(child)
    return children + [child for rest in remaining.values() for child in rest]


def _checked_items(element: Element, slot: Any, items: list[Any]) -> list[Any]:
    for item in items:  # Appending to a list is not checked as it is done.
        if not isinstance(item, slot.codec.classes):
            refuse(element, slot.name, item, slot.codec.refusal(item))
    return items


def check_depth(element: Element, depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise ModelError(
            f"{label_of(element)} contains itself, or is nested past the limit of {MAX_DEPTH} deep."
        )


def label_of(element: Element) -> str:
    name = getattr(element, "name", None)
    return f"{type(element).__name__} {name!r}" if name else f"An unnamed {type(element).__name__}"

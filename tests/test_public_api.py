"""Programs rely on every line of public_api.txt. Run this file to rewrite it after an addition."""

import dataclasses
import enum
import importlib
import inspect
from pathlib import Path

PINNED = Path(__file__).with_name("public_api.txt")
PACKAGES = ("render", "scene", "tasks", "datasets", "runtime", "trials", "distributions", "orbit")
MODULES = ("robot_sim", *(f"robot_sim.{name}" for name in (*PACKAGES, "planning")))


def arguments(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [
        each.replace(
            annotation=each.empty, default=each.empty if each.default is each.empty else ...
        )
        for each in parameters
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=")


def members(kind):
    """Yield what robot_sim's own classes, and not pydantic or the like, give a class."""
    if issubclass(kind, enum.Enum):
        yield from (f"{name} = {member.value!r}" for name, member in kind.__members__.items())
    ours = [base for base in kind.__mro__ if base.__module__.startswith("robot_sim")]
    names = {name for base in ours for name in vars(base)} - set(getattr(kind, "__members__", ()))
    names |= (
        {field.name for field in dataclasses.fields(kind)}
        if dataclasses.is_dataclass(kind)
        else set()
    )
    for name in sorted(each for each in names if not each.startswith(("_", "model_"))):
        value = getattr(kind, name, None)
        yield name + (arguments(value) if callable(value) else "")


def surface():
    described = set()
    for module in map(importlib.import_module, MODULES):
        for name in sorted(module.__all__):
            value, label = getattr(module, name), f"{module.__name__}.{name}"
            # `trials` passes on the typed models, which follow MuJoCo's schema.
            is_ours = getattr(value, "__module__", "").startswith("robot_sim")
            if not is_ours or value.__module__.startswith("robot_sim.mjcf"):
                yield from [label] if not is_ours else []
            elif id(value) in described or not callable(value):
                yield label
            else:
                described.add(id(value))
                yield label + ("" if isinstance(value, enum.EnumType) else arguments(value))
                yield from (
                    (f"{label}.{each}" for each in members(value)) if inspect.isclass(value) else ()
                )


def test_the_public_api_is_as_pinned():
    assert list(surface()) == PINNED.read_text().splitlines()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in surface()))

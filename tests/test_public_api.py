"""Programs rely on every line of public_api.txt. Run this file to rewrite it after an addition."""

import dataclasses
import enum
import importlib
import inspect
from pathlib import Path

from robot_sim import mjcf

PINNED = Path(__file__).with_name("public_api.txt")
PACKAGES = ("render", "scene", "tasks", "datasets", "runtime", "trials", "distributions", "orbit")
MODULES = ("robot_sim", *(f"robot_sim.{name}" for name in (*PACKAGES, "planning", "mjcf")))


def arguments(function):
    if hasattr(function, "model_rebuild"):
        function.model_rebuild()  # pydantic knows a signature only once the model is built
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
    # The typed models' fields follow MuJoCo's schema, against which they have their own tests.
    described = set()
    for module in map(importlib.import_module, MODULES):
        for name in sorted(module.__all__):
            value, label = getattr(module, name), f"{module.__name__}.{name}"
            home = getattr(value, "__module__", "")
            if module is not mjcf and name in mjcf.__all__:
                continue
            if module is mjcf or not home.startswith("robot_sim") or id(value) in described:
                yield label
                continue
            described.add(id(value))
            yield label + ("" if isinstance(value, enum.EnumType) else arguments(value))
            if inspect.isclass(value):
                yield from (f"{label}.{each}" for each in members(value))


def test_the_public_api_is_as_pinned():
    assert set(surface()) ^ set(PINNED.read_text().splitlines()) == set()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in surface()))

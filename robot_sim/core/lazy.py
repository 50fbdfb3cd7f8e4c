"""Public names whose modules are imported only when somebody asks for them."""

import importlib
from collections.abc import Callable


def lazy_attributes(package: str, **modules: str) -> Callable[[str], object]:
    """Return a `__getattr__` for a package, given the submodule that defines each name.

    Import the same names under `TYPE_CHECKING`, where mypy and the API reference look for them.
    """

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{package}.{modules[name]}"), name)

    return find

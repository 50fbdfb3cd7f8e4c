"""Importing a user's object that is named as "module:attribute"."""

import functools
import importlib
import os
import sys
from typing import Any

from robot_sim.errors import InvalidValueError, UnknownNameError


def load_object(reference: str, what: str) -> Any:
    """Return the object named "module:attribute". `what` is its role, for error messages.

    The module is one that Python can import, or else a file in the current folder.
    """
    module_name, _, path = str(reference).partition(":")
    dotted = all(part.isidentifier() for part in f"{module_name}.{path}".split("."))
    if not dotted or module_name.endswith(".py"):
        raise InvalidValueError(
            f"Name the {what} as module:name, such as my_file:name for my_file.py in the current "
            f"folder; got {reference!r}."
        )
    # It stays on the path, for what the module imports later and for spawned processes.
    folder, top = os.getcwd(), module_name.partition(".")[0]
    if folder not in sys.path and (os.path.isfile(f"{top}.py") or os.path.isdir(top)):
        sys.path.append(folder)
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise  # the module exists, and its own import failed
        raise UnknownNameError(
            f"No module {module_name!r} for the {what} {reference!r}. Put "
            f"{module_name.replace('.', '/')}.py in the current folder or on PYTHONPATH."
        ) from None
    try:
        return functools.reduce(getattr, path.split("."), module)
    except AttributeError:
        own = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", None) == module_name and not name.startswith("_")
        ]
        source = getattr(module, "__file__", None) or module_name
        unknown = UnknownNameError.among(what, path, own)
        raise UnknownNameError(f"In {source}: {unknown}") from None

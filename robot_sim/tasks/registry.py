"""Finding the built-in tasks and the user's own by name."""

import inspect
import pkgutil
from pathlib import Path
from typing import Any

from robot_sim.core.objects import load_object
from robot_sim.errors import InvalidTypeError, UnknownNameError
from robot_sim.tasks.task import Task


def _tasks_in(package: str) -> dict[str, str]:
    """Return "module:Class" by name for each module of a package, without importing any.

    The module `pick_cube` is the task "pick_cube", and its class is `PickCube`.
    """
    modules = pkgutil.iter_modules([str(Path(__file__).with_name(package))])
    return {
        name: f"robot_sim.tasks.{package}.{name}:{name.title().replace('_', '')}"
        for _, name, is_package in modules
        if not is_package
    }


IN_STUDIO, IN_HOUSES = _tasks_in("studio"), _tasks_in("household")
BUILT_IN = IN_STUDIO | IN_HOUSES


def load_task(name: str | Task | type[Task]) -> Task:
    """Return the task with a built-in name or the name "module:Class". A task stays itself."""
    found: Any = name
    if isinstance(name, str):
        if name not in BUILT_IN and ":" not in name:
            unknown = UnknownNameError.among("task", name, BUILT_IN)
            raise UnknownNameError(f"{unknown} Name a task of your own as module:Class.")
        found = load_object(BUILT_IN.get(name, name), "task")
    if isinstance(found, Task):
        return found
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise InvalidTypeError(f"The task {name!r} must be a subclass of robot_sim.tasks.Task.")
    if missing := sorted(found.__abstractmethods__):
        raise InvalidTypeError(f"The task {found.__name__} must define {' and '.join(missing)}.")
    try:
        inspect.signature(found).bind()
    except TypeError as error:
        raise InvalidTypeError(
            f"The task {found.__name__} is made without arguments, so give each a default: {error}."
        ) from None
    return found()

"""Finding tasks, and other things of the user's, by name."""

import inspect
from typing import Any

from robot_sim.core.objects import load_object
from robot_sim.errors import InvalidTypeError, UnknownNameError
from robot_sim.tasks.task import Task

IN_STUDIO = {
    "pick_cube": "robot_sim.tasks.tabletop:PickCube",
    "place_in_bowl": "robot_sim.tasks.tabletop:PlaceInBowl",
    "open_drawer": "robot_sim.tasks.drawer:OpenDrawer",
    "navigate": "robot_sim.tasks.navigation:Navigate",
}
IN_HOUSES = {
    name: f"robot_sim.tasks.household.{name}:{name.title().replace('_', '')}"
    for name in (
        "fetch_object",
        "clear_table",
        "open_door",
        "put_in_drawer",
        "take_from_cupboard",
        "pick_from_floor",
        "pick_named",
        "stack_blocks",
    )
}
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

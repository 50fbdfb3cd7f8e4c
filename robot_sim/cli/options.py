"""Options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_sim.core.processes import usable_cores
from robot_sim.errors import InvalidValueError
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots.catalog import BUILT_IN_ROBOTS
from robot_sim.tasks.registry import BUILT_IN

TASKS = f"{', '.join(BUILT_IN)}, or module:Class for one of your own"
ROBOT_SOURCES = (
    f"{', '.join(BUILT_IN_ROBOTS)}, an MJCF or URDF file, or the module:name of a RobotSpec"
)


class ViewerChoice(StrEnum):
    none = "none"
    native = "native"
    web = "web"


class RendererChoice(StrEnum):
    auto = "auto"
    cpu = "cpu"
    gl = "gl"


class BaseChoice(StrEnum):
    fixed = "fixed"
    free = "free"


def option(help: str, metavar: str | None = None, *flags: str, **settings: Any) -> Any:
    """Declare an option. Without `flags`, it is named after the function's parameter."""
    return typer.Option(*flags, help=help, metavar=metavar, **settings)


def flag(name: str, help: str) -> Any:
    """Declare a flag that has no negative form."""
    return typer.Option(name, help=help)


Scene = Annotated[
    Path | None,
    option(
        "The scene: an MJCF, URDF or xacro file, or house:SEED for a generated house. The default "
        "is a room with a table.",
        "FILE",
    ),
]
Robots = Annotated[
    list[str] | None,
    option(
        f"A robot to add: {ROBOT_SOURCES}. Repeat the option for several robots. 'scene' adds "
        "none, for a scene that has its own. With --connect, give the name of a served robot.",
        "[NAME=]SOURCE",
        "--robot",
    ),
]
Starts = Annotated[
    list[str] | None,
    option(
        "Where a robot starts: X,Y or X,Y,HEADING or X,Y,Z,HEADING, in metres and radians. For "
        "Stretch, 'free' finds a free spot on the floor.",
        "[NAME=]POSE",
        "--start",
    ),
]
Tool = Annotated[str | None, option("Stretch 4's gripper: sg4 (the default) or pg4.", "NAME")]
Keyframe = Annotated[
    str | None,
    option(
        "The scene's keyframe to start from. Without a Stretch, the default is 'home' if the "
        "scene has it.",
        "NAME",
    ),
]
Base = Annotated[
    BaseChoice | None,
    option(
        "Whether a URDF's base is fixed to the world or free to move. By default it is free if "
        "the robot has wheels or legs."
    ),
]
XacroArgs = Annotated[
    list[str] | None,
    option("An argument for a xacro file. Repeat the option for several.", "NAME=VALUE", "--arg"),
]
Cameras = Annotated[
    list[str] | None, option("The cameras to turn on, separated by commas, or 'all'.", "NAMES")
]
Size = Annotated[str | None, option("The size of camera images in pixels, as in 640x400.", "WxH")]
Renderer = Annotated[
    RendererChoice,
    option("What renders the cameras. 'auto' uses OpenGL if there is a GPU, and otherwise 'cpu'."),
]
Effects = Annotated[
    str | None,
    option(
        "Camera effects: the preset plain, clean, realistic or randomized, followed by any "
        "settings, as in realistic,noise=2.",
        "PRESET,NAME=X",
    ),
]
Viewer = Annotated[
    ViewerChoice, option("Show the 3D scene in MuJoCo's window (native) or in a browser (web).")
]
RealTimeFactor = Annotated[
    float, option("Simulated seconds per real second. 0 runs as fast as possible.", "X")
]
Connect = Annotated[
    str | None,
    option(
        "Use a simulator that `robot-sim serve` runs, instead of starting one. Give its name, or "
        "HOST:PORT.",
        "NAME",
    ),
]
KeyFile = Annotated[
    Path | None, option("With --connect HOST:PORT, a copy of the server's key file.", "FILE")
]
Workers = Annotated[
    int | None, option("The number of worker processes. The default is one per core.", "N", min=1)
]
Scheduler = Annotated[
    str | None, option("Run on the Dask cluster whose scheduler has this address.", "ADDRESS")
]


def worker_count(workers: int | None, scheduler: str | None) -> int:
    return workers or (1 if scheduler else usable_cores())


def camera_names(cameras: Sequence[str] | None, everything: Sequence[str]) -> list[str]:
    names = [name.strip() for group in cameras or () for name in group.split(",") if name.strip()]
    return [each for name in names for each in (everything if name == "all" else [name])]


def frame_size(size: str | None) -> tuple[int, int] | None:
    if size is None:
        return None
    try:
        width, height = map(int, size.lower().split("x"))
    except ValueError:
        raise InvalidValueError(f"--size is WIDTHxHEIGHT, such as 640x400; got {size!r}.") from None
    return width, height


def camera_effects(effects: str | None) -> CameraEffects | None:
    """Return None only if the option is not given, so that "plain" overrides a dataset's."""
    return None if effects is None else CameraEffects.parse(effects)


def viewer_arguments(viewer: ViewerChoice) -> dict[str, Any]:
    """Return the arguments of `start` that show this viewer."""
    return {"headless": True} if viewer is ViewerChoice.none else {"viewer": viewer.value}

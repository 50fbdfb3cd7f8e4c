"""Options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_sim.core.processes import usable_cores
from robot_sim.errors import InvalidValueError
from robot_sim.render.effects.config import CameraEffects
from robot_sim.tasks.registry import BUILT_IN

TASK_HELP = f"{', '.join(BUILT_IN)} or module:Class."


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


Scene = Annotated[
    Path | None,
    typer.Option(help="An MJCF, URDF or xacro file, or house:SEED, in place of the default room."),
]
Robots = Annotated[
    list[str] | None,
    typer.Option(
        "--robot",
        metavar="[NAME=]SOURCE",
        help="stretch4, stretch3, panda, so101, an MJCF or URDF file, or module:name of a "
        "RobotSpec; repeat it for several. 'scene' adds none. With --connect, a served robot's "
        "name.",
    ),
]
Starts = Annotated[
    list[str] | None,
    typer.Option(
        "--start",
        metavar="[NAME=]POSE",
        help="Where a robot starts: X,Y or X,Y,HEADING or X,Y,Z,HEADING, in metres and radians. "
        "With free, Stretch is stood where there is room.",
    ),
]
Tool = Annotated[str | None, typer.Option(help="Stretch 4's gripper: sg4 (default) or pg4.")]
Keyframe = Annotated[
    str | None, typer.Option(help="The scene's keyframe to start from; by default 'home'.")
]
Base = Annotated[
    BaseChoice | None, typer.Option(help="Of a URDF; by default free if it has wheels or legs.")
]
XacroArgs = Annotated[
    list[str] | None,
    typer.Option("--arg", metavar="NAME=VALUE", help="An argument of a xacro file."),
]
Cameras = Annotated[
    list[str] | None,
    typer.Option("--cameras", metavar="NAMES", help="Camera names, separated by commas, or 'all'."),
]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="The size of the cameras' frames.")]
Renderer = Annotated[RendererChoice, typer.Option(help="What draws the cameras.")]
Effects = Annotated[
    str | None,
    typer.Option(
        metavar="PRESET,NAME=X",
        help="Camera effects: plain, clean, realistic or randomized, and settings such as noise=2.",
    ),
]
Viewer = Annotated[ViewerChoice, typer.Option(help="Show the scene in a window or a browser.")]
RealTimeFactor = Annotated[float, typer.Option(help="0 runs flat out.")]
Connect = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Use the simulator of `robot-sim serve`: NAME or HOST:PORT."),
]
KeyFile = Annotated[Path | None, typer.Option(help="With --connect HOST:PORT, a copy of its key.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Dask cluster.")]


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

"""Options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_sim.errors import InvalidValueError
from robot_sim.sensors.names import StretchCameras
from robot_sim.stretch.sharing import connect
from robot_sim.stretch.simulator import StretchMujocoSimulator


class ViewerChoice(StrEnum):
    none = "none"
    native = "native"
    web = "web"


class RendererChoice(StrEnum):
    auto = "auto"
    cpu = "cpu"
    gl = "gl"


Scene = Annotated[Path | None, typer.Option(help="An MJCF scene in place of the default room.")]
Tool = Annotated[str | None, typer.Option(help="The gripper: sg4 (default) or pg4.")]
Cameras = Annotated[
    list[str] | None,
    typer.Option("--cameras", metavar="NAMES", help="Camera names, separated by commas, or 'all'."),
]
Size = Annotated[str | None, typer.Option(metavar="WxH", help="The size of the cameras' frames.")]
Renderer = Annotated[RendererChoice, typer.Option(help="What draws the cameras.")]
Viewer = Annotated[ViewerChoice, typer.Option(help="Show the scene in a window or a browser.")]
Connect = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Use the simulator of `robot-sim serve`: NAME or HOST:PORT."),
]
KeyFile = Annotated[Path | None, typer.Option(help="With --connect HOST:PORT, a copy of its key.")]


def camera_names(cameras: Sequence[str] | None) -> list[str]:
    names = [name.strip() for group in cameras or () for name in group.split(",") if name.strip()]
    everything = [camera.name for camera in StretchCameras.all()]
    return [each for name in names for each in (everything if name == "all" else [name])]


def frame_size(size: str | None) -> tuple[int, int] | None:
    if size is None:
        return None
    try:
        width, height = map(int, size.lower().split("x"))
    except ValueError:
        raise InvalidValueError(f"--size is WIDTHxHEIGHT, such as 640x400; got {size!r}.") from None
    return width, height


def viewer_arguments(viewer: ViewerChoice) -> dict[str, Any]:
    """Return the arguments of `start` that show this viewer."""
    return {"headless": True} if viewer is ViewerChoice.none else {"viewer": viewer.value}


def running_simulator(
    *,
    shared: str | None,
    key_file: Path | None,
    viewer: ViewerChoice,
    default_cameras: Sequence[str],
    scene: Path | None,
    tool: str | None,
    cameras: Sequence[str] | None,
    size: str | None,
    renderer: RendererChoice,
) -> StretchMujocoSimulator:
    """Connect to the simulator called `shared`, or else start one from the other options."""
    if shared is not None:
        own = (scene, tool, cameras, size, viewer != "none", renderer != "auto")
        if any(own):
            raise InvalidValueError(
                "With --connect, the scene, tool, cameras, size, renderer and viewer are the "
                "server's. Give those options to `robot-sim serve`."
            )
        return connect(shared, key_file=key_file)
    sim = StretchMujocoSimulator(
        scene,
        cameras_to_use=camera_names(cameras or default_cameras),
        tool_name=tool,
        camera_size=frame_size(size),
        renderer=renderer.value,
    )
    sim.start(**viewer_arguments(viewer))
    return sim

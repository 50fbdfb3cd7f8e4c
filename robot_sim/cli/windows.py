"""The commands for a person at the controls: teleop and cameras."""

import contextlib
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

import typer

from robot_sim.cli import options
from robot_sim.cli.simulators import Wanted
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.recorder import Recorder
from robot_sim.teleop.camera_window import require_opencv_window, show_cameras
from robot_sim.teleop.devices.choice import KeySource
from robot_sim.teleop.driver import reset_and_hold
from robot_sim.teleop.teleops import drive_with_all_devices


class KeysChoice(StrEnum):
    auto = "auto"
    window = "window"
    terminal = "terminal"
    pynput = "pynput"
    none = "none"


def teleop(
    keys: Annotated[
        KeysChoice, typer.Option(help="Where keys come from; none leaves only the gamepad.")
    ] = KeysChoice.auto,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Record episodes into a LeRobot dataset.")
    ] = None,
    instruction: Annotated[
        str, typer.Option(help="What the recorded episodes show, in words.")
    ] = "Teleoperation",
    scene: options.Scene = None,
    robot: options.Robot = None,
    start: options.Start = None,
    tool: options.Tool = None,
    keyframe: options.Keyframe = None,
    base: options.Base = None,
    arg: options.Arg = None,
    cameras: options.Cameras = None,
    size: options.Size = None,
    renderer: options.Renderer = options.RendererChoice.auto,
    viewer: options.Viewer = options.ViewerChoice.none,
    connect: options.Connect = None,
    key_file: options.KeyFile = None,
) -> None:
    """Drive robots with the keyboard or a gamepad, from a window or the terminal.

    Without --robot, that is the scene's own if it has actuators, and otherwise Stretch 4.
    """
    wanted = Wanted(
        scene=scene,
        robots=robot,
        starts=start,
        tool=tool,
        keyframe=keyframe,
        base=base,
        args=arg,
        cameras=cameras,
        size=size,
        renderer=renderer,
    )
    with wanted.running(connect, key_file, viewer) as sim:
        if connect is None:
            reset_and_hold(sim.connection)
        source = None if keys == "none" else cast(KeySource, keys.value)
        if record is None:
            drive_with_all_devices(sim, source, None, overview=not cameras)
            return
        typer.echo(f"Storing the scene in {record}.")
        with Recorder(sim, record, instruction) as recorder:
            if not Layout(record).read_settings().spec.videos:
                typer.echo("This dataset has no pictures. For some, give --cameras overview.")
            try:
                drive_with_all_devices(sim, source, recorder, overview=not cameras)
            finally:
                with contextlib.suppress(OSError):  # the terminal may have hung up
                    typer.echo("Drawing the episodes that were kept.")
        typer.echo(f"{record} has {recorder.episodes} episodes.")


def cameras(
    scene: options.Scene = None,
    robot: options.Robot = None,
    start: options.Start = None,
    tool: options.Tool = None,
    keyframe: options.Keyframe = None,
    base: options.Base = None,
    arg: options.Arg = None,
    cameras: options.Cameras = None,
    size: options.Size = None,
    renderer: options.Renderer = options.RendererChoice.auto,
    viewer: options.Viewer = options.ViewerChoice.none,
    connect: options.Connect = None,
    key_file: options.KeyFile = None,
) -> None:
    """Show the cameras in an OpenCV window, depth in colour. Q closes it."""
    require_opencv_window()
    wanted = Wanted(
        scene=scene,
        robots=robot,
        starts=start,
        tool=tool,
        keyframe=keyframe,
        base=base,
        args=arg,
        cameras=cameras,
        size=size,
        renderer=renderer,
    )
    with wanted.running(connect, key_file, viewer) as sim:
        show_cameras(sim, overview=not cameras)

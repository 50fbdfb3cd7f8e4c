"""The commands for a person at the controls: teleop and cameras."""

import contextlib
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, cast

import typer

from robot_sim.cli import options
from robot_sim.cli.options import flag, option
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.recorder import Recorder
from robot_sim.errors import InvalidValueError
from robot_sim.teleop.camera_window import require_opencv_window, show_cameras
from robot_sim.teleop.devices.choice import KeySource
from robot_sim.teleop.devices.remote import Remote
from robot_sim.teleop.driver import reset_and_hold
from robot_sim.teleop.teleops import drive_with_all_devices

_NO_INSTRUCTION = "Teleoperation"


class KeysChoice(StrEnum):
    auto = "auto"
    window = "window"
    terminal = "terminal"
    pynput = "pynput"
    none = "none"


def teleop(
    keys: Annotated[
        KeysChoice,
        option(
            "Where to read the keyboard: 'window' is teleop's window, 'terminal' is the terminal, "
            "and 'pynput' is any window. 'auto' opens the window if it can, and 'none' leaves only "
            "the gamepad.",
            "SOURCE",
        ),
    ] = KeysChoice.auto,
    record: Annotated[
        Path | None, option("Record episodes into a LeRobot dataset in this folder.", "DIR")
    ] = None,
    instruction: Annotated[
        str, option("The language instruction to store with the recorded episodes.", "TEXT")
    ] = _NO_INSTRUCTION,
    task: Annotated[
        str | None,
        option(f"A task to demonstrate, one episode after another: {options.TASKS}.", "NAME"),
    ] = None,
    seed: Annotated[
        int, option("With --task, the same seed gives the same episodes.", "N", min=0)
    ] = 0,
    scene: options.Scene = None,
    robots: options.Robots = None,
    starts: options.Starts = None,
    tool: options.Tool = None,
    keyframe: options.Keyframe = None,
    base: options.Base = None,
    args: options.XacroArgs = None,
    cameras: options.Cameras = None,
    size: options.Size = None,
    renderer: options.Renderer = options.RendererChoice.auto,
    viewer: options.Viewer = options.ViewerChoice.none,
    connect: options.Connect = None,
    key_file: options.KeyFile = None,
    web: Annotated[
        bool, flag("--web", "Drive from a web page, which also works through an SSH tunnel.")
    ] = False,
) -> None:
    """Drive robots with the keyboard or a gamepad, from a window, the terminal or a browser.

    Without --robot, you drive the scene's own actuators if it has any, and otherwise Stretch 4.
    """
    wanted = SimulatorOptions.from_arguments(locals())
    source = None if keys == "none" else cast(KeySource, keys.value)
    open_page = _page_opener(keys, instruction) if web else None
    with contextlib.ExitStack() as stack:
        recorder: Recorder | None = None
        if task is not None:
            from robot_sim.cli.task_teleop import running_task

            if connect is not None or instruction != _NO_INSTRUCTION:
                raise InvalidValueError(
                    "A task has its own simulator and instructions. Leave out --connect and "
                    "--instruction."
                )
            sim, episodes = stack.enter_context(running_task(task, seed, wanted, viewer, record))
            recorder = episodes.recorder
        else:
            sim, episodes = stack.enter_context(wanted.running(connect, key_file, viewer)), None
            if connect is None:
                reset_and_hold(sim.connection)
            if record is not None:
                typer.echo(f"Storing the scene in {record}.")
                recorder = stack.enter_context(Recorder(sim, record, instruction))
                if not Layout(record).read_settings().spec.videos:
                    typer.echo("This dataset has no images. To add some, give --cameras overview.")
        try:
            overview = not cameras or task is not None
            drive_with_all_devices(
                sim, source, recorder, overview=overview, task=episodes, open_remote=open_page
            )
        finally:
            if recorder is not None:
                with contextlib.suppress(OSError):  # the terminal may have hung up
                    typer.echo("Rendering the episodes that were kept.")
    if recorder is not None:
        typer.echo(f"{record} has {recorder.episodes} episodes.")


def _page_opener(keys: KeysChoice, instruction: str) -> Callable[[], Remote]:
    from robot_sim.bridges.web.remote import WebRemote  # only this command needs a web server

    if keys != "auto":
        raise InvalidValueError("With --web, the keys come from the browser. Leave out --keys.")
    return lambda: WebRemote(None if instruction == _NO_INSTRUCTION else instruction)


def cameras(
    scene: options.Scene = None,
    robots: options.Robots = None,
    starts: options.Starts = None,
    tool: options.Tool = None,
    keyframe: options.Keyframe = None,
    base: options.Base = None,
    args: options.XacroArgs = None,
    cameras: options.Cameras = None,
    size: options.Size = None,
    renderer: options.Renderer = options.RendererChoice.auto,
    viewer: options.Viewer = options.ViewerChoice.none,
    connect: options.Connect = None,
    key_file: options.KeyFile = None,
    effects: options.Effects = None,
) -> None:
    """Show the live camera feeds in a window, with depth in colour. Press Q to close it."""
    require_opencv_window()
    wanted = SimulatorOptions.from_arguments(locals())
    with wanted.running(connect, key_file, viewer) as sim:
        show_cameras(sim, overview=not cameras)

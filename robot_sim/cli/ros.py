"""The commands for ROS 2: the bridge, and bags."""

import contextlib
import dataclasses
import re
from pathlib import Path
from typing import Annotated

import typer

from robot_sim.cli import options
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.clients.session import OwnSession
from robot_sim.clients.sharing import client_of
from robot_sim.clients.sharing import connect as connect_to
from robot_sim.core import checks
from robot_sim.errors import InvalidValueError, NotRunningError
from robot_sim.jobs.progress import progress
from robot_sim.simulation.config import CAMERA_HZ

TAKES_ROS_ARGS = {"allow_extra_args": True, "ignore_unknown_options": True}


def ros2(
    context: typer.Context,
    scene: options.Scene = None,
    robots: options.Robots = None,
    starts: options.Starts = None,
    tool: options.Tool = None,
    keyframe: options.Keyframe = None,
    base: options.Base = None,
    args: options.XacroArgs = None,
    size: options.Size = None,
    camera_hz: Annotated[
        float, options.option("Camera frames per simulated second.", "X")
    ] = CAMERA_HZ,
    renderer: options.Renderer = options.RendererChoice.auto,
    effects: options.Effects = None,
    viewer: options.Viewer = options.ViewerChoice.none,
    real_time_factor: options.RealTimeFactor = 1.0,
    connect: options.Connect = None,
    key_file: options.KeyFile = None,
) -> None:
    """Run a simulator with a ROS 2 driver for each robot, until you press Ctrl-C.

    Put ROS's own arguments, such as parameters and remappings, after --ros-args.
    """
    if context.args and context.args[0] != "--ros-args":
        raise InvalidValueError(
            f"ros2 has no option {context.args[0]}. See --help. Put ROS's after --ros-args."
        )
    checks.positive(camera_hz, "--camera-hz")
    wanted = SimulatorOptions.from_arguments(locals())
    if connect is not None and (
        wanted != SimulatorOptions() or viewer != "none" or real_time_factor != 1
    ):
        raise InvalidValueError(
            "With --connect, the scene, robots, images, viewer and speed are the server's. "
            "Give those options to `robot-sim serve`."
        )
    from robot_sim.bridges.ros2 import node

    with contextlib.ExitStack() as stack:
        stack.enter_context(node.initialized(context.args))
        if connect is not None:
            sim = stack.enter_context(connect_to(connect, key_file=key_file))
        else:
            # No camera is turned on, because each is drawn on request once it has a subscriber.
            config = dataclasses.replace(wanted.config(), cameras=())
            sim = stack.enter_context(client_of(OwnSession(config)))
            sim.start(real_time_factor=real_time_factor or None, **options.viewer_arguments(viewer))
        connection = sim.connection
        try:
            node.serve(connection, camera_hz, typer.echo)
        except KeyboardInterrupt:
            pass
        except NotRunningError:
            connection.raise_if_failed()  # it has not if its viewer was closed


def write_mcap(folder: Path, file: Path, episodes: str | None, total: int) -> None:
    """Do `replay --mcap` for a dataset of `total` episodes."""
    from robot_sim.bridges.mcap import write_bag

    chosen = range(total) if episodes is None else _episodes(episodes, total)
    with progress(len(chosen), 0, "episodes") as show:
        for done in write_bag(folder, file, chosen):
            show(done, "")
    typer.echo(f"{file} has {len(chosen)} of the {total} episodes.")


def _episodes(text: str, total: int) -> list[int]:
    chosen: list[int] = []
    for part in text.split(","):
        ends = re.fullmatch(r"\s*(\d{1,9})(?:-(\d{1,9}))?\s*", part, re.ASCII)
        if not ends or not int(ends[1]) <= int(ends[2] or ends[1]) < total:
            raise InvalidValueError(
                f"--episodes has numbers and ranges below {total}, such as 0,5-9; got {text!r}."
            )
        chosen += range(int(ends[1]), int(ends[2] or ends[1]) + 1)
    return chosen

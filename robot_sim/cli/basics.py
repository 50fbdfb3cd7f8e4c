"""The commands that run a simulator or examine it: demo, run, serve, export and doctor."""

import time
from pathlib import Path
from typing import Annotated

import typer

from robot_sim.cli import options
from robot_sim.cli.files import FileChoices, export_robot
from robot_sim.cli.options import flag, option
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.clients import sharing
from robot_sim.demo.cube import STAGES, run_demo
from robot_sim.doctor import examine
from robot_sim.service.sockets import parse_host_port
from robot_sim.teleop.ending import until_stopped


def demo(
    video: Annotated[Path, option("Where to write the video.", "FILE")] = Path("demo.mp4"),
    tool: options.Tool = None,
    scene: Annotated[
        Path | None,
        option(
            "With house:SEED, the robot fetches an object from another room of that house. A "
            "scene file needs the bodies 'cube' and 'mat' and the camera 'overview'.",
            "FILE",
        ),
    ] = None,
) -> None:
    """Make a video of Stretch 4 moving a cube across a table. It needs no display."""
    from robot_sim.demo.fetch import run_fetch
    from robot_sim.houses import House
    from robot_sim.houses.scenes import resolve_house

    began = time.monotonic()

    def show(stage: str) -> None:
        typer.echo(f"[{STAGES.index(stage) + 1}/{len(STAGES)}] {stage}")

    if isinstance(house := resolve_house(scene), House):
        outcome = run_fetch(video, typer.echo, tool, house)
    else:
        outcome = run_demo(video, show, tool, scene)
    typer.echo(
        f"{outcome.summary}\nSimulated and filmed {outcome.simulated_seconds:.0f} s in "
        f"{time.monotonic() - began:.0f} s: {video}"
    )
    raise typer.Exit(0 if outcome.arrived else 1)


def run(
    scene: Annotated[
        Path, typer.Argument(help="An MJCF, URDF, xacro or mesh file, or house:SEED.")
    ],
    robots: options.Robots = ["scene"],  # noqa: B006
    starts: options.Starts = None,
    keyframe: options.Keyframe = None,
    base: options.Base = None,
    args: options.XacroArgs = None,
    viewer: options.Viewer = options.ViewerChoice.native,
    real_time_factor: options.RealTimeFactor = 1.0,
    seconds: Annotated[
        float | None, option("Stop after this many simulated seconds.", "X", min=0)
    ] = None,
) -> None:
    """Simulate any model and show it, until you close the viewer or press Ctrl-C."""
    wanted = SimulatorOptions.from_arguments(locals() | {"cameras": [""]})
    with wanted.simulator() as sim:
        sim.start(real_time_factor=real_time_factor or None, **options.viewer_arguments(viewer))
        model = sim.model
        typer.echo(
            f"Running {scene}: {model.njnt} joints, {model.nactuator} actuators, "
            f"{model.nsensor} sensors, {model.ncam} cameras."
        )
        with until_stopped(sim):
            steps = round(min(1e9 if seconds is None else seconds, 1e9) / model.opt.timestep)
            while steps:
                steps = sim.connection.call("advance", 0, steps, True)


def serve(
    name: Annotated[
        str, option("The name by which clients connect to this simulator.", "NAME", "--name")
    ],
    listen: Annotated[
        str | None,
        option(
            "Also accept clients over TCP. Without HOST, only from this machine.", "[HOST:]PORT"
        ),
    ] = None,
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
    real_time_factor: options.RealTimeFactor = 1.0,
    lockstep: Annotated[
        bool, flag("--lockstep", "Let time pass only when a client steps or waits.")
    ] = False,
    effects: options.Effects = None,
) -> None:
    """Run a simulator that several programs can share, until you press Ctrl-C."""
    wanted = SimulatorOptions.from_arguments(locals())
    arguments = {"real_time_factor": real_time_factor or None, "lockstep": lockstep}
    address = None if listen is None else parse_host_port(listen)
    arguments |= options.viewer_arguments(viewer)
    sharing.serve(wanted.config(), name, arguments, address, typer.echo)


def export(
    folder: Annotated[Path, typer.Argument(help="Where to write the files.")],
    robot: Annotated[
        str, option(f"The robot to export: {options.ROBOT_SOURCES}.", "SOURCE")
    ] = "stretch4",
    tool: options.Tool = None,
    base: options.Base = None,
    args: options.XacroArgs = None,
    convex_parts: Annotated[
        bool, flag("--convex-parts", "Split concave collision meshes into convex parts.")
    ] = False,
) -> None:
    """Write a robot's MJCF and meshes into FOLDER, for use in plain MuJoCo."""
    typer.echo(export_robot(robot, tool, FileChoices(base, args), convex_parts, folder))


def doctor() -> None:
    """Check the installation, rendering and display, and say how to fix any problem."""
    healthy = True
    for finding in examine():
        typer.echo(f"{finding.subject:17}{finding.text}")
        healthy &= not finding.is_fatal
    raise typer.Exit(0 if healthy else 1)

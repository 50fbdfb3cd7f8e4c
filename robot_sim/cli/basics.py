"""The commands that run a simulator or examine it: demo, run, serve, export and doctor."""

import time
from pathlib import Path
from typing import Annotated

import typer

from robot_sim.cli import options
from robot_sim.cli.files import FileChoices, export_robot
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.clients import sharing
from robot_sim.demo.cube import STAGES, run_demo
from robot_sim.doctor import examine
from robot_sim.service.sockets import parse_host_port
from robot_sim.teleop.ending import until_stopped


def demo(
    video: Annotated[Path, typer.Option(help="Where to write the video.")] = Path("demo.mp4"),
    tool: options.Tool = None,
    scene: Annotated[
        Path | None,
        typer.Option(
            help="house:SEED, in which it fetches something from another room, or a scene with "
            "the bodies 'cube' and 'mat' and the camera 'overview'."
        ),
    ] = None,
) -> None:
    """Have Stretch 4 move a cube across a table, and film it. Needs no display."""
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
    seconds: Annotated[float | None, typer.Option(min=0, help="Of simulated time to run.")] = None,
) -> None:
    """Open any model in a viewer, until that is closed or Ctrl-C."""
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
    name: Annotated[str, typer.Option(help="What clients connect to.")],
    listen: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Also listen on TCP; on loopback without HOST."),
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
    lockstep: Annotated[bool, typer.Option("--lockstep", help="Clients move time on.")] = False,
    effects: options.Effects = None,
) -> None:
    """Run a simulator that any number of your programs can share, until Ctrl-C."""
    wanted = SimulatorOptions.from_arguments(locals())
    arguments = {"real_time_factor": real_time_factor or None, "lockstep": lockstep}
    address = None if listen is None else parse_host_port(listen)
    arguments |= options.viewer_arguments(viewer)
    sharing.serve(wanted.config(), name, arguments, address, typer.echo)


def export(
    folder: Path,
    robot: Annotated[
        str, typer.Option(help="stretch4, stretch3, a URDF or xacro file, or any other robot.")
    ] = "stretch4",
    tool: options.Tool = None,
    base: options.Base = None,
    args: options.XacroArgs = None,
    convex_parts: Annotated[
        bool, typer.Option("--convex-parts", help="Split concave meshes into convex parts.")
    ] = False,
) -> None:
    """Write a robot's MJCF and meshes into FOLDER, for use in plain MuJoCo."""
    typer.echo(export_robot(robot, tool, FileChoices(base, args), convex_parts, folder))


def doctor() -> None:
    """Say what this machine offers, what will be used, and how to fix what is missing."""
    healthy = True
    for finding in examine():
        typer.echo(f"{finding.subject:17}{finding.text}")
        healthy &= not finding.is_fatal
    raise typer.Exit(0 if healthy else 1)

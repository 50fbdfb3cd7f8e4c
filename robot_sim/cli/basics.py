"""The commands that need no window: demo, serve, export and doctor."""

import functools
import time
from pathlib import Path
from typing import Annotated

import typer

from robot_sim.cli import options
from robot_sim.demo import STAGES, run_demo
from robot_sim.doctor import examine
from robot_sim.robots.stretch4 import export_mjcf
from robot_sim.service.sockets import parse_host_port
from robot_sim.stretch import sharing
from robot_sim.stretch.simulator import StretchMujocoSimulator


def demo(
    video: Annotated[Path, typer.Option(help="Where to write the film.")] = Path("demo.mp4"),
    tool: options.Tool = None,
    scene: Annotated[
        Path | None,
        typer.Option(help="A scene with the bodies 'cube' and 'mat' and the camera 'overview'."),
    ] = None,
) -> None:
    """Have Stretch 4 move a cube across a table, and film it. Needs no display."""
    began = time.monotonic()

    def show(stage: str) -> None:
        typer.echo(f"[{STAGES.index(stage) + 1}/{len(STAGES)}] {stage}")

    outcome = run_demo(video, show, tool, scene)
    verdict = "arrived" if outcome.arrived else "did NOT arrive"
    typer.echo(
        f"The cube {verdict}: it lies {outcome.miss * 1000:.0f} mm from the middle of the mat.\n"
        f"Simulated and filmed {outcome.simulated_seconds:.0f} s in "
        f"{time.monotonic() - began:.0f} s: {video}"
    )
    raise typer.Exit(0 if outcome.arrived else 1)


def serve(
    name: Annotated[str, typer.Option(help="What clients connect to.")],
    listen: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help="Also listen on TCP; on loopback without HOST."),
    ] = None,
    scene: options.Scene = None,
    tool: options.Tool = None,
    cameras: options.Cameras = None,
    size: options.Size = None,
    renderer: options.Renderer = options.RendererChoice.auto,
    viewer: options.Viewer = options.ViewerChoice.none,
    real_time_factor: Annotated[float, typer.Option(help="0 runs flat out.")] = 1.0,
    lockstep: Annotated[bool, typer.Option("--lockstep", help="Clients move time on.")] = False,
) -> None:
    """Run a simulator that any number of your programs can share, until Ctrl-C."""
    sim = StretchMujocoSimulator(
        scene,
        cameras_to_use=options.camera_names(cameras or ["cam_gripper_rgb", "cam_gripper_depth"]),
        tool_name=tool,
        camera_size=options.frame_size(size),
        renderer=renderer.value,
    )
    start = functools.partial(
        sim.start,
        real_time_factor=real_time_factor or None,
        lockstep=lockstep,
        **options.viewer_arguments(viewer),
    )
    sharing.serve(sim, name, start, None if listen is None else parse_host_port(listen), typer.echo)


def export(folder: Path, tool: options.Tool = None) -> None:
    """Write Stretch 4's MJCF and meshes into FOLDER, for use in plain MuJoCo."""
    typer.echo(export_mjcf(folder, tool))


def doctor() -> None:
    """Say what this machine offers, what will be used, and how to fix what is missing."""
    healthy = True
    for finding in examine():
        typer.echo(f"{finding.subject:17}{finding.text}")
        healthy &= not finding.is_fatal
    raise typer.Exit(0 if healthy else 1)

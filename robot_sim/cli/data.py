"""The commands for datasets: collect, replay, inspect and upgrade."""

import contextlib
import dataclasses
import time
from collections import Counter
from collections.abc import Generator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from robot_sim.cli import options, ros
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import InvalidValueError
from robot_sim.jobs.progress import progress, say
from robot_sim.render.video import png_bytes
from robot_sim.robots.stretch.enums import StretchCameras
from robot_sim.tasks.task import DEFAULT_SIZE

if TYPE_CHECKING:
    from robot_sim.datasets.collect import Progress


class Actions(StrEnum):
    command = "command"
    measured = "measured"


class Layouts(StrEnum):
    default = "default"
    stretch4 = "stretch4"


_LABELS_HELP = "Add masks, boxes, poses and intrinsics, which no policy takes as inputs."
_LAYOUT_HELP = "stretch4 has the features, cameras, units and codec of Hello Robot's datasets."
_FROM_HELP = "Adapt this dataset's episodes to new layouts, in place of the task's expert."
_ACTIONS_HELP = "Store the command given, or the state measured three frames later."
_CAMERAS_HELP = "The robot's or the scene's, such as head_left or wrist; NAME_depth; or 'none'."
_ROBOT_HELP = "stretch4, stretch3, panda, so101, an MJCF or URDF file, or module:name."
_STATE_HELP = "Store the task's state, such as where objects are; by default without cameras."
_NOISE_HELP = "Disturb what the robot does, and store the clean action. 1 is the usual amount."
Cameras = Annotated[list[str] | None, typer.Option(metavar="NAMES", help=_CAMERAS_HELP)]
Workers = Annotated[int | None, typer.Option(min=1, help="Local processes; by default one a core.")]


def collect(
    episodes: Annotated[int, typer.Option(min=1, help="How many the dataset should have.")],
    out: Annotated[Path, typer.Option(help="The dataset's folder. The same command resumes it.")],
    task: Annotated[
        str | None,
        typer.Option(help=options.TASK_HELP),
    ] = None,
    source: Annotated[Path | None, typer.Option("--from", metavar="DIR", help=_FROM_HELP)] = None,
    seed: int = 0,
    workers: Workers = None,
    scheduler: options.Scheduler = None,
    cameras: Cameras = None,
    size: options.Size = None,
    fps: int = 30,
    depth: Annotated[bool, typer.Option("--depth", help="Add the robot's depth.")] = False,
    lidar: Annotated[bool, typer.Option("--lidar", help="Add the 2D lidar.")] = False,
    shadows: bool = True,
    actions: Annotated[Actions, typer.Option(help=_ACTIONS_HELP)] = Actions.command,
    policy: Annotated[
        str | None, typer.Option(metavar="MODULE:FN", help="Acts in place of the task's expert.")
    ] = None,
    keep_failures: Annotated[bool, typer.Option("--keep-failures")] = False,
    tool: options.Tool = None,
    robot: Annotated[str | None, typer.Option(metavar="SOURCE", help=_ROBOT_HELP)] = None,
    state: Annotated[bool | None, typer.Option(help=_STATE_HELP)] = None,
    action_noise: Annotated[float, typer.Option(min=0, metavar="X", help=_NOISE_HELP)] = 0,
    labels: Annotated[bool, typer.Option("--labels", help=_LABELS_HELP)] = False,
    layout: Annotated[Layouts, typer.Option(help=_LAYOUT_HELP)] = Layouts.default,
    effects: options.Effects = None,
) -> None:
    """Write a LeRobot dataset of a task's demonstrations."""
    from robot_sim.datasets.collect import CollectConfig, collect
    from robot_sim.datasets.mimic.source import Source

    demonstrations = None if source is None else Source.of(source)
    if demonstrations is not None:
        task, tool = task or demonstrations.task, tool or (None if robot else demonstrations.tool)
        robot = robot or demonstrations.robot
    if task is None:
        raise InvalidValueError("Say which task to collect, as in --task pick_cube.")
    spec = DatasetSpec(
        fps=fps,
        cameras=_cameras(cameras, None),
        size=options.frame_size(size) or DEFAULT_SIZE,
        depth=depth,
        lidar=lidar,
        shadows=shadows,
        effects=options.camera_effects(effects),
        actions=actions.value,
    )
    config = CollectConfig(
        task=task,
        seed=seed,
        policy=policy,
        robot=robot,
        tool=tool,
        keep_failures=keep_failures,
        action_noise=action_noise,
        demonstrations=demonstrations,
    )
    run = collect(
        config,
        spec,
        out,
        episodes,
        state=state,
        labels=labels,
        layout=layout.value,
        workers=options.worker_count(workers, scheduler),
        scheduler=scheduler,
    )
    last = _follow(run, episodes, out)
    typer.echo(f"Failed attempts: {last.failures}, {'kept' if keep_failures else 'left out'}.")


def replay(
    folder: Path,
    verify: Annotated[
        bool, typer.Option("--verify", help="Run each episode again, and require the same bits.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Draw the episodes into a new dataset.")] = None,
    cameras: Cameras = None,
    size: options.Size = None,
    depth: bool | None = None,
    lidar: bool | None = None,
    shadows: bool | None = None,
    brightness: Annotated[float | None, typer.Option(help="A factor on all lights.")] = None,
    relight: Annotated[
        int | None, typer.Option(metavar="SEED", help="Turn and tint each episode's lights.")
    ] = None,
    actions: Annotated[Actions | None, typer.Option(help=_ACTIONS_HELP)] = None,
    workers: Workers = None,
    scheduler: options.Scheduler = None,
    no_state: Annotated[bool, typer.Option("--no-state", help="Drop the task's state.")] = False,
    labels: Annotated[bool | None, typer.Option(help=_LABELS_HELP)] = None,
    layout: Annotated[Layouts | None, typer.Option(help=_LAYOUT_HELP)] = None,
    effects: options.Effects = None,
    mcap: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the episodes as a ROS 2 bag.")
    ] = None,
    episodes: Annotated[
        str | None, typer.Option(metavar="LIST", help="Those for --mcap, such as 0,5-9.")
    ] = None,
) -> None:
    """Verify a dataset, draw it again, or write a bag. Options default to those of FOLDER."""
    from robot_sim.datasets import replay

    if not verify and out is None and mcap is None:
        raise InvalidValueError("Say what to do: --verify, --out NEW, --mcap FILE, or several.")
    if episodes is not None and mcap is None:
        raise InvalidValueError("--episodes chooses those of a bag. Name it with --mcap FILE.")
    looks = (
        cameras,
        size,
        depth,
        lidar,
        shadows,
        brightness,
        relight,
        effects,
        actions,
        no_state or None,
        labels,
        layout,
    )
    if out is None and any(each is not None for each in looks):
        raise InvalidValueError("Those options describe a new dataset. Name it with --out NEW.")
    source = Layout(folder)
    old, total = source.read_settings().spec, source.read_info()["total_episodes"]
    if layout not in (None, Layouts.default) and not old.convention:  # it has its own features
        old = dataclasses.replace(
            old, cameras=None, depth=False, lidar=False, environment_names=(), objects=None
        )
    if verify:
        outcomes: Counter[str] = Counter()
        with progress(total, 0, "episodes") as show:
            verdicts = replay.verify(
                folder, workers=options.worker_count(workers, scheduler), scheduler=scheduler
            )
            for index, verdict in enumerate(verdicts):
                outcomes[verdict.outcome] += 1
                if verdict.reason:
                    typer.echo(f"Episode {index} is {verdict.outcome}: {verdict.reason}.")
                show(index + 1, "")
        typer.echo(f"{outcomes['same']} of {total} episodes replay to the same bits.")
        if outcomes["same"] != total:
            raise typer.Exit(1)
    if mcap is not None:
        ros.write_mcap(folder, mcap, episodes, total)
    if out is not None:
        given: dict[str, Any] = {
            "cameras": _cameras(cameras, old.cameras),
            "size": options.frame_size(size),
            "depth": depth,
            "lidar": lidar,
            "shadows": shadows,
            "brightness": brightness,
            "relight": relight,
            "effects": options.camera_effects(effects),
            "actions": actions and actions.value,
            "environment_names": () if no_state else None,
        }
        changes = {name: value for name, value in given.items() if value is not None}
        spec = dataclasses.replace(old, **changes)
        run = replay.redraw(
            folder,
            out,
            spec,
            labels=labels,
            layout=layout and layout.value,
            workers=options.worker_count(workers, scheduler),
            scheduler=scheduler,
        )
        _follow(run, total, out)


def inspect(
    folder: Path,
    sheet: Annotated[
        Path | None, typer.Option(help="The contact sheet; by default FOLDER's name plus .png.")
    ] = None,
) -> None:
    """Check every file of a dataset, summarise it and draw a contact sheet."""
    from robot_sim.datasets.inspection import inspect

    layout = Layout(folder)
    layout.read_settings()
    with progress(layout.read_info()["total_episodes"], 0, "episodes") as show:
        report = inspect(folder, lambda done: show(done, ""))
    typer.echo("\n".join([*report.lines(), *report.problems]))
    if report.sheet is not None:
        sheet = sheet or Path(f"{layout.root.resolve().name}-sheet.png")
        try:
            sheet.write_bytes(png_bytes(report.sheet))
        except OSError as error:
            raise InvalidValueError(
                f"Cannot write {sheet}: {error.strerror}. Use --sheet."
            ) from None
        typer.echo(f"Contact sheet: {sheet}")
    typer.echo(f"Problems: {len(report.problems) or 'none'}.")
    raise typer.Exit(1 if report.problems else 0)


def upgrade(folder: Path, workers: Workers = None, scheduler: options.Scheduler = None) -> None:
    """Bring a dataset of an earlier robot_sim up to date, in place. The same command resumes."""
    from robot_sim.datasets.upgrade import upgrade

    layout, count = Layout(folder), options.worker_count(workers, scheduler)
    if layout.needs_upgrade():
        with progress(layout.read_info()["total_episodes"], 0, "episodes") as show:
            upgraded = upgrade(
                folder, lambda done: show(done, ""), workers=count, scheduler=scheduler
            )
    else:
        upgraded = upgrade(folder)  # which packs what an interrupted run has left loose
    if upgraded is None:
        typer.echo(f"{folder} is up to date.")
        return
    roll = ", and wrist_roll has the real robot's sign" if upgraded.mirrored else ""
    typer.echo(f"Upgraded {upgraded.episodes} episodes. They are packed{roll}.")
    if upgraded.out_of_range:
        typer.echo(
            f"Warning: {upgraded.out_of_range} of them roll the wrist farther than Stretch 4 can "
            "in that direction, so the robot would clamp their actions. Collect them again if a "
            "policy is to repeat them."
        )


def _cameras(cameras: list[str] | None, default: tuple[str, ...] | None) -> tuple[str, ...] | None:
    names = options.camera_names(cameras, [each.name for each in StretchCameras.rgb_stretch4()])
    return () if names == ["none"] else tuple(names) or default


def _follow(run: "Generator[Progress, None, None]", total: int, out: Path) -> "Progress":
    began = time.monotonic()
    with contextlib.closing(run):
        first = last = next(run)
        if first.episodes:
            typer.echo(f"{out} has {first.episodes} episodes already.")
        try:
            with progress(total, first.episodes, "episodes") as show:
                for last in run:
                    show(last.episodes, f"{last.failures} failed" if last.failures else "")
                    if last.episodes == first.episodes and last.failures % 10 == 0:
                        say(f"{last.failures} attempts have failed, and none has succeeded yet.")
        except KeyboardInterrupt:
            typer.echo("Interrupted. Finished episodes are intact; the same command resumes.")
            raise
    seconds, new = time.monotonic() - began, last.frames - first.frames
    typer.echo(
        f"{out} has {last.episodes} episodes and {last.frames} frames. "
        f"This run made {new} frames in {seconds:.0f} s, {new / seconds:.0f} a second."
    )
    return last

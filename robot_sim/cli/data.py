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
from robot_sim.cli.options import flag, option
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import InvalidValueError
from robot_sim.jobs.progress import progress, say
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


_LABELS_HELP = "Add segmentation masks, bounding boxes, object and camera poses, and intrinsics."
_LAYOUT_HELP = (
    "The layout: 'default', or 'stretch4' to match the features, units and codec of Hello Robot's "
    "own datasets."
)
_ACTIONS_HELP = (
    "What to store as the action: 'command' is the command that was given, and 'measured' is the "
    "state three frames later."
)
_DEPTH_HELP = "Add the robot's depth cameras, or if it has none, the depth seen by --cameras."
_LIDAR_HELP = "Add Stretch's 2D lidar."
_SHADOWS_HELP = "Whether to render shadows, which takes longer."
Cameras = Annotated[
    list[str] | None,
    option(
        "The cameras to record, separated by commas, as in head_left,gripper. NAME_depth is a "
        "camera's depth image, and 'none' records no images.",
        "NAMES",
    ),
]
Dataset = Annotated[Path, typer.Argument(help="The dataset's folder.")]


def collect(
    episodes: Annotated[int, option("How many episodes the dataset should have.", "N", min=1)],
    out: Annotated[Path, option("The dataset's folder.", "DIR")],
    task: Annotated[str | None, option(f"The task: {options.TASKS}.", "NAME")] = None,
    source: Annotated[
        Path | None,
        option(
            "Generate the episodes from the demonstrations in this dataset, instead of running "
            "the task's expert.",
            "DIR",
            "--from",
        ),
    ] = None,
    seed: Annotated[int, option("The same seed gives the same episodes.", "N")] = 0,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    cameras: Cameras = None,
    size: options.Size = None,
    fps: Annotated[int, option("Frames per simulated second.", "N")] = 30,
    depth: Annotated[bool, flag("--depth", _DEPTH_HELP)] = False,
    lidar: Annotated[bool, flag("--lidar", _LIDAR_HELP)] = False,
    shadows: Annotated[bool, option(_SHADOWS_HELP)] = True,
    actions: Annotated[Actions, option(_ACTIONS_HELP, "KIND")] = Actions.command,
    policy: Annotated[
        str | None,
        option("A function from observation to action, to replace the expert.", "MODULE:FN"),
    ] = None,
    keep_failures: Annotated[
        bool, flag("--keep-failures", "Store failed episodes too, instead of leaving them out.")
    ] = False,
    tool: options.Tool = None,
    robot: Annotated[
        str | None,
        option(f"The robot, if not the task's own: {options.ROBOT_SOURCES}.", "SOURCE"),
    ] = None,
    state: Annotated[
        bool | None,
        option(
            "Store the task's state, such as the objects' positions. By default it is stored "
            "only if there are no cameras."
        ),
    ] = None,
    action_noise: Annotated[
        float,
        option(
            "Add noise to the actions that the robot executes, but store them without it. The "
            "recommended amount is 1.",
            "X",
            min=0,
        ),
    ] = 0,
    labels: Annotated[bool, flag("--labels", _LABELS_HELP)] = False,
    layout: Annotated[Layouts, option(_LAYOUT_HELP, "NAME")] = Layouts.default,
    effects: options.Effects = None,
) -> None:
    """Collect demonstrations of a task into a LeRobot dataset.

    To resume an interrupted run, or to add episodes, run the same command again.
    """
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
    folder: Dataset,
    verify: Annotated[
        bool, flag("--verify", "Simulate each episode again, and check that it is bit-identical.")
    ] = False,
    out: Annotated[
        Path | None, option("Render the episodes into a new dataset in this folder.", "DIR")
    ] = None,
    cameras: Cameras = None,
    size: options.Size = None,
    depth: Annotated[bool | None, option(_DEPTH_HELP)] = None,
    lidar: Annotated[bool | None, option(_LIDAR_HELP)] = None,
    shadows: Annotated[bool | None, option(_SHADOWS_HELP)] = None,
    brightness: Annotated[float | None, option("Multiply all lights by this factor.", "X")] = None,
    relight: Annotated[
        int | None, option("Give each episode's lights a random direction and colour.", "SEED")
    ] = None,
    actions: Annotated[Actions | None, option(_ACTIONS_HELP, "KIND")] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    no_state: Annotated[bool, flag("--no-state", "Leave out the task's state.")] = False,
    labels: Annotated[bool | None, option(_LABELS_HELP)] = None,
    layout: Annotated[Layouts | None, option(_LAYOUT_HELP, "NAME")] = None,
    effects: options.Effects = None,
    mcap: Annotated[Path | None, option("Write the episodes as a ROS 2 bag.", "FILE")] = None,
    episodes: Annotated[
        str | None, option("The episodes for --mcap, as in 0,5-9. The default is all.", "LIST")
    ] = None,
) -> None:
    """Verify a dataset, render it again with other settings, or export it as a ROS 2 bag.

    With --out, each setting that you do not give stays as it is in FOLDER.
    """
    from robot_sim.datasets import replay

    if not verify and out is None and mcap is None:
        raise InvalidValueError("Say what to do: --verify, --out NEW, --mcap FILE, or several.")
    if episodes is not None and mcap is None:
        raise InvalidValueError("--episodes applies only to a bag. Give --mcap FILE too.")
    images = (cameras, size, depth, shadows, brightness, relight, effects)
    columns = (lidar, actions, no_state or None, labels, layout)
    if out is None and any(each is not None for each in (*images, *columns)):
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
    folder: Dataset,
    sheet: Annotated[
        Path | None,
        option(
            "Where to write the contact sheet, a PNG or JPEG of sample frames. The default is "
            "FOLDER-sheet.png in the current folder.",
            "FILE",
        ),
    ] = None,
) -> None:
    """Check every file of a dataset, print a summary, and save a picture of sample frames."""
    from PIL import Image

    from robot_sim.datasets.inspection import inspect

    layout = Layout(folder)
    layout.read_settings()
    with progress(layout.read_info()["total_episodes"], 0, "episodes") as show:
        report = inspect(folder, lambda done: show(done, ""))
    typer.echo("\n".join([*report.lines(), *report.problems]))
    if report.sheet is not None:
        sheet = sheet or Path(f"{layout.root.resolve().name}-sheet.png")
        is_jpeg = sheet.suffix.lower() in (".jpg", ".jpeg")
        try:
            Image.fromarray(report.sheet).save(sheet, "JPEG" if is_jpeg else "PNG")
        except OSError as error:
            raise InvalidValueError(
                f"Cannot write {sheet}: {error.strerror}. Use --sheet."
            ) from None
        typer.echo(f"Contact sheet: {sheet}")
    typer.echo(f"Problems: {len(report.problems) or 'none'}.")
    raise typer.Exit(1 if report.problems else 0)


def upgrade(
    folder: Dataset, workers: options.Workers = None, scheduler: options.Scheduler = None
) -> None:
    """Convert a dataset from an earlier version of robot_sim to the current format, in place.

    To resume an interrupted upgrade, run the same command again.
    """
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
        f"This run made {new} frames in {seconds:.0f} s, or {new / seconds:.0f} frames a second."
    )
    return last

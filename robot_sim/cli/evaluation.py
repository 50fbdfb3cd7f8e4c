"""The command that measures a policy: eval."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from robot_sim.cli import data, options
from robot_sim.cli.options import option
from robot_sim.core.paths import write_atomically
from robot_sim.errors import InvalidValueError
from robot_sim.jobs.progress import progress, say


def evaluate(
    task: Annotated[str, option(f"The task: {options.TASKS}.", "NAME")],
    policy: Annotated[
        str,
        option(
            "The policy: 'expert', module:function, or the folder of a LeRobot checkpoint.",
            "SOURCE",
        ),
    ],
    episodes: Annotated[int, option("How many episodes to run.", "N", min=1)] = 100,
    json_file: Annotated[
        Path | None,
        option("Write the result, with each episode's outcome, to this file.", "FILE", "--json"),
    ] = None,
    videos: Annotated[
        Path | None, option("Write a video of each episode into this folder.", "DIR")
    ] = None,
    dataset: Annotated[
        Path | None,
        option("The policy's training data, which sets the robot, cameras and frame rate.", "DIR"),
    ] = None,
    weights: Annotated[
        Path | None,
        option(
            "Treat the function of --policy as a loader, which is given this path and returns "
            "the policy.",
            "PATH",
        ),
    ] = None,
    action_steps: Annotated[
        int | None,
        option(
            "If the policy predicts a chunk of actions, execute only this many before it is "
            "called again.",
            "N",
            min=1,
        ),
    ] = None,
    seed: Annotated[
        int, option("The number of the first evaluation episode to run.", "N", min=0)
    ] = 0,
    robot: Annotated[
        str | None,
        option(
            f"The robot, if not the dataset's or the task's own: {options.ROBOT_SOURCES}.", "SOURCE"
        ),
    ] = None,
    tool: options.Tool = None,
    cameras: Annotated[
        list[str] | None,
        option(
            "Without a dataset, the cameras that the policy sees, separated by commas.", "NAMES"
        ),
    ] = None,
    size: options.Size = None,
    fps: Annotated[
        int | None,
        option("Frames per simulated second. The default is the dataset's, or else 30.", "N"),
    ] = None,
    layout: Annotated[
        data.Layouts | None,
        option("The --layout that the policy was trained on. The default is the dataset's."),
    ] = None,
    workers: options.Workers = None,
    scheduler: options.Scheduler = None,
    effects: options.Effects = None,
) -> None:
    """Measure how often a policy succeeds at a task, in episodes that `collect` never uses."""
    from robot_sim.evaluation.conditions import conditions_for
    from robot_sim.evaluation.episodes import Evaluation, Outcome, evaluate, evaluation_seeds
    from robot_sim.evaluation.policies import PolicySource
    from robot_sim.evaluation.report import report_of, summary_of

    seeds, source = (
        evaluation_seeds(seed, episodes),
        PolicySource.named(policy, weights, action_steps),
    )
    names = tuple(name for name in options.camera_names(cameras, ["all"]) if name != "none")
    conditions = conditions_for(
        checkpoint=source.checkpoint,
        dataset=dataset,
        robot=robot,
        tool=tool,
        fps=fps,
        layout=layout and layout.value,
        cameras=names if cameras else None,
        size=options.frame_size(size),
        effects=options.camera_effects(effects),
    )
    if json_file is not None and json_file.is_dir():
        raise InvalidValueError(f"--json names a file, but {json_file} is a folder.")
    for folder in (json_file and json_file.parent, videos):
        if folder is not None:
            _require_writable(folder)

    evaluation = Evaluation(task, source, conditions, videos is not None)
    count = options.worker_count(workers, scheduler)
    run = evaluate(evaluation, seeds, workers=count, scheduler=scheduler)
    outcomes: list[Outcome] = []
    with contextlib.closing(run), progress(episodes, 0, "episodes") as show:
        for outcome, video in run:
            if outcome.error and not any(each.error for each in outcomes):
                say(f"The episode of seed {outcome.seed} failed:\n{outcome.error.rstrip()}")
            if videos is not None and video is not None:
                verdict, other = ("success", "failure")[:: 1 if outcome.success else -1]
                with _writing(videos):
                    (videos / f"{outcome.seed}-{other}.mp4").unlink(missing_ok=True)
                    write_atomically(videos / f"{outcome.seed}-{verdict}.mp4", video)
            outcomes.append(outcome)
            show(len(outcomes), f"{sum(each.success for each in outcomes)} succeeded")
    report = report_of(evaluation, outcomes)
    typer.echo(summary_of(report))
    if json_file is not None:
        with _writing(json_file):
            write_atomically(json_file, json.dumps(report, indent=2).encode() + b"\n")


def _require_writable(folder: Path) -> None:
    """Find out now, and not after the last episode."""
    with _writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InvalidValueError(f"Cannot write in {folder}. Choose another folder.")


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from None

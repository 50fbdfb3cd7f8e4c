"""The command that measures a policy: eval."""

import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from robot_sim.cli import data, options
from robot_sim.core.paths import write_atomically
from robot_sim.errors import InvalidValueError
from robot_sim.jobs.progress import progress, say


def evaluate(
    task: Annotated[str, typer.Option(help=options.TASK_HELP)],
    policy: Annotated[
        str, typer.Option(help="'expert', module:function, or a LeRobot checkpoint's folder.")
    ],
    episodes: Annotated[int, typer.Option(min=1, help="How many to play.")] = 100,
    json_file: Annotated[
        Path | None, typer.Option("--json", help="Write the result, with every episode, here.")
    ] = None,
    videos: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a video of each episode here.")
    ] = None,
    dataset: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Take the robot, cameras and fps from this dataset."),
    ] = None,
    weights: Annotated[
        Path | None, typer.Option(help="Call the function with this path to get the policy.")
    ] = None,
    action_steps: Annotated[
        int | None, typer.Option(min=1, help="How many actions of each chunk to take.")
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, help="Where to start among the seeds that no collection uses.")
    ] = 0,
    robot: Annotated[
        str | None, typer.Option(help="As for collect. By default the dataset's, or the task's.")
    ] = None,
    tool: options.Tool = None,
    cameras: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Those that a policy without a dataset sees."),
    ] = None,
    size: options.Size = None,
    fps: Annotated[int | None, typer.Option(help="By default the dataset's, or 30.")] = None,
    layout: Annotated[
        data.Layouts | None, typer.Option(help="As for collect. By default the dataset's.")
    ] = None,
    workers: data.Workers = None,
    scheduler: options.Scheduler = None,
    effects: options.Effects = None,
) -> None:
    """Measure how often a policy succeeds at a task, on seeds that no collection uses."""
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

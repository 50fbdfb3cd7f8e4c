"""The commands for studies: trials run, report and watch."""

import ast
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_sim.cli.options import Scheduler, flag, option, worker_count
from robot_sim.errors import InvalidValueError

app = typer.Typer(
    help="Run Monte Carlo studies and optimisations, and report on them.", no_args_is_help=True
)


class Sampling(StrEnum):
    random = "random"
    latin_hypercube = "latin_hypercube"
    sobol = "sobol"


class Direction(StrEnum):
    minimize = "minimize"
    maximize = "maximize"


class Sampler(StrEnum):
    tpe = "tpe"
    random = "random"


_FUNCTION = "MODULE.FN"
_STUDY_HELP = "A Python file with a function `generate`, and usually a function `runtime`."


def _arguments_for(function: str) -> Any:
    return option(f"A positional argument for `{function}`. Repeat it for several.", "VALUE")


def _keywords_for(function: str) -> Any:
    return option(f"A keyword argument for `{function}`. Repeat it for several.", "NAME=VALUE")


Overrides = Annotated[
    Path | None, option("A JSON file of fixed values that replace random parameters.", "FILE")
]


@app.command()
def run(
    study: Annotated[Path | None, typer.Argument(help=_STUDY_HELP)] = None,
    generator: Annotated[
        str | None, option("Instead of STUDY, the function that builds a trial's model.", _FUNCTION)
    ] = None,
    runtime: Annotated[
        str | None, option("With --generator, the function that simulates a trial.", _FUNCTION)
    ] = None,
    workdir: Annotated[Path, option("The folder for the job's results.", "DIR")] = Path(
        "mojo-models"
    ),
    n_trial: Annotated[
        int,
        option(
            "The number of trials, including the nominal trial 0. With --optimize, the number "
            "of designs.",
            "N",
            min=1,
        ),
    ] = 2,
    n_proc: Annotated[
        int | None,
        option(
            "The number of worker processes. The default is one per core. With 0, trials run in "
            "this process, where a debugger works.",
            "N",
            min=0,
        ),
    ] = None,
    scheduler: Scheduler = None,
    seed: Annotated[
        int | None,
        option("The random seed. By default a job keeps its seed, or gets a new one.", "N", min=0),
    ] = None,
    sampling: Annotated[
        Sampling,
        option("How to sample the parameters: random, latin_hypercube or sobol.", "METHOD"),
    ] = Sampling.random,
    overrides: Overrides = None,
    trial_num: Annotated[
        list[int] | None, option("Run only this trial. Repeat it for several.", "N")
    ] = None,
    retries: Annotated[int, option("How often to try a failed trial again.", "N", min=0)] = 0,
    time_limit: Annotated[
        float | None, option("Fail a trial that takes longer, in wall-clock time.", "SECONDS")
    ] = None,
    resume: Annotated[
        bool | None, option("Skip the trials that have already succeeded. This is the default.")
    ] = None,
    clean_workdir: Annotated[
        bool, flag("--clean-workdir", "First delete the job that is in the folder.")
    ] = False,
    gen_arg: Annotated[list[str] | None, _arguments_for("generate")] = None,
    gen_kwarg: Annotated[list[str] | None, _keywords_for("generate")] = None,
    run_arg: Annotated[list[str] | None, _arguments_for("runtime")] = None,
    run_kwarg: Annotated[list[str] | None, _keywords_for("runtime")] = None,
    min_share: Annotated[
        float | None, option("The fraction of trials that must meet each requirement.", "0..1")
    ] = None,
    optimize: Annotated[
        Direction | None,
        option(
            "Search for the design variables that 'minimize' or 'maximize' the objective.", "GOAL"
        ),
    ] = None,
    objective: Annotated[
        str | None,
        option("The function that scores a trial, if not the study's `objective`.", _FUNCTION),
    ] = None,
    evals_per_trial: Annotated[
        int | None,
        option("How many trials to average for each design. The default is 1.", "N", min=1),
    ] = None,
    batch_size: Annotated[
        int | None, option("How many designs to propose at a time. The default is 4.", "N", min=1)
    ] = None,
    sampler: Annotated[
        Sampler | None, option("How designs are proposed. The default is Optuna's TPE.")
    ] = None,
) -> None:
    """Run a study's trials. To resume an interrupted job, run the same command again.

    The exit status is 1 if a trial failed, or else 3 if a requirement misses --min-share.
    """
    from robot_sim.trials import MojoRunner, MonteCarloConfig, OptimizerConfig
    from robot_sim.trials.source import load_function

    if min_share is not None and not 0 <= min_share <= 1:
        raise InvalidValueError(f"--min-share must be from 0 to 1, as in 0.95; got {min_share:g}.")
    if resume and clean_workdir:
        raise InvalidValueError("Give --resume or --clean-workdir, not both.")
    given = {"evals_per_trial": evals_per_trial, "batch_size": batch_size, "sampler": sampler}
    search: dict[str, Any] = {
        name: getattr(each, "value", each) for name, each in given.items() if each
    }
    if optimize is not None:
        search["direction"] = optimize.value
        objective = objective or (f"{study}:objective" if study and not generator else None)
    elif search:
        raise InvalidValueError(f"--{min(search).replace('_', '-')} needs --optimize.")
    config = (OptimizerConfig if search else MonteCarloConfig)(
        n_trial=n_trial,
        n_proc=0 if n_proc == 0 else worker_count(n_proc, scheduler),
        resume=resume is not False,
        sampling=sampling.value,
        retries=retries,
        time_limit=time_limit,
        scheduler=scheduler,
        **search,
    )
    runner = MojoRunner(
        *_functions(study, generator, runtime),
        seed,
        workdir,
        config,
        objective=load_function(objective, "objective") if objective else None,
        gen_args=[_value(each) for each in gen_arg or ()],
        gen_kwargs=_keywords(gen_kwarg, "--gen-kwarg"),
        run_args=[_value(each) for each in run_arg or ()],
        run_kwargs=_keywords(run_kwarg, "--run-kwarg"),
    )
    try:
        has_failures = runner.run(overrides, clean_workdir, trial_num or None)
    except KeyboardInterrupt:
        typer.echo("Interrupted. Finished trials are intact, and a new run resumes.", err=True)
        raise
    raise typer.Exit(1 if has_failures else 0 if _meets(workdir, min_share) else 3)


@app.command()
def report(
    workdir: Annotated[Path, typer.Argument(help="The job's folder.")],
    out: Annotated[
        Path | None, option("Where to write the page. The default is WORKDIR/report.html.", "FILE")
    ] = None,
    signal: Annotated[
        list[str] | None,
        option(
            "Plot only the matching signals, as in 'Bodies/*'. Repeat it for several.", "PATTERN"
        ),
    ] = None,
) -> None:
    """Write an HTML report of a job's results, signals and most influential parameters."""
    from robot_sim.trials import write_report

    typer.echo(write_report(workdir, out, signals=signal or None))


@app.command()
def watch(
    study: Annotated[Path, typer.Argument(help="A Python file with a function `generate`.")],
    trial_num: Annotated[int, option("The trial to show. 0 is the nominal one.", "N", min=0)] = 0,
    seed: Annotated[int, option("The random seed.", "N", min=0)] = 0,
    overrides: Overrides = None,
    gen_arg: Annotated[list[str] | None, _arguments_for("generate")] = None,
    gen_kwarg: Annotated[list[str] | None, _keywords_for("generate")] = None,
) -> None:
    """Show a study's model in a window, and build it again whenever the file is saved."""
    from robot_sim.trials.rebuild import Recipe
    from robot_sim.trials.source import checked_file
    from robot_sim.trials.watch import watch

    args, kwargs = [_value(each) for each in gen_arg or ()], _keywords(gen_kwarg, "--gen-kwarg")
    watch(Recipe(checked_file(study), seed, trial_num, overrides, args, kwargs))


def _meets(workdir: Path, min_share: float | None) -> bool:
    from robot_sim.trials import load_job

    if min_share is None:
        return True
    if not (shares := load_job(workdir).shares):
        raise InvalidValueError(
            "--min-share is given, but no trial has a requirement. Call manager.require in runtime."
        )
    short = [name for name, each in shares.items() if each.share < min_share]
    for name in short:
        typer.echo(f"{name!r} falls short of --min-share {min_share:g}.", err=True)
    return not short


def _functions(
    study: Path | None, generator: str | None, runtime: str | None
) -> tuple[Callable[..., Any], Callable[..., Any] | None]:
    from robot_sim.trials.source import load_file, load_function

    if generator is not None and study in (None, Path("monte-carlo")):  # as MuJoCo Mojo spells it
        simulate = load_function(runtime, "runtime") if runtime else None
        return load_function(generator, "generator"), simulate
    if study is None or generator is not None or runtime is not None:
        raise InvalidValueError("Give a study's file, or else --generator and perhaps --runtime.")
    found = getattr(load_file(study), "runtime", None)
    if found is None:
        typer.echo(f"{study} has no function `runtime`, so models are only written.", err=True)
    return load_function(f"{study}:generate", "generator"), found


def _value(text: str) -> Any:
    """Read a Python literal, true or false. Anything else is text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError, TypeError):
        return text


def _keywords(pairs: list[str] | None, option: str) -> dict[str, Any]:
    keywords = {}
    for pair in pairs or ():
        name, equals, text = pair.partition("=")
        if not (equals and name.strip()):
            raise InvalidValueError(f"{option} takes NAME=VALUE, such as mass=2.5; got {pair!r}.")
        keywords[name.strip()] = _value(text)
    return keywords

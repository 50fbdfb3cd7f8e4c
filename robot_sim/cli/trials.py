"""The commands for studies: trials run, report and watch."""

import ast
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_sim.cli.options import Scheduler, worker_count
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


def _option(help: str, metavar: str | None = None, **settings: Any) -> Any:
    return typer.Option(help=help, metavar=metavar, **settings)


_FUNCTION = "MODULE.FN"
_STUDY_HELP = "A Python file with a function `generate`, and usually `runtime`."


@app.command()
def run(
    study: Annotated[Path | None, typer.Argument(help=_STUDY_HELP)] = None,
    generator: Annotated[str | None, _option("Builds a trial's model.", _FUNCTION)] = None,
    runtime: Annotated[str | None, _option("Simulates it.", _FUNCTION)] = None,
    workdir: Annotated[Path, _option("The job's folder.")] = Path("mojo-models"),
    n_trial: Annotated[int, _option("Trials, the nominal one included; or designs.", min=1)] = 2,
    n_proc: Annotated[
        int | None, _option("Workers; by default one a core. 0 suits a debugger.", min=0)
    ] = None,
    scheduler: Scheduler = None,
    seed: Annotated[int | None, _option("By default the folder's, or a new one.", min=0)] = None,
    sampling: Annotated[Sampling, _option("How trials spread their draws.")] = Sampling.random,
    overrides: Annotated[Path | None, _option("A JSON file of values in place of draws.")] = None,
    trial_num: Annotated[list[int] | None, _option("Only this trial. Repeatable.")] = None,
    retries: Annotated[int, _option("Further tries of a trial that fails.", min=0)] = 0,
    time_limit: Annotated[float | None, _option("For each trial.", "SECONDS")] = None,
    resume: Annotated[bool | None, _option("Keep trials that succeeded (default).")] = None,
    clean_workdir: Annotated[
        bool, typer.Option("--clean-workdir", help="First delete the job in the folder.")
    ] = False,
    gen_arg: Annotated[list[str] | None, _option("For the generator.", "VALUE")] = None,
    gen_kwarg: Annotated[list[str] | None, _option("For the generator.", "NAME=VALUE")] = None,
    run_arg: Annotated[list[str] | None, _option("For the runtime.", "VALUE")] = None,
    run_kwarg: Annotated[list[str] | None, _option("For the runtime.", "NAME=VALUE")] = None,
    min_share: Annotated[
        float | None, _option("The share of trials that must meet each requirement.", "0..1")
    ] = None,
    optimize: Annotated[Direction | None, _option("Search the design variables.")] = None,
    objective: Annotated[
        str | None, _option("Scores a trial; by default the study's `objective`.", _FUNCTION)
    ] = None,
    evals_per_trial: Annotated[int | None, _option("Trials of each design (1).", min=1)] = None,
    batch_size: Annotated[int | None, _option("Designs proposed together (4).", min=1)] = None,
    sampler: Annotated[Sampler | None, _option("How designs are proposed (tpe).")] = None,
) -> None:
    """Run a study's trials. The same command resumes.

    The exit status is 1 if a trial failed, and else 3 if a requirement is below --min-share.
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
    workdir: Path,
    out: Annotated[Path | None, _option("The page; by default report.html in WORKDIR.")] = None,
    signal: Annotated[
        list[str] | None, _option("Plot only these, such as 'Bodies/*'. Repeatable.", "PATTERN")
    ] = None,
) -> None:
    """Write one HTML page with a job's outcomes, its signals and what drives its results."""
    from robot_sim.trials import write_report

    typer.echo(write_report(workdir, out, signals=signal or None))


@app.command()
def watch(
    study: Annotated[Path, typer.Argument(help="A Python file with a function `generate`.")],
    trial_num: Annotated[int, _option("The trial to show; 0 is the nominal one.", min=0)] = 0,
    seed: Annotated[int, _option("For its draws.", min=0)] = 0,
    overrides: Annotated[Path | None, _option("A JSON file of values in place of draws.")] = None,
    gen_arg: Annotated[list[str] | None, _option("For the generator.", "VALUE")] = None,
    gen_kwarg: Annotated[list[str] | None, _option("For the generator.", "NAME=VALUE")] = None,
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

"""The commands for Monte Carlo jobs: trials run and trials report."""

import ast
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from robot_sim.cli.options import Scheduler, worker_count
from robot_sim.errors import InvalidValueError

app = typer.Typer(help="Run Monte Carlo studies, and report on them.", no_args_is_help=True)


class Sampling(StrEnum):
    random = "random"
    latin_hypercube = "latin_hypercube"
    sobol = "sobol"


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
    n_trial: Annotated[int, _option("Trials, the nominal one included.", min=1)] = 2,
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
) -> None:
    """Run a study's trials. The same command resumes.

    The exit status is 1 if a trial failed, and else 3 if a requirement is below --min-share.
    """
    from robot_sim.trials import MojoRunner, MonteCarloConfig

    if min_share is not None and not 0 <= min_share <= 1:
        raise InvalidValueError(f"--min-share must be from 0 to 1, as in 0.95; got {min_share:g}.")
    if resume and clean_workdir:
        raise InvalidValueError("Give --resume or --clean-workdir, not both.")
    config = MonteCarloConfig(
        n_trial=n_trial,
        n_proc=0 if n_proc == 0 else worker_count(n_proc, scheduler),
        resume=resume is not False,
        sampling=sampling.value,
        retries=retries,
        time_limit=time_limit,
        scheduler=scheduler,
    )
    runner = MojoRunner(
        *_functions(study, generator, runtime),
        seed,
        workdir,
        config,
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
    if generator is not None and study in (None, Path("monte-carlo")):  # as MuJoCo Mojo spells it
        return _load(generator, "generator"), _load(runtime, "runtime") if runtime else None
    if study is None or generator is not None or runtime is not None:
        raise InvalidValueError("Give a study's file, or else --generator and perhaps --runtime.")
    generate = _load(f"{study}:generate", "generator")
    found = getattr(sys.modules[study.stem], "runtime", None)
    if found is None:
        typer.echo(f"{study} has no function `runtime`, so models are only written.", err=True)
    return generate, found


def _load(reference: str, role: str) -> Any:
    """Return the function named module.fn, module:fn or path/to/file.py:fn."""
    from robot_sim.core.objects import load_object
    from robot_sim.trials.study import importing

    module, _, name = reference.rpartition(":" if ":" in reference else ".")
    if ":" in reference and (module.endswith(".py") or "/" in module):
        module = _importable(Path(module).expanduser().absolute())
    with importing():
        return load_object(f"{module}:{name}" if module else reference, role)


def _importable(file: Path) -> str:
    """Put a file's folder on the path, as running it would, and return its module's name."""
    if not file.is_file() or file.suffix != ".py":
        raise InvalidValueError(f"There is no Python file {file}.")
    taken = getattr(sys.modules.get(file.stem), "__file__", None)
    is_taken = file.stem in sys.stdlib_module_names or (taken and not file.samefile(taken))
    if is_taken or not file.stem.isidentifier():
        raise InvalidValueError(
            f"Python cannot import {file} as {file.stem!r}. Give it a name such as my_study.py."
        )
    sys.path.insert(0, str(file.parent))
    return file.stem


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

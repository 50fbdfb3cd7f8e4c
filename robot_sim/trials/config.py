"""How many trials a job has, and how they are run."""

from dataclasses import dataclass
from typing import Literal, get_args

from robot_sim.core import checks
from robot_sim.distributions.sampling import METHODS, Method
from robot_sim.errors import InvalidTypeError, InvalidValueError

MAX_TRIALS = 2_000_000
Direction = Literal["minimize", "maximize"]
Sampler = Literal["tpe", "random"]


@dataclass(frozen=True, kw_only=True)
class MonteCarloConfig:
    """The size of a job, and where and how long its trials run."""

    n_trial: int = 2
    """The number of trials. They are numbered from 0, and trial 0 is the nominal one."""
    n_proc: int = 1
    """The number of worker processes. With 0, trials run in this process, as a debugger needs."""
    resume: bool = True
    """Whether to skip the trials that have already succeeded."""
    sampling: Method = "random"
    """One of "random", "latin_hypercube" and "sobol". The last two spread the trials evenly."""
    retries: int = 0
    """How often a failed trial is tried again in the same run, with the same draws."""
    time_limit: float | None = None
    """The most wall-clock seconds that each try of a trial may take."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then take the place of `n_proc`."""
    progress: bool = True
    """Show progress and failures on stderr."""

    def __post_init__(self) -> None:
        for name, least in (("n_trial", 1), ("n_proc", 0), ("retries", 0)):
            object.__setattr__(self, name, checks.whole(getattr(self, name), name, least))
        check_size(self.n_trial)
        for name in ("resume", "progress"):
            checks.one_of(getattr(self, name), name, (True, False))
        checks.one_of(self.sampling, "sampling", METHODS)
        if self.time_limit is not None:
            object.__setattr__(self, "time_limit", checks.positive(self.time_limit, "time_limit"))
            if not self.n_proc:
                raise InvalidValueError("A time limit needs a worker to stop. Set n_proc to 1.")
        if self.scheduler is not None:
            if not isinstance(self.scheduler, str):
                raise InvalidTypeError(f"scheduler must be an address, got {self.scheduler!r}.")
            if self.n_proc != 1:
                raise InvalidValueError(
                    "Give n_proc or a scheduler, not both: a cluster has its own workers."
                )


@dataclass(frozen=True, kw_only=True)
class OptimizerConfig(MonteCarloConfig):
    """A job that searches the design variables for the best value of the objective."""

    n_trial: int = 100
    """How many designs are tried. The first has each variable's `stored_value`."""
    direction: Direction = "minimize"
    sampler: Sampler = "tpe"
    """Either "tpe", which is Optuna's tree-structured Parzen estimator, or "random"."""
    evals_per_trial: int = 1
    """The number of trials whose objectives are averaged. Every design gets the same draws."""
    batch_size: int = 4
    """How many designs are proposed together, and so can run at once."""
    storage: str | None = None
    """The URL of an Optuna database that gets a copy of the finished study."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("evals_per_trial", "batch_size"):
            object.__setattr__(self, name, checks.whole(getattr(self, name), name, 1))
        checks.one_of(self.direction, "direction", get_args(Direction))
        checks.one_of(self.sampler, "sampler", get_args(Sampler))
        check_size(self.n_trial * self.evals_per_trial)


def check_size(trials: int) -> None:
    if trials > MAX_TRIALS:
        raise InvalidValueError(
            f"A job holds at most {MAX_TRIALS:,} trials, since each is a folder of files; got "
            f"{trials:,}. Check the number, or run several jobs with different seeds."
        )

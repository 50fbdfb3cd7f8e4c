"""Whether a run continues the job in its folder, or is another job."""

import functools
import json
import os
import platform
import reprlib
import secrets
from importlib import metadata
from typing import Any

from robot_sim.distributions import NamedValue
from robot_sim.distributions.named_value import plain
from robot_sim.errors import InvalidValueError
from robot_sim.trials.config import MonteCarloConfig, OptimizerConfig
from robot_sim.trials.folder import Command, JobFolder, JobRecord, Optimizer
from robot_sim.trials.source import command_words
from robot_sim.trials.study import Study


def new_record(
    study: Study,
    seed: int | None,
    n_trial: int,
    config: MonteCarloConfig,
    overrides: dict[str, NamedValue],
) -> JobRecord:
    """Without a seed, one is drawn, so that every job can be resumed and repeated."""
    words = command_words(study)
    return JobRecord(
        n_trial=n_trial,
        seed=secrets.randbits(32) if seed is None else seed,
        sampling=config.sampling,
        overrides={name: plain(overrides[name].value) for name in sorted(overrides)},
        study=study.describe(),
        versions={"python": platform.python_version()}
        | {name: _version(name) for name in ("robot_sim", "mujoco", "numpy", "scipy")},
        optimizer=Optimizer.model_validate(config) if isinstance(config, OptimizerConfig) else None,
        command=Command(folder=os.getcwd(), words=words) if words else None,
    )


def continued(folder: JobFolder, old: JobRecord, new: JobRecord) -> JobRecord:
    """Return the stored job, grown to the new size, or refuse to mix two jobs."""
    then, now = _essence(old), _essence(new)
    if differences := [
        f"{name} is {_brief(then.get(name))} there and {_brief(now.get(name))} here"
        for name in then | now
        if then.get(name) != now.get(name)
    ]:
        raise InvalidValueError(
            f"{folder.root} holds a different job: {'; '.join(differences)}. Choose another "
            "folder, or delete that job with clean_workdir=True (--clean-workdir)."
        )
    if old.sampling == "latin_hypercube" and old.spread().strata != new.spread().strata:
        raise InvalidValueError(
            f"{folder.root} holds a Latin hypercube of {old.n_trial} trials, which cannot become "
            f"{new.n_trial}. Keep its size, or choose another folder. A Sobol job can grow."
        )
    return old.model_copy(update={"n_trial": max(old.n_trial, new.n_trial), "command": new.command})


def _essence(record: JobRecord) -> dict[str, Any]:
    overrides = {f"the override {name!r}": value for name, value in record.overrides.items()}
    essence = {"seed": record.seed, "sampling": record.sampling, **record.study, **overrides}
    essence |= dict(record.optimizer or {})
    return dict(json.loads(json.dumps(essence)))


def _brief(value: object) -> str:
    short = reprlib.Repr()
    short.maxstring = 120
    return "not set" if value is None else short.repr(value)


@functools.cache
def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "unknown"

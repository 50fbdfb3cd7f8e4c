"""Asking Optuna for designs. This is the only module that imports it."""

import contextlib
import math
import warnings
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from robot_sim.distributions.sampling import stream
from robot_sim.errors import InvalidValueError
from robot_sim.trials.folder import Optimizer

_OWNER = "robot_sim job"


class Proposer:
    """Proposes designs, which depend only on the seed, the batch's number and earlier results.

    It therefore stores nothing. A resumed job rebuilds it from the trials' folders.
    """

    def __init__(self, optimizer: Optimizer, seed: int) -> None:
        self._optimizer, self._seed = optimizer, seed
        self._space: dict[str, BaseDistribution] = {}
        with _quiet():
            self._study = optuna.create_study(direction=optimizer.direction)

    def learn(self, variables: Mapping[str, Mapping[str, Any]]) -> None:
        """Search these variables from now on. Each is given by its fields."""
        for name, fields in variables.items():
            known = self._space.setdefault(name, found := _distribution(fields))
            if known != found:
                raise InvalidValueError(
                    f"The design variable {name!r} was {known} in earlier trials, and is now "
                    f"{found}. Give it the same range in every trial of a job. To search another "
                    "range, choose another folder."
                )

    def propose(self, batch: int, count: int) -> list[dict[str, Any]]:
        """Return `count` designs. Asking for more of the same batch only adds to the list."""
        seed = int(stream(1, self._seed, "designs", batch)[0] * 2**32)
        with _quiet():
            if self._optimizer.sampler == "random":
                self._study.sampler = optuna.samplers.RandomSampler(seed)
            else:  # The constant-liar strategy keeps the designs of one batch apart.
                self._study.sampler = optuna.samplers.TPESampler(
                    seed=seed, multivariate=True, constant_liar=True
                )
            asked = [self._study.ask(dict(sorted(self._space.items()))) for _ in range(count)]
            for each in asked:  # Samplers ignore failed trials, and `tell` adds the real ones.
                self._study.tell(each, state=optuna.trial.TrialState.FAIL)
        return [each.params for each in asked]

    def tell(self, number: int, values: Mapping[str, Any], objective: float | None) -> None:
        """Add a finished design. One without an objective is the worst, so that it is avoided."""
        worst = math.inf if self._optimizer.direction == "minimize" else -math.inf
        params = {name: value for name, value in values.items() if name in self._space}
        for name, value in params.items():
            if isinstance(known := self._space[name], FloatDistribution):
                params[name] = min(value, known.high)  # which Optuna may have rounded down
        self._study.add_trial(
            optuna.trial.create_trial(
                params=params,
                distributions={name: self._space[name] for name in params},
                value=worst if objective is None else objective,
                user_attrs={"design_num": number},
            )
        )

    def export(self, storage: str, name: str) -> None:
        """Copy the finished designs into an Optuna database, in place of an earlier copy."""
        with _quiet():
            if name in study_names(storage):
                if _OWNER not in optuna.load_study(study_name=name, storage=storage).user_attrs:
                    raise InvalidValueError(
                        f"{storage} has a study {name!r} of another program. Choose another."
                    )
                optuna.delete_study(study_name=name, storage=storage)
            copy = optuna.create_study(
                storage=storage, study_name=name, direction=self._optimizer.direction
            )
            copy.set_user_attr(_OWNER, True)
            copy.add_trials(self._study.get_trials(states=[optuna.trial.TrialState.COMPLETE]))


def study_names(storage: str) -> list[str]:
    try:
        return optuna.get_all_study_names(storage)
    except Exception as error:  # Each database's driver has errors of its own.
        raise InvalidValueError(
            f"Cannot open the storage {storage!r}: {str(error).splitlines()[0]}. Give a URL such "
            "as sqlite:///study.db, or leave it out."
        ) from None


def _distribution(fields: Mapping[str, Any]) -> BaseDistribution:
    if "low" not in fields:
        return CategoricalDistribution(fields.get("choices", (False, True)))
    low, high, log = fields["low"], fields["high"], fields.get("log", False)
    if isinstance(low, int):
        return IntDistribution(low, high, log, fields.get("step", 1))
    if (step := fields.get("step")) is not None:
        # Optuna counts steps in decimal, and would drop the last if rounding made it overshoot.
        span, count = Decimal(str(high)) - Decimal(str(low)), round((high - low) / step)
        if span // Decimal(str(step)) < count:
            step = math.nextafter(float(span / count), 0)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # that it rounds `high`
        return FloatDistribution(low, high, log, step)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(
            action="ignore", category=optuna.exceptions.ExperimentalWarning
        ):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)

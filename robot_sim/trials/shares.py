"""The share of a job's trials that met each requirement."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from robot_sim.distributions.draws import NOMINAL_TRIAL
from robot_sim.trials.folder import TrialStatus

_Z = 1.959964  # 95%


@dataclass(frozen=True)
class Share:
    """How many of `count` trials met a requirement."""

    met: int
    count: int

    @property
    def share(self) -> float:
        return self.met / self.count

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval of the share."""
        middle, whole = self.met + _Z**2 / 2, self.count + _Z**2
        reach = _Z * math.sqrt(self.met * (self.count - self.met) / self.count + _Z**2 / 4)
        return max(middle - reach, 0) / whole, min((middle + reach) / whole, 1)

    def __str__(self) -> str:
        low, high = map(percent, self.interval)
        return (
            f"{self.met} of {self.count} trials, {percent(self.share)} "
            f"(95% confidence interval {low} to {high})"
        )


def percent(share: float) -> str:
    """Keep enough digits that one miss in many trials does not read as 100%."""
    nearest_end = min(share, 1 - share)
    digits = max(1, -math.floor(math.log10(nearest_end)) - 2) if nearest_end > 1e-9 else 0
    return f"{share:.{digits}%}"


def verdicts_of(statuses: Iterable[TrialStatus]) -> list[dict[str, bool]]:
    """Return what each trial met. Neither an error nor a stop can raise a share.

    A trial that failed met nothing. One that was cut short missed what it had yet to record.
    """
    statuses = list(statuses)
    stated = [pair for each in statuses for pair in each.requirements.items()]
    none_met = {name: False for name, _ in stated}
    none_recorded = {name: False for name, verdict in stated if verdict.time is None}
    return [
        none_met
        if each.outcome == "failed"
        else (none_recorded if each.cut_short else {})
        | {name: verdict.met for name, verdict in each.requirements.items()}
        for each in statuses
    ]


def warning_of_stops(statuses: Sequence[TrialStatus]) -> str | None:
    """Say so if stops have kept trials from recording what others did, which biases a summary."""
    results = {name for each in statuses for name in each.results}
    verdicts = {k for each in statuses for k, v in each.requirements.items() if v.time is None}
    missing = [
        names
        for each in statuses
        if each.cut_short
        and (names := (results - each.results.keys()) | (verdicts - each.requirements.keys()))
    ]
    if not missing:
        return None
    return (
        f"A requirement stopped {len(missing)} of the trials before they recorded "
        f"{', '.join(map(repr, sorted(set().union(*missing))))}. Their results are left out, and "
        "their missing verdicts count as not met. In runtime, put the loop in a `with manager:` "
        "block and record after it."
    )


def counted(statuses: Iterable[TrialStatus]) -> list[TrialStatus]:
    """Return the finished trials. The nominal one is no sample, and counts only if it is alone."""
    finished = [each for each in statuses if each.outcome != "incomplete"]
    return [each for each in finished if each.trial_num != NOMINAL_TRIAL] or finished


def shares_of(statuses: Iterable[TrialStatus]) -> dict[str, Share]:
    rows = verdicts_of(statuses)
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [row[name] for row in rows if name in row] for name in names}
    return {name: Share(sum(column), len(column)) for name, column in columns.items()}

"""The result of an evaluation, as data for a JSON file and as a printed summary."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from scipy.stats import binomtest

from robot_sim.evaluation.episodes import Evaluation, Outcome

_MAX_REASONS_SHOWN = 10


def report_of(evaluation: Evaluation, outcomes: Iterable[Outcome]) -> dict[str, Any]:
    ordered = sorted(outcomes, key=lambda each: each.seed)
    successes, conditions = sum(each.success for each in ordered), evaluation.conditions
    interval = binomtest(successes, len(ordered)).proportion_ci(method="wilson")
    return {
        "task": evaluation.task,
        "policy": evaluation.policy.name,
        "robot": conditions.robot,
        "fps": conditions.fps,
        "cameras": list(conditions.cameras),
        "effects": conditions.effects and asdict(conditions.effects),
        "episodes": len(ordered),
        "successes": successes,
        "success_rate": successes / len(ordered),
        "interval": [float(interval.low), float(interval.high)],
        "failures": dict(Counter(e.failure for e in ordered if not e.success).most_common()),
        "outcomes": [asdict(each) for each in ordered],
    }


def summary_of(report: dict[str, Any]) -> str:
    low, high = report["interval"]
    lines = [
        f"{report['successes']} of {report['episodes']} episodes succeeded: "
        f"{report['success_rate']:.1%}, with a 95% interval of {low:.1%} to {high:.1%}."
    ]
    reasons = [f"{count:6} failed: {reason}" for reason, count in report["failures"].items()]
    lines += reasons[:_MAX_REASONS_SHOWN]
    if rest := len(reasons[_MAX_REASONS_SHOWN:]):
        lines.append(f"       and {rest} more reasons")
    return "\n".join(lines)

"""The report's section on an optimisation."""

from collections.abc import Iterator, Mapping
from typing import Any

from robot_sim.trials.designs import Design
from robot_sim.trials.folder import Optimizer
from robot_sim.trials.report import charts
from robot_sim.trials.report.drivers import Quantity, quantity
from robot_sim.trials.report.markup import Content, table, tag
from robot_sim.trials.report.outcomes import trial_button
from robot_sim.trials.report.results import figure
from robot_sim.trials.tables import JobFiles

_MAX_RANKED, _MAX_PLOTTED = 5, 24
_SAMPLERS = {"tpe": "TPE", "random": "random search"}


def optimization(files: JobFiles, optimizer: Optimizer) -> Iterator[Content]:
    ranking, repeats = files.ranking, optimizer.evals_per_trial
    scoring = f"the mean of {repeats} trials with the same draws" if repeats > 1 else "one trial"
    yield tag(
        "p",
        f"The aim is to {optimizer.direction} the objective, by {_SAMPLERS[optimizer.sampler]}. "
        f"{len(ranking)} of {files.record.n_trial // repeats} designs have been scored, each by "
        f"{scoring}. Each dot is a design. Click one to see its first trial.",
    )
    if not ranking:
        return
    best = ranking[0]
    start = next((f", against {_score(k)} at the start" for k in ranking if not k.number), "")
    variables = {name: each for design in ranking for name, each in design.variables.items()}
    rows = (
        (
            name,
            charts.brief(best.values.get(name, "not used")),
            each.get("unit"),
            charts.brief(each["stored_value"]),
            "override" if name in files.record.overrides else _range(each),
        )
        for name, each in variables.items()
    )
    ranks = (
        (trial_button(k.trials[0].trial_num, k.number), _score(k)) for k in ranking[:_MAX_RANKED]
    )
    yield tag(
        "section",
        tag("h3", f"The best design is number {best.number}"),
        tag("p", f"Its objective is {_score(best)}{start}."),
        tag(
            "div",
            table(("Variable", "Best", "Unit", "Start", "Range"), rows),
            table(("Best designs", "Objective"), ranks),
            class_="beside",
        ),
        tag("div", _figures(files, optimizer, variables), class_="charts"),
    )


def _figures(
    files: JobFiles, optimizer: Optimizer, variables: Mapping[str, Mapping[str, Any]]
) -> Iterator[Content]:
    by_first_trial = {each.trials[0].trial_num: each for each in files.ranking}
    designs = [by_first_trial.get(each.trial_num) for each in files.statuses]

    def column(name: str, values: list[Any], unit: str = "") -> Quantity:
        found = quantity(name, unit, values)
        assert found is not None
        return found

    objective = column("objective", [each and each.objective for each in designs])
    numbers = column("design", [each and each.number for each in designs])
    chart = charts.progress(numbers, objective, is_maximized=optimizer.direction == "maximize")
    yield figure("Each design, and the best so far", None, chart)
    for name, fields in list(variables.items())[:_MAX_PLOTTED]:
        values = [each and each.values.get(name) for each in designs]
        if "choices" in fields:  # which may be of mixed types
            values = [None if each is None else str(each) for each in values]
        variable = column(name, values, fields.get("unit", ""))
        yield figure(f"By {name}", None, charts.scatter(variable, objective))


def _score(design: Design) -> str:
    error = design.standard_error
    return f"{design.objective:.6g}" + ("" if error is None else f" (standard error {error:.2g})")


def _range(fields: Mapping[str, Any]) -> str:
    if "low" not in fields:
        return charts.brief(fields.get("choices", [False, True]))
    return f"{charts.brief(fields['low'])} to {charts.brief(fields['high'])}"

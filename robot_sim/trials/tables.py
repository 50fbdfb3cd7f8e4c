"""Reading a job as Arrow tables."""

import contextlib
import functools
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.trials.designs import Design, designs_of, ranked
from robot_sim.trials.folder import DRAWS, TELEMETRY, JobFolder, TrialStatus
from robot_sim.trials.shares import Share, counted, shares_of, verdicts_of

if TYPE_CHECKING:
    import pyarrow as pa

KEY = "trial_num"
_MAX_COLUMNS_OF_A_DRAW = 64


class JobFiles:
    """What the tables and the report are made from: the chosen trials and signals of a folder."""

    def __init__(
        self,
        workdir: str | os.PathLike[str],
        signals: Iterable[str] | None,
        trial_nums: Iterable[int] | None,
    ) -> None:
        self.folder = folder = JobFolder(workdir)
        self.record = folder.read_record()
        self._signals = None if signals is None else _listed(signals, "signals")
        self._is_chosen = trial_nums is not None
        numbers: Sequence[int] = range(self.record.n_trial)
        if trial_nums is not None:
            given = _listed(trial_nums, "trial_nums")
            numbers = sorted({checks.whole(each, "A trial's number") for each in given})
            if numbers and numbers[-1] >= self.record.n_trial:
                raise InvalidValueError(
                    f"{folder.root} has trials 0 to {self.record.n_trial - 1}, not {numbers[-1]}."
                )
        started = set(folder.started())
        self.statuses = [
            folder.read_status(number) if number in started else TrialStatus(trial_num=number)
            for number in numbers
        ]

    @functools.cached_property
    def draw_entries(self) -> list[dict[str, Any]]:
        return [
            {} if each.outcome == "incomplete" else _read_draws(self.folder.trial(each.trial_num))
            for each in self.statuses
        ]

    @functools.cached_property
    def designs(self) -> list[Design]:
        return designs_of(self.statuses, repeats) if (repeats := self.record.repeats) else []

    @functools.cached_property
    def ranking(self) -> list[Design]:
        optimizer = self.record.optimizer
        return ranked(self.designs, optimizer) if optimizer else []

    def judged(self) -> list[TrialStatus]:
        """Return the trials that the shares count: in an optimisation, the best design's."""
        if self.record.optimizer is None:
            return counted(self.statuses)
        return self.ranking[0].trials if self.ranking else []

    def telemetry_files(self) -> list[tuple[int, Path]]:
        return [
            (each.trial_num, self.folder.trial(each.trial_num) / TELEMETRY)
            for each in self.statuses
            if TELEMETRY in each.file_sizes and (each.outcome == "success" or self._is_chosen)
        ]

    def wants(self, name: str) -> bool:
        return self._signals is None or any(_matches(name, each) for each in self._signals)

    def check_signals(self, known: list[str]) -> None:
        for pattern in self._signals or ():
            if not any(_matches(name, pattern) for name in known):
                raise UnknownNameError.among("signal", pattern, known)


class Job:
    """A job's outcomes, draws, results and telemetry as Arrow tables. `load_job` returns one.

    Each table is read when it is first used. Its first column is `trial_num`, and each column has
    its `unit` in its metadata. `to_pandas()` or `polars.from_arrow` converts it to a data frame.
    """

    def __init__(
        self,
        workdir: str | os.PathLike[str],
        signals: Iterable[str] | None = None,
        trial_nums: Iterable[int] | None = None,
    ) -> None:
        self.files = JobFiles(workdir, signals, trial_nums)

    @property
    def workdir(self) -> Path:
        """The absolute path of the job's folder."""
        return self.files.folder.root

    @property
    def seed(self) -> int:
        """The job's seed, which is the one that it chose if it was given none."""
        return self.files.record.seed

    def trial_dir(self, trial_num: int) -> Path:
        """Return the folder of one trial."""
        return self.files.folder.trial(checks.whole(trial_num, "trial_num"))

    @functools.cached_property
    def trials(self) -> "pa.Table":
        """A row for each trial: `outcome`, a failure's `cause` and `error`, and `seconds`."""
        import pyarrow as pa

        texts = [(name, pa.string()) for name in ("outcome", "cause", "error")]
        rows = [
            each.model_dump() | {"seconds": sum(each.seconds.values()) or None}
            for each in self.files.statuses
        ]
        seconds = pa.field("seconds", pa.float64(), metadata={"unit": "s"})
        return pa.Table.from_pylist(rows, pa.schema([(KEY, pa.int64()), *texts, seconds]))

    @functools.cached_property
    def draws(self) -> "pa.Table":
        """The rows of `trials`, with a column for each draw, or `name[i]` for each of its parts."""
        rows = []
        units: dict[str, str] = {}
        for entries in self.files.draw_entries:
            row: dict[str, Any] = {}
            for name, entry in entries.items():
                cells = _cells(name, entry["stored_value"])
                units |= dict.fromkeys(cells, entry.get("distribution", {}).get("unit", ""))
                row |= cells
            rows.append(row)
        return self._table(rows, units)

    @functools.cached_property
    def results(self) -> "pa.Table":
        """The rows of `trials`, with a column for each name given to `record_result`."""
        units = {
            name: unit for each in self.files.statuses for name, unit in each.result_units.items()
        }
        return self._table([each.results for each in self.files.statuses], units)

    @functools.cached_property
    def requirements(self) -> "pa.Table":
        """The rows of `trials`, with whether each requirement was met. A failed trial met none."""
        return self._table(verdicts_of(self.files.statuses), {})

    @functools.cached_property
    def shares(self) -> dict[str, Share]:
        """For each requirement: `met`, `count`, their ratio `share` and its 95% `interval`.

        In an optimisation these are of the best design's trials.
        """
        return shares_of(self.files.judged())

    @functools.cached_property
    def designs(self) -> "pa.Table":
        """A row for each design: its first trial, `objective`, `standard_error` and variables."""
        designs, own = self.files.designs, ("objective", "standard_error")
        rows = [
            {name: getattr(each, name) for name in own}
            | {f"{k} (own)" if k in own else k: value for k, value in each.values.items()}
            for each in designs
        ]
        units = {k: each.get("unit", "") for d in designs for k, each in d.variables.items()}
        return _table([each.number * each.repeats for each in designs], rows, units)

    @property
    def best_design(self) -> dict[str, Any] | None:
        """The values of the best design so far, which also serve as overrides."""
        return self.files.ranking[0].values if self.files.ranking else None

    @functools.cached_property
    def telemetry(self) -> "pa.Table":
        """The telemetry of the trials, one after another. Where one lacks a column it is null."""
        import numpy as np
        import pyarrow as pa

        tables = []
        known: dict[str, None] = {}
        for number, path in self.files.telemetry_files():
            with open_telemetry(path) as file:
                names = file.schema_arrow.names
                known |= dict.fromkeys(names)
                table = file.read(
                    [name for name in names if name == "time" or self.files.wants(name)]
                )
            if KEY in table.column_names:
                table = table.rename_columns({KEY: f"{KEY} (own)"})
            tables.append(table.add_column(0, KEY, pa.array(np.full(len(table), number))))
        if not tables:
            return pa.schema([(KEY, pa.int64()), ("time", pa.float64())]).empty_table()
        self.files.check_signals(list(known))
        return pa.concat_tables(tables, promote_options="default")

    def __repr__(self) -> str:
        succeeded = sum(each.outcome == "success" for each in self.files.statuses)
        return (
            f"<Job in {self.workdir}: {succeeded} of {len(self.files.statuses)} trials succeeded>"
        )

    def _table(self, rows: Sequence[Mapping[str, Any]], units: Mapping[str, str]) -> "pa.Table":
        return _table([each.trial_num for each in self.files.statuses], rows, units)


def load_job(
    workdir: str | os.PathLike[str],
    *,
    signals: Iterable[str] | None = None,
    trial_nums: Iterable[int] | None = None,
) -> Job:
    """Load a job's tables, such as `draws`, `results` and `telemetry`. It may still be running.

    Args:
        workdir: The job's folder.
        signals: Read only these columns of the telemetry, given as names or as patterns such as
            `"Bodies/*"`.
        trial_nums: Read only these trials. The telemetry of a failed trial is read only if the
            trial is listed here.

    Raises:
        InvalidValueError: The folder holds no job, or the job has no such trial.
    """
    return Job(workdir, signals, trial_nums)


def _table(
    trials: list[int], rows: Sequence[Mapping[str, Any]], units: Mapping[str, str]
) -> "pa.Table":
    import pyarrow as pa

    arrays, fields = [pa.array(trials, pa.int64())], [pa.field(KEY, pa.int64())]
    for name in dict.fromkeys(name for row in rows for name in row):
        arrays.append(_column([row.get(name) for row in rows]))
        label = f"{KEY} (own)" if name == KEY else name
        fields.append(pa.field(label, arrays[-1].type, metadata={"unit": units.get(name, "")}))
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def _matches(name: str, pattern: str) -> bool:
    """Only * and ? are special, since names may hold brackets."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


@contextlib.contextmanager
def open_telemetry(path: Path) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            yield file
    except (OSError, pa.ArrowException) as error:
        raise _damaged(path, error) from None


def _read_draws(folder: Path) -> dict[str, Any]:
    try:
        entries = json.loads((folder / DRAWS).read_bytes())
        if not all("stored_value" in entry for entry in entries.values()):
            raise ValueError("a draw has no stored_value")
        for entry in entries.values():
            checks.text(entry.get("distribution", {}).get("unit", ""), "A draw's unit")
    except FileNotFoundError:  # it crashed in its generator
        return {}
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise _damaged(folder / DRAWS, error) from None
    return dict(entries)


def _damaged(path: Path, error: Exception) -> InvalidValueError:
    return InvalidValueError(
        f"Cannot read {path}: {str(error).rstrip('.')}. Delete its folder, and run the job again."
    )


def _listed(values: Any, name: str) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InvalidTypeError(f"{name} must be a list, such as [{values!r}].")
    return list(values)


def _cells(name: str, value: Any) -> dict[str, Any]:
    parts = list(_flat(value))
    if len(parts) == 1:
        return {name: parts[0]}
    if len(parts) > _MAX_COLUMNS_OF_A_DRAW:
        return {name: parts}
    return {f"{name}[{index}]": part for index, part in enumerate(parts)}


def _flat(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for each in value:
            yield from _flat(each)
    else:
        yield value


def _column(values: list[Any]) -> "pa.Array":
    """Values of mixed types become text, where Arrow would refuse them or turn True into 1.0."""
    import pyarrow as pa

    kinds = {type(each) for each in values} - {type(None)}
    if len(kinds) <= 1 or kinds == {int, float}:
        with contextlib.suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values)
    texts = [each if each is None or isinstance(each, str) else json.dumps(each) for each in values]
    return pa.array(
        [each and each.encode(errors="backslashreplace") for each in texts], pa.string()
    )

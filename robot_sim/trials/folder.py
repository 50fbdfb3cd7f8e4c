"""A job on disk. docs/trials.md describes the files."""

import contextlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ValidationError

from robot_sim.core.folders import folder_lock, is_litter
from robot_sim.core.paths import write_atomically
from robot_sim.distributions.design import check_stored
from robot_sim.distributions.sampling import Method, Sampling
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.runtime.requirements import Verdict
from robot_sim.trials.config import Direction, Sampler
from robot_sim.trials.model import Scalar

FORMAT = 1
_KIND = "robot_sim.trials"

DRAWS = "named_values.json"
MODEL_DUMP = "model_config.json"
MODEL_XML = "model.xml"
STATUS = "trial_status.json"
TELEMETRY = "telemetry.parquet"
TRACEBACK = "traceback.txt"


class Optimizer(BaseModel, defer_build=True, from_attributes=True):
    """The settings of an `OptimizerConfig` that decide its designs."""

    direction: Direction
    sampler: Sampler
    evals_per_trial: int
    batch_size: int


class Command(BaseModel, defer_build=True):
    """Where the latest run was started, and the words that name its study to `trials run`."""

    folder: str
    words: list[str]


class JobRecord(BaseModel, defer_build=True):
    """What decides the trials of a job."""

    kind: str = _KIND
    format: int = FORMAT
    n_trial: int
    seed: int
    sampling: Method
    sobol_axes: dict[str, int] | None = None
    overrides: dict[str, Any]
    study: dict[str, Any]
    versions: dict[str, str]
    optimizer: Optimizer | None = None
    command: Command | None = None

    @property
    def repeats(self) -> int | None:
        """In an optimisation, the trials of each design."""
        return self.optimizer.evals_per_trial if self.optimizer else None

    def spread(self) -> Sampling:
        return Sampling(self.sampling, self.repeats or self.n_trial - 1, self.sobol_axes or {})


class TrialStatus(BaseModel, defer_build=True):
    """How a trial ended. Its file is written last, so a trial without one is incomplete."""

    trial_num: int
    outcome: Literal["success", "failed", "incomplete"] = "incomplete"
    cause: Literal["exception", "crash", "time limit"] | None = None
    error: str | None = None
    attempt: int = 1
    code: str = ""
    """The fingerprint of the study that ran."""
    seconds: dict[str, float] = {}
    results: dict[str, Scalar] = {}
    result_units: dict[str, str] = {}
    requirements: dict[str, Verdict] = {}
    cut_short: bool = False
    """Whether a requirement's stop ended `runtime` itself, so that its last lines never ran."""
    design: dict[str, Annotated[dict[str, Any], AfterValidator(check_stored)]] = {}
    """The fields of each design variable, and its "value"."""
    unused_overrides: list[str] = []
    file_sizes: dict[str, int] = {}
    """They reveal a file that was lost or truncated, as in a power cut."""


class JobFolder:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        if not isinstance(root, str | os.PathLike) or not os.fspath(root):
            raise InvalidTypeError(f"A job's folder must be a path, got {root!r}.")
        self.root = Path(root).expanduser().absolute()
        self.record = self.root / "job.json"
        self.summary = self.root / "job_status.json"
        self.report = self.root / "report.html"
        self.best = self.root / "best_params.json"
        self.assets = self.root / "assets"
        self.trials = self.root / "trials"

    def trial(self, number: int) -> Path:
        return self.trials / f"trial_{number:05d}"

    def started(self) -> list[int]:
        """Return the numbers of the trials that have a folder."""
        names = os.listdir(self.trials) if self.trials.is_dir() else []
        return sorted({int(name[6:]) for name in names if re.fullmatch(r"trial_[0-9]{5,}", name)})

    def read_record(self) -> JobRecord:
        try:
            stored = json.loads(self.record.read_bytes())
            if not isinstance(stored, dict) or stored.get("kind") != _KIND:
                raise InvalidValueError(f"{self.record} is not ours. Choose another folder.")
            if isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
                raise InvalidValueError(
                    f"The job in {self.root} has format {stored['format']}, and this robot_sim "
                    f"reads up to {FORMAT}. Upgrade robot_sim."
                )
            return JobRecord.model_validate(stored)
        except (FileNotFoundError, NotADirectoryError):
            raise InvalidValueError(
                f"{self.root} holds no job: it has no job.json. Give the workdir of a run."
            ) from None
        except (OSError, json.JSONDecodeError, UnicodeError, ValidationError) as error:
            raise InvalidValueError(
                f"Cannot read {self.record}: {str(error).splitlines()[0]}. Restore it, or choose "
                "another folder."
            ) from None

    def write_record(self, record: JobRecord) -> None:
        write_json(self.record, record.model_dump())
        with self.record.open("rb") as file:  # Without it, every trial of the job would be lost.
            os.fsync(file.fileno())

    def read_status(self, number: int) -> TrialStatus:
        folder = self.trial(number)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError, ValueError):
            status = TrialStatus.model_validate(json.loads((folder / STATUS).read_bytes()))
            if all((folder / name).stat().st_size == n for name, n in status.file_sizes.items()):
                return status
        return TrialStatus(trial_num=number)

    def write_status(self, status: TrialStatus) -> None:
        write_json(self.trial(status.trial_num) / STATUS, status.model_dump())

    def clear_trial(self, number: int) -> None:
        folder = self.trial(number)
        if folder.exists():
            (folder / STATUS).unlink(missing_ok=True)  # first, in case we are killed halfway
            shutil.rmtree(folder)

    def clear(self) -> None:
        """Delete all that a run wrote, but for the record, which marks the folder as a job's."""
        for number in self.started():
            self.clear_trial(number)
        for file in self.assets.glob("[0-9a-f]" * 32 + "*"):  # the user's own may lie beside them
            file.unlink()
        with contextlib.suppress(OSError):
            self.assets.rmdir()
        self.summary.unlink(missing_ok=True)
        self.report.unlink(missing_ok=True)
        if self.read_record().optimizer:  # Beside a plain job, such a file is the user's.
            self.best.unlink(missing_ok=True)

    @contextlib.contextmanager
    def claimed(self) -> Iterator[JobRecord | None]:
        """Keep other runs out, and give the job that is here. A failure of the disk is named."""
        try:
            self._existing()  # Refuse another program's folder before writing the lock to it.
            busy = f"Another run is writing {self.root}. Wait for it, or use another folder."
            with folder_lock(self.root / ".lock", InvalidValueError(busy)):
                yield self._existing()
        except OSError as error:
            if error.errno is None:  # ours, such as a lost cluster
                raise
            raise InvalidValueError(
                f"Cannot write the job in {self.root}: {error}. Finished trials are intact, and "
                "the same run resumes."
            ) from error

    def _existing(self) -> JobRecord | None:
        if self.record.exists():
            return self.read_record()
        for path in (self.trials, self.assets, self.summary, self.report):
            inside = list(path.iterdir()) if path.is_dir() and not path.suffix else []
            if os.path.lexists(path) and not (inside and all(map(is_litter, inside))):
                raise InvalidValueError(
                    f"{self.root} holds no job of ours, but has a {path.name!r}, which a job would "
                    "write to. Choose another folder."
                )
        return None


def write_json(path: Path, content: object) -> None:
    write_atomically(path, json.dumps(content, indent=1).encode() + b"\n")

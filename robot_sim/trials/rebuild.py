"""Building a study's model again whenever one of its files changes.

Each build has a fresh process, so it sees every edit, and a crash or an endless loop harms nothing.
"""

import contextlib
import os
import sys
import traceback
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco

from robot_sim.core.plant import native
from robot_sim.errors import InvalidTypeError
from robot_sim.jobs.errors import JobError
from robot_sim.jobs.runner import Runner, open_runner
from robot_sim.trials.model import MojoModel
from robot_sim.trials.source import load_function

_Stamp = tuple[int, int, int] | None
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Recipe:
    """Which model to build."""

    file: Path
    seed: int
    trial_num: int
    overrides: Path | None
    args: list[Any]
    kwargs: dict[str, Any]


class Rebuilder:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        # No file has this stamp, so the first poll builds.
        self._stamps: dict[Path, _Stamp] = {recipe.file: (0, 0, -1)}
        if recipe.overrides is not None:
            self._stamps[recipe.overrides.expanduser().absolute()] = None
        self._seen: dict[Path, _Stamp] = {}
        self._building: Future[tuple[mujoco.MjModel | str, dict[Path, _Stamp]]] | None = None
        self._busy, self._spare = contextlib.ExitStack(), contextlib.ExitStack()
        self._worker: Runner | None = None

    def poll(self) -> mujoco.MjModel | str | None:
        """Return the model, or what went wrong, if a build has just ended. It never waits."""
        now = {path: _stamp(path) for path in self._stamps}
        # Editors save in several steps, so the files must be the same at two polls in a row.
        if now != self._stamps and now == self._seen:
            self._stamps = dict(now)
            self._busy.close()
            worker = self._spare_worker()
            self._busy, self._worker = self._spare.pop_all(), None
            self._building = worker.submit(_build, self._recipe)
        self._seen = now
        if self._building is None or not self._building.done():
            return None
        building, self._building = self._building, None
        try:
            outcome, stamps = building.result()
        except JobError as error:
            outcome, stamps = str(error), {}
        self._stamps |= stamps
        self._busy.close()
        self._spare_worker()
        return outcome

    def close(self) -> None:
        with self._busy, self._spare:
            pass

    def _spare_worker(self) -> Runner:
        """Start the next build's process ahead of time, since importing is most of a build."""
        if self._worker is None:
            self._worker = self._spare.enter_context(open_runner(attempts=1))
            self._worker.submit(_stamp, self._recipe.file)
        return self._worker


def _build(recipe: Recipe) -> tuple[mujoco.MjModel | str, dict[Path, _Stamp]]:
    """In a worker: return the model or a traceback, and the user's files that were read for it."""
    read: dict[Path, _Stamp] = {}
    written: set[Path] = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = Path(arguments[0]).absolute()
            if arguments[2] & (os.O_WRONLY | os.O_RDWR):
                written.add(path)
            elif path not in read:
                read[path] = _stamp(path)
        elif event == "os.rename":
            written.add(Path(os.fsdecode(arguments[1])).absolute())

    sys.addaudithook(note)
    sys.dont_write_bytecode = True  # Python's cache would miss an edit within a second of the last
    homes = recipe.file.parent, Path.cwd()
    try:
        outcome = _model_of(recipe)
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [each for each in report.stack if _is_users(Path(each.filename), homes)]
        outcome = "".join(report.format())
    for module in list(sys.modules.values()):  # A module that Python has cached is never opened.
        if file := getattr(module, "__dict__", {}).get("__file__"):
            read.setdefault(Path(file), _stamp(Path(file)))
    found = list(read.items())
    return outcome, {k: stamp for k, stamp in found if k not in written and _is_users(k, homes)}


def _model_of(recipe: Recipe) -> mujoco.MjModel:
    generate = load_function(f"{recipe.file}:generate", "generator")
    model = MojoModel(seed=recipe.seed, trial_num=recipe.trial_num).with_overrides(recipe.overrides)
    returned = generate(model, *recipe.args, **recipe.kwargs)
    if not isinstance(returned, MojoModel | None):
        raise InvalidTypeError(f"The generator must return its MojoModel, got {returned!r}.")
    return native((returned or model).mjcf.to_mj_model())


def _is_users(path: Path, homes: tuple[Path, ...]) -> bool:
    """Tell the user's files from installed ones, and from caches, which builds change."""
    others = Path(sys.prefix), Path(sys.base_prefix), _PACKAGE
    return any(
        path.is_relative_to(home)
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(home).parts)
        and not any(path.is_relative_to(k) and not home.is_relative_to(k) for k in others)
        for home in homes
    )


def _stamp(path: Path) -> _Stamp:
    try:
        info = path.stat()
    except (OSError, ValueError):
        return None
    return info.st_ino, info.st_mtime_ns, info.st_size

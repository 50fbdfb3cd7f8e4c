"""Adding rendered episodes to a dataset, such that a kill at any moment loses no finished one.

Each file is written aside and renamed. An episode exists once `meta/info.json` counts it, which
happens last; whatever of the next one is there at the next opening is removed.
"""

import contextlib
import errno
import json
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from robot_sim.core.archive import content_name
from robot_sim.core.folders import folder_lock, is_litter
from robot_sim.datasets import statistics
from robot_sim.datasets.columns import read_columns
from robot_sim.datasets.episode import UNREADABLE, damaged
from robot_sim.datasets.layout import (
    CHUNK_SIZE,
    DATA_PATH,
    LEROBOT_VERSION,
    VIDEO_PATH,
    Layout,
    Settings,
    place_of,
)
from robot_sim.datasets.rendering import ROWS_AT_A_TIME, RenderedEpisode
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.statistics import Stats
from robot_sim.errors import DatasetError

# LeRobot reads tasks with pandas, and takes their text from its index.
_TASK_COLUMN = {"name": "task", "field_name": "task", "pandas_type": "unicode"}
_TASK_INDEX = {
    "index_columns": ["task"],
    "columns": [_TASK_COLUMN | {"numpy_type": "object", "metadata": None}],
}


class DatasetWriter:
    """The one writer of a dataset. Get it from `open_writer`."""

    def __init__(
        self, layout: Layout, settings: Settings, scratch: Path, version: str = LEROBOT_VERSION
    ) -> None:
        self.layout, self.scratch = layout, scratch
        self._spec, self._version = settings.spec, version
        self.episodes = self.frames = self.successes = 0
        self._tasks: dict[str, int] = {}
        self._stats = statistics.DatasetStats(self._spec)
        if not _has_episodes(layout):
            self.put(layout.settings, settings.to_json())
        self._recover()

    def put(self, path: Path, content: bytes) -> None:
        self._write(path, lambda scratch: scratch.write_bytes(content))

    def add_scene(self, archive: bytes) -> str:
        """Store a scene, and return its name."""
        name = content_name(archive)
        if not self.layout.scene(name).exists():
            self.put(self.layout.scene(name), archive)
        return name

    def add(self, rendered: RenderedEpisode) -> None:
        layout, episode = self.layout, self.episodes
        indices = {
            "episode_index": np.full(rendered.length, episode),
            "index": self.frames + np.arange(rendered.length),
            "task_index": np.full(
                rendered.length, self._tasks.get(rendered.instruction, len(self._tasks))
            ),
        }
        summary = self._summary(rendered, indices)
        self._write(layout.rows(episode), lambda path: _number_rows(rendered, indices, path))
        self._write(layout.summary(episode), _table_writer(pa.Table.from_pylist([summary])))
        for key in self._spec.video_keys:
            _move(rendered.folder / f"{key}.mp4", layout.video(key, episode))
        _move(rendered.folder / "log.zip", layout.log(episode))
        if self._spec.videos or self._spec.depths:
            _move(rendered.folder / "histograms.zip", layout.histograms(episode))
        self._count(summary)
        self._write_meta()
        shutil.rmtree(rendered.folder)

    def _summary(self, rendered: RenderedEpisode, indices: dict[str, Any]) -> dict[str, Any]:
        summary = {
            "episode_index": self.episodes,
            "tasks": [rendered.instruction],
            "length": rendered.length,
            "dataset_from_index": self.frames,
            "dataset_to_index": self.frames + rendered.length,
        }
        videos = [f"videos/{key}" for key in self._spec.video_keys]
        for folder in ("data", "meta/episodes", *videos):
            summary |= {f"{folder}/{name}": at for name, at in place_of(self.episodes).items()}
        for folder in videos:
            summary[f"{folder}/from_timestamp"] = 0.0
            summary[f"{folder}/to_timestamp"] = rendered.length / self._spec.fps
        numbered = {key: statistics.of_rows(values) for key, values in indices.items()}
        for key, stats in (rendered.stats | numbered).items():
            summary |= {f"stats/{key}/{name}": value for name, value in stats.items()}
        return summary

    def _count(self, summary: dict[str, Any]) -> None:
        """Take in the next episode from its files, in the same way when adding and resuming."""
        pixels = statistics.read_histograms(self.layout.histograms(self.episodes), self._spec)
        path = self.layout.rows(self.episodes)
        try:
            columns = read_columns(path, self._stats.columns)
            path, stats = self.layout.summary(self.episodes), defaultdict[str, Stats](dict)
            for name, value in summary.items():
                if name.startswith("stats/"):
                    _, key, statistic = name.split("/")
                    stats[key][statistic] = value
            self._stats.add(stats, columns, pixels)
            self.frames += summary["length"]
            self.successes += int(summary["stats/next.success/max"][0])
            self._tasks.setdefault(summary["tasks"][0], len(self._tasks))
        except UNREADABLE as error:
            raise damaged(path, error) from None
        self.episodes += 1

    def _recover(self) -> None:
        layout, spec = self.layout, self._spec
        begun = layout.info.exists() or layout.rows(0).exists()
        counted = layout.read_info()["total_episodes"] if begun else 0
        if layout.rows(counted + 1).exists():
            raise damaged(layout.info, f"it counts {counted} episodes, but there are more")
        for episode in range(counted):
            for path in layout.files_of(episode, spec):
                if not path.exists():
                    raise damaged(path, FileNotFoundError())
            self._count(read_summary(layout.summary(episode)))
        for path in (*layout.files_of(counted, spec), layout.histograms(counted)):
            path.unlink(missing_ok=True)
        self._write_meta()

    def _write_meta(self) -> None:
        columns = {
            "task_index": pa.array(self._tasks.values(), pa.int64()),
            "task": pa.array(self._tasks.keys(), pa.string()),
        }
        tasks = pa.table(columns, metadata={"pandas": json.dumps(_TASK_INDEX)})
        self._write(self.layout.tasks, _table_writer(tasks))
        self.put(self.layout.stats, json.dumps(self._stats.result()).encode())
        info = {
            "codebase_version": self._version,
            "robot_type": self._spec.robot,
            "fps": self._spec.fps,
            "total_episodes": self.episodes,
            "total_frames": self.frames,
            "total_tasks": len(self._tasks),
            "chunks_size": CHUNK_SIZE,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "splits": {"train": f"0:{self.episodes}"},
            "data_path": DATA_PATH,
            "video_path": VIDEO_PATH,
            "features": self._spec.features(),
        }
        self.put(self.layout.info, json.dumps(info, indent=2).encode())

    def _write(self, path: Path, fill: Callable[[Path], object]) -> None:
        write_aside(path, fill, self.scratch)


@contextlib.contextmanager
def open_writer(root: str | os.PathLike[str], settings: Settings) -> Iterator[DatasetWriter]:
    """Create a dataset or resume it."""
    layout = Layout(root)
    with claimed(layout) as scratch:
        if _has_episodes(layout):
            _refuse_other_settings(layout, settings)
            if layout.needs_upgrade():
                raise DatasetError(layout.upgrade_advice())
        yield DatasetWriter(layout, settings, scratch)


@contextlib.contextmanager
def claimed(layout: Layout) -> Iterator[Path]:
    """Keep other writers out, and give a scratch folder. A failure of the disk is explained."""
    busy = f"Another program is writing {layout.root}. Wait for it, or use another folder."
    owner = os.getpid()
    try:
        _refuse_strangers(layout)
        with folder_lock(layout.ours / "lock", DatasetError(busy)):
            # A run has a scratch folder of its own, as a killed run's workers may still be writing.
            shutil.rmtree(layout.scratch, ignore_errors=True)
            layout.scratch.mkdir(exist_ok=True)
            try:
                yield Path(tempfile.mkdtemp(dir=layout.scratch))
            finally:
                if os.getpid() == owner:  # a forked child leaves this block too
                    shutil.rmtree(layout.scratch, ignore_errors=True)
    except OSError as error:
        if error.errno is None or isinstance(error, ConnectionError | TimeoutError):
            raise
        fix = (
            "Make room" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Mend that"
        )
        raise DatasetError(
            f"Cannot write {layout.root}: {os.strerror(error.errno)}. Finished episodes are "
            f"intact. {fix}, and run the same again to resume."
        ) from error


def write_aside(path: Path, fill: Callable[[Path], object], scratch: Path) -> None:
    """Have `fill` write a file in the folder `scratch`, and then put that at `path`."""
    aside = scratch / f"{path.parent.name}-{path.name}"
    fill(aside)
    _move(aside, path)


def read_summary(path: Path) -> dict[str, Any]:
    """Return an episode's row of LeRobot's `meta/episodes`."""
    try:
        with pq.ParquetFile(path) as file:
            return dict(file.read(use_threads=False).to_pylist()[0])
    except UNREADABLE as error:
        raise damaged(path, error) from None


def _has_episodes(layout: Layout) -> bool:
    """Until it has, a run with a mistake in its settings does not tie a folder to them."""
    folders = (layout.root / "data", layout.root / "videos", layout.ours / "episodes")
    return any(each.exists() for each in folders) or any(layout.pending_logs() + layout.journals())


def _refuse_strangers(layout: Layout) -> None:
    if layout.settings.exists() or not layout.root.exists():
        return
    found = _names_in(layout.root)
    if layout.ours.is_dir() and _names_in(layout.ours) <= {"lock", "scratch"}:
        found.discard(layout.ours.name)  # a run that was killed at once
    if found:
        raise DatasetError(
            f"{layout.root} holds files that robot_sim did not write, such as {min(found)!r}. "
            "Choose a new or empty folder."
        )


def _names_in(folder: Path) -> set[str]:
    return {each.name for each in folder.iterdir() if not is_litter(each)}


def _refuse_other_settings(layout: Layout, settings: Settings) -> None:
    old, new = (
        each.source | vars(each.spec) | _keys_of(each.spec)
        for each in (layout.read_settings(), settings)
    )
    for name in new:
        if old.get(name) != new[name]:
            raise DatasetError(
                f"{layout.root} was made with {name} {old.get(name)!r}, not {new[name]!r}. "
                "Give the same settings to resume it, or choose another folder."
            )


def _keys_of(spec: DatasetSpec) -> dict[str, Any]:
    """A camera may have several names, so pictures are compared by what the dataset calls them."""
    sensors = {each.key: each.width for each in spec.sensors}
    return {"videos": spec.video_keys, "depths": spec.depth_keys, "sensors": sensors}


def _number_rows(rendered: RenderedEpisode, indices: dict[str, Any], path: Path) -> None:
    with pq.ParquetFile(rendered.folder / "rows.parquet") as rows:
        schema = pa.schema([*rows.schema_arrow, *((name, pa.int64()) for name in indices)])
        with pq.ParquetWriter(path, schema) as numbered:
            for group in range(rows.num_row_groups):
                table, start = rows.read_row_group(group, use_threads=False), group * ROWS_AT_A_TIME
                for name, values in indices.items():
                    table = table.append_column(name, [values[start : start + len(table)]])
                numbered.write_table(table)


def _table_writer(table: pa.Table) -> Callable[[Path], object]:
    return lambda path: pq.write_table(table, path)


def _move(source: Path, target: Path) -> None:
    with source.open("rb") as file:
        os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)

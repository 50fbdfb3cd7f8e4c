"""Adding rendered episodes to a dataset, such that a kill at any moment loses no finished one.

Each file is written aside and renamed. An episode exists once `meta/info.json` counts it, which
happens last; whatever of the next one is there at the next opening is removed.
"""

import json
import shutil
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from robot_sim.core.archive import content_name
from robot_sim.datasets import files, packing, statistics
from robot_sim.datasets.columns import from_arrow
from robot_sim.datasets.episode import damaged
from robot_sim.datasets.layout import (
    CHUNK_SIZE,
    DATA_PATH,
    LEROBOT_VERSION,
    LOGS,
    ROWS,
    SUMMARIES,
    VIDEO_PATH,
    Layout,
    Packs,
    Settings,
    folders_of,
    loose_number,
    member_name,
    video_folder,
)
from robot_sim.datasets.reader import Reader, reading, stats_in
from robot_sim.datasets.rendering import RenderedEpisode
from robot_sim.datasets.scenes import SCENES, scene_files

INDICES = ("episode_index", "index", "task_index")
"""The columns that depend on the episodes before."""

# For one row of many columns, these would double the time to write and read it.
_ONE_ROW = {"use_dictionary": False, "write_statistics": False, "store_schema": False}
# LeRobot reads tasks with pandas, and takes their text from its index.
_TASK_COLUMN = {"name": "task", "field_name": "task", "pandas_type": "unicode"}
_TASK_INDEX = {
    "index_columns": ["task"],
    "columns": [_TASK_COLUMN | {"numpy_type": "object", "metadata": None}],
}


class DatasetWriter:
    """The one writer of a dataset. Get it from `open_writer`."""

    def __init__(self, layout: Layout, settings: Settings, scratch: Path) -> None:
        self.layout, self.scratch, self._spec = layout, scratch, settings.spec
        self.episodes = self.frames = self.successes = 0
        self._tasks: dict[str, int] = {}
        self._stats = statistics.DatasetStats(self._spec)
        self._rows_size = 0
        """Of the last file of rows, once the loose episodes are in it."""
        if not layout.has_episodes():
            self.put(layout.settings, settings.to_json())
            self.put(layout.packs, Packs(0, {}).to_json())
        self._recover()

    def put(self, path: Path, content: bytes) -> None:
        files.put(path, content, self.scratch)

    def add_scene(self, archive: bytes) -> str:
        """Store a scene, and return its name."""
        name = content_name(archive)
        self.add_scene_files({f"{SCENES}/{name}.zip": archive})
        return name

    def add_scene_files(self, by_path: dict[str, bytes]) -> None:
        """Store those that are new. Their names tell their content."""
        for path, content in by_path.items():
            if not (self.layout.ours / path).exists():
                self.put(self.layout.ours / path, content)

    def add(self, rendered: RenderedEpisode) -> None:
        layout, episode, folder = self.layout, self.episodes, rendered.folder
        task = self._tasks.get(rendered.instruction, len(self._tasks))
        ones = np.ones(rendered.length, np.int64)
        numbers = (ones * episode, self.frames + np.arange(rendered.length), ones * task)
        indices = dict(zip(INDICES, numbers, strict=True))
        summary = self._summary(rendered, indices)
        made = {video_folder(key): folder / f"{key}.mp4" for key in self._spec.video_keys}
        made |= {each: folder / f"loose {n}" for n, each in enumerate((LOGS, ROWS, SUMMARIES))}
        _number_rows(rendered, indices, made[ROWS])
        pq.write_table(pa.Table.from_pylist([summary]), made[SUMMARIES], **_ONE_ROW)
        with zipfile.ZipFile(made[LOGS], "w") as archive:
            for part in ("log", "histograms"):
                member = zipfile.ZipInfo(member_name(episode, part))
                archive.writestr(member, (folder / f"{part}.zip").read_bytes())
        size = made[ROWS].stat().st_size
        # LeRobot counts rows through all files, so a round must not fill one and begin the next.
        is_full = packing.is_full(ROWS, self._rows_size, size)
        if is_full or episode % packing.MAX_LOOSE == 0:
            self.pack()
        self._rows_size = size if is_full else self._rows_size + size
        for path in scene_files(folder):
            files.move(path, layout.ours / path.relative_to(folder))
        for name, path in made.items():
            files.move(path, layout.loose(name, episode))
        with Reader(layout, self._spec) as reader:
            self._count(reader, summary)
        self._write_meta()
        shutil.rmtree(folder)

    def pack(self) -> None:
        # After an error in `add`, our own count may be ahead of the dataset's.
        counted = self.layout.read_info()["total_episodes"]
        packing.pack(self.layout, self._spec, counted, self.scratch)

    def _summary(self, rendered: RenderedEpisode, indices: dict[str, Any]) -> dict[str, Any]:
        summary = {
            "episode_index": self.episodes,
            "tasks": [rendered.instruction],
            "length": rendered.length,
            "dataset_from_index": self.frames,
            "dataset_to_index": self.frames + rendered.length,
        }
        number, spec = loose_number(self.episodes), self._spec
        for folder in reversed(folders_of(spec)):
            summary |= packing.place_columns(folder, number, 0, rendered.length, spec.fps)
        numbered = {key: statistics.of_rows(values) for key, values in indices.items()}
        for key, stats in (rendered.stats | numbered).items():
            summary |= {f"stats/{key}/{name}": value for name, value in stats.items()}
        return summary

    def _count(self, reader: Reader, summary: dict[str, Any]) -> None:
        """Take in the next episode from its files, in the same way when adding and resuming."""
        pixels = reader.histograms(self.episodes)
        rows = pa.concat_tables(reader.rows(self.episodes, self._stats.columns))
        with reading(self.layout.locate(SUMMARIES, self.episodes)):
            self._stats.add(stats_in(summary), from_arrow(rows), pixels)
            self.frames += summary["length"]
            self.successes += int(summary.get("stats/next.success/max", [True])[0])
            self._tasks.setdefault(summary["tasks"][0], len(self._tasks))
        self.episodes += 1

    def _recover(self) -> None:
        layout, packed = self.layout, self.layout.read_packs().episodes
        begun = layout.info.exists() or packed or layout.loose(ROWS, 0).exists()
        counted = layout.read_info()["total_episodes"] if begun else 0
        if packed > counted or layout.loose(ROWS, counted + 1).exists():
            raise damaged(layout.info, f"it counts {counted} episodes, but there are more")
        for path in layout.files(self._spec, counted):
            if not path.exists():
                raise damaged(path, FileNotFoundError())
        with Reader(layout, self._spec) as reader:
            for episode in range(counted):
                self._count(reader, reader.summary(episode))
        for name, text in self._spec.convention.files if self._spec.convention else ():
            path = layout.info.with_name(name)
            if not (counted and path.exists()):  # the maker's own tools may have added to it
                self.put(path, text.encode())
        self._write_meta()
        self.pack()
        self._rows_size = layout.read_packs().series[ROWS].size if counted else 0

    def _write_meta(self) -> None:
        columns = {
            "task_index": pa.array(self._tasks.values(), pa.int64()),
            "task": pa.array(self._tasks.keys(), pa.string()),
        }
        tasks = pa.table(columns, metadata={"pandas": json.dumps(_TASK_INDEX)})
        files.write_aside(self.layout.tasks, lambda at: pq.write_table(tasks, at), self.scratch)
        self.put(self.layout.stats, json.dumps(self._stats.result()).encode())
        info = {
            "codebase_version": LEROBOT_VERSION,
            "robot_type": self._spec.robot,
            "fps": self._spec.fps,
            "total_episodes": self.episodes,
            "total_frames": self.frames,
            "total_tasks": len(self._tasks),
            "chunks_size": CHUNK_SIZE,
            "data_files_size_in_mb": packing.DATA_MB,
            "video_files_size_in_mb": packing.VIDEO_MB,
            "splits": {"train": f"0:{self.episodes}"},
            "data_path": DATA_PATH,
            "video_path": VIDEO_PATH,
            "features": self._spec.features(),
        }
        self.put(self.layout.info, json.dumps(info, indent=2).encode())


def _number_rows(rendered: RenderedEpisode, indices: dict[str, Any], path: Path) -> None:
    with pq.ParquetFile(rendered.folder / "rows.parquet") as rows:
        schema = pa.schema([*rows.schema_arrow, *((name, pa.int64()) for name in indices)])
        with pq.ParquetWriter(path, schema) as numbered:
            start = 0
            for group in range(rows.num_row_groups):
                table = rows.read_row_group(group, use_threads=False)
                for name, values in indices.items():
                    table = table.append_column(name, [values[start : start + len(table)]])
                numbered.write_table(table)
                start += len(table)

"""Bringing a dataset of format 1 to the present format, such that a kill at any moment is safe.

Rows are made anew from the logs, which never change, so doing a step twice does no harm. While
rows are being replaced, `meta/info.json` names no version that LeRobot would open.
"""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robot_sim.datasets import statistics
from robot_sim.datasets.columns import ROLL, has_mirrored_roll, robot_columns, to_arrow
from robot_sim.datasets.episode import UNREADABLE, Episode, damaged
from robot_sim.datasets.layout import HALF_UPGRADED, LEROBOT_VERSION, Layout
from robot_sim.datasets.rendering import require_visible
from robot_sim.datasets.replay import render_stored
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.writer import DatasetWriter, claimed, read_summary, write_aside
from robot_sim.jobs.runner import open_runner
from robot_sim.render.video import import_av
from robot_sim.robots.stretch.stretch4 import STRETCH4

_LOWEST_ROLL = next(joint.low for joint in STRETCH4.arm if joint.name == ROLL)


@dataclass
class Upgraded:
    episodes: int = 0
    mirrored: int = 0
    """How many episodes had their roll negated."""
    out_of_range: int = 0
    """How many of those command a roll that today's Stretch 4, like the real one, cannot reach."""


def upgrade(
    root: str | os.PathLike[str],
    on_episode: Callable[[int], None] = lambda done: None,
    *,
    workers: int = 1,
    scheduler: str | None = None,
) -> Upgraded | None:
    """Upgrade a dataset in place. Return None if it is up to date."""
    layout = Layout(root)
    settings = layout.read_settings()
    if not layout.needs_upgrade():
        return None
    spec = settings.spec
    with open_runner(workers=workers, scheduler=scheduler) as runner, claimed(layout) as scratch:

        def put(path: Path, content: bytes) -> None:
            write_aside(path, lambda aside: aside.write_bytes(content), scratch)

        # First the slow part, which finds any damage, and leaves a whole dataset of format 1.
        info = layout.read_info()
        total = info["total_episodes"]
        jobs = ((layout, spec, index) for index in range(total))
        for index, histograms in enumerate(runner.map_in_order(_check_and_count_pixels, jobs)):
            if histograms:
                put(layout.histograms(index), histograms)
            on_episode(index + 1)
        pending = [log for log in layout.pending_logs() if int(log.stem) >= total]
        drawn = list(
            runner.map_in_order(render_stored, ((layout, log, spec, scratch) for log in pending))
        )

        put(layout.info, json.dumps(info | {"codebase_version": HALF_UPGRADED}, indent=2).encode())
        put(layout.settings, settings.to_json())
        for index in range(total):
            _rewrite_rows(layout, spec, index, scratch)
        writer = DatasetWriter(layout, settings, scratch, version=HALF_UPGRADED)
        for episode in drawn:
            writer.add(episode)
        for log in layout.pending_logs():
            log.unlink()
        upgraded = _summary(layout, spec, writer.episodes)
        finished = layout.read_info() | {"codebase_version": LEROBOT_VERSION}
        put(layout.info, json.dumps(finished, indent=2).encode())
        return upgraded


def _check_and_count_pixels(layout: Layout, spec: DatasetSpec, index: int) -> bytes | None:
    """Return an episode's histograms, unless it needs none or an earlier run has stored them."""
    require_visible(layout.root)
    length, path = len(Episode.read(layout.log(index))), layout.rows(index)
    read_summary(layout.summary(index))
    histograms, av = statistics.empty_histograms(spec), import_av()
    try:
        with pq.ParquetFile(path) as rows:
            if rows.scan_contents() != length:
                raise ValueError("its rows are not the episode's")
        if not histograms or layout.histograms(index).exists():
            return None
        for key, histogram in histograms.items():
            path = layout.rows(index) if key in spec.depth_keys else layout.video(key, index)
            for picture in _depths(path, key) if key in spec.depth_keys else _frames(path):
                histogram.add(picture)
            if histogram.stats()["count"] != [length]:
                raise ValueError("it lacks frames")
    except (*UNREADABLE, av.FFmpegError) as error:
        raise damaged(path, error) from None
    return statistics.pack_histograms(histograms)


def _frames(path: Path) -> Iterator[NDArray[Any]]:
    with path.open("rb") as file, import_av().open(file, format="mp4") as video:
        for frame in video.decode(video=0):
            yield frame.to_ndarray(format="rgb24")


def _depths(path: Path, key: str) -> Iterator[NDArray[Any]]:
    av = import_av()
    codec = av.CodecContext.create("png", "r")
    codec.thread_count = 1
    with pq.ParquetFile(path) as rows:
        for batch in rows.iter_batches(100, columns=[key]):
            for picture in batch[key].to_pylist():
                (frame,) = codec.decode(av.Packet(picture["bytes"]))
                yield frame.to_ndarray()


def _rewrite_rows(layout: Layout, spec: DatasetSpec, index: int, scratch: Path) -> None:
    columns = robot_columns(Episode.read(layout.log(index)), spec)

    def write_rows(path: Path) -> None:
        with pq.ParquetFile(layout.rows(index)) as old:
            schema, start = old.schema_arrow, 0
            for key, values in columns.items():
                field = pa.field(key, to_arrow(values).type)
                schema = schema.set(schema.get_field_index(key), field)
            with pq.ParquetWriter(path, schema) as new:
                for group in range(old.num_row_groups):
                    table = old.read_row_group(group, use_threads=False)
                    for key, values in columns.items():
                        column = to_arrow(values[start : start + len(table)])
                        table = table.set_column(schema.get_field_index(key), key, column)
                    new.write_table(table)
                    start += len(table)

    summary = read_summary(layout.summary(index))
    for key, values in columns.items():
        summary |= {f"stats/{key}/{name}": v for name, v in statistics.of_rows(values).items()}
    table = pa.Table.from_pylist([summary])
    with pq.ParquetFile(layout.rows(index)) as file:
        stored = file.read(list(columns), use_threads=False)
    if any(stored[key].to_pylist() != to_arrow(each).to_pylist() for key, each in columns.items()):
        write_aside(layout.rows(index), write_rows, scratch)
    write_aside(layout.summary(index), lambda path: pq.write_table(table, path), scratch)


def _summary(layout: Layout, spec: DatasetSpec, episodes: int) -> Upgraded:
    upgraded = Upgraded(episodes)
    for index in range(episodes):
        if has_mirrored_roll(episode := Episode.read(layout.log(index)), spec):
            rolls = robot_columns(episode, spec)["action"][:, spec.state_names.index(ROLL)]
            upgraded.mirrored += 1
            upgraded.out_of_range += bool(rolls.min() < _LOWEST_ROLL - 1e-3)
    return upgraded

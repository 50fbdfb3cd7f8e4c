"""Rewriting a dataset that has files for each episode, such that a kill at any moment is safe.

A whole new dataset is written aside, which finds any damage, and then its files replace the old
ones. Meanwhile `meta/info.json` names no version that LeRobot would open.
"""

import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from robot_sim.datasets import files, statistics
from robot_sim.datasets.columns import robot_columns, to_arrow
from robot_sim.datasets.episode import Episode, damaged
from robot_sim.datasets.joining import write_groups
from robot_sim.datasets.layout import (
    HALF_UPGRADED,
    OLD_HISTOGRAMS,
    ROWS,
    Layout,
    folders_of,
    video_folder,
)
from robot_sim.datasets.reader import Reader, open_video, reading, require, stats_in
from robot_sim.datasets.rendering import ROWS_AT_A_TIME, RenderedEpisode, require_visible
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.writer import INDICES, DatasetWriter
from robot_sim.render.video import import_av


def repack(
    layout: Layout, scratch: Path, episodes: Iterable[RenderedEpisode] | None = None
) -> None:
    """`episodes` are the dataset's, each from `unpack_episode`, and maybe some more."""
    settings, info, new = layout.read_settings(), layout.read_info(), Layout(layout.upgraded)
    spec, total = settings.spec, info["total_episodes"]
    if not layout.is_half_upgraded():
        shutil.rmtree(new.root, ignore_errors=True)  # the dataset may have grown since
    if not new.root.exists():
        if layout.file(ROWS, total + 1).exists():
            raise damaged(layout.info, f"it counts {total} episodes, but there are more")
        writer = DatasetWriter(Layout(scratch / "upgraded"), settings, scratch)
        for episode in episodes or (unpack_episode(layout, spec, n, scratch) for n in range(total)):
            writer.add(episode)
        writer.pack()
        files.move(writer.layout.root, new.root)
    half = json.dumps(info | {"codebase_version": HALF_UPGRADED}, indent=2)
    files.put(layout.info, half.encode(), scratch)
    if new.settings.exists():
        _remove_old_files(layout, spec, total)
        files.move(new.settings, layout.settings)
    drawn = new.read_info()["total_episodes"]
    files.remove(log for log in layout.pending_logs() if int(log.stem) < drawn)
    for path in sorted(new.root.rglob("*")):
        if path.is_file() and path != new.info:
            files.move(path, layout.root / path.relative_to(new.root))
    files.move(new.info, layout.info)
    shutil.rmtree(new.root)


def unpack_episode(layout: Layout, spec: DatasetSpec, index: int, scratch: Path) -> RenderedEpisode:
    """Return an episode as if it had just been drawn. Its state and action come from its log."""
    require_visible(layout.root)
    episode, folder = Episode.read(layout.log(index)), Path(tempfile.mkdtemp(dir=scratch))
    columns = robot_columns(episode, spec)
    (folder / "log.zip").write_bytes(layout.log(index).read_bytes())
    with Reader(layout, spec) as reader:
        summary = reader.summary(index)
        write_groups(_rows(reader, index, columns), ROWS_AT_A_TIME, folder / "rows.parquet")
        pixels = reader.histograms(index) if layout.format() > 1 else _count_pixels(reader, summary)
    (folder / "histograms.zip").write_bytes(statistics.pack_histograms(pixels))
    for key in spec.video_keys:
        with open_video(path := layout.locate(video_folder(key), index)) as video:
            whole = sum(each.size > 0 and not each.is_corrupt for each in video.demux(video=0))
            require(whole == len(episode), "it lacks frames")
        shutil.copyfile(path, folder / f"{key}.mp4")
    stats = stats_in(summary) | {key: statistics.of_rows(each) for key, each in columns.items()}
    return RenderedEpisode(folder, len(episode), episode.instruction, stats)


def _rows(reader: Reader, index: int, columns: statistics.Arrays) -> Iterator[Any]:
    start = 0
    with reading(reader.layout.locate(ROWS, index)):
        for part in reader.rows(index):
            table = part.drop_columns(INDICES)
            for key, values in columns.items():
                column = to_arrow(values[start : start + len(table)])
                table = table.set_column(table.schema.get_field_index(key), key, column)
            start += len(table)
            yield table
        require(start == len(columns["action"]), "its rows are not the episode's")


def _count_pixels(reader: Reader, summary: dict[str, Any]) -> statistics.Histograms:
    """Format 1 has no histograms."""
    histograms = statistics.empty_histograms(reader.spec)
    for key in reader.spec.video_keys:
        for frame in reader.frames(key, summary):
            histograms[key].add(frame.to_ndarray(format="rgb24"))
    for key in reader.spec.depth_keys:
        for picture in _depths(reader, key, summary["episode_index"]):
            histograms[key].add(picture)
    return histograms


def _depths(reader: Reader, key: str, index: int) -> Iterator[NDArray[Any]]:
    av = import_av()
    codec = av.CodecContext.create("png", "r")
    codec.thread_count = 1
    with reading(reader.layout.locate(ROWS, index)):
        for part in reader.rows(index, [key]):
            for picture in part[key].to_pylist():
                (frame,) = codec.decode(av.Packet(picture["bytes"]))
                yield frame.to_ndarray()


def _remove_old_files(layout: Layout, spec: DatasetSpec, total: int) -> None:
    """One more than `total` may have been cut off."""
    for folder in (*folders_of(spec), OLD_HISTOGRAMS):
        paths = [layout.file(folder, episode) for episode in range(total + 1)]
        files.remove(paths)
        for each in (*{path.parent for path in paths}, layout.root / folder):
            files.remove_if_empty(each)

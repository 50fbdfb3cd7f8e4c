"""Moving loose episodes into files of LeRobot's usual sizes, such that a kill loses none.

Neither parquet nor MP4 can be appended to safely. So a new episode has files of its own, and now
and then each folder's last file is replaced by one that has the loose episodes too. What was in it
stays in its place, so the summaries are true at every moment. Episodes count as packed once
`packs.json` says so, and only then are their own files removed.

Where a file ends depends on the episodes alone, and not on when they were packed.
"""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from robot_sim.datasets import files, joining
from robot_sim.datasets.joining import Part
from robot_sim.datasets.layout import (
    LOGS,
    ROWS,
    SUMMARIES,
    Layout,
    Series,
    folders_of,
    place_of,
)
from robot_sim.datasets.reader import reading
from robot_sim.datasets.spec import DatasetSpec

DATA_MB, VIDEO_MB = 100, 200
MAX_LOOSE = 100
"""It divides the size of a chunk, so that the names of loose files are in their episodes' order."""
_MAX_LISTED = 1000  # episodes in a file of summaries or logs, whose whole list each reader loads
_GROUP, _GROUP_WITH_PICTURES = 2000, 100  # rows


def is_full(folder: str, size: int, added: int) -> bool:
    """Tell whether `added` bytes belong in a new file, and not in one that has `size`."""
    megabytes = VIDEO_MB if _is_video(folder) else DATA_MB
    return size > 0 and size + added > megabytes * 2**20


def pack(layout: Layout, spec: DatasetSpec, episodes: int, scratch: Path) -> None:
    """Pack those of a dataset's `episodes` that are loose, and remove what a kill has left."""
    packs = layout.read_packs()
    if loose := range(packs.episodes, episodes):
        own = [_loose_summary(layout, episode) for episode in loose]
        lengths = [each["length"][0].as_py() for each in own]
        places: list[dict[str, Any]] = [{} for _ in loose]
        for folder in folders_of(spec):
            series = packs.series.setdefault(folder, Series())
            plan = _plan(layout, folder, series, loose, lengths, places, spec.fps)
            for number, parts in plan.items():
                if folder == SUMMARIES:
                    join = functools.partial(_join_summaries, parts, loose, own, places)
                else:
                    join = functools.partial(_join, folder, parts, spec)
                files.write_aside(path := layout.file(folder, number), join, scratch)
                files.sync(path.parent)
        packs.episodes = episodes
        files.put(layout.packs, packs.to_json(), scratch)
        files.sync(layout.packs.parent)
    files.remove(layout.leftovers(spec, episodes))
    for folder in folders_of(spec):
        files.remove_if_empty(layout.loose(folder, 0).parent)


def place_columns(folder: str, number: int, start: int, length: int, fps: int) -> dict[str, Any]:
    """Return what a summary says of an episode that begins at a file's frame `start`."""
    if folder == LOGS:
        return {}
    columns: dict[str, Any] = place_of(number)
    if _is_video(folder):
        columns |= {"from_timestamp": start / fps, "to_timestamp": (start + length) / fps}
    return {f"{folder}/{name}": value for name, value in columns.items()}


def _plan(
    layout: Layout,
    folder: str,
    series: Series,
    loose: range,
    lengths: Sequence[int],
    places: list[dict[str, Any]],
    fps: int,
) -> dict[int, list[Part]]:
    """Return the parts of each file that changes, and bring `series` and `places` up to date."""
    plan: dict[int, list[Part]] = {}
    for episode, length, place in zip(loose, lengths, places, strict=True):
        with reading(path := layout.loose(folder, episode)):
            size = 0 if folder == SUMMARIES else path.stat().st_size  # which is mostly its header
        coding = joining.coding_of(path) if _is_video(folder) else ""
        if (
            not series.starts
            or is_full(folder, series.size, size)
            or coding != series.coding
            or (folder in (SUMMARIES, LOGS) and episode - series.starts[-1] == _MAX_LISTED)
        ):
            series.starts.append(episode)
            series.size, series.frames, series.coding = 0, 0, coding
        number = len(series.starts) - 1
        if number not in plan:
            packed = range(series.starts[-1], episode)
            plan[number] = [Part(layout.file(folder, number), packed, series.frames)] * bool(packed)
        plan[number].append(Part(path, range(episode, episode + 1), length))
        place |= place_columns(folder, number, series.frames, length, fps)
        series.size, series.frames = series.size + size, series.frames + length
    return plan


def _join(folder: str, parts: Sequence[Part], spec: DatasetSpec, target: Path) -> None:
    if folder == ROWS:
        has_pictures = spec.depths or spec.mask_keys
        joining.join_rows(parts, _GROUP_WITH_PICTURES if has_pictures else _GROUP, target)
    elif folder == LOGS:
        joining.join_zips(parts, target)
    else:
        joining.join_videos(parts, spec.fps, target)


def _join_summaries(
    parts: Sequence[Part],
    loose: range,
    own: Sequence[pa.Table],
    places: Sequence[dict[str, Any]],
    target: Path,
) -> None:
    def tables() -> Iterator[pa.Table]:
        for path, episodes, _ in parts:
            if episodes[0] not in loose:
                yield from joining.tables_in(path, len(episodes), _MAX_LISTED)
                continue
            table = own[at := loose.index(episodes[0])]
            for name, value in places[at].items():
                table = table.set_column(table.schema.get_field_index(name), name, [[value]])
            yield table

    joining.write_groups(tables(), _MAX_LISTED, target)


def _loose_summary(layout: Layout, episode: int) -> pa.Table:
    (table,) = joining.tables_in(layout.loose(SUMMARIES, episode), 1, 1)
    return table


def _is_video(folder: str) -> bool:
    return folder.startswith("videos/")

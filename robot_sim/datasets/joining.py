"""Joining files of one kind into one, whose bytes depend on the episodes in it alone.

So it makes no difference whether episodes were joined all at once, or in several rounds.
"""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from robot_sim.core.archive import content_name
from robot_sim.datasets.reader import open_video, reading, require
from robot_sim.render.video import import_av


class Part(NamedTuple):
    """What to take of a file. After a kill in an earlier round, it may hold more."""

    path: Path
    episodes: range
    frames: int


def join_rows(parts: Sequence[Part], group_size: int, target: Path) -> None:
    write_groups(
        (table for part in parts for table in tables_in(part.path, part.frames, group_size)),
        group_size,
        target,
    )


def tables_in(path: Path, count: int, size: int) -> Iterator[pa.Table]:
    """Yield the first `count` rows of a file, at most `size` at a time."""
    with reading(path), pq.ParquetFile(path) as file:
        require(file.metadata.num_rows >= count, "it lacks rows")
        for batch in file.iter_batches(size, use_threads=False):
            if count > 0:
                yield pa.Table.from_batches([batch[:count]])
            count -= len(batch)


def write_groups(tables: Iterable[pa.Table], size: int, target: Path) -> None:
    """Write rows in groups of one size, with the columns and types of the first."""
    tables = iter(tables)
    held = next(tables)
    with pq.ParquetWriter(target, schema := held.schema) as writer:
        for table in tables:
            if table.schema != schema:  # from another version
                table = table.select(schema.names).cast(schema)
            held = pa.concat_tables([held, table])
            while len(held) > size:
                writer.write_table(held[:size].combine_chunks())
                held = held[size:]
        writer.write_table(held.combine_chunks())


def join_zips(parts: Sequence[Part], target: Path) -> None:
    with zipfile.ZipFile(target, "w") as joined:
        for part in parts:
            for name, content in _members(part):
                joined.writestr(zipfile.ZipInfo(name), content)


def _members(part: Part) -> Iterator[tuple[str, bytes]]:
    with reading(part.path), zipfile.ZipFile(part.path) as archive:
        owners = {name: int(name.partition("/")[0]) for name in archive.namelist()}
        require({*owners.values()} >= {*part.episodes}, "it lacks episodes")
        for name, episode in owners.items():
            if episode in part.episodes:
                yield name, archive.read(name)


def join_videos(parts: Sequence[Part], fps: int, target: Path) -> None:
    """Copy the encoded frames, so that no pixel changes. They must have one `coding_of`."""
    av = import_av()
    with target.open("wb") as file, av.open(file, "w", format="mp4") as joined:
        # Unlike the first, the last is always a single episode, with the same bit rate in it.
        with open_video(parts[-1].path) as last:
            stream = joined.add_stream_from_template(last.streams.video[0], opaque=True)
        stream.time_base = tick = Fraction(1, fps)
        packets = (packet for part in parts for packet in _packets(part))
        for index, packet in enumerate(packets):
            packet.stream, packet.time_base = stream, tick
            packet.pts, packet.dts, packet.duration = index, index, 1
            joined.mux_one(packet)


def _packets(part: Part) -> Iterator[Any]:
    with open_video(part.path) as video:
        count = 0
        for packet in video.demux(video=0):
            if packet.size and count < part.frames:
                require(not packet.is_corrupt, f"frame {count} is corrupt")
                require(packet.pts == packet.dts, "its frames are not stored in their order")
                yield packet
                count += 1
        require(count == part.frames, f"it has {count} frames for {part.frames} rows")


def coding_of(path: Path) -> str:
    """Return a digest of what a video's frames cannot be decoded without."""
    with open_video(path) as video:
        return content_name(video.streams.video[0].codec_context.extradata or b"")

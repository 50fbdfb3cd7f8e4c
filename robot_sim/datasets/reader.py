"""Reading an episode's rows, frames and summary out of the files that it shares with others."""

import contextlib
import itertools
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robot_sim.datasets import statistics
from robot_sim.datasets.episode import UNREADABLE, damaged
from robot_sim.datasets.layout import CHUNK_SIZE, ROWS, SUMMARIES, Layout, Member, video_folder
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import DatasetError
from robot_sim.render.video import import_av

TOLERANCE = 1e-4  # s, by which LeRobot lets a frame miss its time


@contextlib.contextmanager
def reading(path: Path | Member) -> Iterator[None]:
    """Turn any error of reading into a `DatasetError` that names the file."""
    try:
        yield
    except DatasetError:
        raise
    except UNREADABLE as error:
        raise damaged(path, error) from None


@contextlib.contextmanager
def open_video(path: Path) -> Iterator[Any]:
    av = import_av()
    try:
        with reading(path), path.open("rb") as file, av.open(file, format="mp4") as video:
            yield video
    except av.FFmpegError as error:
        raise damaged(path, error) from None


def stats_in(summary: dict[str, Any]) -> dict[str, statistics.Stats]:
    """Return an episode's own statistics, by feature."""
    stats = defaultdict[str, statistics.Stats](dict)
    for name, value in summary.items():
        if name.startswith("stats/"):
            _, key, statistic = name.split("/")
            stats[key][statistic] = value
    return stats


class Reader:
    """Keeps the last file of each kind open, so it is fastest when episodes are read in order."""

    def __init__(self, layout: Layout, spec: DatasetSpec) -> None:
        self.layout, self.spec = layout, spec
        self._kept: dict[str, tuple[Path, Any, contextlib.ExitStack]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._kept:
            self._kept.popitem()[1][2].close()

    def summary(self, episode: int) -> dict[str, Any]:
        """Return its row of LeRobot's `meta/episodes`."""
        with reading(path := self.layout.locate(SUMMARIES, episode)):
            table = self._open(SUMMARIES, path, _whole_table)
            start, _ = _span_of(episode, table["episode_index"].to_numpy())
            return dict(table.slice(start, 1).to_pylist()[0])

    def rows(self, episode: int, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Yield its rows, in parts that are small even with pictures in them."""
        with reading(path := self.layout.locate(ROWS, episode)):
            file, owners, ends = self._open(ROWS, path, _indexed_rows)
            start, stop = _span_of(episode, owners)
            for group, (low, high) in enumerate(itertools.pairwise([0, *ends])):
                if low < stop and start < high:
                    table = file.read_row_group(group, columns, use_threads=False)
                    yield table[max(start - low, 0) : stop - low]

    def histograms(self, episode: int) -> statistics.Histograms:
        stored = self.layout.histograms(episode)
        if isinstance(stored, Path):
            return statistics.read_histograms(stored, self.spec)
        with reading(stored):
            archive = self._open("histograms", stored.path, zipfile.ZipFile)
        return statistics.read_histograms(zipfile.Path(archive, stored.name), self.spec)

    def frames(self, key: str, summary: dict[str, Any]) -> Iterator[Any]:
        """Yield an episode's PyAV frames, which are found as LeRobot finds them, and checked."""
        folder, fps = video_folder(key), self.spec.fps
        with reading(self.layout.locate(SUMMARIES, summary["episode_index"])):
            chunk, file, start = (
                summary[f"{folder}/{name}"]
                for name in ("chunk_index", "file_index", "from_timestamp")
            )
            path, length = self.layout.file(folder, chunk * CHUNK_SIZE + file), summary["length"]
        height, width, _ = self.spec.features()[key]["shape"]
        with open_video(path) as video:
            stream, count = video.streams.video[0], 0
            video.seek(round(start / stream.time_base), stream=stream)
            for frame in itertools.islice(video.decode(stream), length):
                late = abs(frame.time - start - count / fps)
                require(late < TOLERANCE, f"frame {count} is not at its time")
                require((frame.height, frame.width) == (height, width), "its size is wrong")
                require(not frame.is_corrupt, f"frame {count} is corrupt")
                yield frame
                count += 1
            require(count == length, f"it has {count} frames for {length} rows")

    def _open(self, kind: str, path: Path, opener: Callable[[Path], Any]) -> Any:
        if kind in self._kept and self._kept[kind][0] != path:
            self._kept.pop(kind)[2].close()
        if kind not in self._kept:
            stack = contextlib.ExitStack()
            self._kept[kind] = path, stack.enter_context(opener(path)), stack
        return self._kept[kind][1]


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def _span_of(episode: int, owners: NDArray[Any]) -> tuple[int, int]:
    start, stop = np.searchsorted(owners, (episode, episode + 1)).tolist()
    require(start < stop, f"it lacks episode {episode}")
    return start, stop


@contextlib.contextmanager
def _whole_table(path: Path) -> Iterator[pa.Table]:
    with pq.ParquetFile(path) as file:
        yield file.read(use_threads=False)


@contextlib.contextmanager
def _indexed_rows(path: Path) -> Iterator[tuple[pq.ParquetFile, NDArray[Any], list[int]]]:
    """Give a file with each row's episode, and with the row at which each group ends."""
    with pq.ParquetFile(path) as file:
        owners = file.read(["episode_index"], use_threads=False)["episode_index"].to_numpy()
        sizes = (file.metadata.row_group(each).num_rows for each in range(file.num_row_groups))
        yield file, owners, list(itertools.accumulate(sizes))

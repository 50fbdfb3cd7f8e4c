"""Checking a dataset against what LeRobot needs of it, and drawing a sheet of its frames."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robot_sim.datasets.columns import logged_columns, robot_columns
from robot_sim.datasets.episode import UNREADABLE, Episode, damaged
from robot_sim.datasets.layout import Layout, Settings, read_scene
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.statistics import read_histograms
from robot_sim.errors import DatasetError
from robot_sim.render.video import import_av

_SHEET_EPISODES, _SHEET_MOMENTS, _SHEET_HEIGHT = 8, 4, 144
_BACKGROUND, _SUCCESS, _FAILURE = (24, 26, 32), (70, 190, 120), (220, 70, 60)

Image = NDArray[np.uint8]


@dataclass
class Report:
    settings: Settings
    lengths: Counter[int] = field(default_factory=Counter)
    tasks: Counter[str] = field(default_factory=Counter)
    successes: int = 0
    attempts: int = 0
    size: int = 0
    """Bytes."""
    problems: list[str] = field(default_factory=list)
    advice: str = ""
    sheet: Image | None = None
    """A row for each of a few episodes, from first to last moment, behind a bar for its outcome."""

    def lines(self) -> Iterator[str]:
        spec, episodes = self.settings.spec, self.lengths.total()
        frames = sum(length * count for length, count in self.lengths.items())
        source = {k: v for k, v in self.settings.source.items() if v is not None and v is not False}
        yield ", ".join(f"{name} {value}" for name, value in source.items())
        left_out = f"; {self.attempts - episodes} failures left out" if self.attempts else ""
        yield f"Episodes: {episodes}, of which {self.successes} succeed{left_out}"
        seconds = [length / spec.fps for length in self.lengths] or [0]
        yield (
            f"Frames: {frames} at {spec.fps} a second, in episodes of {min(seconds):.1f} to "
            f"{max(seconds):.1f} s; {self.size / 1e6:.1f} MB"
        )
        for task, count in self.tasks.most_common(5):
            yield f"  {count} x {task!r}"
        if len(self.tasks) > 5:
            yield f"  and {len(self.tasks) - 5} more instructions"
        yield "Features:"
        for key, feature in spec.features().items():
            yield f"  {key:36}{feature['dtype']:9}{' x '.join(map(str, feature['shape']))}"
        if self.advice:
            yield self.advice


def inspect(
    root: str | os.PathLike[str], on_episode: Callable[[int], None] = lambda done: None
) -> Report:
    """Read every file and frame of a dataset."""
    layout = Layout(root)
    report, info = Report(layout.read_settings()), layout.read_info()
    spec, total = report.settings.spec, info["total_episodes"]
    shown = set(np.linspace(0, total - 1, min(total, _SHEET_EPISODES)).round().tolist())
    tasks = _check_meta(layout, info, spec, report.problems)
    is_old = layout.needs_upgrade()
    if layout.is_half_upgraded():
        report.problems.append(layout.upgrade_advice())
    elif is_old:
        report.advice = layout.upgrade_advice()
    strips, scenes, frames = [], set[str](), 0
    for index in range(total):
        try:
            episode = Episode.read(layout.log(index))
            start, frames = frames, frames + len(episode)
            report.lengths[len(episode)] += 1
            report.tasks[episode.instruction] += 1
            report.successes += episode.success
            report.attempts = 0 if episode.attempt is None else episode.attempt + 1
            for scene in {each.scene for each in episode.versions()} - scenes:
                scenes.add(scene)
                read_scene(layout.scene(scene))
            first = start if report.lengths.total() == index + 1 else None
            _check_tables(layout, spec, index, first, episode, tasks, is_old)
            if not is_old:
                read_histograms(layout.histograms(index), spec)
            moments = [
                _check_video(layout.video(key, index), spec.features()[key], len(episode))
                for key in spec.video_keys
            ]
            report.size += sum(path.stat().st_size for path in layout.files_of(index, spec))
            if index in shown and moments:
                strips.append(_strip(moments, episode.success))
        except DatasetError as error:
            report.problems.append(f"Episode {index}: {error}")
        on_episode(index + 1)
    if not report.problems and frames != info["total_frames"]:
        report.problems.append(f"{layout.info} counts {info['total_frames']} frames, not {frames}.")
    if layout.rows(total).exists() or layout.pending_logs():
        report.problems.append("An episode is being added, or was cut off. Resume the dataset.")
    if layout.journals():
        report.problems.append("An episode is being recorded, or was cut off. Record here again.")
    report.sheet = np.vstack(strips) if strips else None
    return report


def _check_meta(
    layout: Layout, info: dict[str, Any], spec: DatasetSpec, problems: list[str]
) -> list[str] | None:
    """Return the instructions, in the order of their index."""
    path = layout.info
    try:
        _require(info["features"] == spec.features(), "its features are not the dataset's")
        _require(info["fps"] == spec.fps, "its fps is not the dataset's")
        path = layout.stats
        described = json.loads(path.read_bytes()).keys() == spec.features().keys()
        _require(described or not info["total_episodes"], "it does not describe each feature")
        path = layout.tasks
        return list(pq.ParquetFile(path).read()["task"].to_pylist())
    except (*UNREADABLE, AttributeError) as error:
        problems.append(str(damaged(path, error)))
        return None


def _check_tables(
    layout: Layout,
    spec: DatasetSpec,
    index: int,
    first: int | None,
    episode: Episode,
    tasks: list[str] | None,
    is_old: bool,
) -> None:
    """`first` is the episode's first row in the dataset, if that is known."""
    path, count = layout.summary(index), len(episode)
    try:
        summary = pq.ParquetFile(path).read().to_pylist()[0]
        first = summary["dataset_from_index"] if first is None else first
        span = (summary["dataset_from_index"], summary["dataset_to_index"], summary["length"])
        _require(span == (first, first + count, count), "its rows are not the episode's")
        path = layout.rows(index)
        file = pq.ParquetFile(path)
        names = set(spec.features()) - set(spec.video_keys)
        _require(set(file.schema_arrow.names) == names, "its columns are not the features")
        for batch in file.iter_batches(100, columns=spec.depth_keys) if spec.depths else ():
            pictures = [each for key in spec.depth_keys for each in batch[key].to_pylist()]
            _require(all(each["bytes"][1:4] == b"PNG" for each in pictures), "depth is not PNG")
        table, frames = file.read(sorted(names - {*spec.depth_keys})), np.arange(count)
        expected = {
            "frame_index": frames,
            "index": first + frames,
            "episode_index": np.full(count, index),
            "timestamp": (frames / spec.fps).astype(np.float32),
        }
        if not layout.is_half_upgraded():
            expected |= (logged_columns if is_old else robot_columns)(episode, spec)
        for name, values in expected.items():
            stored = np.ravel(table[name].to_pylist())
            _require(np.array_equal(stored, values.ravel()), f"its {name} is wrong")
        named = {tasks[each] for each in table["task_index"].to_pylist()} if tasks else set()
        _require(named <= {episode.instruction}, "its task_index is wrong")
    except UNREADABLE as error:
        raise damaged(path, error) from None


def _check_video(path: Path, feature: dict[str, Any], length: int) -> list[Image]:
    """Decode a whole video, and return a few small frames of it."""
    av, (height, width, _) = import_av(), feature["shape"]
    wanted, found, count = np.linspace(0, length - 1, _SHEET_MOMENTS).round().tolist(), [], 0
    small = {"height": _SHEET_HEIGHT, "width": max(round(width * _SHEET_HEIGHT / height), 1)}
    try:
        with path.open("rb") as file, av.open(file, format="mp4") as video:
            for frame in video.decode(video=0):
                late = abs(frame.time - count / feature["info"]["video.fps"])
                _require(late < 1e-4, f"frame {count} is not at its time")
                _require((frame.height, frame.width) == (height, width), "its size is wrong")
                _require(not frame.is_corrupt, f"frame {count} is corrupt")
                if times := wanted.count(count):
                    found += [
                        frame.to_ndarray(format="rgb24", interpolation="AREA", **small)
                    ] * times
                count += 1
        _require(count == length, f"it has {count} frames for {length} rows")
    except (*UNREADABLE, av.FFmpegError) as error:
        raise damaged(path, error) from None
    return found


def _strip(by_camera: list[list[Image]], success: bool) -> Image:
    def bar(width: int, color: tuple[int, int, int]) -> Image:
        return np.full((_SHEET_HEIGHT, width, 3), color, np.uint8)

    parts = [bar(8, _SUCCESS if success else _FAILURE)]
    for moment in zip(*by_camera, strict=True):
        parts += [bar(8, _BACKGROUND), *moment]
    strip = np.hstack(parts)
    return np.vstack([strip, np.full((8, strip.shape[1], 3), _BACKGROUND, np.uint8)])


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)

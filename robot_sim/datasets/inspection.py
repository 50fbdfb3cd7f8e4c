"""Checking a dataset against what LeRobot needs of it, and drawing a sheet of its frames."""

import json
import os
from base64 import b64decode
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robot_sim.datasets.columns import from_arrow, logged_columns, robot_columns
from robot_sim.datasets.episode import UNREADABLE, Episode, damaged
from robot_sim.datasets.layout import ROWS, SUMMARIES, Layout, Settings
from robot_sim.datasets.reader import Reader, reading, require
from robot_sim.datasets.scenes import read_scene
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import DatasetError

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

    def count(self, episode: Episode) -> None:
        self.lengths[len(episode)] += 1
        self.tasks[episode.instruction] += 1
        self.successes += episode.success
        self.attempts = 0 if episode.attempt is None else episode.attempt + 1

    def lines(self) -> Iterator[str]:
        spec, episodes = self.settings.spec, self.lengths.total()
        frames = sum(length * count for length, count in self.lengths.items())
        source = {k: v for k, v in self.settings.source.items() if v is not None and v is not False}
        yield "Settings: " + ", ".join(f"{name}={value}" for name, value in source.items())
        left_out = f"; {self.attempts - episodes} failures left out" if self.attempts else ""
        yield f"Episodes: {episodes}, of which {self.successes} succeeded{left_out}"
        seconds = [length / spec.fps for length in self.lengths] or [0]
        yield (
            f"Frames: {frames} at {spec.fps} fps, in episodes of {min(seconds):.1f} to "
            f"{max(seconds):.1f} s; {self.size / 1e6:.1f} MB"
        )
        for task, count in self.tasks.most_common(5):
            yield f"  {count} x {task!r}"
        if len(self.tasks) > 5:
            yield f"  and {len(self.tasks) - 5} more instructions"
        yield "Features:"
        for key, feature in spec.features().items():
            yield f"  {key:35} {feature['dtype']:9}{' x '.join(map(str, feature['shape']))}"
        if self.advice:
            yield self.advice


def inspect(
    root: str | os.PathLike[str], on_episode: Callable[[int], None] = lambda done: None
) -> Report:
    """Read every file and frame of a dataset."""
    layout = Layout(root)
    report, info = Report(layout.read_settings()), layout.read_info()
    spec, total = report.settings.spec, info["total_episodes"]
    if layout.is_half_upgraded():
        report.problems.append(layout.upgrade_advice())
        return report
    if layout.needs_upgrade():
        report.advice = layout.upgrade_advice()
    shown = set(np.linspace(0, total - 1, min(total, _SHEET_EPISODES)).round().tolist())
    tasks = _check_meta(layout, info, spec, report.problems)
    strips, scenes, frames = [], set[str](), 0
    failed: dict[str, list[int]] = {}
    with Reader(layout, spec) as reader:
        for index in range(total):
            try:
                episode = Episode.read(layout.log(index))
                start, frames = frames, frames + len(episode)
                report.count(episode)
                for scene in {each.scene for each in episode.versions()} - scenes:
                    scenes.add(scene)
                    read_scene(layout.scene(scene))
                first = start if report.lengths.total() == index + 1 else None
                summary = _check_tables(reader, index, first, episode, tasks)
                if layout.format() > 1:
                    reader.histograms(index)
                moments = [_check_video(reader, key, summary) for key in spec.video_keys]
                if index in shown and moments:
                    strips.append(_strip(moments, episode.success))
            except DatasetError as error:
                failed.setdefault(str(error), []).append(index)
            on_episode(index + 1)
    for problem, (index, *others) in failed.items():
        more = f" and {len(others)} more" * bool(others)
        report.problems.append(f"Episode {index}{more}: {problem}")
    try:
        paths, leftovers = layout.files(spec, total), layout.leftovers(spec, total)
    except DatasetError:  # which each episode has reported
        paths, leftovers = [], []
    report.size = sum(path.stat().st_size for path in paths if path.exists())
    if not report.problems and frames != info["total_frames"]:
        report.problems.append(f"{layout.info} counts {info['total_frames']} frames, not {frames}.")
    if leftovers or layout.pending_logs():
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
        require(info["features"] == spec.features(), "its features are not the dataset's")
        require(info["fps"] == spec.fps, "its fps is not the dataset's")
        path = layout.stats
        described = json.loads(path.read_bytes()).keys() == spec.features().keys() - {
            *spec.mask_keys
        }
        require(described or not info["total_episodes"], "it does not describe each feature")
        path = layout.tasks
        return list(pq.ParquetFile(path).read()["task"].to_pylist())
    except (*UNREADABLE, AttributeError) as error:
        problems.append(str(damaged(path, error)))
        return None


def _check_tables(
    reader: Reader, index: int, first: int | None, episode: Episode, tasks: list[str] | None
) -> dict[str, Any]:
    """Return the episode's summary. `first` is its first row in the dataset, if that is known."""
    layout, spec, count = reader.layout, reader.spec, len(episode)
    with reading(layout.locate(SUMMARIES, index)):
        summary = reader.summary(index)
        first = summary["dataset_from_index"] if first is None else first
        span = (summary["dataset_from_index"], summary["dataset_to_index"], summary["length"])
        require(span == (first, first + count, count), "its rows are not the episode's")
    with reading(layout.locate(ROWS, index)):
        names, parts = set(spec.features()) - set(spec.video_keys), []
        for part in reader.rows(index):
            require(set(part.column_names) == names, "its columns are not the features")
            pictures = [each for key in spec.depth_keys for each in part[key].to_pylist()]
            require(all(each["bytes"][1:4] == b"PNG" for each in pictures), "depth is not PNG")
            masks = [each for key in spec.mask_keys for each in part[key].to_pylist()]
            require(all(b64decode(each)[1:4] == b"PNG" for each in masks), "a mask is not PNG")
            parts.append(part.drop_columns(spec.depth_keys + spec.mask_keys))
        stored, frames = from_arrow(pa.concat_tables(parts)), np.arange(count)
        expected = {
            "frame_index": frames,
            "index": first + frames,
            "episode_index": np.full(count, index),
            "timestamp": (frames / spec.fps).astype(np.float32),
            **(logged_columns if layout.format() == 1 else robot_columns)(episode, spec),
        }
        for name, values in expected.items():
            require(np.array_equal(stored[name].ravel(), values.ravel()), f"its {name} is wrong")
        named = {tasks[each] for each in stored["task_index"].ravel()} if tasks else set()
        require(named <= {episode.instruction}, "its task_index is wrong")
    return summary


def _check_video(reader: Reader, key: str, summary: dict[str, Any]) -> list[Image]:
    """Decode all frames of an episode, and return a few of them, small."""
    height, width, _ = reader.spec.features()[key]["shape"]
    wanted, found = np.linspace(0, summary["length"] - 1, _SHEET_MOMENTS).round().tolist(), []
    small = {"height": _SHEET_HEIGHT, "width": max(round(width * _SHEET_HEIGHT / height), 1)}
    for index, frame in enumerate(reader.frames(key, summary)):
        if times := wanted.count(index):
            found += [frame.to_ndarray(format="rgb24", interpolation="AREA", **small)] * times
    return found


def _strip(by_camera: list[list[Image]], success: bool) -> Image:
    def bar(width: int, color: tuple[int, int, int]) -> Image:
        return np.full((_SHEET_HEIGHT, width, 3), color, np.uint8)

    parts = [bar(8, _SUCCESS if success else _FAILURE)]
    for moment in zip(*by_camera, strict=True):
        parts += [bar(8, _BACKGROUND), *moment]
    strip = np.hstack(parts)
    return np.vstack([strip, np.full((8, strip.shape[1], 3), _BACKGROUND, np.uint8)])

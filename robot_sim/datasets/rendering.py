"""Turning an episode's log into videos and rows, in a scratch folder. Workers do this."""

import contextlib
import os
import tempfile
import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.world import World
from robot_sim.datasets import statistics
from robot_sim.datasets.columns import robot_columns, to_arrow
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.images import depth_in_millimetres, stored_view
from robot_sim.datasets.labels import Labeller
from robot_sim.datasets.seen_pictures import SeenPictures
from robot_sim.datasets.spec import LIDAR, DatasetSpec
from robot_sim.datasets.statistics import Arrays, Stats
from robot_sim.errors import DatasetError, UnknownNameError
from robot_sim.render.video import VideoWriter, png_bytes
from robot_sim.render.views import Kind, View
from robot_sim.robots.catalog import camera_rig, make_robot, robots_in
from robot_sim.sensors.cameras import Cameras
from robot_sim.sensors.feed import Instant, Poser
from robot_sim.sensors.sensor import MountedSensor, SensorNoise
from robot_sim.simulation.logbook import POSE_FIELDS
from robot_sim.simulation.variation.episode import EpisodeStart, Hindsight, episode_effects

ROWS_AT_A_TIME = 100
# A key frame at every other frame lets a trainer seek cheaply. One thread keeps the bytes the same
# on any machine, and workers use the other cores.
ENCODING = {"crf": "23", "preset": "superfast", "g": "2", "bf": "0", "threads": "1"}
# The simpler entropy coder gives the same pictures in a sixth less time, and files 9% larger.
ENCODING["x264-params"] = "cabac=0:weightp=0:scenecut=0"
_AV1 = {"crf": "30", "preset": "12", "g": "2", "svtav1-params": "lp=1"}  # as LeRobot's own
_PICTURE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
_PROGRESS = "progress"  # a file whose size in bytes is the number of finished frames


@dataclass(frozen=True)
class RenderedEpisode:
    """A folder with `log.zip`, `rows.parquet`, `histograms.zip` and each video's `<key>.mp4`."""

    folder: Path
    length: int
    instruction: str
    stats: dict[str, Stats]


class FrameRenderer:
    """Renders the images, scans and labels of one model. Apply the episode's edits to it first."""

    def __init__(self, model: mujoco.MjModel, spec: DatasetSpec) -> None:
        self._model, self._spec, self._world = model, spec, World(model)
        robots = robots_in(model)
        self._robot = spec.robot_name or (next(iter(robots)) if len(robots) == 1 else "")
        # Always the CPU renderer, whose pixels do not depend on a worker's driver.
        self._cameras = Cameras(
            model,
            camera_rig(model),
            size=None if spec.convention else spec.size,
            renderer="cpu",
            shadows=spec.shadows,
            threads=1,
        )
        self._labeller = None if spec.objects is None else Labeller(model, spec, self._cameras)
        self._poser, self._scanners = Poser(model), {}
        for key, _, owner in spec.scans:
            name = owner or self._robot
            robot = make_robot(self._world, name, robots[name], SensorNoise(), 0)
            for sensor in (each for each in robot.sensors if each.name == LIDAR):
                self._scanners[key] = MountedSensor(sensor, model, name, (self._poser, self._now()))

    def frames(
        self,
        episode: Episode,
        span: range,
        seen: SeenPictures | None = None,
        hindsight: Hindsight | None = None,
    ) -> Generator[Arrays, None, None]:
        """Yield raw pictures, scans and labels by their keys. Each frame overwrites the last.

        `hindsight` is that of the whole episode, if `span` is only a part of it.
        """
        with self._lit(episode):
            self._cameras.refresh()
            self._start_effects(episode, span, hindsight)
            views, made = self.views(), {}
            for key in (*self._spec.video_keys, *self._spec.depth_keys):
                if key in views:
                    made[key] = views[key].empty()
                else:
                    shape, is_depth = self._spec.size[::-1], key in self._spec.depth_keys
                    made[key] = np.zeros(shape) if is_depth else np.zeros((*shape, 3), np.uint8)
            made |= {key: np.empty(width, np.float32) for key, width, _ in self._spec.scans}
            drawn = {key: views[key] for key in views if not (seen and key in seen.keys)}
            for frame in span:
                if seen:
                    seen.fill(frame, made)
                now = self._instant(episode, frame)
                self._cameras.draw(now, [*drawn.values()], [made[key] for key in drawn])
                for key, scanner in self._scanners.items():
                    scanner.fill(self._poser, now, [made[key]])
                yield made | (self._labeller.labels(now, views) if self._labeller else {})

    @property
    def model(self) -> mujoco.MjModel:
        return self._model

    def look_back(self, episode: Episode, span: range, hindsight: Hindsight) -> None:
        """Record the space that things move through in these frames, which distractors avoid."""
        for frame in span:
            hindsight.sweep.add(self._model, self._poser.at(self._instant(episode, frame)))

    def _start_effects(self, episode: Episode, span: range, hindsight: Hindsight | None) -> None:
        if not (effects := self._spec.effects):
            return
        if effects.distractors and hindsight is None:
            self.look_back(episode, span, hindsight := Hindsight())
        # A recording has no seed. Its poses tell it from the others, which may all start alike.
        poses = episode.log.frames["qpos"]
        seed = zlib.crc32(poses.tobytes()) if episode.seed is None else episode.seed
        start = EpisodeStart(seed, self._instant(episode, span.start), episode.instruction)
        self._cameras.effects = episode_effects(self._model, effects, start, hindsight)

    def _instant(self, episode: Episode, frame: int) -> Instant:
        # Poses alone, since their meaning outlasts versions of MuJoCo.
        for name in POSE_FIELDS:
            values = getattr(self._world.data, name)
            values.flat = episode.log.frames[name][frame, : values.size]
        return self._now(int(episode.log.frames["step"][frame, 0]))

    def views(self) -> dict[str, View]:
        """Return how each picture is drawn, by its key, if its camera's body is in this model."""
        views = {}
        for key, camera, turns in (*self._spec.videos, *self._spec.depths):
            with contextlib.suppress(UnknownNameError):
                kind: Kind = "depth" if key in self._spec.depth_keys else "rgb"
                view = self._cameras.view(camera, kind, self._robot)
                views[key] = stored_view(view, self._spec, turns)
        return views

    def _now(self, step: int = 0) -> Instant:
        return Instant(0.0, step, 0, self._world.physics_state())

    @contextlib.contextmanager
    def _lit(self, episode: Episode) -> Iterator[None]:
        model, spec = self._model, self._spec
        directions, tint = model.light_dir.copy(), np.full(3, spec.brightness)
        if spec.relight is not None:
            first_pose = episode.log.frames["qpos"][0].view(np.uint32).tolist()
            rng = np.random.default_rng([spec.relight, *first_pose])
            directions += rng.normal(0, 0.3, directions.shape)
            directions /= np.linalg.norm(directions, axis=1, keepdims=True)
            tint *= rng.uniform(0.7, 1.2) * rng.uniform(0.85, 1.15, 3)
        lights = {"light_dir": directions}
        for part in ("ambient", "diffuse", "specular"):
            lights[f"light_{part}"] = getattr(model, f"light_{part}") * tint
            lights[f"vis.headlight.{part}"] = getattr(model.vis.headlight, part) * tint
        fields = {name: (list(range(v.size)), v.ravel().tolist()) for name, v in lights.items()}
        with ModelEdits(fields).applied(model):
            yield


def render_episode(
    episode: Episode, log: bytes, frames: Iterator[Arrays], spec: DatasetSpec, scratch: Path
) -> RenderedEpisode:
    """Encode an episode into a new folder in `scratch`.

    `log` is the episode as it is to be stored, and `frames` come from `FrameRenderer.frames`.
    """
    require_visible(scratch)
    folder, count = Path(tempfile.mkdtemp(dir=scratch)), len(episode)
    (folder / "log.zip").write_bytes(log)
    columns, pixels = _plain_columns(episode, spec), statistics.empty_histograms(spec)
    with contextlib.ExitStack() as files:
        videos = {
            key: files.enter_context(_video_writer(folder / f"{key}.mp4", spec))
            for key in spec.video_keys
        }
        rows, start = None, 0
        kinds = dict.fromkeys(spec.depth_keys, _PICTURE) | dict.fromkeys(
            spec.mask_keys, pa.string()
        )
        encoded: dict[str, list[Any]] = {key: [] for key in kinds}
        for done, made in enumerate(frames, 1):
            for key, _, turns in spec.videos:
                videos[key].write(made[key], turns)
                pixels[key].add(made[key])
            for key, _, turns in spec.depths:
                picture = depth_in_millimetres(np.ascontiguousarray(np.rot90(made[key], turns)))
                pixels[key].add(picture)
                encoded[key].append({"bytes": png_bytes(picture), "path": None})
            for key in spec.mask_keys:
                encoded[key].append(made[key])
            for key in columns.keys() & made.keys():
                columns[key][done - 1] = made[key]
            if done % ROWS_AT_A_TIME == 0 or done == count:
                pictures = {key: pa.array(each, kinds[key]) for key, each in encoded.items()}
                table = pa.table(
                    pictures | {k: to_arrow(v[start:done]) for k, v in columns.items()}
                )
                rows = rows or files.enter_context(
                    pq.ParquetWriter(folder / "rows.parquet", table.schema)
                )
                rows.write_table(table)
                start, encoded = done, {key: [] for key in kinds}
            if done % 10 == 0:
                with (folder / _PROGRESS).open("ab") as progress:
                    progress.truncate(done)
    (folder / "histograms.zip").write_bytes(statistics.pack_histograms(pixels))
    stats = {key: histogram.stats() for key, histogram in pixels.items()}
    stats |= {key: statistics.of_rows(values) for key, values in columns.items()}
    return RenderedEpisode(folder, count, episode.instruction, stats)


def _video_writer(path: Path, spec: DatasetSpec) -> VideoWriter:
    if spec.codec == "h264":
        return VideoWriter(path, spec.fps, ENCODING)
    os.environ.setdefault("SVT_LOG", "1")  # errors alone, and no banner for each video
    return VideoWriter(path, spec.fps, _AV1, "libsvtav1")


def frames_rendered(scratch: Path) -> int:
    """Return roughly how many frames `render_episode` has finished, in any process."""
    return max((path.stat().st_size for path in scratch.glob(f"*/{_PROGRESS}")), default=0)


def _plain_columns(episode: Episode, spec: DatasetSpec) -> Arrays:
    count = len(episode)
    widths = {key: width for key, width, _ in spec.scans}
    widths |= {key: len(names) for key, names in spec.label_columns().items()}
    index = np.arange(count)
    scalars = {
        "next.success": (index == count - 1) & episode.success,
        "sim_time": episode.log.frames["time"][:count, 0],
        "timestamp": (index / spec.fps).astype(np.float32),
        "frame_index": index,
    }
    return {
        **robot_columns(episode, spec),
        **{key: np.zeros((count, width), np.float32) for key, width in widths.items()},
        **{key: values for key, values in scalars.items() if key in spec.scalars},
    }


def require_visible(path: Path) -> None:
    if not path.exists():
        raise DatasetError(
            f"A worker cannot see {path}. All workers need the dataset's folder, at the same path."
        )

"""Turning an episode's log into videos and rows, in a scratch folder. Workers do this."""

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.world import World
from robot_sim.datasets import statistics
from robot_sim.datasets.columns import robot_columns, to_arrow
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.spec import DEPTH_CAMERA, DEPTH_KEY, LIDAR_KEY, DatasetSpec
from robot_sim.datasets.statistics import PixelHistogram, Stats
from robot_sim.errors import DatasetError
from robot_sim.render.video import VideoWriter, png_bytes
from robot_sim.robots.catalog import cameras_in
from robot_sim.robots.stretch.family import robot_in
from robot_sim.robots.stretch.sensors import Lidar
from robot_sim.sensors.cameras import Cameras
from robot_sim.sensors.feed import Instant, Poser
from robot_sim.sensors.sensor import MountedSensor, SensorNoise
from robot_sim.simulation.logbook import POSE_FIELDS

ROWS_AT_A_TIME = 100
# A key frame at every other frame lets a trainer seek cheaply. One thread keeps the bytes the same
# on any machine, and workers use the other cores.
ENCODING = {"crf": "23", "preset": "superfast", "g": "2", "bf": "0", "threads": "1"}


@dataclass(frozen=True)
class RenderedEpisode:
    """A folder with `log.zip`, `rows.parquet`, `histograms.zip` and each video's `<key>.mp4`."""

    folder: Path
    length: int
    instruction: str
    stats: dict[str, Stats]


class EpisodeRenderer:
    """Draws episodes of one model, which must have the episode's edits at the time."""

    def __init__(self, model: mujoco.MjModel, spec: DatasetSpec) -> None:
        self._model, self._spec = model, spec
        self._world = World(model)
        self._videos = spec.videos()
        self._names = [*self._videos.values(), *[DEPTH_CAMERA] * spec.depth]
        # Always the CPU renderer, whose pixels do not depend on a worker's driver.
        self._cameras = Cameras(
            model,
            cameras_in(model),
            size=spec.size,
            renderer="cpu",
            shadows=spec.shadows,
            threads=1,
        )
        self._views = [self._cameras.view(name) for name in self._names]
        self._poser, self._scanner = Poser(model), None
        if spec.lidar:
            robot, now = robot_in(model), Instant(0.0, 0, 0, self._world.physics_state())
            lidar = Lidar(robot, SensorNoise())
            self._scanner = MountedSensor(lidar, model, robot.instance, (self._poser, now))

    def render(self, episode: Episode, log: bytes, scratch: Path) -> RenderedEpisode:
        """`log` is the episode as it is to be stored."""
        require_visible(scratch)
        folder = Path(tempfile.mkdtemp(dir=scratch))
        (folder / "log.zip").write_bytes(log)
        columns = self._plain_columns(episode)
        pixels = statistics.empty_histograms(self._spec)
        with contextlib.ExitStack() as files:
            files.enter_context(self._lit(episode))
            self._cameras.refresh()
            self._views = [self._cameras.view(name) for name in self._names]
            videos = {
                key: files.enter_context(
                    VideoWriter(folder / f"{key}.mp4", self._spec.fps, ENCODING)
                )
                for key in self._videos
            }
            rows = None
            for start in range(0, len(episode), ROWS_AT_A_TIME):
                span = slice(start, min(start + ROWS_AT_A_TIME, len(episode)))
                pictures = self._write_frames(episode, span, videos, pixels, columns.get(LIDAR_KEY))
                table = pa.table(pictures | {k: to_arrow(v[span]) for k, v in columns.items()})
                if rows is None:
                    rows = files.enter_context(
                        pq.ParquetWriter(folder / "rows.parquet", table.schema)
                    )
                rows.write_table(table)
        (folder / "histograms.zip").write_bytes(statistics.pack_histograms(pixels))
        stats = {key: histogram.stats() for key, histogram in pixels.items()}
        stats |= {key: statistics.of_rows(values) for key, values in columns.items()}
        return RenderedEpisode(folder, len(episode), episode.instruction, stats)

    def _plain_columns(self, episode: Episode) -> dict[str, NDArray[Any]]:
        frames, count = episode.log.frames, len(episode)
        columns, index = robot_columns(episode, self._spec), np.arange(count)
        if self._spec.lidar:
            shape = self._spec.features()[LIDAR_KEY]["shape"]
            columns[LIDAR_KEY] = np.empty((count, *shape), np.float32)
        return columns | {
            "next.success": (index == count - 1) & episode.success,
            "sim_time": frames["time"][:count, 0],
            "timestamp": (index / self._spec.fps).astype(np.float32),
            "frame_index": index,
        }

    def _write_frames(
        self,
        episode: Episode,
        span: slice,
        videos: dict[str, VideoWriter],
        pixels: dict[str, PixelHistogram],
        scans: NDArray[np.float32] | None,
    ) -> dict[str, pa.Array]:
        """Add frames to the videos, histograms and scans. Return the column of depth, if any."""
        images, scanner = [view.empty() for view in self._views], self._scanner
        depths = []
        for frame in range(span.start, span.stop):
            instant = self._instant(episode, frame)
            self._cameras.draw(instant, self._views, images)
            for (key, camera), image in zip(self._videos.items(), images, strict=False):
                videos[key].write(image, self._spec.upright_turns(camera))
                pixels[key].add(image)
            if self._spec.depth:
                millimetres = np.rint(images[-1] * 1000).astype(np.uint16)
                pixels[DEPTH_KEY].add(millimetres)
                depths.append({"bytes": png_bytes(millimetres), "path": None})
            if scanner is not None and scans is not None:
                scanner.fill(self._poser, instant, [scans[frame]])
        picture = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
        return {DEPTH_KEY: pa.array(depths, picture)} if depths else {}

    def _instant(self, episode: Episode, frame: int) -> Instant:
        # Poses alone, since their meaning outlasts versions of MuJoCo.
        for name in POSE_FIELDS:
            getattr(self._world.data, name).flat = episode.log.frames[name][frame]
        return Instant(0.0, 0, 0, self._world.physics_state())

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


def require_visible(path: Path) -> None:
    if not path.exists():
        raise DatasetError(
            f"A worker cannot see {path}. All workers need the dataset's folder, at the same path."
        )

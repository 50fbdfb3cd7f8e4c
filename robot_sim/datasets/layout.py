"""Where each file of a dataset lies: LeRobot's v3.0 layout, and ours under `robot_sim/`."""

import json
import os
import shlex
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from robot_sim.core import checks
from robot_sim.core.archive import content_name
from robot_sim.datasets import format_1
from robot_sim.datasets.episode import FORMAT, UNREADABLE, damaged, require_known_format
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import DatasetError

LEROBOT_VERSION = "v3.0"
HALF_UPGRADED = "half upgraded: run robot-sim upgrade again"
"""Stands for the version in `meta/info.json`, so that LeRobot refuses the dataset."""
CHUNK_SIZE = 1000
_NUMBERED = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA_PATH = f"data/{_NUMBERED}.parquet"
VIDEO_PATH = f"videos/{{video_key}}/{_NUMBERED}.mp4"


def place_of(episode: int) -> dict[str, int]:
    return {"chunk_index": episode // CHUNK_SIZE, "file_index": episode % CHUNK_SIZE}


@dataclass(frozen=True)
class Settings:
    """What decides a dataset's bits. It resumes only with the same."""

    source: dict[str, Any]
    spec: DatasetSpec

    def to_json(self) -> bytes:
        stored = {"format": FORMAT, "source": self.source, "contents": asdict(self.spec)}
        return json.dumps(stored, indent=2).encode()


class Layout:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().absolute()
        self.info, self.stats = self.root / "meta/info.json", self.root / "meta/stats.json"
        self.tasks = self.root / "meta/tasks.parquet"
        self.ours = self.root / "robot_sim"
        self.settings = self.ours / "dataset.json"
        self.scratch = self.ours / "scratch"
        self.pending = self.ours / "pending"

    def rows(self, episode: int) -> Path:
        return self.root / DATA_PATH.format(**place_of(episode))

    def video(self, key: str, episode: int) -> Path:
        return self.root / VIDEO_PATH.format(video_key=key, **place_of(episode))

    def summary(self, episode: int) -> Path:
        return self.root / f"meta/episodes/{_NUMBERED}.parquet".format(**place_of(episode))

    def log(self, episode: int) -> Path:
        return self.ours / f"episodes/{_NUMBERED}.zip".format(**place_of(episode))

    def histograms(self, episode: int) -> Path:
        return self.ours / f"histograms/{_NUMBERED}.zip".format(**place_of(episode))

    def scene(self, name: str) -> Path:
        return self.ours / "scenes" / f"{Path(name).name}.zip"

    def pending_logs(self) -> list[Path]:
        """Return the episodes that a recorder has kept but not drawn, each named by its index."""
        return sorted(path for path in self.pending.glob("*.zip") if path.stem.isdecimal())

    def journal(self, episode: int) -> Path:
        return self.ours / f"{episode:09d}.journal"

    def journals(self) -> list[Path]:
        """Return those of episodes that are being recorded, or were when their recorder died."""
        return sorted(path for path in self.ours.glob("*.journal") if path.stem.isdecimal())

    def files_of(self, episode: int, spec: DatasetSpec) -> list[Path]:
        videos = [self.video(key, episode) for key in spec.video_keys]
        return [*videos, self.log(episode), self.rows(episode), self.summary(episode)]

    def read_settings(self) -> Settings:
        if not self.settings.exists():
            raise DatasetError(f"{self.root} is not a dataset of robot_sim: it has no {_SETTINGS}.")
        try:
            stored = json.loads(self.settings.read_bytes())
            require_known_format(stored, self.settings)
            complete = format_1.completed if stored["format"] == 1 else dict
            spec = DatasetSpec(**complete(stored["contents"]))
            if not (spec.state_names and spec.action_names):
                raise ValueError("it names no state or action")
            return Settings(dict(stored["source"]), spec)
        except DatasetError:
            raise
        except UNREADABLE as error:
            raise damaged(self.settings, error) from None

    def needs_upgrade(self) -> bool:
        self.read_settings()
        return json.loads(self.settings.read_bytes())["format"] < FORMAT or self.is_half_upgraded()

    def is_half_upgraded(self) -> bool:
        return self.info.exists() and self.read_info().get("codebase_version") == HALF_UPGRADED

    def upgrade_advice(self) -> str:
        command = f"robot-sim upgrade {shlex.quote(str(self.root))}"
        if self.is_half_upgraded():
            return f"The upgrade of {self.root} is under way, or was cut off. Run `{command}`."
        return (
            f"{self.root} is from an earlier robot_sim, with wrong quantiles and, for Stretch 4, "
            f"the opposite sign of wrist_roll. Run `{command}`."
        )

    def read_info(self) -> dict[str, Any]:
        try:
            info = dict(json.loads(self.info.read_bytes()))
            for name in ("total_episodes", "total_frames"):
                checks.whole(info[name], name)
        except UNREADABLE as error:
            raise damaged(self.info, error) from None
        return info


def read_scene(path: Path) -> bytes:
    try:
        archive = path.read_bytes()
    except OSError as error:
        raise damaged(path, error) from None
    if content_name(archive) != path.stem:
        raise damaged(path, "it has been changed")
    return archive


_SETTINGS = "robot_sim/dataset.json"

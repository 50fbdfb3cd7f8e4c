"""Where each file of a dataset lies: LeRobot's v3.0 layout, and ours under `robot_sim/`."""

import bisect
import json
import os
import shlex
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from robot_sim.core import checks
from robot_sim.datasets import format_1
from robot_sim.datasets.episode import FORMAT, UNREADABLE, damaged, require_known_format
from robot_sim.datasets.scenes import SCENES
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.errors import DatasetError

LEROBOT_VERSION = "v3.0"
PACKED = 3
"""The first format in which episodes share files."""
HALF_UPGRADED = "half upgraded: run robot-sim upgrade again"
"""Stands for the version in `meta/info.json`, so that LeRobot refuses the dataset."""
CHUNK_SIZE = 1000
_NUMBERED = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA_PATH = f"data/{_NUMBERED}.parquet"
VIDEO_PATH = f"videos/{{video_key}}/{_NUMBERED}.mp4"
ROWS, SUMMARIES, LOGS = "data", "meta/episodes", "robot_sim/episodes"
OLD_HISTOGRAMS = "robot_sim/histograms"  # before format 3
_SUFFIXES = {"data": "parquet", "meta": "parquet", "videos": "mp4", "robot_sim": "zip"}
_LOOSE_CHUNK = 999  # LeRobot reads files in the order of their names, so these come last


def video_folder(key: str) -> str:
    return f"videos/{key}"


def folders_of(spec: DatasetSpec) -> list[str]:
    """Return the folders that have a part of each episode. The summaries point into the rest."""
    return [*map(video_folder, spec.video_keys), LOGS, ROWS, SUMMARIES]


def place_of(number: int) -> dict[str, int]:
    return {"chunk_index": number // CHUNK_SIZE, "file_index": number % CHUNK_SIZE}


def loose_number(episode: int) -> int:
    """Return the number of the files that an episode has to itself until it is packed."""
    return _LOOSE_CHUNK * CHUNK_SIZE + episode % CHUNK_SIZE


def member_name(episode: int, part: str) -> str:
    return f"{episode:09d}/{part}.zip"


@dataclass(frozen=True)
class Member:
    """A file inside a zip file."""

    path: Path
    name: str

    def read_bytes(self) -> bytes:
        with zipfile.ZipFile(self.path) as archive:
            if self.name not in archive.namelist():  # as when it is cut off after an inner zip
                raise ValueError("it lacks episodes")
            return archive.read(self.name)

    def __str__(self) -> str:
        return str(self.path)


@dataclass
class Series:
    """The packed files of one folder, and how full the last is."""

    starts: list[int] = field(default_factory=list)
    """The first episode of each file."""
    size: int = 0
    """The bytes that the last file's episodes took up before they were packed."""
    frames: int = 0
    coding: str = ""
    """Videos can be joined only if this is the same."""


@dataclass
class Packs:
    episodes: int
    """How many are packed. The later ones are loose, which means that each has its own files."""
    series: dict[str, Series]

    def to_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()


@dataclass(frozen=True)
class Settings:
    """Everything that determines a dataset's content. Resuming needs the same settings."""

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
        self.packs = self.ours / "packs.json"
        self.upgraded = self.ours / "upgraded"
        """A whole dataset, whose files are about to replace these."""
        self.scratch = self.ours / "scratch"
        self.pending = self.ours / "pending"

    def file(self, folder: str, number: int) -> Path:
        name = _NUMBERED.format(**place_of(number))
        return self.root / f"{folder}/{name}.{_SUFFIXES[folder.partition('/')[0]]}"

    def loose(self, folder: str, episode: int) -> Path:
        return self.file(folder, loose_number(episode))

    def locate(self, folder: str, episode: int) -> Path:
        """Return the file of a folder that holds an episode."""
        if self.format() < PACKED:
            return self.file(folder, episode)
        packs = self.read_packs()
        if episode >= packs.episodes:
            return self.loose(folder, episode)
        if folder not in packs.series:
            raise damaged(self.packs, f"it says nothing of {folder}")
        return self.file(folder, bisect.bisect_right(packs.series[folder].starts, episode) - 1)

    def log(self, episode: int) -> Path | Member:
        path = self.locate(LOGS, episode)
        return path if self.format() < PACKED else Member(path, member_name(episode, "log"))

    def histograms(self, episode: int) -> Path | Member:
        if self.format() < PACKED:
            return self.file(OLD_HISTOGRAMS, episode)
        return Member(self.locate(LOGS, episode), member_name(episode, "histograms"))

    def scene(self, name: str) -> Path:
        return self.ours / SCENES / f"{Path(name).name}.zip"

    def pending_logs(self) -> list[Path]:
        """Return the episodes that a recorder has kept but not rendered, in order."""
        return sorted(path for path in self.pending.glob("*.zip") if path.stem.isdecimal())

    def journal(self, episode: int) -> Path:
        return self.ours / f"{episode:09d}.journal"

    def journals(self) -> list[Path]:
        """Return the journals of episodes that are being recorded, or whose recorder died."""
        return sorted(path for path in self.ours.glob("*.journal") if path.stem.isdecimal())

    def has_episodes(self) -> bool:
        """Tell whether any episode was begun. Until then, a run may use other settings."""
        folders = (self.upgraded, *(self.root / each for each in (ROWS, "videos", LOGS)))
        return any(each.exists() for each in folders) or any(self.pending_logs() + self.journals())

    def files(self, spec: DatasetSpec, episodes: int) -> list[Path]:
        """Return the files that hold the first `episodes` episodes."""
        if self.format() < PACKED:
            return [self.file(f, each) for f in folders_of(spec) for each in range(episodes)]
        packs, found = self.read_packs(), []
        for folder in folders_of(spec):
            packed = range(len(packs.series.get(folder, Series()).starts))
            loose = map(loose_number, range(packs.episodes, episodes))
            found += [self.file(folder, number) for number in (*packed, *loose)]
        return found

    def leftovers(self, spec: DatasetSpec, episodes: int) -> list[Path]:
        """Return the files of an episode that was never counted, or that has been packed."""
        if self.format() < PACKED:
            found = [self.file(each, episodes) for each in (*folders_of(spec), OLD_HISTOGRAMS)]
            return [path for path in found if path.exists()]
        loose, found = range(self.read_packs().episodes, episodes), []
        for folder in reversed(folders_of(spec)):
            first, wanted = self.loose(folder, 0), {self.loose(folder, each) for each in loose}
            found += sorted({*first.parent.glob(f"file-*{first.suffix}")} - wanted, reverse=True)
        return found

    def format(self) -> int:
        try:
            return checks.whole(json.loads(self.settings.read_bytes())["format"], "format")
        except UNREADABLE as error:
            raise damaged(self.settings, error) from None

    def read_packs(self) -> Packs:
        try:
            stored = json.loads(self.packs.read_bytes())
            series = {folder: Series(**each) for folder, each in dict(stored["series"]).items()}
            for each in series.values():
                for number in (*each.starts, each.size, each.frames):
                    checks.whole(number, "a count")
            return Packs(checks.whole(stored["episodes"], "episodes"), series)
        except UNREADABLE as error:
            raise damaged(self.packs, error) from None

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
        return self.format() < FORMAT or self.is_half_upgraded()

    def is_half_upgraded(self) -> bool:
        return self.info.exists() and self.read_info().get("codebase_version") == HALF_UPGRADED

    def refuse_half_an_upgrade(self) -> None:
        if self.is_half_upgraded():
            raise DatasetError(self.upgrade_advice())

    def upgrade_advice(self) -> str:
        command = f"robot-sim upgrade {shlex.quote(str(self.root))}"
        if self.is_half_upgraded():
            return f"The upgrade of {self.root} is under way, or was cut off. Run `{command}`."
        if self.format() > 1:
            return f"{self.root} loads slowly, as its episodes are not packed. Run `{command}`."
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


_SETTINGS = "robot_sim/dataset.json"


def has_task_state(layout: Layout, cameras: Sequence[str] | None) -> bool:
    """Tell whether to store the task's state. A new dataset gets it if it has no cameras."""
    if layout.settings.exists() and layout.has_episodes():
        return bool(layout.read_settings().spec.environment_names)
    return cameras is not None and not cameras

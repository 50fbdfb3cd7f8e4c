"""What we keep of an episode beside LeRobot's files: enough to run it or draw it again.

The file is a zip of `episode.json` and NumPy arrays. It holds no pickle.
"""

import io
import json
import re
import zipfile
import zlib
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.archive import unzip_bytes, zip_bytes
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.state import state_from_json, state_to_json
from robot_sim.errors import DatasetError
from robot_sim.simulation.body_changes import BodyChanges
from robot_sim.simulation.logbook import POSE_FIELDS, Log

FORMAT = 3
_HEADER = "episode.json"
_LONG_EDIT = 10_000  # values, beyond which an edit, as of a texture, is stored as arrays


class Stored(Protocol):
    """A file, or a member of one."""

    def read_bytes(self) -> bytes: ...


class Version(NamedTuple):
    """The model that an episode has from some frame on."""

    frame: int
    bodies: BodyChanges | None
    scene: str
    edits: ModelEdits | None
    """None if the simulator died before it could tell. The model is then exact to six digits."""


@dataclass(frozen=True, kw_only=True)
class Episode:
    scene: str
    """The name of the stored scene."""
    edits: ModelEdits
    """From the stored scene to this episode's model, to the last bit."""
    log: Log
    """It has one frame more than the episode has rows: the instant after the last action."""
    actions: NDArray[np.float32]
    instruction: str
    success: bool
    later_models: tuple[tuple[str, ModelEdits | None], ...] = ()
    """The scene and edits for each of the log's `bodies`."""
    attempt: int | None = None
    seed: int | None = None
    mujoco_version: str = field(default=mujoco.__version__)
    format: int = FORMAT
    """The format of the robot_sim that ran it. An upgrade does not rewrite the log."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "instruction", storable_text(self.instruction))

    def __len__(self) -> int:
        return len(self.actions)

    def versions(self) -> list[Version]:
        later = zip(self.log.bodies, self.later_models, strict=True)
        return [Version(0, None, self.scene, self.edits), *(Version(*a, *b) for a, b in later)]

    def to_bytes(self) -> bytes:
        state = self.log.first_state
        long = {name: each for name, each in self.edits.fields.items() if len(each[0]) > _LONG_EDIT}
        header = {
            **{name: getattr(self, name) for name in _PLAIN},
            "edits": {name: each for name, each in self.edits.fields.items() if name not in long},
            "first_state": state_to_json(state),
            "commands": self.log.commands,
            "undisturbed": self.log.undisturbed,
            "robots": self.log.robots,
            "bodies": self.log.bodies,
            "later_models": [(scene, edits and edits.fields) for scene, edits in self.later_models],
        }
        members = {_HEADER: json.dumps(header).encode()}
        arrays: dict[str, NDArray[Any]] = {"actions": self.actions, **self.log.frames}
        for name, (indices, edited) in long.items():
            arrays[f"edit_steps/{name}"] = np.diff(indices, prepend=0)  # which compress far better
            arrays[f"edit_values/{name}"] = np.array(edited)
        for name, values in arrays.items():
            np.save(buffer := io.BytesIO(), values, allow_pickle=False)
            members[f"{name}.npy"] = buffer.getvalue()
        return zip_bytes(members)

    @classmethod
    def read(cls, path: Stored) -> "Episode":
        try:
            members = unzip_bytes(path.read_bytes())
            header = json.loads(members.pop(_HEADER))
            require_known_format(header, path)
            frames = {
                name.removesuffix(".npy"): np.load(io.BytesIO(content), allow_pickle=False)
                for name, content in members.items()
            }
            actions, first_state = frames.pop("actions"), state_from_json(header["first_state"])
            for name in sorted({key.split("/")[1] for key in frames if "/" in key}):
                steps, values = (frames.pop(f"edit_{part}/{name}") for part in ("steps", "values"))
                header["edits"][name] = steps.cumsum().tolist(), values.tolist()
            _require_whole(header, frames, len(actions))
            robots, bodies = header.get("robots"), header.get("bodies", [])
            return cls(
                later_models=tuple(
                    (scene, None if edits is None else ModelEdits(edits))
                    for scene, edits in header.get("later_models", [])
                ),
                edits=ModelEdits(header["edits"]),
                log=Log(
                    first_state, header["commands"], frames, header["undisturbed"], robots, bodies
                ),
                actions=actions,
                **{name: header[name] for name in _PLAIN},
            )
        except DatasetError:
            raise
        except UNREADABLE as error:
            raise damaged(path, error) from None


_PLAIN = [
    each.name
    for each in fields(Episode)
    if each.name not in ("edits", "log", "actions", "later_models")
]

UNREADABLE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error),
)


def storable_text(text: str) -> str:
    r"""Spell out what UTF-8 cannot hold, such as a Latin-1 terminal's "é" as "\xe9"."""
    text = re.sub("[\udc80-\udcff]", lambda odd: f"\\x{ord(odd[0]) - 0xDC00:x}", text)
    return text.encode(errors="backslashreplace").decode()


def _require_whole(header: dict[str, Any], frames: dict[str, NDArray[Any]], rows: int) -> None:
    """Raise if a part is missing. A zip's list of members has no checksum to reveal that."""
    for name, kind in {"scene": str, "instruction": str, "edits": dict, "commands": list}.items():
        if not isinstance(header[name], kind):
            raise ValueError(f"its {name} is not a {kind.__name__}")
    for name in ("step", "time", "qvel", *POSE_FIELDS, "state", *frames):
        if name not in frames or len(frames[name]) <= rows:
            raise ValueError(f"it lacks frames of {name}")


def damaged(path: Stored, error: object) -> DatasetError:
    cause = "it is missing" if isinstance(error, FileNotFoundError) else error
    return DatasetError(f"Cannot read {path}: {cause}. Restore it from a copy of the dataset.")


def require_known_format(header: dict[str, Any], path: Stored) -> None:
    if header["format"] > FORMAT:
        raise DatasetError(f"{path} is from a newer robot_sim. Upgrade to open it.")

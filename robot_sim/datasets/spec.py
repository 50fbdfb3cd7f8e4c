"""What a dataset's rows hold."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from robot_sim.core import checks
from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.render.effects.config import CameraEffects, checked_effects
from robot_sim.simulation.config import checked_cameras, checked_size
from robot_sim.tasks.task import DEFAULT_SIZE

ENVIRONMENT = "observation.environment_state"
OBJECT_POSES = "labels.object_poses"
LENS_MODELS = ("pinhole", "kannala_brandt", "orthographic")
MEASURED_LEAD = 3
"""The frames by which a measured action is ahead of its state."""
LIDAR = "lidar"
"""The sensor that the flag of that name asks for."""

ActionKind = Literal["command", "measured"]


class Picture(NamedTuple):
    key: str
    camera: str
    """The camera's name, as the recorded robot knows it."""
    turns: int = 0
    """Quarter turns counter-clockwise that make its frames upright."""


class Column(NamedTuple):
    key: str
    width: int
    robot: str = ""
    """For a scan in a dataset of several robots, whose it is."""


class Convention(NamedTuple):
    """The layout of a real robot's datasets.

    Its pictures are cropped to one shape, and it has none of `_OUTCOMES`.
    """

    name: str
    codec: str
    rescaled: tuple[tuple[str, float, float], ...]
    """Columns of the state and action that are in other units, with the factor and offset."""
    files: tuple[tuple[str, str], ...]
    """The name and text of each extra file in `meta/`."""


@dataclass(frozen=True, kw_only=True)
class DatasetSpec:
    """The user's settings, and the columns and images that `fitted` derives from them."""

    fps: int = 30
    cameras: tuple[str, ...] | None = None
    """By default the robot's usual ones. "front_depth" is the depth of the camera "front"."""
    size: tuple[int, int] = DEFAULT_SIZE
    """(width, height) of raw frames. A camera that lies on its side is stored upright."""
    depth: bool = False
    lidar: bool = False
    actions: ActionKind = "command"
    shadows: bool = True
    brightness: float = 1.0
    relight: int | None = None
    """A seed from which each episode gets other directions and colours of light."""
    effects: CameraEffects | None = None

    robot: str = ""
    """The kind of robot, such as "stretch4". This field and those below are derived."""
    robot_name: str = ""
    """Which of the simulation's robots it is; "" for all."""
    state_names: tuple[str, ...] = ()
    action_names: tuple[str, ...] = ()
    environment_names: tuple[str, ...] = ()
    """Those of a task's state, if the rows have it. Its values are in the log."""
    videos: tuple[Picture, ...] = ()
    depths: tuple[Picture, ...] = ()
    scans: tuple[Column, ...] = ()
    """Of the flag `lidar`. Like pictures, they are made from the logged poses."""
    sensors: tuple[Column, ...] = ()
    """Their values are in the log."""
    objects: tuple[str, ...] | None = None
    """The bodies and robots that labels tell apart. None for no labels."""
    convention: Convention | None = None

    def __post_init__(self) -> None:
        for name, value in {
            "fps": checks.whole(self.fps, "fps", 1),
            "cameras": None if self.cameras is None else checked_cameras(self.cameras),
            "objects": None if self.objects is None else tuple(self.objects),
            "convention": self.convention and _checked_convention(*self.convention),
            "size": checked_size(self.size),
            "actions": checks.one_of(self.actions, "actions", ("command", "measured")),
            "brightness": checks.non_negative(self.brightness, "brightness"),
            "relight": None if self.relight is None else checks.whole(self.relight, "relight"),
            "effects": checked_effects(self.effects),
            **{flag: bool(getattr(self, flag)) for flag in ("depth", "lidar", "shadows")},
            **{name: tuple(getattr(self, name)) for name in _NAME_LISTS},
            **{n: tuple(Picture(*p) for p in getattr(self, n)) for n in ("videos", "depths")},
            **{n: tuple(Column(*c) for c in getattr(self, n)) for n in ("scans", "sensors")},
        }.items():
            object.__setattr__(self, name, value)
        if self.size[0] % 2 or self.size[1] % 2:
            raise InvalidValueError(f"Video needs an even width and height, got {self.size}.")
        keys = [
            *self.video_keys,
            *self.depth_keys,
            *(each.key for each in self.scans + self.sensors),
            *[ENVIRONMENT] * bool(self.environment_names),
        ]
        for key in keys:
            if keys.count(key) > 1 or key in ("observation.state", "action", *_SCALARS):
                raise InvalidValueError(
                    f"Two features would share a name in the dataset, {key}. Rename a camera or "
                    "sensor, or leave one out."
                )

    def fitted(self, call: Callable[..., Any]) -> Self:
        """Fill in the robot, pictures and scans, given a simulation's `call`."""
        name, whole = self.robot_name, call("get_description")
        robot, found = (
            whole["robots"].get(name, whole),
            call("get_features", self.cameras, [], name),
        )
        if not (robot["state_names"] and robot["action"]["names"]):
            raise InvalidValueError("A dataset needs a model that has joints and actuators.")
        if self.depth and not found["depth_cameras"]:
            raise InvalidValueError(f"{robot['title']} has no camera for depth. Leave depth off.")
        try:
            lidars = call("get_features", [], [LIDAR] * self.lidar, name)["sensors"]
        except UnknownNameError:
            raise InvalidValueError(f"{robot['title']} has no lidar. Leave lidar off.") from None
        pictures = {e["key"]: e for e in found["cameras"] + found["depth_cameras"] * self.depth}
        videos, depths = (
            tuple(
                Picture(key, e["camera"], e["turns"])
                for key, e in pictures.items()
                if e["kind"] == kind
            )
            for kind in ("rgb", "depth")
        )
        are_several = not name and len(whole["robots"]) > 1
        scans = tuple(
            Column(key, width, sensor.partition("/")[0] * are_several)
            for sensor, columns in lidars.items()
            for key, width in columns.items()
            if key not in [each.key for each in self.sensors]
        )
        return replace(
            self,
            robot=robot["kind"],
            state_names=robot["state_names"],
            action_names=robot["action"]["names"],
            cameras=tuple(each["name"] for each in found["cameras"]),
            videos=videos,
            depths=depths,
            scans=scans,
        )

    def features(self) -> dict[str, dict[str, Any]]:
        """Return LeRobot's description of each feature."""
        features = {}
        for key, _, turns in self.videos:
            height, width = self.shape_of(turns)
            info = {"video.height": height, "video.width": width, "video.fps": self.fps}
            info |= {"video.channels": 3, "has_audio": False, "is_depth_map": False}
            encoding = {"video.codec": self.codec, "video.pix_fmt": "yuv420p"}
            features[key] = _picture("video", [height, width, 3], {**info, **encoding})
        for key, _, turns in self.depths:
            depth = {"is_depth_map": True, "depth_unit": "mm"}
            features[key] = _picture("image", [*self.shape_of(turns), 1], depth)
        actions = self.action_names if self.actions == "command" else self.state_names
        named = {"observation.state": self.state_names, "action": actions}
        named |= {ENVIRONMENT: self.environment_names} if self.environment_names else {}
        for key, names in named.items():
            features[key] = {"dtype": "float32", "shape": [len(names)], "names": list(names)}
        for key, width, _ in (*self.scans, *self.sensors):
            features[key] = {"dtype": "float32", "shape": [width], "names": None}
        for key, labels in self.label_columns().items():
            features[key] = {"dtype": "float32", "shape": [len(labels)], "names": labels}
        # As a picture, a mask would be an input of LeRobot's policies, whatever its key.
        scalars = dict.fromkeys(self.mask_keys, "string") | self.scalars
        return features | {k: {"dtype": t, "shape": [1], "names": None} for k, t in scalars.items()}

    def label_columns(self) -> dict[str, list[str]]:
        """Return the names of the numbers in each label, by its key."""
        if self.objects is None:
            return {}
        poses, boxes = (
            [f"{name}.{part}" for name in self.objects for part in parts] for parts in (_POSE, _BOX)
        )
        of_camera = {"boxes": boxes, "camera_pose": [*_POSE], "intrinsics": [*_LENS]}
        return {OBJECT_POSES: poses} | {
            label_key(kind, each.key): names
            for each in self.labelled
            for kind, names in of_camera.items()
        }

    def shape_of(self, turns: int) -> tuple[int, int]:
        """Return the (height, width) of a camera's upright pictures."""
        width, height = self.size
        return (width, height) if turns % 2 and not self.convention else (height, width)

    @property
    def scalars(self) -> dict[str, str]:
        """The type of each column that says when and where a row is."""
        return {k: t for k, t in _SCALARS.items() if not (self.convention and k in _OUTCOMES)}

    @property
    def codec(self) -> str:
        return self.convention.codec if self.convention else "h264"

    @property
    def labelled(self) -> list[Picture]:
        """One picture of each camera that has labels."""
        in_colour = {each.camera for each in self.videos}
        pictures = [*self.videos, *(each for each in self.depths if each.camera not in in_colour)]
        return [] if self.objects is None else pictures

    @property
    def mask_keys(self) -> list[str]:
        return [label_key("segmentation", each.key) for each in self.labelled]

    @property
    def video_keys(self) -> list[str]:
        return [each.key for each in self.videos]

    @property
    def depth_keys(self) -> list[str]:
        return [each.key for each in self.depths]


_NAME_LISTS = ("state_names", "action_names", "environment_names")
_POSE, _BOX = ("x", "y", "z", "qw", "qx", "qy", "qz"), ("x_min", "y_min", "x_max", "y_max")
_LENS = ("fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "model")
_OUTCOMES = ("next.success", "sim_time")
_SCALARS = {"next.success": "bool", "sim_time": "float64", "timestamp": "float32"}
_SCALARS |= dict.fromkeys(("frame_index", "episode_index", "index", "task_index"), "int64")


def sensor_columns(features: dict[str, Any]) -> tuple[Column, ...]:
    """Return the sensor columns in an answer to `get_features`."""
    return tuple(Column(*each) for own in features["sensors"].values() for each in own.items())


def label_key(kind: str, picture_key: str) -> str:
    return f"labels.{kind}.{picture_key.removeprefix('observation.images.')}"


def _checked_convention(name: str, codec: str, rescaled: Any, files: Any) -> Convention:
    """Check the fields, which may come from a stored file."""
    checks.one_of(codec, "codec", ("h264", "av1"))
    scales = tuple((str(n), float(factor), float(offset)) for n, factor, offset in rescaled)
    return Convention(name, codec, scales, tuple((Path(path).name, text) for path, text in files))


def _picture(dtype: str, shape: list[int], info: dict[str, Any]) -> dict[str, Any]:
    return {"dtype": dtype, "shape": shape, "names": ["height", "width", "channels"], "info": info}

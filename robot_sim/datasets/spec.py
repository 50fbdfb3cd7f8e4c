"""What a dataset's rows hold."""

from dataclasses import dataclass
from typing import Any, Literal

from robot_sim.core import checks
from robot_sim.errors import InvalidValueError
from robot_sim.robots.stretch.calibration import CAMERAS
from robot_sim.robots.stretch.features import FEATURES
from robot_sim.robots.stretch.sensors import SCAN_RAYS
from robot_sim.simulation.config import SCENE, checked_cameras, checked_size
from robot_sim.tasks.camera_names import DEFAULT_SIZE, feature_name, simulator_camera

DEFAULT_CAMERAS = {
    "stretch4": ("head_left", "head_right", "gripper"),
    "stretch3": ("cam_d435i_rgb", "cam_nav_rgb", "gripper"),
}
DEPTH_KEY, DEPTH_CAMERA = "observation.images.gripper_depth", "cam_gripper_depth"
LIDAR_KEY = "observation.lidar"

ActionKind = Literal["command", "measured"]


@dataclass(frozen=True, kw_only=True)
class DatasetSpec:
    robot: str = "stretch4"
    state_names: tuple[str, ...] = FEATURES
    action_names: tuple[str, ...] = FEATURES
    fps: int = 30
    cameras: tuple[str, ...] = DEFAULT_CAMERAS["stretch4"]
    size: tuple[int, int] = DEFAULT_SIZE
    """(width, height) of raw frames. Head cameras are stored upright, the other way round."""
    depth: bool = False
    lidar: bool = False
    actions: ActionKind = "command"
    shadows: bool = True
    brightness: float = 1.0
    relight: int | None = None
    """A seed from which each episode gets other directions and colours of light."""

    def __post_init__(self) -> None:
        cameras = checked_cameras(self.cameras)
        if self.robot != SCENE:
            cameras = tuple(dict.fromkeys(map(feature_name, cameras)))
        elif self.depth or self.lidar:
            raise InvalidValueError("depth and lidar are Stretch's sensors. Leave them off.")
        if not (self.state_names and self.action_names):
            raise InvalidValueError("A dataset needs a model that has joints and actuators.")
        for name, value in {
            "state_names": tuple(self.state_names),
            "action_names": tuple(self.action_names),
            "fps": checks.whole(self.fps, "fps", 1),
            "cameras": cameras,
            "size": checked_size(self.size),
            "actions": checks.one_of(self.actions, "actions", ("command", "measured")),
            "brightness": checks.non_negative(self.brightness, "brightness"),
            "relight": None if self.relight is None else checks.whole(self.relight, "relight"),
            **{flag: bool(getattr(self, flag)) for flag in ("depth", "lidar", "shadows")},
        }.items():
            object.__setattr__(self, name, value)
        if self.size[0] % 2 or self.size[1] % 2:
            raise InvalidValueError(f"Video needs an even width and height, got {self.size}.")
        for camera in self.videos().values():
            known = None if self.robot == SCENE else CAMERAS.get(camera)
            if known and known.kind == "depth":
                raise InvalidValueError(f"{camera} is no colour camera. Ask for depth instead.")
        if len(self.videos()) != len(cameras) or DEPTH_KEY in self.videos():
            raise InvalidValueError(f"Cameras {cameras} would share a name in the dataset.")

    def videos(self) -> dict[str, str]:
        """Return the simulator's name of the camera of each video feature."""
        long_name = str if self.robot == SCENE else simulator_camera
        return {f"observation.images.{_key(each)}": long_name(each) for each in self.cameras}

    def upright_turns(self, camera: str) -> int:
        is_stretch_camera = self.robot != SCENE and camera in CAMERAS
        return CAMERAS[camera].upright_turns if is_stretch_camera else 0

    def features(self) -> dict[str, dict[str, Any]]:
        """Return LeRobot's description of each feature."""
        features = {}
        for key, camera in self.videos().items():
            height, width = self.size if self.upright_turns(camera) % 2 else self.size[::-1]
            info = {"video.height": height, "video.width": width, "video.fps": self.fps}
            info |= {"video.channels": 3, "has_audio": False, "is_depth_map": False}
            encoding = {"video.codec": "h264", "video.pix_fmt": "yuv420p"}
            features[key] = _picture("video", [height, width, 3], {**info, **encoding})
        if self.depth:
            depth = {"is_depth_map": True, "depth_unit": "mm"}
            features[DEPTH_KEY] = _picture("image", [*self.size[::-1], 1], depth)
        actions = self.action_names if self.actions == "command" else self.state_names
        for key, names in (("observation.state", self.state_names), ("action", actions)):
            features[key] = {"dtype": "float32", "shape": [len(names)], "names": list(names)}
        if self.lidar:
            features[LIDAR_KEY] = {"dtype": "float32", "shape": [SCAN_RAYS], "names": None}
        scalars = {"next.success": "bool", "sim_time": "float64", "timestamp": "float32"}
        scalars |= dict.fromkeys(("frame_index", "episode_index", "index", "task_index"), "int64")
        return features | {k: {"dtype": t, "shape": [1], "names": None} for k, t in scalars.items()}


def _key(camera: str) -> str:
    """A feature's name is also a folder's, and a scene may call its camera anything."""
    return "".join(each if each.isalnum() or each in "_-" else "_" for each in camera)


def _picture(dtype: str, shape: list[int], info: dict[str, Any]) -> dict[str, Any]:
    return {"dtype": dtype, "shape": shape, "names": ["height", "width", "channels"], "info": info}

"""What to simulate: plain data, checked once, that can cross to another process."""

import copy
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self, TypeAlias, get_args

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.loading.reader import scene_file
from robot_sim.render.backends import Choice
from robot_sim.render.lens import check_image_size
from robot_sim.robots.stretch.description import Robot
from robot_sim.robots.stretch.family import robot_named
from robot_sim.robots.stretch.scenes import DEFAULT_SCENE
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.names import StretchCameras, camera_name
from robot_sim.sensors.rigs import RIGS
from robot_sim.sensors.sensor import SensorNoise


class TypedModel(Protocol):
    """Such as `robot_sim.mjcf.Mujoco`."""

    def to_mj_spec(self) -> mujoco.MjSpec: ...


Scene: TypeAlias = str | os.PathLike[str] | mujoco.MjSpec | mujoco.MjModel | TypedModel


@dataclass(frozen=True, kw_only=True)
class Config:
    scene: Path | mujoco.MjSpec | mujoco.MjModel
    cameras: tuple[str, ...]
    camera_hz: float
    camera_size: Size | None
    camera_sizes: dict[str, Size]
    renderer: Choice
    noise: SensorNoise
    seed: int
    shadows: bool

    @classmethod
    def checked(
        cls,
        *,
        scene_xml_path: Any = None,
        model: Any = None,
        camera_hz: Any = 30,
        cameras_to_use: Any = (),
        camera_size: Any = None,
        renderer: Any = "auto",
        noise: Any = None,
        seed: Any = 0,
        shadows: bool = True,
        **checked_already: Any,
    ) -> Self:
        """Check a client's arguments, as far as needs no compiled model."""
        if noise is not None and not isinstance(noise, SensorNoise):
            raise InvalidTypeError(f"noise must be a robot_sim.SensorNoise, got {noise!r}.")
        by_camera = camera_size if isinstance(camera_size, Mapping) else {}
        for_all = (
            None if camera_size is None or camera_size is by_camera else checked_size(camera_size)
        )
        return cls(
            scene=_scene(scene_xml_path, model),
            cameras=checked_cameras(() if cameras_to_use is None else cameras_to_use),
            camera_hz=checks.positive(camera_hz, "camera_hz"),
            camera_size=for_all,
            camera_sizes={
                _camera(camera): checked_size(size) for camera, size in by_camera.items()
            },
            renderer=checks.one_of(renderer, "renderer", get_args(Choice)),
            noise=noise or SensorNoise(),
            seed=checks.whole(seed, "seed"),
            shadows=shadows,
            **checked_already,
        )


@dataclass(frozen=True, kw_only=True)
class GenericConfig(Config):
    keyframe: str | int | None = None

    def __post_init__(self) -> None:
        if not (self.keyframe is None or isinstance(self.keyframe, str)):
            object.__setattr__(self, "keyframe", checks.whole(self.keyframe, "keyframe"))


@dataclass(frozen=True, kw_only=True)
class StretchConfig(Config):
    robot: Robot
    """What is added to a scene that holds no robot."""
    asked: tuple[str | None, str | None]
    """The names of the robot and tool, where they were given. A scene's own robot must match."""
    start_translation: NDArray[np.float64] | None
    start_quat: NDArray[np.float64] | None

    @classmethod
    def checked(
        cls,
        *,
        scene_xml_path: Any = None,
        model: Any = None,
        robot: Any = None,
        tool_name: Any = None,
        start_translation: Any = None,
        start_rotation_quat: Any = None,
        **common: Any,
    ) -> Self:
        described = robot_named("stretch4" if robot is None else robot, tool_name)
        if start_translation is not None:
            start_translation = checks.vector(start_translation, "start_translation", 3)
        if start_rotation_quat is not None:
            start_rotation_quat = checks.quaternion(start_rotation_quat, "start_rotation_quat")
        is_default = scene_xml_path is None and model is None
        config = super().checked(
            scene_xml_path=DEFAULT_SCENE if is_default else scene_xml_path,
            model=model,
            robot=described,
            asked=(robot, None if tool_name is None else described.tool.name),
            start_translation=start_translation,
            start_quat=start_rotation_quat,
            **common,
        )
        for camera in (*config.cameras, *config.camera_sizes):
            RIGS[described.name].require_camera(camera)
        return config


def _scene(scene: Any, model: object) -> Path | mujoco.MjSpec | mujoco.MjModel:
    """Return a path, or a copy that the user's later changes do not reach."""
    if model is not None:
        if scene is not None:
            raise InvalidValueError("Give scene_xml_path or model, not both.")
        if not isinstance(model, mujoco.MjModel):
            raise InvalidTypeError(f"model must be a compiled mujoco.MjModel, got {model!r}.")
        scene = model
    if isinstance(scene, mujoco.MjModel):
        return copy.copy(scene)
    if isinstance(scene, mujoco.MjSpec):
        return scene.copy()
    if hasattr(scene, "to_mj_spec"):
        return scene.to_mj_spec()
    if not isinstance(scene, str | os.PathLike):
        raise InvalidTypeError(
            "A scene is the path of a file, an MjSpec, an MjModel or a typed model, got "
            f"{type(scene).__name__}. Write an MjoSpec to a file first, with its to_xml()."
        )
    return scene_file(scene)


def checked_cameras(cameras: object) -> tuple[str, ...]:
    if isinstance(cameras, str) or not isinstance(cameras, Iterable):
        one = cameras if isinstance(cameras, StretchCameras) else repr(cameras)
        raise InvalidTypeError(f"cameras_to_use must be a list, such as [{one}].")
    return tuple(dict.fromkeys(_camera(camera) for camera in cameras))


def _camera(camera: object) -> str:
    if not isinstance(camera, StretchCameras | str):
        raise InvalidTypeError(f"A camera is a StretchCameras member or a name, got {camera!r}.")
    return camera_name(camera)


def checked_size(size: Any) -> Size:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise InvalidTypeError(f"camera_size must be (width, height), got {size!r}.") from None
    check_image_size(width, height)
    return int(width), int(height)

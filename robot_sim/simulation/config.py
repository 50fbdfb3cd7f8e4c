"""What to simulate: plain data, checked once, that can cross to another process."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, get_args

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.loading import scene_file
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.render.backends import Choice
from robot_sim.render.lens import check_image_size
from robot_sim.robots.description import tool_named
from robot_sim.robots.stretch4 import DEFAULT_SCENE
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.names import StretchCameras, calibration_of, camera_name
from robot_sim.sensors.sensor import SensorNoise


@dataclass(frozen=True, kw_only=True)
class StretchConfig:
    scene: Path | mujoco.MjSpec | mujoco.MjModel
    tool_name: str | None
    start_translation: NDArray[np.float64] | None
    start_quat: NDArray[np.float64] | None
    cameras: tuple[str, ...]
    camera_hz: float
    camera_size: Size | None
    camera_sizes: dict[str, Size]
    renderer: Choice
    noise: SensorNoise
    seed: int
    shadows: bool = True

    @classmethod
    def checked(
        cls,
        *,
        scene_xml_path: Any = None,
        model: Any = None,
        camera_hz: Any = 30,
        cameras_to_use: Any = (),
        start_translation: Any = None,
        start_rotation_quat: Any = None,
        tool_name: Any = None,
        camera_size: Any = None,
        renderer: Any = "auto",
        noise: Any = None,
        seed: Any = 0,
        shadows: bool = True,
    ) -> Self:
        """Check the arguments of `StretchMujocoSimulator`, as far as needs no compiled model."""
        if noise is not None and not isinstance(noise, SensorNoise):
            raise InvalidTypeError(f"noise must be a robot_sim.SensorNoise, got {noise!r}.")
        if start_translation is not None:
            start_translation = checks.vector(start_translation, "start_translation", 3)
        if start_rotation_quat is not None:
            start_rotation_quat = checks.quaternion(start_rotation_quat, "start_rotation_quat")
        by_camera = camera_size if isinstance(camera_size, Mapping) else {}
        for_all = (
            None if camera_size is None or camera_size is by_camera else checked_size(camera_size)
        )
        return cls(
            scene=_scene(scene_xml_path, model),
            tool_name=None if tool_name is None else tool_named(tool_name).name,
            start_translation=start_translation,
            start_quat=start_rotation_quat,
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
        )


def _scene(path: object, model: object) -> Path | mujoco.MjSpec | mujoco.MjModel:
    if model is None:
        if isinstance(path, mujoco.MjSpec):
            return path
        return scene_file(DEFAULT_SCENE if path is None else path)
    if path is not None:
        raise InvalidValueError("Give scene_xml_path or model, not both.")
    if not isinstance(model, mujoco.MjModel):
        raise InvalidTypeError(f"model must be a compiled mujoco.MjModel, got {model!r}.")
    return model


def checked_cameras(cameras: object) -> tuple[str, ...]:
    if isinstance(cameras, str) or not isinstance(cameras, Iterable):
        raise InvalidTypeError(f"cameras_to_use must be a list, such as [{cameras!r}].")
    return tuple(dict.fromkeys(_camera(camera) for camera in cameras))


def _camera(camera: object) -> str:
    if not isinstance(camera, StretchCameras | str):
        raise InvalidTypeError(f"A camera is a StretchCameras member or a name, got {camera!r}.")
    name = camera_name(camera)
    if name in StretchCameras.__members__:
        calibration_of(name)
    return name


def checked_size(size: Any) -> Size:
    try:
        width, height = size
    except (TypeError, ValueError):
        raise InvalidTypeError(f"camera_size must be (width, height), got {size!r}.") from None
    check_image_size(width, height)
    return int(width), int(height)

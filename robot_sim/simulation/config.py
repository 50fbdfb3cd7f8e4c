"""What to simulate: plain data, checked once, that can cross to another process."""

import copy
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Self, TypeAlias, get_args

import mujoco

from robot_sim.core import checks
from robot_sim.core.paths import DEFAULT_SCENE
from robot_sim.core.plant import native
from robot_sim.core.shared_model import SharedModel
from robot_sim.errors import InvalidTypeError, InvalidValueError
from robot_sim.houses.scenes import resolve_house
from robot_sim.loading.models import announce
from robot_sim.loading.portable import TypedModel
from robot_sim.loading.reader import scene_file
from robot_sim.loading.urdf.translation import Options
from robot_sim.orbit.block import require_own_block
from robot_sim.orbit.model import MjoModel
from robot_sim.render.backends import Choice
from robot_sim.render.effects.config import CameraEffects, checked_effects
from robot_sim.render.lens import check_image_size
from robot_sim.robots.catalog import robot_spec
from robot_sim.robots.spec import RobotSpec, file_options
from robot_sim.sensors.cameras import Size
from robot_sim.sensors.sensor import SensorNoise

Scene: TypeAlias = str | os.PathLike[str] | mujoco.MjSpec | mujoco.MjModel | TypedModel

SCENE = "scene"
"""The name of the robot that a scene's own joints, actuators and sensors make up."""
CAMERA_HZ = 30.0

# A robot or body cannot have these names, because a saved state or the model uses them.
_TAKEN = (SCENE, "world", "orbit", "seed", "bodies")


@dataclass(frozen=True, kw_only=True)
class Config:
    scene: Path | mujoco.MjSpec | mujoco.MjModel | TypedModel
    robots: Mapping[str, RobotSpec] = field(default_factory=dict)
    cameras: tuple[str, ...] = ()
    camera_hz: float = CAMERA_HZ
    camera_rates: Mapping[str, float] = field(default_factory=dict)
    camera_size: Size | None = None
    camera_sizes: Mapping[str, Size] = field(default_factory=dict)
    sensor_rates: Mapping[str, float] = field(default_factory=dict)
    renderer: Choice = "auto"
    noise: SensorNoise = field(default_factory=SensorNoise)
    seed: int = 0
    shadows: bool = True
    effects: CameraEffects | None = None
    keyframe: str | int | None = None
    model: mujoco.MjModel | SharedModel | None = None
    """The scene with its robots, if it is compiled already. It is used as it is."""

    @classmethod
    def checked(
        cls,
        *,
        scene_xml_path: Any = None,
        model: Any = None,
        robots: Any = None,
        camera_hz: Any = CAMERA_HZ,
        cameras_to_use: Any = (),
        camera_size: Any = None,
        sensor_hz: Any = None,
        renderer: Any = "auto",
        noise: Any = None,
        seed: Any = 0,
        shadows: bool = True,
        effects: Any = None,
        keyframe: Any = None,
    ) -> Self:
        """Check a client's arguments, as far as that is possible without compiling the model."""
        if noise is not None and not isinstance(noise, SensorNoise):
            raise InvalidTypeError(f"noise must be a robot_sim.SensorNoise, got {noise!r}.")
        sizes, size = (camera_size, None) if isinstance(camera_size, Mapping) else ({}, camera_size)
        rates, rate = (camera_hz, CAMERA_HZ) if isinstance(camera_hz, Mapping) else ({}, camera_hz)
        is_default = robots and scene_xml_path is None and model is None
        is_index = not (keyframe is None or isinstance(keyframe, str))
        config = cls(
            scene=DEFAULT_SCENE if is_default else _scene(resolve_house(scene_xml_path), model),
            robots=_robots({} if robots is None else robots),
            cameras=checked_cameras(() if cameras_to_use is None else cameras_to_use),
            camera_hz=checks.positive(rate, "camera_hz"),
            camera_rates=_rates(rates, "camera_hz"),
            camera_size=None if size is None else checked_size(size),
            camera_sizes={_name(camera): checked_size(each) for camera, each in sizes.items()},
            sensor_rates=_rates({} if sensor_hz is None else sensor_hz, "sensor_hz"),
            renderer=checks.one_of(renderer, "renderer", get_args(Choice)),
            noise=noise or SensorNoise(),
            seed=checks.whole(seed, "seed"),
            shadows=shadows,
            effects=checked_effects(effects),
            keyframe=checks.whole(keyframe, "keyframe") if is_index else checks.plain(keyframe),
        )
        announce(config.scene, Options())
        for robot in config.robots.values():
            announce(robot.source, file_options(robot))
        return config


def checked_name(name: object, what: str) -> str:
    """Return the name of a robot or body, which becomes the prefix of its parts."""
    text = checks.text(name, f"The name of a {what}")
    if not re.fullmatch(r"\w[\w .-]*", text) or text in _TAKEN:
        raise InvalidValueError(
            f"The name of a {what} has letters, digits, spaces, '_', '.' and '-', and is none of "
            f"{', '.join(_TAKEN)}; got {text!r}."
        )
    return text


def _robots(robots: object) -> dict[str, RobotSpec]:
    if not isinstance(robots, Mapping):
        raise InvalidTypeError(
            f'robots maps names to robots, as in {{"arm": "arm.urdf"}}; got {robots!r}.'
        )
    return {checked_name(name, "robot"): robot_spec(each) for name, each in robots.items()}


def _rates(rates: object, argument: str) -> dict[str, float]:
    if not isinstance(rates, Mapping):
        raise InvalidTypeError(
            f'{argument} maps names to rates, as in {{"imu": 200}}; got {rates!r}.'
        )
    return {_name(key): checks.positive(hz, f"{argument}[{key!r}]") for key, hz in rates.items()}


def _scene(scene: Any, model: object) -> Path | mujoco.MjSpec | mujoco.MjModel:
    """Return a path, or a copy that the user's later changes do not reach."""
    if model is not None:
        if scene is not None:
            raise InvalidValueError("Give scene_xml_path or model, not both.")
        if not isinstance(model, mujoco.MjModel | MjoModel):
            raise InvalidTypeError(f"model must be a compiled mujoco.MjModel, got {model!r}.")
        scene = model
    if scene is None:
        raise InvalidTypeError(
            "There is nothing to simulate. Give a scene, or robots such as "
            'robots={"helper": "stretch4"}.'
        )
    if isinstance(scene, mujoco.MjModel | MjoModel):
        require_own_block(native(scene))
        return copy.copy(native(scene))
    if isinstance(scene, mujoco.MjSpec):
        return scene.copy()
    if hasattr(scene, "to_mj_spec"):
        return scene.to_mj_spec()
    if not isinstance(scene, str | os.PathLike):
        raise InvalidTypeError(
            "A scene is the path of a file, an MjSpec, an MjModel, a typed model or a house, got "
            f"{type(scene).__name__}."
        )
    return scene_file(scene)


def checked_cameras(cameras: object) -> tuple[str, ...]:
    if isinstance(cameras, str) or not isinstance(cameras, Iterable):
        one = cameras if isinstance(cameras, Enum) else repr(cameras)
        raise InvalidTypeError(f"cameras_to_use must be a list, such as [{one}].")
    return tuple(dict.fromkeys(map(_name, cameras)))


def _name(name: object) -> str:
    if not isinstance(name, Enum | str):
        raise InvalidTypeError(
            f"A camera or sensor is a name or a member of an enum, got {name!r}."
        )
    return str(checks.plain(name))


def checked_size(size: Any) -> Size:
    try:
        width, height = checks.plain(size)
    except (TypeError, ValueError):
        raise InvalidTypeError(f"camera_size must be (width, height), got {size!r}.") from None
    check_image_size(width, height)
    return int(width), int(height)

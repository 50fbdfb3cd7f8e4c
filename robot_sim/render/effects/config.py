"""The settings of camera effects, their presets, and their form as text."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, TypeAlias

import numpy as np

from robot_sim.core import checks
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError

Amount: TypeAlias = float | tuple[float, float]

MAX_DISTRACTORS = 50

_AMOUNTS = {
    "exposure": (-8, 8),
    "white_balance": (-2, 2),
    "noise": (0, 100),
    "blur": (0, 20),
    "vignetting": (0, 1),
}
_LARGEST = {
    "contact_shading": 2,
    "stereo_baseline": 1,
    "position_jitter": 0.5,
    "rotation_jitter": 0.5,
    "lens_jitter": 0.3,
    "textures": 1,
    "lights": 1,
}


@dataclass(frozen=True, kw_only=True)
class CameraEffects:
    """How camera images differ from a plain rendering. No effect changes the physics.

    `exposure`, `white_balance`, `noise`, `blur` and `vignetting` each take a number, or a pair
    (low, high). With a pair, each camera gets a random value in that range for each episode.
    """

    antialias: bool = False
    """Average 2 x 2 samples in each colour pixel."""
    contact_shading: float = 0.0
    """Ambient occlusion, up to 2. At 1, the inside of a right angle loses half of its light."""
    exposure: Amount = 0.0
    """The change in brightness, in stops. One stop doubles the light."""
    white_balance: Amount = 0.0
    """How many stops red gains and blue loses. A positive value makes the image warmer."""
    noise: Amount = 0.0
    """The standard deviation of each channel of each pixel, in levels out of 255."""
    blur: Amount = 0.0
    """The standard deviation of a Gaussian, in pixels."""
    vignetting: Amount = 0.0
    """The share of the light that is lost in the corners."""
    stereo_baseline: float = 0.0
    """The distance between a stereo pair's lenses, in metres. Depth gets that pair's artefacts."""
    position_jitter: float = 0.0
    """The largest offset of a camera along each axis, in metres. It lasts for an episode."""
    rotation_jitter: float = 0.0
    """The largest rotation of a camera about each axis, in radians."""
    lens_jitter: float = 0.0
    """The largest relative change of the focal length. The principal point moves too."""
    textures: float = 0.0
    """The share of the scenery's materials that get a random texture."""
    lights: float = 0.0
    """From 0 to 1, how much the direction, brightness and colour of the lights vary."""
    distractors: int = 0
    """How many small objects to add to the view, as far as there is room."""
    seed: int = 0
    """Together with the episode's seed, this determines every random effect."""

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "antialias": bool(checks.one_of(self.antialias, "antialias", (False, True, 0, 1))),
            "distractors": checks.whole(self.distractors, "distractors"),
            "seed": checks.whole(self.seed, "seed"),
            **{n: _within(getattr(self, n), n, 0, most) for n, most in _LARGEST.items()},
            **{n: _amount(getattr(self, n), n, *ends) for n, ends in _AMOUNTS.items()},
        }
        _within(checked["distractors"], "distractors", 0, MAX_DISTRACTORS)
        for name, value in checked.items():
            object.__setattr__(self, name, value)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a preset, settings or both, as in "realistic,distractors=5,exposure=-1:1"."""
        settings: dict[str, Any] = {}
        for item in checks.text(text, "effects").split(","):
            name, has_value, value = (each.strip() for each in item.partition("="))
            if has_value:
                settings[name] = _value(name, value)
            elif name == "antialias":
                settings[name] = True
            elif name in PRESETS:
                settings = PRESETS[name] | settings
            elif name in _NAMES:
                raise InvalidValueError(f"The effect {name} needs a value, as in {name}=0.1.")
            else:
                raise UnknownNameError.among("preset of effects", name, PRESETS)
        return cls(**_known(settings))


_NAMES = [each.name for each in fields(CameraEffects)]
_CLEAN = {"antialias": True, "contact_shading": 1.3}
_REALISTIC = _CLEAN | {
    "exposure": (-0.4, 0.4),
    "white_balance": (-0.15, 0.15),
    "noise": (1.0, 4.0),
    "blur": (0.0, 0.6),
    "vignetting": (0.1, 0.45),
    "stereo_baseline": 0.02,
}
_JITTER = {"position_jitter": 0.005, "rotation_jitter": 0.02, "lens_jitter": 0.03}
PRESETS: dict[str, dict[str, Any]] = {
    "plain": {},
    "clean": _CLEAN,
    "realistic": _REALISTIC,
    "randomized": _REALISTIC | _JITTER | {"textures": 0.7, "lights": 1.0, "distractors": 8},
}


def checked_effects(effects: object) -> CameraEffects | None:
    """Return an argument, or the fields that a dataset stores, as effects. None is plain."""
    if isinstance(effects, str):
        effects = CameraEffects.parse(effects)
    elif isinstance(effects, Mapping):
        effects = CameraEffects(**_known(effects))
    if effects is not None and not isinstance(effects, CameraEffects):
        raise InvalidTypeError(
            f'effects must be a robot_sim.CameraEffects, or text such as "realistic"; got '
            f"{effects!r}."
        )
    return effects if effects and replace(effects, seed=0) != CameraEffects() else None


def generator(effects: CameraEffects, episode: int, topic: str) -> np.random.Generator:
    """Return a stream of its own for each topic, so that one effect does not change another."""
    return np.random.default_rng([zlib.crc32(topic.encode()), effects.seed, 1, episode])


def _known(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    for name in settings:
        if name not in _NAMES:
            raise UnknownNameError.among("effect", name, _NAMES)
    return settings


def _value(name: str, text: str) -> object:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    try:
        numbers = [int(each) if each.isdecimal() else float(each) for each in text.split(":")]
    except ValueError:
        raise InvalidValueError(f"{name} takes a number, or LOW:HIGH; got {text!r}.") from None
    return numbers[0] if len(numbers) == 1 else numbers


def _within(value: object, name: str, low: float, high: float) -> float:
    if not low <= (number := checks.finite(value, name)) <= high:
        raise InvalidValueError(f"{name} must be from {low} to {high}, got {number:g}.")
    return number


def _amount(value: object, name: str, low: float, high: float) -> Amount:
    if not isinstance(checks.plain(value), list):
        return _within(value, name, low, high)
    first, last = (_within(each, name, low, high) for each in checks.vector(value, name, 2))
    if first > last:
        raise InvalidValueError(f"The range of {name} must run upwards, got {first:g} to {last:g}.")
    return first if first == last else (first, last)

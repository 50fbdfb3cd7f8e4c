"""Adding a textured material to a model."""

import io
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import UnknownNameError
from robot_sim.houses.textures.kinds import KINDS
from robot_sim.loading.cache import Cache, code_version

if TYPE_CHECKING:
    from robot_sim.houses.assets import Assets


def add_material(
    spec: mujoco.MjSpec,
    kind: str,
    rng: np.random.Generator,
    color: Sequence[float] | None = None,
    assets: "Assets | None" = None,
) -> str:
    """Add a material of one of `KINDS` to a model, and return its name.

    The pattern has its true size on planes and on the faces of a box that look along its own z.

    Args:
        color: Red, green and blue from 0 to 1. By default, one that suits the kind is drawn.
        assets: If they hold images of this kind, one of those is used, in its own colours.
    """
    if kind not in KINDS:
        raise UnknownNameError.among("kind of material", kind, KINDS)
    look = KINDS[kind]
    # The same draws are made in every case, so that a user's images change nothing else.
    choice, drawn = rng.random(), _draw_color(look.palette, rng)
    if images := assets.textures.get(kind) if assets else None:
        file, color = images[int(choice * len(images))], (1.0, 1.0, 1.0)
    else:
        file = pattern_file(kind, int(choice * look.variants))
    material = spec.add_material(
        name=f"{kind}_{len(spec.materials)}",
        rgba=[*(drawn if color is None else color[:3]), 1.0],
        specular=look.specular,
        emission=look.emission,
        texuniform=look.period is not None,
        texrepeat=[2 / look.period if look.period else 1.0] * 2,  # MuJoCo counts by half sizes
    )
    set_texture(spec, material, file)
    return str(material.name)


def set_texture(spec: mujoco.MjSpec, material: mujoco.MjsMaterial, file: str) -> None:
    """Give a material an image of the cache, which the model holds once however many use it."""
    if spec.texture(name := f"image_{Path(file).stem[:12]}") is None:
        spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, file=file)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name


def pattern_pixels(kind: str, variant: int) -> NDArray[np.uint8]:
    """Return a pattern as (rows, columns) brightnesses, or as (rows, columns, 3) colours."""
    rng = np.random.default_rng([zlib.crc32(kind.encode()), variant])
    return np.asarray(np.rint(255 * KINDS[kind].pattern(variant, rng).clip(0, 1)), np.uint8)


def pattern_file(kind: str, variant: int) -> str:
    """Return the path of a pattern's PNG file in the cache."""
    cache = Cache()

    def make() -> str:
        from PIL import Image

        Image.fromarray(pattern_pixels(kind, variant)).save(buffer := io.BytesIO(), "PNG")
        return cache.store(buffer.getvalue(), ".png")

    return cache.remembered(["pattern", code_version(__file__), kind, variant], make)


def _draw_color(palette: str, rng: np.random.Generator) -> list[float]:
    codes = palette.split()
    code = bytes.fromhex(codes[rng.integers(len(codes))])
    shade = rng.uniform(0.94, 1.0)
    return [round(shade * level / 255, 3) for level in code]

"""Images of any format as PNG, which is what MuJoCo reads."""

import io
from pathlib import Path
from typing import Any

from robot_sim.errors import ModelError
from robot_sim.loading.cache import Cache, code_version, digest_of
from robot_sim.loading.meshes.records import require_size

_MAX_SIDE = 4096


def converted_texture(file: Path, cache: Cache) -> str:
    require_size(file)

    def convert() -> str:
        from PIL import Image

        try:
            with Image.open(file) as image:
                return store_image(image, cache)
        except (OSError, Image.DecompressionBombError, ModelError) as error:
            raise ModelError(f"Cannot read the texture {file}: {error}") from None

    return cache.remembered(["texture", code_version(__file__), digest_of(file)], convert)


def store_image(image: Any, cache: Cache) -> str:
    """Return the path of a Pillow image's file."""
    try:
        (pixels := image.convert("RGB")).thumbnail((_MAX_SIDE, _MAX_SIDE))
    except (OSError, ValueError, SyntaxError) as error:
        raise ModelError(f"A {image.width} x {image.height} texture is damaged: {error}.") from None
    pixels.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return cache.store(buffer.getvalue(), ".png")

"""A model's textures, with mip levels, laid out for the kernel."""

import hashlib
import warnings

import mujoco
import numpy as np

from robot_sim.render.cpu.layout import MAX_MIP_LEVELS, TEXTURE, Array
from robot_sim.render.cpu.sharing import shared

_LEVELS = np.arange(256) / 255
_LINEAR_FROM_SRGB = np.round(
    255 * np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
).astype(np.uint8)


class TextureStore:
    """Converts each texture when it is first drawn, unless some renderer holds the same."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._textures: dict[int, _Texture | None] = {}
        self.table = np.zeros(model.ntex, TEXTURE)
        """It points to texels that last as long as the store."""

    def require(self, index: int) -> int:
        """Make sure that a texture is stored. Return its id, or -1 if there is no such texture."""
        if index not in self._textures:
            exists = 0 <= index < self._model.ntex
            self._textures[index] = texture = self._load(index) if exists else None
            if texture:
                self.table[index] = texture.record
        return index if self._textures[index] else -1

    def _load(self, index: int) -> "_Texture | None":
        try:
            pixels, colour_space = mujoco.mj_loadTexture(self._model, index)
        except (ValueError, mujoco.FatalError) as error:
            warnings.warn(f"Texture {index} cannot be read, so is left out: {error}", stacklevel=2)
            return None
        if pixels.shape[2] < 3 or not pixels.size:
            return None
        is_cube = bool(self._model.tex_type[index] != mujoco.mjtTexture.mjTEXTURE_2D)
        is_srgb = colour_space == mujoco.mjtColorSpace.mjCOLORSPACE_SRGB and not is_cube
        key = hashlib.blake2b(pixels.tobytes()).digest(), pixels.shape, is_cube, is_srgb
        return shared(
            key, lambda: _Texture(_LINEAR_FROM_SRGB[pixels] if is_srgb else pixels, is_cube)
        )


class _Texture:
    """Owns the mip levels to which its TEXTURE `record` points."""

    def __init__(self, pixels: Array, is_cube: bool) -> None:
        height, width, _ = pixels.shape
        faces: Array = np.zeros((height, width, 4), np.uint8)
        faces[..., :3] = pixels[..., :3]
        faces = faces.reshape(-1, width if is_cube else height, width, 4)
        self.record = record = np.zeros(1, TEXTURE)[0]
        self._levels: list[Array] = []
        for level in range(MAX_MIP_LEVELS):
            self._levels.append(texels := _bordered(faces.view(np.int32)[..., 0], is_cube).ravel())
            record["texels"][level] = texels.ctypes.data
            record["height"][level], record["width"][level] = faces.shape[1:3]
            if faces.shape[1:3] == (1, 1):
                break
            faces = _halved(_halved(faces, 1), 2)
        record["is_cube"], record["levels"] = is_cube, len(self._levels)


def _bordered(faces: Array, is_cube: bool) -> Array:
    """Surround each face with the texels that filtering finds past its edges."""
    border = ((0, 0), (1, 1), (1, 1))
    if is_cube:
        return np.broadcast_to(np.pad(faces, border, "edge"), (6, *np.add(faces.shape[1:], 2)))
    return np.pad(faces, border, "wrap")


def _halved(faces: Array, axis: int) -> Array:
    """Average neighbouring texels along an axis."""
    size = faces.shape[axis]
    if size == 1:
        return faces
    first = ((np.arange(size // 2) + 0.5) * size / (size // 2) - 0.5).astype(int)
    words = faces.view(np.uint32)
    a, b = words.take(first, axis), words.take(first + 1, axis)
    # The mean of each byte of two words. One axis rounds up and the other down, to cancel out.
    half_difference = ((a ^ b) & 0xFEFEFEFE) >> 1
    mean = (a | b) - half_difference if axis == 1 else (a & b) + half_difference
    return np.asarray(mean.view(np.uint8))

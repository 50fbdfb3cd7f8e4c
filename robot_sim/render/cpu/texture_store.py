"""A model's textures, with mip levels, laid out for the kernel."""

import warnings

import mujoco
import numpy as np

from robot_sim.render.cpu.layout import MAX_MIP_LEVELS, TEXTURE, Array, Textures

_LEVELS = np.arange(256) / 255
_LINEAR_FROM_SRGB = np.round(
    255 * np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
).astype(np.uint8)


class TextureStore:
    """Converts each texture when it is first drawn."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model = model
        self._usable: dict[int, bool] = {}
        self.arrays = Textures(np.zeros(model.ntex, TEXTURE), np.zeros(0, np.int32))

    def require(self, index: int) -> int:
        """Make sure that a texture is stored. Return its id, or -1 if there is no such texture."""
        if not 0 <= index < self._model.ntex:
            return -1
        if index not in self._usable:
            self._usable[index] = self._add(index)
        return index if self._usable[index] else -1

    def _add(self, index: int) -> bool:
        try:
            pixels, colour_space = mujoco.mj_loadTexture(self._model, index)
        except (ValueError, mujoco.FatalError) as error:
            warnings.warn(f"Texture {index} cannot be read, so is left out: {error}", stacklevel=2)
            return False
        height, width, channels = pixels.shape
        if channels < 3 or not pixels.size:
            return False
        is_cube = self._model.tex_type[index] != mujoco.mjtTexture.mjTEXTURE_2D
        if colour_space == mujoco.mjtColorSpace.mjCOLORSPACE_SRGB and not is_cube:
            pixels = _LINEAR_FROM_SRGB[pixels]

        faces = np.zeros((height, width, 4), np.uint8)
        faces[..., :3] = pixels[..., :3]
        faces = faces.reshape(-1, width if is_cube else height, width, 4)
        entry, chunks = self.arrays.table[index], [self.arrays.texels]
        entry["is_cube"] = is_cube
        for level in range(MAX_MIP_LEVELS):
            entry["levels"] = level + 1
            entry["start"][level] = sum(map(len, chunks))
            entry["height"][level], entry["width"][level] = faces.shape[1:3]
            chunks.append(_bordered(faces.view(np.int32)[..., 0], is_cube).ravel())
            if faces.shape[1:3] == (1, 1):
                break
            faces = _halved(_halved(faces, 1), 2)
        self.arrays = self.arrays._replace(texels=np.concatenate(chunks))
        return True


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

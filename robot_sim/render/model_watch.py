"""Noticing edits to those parts of a model that a renderer keeps in a form of its own."""

import functools
import zlib

import mujoco
import numpy as np

TEXTURES = ("tex_data", "tex_type", "tex_colorspace")
SHAPES = (
    *("mesh_vert", "mesh_normal", "mesh_texcoord", "mesh_graph"),
    *("mesh_face", "mesh_facenormal", "mesh_facetexcoord", "hfield_data", "hfield_size"),
    *("mesh_vertadr", "mesh_faceadr", "mesh_normaladr", "mesh_texcoordadr", "mesh_graphadr"),
    *("hfield_nrow", "hfield_ncol"),
    *("vis.quality.numslices", "vis.quality.numstacks", "vis.quality.numquads"),
)


class ModelWatch:
    """Watches some fields of a model, by their dotted names."""

    def __init__(self, model: mujoco.MjModel, *fields: str) -> None:
        self._model, self._fields = model, fields
        self.checksums = self._read()

    def has_changed(self) -> bool:
        """Tell whether any has been edited since the last call. This reads all of their bytes."""
        before, self.checksums = self.checksums, self._read()
        return before != self.checksums

    def _read(self) -> tuple[int, ...]:
        values = (functools.reduce(getattr, name.split("."), self._model) for name in self._fields)
        return tuple(zlib.crc32(np.ravel(each).data) for each in values)

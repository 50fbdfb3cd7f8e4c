"""Changes to what cameras see of a model, made in the `MjvScene` and not in the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.render.scene_arrays import bytes_of

SPARE_PREFIX = "effects."
"""It starts the names of the meshes and textures that a model holds for such changes alone."""
MAX_ADDED_GEOMS = 200

Array = NDArray[Any]
_GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)


class Repaint(NamedTuple):
    """Both have a row for each geom of the model."""

    is_chosen: Array
    fields: Mapping[str, Array]
    """New values for fields of `mjvGeom`."""


@dataclass(frozen=True, eq=False)
class SceneChanges:
    repaints: Sequence[Repaint] = ()
    light_tints: Array | None = None
    """(nlight + 1, 3) factors. The last row is the headlight's."""
    light_tilts: Array | None = None
    """Likewise, what is added to each light's direction."""
    added: Array | None = None
    """Further geoms, from `scene_arrays.bytes_of`."""

    def apply(self, scene: mujoco.MjvScene, geoms: Array, materials: Array, lights: Array) -> None:
        """Change a scene that has just been updated, given its arrays."""
        count, lights = scene.ngeom, lights[: scene.nlight]
        for is_chosen, fields in self.repaints:
            places = np.flatnonzero(geoms["objtype"][:count] == _GEOM)
            places = places[is_chosen[geoms["objid"][places]]]
            ids = geoms["objid"][places]
            for name, values in fields.items():
                geoms[name][places] = values[ids]
            # OpenGL draws a texture only on a geom that claims to have a material.
            materials[places] = np.maximum(materials[places], 0)
        if self.light_tints is not None and self.light_tilts is not None:
            for part in ("ambient", "diffuse", "specular"):
                lights[part] *= self.light_tints[lights["id"]]
            directions = lights["dir"] + self.light_tilts[lights["id"]]
            lights["dir"] = directions / np.linalg.norm(directions, axis=1, keepdims=True)
        if self.added is not None:
            scene.ngeom = end = count + len(self.added)
            bytes_of(geoms)[count:end] = self.added
            geoms["segid"][count:end] = range(count, end)  # or OpenGL gives them no depth

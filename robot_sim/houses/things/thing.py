"""A loose thing, and adding it to a model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.houses.textures.materials import set_texture
from robot_sim.houses.things.design import Solid
from robot_sim.houses.things.surfaces import Floats
from robot_sim.loading.meshes.geoms import HIDDEN


class Part(NamedTuple):
    """A visible mesh. Its files are in the cache."""

    file: str
    rgba: tuple[float, ...]
    texture: str | None = None
    specular: float = 0.05


@dataclass(frozen=True, kw_only=True, eq=False)
class Thing:
    """A small object. Its origin is the middle of the underside of its bounding box."""

    category: str
    color: str
    """A word, such as "red"."""
    size: Floats
    """(3,) metres, the whole extent along its own x, y and z."""
    mass: float
    """Kilograms."""
    rooms: tuple[str, ...]
    """The categories of room where it belongs."""
    parts: Sequence[Part] = field(repr=False)
    solids: Sequence[Solid] = field(repr=False)
    scale: float = field(repr=False)
    """Metres for each unit of the parts and solids."""
    origin: Floats = field(repr=False)
    """(3,), in the units of the parts and solids."""

    def add_to(
        self, spec: mujoco.MjSpec, name: str, position: Sequence[float], heading: float = 0.0
    ) -> mujoco.MjsBody:
        """Add it as a free body, which is at rest if `position` is on a level surface.

        Args:
            spec: The model to add it to.
            name: The name of the body and of its joint.
            position: (3,) metres in the world.
            heading: Radians about z.
        """
        quat = [math.cos(heading / 2), 0, 0, math.sin(heading / 2)]
        body = spec.worldbody.add_body(name=name, pos=position, quat=quat)
        body.add_freejoint(name=name, align=False)
        for part in self.parts:
            body.add_geom(
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=self._mesh(spec, part.file, mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL),
                pos=-self.scale * self.origin,
                material=_material(spec, part),
                rgba=part.rgba,
                mass=0,
                contype=0,
                conaffinity=0,
            )
        volume = sum(solid.volume for solid in self.solids)
        for solid in self.solids:
            geom = body.add_geom(
                type=solid.type,
                size=self.scale * np.array(solid.size),
                pos=self.scale * (solid.position - self.origin),
                quat=solid.quat,
                mass=self.mass * solid.volume / volume,
                group=HIDDEN,
            )
            if solid.file:
                convex = mujoco.mjtMeshInertia.mjMESH_INERTIA_CONVEX
                geom.meshname = self._mesh(spec, solid.file, convex)
        return body

    def _mesh(self, spec: mujoco.MjSpec, file: str, inertia: mujoco.mjtMeshInertia) -> str:
        name = f"{self.category}_{Path(file).stem[:8]}_{int(inertia)}_{self.scale:.4g}"
        if spec.mesh(name) is None:
            spec.add_mesh(name=name, file=file, scale=[self.scale] * 3, inertia=inertia)
        return name


def _material(spec: mujoco.MjSpec, part: Part) -> str:
    """Return a shared material's name. Each geom has its own colour, so few are needed."""
    name = f"thing_{part.specular}"
    name += f"_{Path(part.texture).stem[:12]}" if part.texture else ""
    if spec.material(name) is None:
        material = spec.add_material(name=name, specular=part.specular)
        if part.texture:
            set_texture(spec, material, part.texture)
    return name

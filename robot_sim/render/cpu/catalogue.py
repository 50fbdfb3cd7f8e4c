"""Which shapes make up each type of geom."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco import mjtGeom

from robot_sim.errors import InvalidValueError
from robot_sim.render.cpu import deformables, detail, tessellate
from robot_sim.render.cpu.detail import Level
from robot_sim.render.cpu.layout import THIN, UNSCALED, Record
from robot_sim.render.cpu.shapes import Shape
from robot_sim.render.cpu.sharing import shared
from robot_sim.render.cpu.tessellate import Triangles

_IN_METRES = (UNSCALED, UNSCALED, UNSCALED)
_DISC_SLICES = 64
_BOX = int(mjtGeom.mjGEOM_BOX)
_CHANGING = {int(getattr(mjtGeom, f"mjGEOM_{name}")) for name in ("PLANE", "DISC", "SKIN", "FLEX")}


class Part(NamedTuple):
    """A shape and how it sits in its geom: the leading fields of an INSTANCE."""

    shape: Shape
    scaled_by: tuple[int, int, int] = (0, 1, 2)
    shift: float = 0.0
    is_solid: bool = True
    two_sided: bool = False


class Catalogue:
    """Builds each shape when a geom first needs it."""

    def __init__(self, model: mujoco.MjModel, checksums: Hashable) -> None:
        """Models with the same `checksums`, of all that shapes are made from, share them."""
        self._model, self._checksums = model, checksums
        self._fixed: dict[tuple[int, int], list[Part]] = {}

    def parts(self, scene: mujoco.MjvScene, geom: Record) -> Sequence[Part]:
        """Return the parts of a geom of the scene."""
        kind, asset = int(geom["type"]), int(geom["dataid"])
        if kind == _BOX:
            size = geom["size"].tolist()
            asset = sum((THIN * side < max(size)) << axis for axis, side in enumerate(size))
        if kind in _CHANGING:
            return list(self._changing_parts(scene, geom))
        if (key := (kind, asset)) not in self._fixed:
            self._fixed[key] = list(self._fixed_parts(mjtGeom(kind), asset))
        return self._fixed[key]

    def _shape(
        self, key: Hashable, make: Callable[[], Triangles | list[Level]], *, is_line: bool = False
    ) -> Shape:
        """Return the shape with this key, making it unless some renderer holds it."""

        def build() -> Shape:
            made = make()
            return Shape([Level(made)] if isinstance(made, Triangles) else made, is_line=is_line)

        return shared((key, self._checksums), build)

    def _fixed_parts(self, kind: mjtGeom, asset: int) -> Iterator[Part]:
        """Yield the parts that depend only on a geom's type and its asset, or a box's thin axes."""
        model, quality = self._model, self._model.vis.quality
        slices, stacks = quality.numslices, quality.numstacks
        match kind:
            case mjtGeom.mjGEOM_SPHERE | mjtGeom.mjGEOM_ELLIPSOID:
                ball = self._shape(
                    "ball", lambda: detail.rounded(tessellate.sphere, slices, stacks)
                )
                yield Part(ball, (0, 0, 0) if kind == mjtGeom.mjGEOM_SPHERE else (0, 1, 2))
            case mjtGeom.mjGEOM_CAPSULE:
                tube = partial(tessellate.tube, slices)
                yield Part(self._shape(kind, partial(detail.straight, tube, stacks)))
                for end, latitudes in ((1.0, (0, 90)), (-1.0, (-90, 0))):
                    dome = partial(tessellate.sphere, latitudes=latitudes)
                    levels = partial(detail.rounded, dome, slices, stacks // 2)
                    yield Part(self._shape((kind, end), levels), (0, 1, 0), shift=end)
            case mjtGeom.mjGEOM_CYLINDER:
                drum = partial(tessellate.cylinder, slices)
                yield Part(self._shape(kind, partial(detail.straight, drum, stacks)))
            case mjtGeom.mjGEOM_BOX:
                levels = partial(detail.straight, partial(tessellate.box, asset), quality.numquads)
                yield Part(self._shape((kind, asset), levels))
            case mjtGeom.mjGEOM_HFIELD:
                _check_asset("height field", asset, model.nhfield)
                land = partial(tessellate.height_field, model, asset)
                yield Part(self._shape((kind, asset), land), _IN_METRES)
            case mjtGeom.mjGEOM_MESH | mjtGeom.mjGEOM_SDF if asset >= 0:
                mesh, hull = divmod(asset, 2)
                _check_asset("mesh", mesh, model.nmesh)
                make = partial(tessellate.convex_hull if hull else detail.mesh, model, mesh)
                solid = hull or detail.is_closed(tessellate.mesh_geometry(model, mesh)[1])
                yield Part(self._shape(("mesh", asset), make), _IN_METRES, is_solid=bool(solid))
            case mjtGeom.mjGEOM_ARROW | mjtGeom.mjGEOM_ARROW1 | mjtGeom.mjGEOM_ARROW2:
                barbed, double = kind != mjtGeom.mjGEOM_ARROW1, kind == mjtGeom.mjGEOM_ARROW2
                arrow = partial(tessellate.arrow, slices, barbed=barbed, double=double)
                yield Part(self._shape(kind, partial(detail.straight, arrow, stacks)))
            case mjtGeom.mjGEOM_LINE:
                line = partial(tessellate.rods, np.zeros((1, 3)), np.eye(3)[2:], 0.0)
                yield Part(self._shape(kind, line, is_line=True), (UNSCALED, UNSCALED, 2))
            case mjtGeom.mjGEOM_LINEBOX:
                yield Part(self._shape(kind, tessellate.line_box, is_line=True))
            case mjtGeom.mjGEOM_TRIANGLE:
                sheet = self._shape(kind, tessellate.triangle)
                yield Part(sheet, (0, 1, UNSCALED), is_solid=False, two_sided=True)

    def _changing_parts(self, scene: mujoco.MjvScene, geom: Record) -> Iterator[Part]:
        """Yield the parts of a geom whose shapes follow its size or its pose."""
        model, kind, size = self._model, mjtGeom(int(geom["type"])), geom["size"]
        match kind:
            case mjtGeom.mjGEOM_PLANE:
                far = model.vis.map.zfar * model.stat.extent
                sheet = self._shape((kind, size.tobytes(), far), partial(detail.plane, size, far))
                yield Part(sheet, _IN_METRES, is_solid=False, two_sided=True)
            case mjtGeom.mjGEOM_DISC if size[0] > 0:
                hole = float(size[1] / size[0])
                ring = self._shape((kind, hole), partial(tessellate.washer, _DISC_SLICES, hole))
                yield Part(ring, (0, 0, UNSCALED))
            case mjtGeom.mjGEOM_SKIN | mjtGeom.mjGEOM_FLEX:
                is_skin = kind == mjtGeom.mjGEOM_SKIN
                noun, count = ("skin", scene.nskin) if is_skin else ("flex", scene.nflex)
                _check_asset(noun, geom["objid"], count)
                pose = deformables.skin if is_skin else deformables.flex
                for posed in pose(model, scene, geom):
                    yield Part(Shape([Level(posed)]), _IN_METRES, is_solid=False)


def _check_asset(kind: str, asset: int, count: int) -> None:
    if not 0 <= asset < count:
        raise InvalidValueError(
            f"The scene shows {kind} {asset}, but the model has {count}. Update the scene from "
            "the model that the renderer was made for."
        )

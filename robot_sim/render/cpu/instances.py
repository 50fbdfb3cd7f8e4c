"""Which shapes make up the geoms of a scene."""

from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco import mjtGeom

from robot_sim.errors import InvalidValueError
from robot_sim.render.cpu import tessellate
from robot_sim.render.cpu.layout import INSTANCE, UNSCALED, Array, Record
from robot_sim.render.cpu.shape_store import Shape, ShapeStore
from robot_sim.render.cpu.tessellate import Triangles
from robot_sim.render.cpu.texture_store import TextureStore

_IN_METRES = (UNSCALED, UNSCALED, UNSCALED)
_DEFORMABLE = (int(mjtGeom.mjGEOM_FLEX), int(mjtGeom.mjGEOM_SKIN))
_SHAPED_BY_SIZE = (int(mjtGeom.mjGEOM_PLANE), int(mjtGeom.mjGEOM_DISC))
_DISC_SLICES = 64


class _Part(NamedTuple):
    shape: Shape
    scaled_by: tuple[int, int, int] = (0, 1, 2)
    shift: float = 0.0
    two_sided: bool = False
    is_line: bool = False


class Instances(NamedTuple):
    """The instances of a scene, and the instance of each packet."""

    table: Array
    of_packet: Array


class InstanceBuilder:
    """Lists instances, and does so again only when the scene's make-up changes.

    Poses, sizes and colours are not copied: the kernel reads them from the geoms.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self.shapes = ShapeStore()
        self.textures = TextureStore(model)
        self._model = model
        self._built: dict[Hashable, tuple[Hashable, Shape]] = {}
        self._make_up: list[bytes] | None = None
        self._sized = np.zeros(0, int)
        self._instances = Instances(np.zeros(0, INSTANCE), np.zeros(0, np.int32))

    def build(self, scene: mujoco.MjvScene, geoms: Array) -> Instances:
        """Return the instances of `geoms`, which are those in use in the scene."""
        if self._make_up is not None and self._describe(geoms) == self._make_up:
            return self._instances
        rows, packets = [], 0
        for index, geom in enumerate(geoms):
            texture = self.textures.require(int(geom["texid"]))
            casts = geom["category"] != mujoco.mjtCatBit.mjCAT_DECOR and not is_endless(geom)
            for part in self._parts(scene, geom, index):
                shape = part.shape
                place = (shape.first_cluster, shape.clusters, packets, shape.box)
                look = (-1 if part.is_line else texture, shape.has_texcoords, part.two_sided)
                traits = (casts and not part.is_line, part.is_line)
                rows.append((index, *place, part.scaled_by, part.shift, *look, *traits))
                packets += shape.clusters
        table = np.array(rows, INSTANCE)
        of_packet = np.repeat(np.arange(len(table), dtype=np.int32), table["clusters"])
        self._instances = Instances(table, of_packet)
        self._sized = np.flatnonzero(np.isin(geoms["type"], _SHAPED_BY_SIZE))
        deforms = np.isin(geoms["type"], _DEFORMABLE).any()
        self._make_up = None if deforms else self._describe(geoms)
        return self._instances

    def _describe(self, geoms: Array) -> list[bytes]:
        """Return all that decides which shapes and textures the geoms need."""
        columns = [geoms[name].tobytes() for name in ("type", "dataid", "texid", "category")]
        return [*columns, geoms["size"][self._sized[self._sized < len(geoms)]].tobytes()]

    def _shape(
        self,
        key: Hashable,
        make: Callable[[], Triangles],
        version: Hashable = None,
        *,
        is_line: bool = False,
    ) -> Shape:
        """Return the shape with this key, making it if it is new or of another version."""
        if key not in self._built or self._built[key][0] != version:
            self._built[key] = version, self.shapes.put(key, make(), is_line=is_line)
        return self._built[key][1]

    def _parts(self, scene: mujoco.MjvScene, geom: Record, index: int) -> Iterator[_Part]:
        model, quality = self._model, self._model.vis.quality
        slices, stacks = quality.numslices, quality.numstacks
        kind, asset, size = mjtGeom(int(geom["type"])), int(geom["dataid"]), geom["size"]
        match kind:
            case mjtGeom.mjGEOM_SPHERE | mjtGeom.mjGEOM_ELLIPSOID:
                ball = self._shape("sphere", lambda: tessellate.sphere(slices, stacks))
                yield _Part(ball, (0, 0, 0) if kind == mjtGeom.mjGEOM_SPHERE else (0, 1, 2))
            case mjtGeom.mjGEOM_CAPSULE:
                top = self._shape("top", lambda: tessellate.sphere(slices, stacks // 2, lowest=0))
                end = self._shape("end", lambda: tessellate.sphere(slices, stacks // 2, highest=0))
                yield _Part(self._shape("tube", lambda: tessellate.tube(slices, stacks)))
                yield _Part(top, (0, 1, 0), shift=1.0)
                yield _Part(end, (0, 1, 0), shift=-1.0)
            case mjtGeom.mjGEOM_CYLINDER:
                yield _Part(self._shape(kind, lambda: tessellate.cylinder(slices, stacks)))
            case mjtGeom.mjGEOM_BOX:
                yield _Part(self._shape(kind, lambda: tessellate.box(quality.numquads)))
            case mjtGeom.mjGEOM_PLANE:
                far = model.vis.map.zfar * model.stat.extent
                key, version = (kind, asset if asset >= 0 else -1 - index), size.tobytes()
                sheet = self._shape(key, lambda: tessellate.plane(size, far), version)
                yield _Part(sheet, _IN_METRES, two_sided=True)
            case mjtGeom.mjGEOM_HFIELD:
                _check_asset("height field", asset, model.nhfield, index)
                land = self._shape((kind, asset), lambda: tessellate.height_field(model, asset))
                yield _Part(land, _IN_METRES)
            case mjtGeom.mjGEOM_MESH | mjtGeom.mjGEOM_SDF if asset >= 0:
                _check_asset("mesh", asset // 2, model.nmesh, index)
                make = tessellate.convex_hull if asset % 2 else tessellate.mesh
                yield _Part(self._shape(asset, lambda: make(model, asset // 2)), _IN_METRES)
            case mjtGeom.mjGEOM_ARROW | mjtGeom.mjGEOM_ARROW1 | mjtGeom.mjGEOM_ARROW2:
                style = {"barbed": kind != kind.mjGEOM_ARROW1, "double": kind == kind.mjGEOM_ARROW2}
                yield _Part(self._shape(kind, lambda: tessellate.arrow(slices, stacks, **style)))
            case mjtGeom.mjGEOM_LINE:
                ends = np.zeros((1, 3)), np.eye(3)[2:]
                line = self._shape(kind, lambda: tessellate.rods(*ends, 0.0), is_line=True)
                yield _Part(line, (UNSCALED, UNSCALED, 2), is_line=True)
            case mjtGeom.mjGEOM_LINEBOX:
                yield _Part(self._shape(kind, tessellate.line_box, is_line=True), is_line=True)
            case mjtGeom.mjGEOM_TRIANGLE:
                yield _Part(self._shape(kind, tessellate.triangle), (0, 1, UNSCALED))
            case mjtGeom.mjGEOM_DISC if size[0] > 0:
                hole = float(size[1] / size[0])
                ring = self._shape(
                    (kind, index), lambda: tessellate.disc(_DISC_SLICES, 1, hole), hole
                )
                yield _Part(ring, (0, 0, UNSCALED), two_sided=True)
            case mjtGeom.mjGEOM_SKIN:
                _check_asset("skin", geom["objid"], scene.nskin, index)
                posed = tessellate.skin(model, scene, geom["objid"])
                yield _Part(self.shapes.put((kind, index), _into(geom, posed)), _IN_METRES)
            case mjtGeom.mjGEOM_FLEX:
                _check_asset("flex", geom["objid"], scene.nflex, index)
                for number, posed in enumerate(_flex(scene, geom)):
                    shape = self.shapes.put((kind, index, number), _into(geom, posed))
                    yield _Part(shape, _IN_METRES)


def is_endless(geoms: Record) -> Array:
    """Tell which geoms are planes with no edge."""
    size = geoms["size"]
    is_plane = geoms["type"] == int(mjtGeom.mjGEOM_PLANE)
    return np.asarray(is_plane & (size[..., 0] == 0) & (size[..., 1] == 0))


def _check_asset(kind: str, asset: int, count: int, geom: int) -> None:
    if not 0 <= asset < count:
        raise InvalidValueError(
            f"Geom {geom} of the scene shows {kind} {asset}, but the model has {count}. "
            "Update the scene from the model that the renderer was made for."
        )


def _into(geom: Record, triangles: Triangles) -> Triangles:
    """Express triangles of the world in a geom's frame, out of which the kernel maps them."""
    rotation = geom["mat"].reshape(3, 3)
    return triangles._replace(
        positions=(triangles.positions - geom["pos"]) @ rotation,
        normals=triangles.normals @ rotation,
    )


def _flex(scene: mujoco.MjvScene, geom: Record) -> Iterator[Triangles]:
    """Yield the faces, edges and vertices of a flex, as far as the scene shows them."""
    index, (radius, offset, count) = geom["objid"], geom["size"]
    used = scene.flexfaceused[index]
    if geom["dataid"] < 0:  # otherwise the geom is the part of the flex that has one material
        offset, count = 0, used
    if used:
        first = scene.flexfaceadr[index] + int(offset)
        yield tessellate.flex_faces(scene, first, int(count), textured=bool(geom["texcoord"]))
    if (scene.flexskinopt and used) or geom["dataid"] > 0:
        return
    vertices = scene.flexvert.reshape(-1, 3)[scene.flexvertadr[index] :][: scene.flexvertnum[index]]
    if scene.flexedgeopt:
        edges = scene.flexedge.reshape(-1, 2)[scene.flexedgeadr[index] :][
            : scene.flexedgenum[index]
        ]
        yield tessellate.rods(vertices[edges[:, 0]], vertices[edges[:, 1]], radius, slices=12)
    if scene.flexvertopt or scene.flexedgeopt:
        yield tessellate.beads(vertices, radius)

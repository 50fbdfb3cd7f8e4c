"""Reading a mesh file with trimesh, and splitting it by material and by object."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual.material import PBRMaterial, empty_material

from robot_sim.errors import ModelError, RobotSimError
from robot_sim.loading.cache import Cache
from robot_sim.loading.meshes.formats import Unreadable, plain_text, prepared
from robot_sim.loading.meshes.msh import Floats, Ints, from_msh, to_msh, welded
from robot_sim.loading.meshes.records import MAX_PIECES, Mesh, Part, require_triangles
from robot_sim.loading.meshes.textures import store_image

_FLAT, _THICKNESS = 1e-5, 1e-3  # of a piece's length


class _Object(NamedTuple):
    points: Floats
    """(n, 3), or (n, 5) with texture coordinates."""
    faces: Ints
    rgba: tuple[float, ...] | None = None
    image: Any = None


class _Neighbours(trimesh.resolvers.Resolver):
    """The materials, textures and buffers that a mesh file names."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self.missing: list[str] = []

    def get(self, key: str) -> bytes:
        try:
            content = self._read(key)
        except FileNotFoundError:
            self.missing.append(key)
            raise
        return plain_text(content, key) if key.lower().endswith(".mtl") else content

    def write(self, *_: Any) -> NoReturn:
        raise PermissionError

    def namespaced(self, namespace: str) -> "_Neighbours":
        return self

    def keys(self) -> list[str]:
        return []


def convert(file: Path, read_beside: Callable[[str], bytes], cache: Cache) -> Mesh:
    neighbours = _Neighbours(read_beside)
    try:
        with warnings.catch_warnings(action="ignore"):
            objects, turn = _read(file, neighbours)
    except RobotSimError:
        raise
    except Unreadable as error:
        raise ModelError(f"Cannot read the mesh {file}: {error}.") from None
    except Exception as error:  # a damaged file fails anywhere in trimesh, with any error
        cause = error if isinstance(error, OSError) else f"it is damaged ({repr(error)[:300]})"
        raise ModelError(f"Cannot read the mesh {file}: {cause}.") from None
    points, faces = whole = _joined(objects)
    if not _has_area(points, faces):
        raise ModelError(f"Cannot read the mesh {file}: its triangles have no area.")
    by_look: dict[tuple[Any, int], list[_Object]] = {}
    for each in objects:
        by_look.setdefault((each.rgba, id(each.image)), []).append(each)
    parts, textures = [], {id(None): None} | {id(e.image): e.image for e in objects}
    stored = {key: image and store_image(image, cache) for key, image in textures.items()}
    for (rgba, image), group in by_look.items():
        if _has_area(*(part := whole if len(by_look) == 1 else _joined(group))):
            path = cache.store(to_msh(*part), ".msh")
            parts.append(Part(file=path, rgba=list(rgba) if rgba else None, texture=stored[image]))
    return Mesh(
        whole=cache.store(to_msh(*whole), ".msh"),
        parts=parts,
        pieces=[cache.store(to_msh(*_solid(*each)), ".msh") for each in _pieces(objects, whole)],
        bounds=[points[:, :3].min(axis=0).tolist(), points[:, :3].max(axis=0).tolist()],
        turn=turn,
        missing=sorted(set(neighbours.missing)),
    )


def _read(file: Path, neighbours: _Neighbours) -> tuple[list[_Object], list[list[float]] | None]:
    if (kind := file.suffix.lower()[1:]) == "msh":
        return [_Object(*from_msh(file.read_bytes()))], None
    source = prepared(file.read_bytes(), file)
    neighbours.missing += source.missing
    require_triangles(source.faces, file)
    if not source.faces:
        raise Unreadable("it has no triangles")
    scene = trimesh.load_scene(
        io.BytesIO(source.content), kind, neighbours, process=False, **source.options
    )
    upright = source.metres * np.array(source.turn or np.eye(3))
    objects, count = [], 0
    for node in scene.graph.nodes_geometry:
        pose, name = scene.graph[node]
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh) and len(mesh.faces):
            require_triangles(count := count + len(mesh.faces), file)
            linear, faces = upright @ pose[:3, :3], np.asarray(mesh.faces)
            points = np.asarray(mesh.vertices) @ linear.T + upright @ pose[:3, 3]
            if faces.min() < 0 or faces.max() >= len(points):
                raise Unreadable("a face names a vertex that it does not have")
            if not (np.abs(points) < 1e12).all():
                raise Unreadable("a vertex is not a finite number")
            faces = faces[:, ::-1] if np.linalg.det(linear) < 0 else faces
            objects.append(_coloured(points, faces, mesh.visual))
    if count < source.faces:
        raise Unreadable(
            f"only {count:,} of its {source.faces:,} faces can be read. Export it again, as "
            "triangles with no skeleton"
        )
    return objects, source.turn


def _coloured(points: Floats, faces: Ints, visual: Any) -> _Object:
    if visual.kind in ("vertex", "face"):
        return _with_palette(points, faces, np.asarray(visual.face_colors))
    if visual.kind != "texture":
        return _Object(points, faces)
    material, has_uv = visual.material, visual.uv is not None and len(visual.uv) == len(points)
    if has_uv:
        points = np.hstack([points, np.nan_to_num(visual.uv[:, :2])])
    if isinstance(material, PBRMaterial):
        image, colour = material.baseColorTexture, material.baseColorFactor
        rgba = np.ones(4) if colour is None else colour / 255
    elif material.image is not None and np.array_equal(material.image, empty_material().image):
        return _Object(points, faces)  # trimesh's stand-in for no material
    else:
        image = material.image
        rgba = material.diffuse / 255 if image is None else np.ones(4)
        rgba[3] = float(np.ravel(material.kwargs.get("d", 1))[0])
    rgba[3] = rgba[3] or 1  # exporters disagree on whether 0 is clear or opaque
    return _Object(points, faces, tuple(rgba.round(4).tolist()), image if has_uv else None)


def _with_palette(points: Floats, faces: Ints, colours: Ints) -> _Object:
    """MuJoCo has no colours on faces, so each face points at a pixel of its colour."""
    if (colours == colours[0]).all():
        return _Object(points, faces, (*(colours[0, :3] / 255).round(4).tolist(), 1.0))
    codes = (colours[:, :3] >> 2).astype(np.int64) @ (1 << 12, 1 << 6, 1)
    _, first, index = np.unique(codes, return_index=True, return_inverse=True)
    side = math.isqrt(len(first) - 1) + 1
    pixels = np.resize(colours[first, :3], (side, side, 3)).repeat(2, axis=0).repeat(2, axis=1)
    uv = np.column_stack([index % side + 0.5, side - index // side - 0.5]) / side
    corners = np.hstack([points[faces.ravel()], uv.repeat(3, axis=0)])
    faces = np.arange(len(corners)).reshape(-1, 3)
    return _Object(corners, faces, (1.0, 1.0, 1.0, 1.0), Image.fromarray(pixels))


def _joined(objects: Sequence[_Object]) -> tuple[Floats, Ints]:
    width = min(each.points.shape[1] for each in objects)
    starts = np.cumsum([0, *(len(each.points) for each in objects)])
    return welded(
        np.vstack([each.points[:, :width] for each in objects], dtype=np.float32),
        np.vstack([each.faces + start for each, start in zip(objects, starts, strict=False)]),
    )


def _has_area(points: Floats, faces: Ints) -> bool:
    """MuJoCo refuses a mesh that is only a point or a line."""
    return bool(len(faces) and (lengths := _extents(points)[0])[1] > _FLAT * lengths[2])


def _extents(points: Floats) -> tuple[Floats, Floats]:
    """Return the lengths along the principal axes, from the shortest, and those axes as columns."""
    centred = points[:, :3] - points[:, :3].mean(axis=0, dtype=float)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    return np.ptp(axes.T @ centred.T, axis=1), axes


def _pieces(objects: Sequence[_Object], whole: tuple[Floats, Ints]) -> list[tuple[Floats, Ints]]:
    """Open objects are patches of one surface, whose hulls would make a hollow thing."""
    if not 1 < len(objects) <= MAX_PIECES:
        return [whole]
    pieces = []
    for each in objects:
        points, faces = welded(each.points[:, :3], each.faces)
        edges = np.sort(np.stack([faces, np.roll(faces, 1, axis=1)], axis=2), axis=2)
        if (np.unique(edges @ (1 << 32, 1), return_counts=True)[1] % 2).any():
            return [whole]
        if _has_area(points, faces):
            pieces.append((points, faces))
    return pieces or [whole]


def _solid(points: Floats, faces: Ints) -> tuple[Floats, Ints]:
    """Give a flat piece a back, without which it has no hull."""
    lengths, axes = _extents(points)
    if lengths[0] > _FLAT * lengths[2]:
        return points, faces
    front = points[:, :3]
    a, b, c = front[faces].transpose(1, 0, 2)
    side = math.copysign(1, np.cross(b - a, c - a).sum(axis=0) @ axes[:, 0])
    back = front - side * _THICKNESS * lengths[2] * axes[:, 0]
    return np.vstack([front, back]), np.vstack([faces, faces[:, ::-1] + len(front)])

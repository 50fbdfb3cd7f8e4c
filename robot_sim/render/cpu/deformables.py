"""Triangles for skins and flexes, as a scene has posed them, in the frame of their geom."""

from collections.abc import Iterator

import mujoco

from robot_sim.render.cpu import tessellate
from robot_sim.render.cpu.layout import Array, Record
from robot_sim.render.cpu.tessellate import Triangles

_ROD_SLICES = 16


def skin(model: mujoco.MjModel, scene: mujoco.MjvScene, geom: Record) -> Iterator[Triangles]:
    """Yield the one surface of a skin."""
    index = geom["objid"]
    faces = model.skin_face[model.skin_faceadr[index] :][: model.skin_facenum[index]]
    vertices, mapping = faces + scene.skinvertadr[index], model.skin_texcoordadr[index]
    yield _placed(
        geom,
        scene.skinvert.reshape(-1, 3)[vertices],
        scene.skinnormal.reshape(-1, 3)[vertices],
        model.skin_texcoord[faces + mapping] if mapping >= 0 else None,
    )


def flex(model: mujoco.MjModel, scene: mujoco.MjvScene, geom: Record) -> Iterator[Triangles]:
    """Yield the faces, edges and vertices of a flex, as far as the scene shows them."""
    index, (radius, offset, count) = geom["objid"], geom["size"]
    used = scene.flexfaceused[index]
    if geom["dataid"] < 0:  # otherwise the geom is the part of the flex that has one material
        offset, count = 0, used
    if used:
        first = scene.flexfaceadr[index] + int(offset)
        faces = slice(first, first + int(count))
        yield _placed(
            geom,
            scene.flexface.reshape(-1, 3, 3)[faces],
            scene.flexnormal.reshape(-1, 3, 3)[faces],
            scene.flextexcoord.reshape(-1, 3, 2)[faces] if geom["texcoord"] else None,
        )
    if (scene.flexskinopt and used) or geom["dataid"] > 0:
        return
    points = scene.flexvert.reshape(-1, 3)[scene.flexvertadr[index] :][: scene.flexvertnum[index]]
    ends = scene.flexedge.reshape(-1, 2)[scene.flexedgeadr[index] :][: scene.flexedgenum[index]]
    if scene.flexedgeopt or scene.flexskinopt:
        yield _placed(
            geom, *tessellate.rods(points[ends[:, 0]], points[ends[:, 1]], radius, _ROD_SLICES)
        )
    if scene.flexvertopt or scene.flexskinopt:
        yield _placed(geom, *tessellate.beads(points, radius))


def _placed(geom: Record, positions: Array, normals: Array, texcoords: Array | None) -> Triangles:
    rotation = geom["mat"].reshape(3, 3)
    return Triangles((positions - geom["pos"]) @ rotation, normals @ rotation, texcoords)

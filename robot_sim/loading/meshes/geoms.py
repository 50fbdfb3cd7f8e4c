"""Adding parts of a mesh beside its geom, which keeps its name and its mass."""

from collections.abc import Sequence

import mujoco

HIDDEN = 3
"""The group of shapes that cameras and viewers leave out."""

_POSE = ("pos", "quat", "alt", "group")
_CONTACT = (
    *("contype", "conaffinity", "condim", "priority", "friction"),
    *("solref", "solimp", "margin", "gap"),
)


def mesh_geoms(spec: mujoco.MjSpec) -> list[tuple[mujoco.MjsGeom, mujoco.MjsMesh]]:
    """Return each geom that is a mesh, with its asset."""
    assets = {mesh.name: mesh for mesh in spec.meshes}
    geoms = [geom for geom in spec.geoms if geom.type == mujoco.mjtGeom.mjGEOM_MESH]
    return [(geom, assets[geom.meshname]) for geom in geoms if geom.meshname in assets]


def mesh_like(spec: mujoco.MjSpec, asset: mujoco.MjsMesh, name: str, file: str) -> str:
    """Add a mesh with the scale and frame of `asset`, unless it is there. Return its name."""
    if spec.mesh(name) is None:
        spec.add_mesh(
            name=name,
            file=file,
            scale=asset.scale,
            refpos=asset.refpos,
            refquat=asset.refquat,
            inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL,
        )
    return name


def geom_like(geom: mujoco.MjsGeom, mesh: str) -> mujoco.MjsGeom:
    """Add a geom in the place of another, with no mass and no contacts."""
    twin = geom.parent.add_geom(type=geom.type, meshname=mesh, mass=0, contype=0, conaffinity=0)
    for field in _POSE:
        setattr(twin, field, getattr(geom, field))
    if geom.frame is not None:
        twin.set_frame(geom.frame)
    return twin


def collide_as(
    spec: mujoco.MjSpec, geom: mujoco.MjsGeom, asset: mujoco.MjsMesh, files: Sequence[str]
) -> None:
    """Have these mesh files collide in place of a geom."""
    for index, file in enumerate(files):
        piece = geom_like(geom, mesh_like(spec, asset, f"{asset.name} piece {index}", file))
        for field in _CONTACT:
            setattr(piece, field, getattr(geom, field))
        piece.group = HIDDEN
    geom.contype = geom.conaffinity = 0

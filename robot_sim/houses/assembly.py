"""Turning the pieces of a house into MuJoCo's bodies, geoms and joints."""

import functools
import math

import mujoco
import numpy as np

from robot_sim.houses.assets import Assets
from robot_sim.houses.meshes import mesh_file
from robot_sim.houses.naming import Body, handle_names
from robot_sim.houses.pieces import Finish, Mover, Part
from robot_sim.houses.records import Vector
from robot_sim.houses.textures import add_material
from robot_sim.loading.cache import Cache
from robot_sim.loading.meshes.geoms import HIDDEN

Quat = tuple[float, float, float, float]

_Geom = mujoco.mjtGeom
_PRIMITIVES = {
    "box": _Geom.mjGEOM_BOX,
    "plane": _Geom.mjGEOM_PLANE,
    "ellipsoid": _Geom.mjGEOM_ELLIPSOID,
    "cylinder": _Geom.mjGEOM_CYLINDER,
    "capsule": _Geom.mjGEOM_CAPSULE,
}
_PLAIN = {
    "matte": {"specular": 0.05},
    "gloss": {"specular": 0.4},
    "metal": {"specular": 0.7, "shininess": 0.3},
    "glow": {"specular": 0.0, "emission": 0.55},
    "ceiling": {"specular": 0.0, "emission": 0.32},  # for the light that the floor would return
}
# Density in kg/m³, then damping and dry friction in N or N m. Friction holds each where it is left.
_MOTION = {
    "drawer": (250, 8.0, 3.0),
    "cupboard": (250, 0.8, 0.6),
    "fridge": (80, 1.5, 1.0),
    "door": (80, 4.0, 1.5),
}
_SLIM, _TALL = 0.029, 0.95  # half sizes; doors are slim but tall
_FLOOR_GRID = 0.5  # m between the vertices at which a floor is lit


class Assembler:
    """Adds pieces to one model, in which they share their materials and meshes."""

    def __init__(self, spec: mujoco.MjSpec, assets: Assets) -> None:
        self._spec, self._assets, self._cache = spec, assets, Cache()
        self._materials: dict[Finish, str] = {}
        self._meshes: dict[tuple[str, Vector], str] = {}
        self._files: dict[str, str] = {}
        for kind, look in _PLAIN.items():
            spec.add_material(name=f"house_{kind}", **look)

    def add(self, source: Body) -> None:
        piece, origin = source.piece, source.origin()
        body = self._spec.worldbody.add_body(
            name=source.name, pos=source.pose.point(*origin), quat=_about_z(source.pose.heading)
        )
        for part in piece.parts:
            self._add_geom(body, part, origin, 0, piece.casts_shadow)
        for name, mover in zip(source.movers, piece.movers, strict=True):
            self._add_mover(body, name, mover, origin)

    def _add_mover(self, parent: mujoco.MjsBody, name: str, mover: Mover, origin: Vector) -> None:
        density, damping, friction = _MOTION[mover.kind]
        turned = _about_z(mover.swing * mover.start)
        body = parent.add_body(name=name, pos=_minus(mover.origin, origin), quat=turned)
        body.add_joint(
            name=name,
            type=mujoco.mjtJoint.mjJNT_HINGE if mover.swing else mujoco.mjtJoint.mjJNT_SLIDE,
            axis=(0, 0, mover.swing) if mover.swing else (1, 0, 0),
            range=(0, mover.travel),
            ref=mover.start,
            damping=damping,
            frictionloss=friction,
            solref_friction=(0.01, 1),
        )
        for part in mover.parts:
            self._add_geom(body, part, mover.origin, density * part.collides, True)
        for site, handle in zip(handle_names(name, len(mover.handles)), mover.handles, strict=True):
            quat = _frame((handle.facing, 0, 0), (0, 0, 1) if handle.is_upright else (0, 1, 0))
            body.add_site(name=site, pos=_minus(handle.center, mover.origin), quat=quat, group=4)

    def _add_geom(
        self, body: mujoco.MjsBody, part: Part, origin: Vector, density: float, casts_shadow: bool
    ) -> None:
        size, quat = _size_and_turn(part)
        if part.pitch or part.yaw:
            pitch = math.cos(part.pitch / 2), 0.0, math.sin(part.pitch / 2), 0.0
            quat = _product(_about_z(part.yaw), _product(pitch, quat))
        geom = body.add_geom()
        geom.pos, geom.quat, geom.density = _minus(part.center, origin), quat, density
        geom.contype = geom.conaffinity = int(part.collides)
        # The sun is overhead, and each shadow costs. Those of thin, upright parts would not show.
        geom.castshadow = casts_shadow and (min(part.half[:2]) > _SLIM or part.half[2] > _TALL)
        if part.shape in _PRIMITIVES:
            geom.type, geom.size = _PRIMITIVES[part.shape], size
        else:
            geom.type, geom.meshname = _Geom.mjGEOM_MESH, self._mesh(part.shape, size)
        if part.finish is None:
            geom.group = HIDDEN
        elif part.finish.kind in _PLAIN:
            geom.material, geom.rgba = f"house_{part.finish.kind}", (*part.finish.color, 1)
        else:
            geom.material = self._material(part.finish)

    def _material(self, finish: Finish) -> str:
        if finish not in self._materials:
            rng = np.random.default_rng(finish.seed)
            name = add_material(self._spec, finish.kind, rng, finish.color, self._assets)
            self._materials[finish] = name
        return self._materials[finish]

    def _mesh(self, shape: str, size: Vector) -> str:
        scale = round(size[0], 4), round(size[1], 4), round(size[2], 4)
        if shape not in self._files:
            self._files[shape] = self._cache.store(mesh_file(shape), ".obj")
        if (shape, scale) not in self._meshes:
            name = self._meshes[shape, scale] = f"house_{shape}_{len(self._meshes)}"
            shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            self._spec.add_mesh(name=name, file=self._files[shape], scale=scale, inertia=shell)
        return self._meshes[shape, scale]


def _size_and_turn(part: Part) -> tuple[Vector, Quat]:
    half = part.half
    if part.shape == "plane":
        return (half[0], half[1], _FLOOR_GRID / 2), _along(0, 2)
    if part.shape in ("cylinder", "capsule"):
        radius, reach = half[part.axis - 1], half[part.axis]
        size = radius, reach - radius * (part.shape == "capsule"), 0.0
        return size, _along((part.axis + 1) % 3, part.axis)
    if part.shape != "box" or part.finish is None or part.finish.kind in _PLAIN:
        return half, _along(0, 2)
    # A texture has its true size on the faces across a box's z, and wood's grain runs along its x.
    thin = min(range(3), key=half.__getitem__)
    x, y = (axis for axis in range(3) if axis != thin)
    if part.finish.kind == "wood" and half[y] > half[x]:
        x, y = y, x
    return (half[x], half[y], half[thin]), _along(x, thin)


@functools.cache
def _along(x: int, z: int) -> Quat:
    """Return the turn that lays x and z along these axes, and y along the third's positive half."""
    y, up = np.eye(3)[[3 - x - z, z]]
    return _frame(tuple(np.cross(y, up)), tuple(up))


@functools.cache
def _frame(x: Vector, z: Vector) -> Quat:
    mujoco.mju_mat2Quat(quat := np.empty(4), np.column_stack([x, np.cross(z, x), z]).ravel() * 1.0)
    return quat[0], quat[1], quat[2], quat[3]


def _about_z(angle: float) -> Quat:
    return math.cos(angle / 2), 0.0, 0.0, math.sin(angle / 2)


def _product(a: Quat, b: Quat) -> Quat:
    mujoco.mju_mulQuat(quat := np.empty(4), a, b)
    return quat[0], quat[1], quat[2], quat[3]


def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]

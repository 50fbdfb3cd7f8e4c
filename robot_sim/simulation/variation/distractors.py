"""Placing distractors: small objects that cameras see and that nothing touches."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from robot_sim.houses.things import COLORS, Thing, colors_of
from robot_sim.render.scene_arrays import bytes_of, geoms_of
from robot_sim.render.scene_changes import MAX_ADDED_GEOMS, Array
from robot_sim.simulation.variation import surfaces
from robot_sim.simulation.variation.spares import spare_name, spare_things
from robot_sim.simulation.variation.sweep import Sweep

_TRIES = 40  # for each distractor
_FARTHEST = 3.0  # metres from a camera
_SPREAD = 0.6  # the tangent of the largest angle from a camera's axis
_LEVEL = 0.001  # metres by which a surface may be uneven
_SHOWN_GROUPS = np.array([1, 1, 1, 0, 0, 0], np.uint8)
_DOWN = np.array([0.0, 0.0, -1.0])
_RING = np.array([(math.cos(a), math.sin(a), 0) for a in np.arange(8) * math.pi / 4])
_ALIKE = {"cube": "block", "cup": "mug", "mug": "cup"}


class Distractor(NamedTuple):
    thing: Thing
    rgb: Sequence[float]
    position: Array
    heading: float


def place_distractors(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    sweep: Sweep,
    count: int,
    instruction: str,
    rng: np.random.Generator,
) -> list[Distractor]:
    """Return at most `count`, of kinds that the instruction does not name. It alters `data`."""
    things = [each for each in spare_things() if not _is_named(each.category, instruction)]
    is_moving = model.body_treeid[model.geom_bodyid] >= 0
    above = data.geom_xpos[is_moving].mean(axis=0) if is_moving.any() else model.stat.center
    viewpoints = sweep.viewpoints or [np.append(above - _DOWN, np.eye(3))]
    data.geom_xpos[is_moving] = 1e6  # rays are to find only what stays where it is
    # A vivid surface may be a goal, such as a mat to drive to.
    is_support = ~is_moving & ~surfaces.is_vivid(surfaces.colors_of(model)[0])
    placed: list[Distractor] = []
    for _ in range(_TRIES * count if things else 0):
        which, eye, shade, turn, right, up = rng.random(6)
        thing, viewpoint = things[int(which * len(things))], viewpoints[int(eye * len(viewpoints))]
        ray = viewpoint[3:].reshape(3, 3) @ (_SPREAD * (2 * right - 1), _SPREAD * (2 * up - 1), -1)
        foot = _hit(model, data, viewpoint[:3], ray, is_support)
        if foot is None or any(_overlap(each, thing, foot) for each in placed):
            continue
        rim = foot + _radius(thing) * _RING - thing.size[2] * _DOWN
        below = (_hit(model, data, each, _DOWN, is_support) for each in rim)
        if all(each is not None and abs(each[2] - foot[2]) < _LEVEL for each in below):
            if sweep.is_free(foot, _radius(thing), thing.size[2]):
                names = colors_of(thing.category)
                rgb = COLORS[names[int(shade * len(names))]]
                placed.append(Distractor(thing, rgb, foot, 2 * math.pi * turn))
            if len(placed) == count:
                break
    return placed


def scene_geoms(model: mujoco.MjModel, distractors: Sequence[Distractor]) -> Array:
    """Return them as `SceneChanges.added`. They hide others in a segmentation, and have no id."""
    scene, count = mujoco.MjvScene(model, maxgeom=MAX_ADDED_GEOMS), 0
    for thing, rgb, position, heading in distractors:
        cos, sin = math.cos(heading), math.sin(heading)
        turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        for index, part in enumerate(thing.parts):
            mesh, geom = model.mesh(spare_name(part.file)).id, scene.geoms[count]
            # The compiler has moved the mesh to its centre and its principal axes.
            mujoco.mju_quat2Mat(axes := np.empty(9), model.mesh_quat[mesh])
            centre = position + turn @ (model.mesh_pos[mesh] - thing.scale * thing.origin)
            rgba = np.array(part.rgba if index else (*rgb, 1), np.float32)
            rotation = (turn @ axes.reshape(3, 3)).ravel()
            mujoco.mjv_initGeom(
                geom, mujoco.mjtGeom.mjGEOM_MESH, thing.size, centre, rotation, rgba
            )
            geom.dataid, geom.specular = 2 * mesh, part.specular
            geom.objtype = geom.objid = -1
            geom.category, geom.castshadow = mujoco.mjtCatBit.mjCAT_STATIC, True
            geom.transparent, geom.camdist, geom.modelrbound = False, 0, max(thing.size)
            count += 1
    return bytes_of(geoms_of(scene))[:count].copy()


def _is_named(category: str, instruction: str) -> bool:
    words = set(re.findall(r"[a-z]+", instruction.lower()))
    words |= {word.removesuffix(ending) for word in words for ending in ("s", "es")}
    return not {*words, *(_ALIKE.get(word) for word in words)}.isdisjoint(category.split("_"))


def _hit(
    model: mujoco.MjModel, data: mujoco.MjData, start: Array, ray: Array, is_support: Array
) -> Array | None:
    """Return where a ray ends, if that is on a level surface that things may stand on."""
    geom, normal = np.zeros(1, np.int32), np.zeros(3)
    length = mujoco.mj_ray(model, data, start, ray, _SHOWN_GROUPS, True, -1, geom, normal)
    is_level = 0 <= length < _FARTHEST and ray[2] < 0 and normal[2] > 0.999
    return start + length * ray if is_level and is_support[geom[0]] else None


def _radius(thing: Thing) -> float:
    return math.hypot(*thing.size[:2]) / 2


def _overlap(other: Distractor, thing: Thing, foot: Array) -> bool:
    x, y, z = foot - other.position
    is_level = -thing.size[2] < z < other.thing.size[2]
    return bool(is_level and math.hypot(x, y) < _radius(thing) + _radius(other.thing))

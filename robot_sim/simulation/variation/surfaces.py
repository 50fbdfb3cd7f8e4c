"""Random textures for the scenery. Robots and loose objects keep their looks."""

import colorsys
import zlib

import mujoco
import numpy as np

from robot_sim.core.parts import attached_names, names_of
from robot_sim.houses.textures import KINDS
from robot_sim.render.scene_changes import Array, Repaint
from robot_sim.simulation.variation.spares import spare_name, spare_patterns

_UNSET = (0.5, 0.5, 0.5, 1.0)  # the colour with which a geom leaves its own to its material
_VIVID = 0.6  # the saturation from which a colour is likely to be named in an instruction
_PLANE, _BOX, _MESH = (
    int(getattr(mujoco.mjtGeom, f"mjGEOM_{n}")) for n in ("PLANE", "BOX", "MESH")
)


def colors_of(model: mujoco.MjModel) -> tuple[Array, Array]:
    """Return the (ngeom, 4) colours in which geoms are drawn, and whether each is its own."""
    is_own = (model.geom_rgba != _UNSET).any(axis=1)
    of_material = np.vstack([model.mat_rgba, _UNSET])[model.geom_matid]
    return np.where(is_own[:, None], model.geom_rgba, of_material), is_own


def is_vivid(rgba: Array) -> Array:
    return np.asarray(np.ptp(rgba[:, :3], axis=1) > _VIVID * rgba[:, :3].max(axis=1))


def random_textures(model: mujoco.MjModel, share: float, rng: np.random.Generator) -> list[Repaint]:
    """Return new colours and new patterns for a share of the scenery.

    Geoms that looked alike still do. Those that an instruction may call by their colour keep it.
    """
    rgba, is_own = colors_of(model)
    keys = np.column_stack([model.geom_matid, rgba])
    looks, groups = np.unique(keys, axis=0, return_inverse=True)
    # Each look has its own stream, so that bodies which are added later change no other.
    patterns, seed, groups = spare_patterns(), int(rng.integers(2**63)), groups.ravel()
    streams = (np.random.default_rng([seed, zlib.crc32(each)]) for each in looks)
    draws = np.reshape([each.random(6) for each in streams], (-1, 6))
    choices = (draws[:, 0] * len(patterns)).astype(int)
    ids = np.array([model.texture(spare_name(file)).id for _, file in patterns])[choices]
    periods = np.array([KINDS[kind].period for kind, _ in patterns])[choices] * 2 ** -draws[:, 1]
    paints = np.reshape(
        [colorsys.hsv_to_rgb(h, 0.5 * s * s, 1 - 0.6 * v * v) for h, s, v in draws[:, 2:5]], (-1, 3)
    )
    is_chosen = _is_scenery(model) & (draws[groups, 5] < share)
    colors = {"rgba": np.column_stack([paints[groups], rgba[:, 3]])}
    # Other shapes have no texture coordinates that would carry a pattern evenly.
    meshes = np.where(_is(model, _MESH), model.geom_dataid, -1)
    has_uv = np.append(model.mesh_texcoordadr, -1)[meshes] >= 0
    takes_pattern = _is(model, _PLANE) | _is(model, _BOX) | has_uv
    textures = {
        "texid": ids[groups],
        "texuniform": np.zeros(model.ngeom, int),
        "texrepeat": _repeats(model, periods[groups]),
    }
    return [
        Repaint(is_chosen & ~is_own & ~is_vivid(rgba), colors),
        Repaint(is_chosen & takes_pattern, textures),
    ]


def _is(model: mujoco.MjModel, kind: int) -> Array:
    return np.asarray(model.geom_type == kind)


def _is_scenery(model: mujoco.MjModel) -> Array:
    attached = attached_names(model)
    is_robot = np.array([name.partition("/")[0] in attached for name in names_of(model, "body")])
    loose = model.jnt_bodyid[model.jnt_type == int(mujoco.mjtJoint.mjJNT_FREE)]
    joints = model.actuator_trnid[model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_JOINT), 0]
    driven = model.body_rootid[model.jnt_bodyid[joints]]
    is_other = is_robot | np.isin(model.body_rootid, [*loose, *driven])
    return np.asarray(~is_other[model.geom_bodyid])


def _repeats(model: mujoco.MjModel, periods: Array) -> Array:
    """Return how often each geom's pattern repeats, so as to be true on its largest face."""
    sizes = model.geom_size
    thinnest = np.where(_is(model, _PLANE), 2, sizes.argmin(axis=1))
    faces = np.take_along_axis(sizes, np.array([(1, 2), (0, 2), (0, 1)])[thinnest], axis=1)
    repeats = 2 * faces / periods[:, None]
    for geom, axis in np.argwhere(_is(model, _PLANE)[:, None] & (faces <= 0)):
        # MuJoCo moves an endless plane along with the camera, in steps that the pattern must fit.
        material, far = model.geom_matid[geom], model.vis.map.zfar * model.stat.extent
        own = model.mat_texrepeat[material, axis] if material >= 0 else 0
        step = 2 / own if own > 0 else 2.1 * far / (mujoco.mjMAXPLANEGRID - 2)
        repeats[geom, axis] = 2 / step * max(round(step / periods[geom]), 1)
    return np.asarray(repeats)

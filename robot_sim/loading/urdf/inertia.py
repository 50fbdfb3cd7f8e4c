"""Repairing masses and inertias that no real body could have."""

from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from robot_sim.loading.urdf.assets import Assets
from robot_sim.loading.urdf.description import Floats, Link, below
from robot_sim.loading.urdf.elements import add, compiled
from robot_sim.loading.urdf.geoms import Geoms

_MIN_MOMENT = 1e-14  # kg m², just over MuJoCo's own
_SMALL_MASS, _SMALL_RADIUS = 1e-3, 0.01
_ROUNDING = 1e-4


def repair_inertias(links: list[Link], moving: list[Link], assets: Assets) -> dict[str, list[str]]:
    """Repair the links, and return their names by kind of repair. `moving` ones have a joint."""
    repaired: dict[str, list[str]] = {}

    def note(remedy: str, link: Link) -> None:
        repaired.setdefault(remedy, []).append(link.name)

    for link in links:
        if link.mass <= _MIN_MOMENT:
            link.mass = 0.0
            continue
        (least, middle, most), axes = np.linalg.eigh(link.inertia)
        if least < _MIN_MOMENT:
            link.inertia = link.mass * _of_shapes(link, assets)[2]
            note("an inertia that was not positive now follows from the link's shape", link)
        elif most > least + middle:
            link.inertia = axes * (least, middle, least + middle) @ axes.T
            if most > (least + middle) * (1 + _ROUNDING):
                note("a moment greater than the sum of the other two was cut to that sum", link)
    # A link without mass is only a frame, which is fine as long as it is fixed to one with mass.
    for top in moving:
        if not any(each.mass for each in below([top], rigid=True)):
            solids = [each for each in below([top], rigid=True) if each.collisions or each.visuals]
            for link in solids or [top]:
                link.mass, link.centre, per_kilogram = _of_shapes(link, assets)
                link.inertia = link.mass * per_kilogram
                note("a missing mass is that of water in the link's shape, or else 1 g", link)
    return repaired


def principal(inertia: Floats) -> tuple[Floats, Floats]:
    """Return the three moments, safe from MuJoCo's checks, and the quaternion of their axes."""
    moments, axes = np.linalg.eigh(inertia)
    if not (inertia - np.diag(inertia.diagonal())).any():
        moments, axes = inertia.diagonal(), np.eye(3)
    moments = np.maximum(moments, _MIN_MOMENT)
    mujoco.mju_mat2Quat(quat := np.empty(4), (axes * np.linalg.det(axes)).ravel())
    # They must still make a triangle when a stored scene has rounded them to six digits.
    return moments + max(moments.max() * (2 + 2e-5) - moments.sum(), 0), quat


def _of_shapes(link: Link, assets: Assets) -> tuple[float, Floats, Floats]:
    """Return the mass, its centre and the inertia of each kilogram, if the link were of water."""
    root = Element("mujoco")
    geoms = Geoms(add(root, "asset"), assets, mesh_inertia="legacy")
    body = add(add(root, "worldbody"), "body")
    for shape in link.collisions or link.visuals:
        geoms.add_collision(body, shape, link, is_shown=True)
    solid = compiled(root).body(1)
    if (mass := float(solid.mass[0])) < 1e-6:
        return _SMALL_MASS, np.zeros(3), np.eye(3) * 0.4 * _SMALL_RADIUS**2
    mujoco.mju_quat2Mat(flat := np.empty(9), solid.iquat)
    axes = flat.reshape(3, 3)
    return mass, solid.ipos.copy(), axes * solid.inertia @ axes.T / mass

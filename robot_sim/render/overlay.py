"""What videos and viewers show besides the model: planned paths, and an orbit's surroundings."""

import functools
import itertools
import math
from typing import NamedTuple, Self

import mujoco
import numpy as np

from robot_sim.core.checks import numbers
from robot_sim.core.orbits import EARTH, SUN, Sky
from robot_sim.core.parts import Parts
from robot_sim.core.world import World
from robot_sim.errors import InvalidValueError
from robot_sim.render.markers import LINE, Connector, Floats, Marker, axis_arrows

LOOKS = (
    *("body_pos", "body_quat", "cam_pos", "cam_quat", "cam_fovy"),
    *("geom_pos", "geom_quat", "geom_size", "geom_rgba", "geom_matid", "geom_group"),
    *("site_pos", "site_quat", "site_size", "site_rgba", "site_matid", "site_group"),
    *("light_active", "light_ambient", "light_diffuse", "light_specular"),
    *("mat_rgba", "mat_emission", "mat_specular", "mat_reflectance", "tendon_rgba"),
)
"""The model's arrays that programs change on the fly, and that alter the picture."""

_MAX_PATHS, _MAX_SEGMENTS = 100, 900  # the browser viewer takes 1,024 markers in all
_FIRST_PATH, _OTHER_PATHS = (1.0, 0.85, 0.1, 1.0), (0.2, 0.85, 1.0, 0.45)
# The Earth is a miniature at the same angular size. These are in extents of the model.
_HORIZON, _FAR = 600.0, 1000.0
_AIR = 1.002, 1.004, 1.007  # radii of veils, which together fade towards space
_AIR_COLOUR = 0.35, 0.6, 1.0, 0.07


class Overlay(NamedTuple):
    """The part of one picture that is in neither the model nor its data."""

    sky: Sky | None = None
    paths: Floats | None = None

    @classmethod
    def of(cls, world: World) -> Self:
        return cls(None if world.coupling is None else world.coupling.sky(), world.paths)


def checked_paths(paths: object) -> Floats | None:
    """Return a copy of (paths, points, 3) or (points, 3), thinned to what every viewer can draw."""
    if paths is None:
        return None
    array = numbers(paths, "paths")
    if array.ndim not in (2, 3) or array.shape[-1] != 3 or not np.isfinite(array).all():
        raise InvalidValueError(
            f"paths must be finite and of shape (paths, points, 3), got the shape {array.shape}."
        )
    if not array.size:
        return None
    array = array.reshape(-1, *array.shape[-2:])[:_MAX_PATHS]
    points = min(array.shape[1], _MAX_SEGMENTS // len(array) + 1)
    return array[:, np.linspace(0, array.shape[1] - 1, points).round().astype(int)]


class Scenery:
    """Draws overlays for one model, as far as its `<mjorbit>` block asks for them."""

    def __init__(self, model: mujoco.MjModel) -> None:
        parts = Parts(model, "")
        self._material, self._light = parts.get("material", EARTH), parts.get("light", SUN)
        self._texture = parts.get("texture", EARTH)
        self._extent = model.stat.extent
        self.edits_model = self._material is not None or self._light is not None
        """Whether `prepare` and `light` change a model, which must then be a copy."""

    def prepare(self, model: mujoco.MjModel) -> None:
        """Paint the Earth and dim the headlight, before anything draws the model."""
        if self._texture is not None:
            from robot_sim.render.earth import earth_cube  # loads OpenCV

            texels = earth_cube(int(model.tex_width[self._texture])).ravel()
            model.tex_data[model.tex_adr[self._texture] :][: len(texels)] = texels
            look, quality = model.vis.map, model.vis.quality
            look.zfar = max(look.zfar, _FAR)
            # With fewer, the horizon has corners.
            quality.numslices = max(quality.numslices, 192)
            quality.numstacks = max(quality.numstacks, 96)
        if self._light is not None:
            lamp = model.vis.headlight
            lamp.ambient, lamp.diffuse, lamp.specular = [0.16] * 3, [0.14] * 3, [0.0] * 3
            model.light_active[self._light] = True

    def light(self, model: mujoco.MjModel, data: mujoco.MjData, overlay: Overlay) -> None:
        """Shine the Sun's light on data whose poses have been computed."""
        if (light := self._light) is None or (sky := overlay.sky) is None:
            return
        model.light_active[light] = True
        model.light_diffuse[light] = np.multiply(sky.is_lit, (1.0, 0.98, 0.94))
        model.light_specular[light] = 0.3 * sky.is_lit
        model.light_dir[light] = data.light_xdir[light] = -sky.sun
        place = model.stat.center + 3 * self._extent * sky.sun  # where its shadows begin
        model.light_pos[light] = data.light_xpos[light] = place

    def markers(self, overlay: Overlay, eye: Floats) -> list[Marker]:
        """Return what to add to a scene that is seen from `eye`."""
        markers: list[Marker] = []
        if (sky := overlay.sky) is not None:
            if self._material is not None:
                markers += self._earth(sky, eye)
            if sky.frame is not None:
                size = self._extent
                markers += axis_arrows(np.zeros(3), sky.frame, 0.3 * size, 0.003 * size)
        for index, path in enumerate(() if overlay.paths is None else overlay.paths):
            width, colour = (1.5, _OTHER_PATHS) if index else (4.0, _FIRST_PATH)
            steps = itertools.pairwise(path)
            markers += [Connector(LINE, *ends, width, colour, emission=1.0) for ends in steps]
        return markers

    def _earth(self, sky: Sky, eye: Floats) -> list[Marker]:
        if (square := float(sky.position @ sky.position)) <= 1.0:
            return []
        radius = _HORIZON * self._extent / math.sqrt(square - 1.0)
        ball = functools.partial(self._ball, eye - radius * sky.position, sky.rotation)
        air = [functools.partial(ball, k * radius, _AIR_COLOUR) for k in _AIR if k * k < square]
        return [functools.partial(ball, radius, None), *air]

    def _ball(
        self,
        centre: Floats,
        rotation: Floats,
        radius: float,
        rgba: tuple[float, ...] | None,
        geom: mujoco.MjvGeom,
    ) -> None:
        """Make a sphere of a colour, or without one of the Earth's texture."""
        kind, colour = mujoco.mjtGeom.mjGEOM_SPHERE, np.array(rgba or (1, 1, 1, 1), np.float32)
        mujoco.mjv_initGeom(geom, kind, np.full(3, radius), centre, rotation.ravel(), colour)
        # The browser gives a decoration neither texture nor light.
        geom.category, geom.castshadow, geom.specular = mujoco.mjtCatBit.mjCAT_STATIC, False, 0.0
        geom.emission = 0.5 * (self._light is None)
        if rgba is None:
            geom.matid, geom.texid = self._material, self._texture

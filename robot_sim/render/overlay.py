"""What videos and viewers show besides the model: planned paths, and an orbit's surroundings."""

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
from robot_sim.render.markers import LINE, Connector, Floats, Marker, Solid, axis_arrows

LOOKS = (
    *("body_pos", "body_quat", "cam_pos", "cam_quat", "cam_fovy"),
    *("geom_pos", "geom_quat", "geom_size", "geom_rgba", "geom_matid", "geom_group"),
    *("site_pos", "site_quat", "site_size", "site_rgba", "site_matid", "site_group"),
    *("light_active", "light_ambient", "light_diffuse", "light_specular"),
    *("mat_rgba", "mat_emission", "mat_specular", "mat_reflectance", "tendon_rgba"),
)
"""The model's arrays that programs change on the fly, and that alter the picture."""

_MAX_PATHS, _MAX_SEGMENTS = 100, 480
_TILES = 500  # at most. The browser viewer takes 1,024 markers in all
_FIRST_PATH, _OTHER_PATHS = (1.0, 0.85, 0.1, 1.0), (0.2, 0.85, 1.0, 0.45)
# The Earth is a miniature at the same angular size. These are in extents of the model.
_HORIZON, _FAR = 600.0, 1000.0
_AIR = 0.002, 0.004, 0.007  # radii: the heights of veils, which together fade towards space
_AIR_COLOUR = 0.35, 0.6, 1.0, 0.3
_NIGHT = 0.2  # of the brightness of noon
_Shape = mujoco.mjtGeom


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
        self.has_sunlight = self._light is not None
        self.edits_model = self._material is not None or self.has_sunlight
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

    def markers(self, overlay: Overlay, eye: Floats, *, textured: bool = True) -> list[Marker]:
        """Return what to add to a scene that is seen from `eye`.

        Where markers cannot be `textured` or lit, the Earth is a mosaic.
        """
        markers: list[Marker] = []
        if (sky := overlay.sky) is not None:
            if self._material is not None:
                markers += self._earth(sky, eye, textured)
            if sky.frame is not None:
                size = self._extent
                markers += axis_arrows(np.zeros(3), sky.frame, 0.3 * size, 0.003 * size)
        for index, path in enumerate(() if overlay.paths is None else overlay.paths):
            width, colour = (1.5, _OTHER_PATHS) if index else (4.0, _FIRST_PATH)
            steps = itertools.pairwise(path)
            markers += [Connector(LINE, *ends, width, colour, emission=1.0) for ends in steps]
        return markers

    def _earth(self, sky: Sky, eye: Floats, textured: bool) -> list[Marker]:
        if (distance := math.hypot(*sky.position)) <= 1.0:
            return []
        across = math.sqrt(1.0 - distance**-2)  # the radius of the horizon's circle
        radius = _HORIZON * self._extent / (distance * across)
        centre, up = eye - radius * sky.position, sky.position / distance
        glow = 0.5 * (self._light is None)

        # The air is discs in the plane of the horizon, of which only the rims show.
        turn, axes = np.empty(4), np.empty((3, 3))
        mujoco.mju_quatZ2Vec(turn, up)
        mujoco.mju_quat2Mat(axes.reshape(9), turn)
        markers: list[Marker] = []
        for height in _AIR:
            size = radius * np.array([across + height / across, 0.01 * height, 0.0])
            middle = centre + radius * up / distance
            markers.append(Solid(_Shape.mjGEOM_CYLINDER, size, middle, axes, _AIR_COLOUR, glow))
        if not textured:
            return markers + self._mosaic(sky, centre, radius)
        assert self._material is not None
        assert self._texture is not None
        ball = np.full(3, radius), centre, sky.rotation, (1, 1, 1, 1), glow
        return [*markers, Solid(_Shape.mjGEOM_SPHERE, *ball, self._material, self._texture)]

    def _mosaic(self, sky: Sky, centre: Floats, radius: float) -> list[Marker]:
        from robot_sim.render.earth import earth_tiles

        # In steps of ten rows, so that the tiles stay as they are while the height wavers.
        seen = (1.0 - 1.0 / math.hypot(*sky.position)) / 2  # of the whole surface
        rows = min(int(math.sqrt(0.9 * _TILES * math.pi / 4 / seen)) // 10 * 10, 180)
        axes, sides, colours = earth_tiles(rows)
        shown = np.flatnonzero(axes[:, :, 2] @ (sky.position @ sky.rotation) > 1.0)[:_TILES]
        axes, sides, colours = sky.rotation @ axes[shown], sides[shown], colours[shown]
        if self._light is not None:
            colours = colours * (_NIGHT + (1 - _NIGHT) * (axes[:, :, 2] @ sky.sun).clip(0))[:, None]
        sizes = radius * np.column_stack([sides, np.full(len(shown), 1e-5)])
        places = centre + radius * axes[:, :, 2]
        # A ball of their mean colour fills in the horizon.
        ball = np.full(3, radius), centre, sky.rotation, (*colours.sum(0) / max(len(shown), 1), 1)
        boxes = (
            Solid(_Shape.mjGEOM_BOX, sizes[index], places[index], axes[index], (*colour, 1))
            for index, colour in enumerate(colours.tolist())
        )
        return [Solid(_Shape.mjGEOM_SPHERE, *ball), *boxes]

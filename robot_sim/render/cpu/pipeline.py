"""From an `MjvScene` to pixels. Every picture that is drawn on the CPU comes from here."""

import functools
import operator
import sys
from collections.abc import Callable, Collection, Sequence

import mujoco
import numpy as np
from mujoco import mjtRndFlag

from robot_sim.render.cpu import is_compiled
from robot_sim.render.cpu.catalogue import Catalogue
from robot_sim.render.cpu.direct import direct
from robot_sim.render.cpu.instances import NOTHING, Listing, list_instances
from robot_sim.render.cpu.layout import (
    SETTINGS,
    SIGHTING,
    Array,
    Images,
    Job,
    Scene,
    Shadows,
)
from robot_sim.render.cpu.optics import aim, prepare_lens
from robot_sim.render.cpu.shadow_maps import NO_SHADOWS, ShadowMaps, largest_map
from robot_sim.render.cpu.survey import DEFORMS, UNKNOWN, survey
from robot_sim.render.cpu.texture_store import TextureStore
from robot_sim.render.cpu.workers import Workers
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.render.model_watch import SHAPES, TEXTURES, ModelWatch
from robot_sim.render.scene_arrays import geoms_of, lights_of
from robot_sim.render.views import Eye, Kind

_SHADOW, _ADDITIVE = int(mjtRndFlag.mjRND_SHADOW), int(mjtRndFlag.mjRND_ADDITIVE)
_SKYBOX, _HAZE = int(mjtRndFlag.mjRND_SKYBOX), int(mjtRndFlag.mjRND_HAZE)
_FOG, _CULL_FACE = int(mjtRndFlag.mjRND_FOG), int(mjtRndFlag.mjRND_CULL_FACE)
_survey = direct(survey)
_SCALES = operator.attrgetter(
    "haze", "fogstart", "fogend", "shadowclip", "shadowscale", "znear", "zfar"
)


class Shot:
    """A camera with its own copy of the scene. One pipeline reuses it for many frames."""

    def __init__(
        self, intrinsics: CameraIntrinsics, kinds: Collection[Kind], **fields: float
    ) -> None:
        """`kinds` are the images that it fills, and `fields` further ones of CAMERA."""
        self.lens, self.kinds = prepare_lens(intrinsics), kinds
        self.pixels, self.map_size = intrinsics.width * intrinsics.height, largest_map(intrinsics)
        self.camera = self.lens.template.copy()
        self.pose = self.camera.view(np.float32)
        for name, value in fields.items():
            self.camera[name] = value
        self.scene: Scene
        self.listing = NOTHING
        """What the scene was made for."""
        self.lighting = 0
        """A hash of the lights that cast shadows, or 0."""


class Pipeline:
    """Draws one `MjvScene` of one model, as often as it is updated.

    A frame leaves Python's code and data out of cache, and a few hundred calls then take as long as
    drawing a small image. So all that can last from frame to frame is made once.
    """

    def __init__(self, model: mujoco.MjModel, scene: mujoco.MjvScene, threads: int | None) -> None:
        self._model, self._scene = model, scene
        self._geoms, self._lights = geoms_of(scene), lights_of(scene)
        self._queue = np.empty(len(self._geoms) + 1, SIGHTING)
        self._workers = Workers(threads)
        self._shape_edits = ModelWatch(model, *SHAPES)
        self._texture_edits = ModelWatch(model, *TEXTURES)
        self._catalogue = Catalogue(model, self._shape_edits.checksums)
        self._textures, self._sky = TextureStore(model), _sky_of(model)
        self._shadow_maps = functools.cache(functools.partial(ShadowMaps, model))
        self._casting: dict[int, tuple[Listing, int, list[Job]]] = {}
        self._read_options, self._options = _options_reader(model, scene), object()
        self._composition, self._listing = UNKNOWN, Listing(*NOTHING)
        _announce_compilation()

    def refresh(self) -> None:
        """Forget the shapes or the textures if any of them has been edited in the model."""
        if self._shape_edits.has_changed():
            self._catalogue = Catalogue(self._model, self._shape_edits.checksums)
            self._composition = UNKNOWN
        if self._texture_edits.has_changed():
            self._textures, self._sky = TextureStore(self._model), _sky_of(self._model)
            self._composition = UNKNOWN

    def begin(self) -> None:
        """Start an instant, whose captures share the scene's flags and any deforming shapes."""
        options = self._read_options()
        if options != self._options or self._composition & DEFORMS:
            self._options, self._composition = options, UNKNOWN

    def capture(self, shot: Shot, eye: Eye) -> None:
        """Take note of the scene for one camera, so that it can be updated for the next."""
        position, down, ahead, near, far = eye
        aim(shot.pose, position.tolist(), down.tolist(), ahead.tolist(), near, far)
        geoms, lights = self._geoms[: max(self._scene.ngeom, 0)], self._lights[: self._scene.nlight]
        while True:
            if shot.listing is not self._listing:
                room = np.empty(len(self._listing.instances.of_geom) - 1, geoms.dtype)
                shot.scene = self._listing.new_scene(room, self._settings(shot.kinds))
                shot.listing = self._listing
            composition, shot.lighting = _survey(
                geoms, lights, self._composition, shot.camera, shot.scene, self._queue
            )
            if composition == self._composition:
                return
            self._listing = list_instances(self._scene, geoms, self._catalogue, self._textures)
            self._composition = composition

    def draw(self, shots: Sequence[Shot], images: Sequence[Images]) -> None:
        """Fill the images of the instant's shots. Those with maps of one size share them."""
        pixels, jobs = sum([shot.pixels for shot in shots]), []
        by_size: dict[int, Shadows] = {}
        for shot, wanted in zip(shots, images, strict=True):
            if shot.lighting and shot.map_size not in by_size:
                by_size[shot.map_size] = self._cast_shadows(shot, pixels)
            shadows = by_size[shot.map_size] if shot.lighting else NO_SHADOWS
            textures, optics = self._textures.table, shot.lens.optics
            jobs.append(Job(shot.camera, shot.scene, textures, shadows, optics, wanted))
        self._workers.run(jobs, pixels)

    def close(self) -> None:
        """End the threads."""
        self._workers.close()

    def _cast_shadows(self, shot: Shot, pixels: int) -> Shadows:
        """Bring the maps of a shot's size up to date with its scene."""
        maps, geoms = self._shadow_maps(shot.map_size), shot.scene.geoms
        listing, lighting, jobs = self._casting.get(shot.map_size, (None, 0, []))
        if listing is not shot.listing or lighting != shot.lighting:
            maps.start(shot.scene)
            jobs = []
            for light, optics, images in maps.views:
                own = shot.listing.new_scene(np.empty_like(geoms), shot.scene.settings.copy())
                jobs.append(Job(light, own, self._textures.table, NO_SHADOWS, optics, images))
            self._casting[shot.map_size] = shot.listing, shot.lighting, jobs
        for job in jobs:
            _survey(geoms, self._lights, UNKNOWN, job.cameras, job.scene, self._queue)
        self._workers.run(jobs, pixels)
        return maps.shadows

    def _settings(self, kinds: Collection[Kind]) -> Array:
        """Return the SETTINGS that the scene's flags and the model's visual options make."""
        settings, visual, flags = np.zeros(1, SETTINGS), self._model.vis, self._scene.flags
        settings["is_coloured"] = coloured = "rgb" in kinds
        settings["is_measured"] = len(kinds) > coloured
        settings["has_shadows"] = coloured and flags[_SHADOW]
        settings["cull_faces"], settings["additive"] = flags[_CULL_FACE], flags[_ADDITIVE]
        settings["line_width"] = max(int(1.5 * visual.global_.linewidth + 0.5), 1)
        settings["sky"] = self._textures.require(self._sky) if coloured and flags[_SKYBOX] else -1
        if flags[_HAZE] and self._sky >= 0:
            settings["haze"], settings["haze_colour"] = visual.map.haze, visual.rgba.haze[:3]
        if flags[_FOG]:
            start, end, extent = visual.map.fogstart, visual.map.fogend, self._model.stat.extent
            settings["fog_colour"], settings["fog_start"] = visual.rgba.fog[:3], start * extent
            settings["fog_density"] = 1 / max((end - start) * extent, 1e-9)
        return settings


def _options_reader(model: mujoco.MjModel, scene: mujoco.MjvScene) -> Callable[[], object]:
    """Return a function that reads all that settings, shadow maps and planes are made from."""
    visual, statistic = model.vis, model.stat
    scales, common, quality = visual.map, visual.global_, visual.quality
    flags, haze, fog = scene.flags, visual.rgba.haze, visual.rgba.fog
    return lambda: (
        flags.tobytes() + haze.tobytes() + fog.tobytes(),
        _SCALES(scales),
        (common.linewidth, quality.shadowsize, statistic.extent),
    )


def _sky_of(model: mujoco.MjModel) -> int:
    skies = np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)
    return int(skies[0]) if skies.size else -1


@functools.cache
def _announce_compilation() -> None:
    if not is_compiled():
        print("robot_sim: compiling the renderer. This happens once.", file=sys.stderr, flush=True)

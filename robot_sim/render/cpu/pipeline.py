"""From an `MjvScene` to pixels. Every picture that is drawn on the CPU comes from here."""

import functools
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco import mjtRndFlag

from robot_sim.render.cpu import is_compiled
from robot_sim.render.cpu.catalogue import Catalogue
from robot_sim.render.cpu.instances import list_instances
from robot_sim.render.cpu.layout import (
    LIGHT,
    MAX_LIGHTS,
    NO_IMAGES,
    SETTINGS,
    Array,
    Images,
    Instances,
    Job,
    Optics,
    Scene,
    Shadows,
)
from robot_sim.render.cpu.optics import prepare_lens
from robot_sim.render.cpu.shadow_maps import NO_SHADOWS, ShadowMaps
from robot_sim.render.cpu.sightings import nearest_first, sight
from robot_sim.render.cpu.survey import DEFORMS, survey
from robot_sim.render.cpu.texture_store import TextureStore
from robot_sim.render.cpu.workers import Workers
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.render.model_watch import SHAPES, TEXTURES, ModelWatch
from robot_sim.render.scene_arrays import geoms_of, lights_of
from robot_sim.render.views import LENSES_KEPT, Eye, Kind

_SHADOW, _ADDITIVE = int(mjtRndFlag.mjRND_SHADOW), int(mjtRndFlag.mjRND_ADDITIVE)
_SKYBOX, _HAZE = int(mjtRndFlag.mjRND_SKYBOX), int(mjtRndFlag.mjRND_HAZE)
_FOG, _CULL_FACE = int(mjtRndFlag.mjRND_FOG), int(mjtRndFlag.mjRND_CULL_FACE)


class Shot(NamedTuple):
    """A scene as it stood for one camera, and the images to fill from it."""

    scene: Scene
    has_shadows: bool
    camera: Array
    optics: Optics
    images: Images


class Pipeline:
    """Draws one `MjvScene` of one model, as often as it is updated."""

    def __init__(self, model: mujoco.MjModel, scene: mujoco.MjvScene, threads: int | None) -> None:
        self._model = model
        self._scene = scene
        self._geoms, self._lights = geoms_of(scene), lights_of(scene)
        self._geom_bytes = self._geoms.view(np.uint8)  # these copy far faster than fields do
        self._workers = Workers(threads)
        self._catalogue = Catalogue(model)
        self._textures = TextureStore(model)
        self._shadow_maps = ShadowMaps(model)
        self._sky = _sky_of(model)
        self._shape_edits = ModelWatch(model, *SHAPES)
        self._texture_edits = ModelWatch(model, *TEXTURES)
        self._make_up = DEFORMS
        self._instances: Instances
        self._lens = functools.lru_cache(LENSES_KEPT)(prepare_lens)
        _announce_compilation()

    def refresh(self) -> None:
        """Forget the shapes or the textures if any of them has been edited in the model."""
        if self._shape_edits.has_changed():
            self._catalogue = Catalogue(self._model)
        if self._texture_edits.has_changed():
            self._textures, self._sky = TextureStore(self._model), _sky_of(self._model)
        self._make_up = DEFORMS

    def capture(
        self, intrinsics: CameraIntrinsics, eye: Eye, outputs: Mapping[Kind, Array], **fields: float
    ) -> Shot:
        """Take note of the scene for one camera, so that it can be updated for the next.

        `fields` are further ones of CAMERA.
        """
        lens = self._lens(intrinsics)
        images = NO_IMAGES._replace(**{str(kind): image for kind, image in outputs.items()})
        camera = lens.camera(eye.position, eye.down.tolist(), eye.ahead.tolist(), eye.near, eye.far)
        for name, value in fields.items():
            camera[name] = value
        used, dtype = max(self._scene.ngeom, 0), self._geoms.dtype
        geoms = np.frombuffer(self._geom_bytes[: used * dtype.itemsize].copy(), dtype)
        flags, coloured = self._scene.flags.tolist(), len(images.rgb) > 0
        settings, lights = self._settings(flags, coloured), np.zeros(MAX_LIGHTS, LIGHT)
        order, distances = np.empty(len(geoms), np.int32), np.empty(len(geoms), np.float32)
        sources, shadows = self._lights[: self._scene.nlight], coloured and bool(flags[_SHADOW])
        make_up, opaque, lit, casting = survey(
            geoms, sources, shadows, camera, settings, lights, order, distances
        )
        if make_up == DEFORMS or make_up != self._make_up:
            self._instances = list_instances(self._scene, geoms, self._catalogue, self._textures)
            self._make_up = make_up

        transparent = order[opaque:]
        blended = transparent if coloured else transparent[:0]
        if len(blended):
            # MuJoCo paints these from near to far and, unless it only adds them, back again.
            blended = transparent[::-1][distances[opaque:][::-1].argsort(kind="stable")]
            blended = blended if flags[_ADDITIVE] else np.concatenate([blended, blended[::-1]])
        measured = transparent if outputs.keys() - {"rgb"} else transparent[:0]
        seen = functools.partial(sight, geoms, self._instances, camera)
        lists = nearest_first(seen(order[:opaque])), seen(measured), seen(blended)
        scene = Scene(geoms, self._instances, *lists, lights[:lit], settings)
        return Shot(scene, casting > 0, camera, lens.optics, images)

    def draw(self, shots: Sequence[Shot]) -> None:
        """Fill the images of some shots of one instant, which share their shadow maps."""
        shadows = NO_SHADOWS
        if lit := next((shot.scene for shot in shots if shot.has_shadows), None):
            shadows, views = self._shadow_maps.prepare(lit)
            self._workers.run(
                [self._job(_casters(lit, view[0]), NO_SHADOWS, *view) for view in views]
            )
        self._workers.run([self._job(shot.scene, shadows, *shot[2:]) for shot in shots])

    def close(self) -> None:
        """End the threads."""
        self._workers.close()
        self._lens.cache_clear()

    def _job(
        self, scene: Scene, shadows: Shadows, camera: Array, optics: Optics, images: Images
    ) -> Job:
        shapes, textures = self._catalogue.store.arrays, self._textures.arrays
        return Job(camera, scene, shapes, textures, shadows, optics, images)

    def _settings(self, flags: list[int], coloured: bool) -> Array:
        """Return the SETTINGS that the scene's flags and the model's visual options make."""
        settings, visual = np.zeros(1, SETTINGS), self._model.vis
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


def _casters(scene: Scene, light: Array) -> Scene:
    """Return the scene as the CAMERA of a light sees it, to which every geom is opaque."""
    everything = np.arange(len(scene.geoms), dtype=np.int32)
    casters = sight(scene.geoms, scene.instances, light, everything)
    return scene._replace(opaque=nearest_first(casters))


def _sky_of(model: mujoco.MjModel) -> int:
    skies = np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)
    return int(skies[0]) if skies.size else -1


@functools.cache
def _announce_compilation() -> None:
    if not is_compiled():
        print("robot_sim: compiling the renderer. This happens once.", file=sys.stderr, flush=True)

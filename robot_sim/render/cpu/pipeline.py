"""From an `MjvScene` to pixels: what both faces of the CPU renderer share."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco import mjtRndFlag

from robot_sim.render.cpu.instances import InstanceBuilder, is_endless
from robot_sim.render.cpu.layout import (
    CAMERA,
    LIGHT,
    SETTINGS,
    Array,
    Images,
    Job,
    Lighting,
    Optics,
    Scene,
)
from robot_sim.render.cpu.lights import read_lights, shadow_view
from robot_sim.render.cpu.workers import Workers
from robot_sim.render.geoms import geoms_of

NO_IMAGES = Images(
    np.zeros((0, 0, 3), np.uint8), np.zeros((0, 0), np.float32), np.zeros((0, 0, 2), np.int32)
)
_UNLIT = Lighting(np.zeros(0, LIGHT), np.zeros(0, CAMERA), np.zeros(0, np.float32))
_NONE = np.zeros(0, np.int64)
_PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)

_OPAQUE = 0.995  # the least alpha that MuJoCo draws without blending
_ALPHA_FROM_BEHIND = 0.3  # of a plane
_SKY_DISTANCE = 0.7  # as a share of the far plane's
_AMBIENT_WITHOUT_LIGHTS = 0.3
_LARGEST_SHADOW_MAP = 1024


class Shot(NamedTuple):
    """A scene as it stood for one camera, and the images to fill from it."""

    scene: Scene
    lights: Array
    camera: Array
    optics: Optics
    images: Images


class Pipeline:
    """Draws one `MjvScene` of one model, as often as it is updated."""

    def __init__(self, model: mujoco.MjModel, scene: mujoco.MjvScene, threads: int | None) -> None:
        self._model = model
        self._scene = scene
        self._geoms = geoms_of(scene)
        self._builder = InstanceBuilder(model)
        self._workers = Workers(threads)
        skies = np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)
        self._sky = int(skies[0]) if skies.size else -1
        self._shadow_maps = np.zeros((0, 0, 0), np.float32)

    def capture(self, camera: Array, optics: Optics, images: Images) -> Shot:
        """Take note of the scene for a CAMERA, so that it can be updated for the next."""
        in_use = self._geoms[: max(self._scene.ngeom, 0)]
        geoms = in_use.view(np.uint8).copy().view(in_use.dtype)  # bytes copy faster than fields
        instances = self._builder.build(self._scene, geoms)
        flags = self._scene.flags.tolist()
        _fade_planes_from_behind(geoms, camera["position"][0])
        is_opaque = geoms["rgba"][instances.table["geom"], 3] >= _OPAQUE
        opaque, transparent = np.flatnonzero(is_opaque), np.flatnonzero(~is_opaque)

        lights, blended, settings = _UNLIT.lights, _NONE, np.zeros(1, SETTINGS)
        settings["cull_faces"] = flags[mjtRndFlag.mjRND_CULL_FACE]
        settings["line_width"] = self._model.vis.global_.linewidth
        if len(images.rgb):
            lights = read_lights(self._scene, shadows=flags[mjtRndFlag.mjRND_SHADOW])
            settings["additive"] = additive = flags[mjtRndFlag.mjRND_ADDITIVE]
            settings["ambient"] = 0.0 if len(lights) else _AMBIENT_WITHOUT_LIGHTS
            self._set_atmosphere(settings[0], flags, geoms, camera[0])
            if len(transparent):
                glass = geoms[instances.table["geom"][transparent]]
                blended = transparent[_painting_order(glass, camera["position"], additive)]
        scene = Scene(geoms, *instances, opaque, transparent, blended, settings)
        return Shot(scene, lights, camera, optics, images)

    def draw(self, shots: Sequence[Shot]) -> None:
        """Fill the images of some shots of one instant, which share their shadow maps."""
        lit = next((shot for shot in shots if len(shot.images.rgb)), None)
        lighting = _UNLIT if lit is None else self._cast_shadows(lit)
        self._workers.run(
            [self._job(shot, lighting._replace(lights=shot.lights)) for shot in shots]
        )

    def close(self) -> None:
        """End the threads."""
        self._workers.close()

    def _job(self, shot: Shot, lighting: Lighting) -> Job:
        stores = self._builder.shapes.arrays, self._builder.textures.arrays
        return Job(shot.camera, shot.scene, *stores, lighting, shot.optics, shot.images)

    def _cast_shadows(self, shot: Shot) -> Lighting:
        size = min(self._model.vis.quality.shadowsize, _LARGEST_SHADOW_MAP)
        casting = [light for light in shot.lights if light["shadow"] >= 0]
        if not casting or size < 2:
            return _UNLIT
        if self._shadow_maps.shape != (len(casting), size, size):
            self._shadow_maps = np.zeros((len(casting), size, size), np.float32)
        cameras, jobs = np.zeros(len(casting), CAMERA), []
        for index, light in enumerate(casting):
            lens, camera = shadow_view(self._model, light, size)
            cameras[index] = camera[0]
            images = NO_IMAGES._replace(depth=self._shadow_maps[index])
            view = Shot(shot.scene, shot.lights, camera, lens.optics, images)
            jobs.append(self._job(view, _UNLIT))
        self._workers.run(jobs)
        return Lighting(shot.lights, cameras, self._shadow_maps.reshape(-1))

    def _set_atmosphere(
        self, settings: np.void, flags: list[int], geoms: Array, camera: np.void
    ) -> None:
        visual, extent = self._model.vis, self._model.stat.extent
        if flags[mjtRndFlag.mjRND_FOG]:
            settings["background"] = visual.rgba.fog[:3]
            settings["fog_start"] = visual.map.fogstart * extent
            depth = (visual.map.fogend - visual.map.fogstart) * extent
            settings["fog_density"] = 1 / max(depth, 1e-9)
        sky = self._builder.textures.require(self._sky) if flags[mjtRndFlag.mjRND_SKYBOX] else -1
        settings["sky"], settings["sky_distance"] = sky, _SKY_DISTANCE * camera["far"]
        if sky < 0 or not flags[mjtRndFlag.mjRND_HAZE]:
            return
        for ground in geoms[is_endless(geoms)][:1]:
            settings["ground_normal"] = normal = ground["mat"][2::3]
            settings["elevation"] = elevation = normal @ (camera["position"] - ground["pos"])
            settings["haze"] = visual.map.haze if elevation > 0 else 0.0
            settings["haze_colour"] = visual.rgba.haze[:3]


def _fade_planes_from_behind(geoms: Array, eye: Array) -> None:
    for index in np.flatnonzero(geoms["type"] == _PLANE):
        plane = geoms[index]
        if plane["mat"][2::3] @ (eye - plane["pos"]) < 0:
            plane["rgba"][3] *= _ALPHA_FROM_BEHIND


def _painting_order(geoms: Array, eye: Array, additive: bool) -> Array:
    """Order transparent geoms as MuJoCo paints them: near to far and then, to blend, back."""
    distance = np.linalg.norm(geoms["pos"] - eye, axis=1) - geoms["modelrbound"]
    distance[geoms["type"] == _PLANE] = np.inf
    outward = np.argsort(distance, kind="stable")
    return outward if additive else np.concatenate([outward, outward[::-1]])

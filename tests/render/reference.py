"""The cases in which we compare with `mujoco.Renderer`. Run as a script, it draws its side."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field

import mujoco
import numpy as np

from tests.render.scenes import FLOOR, MESHES, SCENES, SUN, load, scene

WIDTH, HEIGHT = 322, 241  # neither is a whole number of blocks


@dataclass
class Case:
    xml: str
    flags: dict[str, bool] = field(default_factory=dict)
    shown: tuple[str, ...] = ()
    camera: int | str = "eye"
    edit: Callable[[mujoco.MjModel, mujoco.MjvScene], None] = lambda model, scene: None

    def draw(self, renderer_type):
        """Return the colour, depth and segmentation that a type of renderer makes of this."""
        model, data = load(self.xml)
        option = mujoco.MjvOption()
        for name in self.shown:
            option.flags[getattr(mujoco.mjtVisFlag, f"mjVIS_{name}")] = True
        with renderer_type(model, HEIGHT, WIDTH) as renderer:
            renderer.update_scene(data, self.camera, option)
            for name, value in {"REFLECTION": False, **self.flags}.items():
                renderer.scene.flags[getattr(mujoco.mjtRndFlag, f"mjRND_{name}")] = value
            self.edit(model, renderer.scene)
            colour = renderer.render()
            renderer.enable_depth_rendering()
            depth = renderer.render()
            renderer.enable_segmentation_rendering()
            return colour, depth, renderer.render()


def _decorate(model, scene):
    sizes = {
        **dict.fromkeys(("ARROW", "ARROW1", "ARROW2"), (0.06, 0.06, 0.9)),
        "TRIANGLE": (0.3, 0.4, 1),
        "DISC": (0.2, 0.1, 0),
        "LINEBOX": (0.1, 0.1, 0.2),
        "LINE": (6, 6, 0.5),
    }
    rotation = np.zeros(9)
    mujoco.mju_quat2Mat(rotation, np.array([0.9, 0.3, 0.3, 0.1]))
    for index, (name, size) in enumerate(sizes.items()):
        geom, kind = scene.geoms[scene.ngeom], getattr(mujoco.mjtGeom, f"mjGEOM_{name}")
        position, colour = np.array([index / 3 - 1.1, 0, 0.4]), np.float32([1, 0.5, 0.2, 1])
        mujoco.mjv_initGeom(geom, kind, np.ones(3), position, rotation, colour)
        geom.size, geom.category = size, mujoco.mjtCatBit.mjCAT_DECOR
        geom.segid, geom.objid, geom.objtype = scene.ngeom, index, mujoco.mjtObj.mjOBJ_SITE
        scene.ngeom += 1


def _darken(model, scene):
    scene.nlight = 0


_FOGGY = SCENES["horizon"].replace(
    "<visual>", '<visual><map fogstart=".5" fogend="4"/><rgba fog=".6 .5 .4 1"/>'
)
_COLLIDING = '<body pos="0 0 9"><freejoint/><geom size=".1"/></body>'

CASES = {name: Case(xml) for name, xml in SCENES.items()} | {
    "no shadows or sky": Case(SCENES["lights"], {"SHADOW": False, "SKYBOX": False}),
    "no lights": Case(SCENES["primitives"], edit=_darken),
    "free camera": Case(SCENES["meshes"], camera=-1),
    "fog": Case(_FOGGY, {"FOG": True}),
    "fog without sky": Case(_FOGGY, {"FOG": True, "SKYBOX": False}),
    "additive": Case(SCENES["transparency"], {"ADDITIVE": True}),
    "sRGB": Case(SCENES["meshes"].replace("<texture ", '<texture colorspace="sRGB" ')),
    "convex hulls": Case(scene(FLOOR + SUN + MESHES + _COLLIDING), shown=("CONVEXHULL",)),
    "decorations": Case(scene(FLOOR + SUN), edit=_decorate),
    "visual aids": Case(SCENES["skin and tendon"], shown=("JOINT", "COM", "LIGHT", "TRANSPARENT")),
}

if __name__ == "__main__":
    images = {
        f"{name} {index}": image
        for name, case in CASES.items()
        for index, image in enumerate(case.draw(mujoco.Renderer))
    }
    np.savez(sys.argv[1], **images)

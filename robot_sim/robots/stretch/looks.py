"""Stretch's materials and fingertip tags, which its URDFs lack."""

from collections.abc import Mapping

import mujoco

from robot_sim.core.paths import MODELS
from robot_sim.robots.stretch.assembly import VISUAL_GROUP

# Colour, specular and shininess.
_MATERIALS = {
    "shell": ((0.93, 0.93, 0.94), 0.3, 0.5),
    "aluminium": ((0.72, 0.74, 0.77), 0.6, 0.6),
    "carbon": ((0.2, 0.21, 0.23), 0.4, 0.6),
    "plastic": ((0.3, 0.31, 0.34), 0.2, 0.3),
    "rubber": ((0.13, 0.13, 0.14), 0.05, 0.1),
}


def apply_materials(spec: mujoco.MjSpec, by_word: Mapping[str, str]) -> None:
    """Give each visual geom the material of the first of these words in its link's name."""
    for name, (color, specular, shininess) in _MATERIALS.items():
        spec.add_material(name=name, rgba=(*color, 1), specular=specular, shininess=shininess)
    for geom in spec.geoms:
        if geom.group == VISUAL_GROUP:
            link = geom.parent.name
            name = next((m for word, m in by_word.items() if word in link), "shell")
            geom.material = name
            geom.rgba = (0.5, 0.5, 0.5, 1)  # MuJoCo's default, which lets the material show


def add_tag(spec: mujoco.MjSpec, side: str, link: str) -> None:
    name = f"aruco_{side}"
    file = MODELS / "stretch4" / f"aruco_{side}.png"
    spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, file=str(file))
    material = spec.add_material(name=name, specular=0, emission=0.3)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    add_visual(
        spec.body(link),
        name=name,
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=(0.009, 0.009, 0.0001),
        pos=(0, 0, 0.0002),
        material=name,
    )


def add_visual(body: mujoco.MjsBody, **attributes: object) -> None:
    body.add_geom(contype=0, conaffinity=0, group=VISUAL_GROUP, density=0, **attributes)

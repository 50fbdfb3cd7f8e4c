"""What the URDF leaves grey: materials, the fingertip tags and the LED ring."""

import mujoco

from robot_sim.core.paths import MODELS

VISUAL_GROUP = 2
LED_RING = "led_ring"
LED_COLOR = (0.76, 0.42, 0.95)

# Colour, specular and shininess.
_MATERIALS = {
    "shell": ((0.93, 0.93, 0.94), 0.3, 0.5),
    "aluminium": ((0.72, 0.74, 0.77), 0.6, 0.6),
    "carbon": ((0.2, 0.21, 0.23), 0.4, 0.6),
    "plastic": ((0.3, 0.31, 0.34), 0.2, 0.3),
    "rubber": ((0.13, 0.13, 0.14), 0.05, 0.1),
}
# The first of these words in a link's name picks its material.
_MATERIAL_BY_WORD = {
    "aruco": "shell",
    "reflector": "shell",
    "fingertip": "rubber",
    "wheel": "rubber",
    "gripper_finger": "aluminium",
    "mast": "aluminium",
    "finger": "rubber",
    "arm_l": "carbon",
    "wrist": "plastic",
    "gripper_camera": "carbon",
    "pjg": "plastic",
}


def dress(spec: mujoco.MjSpec) -> None:
    """Give the robot's visual geoms their materials, and add the tags and the LED ring."""
    for name, (color, specular, shininess) in _MATERIALS.items():
        spec.add_material(name=name, rgba=(*color, 1), specular=specular, shininess=shininess)
    for geom in spec.geoms:
        if geom.group == VISUAL_GROUP:
            link = geom.parent.name
            name = next((m for word, m in _MATERIAL_BY_WORD.items() if word in link), "shell")
            geom.material = name
            geom.rgba = (0.5, 0.5, 0.5, 1)  # MuJoCo's default, which lets the material show
    for side in ("left", "right"):
        _add_tag(spec, side)
    _add_led_ring(spec)


def _add_led_ring(spec: mujoco.MjSpec) -> None:
    spec.add_material(name="led", rgba=(*LED_COLOR, 1), emission=0.6, specular=0)
    disc = {"type": mujoco.mjtGeom.mjGEOM_CYLINDER, "pos": (0.1, 0.098, 0.011)}
    head = spec.body("head_link")
    _add_visual(head, name=LED_RING, size=(0.05, 0.007, 0), material="led", **disc)
    _add_visual(head, name="led_cap", size=(0.038, 0.008, 0), material="shell", **disc)


def _add_tag(spec: mujoco.MjSpec, side: str) -> None:
    name = f"aruco_{side}"
    file = MODELS / "stretch4" / f"aruco_{side}.png"
    spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, file=str(file))
    material = spec.add_material(name=name, specular=0, emission=0.3)
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
    _add_visual(
        spec.body(f"aruco_fingertip_{side}_link"),
        name=name,
        type=mujoco.mjtGeom.mjGEOM_BOX,
        size=(0.009, 0.009, 0.0001),
        pos=(0, 0, 0.0002),
        material=name,
    )


def _add_visual(body: mujoco.MjsBody, **attributes: object) -> None:
    body.add_geom(contype=0, conaffinity=0, group=VISUAL_GROUP, density=0, **attributes)

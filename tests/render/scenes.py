"""Lenses, and scenes that between them hold everything the renderer draws."""

from dataclasses import replace

import mujoco
import numpy as np

from robot_sim.render import CameraIntrinsics

PINHOLE = CameraIntrinsics(width=320, height=200, fx=198.4, fy=203.1, cx=151.2, cy=107.3)
DISTORTED = replace(PINHOLE, coefficients=(-0.2, 0.1, 0.003, -0.004, 0.01, 0.05, 0.02, 0.0))
FISHEYE = CameraIntrinsics(
    width=480,
    height=300,
    fx=129.2,
    fy=129.4,
    cx=232.9,
    cy=152.7,
    model="kannala_brandt",
    coefficients=(-0.0252, 0.0111, -0.00585, 0.00079),
    image_circle=206,
    vignette=8,
)

ASSETS = """
<asset>
  <texture name="sky" type="skybox" builtin="gradient" rgb1=".3 .5 .8" rgb2=".1 0 .1"
           width="64" height="64"/>
  <texture name="tiles" type="2d" builtin="checker" rgb1=".2 .3 .4" rgb2=".8 .8 .7"
           width="128" height="96" mark="cross" markrgb="1 0 0"/>
  <texture name="dice" type="cube" builtin="checker" rgb1="1 .8 .2" rgb2=".2 .4 .9"
           width="64" height="64" mark="edge" markrgb="1 1 1"/>
  <material name="tiles" texture="tiles" texrepeat="3 2"/>
  <material name="metric" texture="tiles" texrepeat="2 2" texuniform="true"/>
  <material name="dice" texture="dice"/>
  <material name="even_dice" texture="dice" texuniform="true"/>
  <material name="shiny" rgba=".7 .1 .1 1" specular="1" shininess=".9"/>
  <material name="glowing" rgba=".2 .8 .3 1" emission=".4"/>
  <mesh name="torus" builtin="supertorus" params="24 .35 1 1" scale=".2 .2 .2"/>
  <mesh name="wedge" vertex="0 0 0  .4 0 0  0 .4 0  0 0 .5" face="0 2 1  0 1 3  0 3 2  1 2 3"
        texcoord="0 0  1 0  0 1  1 1"/>
  <hfield name="hills" nrow="4" ncol="5" size=".4 .3 .25 .05"
          elevation="0 .2 .5 .1 0  .3 1 .6 .2 .1  0 .4 .9 .7 .2  .1 0 .3 .2 0"/>
</asset>
"""
FLOOR = '<geom name="floor" type="plane" size="3 3 .1" material="tiles"/>'
SPOT = '<light name="lamp" pos="1 -1 3" dir="-.3 .3 -1"/>'
SUN = '<light type="directional" pos="-1 -1 4" dir=".4 .3 -1" diffuse=".4 .4 .3"/>'
PRIMITIVES = """
<geom name="ball" size=".25" pos="-.9 0 .3" material="shiny"/>
<geom name="crate" type="box" size=".2 .3 .25" pos="-.2 .3 .3" euler="10 20 30" rgba=".2 .4 .9 1"/>
<geom type="capsule" size=".12 .25" pos=".5 0 .4" euler="40 20 0" material="glowing"/>
<geom type="cylinder" size=".2 .2" pos="1.1 .3 .3" euler="30 0 0" rgba=".9 .8 .2 1"/>
<geom type="ellipsoid" size=".3 .12 .18" pos="0 -.6 .2" rgba=".8 .4 .8 1"/>
"""
MESHES = """
<geom type="mesh" mesh="torus" pos="-.7 -.3 .3" euler="50 10 0" rgba=".9 .5 .2 1"/>
<geom type="mesh" mesh="wedge" pos="0 .1 .05" material="tiles"/>
<geom type="mesh" mesh="torus" pos="0 -.6 .15" material="dice"/>
<geom type="mesh" mesh="torus" pos="-.6 .6 .3" material="metric"/>
<geom type="hfield" hfield="hills" pos=".9 0 .1" material="tiles"/>
"""


def scene(world, extra="", camera='pos="0 -2.2 1.5" xyaxes="1 0 0 0 .55 .85"', assets=ASSETS):
    """Return the MJCF of a world, with a camera named "eye" and no multisampling."""
    return f"""
    <mujoco>
      <statistic extent="3" center="0 0 .3"/>
      <visual><quality offsamples="0" shadowsize="2048"/></visual>
      {assets}
      <worldbody><camera name="eye" {camera}/>{world}</worldbody>
      {extra}
    </mujoco>"""


def load(xml):
    """Return a model and its data, with kinematics run."""
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    return model, data


def project(lens, points):
    """Return the (n, 2) pixels at which OpenCV images points of the optical frame."""
    import cv2  # not at the top: the scripts that try OpenGL must not have it load one first

    module = cv2.fisheye if lens.model == "kannala_brandt" else cv2
    points, still = np.array(points, float).reshape(-1, 1, 3), np.zeros(3)
    return module.projectPoints(points, still, still, lens.K, lens.distortion)[0].reshape(-1, 2)


def _textured(material):
    shapes = [
        'type="box" size=".2 .3 .15"',
        'type="sphere" size=".22"',
        'type="capsule" size=".12 .2"',
        'type="cylinder" size=".2 .12"',
        'type="ellipsoid" size=".25 .12 .2"',
    ]
    y = {"dice": -0.7, "even_dice": 0.0, "tiles": 0.7, "metric": 1.4}[material]
    return "".join(
        f'<geom {shape} pos="{x} {y} .3" euler="20 30 10" material="{material}"/>'
        for shape, x in zip(shapes, np.linspace(-1.1, 1.1, 5), strict=True)
    )


_GLASS = """
<geom type="box" size=".5 .02 .4" pos="-.5 -.9 .4" rgba=".2 .6 1 .3"/>
<geom size=".3" pos="-.2 -.5 .6" rgba="1 .2 .2 .5"/>
<geom type="mesh" mesh="torus" pos=".6 -.8 .4" euler="70 0 0" rgba="1 1 .2 .6"/>
"""
_CLOTH = """
<flexcomp name="cloth" type="grid" count="7 7 1" spacing=".15 .15 .15" pos="-.6 0 .6" dim="2"
          euler="30 0 0" radius=".01" material="tiles"><edge equality="true"/></flexcomp>
<flexcomp name="jelly" type="grid" count="3 3 3" spacing=".2 .2 .2" pos=".6 0 .5" dim="3"
          radius=".01" rgba=".9 .3 .3 1"><edge equality="true"/></flexcomp>
<flexcomp name="rope" type="grid" count="8 1 1" spacing=".2 .2 .2" pos="0 -.8 .3" dim="1"
          radius=".04" rgba=".3 .9 .3 1"><edge equality="true"/></flexcomp>
"""
_PUPPET = """
<site name="hook" pos="-1 0 1" size=".08" rgba="1 0 0 1"/>
<body name="bone" pos="0 0 .5" euler="0 20 30">
  <joint type="hinge"/><geom size=".05"/>
  <site name="tip" type="box" pos=".6 0 .3" size=".1 .05 .05" rgba="0 1 0 1"/>
</body>
"""
_STRINGS_AND_SKIN = """
<tendon><spatial width=".03" rgba="1 1 0 1"><site site="hook"/><site site="tip"/></spatial></tendon>
<deformable>
  <skin material="tiles" vertex="-.5 -.4 0  .5 -.4 0  0 .5 0  0 0 .6"
        face="0 2 1  0 1 3  0 3 2  1 2 3" texcoord="0 0  1 0  0 1  1 1">
    <bone body="bone" bindpos="0 0 .2" bindquat="1 0 0 0" vertid="0 1 2 3" vertweight="1 1 1 1"/>
  </skin>
</deformable>
"""
_ENDLESS = '<geom type="plane" size="0 0 .05" material="metric"/>'
_LOW = 'pos="0 -2.5 .8" xyaxes="1 0 0 0 .1 1" fovy="60"'
_LAMPS = """
<light pos="-1 -1 2" dir=".5 .5 -1" diffuse=".9 .2 .2" cutoff="35" exponent="3" ambient=".1 0 0"/>
<light pos="1 0 1.5" dir="-.3 0 -1" diffuse=".2 .4 1" attenuation=".5 .2 .1" cutoff="70"/>
<light type="directional" dir="0 1 -.3" diffuse=".1 .3 .1" castshadow="false"/>
<light type="point" pos="0 0 1"/>
"""

SCENES = {
    "primitives": scene(FLOOR + SPOT + PRIMITIVES),
    "meshes": scene(FLOOR + SUN + MESHES),
    "cube textures": scene(FLOOR + SUN + _textured("dice") + _textured("even_dice")),
    "flat textures": scene(FLOOR + SUN + _textured("tiles") + _textured("metric")),
    "lights": scene(FLOOR + _LAMPS + PRIMITIVES),
    "transparency": scene(FLOOR + SPOT + PRIMITIVES + _GLASS),
    "flexes": scene(FLOOR + SUN + _CLOTH),
    "skin and tendon": scene(FLOOR + SUN + _PUPPET, _STRINGS_AND_SKIN),
    "horizon": scene(_ENDLESS + SUN + PRIMITIVES, camera=_LOW),
    "from below": scene(FLOOR + SUN + PRIMITIVES, camera='pos="0 -2 -1" xyaxes="1 0 0 0 -.5 .9"'),
    "orthographic": scene(
        FLOOR + SUN + PRIMITIVES,
        camera='pos="0 -4 3" xyaxes="1 0 0 0 .6 .8" projection="orthographic" fovy="2.5"',
    ),
    "off centre": scene(
        FLOOR + SPOT + PRIMITIVES,
        camera='pos="0 -2.2 1.5" xyaxes="1 0 0 0 .55 .85" resolution="320 240" '
        'sensorsize=".004 .003" focalpixel="300 260" principalpixel="40 -25"',
    ),
    "through the near plane": scene(
        FLOOR + SPOT + PRIMITIVES, camera='pos="-.9 -.27 .3" xyaxes="1 -.8 0 0 0 1" fovy="100"'
    ),
}

"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import ONE, Element
from robot_sim.mjcf.generated.enums import AutoBool
from robot_sim.mjcf.values import Bool, Int, Keyword, Real, Vec3, Vec4, array


class VisualGlobal(Element):
    """`<global>` inside `<visual>`."""

    tag = "global"

    cameraid: Int = -1
    orthographic: Bool = False
    fovy: Real = 45.0
    ipd: Real = 0.068
    azimuth: Real = 90.0
    elevation: Real = -45.0
    linewidth: Real = 1.0
    glow: Real = 0.3
    offwidth: Int = 640
    offheight: Int = 480
    realtime: Real = 1.0
    ellipsoidinertia: Bool = False
    bvactive: Bool = False


class VisualQuality(Element):
    """`<quality>` inside `<visual>`."""

    tag = "quality"

    shadowsize: Int = 4096
    offsamples: Int = 4
    numslices: Int = 28
    numstacks: Int = 16
    numquads: Int = 4


class VisualHeadlight(Element):
    """`<headlight>` inside `<visual>`."""

    tag = "headlight"

    ambient: Vec3 = array(0.1, 0.1, 0.1)
    diffuse: Vec3 = array(0.4, 0.4, 0.4)
    specular: Vec3 = array(0.5, 0.5, 0.5)
    active: Keyword[AutoBool] = AutoBool.AUTO


class VisualMap(Element):
    """`<map>` inside `<visual>`."""

    tag = "map"

    stiffness: Real = 100.0
    stiffnessrot: Real = 500.0
    force: Real = 0.005
    torque: Real = 0.1
    alpha: Real = 0.3
    fogstart: Real = 3.0
    fogend: Real = 10.0
    znear: Real = 0.01
    zfar: Real = 50.0
    haze: Real = 0.3
    shadowclip: Real = 1.0
    shadowscale: Real = 0.6
    actuatortendon: Real = 2.0


class VisualScale(Element):
    """`<scale>` inside `<visual>`."""

    tag = "scale"

    forcewidth: Real = 0.1
    contactwidth: Real = 0.3
    contactheight: Real = 0.1
    connect: Real = 0.2
    com: Real = 0.4
    camera: Real = 0.3
    light: Real = 0.3
    selectpoint: Real = 0.2
    jointlength: Real = 1.0
    jointwidth: Real = 0.1
    actuatorlength: Real = 0.7
    actuatorwidth: Real = 0.2
    framelength: Real = 1.0
    framewidth: Real = 0.1
    constraint: Real = 0.1
    slidercrank: Real = 0.2
    frustum: Real = 10.0


class VisualRGBA(Element):
    """`<rgba>` inside `<visual>`."""

    tag = "rgba"

    fog: Vec4 = array(0, 0, 0, 1)
    haze: Vec4 = array(1, 1, 1, 1)
    force: Vec4 = array(1, 0.5, 0.5, 1)
    inertia: Vec4 = array(0.8, 0.2, 0.2, 0.6)
    joint: Vec4 = array(0.2, 0.6, 0.8, 1)
    actuator: Vec4 = array(0.2, 0.25, 0.2, 1)
    actuatornegative: Vec4 = array(0.2, 0.6, 0.9, 1)
    actuatorpositive: Vec4 = array(0.9, 0.4, 0.2, 1)
    com: Vec4 = array(0.9, 0.9, 0.9, 1)
    camera: Vec4 = array(0.6, 0.9, 0.6, 1)
    light: Vec4 = array(0.6, 0.6, 0.9, 1)
    selectpoint: Vec4 = array(0.9, 0.9, 0.1, 1)
    connect: Vec4 = array(0.2, 0.2, 0.8, 1)
    contactpoint: Vec4 = array(0.9, 0.6, 0.2, 1)
    contactforce: Vec4 = array(0.7, 0.9, 0.9, 1)
    contactfriction: Vec4 = array(0.9, 0.8, 0.4, 1)
    contacttorque: Vec4 = array(0.9, 0.7, 0.9, 1)
    contactgap: Vec4 = array(0.5, 0.8, 0.9, 1)
    rangefinder: Vec4 = array(1, 1, 0.1, 1)
    constraint: Vec4 = array(0.9, 0, 0, 1)
    slidercrank: Vec4 = array(0.5, 0.3, 0.8, 1)
    crankbroken: Vec4 = array(0.9, 0, 0, 1)
    frustum: Vec4 = array(1, 1, 0, 0.2)
    bv: Vec4 = array(0, 1, 0, 0.5)
    bvactive: Vec4 = array(1, 0, 0, 0.5)


class Visual(Element):
    """`<visual>`."""

    tag = "visual"

    global_: Annotated[VisualGlobal | None, ONE] = None
    quality: Annotated[VisualQuality | None, ONE] = None
    headlight: Annotated[VisualHeadlight | None, ONE] = None
    map: Annotated[VisualMap | None, ONE] = None
    scale: Annotated[VisualScale | None, ONE] = None
    rgba: Annotated[VisualRGBA | None, ONE] = None

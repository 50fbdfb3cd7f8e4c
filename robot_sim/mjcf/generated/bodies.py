"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.accessors import BodyAccessors, GeomAccessors, SiteAccessors
from robot_sim.mjcf.element import MANY, ONE, ChildOrder, Element, Observable, empty
from robot_sim.mjcf.generated.deformables import FlexComp
from robot_sim.mjcf.generated.enums import (
    AutoBool,
    AutoOrFalse,
    FluidShape,
    GeomType,
    JointType,
    LightType,
    Projection,
    Scaling,
    SiteType,
    Sleep,
    TrackingMode,
)
from robot_sim.mjcf.generated.names import (
    BodyName,
    CameraName,
    DefaultName,
    FrameName,
    GeomName,
    HFieldName,
    JointName,
    LightName,
    MaterialName,
    MeshName,
    ModelName,
    SiteName,
    TextureName,
)
from robot_sim.mjcf.generated.plugins import Plugin
from robot_sim.mjcf.poses import Pose, origin
from robot_sim.mjcf.tree import BodyHolder
from robot_sim.mjcf.values import (
    Bool,
    Int,
    Int2,
    Keyword,
    Name,
    Real,
    String,
    UpTo2,
    UpTo3,
    UpTo5,
    UpTo6,
    Vec2,
    Vec3,
    Vec4,
    Vec6,
    VecN,
    Words,
    array,
)


class Geom(GeomAccessors):
    """`<geom>` inside `<body>`."""

    object_kind = "geom"
    signal_category = "Geoms"
    tag = "geom"

    name: Name[GeomName] | None = None
    class_: Name[DefaultName] | None = None
    type: Keyword[GeomType] = GeomType.SPHERE
    contype: Int = 1
    conaffinity: Int = 1
    condim: Int = 3
    group: Int = 0
    priority: Int = 0
    size: UpTo3 = array(0, 0, 0)
    material: Name[MaterialName] | None = None
    friction: UpTo3 = array(1, 0.005, 0.0001)
    mass: Real | None = None
    density: Real = 1000.0
    shellinertia: Bool = False
    solmix: Real = 1.0
    solref: UpTo2 = array(0.02, 1)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    margin: Real = 0.0
    gap: Real = 0.0
    surfacevel: UpTo6 = array(0, 0, 0, 0, 0, 0)
    adhesion: Real = 0.0
    fromto: Vec6 | None = None
    pose: Annotated[Pose, ONE] = origin()
    hfield: Name[HFieldName] | None = None
    mesh: Name[MeshName] | None = None
    fitscale: Real = 1.0
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    castshadow: Bool = True
    fluidshape: Keyword[FluidShape] = FluidShape.NONE
    fluidcoef: UpTo5 = array(0.5, 0.25, 1.5, 1.0, 1.0)
    user: VecN | None = None
    plugins: Annotated[list[Plugin], MANY] = empty()


class Attach(Element):
    """`<attach>` inside `<body>`."""

    tag = "attach"

    model: Name[ModelName] | None = None
    body: Name[BodyName] | None = None
    frame: Name[FrameName] | None = None
    prefix: String


class Site(SiteAccessors):
    """`<site>` inside `<body>`."""

    object_kind = "site"
    signal_category = "Sites"
    tag = "site"

    name: Name[SiteName] | None = None
    class_: Name[DefaultName] | None = None
    type: Keyword[SiteType] = SiteType.SPHERE
    group: Int = 0
    pose: Annotated[Pose, ONE] = origin()
    material: Name[MaterialName] | None = None
    mesh: Name[MeshName] | None = None
    size: UpTo3 = array(0.005, 0.005, 0.005)
    fromto: Vec6 | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    user: VecN | None = None


class Camera(Element):
    """`<camera>` inside `<body>`."""

    object_kind = "camera"
    tag = "camera"

    name: Name[CameraName] | None = None
    class_: Name[DefaultName] | None = None
    projection: Keyword[Projection] = Projection.PERSPECTIVE
    fovy: Real = 45.0
    ipd: Real = 0.068
    resolution: Int2 = array(1, 1, whole=True)
    output: Words = "rgb"
    pose: Annotated[Pose, ONE] = origin()
    mode: Keyword[TrackingMode] = TrackingMode.FIXED
    target: Name[BodyName] | None = None
    focal: Vec2 = array(0, 0)
    focalpixel: Vec2 = array(0, 0)
    principal: Vec2 = array(0, 0)
    principalpixel: Vec2 = array(0, 0)
    sensorsize: Vec2 = array(0, 0)
    distortion: VecN | None = None
    user: VecN | None = None


class Light(Element):
    """`<light>` inside `<body>`."""

    object_kind = "light"
    tag = "light"

    name: Name[LightName] | None = None
    class_: Name[DefaultName] | None = None
    directional: Bool = False
    type: Keyword[LightType] = LightType.SPOT
    castshadow: Bool = True
    active: Bool = True
    pos: Vec3 = array(0, 0, 0)
    dir: Vec3 = array(0, 0, -1)
    bulbradius: Real = 0.02
    intensity: Real = 0.0
    range: Real = 10.0
    attenuation: Vec3 = array(1, 0, 0)
    cutoff: Real = 45.0
    softness: Real = 0.2
    exponent: Real = 10.0
    ambient: Vec3 = array(0, 0, 0)
    diffuse: Vec3 = array(0.7, 0.7, 0.7)
    specular: Vec3 = array(0.3, 0.3, 0.3)
    mode: Keyword[TrackingMode] = TrackingMode.FIXED
    target: Name[BodyName] | None = None
    texture: Name[TextureName] | None = None


class Inertial(Element):
    """`<inertial>` inside `<body>`."""

    tag = "inertial"

    pose: Annotated[Pose, ONE] = origin()
    mass: Real
    diaginertia: Vec3 | None = None
    fullinertia: Vec6 | None = None


class Joint(Observable):
    """`<joint>` inside `<body>`."""

    object_kind = "joint"
    signal_category = "Joints"
    tag = "joint"

    name: Name[JointName] | None = None
    class_: Name[DefaultName] | None = None
    type: Keyword[JointType] = JointType.HINGE
    group: Int = 0
    pos: Vec3 = array(0, 0, 0)
    axis: Vec3 = array(0, 0, 1)
    springdamper: Vec2 = array(0, 0)
    limited: Keyword[AutoBool] = AutoBool.AUTO
    actuatorfrclimited: Keyword[AutoBool] = AutoBool.AUTO
    solreflimit: UpTo2 = array(0.02, 1)
    solimplimit: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    solreffriction: UpTo2 = array(0.02, 1)
    solimpfriction: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    stiffness: UpTo3 = array(0, 0, 0)
    range: Vec2 = array(0, 0)
    actuatorfrcrange: Vec2 = array(0, 0)
    actuatorgravcomp: Bool = False
    margin: Real = 0.0
    ref: Real = 0.0
    springref: Real = 0.0
    springyield: Real = 0.0
    armature: Real = 0.0
    damping: UpTo3 = array(0, 0, 0)
    frictionloss: Real = 0.0
    user: VecN | None = None


class FreeJoint(Observable):
    """`<freejoint>` inside `<body>`."""

    object_kind = "joint"
    signal_category = "Joints"
    tag = "freejoint"

    name: Name[JointName] | None = None
    group: Int = 0
    align: Keyword[AutoBool] = AutoBool.AUTO


class Replicate(BodyHolder):
    """`<replicate>`."""

    tag = "replicate"

    count: Int
    sep: String | None = None
    offset: Vec3 | None = None
    euler: Vec3 | None = None
    childclass: Name[DefaultName] | None = None
    inertial: Annotated[Inertial | None, ONE] = None
    joints: Annotated[list[Joint], MANY] = empty()
    freejoints: Annotated[list[FreeJoint], MANY] = empty()
    geoms: Annotated[list[Geom], MANY] = empty()
    attaches: Annotated[list[Attach], MANY] = empty()
    sites: Annotated[list[Site], MANY] = empty()
    cameras: Annotated[list[Camera], MANY] = empty()
    lights: Annotated[list[Light], MANY] = empty()
    plugins: Annotated[list[Plugin], MANY] = empty()
    flexcomps: Annotated[list[FlexComp], MANY] = empty()
    bodies: Annotated[list["Body"], MANY] = empty()
    frames: Annotated[list["Frame"], MANY] = empty()
    replicates: Annotated[list["Replicate"], MANY] = empty()
    child_order: ChildOrder = empty()


class Frame(BodyHolder):
    """`<frame>`."""

    tag = "frame"

    name: Name[FrameName] | None = None
    childclass: Name[DefaultName] | None = None
    pose: Annotated[Pose, ONE] = origin()
    scale: UpTo3 = array(1)
    scaling: Keyword[Scaling] = Scaling.SIMILAR
    massscale: Real = 0.0
    inertial: Annotated[Inertial | None, ONE] = None
    joints: Annotated[list[Joint], MANY] = empty()
    freejoints: Annotated[list[FreeJoint], MANY] = empty()
    geoms: Annotated[list[Geom], MANY] = empty()
    attaches: Annotated[list[Attach], MANY] = empty()
    sites: Annotated[list[Site], MANY] = empty()
    cameras: Annotated[list[Camera], MANY] = empty()
    lights: Annotated[list[Light], MANY] = empty()
    plugins: Annotated[list[Plugin], MANY] = empty()
    flexcomps: Annotated[list[FlexComp], MANY] = empty()
    bodies: Annotated[list["Body"], MANY] = empty()
    frames: Annotated[list["Frame"], MANY] = empty()
    replicates: Annotated[list[Replicate], MANY] = empty()
    child_order: ChildOrder = empty()


class Body(BodyHolder, BodyAccessors):
    """`<body>`."""

    object_kind = "body"
    signal_category = "Bodies"
    tag = "body"

    name: Name[BodyName] | None = None
    childclass: Name[DefaultName] | None = None
    pose: Annotated[Pose, ONE] = origin()
    mocap: Bool = False
    gravcomp: Real = 0.0
    sleep: Keyword[Sleep] = Sleep.AUTO
    simple: Keyword[AutoOrFalse] = AutoOrFalse.AUTO
    fuse: Keyword[AutoOrFalse] = AutoOrFalse.AUTO
    user: VecN | None = None
    inertial: Annotated[Inertial | None, ONE] = None
    joints: Annotated[list[Joint], MANY] = empty()
    freejoints: Annotated[list[FreeJoint], MANY] = empty()
    geoms: Annotated[list[Geom], MANY] = empty()
    attaches: Annotated[list[Attach], MANY] = empty()
    sites: Annotated[list[Site], MANY] = empty()
    cameras: Annotated[list[Camera], MANY] = empty()
    lights: Annotated[list[Light], MANY] = empty()
    plugins: Annotated[list[Plugin], MANY] = empty()
    flexcomps: Annotated[list[FlexComp], MANY] = empty()
    bodies: Annotated[list["Body"], MANY] = empty()
    frames: Annotated[list[Frame], MANY] = empty()
    replicates: Annotated[list[Replicate], MANY] = empty()
    child_order: ChildOrder = empty()


class WorldBody(BodyHolder):
    """`<worldbody>`."""

    object_kind = "body"
    tag = "worldbody"

    geoms: Annotated[list[Geom], MANY] = empty()
    attaches: Annotated[list[Attach], MANY] = empty()
    sites: Annotated[list[Site], MANY] = empty()
    cameras: Annotated[list[Camera], MANY] = empty()
    lights: Annotated[list[Light], MANY] = empty()
    plugins: Annotated[list[Plugin], MANY] = empty()
    flexcomps: Annotated[list[FlexComp], MANY] = empty()
    bodies: Annotated[list[Body], MANY] = empty()
    frames: Annotated[list[Frame], MANY] = empty()
    replicates: Annotated[list[Replicate], MANY] = empty()
    child_order: ChildOrder = empty()

"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ONE, ChildOrder, Element, empty
from robot_sim.mjcf.generated.assets import Layer
from robot_sim.mjcf.generated.deformables import FlexContact, FlexEdge, FlexElasticity
from robot_sim.mjcf.generated.enums import (
    AutoBool,
    BiasType,
    ColorSpace,
    DynType,
    FluidShape,
    GainType,
    GeomType,
    Interpolation,
    JointType,
    LightType,
    MeshInertia,
    OrientationInput,
    Projection,
    SiteType,
    TensionRef,
    TextureBuiltInType,
    TextureMark,
    TextureType,
    TrackingMode,
)
from robot_sim.mjcf.generated.names import (
    DefaultName,
    HFieldName,
    MaterialName,
    MeshName,
    TextureName,
)
from robot_sim.mjcf.poses import Pose, origin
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
    UpTo10,
    Vec2,
    Vec3,
    Vec4,
    Vec6,
    VecN,
    Words,
    array,
)


class DefaultMesh(Element):
    """`<mesh>` inside `<default>`."""

    tag = "mesh"

    scale: Vec3 = array(1, 1, 1)
    maxhullvert: Int = -1
    inertia: Keyword[MeshInertia] = MeshInertia.LEGACY


class DefaultTexture(Element):
    """`<texture>` inside `<default>`."""

    tag = "texture"

    type: Keyword[TextureType] = TextureType.CUBE
    colorspace: Keyword[ColorSpace] = ColorSpace.AUTO
    gridsize: Int2 = array(1, 1, whole=True)
    gridlayout: String = "............"
    builtin: Keyword[TextureBuiltInType] = TextureBuiltInType.NONE
    rgb1: Vec3 = array(0.8, 0.8, 0.8)
    rgb2: Vec3 = array(0.5, 0.5, 0.5)
    mark: Keyword[TextureMark] = TextureMark.NONE
    markrgb: Vec3 = array(0, 0, 0)
    random: Real = 0.01
    width: Int = 0
    height: Int = 0
    hflip: Bool = False
    vflip: Bool = False
    nchannel: Int = 3
    embed: Keyword[AutoBool] = AutoBool.AUTO


class DefaultMaterial(Element):
    """`<material>` inside `<default>`."""

    tag = "material"

    texture: Name[TextureName] | None = None
    texrepeat: Vec2 = array(1, 1)
    texuniform: Bool = False
    emission: Real = 0.0
    specular: Real = 0.5
    shininess: Real = 0.5
    reflectance: Real = 0.0
    metallic: Real = -1.0
    roughness: Real = -1.0
    rgba: Vec4 = array(1, 1, 1, 1)
    layers: Annotated[list[Layer], MANY] = empty()


class DefaultJoint(Element):
    """`<joint>` inside `<default>`."""

    tag = "joint"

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


class DefaultGeom(Element):
    """`<geom>` inside `<default>`."""

    tag = "geom"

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


class DefaultSite(Element):
    """`<site>` inside `<default>`."""

    tag = "site"

    type: Keyword[SiteType] = SiteType.SPHERE
    group: Int = 0
    pose: Annotated[Pose, ONE] = origin()
    material: Name[MaterialName] | None = None
    mesh: Name[MeshName] | None = None
    size: UpTo3 = array(0.005, 0.005, 0.005)
    fromto: Vec6 | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    user: VecN | None = None


class DefaultCamera(Element):
    """`<camera>` inside `<default>`."""

    tag = "camera"

    projection: Keyword[Projection] = Projection.PERSPECTIVE
    fovy: Real = 45.0
    ipd: Real = 0.068
    resolution: Int2 = array(1, 1, whole=True)
    output: Words = "rgb"
    pose: Annotated[Pose, ONE] = origin()
    mode: Keyword[TrackingMode] = TrackingMode.FIXED
    focal: Vec2 = array(0, 0)
    focalpixel: Vec2 = array(0, 0)
    principal: Vec2 = array(0, 0)
    principalpixel: Vec2 = array(0, 0)
    sensorsize: Vec2 = array(0, 0)
    distortion: VecN | None = None
    user: VecN | None = None


class DefaultLight(Element):
    """`<light>` inside `<default>`."""

    tag = "light"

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


class DefaultFlex(Element):
    """`<flex>` inside `<default>`."""

    tag = "flex"

    group: Int = 0
    radius: Real = 0.005
    material: Name[MaterialName] | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    flatskin: Bool = False
    contact: Annotated[FlexContact | None, ONE] = None
    edge: Annotated[FlexEdge | None, ONE] = None
    elasticity: Annotated[FlexElasticity | None, ONE] = None


class DefaultPair(Element):
    """`<pair>` inside `<default>`."""

    tag = "pair"

    condim: Int = 3
    friction: UpTo5 = array(1, 1, 0.005, 0.0001, 0.0001)
    solref: UpTo2 = array(0.02, 1)
    solreffriction: UpTo2 = array(0, 0)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    gap: Real = 0.0
    margin: Real = 0.0
    adhesion: Real = 0.0


class DefaultEquality(Element):
    """`<equality>` inside `<default>`."""

    tag = "equality"

    active: Bool = True
    solref: UpTo2 = array(0.02, 1)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)


class DefaultTendon(Element):
    """`<tendon>` inside `<default>`."""

    tag = "tendon"

    group: Int = 0
    limited: Keyword[AutoBool] = AutoBool.AUTO
    actuatorfrclimited: Keyword[AutoBool] = AutoBool.AUTO
    range: Vec2 = array(0, 0)
    actuatorfrcrange: Vec2 = array(0, 0)
    solreflimit: UpTo2 = array(0.02, 1)
    solimplimit: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    solreffriction: UpTo2 = array(0.02, 1)
    solimpfriction: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    frictionloss: Real = 0.0
    tensionref: Keyword[TensionRef] = TensionRef.MEAN
    springlength: UpTo2 = array(-1, -1)
    springyield: Real = 0.0
    width: Real = 0.003
    material: Name[MaterialName] | None = None
    margin: Real = 0.0
    stiffness: UpTo3 = array(0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    user: VecN | None = None


class DefaultGeneral(Element):
    """`<general>` inside `<default>`."""

    tag = "general"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    actlimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    actrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    actdim: Int = -1
    input: Words | None = None
    velrange: Vec2 = array(0, 0)
    ffrange: Vec2 = array(0, 0)
    inheritrange: Real = 0.0
    dyntype: Keyword[DynType] = DynType.NONE
    gaintype: Keyword[GainType] = GainType.FIXED
    biastype: Keyword[BiasType] = BiasType.NONE
    dynprm: UpTo10 = array(1, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    gainprm: UpTo10 = array(1, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    biasprm: UpTo10 = array(0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    actearly: Bool = False


class DefaultMotor(Element):
    """`<motor>` inside `<default>`."""

    tag = "motor"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0


class DefaultPosition(Element):
    """`<position>` inside `<default>`."""

    tag = "position"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    inheritrange: Real = 0.0
    forcerange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0
    timeconst: Real = 0.0


class DefaultVelocity(Element):
    """`<velocity>` inside `<default>`."""

    tag = "velocity"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    kv: Real = 1.0


class DefaultIntegratedVelocity(Element):
    """`<intvelocity>` inside `<default>`."""

    tag = "intvelocity"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    actlimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    actrange: Vec2 = array(0, 0)
    inheritrange: Real = 0.0
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0


class DefaultOrientation(Element):
    """`<orientation>` inside `<default>`."""

    tag = "orientation"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0
    input: Keyword[OrientationInput] = OrientationInput.EXPMAP


class DefaultPID(Element):
    """`<pid>` inside `<default>`."""

    tag = "pid"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    posrange: Vec2 = array(0, 0)
    velrange: Vec2 = array(0, 0)
    ffrange: Vec2 = array(0, 0)
    forcerange: Vec2 = array(0, 0)
    inheritrange: Real = 0.0
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0
    ki: Real = 0.0
    imax: Real = 0.0
    slewmax: Real = 0.0
    input: Words = "pos vel"


class DefaultDamper(Element):
    """`<damper>` inside `<default>`."""

    tag = "damper"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    kv: Real = 1.0


class DefaultCylinder(Element):
    """`<cylinder>` inside `<default>`."""

    tag = "cylinder"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    timeconst: Real = 1.0
    area: Real = 1.0
    diameter: Real | None = None
    bias: Vec3 = array(0, 0, 0)


class DefaultMuscle(Element):
    """`<muscle>` inside `<default>`."""

    tag = "muscle"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    timeconst: Vec2 = array(0.01, 0.04)
    range: Vec2 = array(0.75, 1.05)
    force: Real = -1.0
    scale: Real = 200.0
    lmin: Real = 0.5
    lmax: Real = 1.6
    vmax: Real = 1.5
    fpmax: Real = 1.3
    fvmax: Real = 1.2


class DefaultAdhesion(Element):
    """`<adhesion>` inside `<default>`."""

    tag = "adhesion"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    gain: Real = 1.0


class DefaultDCMotor(Element):
    """`<dcmotor>` inside `<default>`."""

    tag = "dcmotor"

    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    motorconst: UpTo2 | None = None
    resistance: Real | None = None
    nominal: UpTo3 | None = None
    saturation: UpTo3 = array(0, 0, 0)
    inductance: UpTo2 = array(0, 0)
    cogging: UpTo3 = array(0, 0, 0)
    controller: UpTo6 = array(0, 0, 0, 0, 0, 0)
    thermal: UpTo6 = array(0, 0, 0, 0, 0, 0)
    lugre: UpTo5 = array(0, 0, 0, 0, 0)
    input: Words = "voltage"


class Default(Element):
    """`<default>`."""

    tag = "default"

    class_: Name[DefaultName] | None = None
    defaults: Annotated[list["Default"], MANY] = empty()
    mesh: Annotated[DefaultMesh | None, ONE] = None
    texture: Annotated[DefaultTexture | None, ONE] = None
    material: Annotated[DefaultMaterial | None, ONE] = None
    joint: Annotated[DefaultJoint | None, ONE] = None
    geom: Annotated[DefaultGeom | None, ONE] = None
    site: Annotated[DefaultSite | None, ONE] = None
    camera: Annotated[DefaultCamera | None, ONE] = None
    light: Annotated[DefaultLight | None, ONE] = None
    flex: Annotated[DefaultFlex | None, ONE] = None
    pair: Annotated[DefaultPair | None, ONE] = None
    equality: Annotated[DefaultEquality | None, ONE] = None
    tendon: Annotated[DefaultTendon | None, ONE] = None
    general: Annotated[DefaultGeneral | None, ONE] = None
    motor: Annotated[DefaultMotor | None, ONE] = None
    position: Annotated[DefaultPosition | None, ONE] = None
    velocity: Annotated[DefaultVelocity | None, ONE] = None
    intvelocity: Annotated[DefaultIntegratedVelocity | None, ONE] = None
    orientation: Annotated[DefaultOrientation | None, ONE] = None
    pid: Annotated[DefaultPID | None, ONE] = None
    damper: Annotated[DefaultDamper | None, ONE] = None
    cylinder: Annotated[DefaultCylinder | None, ONE] = None
    muscle: Annotated[DefaultMuscle | None, ONE] = None
    adhesion: Annotated[DefaultAdhesion | None, ONE] = None
    dcmotor: Annotated[DefaultDCMotor | None, ONE] = None
    child_order: ChildOrder = empty()

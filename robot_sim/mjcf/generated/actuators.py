"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ChildOrder, Element, empty
from robot_sim.mjcf.generated.enums import (
    AutoBool,
    BiasType,
    DynType,
    GainType,
    Interpolation,
    OrientationInput,
)
from robot_sim.mjcf.generated.names import (
    ActuatorName,
    BodyName,
    DefaultName,
    InstanceName,
    JointName,
    SiteName,
    TendonName,
)
from robot_sim.mjcf.generated.plugins import PluginConfig
from robot_sim.mjcf.values import (
    Bool,
    Int,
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
    VecN,
    Words,
    array,
)


class ActuatorBase(Element):
    """Any kind of actuator."""

    object_kind = "actuator"
    name: Name[ActuatorName] | None = None
    class_: Name[DefaultName] | None = None
    group: Int = 0
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    ctrlrange: Vec2 = array(0, 0)
    user: VecN | None = None


class ActuatorGeneral(ActuatorBase):
    """`<general>` inside `<actuator>`."""

    tag = "general"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    actlimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    actrange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    body: Name[BodyName] | None = None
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


class ActuatorMotor(ActuatorBase):
    """`<motor>` inside `<actuator>`."""

    tag = "motor"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None


class ActuatorPosition(ActuatorBase):
    """`<position>` inside `<actuator>`."""

    tag = "position"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    inheritrange: Real = 0.0
    forcerange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0
    timeconst: Real = 0.0


class ActuatorVelocity(ActuatorBase):
    """`<velocity>` inside `<actuator>`."""

    tag = "velocity"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    kv: Real = 1.0


class ActuatorIntegratedVelocity(ActuatorBase):
    """`<intvelocity>` inside `<actuator>`."""

    tag = "intvelocity"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    actlimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    actrange: Vec2 = array(0, 0)
    inheritrange: Real = 0.0
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0


class ActuatorOrientation(ActuatorBase):
    """`<orientation>` inside `<actuator>`."""

    tag = "orientation"

    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    joint: Name[JointName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0
    input: Keyword[OrientationInput] = OrientationInput.EXPMAP


class ActuatorPID(ActuatorBase):
    """`<pid>` inside `<actuator>`."""

    tag = "pid"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    posrange: Vec2 = array(0, 0)
    velrange: Vec2 = array(0, 0)
    ffrange: Vec2 = array(0, 0)
    forcerange: Vec2 = array(0, 0)
    inheritrange: Real = 0.0
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    kp: Real = 1.0
    kv: Real = 0.0
    dampratio: Real = 0.0
    ki: Real = 0.0
    imax: Real = 0.0
    slewmax: Real = 0.0
    input: Words = "pos vel"


class ActuatorDamper(ActuatorBase):
    """`<damper>` inside `<actuator>`."""

    tag = "damper"

    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    kv: Real = 1.0


class ActuatorCylinder(ActuatorBase):
    """`<cylinder>` inside `<actuator>`."""

    tag = "cylinder"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
    timeconst: Real = 1.0
    area: Real = 1.0
    diameter: Real | None = None
    bias: Vec3 = array(0, 0, 0)


class ActuatorMuscle(ActuatorBase):
    """`<muscle>` inside `<actuator>`."""

    tag = "muscle"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    timeconst: Vec2 = array(0.01, 0.04)
    tausmooth: Real = 0.0
    range: Vec2 = array(0.75, 1.05)
    force: Real = -1.0
    scale: Real = 200.0
    lmin: Real = 0.5
    lmax: Real = 1.6
    vmax: Real = 1.5
    fpmax: Real = 1.3
    fvmax: Real = 1.2


class ActuatorAdhesion(ActuatorBase):
    """`<adhesion>` inside `<actuator>`."""

    tag = "adhesion"

    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    body: Name[BodyName]
    gain: Real = 1.0


class ActuatorDCMotor(ActuatorBase):
    """`<dcmotor>` inside `<actuator>`."""

    tag = "dcmotor"

    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    tendon: Name[TendonName] | None = None
    slidersite: Name[SiteName] | None = None
    cranksite: Name[SiteName] | None = None
    site: Name[SiteName] | None = None
    refsite: Name[SiteName] | None = None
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


class ActuatorPlugin(ActuatorBase):
    """`<plugin>` inside `<actuator>`."""

    tag = "plugin"

    plugin: String | None = None
    instance: Name[InstanceName] | None = None
    ctrllimited: Keyword[AutoBool] = AutoBool.AUTO
    forcelimited: Keyword[AutoBool] = AutoBool.AUTO
    actlimited: Keyword[AutoBool] = AutoBool.AUTO
    forcerange: Vec2 = array(0, 0)
    actrange: Vec2 = array(0, 0)
    lengthrange: Vec2 = array(0, 0)
    gear: UpTo6 = array(1, 0, 0, 0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    cranklength: Real = 0.0
    joint: Name[JointName] | None = None
    jointinparent: Name[JointName] | None = None
    site: Name[SiteName] | None = None
    actdim: Int = -1
    dyntype: Keyword[DynType] = DynType.NONE
    dynprm: UpTo10 = array(1, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    tendon: Name[TendonName] | None = None
    cranksite: Name[SiteName] | None = None
    slidersite: Name[SiteName] | None = None
    actearly: Bool = False
    configs: Annotated[list[PluginConfig], MANY] = empty()


class Actuator(Element):
    """`<actuator>`."""

    tag = "actuator"

    generals: Annotated[list[ActuatorGeneral], MANY] = empty()
    motors: Annotated[list[ActuatorMotor], MANY] = empty()
    positions: Annotated[list[ActuatorPosition], MANY] = empty()
    velocities: Annotated[list[ActuatorVelocity], MANY] = empty()
    intvelocities: Annotated[list[ActuatorIntegratedVelocity], MANY] = empty()
    orientations: Annotated[list[ActuatorOrientation], MANY] = empty()
    pids: Annotated[list[ActuatorPID], MANY] = empty()
    dampers: Annotated[list[ActuatorDamper], MANY] = empty()
    cylinders: Annotated[list[ActuatorCylinder], MANY] = empty()
    muscles: Annotated[list[ActuatorMuscle], MANY] = empty()
    adhesions: Annotated[list[ActuatorAdhesion], MANY] = empty()
    dcmotors: Annotated[list[ActuatorDCMotor], MANY] = empty()
    plugins: Annotated[list[ActuatorPlugin], MANY] = empty()
    child_order: ChildOrder = empty()

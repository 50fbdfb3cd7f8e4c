"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ONE, Element, empty
from robot_sim.mjcf.generated.enums import (
    Angle,
    AutoBool,
    Cone,
    Conflict,
    Coordinate,
    EnableDisable,
    FrictionMix,
    Integrator,
    Jacobian,
    LengthRangeMode,
    Passthrough,
    Solver,
    SolverMix,
)
from robot_sim.mjcf.generated.names import KeyName
from robot_sim.mjcf.poses import EulerSequence
from robot_sim.mjcf.values import (
    Bool,
    File,
    Int,
    Int2,
    IntN,
    Keyword,
    Name,
    Real,
    String,
    UpTo2,
    UpTo5,
    Vec3,
    VecN,
    array,
)


class Flag(Element):
    """`<flag>` inside `<option>`."""

    tag = "flag"

    constraint: Keyword[EnableDisable] = EnableDisable.ENABLE
    equality: Keyword[EnableDisable] = EnableDisable.ENABLE
    frictionloss: Keyword[EnableDisable] = EnableDisable.ENABLE
    limit: Keyword[EnableDisable] = EnableDisable.ENABLE
    contact: Keyword[EnableDisable] = EnableDisable.ENABLE
    spring: Keyword[EnableDisable] = EnableDisable.ENABLE
    damper: Keyword[EnableDisable] = EnableDisable.ENABLE
    gravity: Keyword[EnableDisable] = EnableDisable.ENABLE
    clampctrl: Keyword[EnableDisable] = EnableDisable.ENABLE
    warmstart: Keyword[EnableDisable] = EnableDisable.ENABLE
    filterparent: Keyword[EnableDisable] = EnableDisable.ENABLE
    actuation: Keyword[EnableDisable] = EnableDisable.ENABLE
    refsafe: Keyword[EnableDisable] = EnableDisable.ENABLE
    sensor: Keyword[EnableDisable] = EnableDisable.ENABLE
    midphase: Keyword[EnableDisable] = EnableDisable.ENABLE
    eulerdamp: Keyword[EnableDisable] = EnableDisable.ENABLE
    autoreset: Keyword[EnableDisable] = EnableDisable.ENABLE
    nativeccd: Keyword[EnableDisable] = EnableDisable.ENABLE
    island: Keyword[EnableDisable] = EnableDisable.ENABLE
    multiccd: Keyword[EnableDisable] = EnableDisable.ENABLE
    override: Keyword[EnableDisable] = EnableDisable.DISABLE
    energy: Keyword[EnableDisable] = EnableDisable.DISABLE
    fwdinv: Keyword[EnableDisable] = EnableDisable.DISABLE
    invdiscrete: Keyword[EnableDisable] = EnableDisable.DISABLE
    sleep: Keyword[EnableDisable] = EnableDisable.DISABLE
    diagexact: Keyword[EnableDisable] = EnableDisable.DISABLE
    ipc: Keyword[EnableDisable] = EnableDisable.DISABLE
    speculative: Keyword[EnableDisable] = EnableDisable.DISABLE
    primalnoslip: Keyword[EnableDisable] = EnableDisable.DISABLE


class Option(Element):
    """`<option>`."""

    tag = "option"

    timestep: Real = 0.002
    impratio: Real = 1.0
    tolerance: Real = 1e-08
    ls_tolerance: Real = 0.01
    noslip_tolerance: Real = 1e-06
    ccd_tolerance: Real = 1e-06
    sleep_tolerance: Real = 0.001
    gravity: Vec3 = array(0, 0, -9.81)
    wind: Vec3 = array(0, 0, 0)
    magnetic: Vec3 = array(0, -0.5, 0)
    density: Real = 0.0
    viscosity: Real = 0.0
    o_margin: Real = 0.0
    o_solref: UpTo2 = array(0.02, 1)
    o_solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    o_friction: UpTo5 = array(1, 1, 0.005, 0.0001, 0.0001)
    integrator: Keyword[Integrator] = Integrator.EULER
    cone: Keyword[Cone] = Cone.PYRAMIDAL
    jacobian: Keyword[Jacobian] = Jacobian.AUTO
    solver: Keyword[Solver] = Solver.NEWTON
    iterations: Int = 100
    ls_iterations: Int = 50
    noslip_iterations: Int = 0
    ccd_iterations: Int = 35
    sdf_iterations: Int = 10
    sdf_initpoints: Int = 40
    actuatorgroupdisable: IntN | None = None
    fricmix: Keyword[FrictionMix] = FrictionMix.MAX
    solmix: Keyword[SolverMix] = SolverMix.AVERAGE
    flag: Annotated[Flag | None, ONE] = None


class LengthRange(Element):
    """`<lengthrange>` inside `<compiler>`."""

    tag = "lengthrange"

    mode: Keyword[LengthRangeMode] = LengthRangeMode.MUSCLE
    useexisting: Bool = True
    uselimit: Bool = False
    accel: Real = 20.0
    maxforce: Real = 0.0
    timeconst: Real = 1.0
    timestep: Real = 0.01
    inttotal: Real = 10.0
    interval: Real = 2.0
    tolrange: Real = 0.05


class Compiler(Element):
    """`<compiler>`."""

    tag = "compiler"

    autolimits: Bool = True
    boundmass: Real = 0.0
    boundinertia: Real = 0.0
    settotalmass: Real = -1.0
    balanceinertia: Bool = False
    strippath: Bool = False
    coordinate: Keyword[Coordinate] = Coordinate.LOCAL
    angle: Keyword[Angle] = Angle.DEGREE
    fitaabb: Bool = False
    eulerseq: EulerSequence = "xyz"
    meshdir: File | None = None
    texturedir: File | None = None
    discardvisual: Bool = False
    usethread: Bool = True
    fusestatic: Bool = False
    inertiafromgeom: Keyword[AutoBool] = AutoBool.AUTO
    inertiagrouprange: Int2 = array(0, 5, whole=True)
    saveinertial: Bool = False
    savecompiled: Bool = True
    savecanonical: Bool = True
    assetdir: File | None = None
    alignfree: Bool = False
    conflict: Keyword[Conflict] = Conflict.WARNING
    passthrough: Keyword[Passthrough] = Passthrough.NONE
    lengthrange: Annotated[LengthRange | None, ONE] = None


class Size(Element):
    """`<size>`."""

    tag = "size"

    memory: String = "-1"
    njmax: Int = -1
    nconmax: Int = -1
    nstack: Int = -1
    nuserdata: Int = 0
    nkey: Int = 0
    nuser_body: Int = -1
    nuser_jnt: Int = -1
    nuser_geom: Int = -1
    nuser_site: Int = -1
    nuser_cam: Int = -1
    nuser_tendon: Int = -1
    nuser_actuator: Int = -1
    nuser_sensor: Int = -1


class Statistic(Element):
    """`<statistic>`."""

    tag = "statistic"

    meaninertia: Real | None = None
    meanmass: Real | None = None
    meansize: Real | None = None
    extent: Real | None = None
    center: Vec3 | None = None


class Key(Element):
    """`<key>` inside `<keyframe>`."""

    object_kind = "key"
    tag = "key"

    name: Name[KeyName] | None = None
    time: Real = 0.0
    qpos: VecN | None = None
    qvel: VecN | None = None
    act: VecN | None = None
    mpos: VecN | None = None
    mquat: VecN | None = None
    ctrl: VecN | None = None
    plastic: VecN | None = None


class Keyframe(Element):
    """`<keyframe>`."""

    tag = "keyframe"

    keys: Annotated[list[Key], MANY] = empty()


class Numeric(Element):
    """`<numeric>` inside `<custom>`."""

    object_kind = "numeric"
    tag = "numeric"

    name: String
    size: Int | None = None
    data: VecN | None = None


class Text(Element):
    """`<text>` inside `<custom>`."""

    object_kind = "text"
    tag = "text"

    name: String
    data: String | None = None


class TupleElement(Element):
    """`<element>` inside `<tuple>`."""

    tag = "element"

    objtype: String
    objname: String
    prm: Real = 0.0


class Tuple(Element):
    """`<tuple>` inside `<custom>`."""

    object_kind = "tuple"
    tag = "tuple"

    name: String
    elements: Annotated[list[TupleElement], MANY] = empty()


class Custom(Element):
    """`<custom>`."""

    tag = "custom"

    numerics: Annotated[list[Numeric], MANY] = empty()
    texts: Annotated[list[Text], MANY] = empty()
    tuples: Annotated[list[Tuple], MANY] = empty()

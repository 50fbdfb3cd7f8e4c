"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ChildOrder, Element, empty
from robot_sim.mjcf.generated.enums import AutoBool, TensionRef
from robot_sim.mjcf.generated.names import (
    BodyName,
    DefaultName,
    EqualityName,
    ExcludeName,
    FlexName,
    GeomName,
    JointName,
    MaterialName,
    PairName,
    SiteName,
    TendonName,
)
from robot_sim.mjcf.values import (
    Bool,
    Int,
    Int3,
    Keyword,
    Name,
    Real,
    UpTo2,
    UpTo3,
    UpTo5,
    Vec2,
    Vec3,
    Vec4,
    Vec7,
    VecN,
    array,
)


class Pair(Element):
    """`<pair>` inside `<contact>`."""

    object_kind = "pair"
    tag = "pair"

    name: Name[PairName] | None = None
    class_: Name[DefaultName] | None = None
    geom1: Name[GeomName]
    geom2: Name[GeomName]
    condim: Int = 3
    friction: UpTo5 = array(1, 1, 0.005, 0.0001, 0.0001)
    solref: UpTo2 = array(0.02, 1)
    solreffriction: UpTo2 = array(0, 0)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    gap: Real = 0.0
    margin: Real = 0.0
    adhesion: Real = 0.0


class Exclude(Element):
    """`<exclude>` inside `<contact>`."""

    object_kind = "exclude"
    tag = "exclude"

    name: Name[ExcludeName] | None = None
    body1: Name[BodyName]
    body2: Name[BodyName]


class Contact(Element):
    """`<contact>`."""

    tag = "contact"

    pairs: Annotated[list[Pair], MANY] = empty()
    excludes: Annotated[list[Exclude], MANY] = empty()


class EqualityBase(Element):
    """Any kind of equality."""

    object_kind = "equality"
    name: Name[EqualityName] | None = None
    class_: Name[DefaultName] | None = None
    active: Bool = True
    solref: UpTo2 = array(0.02, 1)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)


class EqualityConnect(EqualityBase):
    """`<connect>` inside `<equality>`."""

    tag = "connect"

    body1: Name[BodyName] | None = None
    body2: Name[BodyName] | None = None
    anchor: Vec3 | None = None
    site1: Name[SiteName] | None = None
    site2: Name[SiteName] | None = None


class EqualityWeld(EqualityBase):
    """`<weld>` inside `<equality>`."""

    tag = "weld"

    body1: Name[BodyName] | None = None
    body2: Name[BodyName] | None = None
    relpose: Vec7 = array(0, 1, 0, 0, 0, 0, 0)
    anchor: Vec3 = array(0, 0, 0)
    site1: Name[SiteName] | None = None
    site2: Name[SiteName] | None = None
    torquescale: Real = 1.0


class EqualityJoint(EqualityBase):
    """`<joint>` inside `<equality>`."""

    tag = "joint"

    joint1: Name[JointName]
    joint2: Name[JointName] | None = None
    polycoef: UpTo5 = array(0, 1, 0, 0, 0)


class EqualityTendon(EqualityBase):
    """`<tendon>` inside `<equality>`."""

    tag = "tendon"

    tendon1: Name[TendonName]
    tendon2: Name[TendonName] | None = None
    polycoef: UpTo5 = array(0, 1, 0, 0, 0)


class EqualityFlex(EqualityBase):
    """`<flex>` inside `<equality>`."""

    tag = "flex"

    flex: Name[FlexName]


class EqualityFlexStrain(EqualityBase):
    """`<flexstrain>` inside `<equality>`."""

    tag = "flexstrain"

    flex: Name[FlexName]
    cell: Int3 | None = None


class Equality(Element):
    """`<equality>`."""

    tag = "equality"

    connects: Annotated[list[EqualityConnect], MANY] = empty()
    welds: Annotated[list[EqualityWeld], MANY] = empty()
    joints: Annotated[list[EqualityJoint], MANY] = empty()
    tendons: Annotated[list[EqualityTendon], MANY] = empty()
    flexes: Annotated[list[EqualityFlex], MANY] = empty()
    flexstrains: Annotated[list[EqualityFlexStrain], MANY] = empty()
    child_order: ChildOrder = empty()


class TendonBase(Element):
    """Any kind of tendon."""

    object_kind = "tendon"
    name: Name[TendonName] | None = None
    class_: Name[DefaultName] | None = None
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
    springlength: UpTo2 = array(-1, -1)
    springyield: Real = 0.0
    margin: Real = 0.0
    stiffness: UpTo3 = array(0, 0, 0)
    damping: UpTo3 = array(0, 0, 0)
    armature: Real = 0.0
    user: VecN | None = None


class SpatialSite(Element, variant=True):
    """`<site>` inside `<spatial>`."""

    tag = "site"

    site: Name[SiteName]
    capstan: Real = 0.0


class SpatialGeom(Element, variant=True):
    """`<geom>` inside `<spatial>`."""

    tag = "geom"

    geom: Name[GeomName]
    sidesite: Name[SiteName] | None = None
    turns: Real | None = None
    capstan: Real = 0.0


class SpatialPulley(Element, variant=True):
    """`<pulley>` inside `<spatial>`."""

    tag = "pulley"

    divisor: Real


class Spatial(TendonBase):
    """`<spatial>` inside `<tendon>`."""

    tag = "spatial"

    tensionref: Keyword[TensionRef] = TensionRef.MEAN
    width: Real = 0.003
    material: Name[MaterialName] | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    path: Annotated[list[SpatialSite | SpatialGeom | SpatialPulley], MANY] = empty()


class FixedJoint(Element):
    """`<joint>` inside `<fixed>`."""

    tag = "joint"

    joint: Name[JointName]
    coef: Real


class Fixed(TendonBase):
    """`<fixed>` inside `<tendon>`."""

    tag = "fixed"

    joints: Annotated[list[FixedJoint], MANY] = empty()


class Tendon(Element):
    """`<tendon>`."""

    tag = "tendon"

    spatials: Annotated[list[Spatial], MANY] = empty()
    fixeds: Annotated[list[Fixed], MANY] = empty()
    child_order: ChildOrder = empty()

"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ONE, Element, empty
from robot_sim.mjcf.generated.assets import Skin
from robot_sim.mjcf.generated.enums import (
    AdhesionSide,
    CrossSection,
    EdgeEquality,
    Elastic2D,
    FlexCompDOF,
    FlexCompType,
    FlexDOF,
    SelfCollide,
)
from robot_sim.mjcf.generated.names import DefaultName, FlexName, MaterialName, MeshName
from robot_sim.mjcf.generated.plugins import Plugin
from robot_sim.mjcf.poses import Pose, origin
from robot_sim.mjcf.values import (
    Bool,
    File,
    Int,
    Int3,
    IntN,
    Keyword,
    Name,
    Real,
    UpTo2,
    UpTo3,
    UpTo5,
    Vec2,
    Vec3,
    Vec4,
    VecN,
    Words,
    array,
)


class FlexCompEdge(Element):
    """`<edge>` inside `<flexcomp>`."""

    tag = "edge"

    equality: Keyword[EdgeEquality] = EdgeEquality.FALSE
    solref: UpTo2 = array(0.02, 1)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    stiffness: Real = 0.0
    damping: Real = 0.0


class FlexCompElasticity(Element):
    """`<elasticity>` inside `<flexcomp>`."""

    tag = "elasticity"

    young: Real = 0.0
    poisson: Real = 0.0
    shear: Real = 0.0
    damping: Real = 0.0
    thickness: Real = -1.0
    yield_: UpTo2 = array(0)
    elastic2d: Keyword[Elastic2D] = Elastic2D.NONE
    section: Keyword[CrossSection] = CrossSection.CIRCLE
    sectionsize: Vec2 = array(0, 0)


class FlexCompContact(Element):
    """`<contact>` inside `<flexcomp>`."""

    tag = "contact"

    contype: Int = 1
    conaffinity: Int = 1
    condim: Int = 3
    priority: Int = 0
    friction: UpTo3 = array(1, 0.005, 0.0001)
    solmix: Real = 1.0
    solref: UpTo2 = array(0.02, 1)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    margin: Real = 0.0
    gap: Real = 0.0
    selfcollide: Keyword[SelfCollide] = SelfCollide.AUTO
    activelayers: Int = 1
    adhesion: Real = 0.0
    adhesionside: Keyword[AdhesionSide] = AdhesionSide.BOTH
    ipc: Bool = False


class FlexCompPin(Element):
    """`<pin>` inside `<flexcomp>`."""

    tag = "pin"

    id: IntN | None = None
    range: IntN | None = None
    grid: IntN | None = None
    gridrange: IntN | None = None


class FlexComp(Element):
    """`<flexcomp>` inside `<body>`."""

    tag = "flexcomp"

    name: Name[FlexName]
    class_: Name[DefaultName] | None = None
    type: Keyword[FlexCompType] = FlexCompType.GRID
    group: Int = 0
    dim: Int = 2
    dof: Keyword[FlexCompDOF] = FlexCompDOF.FULL
    count: Int3 = array(10, 10, 10, whole=True)
    cellcount: Int3 = array(1, 1, 1, whole=True)
    spacing: Vec3 = array(0.02, 0.02, 0.02)
    radius: Real = 0.005
    rigid: Bool = False
    mass: Real = 1.0
    inertiabox: Real = 0.005
    scale: Vec3 = array(1, 1, 1)
    file: File | None = None
    mesh: Name[MeshName] | None = None
    point: VecN | None = None
    element: IntN | None = None
    texcoord: VecN | None = None
    material: Name[MaterialName] | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    flatskin: Bool = False
    pose: Annotated[Pose, ONE] = origin()
    origin: Vec3 = array(0, 0, 0)
    edge: Annotated[FlexCompEdge | None, ONE] = None
    elasticity: Annotated[FlexCompElasticity | None, ONE] = None
    contact: Annotated[FlexCompContact | None, ONE] = None
    pins: Annotated[list[FlexCompPin], MANY] = empty()
    plugins: Annotated[list[Plugin], MANY] = empty()


class FlexContact(Element):
    """`<contact>` inside `<flex>`."""

    tag = "contact"

    contype: Int = 1
    conaffinity: Int = 1
    condim: Int = 3
    priority: Int = 0
    friction: UpTo3 = array(1, 0.005, 0.0001)
    solmix: Real = 1.0
    solref: UpTo2 = array(0.02, 1)
    solimp: UpTo5 = array(0.9, 0.95, 0.001, 0.5, 2)
    margin: Real = 0.0
    gap: Real = 0.0
    selfcollide: Keyword[SelfCollide] = SelfCollide.AUTO
    activelayers: Int = 1
    adhesion: Real = 0.0
    adhesionside: Keyword[AdhesionSide] = AdhesionSide.BOTH
    ipc: Bool = False


class FlexEdge(Element):
    """`<edge>` inside `<flex>`."""

    tag = "edge"

    stiffness: Real = 0.0
    damping: Real = 0.0


class FlexElasticity(Element):
    """`<elasticity>` inside `<flex>`."""

    tag = "elasticity"

    young: Real = 0.0
    poisson: Real = 0.0
    shear: Real = 0.0
    damping: Real = 0.0
    thickness: Real = -1.0
    yield_: UpTo2 = array(0)
    elastic2d: Keyword[Elastic2D] = Elastic2D.NONE
    section: Keyword[CrossSection] = CrossSection.CIRCLE
    sectionsize: Vec2 = array(0, 0)


class Flex(Element):
    """`<flex>` inside `<deformable>`."""

    object_kind = "flex"
    tag = "flex"

    name: Name[FlexName] | None = None
    class_: Name[DefaultName] | None = None
    group: Int = 0
    dim: Int = 2
    radius: Real = 0.005
    material: Name[MaterialName] | None = None
    rgba: Vec4 = array(0.5, 0.5, 0.5, 1)
    flatskin: Bool = False
    body: Words
    vertex: VecN | None = None
    element: IntN
    texcoord: VecN | None = None
    elemtexcoord: IntN | None = None
    node: Words | None = None
    nodecoord: VecN | None = None
    cellcount: Int3 | None = None
    dof: Keyword[FlexDOF] | None = None
    contact: Annotated[FlexContact | None, ONE] = None
    edge: Annotated[FlexEdge | None, ONE] = None
    elasticity: Annotated[FlexElasticity | None, ONE] = None


class Deformable(Element):
    """`<deformable>`."""

    tag = "deformable"

    flexes: Annotated[list[Flex], MANY] = empty()
    skins: Annotated[list[Skin], MANY] = empty()

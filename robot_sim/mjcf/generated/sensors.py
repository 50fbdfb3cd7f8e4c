"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ChildOrder, Element, Observable, empty
from robot_sim.mjcf.generated.enums import (
    ContactReduce,
    DataType,
    Interpolation,
    NeedStage,
    ObjectType,
)
from robot_sim.mjcf.generated.names import (
    ActuatorName,
    BodyName,
    CameraName,
    GeomName,
    InstanceName,
    JointName,
    MeshName,
    SensorName,
    SiteName,
    TendonName,
)
from robot_sim.mjcf.generated.plugins import PluginConfig
from robot_sim.mjcf.values import Bool, Int, Keyword, Name, Real, String, UpTo2, VecN, Words, array


class SensorBase(Observable):
    """Any kind of sensor."""

    object_kind = "sensor"
    signal_category = "Sensors"
    name: Name[SensorName] | None = None
    cutoff: Real = 0.0
    user: VecN | None = None


class SensorTouch(SensorBase):
    """`<touch>` inside `<sensor>`."""

    tag = "touch"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorAccelerometer(SensorBase):
    """`<accelerometer>` inside `<sensor>`."""

    tag = "accelerometer"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorVelocimeter(SensorBase):
    """`<velocimeter>` inside `<sensor>`."""

    tag = "velocimeter"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorGyro(SensorBase):
    """`<gyro>` inside `<sensor>`."""

    tag = "gyro"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorForce(SensorBase):
    """`<force>` inside `<sensor>`."""

    tag = "force"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorTorque(SensorBase):
    """`<torque>` inside `<sensor>`."""

    tag = "torque"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorMagnetometer(SensorBase):
    """`<magnetometer>` inside `<sensor>`."""

    tag = "magnetometer"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]


class SensorCamprojection(SensorBase):
    """`<camprojection>` inside `<sensor>`."""

    tag = "camprojection"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]
    camera: Name[CameraName]


class SensorRangefinder(SensorBase):
    """`<rangefinder>` inside `<sensor>`."""

    tag = "rangefinder"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName] | None = None
    camera: Name[CameraName] | None = None
    data: Words = "dist"


class SensorJointpos(SensorBase):
    """`<jointpos>` inside `<sensor>`."""

    tag = "jointpos"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorJointvel(SensorBase):
    """`<jointvel>` inside `<sensor>`."""

    tag = "jointvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorTendonpos(SensorBase):
    """`<tendonpos>` inside `<sensor>`."""

    tag = "tendonpos"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    tendon: Name[TendonName]


class SensorTendonvel(SensorBase):
    """`<tendonvel>` inside `<sensor>`."""

    tag = "tendonvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    tendon: Name[TendonName]


class SensorActuatorpos(SensorBase):
    """`<actuatorpos>` inside `<sensor>`."""

    tag = "actuatorpos"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    actuator: Name[ActuatorName]


class SensorActuatorvel(SensorBase):
    """`<actuatorvel>` inside `<sensor>`."""

    tag = "actuatorvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    actuator: Name[ActuatorName]


class SensorActuatorfrc(SensorBase):
    """`<actuatorfrc>` inside `<sensor>`."""

    tag = "actuatorfrc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    actuator: Name[ActuatorName]


class SensorJointactuatorfrc(SensorBase):
    """`<jointactuatorfrc>` inside `<sensor>`."""

    tag = "jointactuatorfrc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorTendonactuatorfrc(SensorBase):
    """`<tendonactuatorfrc>` inside `<sensor>`."""

    tag = "tendonactuatorfrc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    tendon: Name[TendonName]


class SensorBallquat(SensorBase):
    """`<ballquat>` inside `<sensor>`."""

    tag = "ballquat"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorBallangvel(SensorBase):
    """`<ballangvel>` inside `<sensor>`."""

    tag = "ballangvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorJointlimitpos(SensorBase):
    """`<jointlimitpos>` inside `<sensor>`."""

    tag = "jointlimitpos"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorJointlimitvel(SensorBase):
    """`<jointlimitvel>` inside `<sensor>`."""

    tag = "jointlimitvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorJointlimitfrc(SensorBase):
    """`<jointlimitfrc>` inside `<sensor>`."""

    tag = "jointlimitfrc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    joint: Name[JointName]


class SensorTendonlimitpos(SensorBase):
    """`<tendonlimitpos>` inside `<sensor>`."""

    tag = "tendonlimitpos"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    tendon: Name[TendonName]


class SensorTendonlimitvel(SensorBase):
    """`<tendonlimitvel>` inside `<sensor>`."""

    tag = "tendonlimitvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    tendon: Name[TendonName]


class SensorTendonlimitfrc(SensorBase):
    """`<tendonlimitfrc>` inside `<sensor>`."""

    tag = "tendonlimitfrc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    tendon: Name[TendonName]


class SensorFramepos(SensorBase):
    """`<framepos>` inside `<sensor>`."""

    tag = "framepos"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFramequat(SensorBase):
    """`<framequat>` inside `<sensor>`."""

    tag = "framequat"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFramexaxis(SensorBase):
    """`<framexaxis>` inside `<sensor>`."""

    tag = "framexaxis"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFrameyaxis(SensorBase):
    """`<frameyaxis>` inside `<sensor>`."""

    tag = "frameyaxis"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFramezaxis(SensorBase):
    """`<framezaxis>` inside `<sensor>`."""

    tag = "framezaxis"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFramelinvel(SensorBase):
    """`<framelinvel>` inside `<sensor>`."""

    tag = "framelinvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFrameangvel(SensorBase):
    """`<frameangvel>` inside `<sensor>`."""

    tag = "frameangvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String
    reftype: Keyword[ObjectType] | None = None
    refname: String | None = None


class SensorFramelinacc(SensorBase):
    """`<framelinacc>` inside `<sensor>`."""

    tag = "framelinacc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String


class SensorFrameangacc(SensorBase):
    """`<frameangacc>` inside `<sensor>`."""

    tag = "frameangacc"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    objtype: Keyword[ObjectType]
    objname: String


class SensorSubtreecom(SensorBase):
    """`<subtreecom>` inside `<sensor>`."""

    tag = "subtreecom"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    body: Name[BodyName]


class SensorSubtreelinvel(SensorBase):
    """`<subtreelinvel>` inside `<sensor>`."""

    tag = "subtreelinvel"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    body: Name[BodyName]


class SensorSubtreeangmom(SensorBase):
    """`<subtreeangmom>` inside `<sensor>`."""

    tag = "subtreeangmom"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    body: Name[BodyName]


class SensorInsidesite(SensorBase):
    """`<insidesite>` inside `<sensor>`."""

    tag = "insidesite"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    site: Name[SiteName]
    objtype: Keyword[ObjectType]
    objname: String
    enclosed: Bool = False


class SensorDistance(SensorBase):
    """`<distance>` inside `<sensor>`."""

    tag = "distance"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    geom1: Name[GeomName] | None = None
    geom2: Name[GeomName] | None = None
    body1: Name[BodyName] | None = None
    body2: Name[BodyName] | None = None
    site1: Name[SiteName] | None = None
    site2: Name[SiteName] | None = None


class SensorNormal(SensorBase):
    """`<normal>` inside `<sensor>`."""

    tag = "normal"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    geom1: Name[GeomName] | None = None
    geom2: Name[GeomName] | None = None
    body1: Name[BodyName] | None = None
    body2: Name[BodyName] | None = None
    site1: Name[SiteName] | None = None
    site2: Name[SiteName] | None = None


class SensorFromto(SensorBase):
    """`<fromto>` inside `<sensor>`."""

    tag = "fromto"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    geom1: Name[GeomName] | None = None
    geom2: Name[GeomName] | None = None
    body1: Name[BodyName] | None = None
    body2: Name[BodyName] | None = None
    site1: Name[SiteName] | None = None
    site2: Name[SiteName] | None = None


class SensorContact(SensorBase):
    """`<contact>` inside `<sensor>`."""

    tag = "contact"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0
    geom1: Name[GeomName] | None = None
    geom2: Name[GeomName] | None = None
    body1: Name[BodyName] | None = None
    body2: Name[BodyName] | None = None
    subtree1: Name[BodyName] | None = None
    subtree2: Name[BodyName] | None = None
    site: Name[SiteName] | None = None
    num: Int = 1
    data: Words = "found"
    reduce: Keyword[ContactReduce] = ContactReduce.NONE


class SensorEPotential(SensorBase):
    """`<e_potential>` inside `<sensor>`."""

    tag = "e_potential"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0


class SensorEKinetic(SensorBase):
    """`<e_kinetic>` inside `<sensor>`."""

    tag = "e_kinetic"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0


class SensorClock(SensorBase):
    """`<clock>` inside `<sensor>`."""

    tag = "clock"

    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)
    noise: Real = 0.0


class SensorTactile(SensorBase):
    """`<tactile>` inside `<sensor>`."""

    tag = "tactile"

    geom: Name[GeomName]
    mesh: Name[MeshName]
    nsample: Int = 0
    interp: Keyword[Interpolation] = Interpolation.ZOH
    delay: Real = 0.0
    interval: UpTo2 = array(0, 0)


class SensorUser(SensorBase):
    """`<user>` inside `<sensor>`."""

    tag = "user"

    objtype: String | None = None
    objname: String | None = None
    datatype: Keyword[DataType] = DataType.REAL
    needstage: Keyword[NeedStage] = NeedStage.ACC
    dim: Int
    noise: Real = 0.0


class SensorPlugin(SensorBase):
    """`<plugin>` inside `<sensor>`."""

    tag = "plugin"

    plugin: String | None = None
    instance: Name[InstanceName] | None = None
    objtype: String | None = None
    objname: String | None = None
    reftype: String | None = None
    refname: String | None = None
    configs: Annotated[list[PluginConfig], MANY] = empty()


class Sensor(Element):
    """`<sensor>`."""

    tag = "sensor"

    touches: Annotated[list[SensorTouch], MANY] = empty()
    accelerometers: Annotated[list[SensorAccelerometer], MANY] = empty()
    velocimeters: Annotated[list[SensorVelocimeter], MANY] = empty()
    gyros: Annotated[list[SensorGyro], MANY] = empty()
    forces: Annotated[list[SensorForce], MANY] = empty()
    torques: Annotated[list[SensorTorque], MANY] = empty()
    magnetometers: Annotated[list[SensorMagnetometer], MANY] = empty()
    camprojections: Annotated[list[SensorCamprojection], MANY] = empty()
    rangefinders: Annotated[list[SensorRangefinder], MANY] = empty()
    jointposes: Annotated[list[SensorJointpos], MANY] = empty()
    jointvels: Annotated[list[SensorJointvel], MANY] = empty()
    tendonposes: Annotated[list[SensorTendonpos], MANY] = empty()
    tendonvels: Annotated[list[SensorTendonvel], MANY] = empty()
    actuatorposes: Annotated[list[SensorActuatorpos], MANY] = empty()
    actuatorvels: Annotated[list[SensorActuatorvel], MANY] = empty()
    actuatorfrcs: Annotated[list[SensorActuatorfrc], MANY] = empty()
    jointactuatorfrcs: Annotated[list[SensorJointactuatorfrc], MANY] = empty()
    tendonactuatorfrcs: Annotated[list[SensorTendonactuatorfrc], MANY] = empty()
    ballquats: Annotated[list[SensorBallquat], MANY] = empty()
    ballangvels: Annotated[list[SensorBallangvel], MANY] = empty()
    jointlimitposes: Annotated[list[SensorJointlimitpos], MANY] = empty()
    jointlimitvels: Annotated[list[SensorJointlimitvel], MANY] = empty()
    jointlimitfrcs: Annotated[list[SensorJointlimitfrc], MANY] = empty()
    tendonlimitposes: Annotated[list[SensorTendonlimitpos], MANY] = empty()
    tendonlimitvels: Annotated[list[SensorTendonlimitvel], MANY] = empty()
    tendonlimitfrcs: Annotated[list[SensorTendonlimitfrc], MANY] = empty()
    frameposes: Annotated[list[SensorFramepos], MANY] = empty()
    framequats: Annotated[list[SensorFramequat], MANY] = empty()
    framexaxes: Annotated[list[SensorFramexaxis], MANY] = empty()
    frameyaxes: Annotated[list[SensorFrameyaxis], MANY] = empty()
    framezaxes: Annotated[list[SensorFramezaxis], MANY] = empty()
    framelinvels: Annotated[list[SensorFramelinvel], MANY] = empty()
    frameangvels: Annotated[list[SensorFrameangvel], MANY] = empty()
    framelinaccs: Annotated[list[SensorFramelinacc], MANY] = empty()
    frameangaccs: Annotated[list[SensorFrameangacc], MANY] = empty()
    subtreecoms: Annotated[list[SensorSubtreecom], MANY] = empty()
    subtreelinvels: Annotated[list[SensorSubtreelinvel], MANY] = empty()
    subtreeangmoms: Annotated[list[SensorSubtreeangmom], MANY] = empty()
    insidesites: Annotated[list[SensorInsidesite], MANY] = empty()
    distances: Annotated[list[SensorDistance], MANY] = empty()
    normals: Annotated[list[SensorNormal], MANY] = empty()
    fromtos: Annotated[list[SensorFromto], MANY] = empty()
    contacts: Annotated[list[SensorContact], MANY] = empty()
    e_potentials: Annotated[list[SensorEPotential], MANY] = empty()
    e_kinetics: Annotated[list[SensorEKinetic], MANY] = empty()
    clocks: Annotated[list[SensorClock], MANY] = empty()
    tactiles: Annotated[list[SensorTactile], MANY] = empty()
    users: Annotated[list[SensorUser], MANY] = empty()
    plugins: Annotated[list[SensorPlugin], MANY] = empty()
    child_order: ChildOrder = empty()

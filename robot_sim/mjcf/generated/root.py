"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, ONE, Element, empty
from robot_sim.mjcf.generated.actuators import Actuator
from robot_sim.mjcf.generated.assets import Asset
from robot_sim.mjcf.generated.bodies import WorldBody
from robot_sim.mjcf.generated.constraints import Contact, Equality, Tendon
from robot_sim.mjcf.generated.defaults import Default
from robot_sim.mjcf.generated.deformables import Deformable
from robot_sim.mjcf.generated.plugins import Extension
from robot_sim.mjcf.generated.sensors import Sensor
from robot_sim.mjcf.generated.settings import Compiler, Custom, Keyframe, Option, Size, Statistic
from robot_sim.mjcf.generated.visuals import Visual
from robot_sim.mjcf.values import String


class Sections(Element):
    """`<mujoco>`."""

    tag = "mujoco"

    model: String = "MuJoCo Model"
    options: Annotated[list[Option], MANY] = empty()
    compilers: Annotated[list[Compiler], MANY] = empty()
    sizes: Annotated[list[Size], MANY] = empty()
    statistics: Annotated[list[Statistic], MANY] = empty()
    assets: Annotated[list[Asset], MANY] = empty()
    worldbody: Annotated[WorldBody | None, ONE] = None
    deformables: Annotated[list[Deformable], MANY] = empty()
    contacts: Annotated[list[Contact], MANY] = empty()
    equalities: Annotated[list[Equality], MANY] = empty()
    tendons: Annotated[list[Tendon], MANY] = empty()
    actuators: Annotated[list[Actuator], MANY] = empty()
    sensors: Annotated[list[Sensor], MANY] = empty()
    keyframes: Annotated[list[Keyframe], MANY] = empty()
    visuals: Annotated[list[Visual], MANY] = empty()
    defaults: Annotated[list[Default], MANY] = empty()
    customs: Annotated[list[Custom], MANY] = empty()
    extensions: Annotated[list[Extension], MANY] = empty()

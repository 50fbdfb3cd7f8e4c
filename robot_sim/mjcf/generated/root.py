"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from robot_sim.mjcf.element import Child, Children, Element, empty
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
    options: Children[Option] = empty()
    compilers: Children[Compiler] = empty()
    sizes: Children[Size] = empty()
    statistics: Children[Statistic] = empty()
    assets: Children[Asset] = empty()
    worldbody: Child[WorldBody] | None = None
    deformables: Children[Deformable] = empty()
    contacts: Children[Contact] = empty()
    equalities: Children[Equality] = empty()
    tendons: Children[Tendon] = empty()
    actuators: Children[Actuator] = empty()
    sensors: Children[Sensor] = empty()
    keyframes: Children[Keyframe] = empty()
    visuals: Children[Visual] = empty()
    defaults: Children[Default] = empty()
    customs: Children[Custom] = empty()
    extensions: Children[Extension] = empty()

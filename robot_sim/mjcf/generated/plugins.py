"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from typing import Annotated

from robot_sim.mjcf.element import MANY, Element, empty
from robot_sim.mjcf.generated.names import InstanceName
from robot_sim.mjcf.values import Name, String


class PluginConfig(Element):
    """`<config>`."""

    tag = "config"

    key: String
    value: String | None = None


class Plugin(Element):
    """`<plugin>`."""

    tag = "plugin"

    plugin: String | None = None
    instance: Name[InstanceName] | None = None
    configs: Annotated[list[PluginConfig], MANY] = empty()


class PluginInstance(Element):
    """`<instance>` inside `<plugin>`."""

    tag = "instance"

    name: Name[InstanceName]
    configs: Annotated[list[PluginConfig], MANY] = empty()


class ExtensionPlugin(Element):
    """`<plugin>` inside `<extension>`."""

    tag = "plugin"

    plugin: String
    instances: Annotated[list[PluginInstance], MANY] = empty()


class Extension(Element):
    """`<extension>`."""

    tag = "extension"

    plugins: Annotated[list[ExtensionPlugin], MANY] = empty()

"""Written by scripts/generate_mjcf.py from MuJoCo's schema. Do not edit."""

from robot_sim.mjcf.element import Children, Element, empty
from robot_sim.mjcf.generated.names import InstanceName, KeyName
from robot_sim.mjcf.values import Name, String


class PluginConfig(Element):
    """`<config>`."""

    tag = "config"

    key: Name[KeyName] | None = None
    value: String | None = None


class Plugin(Element):
    """`<plugin>`."""

    tag = "plugin"

    plugin: String | None = None
    instance: Name[InstanceName] | None = None
    configs: Children[PluginConfig] = empty()


class PluginInstance(Element):
    """`<instance>` inside `<plugin>`."""

    tag = "instance"

    name: Name[InstanceName]
    configs: Children[PluginConfig] = empty()


class ExtensionPlugin(Element):
    """`<plugin>` inside `<extension>`."""

    tag = "plugin"

    plugin: String
    instances: Children[PluginInstance] = empty()


class Extension(Element):
    """`<extension>`."""

    tag = "extension"

    plugins: Children[ExtensionPlugin] = empty()

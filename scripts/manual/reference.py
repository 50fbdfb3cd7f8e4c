"""MkDocs hooks that write the API reference, from the `__all__` of robot_sim and its packages.

Each package gets a page, and so does each large class. The source is read, and never imported.
"""

import json

from mkdocs.structure.files import File

LARGE = 40  # members
# Users call these objects, which they get from a client and never import.
RETURNED = {
    "`sim.base`": "clients.subsystems.BaseSubsystem",
    "`sim.lift`, `sim.arm` and Stretch's other joints": "clients.subsystems.JointSubsystem",
    "`sim.record(...)`": "clients.recording.Recording",
}


def on_files(files, config):
    handler = config.plugins["mkdocstrings"].get_handler("python")
    root = handler.collect("robot_sim", handler.get_options({}))
    packages = [each for name, each in sorted(root.modules.items()) if is_public_package(each)]
    places = {}  # where each object is described, if several packages offer it
    for package in (root, *packages):
        for name in package.exports:
            places.setdefault(defined(package, name).path, f"{package.path}.{name}")

    def add(title, text):
        path = f"api/{title.lower().replace(' ', '_')}.md"
        files.append(File.generated(config, path, content=text))
        return {title: path}

    nav = []
    for package in (root, *packages):
        own = {
            name: each
            for name in sorted(package.exports, key=str.lower)
            if places[(each := defined(package, name)).path] == f"{package.path}.{name}"
        }
        if not own:
            continue
        large = {name: each for name, each in own.items() if is_large(each)}
        text = f"# {package.path}\n\n{package.docstring.value}\n\n{index(package, places)}\n"
        for name, each in own.items():
            if name not in large:
                text += entry(package, name, inherited_members=from_hidden_bases(each, places))
        nav.append(add(package.path, text))
        for name in large:
            text = entry(package, name, heading_level=1, inherited_members=True)
            nav.append(add(f"{package.path}.{name}", text))
    text = "# Parts of a client\n\n"
    for use, path in RETURNED.items():
        text += f"::: robot_sim.{path}\n    options: {{merge_init_into_class: false}}\n\n"
        text += f"You get this object from {use}.\n\n"
    nav.append(add("Parts of a client", text))
    config.nav.append({"API reference": nav})


def is_public_package(module):
    return not module.is_alias and module.is_init_module and module.exports and module.name != "cli"


def defined(package, name):
    """Return the object that a package offers under a name."""
    member = package[name]
    if member.is_module and name in member.members:  # such as the function orbit.rollout.rollout
        member = member[name]
    return member.final_target if member.is_alias else member


def is_large(member):
    if not member.is_class:
        return False
    return sum(each.is_function for each in public_members(member).values()) > LARGE


def public_members(member):
    return {name: each for name, each in member.all_members.items() if not name.startswith("_")}


def from_hidden_bases(member, places):
    """Return the names that a class inherits, and that none of its described bases shows."""
    if not member.is_class:
        return False
    shown = {name for base in member.mro() if base.path in places for name in base.all_members}
    return sorted(public_members(member).keys() - member.members.keys() - shown)


def index(package, places):
    """Return links to all of a package's names, wherever they are described."""
    names = sorted(package.exports, key=str.lower)
    paths = [defined(package, name).path for name in names]
    return ", ".join(f"[`{name}`][{path}]" for name, path in zip(names, paths, strict=True)) + "\n"


def entry(package, name, **options):
    member = defined(package, name)
    is_shadowed = package[name].is_module and not member.is_module
    path = member.path if is_shadowed else f"{package.path}.{name}"
    if member.is_module and member.exports:
        options["members"] = list(member.exports)
    return f"::: {path}\n    options: {json.dumps(options)}\n\n"

"""MkDocs hooks that write the API reference, from the `__all__` of robot_sim and its packages.

Each package gets a page, and so does each client. The source is read, and never imported.
"""

import json

import griffe
from mkdocs.structure.files import File

CLIENT = "robot_sim.clients.client.Client"
# Users call these objects, which they get from a client and never import.
PARTS = {
    "robot_sim.clients.subsystems.BaseSubsystem": "`sim.base`",
    "robot_sim.clients.subsystems.JointSubsystem": "`sim.lift`, `sim.arm` and the other joints",
    "robot_sim.clients.recording.Recording": "`sim.record(...)`",
}


def on_files(files, config):
    handler = config.plugins["mkdocstrings"].get_handler("python")
    root = handler.collect("robot_sim", handler.get_options({}))
    packages = [root, *(each for _, each in sorted(root.modules.items()) if is_public(each))]
    homes = {}  # the package that describes an object is the first that offers it
    for package in packages:
        for member in offered(package).values():
            homes.setdefault(member.path, package)

    pages = {}
    for package in packages:
        own = {name: each for name, each in offered(package).items() if homes[each.path] is package}
        if own:
            links = ", ".join(f"[`{name}`][{each.path}]" for name, each in offered(package).items())
            pages[package.path] = f"# {package.path}\n\n{package.docstring.value}\n\n{links}\n\n"
        for name, member in own.items():
            # A function can have the name of its module, as `orbit.rollout` does.
            path = member.path if package[name].is_module else f"{package.path}.{name}"
            if member.is_module:
                names = [key for key, each in offered(member).items() if each.path not in homes]
                pages[package.path] += entry(path, members=names)
            elif not member.is_class:
                pages[package.path] += entry(path)
            elif CLIENT in [base.path for base in member.mro()]:
                pages[name] = entry(path, heading_level=1, inherited_members=True)
            else:
                pages[package.path] += class_entry(path, member, homes)
        if package is root:
            pages["Parts of a client"] = "# Parts of a client\n\n" + "".join(
                entry(path, merge_init_into_class=False) + f"You get it from {source}.\n\n"
                for path, source in PARTS.items()
            )

    paths = {title: f"api/{title.replace(' ', '_')}.md" for title in pages}
    for title, text in pages.items():
        files.append(File.generated(config, paths[title], content=text))
    config.nav.append({"API reference": [{title: path} for title, path in paths.items()]})


def is_public(module):
    return not module.is_alias and module.is_init_module and module.exports and module.name != "cli"


def offered(package):
    """Return the objects in a package's `__all__`, by name and in alphabetical order."""
    found = {}
    public = [name for name, each in package.members.items() if each.is_public]
    for name in sorted(package.exports or public, key=str.lower):
        member = package[name]
        if member.is_module and name in member.members:
            member = member[name]
        found[name] = member.final_target if member.is_alias else member
    return found


def entry(path, **options):
    return f"::: {path}\n    options: {json.dumps(options)}\n\n"


def class_entry(path, cls, described):
    """Describe a class, with whatever it inherits that none of the `described` classes shows.

    Fields and enum members without a docstring are listed together, and get no heading each.
    """
    shown = {name for base in cls.mro() if base.path in described for name in base.all_members}
    members = {
        name: each
        for name, each in cls.all_members.items()
        if not name.startswith("_") and (name in cls.members or name not in shown)
    }
    bare = {
        name: each for name, each in members.items() if each.is_attribute and not each.docstring
    }
    # A dataclass has its fields in its signature already.
    listed = [each for name, each in bare.items() if name not in cls.parameters]
    if listed:
        cls.docstring = cls.docstring or griffe.Docstring("", parent=cls)
        cls.docstring.value += "\n\n```python\n" + "\n".join(map(declaration, listed)) + "\n```"
    hidden = [*bare, "model_post_init"]  # pydantic calls that
    inherited = [name for name in members if name not in cls.members and name not in hidden]
    return entry(path, inherited_members=inherited, filters=["!^_", f"!^({'|'.join(hidden)})$"])


def declaration(attribute):
    annotation = f": {attribute.annotation}" if attribute.annotation else ""
    return attribute.name + annotation + (f" = {attribute.value}" if attribute.value else "")

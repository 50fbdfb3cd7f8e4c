"""Writing a model as MJCF with its assets, for plain MuJoCo."""

import re
from pathlib import Path
from xml.etree import ElementTree

import mujoco

from robot_sim.core.archive import pack_scene, unzip_bytes
from robot_sim.core.paths import write_atomically
from robot_sim.errors import InvalidValueError
from robot_sim.loading.asset_files import file_attributes
from robot_sim.loading.orbit_block import take_block


def write_mjcf(spec: mujoco.MjSpec, path: Path) -> None:
    """The assets go into a folder beside the file, so that both can be moved together."""
    members = unzip_bytes(pack_scene(spec))
    document = ElementTree.fromstring(members["model.xml"])
    if (block := take_block(document)) is not None:
        document.append(block)  # which plain MuJoCo refuses, where it would ignore a text
    folder = f"{path.stem}_assets"
    files: dict[str, str] = {}
    for element, attribute in file_attributes(document):
        # The archive names each by its content. A little of that keeps like names apart.
        stored, title = element.attrib[attribute], re.sub(r"\W", "_", element.get("name", "")[:80])
        name = f"{folder}/{title}_{stored[:6]}{Path(stored).suffix}"
        element.set(attribute, files.setdefault(stored, name))
    try:
        (path.parent / folder if files else path.parent).mkdir(parents=True, exist_ok=True)
        for stored, name in files.items():
            write_atomically(path.parent / name, members[stored])
        write_atomically(path, ElementTree.tostring(document, encoding="utf-8"))
    except OSError as error:
        raise InvalidValueError(f"Cannot write into {path.parent}: {error.strerror}.") from None

"""A dataset's scenes, each named by its content.

One that serves all episodes is a zip file with its assets inside. Where episodes have their own,
the zip file only lists its assets, and each of those is stored once, in the folder `assets`.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from robot_sim.core.archive import (
    XML,
    content_name,
    has_member,
    unpack_scene,
    unzip_bytes,
    zip_bytes,
)
from robot_sim.core.model_edits import ModelEdits
from robot_sim.datasets.episode import damaged
from robot_sim.simulation.composition import scene_archive
from robot_sim.simulation.engine import Engine

SCENES, ASSETS = "scenes", "assets"
_LIST = "assets.json"


def own_scene(simulation: Engine) -> tuple[str, dict[str, bytes], ModelEdits]:
    """Return `split_scene` of an episode's scene, and the edits that make its model of that."""
    archive = scene_archive(simulation.config, compress=False)
    return *split_scene(archive), ModelEdits.between(unpack_scene(archive), simulation.model)


def split_scene(archive: bytes) -> tuple[str, dict[str, bytes]]:
    """Return a scene's name, and its files by their paths in the dataset's own folder."""
    members = unzip_bytes(archive)
    assets = [name for name in members if name != XML] if XML in members else []
    files = {f"{ASSETS}/{name}": members.pop(name) for name in assets}
    name = content_name(rest := zip_bytes(members | {_LIST: json.dumps(assets).encode()}))
    return name, files | {f"{SCENES}/{name}.zip": rest}


def read_scene(path: Path) -> bytes:
    """Return the archive of a stored scene, with all its assets."""
    if not has_member(archive := read_checked(path), _LIST):
        return archive
    members, folder = unzip_bytes(archive), path.parent.with_name(ASSETS)
    assets = {n: read_checked(folder / Path(n).name) for n in json.loads(members.pop(_LIST))}
    return zip_bytes(members | assets, compress=False)


def scene_files(folder: Path) -> Iterator[Path]:
    """Yield the assets and scenes in a dataset's own folder, or in a rendered episode's."""
    for each in (ASSETS, SCENES):  # so that no scene is ever there before its assets
        yield from sorted((folder / each).glob("[!.]*.*"))


def read_checked(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged(path, error) from None
    if content_name(content) != path.stem:
        raise damaged(path, "it has been changed")
    return content

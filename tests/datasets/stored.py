"""Datasets that earlier versions wrote."""

import json
import shutil
import sys
from pathlib import Path

from robot_sim.core.archive import content_name, unzip_bytes, zip_bytes
from robot_sim.simulation.composition import scene_archive
from tests.support import stretch_config


def stored_dataset(name, folder):
    """Copy one to `folder`, with the maker's meshes put back into its scene from their package."""
    shutil.copytree(Path(__file__).with_name(name), folder)
    (scene,) = folder.glob("robot_sim/scenes/*.zip")
    stored = unzip_bytes(scene.read_bytes())
    installed = unzip_bytes(scene_archive(stretch_config()))
    whole = zip_bytes({name: content or installed[name] for name, content in stored.items()})
    scene.rename(scene.with_stem(content_name(whole))).write_bytes(whole)
    for log in (*folder.glob("robot_sim/episodes/*/*"), *folder.glob("robot_sim/pending/*")):
        log.write_bytes(_with_scene(log.read_bytes(), content_name(whole)))
    return folder


def _with_scene(content, scene):
    members = unzip_bytes(content)
    for name, member in members.items():
        if name.endswith("log.zip"):
            members[name] = _with_scene(member, scene)
        elif name == "episode.json":
            members[name] = json.dumps(json.loads(member) | {"scene": scene}).encode()
    return zip_bytes(members)


def store(source, name):
    """Keep a dataset of one scene here, without the assets, which are not ours to commit."""
    folder = shutil.copytree(source, Path(__file__).with_name(name))
    (scene,) = folder.glob("robot_sim/scenes/*.zip")
    members = unzip_bytes(scene.read_bytes())
    scene.write_bytes(zip_bytes(dict.fromkeys(members, b"") | {"model.xml": members["model.xml"]}))
    (folder / "robot_sim/lock").unlink()


if __name__ == "__main__":  # python -m tests.datasets.stored DATASET format_3
    store(*sys.argv[1:])

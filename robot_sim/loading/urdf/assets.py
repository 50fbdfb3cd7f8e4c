"""The meshes and textures of a URDF: finding them, and which way is up in them."""

import itertools
from dataclasses import dataclass, field, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from robot_sim.errors import ModelError
from robot_sim.loading.cache import Cache
from robot_sim.loading.meshes.converted import converted
from robot_sim.loading.meshes.records import Mesh
from robot_sim.loading.meshes.textures import converted_texture
from robot_sim.loading.places import Places, package_in
from robot_sim.loading.urdf.description import Description, Floats, Link, Pose, Shape
from robot_sim.loading.xml_text import place_of

_CLEARLY_LESS = 0.7


@dataclass
class Assets:
    """The converted meshes and textures, by their names in the URDF."""

    meshes: dict[str, Mesh] = field(default_factory=dict)
    textures: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    """Textures and materials, without which a model still works."""


def find_assets(robot: Element, folder: Path, cache: Cache) -> Assets:
    compiler = {k: v for each in robot.iterfind("mujoco/compiler") for k, v in each.items()}
    places = Places(folder, [compiler[key] for key in ("meshdir", "assetdir") if key in compiler])
    tags = ["collision"] + ["visual"] * (compiler.get("discardvisual") != "true")
    meshes = [each for tag in tags for each in robot.iterfind(f"link/{tag}/geometry/mesh")]
    # With several packages, a file of the same name may well be another one's.
    is_one_package = len({package_in(each.get("filename", "")) for each in meshes} - {None}) < 2
    assets = Assets()
    for element in meshes:
        if (name := element.get("filename")) and name not in assets.meshes:
            is_stripped = compiler.get("strippath") == "true"
            short = name.replace("\\", "/").rpartition("/")[2] if is_stripped else name
            try:
                file = places.file(short, "mesh", may_be_renamed=is_one_package)
                assets.meshes[name] = mesh = converted(file, cache)
            except ModelError as error:
                raise ModelError(f"{place_of(element)}: {error}") from None
            assets.missing += mesh["missing"]
    for element in robot.iterfind(".//material/texture[@filename]"):
        if (name := element.attrib["filename"]) and name not in assets.textures:
            try:
                file = places.file(name, "texture", may_be_renamed=is_one_package)
            except ModelError:
                assets.missing.append(name)
            else:
                assets.textures[name] = converted_texture(file, cache)
    return assets


def settle_up_axis(description: Description, assets: Assets) -> None:
    """Leave meshes unrotated if they clearly fit their links better that way than upright.

    RViz and Gazebo ignore COLLADA's up axis, so many robots declare a wrong one unnoticed.
    """
    misfits, turned = np.zeros(2), []
    for link in description.links:
        shapes = [*link.visuals, *link.collisions]
        if own := [each for each in shapes if each.mesh and assets.meshes[each.mesh]["turn"]]:
            others = [each for each in shapes if not any(each is mine for mine in own)]
            for way, versions in enumerate((own, [_as_stored(each, assets) for each in own])):
                misfits[way] += _misfit(link, versions, others, assets)
            turned += own
    if misfits[1] < _CLEARLY_LESS * misfits[0] - 1e-4:
        for shape in turned:
            vars(shape).update(vars(_as_stored(shape, assets)))


def _as_stored(shape: Shape, assets: Assets) -> Shape:
    turn = np.array(assets.meshes[shape.mesh]["turn"])
    pose = Pose(shape.pose.pos, shape.pose.rotation @ turn.T)
    return replace(shape, pose=pose, size=np.abs(turn) @ shape.size)


def _misfit(link: Link, shapes: list[Shape], others: list[Shape], assets: Assets) -> float:
    """Return how far shapes are from the link's centre of mass, its joints and other shapes."""
    box = _box(shapes, assets)
    marks = np.array([link.centre, *(each.pose.pos for each in link.joints)])
    misfit = np.linalg.norm(marks - marks.clip(*box), axis=1).sum()
    return float(misfit + (np.abs(box - _box(others, assets)).sum() / 2 if others else 0))


def _box(shapes: list[Shape], assets: Assets) -> Floats:
    """Return the (2, 3) lowest and highest corners of shapes in their link's frame."""
    corners = []
    for shape in shapes:
        if shape.mesh:
            bounds = np.array(assets.meshes[shape.mesh]["bounds"]) * shape.size
        else:
            half = shape.size if shape.kind == "box" else shape.size[[0, 0, -1]]
            bounds = np.array([-half, half])
        own = np.array(list(itertools.product(*bounds.T)))
        corners += list(own @ shape.pose.rotation.T + shape.pose.pos)
    return np.array([np.min(corners, axis=0), np.max(corners, axis=0)])

"""The meshes of an MJCF model that MuJoCo would refuse, or read only in part."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from robot_sim.errors import ModelError
from robot_sim.loading.asset_files import AssetFolders, file_attributes, make_files_absolute
from robot_sim.loading.cache import Cache, until_changed
from robot_sim.loading.meshes.converted import converted
from robot_sim.loading.meshes.formats import stl_faces
from robot_sim.loading.meshes.geoms import HIDDEN, collide_as, geom_like, mesh_geoms, mesh_like
from robot_sim.loading.meshes.records import SUFFIXES, Mesh, require_size
from robot_sim.loading.places import Places, package_in
from robot_sim.loading.xml_text import place_of

_MUJOCO_STL_FACES = 200_000
_NO_COLOUR = (0.5, 0.5, 0.5, 1)  # MuJoCo's default


class ConvertedMeshes:
    """Substitutes converted files for such meshes while a model is parsed."""

    def __init__(self) -> None:
        self._by_file: dict[str, Mesh] = {}

    @contextlib.contextmanager
    def substituted(self, root: Element, folder: Path) -> Iterator[None]:
        """Change a tree, which is in `folder`, for the length of a block."""
        folders, places, files = AssetFolders(root, folder), None, {}
        for element in root.iterfind("asset/mesh[@file]"):
            try:
                if package_in(name := element.attrib["file"]) is not None:
                    file = (places := places or Places(folder)).file(name, "mesh")
                    files[element] = self._substitute(file) or str(file)
                elif substitute := self._substitute(folders.locate("mesh", name)):
                    files[element] = substitute
            except ModelError as error:
                raise ModelError(f"{place_of(element)}: {error}") from None
        if not files:
            yield
            return
        changing = [*root.iterfind("compiler"), *(each for each, _ in file_attributes(root))]
        before = {each: dict(each.attrib) for each in changing}
        make_files_absolute(root, folder)
        for element, path in files.items():
            element.attrib.setdefault("name", Path(element.attrib["file"]).stem)
            element.attrib.pop("content_type", None)
            element.set("file", path)
        try:
            yield
        finally:
            for element, attributes in before.items():
                element.attrib = attributes

    def finish(self, spec: mujoco.MjSpec) -> None:
        """Give the geoms of converted meshes their files' colours and separate objects."""
        for geom, asset in mesh_geoms(spec) if self._by_file else ():
            if (mesh := self._by_file.get(asset.file)) is None:
                continue
            if len(mesh["pieces"]) > 1 and (geom.contype or geom.conaffinity):
                collide_as(spec, geom, asset, mesh["pieces"])
            is_plain = not (geom.material or asset.material) and np.allclose(geom.rgba, _NO_COLOUR)
            if is_plain and geom.group < HIDDEN and any(part["rgba"] for part in mesh["parts"]):
                _colour(spec, geom, asset, mesh)

    def _substitute(self, file: Path) -> str | None:
        # MuJoCo names a missing file itself, unless the spec is given it as an asset.
        if file.suffix.lower() not in SUFFIXES or not os.path.isfile(file):
            return None
        require_size(file)
        with contextlib.suppress(OSError):
            if _is_native(file):
                return None
        mesh = converted(file, Cache())
        self._by_file[mesh["whole"]] = mesh
        return mesh["whole"]


@until_changed
def _is_native(file: str) -> bool:
    """Return whether MuJoCo reads all that there is in the file."""
    if not file.lower().endswith((".stl", ".obj")):
        return False
    with open(file, "rb") as stream:
        if file.lower().endswith(".stl"):
            return 0 < (stl_faces(stream.read(84), os.path.getsize(file)) or 0) <= _MUJOCO_STL_FACES
        text = stream.read()
    if text.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return False
    # It stops at the second object, and gives every face one material.
    first = _line_of(b"f", text, 0)
    other = min(_line_of(word, text, first) for word in (b"o", b"g", b"usemtl"))
    return _line_of(b"f", text, other) == len(text)


def _line_of(word: bytes, text: bytes, start: int) -> int:
    """Return where the next line that starts with a word has it, or else the text's length."""
    # Letters are rare among the numbers, and one is found many times sooner than a pattern.
    while (start := text.find(word[:1], start)) >= 0:
        line = text[text.rfind(b"\n", 0, start) + 1 : start + len(word) + 1]
        if line.split() == [word] and line[-1:].isspace():
            return start
        if (start := text.find(b"\n", start)) < 0:
            break
    return len(text)


def _colour(spec: mujoco.MjSpec, geom: mujoco.MjsGeom, asset: mujoco.MjsMesh, mesh: Mesh) -> None:
    is_whole = [part["file"] for part in mesh["parts"]] == [mesh["whole"]]
    for index, part in enumerate(mesh["parts"]):
        name = f"{asset.name} part {index}"
        shown = geom if is_whole else geom_like(geom, mesh_like(spec, asset, name, part["file"]))
        if part["rgba"] and spec.material(name) is None:
            material = spec.add_material(name=name, rgba=part["rgba"])
            if part["texture"]:
                texture = Path(part["texture"]).stem
                if spec.texture(texture) is None:
                    flat = mujoco.mjtTexture.mjTEXTURE_2D
                    spec.add_texture(name=texture, type=flat, file=part["texture"])
                material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = texture
        shown.material = name if part["rgba"] else ""
    if not is_whole:
        geom.group = HIDDEN

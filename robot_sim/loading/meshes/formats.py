"""What each format needs before trimesh reads it: checks, units, the up axis and plain spelling.

trimesh skips what it cannot read without a word, so each format says how many faces to expect.
"""

import functools
import io
import json
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from robot_sim.loading.meshes.records import MAX_PIECES
from robot_sim.loading.xml_text import decode

_TURNS: dict[str, list[list[float]]] = {
    "Y_UP": [[1.0, 0, 0], [0, 0, -1], [0, 1, 0]],
    "X_UP": [[0, -1.0, 0], [0, 0, -1], [1, 0, 0]],
}
_FACE_LISTS = ("triangles", "polylist", "polygons", "tristrips", "trifans")
_STL_HEADER, _STL_FACE = 84, 50


class Unreadable(Exception):
    """Its message is the cause, without the name of the file."""


@dataclass
class Prepared:
    content: bytes
    faces: int
    """A polygon counts as one."""
    metres: float = 1.0
    turn: list[list[float]] | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """For trimesh."""
    missing: list[str] = field(default_factory=list)
    """Materials."""


def prepared(content: bytes, file: Path) -> Prepared:
    if content.startswith(b"version https://git-lfs"):
        raise Unreadable("it is only a Git LFS pointer. Run `git lfs pull`")
    return _FORMATS[file.suffix.lower()](content, file)


def plain_text(content: bytes, file: Path | str) -> bytes:
    """Return UTF-8 with plain line ends, single spaces and no indents."""
    text = decode(content, file).encode(errors="replace").replace(b"\r\n", b"\n")
    text = text.translate(bytes.maketrans(b"\r\t", b"\n "))
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return b"\n" + text.replace(b"\n ", b"\n").lstrip() + b"\n"


def stl_faces(header: bytes, size: int) -> int | None:
    """Return the count of a binary STL file of this size, or None if it is not exactly one."""
    count = int.from_bytes(header[_STL_HEADER - 4 : _STL_HEADER], "little")
    return count if size == _STL_HEADER + _STL_FACE * count else None


def _stl(content: bytes, file: Path) -> Prepared:
    count = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    # Read as a count, the letters of a text file make more faces than it could hold.
    if count and len(content) >= (size := _STL_HEADER + _STL_FACE * count):
        return Prepared(content[:size], count)
    if b"facet" not in content[:4096].replace(b"\0", b"").lower():
        raise Unreadable("it is not STL, or is empty or cut short")
    text = plain_text(content, file).lower()
    # Names may hold any of the format's own words. Some locales write commas for points.
    text = re.sub(rb"\n(solid|endsolid)[^\n]*", rb"\n\1", text).replace(b",", b".")
    if not text.rstrip().endswith(b"endsolid"):
        raise Unreadable("it has no 'endsolid' at its end, so it may be cut short")
    return Prepared(text, text.count(b"endfacet"))


def _obj(content: bytes, file: Path) -> Prepared:
    text = plain_text(content, file)
    if b"#" in text:
        text = re.sub(rb"#(?<=[\n ]#)[^\n]*", b"", text)
    text = text.replace(b"\\\n", b" ")
    if re.search(rb"\nf [^\n]*-", text):
        text = _count_from_start(text)
    numbers = iter(range(len(text)))
    text, objects = re.subn(rb"\n[og](?: [^\n]*)?(?=\n)", lambda _: b"\no %d" % next(numbers), text)
    options = {"split_objects": objects <= 2 * MAX_PIECES}
    return Prepared(text, text.count(b"\nf "), options=options)


def _count_from_start(text: bytes) -> bytes:
    """A negative index counts back from its own line, and trimesh takes it from the file's end."""
    counts, lines = {b"v": 0, b"vt": 0, b"vn": 0}, text.split(b"\n")
    for number, line in enumerate(lines):
        word, *corners = line.split() or [b""]
        if word in counts:
            counts[word] += 1
        elif word == b"f":
            for at, corner in enumerate(corners):
                indices = zip(corner.split(b"/"), counts.values(), strict=False)
                corners[at] = b"/".join(
                    b"%d" % (n + 1 + int(i)) if i.startswith(b"-") else i for i, n in indices
                )
            lines[number] = b" ".join([word, *corners])
    return b"\n".join(lines)


def _ply(content: bytes, file: Path) -> Prepared:
    start = content[:4096].replace(b"\0", b"")
    if b"format ascii" in start:
        content = re.sub(rb"\n\n+", b"\n", plain_text(content, file)).lstrip()
    count = re.search(rb"element\s+face\s+(\d+)", content[: 1 << 16])
    return Prepared(content, int(count[1]) if count else 0, options={"fix_texture": True})


def _collada(content: bytes, file: Path) -> Prepared:
    text = decode(content, file).encode(errors="replace")
    if b"<!ENTITY" in text:
        raise Unreadable("it declares XML entities")
    text = re.sub(rb"<\?xml\s.*?\?>", b"", text, count=1).lstrip()
    root = ElementTree.fromstring(text)
    by_id = {f"#{each.get('id')}": each for each in root.iterfind(".//*[@id]")}

    @functools.cache  # instances of instances can be very many
    def faces_in(element: ElementTree.Element | None) -> int:
        if element is None:
            return 0
        tag = element.tag.rpartition("}")[2]
        if tag in _FACE_LISTS:
            return int(element.get("count", 0))
        if tag.startswith("instance_") or tag == "skin":
            return faces_in(by_id.get(element.get("url") or element.get("source", "")))
        return sum(map(faces_in, element))

    unit = root.find("{*}asset/{*}unit[@meter]")
    metres = 1.0 if unit is None else float(unit.attrib["meter"].replace(",", "."))
    up = root.findtext("{*}asset/{*}up_axis", "Y_UP").strip().upper()
    if lost := _unbind_broken_materials(root):
        text = ElementTree.tostring(root)
    return Prepared(text, faces_in(root.find("{*}scene")), metres, _TURNS.get(up), missing=lost)


def _unbind_broken_materials(root: ElementTree.Element) -> list[str]:
    """Return their names. pycollada would drop every shape that uses one."""
    import collada

    looks = ElementTree.Element(root.tag, root.attrib)
    looks.extend(each for each in root if each.tag.endswith(("_images", "_effects", "_materials")))
    document = io.BytesIO(ElementTree.tostring(looks))
    sound = collada.Collada(document, ignore=[collada.common.DaeError]).materials
    lost = []
    for binding in root.iterfind(".//{*}bind_material/{*}technique_common"):
        for each in list(binding):
            if (name := each.get("target", "").removeprefix("#")) not in sound:
                binding.remove(each)
                lost.append(name)
    return lost


def _gltf(content: bytes, file: Path) -> Prepared:
    if content.startswith(b"glTF"):
        header = json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])
    else:
        header = json.loads(content)
        content = json.dumps(header).encode()
    if packed := [e for e in header.get("extensionsRequired", ()) if e.endswith("_compression")]:
        raise Unreadable(f"it needs {packed[0]}. Export it without compression")

    def faces_of(primitive: dict[str, Any]) -> int:
        corners = primitive.get("indices", primitive["attributes"]["POSITION"])
        return (
            int(header["accessors"][corners]["count"]) // 3 * (int(primitive.get("mode", 4)) >= 4)
        )

    @functools.cache
    def faces_in(index: int) -> int:
        node = header["nodes"][index]
        children: list[int] = node.get("children", [])
        primitives: list[Any] = (
            header["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []
        )
        return sum(faces_of(each) for each in primitives) + sum(faces_in(each) for each in children)

    shown = header.get("scenes", [{}])[header.get("scene", 0)].get("nodes", ())
    return Prepared(content, sum(map(faces_in, shown)), turn=_TURNS["Y_UP"])


_FORMATS: dict[str, Callable[[bytes, Path], Prepared]] = {
    ".stl": _stl,
    ".obj": _obj,
    ".ply": _ply,
    ".dae": _collada,
    ".glb": _gltf,
    ".gltf": _gltf,
}

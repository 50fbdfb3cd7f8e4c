"""Gathering a model from its files, within limits that no real model comes near."""

import os
from pathlib import Path
from xml.etree.ElementTree import Element

from robot_sim.errors import ModelError
from robot_sim.loading.asset_files import AssetFolders, file_attributes
from robot_sim.loading.xml_text import MAX_DEPTH, ReadElement, decode, parse, place_of

MAX_BYTES = 256 * 2**20
MAX_ELEMENTS = 1_000_000
MAX_FILES = 10_000
MAX_FILE_DEPTH = 50


class ModelFiles:
    """Reads the XML files of one model, which share the limits."""

    def __init__(self) -> None:
        self._bytes = self._elements = self._files = 0

    def read(self, file: Path, parents: tuple[Path, ...] = ()) -> ReadElement:
        """Return a model's root with its includes expanded. `parents` led to this file."""
        root = self._parse_file(file, parents)
        self._expand(root, file.parent, (*parents, file))
        return root

    def parse(
        self, content: str | bytes, folder: Path, source: str = "the XML text"
    ) -> ReadElement:
        """Return the same for a document that is in no file. Its includes are in `folder`."""
        self._spend_bytes(len(content), source)
        text = decode(content, source) if isinstance(content, bytes) else content
        root = self._parse_text(text, source)
        self._expand(root, folder, ())
        return root

    def _spend_bytes(self, size: int, source: Path | str) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise ModelError(
                f"Cannot read {source}: a model's XML is limited to {MAX_BYTES >> 20} MiB. "
                "Keep large meshes in files of their own."
            )

    def _parse_text(self, text: str, source: Path | str) -> ReadElement:
        # Counting brackets takes a moment, where parsing as many elements would take seconds.
        self._elements += text.count("<") - text.count("</")
        if max(self._elements, text.count("</")) > MAX_ELEMENTS:
            raise ModelError(
                f"Cannot read {source}: a model is limited to {MAX_ELEMENTS:,} elements."
            )
        return parse(text, source)

    def _parse_file(self, file: Path, parents: tuple[Path, ...]) -> ReadElement:
        self._files += 1
        if self._files > MAX_FILES:
            raise ModelError(f"Cannot read {file}: a model is limited to {MAX_FILES:,} XML files.")
        if len(parents) >= MAX_FILE_DEPTH:
            raise ModelError(
                f"Cannot read {file}: files are nested past the limit of {MAX_FILE_DEPTH} deep."
            )
        try:
            if any(parent.samefile(file) for parent in parents):
                chain = " > ".join(each.name for each in (*parents, file))
                raise ModelError(f"Cannot read {file}: it includes itself, through {chain}.")
            self._spend_bytes(file.stat().st_size, file)
            content = file.read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {file}: {error.strerror}.") from None
        return self._parse_text(decode(content, file), file)

    def _expand(self, root: ReadElement, folder: Path, parents: tuple[Path, ...]) -> None:
        if root.tag == "robot":  # URDF has no <include>, though Gazebo's blocks in it may
            return
        included: set[str] = set()

        def children(parent: Element, files: tuple[Path, ...], depth: int) -> list[Element]:
            if depth >= MAX_DEPTH and len(parent):
                raise ModelError(
                    f"Cannot read {place_of(parent)}: elements are nested past the limit of "
                    f"{MAX_DEPTH} deep."
                )
            found: list[Element] = []
            for child in parent:
                if child.tag != "include":
                    if len(child):
                        child[:] = children(child, files, depth + 1)
                    found.append(child)
                    continue
                file = named_file(child, folder)
                content = self._parse_file(file, files)
                if (real := os.path.realpath(file)) in included:
                    raise ModelError(
                        f"Cannot read {place_of(child)}: {file} is already included. "
                        "To use a part twice, <attach> or <replicate> it."
                    )
                included.add(real)
                found += children(content, (*files, file), depth)
            return found

        root[:] = children(root, parents, 1)
        _check_replicas(root)
        if included:
            _find_assets_beside_includes(root, folder)


def named_file(element: Element, folder: Path) -> Path:
    """Return the file of an <include> or <model>: in the model's folder, or beside its own file."""
    name = element.get("file", "").replace("\\", "/")
    if not name:
        raise ModelError(f"Cannot read {place_of(element)}: <{element.tag}> names no file.")
    for place in (folder, _folder_of(element) or folder):
        if os.path.isfile(place / name):
            return place / name
    cause = "is not a file" if os.path.exists(folder / name) else "does not exist"
    raise ModelError(f"Cannot read {place_of(element)}: {folder / name} {cause}.")


def _folder_of(element: Element) -> Path | None:
    if isinstance(element, ReadElement) and isinstance(element.source, Path):
        return element.source.parent
    return None


def _find_assets_beside_includes(root: Element, folder: Path) -> None:
    """MuJoCo looks beside an included file for assets that are not where the model says."""
    folders = AssetFolders(root, folder)
    for element, name in file_attributes(root):
        home, file = _folder_of(element), element.attrib[name].replace("\\", "/")
        if home is None or home == folder or os.path.exists(folders.locate(element.tag, file)):
            continue
        if os.path.exists(home / file):
            element.set(name, (home / file).as_posix())


def _check_replicas(root: Element) -> None:
    if root.find(".//replicate") is None:
        return
    total, pending = 0, [(root, 1)]
    while pending:
        element, copies = pending.pop()
        count = element.get("count", "").strip().lstrip("+0")
        if element.tag == "replicate" and count.isdecimal():
            copies *= int(count[:12])
        total += copies
        if total > MAX_ELEMENTS:
            raise ModelError(
                f"Cannot read {place_of(element)}: with its replicas the model passes the limit "
                f"of {MAX_ELEMENTS:,} elements."
            )
        pending += [(child, copies) for child in element]

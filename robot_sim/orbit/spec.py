"""An editable model with its orbit."""

import copy
import os
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any, Self
from xml.etree.ElementTree import Element

import mujoco

from robot_sim.callbacks import to_xml
from robot_sim.errors import InvalidTypeError, ModelError
from robot_sim.loading.asset_files import make_files_absolute
from robot_sim.loading.orbit_block import put_block, take_block
from robot_sim.loading.reader import (
    compile_spec,
    is_xml,
    parse_tree,
    scene_file,
    spec_from_tree,
)
from robot_sim.loading.xml_text import decode, parse, place_of, to_text
from robot_sim.orbit.block import description_of, read_scene, take_description, write_block
from robot_sim.orbit.description import MjoOrbitSpec, checked
from robot_sim.orbit.model import MjoModel, compile_in_orbit

Assets = Mapping[str, bytes | bytearray | memoryview | Iterable[int]]

_TEXT = "the XML text"


class MjoSpec:
    """An MJCF model whose orbital settings, in `mjorbit`, can be edited before it is compiled.

    Args:
        native: A spec of MuJoCo's, which is copied. If it has no block, the defaults apply.
    """

    def __init__(self, native: mujoco.MjSpec) -> None:
        if not isinstance(native, mujoco.MjSpec):
            raise InvalidTypeError(
                f"native must be a mujoco.MjSpec, got {native!r}. See MjoSpec.from_xml_path."
            )
        self.mjorbit = description_of(native) or MjoOrbitSpec()
        # These two are never edited, so copies share them.
        self._native = native.copy()
        self._tree: Element | None = None
        self._source: object = "the spec"

    @classmethod
    def from_xml_path(cls, path: str | os.PathLike[str]) -> Self:
        """Read an MJCF file with its includes. The block may be in any of them."""
        native, description, tree = read_scene(file := scene_file(path))
        if tree is None:
            return cls(native)
        make_files_absolute(tree, file.parent)
        return cls._assemble(native, description, tree, file)

    @classmethod
    def from_xml_string(cls, xml: str, assets: Assets | None = None) -> Self:
        """Read MJCF text.

        Args:
            xml: The document, with or without an `<mjorbit>` block.
            assets: The contents of the files that it names, by name. Without this, they are read
                from the working folder.
        """
        files = _as_bytes(assets)
        tree = parse_tree(_with_includes(xml, files))
        description = take_description(tree)
        native = _spec_with_files(tree, files) if files else spec_from_tree(tree)
        return cls._assemble(native, description, tree, _TEXT)

    @classmethod
    def from_mj_spec(cls, mj_spec: Any, assets: Assets | None = None) -> Self:
        """Copy a `mujoco.MjSpec`, or read anything else that has `to_xml()`."""
        if isinstance(mj_spec, mujoco.MjSpec):
            # Not through XML, in which MuJoCo rounds.
            spec = cls(mj_spec)
            spec._native.assets = {**mj_spec.assets, **_as_bytes(assets)}
            return spec
        if not callable(getattr(mj_spec, "to_xml", None)):
            raise InvalidTypeError(f"mj_spec must have a to_xml method, got {mj_spec!r}.")
        return cls.from_xml_string(mj_spec.to_xml(), assets)

    @classmethod
    def _assemble(
        cls, native: mujoco.MjSpec, description: MjoOrbitSpec | None, tree: Element, source: object
    ) -> Self:
        spec = cls(native)
        spec.mjorbit, spec._source = description or MjoOrbitSpec(), source
        spec._tree = tree if tree.tag == "mujoco" else None
        return spec

    def copy(self) -> Self:
        """Return a spec that can be edited apart from this one."""
        twin = copy.copy(self)
        twin.mjorbit = MjoOrbitSpec(self.mjorbit)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def compile(self, *, mj_timestep: float | None = None) -> MjoModel:
        """Return the compiled model, which later edits to this spec do not change.

        Gravity is set to zero, and the Euler integrator is replaced with `implicitfast`.

        Args:
            mj_timestep: A timestep in seconds, which replaces the model's.

        Raises:
            ModelError: MuJoCo cannot compile the model, or a sensor has no name.
            InvalidValueError: An orbital setting is out of range, or names an unknown body.
        """
        return compile_in_orbit(self._native.copy(), self.mjorbit, self._source, mj_timestep)

    def to_mj_spec(self) -> mujoco.MjSpec:
        """Return a new spec of MuJoCo's that holds the block, as a simulator takes for a scene."""
        put_block(native := self._native.copy(), write_block(checked(self.mjorbit)))
        return native

    def to_xml(self) -> str:
        """Return one MJCF document with the block. Files that are on disk get full paths."""
        tree = self._tree
        if tree is None:
            native = self._native.copy()
            compile_spec(native, self._source)
            take_block(tree := parse_tree(to_xml(native)))
            if native.modelfiledir and not native.assets:
                make_files_absolute(tree, Path(native.modelfiledir).absolute())
        root = Element(tree.tag, tree.attrib)
        root.extend([*tree, write_block(self.mjorbit)])
        return to_text(root)


def _as_bytes(assets: Assets | None) -> dict[str, bytes]:
    if assets is None:
        return {}
    if not isinstance(assets, Mapping):
        raise InvalidTypeError(f"assets must map file names to bytes, got {type(assets).__name__}.")
    files = {}
    for name, content in assets.items():
        try:
            if not isinstance(name, str) or not isinstance(content, Iterable):
                raise TypeError
            files[name] = bytes(content if isinstance(content, bytes | memoryview) else [*content])
        except (TypeError, ValueError):
            raise InvalidTypeError(
                f"assets must map file names to bytes, but {name!r} is {type(content).__name__}."
            ) from None
    return files


def _spec_with_files(tree: Element, files: dict[str, bytes]) -> mujoco.MjSpec:
    # MuJoCo needs sub-models while it parses, and the other files when it compiles.
    sub_models = {
        name: to_text(parse(decode(files[name], name), name), keep_lines=True).encode()
        for element in tree.iterfind("asset/model")
        if (name := _key_of(element, files)) and is_xml(Path(name))
    }
    text = to_text(tree, keep_lines=True)
    try:
        return mujoco.MjSpec.from_string(text, include=sub_models, assets=files)
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot read {_TEXT}: {str(error).strip()}") from None


def _key_of(element: Element, files: Mapping[str, bytes]) -> str | None:
    """Return the key of the file that an element names. As in MuJoCo, folders may be left out."""
    if (file := element.get("file", "")) in files:
        return file
    namesakes = [key for key in files if PureWindowsPath(key).name == PureWindowsPath(file).name]
    return namesakes[0] if len(namesakes) == 1 else None


def _with_includes(xml: str | bytes, files: Mapping[str, bytes]) -> str | bytes:
    """Splice in the includes that are among `files`. Each is used once, so the text cannot grow."""
    if not files or not isinstance(xml, str | bytes):
        return xml
    root = parse(decode(xml, _TEXT) if isinstance(xml, bytes) else xml, _TEXT)
    used: set[str] = set()
    parents: list[Element] = [root]
    while parents:
        parent = parents.pop()
        children, pending = [], list(reversed(parent))
        while pending:
            child = pending.pop()
            if child.tag != "include" or (name := _key_of(child, files)) is None:
                children.append(child)
            elif name in used:
                raise ModelError(f"Cannot read {place_of(child)}: {name} is already included.")
            else:
                used.add(name)
                pending += reversed(parse(decode(files[name], name), name))
        parent[:] = children
        parents += children
    return to_text(root, keep_lines=True) if used else xml

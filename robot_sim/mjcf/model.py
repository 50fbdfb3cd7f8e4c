"""The root of a typed model: reading it, writing it and compiling it."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self
from xml.etree import ElementTree

import mujoco

from robot_sim.core.paths import write_atomically
from robot_sim.errors import ModelError
from robot_sim.loading.asset_files import (
    FOLDER_SETTINGS,
    AssetFolders,
    file_attributes,
    make_files_absolute,
)
from robot_sim.loading.reader import (
    absolute_path,
    compile_spec,
    parse_tree,
    read_tree,
    scene_file,
    spec_from_tree,
)
from robot_sim.loading.xml_text import to_text
from robot_sim.mjcf.element import ONE, Element, label_of
from robot_sim.mjcf.generated.assets import HField, Mesh, Model, Skin, Texture
from robot_sim.mjcf.generated.root import Sections
from robot_sim.mjcf.orbit import MjOrbit
from robot_sim.mjcf.poses import AngleSettings
from robot_sim.mjcf.reader import read_model
from robot_sim.mjcf.record import given_fields
from robot_sim.mjcf.writer import to_tree
from robot_sim.orbit.model import MjoModel, start_in_orbit

PathLike = str | os.PathLike[str]


class _MovedFile(NamedTuple):
    element: Element
    field: str
    source: Path
    target: Path


class Mujoco(Sections):
    """A whole MJCF model. Relative paths of files in it start at the working folder."""

    mjorbit: Annotated[MjOrbit | None, ONE] = None
    """Puts the model in orbit."""

    @classmethod
    def from_xml_path(cls, path: PathLike) -> Self:
        """Read an MJCF file. Its includes are merged in, and its assets get absolute paths.

        Raises:
            ModelError: The file cannot be read, or has an unknown element or a bad attribute.
        """
        root = read_tree(path)
        make_files_absolute(root, scene_file(path).parent)
        return read_model(cls, root)

    @classmethod
    def from_xml_string(cls, xml: str | bytes, folder: PathLike = ".") -> Self:
        """Read MJCF text, whose includes and assets are in `folder`."""
        root = parse_tree(xml, folder)
        make_files_absolute(root, absolute_path(folder))
        return read_model(cls, root)

    def to_xml(self, folder: PathLike | None = None) -> str:
        """Return MJCF text. Paths in it are absolute, or relative to `folder` if that is given."""
        root = self._to_tree()
        if folder is not None:
            for element, name in file_attributes(root):
                element.set(name, _relative(element.attrib[name], folder))
        return to_text(root)

    def write_xml(self, file: PathLike) -> None:
        """Write MJCF, with the paths of assets relative to it. Missing folders are made."""
        path = absolute_path(file)
        content = self.to_xml(path.parent).encode()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, content)
        except OSError as error:
            raise ModelError(f"Cannot write {path}: {error.strerror}.") from None

    def to_mj_spec(self) -> mujoco.MjSpec:
        """Return the model as a new `mujoco.MjSpec`, which has not been compiled."""
        return spec_from_tree(self._to_tree())

    def to_mj_model(self) -> mujoco.MjModel | MjoModel:
        """Compile the model.

        Returns:
            A `mujoco.MjModel`, or an `MjoModel` if `mjorbit` is set.

        Raises:
            ModelError: MuJoCo refuses the model. Line numbers refer to the text of `to_xml()`.
        """
        model = compile_spec(self.to_mj_spec(), f"the model {self.model!r}")
        return model if self.mjorbit is None else MjoModel(model)

    def prep_for_sim(
        self, save_path: PathLike | None = None, *, rng_seed: int | None = None
    ) -> tuple[Any, Any]:
        """Compile the model, and make its data.

        Args:
            save_path: A file to write the XML to first, which you can inspect if compiling fails.
            rng_seed: In orbit, the seed of the sensors' biases and noise.

        Returns:
            The `MjModel` and its `MjData` after one `mj_forward`. In orbit, they are an `MjoModel`
            and its `MjoData`.

        Raises:
            ModelError: MuJoCo refuses the model.
        """
        if save_path is not None:
            self.write_xml(save_path)
        model = self.to_mj_model()
        if isinstance(model, MjoModel):
            return model, start_in_orbit(model, rng_seed)
        data = mujoco.MjData(model)
        mujoco.mj_forward(model, data)
        return model, data

    def relocate_files(self, move: Callable[[Path], Path]) -> None:
        """Replace the path of every file by `move(its absolute path)`, called once for each file.

        An asset that took its name from its file keeps that name. An attached model is handed
        over as one temporary file, which names its own assets where they were moved to.
        """
        _apply(self, _move_files(self, move, {}, ()))

    def _to_tree(self) -> ElementTree.Element:
        angles = {
            name: getattr(compiler, name)
            for compiler in self.compilers
            for name in ("angle", "eulerseq")
            if name in getattr(compiler, "model_fields_set", ())
        }
        root = to_tree(self, AngleSettings(**angles))
        make_files_absolute(root, Path.cwd())
        return root


@contextlib.contextmanager
def relocated_files(model: Mujoco, move: Callable[[Path], Path]) -> Iterator[None]:
    """Do as `relocate_files` does, and undo it afterwards, since other models may share parts."""
    files = _move_files(model, move, {}, ())
    parts = [*model.compilers, *(each.element for each in files)]
    before = [(each, dict(vars(each)), set(each.model_fields_set)) for each in parts]
    try:
        _apply(model, files)
        yield
    finally:
        for part, values, given in before:
            vars(part).update(values)
            part.model_fields_set.clear()
            part.model_fields_set.update(given)


def _relative(file: str, folder: PathLike) -> str:
    # Folders are resolved, as ".." does not lead back through a link. The file's name is kept.
    real = Path(os.path.realpath(os.path.dirname(file)), os.path.basename(file))
    try:
        return Path(os.path.relpath(real, os.path.realpath(folder))).as_posix()
    except ValueError:  # on another drive
        return real.as_posix()


def _move_attached(
    source: Path, move: Callable[[Path], Path], moved: dict[Path, Path], parents: tuple[Path, ...]
) -> Path:
    if source.resolve() in parents:
        raise ModelError(f"Cannot read {source}: it includes itself.")
    model = Mujoco.from_xml_path(source)
    _apply(model, assets := _move_files(model, move, moved, (*parents, source.resolve())))
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch) / source.name

        def place_in(folder: Path | None) -> Path:
            draft.write_bytes(model.to_xml(folder).encode())
            return Path(move(draft)).absolute()

        # Its paths are relative to where it will be, which is most likely beside its assets.
        guess = assets[0].target.parent if assets else None
        target = place_in(guess)
        if guess is not None and target.parent != guess:
            first, target = target, place_in(target.parent)
            if target.parent != first.parent:
                target = place_in(None)
        return source if target == draft else target


def _move_files(
    model: Mujoco, move: Callable[[Path], Path], moved: dict[Path, Path], parents: tuple[Path, ...]
) -> list[_MovedFile]:
    """Move every file, but leave the model as it is, in case one of them fails."""
    settings = ElementTree.Element("mujoco")
    settings.extend(to_tree(compiler, AngleSettings()) for compiler in model.compilers)
    folders = AssetFolders(settings, Path.cwd())
    files = []
    for element in model.walk(Element):
        for slot, file in given_fields(element):
            if not slot.name.startswith("file"):
                continue
            source = folders.locate(element.tag, file.as_posix())
            if source not in moved:
                if not os.path.isfile(source):
                    raise ModelError(f"{label_of(element)} needs {source}, which is not there.")
                if isinstance(element, Model) and source.suffix.lower() == ".xml":
                    moved[source] = _move_attached(source, move, moved, parents)
                else:
                    moved[source] = Path(move(source)).absolute()
            files.append(_MovedFile(element, slot.name, source, moved[source]))
    return files


def _apply(model: Mujoco, files: list[_MovedFile]) -> None:
    for element, field, source, target in files:
        named_by_file = isinstance(element, Mesh | HField | Skin | Texture) and not element.name
        if named_by_file and field == "file":
            # A stem may hold ":", which assignment refuses in a new name.
            element.__dict__["name"] = source.stem
            element.model_fields_set.add("name")
        setattr(element, field, target)
    for compiler in model.compilers:
        for setting in FOLDER_SETTINGS:
            delattr(compiler, setting)

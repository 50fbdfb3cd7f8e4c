"""Reading and compiling MJCF, with errors that name the file."""

import itertools
import os
import re
from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco

from robot_sim.core.includes import ModelFiles, named_file
from robot_sim.core.xml_text import ReadElement, place_of, to_text
from robot_sim.errors import InvalidTypeError, ModelError, UnknownNameError

_NOT_XML = (".mjz", ".zip", ".usd", ".usda", ".usdc", ".usdz")
_NO_FILE = "model in memory.xml"
_LINE = re.compile(r",? line (\d+)$", re.MULTILINE)


def scene_file(path: object) -> Path:
    """Return the absolute path of an existing scene file."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"A scene must be the path of an MJCF file, got {path!r}.")
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        cause = "is a folder" if file.is_dir() else "does not exist"
        raise ModelError(f"The scene {file} {cause}. Give the path of an MJCF file.")
    return file


def read_tree(path: str | os.PathLike[str]) -> Element:
    """Return the root element of an MJCF file, in any encoding, with its includes expanded."""
    return ModelFiles().read(scene_file(path))


def parse_tree(text: str | bytes, folder: str | os.PathLike[str] = ".") -> Element:
    """Return the root element of MJCF text, with its includes, from `folder`, expanded."""
    if not isinstance(text, str | bytes):
        raise InvalidTypeError(f"MJCF must be text, got {text!r}.")
    return ModelFiles().parse(text, Path(folder).absolute())


def spec_from_tree(root: Element, path: str | os.PathLike[str] | None = None) -> mujoco.MjSpec:
    """Parse a tree, edited or not, as if it were the file `path`, beside which its assets are.

    Without `path` that is the file that it was read from, if any, else one in the working folder.
    """
    source = root.source if isinstance(root, ReadElement) else "the model"
    if path is not None:
        source = Path(path).expanduser().absolute()
    file = source if isinstance(source, Path) else Path.cwd() / _NO_FILE
    # MuJoCo is handed clean copies under the files' own names, and so finds assets as usual.
    documents = _sub_models(root, (file,) if file.is_file() else (), file.parent, ModelFiles())

    def parse(*, keep_lines: bool) -> mujoco.MjSpec:
        documents[str(file)] = to_text(root, keep_lines=keep_lines).encode()
        with mujoco.MjVfs() as vfs:
            for name, content in documents.items():
                vfs[name] = content
            return mujoco.MjSpec.from_file(str(file), vfs=vfs)

    try:
        return parse(keep_lines=isinstance(root, ReadElement))
    except ValueError as error:
        message = str(error).strip()
    # With a line for each element, the number in the message tells which one, in which file.
    try:
        parse(keep_lines=False)
    except ValueError as error:
        if culprit := _element_blamed(root, str(error)):
            message = _LINE.sub("", str(error)).strip()
            source = place_of(culprit) if isinstance(culprit, ReadElement) else source
    raise ModelError(f"MuJoCo cannot read {source}: {message}")


def _sub_models(
    root: Element, parents: tuple[Path, ...], folder: Path, files: ModelFiles
) -> dict[str, bytes]:
    """Return the clean text of each <model> asset, at any depth, by its path."""
    documents: dict[str, bytes] = {}
    for element in root.iterfind("asset/model"):
        file = named_file(element, folder)
        if file.suffix.lower() in (".xml", ".urdf") or element.get("content_type") == "text/xml":
            tree = files.read(file, parents)
            documents |= _sub_models(tree, (*parents, file), file.parent, files)
            documents[os.path.normpath(file)] = to_text(tree, keep_lines=True).encode()
    return documents


def _element_blamed(root: Element, message: str) -> Element | None:
    numbers = _LINE.findall(message)
    if not numbers:
        return None
    lines = to_text(root).split("\n")[: int(numbers[-1])]
    index = sum(re.match(" *<[^/]", line) is not None for line in lines) - 1
    return next(itertools.islice(root.iter(), max(index, 0), None), None)


def read_spec(path: str | os.PathLike[str]) -> mujoco.MjSpec:
    """Parse an MJCF or URDF file, or an archive of one."""
    file = scene_file(path)
    if file.suffix.lower() not in _NOT_XML:
        return spec_from_tree(read_tree(file), file)
    try:
        return mujoco.MjSpec.from_file(str(file))
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot read {file}: {str(error).strip()}") from None


def compile_spec(spec: mujoco.MjSpec, source: object) -> mujoco.MjModel:
    """Compile `spec`. An error says that it came from `source`."""
    try:
        return spec.compile()
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot compile {source}: {str(error).strip()}") from None


def id_of(model: mujoco.MjModel, kind: str, name: object) -> int:
    """Return the id of the "body" or "camera" called `name`."""
    if not isinstance(name, str):
        raise InvalidTypeError(f"The name of a {kind} must be text, got {name!r}.")
    names = names_of(model, kind)
    if not name or name not in names:
        raise UnknownNameError.among(kind, name, names)
    return names.index(name)


def names_of(model: mujoco.MjModel, kind: str) -> list[str]:
    """Return the name of each "body" or "camera" in order of id, with "" for the unnamed."""
    count = {"body": model.nbody, "camera": model.ncam}[kind]
    object_type = mujoco.mju_str2Type(kind)
    return [mujoco.mj_id2name(model, object_type, index) or "" for index in range(count)]

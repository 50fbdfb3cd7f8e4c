"""Reading and compiling MJCF, with errors that name the file."""

import contextlib
import itertools
import os
import re
import stat
from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco

from robot_sim.callbacks import compile_model
from robot_sim.errors import InvalidTypeError, ModelError
from robot_sim.loading.includes import ModelFiles, named_file
from robot_sim.loading.meshes.in_mjcf import ConvertedMeshes
from robot_sim.loading.orbit_block import put_block, refusal, take_block
from robot_sim.loading.urdf.translation import Options, translate_urdf
from robot_sim.loading.xml_text import ReadElement, elements_by_line, place_of, to_text

_NOT_XML = (".mjz", ".zip", ".usd", ".usda", ".usdc", ".usdz")
_XML = (".xml", ".urdf")
_NO_FILE = "model in memory.xml"
_LINE = re.compile(r" line (\d+)$", re.MULTILINE)
_LAST_LINE = re.compile(r",? line \d+\Z")
_SPEC_LISTS = (
    *("bodies", "frames", "joints", "geoms", "sites", "cameras", "lights", "flexes", "meshes"),
    *("hfields", "skins", "textures", "materials", "pairs", "excludes", "equalities", "tendons"),
    *("actuators", "sensors", "keys", "numerics", "texts", "tuples", "plugins"),
)


def scene_file(path: object) -> Path:
    """Return the absolute path of an existing scene file."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"A scene must be the path of an MJCF file, got {path!r}.")
    file = absolute_path(path)
    try:
        mode = file.stat().st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError):
        cause = "does not exist"
    except OSError as error:
        raise ModelError(f"Cannot read {file}: {error.strerror}.") from None
    else:
        if stat.S_ISREG(mode):
            return file
        cause = "is a folder" if stat.S_ISDIR(mode) else "is not a regular file"
    raise ModelError(f"The scene {file} {cause}. Give the path of an MJCF file.")


def absolute_path(path: str | os.PathLike[str]) -> Path:
    """Return a path with "~" expanded and links kept, as assets are found beside the link."""
    return Path(os.path.expanduser(path)).absolute()


def read_tree(path: str | os.PathLike[str]) -> Element:
    """Return the root element of an MJCF file, in any encoding, with its includes expanded."""
    file = scene_file(path)
    if file.suffix.lower() in _NOT_XML:
        raise ModelError(f"Cannot read {file} as MJCF text. Unpack it, or convert it, to XML.")
    return ModelFiles().read(file)


def parse_tree(text: str | bytes, folder: str | os.PathLike[str] = ".") -> Element:
    """Return the root element of MJCF text, with its includes, from `folder`, expanded."""
    if not isinstance(text, str | bytes):
        raise InvalidTypeError(f"MJCF must be text, got {text!r}.")
    return ModelFiles().parse(text, absolute_path(folder))


def spec_from_tree(root: Element, path: str | os.PathLike[str] | None = None) -> mujoco.MjSpec:
    """Parse a tree, edited or not, as if it were the file `path`, beside which its assets are.

    Without `path` that is the file that it was read from, if any, else one in the working folder.
    An `<mjorbit>` block moves from the tree into the spec.
    """
    source = root.source if isinstance(root, ReadElement) else "the model"
    if path is not None:
        source = absolute_path(path)
    file = source if isinstance(source, Path) else Path.cwd() / _NO_FILE
    if re.search("[\ud800-\udfff]", str(file)):
        raise ModelError(f"MuJoCo cannot read {str(file)!r}: the path is not UTF-8. Rename it.")
    if root.tag == "robot":  # for those who move its joints by forces of their own
        urdf = translate_urdf(
            root, file if isinstance(source, Path) else None, Options(actuated=False)
        )
        return urdf.to_spec(warns=True)
    meshes, block = ConvertedMeshes(), take_block(root)
    # MuJoCo is handed clean copies under the files' own names, and so finds assets as usual.
    parents = (file,) if file.is_file() else ()
    documents = _sub_models(root, parents, file.parent, ModelFiles(), meshes)
    with meshes.substituted(root, file.parent):
        spec = _parse(root, file, source, documents)
    meshes.finish(spec)
    if block is not None:
        put_block(spec, block)
    return spec


def _parse(root: Element, file: Path, source: object, documents: dict[str, bytes]) -> mujoco.MjSpec:
    # It knows XML only by these endings, in lower case.
    alias = str(file) if file.suffix in _XML else f"{file}.xml"
    # The root's lines are numbered after those of its sub-models, so no number is ambiguous.
    margin = max((text.count(b"\n") + 1 for text in documents.values()), default=0)

    def parse(text: str) -> mujoco.MjSpec:
        with mujoco.MjVfs() as vfs:
            for name, content in (documents | {alias: text.encode()}).items():
                vfs[name] = content
            return mujoco.MjSpec.from_file(alias, vfs=vfs)

    if isinstance(root, ReadElement) and _is_from_one_file(root):
        # If this fails, it is done again below, where a line's number tells the element.
        with contextlib.suppress(ValueError):
            return parse(to_text(root, keep_lines=True))
    text = "\n" * margin + to_text(root)
    try:
        spec = parse(text)
    except ValueError as error:
        message = str(error).strip()
        numbers = _LINE.findall(message)
        culprit = elements_by_line(root, margin + 1).get(int(numbers[-1])) if numbers else None
        if isinstance(culprit, ReadElement):
            source, message = place_of(culprit), _LAST_LINE.sub("", message)
        if culprit is not None and culprit.tag == "model":
            message = f"in {culprit.get('file')}: {message}"
        raise ModelError(f"MuJoCo cannot read {source}: {message}") from None
    if isinstance(root, ReadElement):
        _note_places(spec, elements_by_line(root, margin + 1))
    return spec


def _is_from_one_file(root: ReadElement) -> bool:
    return all(each.source is root.source for each in root.iter() if isinstance(each, ReadElement))


def _note_places(spec: mujoco.MjSpec, elements: dict[int, Element]) -> None:
    """Have the compiler's messages give the file and line that each element really came from."""
    places = {f"line {line}": place_of(element) for line, element in elements.items()}
    wraps = (wrap for tendon in spec.tendons for wrap in tendon.path)
    for part in itertools.chain(wraps, *(getattr(spec, kind) for kind in _SPEC_LISTS)):
        part.info = places.get(part.info, part.info)


def _sub_models(
    root: Element,
    parents: tuple[Path, ...],
    folder: Path,
    files: ModelFiles,
    meshes: ConvertedMeshes,
) -> dict[str, bytes]:
    """Return the clean text of each <model> asset, at any depth, by its path."""
    documents: dict[str, bytes] = {}
    for element in root.iterfind("asset/model"):
        file = named_file(element, folder)
        if file.suffix.lower() in _XML or element.get("content_type") == "text/xml":
            if file.suffix not in _XML:
                element.set("content_type", "text/xml")
            tree = files.read(file, parents)
            if (block := take_block(tree)) is not None:
                raise refusal(block, "an attached model has no orbit of its own. Move the block.")
            documents |= _sub_models(tree, (*parents, file), file.parent, files, meshes)
            with meshes.substituted(tree, file.parent):
                documents[os.path.normpath(file)] = to_text(tree, keep_lines=True).encode()
    return documents


def is_xml(file: Path) -> bool:
    return file.suffix.lower() not in _NOT_XML


def read_spec(path: str | os.PathLike[str]) -> mujoco.MjSpec:
    """Parse an MJCF or URDF file, or an archive of one."""
    file = scene_file(path)
    if is_xml(file):
        return spec_from_tree(read_tree(file), file)
    try:
        return mujoco.MjSpec.from_file(str(file))
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot read {file}: {str(error).strip()}") from None


def untranslated_urdf(file: Path) -> mujoco.MjModel:
    """Return a URDF as MuJoCo itself reads it, which is what states of format 1 refer to."""
    return compile_spec(_parse(read_tree(file), file, file, {}), file)


def compile_spec(spec: mujoco.MjSpec, source: object) -> mujoco.MjModel:
    """Compile `spec`. An error says that it came from `source`."""
    try:
        return compile_model(spec)
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot compile {source}: {str(error).strip()}") from None

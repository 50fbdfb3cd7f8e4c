"""A scene and its assets as one zip file, whose bytes depend on nothing but their content."""

import hashlib
import io
import posixpath
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from robot_sim.callbacks import ORIGINALS, STAND_INS, compile_model, repair_xml
from robot_sim.errors import ModelError, UnavailableError

XML, _BINARY = "model.xml", "model.mjb"
_FOLDERS = ("meshdir", "texturedir", "assetdir")


def zip_bytes(members: Mapping[str, bytes], *, compress: bool = True) -> bytes:
    """Return a zip file that records no dates."""
    buffer, method = io.BytesIO(), zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return buffer.getvalue()


def unzip_bytes(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def content_name(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def pack_scene(scene: mujoco.MjSpec | mujoco.MjModel, *, compress: bool = True) -> bytes:
    """Return a zip file of MJCF and its assets, or for a compiled model of an MJB file."""
    if isinstance(scene, mujoco.MjModel):
        binary = np.empty(mujoco.mj_sizeModel(scene), np.uint8)
        mujoco.mj_saveModel(scene, None, binary)
        return zip_bytes({_BINARY: binary.tobytes()}, compress=compress)
    model = compile_model(scene)
    try:
        with tempfile.TemporaryDirectory() as folder:
            scene.encode(str(path := Path(folder) / "scene.mjz"), model)
            members = unzip_bytes(path.read_bytes())
    except (OSError, mujoco.FatalError, zipfile.BadZipFile) as error:
        raise UnavailableError(
            f"The scene cannot be packed in the temporary folder ({error}). Make room there, or "
            "set TMPDIR."
        ) from None
    try:
        document = ElementTree.fromstring(members.pop(XML).decode().translate(STAND_INS))
    except (UnicodeError, ElementTree.ParseError) as error:
        raise ModelError(
            f"The scene cannot be stored, because a name in it is not text ({error}). Rename that."
        ) from None
    members = {name.translate(STAND_INS): content for name, content in members.items()}
    repair_xml(document, scene)
    # MuJoCo names assets by their paths, which would leak the user's folders into a dataset.
    folders = [each.attrib.pop(key, "") for each in document.iter("compiler") for key in _FOLDERS]
    assets = {}
    for element in document.iter():
        for key, file in [each for each in element.items() if each[0].startswith("file")]:
            places = (posixpath.normpath(posixpath.join(each, file)) for each in (*folders, ""))
            content = next((members[place] for place in places if place in members), None)
            if content is None:
                raise ModelError(f"The scene cannot be stored, because its {file} cannot be read.")
            element.set(key, content_name(content) + posixpath.splitext(file)[1].lower())
            assets[element.attrib[key]] = content
    text = ElementTree.tostring(document, "unicode").translate(ORIGINALS)
    return zip_bytes({XML: text.encode(), **assets}, compress=compress)


def has_member(content: bytes, name: str) -> bool:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return name in archive.namelist()


def is_binary(content: bytes) -> bool:
    return has_member(content, _BINARY)


def unpack_spec(content: bytes) -> mujoco.MjSpec:
    """Parse what `pack_scene` returned for a spec."""
    members = unzip_bytes(content)
    return mujoco.MjSpec.from_string(members.pop(XML).decode(), assets=members)


def unpack_scene(content: bytes) -> mujoco.MjModel:
    """Compile what `pack_scene` returned. MJCF keeps six digits; `ModelEdits` restore the rest."""
    members = unzip_bytes(content)
    try:
        if _BINARY in members:
            return mujoco.MjModel.from_binary_path(_BINARY, members)
        return compile_model(unpack_spec(content))
    except ValueError as error:
        raise ModelError(f"This MuJoCo cannot load the stored scene: {error}") from None

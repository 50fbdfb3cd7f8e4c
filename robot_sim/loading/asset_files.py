"""MuJoCo's rules for where the files that a model names are found."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

FOLDER_SETTINGS = ("assetdir", "meshdir", "texturedir", "strippath")

_FOLDER_OF_TAG = {
    "mesh": "meshdir",
    "hfield": "meshdir",
    "skin": "meshdir",
    "flexcomp": "meshdir",
    "texture": "texturedir",
    "model": "",
}


class AssetFolders:
    """The folders that the <compiler> elements of a model, which is in `folder`, point to."""

    def __init__(self, root: Element, folder: Path) -> None:
        self._folder = folder
        self._settings: dict[str, str] = {}
        for compiler in root.iterfind("compiler"):
            if (both := compiler.get("assetdir")) is not None:
                self._settings.update(meshdir=both, texturedir=both)
            self._settings.update(compiler.attrib)

    def locate(self, tag: str, file: str) -> Path:
        """Return the path of a file that an element with this tag names."""
        file = file.replace("\\", "/")
        if tag != "model" and self._settings.get("strippath") == "true":
            file = file.rpartition("/")[2]
        return self._folder / self._settings.get(_FOLDER_OF_TAG[tag], "").replace("\\", "/") / file


def file_attributes(root: Element) -> Iterator[tuple[Element, str]]:
    """Yield each element that names an asset's file, with the attribute that does."""
    for element in root.iter():
        if element.tag in _FOLDER_OF_TAG:
            for name, value in element.items():
                if name.startswith("file") and value:
                    yield element, name


def make_files_absolute(root: Element, folder: Path) -> None:
    """Give every file its whole path, and drop the compiler's settings for finding files."""
    folders = AssetFolders(root, folder)
    for element, name in file_attributes(root):
        element.set(name, folders.locate(element.tag, element.attrib[name]).as_posix())
    for compiler in root.iterfind("compiler"):
        for setting in FOLDER_SETTINGS:
            compiler.attrib.pop(setting, None)

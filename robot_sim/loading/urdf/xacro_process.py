"""The program that runs xacro without ROS. It prints the URDF, and what that depends on."""

import contextlib
import glob
import io
import json
import os
import re
import sys
import types
from pathlib import Path
from typing import Any
from xml.dom import expatbuilder, minidom
from xml.sax.saxutils import escape

import xacro

from robot_sim.errors import ModelError
from robot_sim.loading.includes import MAX_FILE_DEPTH, ModelFiles
from robot_sim.loading.places import Places
from robot_sim.loading.xml_text import to_text

MAX_MACRO_CALLS = 20_000

_observed: set[tuple[str, str]] = set()
_asked: set[str] = set()


class _Variables(dict[str, str]):
    def __contains__(self, name: Any) -> bool:
        _observed.add(("variable", name))
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        _observed.add(("variable", name))
        return super().__getitem__(name)


class _Arguments(dict[str, str]):
    def __contains__(self, name: Any) -> bool:
        _asked.add(name)
        return super().__contains__(name)

    def __getitem__(self, name: str) -> str:
        _asked.add(name)
        return super().__getitem__(name)


def _document(text: str) -> minidom.Document:
    """Return the DOM of what `to_text` wrote. Prefixes need not have been declared."""
    # Xacro evaluates text, but not CDATA.
    text = re.sub(r"(?s)<!\[CDATA\[(.*?)]]>", lambda match: escape(match[1]), text)
    return expatbuilder.parseString(text, namespaces=False)


def _expand(file: str, text: str, args: dict[str, str], places: Places) -> str:
    files, calls = ModelFiles(), iter(range(MAX_MACRO_CALLS))
    search, resolve_macro = glob.glob, xacro.resolve_macro

    def find(package: str) -> str:
        """A missing package matters only once a file is needed. A Gazebo plugin's never is."""
        _observed.add(("package", package))
        return str(places.package(package) or f"package://{package}")

    def matching(pattern: str) -> list[str]:
        _observed.add(("pattern", pattern))
        if not (found := search(pattern)) and "package://" in pattern:
            raise ModelError(f"nothing matches {pattern}")
        return found

    def parse(_: None, filename: str) -> minidom.Document:
        if not os.path.isfile(filename):
            xacro.filestack.pop()
            raise xacro.XacroException(f"{filename} does not exist.", exc=OSError())
        if len(xacro.filestack) > MAX_FILE_DEPTH:
            raise ModelError(f"files are nested past the limit of {MAX_FILE_DEPTH} deep.")
        return _document(to_text(files.read(Path(filename))))

    def counted(*arguments: Any) -> Any:
        if next(calls, None) is None:
            raise ModelError(f"a model is limited to {MAX_MACRO_CALLS:,} calls of macros.")
        return resolve_macro(*arguments)

    # This is how xacro asks ROS for $(find).
    sys.modules["ament_index_python"] = types.ModuleType("ament_index_python")
    sys.modules["ament_index_python.packages"] = index = types.ModuleType("packages")
    vars(index).update(get_package_share_directory=find)
    vars(xacro).update(parse=parse, resolve_macro=counted)
    vars(glob).update(glob=matching)
    vars(os).update(environ=_Variables(os.environ))
    xacro.init_stacks(file)
    xacro.process_doc(document := _document(text), mappings=_Arguments(args))
    if unknown := sorted(args.keys() - _asked):
        known = ", ".join(sorted(_asked)) or "(none)"
        raise ModelError(f"it has no argument {unknown[0]!r}. Choose from: {known}.")
    _observed.update(("file", each) for each in xacro.all_includes)
    return re.sub(r"\n\s*\n", "\n", document.toxml())


def _main() -> None:
    request = json.loads(Path(sys.argv[1]).read_bytes())
    places = Places(Path(request["file"]).parent)
    try:
        # Its remarks on style would bury the cause of a failure.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            text = _expand(**request, places=places)
    except Exception as error:  # an expression may raise anything
        cause = " ".join(str(error).split())
        if isinstance(error, RecursionError):
            cause = "a macro calls itself without end."
        elif package := re.search(r"package://([^/\s]+)", cause):
            cause = places.no_package(package[1])
        elif "Undefined substitution argument" in cause:
            cause += ". Give it in xacro_args, or with --arg."
        inside = xacro.filestack[1:] and f" (in {xacro.filestack[-1]})"
        sys.exit(f"{cause}{inside or ''}")
    print(json.dumps([text, sorted(_observed)]))


if __name__ == "__main__":
    _main()

"""Telling whether two machines have the same robot_sim, however each of them installed it."""

import hashlib
import os
import socket
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from robot_sim.core.paths import MODELS

_PACKAGE = Path(__file__).resolve().parents[1]
# Other files, such as caches, logs and editors' backups, differ between copies of one commit.
_SUFFIXES = {".py", ".typed", ".xml", ".png", ".csv", ".js", ".css", ".html", ".svg"}


class Installation(NamedTuple):
    """One copy of robot_sim. Two copies have the same code if their digests are equal."""

    digest: str
    description: str


def this_installation() -> Installation:
    """Describe the files as they are now, which is what a new worker process would import."""
    digest = hashlib.sha256()
    for name, path in sorted(source_files().items()):
        content = path.read_bytes().replace(b"\r\n", b"\n")  # Git may convert line endings.
        digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(content).digest())
    try:
        version = metadata.version("robot_sim")
    except metadata.PackageNotFoundError:
        version = "of unknown version"
    short, host = digest.hexdigest()[:16], socket.gethostname()
    return Installation(short, f"robot_sim {version} (digest {short}) in {_PACKAGE} on {host}")


def source_files() -> dict[str, Path]:
    """Return the package's code and models, by the paths that they have inside a wheel."""
    files = {}
    for prefix, root in (("", _PACKAGE), ("models/", MODELS)):
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = [each for each in subfolders if not each.startswith((".", "__pycache"))]
            for path in (Path(folder, name) for name in names if not name.startswith(".")):
                if path.suffix in _SUFFIXES:
                    files[prefix + path.relative_to(root).as_posix()] = path
    return files

"""Finding the files and ROS packages that a description names, without ROS."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from robot_sim.errors import ModelError

_IN_PACKAGE = re.compile(r"(?:file://)?(?:package|model)://([^/]*)/*(.*)", re.DOTALL)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_NEAR = 3  # the description's folder and the two above it
_CRAWL_DEPTH, _CRAWL_FOLDERS = 5, 20_000


def package_in(name: str) -> str | None:
    """Return the package of a name such as "package://arm/base.stl"."""
    match = _IN_PACKAGE.fullmatch(name.strip().replace("\\", "/"))
    return match[1] if match else None


def first_file(places: Iterable[Path]) -> Path | None:
    """Return the first file that exists, or else one whose name differs only in letter case."""
    tried = []
    for place in places:
        if os.path.isfile(place):
            return place
        tried.append(place)
    return next((f for each in tried if (f := _in_any_case(each)) and os.path.isfile(f)), None)


class Places:
    """Where the files of a description in `folder` may be."""

    def __init__(self, folder: Path, mesh_folders: Sequence[str] = ()) -> None:
        """`mesh_folders` are further starts of relative paths."""
        self._above = list(dict.fromkeys(_upwards(folder) + _upwards(folder.resolve())))
        self._starts = [*(folder / each for each in mesh_folders), *self._above[:_NEAR]]
        self._packages: dict[str, Path | None] = {}
        self._crawl = functools.cache(_packages_below)

    def package(self, name: str) -> Path | None:
        if name not in self._packages:
            self._packages[name] = next(filter(os.path.isdir, self._package_places(name)), None)
        return self._packages[name]

    def no_package(self, name: str) -> str:
        """Return the error message for a package that was not found."""
        elsewhere = [*_listed("ROS_PACKAGE_PATH"), *_shares(), *self._workspaces()]
        return (
            f"The package {name!r} was not found. It was looked for in {self._above[0]} and each "
            f"folder above that{''.join(f', in {each}' for each in elsewhere)}. Add its folder to "
            "ROS_PACKAGE_PATH."
        )

    def file(self, name: str, what: str, *, may_be_renamed: bool = False) -> Path:
        """Return a file that is named by a path or by a package:// or file:// address.

        With `may_be_renamed`, a package that is not found is taken to be the description's own.
        """
        spelt = name.strip().replace("\\", "/")
        places, advice = [], "Put it there, or correct its name."
        for text in dict.fromkeys((spelt, unquote(spelt))):
            if not (match := _IN_PACKAGE.fullmatch(text)):
                places += self._paths(text.removeprefix("file://"))
            elif package := match[1] and self.package(match[1]):
                places += [package / match[2], package / match[1] / match[2]]
            else:
                advice = self.no_package(match[1]) if match[1] else advice
                if may_be_renamed or not match[1]:
                    places += [each / match[2] for each in self._starts]
        if found := first_file(places):
            return found
        tried = f" It is not at {', '.join(map(str, dict.fromkeys(places)))}." if places else ""
        raise ModelError(f"The {what} {name} is missing.{tried} {advice}")

    def _paths(self, text: str) -> list[Path]:
        if not _ABSOLUTE.match(text):
            return [each / text for each in self._starts]
        # It may be a path on its author's machine, of which the end still holds.
        parts = PurePosixPath(text).parts
        ends = [Path(*parts[start:]) for start in range(1, len(parts) - 1)][-4:]
        return [Path(text), *(each / end for end in ends for each in self._starts)]

    def _package_places(self, name: str) -> Iterator[Path]:
        yield from (each for each in self._above if _declared_name(each) == name)
        # A repository often has the name of one of the packages in it.
        for each in self._above:
            if each.name == name:
                yield each / name if _declared_name(each / name) == name else each
        for root in _listed("ROS_PACKAGE_PATH"):
            yield from self._crawl(root).get(name, ())
            yield root if root.name == name else root / name
        yield from (each / name for each in _shares())
        # Sources come before the folders that merely have the name.
        yield from (each / name for each in self._above if _declared_name(each / name) == name)
        for root in self._workspaces():
            yield from self._crawl(root).get(name, ())
        yield from (each / name for each in self._above)
        yield from (each / name / "share" / name for each in self._above if each.name == "install")

    def _workspaces(self) -> list[Path]:
        """Return the folder that the description's own package is in, and its workspace's."""
        beside = [each.parent for each in self._above if _declared_name(each)][:1]
        return list(dict.fromkeys(beside + [e for e in self._above if e.name == "src"][:1]))


def _upwards(folder: Path) -> list[Path]:
    folder = Path(os.path.abspath(folder))
    return [folder, *folder.parents]


def _listed(variable: str) -> list[Path]:
    paths = os.environ.get(variable, "").split(os.pathsep)
    return [Path(os.path.abspath(os.path.expanduser(each))) for each in paths if each]


def _shares() -> list[Path]:
    return [each / "share" for each in _listed("AMENT_PREFIX_PATH")]


def _declared_name(folder: Path) -> str | None:
    try:
        with open(os.path.join(folder, "package.xml"), "rb") as file:
            text = re.sub(rb"(?s)<!--.*?-->", b"", file.read(1 << 16))
    except (OSError, ValueError):
        return None
    match = re.search(rb"<name>\s*([\w.-]+)", text)
    return match[1].decode() if match else None


def _packages_below(root: Path) -> dict[str, list[Path]]:
    """Return them by name, the shallowest first. As in ROS, no package lies inside another."""
    found: dict[str, list[Path]] = {}
    folders = [(root, 0)]
    for folder, depth in folders:
        if name := _declared_name(folder):
            found.setdefault(name, []).append(folder)
        elif depth < _CRAWL_DEPTH and len(folders) < _CRAWL_FOLDERS:
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                inner = sorted(e.name for e in entries if e.name[0] != "." and e.is_dir())
                folders += [(folder / each, depth + 1) for each in inner]
    return found


def _in_any_case(path: Path) -> Path | None:
    if os.path.exists(path):
        return path
    if path.parent == path or not (parent := _in_any_case(path.parent)):
        return None
    with contextlib.suppress(OSError, ValueError):
        twins = [each for each in os.listdir(parent) if each.lower() == path.name.lower()]
        return parent / min(twins)
    return None

"""Users' own folders of meshes and textures."""

import os
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from robot_sim.errors import InvalidTypeError, ModelError, UnknownNameError
from robot_sim.houses.textures import KINDS
from robot_sim.houses.things import CATEGORIES, Thing
from robot_sim.houses.things.imported import Settings, read_thing
from robot_sim.loading.cache import Cache
from robot_sim.loading.meshes.records import SUFFIXES
from robot_sim.loading.meshes.textures import converted_texture

_IMAGES = (".bmp", ".jpeg", ".jpg", ".png", ".tga", ".tif", ".tiff", ".webp")
_SETTINGS = "thing.toml"
_LAYOUT = "Put meshes in things/CATEGORY/ and images in textures/KIND/."

Folder = str | os.PathLike[str]


@dataclass(frozen=True)
class Assets:
    things: dict[str, list[Thing]] = field(default_factory=dict)
    """By category."""
    textures: dict[str, list[str]] = field(default_factory=dict)
    """PNG files in the cache, by kind of material."""


def read_assets(folders: Folder | Iterable[Folder]) -> Assets:
    """Read folders with meshes in `things/CATEGORY/` and images in `textures/KIND/`."""
    is_many = isinstance(folders, Iterable) and not isinstance(folders, str | bytes)
    assets = Assets()
    for given in folders if is_many else [folders]:  # type: ignore[union-attr]
        if not isinstance(given, str | os.PathLike):
            raise InvalidTypeError(f"assets must be a list of folders, got {folders!r}.")
        _read_folder(Path(given).expanduser(), assets)
    return assets


def _read_folder(folder: Path, assets: Assets) -> None:
    if not folder.is_dir():
        raise ModelError(f"The assets {folder} are not a folder. {_LAYOUT}")
    cache = Cache()
    things = dict(_groups(folder / "things", SUFFIXES))
    textures = dict(_groups(folder / "textures", _IMAGES))
    if not things and not textures:
        raise ModelError(f"There are no assets in {folder}. {_LAYOUT}")
    for group, files in textures.items():
        if group.name not in KINDS:
            raise UnknownNameError.among(f"kind of material for {group}:", group.name, KINDS)
        images = [converted_texture(file, cache) for file in files]
        assets.textures.setdefault(group.name, []).extend(images)
    for group, files in things.items():
        category = "_".join(group.name.lower().replace("-", " ").split())
        for file in files:
            settings = _settings(group, file)
            rooms = settings.rooms or CATEGORIES.get(category) or sorted(_rooms())
            for room in set(rooms) - _rooms():
                raise UnknownNameError.among(f"room for {file}:", room, sorted(_rooms()))
            thing = read_thing(file, category, tuple(rooms), settings, cache)
            assets.things.setdefault(category, []).append(thing)


def _rooms() -> set[str]:
    return {room for rooms in CATEGORIES.values() for room in rooms}


def _groups(folder: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[Path, list[Path]]]:
    """Yield each subfolder with its files of these kinds at any depth, in a fixed order."""

    def wanted(file: Path) -> bool:
        is_hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
        return not is_hidden and (file.is_dir() or file.suffix.lower() in suffixes)

    try:
        for group in sorted(filter(wanted, folder.iterdir())) if folder.is_dir() else ():
            if not group.is_dir():
                raise ModelError(f"{group} is in no subfolder to say what it is. {_LAYOUT}")
            files = sorted(each for each in group.rglob("*") if wanted(each) and not each.is_dir())
            if not files:
                raise ModelError(f"{group} has no file that ends in {', '.join(suffixes)}.")
            yield group, files
    except OSError as error:
        raise ModelError(f"Cannot read {error.filename}: {error.strerror}.") from None


def _settings(group: Path, mesh: Path) -> Settings:
    """Return the category's settings, overridden by those in a file named after the mesh."""
    values: dict[str, object] = {}
    for file in filter(Path.is_file, (group / _SETTINGS, mesh.with_suffix(".toml"))):
        try:
            values |= tomllib.loads(file.read_text("utf-8-sig"))
            Settings.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            raise ModelError(
                f"{file} has a wrong `{first['loc'][0]}`: {first['msg']}. The settings are "
                f"{', '.join(Settings.model_fields)}."
            ) from None
        except (OSError, RecursionError, ValueError) as error:
            raise ModelError(f"Cannot read {file}: {error}.") from None
    return Settings.model_validate(values)

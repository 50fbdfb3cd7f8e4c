"""Converting mesh files through the cache, so that trimesh is imported only on a miss."""

from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from robot_sim.errors import ModelError
from robot_sim.loading.cache import Cache, code_version, digest_of
from robot_sim.loading.meshes.records import SUFFIXES, Mesh, require_size
from robot_sim.loading.places import first_file


def converted(file: Path, cache: Cache) -> Mesh:
    if (suffix := file.suffix.lower()) not in (*SUFFIXES, ".msh"):
        raise ModelError(
            f"Cannot read the mesh {file}: its extension is not one of {' '.join(SUFFIXES)}."
        )
    require_size(file)

    def read_beside(name: str) -> bytes:
        cache.observe("beside", name)
        if (found := _beside(file, name)) is None:
            raise FileNotFoundError(f"it needs {name}, which is not in {file.parent}")
        require_size(found)
        return found.read_bytes()

    def convert() -> Mesh:
        from robot_sim.loading.meshes.converting import convert

        return convert(file, read_beside, cache)

    key = ["mesh", code_version(__file__), suffix, digest_of(file)]
    return cache.remembered(key, convert, beside=lambda name: digest_of(_beside(file, name)))


def _beside(file: Path, name: str) -> Path | None:
    """Exporters write Windows paths, addresses, and options before a texture's name."""
    text = name.strip().strip('"').replace("\\", "/").removeprefix("file://")
    names = dict.fromkeys((text, unquote(text), text.rpartition(" ")[2]))
    folders = [
        file.parent / each for each in ("", "textures", "../textures", "../materials/textures")
    ]
    exact = [file.parent / each for each in names]
    return first_file(exact + [f / PurePosixPath(each).name for each in names for f in folders])

"""What is known of a converted mesh, and the limits on its size."""

from pathlib import Path
from typing import TypedDict

from robot_sim.errors import ModelError

SUFFIXES = (".dae", ".glb", ".gltf", ".obj", ".ply", ".stl")
MAX_BYTES = 2**30
MAX_TRIANGLES = 10_000_000
MAX_PIECES = 256


class Part(TypedDict):
    """The triangles of one material."""

    file: str
    rgba: list[float] | None
    texture: str | None


class Mesh(TypedDict):
    """A mesh's files in the cache. They are in metres with z up, if the source gives its units."""

    whole: str
    parts: list[Part]
    pieces: list[str]
    """What collides, each as its convex hull: the closed objects of the file, or else all of it."""
    bounds: list[list[float]]
    turn: list[list[float]] | None
    """The (3, 3) rotation that has put the source's up axis along z."""
    missing: list[str]
    """Textures and material files."""


def require_size(file: Path) -> None:
    if file.stat().st_size > MAX_BYTES:
        raise ModelError(
            f"Cannot read {file}: a mesh or texture is limited to {MAX_BYTES >> 20:,} MiB. "
            "Simplify it."
        )


def require_triangles(count: int, file: Path) -> None:
    if count > MAX_TRIANGLES:
        raise ModelError(
            f"Cannot read {file}: a mesh is limited to {MAX_TRIANGLES:,} triangles, and it has "
            f"{count:,}. Simplify it."
        )

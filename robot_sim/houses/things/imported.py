"""Making a thing of a user's mesh file."""

import colorsys
import functools
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import mujoco
import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from robot_sim.errors import ModelError, UnknownNameError
from robot_sim.houses.things.design import COLORS, Solid, box
from robot_sim.houses.things.surfaces import Floats, Surface
from robot_sim.houses.things.thing import Part, Thing
from robot_sim.loading.cache import Cache, code_version
from robot_sim.loading.meshes.converted import converted
from robot_sim.loading.meshes.msh import from_msh, texcoords_of, to_msh
from robot_sim.loading.meshes.records import Mesh

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
_SMALLEST, _LARGEST = 0.01, 0.6  # metres along the longest side
_USUAL = (0.04, 0.4)  # a factor of ten, so that at most one metric unit fits
_DENSITY = 500  # kg/m^3 of the hull, since most things are partly hollow
_FOOT = 0.04  # the share of its height that counts as what it stands on
_COLOR_SAMPLES = 500
_HULL_DIRECTIONS = 96
_HUES = {15: "red", 42: "orange", 68: "yellow", 170: "green", 255: "blue", 300: "purple"}

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Settings(BaseModel):
    """What a mesh file does not say about itself, from the TOML files beside it."""

    model_config = ConfigDict(extra="forbid", strict=True)

    unit: Literal["m", "cm", "mm", "in"] | None = None
    size: Positive | None = None
    """Metres along its longest side. It overrides `unit`."""
    up: Literal["x", "y", "z"] | None = None
    mass: Positive | None = None
    color: str | None = None
    rooms: list[str] | None = None


def read_thing(
    file: Path, category: str, rooms: tuple[str, ...], settings: Settings, cache: Cache
) -> Thing:
    if settings.color not in (None, *COLORS):
        raise UnknownNameError.among(f"color for {file}:", settings.color, COLORS)
    mesh = converted(file, cache)
    if mesh["missing"]:
        warnings.warn(f"{file} is drawn without {', '.join(mesh['missing'])}.", stacklevel=2)
    # Files that name their up axis have been turned already. OBJ files have y up by custom.
    up = settings.up or ("y" if file.suffix.lower() == ".obj" else None)
    turn = _TURNS[up] @ np.transpose(mesh["turn"] or np.eye(3)) if up else np.eye(3)
    corners = np.array(mesh["bounds"]) @ turn.T
    extent = abs(corners[1] - corners[0])
    if extent[1] > extent[0]:  # its long side goes along x
        turn = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]) @ turn
    low, high = np.sort(np.array(mesh["bounds"]) @ turn.T, axis=0)
    scale = _scale(file, float(max(high - low)), settings)
    if min(high - low) * scale < 0.001:
        raise ModelError(f"{file} is less than a millimetre thick, so it cannot be a loose thing.")
    key = ["thing", code_version(__file__), mesh["whole"], mesh["parts"], turn.tolist()]
    prepare = functools.partial(_prepared, file, mesh, turn, cache)
    files, hull, volume, foot, seen = cache.remembered(key, prepare)
    plain = COLORS[settings.color or "gray"]
    return Thing(
        category=category,
        color=settings.color or seen or "gray",
        size=(high - low) * scale,
        mass=settings.mass or _DENSITY * volume * scale**3,
        rooms=rooms,
        parts=[
            Part(turned, tuple(part["rgba"] or (*plain, 1.0)), part["texture"])
            for turned, part in zip(files, mesh["parts"], strict=True)
        ],
        solids=[
            Solid(mujoco.mjtGeom.mjGEOM_MESH, tuple((high - low) / 2), (0, 0, 0), file=hull),
            box(*foot),
        ],
        scale=scale,
        origin=np.array([*(low + high)[:2] / 2, low[2]]),
    )


_TURNS = {
    "x": np.array([[0, -1.0, 0], [0, 0, -1], [1, 0, 0]]),
    "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "z": np.eye(3),
}


def _scale(file: Path, longest: float, settings: Settings) -> float:
    """Return the metres in a unit of the mesh."""
    advice = f"Give its `unit`, or its `size` in metres, in {file.with_suffix('.toml')}."
    if settings.size or settings.unit:
        scale = settings.size / longest if settings.size else _METRES[settings.unit or "m"]
        if not _SMALLEST <= scale * longest <= _LARGEST:
            raise ModelError(
                f"{file} would be {scale * longest:.3g} m long, and a loose thing is from "
                f"{_SMALLEST} to {_LARGEST} m. {advice}"
            )
        return scale
    for scale in (1.0, 0.01, 0.001):
        if _USUAL[0] <= scale * longest < _USUAL[1]:
            return scale
    raise ModelError(
        f"{file} is {longest:.3g} units long, which is no usual size for a small thing in metres, "
        f"centimetres or millimetres. {advice}"
    )


def _prepared(
    file: Path, mesh: Mesh, turn: Floats, cache: Cache
) -> tuple[list[str], str, float, list[float], str | None]:
    """Return the turned parts, the hull, its volume, its foot, and the main colour if any."""
    from scipy.spatial import QhullError

    files, colors, areas = [], [], []
    for part in mesh["parts"]:
        points, faces = from_msh(content := Path(part["file"]).read_bytes())
        uv = texcoords_of(content)
        files.append(cache.store(to_msh(np.hstack([points @ turn.T, uv]), faces), ".msh"))
        a, b, c = points[faces].transpose(1, 0, 2).astype(float)
        if part["rgba"]:
            texels = _texels(part["texture"], uv[faces].mean(axis=1)) if part["texture"] else 1.0
            colors.append(np.broadcast_to(np.multiply(part["rgba"][:3], texels), a.shape))
            areas.append(np.linalg.norm(np.cross(b - a, c - a), axis=1))
    seen = _main_color(np.vstack(colors), np.concatenate(areas)) if colors else None
    whole = from_msh(Path(mesh["whole"]).read_bytes())[0] @ turn.T
    try:
        hull, volume, foot = _standing_hull(whole)
    except QhullError:
        raise ModelError(f"{file} is flat, so it cannot be a loose thing.") from None
    return files, cache.store(to_msh(hull.points, hull.faces), ".msh"), volume, foot, seen


def _texels(file: str, uv: Floats) -> Floats:
    from PIL import Image

    with Image.open(file) as image:
        pixels = np.asarray(image)
    rows, columns = (uv[:, ::-1] * (-1, 1) % 1 * np.subtract(pixels.shape[:2], 1)).astype(int).T
    return np.asarray(pixels[rows, columns] / 255)


def _standing_hull(points: Floats) -> tuple[Surface, float, list[float]]:
    """Return a coarse convex hull, its volume, and the arguments of a `box` to stand it on.

    On the hull alone, a round thing would roll, a leaning one fall, and a thin one tremble.
    """
    from scipy.spatial import ConvexHull

    low, high = points.min(axis=0), points.max(axis=0)
    shares = (points - low) / (high - low)
    shares = shares[ConvexHull(shares, qhull_options="QJ").vertices]
    directions = np.random.default_rng(0).standard_normal((3, _HULL_DIRECTIONS))
    corners = shares[np.unique((shares @ np.hstack([directions, np.eye(3), -np.eye(3)])).argmax(0))]
    sole = shares[shares[:, 2] < _FOOT, :2]
    corners[:, 2] = corners[:, 2].clip(_FOOT / 4)  # so that only the foot touches
    hull = ConvexHull(low + corners * (high - low))
    a, b, c = (triangles := hull.points[hull.simplices]).transpose(1, 0, 2)
    is_outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) > 0
    faces = np.where(is_outward[:, None], hull.simplices, hull.simplices[:, ::-1])
    tetrahedra = triangles - (inside := hull.points.mean(axis=0))
    centre = inside + np.average(tetrahedra.sum(axis=1) / 4, 0, abs(np.linalg.det(tetrahedra)))
    size = high - low
    # 0.7 of a round sole's width is the side of the square within it.
    sides = np.maximum(np.maximum(0.7 * np.ptp(sole, axis=0), 0.3) * size[:2], 0.15 * size[2])
    foot = [*sides, low[2], low[2] + max(_FOOT * size[2], min(size) / 4), *centre[:2]]
    return Surface(hull.points, faces), float(hull.volume), [float(each) for each in foot]


def _main_color(colors: Floats, areas: Floats) -> str:
    """Return the name of the colour that covers the most."""
    places = np.linspace(0, areas.sum(), _COLOR_SAMPLES, endpoint=False)
    samples = colors[np.searchsorted(areas.cumsum(), places)]
    return Counter(map(color_name, samples.tolist())).most_common(1)[0][0]


def color_name(rgb: Sequence[float]) -> str:
    """Return the one of `COLORS` that a person would call a colour."""
    hue, saturation, value = colorsys.rgb_to_hsv(*rgb)
    if value < 0.2 or saturation < 0.2:
        return "black" if value < 0.25 else "gray" if value < 0.75 else "white"
    name = next((name for limit, name in _HUES.items() if 360 * hue < limit), "red")
    if name == "orange" and value < 0.62:
        return "brown"
    is_pink = name == "red" and value > 0.7 and (saturation < 0.55 or 300 <= 360 * hue < 340)
    return "pink" if is_pink else name

"""A drawing of a house from above."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError
from robot_sim.houses.geometry import Pose
from robot_sim.houses.plan import WALL
from robot_sim.houses.records import Door, Doorway, Furniture, LooseObject, Point, Room

_BORDER = 0.5  # m
_MAX_SIDE = 8192
_INK, _PAPER, _FLOOR, _RUG = "#33312e", "#ffffff", "#f4efe6", "#e9dccb"
_FURNITURE, _STORAGE, _GLASS, _THING = "#d9d9d6", "#c5d3c0", "#8ec3e6", "#d1492e"


def draw_floor_plan(
    rooms: Mapping[str, Room],
    doorways: tuple[Doorway, ...],
    furniture: Mapping[str, Furniture],
    objects: Mapping[str, LooseObject],
    resolution: float,
) -> NDArray[np.uint8]:
    from PIL import Image, ImageDraw, ImageFont

    bounds = np.array([room.bounds for room in rooms.values()])
    (left, bottom), (right, top) = bounds[:, :2].min(0) - _BORDER, bounds[:, 2:].max(0) + _BORDER
    size = math.ceil((right - left) / resolution), math.ceil((top - bottom) / resolution)
    if max(size) > _MAX_SIDE:
        raise InvalidValueError(
            f"That plan would have {size[0]} by {size[1]} pixels. Give a coarser resolution."
        )
    pen = ImageDraw.Draw(image := Image.new("RGB", size, _PAPER))

    def pixel(x: float, y: float, *_: float) -> Point:
        return (x - left) / resolution, (top - y) / resolution

    def rectangle(
        pose: Pose, depth: float, width: float, fill: str, edge: str | None = None
    ) -> None:
        corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
        pen.polygon(
            [pixel(*pose.point(x * depth / 2, y * width / 2)) for x, y in corners], fill, edge
        )

    def label(at: Point, text: str, height: float) -> None:
        font = ImageFont.load_default(max(height / resolution, 1))
        pen.text(pixel(*at), text.replace("_", " "), _INK, font, anchor="mm")

    for grown, fill in ((4 * WALL, _INK), (0, _FLOOR)):
        for x0, y0, x1, y1 in bounds:
            rectangle(Pose((x0 + x1) / 2, (y0 + y1) / 2), x1 - x0 + grown, y1 - y0 + grown, fill)
    for piece in sorted(furniture.values(), key=lambda each: each.position[2] + each.size[2]):
        pose, (depth, width, _) = Pose(*piece.position, piece.heading), piece.size
        if piece.category in ("window", "front_door"):
            fill = _GLASS if piece.category == "window" else _FURNITURE
            rectangle(pose.at(WALL - depth / 2), 2 * WALL, width, fill, _INK)
        elif piece.category == "rug":
            rectangle(pose, depth, width, _RUG)
        elif pose.z < 0.1 and piece.category != "doorway":
            rectangle(pose, depth, width, _STORAGE if piece.compartments else _FURNITURE, _INK)
    for way in doorways:
        rectangle(pose := Pose(*way.center, 0, way.heading), 2.4 * WALL, way.width, _FLOOR)
        if isinstance(way, Door):
            hinge = Pose(*way.hinge, 0, way.heading)
            side = math.copysign(
                1,
                np.dot(
                    np.subtract(pose.point(0, 1), pose[:3])[:2], np.subtract(way.center, way.hinge)
                ),
            )
            arc = [
                hinge.at(turn=side * turn).point(way.width, 0)
                for turn in np.linspace(0, math.pi / 2, 13)
            ]
            pen.line([pixel(*each) for each in (hinge[:3], *arc)], _INK)
    for thing in objects.values():
        rectangle(Pose(*thing.position, thing.heading), *thing.size[:2], _THING)
    for piece in furniture.values():
        if piece.position[2] < 0.1 and min(piece.size) > 0.4 and max(piece.size[:2]) > 0.59:
            label(piece.position[:2], piece.category.replace("_", "\n"), 0.13)
    for name, room in rooms.items():
        label(room.center, name, 0.24)
    return np.array(image)

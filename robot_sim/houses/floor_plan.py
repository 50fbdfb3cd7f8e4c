"""A drawing of a house from above."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import InvalidValueError
from robot_sim.houses.geometry import QUARTER, Box, Pose, centered, inset, length
from robot_sim.houses.naming import Body
from robot_sim.houses.plan import WALL
from robot_sim.houses.records import Door, LooseObject, Point, Room

_BORDER = 0.5  # m
_MAX_SIDE = 8192
_INK, _PAPER, _FLOOR, _RUG = "#33312e", "#ffffff", "#f4efe6", "#e9dccb"
_FURNITURE, _STORAGE, _THING = "#d9d9d6", "#c5d3c0", "#d1492e"
_OPENINGS = {"window": "#8ec3e6", "front_door": _FURNITURE, "doorway": _FLOOR}


def draw_floor_plan(
    rooms: Mapping[str, Room],
    doors: Mapping[str, Door],
    bodies: Sequence[Body],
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

    def rectangle(pose: Pose, box: Box, fill: str, edge: str | None = None) -> None:
        corners = zip((0, 1, 1, 0), (0, 0, 1, 1), strict=True)
        pen.polygon([pixel(*pose.point(box.x[i], box.y[j])) for i, j in corners], fill, edge)

    def label(at: Point, text: str, height: float) -> None:
        font = ImageFont.load_default(max(height / resolution, 1))
        pen.text(pixel(*at), text.replace("_", " "), _INK, font, anchor="mm")

    for grown, fill in ((2 * WALL, _INK), (0, _FLOOR)):
        for x0, y0, x1, y1 in bounds:
            rectangle(Pose(), Box(inset((x0, x1), -grown), inset((y0, y1), -grown), (0, 0)), fill)
    standing = [
        body
        for body in bodies
        if body.piece.bounds.z[0] < 0.1 and body.piece.category not in ("floor", "wall")
    ]
    for body in sorted(standing, key=lambda each: each.piece.bounds.z[1]):
        if not body.piece.opening:
            is_rug = body.piece.category == "rug"
            fill = _RUG if is_rug else _STORAGE if body.movers else _FURNITURE
            rectangle(body.pose, body.piece.bounds, fill, None if is_rug else _INK)
    for _, piece, pose, _ in bodies:
        if piece.opening:
            fill = _OPENINGS[piece.category]
            hole = piece.opening._replace(x=(-2 * WALL - 0.01, 0.01))
            rectangle(pose, hole, fill, None if fill == _FLOOR else _INK)
    for door in doors.values():
        hinge = Pose(*door.hinge, 0, door.heading)
        turns = np.linspace(0, hinge.side_of(*door.center) * QUARTER, 13)
        arc = [hinge.at(turn=turn).point(door.width, 0) for turn in turns]
        pen.line([pixel(*each) for each in (hinge[:3], *arc)], _INK)
    for thing in objects.values():
        x, y, z = map(centered, thing.size)
        rectangle(Pose(*thing.position, thing.heading), Box(x, y, z), _THING)
    for body in standing:
        sizes = [length(span) for span in body.piece.bounds]
        if min(sizes) > 0.4 and max(sizes[:2]) > 0.59 and not body.piece.opening:
            label(body.pose.point(*body.origin())[:2], body.piece.category.replace("_", "\n"), 0.13)
    for name, room in rooms.items():
        label(room.center, name, 0.24)
    return np.array(image)

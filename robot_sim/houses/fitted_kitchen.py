"""Laying out the units of a kitchen: one row or two out of a corner, and what hangs above them."""

import math

from robot_sim.houses.furniture import kitchen
from robot_sim.houses.geometry import QUARTER, middle
from robot_sim.houses.layout import Layout
from robot_sim.houses.pieces import Placed
from robot_sim.houses.style import Style

_HALF = kitchen.DEPTH / 2


def fit_units(layout: Layout, style: Style) -> list[Placed]:
    """Place a sink, a stove, drawers, a cupboard and a fridge. Return [] if one does not fit."""
    corner = layout.against_wall(kitchen.corner_unit(style), "corner")
    if corner is None:
        return []
    center = middle(layout.room.inside.x), middle(layout.room.inside.y)
    side = min((-1, 1), key=lambda end: math.dist(corner.pose.point(0, end)[:2], center))
    # These two have no handles, which would be in each other's way beside the corner.
    first, second = style.shuffled([kitchen.sink(style), kitchen.stove(style)])
    cupboard, drawers = kitchen.cupboard_unit(style, -side), kitchen.drawer_unit(style)
    turned = corner.pose.at(kitchen.DEPTH - second.bounds.y[0], -side * _HALF, 0, side * QUARTER)
    units = [corner]
    if style.chance(0.75) and layout.put(branch := Placed(second, turned)):
        units.append(branch)
        rows = {
            -side: layout.beside(branch, -side, drawers),
            side: layout.beside(corner, side, first, cupboard),
        }
    else:
        rows = {side: layout.beside(corner, side, first, cupboard, second, drawers)}
    if not all(rows.values()):
        return []

    has_fridge = False
    for way, row in rows.items():
        more = [kitchen.dishwasher(style), kitchen.cupboard_unit(style, -way)]
        more = [each for each in (*more, kitchen.drawer_unit(style)) if style.chance(0.45)]
        endings = [more[:count] for count in range(len(more), 0, -1)]
        if not has_fridge:
            fridge = kitchen.fridge(style, way)
            endings = [*([*each, fridge] for each in endings), [fridge], *endings]
        ending = next(filter(None, (layout.beside(row[-1], way, *each) for each in endings)), [])
        has_fridge |= any(each.piece.category == "fridge" for each in ending)
        units += row + ending
    apart = (layout.against_wall(kitchen.fridge(style, s), "corner", within=0.8) for s in (1, -1))
    return units if has_fridge or any(apart) else []


def fit_wall_units(layout: Layout, style: Style, units: list[Placed]) -> None:
    """Add tiles, cabinets and a hood above the units, where there is no window."""
    corner = units[0]
    sideways = [corner.pose.at(_HALF, side * _HALF, 0, -side * QUARTER) for side in (-1, 1)]
    for unit in filter(layout.is_at_wall, [*units, *(Placed(corner.piece, p) for p in sideways)]):
        category, y = unit.piece.category, unit.piece.bounds.y
        if category == "fridge":
            continue
        for is_low in (False, True):
            layout.hang(unit, kitchen.backsplash(style, y, is_low=is_low))
        above = kitchen.hood(style) if category == "stove" else kitchen.wall_cabinet(style, y)
        layout.hang(unit, above)

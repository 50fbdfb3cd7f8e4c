"""The recipes for furnishing each category of room.

A recipe returns whether all the essential furniture fitted. Large pieces go in first, then the
windows, and then whatever still fits.
"""

import math
from collections.abc import Callable, Sequence

from robot_sim.houses.fitted_kitchen import fit_units, fit_wall_units
from robot_sim.houses.furniture import bathroom, decor, kitchen, openings, seating, storage, tables
from robot_sim.houses.geometry import QUARTER, Box, Pose, centered, length, middle, ordered
from robot_sim.houses.layout import Layout, Preference
from robot_sim.houses.pieces import ROBOT_HEIGHT, RUG_HEIGHT, Piece, Placed
from robot_sim.houses.plan import WALL, DoorwayPlan, RoomPlan
from robot_sim.houses.style import Style

_ATTEMPTS = 6
_APPROACH = 1.0  # of free floor before a doorway
_BEYOND_SWING = 0.45


def furnish(
    room: RoomPlan, doorways: Sequence[DoorwayPlan], style: Style, *, has_entrance: bool
) -> Layout | None:
    """Return the furnished room, or None if it is too cramped."""
    empty = Layout(room, style.rng)
    if not all(_reserve(empty, each) for each in doorways if room.name in each.rooms):
        return None
    for _ in range(_ATTEMPTS):
        layout = empty.copy()
        if has_entrance:
            layout.against_wall(openings.front_door(style), "corner")
        if _RECIPES[room.category](layout, style):
            return layout
    return None


def _reserve(layout: Layout, doorway: DoorwayPlan) -> bool:
    """Keep the way to a doorway free, and the swing of its door."""
    is_first, half = layout.room.name == doorway.rooms[0], doorway.width / 2
    pose = doorway.pose if is_first else doorway.pose.at(-2 * WALL, turn=math.pi)
    swing, z = doorway.swing * is_first, (0, 2.1)
    depth = doorway.width + _BEYOND_SWING if swing else _APPROACH
    clear = [pose.box(Box((0, depth), centered(doorway.width + 0.4), z))]
    handles = ordered(swing * (half - openings.LEAF - 0.07), swing * (half + 0.07))
    leaves = [pose.box(Box((0, doorway.width), handles, z))] if swing else []
    stand = Box((0.45, 0.55), centered(0.2, -0.1 * swing), (0, ROBOT_HEIGHT))
    return layout.reserve(leaves, clear, pose.box(stand))


def _kitchen(layout: Layout, style: Style) -> bool:
    if not (units := fit_units(layout, style)):
        return False
    is_free = style.chance(0.6) and _dining_table(layout, style, has_rug=False)
    if not (is_free or _at_wall(layout, tables.wall_table(style), "middle")):
        return False
    sink = next(each for each in units if each.piece.category == "sink")
    above = openings.window(style, 0.74, kitchen.WINDOW_SILL, "blind")
    has_window = layout.against_wall(above, sink.pose[:2], within=0.1) is not None
    if not (_windows(layout, style, kitchen.WINDOW_SILL) or has_window):
        return False
    fit_wall_units(layout, style, units)
    if not is_free:
        layout.standing_free(kitchen.island(style), within=1.0)
    if style.chance(0.5):
        _with_picture(layout, style, storage.sideboard(style))
    layout.against_wall(decor.waste_bin(style), units[-1].pose[:2])
    _in_corners(layout, decor.plant(style))
    _finish(layout, style, decor.clock(style), decor.wall_shelf(style), decor.picture(style))
    return True


def _dining_table(layout: Layout, style: Style, *, has_rug: bool) -> bool:
    table, company = tables.dining_table(style, RUG_HEIGHT * has_rug)
    depth, width = length(table.bounds.x), length(table.bounds.y)
    if has_rug:
        company.append(Placed(decor.rug(style, depth + 0.9, width + 0.9), Pose(-0.45)))
    company.append(Placed(decor.ceiling_lamp(style, hangs=True), Pose(depth / 2)))
    return layout.standing_free(table, company) is not None


def _dining_room(layout: Layout, style: Style) -> bool:
    if not _dining_table(layout, style, has_rug=style.chance(0.6)):
        return False
    _with_picture(layout, style, storage.sideboard(style))
    if not _windows(layout, style):
        return False
    layout.against_wall(style.pick([storage.bookcase, tables.console_table])(style), "corner")
    _in_corners(layout, decor.plant(style), decor.floor_lamp(style), decor.plant(style))
    _finish(layout, style, decor.clock(style), *(decor.picture(style) for _ in range(2)))
    return True


def _living_room(layout: Layout, style: Style) -> bool:
    sofa, table = seating.sofa(style, style.pick((2, 3, 3))), tables.coffee_table(style)
    front, width = sofa.bounds.x[1], length(sofa.bounds.y)
    rug = Placed(decor.rug(style, style.between(1.3, 1.6), max(width, 1.8)), Pose(front + 0.04))
    company = [rug, Placed(table, Pose(front + 0.38, 0, RUG_HEIGHT))]
    # Across the shorter side of the room, the television is not too far away.
    walls = [wall for wall in layout.room.walls if length(layout.room.inside[wall.axis]) < 5.0]
    placed = layout.against_wall(sofa, "middle", company=company, walls=walls or None)
    if placed is None:
        return False
    facing = [
        w for w in layout.room.walls if math.cos(w.pose(0).heading - placed.pose.heading) < -0.5
    ]
    if not layout.against_wall(storage.tv_stand(style), placed.pose[:2], walls=facing):
        return False
    for side in style.shuffled([-1, 1]):
        out = side * (rug.piece.bounds.y[1] + 0.95)
        pose = placed.pose.at(front + 0.75, out, 0, -side * (QUARTER + 0.2))
        if layout.put(Placed(seating.sofa(style, 1), pose)):
            break
    if not _windows(layout, style):
        return False
    layout.hang(placed, decor.picture(style, (0.9, 1.3), 1.25))
    left, right = style.shuffled([-1, 1])
    layout.beside(placed, left, tables.side_table(style), gap=0.06)
    layout.beside(placed, right, style.pick([decor.floor_lamp, decor.plant])(style), gap=0.06)
    if style.chance(0.7):
        _with_picture(layout, style, storage.sideboard(style))
    layout.against_wall(storage.bookcase(style), "corner")
    if style.chance(0.5) or length(layout.room.inside.x) * length(layout.room.inside.y) > 24:
        _at_wall(layout, style.pick([tables.desk, tables.wall_table])(style), "corner")
    if style.chance(0.5):
        layout.against_wall(storage.bookcase(style), "corner")
    _in_corners(layout, decor.plant(style), decor.floor_lamp(style), decor.plant(style))
    _finish(layout, style, *(decor.picture(style) for _ in range(3)))
    return True


def _bedroom(layout: Layout, style: Style) -> bool:
    is_double = layout.room.name == "bedroom" or style.chance(0.3)
    bed = layout.against_wall(
        seating.bed(style, is_double=is_double), "middle" if is_double else "corner"
    )
    if bed is None:
        return False
    finish = style.casework()
    stands = [
        layout.beside(bed, side, storage.nightstand(style, finish, side), gap=0.03)
        for side in (-1, 1)
    ]
    if not any(stands):
        return False
    wardrobe = layout.against_wall(storage.wardrobe(style), "corner")
    if not _windows(layout, style):
        return False
    layout.hang(bed, decor.picture(style, (0.8, 1.1), 1.35))
    dresser = layout.against_wall(storage.dresser(style), "middle")
    if dresser:
        layout.hang(dresser, decor.mirror(style))
    elif not wardrobe:
        return False
    if not is_double or style.chance(0.4):
        _at_wall(layout, tables.desk(style), "corner")
    foot, width = bed.piece.bounds.x[1], length(bed.piece.bounds.y)
    if style.chance(0.4):
        layout.put(Placed(seating.bench(style), bed.pose.at(foot + 0.04)))
    layout.put(Placed(decor.rug(style, 0.8, width), bed.pose.at(foot + 0.05)))
    _in_corners(
        layout, style.pick([decor.plant(style), seating.sofa(style, 1)]), decor.plant(style)
    )
    _finish(layout, style, *(decor.picture(style) for _ in range(2)))
    return True


def _office(layout: Layout, style: Style) -> bool:
    placed = _at_wall(layout, tables.desk(style), "middle" if style.chance(0.5) else "corner")
    if not (placed and _windows(layout, style)):
        return False
    layout.hang(placed, decor.wall_shelf(style))
    for _ in range(2):
        layout.against_wall(storage.bookcase(style), "corner")
    if style.chance(0.5):
        _with_picture(layout, style, storage.dresser(style))
    _in_corners(layout, seating.sofa(style, 1), decor.plant(style), decor.floor_lamp(style))
    layout.against_wall(decor.waste_bin(style), placed.pose[:2])
    layout.standing_free(decor.rug(style, 1.0, 1.5))
    _finish(layout, style, decor.clock(style), *(decor.picture(style) for _ in range(2)))
    return True


def _bathroom(layout: Layout, style: Style) -> bool:
    tub = layout.against_wall(bathroom.bathtub(style), "corner")
    vanity = tub and layout.against_wall(bathroom.vanity(style))
    if not (tub and vanity and layout.against_wall(bathroom.toilet(), "corner")):
        return False
    layout.hang(vanity, decor.mirror(style))
    layout.against_wall(openings.window(style, 0.8, 1.35, "blind"), "middle")
    if style.chance(0.6):
        layout.against_wall(bathroom.washing_machine(), "corner")
    layout.put(Placed(decor.rug(style, 0.5, 0.8), tub.pose.at(0.78)))
    layout.against_wall(bathroom.towel_rail(style), tub.pose[:2])
    _in_corners(layout, decor.waste_bin(style))
    _finish(layout, style)
    return True


def _hall(layout: Layout, style: Style) -> bool:
    if not (console := layout.against_wall(tables.console_table(style))):
        return False
    layout.hang(console, decor.mirror(style))
    if bench := layout.against_wall(seating.bench(style)):
        layout.hang(bench, decor.coat_rack(style))
    _windows(layout, style)
    if style.chance(0.5):
        layout.against_wall(storage.bookcase(style))
    _in_corners(layout, decor.plant(style), decor.plant(style))
    layout.standing_free(decor.rug(style, 0.75, style.between(1.6, 2.4)), within=3.0)
    _finish(layout, style, *(decor.picture(style) for _ in range(4)))
    return True


def _windows(layout: Layout, style: Style, sill: float = 0.95) -> bool:
    """Try for one in each outer wall. Return False if there is such a wall, but no window."""
    walls = [wall for wall in layout.room.walls if any(length(each) > 1.8 for each in wall.outer)]
    dressings: list[openings.Dressing] = ["long curtains", "short curtains", "blind"]
    count = 0
    for wall in style.shuffled(walls):
        if count >= 2 or (count and style.chance(0.25)):
            break
        for dressing in dressings[2 if sill > 1 else style.pick((0, 0, 0, 1)) :]:
            width = style.between(0.9, 1.3) if dressing == "blind" else style.between(1.2, 1.8)
            if layout.against_wall(
                openings.window(style, width, sill, dressing), "middle", walls=[wall]
            ):
                count += 1
                break
    return count > 0 or not walls


def _at_wall(
    layout: Layout, table_and_chairs: tuple[Piece, list[Placed]], prefer: Preference
) -> Placed | None:
    return layout.against_wall(table_and_chairs[0], prefer, company=table_and_chairs[1])


def _with_picture(layout: Layout, style: Style, piece: Piece) -> None:
    if placed := layout.against_wall(piece, "middle"):
        layout.hang(placed, decor.picture(style, (0.6, 1.0), 1.35))


def _in_corners(layout: Layout, *pieces: Piece) -> None:
    for piece in pieces:
        layout.against_wall(piece, "corner", within=0.9)


def _finish(layout: Layout, style: Style, *hung: Piece) -> None:
    """Hang pieces with some bare wall around them, and add a ceiling lamp if there is none."""
    for piece in hung:
        layout.against_wall(piece, margin=0.25)
    if not any(each.piece.category == "ceiling_lamp" for each in layout.placed):
        x, y, _ = layout.room.inside
        hangs = layout.room.category not in ("bathroom", "hall", "kitchen")
        layout.put(Placed(decor.ceiling_lamp(style, hangs=hangs), Pose(middle(x), middle(y))))


_RECIPES: dict[str, Callable[[Layout, Style], bool]] = {
    "kitchen": _kitchen,
    "living_room": _living_room,
    "bedroom": _bedroom,
    "dining_room": _dining_room,
    "office": _office,
    "bathroom": _bathroom,
    "hall": _hall,
}

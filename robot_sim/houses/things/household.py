"""Toys, toiletries, and things for a desk or a shelf."""

from robot_sim.houses.things.design import (
    BLACK,
    BRIGHT,
    COLORS,
    CREAM,
    LEAF,
    STEEL,
    WHITE,
    Design,
    Shape,
    box,
    cylinder,
)
from robot_sim.houses.things.surfaces import Surface, arc, ball, disc, lathe, slab, stack, sweep


def _around(shape: Surface, count: int) -> Surface:
    return sum((shape.turned("z", 360 * n / count) for n in range(1, count)), shape)


def book() -> Shape:
    """Return a standing book, since no gripper spans one that lies flat."""
    boards = slab(112, 3, 0, 165).copies([(0, 16.5, 0), (0, -16.5, 0)])
    spine = slab(8, 36, 0, 165, 3).at(-53)
    title = slab(66, 36.8, 112, 130) + slab(44, 36.8, 96, 102)
    bands = slab(2, 26, 0, 7).copies([(-56.6, 0, z) for z in (18, 122, 136)])
    pages = slab(104, 30, 3, 161)
    return Shape(boards + spine, {CREAM: pages + title + bands}, [box(114, 36, 0, 165)])


def remote() -> Shape:
    key = stack((8, 8, 20), (7, 7, 24))
    keys = key.copies([(x, y, 0) for x in (-62, -48, -34, -20) for y in (-12, 0, 12)])
    keys += disc(14, 20, 24, 12).at(14) + key.copies([(42, y, 0) for y in (-12, 0, 12)])
    details = {STEEL: keys, COLORS["red"]: disc(5, 20, 24.5, 8).at(64, 10)}
    return Shape(slab(160, 46, 0, 22, 10), details, [box(160, 46, 0, 23)])


def candle() -> Shape:
    wax = lathe((26, 5), (27, 7), (27, 88), (25, 91), (22, 90), (12, 85))
    flame = lathe((1, 96), (5, 102), (4, 109), (0.5, 121), sides=8)
    holder = lathe((28, 0), (33, 3), (34, 9), (32, 9), (28, 6)) + disc(1, 84, 98, 4)
    return Shape(wax, {(0.3, 0.25, 0.2): holder, (1.0, 0.72, 0.15): flame}, [cylinder(28, 0, 91)])


def vase() -> Shape:
    belly = (22, 0), (25, 2), (32, 24), (34, 46), (29, 70), (16, 94)
    body = lathe(*belly, (14, 112), (21, 132), (19, 132), (11, 112))
    stem = sweep([(0, 110), (2, 145), (7, 172)], 1.5, 4) + ball(12, 1, 5, 6).at(-10, 0, 148)
    petals = _around(ball(10, 5.5, 2, 6).at(11), 6).turned("y", 30).at(7, 0, 173)
    solids = [cylinder(26, 0, 16), cylinder(33, 16, 80), cylinder(18, 80, 178)]
    return Shape(body, {LEAF: stem, (1.0, 0.85, 0.3): petals}, solids)


def potted_plant() -> Shape:
    pot = lathe((23, 0), (25, 2), (31, 48), (34, 49), (34, 61), (31, 61), (30, 54))
    blade = ball(26, 9, 2, 6).at(24)
    leaves = _around(blade.turned("y", -48), 6) + _around(blade.scaled(1.3).turned("y", -76), 4)
    details = {(0.2, 0.14, 0.1): disc(30.5, 52, 57), LEAF: leaves.at(z=55)}
    return Shape(pot, details, [cylinder(26, 0, 26), cylinder(32, 26, 61), cylinder(18, 61, 115)])


def toy_block() -> Shape:
    letter = sweep([(-11, -14), (0, 14)], 2.6, 4) + sweep([(11, -14), (0, 14)], 2.6, 4)
    letter = (letter + sweep([(-7, -5), (7, -5)], 2.4, 4)).scaled(y=0.15)
    letters = _around(letter.at(0, 25, 25), 4) + letter.turned("x", 90).at(z=50)
    return Shape(slab(50, 50, 0, 50, 3), {WHITE: letters}, [box(50, 50, 0, 50)])


def toy_car() -> Shape:
    body = slab(110, 46, 7, 28, 9) + slab(42, 39, 43, 47, 5).at(-9) + slab(5, 41.5, 27, 44).at(-9)
    glass = stack((68, 42, 27, -6), (41, 37, 44, -9), corner=5)
    axles = [(x, y, 12) for x in (-33, 33) for y in (-22, 22)]
    wheels = disc(12, -4, 4, 10).turned("x", 90).copies(axles)
    hubs = disc(5, -4.6, 4.6, 6).turned("x", 90).copies(axles)
    solids = [box(110, 52, 0, 28), box(54, 40, 28, 47, -8)]
    return Shape(body, {BLACK: wheels, (0.72, 0.86, 0.95): glass + hubs}, solids)


def rubber_duck() -> Shape:
    body = ball(38, 28, 22).at(z=22) + ball(19, 18, 18).at(19, 0, 54)
    body += sweep([(-22, 26), (-36, 35), (-43, 48)], (15, 9, 2), 8)
    body += ball(19, 6, 11, 8).copies([(-4, 25, 26), (-4, -25, 26)])
    eyes = ball(3, 3, 3, 6).copies([(31, 11, 60), (31, -11, 60)])
    details = {(0.95, 0.35, 0.08): ball(12, 10, 4, 8).at(38, 0, 50), BLACK: eyes}
    return Shape(body, details, [box(70, 54, 0, 42), cylinder(17, 42, 72, 19)])


def shoe() -> Shape:
    """Return a child's shoe, which is small enough to grasp."""
    foot = (152, 56, 10), (148, 54, 24, -1), (124, 50, 36, -12), (92, 46, 48, -28)
    upper = stack(*foot, (70, 44, 64, -39), (64, 38, 65, -39), corner=24)
    laces = slab(4, 28, 0, 4).copies([(x, 0, 54 - 0.5 * x) for x in (2, 12, 22, 32)])
    opening = slab(56, 32, 62, 65.6, 14).at(-39)
    details = {WHITE: slab(158, 60, 0, 13, 26) + laces, BLACK: opening}
    return Shape(upper, details, [box(154, 56, 0, 32), box(80, 46, 32, 65, -34)])


def computer_mouse() -> Shape:
    levels = (98, 54, 0), (106, 60, 5), (102, 58, 17), (82, 48, 28, -5), (48, 28, 35, -9)
    body = stack(*levels, (16, 9, 36.5, -10), corner=27)
    wheel = disc(8, -3, 3, 10).turned("x", 90).at(27, 0, 27)
    seam = sweep([(0, 35.5), (15, 35), (36, 28), (51, 17)], 0.9, 4)
    return Shape(body, {(0.28, 0.28, 0.3): wheel + seam}, [box(98, 58, 0, 34)])


def stapler() -> Shape:
    def raised(shape: Surface) -> Surface:
        return shape.at(55).turned("y", -9).at(-56, 0, 20)

    body = slab(130, 36, 0, 9, 9) + slab(26, 32, 8, 30, 4).at(-49) + raised(slab(124, 31, 7, 21, 9))
    steel = raised(slab(112, 20, -2, 9)) + slab(24, 18, 8, 11).at(46)
    return Shape(body, {STEEL: steel}, [box(130, 34, 0, 50)])


def alarm_clock() -> Shape:
    def upright(shape: Surface) -> Surface:
        return shape.turned("x", 90).at(z=46)

    bell = lathe((16, 0), (15, 6), (9, 12), (2, 14), sides=10).at(z=40)
    bells = (bell.turned("y", 32) + bell.turned("y", -32)).at(z=46)
    feet = slab(8, 36, 0, 18).copies([(22, 0, 0), (-22, 0, 0)])
    marks = _around(stack((6, 2.5, -21), (6, 2.5, 21)).at(27), 12)
    hands = slab(24, 3, -21.5, 21.5).at(10).turned("z", 30)
    hands += slab(17, 4, -21.5, 21.5).at(7).turned("z", 145)
    details = {WHITE: upright(disc(33, -20.6, 20.6)), BLACK: upright(marks + hands)}
    return Shape(upright(disc(39, -20, 20, 20)) + bells + feet, details, [box(74, 40, 0, 92)])


def flashlight() -> Shape:
    def lying(shape: Surface) -> Surface:
        return shape.turned("y", 90).at(z=22)

    body = lathe((14, -70), (16, -67), (16, 22), (22, 44), (22, 62), sides=12)
    rings = disc(22.5, 58, 70, 12) + disc(16.6, -66, -56, 12) + slab(8, 10, -6, 12, 3).at(-15)
    details = {BLACK: lying(rings), (1.0, 0.97, 0.75): lying(disc(18, 66, 71, 12))}
    return Shape(lying(body).at(z=0.5), details, [box(108, 32, 0, 38, -16), box(32, 43, 0, 44, 54)])


def soap_dispenser() -> Shape:
    body = lathe((27, 0), (31, 4), (31, 78), (26, 92), (13, 99))
    pump = disc(13, 97, 110, 10) + disc(4, 108, 130, 6) + disc(11, 128, 137, 10)
    pump += sweep([(0, 133), (24, 133), (32, 127)], 3.5)
    solids = [cylinder(31, 0, 96), cylinder(12, 96, 137)]
    return Shape(body, {STEEL: pump, WHITE: disc(31.5, 26, 58)}, solids)


def spray_bottle() -> Shape:
    levels = (72, 44, 0), (78, 50, 5), (78, 50, 88), (40, 34, 126, -8), (26, 26, 150, -10)
    head = (
        disc(15, 146, 162, 10).at(-10) + slab(68, 22, 162, 186, 6) + slab(12, 14, 167, 182).at(38)
    )
    trigger = sweep([(18, 164), (21, 146), (31, 130)], (5, 4.5, 3))
    white = head + trigger + slab(46, 51, 24, 74)
    solids = [box(78, 50, 0, 104), box(34, 30, 104, 162, -9), box(78, 22, 162, 186, 5)]
    return Shape(stack(*levels, corner=15), {WHITE: white}, solids)


def pill_bottle() -> Shape:
    cross = slab(16, 43.6, 26, 31) + slab(5, 43.6, 20.5, 36.5)
    details = {WHITE: disc(23.5, 60, 76) + disc(21.5, 14, 43), COLORS["red"]: cross}
    return Shape(disc(21, 0, 62), details, [cylinder(22, 0, 76)])


def toothpaste() -> Shape:
    def lying(shape: Surface) -> Surface:
        return shape.turned("y", 90).at(z=16)

    tube = stack((2, 48, -72), (3, 48, -64), (20, 41, -20), (31, 33, 44), (14, 14, 54), corner=15)
    white = lathe((11, 52), (12, 53), (10, 72), (9, 73), sides=10)
    white += stack((19.5, 42.6, -25), (28, 37, 18), corner=15)
    return Shape(lying(tube), {WHITE: lying(white)}, [box(140, 36, 0, 28)])


def hairbrush() -> Shape:
    body = slab(84, 58, 0, 14, 26).at(46) + slab(104, 24, 0, 18, 10).at(-38)
    bristle = lathe((1.6, 14), (1.2, 30), sides=4)
    places = [(0, 0), *(arc(30, 19, 0, 330, 12)), *arc(16, 9, 0, 300, 6)]
    pad = slab(72, 48, 12, 17, 22).at(46) + bristle.copies([(46 + x, y, 0) for x, y in places])
    return Shape(body, {BLACK: pad}, [box(82, 56, 0, 28, 46), box(96, 24, 0, 18, -42)])


_SHELF = "living_room dining_room bedroom hall"
_PLAY = "living_room bedroom"
_DARK = "black gray white"

DESIGNS = {
    "book": Design(book, 380, "red green blue purple brown", f"{_PLAY} office", is_glossy=False),
    "remote": Design(remote, 120, "black gray", _PLAY),
    "candle": Design(candle, 200, "white red purple pink", f"{_SHELF} bathroom", is_glossy=False),
    "vase": Design(vase, 280, "blue white red purple", _SHELF),
    "potted_plant": Design(potted_plant, 200, "brown white blue orange", f"{_SHELF} office"),
    "toy_block": Design(toy_block, 70, BRIGHT, f"{_PLAY} hall", is_glossy=False),
    "toy_car": Design(toy_car, 90, BRIGHT, f"{_PLAY} hall"),
    "rubber_duck": Design(rubber_duck, 40, "yellow pink", "bathroom bedroom"),
    "shoe": Design(shoe, 130, "red blue pink green brown", "hall bedroom", is_glossy=False),
    "computer_mouse": Design(computer_mouse, 90, f"{_DARK} blue red", "office bedroom"),
    "stapler": Design(stapler, 180, "black red blue green", "office"),
    "alarm_clock": Design(alarm_clock, 170, "red blue green yellow", "bedroom office"),
    "flashlight": Design(flashlight, 160, "red yellow blue orange", "hall bedroom office"),
    "soap_dispenser": Design(soap_dispenser, 280, "pink green blue yellow", "bathroom kitchen"),
    "spray_bottle": Design(spray_bottle, 380, "blue green yellow pink", "bathroom kitchen"),
    "pill_bottle": Design(pill_bottle, 50, "orange brown blue", "bathroom bedroom"),
    "toothpaste": Design(toothpaste, 90, "red blue green", "bathroom"),
    "hairbrush": Design(hairbrush, 80, "pink purple brown blue", "bathroom bedroom"),
}

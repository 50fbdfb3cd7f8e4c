"""Crockery, groceries and fruit. Round things collide as upright cylinders, so they stay put."""

import math

import mujoco
import numpy as np

from robot_sim.houses.things.design import (
    BRIGHT,
    BROWN,
    CREAM,
    LEAF,
    STEEL,
    WHITE,
    Design,
    Shape,
    Solid,
    box,
    cylinder,
)
from robot_sim.houses.things.surfaces import Surface, arc, ball, disc, lathe, slab, stack, sweep


def mug() -> Shape:
    body = lathe((29, 0), (33, 4), (34, 12), (34, 82), (32.5, 84), (31, 82), (30, 10), (27, 7))
    handle = sweep(arc(25, 25, -95, 95), 4.5).at(33, 0, 44)
    solids = [cylinder(34, 0, 84), box(28, 9, 16, 72, x=48)]
    return Shape(body + handle, {(0.24, 0.13, 0.07): disc(30.6, 56, 62)}, solids)


def cup() -> Shape:
    outer = lathe((22, 0), (24, 2), (32, 92), (31, 93), (22.5, 5))
    inner = lathe((21, 4), (22.6, 6), (31.4, 91), (34, 92), (34, 95), (31, 96), (30, 93), (21, 8))
    return Shape(outer, {WHITE: inner}, [cylinder(25, 0, 40), cylinder(31, 40, 96)])


def bowl() -> Shape:
    outside = (30, 0), (32, 1), (33, 5), (48, 16), (59, 34), (64, 55), (62.5, 57)
    inside = (60.5, 55), (55.5, 35), (45, 19), (28, 9)
    # It is too wide for the parallel gripper, which needs a rim to pinch.
    walls = []
    for turn in np.arange(8) * math.pi / 4:
        quat = np.empty(4)
        mujoco.mju_euler2Quat(quat, np.array([turn, 0.42, 0]), "zyx")
        w, x, y, z = quat
        place = 52 * math.cos(turn), 52 * math.sin(turn), 33
        walls.append(Solid(mujoco.mjtGeom.mjGEOM_BOX, (2.5, 20, 24), place, (w, x, y, z)))
    return Shape(lathe(*outside, *inside, sides=24), {}, [cylinder(42, 0, 10), *walls])


def wine_glass() -> Shape:
    foot = (31, 0), (32, 2), (8, 6), (4, 14), (4, 58), (14, 66)
    cup = (28, 78), (33, 98), (31, 122), (27, 142), (25.5, 142), (29.5, 120), (31, 98), (20, 76)
    solids = [cylinder(32, 0, 5), cylinder(5, 5, 72), cylinder(31, 72, 142)]
    return Shape(lathe(*foot, *cup), {(0.42, 0.05, 0.14): disc(30.4, 104, 112)}, solids)


def bottle() -> Shape:
    body = lathe((27, 0), (31, 5), (31, 112), (28, 128), (16, 150), (12, 164), (12, 190))
    details = {WHITE: disc(31.6, 42, 92) + disc(14, 184, 200)}
    return Shape(body, details, [cylinder(31, 0, 135), cylinder(14, 135, 200)])


def can() -> Shape:
    body = lathe((29, 4), (33, 10), (33, 104), (29, 112))
    ends = lathe((25, 0), (29.5, 5), (28, 111), (29.5, 112), (29.5, 116), (27, 116), (26, 113))
    tab = slab(20, 11, 113, 116, 4).at(5)
    stripe = disc(33.4, -9, 9)
    stripe.points[:, 2] += 58 + 0.45 * stripe.points[:, 0]
    return Shape(body, {STEEL: ends + tab, WHITE: stripe}, [cylinder(33, 0, 116)])


def jar() -> Shape:
    body = lathe((28, 0), (33, 5), (33, 64), (28, 73), (28, 78))
    details = {(0.82, 0.68, 0.3): disc(31, 76, 90), CREAM: disc(33.5, 20, 52)}
    return Shape(body, details, [cylinder(33, 0, 90)])


def milk_carton() -> Shape:
    body = stack((62, 62, 0), (64, 64, 1), (64, 64, 128), (64, 62, 130), (64, 4, 154), (64, 3, 166))
    drop = lathe((3, -16), (12, -11), (15, 0), (9, 13), (1, 28), sides=10)
    drops = drop.scaled(y=0.08).copies([(0, 32, 68), (0, -32, 68)])
    cap = disc(10, 0, 10).turned("x", 39).at(0, -17, 141)
    white = slab(64.8, 64.8, 3, 30) + slab(64.8, 64.8, 112, 126) + drops + cap
    return Shape(body, {WHITE: white}, [box(64, 64, 0, 140), box(64, 16, 140, 166)])


def cereal_box() -> Shape:
    def on_both_faces(shape: Surface) -> Surface:
        return shape.copies([(0, 25, 0), (0, -25, 0)])

    dish = lathe((16, 28), (36, 42), (48, 72), (46, 73)).scaled(y=0.03)
    title = slab(100, 1.5, 146, 170) + slab(70, 1.5, 128, 137)
    flakes = ball(11, 1.2, 9, 6).copies([(x, 0, 96 - abs(x) / 2) for x in (-30, -10, 10, 30)])
    flakes += ball(11, 1.2, 9, 6).copies([(x, 0, 77) for x in (-20, 0, 20)])
    details = {WHITE: on_both_faces(dish + title), (0.93, 0.7, 0.3): on_both_faces(flakes)}
    return Shape(slab(130, 50, 0, 190), details, [box(130, 50, 0, 190)])


def salt_shaker() -> Shape:
    body = lathe((20, 0), (23, 3), (22, 20), (16, 60), (16, 64))
    top = lathe((17, 61), (18, 63), (18, 72), (14, 79), (7, 82))
    holes = ball(1.8, 1.8, 1, 4).copies(
        [(0, 0, 82), *((x, y, 81) for x, y in arc(9, 9, 0, 300, 6))]
    )
    return Shape(body, {STEEL: top, (0.1, 0.1, 0.1): holes}, [cylinder(21, 0, 82)])


def sponge() -> Shape:
    return Shape(
        slab(96, 62, 0, 27, 8), {(0.1, 0.34, 0.2): slab(96, 62, 26, 36, 8)}, [box(96, 62, 0, 36)]
    )


def _stalk(z: float) -> Surface:
    return sweep([(0, z), (1, z + 9), (4, z + 17)], (1.4, 1.4, 2), 5)


def apple() -> Shape:
    lower = (5, 3), (13, 0), (22, 5), (30, 18), (34, 34)
    body = lathe(*lower, (32, 48), (25, 59), (15, 62), (7, 59), (2, 54))
    leaf = ball(12, 6, 1.2, 8).turned("y", 25).at(-11, 0, 67)
    return Shape(body, {BROWN: _stalk(54), LEAF: leaf}, [cylinder(33, 0, 62)])


def orange() -> Shape:
    calyx = disc(4, 63, 66, 5) + ball(11, 5, 1, 8).turned("y", -8).at(12, 0, 66)
    return Shape(ball(34, 34, 32, 16).at(z=32), {LEAF: calyx}, [cylinder(33, 0, 64)])


def pear() -> Shape:
    lower = (6, 1), (15, 0), (26, 8), (32, 24), (30, 40)
    body = lathe(*lower, (21, 56), (16, 70), (13, 81), (7, 88), (2, 88))
    return Shape(body, {BROWN: _stalk(86)}, [cylinder(31, 0, 50), cylinder(17, 50, 88)])


def lemon() -> Shape:
    half = (2, 42), (6, 38), (10, 33), (20, 24), (26, 10)
    body = lathe(*((r, -z) for r, z in half), *reversed(half), sides=14)
    return Shape(body.turned("y", 90).at(z=26), {}, [box(64, 50, 0, 50)])


def banana() -> Shape:
    def lying(shape: Surface) -> Surface:
        return shape.turned("x", -90).at(0, -100, 17)

    path = arc(105, 105, 42, 146, 11)
    body = sweep(path, (4, 12, 16, 17, 17, 17, 17, 16, 12, 5.5, 5), 7)
    tips = ball(5, 5, 5, 6).copies([(x, 0, z) for x, z in path[[0, -1]]])
    solids = [
        box(56, 32, 0, 33, y=4),
        box(52, 28, 0, 31, 50, -9, -30),
        box(52, 28, 0, 31, -50, -9, 30),
    ]
    return Shape(lying(body), {(0.25, 0.17, 0.08): lying(tips)}, solids)


def carrot() -> Shape:
    root = sweep(
        [(-75, 4), (-66, 6), (-20, 12), (30, 16), (52, 16), (58, 16)], (1, 5, 12, 16, 14, 7), 10
    )
    stem = sweep([(0, 0), (18, 2), (32, 5), (42, 9)], (2.5, 2.5, 5, 1), 5)
    first, *others = (stem.turned("z", angle).at(55, 0, 16) for angle in (-22, 0, 22))
    return Shape(
        root, {LEAF: sum(others, first)}, [box(76, 29, 0, 30, 20), box(56, 16, 0, 17, -46)]
    )


_TABLE = "kitchen dining_room"
_ANYWHERE = f"{_TABLE} living_room office"

DESIGNS = {
    "mug": Design(mug, 260, f"{BRIGHT} white black", f"{_ANYWHERE} bedroom"),
    "cup": Design(cup, 40, f"{BRIGHT} pink", f"{_ANYWHERE} bathroom"),
    "bowl": Design(bowl, 240, f"{BRIGHT} white", _TABLE),
    "wine_glass": Design(wine_glass, 150, "white green blue", _TABLE),
    "bottle": Design(bottle, 420, "green blue brown red", f"{_ANYWHERE} bedroom hall"),
    "can": Design(can, 350, BRIGHT, _ANYWHERE),
    "jar": Design(jar, 320, "red orange purple brown", _TABLE),
    "milk_carton": Design(milk_carton, 500, "blue red green", _TABLE, is_glossy=False),
    "cereal_box": Design(cereal_box, 280, "red blue green purple", _TABLE, is_glossy=False),
    "salt_shaker": Design(salt_shaker, 90, "white black blue red", _TABLE),
    "sponge": Design(sponge, 20, "yellow pink blue orange", "kitchen bathroom", is_glossy=False),
    "apple": Design(apple, 150, "red green", _ANYWHERE),
    "orange": Design(orange, 150, "orange", f"{_TABLE} living_room"),
    "pear": Design(pear, 160, "green yellow", _TABLE),
    "lemon": Design(lemon, 100, "yellow", _TABLE),
    "banana": Design(banana, 120, "yellow", _ANYWHERE, is_glossy=False),
    "carrot": Design(carrot, 70, "orange", "kitchen", is_glossy=False),
}

"""Stand-ins with the structure of other programs' exported houses."""

import itertools
import math

import numpy as np

ROOM = 4.0


def _prism(name, corners, low, high):
    vertices = [(x, y, z) for x, y in corners for z in (low, high)]
    return f'<mesh name="{name}" vertex="{" ".join(map(str, np.ravel(vertices)))}"/>'


def procedural_house(rooms=(2, 1), things=2, corner=(6.0, 3.0), turn=0.0, floor=0.0, sleep=False):
    """Like MolmoSpaces: an endless floor, walls that are meshes in the world's frame, floors and
    ceilings that do not collide, and other collision masks. Return it and the rooms' middles."""
    axes = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
    assets, bodies, middles = [_prism("part", [(0, 0), (0.03, 0), (0, 0.03)], 0, 0.08)], [], []

    def add(kind, x0, y0, x1, y1, low, high):
        name = f"{kind}_{len(assets)}"
        corners = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)]) @ axes + corner
        assets.append(_prism(name, corners, floor + low, floor + high))
        bodies.append(f'<body name="{name}"><geom class="{kind}" mesh="{name}"/></body>')

    for axis, flip in ((0, 1), (1, -1)):
        for line, cell in np.ndindex(rooms[axis] + 1, rooms[1 - axis]):
            at, start = ROOM * line, ROOM * cell
            spans = [(0, 1.5, 0), (1.5, 2.4, 2.1), (2.4, ROOM, 0)]
            for first, last, low in spans if 0 < line < rooms[axis] else [(0, ROOM, 0)]:
                ends = (at - 0.03, start + first)[::flip], (at + 0.03, start + last)[::flip]
                add("solid", *ends[0], *ends[1], low, 2.6)
    for x, y in itertools.product(*(ROOM * np.arange(count) for count in rooms)):
        add("visual", x, y, x + ROOM, y + ROOM, -0.01, 0.001)
        add("visual", x, y, x + ROOM, y + ROOM, 2.6, 2.62)
        add("solid", x + 2.6, y + 2.8, x + 3.9, y + 3.9, 0, 0.8)
        middles.append(np.array([x + 1.8, y + 1.8]) @ axes + corner)
        parts = "".join(
            f'<geom class="loose" mesh="part" euler="0 0 {k * math.pi / 2}"/>' for k in range(4)
        )
        for k in range(things):
            u, v = np.array([x + 2.7 + 0.2 * (k % 6), y + 2.9 + 0.2 * (k // 6)]) @ axes + corner
            bodies.append(f'<body pos="{u} {v} {floor + 0.8}"><freejoint/>{parts}</body>')
    xml = f"""
    <mujoco>
      <compiler angle="radian" balanceinertia="true"/>
      <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"
              jacobian="sparse" noslip_iterations="4">
        <flag energy="enable" multiccd="enable" sleep="{"enable" if sleep else "disable"}"/>
      </option>
      <default><default class="/">
        <geom type="mesh"/>
        <default class="visual"><geom contype="0" conaffinity="0"/></default>
        <default class="solid"><geom contype="8" conaffinity="15" group="4"/></default>
        <default class="loose"><geom conaffinity="15" group="4" density="500"/></default>
      </default></default>
      <asset>{"".join(assets)}</asset>
      <worldbody>
        <geom name="floor" class="solid" type="plane" size="0 0 .1" pos="0 0 {floor}"/>
        {"".join(bodies)}
      </worldbody>
    </mujoco>"""
    return xml, np.array(middles)


KITCHEN = """
<mujoco>
  <compiler angle="radian" inertiagrouprange="0 0"/>
  <option impratio="20" cone="elliptic" density="1.2" viscosity="0.00002"/>
  <size nconmax="5000" njmax="5000"/>
  <worldbody>
    <body name="floor_room" pos="2.5 -2 -.02"><geom type="box" size="2.54 2.04 .02"/></body>
    <body name="floor_backing" pos="2.5 -2 -.14"><geom type="box" size="2.54 2.04 .1"/></body>
    <body name="wall_room" pos="2.5 .02 1.5"><geom type="box" size="2.54 .02 1.5"/></body>
    <body name="wall_left" pos="-.02 -2 1.5"><geom type="box" size=".02 2.04 1.5"/></body>
    <body name="wall_right" pos="5.02 -2 1.5"><geom type="box" size=".02 2.04 1.5"/></body>
    <body name="counter" pos="2.5 -.33 .46"><geom type="box" size="2.5 .33 .46"/></body>
    <body name="island" pos="2.5 -2.2 .46"><geom type="box" size="1.2 .45 .46"/></body>
  </worldbody>
</mujoco>"""
"""Like RoboCasa: a floor that ends, three walls, and the origin in a corner behind the counter."""

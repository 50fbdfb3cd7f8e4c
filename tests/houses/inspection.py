"""What every house must be, asked of MuJoCo. Each check yields the faults that it finds.

The tests run them on a few houses, and scripts/check_houses.py on many.
"""

import itertools
import math

import mujoco
import numpy as np
from scipy import ndimage

from robot_sim.planning import OccupancyMap

CHECKS = ("overlaps", "rest", "ways", "joints", "handles", "surfaces")
HALF_PASSAGE = 0.42  # Stretch 3, stowed, sweeps 0.34 m; Stretch 4 0.25 m


class Inspection:
    def __init__(self, house, spec=None):
        self.house, self.model = house, (spec or house.spec()).compile()
        self.model.opt.enableflags = 0  # asleep, a thing would stay put even in mid-air
        self.solid = (self.model.geom_contype | self.model.geom_conaffinity) > 0
        self.model.geom_group[:] = self.solid
        self.compartments = [c for each in house.furniture.values() for c in each.compartments]

    def start(self):
        mujoco.mj_forward(self.model, data := mujoco.MjData(self.model))
        return data

    def body_of(self, geom):
        return self.model.body(self.model.geom_bodyid[geom]).name

    def ray(self, data, start, direction):
        """Return the distance to the first thing that collides, and its body."""
        geom, groups = np.zeros(1, np.int32), np.array([0, 1, 0, 0, 0, 0], np.uint8)
        start, direction = np.array(start, float), np.array(direction, float)
        distance = mujoco.mj_ray(self.model, data, start, direction, groups, True, -1, geom)
        return (distance, self.body_of(geom[0])) if distance >= 0 else (math.inf, None)

    def overlaps(self):
        model, data = self.model, self.start()
        geoms = np.flatnonzero(self.solid & (model.geom_bodyid > 0))
        turns = data.geom_xmat[geoms].reshape(-1, 3, 3)
        centers = data.geom_xpos[geoms] + np.einsum("nij,nj->ni", turns, model.geom_aabb[geoms, :3])
        halves = np.einsum("nij,nj->ni", np.abs(turns), model.geom_aabb[geoms, 3:])
        near = (np.abs(centers[:, None] - centers) < halves[:, None] + halves - 1e-4).all(axis=2)
        for a, b in geoms[np.argwhere(np.triu(near))]:
            if model.geom_bodyid[a] != model.geom_bodyid[b]:
                depth = -mujoco.mj_geomDistance(model, data, a, b, 0.01, None)
                if depth > 1e-4:
                    yield f"{self.body_of(a)} is {depth:.4f} m inside {self.body_of(b)}"

    def rest(self):
        model, data = self.model, self.start()
        before = data.geom_xpos.copy()
        mujoco.mj_step(model, data, 150)
        moves = np.linalg.norm(data.geom_xpos - before, axis=1)
        for name in {self.body_of(geom) for geom in np.flatnonzero(moves > 0.001)}:
            yield f"{name} moves"
        pairs = {frozenset(map(self.body_of, pair)) for pair in data.contact.geom}
        drawers = {each.name for each in self.compartments if each.kind == "drawer"}
        expected = {
            frozenset((name, each.compartment if each.compartment in drawers else each.support))
            for name, each in self.house.objects.items()
        }
        for pair in pairs ^ expected:
            yield f"{sorted(pair)} {'touch' if pair in pairs else 'do not touch'}"

    def ways(self):
        grid = OccupancyMap.from_model(self.model, resolution=0.025)
        # The map makes an obstacle up to a cell larger, and distances are between cells' middles.
        clearance = ndimage.distance_transform_edt(~grid.occupied) * grid.resolution
        labels, _ = ndimage.label(clearance >= HALF_PASSAGE)

        def cell(point):
            column, row = (np.subtract(point[:2], grid.origin) // grid.resolution).astype(int)
            return row, column

        reached = (labels == labels[cell((0, 0))]) & (labels > 0)
        away = ndimage.distance_transform_edt(~reached) * grid.resolution
        for name, room in self.house.rooms.items():
            if not reached[cell(room.center)] or clearance[cell(room.center)] < 0.66:
                yield f"there is no way to the {name}, or no room to turn there"
            ways_in = sum(name in each.rooms for each in self.house.doorways)
            if room.category == "bathroom" and ways_in > 1:
                yield f"the way to another room leads through the {name}"
        data = self.start()
        for each in self.compartments:
            site = data.site(each.handle)
            if away[cell(site.xpos + 0.8 * site.xmat[::3])] > 0.25:
                yield f"there is no floor before {each.name}"
        for name, piece in self.house.furniture.items():
            if any(away[cell(each.center)] > 0.9 for each in piece.surfaces):
                yield f"the top of {name} is out of reach"

    def joints(self):
        model, data, loose = self.model, self.start(), self.house.objects
        for each in (*self.compartments, *self.house.doors.values()):
            joint, hits = data.joint(each.joint).qpos, set()
            start = joint[0]
            for joint[0] in np.linspace(0, each.travel, 9):
                mujoco.mj_kinematics(model, data)
                mujoco.mj_collision(model, data)
                pairs = data.contact.geom[data.contact.dist < 0]
                ours = (model.geom_bodyid[pairs] == model.body(each.body).id).any(axis=1)
                hits |= set(map(self.body_of, pairs[ours].ravel()))
            joint[0] = start
            # What is in a drawer goes with it.
            held = [name for name in loose if loose[name].compartment == each.body]
            hits -= {each.body, *(held if each.body.startswith("drawer") else ())}
            if hits:
                yield f"{each.body} hits {sorted(hits)}"

    def handles(self):
        data = self.start()
        sites = [(each.handle, each.body) for each in self.compartments]
        sites += [(site, door.body) for door in self.house.doors.values() for site in door.handles]
        for name, body in sites:
            middle, out = data.site(name).xpos, data.site(name).xmat[::3]
            radius, _ = self.ray(data, middle, -out)
            gap, front = self.ray(data, middle - 1.01 * radius * out, -out)
            if not (0.005 < radius < 0.015 and gap >= 0.035 and front == body):
                yield f"{name} has a radius of {radius:.3f} m, and is {gap:.3f} m from {front}"
            if not 0.3 <= middle[2] <= 1.0:
                yield f"{name} is {middle[2]:.2f} m high"

    def surfaces(self):
        data = self.start()
        for name in self.house.objects:
            data.joint(name).qpos[2] = 10
        mujoco.mj_kinematics(self.model, data)
        for name, piece in self.house.furniture.items():
            for surface in piece.surfaces:
                yield from self._surface(data, surface, name)
            for each in piece.compartments:
                bearer = each.body if each.kind == "drawer" else name
                yield from self._surface(data, each.inside, bearer)

    def _surface(self, data, surface, bearer):
        cos, sin = math.cos(surface.heading), math.sin(surface.heading)
        for shares in itertools.product((-0.499, 0, 0.499), repeat=2):
            x, y = np.multiply(shares, surface.size)
            point = np.add(surface.center, (cos * x - sin * y, sin * x + cos * y, 0.001))
            (below, body), (above, lid) = (self.ray(data, point, (0, 0, z)) for z in (-1, 1))
            if body != bearer or abs(below - 0.001) > 1e-5:
                yield f"a surface of {bearer} is {below:.3f} m above {body}"
            elif above < surface.headroom - 0.002:
                yield f"a surface of {bearer} is {above:.3f} m under {lid}"

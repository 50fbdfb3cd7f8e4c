"""The third-person camera that is supplied where a scene has none called "overview".

It looks from one fixed direction, at spheres that hold the robots in any posture. So it stands
still beside an arm, and glides along with a robot that drives.
"""

import contextlib
import math
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.bodies import subtree
from robot_sim.core.parts import attached_names, names_of
from robot_sim.render.lens import DEFAULT_SIZE, CameraIntrinsics, check_image_size
from robot_sim.render.views import Viewpoint

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

OVERVIEW = "overview"

_AZIMUTH, _ELEVATION = 130.0, -28.0  # degrees: from ahead and to the right of one who faces +x
_HALF_ANGLE = math.radians(22.5)  # of the image's shorter side
_POSTURES = 48
_LONG_TRAVEL = 4.0  # a slider is followed if its range is this many times the size of its load
_OUT_OF_SIGHT = 1e6
_SHOWN_GROUPS = np.array([1, 1, 1, 0, 0, 0], np.uint8)
_Joint, _Geom = mujoco.mjtJoint, mujoco.mjtGeom


def overview_lens(size: tuple[int, int] | None) -> CameraIntrinsics:
    """Return its lens for images of a (width, height)."""
    width, height = size or DEFAULT_SIZE
    check_image_size(width, height)
    focal = min(width, height) / 2 / math.tan(_HALF_ANGLE)
    return CameraIntrinsics(
        width=width, height=height, fx=focal, fy=focal, cx=(width - 1) / 2, cy=(height - 1) / 2
    )


class Overview:
    """What it shows depends on the model and the state alone. Make another after model edits."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self._model, data = model, mujoco.MjData(model)
        subjects = _subjects(model)
        mujoco.mj_kinematics(model, data)
        travels = _travelling_joints(model, data, subjects)
        anchor_of = model.body_rootid.copy()
        for body in np.unique(model.jnt_bodyid[travels]):
            anchor_of[subtree(model, body)] = body
        # A sphere for each anchor, in its frame, or in the world's if it only swings in place.
        self._anchors = np.unique(anchor_of[subjects])
        is_fixed = model.body_treeid[self._anchors] < 0
        self._frames = self._anchors * (
            is_fixed | np.isin(self._anchors, model.jnt_bodyid[travels])
        )
        postures = [
            _balls(model, data, subjects) for _ in _postures(model, data, subjects, travels)
        ]
        balls, owners = np.array([each for each, _ in postures]), anchor_of[postures[0][1]]
        spheres = [
            _sphere_around(balls[:, owners == anchor], data, frame)
            for anchor, frame in zip(self._anchors, self._frames, strict=True)
        ]
        self._centres, self._radii = np.hsplit(np.reshape(spheres, (-1, 4)), [3])
        self._radii = self._radii[:, 0]
        self._may_hide = _walls(model, subjects, self._radii.max(initial=0))

    def viewpoint(self, data: mujoco.MjData) -> Viewpoint:
        """Return where the camera is, for `data` whose kinematics have run."""
        centre, radius = self._model.stat.center, 0.0
        if len(self._anchors):
            centres, radii = self._centres_in(data), self._radii[:, None]
            centre = ((centres - radii).min(axis=0) + (centres + radii).max(axis=0)) / 2
            radius = (np.linalg.norm(centres - centre, axis=1) + self._radii).max()
        distance = float(radius or 0.7 * self._model.stat.extent) / math.sin(_HALF_ANGLE)
        x, y, z = centre.tolist()
        return Viewpoint((x, y, z), distance, _AZIMUTH, _ELEVATION)

    @contextlib.contextmanager
    def cut_away(self, data: mujoco.MjData) -> Iterator[Viewpoint]:
        """Take the walls and ceilings that hide a robot out of `data`, for a while."""
        viewpoint, places = self.viewpoint(data), data.geom_xpos.copy()
        try:
            hidden = self._in_the_way(data, viewpoint)
            data.geom_xpos[:] = places
            _take_away(data, hidden)
            yield viewpoint
        finally:
            data.geom_xpos[:] = places

    def _centres_in(self, data: mujoco.MjData) -> Floats:
        rotations = data.xmat[self._frames].reshape(-1, 3, 3)
        return np.asarray(
            data.xpos[self._frames] + np.einsum("nij,nj->ni", rotations, self._centres)
        )

    def _in_the_way(self, data: mujoco.MjData, viewpoint: Viewpoint) -> Mask:
        """Return the geoms that cross a line of sight. It leaves the geoms out of place."""
        model, eye = self._model, viewpoint.eye()
        hidden = np.zeros(model.ngeom, bool)
        if not self._may_hide.any():
            return hidden
        centres, radii = self._centres_in(data), self._radii[:, None]
        right = np.cross(eye.down, eye.ahead)
        nearer, up = np.cross(right, (0, 0, 1)), np.array([0, 0, 1])
        # The points at the sides are also nearer, or they might lie beyond a wall behind the robot.
        offsets = [0 * up, up / 2, (nearer + right) / 4, (nearer - right) / 4]
        low = (centres + data.xpos[self._anchors]) / 2
        points = np.array([low, *(centres + radii * each for each in offsets)])
        lengths = np.linalg.norm(rays := (points - eye.position).reshape(-1, 3), axis=1)
        rays, levels = rays / lengths[:, None], np.tile(centres[:, 2], len(points))
        tops, distances, geoms = _tops(model, data), np.empty(len(rays)), np.empty(len(rays), "i4")
        gone = ~self._may_hide
        _take_away(data, gone)
        while True:
            mujoco.mj_multiRay(
                model, data, eye.position, rays.ravel(), _SHOWN_GROUPS, True, -1, geoms, distances,
                None, len(rays), mujoco.mjMAXVAL,
            )  # fmt: skip
            blocked = (distances >= 0) & (distances < lengths) & ~gone[geoms]
            if not blocked.any():
                return hidden
            # What is lower than the robot's middle, such as a table, stays.
            hidden[geoms[blocked & (tops[geoms] > levels)]] = gone[geoms[blocked]] = True
            _take_away(data, np.unique(geoms[blocked]))


def _subjects(model: mujoco.MjModel) -> Mask:
    """Return the moving bodies of the robots, or without any, all that move."""
    motors = np.bincount(model.body_rootid[_driven_bodies(model)], minlength=model.nbody)
    attached = attached_names(model)
    is_attached = [name.partition("/")[0] in attached for name in names_of(model, "body")]
    moves = model.body_treeid >= 0
    # Beside robots, a thing with one motor is a door or a fan.
    choices = (motors[model.body_rootid] > 1) | is_attached, motors[model.body_rootid] > 0
    return np.asarray(next((each & moves for each in choices if any(each & moves)), moves))


def _driven_bodies(model: mujoco.MjModel) -> list[int]:
    """Return a body that each actuator acts on."""
    by, wraps, bodies = mujoco.mjtTrn, mujoco.mjtWrap, []
    for kind, target in zip(map(by, model.actuator_trntype), model.actuator_trnid, strict=True):
        if kind in (by.mjTRN_JOINT, by.mjTRN_JOINTINPARENT):
            bodies.append(model.jnt_bodyid[target[0]])
        elif kind in (by.mjTRN_SITE, by.mjTRN_SLIDERCRANK):
            bodies.append(model.site_bodyid[target[0]])
        elif kind == by.mjTRN_TENDON:
            last = model.tendon_adr[target[0]] + model.tendon_num[target[0]] - 1
            is_fixed = model.wrap_type[last] == wraps.mjWRAP_JOINT
            bodies.append(
                (model.jnt_bodyid if is_fixed else model.site_bodyid)[model.wrap_objid[last]]
            )
    return bodies


def _travelling_joints(model: mujoco.MjModel, data: mujoco.MjData, subjects: Mask) -> Mask:
    """Return the joints that the camera follows: free ones, and sliders that go far."""
    ours = subjects[model.jnt_bodyid]
    travels = ours & (model.jnt_type == int(_Joint.mjJNT_FREE))
    for joint in np.flatnonzero(ours & (model.jnt_type == int(_Joint.mjJNT_SLIDE))):
        travels[joint] = not model.jnt_limited[joint]
        if model.jnt_limited[joint]:
            balls, _ = _balls(
                model, data, subtree(model, model.body_rootid[model.jnt_bodyid[joint]])
            )
            size = np.ptp(balls[:, :3], axis=0).max() + 2 * balls[:, 3].max()
            travels[joint] = np.ptp(model.jnt_range[joint]) > _LONG_TRAVEL * size
    return np.asarray(travels)


def _postures(
    model: mujoco.MjModel, data: mujoco.MjData, subjects: Mask, travels: Mask
) -> Iterator[None]:
    """Put `data` in the same spread of postures each time, with what the camera follows at rest."""
    is_free = subjects[model.jnt_bodyid]
    for body in model.jnt_bodyid[travels]:
        while body:
            is_free[model.jnt_bodyid == body], body = False, model.body_parentid[body]
    rng = np.random.default_rng(0)
    scalars = np.flatnonzero(is_free & (model.jnt_type >= int(_Joint.mjJNT_SLIDE)))
    ranges = np.where(
        model.jnt_limited[scalars, None], model.jnt_range[scalars], (-math.pi, math.pi)
    )
    quats = model.jnt_qposadr[is_free & (model.jnt_type == int(_Joint.mjJNT_BALL))]
    yield
    for _ in range(_POSTURES if is_free.any() else 0):
        # More are near the ends of a range than its middle, since those reach farthest.
        shares = rng.beta(0.5, 0.5, len(scalars))
        data.qpos[model.jnt_qposadr[scalars]] = ranges[:, 0] + shares * np.ptp(ranges, axis=1)
        data.qpos[quats[:, None] + np.arange(4)] = rng.normal(size=(len(quats), 4))
        mujoco.mj_kinematics(model, data)
        yield


def _balls(
    model: mujoco.MjModel, data: mujoco.MjData, bodies: Mask
) -> tuple[Floats, NDArray[np.intp]]:
    """Return the (n, 4) centres and radii of these bodies' origins and geoms, and their bodies."""
    geoms, ids = np.flatnonzero(bodies[model.geom_bodyid]), np.flatnonzero(bodies)
    centres = np.vstack([data.xpos[ids], data.geom_xpos[geoms]])
    radii = np.append(np.zeros(len(ids)), model.geom_rbound[geoms])
    return np.column_stack([centres, radii]), np.append(ids, model.geom_bodyid[geoms])


def _sphere_around(balls: Floats, data: mujoco.MjData, body: int) -> Floats:
    """Return the centre, in a body's frame, and the radius of a sphere that holds the balls."""
    balls, rotation = balls.reshape(-1, 4), data.xmat[body].reshape(3, 3)
    centres, radii = balls[:, :3], balls[:, 3:]
    centre = ((centres - radii).min(axis=0) + (centres + radii).max(axis=0)) / 2
    if data.model.body_treeid[body] >= 0:
        centre[:2] = data.xpos[body, :2]  # so that turning on the spot does not sway the camera
    radius = (np.linalg.norm(centres - centre, axis=1) + radii[:, 0]).max()
    return np.append((centre - data.xpos[body]) @ rotation, radius)


def _walls(model: mujoco.MjModel, subjects: Mask, radius: float) -> Mask:
    """Return the geoms that may be cut away: large, and neither loose, terrain nor a robot's."""
    roots, sizes = model.body_rootid[model.geom_bodyid], model.geom_rbound
    is_loose = np.isin(roots, model.jnt_bodyid[model.jnt_type == int(_Joint.mjJNT_FREE)])
    is_base = np.isin(roots, model.body_rootid[subjects]) & (sizes < radius)
    is_large = (sizes > radius / 3) | (model.geom_type == int(_Geom.mjGEOM_PLANE))
    stays = is_loose | is_base | subjects[model.geom_bodyid]
    stays |= model.geom_type == int(_Geom.mjGEOM_HFIELD)
    return np.asarray(is_large & ~stays & subjects.any())


def _tops(model: mujoco.MjModel, data: mujoco.MjData) -> Floats:
    """Return the height of the highest corner of each geom's box."""
    upward, (centres, halves) = data.geom_xmat[:, 6:], np.hsplit(model.geom_aabb, 2)
    is_plane = model.geom_type[:, None] == int(_Geom.mjGEOM_PLANE)
    above = np.where(
        is_plane, np.abs(upward) * (1e3, 1e3, 0), upward * centres + np.abs(upward) * halves
    )
    return np.asarray(data.geom_xpos[:, 2] + above.sum(axis=1))


def _take_away(data: mujoco.MjData, geoms: Mask | NDArray[np.int32]) -> None:
    """Move geoms far along their own z axes, which leaves the camera behind a plane."""
    data.geom_xpos[geoms] += _OUT_OF_SIGHT * data.geom_xmat[geoms, 2::3]

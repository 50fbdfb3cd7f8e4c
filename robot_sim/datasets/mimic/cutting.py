"""Cutting a demonstration at its grasps and contacts, into pieces that each belong to one body."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import names_of
from robot_sim.datasets.mimic.shapes import size_of, symmetries
from robot_sim.simulation.logbook import POSE_FIELDS
from robot_sim.tasks.stage import Floats, Stage

_FLICKER = 0.3  # s for which a contact may lapse and still be the same
_SETTLING = 1.0  # s after a release, within which a body meets what it was put on
_MOVED, _TURNED = 0.005, 0.1  # m and rad, below which a contact did nothing
# The hand is near a body unless it is this far above it, or this far beside it, in metres.
_ABOVE, _BESIDE = 0.05, 0.1


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A segment of the hand's path through the world, and the body that it is relative to."""

    body: str
    origin: Floats
    """The body's (3,) position."""
    axes: Floats
    """Its (3, 3) rotation."""
    turns: Floats
    """The turns about the vertical under which it stays the same."""
    is_loose: bool
    """Whether it has a free joint. Otherwise it is furniture, which the base has to face."""
    points: Floats
    """The hand's (n, 3) positions."""
    rotations: Floats
    gaps: Floats
    holds: NDArray[np.bool_]
    """For each point, whether the fingers squeeze `grasped`."""
    grasped: str | None
    radius: float
    """That of `grasped`, in metres."""
    carried_at: Floats | None
    """Where `grasped` is at the last point that holds it, if this piece puts it on `body`."""
    stance: tuple[float, float, float]
    """The base's (x, y, heading) at the contact."""


class _Contact(NamedTuple):
    body: str
    start: int
    end: int
    is_grasp: bool


def cut(stage: Stage, frames: Mapping[str, NDArray[Any]], fps: float) -> list[Piece]:
    """Return the pieces of a logged episode of `stage`'s model. Travel between them is left out."""
    track = _Track(stage, frames, fps)
    contacts, pieces, done = _purposeful(track), [], 0
    for contact, following in zip(contacts, [*contacts[1:], None], strict=False):
        body, start, end, _ = contact
        limit = following.start if following else len(track)
        is_near = track.near(body, start, start)
        first = _run_around(is_near, start, done, limit)[0]
        target, before = track.put_on(contact), track.untouched(body, start)
        last = min(end, len(track) - 1)
        if target is None:
            done = _run_around(track.near(body, last, last), last, last, limit)[1]
            pieces.append(track.piece(body, before, first, done, contact))
            continue
        carried = track.size(body, start)[0]
        gone = _run_around(track.near(body, start, start, carried), start, start, end)[1]
        arrival = _run_around(track.near(target, last, last, carried), last - 1, start, end)[0]
        done = _run_around(track.near(target, last, last), last, last, limit)[1]
        # On a short way the two overlap. They then meet where the hand is highest.
        if arrival < gone:
            arrival += int(track.points[arrival:gone, 2].argmax())
            gone = arrival + 1
        pieces.append(track.piece(body, before, first, gone, contact))
        pieces.append(track.piece(target, last, arrival, done, contact))
    return pieces


def _purposeful(track: "_Track") -> list[_Contact]:
    """Return the grasps and pushes that served the task, without slips and bumps."""
    grasps = track.contacts(track.held, is_grasp=True)
    # A loose body that is put back and taken again was only dropped.
    kept = [
        grasp
        for grasp, after in zip(grasps, [*grasps[1:], None], strict=False)
        if not (after and after.body == grasp.body and track.is_loose(grasp.body))
    ]
    pushes = [
        push
        for push in track.contacts(track.touched, is_grasp=False)
        if not (grasps and track.is_loose(push.body))
        if not any(push.start < each.end and each.start < push.end for each in grasps)
    ]
    ordered: list[_Contact] = []
    for contact in sorted(kept + pushes, key=lambda each: each.start):
        if not ordered or contact.start >= ordered[-1].end:
            ordered.append(contact)
    return ordered


def _run_around(flags: NDArray[np.bool_], frame: int, low: int, high: int) -> tuple[int, int]:
    """Return the start and end of the true flags around a frame, with a false one on each side."""
    before, after = np.flatnonzero(~flags[low:frame]), np.flatnonzero(~flags[frame + 1 : high])
    return (
        low + int(before[-1]) if before.size else low,
        frame + 2 + int(after[0]) if after.size else max(high, frame + 1),
    )


class _Track:
    """What the hand and the bodies did in each frame."""

    def __init__(self, stage: Stage, frames: Mapping[str, NDArray[Any]], fps: float) -> None:
        self._stage, self._frames, self._fps = stage, frames, fps
        model, hand, movable = stage.model, stage.hand, stage.movable_bodies
        tops = (
            n for i, n in enumerate(names_of(model, "body")) if i and not model.body_parentid[i]
        )
        self._bodies = [n for n in dict.fromkeys([*movable, *tops]) if n and n != stage.robot]
        rows = []
        for frame in range(len(frames["qpos"])):
            self._pose(frame)
            touched = [stage.touches(stage.robot, body) for body in movable]
            held = [hit and stage.is_held(b) for hit, b in zip(touched, movable, strict=True)]
            poses = [stage.position(b) for b in movable], [stage.rotation(b) for b in movable]
            rows.append((hand.position(), hand.rotation(), hand.gap(), touched, held, *poses))
        self.points, self._rotations, self._gaps, *of_bodies = map(
            np.array, zip(*rows, strict=True)
        )
        self.touched, self.held, self._places, self._axes = (
            dict(zip(movable, each.swapaxes(0, 1), strict=True)) for each in of_bodies
        )

    def __len__(self) -> int:
        return len(self.points)

    def is_loose(self, body: str) -> bool:
        model = self._stage.model
        joint = model.body(body).jntadr[0]
        return bool(joint >= 0 and model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE)

    def contacts(self, flags: Mapping[str, NDArray[np.bool_]], *, is_grasp: bool) -> list[_Contact]:
        """Return, in order, the stretches in which a body is flagged and moves."""
        found = []
        for body, its in flags.items():
            frames = np.flatnonzero(its)
            lapses = np.flatnonzero(np.diff(frames) > _FLICKER * self._fps + 1) + 1
            for run in filter(len, np.split(frames, lapses)):
                start, end = int(run[0]), int(run[-1]) + 1
                way = self._places[body][start:end] - self._places[body][start]
                turn = self._axes[body][start:end] - self._axes[body][start]
                is_jostled = is_grasp and self.is_loose(body)  # as closing fingers do
                least = 4 if is_jostled else 1
                if np.abs(way).max() > least * _MOVED or np.abs(turn).max() > least * _TURNED:
                    found.append(_Contact(body, start, end, is_grasp))
        return sorted(found, key=lambda each: each.start)

    def untouched(self, body: str, frame: int) -> int:
        """Return the last frame before the fingers began to push a body about, up to `frame`."""
        lapse = max(round(_FLICKER * self._fps), 1)
        while (touches := np.flatnonzero(self.touched[body][max(frame - lapse, 0) : frame])).size:
            frame = max(frame - lapse, 0) + int(touches[0])
        return max(frame - 1, 0)

    def put_on(self, contact: _Contact) -> str | None:
        """Return the body to which a grasp brought its own: one that it newly meets or is at."""
        body, start, end, is_grasp = contact
        if not (is_grasp and self.is_loose(body)):
            return None
        settled = min(end + round(_SETTLING * self._fps), len(self) - 1)
        before = self._neighbours(body, self.untouched(body, start))
        return next((each for each in self._neighbours(body, settled) if each not in before), None)

    def near(self, body: str, frame: int, contact: int, margin: float = 0.0) -> NDArray[np.bool_]:
        """Return for each frame whether the hand is near the spot at which it met a body."""
        radius, top = self.size(body, frame)
        spot = self.points[contact]
        ceiling = max(self._stage.position(body)[2] + top, spot[2]) + _ABOVE + margin
        beside = np.linalg.norm(self.points[:, :2] - spot[:2], axis=1)
        is_near = (beside < min(radius, _BESIDE) + _BESIDE) & (self.points[:, 2] < ceiling)
        return np.asarray(is_near)

    def size(self, body: str, frame: int) -> tuple[float, float]:
        self._pose(frame)
        return size_of(self._stage, body)

    def piece(self, body: str, frame: int, first: int, end: int, contact: _Contact) -> Piece:
        """Return the frames from `first` to `end`, tied to a body as it is in `frame`."""
        stage, frames = self._stage, np.arange(first, end)
        radius = self.size(contact.body, frame)[0]
        is_put = body != contact.body
        return Piece(
            body=body,
            origin=stage.position(body),
            axes=stage.rotation(body),
            turns=symmetries(stage, body),
            is_loose=self.is_loose(body) or is_put,
            points=self.points[frames],
            rotations=self._rotations[frames],
            gaps=self._gaps[frames],
            holds=contact.is_grasp & (contact.start <= frames) & (frames < contact.end),
            grasped=contact.body if contact.is_grasp else None,
            radius=radius,
            carried_at=self._places[contact.body][contact.end - 1] if is_put else None,
            stance=stage.hand.stance(),
        )

    def _neighbours(self, body: str, frame: int) -> list[str]:
        """Return the bodies that one touches, and then those that it is at, the nearest first."""
        stage = self._stage
        self._pose(frame)
        here = stage.position(body)
        away = {b: math.dist(here, stage.position(b)) for b in self._bodies if b != body}
        nearest = sorted(away, key=away.__getitem__)
        touching = [each for each in nearest if stage.touches(body, each)]
        return touching + [each for each in nearest if away[each] < _BESIDE]

    def _pose(self, frame: int) -> None:
        model, data = self._stage.model, self._stage.data
        for name in POSE_FIELDS:
            getattr(data, name).flat = self._frames[name][frame]
        mujoco.mj_fwdPosition(model, data)

"""Reading and placing a world's bodies by name."""

from collections.abc import Iterable, Mapping
from typing import Any

import mujoco
import numpy as np

from robot_sim.core import bodies
from robot_sim.core.awake import AwakeCopy
from robot_sim.core.bodies import Contact, Pose
from robot_sim.core.calls import edit, query
from robot_sim.core.parts import Parts, names_of
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError
from robot_sim.robots.space import quat_of
from robot_sim.simulation.group import RobotGroup


class SceneAccess:
    """A robot's name stands for its base, and the only robot's parts need no prefix."""

    def __init__(self, world: World, groups: Mapping[str, RobotGroup]) -> None:
        self._model, self._data, self._groups = world.model, world.data, groups
        self._awake = AwakeCopy(world.model, world.data)
        self._roots = {each.name: each for each in groups[""].robots if each.root}

    def find(self, kind: str, name: object, robot: str = "") -> int:
        """Return the id of a body or site: first the given robot's, and otherwise the scene's."""
        if not robot and (found := self._get(kind, name)) is not None:
            return found
        main = self._groups[robot].main
        return Parts(self._model, main.name if main else "").id(kind, name)

    @query
    def get_body_pose(self, name: object) -> Pose:
        body = self.find("body", name)
        mujoco.mj_kinematics(self._model, self._data)  # after a step, poses are one step behind
        return self._data.xpos[body].copy(), self._data.xquat[body].copy()

    @query
    def get_site_pose(self, name: object, robot: str = "") -> Pose:
        site = self._data.site(self.find("site", name, robot))
        mujoco.mj_kinematics(self._model, self._data)
        return site.xpos.copy(), quat_of(site.xmat)

    @edit
    def set_body_pose(self, name: object, pos: object, quat: object = None) -> None:
        body = self.find("body", name)
        bodies.place_body(self._model, self._data, body, pos, quat)
        for robot in self._roots.values():
            if robot.root == body:
                robot.was_moved()

    @query
    def pull_contacts(self) -> list[Contact]:
        return bodies.contacts_of(self._model, self._awake.with_all_contacts())

    @query
    def body_poses(self, names: Iterable[str]) -> dict[str, Pose]:
        return {name: self.get_body_pose(name) for name in self._known_bodies(names)}

    @query
    def body_contacts(self, names: Iterable[str]) -> dict[str, list[str]]:
        """Return, for each body, the root bodies that it or a body below it touches."""
        labels = dict(enumerate(names_of(self._model, "body")))
        labels |= {robot.root: name for name, robot in self._roots.items()}
        pairs = bodies.touching_bodies(self._model, self._awake.with_all_contacts())
        ours, theirs = np.vstack([pairs, pairs[:, ::-1]]).T
        touched = {}
        for name, body in self._known_bodies(names).items():
            family = bodies.subtree(self._model, body)
            roots = self._model.body_rootid[theirs[family[ours] & ~family[theirs]]]
            touched[name] = sorted(labels[root] for root in set(roots.tolist()))
        return touched

    def _get(self, kind: str, name: object) -> int | None:
        main = self._groups[""].main
        found = Parts(self._model, "").get(kind, name)
        if found is None and kind == "body" and name in self._roots:
            return self._roots[str(name)].root
        return main.parts.get(kind, name) if found is None and main else found

    def _known_bodies(self, names: Any) -> dict[str, int]:
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise InvalidTypeError(f"names must be a list of body names, got {names!r}.")
        return {name: body for name in names if (body := self._get("body", name)) is not None}

"""A scene's own joints, actuators and sensors, and an orbit's devices, commanded like a robot's."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robot_sim.core.parts import names_of
from robot_sim.core.state_layout import slots_of
from robot_sim.core.world import World
from robot_sim.errors import UnsupportedError
from robot_sim.robots.articulated import Articulated
from robot_sim.robots.motors import Motor
from robot_sim.robots.robot import ActionSpace, Receipt, Robot
from robot_sim.simulation.config import SCENE
from robot_sim.simulation.mocap_targets import MocapTargets
from robot_sim.simulation.orbiting import Orbiting, OrbitSensors


class SceneRobot(Articulated):
    """The parts that belong to no other robot, by their names in the model.

    Its action ends with the poses of its mocap targets. Its state and action keep the columns of
    the scene as it was loaded. The columns of a removed body read 0, and ignore commands.
    """

    kind = SCENE

    def __init__(
        self, world: World, others: Collection[Robot], earlier: "SceneRobot | None" = None
    ) -> None:
        """Unnamed joints keep the numbers that they had in the `earlier` scene."""
        model = world.model
        self.root, self.bodies = 0, np.ones(model.nbody, bool)
        for robot in others:
            self.bodies &= ~robot.bodies
        claimed = {
            kind: {index for robot in others for index in robot.claims(kind)}
            for kind in ("actuator", "sensor")
        } | {"joint": set(np.flatnonzero(~self.bodies[model.jnt_bodyid]).tolist())}
        names = {kind: names_of(model, kind, numbered=True) for kind in claimed}
        labels = [part for field, part in slots_of(world.layout) if field == "qpos"]
        self.joint_names: dict[str, str] = dict(zip(labels, names["joint"], strict=True))
        """By what a saved state calls each joint, also those that have been removed."""
        self.joint_names |= earlier.joint_names if earlier else {}
        names["joint"] = [self.joint_names[label] for label in labels]
        self._ids: Mapping[str, Mapping[str, int]] = {
            kind: {name: index for index, name in enumerate(names[kind]) if index not in ids}
            for kind, ids in claimed.items()
        }
        super().__init__(world, SCENE, self._ids)
        self.title = model.names.split(b"\0", 1)[0].decode(errors="replace")
        self.orbiting: Orbiting | None = None
        # Unlike "joint 3", a state's name for an unnamed joint outlasts the removal of others.
        self._coordinates = [
            (part, at)
            for (field, part), span in slots_of(world.layout).items()
            for at in range(span.stop - span.start)
            if field == "qpos"
        ]
        self.state_parts = [self._coordinates[each] for each in self._format.positions]
        self._state_places = np.array(self._format.positions)
        self._action_places: NDArray[np.int_] | None = None
        self._targets, self._of_motors = (
            MocapTargets(model, self.data, self.bodies),
            self.action_space,
        )
        self.action_space = _joined(self._of_motors, self._targets.action_space)
        self.target_columns = len(self._targets.action_space.names)

    def keep_columns_of(self, earlier: "SceneRobot") -> None:
        self._state_places = _places(earlier.state_parts, self._coordinates)
        self._action_places = _places(earlier.action_space.names, self.action_space.names)
        self.state_parts, self.state_names = earlier.state_parts, earlier.state_names
        self.action_space, self.target_columns = earlier.action_space, earlier.target_columns

    def enter_orbit(self, world: World, seed: int) -> None:
        self.orbiting = orbiting = Orbiting(world, seed)
        self.sensors = [OrbitSensors(self._ids["sensor"])]
        low, high = np.reshape(orbiting.ranges, (-1, 2)).T.astype(np.float32)
        devices = ActionSpace(tuple(orbiting.devices), tuple(orbiting.units), low, high)
        self.action_space = _joined(self._of_motors, devices, self._targets.action_space)

    def memory(self) -> Any:
        return self.orbiting and self.orbiting.orbit.get_state()

    def has_part(self, name: str) -> bool:
        return super().has_part(name) or bool(self._device(name))

    def part_named(self, actuator: object) -> str:
        return self._device(actuator) or super().part_named(actuator)

    def measured(self) -> NDArray[Any]:
        return np.asarray(np.append(self.data.qpos, 0.0)[self._state_places])

    def commanded(self) -> ArrayLike:
        devices = self.orbiting.orbit.commands if self.orbiting else ()
        now = np.concatenate([super().commanded(), devices, self._targets.poses()])
        return now if self._action_places is None else np.append(now, 0.0)[self._action_places]

    def act(self, action: list[float]) -> list[Receipt]:
        places = range(len(action)) if self._action_places is None else self._action_places
        given, end, receipts = dict(zip(places, action, strict=False)), 0, []
        widths = [(name, motor.input_count) for name, motor in self.motors.items()]
        widths += [(name, 1) for name in (self.orbiting.devices if self.orbiting else [])]
        for name, width in widths:
            end += width
            if inputs := [given[at] for at in range(end - width, end) if at in given]:
                receipt = self.set_control(name, inputs[0] if width == 1 else inputs)
                receipts.append(receipt._replace(warning=None))
        for name in self._targets.ids:
            end += 7
            if pose := [given[at] for at in range(end - 7, end) if at in given]:
                self._targets.place(name, pose)
        return receipts

    def set_control(self, actuator: object, value: object) -> Receipt:
        if self.orbiting and (device := self._device(actuator)):
            return self.orbiting.command(device, value)
        return super().set_control(actuator, value)

    def halt(self, part: str) -> Receipt:
        return self.set_control(part, 0.0) if self._device(part) else super().halt(part)

    def place(self, position: object, heading: object = None) -> None:
        raise UnsupportedError("A scene's own robot has no base to place. Use set_body_pose.")

    def _device(self, name: object) -> str | None:
        is_motor = isinstance(name, str) and name in self.motors
        return self.orbiting.device(name) if self.orbiting and not is_motor else None

    def _part_names(self) -> list[str]:
        devices = self.orbiting.orbit.devices if self.orbiting else []
        return [*self.motors, *(name for _, name in devices)]

    def _motor(self, name: object) -> Motor:
        if self._device(name):
            raise UnsupportedError(f"{name} is an orbital device. Command it with set_control.")
        return super()._motor(name)


def _joined(*spaces: ActionSpace) -> ActionSpace:
    names, units, low, high = zip(*spaces, strict=True)
    return ActionSpace(sum(names, ()), sum(units, ()), np.concatenate(low), np.concatenate(high))


def _places(wanted: Sequence[object], present: Sequence[object]) -> NDArray[np.int_]:
    """Return the index of each among those `present`, or -1."""
    index = {each: at for at, each in enumerate(present)}
    return np.array([index.get(each, -1) for each in wanted], int)

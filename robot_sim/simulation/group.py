"""The robots that a client's commands go to: one robot, or all of them and the scene."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robot_sim.core import checks
from robot_sim.core.calls import command, edit, query
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.robots.controls import describe_controls
from robot_sim.robots.robot import ActionSpace, Receipt, Robot
from robot_sim.simulation.scene_robot import SceneRobot


class RobotGroup:
    """Finds the robot that a name belongs to. A command that is refused has moved nothing."""

    def __init__(self, robots: Sequence[Robot], scene: Robot | None = None) -> None:
        """With `scene`, it also takes the names of the scene's joints and actuators."""
        self.robots, self.scene = robots, scene
        self.robot_names = [robot.name for robot in robots]
        self.main = robots[0] if len(robots) == 1 else None
        """The robot whose names need no prefix."""
        self.members = [*robots, *([scene] if scene and scene not in robots else [])]
        self.state_names = self._names(lambda robot: robot.state_names)
        _, units, low, high = zip(*(robot.action_space for robot in robots), strict=True)
        names = self._names(lambda robot: robot.action_space.names)
        self.action_space = ActionSpace(names, sum(units, ()), *map(np.concatenate, (low, high)))

    def prefix(self, robot: Robot) -> str:
        return "" if robot in (self.main, self.scene) else f"{robot.name}/"

    @command
    def move_to(
        self, actuator: object, pos: object = None, speed: object = None, accel: object = None
    ) -> Any:
        return self._move("move_to", actuator, pos, (speed, accel))

    @command
    def move_by(
        self, actuator: object, pos: object = None, speed: object = None, accel: object = None
    ) -> Any:
        return self._move("move_by", actuator, pos, (speed, accel))

    @command
    def set_velocity(self, actuator: object, velocity: object, accel: object = None) -> Receipt:
        robot, name = self._owner(actuator)
        return robot.set_velocity(name, velocity, accel)._replace(robot=robot.name)

    @command
    def set_control(self, actuator: object, value: object) -> Receipt:
        robot, name = self._owner(actuator)
        return robot.set_control(name, value)._replace(robot=robot.name)

    @command
    def halt(self, part: object) -> Receipt:
        robot, name = self._owner(part)
        return robot.halt(robot.part_named(name))._replace(robot=robot.name)

    @command
    def follow_trajectory(self, times: Any, positions: object) -> list[Receipt]:
        if not isinstance(positions, Mapping) or not isinstance(times, list):
            raise InvalidTypeError(
                'A trajectory is a list of times and positions by joint, as in [1, 2], {"lift": '
                "[0.8, 0.5]}."
            )
        seconds = checks.vector(times, "times", len(times))
        if not (times and seconds[0] >= 0 and seconds[-1] > 1e-9 and all(np.diff(seconds) > 1e-9)):
            raise InvalidValueError(f"times are seconds from now, and must increase; got {times}.")
        plans = []
        for actuator, points in positions.items():
            robot, name = self._owner(actuator)
            way = checks.vector(points, f"The positions of {actuator}", len(times))
            plans.append((robot, name, robot.plan(name, seconds, way)))
        return [robot.follow(name, way)._replace(robot=robot.name) for robot, name, way in plans]

    @command
    def act(self, action: object) -> Receipt | list[Receipt]:
        size = len(self.action_space.names)
        if isinstance(self.main, SceneRobot) and isinstance(action := checks.plain(action), list):
            # Without their poses, mocap targets stay where they are.
            size = len(action) if len(action) == size - self.main.target_columns else size
        values = checks.vector(action, "action", size).tolist()
        receipts = []
        for robot in self.robots:
            count = len(robot.action_space.names)
            receipts += [each._replace(robot=robot.name) for each in robot.act(values[:count])]
            del values[:count]
        return receipts[0] if len(receipts) == 1 else receipts

    @edit
    def set_joint_position(self, name: object, pos: object) -> None:
        robot, own = self._owner(checks.text(name, "The name of a joint"), "has_joint")
        robot.set_joint_position(str(own), pos)

    @query
    def locate(self, actuator: object) -> tuple[str, str]:
        """Return the names of its robot and part, as the feed "progress" has them."""
        robot, name = self._owner(actuator)
        return robot.name, robot.part_named(name)

    @query
    def get_action_space(self) -> ActionSpace:
        return self.action_space

    @query
    def get_target(self, actuator: object) -> float | None:
        robot, name = self._owner(actuator)
        return robot.get_target(name)

    @query
    def pull_joint_limits(self) -> Mapping[Any, tuple[float, float]]:
        if self.main:
            return self.main.pull_joint_limits()
        return {
            self.prefix(robot) + checks.plain(name): limits
            for robot in self.members
            for name, limits in robot.pull_joint_limits().items()
        }

    def measured(self) -> NDArray[Any]:
        """Return the numbers of `state_names`."""
        return np.concatenate([robot.measured() for robot in self.robots])

    def readings(self) -> dict[str, Any]:
        """Return the measured "state", and as "commanded" the action for the commands in force."""
        commanded = np.concatenate([robot.commanded() for robot in self.robots])
        return {"state": self.measured(), "commanded": commanded}

    def describe(self) -> dict[str, Any]:
        main, (names, units, *bounds) = self.main, self.action_space
        low, high = ([v if math.isfinite(v) else None for v in each.tolist()] for each in bounds)
        return {
            "robots": [robot.name for robot in self.robots],
            "kind": "+".join(robot.kind for robot in self.robots),
            "title": " and ".join(robot.title for robot in self.robots),
            "tool": main and main.tool_name,
            "end_effector": main and main.end_effector,
            "state_names": list(self.state_names),
            "action": {"names": list(names), "units": list(units), "low": low, "high": high},
            **describe_controls(main),
        }

    def _names(self, of: Callable[[Robot], Sequence[str]]) -> tuple[str, ...]:
        return tuple(self.prefix(robot) + name for robot in self.robots for name in of(robot))

    def _move(self, method: str, actuator: object, pos: object, limits: Sequence[object]) -> Any:
        if not isinstance(actuator, Mapping):
            robot, name = self._owner(actuator)
            return getattr(robot, method)(name, pos, *limits)._replace(robot=robot.name)
        if pos is not None:
            raise InvalidTypeError(f"{method} takes a mapping of positions, or a name and one.")
        for each, value in actuator.items():
            robot, name = self._owner(each)
            robot.require_joint(name)
            checks.finite(value, f"The goal of {each}")
        return [self._move(method, each, value, limits) for each, value in actuator.items()]

    def _owner(self, name: object, test: str = "has_part") -> tuple[Robot, object]:
        """Return the robot that has the part, and its own name for it."""
        if isinstance(name := checks.plain(name), str):
            for robot in (self.main, self.scene):
                if robot and getattr(robot, test)(name):
                    return robot, name
            prefix, _, own = name.partition("/")
            for robot in self.members:
                if own and prefix == robot.name:
                    return robot, own
        if self.main:
            return self.main, name  # which says what is wrong with the name
        having = [each.name for each in self.robots if getattr(each, test)(str(name))]
        robot_name = (having or [self.robots[0].name])[0]
        raise UnknownNameError(
            f"The scene has no {name!r}, and there are several robots. Command one of them through "
            f"sim.robots[{robot_name!r}], or say '{robot_name}/{name}'."
        )


class Groups(dict[str, RobotGroup]):
    """Each robot's own group, by the robot's name. The key "" has the group of all of them."""

    def __missing__(self, name: str) -> RobotGroup:
        raise UnknownNameError.among("robot", name, self[""].robot_names)

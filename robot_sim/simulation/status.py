"""The status of all robots and the scene, as one row of numbers of a single instant."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from robot_sim.robots.joint_status import JointStatus, StatusJoints
from robot_sim.robots.robot import Floats, Progress, Robot, StatusFormat
from robot_sim.sensors.feed import Arrays, Layout, Pack
from robot_sim.simulation.group import RobotGroup

Block = tuple[StatusFormat, slice]


class StatusRow:
    def __init__(self, robots: Sequence[Robot]) -> None:
        ends = np.cumsum([0, *(robot.status_format.size for robot in robots)]).tolist()
        spans = itertools.starmap(slice, itertools.pairwise(ends))
        self._spans = dict(zip(robots, spans, strict=True))
        self._writers = [(r.write_status, s) for r, s in self._spans.items() if s.stop > s.start]
        self.layout: Layout = (((ends[-1],), "f8"),)

    def write(self, row: Floats) -> None:
        for write, span in self._writers:
            write(row[span])

    def reader(self, group: RobotGroup) -> Pack:
        scene = None if group.scene in (None, group.main) else self._block(group.scene)
        if group.main:
            return functools.partial(_one_robot, self._block(group.main), scene)
        blocks = {group.prefix(robot): self._block(robot) for robot in group.members}
        return functools.partial(_several_robots, blocks)

    def progress_reader(self, group: RobotGroup) -> Pack:
        return functools.partial(_progress, {r.name: self._block(r) for r in group.members})

    def _block(self, robot: Any) -> Block:
        return robot.status_format, self._spans[robot]


def _one_robot(own: Block, scene: Block | None, time: float, fps: float, arrays: Arrays) -> Any:
    row = arrays[0]
    others = scene and (lambda: scene[0].read(time, fps, row[scene[1]], None))
    return own[0].read(time, fps, row[own[1]], others)


def _several_robots(
    blocks: Mapping[str, Block], time: float, fps: float, arrays: Arrays
) -> StatusJoints:
    whole = StatusJoints(time, fps)
    for prefix, (form, span) in blocks.items():
        status = form.read(time, fps, arrays[0][span], None)
        driven = {n: JointStatus(s.pos, s.vel, s.effort) for n, s in form.joints(status).items()}
        whole.actuators |= {prefix + name: each for name, each in driven.items()}
        whole.joints |= {prefix + n: each for n, each in getattr(status, "joints", driven).items()}
        whole.actuators_in_motion += [prefix + name for name in status.actuators_in_motion]
    return whole


def _progress(
    blocks: Mapping[str, Block], time: float, fps: float, arrays: Arrays
) -> tuple[float, dict[tuple[str, str], Progress]]:
    """Return the time, and the progress of each part by its robot's name and its own."""
    return time, {
        (robot, part): each
        for robot, (form, span) in blocks.items()
        for part, each in form.progress(form.read(time, fps, arrays[0][span], None)).items()
    }

"""Placing the robots at their start poses."""

from collections.abc import Mapping

import mujoco
import numpy as np

from robot_sim.core.bodies import place_body
from robot_sim.robots.catalog import manipulator_of
from robot_sim.robots.robot import Robot
from robot_sim.robots.spec import RobotSpec, heading_quat, start_quat, starts_free


def stand_robots(robots: Mapping[str, Robot], specs: Mapping[str, RobotSpec]) -> None:
    """Those whose position is "free" come last, so that they keep clear of the others."""
    for robot in robots.values():
        robot.take_start_pose()
    waiting = [robot for name, robot in robots.items() if starts_free(specs[name])]
    for at, robot in enumerate(waiting):
        from robot_sim.planning.navigation.free_spot import free_spot  # slow to import

        mujoco.mj_fwdKinematics(robot.model, robot.data)
        absent = np.any([each.bodies for each in waiting[at:]], axis=0)
        may_turn = start_quat(specs[robot.name]) is None
        spot = free_spot(manipulator_of(robot), absent, may_turn=may_turn)
        place_body(robot.model, robot.data, robot.root, spot.position, heading_quat(spot.heading))
    for robot in robots.values():
        robot.settle()

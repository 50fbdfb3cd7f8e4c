"""Which way any robot's gripper opens."""

import contextlib
import math

import mujoco

from robot_sim.errors import UnsupportedError
from robot_sim.robots.articulated import Articulated
from robot_sim.robots.catalog import robots_in
from robot_sim.robots.jaws import measure_jaws
from robot_sim.simulation.config import Config
from robot_sim.simulation.connection import Connection
from robot_sim.simulation.engine import Engine


def opening_direction(connection: Connection, name: str) -> int:
    """Return -1 if lowering the robot's gripper parts its fingers, and otherwise 1."""
    model = connection.call("get_model")
    config = Config(scene=model, model=model, robots=robots_in(model))
    with contextlib.closing(Engine(config, placed=False)) as twin:
        robot = twin.groups[name].main
        assert isinstance(robot, Articulated)  # as is any with a gripper, but for Stretch
        motor, data = robot.motors[robot.part_named("gripper")], twin.world.data
        mujoco.mj_fwdPosition(twin.model, data)
        has_ends = motor.kind == "position" and math.isfinite(motor.high - motor.low)
        if not has_ends or not data.moment_rownnz[motor.output]:
            return 1
        finger = model.dof_bodyid[data.moment_colind[data.moment_rowadr[motor.output]]]
        try:
            jaws = measure_jaws(twin.model, data, motor, model.body_parentid[finger])
        except UnsupportedError:
            return 1
    return 1 if jaws.positions[-1] > jaws.positions[0] else -1

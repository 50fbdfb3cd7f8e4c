"""The feed "model_state": where every joint of the model is, for programs that mirror it."""

from collections.abc import Iterable
from typing import NamedTuple

import mujoco

from robot_sim.robots.robot import Floats, Robot
from robot_sim.robots.stretch.robot import Stretch

MODEL_STATE = "model_state"


class ModelState(NamedTuple):
    """Copies of MuJoCo's arrays of the same names, at one instant."""

    time: float
    generation: int
    """As in the description. The arrays fit the `get_model` of this generation."""
    qpos: Floats
    qvel: Floats
    qfrc_actuator: Floats | None
    """None in a recording, which does not keep it."""
    mocap_pos: Floats
    mocap_quat: Floats
    odometry: dict[str, tuple[float, float, float]]
    """The (x, y, theta) of each Stretch by wheel odometry, by the robot's name."""


def model_state(data: mujoco.MjData, generation: int, robots: Iterable[Robot]) -> ModelState:
    arrays = data.qpos, data.qvel, data.qfrc_actuator, data.mocap_pos, data.mocap_quat
    qpos, qvel, forces, mocap_pos, mocap_quat = (each.copy() for each in arrays)
    odometry = {each.name: each.memory() for each in robots if isinstance(each, Stretch)}
    return ModelState(data.time, generation, qpos, qvel, forces, mocap_pos, mocap_quat, odometry)

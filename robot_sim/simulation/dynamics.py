"""A simulation with its controllers, as a planner's model."""

from typing import Any

import mujoco

from robot_sim.core.closed_loop import ClosedLoop
from robot_sim.core.plant import Plant
from robot_sim.core.state import WorldState, fields_of
from robot_sim.errors import InvalidTypeError, InvalidValueError, UnsupportedError
from robot_sim.simulation.config import Config
from robot_sim.simulation.engine import Engine
from robot_sim.simulation.scene_robot import SceneRobot


class Dynamics:
    """A private copy of a simulation. Its controls are actions, and its data is a saved state."""

    control_spec = 0  # the controllers write `ctrl`

    def __init__(self, config: Config, state: WorldState) -> None:
        self._engine = engine = Engine(config, placed=False)
        engine.set_state(state)
        if engine.scene.orbiting is not None:
            raise UnsupportedError("To plan in orbit, give the planner an MjoModel.")
        whole = engine.groups[""]
        commanded = [robot.controller for robot in whole.robots]
        self._loop = ClosedLoop(engine.world, commanded, engine.world.data, engine.control_period)
        self.mj_model: mujoco.MjModel = engine.model
        # As in `act`, mocap targets stay where they are if an action leaves their poses out.
        targets = whole.main.target_columns if isinstance(whole.main, SceneRobot) else 0
        self.ncommand = len(whole.action_space.names) - targets
        if self.ncommand != len(self._loop.commands):
            raise UnsupportedError(
                "Adding or removing bodies has changed the scene's actuators, so an action no "
                "longer fits them. Plan with a scene that has those bodies from the start."
            )
        self._bodies = _bodies_of(state)

    def plant(self, data: object) -> Plant:
        if not isinstance(data, WorldState):
            raise InvalidTypeError(
                f"With sim.dynamics(), data must be sim.get_state(), got {type(data).__name__}."
            )
        if _bodies_of(data) != self._bodies:
            raise InvalidValueError(
                "Bodies have been added or removed since sim.dynamics(). Call it again, and make "
                "a new planner."
            )
        self._engine.set_state(data)
        return Plant(self.mj_model, self._engine.world.data, self._loop)


def _bodies_of(state: WorldState) -> Any:
    return fields_of(state)["components"].get("bodies")

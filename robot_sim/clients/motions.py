"""Running a planned motion from a client.

The motion plans and steers on a copy of the simulation in the client's process. So it never holds
the simulator's lock, Ctrl-C interrupts it at once, and the simulator sees only ordinary actions.
"""

import contextlib
import copy
import math
import weakref
from collections.abc import Generator

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.clients.target import Target
from robot_sim.core import checks
from robot_sim.core.state import load_physics_state
from robot_sim.core.world import World
from robot_sim.errors import RobotSimError, UnsupportedError
from robot_sim.planning.motion import MotionFailed, MotionMaker, standing_still
from robot_sim.robots import catalog
from robot_sim.simulation.connection import Connection
from robot_sim.simulation.motion_access import MotionState, Ticket

FRAME_SECONDS = 1 / 30
_BRAKING_SECONDS = 2.0

_models: "weakref.WeakKeyDictionary[Connection, tuple[int, mujoco.MjModel]]"
_models = weakref.WeakKeyDictionary()


def run_motion(target: Target, what: str, make: MotionMaker, timeout: float | None) -> bool:
    """Run a motion to its end. If it fails, give the reason as a warning and return False.

    `what` names the user's call. `timeout` is in simulated seconds.
    """
    left = math.inf if timeout is None else checks.non_negative(timeout, "timeout")
    connection, timestep = target.session.connection, target.session.timestep
    steps_per_frame, is_under_way = max(round(FRAME_SECONDS / timestep), 1), False
    try:
        with contextlib.closing(motion_steps(connection, target.robot, make)) as frames:
            for seconds in frames:
                is_under_way = True
                if seconds >= left:
                    raise MotionFailed(f"it timed out after {timeout:g} s")
                steps = steps_per_frame
                while steps:
                    steps = connection.call("advance", 0, steps, True)
    except MotionFailed as failure:
        if is_under_way:
            _wait_for_base(target)
        target.session.warn(f"{target.whose(target.robot)}{what} failed: {failure}.")
        return False
    return True


def motion_steps(
    connection: Connection, robot: str, make: MotionMaker
) -> Generator[float, None, None]:
    """Send one action for each `next`, and yield the seconds that the motion has taken so far.

    The caller lets about `FRAME_SECONDS` pass in between. The base brakes if it is much later.
    Closing the generator stops the robot, and so does any exception.

    Raises:
        MotionFailed: The motion failed, or another command has taken the robot over.
    """
    ticket: Ticket = connection.call("begin_motion", robot)
    mirror, last, seconds = _Mirror(connection, ticket), None, 0.0

    def send(action: NDArray[np.float32], *, is_last: bool = False) -> bool:
        return bool(connection.call("continue_motion", *ticket[:2], action, is_last))

    motion = make(mirror.hand, mirror.dt)
    try:
        action = next(motion, None)
        while action is not None:
            if not send(last := action):
                raise MotionFailed("another command took the robot over")
            mirror.hand.robot.act(action.tolist())  # so that it knows the commands in force
            yield seconds
            before, state = mirror.step_count, connection.call("get_motion_state", ticket.robot)
            if state.step_count < before:
                last = None
                raise MotionFailed("the simulation was set back in time")
            if state.generation == mirror.generation:
                mirror.show(state)
            else:  # bodies have been added or removed
                mirror = _Mirror(connection, ticket)
                motion = make(mirror.hand, mirror.dt)
            passed = (mirror.step_count - before) * mirror.timestep
            seconds += passed or mirror.dt  # while it is paused, as in every wait
            if passed:
                action = next(motion, None)
    except BaseException:
        if last is not None:
            with contextlib.suppress(RobotSimError):  # such as the simulator being gone
                send(mirror.stopping(last), is_last=True)
        raise
    if last is not None:
        last[: mirror.hand.twist_size] = 0
        send(last, is_last=True)


def _wait_for_base(target: Target) -> None:
    for progress in target.ticks(_BRAKING_SECONDS, 0.1):
        if (base := progress.get((target.name, "base"))) is None or not base.is_moving:
            return


class _Mirror:
    """A robot in a local copy of the simulation, which is updated but never stepped."""

    def __init__(self, connection: Connection, ticket: Ticket) -> None:
        while True:
            self.generation, model = _model_of(connection)
            state: MotionState = connection.call("get_motion_state", ticket.robot, True)
            if state.generation == self.generation:
                break
        if (spec := catalog.robots_in(model).get(ticket.robot)) is None:
            raise UnsupportedError(
                "Motions cannot be planned for a scene's own robot. Take it out of the scene and "
                "give it as robots={name: RobotSpec(file, ...)}."
            )
        self._world = world = World(model)
        self._robot = catalog.make_robot(world, ticket.robot, spec, ticket.noise, ticket.seed)
        for component in self._robot.components.values():
            component.reset(world.data)
        self._robot.take_start_pose()  # in which an arm's hand is measured
        mujoco.mj_fwdPosition(model, world.data)
        self.hand = catalog.manipulator_of(self._robot)
        self.timestep = float(model.opt.timestep)
        self.dt = max(round(FRAME_SECONDS / self.timestep), 1) * self.timestep
        self.show(state)

    def show(self, state: MotionState) -> None:
        model, data, self.step_count = self._world.model, self._world.data, state.step_count
        load_physics_state(model, data, state.physics)
        for name, memory in state.components.items():
            if memory is not None:
                self._robot.components[name].set_state(memory)
        mujoco.mj_fwdKinematics(model, data)
        mujoco.mj_collision(model, data)
        mujoco.mj_comVel(model, data)

    def stopping(self, last: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the action that stops everything where it is, but keeps the grip."""
        hand, action = self.hand, standing_still(self.hand)
        action[hand.twist_size :] = hand.posture()
        action[hand.twist_size + hand.grip] = last[hand.twist_size + hand.grip]
        return action


def _model_of(connection: Connection) -> tuple[int, mujoco.MjModel]:
    generation = connection.call("get_generation")
    if (known := _models.get(connection)) is None or known[0] != generation:
        model = copy.copy(connection.call("get_model"))
        # The copy is never stepped, so it would not learn that a sleeping body has moved.
        model.opt.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)
        known = _models[connection] = generation, model
    return known

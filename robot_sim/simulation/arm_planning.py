"""The calls that plan for a robot's arm and move nothing. They use a copy, without the lock.

The planners are imported on first use, so that `import robot_sim` need not wait for them.
"""

from collections.abc import Mapping

from robot_sim.core import checks
from robot_sim.core.bodies import checked_position
from robot_sim.core.calls import unlocked
from robot_sim.planning.motion import MotionFailed
from robot_sim.robots.catalog import space_of
from robot_sim.robots.robot import Floats
from robot_sim.robots.space import ConfigurationSpace
from robot_sim.simulation.motion_access import Simulated, only_robot


class ArmPlanning:
    def __init__(self, simulation: Simulated) -> None:
        self._simulation = simulation

    @unlocked
    def solve_ik(
        self,
        position: object,
        orientation: object = None,
        use_base: bool = False,
        avoid_obstacles: bool = True,
        robot: str = "",
    ) -> dict[str, float] | None:
        from robot_sim.planning.manipulation import reaching

        pose = _checked_pose(position, orientation)
        goals = reaching.Goals(*self._snapshot(robot), *pose, use_base=use_base)
        return reaching.solve_ik(goals, avoid_obstacles=avoid_obstacles)

    @unlocked
    def is_collision_free(self, joints: Mapping[str, object], robot: str = "") -> bool:
        from robot_sim.planning.manipulation import reaching

        return reaching.is_collision_free(*self._snapshot(robot), joints)

    @unlocked
    def plan_arm_trajectory(
        self, position: object, orientation: object, dt: object, robot: str = ""
    ) -> dict[str, Floats] | str:
        """Return each motor's commands every `dt` seconds on a free path, or why there is none."""
        from robot_sim.planning.manipulation import following, reaching

        pose, (space, start) = _checked_pose(position, orientation), self._snapshot(robot)
        try:
            path = reaching.plan_arm_path(reaching.Goals(space, start, *pose, use_base=False))
        except MotionFailed as failure:
            return str(failure)
        commands = space.holding(following.timed(space, path, checks.positive(dt, "dt")))
        return dict(zip(space.names, commands.T, strict=True))

    def _snapshot(self, name: str) -> tuple[ConfigurationSpace, Floats]:
        with self._simulation.world.lock:
            space = space_of(only_robot(self._simulation.groups, name))
            return space, space.refresh()


def _checked_pose(position: object, orientation: object) -> tuple[Floats, Floats | None]:
    rotation = None if orientation is None else checks.rotation(orientation, "orientation")
    return checked_position(position), rotation

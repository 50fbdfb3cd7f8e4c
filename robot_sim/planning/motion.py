"""What a planned motion is, whether a client or an expert runs it."""

from collections.abc import Callable, Generator

import numpy as np
from numpy.typing import NDArray

from robot_sim.robots.manipulator import Manipulator

Motion = Generator[NDArray[np.float32], None, None]
"""Yields one action a frame, from the state that its robot is in by then. It ends on success."""
MotionMaker = Callable[[Manipulator, float], Motion]
"""Starts a motion for a robot, given the seconds that a frame lasts."""


class MotionFailed(Exception):
    """Ends a motion that cannot succeed. Its message says why, as in "the door is shut".

    If there is no path, a motion raises it before its first action, so that nothing moves. Users
    never see it: they get False and the reason. Wrong arguments raise a `RobotSimError` instead.
    """


def standing_still(hand: Manipulator) -> NDArray[np.float32]:
    """Return the action that stops the base and leaves each joint's command as it is.

    Call it once for a run of frames. If you call it for each frame, any action noise accumulates.
    """
    action = np.array(hand.robot.commanded(), np.float32)
    action[: hand.twist_size] = 0
    return action

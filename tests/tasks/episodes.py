"""Running episodes in tests."""

import mujoco
import numpy as np

from robot_sim.tasks.registry import IN_STUDIO

TASKS = list(IN_STUDIO)


def finish(rollout, policy=None):
    """Run to the end of the episode, by default with the expert, and return the actions."""
    actions = []
    while not (rollout.success or rollout.timed_out):
        actions.append((policy or rollout.expert_action)())
        rollout.step(actions[-1])
    return np.array(actions)


def idle(rollout, seconds):
    """Hold the robot's present pose, and return whether the episode succeeded meanwhile."""
    action = rollout.simulation.robot.measured()
    action[:3] = 0
    for _ in range(round(seconds * rollout.fps)):
        rollout.step(action)
        if rollout.success:
            return True
    return False


def model_bytes(model):
    buffer = np.zeros(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, buffer)
    return buffer

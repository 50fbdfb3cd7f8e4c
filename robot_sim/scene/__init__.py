"""Any MuJoCo model, stepped in real time by a thread of your own process."""

from robot_sim.scene.threaded import mujoco_scene

__all__ = ["mujoco_scene"]

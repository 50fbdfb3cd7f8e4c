"""Tasks for any robot: goals in words, seeded scenes, success tests and experts."""

from robot_sim.tasks.episode import Outcome, run_episode
from robot_sim.tasks.pilot import Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task

__all__ = ["Outcome", "Pilot", "Stage", "Task", "run_episode"]

"""How running a job can fail."""

from robot_sim.errors import RobotSimError


class JobError(RobotSimError, RuntimeError):
    """A job failed. The message holds the worker's traceback, if there is one."""


class WorkerDiedError(JobError):
    """Every worker that tried a job was killed or crashed."""


class ClusterError(RobotSimError, ConnectionError):
    """The scheduler cannot be reached, or its workers cannot run our jobs."""

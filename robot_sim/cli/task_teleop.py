"""`robot-sim teleop --task`: the simulator, the episodes and the recorder of a task."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import typer

from robot_sim.cli import options
from robot_sim.cli.simulators import SHOWN_SIZE, SimulatorOptions
from robot_sim.clients.client import AnyRobot
from robot_sim.clients.session import OwnSession
from robot_sim.clients.sharing import client_of
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.datasets.task_recorder import TaskRecorder
from robot_sim.errors import InvalidValueError
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.teleop.task_episodes import TaskEpisodes


@contextlib.contextmanager
def running_task(
    task: str,
    seed: int,
    wanted: SimulatorOptions,
    viewer: options.ViewerChoice,
    record: Path | None,
) -> Iterator[tuple[AnyRobot, TaskEpisodes]]:
    """Start a simulator of the task's scene, with its first episode set up."""
    robot = wanted.robots[0] if wanted.robots else None
    if wanted.scene or wanted.starts or wanted.keyframe or len(wanted.robots or ()) > 1:
        raise InvalidValueError(
            "A task has its own scene, and places one robot in it. Leave out --scene, --start "
            "and --keyframe, and give at most one --robot."
        )
    if wanted.base or wanted.args:
        raise InvalidValueError(
            "--base and --arg cannot go with --task. Set fixed_base and xacro_args in a RobotSpec, "
            "and give that as --robot module:name."
        )
    with contextlib.ExitStack() as stack:
        rollout = stack.enter_context(TaskRollout(task, robot=robot, tool_name=wanted.tool))
        usual = rollout.stage.hand.cameras if rollout.stage.has_hand else ()
        named = options.camera_names(wanted.cameras, usual) if wanted.cameras else None
        named = [] if named == ["none"] else named
        for camera in named or ():
            rollout.require_camera(camera)
        config = replace(
            rollout.simulation.config,
            cameras=tuple(usual if named is None else named),
            camera_size=options.frame_size(wanted.size) or SHOWN_SIZE,
            renderer=wanted.renderer.value,
        )
        sim = stack.enter_context(client_of(OwnSession(config)))
        sim.start(**options.viewer_arguments(viewer))
        recorder = None
        if record is not None:
            typer.echo(f"Storing the scene in {record}.")
            source = {"task": task, "robot": robot}
            if named is None:  # those of `collect`
                named = list(DatasetSpec().fitted(rollout.simulation.call).cameras or usual)
            recorder = stack.enter_context(
                TaskRecorder(sim, record, source, rollout, cameras=named)
            )
        yield sim, TaskEpisodes(rollout, sim.connection, seed, recorder)

"""Asking a task's expert for actions, whether it advises from the state or is a script."""

from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.sleep import wake_all
from robot_sim.errors import InvalidTypeError
from robot_sim.simulation.engine import Engine
from robot_sim.tasks.actions import checked_action
from robot_sim.tasks.pilot import Actions, Pilot
from robot_sim.tasks.stage import Stage
from robot_sim.tasks.task import Task


class Expert:
    def __init__(self, simulation: Engine, stage: Stage, fps: int) -> None:
        self._simulation, self._stage, self._fps = simulation, stage, fps
        self._size = len(simulation.robot.action_space.names)
        self._fresh = mujoco.MjData(stage.model)
        self.restart()

    def restart(self) -> None:
        """Forget how far a script has got."""
        hand = self._stage.hand if self._stage.has_hand else None
        self.pilot = Pilot(self._simulation, hand, self._fps)
        self._script: Actions | None = None
        self._last: tuple[int, NDArray[np.float32]] | None = None

    def action(self, episode: Task, frame: int) -> NDArray[np.float32]:
        """Return the expert's action. A script advances once for each new `frame`."""
        if getattr(episode.expert, "__func__", None) is Task.expert:
            return self._advice(episode)
        if self._script is None:
            script: object = episode.expert(self._stage, self.pilot)
            if not isinstance(script, Iterable):
                raise InvalidTypeError(
                    f"{type(episode).__name__}.expert must yield actions, as in "
                    "`yield from pilot.reach(point)`."
                )
            self._script = self._endless(script)
        if self._last is None or self._last[0] != frame:
            self.pilot.aim = None
            try:
                self._last = frame, next(self._script)
            except BaseException:
                self.restart()  # a generator that has raised is spent
                raise
        return self._last[1].copy()

    def _advice(self, episode: Task) -> NDArray[np.float32]:
        """Call `advise` with new contacts and velocities, since a step leaves stale ones."""
        stage, model, now = self._stage, self._stage.model, self._fresh
        wake_all(model, now)
        for field in ("qpos", "qvel", "mocap_pos", "mocap_quat"):
            getattr(now, field)[:] = getattr(stage.data, field)
        for find in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_comVel, mujoco.mj_flex):
            find(model, now)
        mujoco.mj_collision(model, now)
        stage.derived, self.pilot.aim = now, None
        try:
            return self._checked(episode.advise(stage, self.pilot))
        finally:
            stage.derived = stage.data

    def _endless(self, script: Iterable[Any]) -> Actions:
        """Yield a script's actions, and after them its last with the base at rest."""
        last, stage = np.array(self._simulation.robot.commanded(), np.float32), self._stage
        for action in script:
            if isinstance(action, Iterable) and iter(action) is action:
                raise InvalidTypeError(
                    "An expert passes on a motion with `yield from`, not `yield`."
                )
            yield (last := self._checked(action))
        last[: stage.hand.twist_size if stage.has_hand else 0] = 0
        while True:
            yield last

    def _checked(self, action: object) -> NDArray[np.float32]:
        return checked_action(action, "The expert's action", self._size)

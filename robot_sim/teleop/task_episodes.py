"""A task's episodes, one after another, for a person to demonstrate."""

import copy
import math

from robot_sim.core.model_edits import ModelEdits
from robot_sim.datasets.task_recorder import TaskRecorder
from robot_sim.errors import InvalidValueError
from robot_sim.simulation.composition import portable
from robot_sim.simulation.connection import Connection
from robot_sim.tasks.rollout import TaskRollout
from robot_sim.tasks.seeds import collection_seed
from robot_sim.tasks.task import builds_scenes
from robot_sim.teleop.bindings import control
from robot_sim.teleop.recording import keep_episode
from robot_sim.teleop.request import Action

_FIRST_ATTEMPT = 2**40  # so that no collection with the same seed has these episodes
_TRY_AGAIN = control(Action.DISCARD_EPISODE, "backspace", ("rt", "back"), "try again")
_SKIP = control(Action.RESET_SCENE, "0", ("rt", "start"), "skip this one")
_KEEP = control(Action.KEEP_EPISODE, "enter", ("rt", "y"), "keep as failed")


class TaskEpisodes:
    """The simulator runs the physics. A rollout here arranges each episode, and judges its states.

    So a task needs nothing that `collect` does not, and its code never holds up the physics.
    """

    def __init__(
        self, rollout: TaskRollout, connection: Connection, seed: int, recorder: TaskRecorder | None
    ) -> None:
        self._rollout, self._connection, self._seed = rollout, connection, seed
        self.recorder, self._plain = recorder, copy.copy(connection.call("get_model"))
        self.bindings = _TRY_AGAIN + _SKIP + _KEEP if recorder else _TRY_AGAIN + _SKIP
        self._attempt = recorder.next_attempt if recorder else 0
        self._is_set_up, self._frame = False, 0
        self._set_up()

    @property
    def instruction(self) -> str:
        return self._rollout.instruction

    def before_moving(self) -> str | None:
        """Begin recording with the first motion, and return what to tell the person."""
        recorder = self.recorder
        if recorder is None or recorder.is_recording or not self._is_set_up:
            return None
        recorder.start()
        return f"Recording episode {recorder.episodes + 1}."

    def has_succeeded(self) -> bool:
        """Show the task the present state, if a frame has passed since it saw one."""
        if not self._is_set_up:  # the simulator stalled while that was under way
            self._set_up()
        rollout, now = self._rollout, self._connection.pull("status").time
        if (frame := math.floor(now * rollout.fps)) != self._frame:
            self._frame = frame
            rollout.simulation.set_state(self._connection.call("get_state"))
            rollout.end_step()
        return rollout.success

    def end(self, action: Action | None) -> str:
        """End the episode, by a key or with None in success, and set up the next."""
        news = ["Success."] if action is None else []
        if self.recorder is not None and self.recorder.is_recording:
            news.append(_settle(self.recorder, action))
        elif action is Action.KEEP_EPISODE:
            return "No episode is being recorded. Moving begins one."
        again = action is Action.DISCARD_EPISODE
        self._attempt += not again
        self._set_up()
        return " ".join([*news, "Again:" if again else "Next:", self.instruction])

    def _set_up(self) -> None:
        rollout, self._is_set_up, self._frame = self._rollout, False, 0
        rollout.reset(collection_seed(self._seed, _FIRST_ATTEMPT + self._attempt))
        simulation = rollout.simulation
        if builds_scenes(rollout.task):
            edits, other = ModelEdits({}), portable(simulation.config, simulation.model)
        else:
            edits, other = ModelEdits.between(self._plain, simulation.model), None
        self._connection.call("start_over", edits, simulation.get_state(), other)
        if self.recorder is not None:
            self.recorder.prepare(self._attempt)
        self._is_set_up = True


def _settle(recorder: TaskRecorder, action: Action | None) -> str:
    number = recorder.episodes + 1
    if action not in (None, Action.KEEP_EPISODE):
        recorder.discard()
        return f"Discarded episode {number}."
    try:
        caveats = keep_episode(recorder, success=action is None)
    except InvalidValueError as error:  # it was shorter than a frame
        return str(error)
    return f"Kept episode {number}{'' if action is None else ' as failed'}.{caveats}"

"""The keys and buttons with which a person records episodes."""

import contextlib
import warnings
from collections.abc import Callable

from robot_sim.datasets.recorder import Recorder
from robot_sim.errors import DatasetError, InvalidValueError, RobotSimError
from robot_sim.teleop.bindings import control
from robot_sim.teleop.request import Action

EPISODE_CONTROLS = (
    control(Action.START_EPISODE, "b", ("rt", "x"), "record")
    + control(Action.KEEP_EPISODE, "enter", ("rt", "y"), "keep")
    + control(Action.DISCARD_EPISODE, "backspace", ("rt", "back"), "discard")
    + control(Action.RESET_SCENE, "0", ("rt", "start"), "reset scene")
)
EPISODE_ACTIONS = {each.action for each in EPISODE_CONTROLS.key_actions}


def perform_episode_action(action: Action, recorder: Recorder, reset: Callable[[], None]) -> str:
    """Start, keep or discard an episode, or reset the scene. Return a message for the user."""
    number = recorder.episodes + 1
    if action in (Action.START_EPISODE, Action.RESET_SCENE) and recorder.is_recording:
        return f"Episode {number} is being recorded. Keep or discard it first."
    if action is Action.RESET_SCENE:
        reset()
        return "The scene is reset."
    try:
        if action is Action.START_EPISODE:
            recorder.start()
            return f"Recording episode {number}."
        if not recorder.is_recording:
            return "No episode is being recorded."
        if action is Action.KEEP_EPISODE:
            return f"Kept episode {number}.{keep_episode(recorder, success=True)}"
    except (DatasetError, InvalidValueError) as error:
        return str(error)
    recorder.discard()
    return f"Discarded episode {number}."


def end_episode(recorder: Recorder, *, has_quit: bool) -> str:
    """Settle the episode that is under way as teleop ends. Return what to tell the person."""
    number = recorder.episodes + 1
    if has_quit:
        with contextlib.suppress(RobotSimError):
            recorder.discard()
        return f"You quit during episode {number}, so it was not kept."
    try:
        caveats = keep_episode(recorder, success=False)
    except RobotSimError as error:
        return f"Teleop ended during episode {number}, which could not be kept: {error}"
    return f"Teleop ended during episode {number}. It was kept, marked as not successful.{caveats}"


def keep_episode(recorder: Recorder, *, success: bool) -> str:
    """Return its warnings as sentences for the person, who may be looking at a window."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        recorder.keep(success)
    return "".join(f" {each.message}" for each in caught)

"""The keys and buttons with which a person records episodes."""

from collections.abc import Callable
from dataclasses import replace

from robot_sim.datasets.recorder import Recorder
from robot_sim.errors import DatasetError, InvalidValueError
from robot_sim.teleop.bindings import Bindings, KeyAction, PadAction
from robot_sim.teleop.request import Action

# The key, the button to press with RT, and the label.
EPISODE_CONTROLS = {
    Action.START_EPISODE: ("b", "x", "record"),
    Action.KEEP_EPISODE: ("enter", "y", "keep"),
    Action.DISCARD_EPISODE: ("backspace", "back", "discard"),
    Action.RESET_SCENE: ("0", "start", "reset scene"),
}


def with_episode_controls(bindings: Bindings) -> Bindings:
    controls = EPISODE_CONTROLS.items()
    keys = tuple(KeyAction(key, action, label) for action, (key, _, label) in controls)
    buttons = tuple(PadAction(button, action) for action, (_, button, _) in controls)
    layers = tuple(
        replace(layer, actions=layer.actions + buttons) if layer.modifiers == ("rt",) else layer
        for layer in bindings.pad_layers
    )
    more_help = {f"RT + {button.title()}": label for _, (_, button, label) in controls}
    return replace(
        bindings,
        key_actions=bindings.key_actions + keys,
        pad_layers=layers,
        pad_help={**bindings.pad_help, **more_help},
    )


def perform_episode_action(action: Action, recorder: Recorder, reset: Callable[[], None]) -> str:
    """Return what to tell the person."""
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
            recorder.keep()
            return f"Kept episode {number}."
    except (DatasetError, InvalidValueError) as error:
        return str(error)
    recorder.discard()
    return f"Discarded episode {number}."

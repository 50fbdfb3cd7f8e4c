"""Saving and restoring what a world's components and loads remember."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any

from robot_sim.core.components import Component, Load, Stateful
from robot_sim.core.state_layout import does_not_fit
from robot_sim.errors import RobotSimError


def save_components(components: Mapping[str, Component]) -> dict[str, Any]:
    """Return a copy of the state of each component that has one, by name."""
    states = {name: each.get_state() for name, each in components.items()}
    return copy.deepcopy({name: state for name, state in states.items() if state is not None})


def require_components(components: Mapping[str, Component], saved: Mapping[str, Any]) -> None:
    if unknown := saved.keys() - components.keys():
        raise does_not_fit(f"this one has no {min(unknown)}")


def restore_components(components: Mapping[str, Component], saved: Mapping[str, Any]) -> None:
    """Restore each component that `saved` names. If one of them fails, none has changed."""
    before, touched = save_components(components), []
    try:
        for name, component in components.items():
            if name in saved:
                touched.append(name)
                component.set_state(copy.deepcopy(saved[name]))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        for name in touched:
            components[name].set_state(before.get(name))
        if isinstance(error, RobotSimError):
            raise
        raise does_not_fit(f"its {touched[-1]} is of another kind") from error


def save_loads(loads: Iterable[Load]) -> dict[str, Any]:
    memories = [load.get_memory() for load in loads if isinstance(load, Stateful)]
    return {key: value for each in memories for key, value in each.items()}


def restore_loads(loads: Iterable[Load], memory: dict[str, Any]) -> None:
    for load in loads:
        if isinstance(load, Stateful):
            load.set_memory(memory)

"""Saved states, and the formats in which they are stored."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.sleep import wake_all
from robot_sim.core.state_layout import INTEGRATION, does_not_fit, layout_of, size_of
from robot_sim.errors import InvalidTypeError, InvalidValueError

FORMAT = 2

_OPTIONAL_FIELDS: dict[str, Any] = {"loads": {}, "turning": [], "asleep": []}
_FIELD_CHECKS: dict[str, Callable[[Any, dict[str, Any]], object]] = {
    "layout": lambda text, _: size_of(text) > 0,
    "physics": lambda data, fields: (
        isinstance(data, bytes) and len(data) == 8 * size_of(fields["layout"])
    ),
    "step_count": lambda count, _: type(count) is int and 0 <= count < 2**62,
    "owed_steps": lambda steps, _: abs(steps) <= 1,
    "components": lambda memories, _: isinstance(memories, dict),
    "loads": lambda memories, _: isinstance(memories, dict),
    "turning": lambda values, _: isinstance(values, list) and all(map(math.isfinite, values)),
    # Sleeping trees point to each other in cycles, which MuJoCo follows without any check.
    "asleep": lambda trees, _: (
        all(type(each) is int and each >= -(2**31) for each in trees)
        and sorted(t for t in trees if t >= 0) == [n for n, t in enumerate(trees) if t >= 0]
    ),
}


@dataclass(frozen=True, eq=False)
class WorldState:
    """An exact snapshot. It pickles, and can be restored in any world that has all of its parts."""

    time: float
    """Simulated seconds."""
    _fields: dict[str, Any] = field(repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, WorldState) and self._fields == other._fields

    def __hash__(self) -> int:
        return hash(self._fields["physics"])


def fields_of(state: object) -> dict[str, Any]:
    """Return what a state holds, which the caller must leave unchanged.

    That is "format"; "physics", the bytes of MuJoCo's integration state; its "layout";
    "step_count" and "owed_steps"; "components" by name; if any, the memory of "loads"; for
    the correction of creep, "turning" while it acts and "idle" while nothing is held; and if
    bodies may sleep, MuJoCo's `tree_asleep` as "asleep".
    """
    if not isinstance(state, WorldState):
        raise InvalidTypeError(f"state must come from get_state(), got {type(state).__name__}.")
    fields = state._fields
    if not (isinstance(fields, dict) and type(fields.get("format")) is int):
        raise damaged_state("format")
    if fields["format"] > FORMAT:
        raise InvalidValueError("This state is from a newer robot_sim. Upgrade to restore it.")
    return fields


def require_intact(state: WorldState) -> None:
    """Refuse a state of today's format that has been damaged, since a pickle has no checksum.

    Each component checks its own memory when it is restored.
    """
    fields = _OPTIONAL_FIELDS | fields_of(state)
    for name, is_valid in _FIELD_CHECKS.items():
        try:
            if is_valid(fields[name], fields):
                continue
        except (AttributeError, LookupError, RuntimeError, StopIteration, TypeError, ValueError):
            pass
        raise damaged_state(name)


def damaged_state(field: str) -> InvalidValueError:
    return InvalidValueError(
        f"This state is damaged: its {field!r} is not valid. Restore its file from a copy."
    )


def physics_of(state: WorldState) -> NDArray[np.float64]:
    return np.frombuffer(fields_of(state)["physics"], "<f8").astype(float)


def with_fields(state: WorldState, **changes: Any) -> WorldState:
    if "physics" in changes:
        changes["physics"] = changes["physics"].astype("<f8").tobytes()
    return WorldState(state.time, fields_of(state) | changes)


def state_to_json(state: WorldState) -> dict[str, Any]:
    fields = fields_of(state)
    return fields | {"physics": fields["physics"].hex()}


def state_from_json(stored: dict[str, Any]) -> WorldState:
    physics = bytes.fromhex(stored["physics"])
    return WorldState(float(np.frombuffer(physics, "<f8")[0]), stored | {"physics": physics})


def from_format_1(state: WorldState, model: mujoco.MjModel, names: Sequence[str]) -> WorldState:
    """Convert a state of format 1, which identifies its numbers only by position.

    `model` must therefore match the one that the state was saved from, and `names` must be those of
    its components.
    """
    fields, layout = dict(fields_of(state)), layout_of(model)
    memories = [each for each in fields["components"] if each is not None]
    joints = [(model.joint(i).name, int(model.jnt_type[i])) for i in range(model.njnt)]
    sizes = (joints, model.nbody, model.nu, model.na, model.nmocap, model.neq)
    if fields.pop("model", None) != hashlib.sha256(repr(sizes).encode()).hexdigest()[:16]:
        raise does_not_fit("its joints, bodies or actuators differ")
    if len(fields["physics"]) != 8 * size_of(layout) or len(memories) != len(names):
        raise does_not_fit("it has other parts")
    components = dict(zip(names, memories, strict=True))
    return WorldState(
        state.time, fields | {"format": FORMAT, "layout": layout, "components": components}
    )


def physics_state_of(model: mujoco.MjModel, data: mujoco.MjData) -> NDArray[np.float64]:
    """Return MuJoCo's integration state, for `load_physics_state`."""
    state = np.empty(mujoco.mj_stateSize(model, INTEGRATION))
    mujoco.mj_getState(model, data, state, INTEGRATION)
    return state


def load_physics_state(
    model: mujoco.MjModel, data: mujoco.MjData, state: NDArray[np.float64]
) -> None:
    """Put an integration state into `data`, with every body awake. Nothing is derived from it."""
    wake_all(model, data)
    mujoco.mj_setState(model, data, state, INTEGRATION)

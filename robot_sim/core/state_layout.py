"""Which part of a model each number of MuJoCo's integration state belongs to."""

import functools
import json
from collections import Counter
from collections.abc import Iterator, Sequence

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.core.parts import names_of
from robot_sim.errors import InvalidValueError

INTEGRATION = mujoco.mjtState.mjSTATE_INTEGRATION

Slots = dict[tuple[str, str], slice]
"""By a field of `MjData` and a part, such as ("qpos", "hinge joint 'door'"), its place."""

_JOINT_TYPES = (("free", 7, 6), ("ball", 4, 3), ("slide", 1, 1), ("hinge", 1, 1))
# Nothing is lost when a model has no place for these, provided that they are zero.
_OPTIONAL = ("xfrc_applied", "userdata")


def layout_of(model: mujoco.MjModel) -> str:
    """Return JSON that lists, for each field in the state's order, its parts and their sizes."""
    bodies = body_labels(model)
    joints = list(_joints(model, bodies))
    positions = [(label, size) for label, size, _ in joints]
    dofs = [(label, size) for label, _, size in joints]
    actuators = _labels(model, "actuator")
    mocaps = [f"body {bodies[body]}" for body in np.flatnonzero(model.body_mocapid >= 0)]
    fields = {
        "time": [("the clock", 1)],
        "qpos": positions,
        "qvel": dofs,
        "act": zip(actuators, model.actuator_actnum.tolist(), strict=True),
        "history": _by_address(
            model.nhistory,
            [*actuators, *_labels(model, "sensor")],
            [*model.actuator_historyadr, *model.sensor_historyadr],
        ),
        "qacc_warmstart": dofs,
        "ctrl": zip(actuators, model.actuator_ctrlnum.tolist(), strict=True),
        "qfrc_applied": dofs,
        "xfrc_applied": [(f"body {label}", 6) for label in bodies],
        "eq_active": [(label, 1) for label in _labels(model, "equality")],
        "mocap_pos": [(label, 3) for label in mocaps],
        "mocap_quat": [(label, 4) for label in mocaps],
        "userdata": [("the user data", model.nuserdata)],
        "plugin_state": zip(_labels(model, "plugin"), model.plugin_statenum.tolist(), strict=True),
        "plastic": _by_address(
            model.nplastic,
            [
                *(label for label, _ in dofs),
                *_labels(model, "tendon"),
                *_labels(model, "flex"),
            ],
            [*model.jnt_plasticadr, *model.tendon_plasticadr, *model.flex_plasticadr],
        ),
    }
    sized = {name: {part: n for part, n in parts if n} for name, parts in fields.items()}
    return json.dumps(sized, separators=(",", ":"))


@functools.lru_cache(maxsize=8)
def slots_of(layout: str) -> Slots:
    slots, start = {}, 0
    for field, parts in json.loads(layout).items():
        for part, size in parts.items():
            slots[field, part] = slice(start, start := start + size)
    return slots


def size_of(layout: str) -> int:
    return int(next(reversed(slots_of(layout).values())).stop)


def transfer(
    values: NDArray[np.float64],
    layout: str,
    into: NDArray[np.float64],
    into_layout: str,
    *,
    drop_missing: bool = False,
) -> None:
    """Copy each part's numbers to its place in another layout. Parts that are new keep theirs."""
    targets = slots_of(into_layout)
    for (field, part), source in slots_of(layout).items():
        target = targets.get((field, part))
        if target is None:
            if drop_missing or (field in _OPTIONAL and not values[source].any()):
                continue
            raise does_not_fit(f"this one lacks its {part.removeprefix('the ')}")
        if target.stop - target.start == source.stop - source.start:
            into[target] = values[source]
        elif not drop_missing:
            raise does_not_fit(f"{part} has another size here")


def by_dof(values: NDArray[np.float64], layout: str, into_layout: str) -> NDArray[np.float64]:
    """Put (nv,) numbers in the order of another layout's dofs, with zeros for the new ones."""
    old, new = (json.loads(each)["qvel"] for each in (layout, into_layout))
    parts = dict(zip(old, np.split(values, np.cumsum([*old.values()])), strict=False))
    return np.concatenate([parts.get(label, np.zeros(size)) for label, size in new.items()])


def does_not_fit(cause: str) -> InvalidValueError:
    return InvalidValueError(
        f"This state is of another model: {cause}. Restore it with the scene and tool that made it."
    )


def _numbered(names: Sequence[str], owners: Sequence[int]) -> Iterator[str]:
    """Yield each name, or else a number among the owner's unnamed parts.

    Their count is part of the label, so one more of them cannot be mistaken for another.
    """
    totals = Counter(owner for name, owner in zip(names, owners, strict=True) if not name)
    seen: Counter[int] = Counter()
    for name, owner in zip(names, owners, strict=True):
        seen[owner] += not name
        yield repr(name) if name else f"{seen[owner]} of {totals[owner]}"


def _labels(model: mujoco.MjModel, kind: str) -> list[str]:
    names = names_of(model, kind)
    return [f"{kind} {label}" for label in _numbered(names, [0] * len(names))]


def body_labels(model: mujoco.MjModel) -> list[str]:
    """Return what tells each body, named or not, from the others, also in a changed model."""
    names, anchors = names_of(model, "body"), [0]
    for parent in model.body_parentid[1:].tolist():
        anchors.append(parent if names[parent] else anchors[parent])
    return [
        label if name else f"{label} in {names[anchor]!r}"
        for name, anchor, label in zip(names, anchors, _numbered(names, anchors), strict=True)
    ]


def _joints(model: mujoco.MjModel, bodies: Sequence[str]) -> Iterator[tuple[str, int, int]]:
    """Yield each joint's label, and its sizes in `qpos` and `qvel`."""
    names, owners = names_of(model, "joint"), model.jnt_bodyid.tolist()
    for joint, label in enumerate(_numbered(names, owners)):
        kind, positions, dofs = _JOINT_TYPES[model.jnt_type[joint]]
        owner = "" if names[joint] else f" of body {bodies[owners[joint]]}"
        yield f"{kind} joint {label}{owner}", positions, dofs


def _by_address(
    total: int, labels: Sequence[str], addresses: Sequence[int]
) -> list[tuple[str, int]]:
    starts = sorted((int(a), label) for a, label in zip(addresses, labels, strict=True) if a >= 0)
    ends = [*(start for start, _ in starts[1:]), total]
    return [(label, end - start) for (start, label), end in zip(starts, ends, strict=False)]

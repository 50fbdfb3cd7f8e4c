"""How one compiled model differs from another of the same structure."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.callbacks import empty_model
from robot_sim.errors import ModelError

# What decides a picture, and means the same in every version of MuJoCo.
_LOOKS = (
    *("body_pos", "body_quat", "jnt_pos", "jnt_axis", "cam_", "light_", "mat_", "tex_data"),
    *("geom_size", "geom_pos", "geom_quat", "geom_rgba", "geom_matid", "geom_group"),
    *("hfield_data", "hfield_size", "vis.headlight.", "vis.map.", "vis.rgba."),
)
_STRUCTS = (
    *("opt", "stat", "vis.global_", "vis.headlight", "vis.map", "vis.quality"),
    *("vis.rgba", "vis.scale"),
)
# Tables of text differ with where the files were, and change no result.
_TEXT = ("names_map", "pathadr")


@dataclass(frozen=True)
class ModelEdits:
    """For each field that differs, the flat indices and the new values."""

    fields: dict[str, tuple[list[int], list[Any]]]

    @classmethod
    def between(cls, base: mujoco.MjModel, edited: mujoco.MjModel) -> "ModelEdits":
        fields = {}
        for name in _field_names():
            old, new = _read(base, name), _read(edited, name)
            if old.shape != new.shape:
                raise ModelError(f"The model's {name} does not have the size that its MJCF gives.")
            if (changed := np.flatnonzero(old != new)).size:
                fields[name] = changed.tolist(), new[changed].tolist()
        return cls(fields)

    def apply(self, model: mujoco.MjModel, *, looks_only: bool = False) -> "ModelEdits":
        """Edit `model`, and return the edits that undo this."""
        undo = {}
        for name, (indices, values) in self.fields.items():
            if name in _field_names() and (name.startswith(_LOOKS) or not looks_only):
                undo[name] = indices, _read(model, name)[indices].tolist()
                _write(model, name, indices, values)
        return ModelEdits(undo)

    @contextlib.contextmanager
    def applied(self, model: mujoco.MjModel, *, looks_only: bool = False) -> Iterator[None]:
        """Edit `model` for the length of a block."""
        undo = self.apply(model, looks_only=looks_only)
        try:
            yield
        finally:
            undo.apply(model)


@functools.cache
def _field_names() -> tuple[str, ...]:
    model = empty_model()

    def numeric(prefix: str, owner: object, kinds: Any) -> Iterator[str]:
        for name in dir(owner):
            value = None if name.startswith("_") else getattr(owner, name)
            if (
                isinstance(value, kinds)
                and not name.endswith(_TEXT)
                and not name.startswith("name_")
            ):
                yield prefix + name

    names = [*numeric("", model, np.ndarray), *(n for n in dir(model) if n.startswith("flg_"))]
    for struct in _STRUCTS:
        owner = functools.reduce(getattr, struct.split("."), model)
        names += numeric(f"{struct}.", owner, np.ndarray | int | float)
    return tuple(names)


def _locate(model: mujoco.MjModel, name: str) -> tuple[Any, str]:
    *path, attribute = name.split(".")
    return functools.reduce(getattr, path, model), attribute


def _read(model: mujoco.MjModel, name: str) -> NDArray[Any]:
    return np.asarray(getattr(*_locate(model, name))).reshape(-1)


def _write(model: mujoco.MjModel, name: str, indices: list[int], values: Any) -> None:
    flat = _read(model, name)
    flat[indices] = values
    owner, attribute = _locate(model, name)
    if not isinstance(getattr(owner, attribute), np.ndarray):
        setattr(owner, attribute, flat[0].item())

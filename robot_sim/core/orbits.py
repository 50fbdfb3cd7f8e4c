"""How a model says that it is in orbit, and what a world needs of the orbit to step it.

MuJoCo refuses an `<mjorbit>` block, so a spec or a compiled model holds it as a custom text. There
it outlasts every copy, pickle, archive and MJB file.
"""

import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from robot_sim.errors import ModelError, UnsupportedError

BLOCK = "mjorbit"
"""The block's tag, and the name of the text that holds it."""
EARTH, SUN = "mjorbit_earth", "mjorbit_sun"
"""The blank texture, with its material, and the unlit light that a block's `show_*` flags add."""

_START = f"<{BLOCK}"
_owners: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


class Sky(NamedTuple):
    """What pictures show of an orbit at one instant. Vectors are in the world's axes."""

    position: NDArray[np.float64]
    """(3,), of the chief from the planet's centre, in radii of the planet."""
    rotation: NDArray[np.float64]
    """(3, 3), whose columns are the planet's own axes."""
    sun: NDArray[np.float64]
    is_lit: bool
    frame: NDArray[np.float64] | None
    """(3, 3), whose rows are the LVLH axes, if they are to be shown."""


class WorldCoupling(Protocol):
    """An orbit, as the world that it acts in sees it."""

    def advance(self, mj_step: Callable[[], None] | None = None) -> None:
        """Take one step, in which `mj_step` does MuJoCo's part if it is given."""

    def forward(self) -> None:
        """Take the place of `mj_forward`."""

    def sky(self) -> Sky | None:
        """Return None if there is no planet."""


def block_text(model: mujoco.MjModel | mujoco.MjSpec) -> str | None:
    """Return the `<mjorbit>` block that a spec or a compiled model holds, if it holds one."""
    if isinstance(model, mujoco.MjSpec):
        texts = {each.name: each.data for each in model.texts}
    elif _START.encode() in (held := model.text_data):
        names = (mujoco.mj_id2name(model, mujoco.mjtObj.mjOBJ_TEXT, i) for i in range(model.ntext))
        texts = dict(zip(names, held.decode(errors="replace").split("\0"), strict=False))
    else:
        return None
    blocks = {name: text for name, text in texts.items() if text.startswith(_START)}
    if strays := blocks.keys() - {BLOCK}:
        raise ModelError(
            f"A model with an <{BLOCK}> block was attached to another, which left the block as "
            f"{min(strays)!r}. Move the block to the outer model, with the bodies' new names."
        )
    return blocks.get(BLOCK)


def claim(native: mujoco.MjModel | mujoco.MjData, owner: object) -> None:
    """Note that a model or its data is part of an orbit's `owner`, which keeps it alive."""
    _owners[id(native)] = owner


def owner_of(native: object) -> Any:
    return _owners.get(id(native))


def is_in_orbit(model: mujoco.MjModel) -> bool:
    return owner_of(model) is not None or block_text(model) is not None


def require_no_orbit(model: mujoco.MjModel) -> None:
    """Refuse a model that is about to be stepped by MuJoCo alone."""
    if is_in_orbit(model):
        raise UnsupportedError(
            "This model is in orbit, and MuJoCo's own model and data would be stepped without it. "
            "Pass the MjoModel and its data, or make them: model = robot_sim.orbit.MjoModel(model) "
            "and data = model.make_data()."
        )

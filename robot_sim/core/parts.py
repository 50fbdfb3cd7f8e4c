"""Finding a model's bodies, joints and other parts by name."""

from typing import Any

import mujoco

from robot_sim.errors import InvalidTypeError, UnknownNameError

MANIFEST = "/robot"
"""A robot from a file leaves a text in the model, called by its name and this."""

_COUNTS = {
    "joint": "njnt",
    "camera": "ncam",
    "equality": "neq",
    "material": "nmat",
    "texture": "ntex",
}


def full_name(robot: str, name: str) -> str:
    """Return "robot/name", or the name alone if there is no robot."""
    return f"{robot}/{name}" if robot else name


def names_of(model: mujoco.MjModel, kind: str, *, numbered: bool = False) -> list[str]:
    """Return the name of each "body", "joint" or other part, in order of id.

    That of an unnamed one is "", or if `numbered` something like "joint 3".
    """
    object_type, count = mujoco.mju_str2Type(kind), getattr(model, _COUNTS.get(kind, f"n{kind}"))
    return [
        mujoco.mj_id2name(model, object_type, index) or f"{kind} {index}" * numbered
        for index in range(count)
    ]


def attached_names(model: mujoco.MjModel) -> list[str]:
    """Return the names of the robots that were put into the model from files."""
    texts = names_of(model, "text")
    return [each.removesuffix(MANIFEST) for each in texts if each.endswith(MANIFEST)]


def id_of(model: mujoco.MjModel, kind: str, name: object) -> int:
    """Return the id of the part that is called `name`."""
    return Parts(model, "").id(kind, name)


class Parts:
    """A robot's parts by their own names. In the model they may be called "<robot>/<name>"."""

    def __init__(self, model: mujoco.MjModel, robot: str) -> None:
        self._model, self._prefix = model, robot and f"{robot}/"

    def get(self, kind: str, name: object) -> int | None:
        """Return the id of the "body", "joint", "actuator" or other part, if there is one."""
        if not isinstance(name, str):
            raise InvalidTypeError(f"The name of a {kind} must be text, got {name!r}.")
        object_type = mujoco.mju_str2Type(kind)
        # MuJoCo would end a name at a NUL, and takes only what UTF-8 can hold.
        if name and "\0" not in name and name == name.encode(errors="replace").decode():
            for spelling in (self._prefix + name, name):
                if (index := mujoco.mj_name2id(self._model, object_type, spelling)) >= 0:
                    return int(index)
        return None

    def id(self, kind: str, name: object) -> int:
        if (index := self.get(kind, name)) is None:
            names = [each.removeprefix(self._prefix) for each in names_of(self._model, kind)]
            raise UnknownNameError.among("keyframe" if kind == "key" else kind, name, names)
        return index

    def find(self, kind: str, name: str) -> Any:
        """Return the model's view of a part."""
        return getattr(self._model, kind)(self.id(kind, name))

    def prefixed(self, kind: str) -> dict[str, int]:
        """Return the id of each part that has the robot's prefix, by its name without that."""
        return {
            name.removeprefix(self._prefix): index
            for index, name in enumerate(names_of(self._model, kind))
            if name.startswith(self._prefix)
        }

"""Finding a robot's parts in a scene that may use the same names for things of its own."""

from typing import Any

import mujoco

from robot_sim.errors import InvalidTypeError, UnknownNameError


class Parts:
    """A part whose name the scene has taken is called "<robot>/<name>"; the others, by name."""

    def __init__(self, model: mujoco.MjModel, robot: str) -> None:
        self._model, self._prefix = model, f"{robot}/"

    def find(self, kind: str, name: str) -> Any:
        """Return the model's view of the "body", "joint", "actuator" or other part."""
        view = getattr(self._model, kind)
        try:
            return view(self._prefix + name)
        except KeyError:
            return view(name)

    def id(self, kind: str, name: str) -> int:
        return int(self.find(kind, name).id)


def holds_robot(model: mujoco.MjModel, robot: str) -> bool:
    """Tell our robot from another model of it, by a name that always has the prefix."""
    return bool(mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_TENDON, f"{robot}/arm") >= 0)


def names_or_numbers(model: mujoco.MjModel, kind: str) -> list[str]:
    """Return the name of each "joint", "actuator" or "sensor"; of an unnamed one, as "joint 3"."""
    count = {"joint": model.njnt, "actuator": model.nactuator, "sensor": model.nsensor}[kind]
    return [getattr(model, kind)(index).name or f"{kind} {index}" for index in range(count)]


def id_of(model: mujoco.MjModel, kind: str, name: object) -> int:
    """Return the id of the "body" or "camera" called `name`."""
    if not isinstance(name, str):
        raise InvalidTypeError(f"The name of a {kind} must be text, got {name!r}.")
    names = names_of(model, kind)
    if not name or name not in names:
        raise UnknownNameError.among(kind, name, names)
    return names.index(name)


def names_of(model: mujoco.MjModel, kind: str) -> list[str]:
    """Return the name of each "body" or "camera" in order of id, with "" for the unnamed."""
    count = {"body": model.nbody, "camera": model.ncam}[kind]
    object_type = mujoco.mju_str2Type(kind)
    return [mujoco.mj_id2name(model, object_type, index) or "" for index in range(count)]

"""Reading and compiling MJCF, with errors that name the file."""

import os
from pathlib import Path

import mujoco

from robot_sim.errors import InvalidTypeError, ModelError, UnknownNameError


def scene_file(path: object) -> Path:
    """Return the absolute path of an existing scene file."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidTypeError(f"A scene must be the path of an MJCF file, got {path!r}.")
    file = Path(path).expanduser().absolute()
    if not file.is_file():
        cause = "is a folder" if file.is_dir() else "does not exist"
        raise ModelError(f"The scene {file} {cause}. Give the path of an MJCF file.")
    return file


def read_spec(path: str | os.PathLike[str]) -> mujoco.MjSpec:
    """Parse an MJCF file."""
    file = scene_file(path)
    try:
        return mujoco.MjSpec.from_file(str(file))
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot read {file}: {str(error).strip()}") from None


def compile_spec(spec: mujoco.MjSpec, source: object) -> mujoco.MjModel:
    """Compile `spec`. An error says that it came from `source`."""
    try:
        return spec.compile()
    except ValueError as error:
        raise ModelError(f"MuJoCo cannot compile {source}: {str(error).strip()}") from None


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

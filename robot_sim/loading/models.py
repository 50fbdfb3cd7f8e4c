"""Reading any model file as an `MjSpec`: MJCF, URDF, xacro or a mesh."""

import contextlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import mujoco

from robot_sim.core.orbits import block_text
from robot_sim.errors import InvalidTypeError, InvalidValueError, ModelError
from robot_sim.loading.meshes.convex import split_concave
from robot_sim.loading.meshes.records import SUFFIXES
from robot_sim.loading.reader import (
    compile_spec,
    is_xml,
    parse_tree,
    read_spec,
    read_tree,
    scene_file,
    spec_from_tree,
)
from robot_sim.loading.urdf.translation import (
    Base,
    Options,
    translate_mesh,
    translate_urdf,
)

_MESHES = (*SUFFIXES, ".msh")


def load_model(
    source: str | os.PathLike[str],
    *,
    fixed_base: bool | None = None,
    xacro_args: Mapping[str, Any] | None = None,
    convex_parts: bool | Collection[str] = False,
    actuated: bool = True,
) -> mujoco.MjSpec:
    """Read an MJCF, URDF, xacro or mesh file, for use as a scene, a robot or an added body.

    Common faults of a URDF, such as a missing mass, are repaired with a `UserWarning`. Xacro
    evaluates Python expressions, so load only xacro that you trust.

    Args:
        source: The path of the file. A mesh may be STL, OBJ, COLLADA, glTF or PLY.
        fixed_base: Whether the base of a URDF or mesh is fixed to the world. By default it is free
            if the model stands on wheels or legs, or has no joints. A free base starts with its
            lowest point at z = 0.
        xacro_args: Values for the file's `<xacro:arg>` elements, by name.
        convex_parts: Whether to split concave meshes into convex parts, so that a mug can hold
            things. Pass a list of bodies to split only their meshes. It needs the `convex` extra.
        actuated: Whether a URDF's joints get position servos. Without them, a door swings freely
            when it is pushed.

    Returns:
        A new `MjSpec`, which you may edit before you use it.

    Raises:
        ValueError: The file or one of its meshes is missing or malformed, or an option does not
            apply to this kind of file.
        KeyError: `convex_parts` names a body that the model lacks.
    """
    base = base_of(checked_flag(fixed_base, "fixed_base"), "thing")
    options = Options(base=base, actuated=bool(actuated), xacro_args=checked_args(xacro_args))
    file = scene_file(source)
    spec = read_model(file, options, warns=True)
    if block_text(spec) is not None:
        raise ModelError(
            f"{file} has an <mjorbit> block, which MuJoCo would ignore if it stepped this model. "
            "Give the file itself to a simulator, or read it with robot_sim.orbit.MjoSpec."
        )
    add_convex_parts(spec, checked_parts(convex_parts), file)
    return spec


def read_model(source: Path | str, options: Options, *, warns: bool = False) -> mujoco.MjSpec:
    """Read a file, or XML text."""
    file = source if isinstance(source, Path) else None
    if file and file.suffix.lower() in _MESHES:
        return translate_mesh(file, options).to_spec(warns=warns)
    if file and not is_xml(file):
        require_no_options(options, file)
        return read_spec(file)
    tree = read_tree(file) if file else parse_tree(str(source))
    if tree.tag == "robot":
        return translate_urdf(tree, file, options).to_spec(warns=warns)
    require_no_options(options, file or "MJCF text")
    return spec_from_tree(tree, file)


def is_translated(file: Path) -> bool:
    """Return whether a file is a URDF or a mesh, at little cost if it is neither."""
    if file.suffix.lower() in _MESHES:
        return True
    with contextlib.suppress(OSError), open(file, "rb") as stream:
        start = stream.read(1 << 16).replace(b"\0", b"")
        if file.suffix.lower() in (".urdf", ".xacro") or b"<robot" in start:
            return is_xml(file) and read_tree(file).tag == "robot"
    return False


def announce(source: object, options: Options) -> None:
    """Translate a file in the user's own process, which is where its warning belongs."""
    if isinstance(source, Path) and is_translated(source):
        read_model(source, options, warns=True)


def require_no_options(options: Options, label: object) -> None:
    if options.base in ("fixed", "free") or options.xacro_args:
        raise InvalidValueError(
            f"fixed_base and xacro arguments apply only to URDF files, and {label} is not one. "
            "In MJCF, a base is free if it has a <freejoint/>."
        )


def add_convex_parts(spec: mujoco.MjSpec, wanted: bool | Collection[str], label: object) -> None:
    if wanted:
        split_concave(spec, compile_spec(spec, label), None if wanted is True else wanted)


def base_of(fixed_base: bool | None, usual: Base) -> Base:
    return usual if fixed_base is None else "fixed" if fixed_base else "free"


def checked_flag(value: object, name: str) -> bool | None:
    if value is not None and not isinstance(value, bool):
        raise InvalidTypeError(f"{name} must be True or False, got {value!r}.")
    return value


def checked_args(args: object) -> dict[str, str]:
    if args is not None and not isinstance(args, Mapping):
        raise InvalidTypeError(
            f'xacro_args maps names to values, as in {{"arms": 2}}; got {args!r}.'
        )
    return {
        str(k): str(v).lower() if isinstance(v, bool) else str(v) for k, v in (args or {}).items()
    }


def checked_parts(wanted: object) -> bool | tuple[str, ...]:
    if isinstance(wanted, bool):
        return wanted
    if isinstance(wanted, str) or not isinstance(wanted, Collection):
        raise InvalidTypeError(f"convex_parts is True, False or a list of bodies, got {wanted!r}.")
    return tuple(map(str, wanted))

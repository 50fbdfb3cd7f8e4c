"""The bodies that have been added to a scene or removed from it, in a form that a state holds."""

import base64
import os
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

import mujoco

from robot_sim.core import checks
from robot_sim.core.archive import pack_scene, unpack_spec
from robot_sim.core.parts import names_of
from robot_sim.core.state import damaged_state
from robot_sim.core.state_layout import layout_of, slots_of
from robot_sim.errors import InvalidTypeError, ModelError, UnknownNameError
from robot_sim.loading.attaching import attach_model
from robot_sim.loading.models import read_model
from robot_sim.loading.portable import TypedModel, own_spec
from robot_sim.loading.reader import compile_spec, scene_file
from robot_sim.loading.urdf.translation import Options

BodySource: TypeAlias = str | os.PathLike[str] | mujoco.MjSpec | TypedModel

_BODY_KINDS = (mujoco.mjtObj.mjOBJ_BODY, mujoco.mjtObj.mjOBJ_XBODY)


class AddedBody(TypedDict):
    name: str
    archive: str
    """Its MJCF and assets, in base 64."""
    pos: list[float]
    quat: list[float]


class BodyChanges(TypedDict):
    removed: list[str]
    added: list[AddedBody]


def pack_body(source: object) -> str:
    """Return MJCF text, an `MjSpec` or a file as text that needs no file of this machine."""
    if not isinstance(source, str | os.PathLike | mujoco.MjSpec | TypedModel):
        raise InvalidTypeError(
            f"A body is MJCF text, an MjSpec, or an MJCF, URDF or mesh file; got {source!r}."
        )
    if isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<"):
        is_whole = "<mujoco" in source or "<robot" in source
        text = source if is_whole else f"<mujoco><worldbody>{source}</worldbody></mujoco>"
        spec = read_model(text, Options(base="thing"), warns=True)
    elif isinstance(source, str | os.PathLike):
        spec = read_model(scene_file(source), Options(base="thing"), warns=True)
    else:
        spec = own_spec(source)
    if not compile_spec(spec, "the body").ngeom and not spec.flexes and len(spec.bodies) == 1:
        raise ModelError("There is no body or geom in that model.")
    return base64.b64encode(pack_scene(spec)).decode()


def checked_changes(changes: Any) -> BodyChanges | None:
    """Return the changes that a saved state holds, unless they have been damaged."""
    if changes is None:
        return None
    try:
        names = [*changes["removed"], *(body["name"] for body in changes["added"])]
        for name in names:
            checks.text(name, "name").encode()
        for body in changes["added"]:
            checks.vector(body["pos"], "pos", 3)
            checks.quaternion(body["quat"], "quat")
            unpack_spec(base64.b64decode(body["archive"]))
    except (LookupError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
        raise damaged_state("bodies") from None
    return BodyChanges(removed=changes["removed"], added=changes["added"])


def with_body(changes: BodyChanges | None, body: AddedBody) -> BodyChanges:
    removed, added = (changes["removed"], changes["added"]) if changes else ([], [])
    return BodyChanges(removed=removed, added=[*added, body])


def without_body(changes: BodyChanges | None, name: str) -> BodyChanges | None:
    removed, added = (changes["removed"], changes["added"]) if changes else ([], [])
    kept = [body for body in added if body["name"] != name]
    removed = [*removed, name] if len(kept) == len(added) else removed
    return BodyChanges(removed=removed, added=kept) if removed or kept else None


def require_same_unnamed_parts(old: mujoco.MjModel, new: mujoco.MjModel) -> None:
    """Unnamed parts are identified by number, so refuse a change that would renumber them."""
    known = {part for _, part in slots_of(layout_of(old))}
    shifted = [
        part for _, part in slots_of(layout_of(new)) if "'" not in part and part not in known
    ]
    numbers = [
        [[index for index, name in enumerate(names_of(m, kind)) if not name] for m in (old, new)]
        for kind in ("actuator", "sensor")
    ]
    if shifted or any(after and after != before for before, after in numbers):
        raise ModelError(
            "Removing that body would renumber the scene's unnamed actuators, sensors or "
            "equalities. Give them names."
        )


def apply_changes(scene: mujoco.MjSpec, changes: BodyChanges) -> None:
    for name in changes["removed"]:
        if (body := scene.body(name)) is None:
            raise UnknownNameError(
                f"{name!r} is not a body of the scene itself. An added body is removed as a whole."
            )
        scene.delete(body)
    for added in changes["added"]:
        child, name = unpack_spec(base64.b64decode(added["archive"])), added["name"]
        if len(tops := child.worldbody.bodies) == 1 and not child.worldbody.geoms:
            tops[0].pos = (0, 0, 0)
        root = attach_model(scene, child, name, added["pos"], added["quat"])
        if root != name:
            _rename_body(scene, root, name)


def _rename_body(scene: mujoco.MjSpec, old: str, new: str) -> None:
    """MuJoCo's elements refer to a body by its name, and do not follow a change of it."""

    def follow(elements: Sequence[Any], *fields: str) -> None:
        for element in elements:
            for field in fields:
                if getattr(element, field) == old:
                    setattr(element, field, new)

    follow(scene.bodies, "name")
    follow(scene.excludes, "bodyname1", "bodyname2")
    follow([*scene.cameras, *scene.lights], "targetbody")
    follow([each for each in scene.sensors if each.objtype in _BODY_KINDS], "objname")
    follow([each for each in scene.sensors if each.reftype in _BODY_KINDS], "refname")
    follow([each for each in scene.equalities if each.objtype in _BODY_KINDS], "name1", "name2")
    follow([each for each in scene.actuators if each.trntype == mujoco.mjtTrn.mjTRN_BODY], "target")

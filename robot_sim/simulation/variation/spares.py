"""The meshes and textures that a model must hold for distractors and random textures.

No geom uses them, and they come after the model's own, so no id and no result of physics changes.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from robot_sim.errors import UnsupportedError
from robot_sim.render.effects.config import CameraEffects
from robot_sim.render.scene_changes import SPARE_PREFIX

if TYPE_CHECKING:
    from robot_sim.houses.things import Thing


def spare_name(file: str) -> str:
    return SPARE_PREFIX + Path(file).stem[:12]


def spare_things() -> "list[Thing]":
    from robot_sim.houses.things import CATEGORIES, make_thing  # which few simulations need

    return [make_thing(category, np.random.default_rng(0)) for category in CATEGORIES]


def spare_patterns() -> list[tuple[str, str]]:
    """Return the kind and the file of each pattern that repeats."""
    from robot_sim.houses.textures.kinds import KINDS
    from robot_sim.houses.textures.materials import pattern_file

    repeating = {name: kind for name, kind in KINDS.items() if kind.period}
    return [(n, pattern_file(n, v)) for n, kind in repeating.items() for v in range(kind.variants)]


def needs_spares(effects: CameraEffects | None) -> bool:
    return bool(effects and (effects.textures or effects.distractors))


def add_spares(spec: mujoco.MjSpec, effects: CameraEffects | None) -> None:
    """Add those that the effects need, unless they are there."""
    for _, file in spare_patterns() if effects and effects.textures else ():
        if spec.texture(name := spare_name(file)) is None:
            spec.add_texture(name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, file=file)
    for thing in spare_things() if effects and effects.distractors else ():
        for part in thing.parts:
            if spec.mesh(name := spare_name(part.file)) is None:
                shell = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
                spec.add_mesh(name=name, file=part.file, scale=[thing.scale] * 3, inertia=shell)


def remove_spares(spec: mujoco.MjSpec) -> None:
    for asset in (*spec.textures, *spec.meshes):
        if asset.name.startswith(SPARE_PREFIX):
            spec.delete(asset)


def require_spares(model: mujoco.MjModel, effects: CameraEffects | None) -> None:
    if not (effects and needs_spares(effects)):
        return
    files = [file for _, file in spare_patterns()] if effects.textures else []
    files += [p.file for each in spare_things() for p in each.parts] if effects.distractors else []
    if not all(spare_name(file).encode() in model.names for file in files):
        raise UnsupportedError(
            "Random textures and distractors cannot be added to a scene that was given as a "
            "compiled model, or that discards its visual assets. Give it as MJCF or an MjSpec, or "
            "add textures=0,distractors=0 to the effects."
        )

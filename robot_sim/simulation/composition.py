"""Making one model of a scene, its robots, and the bodies that were added or removed since."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco

from robot_sim.core.archive import is_binary, pack_scene, unpack_scene, unpack_spec
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.world import require_timestep
from robot_sim.errors import UnavailableError, UnsupportedError
from robot_sim.loading.portable import PortableSpec, own_spec
from robot_sim.loading.reader import compile_spec
from robot_sim.robots import catalog
from robot_sim.simulation.body_changes import BodyChanges, apply_changes
from robot_sim.simulation.config import Config
from robot_sim.simulation.orbiting import read_scene

if TYPE_CHECKING:
    from robot_sim.orbit.description import MjoOrbitSpec


def compose(
    config: Config, changes: BodyChanges | None = None
) -> "tuple[mujoco.MjSpec, MjoOrbitSpec | None]":
    """Return the whole description, and its orbit if it has one."""
    scene = config.scene
    if isinstance(scene, mujoco.MjModel):
        raise UnsupportedError(
            "A compiled model cannot gain or lose bodies. Give the scene as a file or an MjSpec."
        )
    if isinstance(scene, Path) and not config.robots:
        spec, orbit = read_scene(scene)
    else:
        spec, orbit = own_spec(scene), None
    require_timestep(spec.option.timestep)
    catalog.add_robots(spec, config.robots)
    if changes:
        apply_changes(spec, changes)
        catalog.fit_options(spec, config.robots)
    return spec, orbit


def build_model(
    config: Config, changes: BodyChanges | None = None
) -> "tuple[mujoco.MjModel, MjoOrbitSpec | None]":
    """Return a model that is the caller's own, and its orbit if it has one."""
    scene, orbit = config.scene, None
    if config.model is not None and not changes:
        return copy.copy(config.model), None
    if isinstance(scene, mujoco.MjModel) and not changes:
        model = copy.copy(scene)
    else:
        spec, orbit = compose(config, changes)
        model = compile_spec(spec, scene if isinstance(scene, Path) else "the scene")
    require_timestep(model.opt.timestep)
    catalog.finish_model(model, config.robots)
    # Which bodies sleep is no part of MuJoCo's state, so a snapshot would not be exact.
    model.opt.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)
    return model, orbit


def portable(config: Config) -> Config:
    """Return the same in a form that pickles, which an `MjSpec` does not."""
    sources = (config.scene, *(spec.source for spec in config.robots.values()))
    if not any(isinstance(each, mujoco.MjSpec) for each in sources):
        return config
    model, _ = build_model(config)
    scene, *robots = (PortableSpec(s) if isinstance(s, mujoco.MjSpec) else s for s in sources)
    specs = zip(config.robots.items(), robots, strict=True)
    robots_now = {name: replace(spec, source=source) for (name, spec), source in specs}
    return replace(config, scene=scene, robots=robots_now, model=model)


def scene_archive(config: Config) -> bytes:
    is_compiled = isinstance(config.scene, mujoco.MjModel)
    return pack_scene(config.scene if is_compiled else compose(config)[0])


def stored_scenes(
    config: Config, versions: Sequence[tuple[BodyChanges | None, mujoco.MjModel | None]]
) -> list[tuple[bytes, ModelEdits]]:
    """For each set of changes, with its model if at hand, return what rebuilds that exactly."""
    try:
        files = scene_archive(config)
    except (ValueError, UnavailableError):
        if isinstance(config.scene, Path) and config.model is None:
            raise
        files = None  # a spec made in memory need not have a form as files
    stored = []
    for changes, at_hand in versions:
        model = at_hand or build_model(config, changes)[0]
        archive = files or pack_scene(model)
        stored.append((archive, ModelEdits.between(stored_model(archive, changes), model)))
    return stored


def stored_model(archive: bytes, changes: BodyChanges | None) -> mujoco.MjModel:
    """Compile a stored scene with these changes, which one stored as a binary has already."""
    if not changes or is_binary(archive):
        return unpack_scene(archive)
    apply_changes(spec := unpack_spec(archive), changes)
    return compile_spec(spec, "the stored scene")

"""Making one model of a scene, its robots, and the bodies that were added or removed since."""

import copy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import mujoco

from robot_sim.core.archive import pack_scene, unpack_scene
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


def scene_archive(config: Config, changes: BodyChanges | None = None) -> bytes:
    is_compiled = isinstance(config.scene, mujoco.MjModel)
    return pack_scene(config.scene if is_compiled else compose(config, changes)[0])


def stored_scene(
    config: Config, changes: BodyChanges | None, model: mujoco.MjModel
) -> tuple[bytes, ModelEdits]:
    """Return what rebuilds `model` to the last bit. This holds the GIL, maybe for seconds."""
    try:
        archive = scene_archive(config, changes)
    except (ValueError, UnavailableError):
        if isinstance(config.scene, Path) and config.model is None:
            raise
        archive = pack_scene(model)  # a spec made in memory need not have a form as files
    return archive, ModelEdits.between(unpack_scene(archive), model)

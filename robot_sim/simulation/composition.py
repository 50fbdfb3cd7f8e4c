"""Making one model of a scene, its robots, and the bodies that were added or removed since."""

import copy
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import mujoco

from robot_sim.core import sleep
from robot_sim.core.archive import is_binary, pack_scene, unpack_scene, unpack_spec
from robot_sim.core.checks import require_timestep
from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.orbits import is_in_orbit
from robot_sim.core.parts import names_of
from robot_sim.core.shared_model import SharedModel
from robot_sim.errors import ModelError, UnavailableError, UnsupportedError
from robot_sim.loading.portable import PortableSpec
from robot_sim.loading.reader import compile_spec
from robot_sim.render.effects.config import CameraEffects
from robot_sim.robots import catalog
from robot_sim.simulation.body_changes import BodyChanges, apply_changes
from robot_sim.simulation.config import Config
from robot_sim.simulation.orbiting import read_scene
from robot_sim.simulation.variation.spares import add_spares, needs_spares, remove_spares


class ModelBuilder:
    """Reads the scene and the robots once, so that later edits to their files change nothing."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._spec: mujoco.MjSpec | None = None
        self._meshes: dict[str, int] | None = None

    def compose(self, changes: BodyChanges | None = None) -> mujoco.MjSpec:
        """Return a new spec of the scene, its robots and these changes."""
        self._spec = self._spec or self._read()
        spec = self._spec.copy()
        if changes:
            apply_changes(spec, changes)
            catalog.fit_options(spec, self._config.robots)
        return spec

    def build(self, changes: BodyChanges | None = None) -> mujoco.MjModel:
        """Return a new model, which the caller may change."""
        scene, given = self._config.scene, self._config.model
        if given is not None and not changes:
            return given.copy() if isinstance(given, SharedModel) else copy.copy(given)
        if isinstance(scene, mujoco.MjModel) and not changes:
            model = copy.copy(scene)
        else:
            label = scene if isinstance(scene, Path) else "the scene"
            model = compile_spec(self.compose(changes), label)
            self._require_same_meshes(model, is_first=not changes)
        require_timestep(model.opt.timestep)
        catalog.finish_model(model, self._config.robots)
        # In orbit, a sleeping body would miss the small forces that act on it.
        if is_in_orbit(model) or not sleep.is_safe(model):
            model.opt.enableflags &= ~sleep.SLEEP
        return model

    def _read(self) -> mujoco.MjSpec:
        scene, robots = self._config.scene, self._config.robots
        if isinstance(scene, mujoco.MjModel):
            raise UnsupportedError(
                "A compiled model cannot gain or lose bodies. Give the scene as a file or an "
                "MjSpec."
            )
        spec = read_scene(scene)
        require_timestep(spec.option.timestep)
        catalog.add_robots(spec, robots)
        add_spares(spec, self._config.effects)
        return spec

    def _require_same_meshes(self, model: mujoco.MjModel, *, is_first: bool) -> None:
        """Raise if a mesh has changed. MuJoCo reads the mesh files again at each compilation."""
        spans = zip(names_of(model, "mesh"), model.mesh_vertadr, model.mesh_vertnum, strict=True)
        meshes = {name: zlib.crc32(model.mesh_vert[at : at + count]) for name, at, count in spans}
        if self._meshes is None and is_first:
            self._meshes = meshes
        for name, digest in (self._meshes or {}).items():
            if meshes.get(name, digest) != digest:
                raise ModelError(
                    f"The file of the mesh {name!r} has changed since the start. Put it back, or "
                    "start the simulation again."
                )


def build_model(config: Config, changes: BodyChanges | None = None) -> mujoco.MjModel:
    return ModelBuilder(config).build(changes)


def portable(config: Config, model: mujoco.MjModel | None = None) -> Config:
    """Return the config in a form that pickles, unlike an `MjSpec`, with `model` if given."""
    sources = (config.scene, *(spec.source for spec in config.robots.values()))
    if model is None and not any(isinstance(each, mujoco.MjSpec) for each in sources):
        return config
    model = model or build_model(config)
    scene, *robots = (PortableSpec(s) if isinstance(s, mujoco.MjSpec) else s for s in sources)
    specs = zip(config.robots.items(), robots, strict=True)
    robots_now = {name: replace(spec, source=source) for (name, spec), source in specs}
    return replace(config, scene=scene, robots=robots_now, model=model)


def scene_archive(config: Config, *, compress: bool = True) -> bytes:
    is_compiled = isinstance(config.scene, mujoco.MjModel)
    scene = config.scene if is_compiled else ModelBuilder(config).compose()
    return pack_scene(scene, compress=compress)


def stored_scenes(
    config: Config,
    versions: Sequence[tuple[BodyChanges | None, mujoco.MjModel]],
    files: bytes | None = None,
) -> list[tuple[bytes, ModelEdits]]:
    """For each set of changes and its model, return an archive and edits that rebuild it exactly.

    `files` is the scene's archive, if that has been made already.
    """
    try:
        files = files or scene_archive(config)
    except (ValueError, UnavailableError):
        # A spec made in memory need not have a form as files.
        if isinstance(config.scene, Path) and config.model is None:
            raise
    stored = []
    for changes, model in versions:
        archive = files or pack_scene(model)
        stored.append((archive, ModelEdits.between(stored_model(archive, changes), model)))
    return stored


def stored_model(
    archive: bytes, changes: BodyChanges | None, effects: CameraEffects | None = None
) -> mujoco.MjModel:
    """Compile a stored scene with these changes. A scene stored as a binary already has them."""
    if not (changes or needs_spares(effects)) or is_binary(archive):
        return unpack_scene(archive)
    spec = unpack_spec(archive)
    if changes:
        apply_changes(spec, changes)
    add_spares(spec, effects)
    return compile_spec(spec, "the stored scene")


def stored_model_like(archive: bytes, config: Config) -> mujoco.MjModel:
    """Compile a stored scene with the spare assets of `config`'s effects in place of its own."""
    if is_binary(archive):
        return unpack_scene(archive)
    remove_spares(spec := unpack_spec(archive))
    add_spares(spec, config.effects)
    return compile_spec(spec, "the stored scene")

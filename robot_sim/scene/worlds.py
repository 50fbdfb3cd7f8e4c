"""Making a scene's world, in orbit if its model is, and making it again from an edited spec."""

import os

import mujoco

from robot_sim.callbacks import recompile
from robot_sim.core.orbits import block_text, is_in_orbit
from robot_sim.core.world import World
from robot_sim.errors import InvalidTypeError
from robot_sim.houses import House
from robot_sim.houses.scenes import resolve_house
from robot_sim.loading.reader import compile_spec, read_spec, scene_file
from robot_sim.orbit.block import check_block
from robot_sim.orbit.data import MjoData
from robot_sim.orbit.model import MjoModel, start_in_orbit


def read_file(scene: str | os.PathLike[str] | House) -> tuple[mujoco.MjSpec, mujoco.MjModel]:
    path = resolve_house(scene)
    if isinstance(path, House):
        return (spec := path.spec()), compile_spec(spec, path)
    spec = read_spec(path)
    if block_text(spec) is not None:
        check_block(spec, scene_file(path))
    return spec, compile_spec(spec, path)


def make_world(model: mujoco.MjModel | MjoModel) -> tuple[World, MjoData | None]:
    """Return a world at the model's initial state, and in orbit the `MjoData` that it steps."""
    if not isinstance(model, mujoco.MjModel | MjoModel):
        raise InvalidTypeError(
            f"model must be a mujoco.MjModel or an MjoModel, got {type(model).__name__}."
        )
    if not isinstance(model, MjoModel) and not is_in_orbit(model):
        return World(model), None
    data = start_in_orbit(model if isinstance(model, MjoModel) else MjoModel(model))
    data.component.join(world := World(data.model.mj_model, data=data.mj_data))
    return world, data


def require_restartable(spec: mujoco.MjSpec) -> None:
    """Raise whatever `remake_world` would, and change nothing."""
    if is_in_orbit(model := compile_spec(spec.copy(), "the scene's spec")):
        MjoModel(model)


def remake_world(
    spec: mujoco.MjSpec, old: World, old_orbit: MjoData | None
) -> tuple[World, MjoData | None]:
    """Return a world of `spec` that carries on from `old`, under its lock."""
    model, data = recompile(spec, old.model, old.data)
    world, orbit = make_world(model)
    mujoco.mj_copyData(world.data, model, data)
    if orbit is not None and old_orbit is not None:
        if orbit.component.devices == old_orbit.component.devices:
            orbit.component.set_state(old_orbit.component.get_state())
        else:  # the new devices start at rest
            orbit.component.state[:7] = old_orbit.component.state[:7]
    world.forward()
    world.lock, world.paths = old.lock, old.paths  # users may have kept the lock, or be holding it
    return world, orbit

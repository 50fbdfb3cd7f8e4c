"""States of format 1, which are of one robot: a Stretch, or else the scene's own."""

from collections.abc import Sequence
from pathlib import Path

import mujoco

from robot_sim.core.state import (
    WorldState,
    fields_of,
    from_format_1,
    load_physics_state,
    physics_of,
    physics_state_of,
    with_fields,
)
from robot_sim.core.state_layout import transfer
from robot_sim.loading.models import is_translated
from robot_sim.loading.reader import untranslated_urdf
from robot_sim.robots import catalog
from robot_sim.robots.robot import Robot


def migrated(
    state: WorldState,
    components: Sequence[str],
    model: mujoco.MjModel,
    robot: Robot,
    scene: object,
    start: WorldState,
) -> WorldState:
    """Return it in today's format. `model` and `start` are the scene's, with no bodies added."""
    if not (isinstance(scene, Path) and is_translated(scene)):
        return catalog.migrate_state(from_format_1(state, model, components), model, robot)
    # In format 1 a URDF had no servos, so their targets are set to where the joints are.
    state = from_format_1(state, untranslated_urdf(scene), components)
    physics, layout, data = physics_of(start), fields_of(start)["layout"], mujoco.MjData(model)
    transfer(physics_of(state), fields_of(state)["layout"], physics, layout, drop_missing=True)
    load_physics_state(model, data, physics)
    mujoco.mj_fwdPosition(model, data)
    for servo in range(model.nactuator):
        length = data.actuator_length[model.actuator_outadr[servo]]
        data.ctrl[model.actuator_ctrladr[servo]] = length
        if model.actuator_actnum[servo]:
            data.act[model.actuator_actadr[servo]] = length
    return with_fields(state, physics=physics_state_of(model, data), layout=layout)

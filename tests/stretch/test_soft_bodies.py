"""Stretch in scenes with flexes."""

import mujoco
import numpy as np
import pytest

from robot_sim import Simulation
from robot_sim.robots.stretch.physics import apply_physics_options
from tests.stretch.chores import TABLE, carry_the_cube
from tests.support import FLOOR, InProcess, write_scene

ROPE, CLOTH, SOLID = 'dim="1" count="5 1 1"', 'dim="2" count="3 3 1"', 'dim="3" count="2 2 2"'
FIXED_EDGES, ELASTIC = '<edge equality="true"/>', '<elasticity young="2000" damping=".001"/>'
KINDS = {
    "rope": (ROPE, FIXED_EDGES),
    "stiff spring": (ROPE, '<edge stiffness="6000" damping=".1"/>'),
    "rod": (ROPE, FIXED_EDGES + '<elasticity young="100"/>'),
    "cloth": (CLOTH, '<edge equality="true" damping=".1"/>'),
    "shell": (CLOTH, '<elasticity young="2000" thickness=".01" elastic2d="both"/>'),
    "sponge": (SOLID, ELASTIC),
    "trilinear": (SOLID + ' dof="trilinear"', ELASTIC),
    "sponge with damped edges": (SOLID, '<edge damping=".1"/>' + ELASTIC),
}


def flex(kind):
    shape, material = KINDS[kind]
    return f"""<flexcomp name="soft" type="grid" {shape} spacing=".04 .04 .04" pos="-1.2 0 .05"
        euler="0 10 0" mass=".2" radius=".004"><contact selfcollide="none"/>{material}</flexcomp>"""


@pytest.mark.parametrize("kind", KINDS)
def test_a_soft_body_comes_to_lie_as_it_does_under_the_scenes_own_options(tmp_path, kind):
    heights = []
    for change in (lambda spec: None, apply_physics_options):
        change(spec := mujoco.MjSpec.from_file(str(write_scene(tmp_path, FLOOR + flex(kind)))))
        data = mujoco.MjData(model := spec.compile())
        mujoco.mj_step(model, data, round(2 / model.opt.timestep))
        assert not data.warning.number.any()
        heights.append(np.sort(data.flexvert_xpos[:, 2]))
    assert heights[1] == pytest.approx(heights[0], abs=0.003)


@pytest.mark.parametrize("integrator", ["RK4", "implicitfast", "discrete"])
def test_elasticity_runs_whatever_integrator_the_scene_names(tmp_path, integrator):
    options = f'<option integrator="{integrator}" noslip_iterations="3"/>'
    robot = InProcess(write_scene(tmp_path, FLOOR + flex("sponge"), options))
    robot.move_by("base_translate", 0.05)
    robot.settle()
    assert robot.data.body("stretch4").xpos[0] == pytest.approx(0.05, abs=0.003)
    assert np.ptp(robot.data.flexvert_xpos[:, 0]) == pytest.approx(0.04, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("robot", ["stretch4", "stretch3"])
def test_it_drives_and_grasps_beside_a_soft_body(tmp_path, robot):
    scene = write_scene(tmp_path, FLOOR + TABLE + flex("sponge"))
    with Simulation(scene, robots={robot: robot}) as sim:
        assert abs(sim.pull_sensor_data().base_imu[2]) == pytest.approx(9.81, abs=0.05)
        carry_the_cube(sim)

"""The world's force accumulator, and the mouse's spring on top of it."""

import mujoco
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.core.world import World
from robot_sim.viewer.mirror import Mirror


def floating_ball():
    body = '<body><freejoint/><geom size="0.1" mass="2"/></body>'
    xml = f'<mujoco><option gravity="0 0 0"/><worldbody>{body}</worldbody></mujoco>'
    return World(mujoco.MjModel.from_xml_string(xml))


class Push:
    def add_forces(self, model, data):
        data.xfrc_applied[1, 0] += 1
        data.qfrc_applied[1] += 3


class Spring:
    def add_forces(self, model, data):
        data.xfrc_applied[1, :3] -= 50 * (data.xpos[1] - 1) + data.cvel[1, 3:]


def test_loads_add_to_each_other_and_to_the_users_forces_which_they_keep():
    world = floating_ball()
    world.loads += [Push(), Push()]
    world.data.xfrc_applied[1, 0], world.data.qfrc_applied[1] = 4, 2
    world.step(500)
    assert_allclose(world.data.qvel[:3], [(4 + 1 + 1) / 2, (2 + 3 + 3) / 2, 0], atol=1e-12)
    assert (world.data.xfrc_applied.sum(), world.data.qfrc_applied.sum()) == (4, 2)


def test_a_snapshot_under_load_restores_exactly_however_the_run_is_cut():
    world, other = floating_ball(), floating_ball()
    world.loads, other.loads = [Spring()], [Spring()]
    world.step(33)
    other.set_state(world.get_state())
    world.step(40)
    for _ in range(40):
        other.step()
    assert world.data.qpos[0] > 0.1
    assert other.get_state() == world.get_state()


def test_a_drag_settles_at_the_pointer_though_the_viewer_never_draws_again():
    world, perturb = floating_ball(), mujoco.MjvPerturb()
    perturb.select, perturb.active, perturb.localmass = 1, mujoco.mjtPertBit.mjPERT_TRANSLATE, 2
    perturb.refselpos = 0.3, 0, 0.2
    mirror = Mirror(world)
    mirror.drag(perturb)
    world.step(3000)
    assert_allclose(world.data.qpos[:3], perturb.refselpos, atol=1e-3)
    mirror.drag(None)
    assert world.loads == []
    assert_array_equal(world.data.xfrc_applied, np.zeros((2, 6)))

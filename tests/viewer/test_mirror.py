"""What passes between a world and a viewer: forces, through its accumulator, and edits."""

from types import SimpleNamespace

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


def test_a_drag_follows_its_body_into_another_model_and_ends_with_it():
    def change(*names):
        bodies = "".join(
            f'<body name="{n}"><freejoint/><geom size=".1" mass="2" contype="0"/></body>'
            for n in names
        )
        xml = f'<mujoco><option gravity="0 0 0"/><worldbody>{bodies}</worldbody></mujoco>'
        with world.replace_model(mujoco.MjModel.from_xml_string(xml), lambda: None):
            pass

    world, perturb = floating_ball(), mujoco.MjvPerturb()
    change("a", "b")
    perturb.select, perturb.active, perturb.localmass = 2, mujoco.mjtPertBit.mjPERT_TRANSLATE, 2
    perturb.refselpos = 0.3, 0, 0.2
    mirror = Mirror(world)
    model, data = mirror.duplicate()
    mirror.drag(perturb)
    change("b", "c")
    world.step(3000)
    assert_allclose(world.data.xpos[1:], [perturb.refselpos, (0, 0, 0)], atol=1e-3)
    change("c")
    data.qpos[0] = 5  # an edit of what the viewer showed before
    mirror.drag(perturb)
    mirror.return_edits(model, data, None)
    world.step(100)
    assert not world.data.qpos[:3].any()
    assert [mirror.fetch(), mirror.fetch()] == [True, False]
    assert mirror.duplicate()[0].nbody == 2


def test_only_what_was_edited_goes_back_to_a_world_that_has_moved_on():
    world = floating_ball()
    controls = SimpleNamespace(is_paused=lambda: False, reset=world.reset)
    world.data.qvel[0], world.data.qpos[3] = 1, 2
    mirror = Mirror(world)
    model, data = mirror.duplicate()
    world.step(50)
    moved_on = world.get_state()
    mirror.return_edits(model, data, controls)
    assert world.get_state() == moved_on

    data.qpos[2], model.opt.gravity[2], model.opt.timestep = 5, -1, 1
    mirror.return_edits(model, data, controls)
    assert_allclose(world.data.xpos[1], (0.1, 0, 5))
    assert (world.model.opt.gravity[2], world.model.opt.timestep) == (-1, 0.002)
    with world.replace_model(floating_ball().model, lambda: None):
        assert world.model.opt.gravity[2] == -1

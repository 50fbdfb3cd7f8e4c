"""The built-in things and materials."""

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError
from robot_sim.core.archive import pack_scene, unzip_bytes
from robot_sim.houses.textures import KINDS, add_material
from robot_sim.houses.textures.materials import pattern_pixels
from robot_sim.houses.things import CATEGORIES, make_thing
from robot_sim.render import CpuRenderer
from robot_sim.robots.stretch.features import grip_mm
from robot_sim.robots.stretch.grippers import PG4, SG4
from robot_sim.robots.stretch.stretch3 import SG3


def on_a_table(things):
    spec = mujoco.MjSpec()
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[200, 1, 0.1], pos=[0, 0, -0.1])
    for index, thing in enumerate(things):
        thing.add_to(spec, f"thing {index}", (index, 0, 0), heading=index)
    return spec


def seen_points(model, body):
    """Return the vertices that are drawn, in the body's frame."""
    found = []
    for geom in np.flatnonzero((model.geom_bodyid == body) & (model.geom_group == 0)):
        mesh = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        mujoco.mju_quat2Mat(axes := np.empty(9), model.geom_quat[geom])
        found.append(vertices @ axes.reshape(3, 3).T + model.geom_pos[geom])
    return np.vstack(found)


def require_at_rest(model):
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 250)
    assert (data.tree_asleep >= 0).all()
    assert abs(data.qpos - model.qpos0).max() < 1e-3


@pytest.fixture(scope="module")
def everything():
    rng = np.random.default_rng(0)
    things = [make_thing(category, rng) for category in [*CATEGORIES] * 3]
    return things, on_a_table(things).compile()


def test_all_fall_asleep_where_they_are_put(everything):
    require_at_rest(everything[1])


def test_size_origin_and_mass_are_those_of_the_body(everything):
    things, model = everything
    for body, thing in enumerate(things, 1):
        points = seen_points(model, body)
        assert points.min(axis=0) == pytest.approx(thing.size * (-0.5, -0.5, 0), abs=1e-3)
        assert points.max(axis=0) == pytest.approx(thing.size * (0.5, 0.5, 1), abs=1e-5)
        assert model.body_mass[body] == pytest.approx(thing.mass)
        assert 50 < thing.mass / thing.size.prod() < 1200, thing


def test_what_collides_lies_along_what_is_seen_and_fits_every_gripper(everything):
    things, model = everything
    narrowest = min(grip_mm(tool, tool.high) for tool in (SG4, PG4, SG3)) / 1000
    for body, thing in enumerate(things, 1):
        solids = np.flatnonzero((model.geom_bodyid == body) & (model.geom_contype > 0))
        corners = []
        for geom in solids:
            mujoco.mju_quat2Mat(axes := np.empty(9), model.geom_quat[geom])
            reach = abs(axes.reshape(3, 3)) @ model.geom_aabb[geom, 3:]
            corners += [model.geom_pos[geom] - reach, model.geom_pos[geom] + reach]
        assert np.min(corners, axis=0)[2] == pytest.approx(0, abs=1e-9)
        assert (np.ptp(corners, axis=0) / thing.size).tolist() == pytest.approx([1] * 3, abs=0.3), (
            thing
        )
        if thing.category != "bowl":  # whose rim is pinched
            assert np.ptp(corners, axis=0)[1] <= narrowest - 0.01, thing
            assert len(solids) <= 3


def test_a_thing_shows_the_colour_that_it_is_called():
    rng = np.random.default_rng(1)
    model = on_a_table([make_thing(each, rng, "blue") for each in CATEGORIES]).compile()
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    camera = mujoco.MjvCamera()
    camera.distance, camera.elevation = 0.4, -15
    model.vis.map.znear = 1e-4
    with CpuRenderer(model, 48, 48) as renderer:
        for index, category in enumerate(CATEGORIES):
            camera.lookat, camera.azimuth = (index, 0, 0.06), 90 + np.degrees(index)
            renderer.update_scene(data, camera)
            renderer.enable_segmentation_rendering()
            is_thing = renderer.render()[..., 0] > 0
            renderer.disable_segmentation_rendering()
            red, _, blue = renderer.render()[is_thing].T.astype(float)
            assert (blue > 2 * red).mean() > 0.25, category


def test_scenes_share_a_bounded_set_of_files():
    def files(seed, count):
        rng = np.random.default_rng(seed)
        spec = on_a_table([make_thing(each, rng) for each in CATEGORIES])
        for kind in [*KINDS] * count:
            add_material(spec, kind, rng)
        return unzip_bytes(pack_scene(spec))

    many, other = files(0, 30), files(1, 2)
    assert other.keys() <= many.keys()
    assert sum(len(content) for name, content in many.items() if name != "model.xml") < 1.2e6


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if kind.period])
def test_patterns_have_no_seam(kind):
    for variant in range(KINDS[kind].variants):
        pixels = pattern_pixels(kind, variant).astype(float)
        for axis in (0, 1):
            steps = abs(pixels - np.roll(pixels, 1, axis)).mean(axis=1 - axis)
            assert steps[0] <= 1.15 * steps[1:].max()


def test_unknown_names_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(RobotSimError, match="Did you mean 'banana'"):
        make_thing("bananna", rng)
    with pytest.raises(RobotSimError, match="Did you mean 'gray'"):
        make_thing("mug", rng, "grey")
    with pytest.raises(RobotSimError, match="Did you mean 'tile'"):
        add_material(mujoco.MjSpec(), "tiles", rng)

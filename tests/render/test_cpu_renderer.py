"""What the CPU renderer promises beyond looking like MuJoCo."""

from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.errors import RobotSimError
from robot_sim.render import CpuRenderer
from tests.render.scenes import FLOOR, SCENES, SUN, load, scene

FROM_ABOVE = 'pos="0 0 3" projection="orthographic" fovy="2"'


def shoot(renderer, data):
    renderer.update_scene(data, "eye")
    return renderer.render()


def picture(model, data, *size, **options):
    with CpuRenderer(model, *size, **options) as renderer:
        return shoot(renderer, data)


@pytest.mark.parametrize("name", ["lights", "transparency", "horizon"])
def test_images_are_the_same_bits_at_any_thread_count(name):
    model, data = load(SCENES[name])
    first, *others = (picture(model, data, 480, 640, threads=threads) for threads in (1, 2, 7))
    for image in others:
        assert_array_equal(image, first)


@pytest.mark.slow
def test_renderers_on_several_threads_do_not_disturb_each_other():
    loaded = [load(xml) for xml in SCENES.values()]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda pair: picture(*pair), loaded))
    for image, pair in zip(together, loaded, strict=True):
        assert_array_equal(image, picture(*pair))


CHANGES = {
    "colour": lambda model: model.geom("crate").rgba.put(0, 1.0),
    "opacity": lambda model: model.geom("crate").rgba.put(3, 0.4),
    "size": lambda model: model.geom("ball").size.put(0, 0.4),
    "plane size": lambda model: model.geom("floor").size.put(0, 0.8),
    "type": lambda model: model.geom("crate").type.put(0, mujoco.mjtGeom.mjGEOM_ELLIPSOID),
    "group": lambda model: model.geom("ball").group.put(0, 4),
    "material": lambda model: model.geom("ball").matid.put(0, model.mat("dice").id),
    "light colour": lambda model: model.light("lamp").diffuse.put(0, 0.1),
    "light direction": lambda model: model.light("lamp").dir.put(0, 0.1),
    "light off": lambda model: model.light("lamp").active.put(0, 0),
    "thin box": lambda model: model.geom("crate").size.put(0, 0.002),
    "shadow size": lambda model: setattr(model.vis.quality, "shadowsize", 64),
    "shadow cone": lambda model: setattr(model.vis.map, "shadowscale", 0.1),
    "light cone": lambda model: model.light("lamp").cutoff.put(0, 20),
    "no caster": lambda model: model.geom_castshadow.fill(0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_changes_to_the_model_are_followed(change):
    model, data = load(SCENES["primitives"])
    with CpuRenderer(model) as renderer:
        before = shoot(renderer, data)
        CHANGES[change](model)
        mujoco.mj_forward(model, data)
        after = shoot(renderer, data)
    assert (after != before).any()
    assert_array_equal(after, picture(model, data))


def test_a_flex_is_followed_as_it_moves():
    model, data = load(SCENES["flexes"])
    with CpuRenderer(model) as renderer:
        before = shoot(renderer, data)
        mujoco.mj_step(model, data, 100)
        after = shoot(renderer, data)
    assert (after != before).any()
    assert_array_equal(after, picture(model, data))


def test_shadows_do_not_depend_on_where_things_were_before():
    model, data = load(SCENES["lights"])
    rng = np.random.default_rng(0)
    with CpuRenderer(model) as renderer:
        before = shoot(renderer, data)
        for geom, reach in [(1, 0.002), (2, 1.0), (2, 50.0), (3, 0.3)]:
            data.geom_xpos[geom, :2] += reach * rng.uniform(0.5, 1, 2)
            assert_array_equal(shoot(renderer, data), picture(model, data))
        data.geom_xmat[3] = data.geom_xmat[4]
        assert_array_equal(shoot(renderer, data), picture(model, data))
        mujoco.mj_kinematics(model, data)
        assert_array_equal(shoot(renderer, data), before)


@pytest.mark.parametrize(("alphas", "seen"), [((1, 1, 1), 2), ((1, 0.5, 1), 1)])
def test_of_geoms_in_one_place_the_last_that_mujoco_draws_is_seen(alphas, seen):
    boxes = "".join(f'<geom type="box" size="2 2 .1" rgba="1 1 1 {each}"/>' for each in alphas)
    model, data = load(scene(boxes, camera=FROM_ABOVE))
    with CpuRenderer(model, 32, 32) as renderer:
        renderer.enable_segmentation_rendering()
        assert (shoot(renderer, data)[..., 0] == seen).all()


def test_a_shadow_falls_where_geometry_puts_it():
    light = '<light type="directional" pos="0 0 2" dir="1 0 -1"/>'
    things = '<geom type="plane" size="2 2 1"/><geom type="box" size=".2 .3 .001" pos="-.5 0 1"/>'
    image = picture(*load(scene(light + things, camera=FROM_ABOVE)), 200, 200)[..., 0]
    shaded = np.argwhere(image[:, 100:] < 0.8 * image[10, 150]) + np.array([0, 100])
    # At 100 pixels a metre, the shadow spans y from -0.3 to 0.3 and x from 0.3 to 0.7.
    assert_allclose([shaded.min(axis=0), shaded.max(axis=0)], [(70, 130), (129, 169)], atol=1)
    assert len(shaded) == pytest.approx(60 * 40, rel=0.1)


def test_a_distant_texture_does_not_shimmer():
    assets = """<asset>
      <texture name="fine" type="2d" builtin="checker" rgb1="0 0 0" rgb2="1 1 1"
               width="64" height="64"/>
      <material name="fine" texture="fine" texrepeat="700 700" emission="1"/></asset>"""
    floor = '<geom type="plane" size="3 3 1" material="fine"/>'
    assert_allclose(picture(*load(scene(floor, camera=FROM_ABOVE, assets=assets))), 127.5, atol=4)


def test_glass_has_no_seams_where_its_triangles_meet():
    glass = '<geom type="box" size="1 1 .1" rgba="1 1 1 .3" material="glow"/>'
    assets = '<asset><material name="glow" emission="1"/></asset>'
    image = picture(*load(scene(glass, camera=FROM_ABOVE, assets=assets)), 64, 64)
    assert len(np.unique(image)) == 1


def test_antialiasing_averages_four_samples():
    model, data = load(SCENES["primitives"])
    large = picture(model, data, 202, 266).reshape(101, 2, 133, 2, 3)
    assert_allclose(
        picture(model, data, 101, 133, antialias=True), large.mean(axis=(1, 3)), atol=0.51
    )


@pytest.mark.parametrize("size", [(1, 1), (3, 130), (129, 5)])
def test_odd_sizes_are_filled_and_nothing_beyond(size):
    model, data = load(scene('<geom type="plane" size="0 0 1"/>', camera='pos="0 0 3" fovy="1"'))
    memory = np.full(size[0] * size[1] + 32, -1, np.float32)
    with CpuRenderer(model, *size) as renderer:
        renderer.enable_depth_rendering()
        renderer.update_scene(data, "eye")
        renderer.render(out=memory[16:-16].reshape(size))
    assert_allclose(
        memory, np.pad(np.full(size[0] * size[1], 3.0), 16, constant_values=-1), rtol=1e-5
    )


def test_out_is_filled_whatever_its_type_and_layout():
    model, data = load(SCENES["primitives"])
    with CpuRenderer(model) as renderer:
        expected = shoot(renderer, data)
        for out in (np.zeros((240, 320, 3)), np.zeros((240, 320, 3), np.uint8, order="F")):
            assert renderer.render(out=out) is out
            assert_array_equal(out, expected)


def test_modes_switch_as_in_mujoco():
    with CpuRenderer(load(SCENES["primitives"])[0], 8, 6) as renderer:
        renderer.enable_depth_rendering()
        renderer.disable_segmentation_rendering()
        assert renderer.render().shape == (8, 6)
        renderer.enable_segmentation_rendering()
        assert (renderer.render() == np.full((8, 6, 2), -1)).all()
        renderer.disable_segmentation_rendering()
        assert renderer.render().shape == (8, 6, 3)


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e30])
def test_a_geom_that_has_blown_up_is_left_out(value):
    model, data = load(scene(FLOOR + SUN + '<geom size=".2" pos="0 0 .5" material="dice"/>'))
    data.geom_xpos[1] = value
    assert_array_equal(picture(model, data), picture(*load(scene(FLOOR + SUN))))


def test_bad_calls_name_their_cause():
    model, data = load(SCENES["meshes"])
    renderer = CpuRenderer(model)

    def show_missing_mesh():
        renderer.update_scene(data)
        renderer.scene.geoms[1].dataid = 200
        renderer.render()

    def render_closed():
        renderer.close()
        renderer.close()
        renderer.render()

    for call, builtin, message in [
        (lambda: CpuRenderer(model, 100_000, 100_000), ValueError, "too large"),
        (lambda: CpuRenderer(model, 8000, 8000, antialias=True), ValueError, "twice the size"),
        (lambda: CpuRenderer(model, 0), ValueError, "at least 1 x 1"),
        (lambda: CpuRenderer(model, threads=0), ValueError, "threads must be from 1"),
        (lambda: CpuRenderer(model, max_geom=0), ValueError, "max_geom"),
        (lambda: CpuRenderer("model.xml"), TypeError, "MjModel"),
        (lambda: renderer.update_scene(model), TypeError, "MjData"),
        (lambda: renderer.update_scene(data, "eyes"), ValueError, "Did you mean 'eye'"),
        (lambda: renderer.update_scene(data, 1), ValueError, "out of range"),
        (lambda: renderer.update_scene(data, 0.5), TypeError, "a name, an id"),
        (lambda: renderer.render(out=np.zeros((2, 2))), ValueError, r"\(240, 320, 3\)"),
        (show_missing_mesh, ValueError, "mesh 100"),
        (render_closed, RuntimeError, "closed"),
    ]:
        with pytest.raises(builtin, match=message) as caught:
            call()
        assert isinstance(caught.value, RobotSimError)

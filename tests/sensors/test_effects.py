"""Each camera effect, against what optics, geometry or statistics say that it must do."""

import copy
import math
import pickle

import cv2
import gymnasium
import mujoco
import numpy as np
import pytest
from scipy import stats

from robot_sim import CameraEffects, RobotSimError, Simulation
from robot_sim.render.effects.config import checked_effects
from tests.support import python, require

WIDTH, HEIGHT, FOCAL = 160, 120, 120.0
CAMERA = f'pos="0 0 1" fovy="{math.degrees(2 * math.atan(HEIGHT / 2 / FOCAL))}"'
FLAT_LIGHT = '<visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>'
GRAY = '<geom name="floor" type="plane" size="4 4 1" rgba=".5 .5 .499 1"/>'
BLOCK = '<geom type="box" size=".05 .1 .0005" pos="0 0 .4995" rgba=".9 .9 .9 1"/>'


def simulation(effects, world=GRAY, extra=FLAT_LIGHT, **options):
    """A camera looks straight down from a metre, and a twin is fixed beside it."""
    spec = mujoco.MjSpec.from_string(
        f'<mujoco>{extra}<worldbody><camera name="eye" {CAMERA}/><camera name="twin" {CAMERA}/>'
        f"{world}</worldbody></mujoco>"
    )
    options = {"camera_size": (WIDTH, HEIGHT), "renderer": "cpu"} | options
    return Simulation(spec, ["eye"], effects=effects, **options)


def picture(effects, world=GRAY, kind="rgb", **options):
    with simulation(effects, world, **options) as sim:
        return sim.pull_image("eye", kind).astype(float)


def light(levels):
    return (levels / 255) ** 2.2


def test_text_gives_presets_settings_and_ranges():
    effects = CameraEffects.parse("noise=2, clean,exposure=-1:0.5,distractors=3,antialias=false")
    assert effects == CameraEffects(contact_shading=1.3, noise=2, exposure=[-1, 0.5], distractors=3)
    assert checked_effects("plain") is checked_effects("seed=4") is None


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ("realistc", "Did you mean 'realistic'"),
        ("nois=1", "Did you mean 'noise'"),
        ("noise", "needs a value"),
        ("noise=much", "takes a number"),
        ("noise=nan", "finite"),
        ("blur=2:1", "upwards"),
        ("blur=1:2:3", "2 numbers"),
        ("textures=0:1", "must be a number"),
        ("vignetting=2", "from 0 to 1"),
        ("distractors=1.5", "whole"),
        ("distractors=51", "from 0 to 50"),
        (True, "CameraEffects"),
    ],
)
def test_wrong_effects_are_refused_by_name(effects, message):
    with pytest.raises(RobotSimError, match=message):
        simulation(effects)


def test_exposure_white_balance_and_vignetting_scale_the_light():
    plain = light(picture(None))
    ratios = light(picture("exposure=0.5,white_balance=0.25")) / plain
    np.testing.assert_allclose(
        ratios, np.broadcast_to(2 ** np.r_[0.75, 0.5, 0.25], ratios.shape), 0.01
    )
    kept = (light(picture("vignetting=0.4")) / plain)[..., 0]
    assert [kept[60, 80], kept[30, 40], kept[0, 0]] == pytest.approx([1, 0.9, 0.6], abs=0.015)
    assert picture("exposure=4").min() == 255


def test_noise_is_gaussian_independent_and_fixed_by_the_time():
    with simulation("noise=6") as sim:
        first = sim.pull_image("eye")
        assert np.array_equal(sim.pull_image("eye"), first)
        sim.step(0.01)
        noise, later, twin = (
            each - picture(None) for each in (first, sim.pull_image("eye"), sim.pull_image("twin"))
        )
    assert (noise.mean(), noise.std()) == pytest.approx((0, 6), abs=0.08)
    assert abs(stats.kurtosis(noise.ravel())) < 0.08
    others = [np.roll(noise, 1, axis) for axis in range(3)]
    for a, b in [*((noise, each) for each in (*others, later)), (later, twin)]:
        assert abs(np.corrcoef(a.ravel(), b.ravel())[0, 1]) < 0.015


def test_blur_is_opencvs_gaussian():
    sharp = picture(None, GRAY + BLOCK)
    expected = cv2.GaussianBlur(sharp, (0, 0), 2.5, borderType=cv2.BORDER_REPLICATE)
    assert abs(picture("blur=2.5", GRAY + BLOCK) - expected).max() < 1.5
    assert abs(sharp - expected).max() > 40


def test_antialiasing_approaches_each_pixels_true_coverage():
    world = GRAY + BLOCK.replace("/>", ' euler="0 0 20"/>')
    fine = picture(None, world, camera_size=(8 * WIDTH, 8 * HEIGHT))
    truth = cv2.resize(fine, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    plain, smooth = (abs(picture(each, world) - truth).mean() for each in (None, "antialias"))
    assert smooth < 0.5 * plain


def test_contact_shading_darkens_a_right_angle_and_nothing_that_is_open():
    wall = '<geom type="box" size=".1 2 .4" pos=".5 0 .4" rgba=".5 .5 .499 1"/>'
    kept = (light(picture("contact_shading=1", GRAY + wall)) / light(picture(None)))[60, :, 0]
    corner = round(80 + 0.4 * FOCAL)
    assert kept[corner - 1] == pytest.approx(0.5, abs=0.15), "it sees half of the sky"
    assert kept[corner - 1] < kept[corner - 8] < kept[corner - 25] <= kept[:80].min() == 1
    for world in (GRAY.replace("/>", ' euler="50 20 0"/>'), GRAY + BLOCK):  # half a metre above
        assert np.array_equal(picture("contact_shading=1", world), picture(None, world))


@pytest.mark.parametrize("baseline", [0.05, 0.075])
def test_stereo_shadows_are_as_wide_as_the_disparities_differ(baseline):
    depth = picture(f"stereo_baseline={baseline}", GRAY + BLOCK, "depth")
    near, far = FOCAL * baseline / 0.5, FOCAL * baseline / 1.0
    left, right = 68, 92  # of the block
    assert np.flatnonzero((depth[40:80] == 0).all(axis=0)).tolist() == [
        *range(round(far)),  # which the other camera's image does not reach
        *range(left - round(near - far), left),
    ]
    edge = depth[38:82, right]
    assert (edge == 0).any()
    assert (abs(edge - 0.5) < 0.01).any(), "the block looks fatter"
    errors = [depth[40:80, 72:88] - 0.5, depth[:, 100:] - 1.0]
    assert all(abs(each.mean()) < 2e-4 and abs(each).max() < 0.02 for each in errors)
    assert errors[1].std() / errors[0].std() == pytest.approx(4, rel=0.2), "with depth squared"


def test_stereo_is_blind_to_what_is_too_near():
    assert not picture("stereo_baseline=0.12", GRAY + BLOCK, "depth")[40:80, 70:90].any()


@pytest.mark.parametrize("seed", [0, 1])
def test_a_point_falls_where_the_jittered_lens_says(seed):
    ball = '<geom name="ball" size=".03" pos=".4 .25 .1" rgba="1 0 0 1"/>'
    with simulation("lens_jitter=0.2,antialias", GRAY + ball, seed=seed) as sim:
        lens, mask = sim.get_camera_intrinsics("eye"), sim.pull_image("eye")[..., 1] < 64
    expected = cv2.projectPoints(
        np.array([0.4, -0.25, 0.9]), np.zeros(3), np.zeros(3), lens.K, None
    )
    assert np.argwhere(mask).mean(axis=0)[::-1] == pytest.approx(expected[0].ravel(), abs=0.3)
    assert 0.1 < abs(lens.fx - FOCAL) < 0.2 * FOCAL


def test_jitter_moves_fixed_together_cameras_as_one_and_point_clouds_stay_true():
    asleep = FLAT_LIGHT + '<option><flag sleep="enable"/></option>'
    world = GRAY + BLOCK + '<body name="origin"/>'
    with simulation("position_jitter=.05,rotation_jitter=.1", world, asleep) as sim:
        depth = sim.pull_image("eye", "depth")
        assert np.array_equal(sim.pull_image("twin", "depth"), depth)
        heights = sim.pull_point_cloud("eye", "origin")[:, 2]
    assert abs(depth - picture(None, world, "depth")).mean() > 0.005
    assert np.minimum(abs(heights), abs(heights - 0.4995)).max() < 1e-3


ROOM = """<light directional="true" pos="0 -.3 1" dir="0 .3 -1"/>
<geom name="floor" type="plane" size="0 0 1" material="plain"/>
<geom name="shelf" type="box" size=".15 .3 .1" pos="-.35 0 .1" material="plain"/>
<geom name="goal" type="box" size=".15 .15 .001" pos=".35 .2 0" rgba="0 .8 0 1"/>
<body name="loose" pos=".1 -.2 .05"><freejoint/><geom name="loose" type="box" size=".05 .05 .05"/>
</body>"""
PLAIN = '<asset><material name="plain" rgba=".8 .8 .7 1"/></asset>'


@pytest.mark.slow
def test_random_textures_change_the_scenery_and_keep_named_colours():
    geoms = picture(None, ROOM, "segmentation", extra=PLAIN)[..., 0]
    plain, first, again, other = (
        picture(each, ROOM, extra=PLAIN)
        for each in (None, "textures=1", "textures=1", "textures=1,seed=1")
    )
    assert np.array_equal(first, again)
    for varied in (first, other):
        assert np.array_equal(varied[geoms == 3], plain[geoms == 3])
        assert np.median(varied[geoms == 2], axis=0).argsort()[-1] == 1
        assert abs(varied - plain)[geoms < 2].mean() > 5
    assert abs(first - other)[geoms < 2].mean() > 5


def test_a_random_texture_stays_in_place_on_an_endless_floor():
    far = f'<camera name="far" {CAMERA.replace("0 0 1", "0.5 0 1")}/>'
    floor = '<geom type="plane" size="0 0 1"/>'
    with simulation(
        "textures=1,seed=2", floor + far, FLAT_LIGHT + '<statistic extent=".3"/>'
    ) as sim:
        here, there = (sim.pull_image(each).astype(float) for each in ("eye", "far"))
    assert abs(here[:, 60:] - there[:, :-60]).mean() < 0.1 * here.std(axis=(0, 1)).mean()


@pytest.mark.slow
def test_random_lights_move_the_shadows_and_nothing_else():
    dark = PLAIN + '<visual><headlight active="0"/></visual>'
    plain, relit = (picture(each, ROOM, extra=dark).sum(axis=2) for each in (None, "lights=1"))
    in_shadow = [each < 0.7 * np.median(each) for each in (plain, relit)]
    assert (in_shadow[0] != in_shadow[1]).sum() > 30
    depths = (picture(each, ROOM, "depth", extra=PLAIN) for each in (None, "lights=1,textures=1"))
    assert np.array_equal(*depths)


def test_distractors_stand_on_free_surfaces_and_hide_what_is_behind_them():
    with simulation("distractors=12", ROOM + '<body name="origin"/>', PLAIN) as sim:
        depth, seen = (sim.pull_image("eye", kind) for kind in ("depth", "segmentation"))
        points = sim.pull_point_cloud("eye", "origin").reshape(HEIGHT, WIDTH, 3)
        sim.step(0.1)
        assert [each[:2] for each in sim.pull_contacts()] == [("world", "loose")]
    added = depth < picture(None, ROOM, "depth", extra=PLAIN) - 1e-4
    assert np.array_equal(seen[..., 0] == -1, added)
    count, blobs = cv2.connectedComponents(added.astype(np.uint8))
    assert count > 8
    for x, y, z in (points[blobs == blob].T for blob in range(1, count)):
        on_shelf = (abs(x + 0.35) < 0.15) & (abs(y) < 0.3)
        assert (z >= 0.2 * on_shelf - 1e-3).all()
        assert (z < 0.2 * on_shelf + 0.21).all()
        assert np.maximum(abs(x - 0.35), abs(y - 0.2)).min() > 0.14, "not on the goal"
        assert np.maximum(abs(x - 0.1), abs(y + 0.2)).min() > 0.12


def test_a_compiled_scene_takes_all_but_textures_and_distractors():
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{GRAY}</worldbody></mujoco>")
    with pytest.raises(RobotSimError, match="textures=0,distractors=0"):
        Simulation(model, effects="randomized")
    with Simulation(model, effects="randomized,textures=0,distractors=0") as sim:
        assert sim.pull_image("overview").std() > 1


@pytest.mark.slow
def test_opengl_draws_the_same_effects():
    code = f"""
    import os; os.environ["MUJOCO_GL"] = "osmesa"
    from {__name__} import PLAIN, ROOM, picture
    from robot_sim.render.backends import probe_gl
    if probe_gl(["osmesa"])[0].works:
        effects = "randomized,textures=1"
        cpu, gl = (picture(effects, ROOM, extra=PLAIN, renderer=each) for each in ("cpu", "gl"))
        print(abs(gl - cpu).mean(), abs(gl - picture(None, ROOM, extra=PLAIN)).mean())
    """
    with python(code) as child:
        output = child.communicate()[0]
    assert child.returncode == 0
    require(output, "OSMesa does not work here")
    apart, from_plain = map(float, output.split())
    assert apart < 1.5 < 10 < from_plain


@pytest.mark.slow
def test_an_environments_effects_follow_the_episode_and_leave_the_physics_alone():
    options = {"obs_type": "dict", "cameras": ["gripper"], "camera_size": (64, 40), "fps": 10}
    with (
        gymnasium.make("robot_sim/PickCube-v0", effects="randomized", **options) as env,
        gymnasium.make("robot_sim/PickCube-v0", **options) as plain,
    ):
        first, other, again = (env.reset(seed=seed)[0]["pixels"]["gripper"] for seed in (1, 2, 1))
        assert np.array_equal(first, again)
        assert abs(first.astype(int) - other).mean() > 10
        plain.reset(seed=1)
        for _ in range(8):
            action = plain.unwrapped.expert_action()
            ours, theirs = env.step(action)[0], plain.step(action)[0]
        for key in ("agent_pos", "environment_state"):
            assert np.array_equal(ours[key], theirs[key])
        twins = copy.deepcopy(env.unwrapped), pickle.loads(pickle.dumps(env.unwrapped))
        expected = env.step(action)[0]["pixels"]["gripper"]
        for twin in twins:
            assert np.array_equal(twin.step(action)[0]["pixels"]["gripper"], expected)

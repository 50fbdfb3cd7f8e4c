"""The Earth, the Sun's light, the orbital frame and planned paths, in videos and for viewers."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import robot_sim.runtime as rt
from robot_sim import RobotSimError, Simulation
from robot_sim.core.state import physics_state_of
from robot_sim.orbit import MjoSpec, OrbitInit
from robot_sim.planning import MppiConfig, MppiPlanner
from robot_sim.render.overlay import Overlay, checked_paths
from robot_sim.render.video import import_av
from robot_sim.runtime.frame_renderer import FrameRenderer
from robot_sim.scene.worlds import make_world
from robot_sim.viewer.mirror import Mirror
from tests.orbit.scenes import build, document

EARTH = 6378.137
NOON = 827_280_000.0  # at Greenwich, on 20 March 2026, when the Sun is along +x
# It looks along -x, with +z up and +y to the right.
BALL = """<camera name="eye" pos="2 0 0" xyaxes="0 1 0 0 0 1" fovy="90"/>
<body name="ball" pos="{}"><freejoint/><geom size=".3" mass="1" rgba="1 1 1 1"/></body>"""
SIZE = 120


def pictures(settings, *orbits, place="0 0 0"):
    model, data = build(BALL.format(place), settings=settings)
    renderer = FrameRenderer(model.mj_model, "eye", (SIZE, SIZE), {})
    for orbit in orbits:
        data.reset(orbit)
        state = physics_state_of(model.mj_model, data.mj_data)
        yield renderer.draw(state, [], Overlay(data.component.sky())).astype(int)


@pytest.mark.slow
def test_the_earth_has_its_angular_size_and_turns_under_the_chief():
    # At 11:00 the Sahara is under the Sun, and twelve hours later the Pacific.
    above = 3 * EARTH * np.array([np.cos(0.4), 0, np.sin(0.4)])
    orbits = [OrbitInit([3 * EARTH, 0, 0], [0, 4, 0], NOON)]
    orbits += [OrbitInit(above, [0, 4, 0], NOON + 3600 * hours) for hours in (-1, 11)]
    whole, morning, night = pictures('show_earth="true"', *orbits, place="4 0 0")
    radius = np.sqrt((whole.sum(axis=2) > 60).sum() / np.pi)
    assert radius == pytest.approx(SIZE / 2 * np.tan(np.arcsin(1 / 3)), rel=0.03)
    below = np.s_[round(SIZE / 2 * (1 + np.tan(0.4))) - 1 :, SIZE // 2 - 1 :]
    (red, _, blue), (sea_red, _, sea_blue) = (
        each[below][:2, :2].mean((0, 1)) for each in (morning, night)
    )
    assert red > blue + 30
    assert sea_blue > sea_red + 20


def test_sunlight_comes_from_the_sun_and_ends_in_the_shadow():
    june = NOON + 92.8 * 86400  # the Sun is towards +y, and 23.4 degrees north
    day, night = pictures(
        'show_sunlight="true"', *(OrbitInit([0, y, 0], [7, 0, 0], june) for y in (7000, -7000))
    )
    rows, columns = np.indices((SIZE, SIZE)) - (SIZE - 1) / 2
    gain = (day - night).sum(axis=2)
    assert np.degrees(np.arctan2(-(gain * rows).sum(), (gain * columns).sum())) == pytest.approx(
        23.4, abs=2
    )
    assert night.max() < 90 < 200 < day.max()


def test_a_viewer_gets_the_frame_and_paths_and_the_worlds_model_stays_blank():
    spec = MjoSpec.from_xml_string(document(BALL.format("0 0 0")))
    spec.mjorbit.show_earth = spec.mjorbit.show_frame = True
    world, data = make_world(spec.compile())
    data.reset(OrbitInit([0, 0, 7000], [7, 0, 0]))
    world.paths, blank = checked_paths(np.zeros((500, 80, 3))), world.model.tex_data.copy()
    mirror = Mirror(world)
    model, shown = mirror.duplicate()
    geoms = []
    for marker in mirror.markers(shown, mujoco.MjvCamera(), textured=False):
        marker(geom := mujoco.MjvGeom())
        geoms.append(geom)
    arrows = [
        each.mat.reshape(3, 3)[:, 2] for each in geoms if each.type == mujoco.mjtGeom.mjGEOM_ARROW
    ]
    assert_allclose(arrows, [[0, 0, 1], [1, 0, 0], [0, 1, 0]], atol=1e-6)
    tiles = [each.rgba for each in geoms if each.type == mujoco.mjtGeom.mjGEOM_BOX]
    assert (len(geoms) - len(tiles), len(tiles)) == pytest.approx((400, 400), abs=100)
    assert np.mean(tiles, axis=0)[0] > 0.6  # the Arctic's ice
    assert (model.tex_data != blank).any()
    assert (world.model.tex_data == blank).all()


def test_a_planners_paths_are_its_rollouts_and_show_in_a_video(tmp_path):
    jet = '<thruster body="ball" pos="0 0 0" dir="0 1 0" force_limit="9"/>'
    anchor = '<body pos="0 0 -9"><freejoint/><geom size=".1" mass="1e9"/></body>'
    model, data = build(BALL.format("0 .4 .6") + anchor, jet)
    config = MppiConfig(horizon=1.0, num_rollouts=4, sigma=0, seed=0)
    planner = MppiPlanner(model, config, lambda *_: [3, np.nan, 1, 2])
    with pytest.raises(RobotSimError, match="update_action"):
        planner.paths("ball")
    planner.reset(data, [[2.0]] * 4)
    planner.update_action(data)
    paths = planner.paths("ball")
    assert paths.shape == (3, 25, 3)
    assert_allclose(paths[0, [0, -1]], [[0, 0.4, 0.6], [0, 1.4, 0.6]], atol=1e-5)
    with pytest.raises(KeyError, match="Did you mean 'ball'"):
        planner.paths("bal")

    with rt.RuntimeManager() as rm:
        video = rt.VideoRecorder(tmp_path / "a.mp4", "eye", width=SIZE, height=SIZE)
        video.setup(model).register_to_rm(rm)
        rm.show_paths(paths[0])
        rm.step(model, data)
    with import_av().open(video.path) as container:
        image = next(container.decode(video=0)).to_ndarray(format="rgb24").astype(int)
    rows, columns = np.nonzero(image[..., 0] > image[..., 2] + 100)
    assert (rows.mean(), columns.max()) == pytest.approx((60 - 0.6 * 30, 60 + 1.4 * 30), abs=3)


@pytest.mark.parametrize("bad", [[1, 2, 3], np.zeros((2, 2)), [[0, 0, np.nan]], "up"])
def test_bad_paths_are_refused(bad):
    with pytest.raises(RobotSimError, match="paths"):
        Simulation(mujoco.MjSpec()).show_paths(bad)

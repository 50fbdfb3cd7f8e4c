import av
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim import RobotSpec, Simulation, Simulator
from robot_sim.render.backends import probe_gl
from robot_sim.render.gl.probe import allowed_platforms
from robot_sim.runtime import VideoRecorder
from tests.clients.scenes import ARM, BALL

SIZE = (160, 120)
FLOOR = '<geom name="floor" type="plane" size="0 0 .1"/><light pos="0 0 2"/>'
ROOM = "".join(
    f'<geom name="{name}" type="box" pos="{pos}" size="{size}"/>'
    for name, pos, size in [
        ("east", "1 0 .6", ".05 1 .6"),
        ("west", "-1 0 .6", ".05 1 .6"),
        ("north", "0 1 .6", "1 .05 .6"),
        ("south", "0 -1 .6", "1 .05 .6"),
        ("ceiling", "0 0 1.2", "1 1 .05"),
    ]
)
RED = '<geom name="red" type="box" size=".3 .2 .2" rgba="1 0 0 1"/>'
CART = f'<body name="cart" pos="0 0 .2"><freejoint/>{RED}</body>'


def scene(bodies, rest=""):
    return mujoco.MjSpec.from_string(f"<mujoco><worldbody>{bodies}</worldbody>{rest}</mujoco>")


def labels(sim):
    return sim.pull_image("overview", "segmentation")[..., 0]


def share_in_frame(sim, prefix):
    """Return the share of the picture that shows these geoms or bodies, unless it cuts them off."""
    model = sim.model
    names = [
        (model.geom(i).name, model.body(model.geom_bodyid[i]).name) for i in range(model.ngeom)
    ]
    shown = np.isin(
        labels(sim), [i for i, n in enumerate(names) if any(m.startswith(prefix) for m in n)]
    )
    return shown.mean() * (shown.sum() == shown[1:-1, 1:-1].sum())


def camera_position(sim):
    """Fit the rigid motion between the cloud in the camera's frame and in the world."""
    own, world = (sim.pull_point_cloud("overview", frame) for frame in (None, "world"))
    return np.linalg.lstsq(np.column_stack([own, np.ones(len(own))]), world)[0][3]


@pytest.mark.slow
def test_a_served_compiled_model_gets_it_and_stays_as_it_was():
    model = scene(FLOOR + CART).compile()
    with Simulator(model, ["overview"], camera_size=SIZE) as sim:
        sim.start(headless=True, lockstep=True)
        before, image = sim.get_state(), sim.pull_image("overview")
        assert image[60, 80, 0] > 3 * image[60, 80, 1] + 30
        assert_array_equal(sim.pull_camera_data().get_camera_data("overview")[..., ::-1], image)
        assert_array_equal(sim.observe()["observation.images.overview"], image)
        assert (sim.model.ncam, sim.get_state()) == (0, before)
        frames = sim.subscribe("overview")
        sim.step(0.1)
        assert next(frames).get_camera_data("overview").shape == image.shape


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["cpu", "gl"])
def test_its_depth_puts_the_floor_and_a_box_where_they_are(renderer):
    if renderer == "gl" and not any(each.works for each in probe_gl(allowed_platforms())):
        pytest.skip("OpenGL does not work here")
    with Simulation(scene(FLOOR + ROOM + CART), camera_size=SIZE, renderer=renderer) as sim:
        is_hit = sim.pull_image("overview", "depth") > 0
        seen, points = labels(sim)[is_hit], sim.pull_point_cloud("overview", "world")
        assert_allclose(points[seen == sim.model.geom("floor").id, 2], 0, atol=2e-3)
        box = np.abs(points[seen == sim.model.geom("red").id] - (0, 0, 0.2)) / (0.3, 0.2, 0.2)
        assert len(box) > 1000
        assert_allclose(box.max(axis=1), 1, atol=0.01)


def test_it_sees_an_arm_in_a_closed_room_and_stands_still_while_that_moves():
    camera = '<camera name="inside" pos="0 0 .5" xyaxes="0 -1 0 0 0 1"/>'
    robots = {"arm": RobotSpec(ARM, position=(0, 0, 0.1))}
    sim = Simulation(
        scene(FLOOR + ROOM + camera), ["overview", "inside"], robots=robots, camera_size=SIZE
    )
    start = camera_position(sim)
    for waist, shoulder in [(0, 0), (2.5, 1.5), (-2, 0.3)]:
        sim.set_joint_position("waist", waist)
        sim.set_joint_position("shoulder", shoulder)
        assert share_in_frame(sim, "arm/") > 0.005
        assert_allclose(camera_position(sim), start, atol=1e-6)
    assert {sim.model.geom(name).id for name in ("west", "north", "floor")} <= {*labels(sim).flat}
    assert_array_equal(sim.observe()["observation.images.inside"], sim.pull_image("inside"))
    assert (sim.pull_image("inside", "segmentation")[60, 80, 0]) == sim.model.geom("east").id


SLIDING = f'<body name="cart"><joint name="x" type="slide" axis="1 0 0"/>{RED}</body>'


@pytest.mark.parametrize("cart", [CART, SLIDING])
def test_it_follows_what_drives_and_depends_on_the_state_alone(cart):
    sim, other = (Simulation(scene(FLOOR + cart), camera_size=SIZE) for _ in range(2))
    start = camera_position(sim)
    for x in (0.01, 3, 40):
        if cart is CART:
            sim.set_body_pose("cart", (x, 0, 0.2), (1, 0, 0, x))
        else:
            sim.set_joint_position("x", x)
        assert_allclose(camera_position(sim) - start, (x, 0, 0), atol=1e-4)
    other.set_state(sim.get_state())
    assert_array_equal(other.pull_image("overview"), sim.pull_image("overview"))


@pytest.mark.parametrize("size", [0.001, 1, 100])
def test_a_pendulum_of_any_size_stays_in_the_picture(size):
    geom = (
        f'<geom name="rod" type="capsule" size="{size / 10}" fromto="0 0 0 {size} 0 0" mass="1"/>'
    )
    joint = '<joint name="j" axis="0 1 0" range="-20 100"/>'
    sim = Simulation(scene(f"<body>{joint}{geom}</body>"), camera_size=SIZE)
    for angle in (-0.34, 0.7, 1.74):
        sim.set_joint_position("j", angle)
        assert share_in_frame(sim, "rod") > 0.02


@pytest.mark.slow
def test_two_robots_far_apart_both_show_and_an_added_body_changes_nothing():
    robots = {name: RobotSpec(ARM, position=(x, x, 0.3)) for name, x in (("a", -4), ("b", 4))}
    sim = Simulation(scene(FLOOR), ["overview"], robots=robots)
    start = camera_position(sim)
    sim.add_body("ball", BALL, (30, 0, 1))
    assert min(share_in_frame(sim, "a/"), share_in_frame(sim, "b/")) > 0
    assert_allclose(camera_position(sim.robots["b"]), start, atol=1e-4)


def test_a_scene_where_nothing_moves_shows_and_a_scenes_own_overview_is_kept():
    assert share_in_frame(Simulation(scene(RED), camera_size=SIZE), "red") > 0.05
    own = Simulation(scene(CART + '<camera name="overview" pos="0 0 5"/>'), camera_size=SIZE)
    assert own.pull_image("overview", "depth")[60, 80] == pytest.approx(4.6, abs=1e-3)


def test_a_video_shows_what_the_camera_does(tmp_path):
    sim = Simulation(scene(FLOOR + ROOM + CART), camera_size=SIZE)
    with sim.record(VideoRecorder(tmp_path / "a.mp4", "overview", width=160, height=120)):
        sim.step(0.1)
    with av.open(tmp_path / "a.mp4") as video:
        frame = next(video.decode(video=0)).to_ndarray(format="rgb24")
    assert np.abs(frame.astype(int) - sim.pull_image("overview")).mean() < 6

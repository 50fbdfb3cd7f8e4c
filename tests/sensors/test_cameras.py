import functools

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSpec, SensorNoise, Simulation, StretchCameras, StretchMujocoSimulator
from robot_sim.render.backends import probe_gl
from tests.support import FLOOR, require, write_scene

try:
    import cv2
except ImportError:  # OpenCV's wheel needs libGL
    cv2 = None

SIX = StretchCameras.all_stretch4()
OPTICAL_LINKS = {
    "cam_gripper_se4_left_rgb": "gripper_left_camera_color_optical_frame",
    "cam_gripper_se4_right_rgb": "gripper_right_camera_color_optical_frame",
    "cam_gripper_se4_stereo_depth": "gripper_stereo_camera_color_optical_frame",
    "cam_nav_rgb_se4_left": "camera_left_optical_link",
    "cam_nav_rgb_se4_right": "camera_right_optical_link",
    "cam_nav_rgb_se4_center": "camera_center_optical_link",
}
MARKER = """
<body name="marker" mocap="true" pos="0 0 -5">
  <geom name="marker" size=".008" material="green" contype="0" conaffinity="0"/>
</body>"""
GREEN = '<asset><material name="green" rgba="0 1 0 1" emission="1" specular="0"/></asset>'


@functools.cache
def has_gl():
    return any(report.works for report in probe_gl())


def served(scene=None, renderer="cpu", **options):
    require(renderer == "cpu" or has_gl(), "needs OpenGL, such as Mesa")
    sim = StretchMujocoSimulator(scene, renderer=renderer, **options)
    sim.start(headless=True, lockstep=True)
    return sim


def started(scene=None, renderer="cpu", robot="stretch4", **options):
    """Only OpenGL needs a process of its own. `room` covers the way of frames through one."""
    if renderer == "gl":
        return served(scene, renderer, **options)
    return Simulation(scene, robots={"stretch4": robot}, renderer=renderer, **options)


@pytest.fixture(scope="module")
def room():
    with served(cameras_to_use=[*SIX, "overview"]) as sim:
        yield sim


def project(point, lens):
    require(cv2, "needs OpenCV")
    function = cv2.fisheye.projectPoints if lens.model == "kannala_brandt" else cv2.projectPoints
    pixels, _ = function(point.reshape(1, 1, 3), np.zeros(3), np.zeros(3), lens.K, lens.distortion)
    return pixels.ravel()


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["cpu", "gl"])
@pytest.mark.parametrize("size", [None, (333, 411)])
def test_a_known_point_lands_where_opencv_projects_it(tmp_path, renderer, size):
    scene = write_scene(tmp_path, FLOOR + MARKER, GREEN)
    with started(scene, renderer=renderer, camera_size=size) as sim:
        for name, link in OPTICAL_LINKS.items():
            lens, pose = sim.get_camera_intrinsics(name), sim.get_link_pose(link)
            directions = [(-0.45, -0.3, 1), (0.5, -0.1, 1)]
            if lens.model == "kannala_brandt":
                directions = [(0.1, 0.2, 1), (1.2, -0.9, 1), (-2.5, 0.3, 1)]
            for direction in directions:
                point = 0.3 * np.array(direction) / np.linalg.norm(direction)
                sim.set_body_pose("marker", pose[:3, :3] @ point + pose[:3, 3])
                image = sim.pull_image(name)
                assert image.shape[:2] == (lens.height, lens.width)
                if image.ndim == 3:
                    seen = image[..., 1].astype(int) - image[..., 0] > 100
                else:
                    seen = (image > 0) & (image < 0.31)
                    seen[int(lens.cy) :] = False  # the fingers are down there
                rows, columns = np.nonzero(seen)
                error = (columns.mean(), rows.mean()) - project(point, lens)
                assert np.linalg.norm(error) < 1, (name, direction)


def test_frames_have_the_makers_sizes_and_calibration(room):
    cameras = room.pull_camera_data()
    shapes = [getattr(cameras, camera.name).shape for camera in SIX]
    gripper, fisheye = (400, 640), (1200, 1920, 3)
    assert shapes == [(*gripper, 3), (*gripper, 3), gripper, fisheye, fisheye, (965, 1280, 3)]
    assert cameras.cam_gripper_se4_stereo_depth.dtype == np.float32
    assert cameras.cam_gripper_K.ravel()[[0, 4, 2, 5]] == pytest.approx(
        (396.84, 396.93, 313.50, 214.98), abs=0.01
    )
    for camera in SIX:
        settings, lens = camera.initial_camera_settings, room.get_camera_intrinsics(camera)
        assert settings.get_intrinsic_params_k() == lens.K.ravel().tolist()
        assert settings.get_distortion_params_d() == lens.distortion.tolist()
        assert settings.get_projection_matrix_p()[4:7] == lens.K[1].tolist()
        assert room.model.camera(camera.camera_name_in_mjcf)


@pytest.mark.slow
def test_the_fisheyes_span_196_degrees_and_are_black_outside(room):
    for camera in ("cam_nav_rgb_se4_left", "cam_nav_rgb_se4_right"):
        lens = room.get_camera_intrinsics(camera)
        row = room.pull_camera_data().get_camera_data(camera, auto_rotate=False)[round(lens.cy)]
        lit = np.flatnonzero(row.any(axis=1))
        rays = lens.rays()[round(lens.cy), [lit[0], lit[-1]]]
        assert np.degrees(np.arccos(rays[:, 2]).sum()) == pytest.approx(196, abs=6)
        assert not row[: round(lens.cx) - 826].any()


def test_frames_come_upright_and_in_bgr_unless_asked_otherwise(tmp_path):
    sky = (
        '<asset><texture type="skybox" builtin="flat" rgb1="0 0 1" rgb2="0 0 1" width="8"/></asset>'
    )
    red_floor = '<geom type="plane" size="4 4 1" rgba="1 0 0 1"/><light directional="true"/>'
    rgb = StretchCameras.rgb_stretch4()
    scene = write_scene(tmp_path, red_floor, sky)
    with started(scene, cameras_to_use=rgb, camera_size=(160, 100)) as sim:
        cameras = sim.pull_camera_data()
    assert list(cameras.get_all()) == sorted(rgb, key=lambda camera: camera.value)
    for camera, image in cameras.get_all().items():
        assert image.flags.c_contiguous
        blue, _, red = np.moveaxis(image.astype(int), -1, 0)
        assert np.argwhere(blue > red + 50)[:, 0].mean() < np.argwhere(red > blue + 20)[:, 0].mean()
        assert image.shape[:2] == ((160, 100) if "nav" in camera.name else (100, 160))
        raw = cameras.get_camera_data(camera, auto_rotate=False, auto_correct_rgb=False)
        assert np.array_equal(raw, getattr(cameras, camera.name))


@pytest.mark.slow
@pytest.mark.parametrize("renderer", ["cpu", "gl"])
def test_depth_is_metres_along_the_axis_and_zero_past_a_metre(tmp_path, renderer):
    wall = '<geom type="box" size=".1 9 9" pos="1.2 0 0"/>'
    camera = StretchCameras.cam_gripper_depth
    with started(write_scene(tmp_path, FLOOR + wall), renderer, cameras_to_use=[camera]) as sim:
        distance = 1.1 - sim.get_link_pose("gripper_stereo_camera_color_optical_frame")[0, 3]
        cameras = sim.pull_camera_data()
        assert cameras.cam_gripper_depth[:150] == pytest.approx(distance, abs=0.002)
        colors = cameras.get_camera_data(camera, use_depth_color_map=True).astype(int)
        fingers = np.unravel_index(cameras.cam_gripper_depth.argmin(), (400, 640))
        assert colors[fingers][2] > colors[fingers][0], "near is red"
        assert colors[0, 0, 0] > colors[0, 0, 2], "far is blue"

        cloud = sim.pull_point_cloud(camera, "world")
        assert cloud[cloud[:, 0] > 0.7, 0] == pytest.approx(1.1, abs=0.002)
        assert np.array_equal(sim.pull_point_cloud(camera)[:, 2].size, len(cloud))
        sim.set_body_pose("stretch4", (-0.3, 0, 0))
        assert not sim.pull_camera_data().cam_gripper_depth[:150].any()


def test_a_fisheyes_point_cloud_lies_on_the_floor(tmp_path):
    robot = RobotSpec("stretch4", position=(3, 1, 0))
    with started(write_scene(tmp_path), robot=robot, camera_size=(480, 300)) as sim:
        cloud = sim.pull_point_cloud("cam_nav_rgb_se4_left", "base_footprint")
    reach = np.hypot(cloud[:, 0], cloud[:, 1])
    assert np.percentile(np.abs(cloud[(reach > 0.7) & (reach < 3), 2]), 99) < 0.02


def test_depth_noise_grows_with_the_square_of_depth(tmp_path):
    scene = write_scene(tmp_path, FLOOR + '<geom type="box" size=".1 9 9" pos="1.2 0 0"/>')
    with started(scene, noise=SensorNoise(depth=0.01)) as sim:
        wall = sim.pull_image("cam_gripper_depth")[:150]
        assert np.array_equal(wall, sim.pull_image("cam_gripper_depth")[:150])
    assert wall.std() == pytest.approx(0.01 * wall.mean() ** 2, rel=0.05)


def test_segmentation_and_scene_cameras_go_by_name(room):
    labels = room.pull_image("overview", "segmentation")
    cube = (labels == (room.model.geom("cube").id, int(mujoco.mjtObj.mjOBJ_GEOM))).all(axis=-1)
    blue, green, red = room.pull_camera_data().get_camera_data("overview")[cube].mean(axis=0)
    assert cube.sum() > 50
    assert red > 2 * max(green, blue)
    with pytest.raises(KeyError, match="Did you mean 'overview'"):
        room.pull_image("overveiw")


@pytest.mark.parametrize("camera", SIX)
def test_no_camera_is_blinded_by_its_housing(room, camera):
    labels = room.pull_image(camera, "segmentation")[..., 0]
    # Past that angle a fisheye looks along the head, as the real one does.
    ahead = room.get_camera_intrinsics(camera).rays()[..., 2] > np.cos(np.radians(70))
    bodies = room.model.geom_bodyid[labels[ahead & (labels >= 0)]]
    assert (
        room.model.body("head_link" if "nav" in camera.name else "gripper_camera_link").id
        not in bodies
    )
    assert len(np.unique(bodies)) > 5


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "opening"), [("sg4", 0.6), ("sg4", 1.0), ("pg4", 0.5)])
def test_opencv_finds_the_fingertip_tags(tool, opening):
    require(cv2, "needs OpenCV")
    detector = cv2.aruco.ArucoDetector(cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_6X6_250))
    with started(robot=RobotSpec("stretch4", tool=tool), cameras_to_use=["cam_gripper_rgb"]) as sim:
        sim.move_to("gripper", opening)
        sim.wait_command()
        corners, ids, _ = detector.detectMarkers(
            sim.pull_camera_data().get_camera_data("cam_gripper_rgb")
        )
        assert ids is not None
        found = dict(zip(ids.ravel().tolist(), corners, strict=True))
        assert set(found) == {200, 201}
        to_camera = np.linalg.inv(sim.get_link_pose("gripper_left_camera_color_optical_frame"))
        for tag, side in ((200, "left"), (201, "right")):
            middle = (to_camera @ sim.get_link_pose(f"aruco_fingertip_{side}_link"))[:3, 3]
            pixel = project(middle, sim.get_camera_intrinsics("cam_gripper_rgb"))
            assert found[tag][0].mean(axis=0) == pytest.approx(pixel, abs=3)


@pytest.mark.slow
def test_the_led_ring_shows_its_colour_and_blinks_in_simulated_time(tmp_path):
    above = '<camera name="above" pos="0 0 2" resolution="64 64"/>'
    with served(write_scene(tmp_path, FLOOR + above), cameras_to_use=["above"]) as sim:
        ring = sim.pull_image("above", "segmentation")[..., 0] == sim.model.geom("led_ring").id

        def color():
            return sim.pull_camera_data().scene_cameras["above"][ring].mean(axis=0)

        sim.set_led_ring((0, 1, 0), "blink", period_s=1)
        lit, state = color(), sim.get_state()
        assert lit[1] > 200 > 100 > lit[0]
        sim.step(0.7)
        assert color().max() < 100
        sim.set_state(state)
        assert np.array_equal(color(), lit)
        for bad in ({"color": (1, 0)}, {"period_s": 0}, {"animation": "spin"}, {"alpha": 2}):
            with pytest.raises(ValueError, match=next(iter(bad))):
                sim.set_led_ring(**bad)


@pytest.mark.slow
def test_a_scenes_near_plane_moves_its_own_cameras_but_not_stretchs(tmp_path):
    path = tmp_path / "hall.xml"
    path.write_text(
        f"""<mujoco><statistic extent="200"/><visual><map znear=".005"/></visual><worldbody>{FLOOR}
        <camera name="down" pos="2 0 2" resolution="16 16" fovy="5"/>
        <geom type="box" size=".2 .2 .01" pos="2 0 1.5"/></worldbody></mujoco>"""
    )
    with started(path, camera_size=(64, 40)) as sim:
        floor = sim.pull_point_cloud("down", frame="world")
        fingers = sim.pull_image(StretchCameras.cam_gripper_depth)
    assert len(floor) == 64 * 40
    assert abs(floor[:, 2]).max() < 1e-4
    assert ((fingers > 0) & (fingers < 0.3)).mean() > 0.01

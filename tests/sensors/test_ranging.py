import mujoco
import numpy as np
import pytest

from robot_sim import LineSensorCode, SensorNoise
from tests.support import FLOOR, InProcess, write_scene

WALL_AHEAD = '<geom type="box" size=".5 50 2" pos="2.5 0 2"/>'
WALL_LEFT = '<geom type="box" size="50 .5 2" pos="0 3.5 2"/>'
TURNED_LEFT = (np.sqrt(0.5), 0, 0, np.sqrt(0.5))


@pytest.fixture(scope="module")
def corner(tmp_path_factory):
    return write_scene(tmp_path_factory.mktemp("corner"), FLOOR + WALL_AHEAD + WALL_LEFT)


def test_the_scan_is_the_closed_form_of_two_walls(corner):
    robot = InProcess(corner)
    robot.move_to("lift", 0.03)  # which lowers the gripper into the plane of the scan
    robot.settle()
    bearings = np.radians(180 + np.arange(360))
    nearness = np.max([np.cos(bearings) / 2, np.sin(bearings) / 3, np.full(360, 1 / 10)], axis=0)
    assert robot.measure("sensor_data").lidar == pytest.approx(1 / nearness, rel=0.003)


def test_the_scan_turns_with_the_base(corner):
    scan = InProcess(corner, start_rotation_quat=TURNED_LEFT).measure("sensor_data").lidar
    assert scan[[0, 90, 180, 270]] == pytest.approx([10, 2, 3, 10], abs=1e-3)


def test_the_imu_feels_gravity_acceleration_and_turning(corner):
    robot = InProcess(corner, start_rotation_quat=TURNED_LEFT)
    at_rest = robot.measure("sensor_data")
    assert at_rest.base_imu == pytest.approx((0, 0, 9.81), abs=0.02)
    assert at_rest.base_quat == pytest.approx(TURNED_LEFT, abs=1e-3)
    robot.set_base_velocity(0.3, 0, 0)
    robot.run(0.5)
    felt = [(robot.run(1 / 300), robot.measure("sensor_data").base_imu)[1] for _ in range(60)]
    assert np.mean(felt, axis=0) == pytest.approx((0.25, 0, 9.81), abs=0.03)
    assert np.ptp(felt, axis=0).max() < 0.04
    robot.set_base_velocity(0, 0, 0.7)
    robot.run(3)
    assert robot.measure("sensor_data").base_gyro == pytest.approx((0, 0, 0.7), abs=0.01)


def test_line_sensors_read_the_makers_figure_on_a_flat_floor(corner):
    data = InProcess(corner, start_rotation_quat=TURNED_LEFT).measure("sensor_data")
    assert data.line_sensor_ranges == pytest.approx(np.full((6, 320), 0.2297), abs=3e-4)
    assert (data.line_sensor_codes == LineSensorCode.valid).all()
    assert data.line_sensor_points[..., 2] == pytest.approx(0, abs=1e-4)
    front = data.line_sensor_points[0]
    assert front[0, 1] > 0 > front[-1, 1]
    middles = data.line_sensor_points.mean(axis=1)
    assert (np.diff(np.unwrap(np.arctan2(middles[:, 1], middles[:, 0]))) < 0).all()


@pytest.mark.parametrize(
    ("below", "code"),
    [
        ('<geom type="plane" size="9 9 1" pos="0 0 -.6"/>', LineSensorCode.beyond_limit),
        ("", LineSensorCode.no_return),
    ],
)
def test_line_sensors_see_a_cliff(tmp_path, below, code):
    landing = '<geom type="box" size="1.15 2 .05" pos="-.85 0 -.05"/>'
    data = InProcess(write_scene(tmp_path, landing + below)).measure("sensor_data")
    assert (data.line_sensor_codes[0] == code).all()
    assert np.isnan(data.line_sensor_ranges[0]).all()
    assert np.isnan(data.line_sensor_points[0]).all()
    assert (data.line_sensor_codes[3] == LineSensorCode.valid).all()


def test_in_a_closed_room_every_ray_of_the_3d_lidars_lands_on_a_wall_or_the_robot(tmp_path):
    walls = "".join(
        f'<geom type="plane" size="9 9 1" pos="{pos}" zaxis="{normal}"/>'
        for pos, normal in (
            ("3 0 0", "-1 0 0"),
            ("-3 0 0", "1 0 0"),
            ("0 2 0", "0 -1 0"),
            ("0 -2 0", "0 1 0"),
            ("0 0 3", "0 0 -1"),
        )
    )
    scene = write_scene(tmp_path, FLOOR + walls)
    robot = InProcess(scene, start_translation=(1, 0, 0), start_rotation_quat=TURNED_LEFT)
    for side, cloud in robot.measure("lidar_points").items():
        assert cloud.shape == (32_000, 3)
        x, y, z = 1 - cloud[:, 1], cloud[:, 0], cloud[:, 2]
        on_wall = np.min(np.abs([np.abs(x) - 3, np.abs(y) - 2, z, z - 3]), axis=0) < 1e-3
        assert 0.9 < on_wall.mean() < 0.999
        on_robot = cloud[~on_wall]
        assert np.abs(on_robot[:, :2]).max() < 0.6
        assert (on_robot[:, 0] > 0.4).any(), "it should see the gripper"

        mount = robot.get_link_pose(f"lidar_{side}_link")
        local = (np.column_stack([x, y, z]) - mount[:3, 3]) @ mount[:3, :3]
        reach = np.linalg.norm(local, axis=1)
        assert reach.min() > 0.08, "it should not see its housing"
        elevation = np.degrees(np.arcsin(local[:, 2] / reach))
        assert (elevation.min(), elevation.max()) == pytest.approx((-4.316, 89.078), abs=0.05)


def test_the_3d_lidars_agree_with_single_rays_in_the_default_room():
    robot = InProcess()
    cloud = robot.measure("lidar_points")["left"][::97]
    base, origin = robot.get_link_pose("base_footprint"), robot.get_body_pose("lidar_left_link")[0]
    rays = cloud @ base[:3, :3].T + base[:3, 3] - origin
    groups, head = np.array([1, 1, 1, 0, 0, 0], np.uint8), robot.model.body("head_link").id
    found = [mujoco.mj_ray(robot.model, robot.data, origin, r, groups, 1, head, None) for r in rays]
    assert found == pytest.approx(np.ones(len(rays)), abs=1e-6)


@pytest.mark.slow
def test_noise_has_the_asked_size_and_depends_only_on_seed_and_time(corner):
    noise = SensorNoise(gyro=0.01, accel=0.1, lidar=0.02)
    clean = InProcess(corner)
    first, same, other = (InProcess(corner, noise=noise, seed=seed) for seed in (1, 1, 2))
    errors = []
    for _ in range(150):
        clean.run(0.01), first.run(0.01)
        truth, read = clean.measure("sensor_data"), first.measure("sensor_data")
        errors.append([read.get_data(n) - truth.get_data(n) for n in ("base_gyro", "base_accel")])
    assert np.std(errors, axis=(0, 2)) == pytest.approx((0.01, 0.1), rel=0.12)
    assert (read.lidar - truth.lidar)[truth.lidar < 9].std() == pytest.approx(0.02, rel=0.15)
    assert (read.lidar[truth.lidar == 10] == 10).all()
    moved = first.measure("lidar_points")["left"] - clean.measure("lidar_points")["left"]
    assert np.sqrt((moved**2).sum(axis=1).mean()) == pytest.approx(0.02, rel=0.03)

    same.run(1.5), other.run(1.5)
    assert np.array_equal(same.measure("sensor_data").lidar, read.lidar)
    assert not np.array_equal(other.measure("sensor_data").lidar, read.lidar)
    other.set_state(first.get_state())
    assert np.array_equal(other.measure("sensor_data").lidar, read.lidar)


def test_negative_noise_is_refused():
    with pytest.raises(ValueError, match="lidar must not be negative"):
        SensorNoise(lidar=-1)

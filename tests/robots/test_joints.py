import mujoco
import numpy as np
import pytest

from robot_sim import Actuators, RobotSpec, Simulation
from tests.support import InProcess, write_scene

TOLERANCE = {"lift": 0.003, "arm": 0.003}


@pytest.fixture(scope="module", params=["sg4", "pg4"])
def built(request, tmp_path_factory):
    return InProcess(write_scene(tmp_path_factory.mktemp("bare")), tool_name=request.param)


@pytest.fixture
def robot(built):
    built.reset()
    return built


def test_it_starts_at_rest_at_home(robot):
    first, later = robot.status(), robot.run(2)
    for status in (first, later):
        assert (status.lift.pos, status.arm.pos) == pytest.approx((0.6, 0.1), abs=1e-3)
        assert not status.actuators_in_motion
        assert not status.is_self_colliding
    assert (later.base.x, later.base.y, later.base.theta) == pytest.approx((0, 0, 0), abs=1e-4)


def test_home_returns_each_finger_to_where_the_spec_started_it(tmp_path):
    spec = RobotSpec("stretch4", home={"gripper_left_finger": 0.3, "gripper_right_finger": 0.2})
    with Simulation(write_scene(tmp_path), robots={"helper": spec}) as sim:
        sim.move_to("gripper", 1.0)
        sim.wait_command()
        sim.home()
        status = sim.pull_status()
    fingers = status.gripper_left_finger.pos, status.gripper_right_finger.pos
    assert fingers == pytest.approx((0.3, 0.2), abs=0.01)


def test_joints_settle_on_random_goals(robot):
    rng, limits = np.random.default_rng(0), robot.pull_joint_limits()
    robot.move_to("arm", 0.4)
    robot.settle()
    ranges = {"lift": (0.4, 1.1), "arm": (0.35, 0.52)}
    for name in ("wrist_yaw", "wrist_pitch", "wrist_roll", "gripper"):
        ranges[name] = limits[Actuators[name]]
    for _ in range(6):
        goals = {name: rng.uniform(*ends) for name, ends in ranges.items()}
        for name, goal in goals.items():
            robot.move_to(name, goal)
        status = robot.settle()
        for name, goal in goals.items():
            assert status[name].pos == pytest.approx(goal, abs=TOLERANCE.get(name, 0.01)), name
    assert status.guarded_events == 0


@pytest.mark.parametrize(
    ("name", "goal", "asked", "speed", "accel"),
    [
        ("lift", 1.2, (), 0.3, 0.3),
        ("lift", 1.2, (9, 9), 0.5, 1.0),
        ("lift", 1.0, (0.1, 0.2), 0.1, 0.2),
        ("arm", 0.52, (), 0.4, 0.4),
        ("wrist_roll", 4.2, (2, 4), 2, 4),
    ],
)
def test_measured_motion_keeps_its_limits(robot, name, goal, asked, speed, accel):
    robot.move_to(name, goal, *asked)
    positions = np.array([status[name].pos for status in robot.trace(5, every=0.1)])
    speeds = np.diff(positions) / 0.1
    assert speeds.max() == pytest.approx(speed, rel=0.05)
    assert np.abs(np.diff(speeds) / 0.1).max() == pytest.approx(accel, rel=0.1)
    assert positions.max() < goal + 0.003


def test_a_velocity_holds_until_zero_brakes_or_the_range_ends(robot):
    robot.set_velocity("lift", -0.1)
    assert robot.run(1.5).lift.vel == pytest.approx(-0.1, rel=0.05)
    braking_from = robot.status().lift.pos
    robot.set_velocity("lift", 0)
    assert robot.settle().lift.pos == pytest.approx(braking_from - 0.1**2 / 0.6, abs=0.002)
    robot.set_velocity("lift", 5)
    assert robot.settle().lift.pos == pytest.approx(1.2, abs=0.003)


def test_joints_turn_the_way_the_real_robot_does(robot):
    def gripper_axes(name, angle):
        robot.reset()
        robot.move_to(name, angle)
        robot.settle()
        return robot.get_link_pose("grasp_center_link")[:3, :3]

    assert gripper_axes("wrist_pitch", 0.5)[2, 0] == pytest.approx(-np.sin(0.5), abs=0.01)
    assert gripper_axes("wrist_yaw", 0.5)[1, 0] == pytest.approx(np.sin(0.5), abs=0.01)
    assert gripper_axes("wrist_roll", 0.5)[2, 1] == pytest.approx(np.sin(0.5), abs=0.01)


@pytest.mark.parametrize("opening", [0, 0.3, 0.6, 1.0153])
def test_the_gap_between_the_fingers_follows_the_opening(robot, opening):
    robot.move_to("gripper", opening)
    robot.settle()
    mujoco.mj_forward(robot.model, robot.data)
    parallel = "finger_left_joint" in [robot.model.joint(i).name for i in range(robot.model.njnt)]
    pads = [
        robot.model.geom(f"gripper_{side}_finger_pad{'' if parallel else '_back'}").id
        for side in ("left", "right")
    ]
    gap = mujoco.mj_geomDistance(robot.model, robot.data, *pads, 1, None)
    expected = 0.08 * opening / 1.0153 if parallel else 2 * 0.18205 * np.sin(opening / 2)
    assert gap == pytest.approx(expected, abs=0.002, rel=0.05)


def test_stowing_and_homing_touch_nothing(robot):
    for pose, lift, yaw in (("stow", 0.23, 3.14), ("home", 0.6, 0)):
        robot.go_to_pose(pose)
        trace = robot.trace(3.5)
        assert not any(status.is_self_colliding for status in trace)
        assert (trace[-1].lift.pos, trace[-1].wrist_yaw.pos) == pytest.approx((lift, yaw), abs=3e-3)


def test_the_gripper_cannot_pass_through_the_base(robot):
    robot.go_to_pose("stow")
    robot.settle()
    robot.move_to("lift", 0)
    trace = robot.trace(3)
    assert any(status.is_self_colliding for status in trace)
    assert trace[-1].lift.pos > 0.02


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["sg4", "pg4"])
@pytest.mark.parametrize("thing", ["cube", "can"])
def test_friction_alone_carries_an_object(tool, thing):
    robot = InProcess(tool_name=tool)
    robot.move_to("lift", 0.97)
    robot.move_to("arm", 0.4)
    robot.move_to("gripper", 1.0)
    robot.settle()
    start = robot.get_body_pose(thing)[0]
    ahead, left, up = start - robot.get_body_pose("grasp_center_link")[0]
    for command, *args in (
        ("translate_by", 0, left),
        ("move_by", "lift", up + 0.035),
        ("translate_by", ahead + 0.005),
        ("move_to", "gripper", 0),
        ("move_by", "lift", 0.2),
        ("translate_by", -0.5),
    ):
        getattr(robot, command)(*args)
        robot.settle()
    robot.run(20)
    assert robot.get_body_pose(thing)[0] - start == pytest.approx((-0.5, 0, 0.2), abs=0.015)
    robot.move_to("gripper", 1.0)
    robot.run(3)
    assert robot.get_body_pose(thing)[0][2] < 0.1


@pytest.mark.parametrize("command", [("set_velocity", 0.1, 1.0), ("move_to", 1.1, 0.1)])
def test_recorded_actions_give_the_motion_that_was_recorded(robot, command):
    getattr(robot, command[0])("lift", *command[1:])
    actions = [robot.run(1 / 30) and robot.commanded() for _ in range(60)]
    recorded = robot.status().lift
    robot.reset()
    for action in actions:
        robot.act(action)
        played = robot.run(1 / 30).lift
    assert played.vel == pytest.approx(recorded.vel, rel=0.05)
    assert played.pos == pytest.approx(recorded.pos, abs=2 * recorded.vel / 30)

import math

import numpy as np
import pytest

from tests.support import FLOOR, InProcess, write_scene

GROUNDS = {
    "unnamed plane": (FLOOR, ""),
    "thick box": ('<geom name="slab" type="box" size="9 9 .1"/>', ""),
    "lowered mesh": (
        '<geom type="mesh" mesh="slab" pos="0 0 -.03"/>',
        '<asset><mesh name="slab" vertex="9 9 0 -9 9 0 9 -9 0 -9 -9 0 0 0 -1"/></asset>',
    ),
    "tiles": (
        "".join(
            f'<geom type="box" size=".2 .2 .05" pos="{x * 0.4} {y * 0.4} -.05"/>'
            for x in range(-3, 4)
            for y in range(-3, 4)
        ),
        "",
    ),
    "height field": (
        '<geom type="hfield" hfield="ground"/>',
        '<asset><hfield name="ground" nrow="3" ncol="3" size="4 4 .03 .1" '
        'elevation="0 1 0 1 .5 0 0 1 1"/></asset>',
    ),
    "ramp": ('<geom type="plane" size="9 9 1" euler="0 3 0"/>', ""),
    "odd options": (
        '<geom type="plane" size="9 9 1" contype="0"/>',
        '<option timestep="0.01" integrator="RK4"/><default><geom condim="1" friction="0.1"/>'
        '<joint damping="50"/><equality active="false"/><tendon stiffness="900"/></default>',
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return InProcess(write_scene(tmp_path_factory.mktemp("bare")))


@pytest.fixture
def robot(built):
    built.reset()
    return built


def twist_from_poses(robot, seconds=0.05):
    before, after = robot.status().base, robot.run(seconds).base
    turn = math.remainder(after.theta - before.theta, math.tau)
    step = complex(after.x - before.x, after.y - before.y) * np.exp(-1j * (before.theta + turn / 2))
    return np.array([step.real, step.imag, turn]) / seconds


def assert_holds(robot, twist):
    robot.set_base_velocity(*twist)
    robot.run(2.2)
    real = twist_from_poses(robot)
    base = robot.status().base
    margin = 0.05 * np.linalg.norm(twist[:2]) or 0.003
    assert np.linalg.norm(real[:2] - twist[:2]) < margin
    assert real[2] == pytest.approx(twist[2], rel=0.05, abs=0.005)
    assert (base.x_vel, base.y_vel, base.theta_vel) == pytest.approx(real, abs=0.01)


@pytest.mark.parametrize("degrees", range(0, 360, 30))
@pytest.mark.parametrize("speed", [0.02, 0.3])
def test_it_holds_a_velocity_in_every_direction(robot, speed, degrees):
    angle = math.radians(degrees)
    assert_holds(robot, (speed * math.cos(angle), speed * math.sin(angle), 0))


@pytest.mark.parametrize("twist", [(0, 0, 2), (0, 0, -0.1), (0.2, -0.1, 0.8)])
def test_it_holds_a_turn(robot, twist):
    assert_holds(robot, twist)


@pytest.mark.slow
@pytest.mark.parametrize("ground", GROUNDS)
def test_it_drives_and_stands_on_any_ground(tmp_path, ground):
    robot = InProcess(write_scene(tmp_path, *GROUNDS[ground]))
    for twist in ((0.2, 0, 0), (0, -0.2, 0), (0, 0, 1)):
        assert_holds(robot, twist)
    robot.set_base_velocity(0, 0, 0)
    stopped = robot.settle().base
    later = robot.run(10)
    assert math.dist((stopped.x, stopped.y), (later.base.x, later.base.y)) < 0.001
    assert (later.arm.pos, later.guarded_events) == (pytest.approx(0.1, abs=0.003), 0)


def test_the_wheels_turn_as_the_makers_kinematics_say(robot):
    robot.set_base_velocity(0.1, -0.2, 0.5)
    robot.run(2)
    makers = np.array([[-5.0, 8.660254, 1.74], [-5.0, -8.660254, 1.74], [10.0, 0.0, 1.74]])
    turning = [robot.data.joint(f"wheel_{i}_joint").qvel[0] for i in range(3)]
    assert turning == pytest.approx(makers @ (0.1, -0.2, 0.5), abs=0.02)


def test_it_speeds_up_at_its_acceleration_limit(robot):
    robot.set_base_velocity(0.3, 0, 0)
    early, late = robot.run(0.2).base, robot.run(0.8).base
    assert (late.x_vel - early.x_vel) / 0.8 == pytest.approx(0.25, rel=0.02)


def test_a_velocity_past_the_limit_keeps_its_direction(robot):
    assert "clamped" in robot.set_base_velocity(4, -2, 0).warning
    base = robot.run(3).base
    assert (base.x_vel, base.y_vel) == pytest.approx((0.3, -0.15), rel=0.02)


@pytest.mark.parametrize(
    ("start", "turn"), [(3.0, 0.5), (-3.0, -0.5), (math.pi, 0.01), (0, math.pi), (1, 5), (0, -3.1)]
)
def test_it_turns_the_short_way_also_across_pi(robot, start, turn):
    robot.set_body_pose("stretch4", (1, 2, 0), (math.cos(start / 2), 0, 0, math.sin(start / 2)))
    robot.rotate_by(turn)
    trace = robot.trace(5)
    turned = np.unwrap([start, *(status.base.theta for status in trace)])[-1] - start
    assert turned == pytest.approx(math.remainder(turn, math.tau), abs=0.004)
    assert (trace[-1].base.x, trace[-1].base.y) == pytest.approx((1, 2), abs=0.002)
    assert trace[0].base.active_rotate
    assert not trace[-1].base.active_rotate


def test_a_translation_is_in_the_starting_frame_and_holds_the_heading(robot):
    robot.set_body_pose("stretch4", (0, 0, 0), (math.cos(1.25), 0, 0, math.sin(1.25)))
    robot.translate_by(0.5, -0.2)
    base = robot.settle().base
    goal = complex(0.5, -0.2) * np.exp(2.5j)
    assert (base.x, base.y, base.theta) == pytest.approx((goal.real, goal.imag, 2.5), abs=0.003)


def test_small_moves_add_up_whether_or_not_each_has_finished(robot):
    for pause in np.random.default_rng(0).choice([0, 0.1, 1], 60):
        robot.move_by("base_translate", 0.004)
        robot.run(pause)
    assert robot.settle().base.x == pytest.approx(0.24, abs=0.002)
    for _ in range(40):
        robot.move_by("base_rotate", 0.1)
    assert robot.settle().base.theta == pytest.approx(4 - math.tau, abs=0.005)


def test_a_command_of_another_kind_cancels_a_move(robot):
    robot.translate_by(5)
    assert robot.run(1).base.active_translate_x
    robot.set_base_velocity(0, 0, 0)
    base = robot.settle().base
    assert base.x < 0.3
    assert not base.active_translate_x

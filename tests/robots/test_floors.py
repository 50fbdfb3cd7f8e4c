"""Both Stretches on the sills, rugs and thresholds of a home, and at what they must not climb."""

import cmath
import functools
import math

import mujoco
import numpy as np
import pytest

from tests.support import FLOOR, InProcess


def box(start, length, height):
    size = f"{length / 2} 3 {height / 2}"
    return f'<geom type="box" pos="{start + length / 2} 0 {height / 2}" size="{size}"/>'


# Each runs along y, and the low ones start at x = 0.5.
FLOORS = {
    "sill": box(0.5, 0.08, 0.006),
    "high sill": box(0.5, 0.08, 0.02),
    "rug": box(0.5, 3, 0.01),
    "threshold": '<geom type="mesh" mesh="threshold"/>',
    "kerb": box(0.5, 1, 0.03),
    "wall": box(0.95, 0.1, 1),
    "table": '<geom type="box" pos="1.3 0 .72" size=".4 .8 .02"/>',
    "skirting": box(0.5, 0.015, 0.07) + box(0.515, 0.1, 0.3),
    "rug and shelf": box(0.5, 3, 0.01) + '<geom type="box" pos=".8 0 .12" size=".285 3 .02"/>',
}
THRESHOLD = " ".join(
    f"{x} {y} {z}" for y in (-3, 3) for x, z in ((0.5, 0), (0.52, 0.013), (0.58, 0.013), (0.6, 0))
)


def scene(floor):
    asset = f'<asset><mesh name="threshold" vertex="{THRESHOLD}"/></asset>'
    xml = f"<mujoco>{asset}<worldbody>{FLOOR}{FLOORS[floor]}</worldbody></mujoco>"
    return mujoco.MjSpec.from_string(xml)


@functools.cache
def built(name, floor):
    return InProcess(scene(floor), robot=name, start_translation=(-1, 0, 0))


def placed(name, floor, degrees):
    robot, half = built(name, floor), math.radians(degrees) / 2
    robot.reset()
    robot.set_body_pose(name, (0, 0, 0), (math.cos(half), 0, 0, math.sin(half)))
    return robot


def in_base_frame(length, degrees):
    step = cmath.rect(length, math.radians(degrees))
    return round(step.real, 9), round(step.imag, 9)


def assert_arrives(robot, x, y, degrees):
    status = robot.settle()
    assert status.guarded_events == 0
    assert math.dist((status.base.x, status.base.y), (x, y)) < 0.02
    assert abs(math.remainder(status.base.theta - math.radians(degrees), math.tau)) < 0.05


@pytest.mark.parametrize(
    ("name", "floor", "course", "bearing", "speed"),
    [
        ("stretch4", "sill", 0, 30, 0.3),  # along a wheel's axle
        ("stretch4", "sill", 50, 180, 0.1),
        ("stretch4", "rug", 0, 0, 0.1),  # the leading wheel bears the least weight
        ("stretch4", "rug", 0, 270, 0.3),
        ("stretch4", "rug", 50, 30, 0.3),
        ("stretch4", "threshold", 0, 0, 0.3),
        ("stretch4", "threshold", -35, 90, 0.1),
        ("stretch3", "sill", 30, 180, 0.3),
        ("stretch3", "rug", 60, 0, 0.1),  # the caster tends to slide along the edge
        ("stretch3", "rug", 0, 180, 0.3),
        ("stretch3", "threshold", -30, 0, 0.3),
    ],
)
def test_it_crosses_and_arrives(name, floor, course, bearing, speed):
    """`course` is the direction of travel in the world, and `bearing` in the base's frame."""
    robot = placed(name, floor, course - bearing)
    length = 0.95 / math.cos(math.radians(course))
    robot.translate_by(*in_base_frame(length, bearing), speed)
    assert_arrives(robot, *in_base_frame(length, course), course - bearing)


@pytest.mark.parametrize("name", ["stretch4", "stretch3"])
def test_it_crosses_at_a_velocity_with_the_arm_raised_and_regains_its_speed(name):
    robot = placed(name, "threshold", 20)
    robot.move_to("lift", 1.1, 9, 9)
    robot.settle()
    robot.set_base_velocity(0.3, 0, 0)
    status = robot.run(12)
    assert status.base.x > 1
    assert (status.base.x_vel, status.guarded_events) == (pytest.approx(0.3, abs=0.01), 0)
    assert status.base.theta == pytest.approx(math.radians(20), abs=0.1)


@pytest.mark.parametrize("name", ["stretch4", "stretch3"])
def test_it_starts_and_turns_on_the_edge_of_a_rug(name):
    robot = InProcess(scene("rug"), robot=name, start_translation=(0.55, 0, 0))
    start = robot.run(1).base
    assert 0.02 < robot.status().gravity_tilt < 0.05
    for _ in range(3):
        robot.rotate_by(2)
    assert_arrives(robot, start.x, start.y, math.degrees(start.theta + 6))


@pytest.mark.parametrize("name", ["stretch4", "stretch3"])
def test_it_starts_on_the_rug_of_the_room_and_drives_off(name):
    robot = InProcess(robot=name, start_translation=(-0.6, 1.15, 0))
    assert robot.data.body(name).xpos[2] == pytest.approx(0.008, abs=0.0005)
    robot.translate_by(0.9)
    assert_arrives(robot, 0.3, 1.15, 0)
    assert robot.data.body(name).xpos[2] == pytest.approx(0, abs=0.0005)


@pytest.mark.parametrize("floor", ["kerb", "skirting"])
@pytest.mark.parametrize(
    ("name", "course", "bearing"),
    [("stretch4", 0, 30), ("stretch4", 40, 180), ("stretch3", 55, 0), ("stretch3", 0, 180)],
)
def test_what_is_too_high_stops_it_on_the_floor(name, floor, course, bearing):
    robot = placed(name, floor, course - bearing)
    robot.set_base_velocity(*in_base_frame(0.3, bearing), 0)
    trace = robot.trace(5, every=0.05)
    assert trace[-1].guarded_events == 1
    assert max(status.base.x for status in trace) < 0.5
    assert max(status.gravity_tilt for status in trace) < math.radians(2)


def test_a_wheel_on_an_edge_does_not_excuse_an_obstacle():
    robot = placed("stretch4", "rug and shelf", -30)
    robot.set_base_velocity(*in_base_frame(0.1, 30), 0)
    trace = robot.trace(5, every=0.02)
    shelf = max(status.base.x for status in trace)
    assert 0.296 < shelf < 0.32  # the leading wheel meets the rug at 0.296
    assert trace[-1].guarded_events == 1
    touched = next(status.time for status in trace if status.base.x > shelf - 0.001)
    assert next(status.time for status in trace if status.guarded_events) - touched < 0.4


def test_wheels_that_spin_at_an_edge_trip_the_guard():
    robot = placed("stretch4", "rug", -30)
    friction = robot.model.geom_friction.copy()
    robot.model.geom_friction[:, 0] = 0.2
    robot.set_base_velocity(*in_base_frame(0.1, 30), 0)
    status = robot.run(11)
    robot.model.geom_friction[:] = friction
    assert (status.guarded_events, status.base.x < 0.6) == (1, True)


@pytest.mark.parametrize("start", [0.2, 0.25, 0.3])
def test_a_move_ends_if_two_wheels_keep_falling_back_from_a_sill(start):
    robot = placed("stretch4", "high sill", 30)
    robot.set_body_pose("stretch4", (start, 0, 0))
    robot.translate_by(*in_base_frame(0.95 - start, -30), 0.3)
    status = robot.settle(60)
    assert status.move_outcomes["base"] == ("arrived" if status.base.x > 0.94 else "blocked")


def test_a_state_saved_during_a_climb_goes_on_alike():
    robot = placed("stretch4", "rug", -30)
    robot.translate_by(*in_base_frame(0.9, 30), 0.1)
    assert 0.001 < robot.run(3.5).gravity_tilt < 0.035
    saved = robot.world.get_state()
    robot.run(2)
    first = robot.data.qpos.copy()
    robot.world.set_state(saved)
    robot.run(2)
    np.testing.assert_array_equal(robot.data.qpos, first)


@pytest.mark.parametrize("speed", [0.1, 0.3])
@pytest.mark.parametrize(
    ("floor", "pose"), [("wall", "home"), ("table", "home"), ("table", "stow")]
)
def test_what_it_meets_high_up_stops_it_upright_and_it_backs_away(floor, pose, speed):
    robot = placed("stretch4", floor, 0)
    robot.go_to_pose(pose)
    robot.settle()
    robot.translate_by(2, 0, speed)
    assert max(status.gravity_tilt for status in robot.trace(12, every=0.05)) < math.radians(6)
    stopped = robot.settle()
    assert (stopped.move_outcomes["base"], stopped.gravity_tilt < 0.005) == ("blocked", True)
    robot.translate_by(-0.3, 0)
    assert stopped.base.x - robot.settle().base.x == pytest.approx(0.3, abs=0.05)

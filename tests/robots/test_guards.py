import math

import pytest

from tests.support import FLOOR, InProcess, write_scene

WALL = FLOOR + '<geom type="box" size=".05 2 1" pos="0.85 0 1"/>'
KERB = FLOOR + '<geom type="box" size=".05 2 .1" pos="0.7 0 .1"/>'
SHELF = FLOOR + '<geom type="box" size=".15 .3 .02" pos="0.4 0 .5"/>'
POST = FLOOR + '<geom type="cylinder" size=".03 1" pos="0.4 0.1 1"/>'


def test_the_arm_gives_up_at_a_wall_until_it_is_reversed(tmp_path):
    robot = InProcess(write_scene(tmp_path, WALL))
    robot.move_to("arm", 0.5, 0.1)
    status = robot.settle()
    assert status.in_guarded_event["arm"]
    assert status.guarded_events == 1
    assert status.arm.pos < 0.34
    assert status.gravity_tilt < math.radians(3)
    assert "obstacle" in robot.move_to("arm", 0.5).warning
    assert robot.move_to("arm", 0.1).warning is None
    status = robot.settle()
    assert status.arm.pos == pytest.approx(0.1, abs=0.003)
    assert not status.in_guarded_event["arm"]


def test_the_lift_gives_up_on_a_shelf_until_it_is_stopped(tmp_path):
    robot = InProcess(write_scene(tmp_path, SHELF))
    robot.move_to("lift", 0.1)
    status = robot.settle()
    assert status.in_guarded_event["lift"]
    assert status.lift.pos > 0.3
    assert not status.in_overtilt
    robot.set_velocity("lift", 0)
    assert not robot.status().in_guarded_event["lift"]


def test_the_base_freewheels_at_a_kerb_and_can_back_away(tmp_path):
    robot = InProcess(write_scene(tmp_path, KERB))
    robot.set_base_velocity(0.2, 0, 0)
    robot.run(4)
    status = robot.settle()
    assert status.in_guarded_event["left_wheel_vel"]
    assert status.base.x < 0.46
    assert "obstacle" in robot.translate_by(0.1).warning
    robot.translate_by(-0.2)
    assert robot.settle().base.x == pytest.approx(status.base.x - 0.2, abs=0.02)


def test_a_stalled_wrist_trips_after_a_second(tmp_path):
    robot = InProcess(write_scene(tmp_path, POST))
    robot.move_to("wrist_yaw", 2.0, 1.0)
    trace = robot.trace(5)
    touched = next(s.time for s in trace if s.wrist_yaw.effort > 5)
    tripped = next(s.time for s in trace if s.in_guarded_event["wrist_yaw"])
    assert 1.0 <= tripped - touched < 1.6
    assert abs(trace[-1].wrist_yaw.effort) < 0.7 * max(s.wrist_yaw.effort for s in trace)


@pytest.mark.parametrize(("level", "trips"), [("high", True), ("default", False)])
def test_sensitivity_scales_the_threshold(tmp_path, level, trips):
    robot = InProcess(write_scene(tmp_path))
    robot.set_contact_sensitivity(level)
    robot.data.body("lift_link").xfrc_applied[2] = -20
    robot.move_to("lift", 0.9)
    assert robot.settle().in_guarded_event["lift"] == trips


def test_the_fastest_moves_trip_no_guard(tmp_path):
    robot = InProcess(write_scene(tmp_path))
    for name, goal in (("lift", 1.2), ("arm", 0.52), ("wrist_yaw", 2), ("wrist_roll", 4)):
        robot.move_to(name, goal, 99, 99)
    robot.translate_by(-2, 1, 99, 99)
    robot.settle()
    robot.rotate_by(3, 99, 99)
    assert robot.settle().guarded_events == 0


def test_overtilt_holds_lift_and_arm_from_six_degrees_until_under_four(tmp_path):
    robot = InProcess(write_scene(tmp_path))

    def lean(degrees):
        half = math.radians(degrees) / 2
        robot.set_body_pose("stretch4", (0, 0, 1), (math.cos(half), 0, math.sin(half), 0))
        return robot.run(0.02)

    robot.move_to("lift", 1.1)
    robot.run(0.5)
    assert not lean(5.5).in_overtilt
    status = lean(6.5)
    assert status.in_overtilt
    assert status.gravity_tilt == pytest.approx(math.radians(6.5), abs=0.003)
    assert "leans" in robot.move_to("arm", 0.5).warning
    assert "leans" in robot.set_base_velocity(0.1, 0, 0).warning
    assert lean(4.5).in_overtilt
    assert not lean(3.5).in_overtilt
    robot.set_body_pose("stretch4", (0, 0, 0), (1, 0, 0, 0))
    assert robot.settle().lift.pos == pytest.approx(status.lift.pos, abs=0.005)


@pytest.mark.slow
def test_a_move_that_is_blocked_just_short_of_its_goal_gives_up():
    robot = InProcess()
    robot.move_to("lift", 1.0)
    robot.settle()
    robot.translate_by(1.35)
    status = robot.settle(15)
    assert status.base.x < 1.345
    assert status.guarded_events == 1


@pytest.mark.slow
def test_a_very_slow_move_is_no_stall(tmp_path):
    robot = InProcess(write_scene(tmp_path))
    robot.translate_by(0.02, 0, 0.002)
    assert robot.settle().base.x == pytest.approx(0.02, abs=0.001)


def test_the_status_says_how_each_move_ended(tmp_path):
    robot = InProcess(write_scene(tmp_path, POST))
    assert robot.status().move_outcomes == {}
    robot.move_to("lift", 0.7)
    robot.move_to("lift", 0.65)
    assert robot.run(0.1).move_outcomes == {"lift": "replaced"}
    robot.settle()
    robot.move_to("wrist_yaw", 1.2)
    # The wrist stands still against the post long before its guard trips.
    status = robot.run(1.2)
    assert not status.in_guarded_event["wrist_yaw"]
    assert status.move_outcomes == {"lift": "arrived", "wrist_yaw": "blocked"}
    assert robot.run(2).move_outcomes["wrist_yaw"] == "blocked"

    robot.move_to("arm", 0.2)
    robot.set_base_velocity(-0.1, 0, 0)
    robot.run(0.1)
    robot.data.joint("stretch4").qpos = -2, 0, 1, math.cos(0.06), 0, math.sin(0.06), 0
    outcomes = robot.run(0.02).move_outcomes
    assert [outcomes[part] for part in ("arm", "base", "lift")] == ["tilted", "tilted", "arrived"]


def test_a_robot_that_is_placed_stands_on_the_ground_there_or_stays_where_it_was(tmp_path):
    rug = '<geom type="box" size="1 1 .005" pos="3 0 .005"/>'
    robot = InProcess(write_scene(tmp_path, WALL + rug))
    robot.set_base_velocity(-0.2, 0, 0)
    robot.run(1)
    robot.place((2, 0, 0), 1.0)  # with one wheel on the rug
    assert max(status.gravity_tilt for status in robot.trace(1)) < math.radians(3)
    assert robot.status().base.theta == pytest.approx(1, abs=0.03)
    before = robot.get_state()
    with pytest.raises(ValueError, match="inside"):
        robot.place((0.85, 0, 0))
    assert robot.get_state() == before

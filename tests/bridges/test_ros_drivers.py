"""The drivers' logic, without ROS. Result codes are those in the source of the real drivers."""

import math
import os
import signal
import time

import mujoco
import numpy as np
import pytest

from robot_sim import Simulation, Simulator
from robot_sim.bridges.ros2 import commander
from robot_sim.bridges.ros2.goals import Goal, Point
from robot_sim.errors import InvalidValueError, UnstablePhysicsError
from tests.bridges.ros_reading import CRANE, YARD
from tests.bridges.ros_rig import Client, Rig, twist


@pytest.fixture(scope="module")
def rigs():
    sims, made = {}, []

    def make(robot, **parameters):
        if robot not in sims:
            sims[robot] = Simulation(YARD, robots={"robot": robot})
        sims[robot].reset()
        made.append(Rig(sims[robot], **parameters))
        return made[-1]

    yield make
    for rig in made:
        rig.bridge.close()
    for sim in sims.values():
        sim.stop()


@pytest.fixture
def four(rigs):
    return rigs("stretch4")


@pytest.fixture
def three(rigs):
    return rigs("stretch3")


@pytest.fixture
def crane(rigs):
    return rigs(CRANE)


def at(rig, part):
    return rig.sim.pull_status()[part].pos


def base(rig):
    return rig.sim.pull_status().base


def pad(axes=(), buttons=()):
    axes = dict(axes)
    return {
        "axes": [axes.get(i, 0.0) for i in range(6)],
        "buttons": [i in buttons for i in range(14)],
    }


def test_cmd_vel_drives_until_it_times_out(four):
    for _ in range(15):
        four.publish("cmd_vel", twist(0.2, -0.1, 0.3))
        four.run(0.1)
    assert (base(four).x_vel, base(four).y_vel, base(four).theta_vel) == pytest.approx(
        (0.2, -0.1, 0.3), abs=0.02
    )
    four.publish("cmd_vel", twist(math.nan))  # which must not renew the last command
    assert "forward velocity" in four.outlet.warnings[-1]
    four.run(0.36)
    assert base(four).x_vel == pytest.approx(0.2, abs=0.02)
    four.run(0.7)
    assert abs(base(four).x_vel) < 0.01
    assert not four.driver.is_busy


def test_the_base_stops_when_the_bridge_stalls(four, monkeypatch):
    monkeypatch.setattr(commander, "_LEASE", 0.01)
    four.publish("cmd_vel", twist(0.2))
    time.sleep(0.02)
    four.sim.step(1.0)
    assert base(four).x < 0.01


def test_joint_commands_need_the_matching_mode_and_a_goal_in_range(four):
    names = ["lift_joint", "arm_joint", "stretch_gripper", "elbow"]
    four.publish("joint_position_cmd", name=names, position=[0.7, 0.9, 0.25, 0.0])
    four.publish("joint_velocity_cmd", name=["wrist_yaw_joint"], velocity=[1.0])
    four.publish("joint_position_cmd", name=["arm_joint"], position=[])
    four.run(2)
    assert [
        at(four, n) for n in ("lift", "arm", "gripper_left_finger", "wrist_yaw")
    ] == pytest.approx([0.7, 0.1, 0.25, 0], abs=0.01)
    assert len(four.outlet.warnings) == 4

    four.set("joint_mode.wrist_yaw_joint", "velocity")
    four.set("joint_limit.wrist_yaw_joint.velocity", 0.4)
    four.publish("joint_velocity_cmd", name=["wrist_yaw_joint"], velocity=[1.0])
    four.run(1.5)
    assert at(four, "wrist_yaw") == pytest.approx(0.4 * 0.5, abs=0.02)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("mode", "homing"),
        ("mode", "puppet"),
        ("velocity_timeout", -1.0),
        ("velocity_timeout", "soon"),
        ("joint_velocity.lift_joint", math.nan),
        ("control_loop_rate", 50),
        ("sensitivity", None),
    ],
)
def test_bad_parameters_are_refused(four, name, value):
    before = dict(four.driver.values)
    assert four.set(name, value)
    assert four.driver.values == before


def test_parameters_at_the_start(rigs):
    rig = rigs("stretch4", mode="velocity", control_loop_rate=50)
    assert (rig.driver.mode, rig.driver.values["joint_mode.arm_joint"]) == ("active", "velocity")
    rig.subscribe("joint_states")
    rig.run(0.02)
    rig.outlet.sent.clear()
    rig.run(1)
    assert len(rig.outlet.sent["joint_states"]) == 50
    rig.outlet.subscribed.clear()
    rig.subscribe()
    with pytest.raises(InvalidValueError, match="mode is one of"):
        rigs("stretch4", mode="fast")


def test_a_goal_visits_each_point(four):
    client = four.send(["lift_joint", "gripper_joint"], (0, [0.7, 0.4]), (0, [0.55, 0.0]))
    assert four.result(client)[:2] == ("succeeded", 0)
    heights = [each.actual.positions[0] for each in client.feedbacks]
    assert max(heights) > 0.69
    assert at(four, "lift") == pytest.approx(0.55, abs=0.01)
    assert np.diff([each.actual.time for each in client.feedbacks]).max() == pytest.approx(0.02)


def test_time_priority_goes_by_the_clock(four):
    four.set("trajectory_server.mode", "time_priority")
    client = four.send(["lift_joint"], (0.4, [1.1]), (1.0, [0.6]))
    assert four.result(client).code == 0
    assert client.feedbacks[-1].actual.time == pytest.approx(1.0, abs=0.03)
    assert max(each.actual.positions[0] for each in client.feedbacks) < 0.7


def test_adaptive_velocity_tracks_the_spline_and_turns_the_base(four):
    four.set("trajectory_server.mode", "adaptive_velocity")
    names = ["arm_joint", "mobile_base_rotation_joint"]
    assert four.send(names[:1], (2, [0.3])).result.code == -2
    four.set("mode", "velocity")
    assert four.send(names, (2, [0.3, 0.4])).result.code == -2
    four.set("trajectory_server.allow_rotation", True)
    client = four.send(names, (2, [0.3, 0.4]))
    assert four.result(client).code == 0
    for each in client.feedbacks:
        share = min(each.actual.time / 2, 1)
        share = 3 * share**2 - 2 * share**3
        assert each.actual.positions == pytest.approx([0.1 + 0.2 * share, 0.4 * share], abs=0.02)
    four.run(1)
    assert (at(four, "arm"), base(four).theta) == pytest.approx((0.3, 0.4), abs=0.01)


@pytest.mark.parametrize(
    ("names", "points", "code"),
    [
        (["elbow"], [(1, [0.5])], -2),
        (["lift_joint"], [(1, [1.5])], -4),
        (["lift_joint"], [], -5),
        (["lift_joint", "arm_joint"], [(1, [0.5])], -5),
    ],
)
def test_stretch_4_accepts_a_bad_goal_and_aborts_it(four, names, points, code):
    assert four.result(four.send(names, *points))[:2] == ("aborted", code)
    four.run(0.2)
    assert at(four, "lift") == pytest.approx(0.6, abs=0.002)


@pytest.mark.parametrize(
    ("interrupt", "ending"),
    [
        (lambda rig, client: setattr(client, "is_cancel_requested", True), ("canceled", -4)),
        (lambda rig, _: rig.send(["arm_joint"], (0, [0.2])), ("aborted", -4)),
        (
            lambda rig, _: rig.publish("joint_position_cmd", name=["arm_joint"], position=[0.2]),
            ("aborted", -4),
        ),
        (lambda rig, _: rig.set("mode", "teleop"), ("aborted", -1)),
        (lambda rig, _: rig.call("runstop_the_robot", True), ("aborted", -1)),
        (lambda rig, _: rig.call("stop_the_robot"), ("aborted", -4)),
        (lambda rig, _: rig.sim.reset(), ("aborted", -1)),
    ],
)
def test_an_interrupted_goal_stops_its_joints(four, interrupt, ending):
    client = four.send(["lift_joint", "arm_joint"], (0, [1.1, 0.5]))
    four.run(0.4)
    interrupt(four, client)
    four.run(1.5)
    assert client.result[:2] == ending
    assert at(four, "lift") < 0.7
    assert at(four, "arm") < 0.25


def test_a_blocked_goal_times_out(four):
    four.sim.robots["robot"].place((1.95, 0.5, 0), 0.0)
    four.set("trajectory_server.timeout", 2.0)
    client = four.send(["arm_joint"], (0.5, [0.5]))
    assert four.result(client)[:2] == ("aborted", -4)
    assert client.feedbacks[-1].actual.time == pytest.approx(2.5, abs=0.03)


def test_stowing_and_the_runstop_return_to_the_chosen_mode(four):
    four.set("mode", "teleop")
    answer = four.call("stow_the_robot")
    four.run(0.2)
    assert four.call("home_the_robot")[0] is False
    assert four.set("mode", "active")
    assert four.send(["lift_joint"], (0, [0.9])).result.code == -1
    four.run(10, lambda: answer)
    assert answer[0] is True
    assert at(four, "lift") == pytest.approx(0.23, abs=0.01)

    answer = four.call("home_the_robot")
    four.call("runstop_the_robot", True)
    four.publish("cmd_vel", twist(0.2))
    four.run(0.5)
    assert answer[0] is False
    assert (at(four, "lift"), base(four).x) == pytest.approx((0.23, 0), abs=0.01)
    four.call("runstop_the_robot", False)
    modes = [each.data for each in four.outlet.sent["mode"]]
    assert modes == ["active", "teleop", "stowing", "teleop", "homing", "runstopped", "teleop"]
    assert [each.data for each in four.outlet.sent["is_runstopped"]] == [False, True, False]


def test_the_gamepad_of_stretch_4(four):
    four.publish("joy", **pad({1: 1.0}))
    assert "teleop" in four.outlet.warnings[-1]
    four.set("mode", "teleop")
    four.publish("joy", **pad({1: -0.2}, [5]))
    four.run(1.5)
    assert at(four, "lift") == pytest.approx(0.6 - 0.1 * 0.5, abs=0.01)
    assert at(four, "gripper") > 0.1


def test_a_puppet_follows_once_it_matches_its_leader(four):
    four.set("puppet.joint_states_topic", "/leader")
    names = ["lift_joint", *(f"arm_l{i}_joint" for i in range(1, 5))]
    four.publish("/leader", name=names, position=[0.8, *[0.025] * 4], velocity=[])
    assert "lift_joint" in four.set("mode", "puppet")
    four.publish("/leader", name=names, position=[0.6, *[0.025] * 4], velocity=[])
    assert four.set("mode", "puppet") is None
    four.publish("/leader", name=names, position=[0.7, *[0.05] * 4], velocity=[])
    four.run(1.5)
    assert (at(four, "lift"), at(four, "arm")) == pytest.approx((0.7, 0.2), abs=0.01)


def test_stretch_3_drives_only_in_navigation_mode(three):
    three.publish("stretch/cmd_vel", twist(0.2))
    three.run(0.4)
    assert abs(base(three).x) < 0.002
    assert three.call("switch_to_navigation_mode")[0]
    three.publish("stretch/cmd_vel", twist(0.2))
    three.run(1.5)
    assert base(three).x > 0.03
    assert abs(base(three).x_vel) < 0.01
    assert three.send(["translate_mobile_base"], (0, [0.1])).result.code == -2


def test_stretch_3_goes_point_by_point(three):
    names = ["translate_mobile_base", "rotate_mobile_base", "gripper_aperture", "joint_head_pan"]
    names += [f"joint_arm_l{i}" for i in range(4)]
    points = (0, [0.3, 0, 0.05, 9, *[0.05] * 4]), (0, [0, 3.5, 0.08, 9, *[0.075] * 4])
    assert three.result(three.send(names, *points))[:2] == ("succeeded", 0)
    three.run(0.5)
    assert (base(three).x, base(three).theta) == pytest.approx((0.3, 3.5 - math.tau), abs=0.015)
    assert (at(three, "arm"), at(three, "head_pan")) == pytest.approx((0.3, 1.73), abs=0.01)
    assert three.sim.observe()["observation.state"][8] == pytest.approx(80, abs=2)  # grip_mm


def test_stretch_3_refuses_goals_as_its_driver_does(three):
    assert three.send(["lift_joint"], (0, [0.5])).result[:2] == ("aborted", -2)
    assert three.send(["joint_arm", "wrist_extension"], (0, [0.2, 0.2])).result.code == -2
    three.set("fail_out_of_range_goal", True)
    assert three.send(["joint_lift"], (0, [5.0])).result.code == -2
    first = three.send(["joint_lift"], (0, [0.8]))
    assert "0.2 s" in three.send(["joint_arm"], (0, [0.2]))
    three.run(0.3)
    assert three.result(three.send(["joint_arm"], (0, [0.2]))).outcome == "succeeded"
    assert first.result[:2] == ("aborted", 0)
    three.run(1)
    assert at(three, "lift") == pytest.approx(0.8, abs=0.01)
    three.call("switch_to_gamepad_mode")
    assert three.send(["joint_lift"], (0, [0.5])).result.code == -1


def test_stretch_3_reports_a_contact(three):
    three.sim.robots["robot"].place((0, -1.15, 0), 0.0)  # its arm points to the right
    assert three.result(three.send(["wrist_extension"], (0, [0.5])))[:2] == ("aborted", 100)


def test_stretch_3_follows_timed_joints_and_a_path_of_the_base(three):
    three.call("switch_to_trajectory_mode")
    assert three.send(["joint_lift"], (2, [0.7])).result.code == -2
    assert three.send(["joint_lift"], (0, [0.6]), (2, [0.7]), stamp=9.0).result.outcome == "aborted"
    turns = np.linspace(0, 1, 9)
    arc = [Point(6 * a, [0.6 * math.sin(a), 0.6 * (1 - math.cos(a)), a]) for a in turns]
    three.sim.robots["robot"].place((0.2, 0.1, 0), math.pi / 2)
    points = (0, [0.6]), (2, [0.8]), (4, [0.7])
    client = three.send(["joint_lift"], *points, base_names=["position"], base_points=arc)
    three.run(2)
    assert at(three, "lift") == pytest.approx(0.8, abs=0.01)
    assert three.result(client).outcome == "succeeded"
    ahead, left, turn = arc[-1].positions
    end = 0.2 - left, 0.1 + ahead, math.pi / 2 + turn
    assert (base(three).x, base(three).y, base(three).theta) == pytest.approx(end, abs=0.03)


def test_stretch_3_streams_positions(three):
    pose = [0.2, 0.7, 0.5, -0.2, 0.3, -0.4, -0.6, 0.1, 0.1, 0.0]
    three.publish("joint_pose_cmd", data=pose)
    assert "activate_streaming_position" in three.outlet.warnings[-1]
    three.call("activate_streaming_position")
    three.publish("joint_pose_cmd", data=pose)
    assert three.send(["joint_lift"], (0, [0.5])).result.code == -1
    three.run(2.5)
    parts = "arm lift wrist_yaw wrist_pitch wrist_roll head_pan head_tilt gripper_left_finger"
    assert [*(at(three, n) for n in parts.split()), base(three).x] == pytest.approx(
        pose[:9], abs=0.01
    )
    three.call("get_joint_states")
    limits = three.outlet.sent["joint_limits"][-1]
    lift = limits.name.index("joint_lift")
    assert (limits.position[lift], limits.velocity[lift]) == (0, 1.1)


def test_any_robot_keeps_to_times_and_velocities(crane):
    start = at(crane, "slew")
    client = crane.send(["slew", "reach_motor"], (1, [1.0, 0.2], [1.0, 0]), (2, [1.2, 0.25]))
    crane.run(0.5)
    assert at(crane, "slew") == pytest.approx(
        (start + 1) / 2 - 1 / 8, abs=0.02
    )  # Hermite's midpoint
    crane.run(0.5)
    assert crane.sim.pull_status()["slew"].vel == pytest.approx(1.0, abs=0.15)
    assert crane.result(client)[:2] == ("succeeded", 0)
    assert (at(crane, "slew"), at(crane, "reach")) == pytest.approx((1.2, 0.25), abs=0.005)


def test_any_robot_starts_at_the_stamp_or_at_once(crane):
    client = crane.send(["luff"], (0.5, [0.4]), stamp=1.0)
    crane.run(1)
    assert at(crane, "luff") == pytest.approx(0, abs=0.01)
    assert crane.result(client).code == 0
    assert crane.result(crane.send(["luff"], (0, [-0.3]))).code == 0
    assert at(crane, "luff") == pytest.approx(-0.3, abs=0.01)
    assert "past" in crane.send(["luff"], (0.5, [0.4]), stamp=0.1)


@pytest.mark.parametrize(
    ("names", "points", "fields", "reason"),
    [
        (["slw"], [(1, [0])], {}, "Did you mean 'slew'"),
        (["slew", "slew_motor"], [(1, [0, 0])], {}, "twice"),
        (["slew"], [(1, [0]), (1, [1])], {}, "increase"),
        (["slew"], [(1, [math.nan])], {}, "finite"),
        (["slew"], [(1, [4])], {}, "from -3 to 3"),
        (["slew"], [(1, [0])], {"stamp": 1.8e9}, "use_sim_time"),
    ],
)
def test_any_robot_rejects_a_bad_goal(crane, names, points, fields, reason):
    assert reason in crane.send(names, *points, **fields)


def test_any_robot_holds_goals_to_their_tolerances(crane):
    client = crane.send(["slew"], (0.2, [2.5]), path_tolerance={"slew": 1e-4})
    assert crane.result(client)[:2] == ("aborted", -4)
    tight = {"goal_tolerance": {"slew": 1e-9}, "goal_time_tolerance": 0.1}
    assert crane.result(crane.send(["slew"], (1, [1.0]), **tight))[:2] == ("aborted", -5)


def test_a_runstop_ends_a_goal_that_was_accepted_just_before(crane):
    goal, client = Goal(["slew"], [Point(0, [1.0])]), Client()
    assert crane.driver.rejection(goal) is None
    crane.call("runstop_the_robot", True)
    with crane.driver.handling():
        crane.driver.follow(goal, client)
    assert crane.result(client)[:2] == ("aborted", -1)


def test_a_scene_gains_and_loses_joints_with_its_bodies():
    fan = """<mujoco><worldbody><body><joint name="spin" damping="1"/><geom size=".1"/></body>
    </worldbody><actuator><position name="motor" joint="spin" kp="50"/></actuator></mujoco>"""
    with Simulation(CRANE) as sim:
        rig = Rig(sim)
        sim.add_body("fan", fan, (2, 2, 1))
        assert rig.result(rig.send(["fan/spin"], (0.2, [0.5]))).code == 0
        rig.publish("joint_velocity_cmd", name=["fan/spin"], velocity=[1.0])
        rig.run(0.1)
        sim.remove_body("fan")
        rig.run(0.6)
        assert not rig.driver.is_busy

        sim.add_body("fan", fan, (2, 2, 1))
        client = rig.send(["luff", "fan/spin"], (1, [0.8, 0.5]))
        rig.run(0.2)
        sim.remove_body("fan")
        rig.run(1)
        assert client.result[:2] == ("aborted", -2)
        assert at(rig, "luff") < 0.3
        assert "No joint 'fan/spin'" in rig.send(["fan/spin"], (1, [0.5]))
        assert rig.call("stop_the_robot")[0]


def test_the_bridge_says_that_it_ends_when_its_simulator_stalls_or_diverges(monkeypatch):
    monkeypatch.setattr("robot_sim.service.manager_client.DEADLINE", 1.0)
    text = """<mujoco><worldbody><body><joint name="j"/><geom size=".01"/></body></worldbody>
    <actuator><motor name="m" joint="j" gear="1e9"/></actuator></mujoco>"""
    with Simulator(mujoco.MjSpec.from_string(text)) as sim:
        sim.start(headless=True, lockstep=True)
        stalled, diverged = Rig(sim), Rig(sim)
        stalled.outlet.subscribed.add("joint_states")
        os.kill(sim.pid, signal.SIGSTOP)
        try:
            stalled.bridge.run()
        finally:
            os.kill(sim.pid, signal.SIGCONT)
        sim.set_control("m", 1e6)
        with pytest.raises(UnstablePhysicsError):
            sim.step(0.1)
        diverged.bridge.run()
    assert "bridge has ended, because its simulator stopped" in str(stalled.bridge.failure)
    assert "must be restarted. The physics became unstable" in str(diverged.bridge.failure)

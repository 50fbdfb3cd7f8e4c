import math
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import robot_sim
from robot_sim import (
    Actuators,
    LimitWarning,
    RobotSimError,
    Stretch4MujocoSimulator,
    StretchCameras,
    StretchMujocoSimulator,
    StretchSensors,
)


def test_enums_have_hello_robots_values():
    assert [camera.value for camera in StretchCameras.all_stretch4()] == [14, 15, 16, 5, 6, 7]
    assert StretchCameras.depth_stretch4() == [StretchCameras.cam_gripper_se4_stereo_depth]
    assert StretchCameras.cam_d405_depth is StretchCameras.cam_gripper_depth
    assert len(StretchCameras) == 12
    assert (Actuators.lift.value, Actuators.gripper_left_finger.value) == (4, 15)
    assert [sensor.value for sensor in StretchSensors.all()] == [0, 1, 2, 3, 4]


@pytest.mark.slow
def test_both_styles_of_command_move_the_robot(sim):
    sim.move_to(Actuators.lift, 0.5)
    sim.move_by("arm", np.float32(0.1))
    sim.end_of_arm.wrist_yaw.move_to(x_m=Fraction(1, 2), v_m=1, stiffness=0.3)
    sim.end_of_arm.parallel_gripper.move_by(0.4)
    sim.omnibase.translate_by(0.1, y_m=-0.1)
    assert {"lift", "gripper", "base_translate_y"} <= set(sim.pull_status().actuators_in_motion)
    assert sim.wait_command()
    status = sim.pull_status()
    assert Actuators.lift.get_position(status) == pytest.approx(0.5, abs=0.003)
    assert sim.arm.status.pos == pytest.approx(0.2, abs=0.003)
    assert sim.end_of_arm.status["wrist_yaw"].pos == pytest.approx(0.5, abs=0.01)
    assert status["gripper"].pos == pytest.approx(0.4, abs=0.01)
    assert status.gripper_left_finger.pos == pytest.approx(0.4 * 0.5 / 1.0153, abs=0.01)
    assert sim.get_base_pose() == pytest.approx((0.1, -0.1, 0), abs=0.003)
    assert Actuators.base_rotate.get_position_relative(status) == sim.get_base_pose()
    assert status.head_pan.pos == 0
    assert not hasattr(sim, "head")


@pytest.mark.parametrize(
    ("args", "kwargs", "twist"),
    [
        ((0.1, 0.2), {}, (0.1, 0, 0.2)),
        ((0.1, -0.1, 0.2), {}, (0.1, -0.1, 0.2)),
        ((), {"v_linear": -0.1, "omega": 0}, (-0.1, 0, 0)),
        ((0,), {"v_y": 0.1, "omega": 0}, (0, 0.1, 0)),
    ],
)
def test_set_base_velocity_takes_two_numbers_or_three(sim, args, kwargs, twist):
    sim.set_base_velocity(*args, **kwargs)
    sim.step(1.5)
    moving = Actuators.base_translate.get_velocity_relative(sim.pull_status())
    assert moving == pytest.approx(twist, abs=0.003)


def test_waits_count_simulated_time(sim):
    assert sim.wait_until_at_setpoint(Actuators.lift)
    sim.move_to(Actuators.lift, 1.1)
    assert not sim.is_reached_set_position(Actuators.lift)
    assert not sim.wait_until_at_setpoint(Actuators.lift, timeout=0.5)
    assert not sim.wait_command(timeout=0.25)
    assert not sim.wait_while_is_moving("lift", timeout=0.25)
    assert sim.pull_status().time == pytest.approx(1.0)
    assert sim.wait_while_is_moving(Actuators.base_translate)
    assert sim.wait_until_at_setpoint(Actuators.lift, position_tolerance=0.2)
    assert sim.lift.status.pos == pytest.approx(0.9, abs=0.01)
    assert sim.wait_while_is_moving(Actuators.lift, timeout=None)
    assert sim.is_reached_set_position("lift", position_tolerance=0.003)
    with pytest.raises(NotImplementedError):
        sim.is_reached_set_position(Actuators.base_translate)


def test_a_wait_sees_a_command_that_barely_moves(sim):
    sim.lift.move_by(0.004, v_m=0.002)
    assert sim.wait_command()
    assert sim.lift.status.pos == pytest.approx(0.604, abs=3e-4)


def test_stow_and_home_block(sim):
    sim.stow()
    assert sim.end_of_arm.wrist_yaw.status.pos == pytest.approx(3.14, abs=0.01)
    sim.home()
    assert sim.get_ee_pose()[:3, 3] == pytest.approx((0.5667, -0.0874, 0.7782), abs=0.003)
    assert np.array_equal(sim.get_link_pose("link_grasp_center"), sim.get_ee_pose())


def test_a_goal_past_a_limit_is_clamped_with_one_warning_at_the_users_line(sim):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sim.move_to("gripper", sim.pull_joint_limits()[Actuators.gripper][1])
        for goal in (5, 1e300):
            sim.arm.move_to(goal)
    assert [(each.category, each.filename) for each in caught] == [(LimitWarning, __file__)]
    sim.move_by("arm", -0.02)
    sim.wait_command()
    assert sim.arm.status.pos == pytest.approx(0.5, abs=0.003)


BAD_CALLS = [
    (ValueError, "finite", lambda sim: sim.move_to("lift", math.nan)),
    (ValueError, "finite", lambda sim: sim.move_by("base_rotate", math.inf)),
    (ValueError, "finite", lambda sim: sim.move_by("arm", 10**400)),
    (ValueError, "finite", lambda sim: sim.set_base_velocity(0.1, math.nan)),
    (ValueError, "finite", lambda sim: sim.set_body_pose("cube", (0, 0, 1), (math.nan, 0, 0, 0))),
    (TypeError, "number", lambda sim: sim.move_to("lift", "0.5")),
    (TypeError, "number", lambda sim: sim.move_to("lift", None)),
    (TypeError, "number", lambda sim: sim.move_to("lift", True)),
    (TypeError, "number", lambda sim: sim.move_to("lift", [0.5])),
    (TypeError, "number", lambda sim: sim.move_to("lift", lambda: 0)),
    (TypeError, "Actuators", lambda sim: sim.move_to(4, 0.5)),
    (TypeError, "v_linear", lambda sim: sim.set_base_velocity(0.1)),
    (TypeError, "get_state", lambda sim: sim.set_state({})),
    (TypeError, "list", lambda sim: sim.watch_bodies("cube")),
    (KeyError, "Did you mean 'lift'", lambda sim: sim.move_to("lifft", 0.5)),
    (KeyError, "Stretch 3", lambda sim: sim.move_to(Actuators.head_pan, 0.5)),
    (KeyError, "Stretch 3", lambda sim: sim.get_camera_intrinsics(StretchCameras.cam_nav_rgb)),
    (KeyError, "Did you mean 'cube'", lambda sim: sim.get_body_pose("cub")),
    (KeyError, "body", lambda sim: sim.get_link_pose("")),
    (ValueError, "set_base_velocity", lambda sim: sim.move_to(Actuators.base_translate, 1)),
    (ValueError, "set_base_velocity", lambda sim: sim.move_by(Actuators.left_wheel_vel, 1)),
    (ValueError, "above zero", lambda sim: sim.lift.move_to(0.5, v_m=0)),
    (ValueError, "above zero", lambda sim: sim.base.translate_by(1, a_m=-1)),
    (ValueError, "negative", lambda sim: sim.step(-1)),
    (ValueError, "finite", lambda sim: sim.wait_command(math.nan)),
    (ValueError, "freejoint", lambda sim: sim.set_body_pose("table", (0, 0, 0))),
    (ValueError, "3 numbers", lambda sim: sim.add_world_frame((0, 0))),
    (ValueError, "zero", lambda sim: sim.set_body_pose("cube", (0, 0, 1), (0, 0, 0, 0))),
    (ValueError, "cameras_to_use", lambda s: s.pull_camera_data().get_camera_data("cam_nav_rgb")),
    (ValueError, "stop", lambda sim: sim.start(headless=True)),
]


@pytest.mark.parametrize(("builtin", "words", "call"), BAD_CALLS)
def test_a_bad_call_raises_and_changes_nothing(sim, builtin, words, call):
    before = sim.get_state()
    with pytest.raises(builtin, match=words) as caught:
        call(sim)
    assert isinstance(caught.value, RobotSimError)
    assert sim.get_state() == before


@pytest.mark.parametrize(
    ("builtin", "words", "arguments"),
    [
        (ValueError, r"nowhere\.xml does not exist", {"scene_xml_path": "nowhere.xml"}),
        (ValueError, "not both", {"scene_xml_path": "a.xml", "model": object()}),
        (ValueError, "camera_hz", {"camera_hz": 0}),
        (KeyError, "Stretch 3", {"cameras_to_use": [StretchCameras.cam_d435i_rgb]}),
        (TypeError, "list", {"cameras_to_use": StretchCameras.cam_gripper_rgb}),
        (ValueError, "too large", {"camera_size": (10**6, 10**6)}),
        (TypeError, "width, height", {"camera_size": 640}),
        (ValueError, "eoa_wrist_dw4_tool_pg4", {"tool_name": "claw"}),
        (ValueError, "'cpu'", {"renderer": "vulkan"}),
        (ValueError, "start_translation", {"start_translation": (0, 0)}),
        (ValueError, "seed", {"seed": -1}),
        (ValueError, "stretch4", {"robot": "pr2"}),
    ],
)
def test_the_constructor_checks_its_arguments(builtin, words, arguments):
    with pytest.raises(builtin, match=words):
        StretchMujocoSimulator(**arguments)


@pytest.mark.slow
def test_commands_from_many_threads_all_take_effect(another):
    sim = another(cameras=[], real_time_factor=None)

    def nudge(_):
        sim.move_by("lift", 0.001)
        sim.move_by("base_translate", -0.001)
        return sim.pull_status().time

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(nudge, range(400)))
    assert sim.wait_command(timeout=None)
    assert (sim.lift.status.pos, sim.base.status.x) == pytest.approx((1.0, -0.4), abs=0.0009)


def test_snapshots_are_the_callers_own_and_survive_dicts_and_pickles(sim):
    sim.step(0.1)
    for pull in (sim.pull_status, sim.pull_sensor_data, sim.pull_camera_data):
        snapshot = pull()
        rebuilt = type(snapshot).from_dict(snapshot.to_dict())
        for other in (rebuilt, snapshot.copy(), pickle.loads(pickle.dumps(snapshot))):
            np.testing.assert_equal(other.to_dict(), snapshot.to_dict())
        assert (snapshot.time, type(snapshot).default().time) == (pytest.approx(0.1), 0)
    assert robot_sim.StatusStretchJoints.from_dict(sim.pull_status().to_dict()).lift.pos > 0.5
    sim.pull_status().in_guarded_event["lift"] = True
    sim.pull_camera_data().cam_gripper_rgb[:] = 0
    assert not sim.pull_status().in_guarded_event["lift"]
    assert sim.pull_camera_data().cam_gripper_rgb.any()
    assert all(sim.pull_sensor_data().get_data(each).size for each in StretchSensors.all())
    with pytest.raises(ValueError, match="base_gyro"):
        robot_sim.StatusStretchSensors.default().get_data(StretchSensors.base_gyro)


def test_bodies_can_be_placed_and_watched(sim):
    sim.watch_bodies(["cube", "no such body", "stretch4"])
    sim.step(0.2)
    assert sim.pull_body_contacts() == {"cube": ["table"], "stretch4": ["world"]}
    sim.set_body_pose("cube", (0, 1, 2), (0, 0, 0, 2))
    sim.step(0.3)
    position, quat = sim.pull_body_poses()["cube"]
    assert position == pytest.approx((0, 1, 2 - 9.81 * 0.3**2 / 2), abs=0.006)
    assert quat == pytest.approx((0, 0, 0, 1))
    assert sim.pull_body_contacts()["cube"] == []


def test_the_model_is_a_local_copy_before_and_after_start(sim):
    assert sim.model.nbody == StretchMujocoSimulator().model.nbody
    sim.model.opt.gravity[2] = 100
    sim.step(0.5)
    sim.model.opt.gravity[2] = -9.81
    assert sim.get_body_pose("cube")[0][2] == pytest.approx(0.765, abs=1e-3)


@pytest.mark.slow
def test_the_stretch_4_class_takes_its_further_arguments():
    tool = Stretch4MujocoSimulator.PARALLEL_GRIPPER_TOOL_NAME
    with Stretch4MujocoSimulator(None, None, 30, [], None, None, True, tool) as sim:
        sim.start(headless=True, lockstep=True)
        assert sim.get_camera_intrinsics("cam_nav_rgb_se4_center").width == 4034
        assert sim.get_camera_intrinsics("cam_nav_rgb_se4_center_low_rez").width == 1280
        assert sim.pull_joint_limits()[Actuators.gripper_left_finger] == (-0.04, 0)
        assert sim.pull_camera_data().get_all() == {}


def test_a_stow_that_a_table_stops_says_so(sim):
    sim.move_to("lift", 1.0)
    sim.wait_command()
    sim.base.translate_by(1.2)
    sim.wait_command()
    with pytest.warns(robot_sim.LimitWarning, match=r"stow\(\) ended short: lift"):
        sim.stow()

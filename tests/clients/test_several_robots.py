import math
import pickle
from pathlib import Path

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSimError, RobotSpec, Sensor, SensorNoise, Simulation, Simulator
from tests.clients.scenes import ARM, KITCHEN
from tests.support import write_scene

SPEC = RobotSpec(ARM, end_effector="tool0", home={"shoulder": 1.0})


def tip(waist, shoulder, elbow, base=(2, -1, 0.7)):
    reach = 0.3 * math.cos(shoulder) + 0.25 * math.cos(shoulder + elbow)
    height = 0.08 + 0.3 * math.sin(shoulder) + 0.25 * math.sin(shoulder + elbow)
    return np.add(base, [reach * math.cos(waist), reach * math.sin(waist), height])


@pytest.fixture(scope="module")
def started():
    class Height(Sensor):
        """It is local, so the simulator cannot import it."""

        name, rate_hz = "height", 50

        def measure(self, data, instant):
            return data.xpos[self.parts.id("body", "tool0"), 2]

    robots = {
        "helper": RobotSpec("stretch4", position=(0, 1, 0)),
        "twin": RobotSpec("stretch4", position=(3, 1, 0), heading=math.pi, tool="pg4"),
        "elder": RobotSpec("stretch3", position=(0, -4, 0)),
        "arm": RobotSpec(f"{__name__}:SPEC", position=(2, -1, 0.7), sensors=[Height()]),
    }
    with Simulator(KITCHEN, ["gripper", "ceiling"], robots=robots, camera_size=(48, 32)) as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.fixture
def sim(started):
    started.reset()
    return started


@pytest.mark.slow
def test_each_robot_takes_its_own_commands_by_its_own_names(sim):
    helper, twin, elder, arm = sim.robots.values()
    helper.base.translate_by(0.3)
    twin.base.translate_by(0.2)
    twin.move_to("lift", 0.9)
    elder.head.head_pan.move_to(-1)
    arm.move_to({"elbow": -0.5, "waist": 0.4})
    sim.move_to("helper/arm", 0.3)
    assert sim.wait_command()
    assert helper.get_base_pose() == pytest.approx((0.3, 1, 0), abs=0.003)
    assert twin.get_base_pose()[:2] == pytest.approx((2.8, 1), abs=0.003)
    assert [each.lift.status.pos for each in (helper, twin)] == pytest.approx([0.6, 0.9], abs=0.003)
    assert elder.pull_status().head_pan.pos == pytest.approx(-1, abs=0.01)
    assert list(arm.pull_status().joints) == ["waist", "shoulder", "elbow"]
    assert arm.get_ee_pose()[:3, 3] == pytest.approx(tip(0.4, 1, -0.5), abs=1e-3)
    whole = sim.pull_status()
    reached = [whole[name].pos for name in ("helper/arm", "arm/elbow", "hinge")]
    assert reached == pytest.approx([0.3, -0.5, 0], abs=0.003)
    arm.home()
    assert arm.get_ee_pose()[:3, 3] == pytest.approx(tip(0, 1, 0), abs=1e-3)


def test_a_robot_waits_only_for_itself(sim):
    sim.robots["helper"].base.set_velocity(0, 0, 0.2)
    sim.robots["arm"].move_to("elbow", 0.5)
    assert sim.robots["arm"].wait_command()
    assert not sim.wait_command(1)


def test_each_robot_has_its_own_senses_and_sees_the_others(sim):
    helper, twin, _, arm = sim.robots.values()
    assert helper.pull_sensor_data().lidar[180] == pytest.approx(2.8, abs=0.1)
    assert twin.pull_sensor_data().odometry[:2] == pytest.approx((3, 1), abs=0.001)
    height = arm.pull_sensor_data().get_data("height")
    assert height == pytest.approx([tip(0, 1, 0)[2]])
    assert sim.pull_sensor_data().get_data("arm/height") == height
    assert arm.observe()["observation.height"] == pytest.approx(height)
    own = [each.pull_camera_data().get_camera_data("gripper") for each in (helper, twin)]
    assert not np.array_equal(*own)
    assert np.array_equal(sim.pull_camera_data().get_camera_data("twin/cam_gripper_rgb"), own[1])
    assert np.array_equal(twin.pull_image("gripper"), own[1][..., ::-1])
    assert {"observation.images.twin.gripper", "observation.arm.height"} < sim.observe().keys()


def test_the_whole_action_is_the_robots_one_after_another(sim):
    names = sim.action_space.names
    assert (len(names), names[0], names[-1]) == (9 + 9 + 11 + 3, "helper/base_vx", "arm/elbow")
    action = sim.observe()["observation.state"]
    action[[names.index("twin/lift"), -1]] = 0.7, 0.4
    sim.act(action)
    sim.step(2)
    assert sim.observe()["observation.state"] == pytest.approx(action, abs=0.05)


def test_a_call_that_needs_one_robot_says_how_to_choose(sim):
    for call in (lambda: sim.move_to("lift", 1), sim.get_ee_pose, sim.home):
        with pytest.raises(RobotSimError, match=r"sim.robots\['helper'\]"):
            call()
    with pytest.raises(AttributeError, match=r"sim.robots\['helper'\].base"):
        sim.base.rotate_by(1)
    with pytest.raises(KeyError, match="Several robots"):
        sim.pull_image("gripper")


def test_a_fixed_robot_can_be_placed_and_a_state_holds_that(sim):
    arm = sim.robots["arm"]
    arm.place((5, 5, 1), math.pi / 2)
    arm.set_joint_position("elbow", 1.0)
    state = sim.get_state()
    sim.reset()
    sim.set_state(state)
    sim.step(1)
    assert arm.get_ee_pose()[:3, 3] == pytest.approx(tip(math.pi / 2, 1, 1, (5, 5, 1)), abs=1e-3)


def test_a_state_still_restores_once_the_scene_has_another_robot():
    with Simulation(KITCHEN, robots={"arm": SPEC}) as alone:
        alone.move_to("elbow", 1)
        alone.step(0.2)
        state = alone.get_state()
    both = {"other": RobotSpec(ARM, position=(2, 2, 1), home={"waist": 1}), "arm": SPEC}
    with Simulation(KITCHEN, robots=both) as sim:
        sim.set_state(state)
        assert sim.wait_command()
        status = sim.pull_status()
        assert [status[n].pos for n in ("arm/elbow", "other/waist")] == pytest.approx(
            [1, 1], abs=1e-3
        )
        with pytest.raises(ValueError, match="another model"), Simulation(KITCHEN) as bare:
            bare.set_state(state)


@pytest.mark.slow
def test_a_torque_driven_robot_holds_its_home_and_follows_a_trajectory(tmp_path):
    robot = mujoco.MjSpec.from_string("""<mujoco><worldbody><geom type="plane" size="1 1 1"/>
      <body><joint name="swing" axis="0 1 0"/>
        <geom type="capsule" size=".03" fromto="0 0 0 .4 0 0"/>
      </body></worldbody><actuator><motor name="drive" joint="swing"/></actuator>
      <keyframe><key name="home" qpos="-.5"/></keyframe></mujoco>""")
    spec = RobotSpec(robot, position=(0, 0, 1), gripper="drive")
    with Simulator(write_scene(tmp_path), robots={"boom": spec}) as sim:
        sim.start(headless=True, lockstep=True)
        sim.step(1)
        assert sim.pull_status()["swing"].pos == pytest.approx(-0.5, abs=1e-3)
        sim.follow_trajectory([0.5, 1.0], {"gripper": [0.2, 0.6]})
        sim.add_body("box", '<geom type="box" size=".1 .1 .1"/>', (2, 0, 0))
        sim.step(0.5)
        assert sim.pull_status()["swing"].pos == pytest.approx(0.2, abs=0.01)
        assert sim.model.ngeom == 3  # the robot's own floor was left out


def test_a_state_of_format_2_still_restores():
    """It was saved 0.3 s after three commands, and after a ball was let go at a height of 2 m."""
    state = pickle.loads(Path(__file__).with_name("state_format_2.pickle").read_bytes())
    robots = {"helper": "stretch4", "arm": RobotSpec(ARM, position=(2, -1, 0.7))}
    with Simulation(KITCHEN, robots=robots) as sim:
        sim.set_state(state)
        assert sim.get_site_pose("ball/top")[0][2] == pytest.approx(2.05 - 4.9 * 0.3**2, abs=0.01)
        assert sim.wait_command()
        helper, arm = sim.robots.values()
        assert helper.get_base_pose() == pytest.approx((0.3, 1, 0), abs=0.003)
        assert helper.pull_status().lift.pos == pytest.approx(0.9, abs=0.003)
        assert arm.pull_status().joints["waist"].pos == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("error", "least", "most"), [(0, 0, 0.005), (0.03, 0.015, 0.3)])
def test_odometry_drifts_by_its_wheels_errors(tmp_path, error, least, most):
    noise, robots = SensorNoise(odometry=error), {"helper": "stretch4"}
    with Simulation(write_scene(tmp_path), robots=robots, noise=noise) as sim:
        sim.base.set_velocity(0.25, 0.1, 0.2)
        sim.step(8)
        odometry, true = sim.pull_sensor_data().odometry, sim.get_base_pose()
        assert math.hypot(*true[:2]) > 1.5
        assert least < math.dist(odometry[:2], true[:2]) < most


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: {"a": "strech4"}, "Did you mean 'stretch4'"),
        (lambda: {"a": "gone.urdf"}, "does not exist"),
        (lambda: {"a/b": ARM}, "name of a robot"),
        (lambda: {"door": ARM}, "has a body called 'door'"),
        (lambda: [ARM], "maps names to robots"),
        (lambda: {"a": RobotSpec(ARM, end_effector="tool")}, "Did you mean 'tool0'"),
        (lambda: {"a": RobotSpec(ARM, home={"elbow": 9})}, "from -2.5 to 2.5"),
        (lambda: {"a": RobotSpec(ARM, heading=1, orientation=(1, 0, 0, 0))}, "not both"),
        (lambda: {"a": "stretch4", "b": "stretch4"}, "start inside"),
        (lambda: {"a": ARM, "b": ARM}, "inside each other"),
    ],
)
def test_a_mistake_in_the_robots_is_named(make, words):
    with pytest.raises(RobotSimError, match=words):
        Simulation(KITCHEN, robots=make())


def test_a_simulation_of_nothing_says_what_to_give():
    with pytest.raises(RobotSimError, match="Give a scene, or robots"):
        Simulation()

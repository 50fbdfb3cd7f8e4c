import math

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim import RobotSpec, Simulation, Simulator
from robot_sim.errors import InvalidValueError, UnsupportedError
from tests.clients.scenes import ARM

FLOOR = '<mujoco><worldbody><geom type="plane" size="5 5 .1"/>{}</worldbody></mujoco>'
LINK = '<geom type="capsule" size=".015" fromto="0 0 0 {} 0 0" mass=".2" contype="0"/>'


def scene(extra=""):
    return mujoco.MjSpec.from_string(FLOOR.format(extra))


def little_arm(extra="", kind=Simulation, **where):
    return kind(scene(extra), robots={"arm": RobotSpec(ARM, end_effector="tool0", **where)})


def chain(axes, actuators, rest="", length=0.2):
    """Return a simulation of links in a row, a metre up, whose joints are j0, j1 and so on."""
    bodies = f'<site name="tip" pos="{length} 0 0"/>'
    for index, axis in reversed([*enumerate(axes)]):
        joint = f'<joint name="j{index}" {axis} damping=".5" armature=".02"/>'
        start = length if index else 0
        bodies = f'<body pos="{start} 0 0">{joint}{LINK.format(length)}{bodies}</body>'
    robot = mujoco.MjSpec.from_string(
        f'<mujoco><compiler angle="radian"/><option integrator="implicitfast"/><worldbody>{bodies}'
        f"</worldbody><actuator>{actuators}</actuator>{rest}</mujoco>"
    )
    spec = RobotSpec(robot, position=(0, 0, 1), end_effector="tip")
    return Simulation(scene(), robots={"arm": spec})


def each(count, tag='position kp="200" kv="10"'):
    return "".join(f'<{tag} name="m{i}" joint="j{i}"/>' for i in range(count))


X, Y, Z = (f'axis="{axis}"' for axis in ("1 0 0", "0 1 0", "0 0 1"))


def tip(sim):
    return sim.get_ee_pose()[:3, 3]


@pytest.mark.slow
def test_a_served_arm_that_is_placed_and_turned_takes_the_closed_forms_angles():
    with little_arm(kind=Simulator, position=(1, 2, 0.5), heading=2.0) as sim:
        sim.start(headless=True, lockstep=True)
        sim.move_to({"shoulder": 0.5, "elbow": -0.5})
        sim.wait_command()
        reach, up = 0.3 * math.cos(0.9) + 0.25 * math.cos(0.3), 0.3 * math.sin(0.9)
        goal = (
            1 + reach * math.cos(2.4),
            2 + reach * math.sin(2.4),
            0.58 + up - 0.25 * math.sin(0.3),
        )
        assert sim.robots["arm"].move_ee_to(goal)
        status = sim.pull_status()
        angles = [status[name].pos for name in ("waist", "shoulder", "elbow")]
        assert_allclose(angles, (0.4, 0.9, -1.2), atol=0.01)


def test_a_pose_out_of_reach_is_refused_before_anything_moves():
    sim = little_arm(position=(0, 0, 0.5))
    before = sim.get_state()
    with pytest.raises(InvalidValueError, match=r"misses by 0\.45 m"):
        sim.move_ee_to((1, 0, 0.58), use_base=True)
    with pytest.raises(InvalidValueError, match="another orientation"):
        sim.move_ee_to((0.4, 0, 0.7), (0, 1, 0, 0))
    assert sim.get_state() == before


def test_an_obstacle_or_the_timeout_gives_false():
    sim = little_arm('<geom type="box" size=".3 .02 1" pos=".4 .2 0"/>', position=(0, 0, 0.5))
    assert not sim.move_ee_to((0.4, -0.3, 0.6), timeout=0.2)
    assert sim.pull_status().time == pytest.approx(0.2, abs=0.01)
    assert not sim.move_ee_to((0.3, 0.4, 0.6))


@pytest.mark.parametrize(
    "tag", ['position kp="6" kv="1"', 'position kp="20" gear="3"', "motor", 'velocity kv="20"']
)
def test_six_joints_reach_poses_whatever_their_motors_and_however_they_sag(tag):
    sim, rng = chain([Z, Y, Y, X, Y, X], each(6, tag), length=0.12), np.random.default_rng(1)
    for _ in range(3):
        state = sim.get_state()
        for joint in range(6):
            sim.set_joint_position(f"j{joint}", rng.uniform(-1.5, 1.5))
        pose = sim.get_ee_pose()
        sim.set_state(state)
        assert sim.move_ee_to(pose[:3, 3], pose[:3, :3])
        assert_allclose(tip(sim), pose[:3, 3], atol=0.003)
        assert_allclose(sim.get_ee_pose(), pose, atol=0.02)


def test_without_an_orientation_the_tip_keeps_its_own_and_a_repeat_is_exact():
    sim = chain([Z, Y, Y, X, Y, X], each(6))
    for joint, angle in {"j1": -0.8, "j2": 1.3, "j4": 0.9}.items():
        sim.set_joint_position(joint, angle)
    state, before, ends = sim.get_state(), sim.get_ee_pose(), []
    for _ in range(2):
        sim.set_state(state)
        assert sim.move_ee_to(before[:3, 3] + (-0.1, 0.1, 0.05))
        ends.append(sim.get_ee_pose())
    assert_array_equal(*ends)
    assert_allclose(ends[0][:3, :3], before[:3, :3], atol=0.01)


def test_a_continuous_joint_takes_the_short_way_round():
    sim = chain([Z], each(1))
    sim.set_joint_position("j0", 3 + 2 * math.tau)
    assert sim.move_ee_to((0.2 * math.cos(5.5), 0.2 * math.sin(5.5), 1))
    assert sim.pull_status()["j0"].pos == pytest.approx(5.5 + 2 * math.tau, abs=0.01)


MIMIC = '<equality><joint joint1="j1" joint2="j0" polycoef="0 2 0 0 0"/></equality>'
TENDON = (
    '<tendon><fixed name="t"><joint joint="j0" coef="1"/><joint joint="j1" coef="1"/></fixed>'
    "</tendon>"
)


@pytest.mark.parametrize(
    ("motor", "rest"), [(each(1), MIMIC), ('<position tendon="t" kp="50"/>', MIMIC + TENDON)]
)
def test_coupled_joints_move_together_and_within_the_followers_range(motor, rest):
    sim = chain([Z, Z + ' range="-1 1"'], motor, rest)

    def at(angle):
        return (*(0.2 * (f(angle) + f(3 * angle)) for f in (math.cos, math.sin)), 1)

    assert sim.move_ee_to(at(0.4))
    assert sim.pull_status()["j1"].pos == pytest.approx(0.8, abs=0.01)
    with pytest.raises(InvalidValueError, match="cannot reach"):
        sim.move_ee_to(at(0.6))


def test_joint_velocities_fly_the_tip_along_a_line():
    sim = little_arm(position=(0, 0, 0.5), heading=1.0, home={"shoulder": 1.0, "elbow": -1.6})
    start, velocity = tip(sim), np.array([0.05, -0.04, 0.03])
    for _ in range(40):
        rates = sim.connection.call("get_joint_velocities", velocity, robot="arm")
        for name, rate in rates.items():
            sim.set_velocity(name, rate)
        sim.step(0.05)
    assert_allclose(tip(sim) - start, 2 * velocity, atol=0.006)


def test_each_of_several_robots_reaches_by_its_own_name():
    arm = RobotSpec(ARM, position=(2, 0, 0.5), end_effector="tool0")
    sim = Simulation(
        scene(),
        robots={"helper": "stretch4", "arm": arm, "bare": RobotSpec(ARM, position=(0, 3, 1))},
    )
    assert sim.robots["arm"].move_ee_to((2.3, 0.2, 0.8))
    assert sim.robots["helper"].move_ee_to(tip(sim.robots["helper"]) + np.array([0, 0, 0.1]))
    with pytest.raises(UnsupportedError, match=r"sim\.robots"):
        sim.move_ee_to((0, 0, 1))
    with pytest.raises(UnsupportedError, match="end_effector="):
        sim.robots["bare"].move_ee_to((0, 0, 1))


def test_a_parallelogram_keeps_its_tip_level():
    robot = mujoco.MjSpec.from_string(f"""<mujoco>
      <default><joint axis="0 1 0" damping=".1" armature=".01"/></default>
      <worldbody>
        <body><joint name="crank"/>{LINK.format(0.3)}
          <body name="end" pos=".3 0 0"><joint/>{LINK.format(0.1)}<site name="tip" pos=".1 0 0"/>
          </body>
        </body>
        <body name="rod" pos="0 0 .1"><joint/>{LINK.format(0.3)}</body>
      </worldbody>
      <equality><connect body1="rod" body2="end" anchor=".3 0 0"/></equality>
      <actuator><position joint="crank" kp="50" kv="3" ctrlrange="-1 1"/></actuator></mujoco>""")
    sim = Simulation(
        scene(), robots={"a": RobotSpec(robot, position=(0, 0, 1), end_effector="tip")}
    )
    assert sim.move_ee_to((0.1 + 0.3 * math.cos(0.6), 0, 1 + 0.3 * math.sin(0.6)), (1, 0, 0, 0))
    assert sim.pull_status()["crank"].pos == pytest.approx(-0.6, abs=0.005)

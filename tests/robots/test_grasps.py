import math

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from robot_sim.core.components import NEVER
from robot_sim.core.state import state_from_json, state_to_json
from robot_sim.simulation.config import Config
from robot_sim.simulation.engine import Engine
from tests.support import FLOOR, InProcess

G = 9.81
STAND = (
    '<body name="stand" mocap="true" pos="3 0 .3"><geom type="box" size=".008 .008 .01"/></body>'
)
CUBE = '<geom type="box" size=".025 .025 .025" mass=".1"/>'
# How each is chosen, and the positions of its gripper when open and when squeezing.
GRIPPERS = {
    "sg4": ({"tool_name": "sg4"}, 0.6, 0),
    "pg4": ({"tool_name": "pg4"}, 1.0, 0),
    "sg3": ({"robot": "stretch3"}, 0.5, -0.3),
}

RADIUS, SQUEEZE, MASS = 0.4, 10.0, 0.1
ARM = """
<mujoco>
  <option gravity="0 0 0" {options}/>
  <default><geom friction="{friction}" condim="{condim}"/><joint armature=".1"/></default>
  <worldbody>
    <body name="hand">
      <joint name="yaw" axis="0 0 1"/><joint name="pitch" axis="0 1 0"/>
      <geom size=".02" contype="0" conaffinity="0"/>
      <body pos=".4 .03 0" gravcomp="1">
        <joint name="left" type="slide" axis="0 -1 0" damping="20"/>
        <geom type="box" size=".06 .005 .06" mass=".1"/>
      </body>
      <body pos=".4 -.03 0" gravcomp="1"><geom type="box" size=".06 .005 .06" mass=".1"/></body>
    </body>
    <body name="load" pos=".4 0 0">
      <freejoint/><geom type="box" size=".015 .025 .015" mass=".1"/><site name="load"/>
    </body>
  </worldbody>
  <actuator>
    <position joint="yaw" kp="30" kv="3"/><position joint="pitch" kp="300" kv="30"/>
    <motor joint="left"/>
  </actuator>
  <sensor><accelerometer name="load" site="load"/></sensor>
</mujoco>
"""
FIRM = 'integrator="implicitfast" cone="elliptic" impratio="100"'


def position_in(simulation, hand):
    """Return where the load is in the frame of a body, in mm."""
    position, frame = simulation.call("get_body_pose", "load")[0], simulation.world.data.body(hand)
    return 1000 * (position - frame.xpos) @ frame.xmat.reshape(3, 3)


def in_hand(robot):
    return position_in(robot.simulation, robot.end_effector)


@pytest.fixture(scope="module")
def grasps():
    return {}


@pytest.fixture(params=GRIPPERS)
def holding(request, grasps):
    """A Stretch that squeezes a cube of 100 g."""
    if request.param not in grasps:
        robot = hold_cube(request.param)
        grasps[request.param] = robot, robot.get_state()
    robot, state = grasps[request.param]
    robot.set_state(state)
    return robot


def hold_cube(gripper):
    options, opened, closed = GRIPPERS[gripper]
    load = f'<body name="load" pos="2 0 .05"><freejoint/>{CUBE}</body>'
    scene = f"<mujoco><worldbody>{FLOOR}{STAND}{load}</worldbody></mujoco>"
    robot = InProcess(mujoco.MjSpec.from_string(scene), **options)
    robot.move_to("arm", 0.3)
    robot.move_to("gripper", opened)
    robot.settle()
    middle, attitude = robot.get_body_pose(robot.end_effector)
    robot.set_body_pose("stand", middle - (0, 0, 0.035))
    robot.set_body_pose("load", middle, attitude)
    robot.move_to("gripper", closed)
    robot.run(2.5)
    robot.set_body_pose("stand", (3, 0, 0.3))
    robot.run(0.5)
    assert np.linalg.norm(in_hand(robot)) < 2
    return robot


def swing(robot, joint, times):
    for goal in [0.5, -0.5] * (times // 2):
        robot.rotate_by(2 * goal) if joint == "base" else robot.move_to(joint, goal)
        robot.settle()


@pytest.mark.parametrize("joint", ["wrist_yaw", "wrist_pitch", "wrist_roll", "base"])
def test_a_held_cube_creeps_by_less_than_2_mm_in_40_swings(holding, joint):
    swing(holding, joint, 2)  # so that it ends as it starts, and sags alike
    before = in_hand(holding)
    swing(holding, joint, 2)
    assert 20 * np.linalg.norm(in_hand(holding) - before) < 2


def test_a_load_does_not_push_the_fingers_sideways(holding):
    holding.move_to("wrist_roll", math.pi / 2)
    holding.settle()
    before = in_hand(holding)
    holding.run(3)
    assert_allclose(in_hand(holding), before, atol=0.1)


@pytest.mark.parametrize("share", [0.8, 1.2])
def test_the_pg4_drops_what_coulomb_friction_cannot_bear(share):
    robot = hold_cube("pg4")
    # Each of two fingers presses with 40 N.
    for side in ("left", "right"):
        robot.model.geom(f"gripper_{side}_finger_pad").friction[0] = share * 0.1 * G / 80
    robot.move_to("wrist_yaw", 0.5, 0.3, 0.5)
    robot.run(1)
    assert (np.linalg.norm(in_hand(robot)) < 2) == (share > 1)


def test_the_sg4_lifts_a_pen_from_a_table():
    table = '<body name="table" mocap="true" pos="3 0 0"><geom type="box" size=".1 .1 .02"/></body>'
    pen = '<geom type="capsule" size=".005 .06" euler="0 90 0" mass=".01"/>'
    load = f'<body name="load" pos="2 0 .05"><freejoint/>{pen}</body>'
    scene = f"<mujoco><worldbody>{FLOOR}{table}{load}</worldbody></mujoco>"
    robot = InProcess(mujoco.MjSpec.from_string(scene), tool_name="sg4")
    for joint, goal in (("arm", 0.3), ("wrist_pitch", math.pi / 2), ("gripper", 0.3)):
        robot.move_to(joint, goal)
    robot.settle()
    top = robot.get_body_pose("grasp_center_link")[0] - (0, 0, 0.018)  # the cups just clear it
    robot.set_body_pose("table", top - (0, 0, 0.02))
    robot.set_body_pose("load", top + np.array([0, 0, 0.005]))
    robot.move_to("gripper", 0)
    robot.run(1)
    robot.move_by("lift", 0.1)
    robot.settle()
    assert robot.get_body_pose("load")[0][2] > top[2] + 0.095
    before = in_hand(robot)
    swing(robot, "wrist_yaw", 2)
    assert_allclose(in_hand(robot), before, atol=0.2)


def own_arm(options=FIRM, gravity=0.0, friction=1.0, condim=3):
    """Return a simulation of an arm that squeezes a block."""
    xml = ARM.format(options=options, friction=friction, condim=condim)
    simulation = Engine(Config.checked(model=mujoco.MjModel.from_xml_string(xml)))
    simulation.world.data.ctrl[2] = SQUEEZE
    simulation.world.step(200)
    simulation.model.opt.gravity[2] = -gravity
    return simulation


def wave(simulation):
    """Swing both joints out and back, and return how far the block moved in the hand, in mm."""
    before, world = position_in(simulation, "hand"), simulation.world
    for tick in range(150):
        world.data.ctrl[:2] = np.array([0.5, 0.3]) * (1 - math.cos(min(tick, 75) * math.tau / 75))
        world.step(10)
    return np.linalg.norm(position_in(simulation, "hand") - before)


def spin(simulation, rate):
    """Set hand and block turning at `rate` in rad/s, and keep them so."""
    simulation.model.actuator_gainprm[0, 0] = 30
    simulation.model.actuator_biasprm[0, :3] = 0, 0, -30
    data = simulation.world.data
    data.ctrl[0] = data.qvel[0] = rate
    data.qvel[3:] = -rate * data.qpos[4], rate * data.qpos[3], 0, 0, 0, rate


@pytest.mark.parametrize("cone", ["pyramidal", "elliptic"])
@pytest.mark.parametrize("integrator", ["Euler", "RK4", "implicit", "implicitfast", "discrete"])
def test_any_arm_keeps_its_hold_where_plain_mujoco_does_not(integrator, cone):
    simulation = own_arm(f'integrator="{integrator}" cone="{cone}" impratio="10"', condim=4)
    start = simulation.get_state()
    corrected = wave(simulation)
    simulation.set_state(start)
    simulation.world.cancel_creep(NEVER)
    assert corrected < 0.02 * wave(simulation)


@pytest.mark.parametrize("integrator", ["Euler", "RK4", "discrete"])
def test_a_block_is_flung_out_with_the_same_bits_after_every_restore(integrator):
    simulation = own_arm(f'integrator="{integrator}"', friction=0.1)
    spin(simulation, 9.0)
    world, start = simulation.world, simulation.get_state()
    world.step(100)
    whole = simulation.get_state()
    assert 100 < position_in(simulation, "hand")[0] - 1000 * RADIUS < 1000
    simulation.set_state(start)
    for _ in range(100):
        world.step(1)
        simulation.set_state(simulation.get_state())
    assert simulation.get_state() == whole


@pytest.mark.parametrize("share", [0.9, 1.1])
def test_a_block_flies_out_at_the_speed_that_coulomb_friction_gives(share):
    friction = 0.05
    simulation = own_arm(friction=friction)
    spin(simulation, share * math.sqrt(2 * friction * SQUEEZE / (MASS * RADIUS)))
    simulation.world.step(40)  # past the jolt of the start
    before = position_in(simulation, "hand")[0]
    simulation.world.step(160)
    moved = position_in(simulation, "hand")[0] - before
    assert moved > 20 if share > 1 else abs(moved) < 0.1


def test_a_block_that_is_too_heavy_slides_down_as_coulomb_friction_gives():
    friction = 0.04
    simulation = own_arm(gravity=G, friction=friction)
    spin(simulation, 0.5)
    simulation.world.step(50)
    before = simulation.world.data.qvel[5]
    simulation.world.step(50)
    gained = before - simulation.world.data.qvel[5]
    assert gained / 0.1 == pytest.approx(G - 2 * friction * SQUEEZE / MASS, rel=0.05)


def test_an_accelerometer_in_the_hand_feels_the_centripetal_acceleration():
    simulation = own_arm()
    spin(simulation, 3.0)
    simulation.world.step(200)
    felt = simulation.measuring.pull("sensor_data").get_data("load")
    assert felt[0] == pytest.approx(-(3.0**2) * RADIUS, rel=0.03)


def test_it_is_plain_mj_step_while_nothing_turns():
    simulation = own_arm(gravity=G)
    model, world = simulation.model, simulation.world
    plain = mujoco.MjData(model)
    world.step(500)
    mujoco.mj_copyData(plain, model, world.data)
    world.step(100)
    mujoco.mj_step(model, plain, 100)
    assert world.data.qpos.tobytes() == plain.qpos.tobytes()


def test_a_swing_has_the_same_bits_however_it_is_cut_or_restored(holding):
    holding.move_to("wrist_yaw", 0.3)
    world, start = holding.world, holding.get_state()
    world.step(300)
    whole = holding.get_state()
    holding.set_state(start)
    for steps in (1, 1, 7, 20, 2, 33, 100, 136):
        world.step(steps)
        state = state_from_json(state_to_json(holding.get_state()))
        world.step(11)
        holding.set_state(state)
    assert holding.get_state() == whole

"""Arms, several robots, and a world that changes or stalls while a person drives."""

import json
import math
import re
from pathlib import Path

import mujoco
import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose

from robot_sim import GamepadTeleop, RobotSpec, Simulation, Simulator
from robot_sim.teleop.driver import Driver
from robot_sim.teleop.feeds import View
from robot_sim.teleop.key_controls import KeyControls, Keys
from robot_sim.teleop.pad_controls import PadControls
from robot_sim.teleop.request import Action
from robot_sim.teleop.stretch_driver import StretchDriver
from tests.clients.scenes import ARM, BALL, KITCHEN
from tests.datasets.reader import Dataset
from tests.support import eventually
from tests.tasks.arms import MJCF, crane
from tests.teleop.rig import ROBOT_SIM, Terminal
from tests.teleop.test_other_robots import pad
from tests.teleop.virtual_pad import VirtualPad

SIX_JOINTS = RobotSpec(
    Path(__file__).with_name("six_joints.xml"),
    position=(2, 1, 0),
    heading=math.pi / 2,
    end_effector="tip",
    gripper="jaw",
)
MOTOR = (
    '<mujoco><worldbody><body><joint name="j"/><geom size=".1"/></body></worldbody>'
    '<actuator><position name="a" joint="j" kp="50" kv="2"/></actuator></mujoco>'
)


def hold(sim, driver, velocities, seconds=1):
    for _ in range(round(seconds * 30)):
        driver.move(velocities)
        sim.step(1 / 30)
    driver.move({})
    assert sim.wait_command(2)


@pytest.fixture
def flown():
    sim = Simulation(KITCHEN, robots={"arm": SIX_JOINTS})
    driver = Driver(sim.connection, "arm", 1000)
    assert "Flying" in driver.perform(Action.TOGGLE_FLYING)
    return sim, driver


@pytest.mark.parametrize(
    ("key", "stick", "shift", "turn"),
    [
        ("w", {"left": (0, 1)}, (0, 0.1, 0), (0, 0, 0)),
        ("a", {"left": (-1, 0)}, (-0.1, 0, 0), (0, 0, 0)),
        ("j", {"dpad": (0, -1)}, (0, 0, -0.1), (0, 0, 0)),
        ("p", {"right": (-1, 0)}, (0, 0, 0), (0, 0, 0.5)),
        ("c", {"right": (0, -1)}, (0, 0, 0), (-0.5, 0, 0)),
    ],
)
def test_a_second_of_flight_goes_along_the_axes_of_a_turned_base(flown, key, stick, shift, turn):
    sim, driver = flown
    asked = KeyControls(driver.bindings).read(Keys({key})).velocities
    assert PadControls(driver.bindings).read(pad(**stick), 0).velocities == asked
    before = sim.get_ee_pose()
    hold(sim, driver, asked)
    after, quat, turned = sim.get_ee_pose(), np.empty(4), np.empty(3)
    mujoco.mju_mat2Quat(quat, (after[:3, :3] @ before[:3, :3].T).flatten())
    mujoco.mju_quat2Vel(turned, quat, 1)
    assert_allclose(after[:3, 3] - before[:3, 3], shift, atol=0.006)
    assert_allclose(turned, turn, atol=0.03)


def test_the_named_gripper_has_its_keys_in_both_modes(flown):
    sim, driver = flown
    for key, opening in (("n", 0.02), ("m", 0.0)):
        hold(sim, driver, KeyControls(driver.bindings).read(Keys({key})).velocities)
        assert sim.pull_status()["finger"].pos == pytest.approx(opening, abs=0.002)
        driver.perform(Action.TOGGLE_FLYING)


@pytest.mark.parametrize("closes_upwards", [False, True])
def test_n_opens_a_gripper_whichever_way_its_actuator_counts(closes_upwards):
    text = MJCF
    if closes_upwards:
        text = text.replace('range="0 0.04"', 'range="-0.04 0"')
        text = text.replace('"left" axis="0 1 0"', '"left" axis="0 -1 0"')
        text = text.replace('"right" axis="0 -1 0"', '"right" axis="0 1 0"')
    sim = Simulation(KITCHEN, robots={"arm": crane(text, position=(2, 1, 0))})
    driver = Driver(sim.connection, "arm", 1000)
    for key, opening in (("n", 0.02), ("m", 0.0)):
        hold(sim, driver, KeyControls(driver.bindings).read(Keys({key})).velocities)
        assert abs(sim.pull_status()["left"].pos) == pytest.approx(opening, abs=0.003)


def test_an_arm_that_cannot_fly_that_way_says_so_and_can_go_home():
    sim = Simulation(KITCHEN, robots={"arm": RobotSpec(ARM, end_effector="tool0")})
    driver = Driver(sim.connection, "arm", 1000)
    driver.perform(Action.TOGGLE_FLYING)
    driver.move({"x": 1})  # it starts stretched out
    assert "cannot go that way" in driver.state().alerts[0]
    hold(sim, driver, {"y": 1})
    assert not driver.state().alerts
    assert sim.pull_status()["waist"].pos > 0.1
    driver.perform(Action.HOME)
    sim.wait_command()
    assert sim.pull_status()["waist"].pos == pytest.approx(0, abs=0.002)


def test_the_description_is_plain_json():
    robots = {"helper": "stretch4", "arm": SIX_JOINTS}
    with Simulation(KITCHEN, robots=robots) as sim:
        described = sim.connection.description
    assert json.loads(json.dumps(described, allow_nan=False)) == described
    assert described["robots"]["arm"]["gripper"] == "jaw"


def test_the_person_is_told_once_why_a_move_ended_short():
    sim = Simulation(KITCHEN, robots={"helper": "stretch4"})
    sim.add_body("wall", '<body><geom type="box" size=".05 1 .1"/></body>', (-0.45, 0, 0.1))
    driver, news = StretchDriver(sim.connection, "helper", 1000), []
    for _ in range(150):
        driver.move({"forward": -0.2})
        sim.step(1 / 30)
        news += driver.state().news
    assert news == ["The move ended short: base met an obstacle."]


def test_driving_goes_on_while_bodies_and_their_actuators_come_and_go():
    sim = Simulation(mujoco.MjSpec.from_string(MOTOR))
    driver = Driver(sim.connection, "scene", 1000)
    driver.move({"chosen": 1})
    sim.add_body("more", MOTOR, (1, 0, 0))
    assert [gauge.name for gauge in driver.state().gauges] == ["a", "more/a"]
    hold(sim, driver, {"chosen": 1})
    assert sim.pull_status()["a"].pos == pytest.approx(0.5, abs=0.02)
    driver.perform(Action.NEXT_JOINT)
    driver.move({"chosen": 1})
    sim.remove_body("more")
    driver.move({"chosen": 0.5})
    assert [gauge.name for gauge in driver.state().gauges if gauge.is_chosen] == ["a"]
    hold(sim, driver, {"chosen": -1})
    assert sim.pull_status()["a"].pos == pytest.approx(0, abs=0.02)


def test_a_model_without_a_camera_is_seen_from_outside():
    sim = Simulation(
        mujoco.MjSpec.from_string(MOTOR.replace('size=".1"', 'size=".1" rgba="1 0 0 1"'))
    )
    assert not View(sim.connection, "scene", overview=False).pull().pictures
    red, green, _ = View(sim.connection, "scene", overview=True).pull().pictures["overview"].T
    assert 0.02 < (red > 2 * green.astype(int) + 30).mean() < 0.9


@pytest.fixture(scope="module")
def served_arms():
    robots = {"one": RobotSpec(ARM), "two": RobotSpec(ARM, position=(0, 2, 0))}
    with Simulator(KITCHEN, robots=robots) as sim:
        sim.start(headless=True)
        yield sim


@pytest.fixture
def arms(served_arms):
    served_arms.reset()
    return served_arms


def speeds(sim):
    status = sim.pull_status()
    return [round(status[f"{name}/waist"].vel, 1) for name in ("one", "two")]


@pytest.mark.slow
def test_one_robot_of_several_is_driven_by_its_name_while_bodies_are_added(arms, capsys):
    with GamepadTeleop(arms.robots["two"]) as teleop, VirtualPad() as gamepad:
        teleop.start()
        eventually(lambda: "Gamepad: " in capsys.readouterr().out)
        gamepad.set(leftx=1)
        eventually(lambda: speeds(arms) == [0, 0.5])
        arms.add_body("ball", BALL, (3, 3, 1))
        gamepad.set(leftx=-1)
        eventually(lambda: speeds(arms) == [0, -0.5])


@pytest.mark.slow
def test_switching_brakes_the_robot_left_behind_and_the_next_waits_for_the_stick(arms, capsys):
    with GamepadTeleop(arms) as teleop, VirtualPad() as gamepad:
        teleop.start()
        eventually(lambda: "Gamepad: " in capsys.readouterr().out)
        gamepad.set(leftx=1)
        eventually(lambda: speeds(arms) == [0.5, 0])
        gamepad.set(lefttrigger=1)
        eventually(lambda: speeds(arms) == [0.1, 0])
        gamepad.set(start=1)
        eventually(lambda: "Driving two" in capsys.readouterr().out)
        assert arms.wait_command(2)
        assert arms.pull_status()["two/waist"].pos == pytest.approx(0, abs=1e-3)
        assert arms.pull_status()["one/waist"].pos < 2.9
        gamepad.set(leftx=0, lefttrigger=0, start=0)
        arms.wait_command(2)
        gamepad.set(leftx=-1)
        eventually(lambda: speeds(arms) == [0, -0.5])


def recording(tmp_path, *options):
    (scene := tmp_path / "scene.xml").write_text(MOTOR)
    return Terminal(*ROBOT_SIM, "teleop", "--scene", scene, "--record", tmp_path / "out", *options)


def begin_episode(terminal):
    terminal.says("discard")
    terminal.type("b")
    terminal.says("Recording episode 1")
    terminal.repeat("d", until=lambda: re.search(r"a 0\.[2-9]", terminal.output))
    children = psutil.Process(terminal.process.pid).children()
    return next(each for each in children if "robot_sim.service.process" in each.cmdline())


@pytest.mark.slow
def test_an_episode_outlasts_a_stall_and_quitting_drops_the_next(tmp_path):
    with recording(tmp_path) as terminal:
        simulator = begin_episode(terminal)
        simulator.suspend()
        try:
            terminal.says("does not answer")
        finally:
            simulator.resume()
        terminal.says("answers again")
        terminal.type("l")  # lets go of D, which must come up before it drives again
        terminal.says(" s: a ")
        terminal.repeat("d", until=lambda: re.search(r"a (0\.[6-9]|[1-9])", terminal.output))
        terminal.type("\r")
        terminal.says("Kept episode 1")
        terminal.type("b")
        terminal.says("Recording episode 2")
        terminal.type(".")
        assert terminal.exit_code() == 0
        assert "episode 2, so it was not kept" in terminal.output
    dataset = Dataset(tmp_path / "out")
    assert dataset.info["total_episodes"] == 1
    positions = dataset.column("observation.state")
    assert positions.min() < 0.1
    assert positions.max() > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["SIGTERM", "death"])
def test_an_episode_that_is_cut_off_is_kept_as_no_success(tmp_path, ending):
    with recording(tmp_path) as terminal:
        simulator = begin_episode(terminal)
        (simulator.kill if ending == "death" else terminal.process.terminate)()
        assert terminal.exit_code() != 0
        assert "It was kept" in terminal.output
        assert not any(noise in terminal.output for noise in ("Traceback", "Warning"))
    dataset = Dataset(tmp_path / "out")
    assert dataset.info["total_episodes"] == 1
    assert not dataset.column("next.success").any()


@pytest.mark.slow
def test_two_robots_are_driven_in_turn_into_one_dataset(tmp_path):
    robots = (f"--robot=one={ARM}", f"--robot=two={ARM}", "--start=two=0,2")
    with Terminal(*ROBOT_SIM, "teleop", "--scene", KITCHEN, *robots, "--record", tmp_path) as tty:
        tty.says("next robot")
        tty.type("b")
        tty.says("Recording episode 1")
        tty.repeat("d", until=lambda: re.search(r"one: waist 0\.[2-9]", tty.output))
        tty.type("\t")
        tty.says("Driving two")
        tty.repeat("a", until=lambda: re.search(r"two: waist -0\.[2-9]", tty.output))
        tty.type("\r")
        tty.says("Kept episode 1")
        tty.type(".")
        assert tty.exit_code() == 0
    dataset = Dataset(tmp_path)
    names = dataset.info["features"]["observation.state"]["names"]
    last = dict(zip(names, dataset.column("observation.state")[-1], strict=True))
    assert last["one/waist"] > 0.15 > -0.15 > last["two/waist"]

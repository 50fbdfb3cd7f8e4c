"""Stretch 3 and a scene's own robot, from keys and buttons to the simulated joints."""

import math

import mujoco
import pytest

from robot_sim import KeyboardTeleop, Simulator, Stretch3MujocoSimulator
from robot_sim.teleop.bindings import STRETCH3, SWITCH_ROBOT, bindings_for
from robot_sim.teleop.driver import Driver, reset_and_hold
from robot_sim.teleop.key_controls import KeyControls, Keys
from robot_sim.teleop.pad_controls import Pad, PadControls
from robot_sim.teleop.recording import EPISODE_CONTROLS
from robot_sim.teleop.stretch_driver import StretchDriver
from tests.service.test_any_robot import WORKSHOP
from tests.support import write_scene

BUTTONS = ("a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start")


def pad(*down, **sticks):
    centred = dict.fromkeys(("left", "right", "dpad"), (0.0, 0.0))
    return Pad("Pad", centred | sticks, {name: float(name in down) for name in BUTTONS})


def carry_out(request, driver, sim):
    """Hold a request for a second, let go, and wait for rest."""
    for action in request.actions:
        driver.perform(action)
    driver.move(request.velocities)
    sim.step(1)
    driver.move({})
    assert sim.wait_command()
    return sim.pull_status()


@pytest.mark.parametrize("is_flying", [False, True])
@pytest.mark.parametrize("kind", ["stretch4", "stretch3", "arm"])
def test_no_key_or_button_has_two_meanings(kind, is_flying):
    robot = {"kind": kind, "tool": kind != "arm", "gripper": "g", "end_effector": "e"}
    bindings = bindings_for(robot | {"poses": ["home"]}, is_flying=is_flying)
    bindings += EPISODE_CONTROLS + SWITCH_ROBOT
    keys = [key for keys, _ in bindings.key_help() for key in keys]
    chords = [
        (layer.modifiers, name)
        for layer in bindings.pad_layers
        for name in [a.button for a in layer.actions] + [n for a in layer.axes for n in a[1:3] if n]
    ]
    assert (len(keys), len(chords)) == (len(set(keys)), len(set(chords)))


@pytest.mark.slow
def test_stretch_3_has_its_own_keys_and_buttons(tmp_path):
    with Stretch3MujocoSimulator(write_scene(tmp_path)) as sim:
        sim.start(headless=True, lockstep=True)
        driver, keys, buttons = (
            StretchDriver(sim.connection, "stretch3", 1000),
            KeyControls(STRETCH3),
            PadControls(STRETCH3),
        )
        status = carry_out(keys.read(Keys(held=set("ailtf"))), driver, sim)
        moved = status.base.theta, status.lift.pos, status.arm.pos, status.head_pan.pos
        assert moved == pytest.approx((0.6, 0.7, 0.18, 0.5), rel=0.05)
        assert math.hypot(status.base.x, status.base.y) < 0.01
        sim.reset()
        buttons.read(pad(), 0)
        status = carry_out(buttons.read(pad(dpad=(0, -1)), 1), driver, sim)
        assert (status.wrist_pitch.pos, status.head_tilt.pos) == pytest.approx((-0.6, 0), abs=0.03)
        assert "head" in buttons.read(pad("x"), 2).messages[0]
        status = carry_out(buttons.read(pad(dpad=(0, 1)), 3), driver, sim)
        assert (status.wrist_pitch.pos, status.head_tilt.pos) == pytest.approx(
            (-0.6, 0.6), abs=0.03
        )


def test_any_robot_moves_joint_by_joint_while_the_others_hold():
    with Simulator(WORKSHOP) as sim:
        sim.start(headless=True, lockstep=True)
        driver = Driver(sim.connection, "scene", 1000)
        keys = KeyControls(driver.bindings)
        status = carry_out(keys.read(Keys(held={"a"})), driver, sim)
        assert (status["shoulder"].pos, status["elbow"].pos) == pytest.approx((-0.5, 0), abs=0.02)
        status = carry_out(keys.read(Keys(held={"d"}, pressed=["s", "s", "@"])), driver, sim)
        assert (status["shoulder"].pos, status["rail"].pos) == pytest.approx((-0.5, 0.2), abs=0.02)
        assert [gauge.name for gauge in driver.state().gauges if gauge.is_chosen] == ["carriage"]
        reset_and_hold(sim.connection)
        sim.step(1)
        assert sim.pull_status()["shoulder"].pos == pytest.approx(0, abs=0.01)


@pytest.mark.slow
def test_a_model_with_nothing_to_drive_is_refused():
    with Simulator(mujoco.MjSpec()) as sim:
        sim.start(headless=True, lockstep=True)
        with pytest.raises(ValueError, match="robot-sim run"):
            KeyboardTeleop(sim).run()

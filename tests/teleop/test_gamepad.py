"""`GamepadTeleop` with pads that SDL takes for real."""

import pytest

from robot_sim import GamepadTeleop
from tests.support import eventually, python
from tests.teleop.rig import comes_to_rest, is_reversing, stays_at_rest
from tests.teleop.virtual_pad import ARCADE_STICK, AXES, FLIGHT_STICK, VirtualPad

# The two cannot be installed together, so pygame is given the modules that pygame-ce 2.5 has.
AS_PYGAME_CE = """
import sys, types
import pygame._sdl2.controller
if not getattr(pygame, "IS_CE", False):
    pygame.IS_CE, sdl2, old = True, pygame._sdl2, pygame._sdl2.controller
    kept = "Controller", "get_count", "get_init", "init", "is_controller", "quit"
    new = types.SimpleNamespace(**{name: getattr(old, name) for name in kept})
    sdl2.controller = sys.modules["pygame._sdl2.controller"] = new
    sdl2.controller_old = sys.modules["pygame._sdl2.controller_old"] = old

from robot_sim.teleop.devices.gamepad import Gamepad
from tests.teleop.virtual_pad import VirtualPad
gamepad = Gamepad(print)
with VirtualPad() as pad:
    gamepad.read()
    pad.set(lefty=-1, a=1)
    state = gamepad.read()
print(state.sticks["left"][1], state.buttons["a"], gamepad.read())
"""


@pytest.mark.slow
def test_a_pad_is_read_under_pygame_ce():
    with python(AS_PYGAME_CE) as process:
        assert process.stdout.read().splitlines()[-1] == "1.0 1.0 None"


@pytest.fixture
def says(capsys):
    """Wait until a text has been printed, and forget all before it."""
    printed = ""

    def has(text):
        nonlocal printed
        printed += capsys.readouterr().out
        if text not in printed:
            return False
        printed = printed.partition(text)[2]
        return True

    return lambda text: eventually(lambda: has(text))


@pytest.fixture
def teleop(sim, says):
    with GamepadTeleop(sim) as teleop:
        teleop.start()
        says("Left stick")
        says("Waiting for a gamepad")
        yield teleop


@pytest.mark.slow
def test_a_pad_plugged_in_late_drives_until_it_is_unplugged(sim, teleop, says):
    for _ in range(2):
        with VirtualPad() as pad:
            says("Gamepad: ")
            pad.set(lefty=1, dpup=1)
            eventually(lambda: is_reversing(sim) and sim.lift.status.vel > 0.05)
        says("unplugged")
        comes_to_rest(sim)


@pytest.mark.slow
def test_a_stick_that_drifts_or_was_pushed_from_the_start_moves_nothing(sim, teleop, says):
    with VirtualPad(dpup=1) as pad:
        says("Gamepad: ")
        stays_at_rest(sim)
        pad.set(dpup=0, leftx=0.12, lefty=-0.12, rightx=0.15)
        stays_at_rest(sim)
        pad.set(rightx=-1)
        eventually(lambda: sim.pull_status().wrist_yaw.vel > 0.3)


@pytest.mark.slow
def test_y_makes_the_left_stick_fly_the_gripper(sim, teleop, says):
    with VirtualPad() as pad:
        says("Gamepad: ")
        pad.set(y=1)
        says("Flying")
        pad.set(y=0, lefty=-1)
        eventually(lambda: sim.arm.status.pos > 0.15)
        teleop.stop()
        comes_to_rest(sim)
        assert sim.get_base_pose()[0] == pytest.approx(0, abs=0.01)


def test_a_pad_with_one_stick_lends_it_to_the_wrist(sim, teleop, says):
    with VirtualPad(AXES[:2], ("x",), ARCADE_STICK) as pad:
        pad.map("leftx:a0,lefty:a1,x:b0,")
        says("X changes that")
        pad.set(x=1)
        says("acts as the right stick")
        pad.set(lefty=1)
        eventually(lambda: sim.pull_status().wrist_pitch.vel > 0.3)
        assert not is_reversing(sim)


def test_an_unknown_brand_works_once_it_has_a_mapping(sim, teleop, says):
    axes = ("righty", "rightx", "lefty", "leftx")
    with VirtualPad(axes, ("b", "a"), FLIGHT_STICK) as pad:
        pad.map("righty:a0,rightx:a1,lefty:a2,leftx:a3,b:b0,a:b1,")
        says("Gamepad: ")
        pad.set(lefty=1, b=1)
        eventually(lambda: is_reversing(sim) and sim.pull_status().gripper.vel > 0.2)


def test_life_cycle(sim, teleop):
    with pytest.raises(ValueError, match="running already"):
        teleop.start()
    teleop.stop()
    teleop.stop()
    assert not teleop.is_running()
    teleop.start()
    assert teleop.is_running()
    sim.stop()
    eventually(lambda: not teleop.is_running())
    with pytest.raises(ConnectionError, match=r"Call start\(\)"):
        teleop.start()
    with pytest.raises(ValueError, match="rate_hz must be above zero"):
        GamepadTeleop(sim, 0)

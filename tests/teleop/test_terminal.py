"""Driving through a pseudo-terminal, with no display."""

import signal
import sys

import pytest

from robot_sim import KeyboardTeleop
from robot_sim.teleop.devices.escapes import DISABLE
from tests.datasets.in_process import run_in_process
from tests.datasets.reader import Dataset
from tests.support import eventually
from tests.teleop.rig import (
    ROBOT_SIM,
    Program,
    Terminal,
    comes_to_rest,
    is_reversing,
    without_display,
)

IN_BACKGROUND = """
import os, signal, sys, time
import robot_sim

def host():
    return [signal.getsignal(each) for each in signal.valid_signals()], dict(os.environ)

before = host()
sim = robot_sim.connect(sys.argv[1])
robot_sim.KeyboardTeleop(sim).start()
assert not {"cv2", "pygame", "pynput", "av"} & set(sys.modules)
robot_sim.GamepadTeleop(sim).start()
assert host() == before
print("started")
while sim.is_running():
    time.sleep(0.02)
"""


def is_restored(terminal):
    return terminal.mode() == terminal.first_mode and DISABLE.decode() in terminal.output


@pytest.mark.slow
def test_holding_moves_letting_go_stops_and_quitting_restores(sim, name):
    with Terminal(*ROBOT_SIM, "teleop", "--connect", name) as terminal:
        terminal.says("forward, back")
        assert terminal.mode() != terminal.first_mode
        terminal.type("\x1a\x13")  # Ctrl-Z and Ctrl-S
        terminal.repeat("s", until=lambda: is_reversing(sim))
        comes_to_rest(sim)
        terminal.repeat("u", until=lambda: sim.lift.status.pos > 0.65)
        comes_to_rest(sim)
        terminal.says(f"lift {sim.lift.status.pos:.2f}"[:-1])
        terminal.type("l")
        terminal.says("wrist_yaw 0.000 rad")
        terminal.type(".")
        assert terminal.exit_code() == 0
        eventually(lambda: is_restored(terminal))


@pytest.mark.slow
def test_a_suspended_program_does_not_leave_the_robot_driving(sim, name):
    with Terminal(sys.executable, "-c", IN_BACKGROUND, name) as terminal:
        terminal.says("started")
        terminal.repeat("s", until=lambda: is_reversing(sim))
        terminal.process.send_signal(signal.SIGSTOP)
        comes_to_rest(sim)


@pytest.mark.slow
def test_recording_keeps_and_discards_episodes(sim, name, tmp_path):
    options = ("--connect", name, "--record", str(tmp_path), "--instruction", "Back away")
    with Terminal(*ROBOT_SIM, "teleop", *options) as terminal:
        terminal.says("discard")
        for key, words in (("b", "Recording episode 1"), ("\x7f", "Discarded episode 1")):
            terminal.type(key)
            terminal.says(words)
        terminal.repeat("b", until=lambda: terminal.output.count("Recording episode 1") == 2)
        terminal.repeat("s", until=lambda: is_reversing(sim))
        terminal.type("\r")
        terminal.says("Kept episode 1")
        terminal.type("0")
        terminal.says("The scene is reset")
        terminal.type(".")
        assert terminal.exit_code() == 0
    dataset = Dataset(tmp_path)
    assert [episode["tasks"] for episode in dataset.episodes] == [["Back away"]]
    assert dataset.column("action")[:, 0].min() == pytest.approx(-0.2)
    assert "1 of 1 episodes replay" in run_in_process("replay", tmp_path, "--verify")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "code"),
    [
        (".", 0),
        ("\x03", -signal.SIGINT),
        ("\x1b[99;5u", -signal.SIGINT),
        (signal.SIGTERM, -signal.SIGTERM),
        (signal.SIGKILL, -signal.SIGKILL),
    ],
    ids=["quit", "Ctrl-C", "Ctrl-C in kitty", "SIGTERM", "SIGKILL"],
)
def test_however_a_program_ends_the_robot_stops_and_the_terminal_is_restored(
    sim, name, ending, code
):
    with Terminal(sys.executable, "-c", IN_BACKGROUND, name) as terminal:
        terminal.says("started")
        terminal.repeat("s", until=lambda: is_reversing(sim))
        (terminal.type if isinstance(ending, str) else terminal.process.send_signal)(ending)
        assert terminal.exit_code() == code
        eventually(lambda: is_restored(terminal))
        comes_to_rest(sim)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "display", "words"),
    [
        (["teleop"], None, "ssh -t"),
        (["teleop", "--keys", "window"], "/no/such/screen:0", "No window can open"),
        (["cameras"], None, "no display"),
        (["cameras"], "/no/such/screen:0", "Check DISPLAY"),
    ],
)
def test_with_nowhere_to_show_or_type_the_error_says_what_to_do(name, arguments, display, words):
    environment = without_display() | ({"DISPLAY": display} if display else {})
    with Program(*ROBOT_SIM, *arguments, "--connect", name, env=environment) as program:
        assert program.exit_code() == 1
        assert words in program.output
        assert "Traceback" not in program.output


def test_bad_arguments_are_named(sim):
    with pytest.raises(ValueError, match="'auto', 'window', 'terminal', 'pynput'"):
        KeyboardTeleop(sim, keys="mouse")
    with pytest.raises(TypeError, match="must be a Simulator or a Stretch"):
        KeyboardTeleop("sim")

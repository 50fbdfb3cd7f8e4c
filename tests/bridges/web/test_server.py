"""`teleop --web`, through a WebSocket client that speaks as the page does."""

import contextlib
import io
import json
import math
import signal
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from PIL import Image
from typer.testing import CliRunner

from robot_sim import cli
from robot_sim.bridges.web.server import MAX_TABS
from tests.bridges.web.rig import PATIENCE, Tab, Teleop, Tunnel, is_at_rest, is_driving
from tests.support import eventually
from tests.viewer.guarding import check_guard, close_code_after, open_socket, status_of

pytestmark = pytest.mark.slow


@pytest.fixture
def tab(teleop, sim):
    with Tab(teleop.address) as tab:
        tab.send("take_control")
        eventually(lambda: tab["seat"]["drives"])
        yield tab


def drive(tab, sim):
    tab.input = {"held": ["w"]}
    eventually(lambda: is_driving(sim))


def click_at(purpose, x, y):
    return {"purpose": purpose, "camera": "top", "across": 0.5 + x / 6, "down": 0.5 - y / 6}


def outcome_of(click, tab, teleop):
    """Return what teleop says to a click. On a busy machine, a stall may call for another."""
    for _ in range(10):
        told = len(teleop.output)
        tab.report(click=click)
        # A motion takes simulated seconds, which pass slowly on such a machine.
        line = eventually(lambda at=told: teleop.output[at:].rpartition("\n")[0], 4 * PATIENCE)
        if "was ignored" not in line and "Stopped on the way" not in line:
            break
    return line


def test_it_listens_on_one_guarded_port(teleop):
    address = teleop.address
    sockets = psutil.Process(teleop.process.pid).net_connections("inet")
    listening = [tuple(each.laddr) for each in sockets if each.status == "LISTEN"]
    assert listening == [("127.0.0.1", urlsplit(address).port)]
    harmless = json.dumps({"type": "ack", "stream": "none"})
    check_guard(address, files=["", "main.js"], socket="socket", harmless=harmless)
    assert {status_of(address + path) for path in ("../server.py", "page/main.js")} == {404}
    assert "Traceback" not in teleop.output


@pytest.mark.parametrize(
    "message",
    [
        "w",
        '{"type": "quit"}',
        '{"type": "input", "epoch": 0, "held": "w"}',
        '{"type": "input", "epoch": 0, "pressed": ["\\u001b"]}',
        '{"type": "input", "epoch": 0, "pad": {"name": "a", "sticks": {"left": [NaN, 0]}}}',
        '{"type": "input", "epoch": 0, "pad": {"name": "a", "sticks": {"left": [0, 9]}}}',
    ],
)
def test_a_wrong_message_ends_only_its_connection(teleop, message):
    assert close_code_after(teleop.address + "socket", [message]) == 1008
    assert teleop.process.poll() is None


def test_the_number_of_tabs_is_limited(teleop):
    with contextlib.ExitStack() as stack:
        for _ in range(MAX_TABS):
            stack.enter_context(open_socket(teleop.address + "socket"))
        assert close_code_after(teleop.address + "socket", []) == 1013


def test_it_shows_what_the_simulator_has(tab, sim):
    tab["camera top"], tab["camera overview"]
    shown = np.asarray(Image.open(io.BytesIO(tab.jpegs["top"])), int)
    truth = sim.pull_camera_data().get_camera_data("top", auto_correct_rgb=False)
    assert np.abs(shown - truth).mean() < 5
    assert shown[30, 48, 0] > shown[30, 48, 2] + 50  # the red box
    leftward = len(tab["lidar"]["centimetres"]) * 3 // 4
    eventually(lambda: tab["lidar"]["centimetres"][leftward] == pytest.approx(80, abs=3))
    joints = {joint["name"]: float(joint["value"]) for joint in tab["state"]["joints"]}
    assert joints["lift"] == pytest.approx(sim.pull_status().lift.pos, abs=0.01)
    assert [["w", "s"], "forward, back", True] in tab["bindings"]["keys"]


def test_one_tab_drives_and_the_others_watch(teleop, tab, sim):
    with Tab(teleop.address) as other:
        other.input = {"held": ["s"], "pressed": ["."]}
        other.wait_for_states(6)
        assert not other["seat"]["drives"]
        assert is_at_rest(sim)
        drive(tab, sim)
        other.input = {}
        other.send("take_control")
        eventually(lambda: is_at_rest(sim) and not tab["seat"]["drives"])
        assert other["seat"]["drives"]
        with Tab(teleop.address, other.name) as again:  # before the server has missed the first
            assert again["seat"]["drives"]
    eventually(lambda: tab["seat"]["drives"])


@pytest.mark.parametrize(
    ("event", "how"),
    # The seat reports the first four in one way, so one of them will do for a click.
    [(event, "key") for event in ("hidden", "blind", "closed", "stalled", "suspended")]
    + [("stalled", "click"), ("suspended", "click")],
)
def test_the_robot_stops_without_its_driver(teleop, sim, event, how):
    with Tunnel(teleop.address) as tunnel, Tab(tunnel.address) as tab:
        tab.send("take_control")
        eventually(lambda: tab["seat"]["drives"])
        if how == "key":
            drive(tab, sim)
        else:
            tab.do(click=click_at("drive", 2.5, 0), until=lambda: is_driving(sim))
        if event == "closed":
            tunnel.cut()
        elif event == "stalled":
            tunnel.stalled = {"up", "down"}
        elif event == "suspended":
            teleop.process.send_signal(signal.SIGSTOP)
        else:
            tab.input |= {"is_visible": False} if event == "hidden" else {"is_stalled": True}
        try:
            eventually(lambda: is_at_rest(sim))
        finally:
            tab.input = {}
            teleop.process.send_signal(signal.SIGCONT)
            tunnel.cut()
        assert sim.pull_status().base.x < 1.5


def test_input_that_a_stall_has_delayed_does_nothing(teleop, sim):
    with Tunnel(teleop.address) as tunnel, Tab(tunnel.address) as tab:
        tab.send("take_control")
        drive(tab, sim)
        tunnel.stalled = {"up"}
        eventually(lambda: is_at_rest(sim))
        tab.report(pressed=["z"])
        before, told = sim.get_ee_pose(), len(teleop.output)
        tab.input = {}
        tunnel.stalled = set()
        eventually(lambda: "that was ignored" in teleop.output[told:])
        tab.wait_for_states(6)
        assert sim.get_ee_pose() == pytest.approx(before, abs=0.003)
        assert "Stowing" not in teleop.output[told:]
        drive(tab, sim)


def test_a_tab_that_is_behind_skips_pictures_and_holds_up_no_other(teleop, tab):
    with Tab(teleop.address) as slow:
        slow.takes_pictures = False
        slow["camera top"], slow.wait_for_states(2)
        before, goal = slow.counts["camera top"], tab.counts["camera top"] + 15
        eventually(lambda: tab.counts["camera top"] > goal, PATIENCE)
        assert slow.counts["camera top"] == before
        slow.send("ack", stream="camera top")
        slow.wait_for_states(4)
        assert slow.counts["camera top"] == before + 1


def test_a_slow_tab_gets_smaller_pictures_until_it_catches_up(tab):
    def is_smaller():
        return len(tab.jpegs["top"]) < 0.9 * usual

    def acknowledge_late():
        tab.wait_for_states(12)
        tab.send("ack", stream="camera top")
        tab.send("ack", stream="camera overview")

    tab["camera top"]
    usual, tab.takes_pictures = len(tab.jpegs["top"]), False
    eventually(lambda: acknowledge_late() or is_smaller(), PATIENCE)
    tab.takes_pictures = True
    acknowledge_late()
    eventually(lambda: not is_smaller(), PATIENCE)


def test_a_click_drives_there_until_a_key_is_pressed(teleop, tab, sim):
    def pose():
        base = sim.pull_status().base
        return base.x, base.y, base.theta

    assert outcome_of(click_at("drive", 0.4, -0.1), tab, teleop) == "Arrived."
    assert pose()[:2] == pytest.approx((0.4, -0.1), abs=0.07)
    tab.do(click=click_at("drive", 0, 1.1), until=lambda: not is_at_rest(sim))
    tab.do(pressed=["j"], until=lambda: tab.was_told("Stopped on the way"))
    eventually(lambda: is_at_rest(sim))
    assert tab["state"]["click_move"] is None
    assert math.dist(pose()[:2], (0, 1.1)) > 0.8


def test_clicks_on_a_table_drive_up_to_it_and_reach_over_it(teleop, tab, sim):
    click = click_at("drive", 0.1, 0.9)
    assert outcome_of(click, tab, teleop) == "Arrived."
    base = sim.pull_status().base
    assert 0.2 < base.y < 0.5
    assert base.theta == pytest.approx(math.atan2(0.9 - base.y, 0.1 - base.x), abs=0.15)
    assert outcome_of(click | {"purpose": "reach"}, tab, teleop) == "Arrived."
    assert sim.get_ee_pose()[:3, 3] == pytest.approx((0.1, 0.9, 0.8), abs=0.04)
    assert "No camera 'nope'" in outcome_of(click | {"camera": "nope"}, tab, teleop)


def test_a_task_is_shown_skipped_and_solved():
    with Teleop(
        "--task", "tests.teleop.chores:Raise", "--cameras", "none", "--size", "32x32"
    ) as teleop:
        with Tab(teleop.address) as tab:
            first = tab["state"]["instruction"]
            assert first.startswith("Raise the hand")
            tab.do(buttons=["0"], until=lambda: tab["state"]["instruction"] != first)
            tab.input = {"held": ["u"]}
            teleop.says("Success. Next")
            tab.input = {"pressed": ["."]}
            eventually(lambda: tab.socket.close_code == 1001, PATIENCE)
        assert teleop.exit_code() == 0


def test_the_keys_cannot_also_come_from_elsewhere():
    result = CliRunner().invoke(cli.app, ["teleop", "--web", "--keys", "terminal"])
    assert "Leave out --keys" in str(result.exception)

import contextlib
import os
import pickle
import re
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest

from robot_sim import connect
from robot_sim.datasets import Recorder, replay
from robot_sim.service.registry import entry_path, look_up
from tests.clients.scenes import ARM, BALL
from tests.support import eventually, is_gone, python, require

SERVE = [sys.executable, "-m", "robot_sim", "serve", "--size", "64x40"]
QUICK = ["--scene", str(ARM)]  # which starts sooner than Stretch with its cameras


@pytest.fixture(scope="module", autouse=True)
def own_registry(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = str(tmp_path_factory.mktemp("registry"))
        patch.setenv("TMPDIR", folder)
        patch.setattr(tempfile, "tempdir", folder)
        yield


@contextlib.contextmanager
def serving(name, *options):
    with subprocess.Popen([*SERVE, "--name", name, *options], stdout=-1, text=True) as server:
        try:
            assert f"Serving {name!r}" in server.stdout.readline()
            yield server
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def tcp_address():
    with serving("lab", "--listen", "0", "--real-time-factor", "5") as server:
        with connect("lab") as sim:
            sim.pause()  # or it would keep a core busy during tests that do not use it
        yield re.search(r"on (\S+)\.", server.stdout.readline())[1]


@pytest.fixture
def paused(tcp_address):
    with connect("lab") as sim:
        yield sim
        sim.pause()


@pytest.fixture
def sim(paused):
    paused.reset()
    paused.resume()
    return paused


@pytest.mark.slow
def test_it_outlives_its_clients(sim):
    with python("import robot_sim; robot_sim.connect('lab').base.translate_by(-0.3)") as client:
        assert client.wait() == 0
    sim.wait_command()
    pid = sim.pid
    sim.stop()
    with pytest.raises(ConnectionError):
        sim.pull_status()
    sim.start()
    assert (sim.pid, sim.base.status.x) == (pid, pytest.approx(-0.3, abs=0.003))


@pytest.mark.slow
def test_the_whole_api_works_over_tcp_which_is_on_loopback(sim, tcp_address, tmp_path):
    listening = psutil.Process(sim.pid).net_connections("inet")
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    copy = tmp_path / "clé du lab.json"
    copy.write_text(entry_path("lab").read_text() + "\r\n", encoding="utf-16")
    with connect(tcp_address, key_file=copy) as remote:
        remote.stow()
        state = remote.get_state()
        assert remote.pull_observation().cameras.cam_gripper_depth.shape == (40, 64)
        assert remote.pull_camera_data().cam_gripper_rgb.any()
        assert len(remote.pull_lidar_points()["left"]) > 1000
        assert remote.model.body("cube")
        remote.reset()
        remote.set_state(state)
    assert sim.lift.status.pos == pytest.approx(0.23, abs=0.003)


@pytest.mark.slow
def test_bodies_come_and_go_under_other_clients_eyes_and_leave_nothing(sim, tcp_address):
    def watch(client):
        times = []
        while not done.is_set():
            times.append(client.pull_status().time)
            assert client.pull_camera_data().cam_gripper_rgb.any()
            assert client.pull_observation().cameras.cam_gripper_rgb.any()
            assert client.pull_image("gripper").any()
            assert client.pull_sensor_data().lidar.any()
        return times

    def use_after(rounds):
        for _ in range(rounds):
            # It hovers, or it would have rolled away by the time that a slow machine looks.
            sim.add_body("ball", BALL.replace("<body>", '<body gravcomp="1">'), (3, 3, 5))
            assert all(each.get_body_pose("ball")[0][0] == pytest.approx(3) for each in others)
            sim.remove_body("ball")
        sim.pull_image("gripper")  # which waits for the camera thread, where old models are freed
        return simulator.num_fds(), simulator.num_threads(), simulator.memory_info().rss / 1e6

    done, simulator = threading.Event(), psutil.Process(sim.pid)
    with contextlib.ExitStack() as stack:
        ways = connect("lab"), connect(tcp_address, key_file=entry_path("lab"))
        others, pool = [*map(stack.enter_context, ways)], stack.enter_context(ThreadPoolExecutor())
        stack.callback(done.set)
        watchers = [pool.submit(watch, each) for each in others]
        before, after = use_after(2), use_after(4)
    for times in (each.result() for each in watchers):
        assert times == sorted(times)
        assert times[-1] > times[0]
    assert (np.subtract(after, before) <= (4, 4, 150)).all(), (before, after)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def is_hung_up(peer):
    """Send one more byte of a message, which must not extend the handshake's deadline."""
    with contextlib.suppress(OSError):
        peer.sendall(b"x")
        return False
    return True


@pytest.mark.slow
def test_strangers_are_dropped_unread_and_in_time_and_hold_up_nobody(paused, tcp_address, tmp_path):
    host, port = tcp_address.split(":")
    payload = pickle.dumps(Trap(tmp_path / "unpickled"))
    messages = [b"", b"GET / HTTP/1.1\r\n\r\n", struct.pack("!i", len(payload)) + payload]
    strangers = [socket.create_connection((host, int(port)), timeout=30) for _ in messages * 5]
    for stranger, message in zip(strangers, messages * 5, strict=True):
        stranger.sendall(message)
    with socket.create_connection((host, int(port)), timeout=30) as slow:
        slow.recv(999)
        slow.sendall((200).to_bytes(4, "big"))
        (tmp_path / "wrong.json").write_text('{"address": "", "key": "00ff"}')
        with pytest.raises(ConnectionError, match="refused the key"):
            connect(tcp_address, key_file=tmp_path / "wrong.json")
        with connect(tcp_address, key_file=entry_path("lab")) as remote:
            assert remote.pid == paused.pid
        eventually(lambda: is_hung_up(slow), pause=0.5)
    for stranger in strangers:
        with stranger, contextlib.suppress(ConnectionResetError):
            while stranger.recv(4096):
                pass
    assert not (tmp_path / "unpickled").exists()


def test_the_key_is_private(paused):
    path = entry_path("lab")
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


@pytest.mark.slow
def test_another_user_is_turned_away_even_with_the_key(paused):
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    require(sys.platform == "linux", "needs SO_PEERCRED")
    script = """
    import os
    from robot_sim.service.manager_client import ManagerClient
    from robot_sim.service.registry import look_up
    endpoint = look_up("lab")
    os.setuid(65534)
    try:
        ManagerClient(endpoint)
    except ConnectionError:
        print("turned away")
    """
    with python(script) as client:
        assert client.stdout.read() == "turned away\n"


@pytest.mark.slow
@pytest.mark.parametrize("command", ["set_velocity(0, 0, 0.5)", "rotate_by(3, v_r=0.01)"])
def test_a_client_that_dies_while_driving_leaves_the_base_stopped(sim, command):
    script = f"import robot_sim; sim = robot_sim.connect('lab'); sim.base.{command}; input()"
    with python(script, stdin=-1) as driver:
        eventually(lambda: sim.base.status.theta > 0.01, seconds=60)
        sim.end_of_arm.wrist_roll.set_velocity(0.02)
        driver.kill()
    assert sim.wait_while_is_moving("base_rotate", timeout=10)
    assert sim.end_of_arm.wrist_roll.status.vel > 0.01, "other clients' commands go on"


def test_a_client_that_leaves_does_not_stop_the_next_driver(sim):
    with connect("lab") as first:
        first.set_base_velocity(0, 0.2)
        sim.set_base_velocity(0, -0.2)
    assert not sim.wait_command(timeout=2)
    assert sim.base.status.theta_vel == pytest.approx(-0.2, rel=0.05)


@pytest.mark.slow
def test_a_name_is_served_once(paused):
    second = subprocess.run([*SERVE, "--name", "lab"], capture_output=True, text=True)
    assert (second.returncode, "is running" in second.stderr) == (1, True)
    assert look_up("lab")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_an_ended_server_leaves_no_simulator_or_entry(ending):
    with serving("brief", *QUICK) as server, connect("brief") as sim:
        getattr(server, ending)()
        server.wait()
        eventually(lambda: is_gone(sim.pid) and not sim.is_running())
    assert entry_path("brief").exists() == (ending == "kill")
    with pytest.raises(ConnectionError, match="robot-sim serve --name brief"):
        connect("brief")
    assert not entry_path("brief").exists()


@pytest.mark.parametrize("name", ["", "../up", "a b", "localhost:1", None])
def test_bad_names_are_refused(name):
    with pytest.raises(ValueError, match=r"name is up to|key file"):
        connect(name)


@pytest.mark.slow
def test_a_client_that_leaves_does_not_cancel_a_pose_that_overrode_it(sim):
    with connect("lab") as other:
        other.lift.set_velocity(0.02)
        sim.pause()
        sim.connection.call("go_to_pose", "stow")
    sim.wait_command(0.2)
    sim.resume()
    sim.wait_command()
    assert sim.lift.status.pos == pytest.approx(0.23, abs=0.003)


@pytest.mark.slow
def test_a_forked_child_does_not_keep_a_dead_clients_base_going(sim):
    script = """
        import os, sys, robot_sim
        sim = robot_sim.connect("lab")
        if os.fork():
            sim.set_base_velocity(0, 0.5)
        else:
            sim.pull_status()
        sys.stdin.read()
    """
    with python(script, stdin=subprocess.PIPE) as client:
        eventually(lambda: sim.base.status.theta_vel > 0.4)
        (child,) = psutil.Process(client.pid).children()
        client.kill()
        eventually(lambda: abs(sim.base.status.theta_vel) < 0.01)
        assert not is_gone(child.pid)


@pytest.mark.slow
def test_connect_waits_for_a_server_that_is_starting_which_then_reports_its_simulators_death():
    command = [*SERVE, "--name", "slow", *QUICK]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=-1, text=True) as server:
        try:
            eventually(entry_path("slow").exists, 60)
            with connect("slow") as sim:
                pid = sim.pid
                sim.stop()
                with pytest.raises(ValueError, match="server's"):
                    sim.start(lockstep=True)
            psutil.Process(pid).kill()
            message = server.stderr.read()
            assert (server.wait(), "was killed" in message, "()" in message) == (1, True, False)
        finally:
            server.terminate()


@pytest.mark.slow
def test_a_connected_client_records(paused, tmp_path):
    with Recorder(paused, tmp_path, "Wait", cameras=[]) as recorder:
        recorder.start()
        paused.resume()
        paused.wait_command(0.2)
        paused.pause()
        recorder.keep()
    assert [each.outcome for each in replay.verify(tmp_path)] == ["same"]

"""The ways that other systems take, as far as this one can go them."""

import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from robot_sim import RobotSimError
from robot_sim.service.sockets import dial
from tests.support import python, write_scene

# It reaches the simulator's process too.
WITHOUT_LINUX = """
import os, socket
for name in ("memfd_create", "posix_fallocate", "sched_getaffinity"):
    vars(os).pop(name, None)
vars(socket).pop("SO_PEERCRED", None)
"""
AS_ON_A_MAC = """
import os, signal, sys, tempfile
from concurrent.futures import ThreadPoolExecutor
from robot_sim import Simulator
sys.platform = "darwin"
with Simulator(sys.argv[1]) as sim:
    sim.start(headless=True, lockstep=True)
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(sim.step, [0.01] * 40))
    print(round(sim.pull_status().time, 6), sim.connection._shared is not None)
    print(len(os.listdir(tempfile.gettempdir())))
    os.kill(sim.pid, signal.SIGKILL)
print(len(os.listdir(tempfile.gettempdir())))
"""


@pytest.mark.slow
def test_without_linuxs_calls_the_socket_is_a_file_which_goes_even_after_a_kill(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_LINUX)
    paths = os.pathsep.join([str(tmp_path), str(Path(__file__).parents[2])])
    with tempfile.TemporaryDirectory() as short:  # a socket's path has about 100 bytes
        environment = os.environ | {"PYTHONPATH": paths, "TMPDIR": short}
        with python(AS_ON_A_MAC, write_scene(tmp_path), env=environment) as process:
            assert process.stdout.read().split() == ["0.4", "True", "1", "0"]


@pytest.mark.slow
def test_windows_is_told_to_use_wsl():
    code = """
    import sys, tempfile
    sys.platform = "win32"
    sys.modules.update(fcntl=None, termios=None)
    import robot_sim
    """
    with python(code, stderr=subprocess.STDOUT) as process:
        last_line = process.stdout.read().splitlines()[-1]
    assert "UnavailableError" in last_line
    assert "WSL" in last_line


def test_an_unknown_host_is_named(monkeypatch):
    def refuse(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "create_connection", refuse)
    with pytest.raises(RobotSimError, match="host 'localhost'"):
        dial(("localhost", 1), 1, 1)

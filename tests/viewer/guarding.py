"""What both web servers must refuse. All of it goes to the test's own server, on loopback."""

import contextlib
import http.client
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from robot_sim.viewer.guard import MAX_MESSAGE_BYTES, MAX_MESSAGES_PER_SECOND


def get(url, **headers):
    parts = urlsplit(url)
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", parts.port, 60)) as client:
        client.request("GET", url.split(parts.netloc, 1)[1], headers=headers)
        response = client.getresponse()
        response.read()
        return response


def status_of(url, **headers):
    return get(url, **headers).status


def open_socket(url, **options):
    options = {"proxy": None, "max_size": None, "max_queue": None, "open_timeout": 60} | options
    return connect(url.replace("http", "ws", 1), **options)


def close_code_after(url, messages):
    with open_socket(url) as socket, contextlib.suppress(ConnectionClosed):
        for message in messages:
            socket.send(message)
        for _ in range(2000):
            socket.recv(60)
    return socket.close_code


def check_guard(address, files, socket, harmless="heartbeat"):
    parts = urlsplit(address)
    root, token = f"http://{parts.netloc}", parts.path.strip("/")
    assert len(token) >= 32
    without = [f"{root}/", f"{root}/{token[:-1]}/", f"{root}/{token}0/", f"{root}/{'0' * 32}/"]
    for file in files:
        response = get(address + file)
        assert response.status == 200
        assert response.getheader("Access-Control-Allow-Origin") is None
        assert response.getheader("Referrer-Policy") == "same-origin"
        assert [status_of(each + file) for each in without] == [403] * len(without)
        for tunnel in ("localhost:9123", "127.0.0.1:9123", "[::1]:9123"):
            assert status_of(address + file, Host=tunnel, Origin=f"http://{tunnel}") == 200
        for host in ("other.example", "localhost.example", "127.0.0.1.example:80", "a@localhost"):
            assert status_of(address + file, Host=host, Origin=f"http://{host}") == 403
    foreign = ["http://other.example", "null", "http://127.0.0.1:9123"]
    refused = [(each, root) for each in without] + [(address, each) for each in foreign]
    for url, origin in refused:
        with pytest.raises(InvalidStatus, match="403"), open_socket(url + socket, origin=origin):
            pass
    assert close_code_after(address + socket, ["x" * (MAX_MESSAGE_BYTES + 1)]) == 1009
    assert close_code_after(address + socket, [harmless] * 30 * MAX_MESSAGES_PER_SECOND) == 1008
    with open_socket(address + socket, origin=root) as own:
        assert own.recv(60)

"""The browser viewer, opened through the client and used in headless Chromium."""

from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest

from robot_sim.core.paths import cache_folder
from tests.support import eventually
from tests.viewer.browser import open_page
from tests.viewer.guarding import check_guard, status_of
from tests.viewer.screen import GREEN_BOX, centre_of, is_paused

pytestmark = pytest.mark.slow

PATIENCE = 120  # seconds; the page is drawn in software
CTRL = 2
WIDTH, HEIGHT = 320, 240  # small, so that frames come often enough for a double click
LEFT, RIGHT = np.s_[:, : WIDTH // 2 - 10], np.s_[:, WIDTH // 2 + 10 :]


@pytest.fixture(autouse=True)
def _no_display(tmp_path, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_folder().parent))
    monkeypatch.setenv("HOME", str(tmp_path))  # where Studio keeps its layout


def test_it_listens_on_one_guarded_port_and_prints_its_address(sim, capfd):
    sim.start(viewer="web")
    address, process = urlsplit(sim.viewer_address), psutil.Process(sim.pid)
    sockets = [(tuple(each.laddr), each.status) for each in process.net_connections("inet")]
    assert sockets == [(("127.0.0.1", address.port), "LISTEN")]
    assert address.hostname == "127.0.0.1"
    printed = capfd.readouterr().out
    assert printed.count("http://") == 1
    assert sim.viewer_address in printed
    check_guard(sim.viewer_address, files=["", "model?total_bytes"], socket="state")
    assert status_of(sim.viewer_address + "drop") == 404
    assert capfd.readouterr() == ("", "")
    sim.stop()
    assert sim.viewer_address is None
    assert not process.is_running()


def test_a_browser_shows_pushes_pauses_and_resets_the_world(sim, tmp_path):
    sim.start(viewer="web", viewer_look_at_body="ball")
    sim.add_world_frame((-0.3, 6, 1))

    def find(colour):
        return eventually(lambda: centre_of(page.screenshot(), colour), PATIENCE)

    def press(*key):
        page.key("keyDown", *key)
        page.key("keyUp", *key)

    def drag():
        page.mouse("mouseMoved", x, y)
        for count in (1, 2):
            for event in ("mousePressed", "mouseReleased"):
                page.mouse(event, x, y, button="left", clickCount=count)
        page.await_frames(10)
        page.key("keyDown", "Control", "ControlLeft", 17, CTRL)
        page.mouse("mousePressed", x, y, button="right", buttons=2, modifiers=CTRL)
        for step in range(1, 5):
            page.mouse("mouseMoved", x + 10 * step, y, button="right", buttons=2, modifiers=CTRL)
            page.await_frames(4)
        page.mouse("mouseReleased", x + 40, y, button="right", modifiers=CTRL)
        page.key("keyUp", "Control", "ControlLeft", 17)
        return sim.get_body_pose("ball")[0][0] > 0.01

    with open_page(sim.viewer_address, tmp_path / "profile", (WIDTH, HEIGHT)) as page:
        x, y = find("magenta")
        assert x == pytest.approx(WIDTH / 2, abs=5)
        eventually(lambda: centre_of(page.screenshot()[LEFT], "red"), PATIENCE)
        sim.remove_body("first")
        sim.add_body("box", GREEN_BOX, (0.3, 6, 1))
        eventually(lambda: centre_of(page.screenshot()[RIGHT], "green"), PATIENCE)
        assert find("magenta") == pytest.approx((x, y), abs=2)
        assert centre_of(page.screenshot()[LEFT], "red")
        page.stop_drawing()
        eventually(drag, PATIENCE)
        press(" ", "Space", 32)
        eventually(lambda: is_paused(sim), PATIENCE)
        press("Backspace", "Backspace", 8)
        eventually(lambda: sim.pull_status().time == 0, PATIENCE)
    sim.resume()
    eventually(lambda: sim.pull_status().time > 0.1)

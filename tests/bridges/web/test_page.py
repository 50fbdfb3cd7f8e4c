"""The page of `teleop --web`, in headless Chromium, through a tunnel."""

import functools

import pytest

from tests import support
from tests.bridges.web.rig import MARKUP, PATIENCE, Tunnel, is_at_rest, is_driving
from tests.viewer.browser import open_page

pytestmark = pytest.mark.slow

DESKTOP, PHONE = (1100, 700), (390, 800)
W = "w", "KeyW", 87

eventually = functools.partial(support.eventually, pause=0.05)  # asking the page is costly


@pytest.fixture(scope="module")
def browser(served, tmp_path_factory):
    with Tunnel(served[1].address) as tunnel:
        profile = tmp_path_factory.mktemp("profile")
        with open_page(tunnel.address, profile, DESKTOP, webgl=False) as page:
            yield page, tunnel


@pytest.fixture
def page(browser, sim):
    page, _ = browser
    eventually(lambda: says(page, "Driving") and page.value("!!document.querySelector('.tile')"))
    yield page
    page.key("keyUp", *W)  # or one failure would fail the tests after it


def says(page, text):
    return text in page.value("document.body.innerText")


def box_of(page, selector):
    find = f"document.querySelector({selector!r})?.getBoundingClientRect().toJSON()"
    return eventually(lambda: page.value(find))


def point_in(page, selector, across=0.5, down=0.5):
    box = box_of(page, selector)
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def click(page, selector, until, *where):
    """Click again if a busy machine made the server ignore it, or stop the robot."""
    for _ in range(10):
        eventually(lambda: not has_stalled(page))
        for event in ("mousePressed", "mouseReleased"):
            page.mouse(event, *point_in(page, selector, *where), button="left", clickCount=1)
        eventually(lambda: until() or has_stalled(page), PATIENCE)
        if until():
            return
    raise AssertionError(f"A click on {selector} had no effect")


def has_stalled(page):
    return says(page, "ignored") or says(page, "Stopped on the way")


def is_on_screen(page, selector, size):
    box = box_of(page, selector)
    is_inside = (
        min(box["x"], box["y"]) >= 0 and box["right"] <= size[0] and box["bottom"] <= size[1]
    )
    return is_inside and min(box["width"], box["height"]) > 20


def test_it_shows_everything_as_text_and_loads_nothing_from_elsewhere(page, browser):
    def shows_the_red_box():
        x, y = point_in(page, "[data-camera=top]", 0.5, 0.5 - 1.1 / 6)
        red, _, blue = page.screenshot()[int(y), int(x)].astype(int)
        return red > blue + 50

    eventually(shows_the_red_box)
    for part in ("[data-camera=overview]", "#lidar", "#joints", "#keys", "[data-action=stop]"):
        assert is_on_screen(page, part, DESKTOP), part
    assert says(page, MARKUP)
    assert says(page, "lift up, down")
    assert page.value("document.images.length") == 0
    loaded = page.value("performance.getEntriesByType('resource').map((each) => each.name)")
    assert len(loaded) > 5
    assert all(url.startswith(browser[1].address) for url in loaded)


def test_a_key_drives_until_it_is_let_go_or_the_tab_is_hidden(page, sim):
    page.key("keyDown", *W)
    eventually(lambda: is_driving(sim))
    page.key("keyUp", *W)
    eventually(lambda: is_at_rest(sim))
    page.key("keyDown", *W)
    eventually(lambda: is_driving(sim))
    cover = page.call("Target.createTarget", url="about:blank")
    eventually(lambda: page.value("document.hidden") and is_at_rest(sim))
    page.call("Target.closeTarget", **cover)
    eventually(lambda: not page.value("document.hidden"))
    end = sim.pull_status().time + 0.4
    eventually(lambda: sim.pull_status().time > end)
    assert is_at_rest(sim)


def test_it_stops_the_robot_when_it_hears_nothing_and_reconnects(page, sim, browser):
    _, tunnel = browser
    page.key("keyDown", *W)
    eventually(lambda: is_driving(sim))
    tunnel.stalled = {"down"}
    eventually(lambda: is_at_rest(sim))
    tunnel.cut()
    eventually(lambda: says(page, "Reconnecting"))
    tunnel.stalled = set()
    eventually(lambda: is_driving(sim) and says(page, "Driving"))
    page.key("keyUp", *W)
    eventually(lambda: is_at_rest(sim))


def test_a_gamepad_drives(page, sim):
    page.value("""
        window.pad = { id: "Pad (USB)", mapping: "standard", axes: [0, 0, 0, 0], buttons: [] };
        navigator.getGamepads = () => [null, window.pad];
    """)
    eventually(lambda: says(page, "Gamepad: Pad.") and says(page, "D-pad"))
    lift = sim.pull_status().lift.pos
    page.value("pad.axes[1] = -1; pad.buttons[12] = { value: 1 }")
    eventually(lambda: is_driving(sim) and sim.pull_status().lift.pos > lift + 0.01)
    page.value("window.pad = null")
    eventually(lambda: is_at_rest(sim))


def test_buttons_start_keep_and_discard_episodes(page, sim):
    for ending, outcome in (("discard", "Discarded episode 1"), ("keep", "1 kept")):
        click(page, "[data-action=start_episode]", lambda: says(page, "● recording"))
        end = sim.pull_status().time + 0.1
        eventually(lambda end=end: sim.pull_status().time > end)
        click(page, f"[data-action={ending}_episode]", lambda text=outcome: says(page, text))


def test_a_click_in_a_picture_drives_there_until_stop_is_clicked(page, sim):
    def is_going_right():
        return sim.pull_status().base.y < -0.02

    enlarged = "!!document.querySelector('.large [data-camera=top]')"
    click(page, "[data-camera=top] + .chip", lambda: page.value(enlarged))
    click(page, "[data-camera=top]", is_going_right, 0.5, 0.5 + 2 / 6)
    assert abs(sim.pull_status().base.x) < 0.05
    for event in ("mousePressed", "mouseReleased"):
        page.mouse(event, *point_in(page, "[data-action=stop]"), button="left", clickCount=1)
    eventually(lambda: says(page, "Stopped on the way") and is_at_rest(sim))


def test_on_a_phone_fingers_hold_sticks_and_keys(page, sim):
    def touch(*points):
        fingers = [{"x": x, "y": y, "id": index} for index, (x, y) in enumerate(points)]
        kind = "touchStart" if points else "touchEnd"
        page.call("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)

    page.resize(PHONE, is_phone=True)
    try:
        eventually(lambda: says(page, "Gamepad: touch screen."))
        for part in (".tile.large", ".stick", "[data-key=w]", "[data-action=stop]"):
            assert is_on_screen(page, part, PHONE), part
        assert page.value("document.documentElement.scrollWidth") == PHONE[0]
        touch(point_in(page, "[data-stick=left]", 0.5, 0.05), point_in(page, "[data-key=a]"))
        eventually(lambda: is_driving(sim) and sim.pull_status().base.y_vel > 0.05)
        touch()
        eventually(lambda: is_at_rest(sim))
    finally:
        page.resize(DESKTOP)

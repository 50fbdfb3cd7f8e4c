"""What keys, bytes from a terminal, sticks and buttons ask for."""

import itertools

import pytest

from robot_sim.teleop.bindings import STRETCH4
from robot_sim.teleop.devices.escapes import KeyDecoder
from robot_sim.teleop.key_controls import KeyControls, Keys
from robot_sim.teleop.mosaic import arrange
from robot_sim.teleop.pad_controls import STICKS, Pad, PadControls
from robot_sim.teleop.request import Action, Light

BUTTONS = ("a", "b", "x", "y", "lb", "rb", "lt", "rt", "back", "start")


def pad(has=tuple(STICKS), **state):
    sticks = {name: state.get(name, (0, 0)) for name in has}
    return Pad("pad", sticks, {name: state.get(name, 0) for name in BUTTONS})


@pytest.fixture
def keys():
    return KeyControls(STRETCH4)


@pytest.fixture
def pads():
    controls = PadControls(STRETCH4)
    controls.read(pad(), 0)
    return controls


@pytest.mark.parametrize(
    ("pair", "axis", "speed"),
    [
        ("ws", "forward", 0.2),
        ("ad", "left", 0.2),
        ("qe", "turn", 0.8),
        ("uj", "lift", 0.1),
        ("kh", "arm", 0.08),
        ("po", "wrist_yaw", 0.3),
        ("cv", "wrist_pitch", 0.3),
        ("ty", "wrist_roll", 0.3),
        ("nm", "gripper", 0.2),
    ],
)
def test_keys_are_those_of_hello_robots_simulator(keys, pair, axis, speed):
    assert keys.read(Keys({pair[0]})).velocities == {axis: speed}
    assert keys.read(Keys({pair[1]})).velocities == {axis: -speed}
    assert keys.read(Keys(set(pair))).velocities == {}


def test_base_speed_changes_in_steps_within_the_robots_limit(keys):
    speeds = [keys.read(Keys({"w"}, [key])).velocities["forward"] for key in "@@!!!"]
    assert speeds == [0.3, 0.3, 0.2, 0.1, 0.1]


def test_keys_that_are_off_do_nothing_and_a_held_one_does_not_come_back(keys):
    assert keys.read(Keys({"w"}, ["("])).actions == [Action.STOP]
    ignored = keys.read(Keys({"w"}, [".", "z"]))
    assert not ignored.velocities
    assert not ignored.actions
    assert not keys.read(Keys({"w"}, [")"])).velocities
    keys.read(Keys())
    assert keys.read(Keys({"w"})).velocities


@pytest.mark.parametrize(
    ("line", "light"),
    [
        ("red pulse", Light((1, 0, 0), "pulse")),
        ("1 0.5 0", Light((1, 0.5, 0), "solid")),
        ("off", Light(None, "off")),
        ("2 0 0", None),
        ("nan 0 0", None),
        ("mauve", None),
    ],
)
def test_the_led_prompt_takes_the_keys_until_enter(keys, line, light):
    typed = ["i", *(key.replace(" ", "space") for key in line), "q", "backspace", "enter"]
    requests = [keys.read(Keys({key}, [key])) for key in typed]
    assert not any(request.velocities for request in requests)
    assert [a for request in requests for a in request.actions] == ([light] if light else [])
    assert light or "R G B from 0 to 1" in requests[-1].messages[0]


def test_in_a_plain_terminal_a_key_is_held_while_it_repeats():
    decoder = KeyDecoder()
    for tick in range(30):
        assert decoder.decode(b"" if tick % 3 else b"W", tick / 30).held == {"w"}
    assert decoder.decode(b"", 1.2).held == set()


def test_escape_sequences_are_not_taken_for_letters_even_when_split():
    # Left, F1 and Alt+W end in D, P and w, which would all drive.
    data = b"\x1b[D\x1bOP\x1bw\x1b[1;5A\xc3\xa9"
    for cut in range(len(data)):
        decoder = KeyDecoder()
        assert decoder.decode(data[:cut], 0).pressed + decoder.decode(data[cut:], 0).pressed == []
    assert decoder.decode(b"\x1b", 1).pressed + decoder.decode(b"", 2).pressed == ["escape"]


def test_a_terminal_that_reports_releases_holds_several_keys_until_it_falls_silent():
    decoder = KeyDecoder()
    assert decoder.decode(b"\x1b[119u\x1b[117;129u", 0).held == {"w", "u"}  # 129: Num Lock
    assert decoder.decode(b"", 0.6).held == {"w", "u"}
    assert decoder.decode(b"\x1b[117;1:2u\x1b[119;1:3u", 0.7).held == {"u"}
    assert decoder.decode(b"", 2).held == set()
    assert decoder.decode(b"\x1b[48;6u", 3).pressed == [")"]
    assert decoder.decode(b"\x1b[O", 3).held == set()


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({"left": (0, 1)}, {"forward": 0.2}),
        ({"left": (-0.6, 0)}, {"left": 0.1}),
        ({"left": (0.13, 0.13), "right": (-0.19, 0)}, {}),
        ({"left": (0, 1), "lt": 1}, {"forward": 0.05}),
        ({"left": (0.5, -1), "rt": 1}, {"forward": -0.2}),
        ({"lb": 1}, {"turn": 0.8}),
        ({"rb": 1, "rt": 1}, {"wrist_roll": 0.6}),
        ({"lb": 1, "rb": 1, "right": (0.8, 0.6)}, {"turn": -0.64}),
        ({"right": (0.8, 0.6)}, {"wrist_yaw": -0.48, "wrist_pitch": -0.36}),
        ({"dpad": (0, 1)}, {"lift": 0.15}),
        ({"dpad": (1, 0)}, {"arm": 0.12}),
        ({"b": 1}, {"gripper": 0.5}),
    ],
)
def test_gamepad_bindings(pads, state, expected):
    assert pads.read(pad(**state), 0).velocities == pytest.approx(expected)


def test_a_chord_acts_once_and_its_button_does_not_move_the_gripper(pads):
    for state in ({"rt": 1}, {"rt": 1, "a": 1}, {"rt": 1, "a": 1}, {"a": 1}, {}):
        assert pads.read(pad(**state), 0).velocities == {}
    assert pads.read(pad(left=(0, 1)), 0).velocities == pytest.approx({"forward": 0.3})
    assert pads.read(pad(rt=1, b=1), 0).actions == [Action.NEXT_SENSITIVITY]


@pytest.mark.parametrize(
    ("button", "action"), [("back", Action.STOW), ("start", Action.SWAP_HANDS)]
)
def test_long_presses_take_three_unbroken_seconds(pads, button, action):
    presses = [(0, 1), (2, 0), (2.5, 1), (5.4, 1), (5.6, 1), (9, 1)]
    actions = [pads.read(pad(**{button: down}), now).actions for now, down in presses]
    assert actions == [[], [], [], [], [action], []]


def test_a_pad_with_only_a_dpad_reaches_every_stick_through_x(pads):
    moved = []
    for _ in range(4):
        moved += pads.read(pad(["dpad"], dpad=(0, 1)), 0).velocities
        pads.read(pad(["dpad"], x=1), 0)
    assert moved == ["forward", "wrist_pitch", "lift", "forward"]


@pytest.mark.parametrize("count", range(1, 10))
def test_pictures_keep_their_shape_inside_the_area_and_apart(count):
    aspects = [(1.6, 0.625, 0.75)[index % 3] for index in range(count)]
    boxes = arrange(aspects, 900, 600, 10)
    assert [w / h for _, _, w, h in boxes] == pytest.approx(aspects, rel=0.02)
    assert all(x >= 0 and y >= 0 and x + w <= 900 and y + h <= 600 for x, y, w, h in boxes)
    for (x, y, w, h), (later_x, later_y, _, _) in itertools.combinations(boxes, 2):
        assert later_x > x + w or later_y > y + h

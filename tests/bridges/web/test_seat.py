"""Who drives, and which input counts, without a server."""

import pytest

from robot_sim.bridges.web.incoming import Input
from robot_sim.bridges.web.seat import Seat, Visitor


@pytest.fixture
def seat(monkeypatch):
    monkeypatch.setattr("robot_sim.bridges.web.seat.SILENCE", 1000)  # whatever the machine's load
    (seat := Seat()).arrive(Visitor("driver"))
    return seat


def test_the_driver_keeps_control_when_a_watcher_reconnects_first(seat):
    seat.arrive(watcher := Visitor("watcher"))
    seat.leave(seat.driver)
    seat.leave(watcher)
    seat.arrive(Visitor("watcher"))
    seat.arrive(again := Visitor("driver"))
    assert seat.driver is again
    seat.leave(again)
    seat.arrive(reloaded := Visitor("new"))
    assert seat.driver is reloaded


@pytest.mark.parametrize(("tab", "must_let_go"), [("driver", False), ("reloaded", True)])
def test_a_held_key_counts_again_however_soon_the_same_tab_reports_it(seat, tab, must_let_go):
    seat.leave(seat.driver)
    seat.read()
    seat.arrive(visitor := Visitor(tab))
    seat.receive(visitor, Input(type="input", epoch=seat.epoch, held=("w",)))
    keys = seat.read().keys
    assert (keys.held, keys.lost_focus) == ({"w"}, must_let_go)


def test_a_key_is_reported_as_ignored_however_long_the_stall_was(seat):
    late = Input(type="input", epoch=seat.epoch - 1)
    seat.receive(seat.driver, late.model_copy(update={"pressed": ("z",)}))
    for _ in range(200):  # ten seconds of the page's regular reports
        seat.receive(seat.driver, late)
    reading = seat.read()
    assert (reading.keys.pressed, [each.pressed for each in reading.ignored]) == ([], [("z",)])


@pytest.mark.parametrize("event", ["hidden", "blind", "closed", "taken"])
def test_the_session_learns_that_the_driver_was_away(seat, event):
    present = Input(type="input", epoch=seat.epoch, held=("w",))
    seat.receive(seat.driver, present)
    seat.read()
    assert not seat.read().was_away
    if event == "closed":
        seat.leave(seat.driver)
    elif event == "taken":
        seat.take(Visitor("other"))
    else:
        change = {"is_visible": False} if event == "hidden" else {"is_stalled": True}
        seat.receive(seat.driver, present.model_copy(update=change))
    reading = seat.read()
    assert (reading.was_away, reading.keys.held) == (True, set())

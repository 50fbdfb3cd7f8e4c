import pytest

from robot_sim.demo import fetch
from robot_sim.errors import ModelError
from robot_sim.houses import make_house
from tests.test_cli import frames_of


def test_the_robot_fetches_a_thing_from_the_other_room_on_video(tmp_path, monkeypatch):
    monkeypatch.setattr(fetch, "SPEED_UP", 600)
    told = []
    outcome = fetch.run_fetch(tmp_path / "demo.mp4", told.append, None, make_house(1, 2, 4))
    assert outcome.arrived, outcome.summary
    source, destination = (each.rpartition(" in the ")[2] for each in told[-2:])
    assert source != destination
    assert len(list(frames_of(tmp_path / "demo.mp4"))) > 1


def test_a_house_of_one_room_is_refused(tmp_path):
    with pytest.raises(ModelError, match="nothing to fetch"):
        fetch.run_fetch(tmp_path / "demo.mp4", print, None, make_house(1, 1))
    assert not any(tmp_path.iterdir())

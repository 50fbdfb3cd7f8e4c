import pytest

from robot_sim.demo import fetch
from robot_sim.errors import ModelError
from robot_sim.houses import make_house
from robot_sim.planning.motion import MotionFailed, standing_still
from tests.test_cli import frames_of


@pytest.mark.slow
def test_the_errand_is_from_another_room_and_a_failure_is_filmed_and_told(tmp_path, monkeypatch):
    """A whole errand is run by the expert of fetch_object."""

    def give_up(hand, dt, name):
        yield standing_still(hand)
        raise MotionFailed("it is too heavy")

    monkeypatch.setattr(fetch, "pick", give_up)
    house = make_house(1, 2, 4)
    top, things = fetch._errand(house)
    assert house.furniture[top].room not in {house.objects[each].room for each in things}
    outcome = fetch.run_fetch(tmp_path / "demo.mp4", print, None, house)
    assert not outcome.arrived
    assert outcome.summary.endswith("did NOT arrive: it is too heavy.")
    (frame,) = frames_of(tmp_path / "demo.mp4")
    assert frame[:, :800].std() > 10


def test_a_house_of_one_room_is_refused(tmp_path):
    with pytest.raises(ModelError, match="nothing to fetch"):
        fetch.run_fetch(tmp_path / "demo.mp4", print, None, make_house(1, 1))
    assert not any(tmp_path.iterdir())

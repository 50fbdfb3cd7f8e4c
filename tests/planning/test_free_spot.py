import mujoco
import numpy as np
import pytest

from robot_sim import RobotSpec, Simulation, StretchMujocoSimulator
from robot_sim.cli.robots import chosen_robots
from robot_sim.errors import ModelError, RobotSimError
from tests.clients.scenes import ARM
from tests.planning.exports import KITCHEN, ROOM, procedural_house
from tests.planning.flats import Touches

FREE = RobotSpec("stretch4", position="free")


def assert_stands_clear(sim, name, floor):
    start = sim.get_body_pose(name)[0]
    sim.step(0.3)
    assert start[2] == pytest.approx(floor, abs=0.002)
    assert sim.get_body_pose(name)[0] == pytest.approx(start, abs=0.002)
    ours = [c for c in sim.pull_contacts() if f"{name}/" in c.body1 + c.body2]
    outside = [c for c in ours if not (c.body1.startswith(name) and c.body2.startswith(name))]
    assert np.vstack([c.points for c in outside])[:, 2].max() < floor + 0.005


def test_robots_are_stood_inside_a_house_that_is_far_from_the_origin_on_an_endless_floor():
    xml, middles = procedural_house(turn=0.5, floor=-0.4)
    robots = {"one": FREE, "other": RobotSpec("stretch3", position="free", heading=1.0)}
    sim = Simulation(mujoco.MjSpec.from_string(xml), robots=robots)
    axes = np.array([[np.cos(0.5), -np.sin(0.5)], [np.sin(0.5), np.cos(0.5)]])
    for name in robots:
        assert_stands_clear(sim, name, -0.4)
        in_house = (sim.get_body_pose(name)[0][:2] - middles[0]) @ axes + 1.8
        assert ((in_house > 0) & (in_house < (2 * ROOM, ROOM))).all()
    assert sim.robots["other"].get_base_pose()[2] == pytest.approx(1.0, abs=0.01)
    touches, (x, y, _) = Touches(sim, "one"), sim.robots["one"].get_base_pose()
    assert sim.robots["one"].navigate_to(x + 0.1, y + 0.1)
    assert touches.names == set()


def test_a_robot_that_starts_in_a_wall_is_told_of_the_option_which_then_works():
    kitchen = mujoco.MjSpec.from_string(KITCHEN)
    with pytest.raises(
        ModelError, match=r"start_translation='free'.*position='free'.*--start free"
    ):
        Simulation(kitchen, robots={"robot": "stretch4"})
    sim = Simulation(kitchen, robots=chosen_robots(["robot=stretch4"], ["free"], None))
    assert_stands_clear(sim, "robot", 0)
    with pytest.warns(UserWarning, match="no floor at"):
        assert not sim.navigate_to(2.5, -5)
    client = StretchMujocoSimulator(kitchen, start_translation="free")
    assert client._delegate.session.config.robots["stretch4"].position == "free"


def test_what_cannot_be_stood_free_is_refused():
    with pytest.raises(ModelError, match="no level floor"):
        Simulation(mujoco.MjSpec(), robots={"robot": FREE})
    with pytest.raises(RobotSimError, match="only for Stretch"):
        Simulation(robots={"arm": RobotSpec(ARM, position="free")})
    with pytest.raises(RobotSimError, match="3 numbers or 'free'"):
        RobotSpec("stretch4", position="anywhere")

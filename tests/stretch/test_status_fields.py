"""A pulled status makes its fields as they are read, which no caller can tell."""

import copy
import dataclasses
import pickle

import pytest

from robot_sim import Simulation


@pytest.fixture(scope="module")
def sim():
    with Simulation(robots={"robot": "stretch4"}) as sim:
        sim.move_to("lift", 0.9)
        sim.step(0.3)
        yield sim


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))]
)
def test_a_copy_of_an_unread_status_is_whole(sim, clone):
    assert clone(sim.pull_status()).to_dict() == sim.pull_status().to_dict()


def test_its_variables_are_its_fields_in_order_and_keep_edits(sim):
    status = sim.pull_status()
    status.arm.pos, status.in_overtilt = 7.0, True
    assert list(vars(status)) == [each.name for each in dataclasses.fields(status)]
    assert (vars(status)["arm"].pos, status.in_overtilt) == (7.0, True)


def test_a_field_read_late_is_of_the_time_of_the_pull(sim):
    early, late = sim.pull_status().to_dict(), sim.pull_status()
    sim.step(0.3)
    assert late.to_dict() == early != sim.pull_status().to_dict()

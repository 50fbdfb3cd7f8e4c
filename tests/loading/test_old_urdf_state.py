"""A state that the first release saved of a URDF, which had no servos or fixed links then."""

import pickle
from pathlib import Path

import pytest

from robot_sim import Simulation

HERE = Path(__file__).parent


def test_it_restores_and_the_new_servos_hold_its_pose():
    state = pickle.loads((HERE / "cart_state_format_1.pickle").read_bytes())
    with Simulation(HERE / "cart.urdf") as sim:
        sim.set_state(state)
        status = sim.pull_status()
        swing = status.joints["swing"]
        assert (status.time, swing.pos, swing.vel) == pytest.approx((0.2, 0.7410, 7.0751), abs=1e-4)
        sim.step(2)
        assert sim.pull_status().joints["swing"].pos == pytest.approx(swing.pos, abs=0.01)

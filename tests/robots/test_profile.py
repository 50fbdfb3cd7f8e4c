import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robot_sim.robots.profile import advance

DT = 0.01


def follow(goal, speed, accel, velocity=0.0):
    path = [(0.0, velocity)]
    while path[-1] != (goal, 0.0):
        path.append(advance(*path[-1], goal, speed, accel, DT))
        assert len(path) < 20_000
    return np.array(path).T


@pytest.mark.slow
@settings(derandomize=True, database=None, deadline=None)
@given(st.floats(-3, 3), st.floats(0.1, 8), st.floats(0.2, 12), st.floats(-1, 1))
def test_it_arrives_exactly_and_within_its_limits(goal, speed, accel, start):
    positions, velocities = follow(goal, speed, accel, start * speed)
    assert np.abs(velocities).max() <= speed + 1e-9
    assert np.abs(np.diff(positions)).max(initial=0) <= speed * DT + 1e-9
    assert np.abs(np.diff(velocities)).max(initial=0) <= accel * DT + 1e-9


@pytest.mark.parametrize(
    ("goal", "seconds"), [(0.9, 0.9 / 0.3 + 1), (-0.1, 2 * math.sqrt(0.1 / 0.3))]
)
def test_it_takes_the_time_of_the_ideal_trapezoid_without_overshoot(goal, seconds):
    positions, _ = follow(goal, 0.3, 0.3)
    assert len(positions) * DT == pytest.approx(seconds, abs=0.04)
    assert np.abs(positions).max() <= abs(goal) + 1e-4

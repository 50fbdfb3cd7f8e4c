import pickle

import numpy as np
import pytest

from robot_sim.datasets import statistics
from robot_sim.datasets.quantiles import QuantileSketch
from robot_sim.datasets.spec import DatasetSpec

SHARES = (0.01, 0.1, 0.5, 0.9, 0.99)
ROWS = 200_000


def sketch_of(parts):
    sketch = QuantileSketch(8192)
    for part in parts:
        sketch.add(part)
    return sketch


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(0, 1, ROWS),
        lambda rng: rng.uniform(1000, 1001, ROWS),
        lambda rng: np.append(rng.uniform(-1, 1, ROWS), [3e38, -3e38]),
        lambda rng: np.where(rng.random(ROWS) < 0.7, rng.normal(0, 1e-9, ROWS), rng.random(ROWS)),
        lambda rng: rng.choice([-0.5, 0.0, 0.5], ROWS),
    ],
)
def test_quantiles_are_close_in_bounded_memory_whatever_the_order(draw):
    values = draw(np.random.default_rng(0)).astype(np.float32)
    sketch, true = sketch_of(np.array_split(values, 100)), np.quantile(values.astype(float), SHARES)
    assert sketch.quantiles(SHARES) == pytest.approx(true, abs=5e-4 * (true[-1] - true[0]))
    assert len(pickle.dumps(sketch)) < 200_000
    in_order = sketch_of(np.array_split(np.sort(values), 7))
    assert np.array_equal(in_order.quantiles(SHARES), sketch.quantiles(SHARES))


def test_no_normaliser_blows_up_a_resting_column_and_moving_ones_stay_true():
    rng = np.random.default_rng(0)
    names = ("still", "noise", "seldom", "moving", "grip_mm")
    rows = np.column_stack(
        [
            *(np.full(1000, 0.6), rng.normal(0, 4e-6, 1000), np.arange(1000) < 50),
            *(rng.normal(0, 1, 1000), rng.normal(30, 0.01, 1000)),
        ]
    )
    total = statistics.DatasetStats(DatasetSpec(state_names=names, action_names=names, cameras=()))
    for part in np.split(rows, 10):
        columns = dict.fromkeys(total.columns, part[:, :1])
        columns |= {"action": part, "observation.state": part}
        total.add({key: statistics.of_rows(each) for key, each in columns.items()}, columns, {})
    stats = {name: np.array(values) for name, values in total.result()["action"].items()}
    resting = [0, 1, 4]
    assert np.abs((rows - stats["mean"]) / (stats["std"] + 1e-8))[:, resting].max() < 0.05
    for low, high in (("min", "max"), ("q01", "q99"), ("q10", "q90")):
        normalised = np.abs(2 * (rows - stats[low]) / (stats[high] - stats[low]) - 1)
        assert normalised[:, resting].max() < 0.05
        assert normalised.max() < 100
    ladder = [stats[name] for name in ("min", "q01", "q10", "q50", "q90", "q99", "max")]
    assert (np.diff(ladder, axis=0) >= 0).all()
    assert np.array(ladder)[:, 3] == pytest.approx(np.quantile(rows[:, 3], (0, *SHARES, 1)))
    assert np.array(ladder)[[0, 1, -2, -1], 2].tolist() == [0, 0, 1, 1]
    assert total.result()["task_index"]["std"] == pytest.approx([0]), "no policy normalises that"

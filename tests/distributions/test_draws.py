"""Streams, nominal values, overrides, sampling methods and named values."""

import copy
import hashlib
import json
import pickle

import numpy as np
import pytest
from pydantic import BaseModel, model_validator
from scipy import stats
from scipy.stats import qmc

from robot_sim import RobotSimError
from robot_sim.distributions import (
    CategoricalDistribution,
    Draws,
    NamedValue,
    NormalDistribution,
    PermutationDistribution,
    UniformDistribution,
)
from robot_sim.distributions.overrides import named_values
from robot_sim.distributions.sampling import Sampling

MASS = NormalDistribution(name="mass", mu=5, sigma=1, nominal=5)


def points(sampling, count, names="abc", seed=0):
    trials = [Draws(seed, trial, sampling=sampling) for trial in range(1, count + 1)]
    return np.array([[draws.uniform(name, 0, 1) for name in names] for draws in trials])


def test_a_stream_is_the_hash_of_seed_trial_and_name():
    word = int.from_bytes(hashlib.shake_256(b'[7, 3, "mass"]').digest(8), "little")
    assert Draws(7, 3).uniform("mass", 0, 1) == pytest.approx(word / 2**64, abs=1e-15)


@pytest.mark.parametrize(
    "sampling",
    [Sampling(), Sampling("latin_hypercube", 8), Sampling("sobol", axes=dict.fromkeys("abc", 1))],
)
def test_a_draw_depends_on_neither_the_order_nor_the_other_draws(sampling):
    assert np.array_equal(points(sampling, 8, "czb")[:, [2, 0]], points(sampling, 8)[:, 1:])
    assert not np.isin(points(sampling, 8), points(sampling, 8, seed=1)).any()


def test_streams_are_uniform_and_unrelated():
    drawn = np.hstack([points(Sampling(), 1500, "ab", seed) for seed in (0, 1)])
    assert stats.kstest(drawn.ravel(), "uniform").pvalue > 0.01
    correlations = np.corrcoef(np.hstack([drawn[1:], drawn[:-1]]).T)
    assert np.abs(correlations - np.eye(8)).max() < 4 / 1500**0.5


def test_without_a_seed_nothing_repeats():
    assert Draws().uniform("a", 0, 1) != Draws().uniform("a", 0, 1)


def test_a_latin_hypercube_has_one_trial_in_each_stratum_of_each_name():
    drawn = points(Sampling("latin_hypercube", 200), 200)
    assert (np.arange(200) == np.sort((drawn * 200).astype(int), axis=0).T).all()
    assert np.abs(np.corrcoef(drawn.T) - np.eye(3)).max() < 0.25


def test_sobol_points_fill_the_space_jointly_and_in_any_order():
    sampling = Sampling("sobol", axes={"c": 1, "a": 1, "b": 1})
    drawn = points(sampling, 256)
    assert len({tuple(cell) for cell in (drawn[:, :2] * 16).astype(int)}) == 256
    assert qmc.discrepancy(drawn) < qmc.discrepancy(points(Sampling(), 256)) / 20
    for trial in (200, 3, 77):
        assert Draws(0, trial, sampling=sampling).uniform("b", 0, 1) == drawn[trial - 1, 1]


def test_an_override_beats_the_nominal_value_which_beats_the_draw():
    assert Draws(0, 0).sample(MASS, 2).value.tolist() == [5, 5]
    assert Draws(0, 1).sample(MASS) != 5
    assert 0 < Draws(0, 0).uniform("no nominal", 0, 1) < 1
    for trial in (0, 1):
        draws = Draws(0, trial, named_values({"mass": 9}))
        assert draws.sample(MASS, 3).value.tolist() == [9, 9, 9]
        assert (draws.sample(MASS, force=True) == Draws(0, trial).sample(MASS)).all()


def test_a_name_keeps_its_first_value():
    draws = Draws(0)
    first = draws.sample(MASS)
    assert draws.uniform("mass", 100, 200) == float(first)
    assert draws.dists == {"mass": MASS}


def test_a_set_of_strings_draws_as_its_sorted_list_does_in_any_process():
    names = sorted("abcdefghijklmnop")
    as_set, as_list = (
        [
            *(Draws(seed).choice("x", items) for seed in range(5)),
            Draws(0).permutation("x", items),
            Draws(0).sample(PermutationDistribution(name="x", items=items)).tolist(),
            Draws(0).sample(CategoricalDistribution(name="x", choices=items), 9).tolist(),
        ]
        for items in (set(names), names)
    )
    assert as_set == as_list


class Ordered(UniformDistribution):
    @model_validator(mode="after")
    def _refuse(self):
        raise ValueError("It is a rule of my own.")


def test_a_draw_is_repeated_until_it_passes():
    square = UniformDistribution(name="spot", low=(-1, -1), high=(1, 1))
    spots = [Draws(0, n).sample(square, until=lambda xy: np.hypot(*xy[0]) < 1) for n in range(500)]
    assert stats.kstest(np.square(spots).sum(axis=(1, 2)), "uniform").pvalue > 0.01


@pytest.mark.parametrize(
    ("overrides", "call", "message"),
    [
        ({"mass": "heavy"}, lambda d: d.sample(MASS), "override of 'mass' must be finite"),
        ({"mass": [1, 2]}, lambda d: d.sample(MASS, 3), r"shape \(2,\), but the draw has \(3,\)"),
        ({"side": "up"}, lambda d: d.choice("side", ["left", "right"]), "must be among"),
        ({}, lambda d: d.choice("tyre", [{"grip": 1}]), "choices: must be hashable"),
        ({}, lambda d: Ordered(name="x", low=0, high=1), "'x': It is a rule of my own. Its"),
        ({}, lambda d: d.sample(MASS, 0), "size must be at least 1"),
        ({}, lambda d: d.sample(stats.norm()), "Expected a distribution"),
        ({}, lambda d: d.uniform(0.1, 0.2, 3), "name comes first"),
        ({}, lambda d: float(d.sample(MASS, 2)), "holds 2 values"),
    ],
)
def test_bad_draws_are_refused(overrides, call, message):
    with pytest.raises(RobotSimError, match=message):
        call(Draws(0, named=named_values(overrides)))


def test_a_named_value_acts_as_its_array():
    several, one = NamedValue("several", [1.0, 2.0]), NamedValue("one", [2.5]).squeeze()
    assert (one.name, one.shape, float(one), f"{one:.2f}") == ("one", (), 2.5, "2.50")
    assert (2 * several + one).tolist() == [4.5, 6.5]
    assert np.asarray([one, 0, -one]).tolist() == [2.5, 0, -2.5]
    assert (np.sum(several), several.mean(), several[1], len(several)) == (3, 1.5, 2, 2)
    assert list(range(NamedValue("count", [2]))) == [0, 1]
    alias = several
    alias *= 2
    np.asarray(several)[0] = 9
    assert (alias.tolist(), several.tolist()) == ([2, 4], [1, 2])


class Handoff(BaseModel):
    kept: NamedValue[float]
    number: float


def test_a_named_value_is_a_field_of_a_model():
    value = NamedValue("k", [0.1]).squeeze()
    handoff = Handoff(kept=value, number=value)
    assert handoff.kept is value
    restored = Handoff.model_validate_json(handoff.model_dump_json())
    for each in (restored, copy.deepcopy(handoff), pickle.loads(pickle.dumps(handoff))):
        assert (repr(each.kept), each.number) == ("NamedValue('k', 0.1)", 0.1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "stored",
    [
        {"durée": 2.5},
        {"durée": {"name": "durée", "stored_value": [2.5]}},
        [{"name": "durée", "value": 2.5}],
    ],
)
def test_override_files_read_however_they_were_saved(tmp_path, stored, encoding):
    path = tmp_path / "mes données.json"
    path.write_text(json.dumps(stored, indent=2, ensure_ascii=False), encoding, newline="\r\n")
    assert repr(named_values(path)) == "{'durée': NamedValue('durée', [2.5])}"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        (b"", "line 1, column 1"),
        (b'{"a": 1,\n "b": 2,5}', "line 2, column 9"),
        (b'{"a": 1, "a": 2}', "'a' is given twice"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": {"name": "b", "stored_value": [1]}}', "Make the two agree"),
        (b'{"a": {"b": 1}}', "stored_value"),
        (b'"other.json"', "must look like"),
        (b'{"dur\xe9e": 1}', "Save it as UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_override_file_is_named_with_the_cause(tmp_path, content, message):
    if content is not None:
        (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(RobotSimError, match=rf"bad\.json: .*{message}"):
        named_values(tmp_path / "bad.json")

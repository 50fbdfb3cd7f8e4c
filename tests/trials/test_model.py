"""MojoModel by itself: draws, the handoff and results."""

import dataclasses
import threading

import numpy as np
import pytest
from pydantic import PrivateAttr

import robot_sim.trials as mojo
from robot_sim import RobotSimError
from tests.trials import throw


def generated(trial, **overrides):
    model = mojo.MojoModel().with_seed(3).with_trial_num(trial).with_overrides(overrides)
    return throw.generate(model)


def test_an_override_beats_the_nominal_value_which_beats_a_draw():
    nominal, random, fixed = generated(0), generated(1), generated(0, speed=5)
    assert (nominal.is_nominal, random.is_nominal) == (True, False)
    assert [float(each.named["speed"]) for each in (nominal, fixed)] == [2, 5]
    assert 1 < float(random.named["speed"]) < 3
    assert nominal.named["mass"] == fixed.named["mass"] != random.named["mass"]
    assert fixed.sample_dist(fixed.dists["speed"], force=True) == 2


def test_a_model_survives_json_with_its_handoff():
    model = generated(1)
    model.record_result("fine", np.True_)
    restored = mojo.MojoModel.model_validate_json(model.model_dump_json())
    assert (restored.mjcf, restored.dists) == (model.mjcf, model.dists)
    assert restored.results == {"fine": True}
    handoff = restored.get_user_data(throw.Throw)
    assert (handoff.ball, handoff.speed) == (model.user_data.ball, model.user_data.speed)
    assert restored.get_user_data(throw.Throw) is handoff


def test_a_handoff_keeps_its_identity_and_may_hold_anything():
    class Checked(mojo.UserData):
        site: mojo.AnySite
        _lock = PrivateAttr(default_factory=threading.Lock)

    @dataclasses.dataclass
    class Unchecked:
        site: object

    site, model = mojo.SiteSphere(name="tip", size=0.1), mojo.MojoModel()
    with pytest.raises(ValueError, match=r"Set mojo_model\.user_data"):
        model.get_user_data(Checked)
    for handoff in (Checked(site=site), Unchecked(site), Unchecked(threading.Lock())):
        model.user_data = handoff
        assert model.get_user_data(type(handoff)) is handoff
        assert "site" in model.model_dump(mode="json")["user_data"]
    with pytest.raises(TypeError, match="Unchecked, and no Checked"):
        model.get_user_data(Checked)
    model.user_data = Unchecked(site)
    assert model.get_user_data(Checked).site is site
    with pytest.raises(ValueError, match="sight"):
        Checked(site=site, sight=1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda model: setattr(model, "userdata", 1), "Did you mean 'user_data'"),
        (lambda model: mojo.MojoModel(sed=1), "Did you mean 'seed'"),
        (lambda model: model.with_seed(-1), "seed.*at least 0"),
        (lambda model: model.with_trial_num(1.5), "trial_num.*whole"),
        (lambda model: setattr(model, "mjcf", "<mujoco/>"), "mjcf"),
        (lambda model: model.record_result("x", np.zeros(3)), r"shape \(3,\)"),
        (lambda model: model.record_result("x", np.inf), "Use None"),
        (lambda model: model.record_result("x", [1]), "number, bool or text"),
        (lambda model: model.record_result(1.0, "x"), "must be text"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(RobotSimError, match=message):
        mistake(mojo.MojoModel())


def test_no_name_of_the_namespace_hides_another():
    assert len(set(mojo.__all__)) == len(mojo.__all__)
    assert [name for name in mojo.__all__ if not hasattr(mojo, name)] == []
    assert (mojo.utils.Color, mojo.utils.MojoRunner) == (mojo.Color, mojo.MojoRunner)


def test_a_name_that_two_distributions_share_is_pointed_out():
    model = mojo.MojoModel().with_seed(3).with_trial_num(1)
    model.sample_dist(mojo.UniformDistribution(name="k", low=0, high=1))
    with pytest.warns(UserWarning, match="'k' was drawn from another"):
        model.sample_dist(mojo.NormalDistribution(name="k", mu=100, sigma=1))

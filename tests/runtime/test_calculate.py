"""Loads whose class overrides `calculate`."""

import copy
import typing

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import robot_sim.runtime as rt
from robot_sim.errors import RobotSimError

XML = """<mujoco><option gravity="0 0 0"/><worldbody>
<body name="a" euler="10 20 30"><freejoint/><geom size=".1" mass="1"/>
  <site name="s" pos=".1 .05 0" euler="0 40 0"/></body>
<body name="b" pos="1 .2 0" euler="50 0 0"><freejoint/><geom size=".1" mass="2"/>
  <site name="t" pos="0 0 .1"/></body>
</worldbody></mujoco>"""


def motion_under(load):
    model = mujoco.MjModel.from_xml_string(XML)
    data = mujoco.MjData(model)
    with rt.RuntimeManager() as rm:
        load.register_to_rm(rm)
        for _ in range(50):
            rm.step(model, data)
    return data.qvel


def test_an_override_of_the_base_acts_and_may_remember():
    class Burn(rt.Load):
        _steps = 0

        def calculate(self, mj_model, mj_data):
            self._steps += 1
            return (10 * (self._steps <= 20), 0, 0), np.zeros(3)

    assert_allclose(motion_under(Burn(name="burn", action_site="b"))[6:9], (0.2, 0, 0))
    assert not motion_under(Burn(name="burn", action_site="b", active=False)).any()


def test_a_copy_keeps_what_a_subclass_remembers():
    class Burn(rt.Load):
        def __post_init__(self):
            self._thrust = 4

        def calculate(self, mj_model, mj_data):
            return (self._thrust, 0, 0), np.zeros(3)

    assert motion_under(copy.deepcopy(Burn(name="burn", action_site="b")))[6] == pytest.approx(0.2)


def test_a_subclass_may_have_other_bases():
    class Tagged(rt.VectorForce, typing.Generic[typing.AnyStr]):
        pass

    assert motion_under(Tagged[str](name="push", action_site="b", fx=2))[6] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("kind", "fields", "function"),
    [
        (rt.ScalarForce, {"xtion_body": "b"}, "scalar_func"),
        (rt.ScalarTorque, {}, "scalar_func"),
        (rt.GeneralLoad, {"rel_to_site": "b"}, "ty"),
        (rt.VectorForce, {"rel_to_site": "t", "xtion_body": "b"}, "fz"),
        (rt.PointToPointForce, {"xtion_site": "t"}, "magnitude_func"),
    ],
)
def test_an_override_may_build_on_its_kinds_own_wrench(kind, fields, function):
    class Doubled(kind):
        def calculate(self, mj_model, mj_data):
            return 2 * np.array(super().calculate(mj_model, mj_data))

    def law(scale):
        def value(*given):  # which depends on every argument but the model and data
            return scale * (1 + sum((k + 1) * np.sum(each) for k, each in enumerate(given[:-2])))

        return fields | {"name": "load", "action_site": "s", function: value}

    expected = motion_under(kind(**law(2)))
    assert np.abs(expected).max() > 0.1
    assert_allclose(motion_under(Doubled(**law(1))), expected, atol=1e-10)


@pytest.mark.parametrize(
    ("method", "returned", "message"),
    [
        ("calculate", np.ones(3), "a force and a torque"),
        ("calculate", np.full((2, 3), np.nan), "not finite"),
        ("apply_load", None, "would never be called"),
    ],
)
def test_mistakes_are_named(method, returned, message):
    def run():
        kind = type("Own", (rt.VectorForce,), {method: lambda *_: returned})
        motion_under(kind(name="own", action_site="s"))

    with pytest.raises(RobotSimError, match=message):
        run()

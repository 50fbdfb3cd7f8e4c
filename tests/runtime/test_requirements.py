"""Requirements, on a ball whose height has a closed form."""

import math

import mujoco
import pytest

import robot_sim.runtime as rt
from robot_sim.errors import RobotSimError

XML = """<mujoco><option timestep="0.01" gravity="0 0 -10" integrator="RK4"/><worldbody>
<body name="ball"><freejoint/><geom size="0.1" mass="2"/><site name="s"/></body></worldbody>
<sensor><accelerometer site="s"/></sensor></mujoco>"""


@pytest.fixture
def ball():
    """Its height is 5 t - 5 t², with a peak of 1.25 m at 0.5 s."""
    model = mujoco.MjModel.from_xml_string(XML)
    data = mujoco.MjData(model)
    data.qvel[2] = 5
    return model, data


def above(height):
    return lambda model, data: data.body("ball").xpos[2] > height


def fly(rm, ball, steps=80):
    for _ in range(steps):
        rm.step(*ball)


def outcomes(rm):
    return {name: (each.met, round(each.time, 6)) for name, each in rm.requirements.items()}


def test_each_kind_is_decided_at_the_time_of_the_closed_form(ball):
    with rt.RuntimeManager() as rm:
        rm.require("airborne", above(-0.01))
        rm.require("starts high", above(0.01))
        rm.require("low", lambda model, data: not above(1)(model, data))
        rm.require("high", above(1), when="sometime")
        rm.require("high, seldom checked", above(1), when="sometime", every=25)
        rm.require("too high", above(1.26), when="sometime")
        rm.require("ends above 0.79", above(0.79), when="end")
        rm.require("ends above 0.81", above(0.81), when="end")  # as it was a step before the end
        fly(rm, ball, 40)
        assert rm.requirements["airborne"] is None
        rm.require("stays high", above(0.81))
        fly(rm, ball, 40)
    crossing = math.ceil(100 * (0.5 - math.sqrt(0.05))) / 100
    assert outcomes(rm) == {
        "airborne": (True, 0.8),
        "starts high": (False, 0),
        "low": (False, crossing),
        "high": (True, crossing),
        "high, seldom checked": (True, 0.5),
        "too high": (False, 0.8),
        "ends above 0.79": (True, 0.8),
        "ends above 0.81": (False, 0.8),
        "stays high": (False, 0.8),
    }


def test_a_stop_ends_the_block_at_the_deciding_state(ball):
    with rt.RuntimeManager() as rm:
        rm.require("high", above(1), when="sometime", stop=True)
        rm.require("rising", lambda model, data: data.qvel[2] > 0, when="end")
        with pytest.raises(rt.StoppedEarly, match=r"'high' was met at t = 0\.28 s"):
            fly(rm, ball)
        fly(rm, ball)
        pytest.fail("The block went on.")
    assert ball[1].time == pytest.approx(0.28)
    assert outcomes(rm) == {"high": (True, 0.28), "rising": (True, 0.28)}
    assert [each.stopped for each in rm.requirements.values()] == [True, False]


def test_checks_feel_the_loads_and_change_no_motion(ball):
    model, data = ball
    twin = mujoco.MjData(model)
    twin.qvel[:] = data.qvel
    for each in (data, twin):
        with rt.RuntimeManager() as rm:
            rt.VectorForce(name="push", action_site="s", fx=6).register_to_rm(rm)
            if each is data:
                rm.require("3 m/s²", lambda model, data: abs(data.sensordata[0] - 3) < 1e-9)
                checked = rm
            fly(rm, (model, each))
    assert checked.requirements["3 m/s²"].met
    assert (data.qpos == twin.qpos).all()
    assert not data.xfrc_applied.any()


def test_an_error_decides_nothing(ball):
    rm = rt.RuntimeManager()
    rm.require("airborne", above(-1))
    fly(rm, ball, 3)
    with pytest.raises(ZeroDivisionError), rm:
        raise ZeroDivisionError
    rm.close()
    assert rm.requirements == {"airborne": None}


@pytest.mark.parametrize(
    ("arguments", "steps", "message"),
    [
        ({"check": lambda model, data: data.qpos[2]}, 1, "must give True or False"),
        ({"check": lambda model, data: data.qpos > 0}, 1, "must give True or False"),
        ({"check": True}, 1, "needs a function"),
        ({"when": "never"}, 1, "always"),
        ({"when": "end", "stop": True}, 1, "cannot stop"),
        ({"every": 0}, 1, "every"),
        ({"name": "first"}, 1, "already a requirement"),
        ({}, 0, "never checked"),
    ],
)
def test_mistakes_are_named(ball, arguments, steps, message):
    def run():
        with rt.RuntimeManager() as rm:
            rm.require("first", above(-1))
            rm.require(**{"name": "second", "check": above(-1)} | arguments)
            fly(rm, ball, steps)

    with pytest.raises(RobotSimError, match=message):
        run()

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.orbit import mjo_get_state, mjo_step, rollout
from robot_sim.planning import MppiConfig, MppiPlanner, make_spline
from tests.orbit.scenes import BUS, build, command, everything

CART = """<mujoco><option timestep="0.02"/><worldbody>
  <body><joint name="x" type="slide" axis="1 0 0"/><geom size=".1" mass="1"/>
    <site name="cart"/></body>
  <body mocap="true" pos="5 0 0"><site name="goal"/></body></worldbody>
  <actuator><motor joint="x"/></actuator>
  <sensor><framepos objtype="site" objname="cart" reftype="site" refname="goal"/></sensor>
</mujoco>"""


def distance(states, sensors, controls):
    return np.abs(sensors[..., 0]).mean(axis=1)


def cart(cost=distance, low=None, high=None, **settings):
    model = mujoco.MjModel.from_xml_string(CART)
    config = MppiConfig(**{"horizon": 1.0, "seed": 0, **settings})
    return MppiPlanner(model, config, cost, ctrl_low=low, ctrl_high=high), mujoco.MjData(model)


@pytest.mark.parametrize(("order", "expected"), [("zero", 1.0), ("linear", 4.5), ("cubic", 1.5**3)])
def test_splines_interpolate_and_hold_their_ends(order, expected):
    times = np.arange(4.0)
    knots = np.multiply.outer([1, -2], np.outer(times**3 + 1, [1, 0, 3]))
    values = make_spline(times, knots, order)([-5, 1.5, 3, 9])
    assert_allclose(
        values, np.multiply.outer([1, -2], np.outer([1, expected + 1, 28, 28], [1, 0, 3]))
    )


@pytest.mark.parametrize("order", ["zero", "linear", "cubic"])
def test_an_update_is_the_documented_one(order):
    model, data = everything()
    data.time, sigma, low, high = 7.0, np.array([1, 0.1, 0, 2, 0.3]), -0.8, 0.9
    seen = []

    def cost(states, sensors, controls):
        seen.append((states, controls))
        return states[:, -1, 8] * 100

    config = MppiConfig(0.3, 6, 4, order, sigma, 0.5, True, 2.0, nthread=2, seed=4)
    planner = MppiPlanner(model, config, cost, ctrl_low=low, ctrl_high=high)
    planner.reset(data, first := np.arange(20.0).reshape(4, 5) / 30)
    data.time, times = 7.05, np.linspace(0, 0.3, 4)
    costs = planner.update_action(data)

    knots = np.tile(make_spline(7 + times, first, order)(7.05 + times), (6, 1, 1))
    noise = np.random.default_rng(4).standard_normal((5, 4, 5))
    knots[1:] += noise * sigma * np.array([[0.5], [1], [1.5], [2]])
    knots = knots.clip(low, high)
    controls = make_spline(7.05 + times, knots, order)(7.05 + 0.01 * np.arange(30)).clip(low, high)
    assert_allclose(seen[0][1], controls, atol=1e-12)
    assert_array_equal(seen[0][0], rollout(model, data, control=seen[0][1])[0])
    weights = np.exp(-costs / 0.5) / np.exp(-costs / 0.5).sum()
    assert_allclose(planner.last_weights, weights)
    assert_allclose(planner.nominal_knots, np.average(knots, 0, weights))
    assert_allclose(planner.times, 7.05 + times)
    assert_allclose(planner.action(99), planner.nominal_knots[-1])


@pytest.mark.slow
def test_a_plain_cart_reaches_a_moved_goal_against_an_applied_force():
    planner, data = cart(sigma=0.5, temperature=0.005, low=[-3], high=[3])
    data.mocap_pos[0, 0], data.qfrc_applied = -1, 1.5
    planner.reset(data)
    for _ in range(120):
        planner.update_action(data)
        data.ctrl = planner.action(data.time)
        assert abs(data.ctrl[0]) <= 3
        mujoco.mj_step(planner.model, data, 2)
    assert data.qpos[0] == pytest.approx(-1, abs=0.03)


@pytest.mark.slow
def test_a_wheel_is_planned_to_stop_a_spin():
    wheel = '<reaction_wheel body="bus" axis="0 0 1" inertia=".1" torque_limit="1"/>'
    model, data = build(BUS, wheel, option='timestep="0.05"')
    data.qvel[5] = 0.2
    config = MppiConfig(sigma=0.2, temperature=0.001, seed=0)
    planner = MppiPlanner(model, config, lambda states, *_: np.abs(states[..., 13]).mean(axis=1))
    for _ in range(120):
        planner.update_action(data)
        data.actuators.rw_torque_cmd = planner.action(data.time)
        mjo_step(model, data)
    assert abs(data.qvel[5]) < 0.005
    assert data.actuators.rw_momentum[0] == pytest.approx(12 * 0.2, rel=0.03)


def test_the_data_is_left_as_it_was_even_if_the_cost_raises():
    model, data = everything()
    command(data, [1, 0.1, 2, 3, 0.2])
    data.xfrc_applied[1, 0], data.qpos[0] = 1, 0.5
    before = mjo_get_state(model, data)
    with pytest.raises(ZeroDivisionError):
        MppiPlanner(model, MppiConfig(horizon=0.1), lambda *_: 1 / 0).update_action(data)
    assert_array_equal(mjo_get_state(model, data), before)
    assert (data.ctrl, data.actuators.thr_force_cmd, data.xfrc_applied.sum()) == (1, 3, 1)
    assert data.xpos[1, 0] == 0.5


def test_the_plan_depends_on_the_seed_and_not_on_the_threads():
    def plan(**settings):
        planner, data = cart(**settings)
        planner.update_action(data)
        return planner.nominal_knots.tolist()

    assert plan() == plan(nthread=3) != plan(seed=1)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_cost_that_is_not_finite_drops_its_sample_only(bad):
    planner, data = cart(lambda *_: [1.0, bad, 1.0, 1 + np.log(2)], num_rollouts=4, temperature=1)
    planner.update_action(data)
    assert_allclose(planner.last_weights, [0.4, 0, 0.4, 0.2])
    assert np.isfinite(planner.action(0.5)).all()


def test_with_no_finite_cost_the_plan_stands():
    planner, data = cart(lambda *_: np.full(32, np.nan))
    planner.reset(data, np.ones((4, 1)))
    with pytest.warns(RuntimeWarning, match="plan is unchanged"):
        planner.update_action(data)
    assert planner.action(0.3) == 1


def test_a_sample_that_blows_up_is_dropped_however_cheap_it_looks():
    planner, data = cart(lambda states, *_: states[:, -1, 0], sigma=1e13)
    costs = planner.update_action(data)
    assert costs.tolist() == [pytest.approx(1.0)] + [np.inf] * 31
    assert planner.action(0) == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"num_rollouts": 1}, "num_rollouts"),
        ({"num_nodes": 1}, "num_nodes"),
        ({"num_nodes": 3, "spline_order": "cubic"}, "at least 4"),
        ({"spline_order": "quintic"}, "spline_order"),
        ({"horizon": 0}, "horizon"),
        ({"temperature": -1}, "temperature"),
        ({"sigma": -0.1}, "sigma"),
        ({"sigma": [1, 2]}, "sigma"),
        ({"nthread": 0}, "nthread"),
        ({"low": [0, 0]}, "ctrl_low"),
        ({"low": 1, "high": 0}, "must not exceed"),
        ({"high": np.nan}, "ctrl_high"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(ValueError, match=message):
        cart(**settings)


def test_bad_knots_and_costs():
    planner, data = cart(lambda *_: np.zeros((32, 1)))
    with pytest.raises(ValueError, match=r"shape \(4, 1\)"):
        planner.reset(data, np.zeros((3, 1)))
    with pytest.raises(ValueError, match="finite"):
        planner.reset(data, np.full((4, 1), np.nan))
    with pytest.raises(ValueError, match=r"shape \(32,\)"):
        planner.update_action(data)
    with pytest.raises(ValueError, match="increasing"):
        make_spline([0, 0], [[1], [2]], "linear")

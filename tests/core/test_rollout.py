"""The one rollout, through its public face, for plain and orbital models."""

import threading
import time

import mujoco
import mujoco.rollout
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.orbit import (
    mjo_control_size,
    mjo_get_state,
    mjo_set_state,
    mjo_state_size,
    mjo_step,
    rollout,
)
from tests.orbit.scenes import LOW, build, command, everything

State = mujoco.mjtState
PLAIN = """<mujoco>{}<worldbody><geom type="plane" size="5 5 1"/>
  <body pos="0 0 .11"><freejoint/><geom type="box" size=".1 .1 .1"/>
    <body pos="0 0 .2"><joint name="hinge"/><geom size=".05" pos=".1 0 0"/></body></body>
  <body name="marker" mocap="true" pos="1 2 3"/></worldbody>
  <actuator><general joint="hinge" dyntype="filter" dynprm=".05"/></actuator>
  <sensor><jointvel joint="hinge"/><framepos objtype="xbody" objname="marker"/></sensor></mujoco>"""


def plain(more=""):
    model = mujoco.MjModel.from_xml_string(PLAIN.format(more))
    return model, mujoco.MjData(model)


def controls(model, count=5, steps=60):
    return np.random.default_rng(0).uniform(-1, 1, (count, steps, mjo_control_size(model)))


def test_a_plain_model_gives_the_bits_of_mujocos_rollout():
    model, data = plain()
    start, control = mjo_get_state(model, data), controls(model, steps=200)
    theirs = mujoco.rollout.rollout(model, mujoco.MjData(model), start, control)
    for ours, expected in zip(rollout(model, data, start, control), theirs, strict=True):
        assert_array_equal(ours, expected)
    assert data.ncon


@pytest.mark.parametrize("integrator", ["implicitfast", "RK4"])
def test_an_orbital_model_gives_the_bits_of_a_loop_of_steps(integrator):
    model, data = everything(option=f'timestep="0.01" integrator="{integrator}"')
    control = controls(model, count=2)
    states, readings = rollout(model, data, control=control)
    assert_array_equal(mjo_get_state(model, data), states[-1, -1])
    for index in range(2):
        looped = model.make_data(orbit=LOW)
        for step, each in enumerate(control[index]):
            command(looped, each)
            mjo_step(model, looped)
            assert_array_equal(mjo_get_state(model, looped), states[index, step])
            assert_array_equal(looped.sensordata, readings[index, step])


@pytest.mark.parametrize("make", [plain, everything])
def test_threads_and_order_change_no_bit(make):
    model, data = make()
    start, control = mjo_get_state(model, data), controls(model, steps=1500)
    first = np.concatenate(rollout(model, data, start, control), axis=2)
    for threads in (2, 3, 64):
        again = rollout(model, data, start, control[::-1], nthread=threads)
        assert_array_equal(np.concatenate(again, axis=2)[::-1], first)


def test_python_runs_meanwhile():
    """A thread that needs the GIL sees a single call of the kernel half done."""
    model, data = everything()
    model.opt.timestep, states = 0.01, np.zeros((1, 4000, mjo_state_size(model)))
    seen, deadline = set(), time.monotonic() + 20
    while not seen - {0, 4000} and time.monotonic() < deadline:
        states[:] = 0
        thread = threading.Thread(target=rollout, args=(model, data), kwargs={"state": states})
        thread.start()
        while thread.is_alive():
            seen.add(int((states[0, :, 0].copy() > 0).sum()))
    assert seen - {0, 4000}


def test_the_layout_of_states_and_controls():
    assert mjo_state_size(build()[0]) == 21
    model, data = everything()
    data.time, data.actuators.rw_speed, data.actuators.cmg_gimbal_angle = 3, 4, 5
    expected = [3, *data.qpos, *data.qvel, *LOW.R_eci, *LOW.V_eci, LOW.t, 4, 5, 2]
    out = np.empty(len(expected))
    assert mjo_get_state(model, data, out) is out
    assert out.tolist() == expected
    mjo_set_state(model, data, out + 1)
    assert (data.time, data.orbit.t, data.actuators.cmg_rotor_momentum) == (4, LOW.t + 1, 3)
    assert mjo_control_size(model, State.mjSTATE_CTRL | State.mjSTATE_XFRC_APPLIED) == 1 + 24 + 4
    assert mjo_control_size(model, 0) == 4


def test_control_spec_selects_inputs_and_the_rest_have_their_defaults():
    model, data = build(orbit=None)
    data.xfrc_applied[1, 1] = 50
    force = [10, 0, 0, 0, 0, 0]
    states, _ = rollout(model, data, None, force, control_spec=State.mjSTATE_QFRC_APPLIED, nstep=10)
    assert_allclose(states[0, -1, 8:11], [0.01, 0, 0], atol=1e-15)

    model, data = plain()
    data.mocap_pos = 9
    assert rollout(model, data)[1][0, 0, 1:].tolist() == [1, 2, 3]
    assert rollout(model, data, None, [4, 5, 6], control_spec=1024)[1][0, 0, 1] == 4


def test_broadcasting_and_outputs():
    model, data = everything()
    start, size = mjo_get_state(model, data), mjo_state_size(model)
    full, _ = rollout(model, data, np.tile(start, (3, 1)), np.ones((3, 4, 5)))
    assert_array_equal(rollout(model, data, start, np.ones((3, 1, 5)), nstep=4)[0], full)
    assert_array_equal(rollout(model, data, [start] * 3, [[1] * 5] * 4)[0], full)
    states, readings = np.empty((3, 4, size)), np.empty((3, 4, 9))
    returned = rollout(model, data, start, np.ones(5), state=states, sensordata=readings)
    assert_array_equal(states, full)
    assert np.shares_memory(returned[1], readings)
    assert [each.shape for each in rollout(model, data)] == [(1, 1, size), (1, 1, 9)]
    onward, _ = rollout(model, data, states[0, 1].copy(), state=np.empty_like(states))
    assert_array_equal(rollout(model, data, states[0, 1], state=states)[0], onward)


def test_a_warm_start_continues_a_run_exactly():
    model, data = plain()
    whole, _ = rollout(model, data, control=(control := controls(model, 1, 200)))
    data = mujoco.MjData(model)
    rollout(model, data, control=control[:, :100])
    rest, _ = rollout(model, data, control=control[:, 100:], initial_warmstart=data.qacc_warmstart)
    assert_array_equal(rest, whole[:, 100:])


@pytest.mark.parametrize("make", [plain, everything])
@pytest.mark.parametrize("poison", [np.nan, 1e300])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_rollout_that_blows_up_harms_no_other(make, poison, threads, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model, data = make()
    starts, control = np.tile(mjo_get_state(model, data), (5, 1)), controls(model)
    healthy, _ = rollout(model, data, starts, control)
    control[1, 20, 0] = starts[3, 1] = poison
    with pytest.warns(RuntimeWarning, match="2 of 5 rollouts stopped.*Rollout 1, at step 20"):
        states, readings = rollout(model, data, starts, control, nthread=threads)
    assert_array_equal(states[::2], healthy[::2])
    assert_array_equal(states[1, :20], healthy[1, :20])
    assert (states[1, 20:] == healthy[1, 19]).all()
    assert np.isfinite(readings).all()
    assert not list(tmp_path.iterdir())


def test_a_rollout_that_hits_the_planet_is_named():
    model, data = build()
    starts = np.tile(mjo_get_state(model, data), (2, 1))
    starts[0, 14:20] = 6378.2, 0, 0, -1, 0, 0
    with pytest.warns(RuntimeWarning, match="1 of 2.*inside the planet"):
        states, _ = rollout(model, data, starts, nstep=20)
    assert states[:, -1, 0] == pytest.approx([0.07, 0.2])


@pytest.mark.parametrize("threads", [1, 2])
def test_a_fatal_error_of_mujoco_ends_one_rollout_only(threads):
    box = '<body pos="{0} 0 9"><freejoint/><geom type="box" size=".1 .1 .1"/></body>'
    bodies = "".join(box.format(index) for index in range(8))
    xml = f"""<mujoco><size memory="110K"/><option solver="Newton" jacobian="dense">
        <flag island="disable"/></option>
        <worldbody><geom type="plane" size="9 9 1"/>{bodies}</worldbody></mujoco>"""
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    starts = np.tile(mjo_get_state(model, data), (4, 1))
    starts[::2, 3 : model.nq : 7] = 0.09  # on the floor, where the solver outgrows its stack
    with pytest.warns(RuntimeWarning, match="2 of 4.*stack overflow"):
        states, _ = rollout(model, data, starts, nstep=10, nthread=threads)
    assert states[:, -1, 0] == pytest.approx([0, 0.02, 0, 0.02])


def test_an_exception_in_a_callback_reaches_the_caller():
    model, data = plain()
    mujoco.set_mjcb_control(lambda *_: 1 / 0)
    try:
        with pytest.raises(ZeroDivisionError):
            rollout(model, data, nstep=3)
    finally:
        mujoco.set_mjcb_control(None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"control_spec": State.mjSTATE_QPOS}, "mjSTATE_USER"),
        ({"control": "fast"}, "control must be numeric"),
        ({"control": [[1], [1, 2]]}, "rows of one length"),
        ({"control": np.ones((2, 3))}, r"shape \(B, T, 1\)"),
        ({"control": np.ones((0, 1))}, r"shape \(B, T, 1\)"),
        ({"initial_state": np.ones((1, 1, 17))}, r"shape \(B, 17\)"),
        ({"initial_state": np.ones((2, 17)), "control": np.ones((3, 1, 1))}, "axis B"),
        ({"control": np.ones((3, 1)), "nstep": 4}, "axis T"),
        ({"control": np.ones((3, 1)), "nstep": 1}, "nstep is 1"),
        ({"state": np.ones((1, 1, 17)), "nstep": 4}, r"state must have shape \(1, 4, 17\)"),
        ({"state": np.ones((1, 1, 17), np.float32)}, "float64"),
        ({"sensordata": np.ones((1, 2, 8))[..., ::2]}, "C-contiguous"),
        ({"nstep": 2.5}, "whole number"),
        ({"nthread": 0}, "at least 1"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        rollout(*plain(), **arguments)


def test_data_of_another_model_is_refused():
    with pytest.raises(ValueError, match="another model"):
        rollout(plain()[0], plain()[1])

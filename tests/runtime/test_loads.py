"""Each load is checked against `mj_applyFT` of a force that the test works out for itself."""

import copy
import math
import pickle

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import robot_sim.runtime as rt
from robot_sim.errors import (
    InvalidTypeError,
    InvalidValueError,
    UnknownNameError,
    UnsupportedError,
)
from tests.runtime.study import (
    BODIES,
    TWO_BOXES,
    Telemetry,
    compiled,
    jacobians,
    record,
    run,
    springs,
    tumbling,
)

P2P = rt.PointToPointForce
F, T, ZERO = np.array([3.0, -2.0, 5.0]), np.array([0.1, 0.3, -0.2]), np.zeros(3)
FORCE, TORQUE = {"fx": F[0], "fy": F[1], "fz": F[2]}, {"tx": T[0], "ty": T[1], "tz": T[2]}
ALONG_X = np.array([0.5, 0.0, 0.0])

# The kind, its values, the site whose axes they are in, and the force and torque in those axes.
WRENCHES = [
    (rt.ScalarForce, {"scalar_func": 0.5}, "tip", ALONG_X, ZERO),
    (rt.ScalarTorque, {"scalar_func": 0.5}, "tip", ZERO, ALONG_X),
    *(
        (kind, values, axes, force, torque)
        for kind, values, force, torque in (
            (rt.VectorForce, FORCE, F, ZERO),
            (rt.VectorTorque, TORQUE, ZERO, T),
            (rt.GeneralLoad, FORCE | TORQUE, F, T),
        )
        for axes in (None, "back")
    ),
]


def by_hand(model, data, steps, wrenches):
    """Step under `wrenches(data)`, a list of (force, torque, point, body). Return each first."""
    log = []
    for _ in range(steps):
        mujoco.mj_forward(model, data)
        data.qfrc_applied = 0
        for force, torque, point, body in (acting := wrenches(data)):
            body_id = model.body(body).id
            mujoco.mj_applyFT(model, data, force, torque, point, body_id, data.qfrc_applied)
        log.append(acting[0][:2])
        mujoco.mj_step(model, data)
    return np.array(log)


def assert_same_run(path, load, wrenches, steps=60):
    (model, ours), (_, theirs) = tumbling(), tumbling()
    table = record(path, model, ours, steps, loads=[load])
    log = by_hand(model, theirs, steps, wrenches)
    assert_allclose(table.vector("Loads/it/force"), log[:, 0], atol=1e-9)
    assert_allclose(table.vector("Loads/it/torque"), log[:, 1], atol=1e-9)
    assert_allclose(table["Loads/it/force:m"], np.linalg.norm(log[:, 0], axis=1), atol=1e-9)
    assert_allclose(ours.qvel, theirs.qvel, atol=1e-9)
    return log


@pytest.mark.parametrize("varies", [False, True], ids=["constant", "function"])
@pytest.mark.parametrize("reactor", [None, "slider", "trunk"])
@pytest.mark.parametrize(("kind", "values", "axes", "force", "torque"), WRENCHES)
def test_a_wrench_and_its_reaction(path, kind, values, axes, force, torque, reactor, varies):
    def gain(time):
        return math.cos(40 * time) if varies else 1.0

    def wrenches(data):
        turn = gain(data.time) * (data.site(axes).xmat.reshape(3, 3) if axes else np.eye(3))
        f, t, point = turn @ force, turn @ torque, data.site("tip").xpos
        return [(f, t, point, "hand"), (-f, -t, point, reactor or "world")]

    if varies:
        values = {key: lambda time, *_, x=x: x * gain(time) for key, x in values.items()}
    frame = {} if "scalar_func" in values else {"rel_to_site": axes}
    load = kind(name="it", action_site="tip", xtion_body=reactor, **values, **frame)
    assert_same_run(path, load, wrenches)


def along_the_line(law):
    lengths = []

    def wrenches(data):
        near, far = data.site("tip").xpos, data.site("hook").xpos
        lengths.append(length := np.linalg.norm(near - far))
        unit = (near - far) / length
        relative = (
            jacobians(data.model, data, near, "hand")[0]
            - jacobians(data.model, data, far, "slider")[0]
        )
        force = unit * law(length, unit @ relative @ data.qvel, lengths[0])
        return [(force, ZERO, near, "hand"), (-force, ZERO, far, "slider")]

    return wrenches


def test_a_point_to_point_function_gets_length_rate_and_initial_length(path):
    def law(length, rate, initial_length, *_):
        return 3 * length - 2 * rate + initial_length

    load = P2P(name="it", action_site="tip", xtion_site="hook", magnitude_func=law)
    assert_same_run(path, load, along_the_line(law))
    load.magnitude_func = -4
    assert_same_run(path, load, along_the_line(lambda *_: -4))


@pytest.mark.parametrize("kind", ["ideal", "compression", "tension", "stroke_compression"])
def test_a_spring_on_jointed_bodies(path, kind):
    model, data = tumbling()
    mujoco.mj_forward(model, data)
    rest = np.linalg.norm(data.site("tip").xpos - data.site("hook").xpos) + 0.01

    def law(length, rate, initial):
        hooke, stroke = -900 * (length - rest) - 2 * rate, length - initial
        return {
            "ideal": hooke,
            "compression": hooke * (length < rest),
            "tension": hooke * (length > rest),
            "stroke_compression": max(0, 80 - 900 * stroke - 2 * rate) * (0 <= stroke <= 0.05),
        }[kind]

    more = {"preload": 80, "max_stroke": 0.05} if "stroke" in kind else {"rest_length": rest}
    load = getattr(P2P, f"{kind}_spring")("it", "tip", "hook", stiffness=900, damping=2, **more)
    acts = assert_same_run(path, load, along_the_line(law), 300)[:, 0].any(axis=1)
    assert acts.any()
    assert acts.all() == (kind == "ideal")


@pytest.mark.parametrize(
    ("kind", "more", "stretch", "rate", "push"),
    [
        ("compression", {"rest_length": 0.3}, 0.05, 2, 5 - 20),  # damping may pull
        ("tension", {"rest_length": 0.1}, 0.05, -2, -15 + 20),
        ("stroke_compression", {"preload": 30}, 0.05, 1, 30 - 5 - 10),
        ("stroke_compression", {"preload": 30}, 0.05, 3, 0),  # but not here
        ("stroke_compression", {"preload": 30}, -0.001, 0, 0),
        ("stroke_compression", {"preload": 30}, 0.101, 0, 0),
    ],
)
def test_the_edges_of_the_springs(path, kind, more, stretch, rate, push):
    model, data = compiled(TWO_BOXES)
    spring = getattr(P2P, f"{kind}_spring")("it", "pz_tip", "pz_base", 100, 10, **more)
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        spring.register_to_rm(rm).request(rm.signal_manager)
        for extension in (0, 5, stretch):  # out of range, and back
            data.qpos, data.qvel = model.qpos0, 0
            data.qpos[7], data.qvel[6] = 0.5 + extension, rate
            rm.step(model, data)
    assert Telemetry(path)["Loads/it/force:x"][-1] == pytest.approx(push)
    assert spring.magnitude_func(0.2 + stretch, rate, 0.2, model, data) == pytest.approx(push)


def test_sites_that_coincide_give_no_force(path):
    load = P2P(name="it", action_site="tip", xtion_site="tip", magnitude_func=5)
    assert not record(path, *tumbling(), 3, loads=[load]).vector("Loads/it/force").any()


def test_reactions_conserve_both_momenta(path):
    def drift(steps, **reaction):
        model, data = tumbling()
        model.opt.timestep, model.opt.integrator = 0.1 / steps, mujoco.mjtIntegrator.mjINT_RK4
        loads = [
            rt.GeneralLoad(name="it", action_site="tip", **FORCE, **TORQUE, **reaction),
            P2P.ideal_spring("spring", "back", "hook", 5, 1),
        ]
        requests = [("Bodies", body) for body in BODIES]
        table = record(path, model, data, steps + 1, requests, loads, decimation=steps)
        p, x, spin = (
            np.array([table.vector(f"Bodies/{body}/{signal}") for body in BODIES])
            for signal in ("lin_mom", "xipos", "ang_mom")
        )
        return [np.ptp(each.sum(axis=0), axis=0).max() for each in (p, np.cross(x, p) + spin)]

    linear, angular = drift(1000, xtion_body="slider")
    assert linear < 1e-9
    # Loads are held over a step while the bodies move, so this error goes with the timestep.
    assert angular == pytest.approx(drift(100, xtion_body="slider")[1] / 10, rel=0.05)
    assert min(drift(100)) > 1000 * angular


def test_a_stroke_spring_added_late_measures_from_there(path):
    model, data = compiled(TWO_BOXES)
    data.qvel[6] = 10
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        run(rm, model, data, 200)
        springs()[0].register_to_rm(rm).request(rm.signal_manager)
        run(rm, model, data, 2)
    force = Telemetry(path)["Loads/pz/force:x"]
    assert np.isnan(force[:200]).all()
    assert_allclose(force[200:], [-1000, -999], atol=1e-3)


def test_loads_can_be_changed_switched_off_and_removed(path):
    model, data = compiled(TWO_BOXES)
    first = rt.VectorForce(name="first", action_site="box1_rot_site", fy=1)
    second = rt.VectorForce(name="second", action_site="box1_rot_site", fy=100)
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        for load in (first, second):
            load.register_to_rm(rm).request(rm.signal_manager)
        for field, value in (("fy", 1), ("fy", lambda *_: 2), ("active", False), ("active", True)):
            setattr(first, field, value)
            rm.step(model, data)
        rm.remove_load(first)
        rm.step(model, data)
        assert rm.loads == (second,)
    assert Telemetry(path)["Loads/first/force:y"].tolist() == [1, 2, 0, 2, 0]
    assert Telemetry(path)["Loads/second/force:y"].tolist() == [100] * 5


def test_a_function_may_change_other_loads(path):
    def meddle(*_):
        before.fz, after.active = 1, True
        return 0

    before = rt.VectorForce(name="before", action_site="pz_tip", fx=lambda *_: 7)
    meddler = rt.VectorForce(name="meddler", action_site="pz_tip", fx=meddle)
    after = P2P(name="after", action_site="pz_tip", xtion_site="pz_base")
    after.magnitude_func = lambda length, *_: length
    table = record(path, *compiled(TWO_BOXES), 1, loads=[before, meddler, after])
    assert table["Loads/before/force:x"] == pytest.approx([7])
    assert table["Loads/after/force:x"] == pytest.approx([0.2])


def test_a_function_sees_the_present_instant():
    model, data = tumbling()
    seen = []

    def look(time, x_axis, m, d):
        fresh = copy.copy(d)
        mujoco.mj_forward(m, fresh)
        assert_allclose(x_axis, fresh.site("tip").xmat[::3])
        assert_allclose(d.qfrc_bias, fresh.qfrc_bias)
        seen.append(time)
        return np.array([1.0])

    with rt.RuntimeManager() as rm:
        rt.ScalarForce(name="it", action_site=model.site("tip"), scalar_func=look).register_to_rm(
            rm
        )
        run(rm, model, data, 3)
    assert seen == pytest.approx([0, 0.001, 0.002])


@pytest.mark.parametrize("bad", [math.nan, math.inf])
@pytest.mark.parametrize(
    ("kind", "field", "more"),
    [
        (rt.VectorForce, "fy", {}),
        (rt.ScalarTorque, "scalar_func", {}),
        (P2P, "magnitude_func", {"xtion_site": "mz_tip"}),
    ],
)
def test_a_load_that_is_not_finite_is_named_and_stops_time(path, kind, field, more, bad):
    model, data = compiled(TWO_BOXES)
    load = kind(name="culprit", action_site="pz_base", **more)
    setattr(load, field, lambda *arguments: bad if arguments[-1].time > 0.0045 else 1)
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        for each in (*springs(), load):
            each.register_to_rm(rm)
        with pytest.raises(rt.NonFiniteLoadError, match=r"'culprit'.* 0\.005 s"):
            run(rm, model, data, 10)
        assert data.time == pytest.approx(0.005)
        assert not data.xfrc_applied.any()
        load.active = False
        rm.step(model, data)
    assert_allclose(Telemetry(path)["time"], np.arange(6) / 1000)


def test_a_function_that_fails_is_named():
    model, data = tumbling()
    with rt.RuntimeManager() as rm:
        load = rt.VectorForce(name="it", action_site="tip", fz=lambda *_: 1 / 0).register_to_rm(rm)
        with pytest.raises(ZeroDivisionError) as caught:
            rm.step(model, data)
        assert "fz of load 'it'" in caught.value.__notes__[0]
        for result in (None, "3", np.ones(3)):
            load.fz = lambda *_, result=result: result
            with pytest.raises(InvalidTypeError, match=r"fz of load 'it'.*one number"):
                rm.step(model, data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rt.VectorForce(name="it", action_site="tip", fx=math.nan), "fx of load 'it'"),
        (lambda: rt.VectorForce(name="it", action_site="tip", fx="1"), "one number"),
        (lambda: rt.VectorForce(name="it", action_site="tip", active="False"), "True or False"),
        (lambda: rt.VectorForce(name="", action_site="tip"), "name"),
        (lambda: rt.VectorForce(name="it", action_site=3), "action_site"),
        (lambda: rt.Load(name="it", action_site="tip"), "only the base"),
        (lambda: P2P(name="it", action_site="a", xtion_site="b", rel_to_site="c"), "rel_to_site"),
        (lambda: P2P.ideal_spring("it", "a", "b", math.inf), "'it': stiffness"),
        (lambda: P2P.stroke_compression_spring("it", "a", "b", max_stroke=-1), "max_stroke"),
    ],
)
def test_a_bad_load_is_refused(make, message):
    with pytest.raises(InvalidValueError, match=message):
        make()


def test_a_bad_change_is_refused_and_changes_nothing(path):
    model, data = tumbling()
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        load = rt.VectorForce(name="it", action_site="tip", fx=2).register_to_rm(rm)
        load.request(rm.signal_manager)
        rm.step(model, data)
        with pytest.raises(UnknownNameError, match=r"action_site of load 'it'.*mean 'tip'"):
            load.action_site = "tipp"
        with pytest.raises(AttributeError, match="no field 'tx'"):
            load.tx = 1
        with pytest.raises(UnsupportedError, match="keeps its name"):
            load.name = "other"
        with pytest.raises(InvalidValueError, match="already a load 'it'"):
            rt.VectorForce(name="it", action_site="tip").register_to_rm(rm)
        with pytest.raises(UnknownNameError, match="xtion_body of load 'new'"):
            rt.VectorForce(name="new", action_site="tip", xtion_body="no").register_to_rm(rm)
        rm.step(model, data)
        assert (rm.loads, load.action_site) == ((load,), "tip")
    assert Telemetry(path)["Loads/it/force:x"].tolist() == [2, 2]
    load.action_site = "pz_tip"  # of another model, now that this one is done with
    assert record(path, *compiled(TWO_BOXES), 1, loads=[load])["Loads/it/force:x"] == [2]


def test_loads_in_use_pickle(path):
    model, data = tumbling()
    loads = [
        kind(name=f"load {index}", action_site=model.site("tip"), xtion_body="cart", **values)
        for index, (kind, values, *_) in enumerate(WRENCHES)
    ]
    loads.append(P2P.stroke_compression_spring("spring", "tip", "hook", 9, 1, 20, 0.3))
    with rt.RuntimeManager() as rm:
        for load in loads:
            load.register_to_rm(rm)
        run(rm, model, data, 20)
        copies = pickle.loads(pickle.dumps(loads))
    _, again = tumbling()
    record(path, model, again, 20, loads=copies)
    assert again.qvel.tobytes() == data.qvel.tobytes()
    assert not any(each.calls_python for each in copies)


def test_a_load_wakes_a_sleeping_body():
    model, data = compiled("""
        <mujoco><option gravity="0 0 0"><flag sleep="enable"/></option><worldbody>
          <body sleep="init"><freejoint/><geom size=".1" mass="2"/><site name="it"/></body>
        </worldbody></mujoco>""")
    with rt.RuntimeManager() as rm:
        run(rm, model, data, 20)
        assert data.tree_asleep[0] >= 0
        rt.VectorForce(name="push", action_site="it", fx=4).register_to_rm(rm)
        run(rm, model, data, 500)
    assert data.qvel[0] == pytest.approx(2)

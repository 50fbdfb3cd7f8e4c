import gc
import time
import weakref

import mujoco
import numpy as np
import pytest

import robot_sim.runtime as rt
from robot_sim.errors import InvalidValueError, UnstablePhysicsError, UnsupportedError
from tests.runtime.study import TWO_BOXES, Telemetry, compiled, run, springs, tumbling
from tests.support import python

CONTACTS = """
<mujoco><worldbody>
  <geom type="plane" size="1 1 1"/>
  <body name="box" pos="0 0 .15" euler="10 20 30">
    <freejoint/><geom name="box" type="box" size=".1 .1 .1"/><site name="site"/>
    <body pos="0 0 .2"><joint name="hinge"/><geom size=".05" pos=".1 0 0"/></body>
  </body>
</worldbody>
<actuator><motor joint="hinge"/></actuator>
<sensor><accelerometer name="imu" site="site"/></sensor></mujoco>"""


@pytest.mark.parametrize("integrator", ["EULER", "RK4", "IMPLICITFAST"])
def test_it_keeps_the_callers_inputs_and_is_mj_step_bit_for_bit(path, integrator):
    (model, ours), (_, plain) = compiled(CONTACTS), compiled(CONTACTS)
    model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator}")
    for data in (ours, plain):
        data.ctrl[0], data.qfrc_applied[1], data.xfrc_applied[1, 0] = 0.02, 3, 5
    with rt.RuntimeManager(rt.SignalManager(path, 3)) as rm:
        rt.VectorForce(name="it", action_site="site", fx=lambda *_: 0).register_to_rm(rm)
        rm.signal_manager.request("Sensors", "imu")
        rm.signal_manager.request("Geoms", "box", ["xaccp"])
        run(rm, model, ours, 300)
    mujoco.mj_step(model, plain, 300)
    assert plain.ncon
    for field in ("qpos", "qvel", "ctrl", "qfrc_applied", "xfrc_applied"):
        assert getattr(ours, field).tobytes() == getattr(plain, field).tobytes()


def test_loads_add_to_the_callers_forces():
    model, data = compiled(TWO_BOXES)
    data.xfrc_applied[1, 0] = -300
    with rt.RuntimeManager() as rm:
        rt.VectorForce(name="it", action_site="box1_rot_site", fx=-700).register_to_rm(rm)
        run(rm, model, data, 100)
    assert data.qvel[0] == pytest.approx(-0.1)
    assert data.xfrc_applied[1].tolist() == [-300, 0, 0, 0, 0, 0]


def test_it_keeps_to_the_clock_only_when_asked(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds + 1e-4))
    model, data = tumbling()
    with rt.RuntimeManager() as rm:
        run(rm, model, data, 100)
        assert clock == [0]
        rm.playback_speed = 0.5
        run(rm, model, data, 100)
    assert clock[0] == pytest.approx(0.2, abs=2e-4)  # late wake-ups do not add up


def test_divergence_raises_and_does_not_set_time_back(path):
    model, data = compiled(TWO_BOXES)
    with rt.RuntimeManager(rt.SignalManager(path)) as rm:
        springs()[0].register_to_rm(rm)
        run(rm, model, data, 5)
        data.qpos[7] = np.nan
        for _ in range(2):
            with pytest.raises(UnstablePhysicsError, match="body 'box2'"):
                rm.step(model, data)
        assert data.time >= 0.005
        mujoco.mj_resetData(model, data)
        rm.step(model, data)
    assert data.qvel[0] == pytest.approx(-0.001)


def test_misuse_is_refused():
    (model, data), other = compiled(TWO_BOXES), tumbling()
    with pytest.raises(InvalidValueError, match="playback_speed"):
        rt.RuntimeManager(playback_speed=-1)
    with pytest.raises(TypeError, match="SignalManager"):
        rt.RuntimeManager("telemetry.parquet")
    with rt.RuntimeManager() as rm:
        with pytest.raises(UnsupportedError, match="no signal manager"):
            springs()[0].request(rm.signal_manager)
        with pytest.raises(TypeError, match="MjModel and an MjData"):
            rm.step(data, model)
        with pytest.raises(UnsupportedError, match="another model"):
            rm.step(model, other[1])
        rm.step(model, data)
        with pytest.raises(UnsupportedError, match="one model"):
            rm.step(*other)
    with pytest.raises(UnsupportedError, match="closed"):
        rm.step(model, data)


def test_a_signal_manager_can_be_replaced_and_closing_repeated(tmp_path):
    model, data = tumbling()
    with rt.RuntimeManager(rt.SignalManager(tmp_path / "first")) as rm, rm:
        run(rm, model, data, 2)
        rm.signal_manager = rt.SignalManager(tmp_path / "second")
        assert Telemetry(tmp_path / "first")["time"] == pytest.approx([0, 0.001])
        run(rm, model, data, 1)
    assert Telemetry(tmp_path / "second")["time"] == pytest.approx([0.002])


@pytest.mark.parametrize("has_video", [False, True])
def test_a_closed_run_frees_its_model_without_the_garbage_collector(path, has_video):
    def finished_run():
        model, data = compiled(TWO_BOXES.replace("<worldbody>", '<worldbody><camera name="it"/>'))
        with rt.RuntimeManager(rt.SignalManager(path)) as rm:
            for spring in springs():
                spring.register_to_rm(rm).request(rm.signal_manager)
            if has_video:
                video = rt.VideoRecorder(path.with_suffix(".mp4"), "it", True, width=32, height=32)
                video.register_to_rm(rm)
            run(rm, model, data, 3)
        return weakref.ref(model), weakref.ref(data)

    finished_run()  # Loading the kernels may keep the frames that asked for them.
    gc.disable()
    try:
        assert [each() for each in finished_run()] == [None, None]
    finally:
        gc.enable()


@pytest.mark.slow
def test_importing_loads_nothing_heavy():
    code = "import sys, robot_sim.runtime; print({'numba', 'pyarrow', 'av'} & set(sys.modules))"
    with python(code) as script:
        assert script.stdout.read() == "set()\n"

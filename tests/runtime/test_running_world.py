"""Loads and recorders come and go on a world that somebody else steps."""

import pickle

import mujoco
import numpy as np
import pytest

import robot_sim.runtime as rt
from robot_sim.core.pacing import PacedThread
from robot_sim.core.world import World
from robot_sim.errors import UnknownNameError
from robot_sim.runtime.load_set import LoadSet
from tests.runtime.study import TWO_BOXES, Telemetry, frames, springs
from tests.support import eventually


def boxes():
    world = World(mujoco.MjModel.from_xml_string(TWO_BOXES))
    return world, LoadSet(world)


def test_recorders_leave_no_trace_in_a_snapshot(path):
    (world, loads), (plain, _) = boxes(), boxes()
    signals = rt.SignalManager(path, 7)
    video = rt.VideoRecorder(path.with_suffix(".gif"), "static", width=32, height=24)
    world.step(5)
    for recorder in (signals, video):
        recorder.session.attach(world, loads)
    world.step(40)
    plain.step(45)
    assert world.get_state() == plain.get_state()
    world.reset()
    world.step(3)
    signals.close()
    video.close()
    world.step(30)
    assert Telemetry(path)["time"] * 1000 == pytest.approx([5, 12, 19, 26, 33, 40, 2])


def test_snapshots_restore_whatever_loads_have_come_or_gone():
    (world, loads), (plain, _) = boxes(), boxes()
    start = world.get_state()
    loads.add(rt.VectorForce(name="push", action_site="pz_tip", fx=5))
    assert world.get_state() == start
    loads.add(springs()[0])
    world.step(100)
    plain.set_state(world.get_state())
    world.set_state(start)
    assert world.get_state() == start
    world.step(100)
    loads.clear()
    assert not world.loads
    assert world.get_state() == plain.get_state()


def test_a_snapshot_holds_a_springs_initial_length():
    (first, first_loads), (second, second_loads) = boxes(), boxes()
    first_loads.add(springs()[0])
    first.step(200)
    second_loads.add(springs()[0])
    second.set_state(pickle.loads(pickle.dumps(first.get_state())))
    first.step(200)
    second.step(200)
    assert second.get_state() == first.get_state()


def test_on_a_world_that_a_thread_steps(path):
    world, loads = boxes()
    stepper = PacedThread(world, real_time_factor=2, steps_per_batch=10)
    signals = rt.SignalManager(path)
    video = rt.VideoRecorder(path.with_suffix(".mp4"), "static", True, width=32, height=24)

    def wait(steps):
        goal = world.step_count + steps
        eventually(lambda: world.step_count >= goal)

    stepper.thread.start()
    try:
        for recorder in (video, signals):
            recorder.session.prepare_for_background(world.model)
            recorder.session.attach(world, loads)
        with world.lock:
            loads.add(rt.VectorForce(name="push", action_site="box1_rot_site", fx=-1000))
            signals.request("Loads", "push")
        wait(100)
        with world.lock:
            loads.remove("push")
        wait(20)
        signals.close()
        video.close()
        wait(20)
    finally:
        stepper.stop()
        stepper.thread.join()
    table = Telemetry(path)
    assert np.diff(table["time"]) == pytest.approx(0.001)
    assert world.data.qvel[0] == pytest.approx(np.nansum(table["Loads/push/force:x"]) * 1e-6)
    assert table["Loads/push/force:x"][-1] == 0
    assert len(frames(video.path)) >= 4


def test_a_failure_in_the_background_ends_only_the_recording(path):
    world, loads = boxes()
    signals = rt.SignalManager(path)
    signals.session.prepare_for_background(world.model)
    signals.session.attach(world, loads)
    world.step(3)
    signals.request("Loads", "never added")
    world.step(3)
    with pytest.raises(UnknownNameError, match="never added"):
        signals.close()
    assert (world.step_count, len(Telemetry(path)["time"])) == (6, 3)

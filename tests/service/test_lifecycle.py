import gc
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.managers import BaseManager

import numpy as np
import psutil
import pytest

from robot_sim import RobotSimError, StretchMujocoSimulator, UnstablePhysicsError
from tests.support import FLOOR, eventually, is_gone, python, write_scene

CALLS = [
    lambda sim: sim.pull_status(),
    lambda sim: sim.pull_camera_data(),
    lambda sim: sim.pull_sensor_data(),
    lambda sim: sim.pull_observation(),
    lambda sim: sim.move_to("lift", 0.5),
    lambda sim: sim.wait_command(),
    lambda sim: sim.get_ee_pose(),
    lambda sim: sim.reset(),
]
STARTED = """
import os, sys, time
from robot_sim import StretchMujocoSimulator
sim = StretchMujocoSimulator()
sim.start(headless=True, lockstep=True)
"""


@pytest.fixture
def sim():
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True)
        yield sim


def assert_every_call_raises(sim, builtin, words):
    for call in CALLS:
        with pytest.raises(builtin, match=words) as caught:
            call(sim)
        assert isinstance(caught.value, RobotSimError)


@pytest.mark.slow
def test_calls_need_a_running_simulator():
    with StretchMujocoSimulator() as sim:
        assert_every_call_raises(sim, ConnectionError, r"start\(\)")
        sim.start(headless=True)
        pid = sim.pid
    assert not psutil.pid_exists(pid)
    assert not sim.is_running()
    assert_every_call_raises(sim, ConnectionError, r"start\(\)")
    sim.stop()


def test_after_a_kill_every_call_raises_until_the_next_start(sim):
    for call in CALLS:
        call(sim)
    sim.set_base_velocity(0, 0.1)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(sim.wait_command, None)
        os.kill(sim.pid, signal.SIGKILL)
        assert isinstance(waiting.exception(), ConnectionError)
    eventually(lambda: not sim.is_running())
    assert_every_call_raises(sim, ConnectionError, "killed")
    sim.start(headless=True)
    assert sim.lift.status.pos == pytest.approx(0.6, abs=0.003)


@pytest.mark.slow
def test_a_frozen_simulator_times_out_and_can_thaw_or_be_stopped(sim, monkeypatch):
    monkeypatch.setattr("robot_sim.service.launcher._EXIT_SECONDS", 0.3)
    pid = sim.pid
    os.kill(pid, signal.SIGSTOP)
    time.sleep(1.1)  # reads trust shared memory for a second
    with ThreadPoolExecutor(len(CALLS)) as pool:
        for outcome in [pool.submit(call, sim) for call in CALLS]:
            assert isinstance(outcome.exception(), TimeoutError)
    os.kill(pid, signal.SIGCONT)
    assert sim.get_body_pose("table")[0].tolist() == [1.6, 0, 0]
    os.kill(pid, signal.SIGSTOP)
    sim.stop()
    assert not psutil.pid_exists(pid)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["killed", "killed after forking", "forgets to stop"])
def test_nothing_outlives_the_owner(ending, tmp_path):
    script = f"""{STARTED}
if sys.argv[1] == "killed after forking" and os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
print(sim.pid, flush=True)
if sys.argv[1] != "forgets to stop":
    sim.step(1e9)
"""
    with python(script, ending, stdin=-1, env=os.environ | {"TMPDIR": str(tmp_path)}) as owner:
        pid = int(owner.stdout.readline())
        if ending == "forgets to stop":
            assert owner.wait() == 0
        else:
            mapped = [each.path for each in psutil.Process(pid).memory_maps()]
            assert not [path for path in mapped if path.startswith("/dev/shm")]
            owner.kill()
        eventually(lambda: is_gone(pid))
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_ctrl_c_interrupts_a_call_and_leaves_the_client_usable():
    script = f"""{STARTED}
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
for _ in range(5):
    try:
        print("stepping", flush=True)
        sim.step(1e9)
    except KeyboardInterrupt:
        print(sim.get_body_pose("table")[0][0], flush=True)
sim.stow()
print(round(sim.lift.status.pos, 2), sim.pid, flush=True)
sim.step(1e9)
"""
    with python(script, start_new_session=True, stderr=-1) as owner:

        def press_ctrl_c():
            time.sleep(0.1)
            os.killpg(owner.pid, signal.SIGINT)

        for _ in range(5):
            assert owner.stdout.readline() == "stepping\n"
            press_ctrl_c()
            assert owner.stdout.readline() == "1.6\n"
        lift, pid = owner.stdout.readline().split()
        press_ctrl_c()
        assert owner.stderr.read().count("Traceback") == 1
    assert (lift, owner.returncode) == ("0.23", -signal.SIGINT)
    assert is_gone(int(pid))


@pytest.mark.slow
def test_starting_and_stopping_leaks_nothing():
    me, sim, counts = psutil.Process(), StretchMujocoSimulator(), []
    for _ in range(4):
        sim.start(headless=True)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda call: call(sim), CALLS))
        sim.stop()
        mapped = sum("robot_sim" in each.path for each in me.memory_maps(grouped=False))
        counts.append((me.num_fds(), threading.active_count(), len(me.children()), mapped))
    assert all(last <= first for first, last in zip(counts[0], counts[-1], strict=True))


@pytest.mark.slow
def test_the_host_program_is_left_alone(tmp_path):
    (tmp_path / "unguarded.py").write_text("""
import multiprocessing, os, signal, socket, sys, threading
from robot_sim import StretchMujocoSimulator

def work(_=None):
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True)
        sim.pull_observation()
        print(round(sim.lift.status.pos, 2), flush=True)

def host_state():
    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    return handlers, dict(os.environ), multiprocessing.get_start_method(allow_none=True)

print("run once", flush=True)
socket.setdefaulttimeout(0.001)
before = host_state()
thread = threading.Thread(target=work)
thread.start(), thread.join()
assert host_state() == before
assert not {"cv2", "pygame", "av", "numba", "stretch4_urdf"} & set(sys.modules)
with multiprocessing.get_context("fork").Pool(1) as pool:
    pool.map(work, [0])
""")
    with python("import runpy; runpy.run_path('unguarded.py')", cwd=tmp_path) as host:
        assert host.stdout.read().split("\n") == ["run once", "0.6", "0.6", ""]
    assert host.returncode == 0
    assert [each.name for each in tmp_path.iterdir()] == ["unguarded.py"]


@pytest.mark.slow
def test_a_forked_child_can_use_its_parents_simulator_and_does_not_end_it():
    script = f"""{STARTED}
if (child := os.fork()) == 0:
    for _ in range(100):
        sim.move_by("lift", 0.001)
    sys.exit()
for _ in range(100):
    sim.move_by("lift", 0.002)
os.waitpid(child, 0)
sim.wait_command()
print(round(sim.lift.status.pos, 3))
"""
    with python(script) as parent:
        assert parent.stdout.read() == "0.9\n"


@pytest.mark.slow
def test_simulators_start_side_by_side_with_a_cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def run(height):
        with StretchMujocoSimulator() as sim:
            sim.start(headless=True, lockstep=True)
            sim.lift.move_to(height)
            sim.wait_command()
            return sim.lift.status.pos

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(run, (0.3, 0.5, 0.9))) == pytest.approx([0.3, 0.5, 0.9], abs=0.003)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("<mujoco><worldbody>", "never closed"),
        ('<mujoco><worldbody><geom sise="1"/></worldbody></mujoco>', "sise"),
        ('<mujoco><asset><mesh file="gone.stl"/></asset></mujoco>', "gone.stl"),
    ],
)
def test_a_malformed_scene_raises_with_mujocos_message_and_the_files_name(tmp_path, text, words):
    (tmp_path / "broken.xml").write_text(text)
    children = psutil.Process().children()
    with pytest.raises(ValueError, match=rf"(?s)broken\.xml.*{words}"):
        StretchMujocoSimulator(tmp_path / "broken.xml").start(headless=True)
    assert psutil.Process().children() == children


@pytest.mark.slow
@pytest.mark.parametrize("lockstep", [True, False])
def test_unstable_physics_is_raised_until_a_state_is_restored(tmp_path, lockstep):
    # Too stiff a spring for the timestep, which is harmless until the body is moved.
    spring = """<body name="bob" pos="3 0 1" gravcomp="1">
        <joint type="free" stiffness="1e9"/><geom size=".01" contype="0" conaffinity="0"/></body>"""
    with StretchMujocoSimulator(write_scene(tmp_path, FLOOR + spring)) as sim:
        sim.start(headless=True, lockstep=lockstep)
        calm = sim.get_state()
        sim.set_body_pose("bob", (3, 1, 1))
        with pytest.raises(UnstablePhysicsError, match="'bob'"):
            sim.wait_command()
        for call in CALLS[:-1]:
            with pytest.raises(UnstablePhysicsError):
                call(sim)
        sim.set_state(calm)
        sim.stow()
        assert sim.lift.status.pos == pytest.approx(0.23, abs=0.003)


@pytest.mark.slow
def test_without_room_for_shared_memory_the_same_calls_work():
    script = """
    import resource, psutil
    from robot_sim import StretchMujocoSimulator
    def run():
        with StretchMujocoSimulator(cameras_to_use=["cam_gripper_rgb"]) as sim:
            sim.start(headless=True, lockstep=True)
            sim.stow()
            shared = any("memfd:robot_sim" in m.path for m in psutil.Process().memory_maps())
            frames = sim.pull_camera_data(), sim.pull_observation().cameras
            arrays = *(f.cam_gripper_rgb for f in frames), sim.pull_lidar_points()["left"]
            return shared, sim.pull_status(), [array.tobytes() for array in arrays]
    with_room = run()
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
    without = run()
    print(with_room[0], without[0], with_room[1:] == without[1:])
    """
    with python(script) as client:
        assert client.stdout.read() == "True False True\n"


@pytest.mark.slow
def test_a_stock_manager_reaches_the_whole_api(sim):
    class Stock(BaseManager):
        pass

    Stock.register("simulator")
    endpoint = sim.connection.process.endpoint
    manager = Stock(endpoint.address, endpoint.key)
    manager.connect()
    proxy = manager.simulator()
    proxy.pause()
    proxy.move_to("lift", 0.5)
    proxy.step(2)
    assert proxy.pull_status().lift.pos == pytest.approx(0.5, abs=0.003)
    assert proxy.pull_sensor_data().lidar.shape == (360,)
    with pytest.raises(ValueError, match="finite"):
        proxy.move_to("lift", float("nan"))


@pytest.mark.slow
def test_a_client_that_is_dropped_ends_its_simulator_without_a_garbage_collection():
    gc.disable()
    try:
        sim = StretchMujocoSimulator()
        sim.start(headless=True)
        pid, lift = sim.pid, sim.lift
        del sim
        assert lift.status.pos > 0.5  # a part of it is still in use
        del lift
        assert is_gone(pid)
    finally:
        gc.enable()


@pytest.mark.slow
def test_a_forked_child_ends_neither_its_parents_recording_nor_its_subscription(tmp_path):
    script = f"""{STARTED}
import pyarrow.parquet as pq, robot_sim.runtime as rt
signals = rt.SignalManager(sys.argv[1])
signals.request("Joints", "lift_joint")
with sim.record(signals) as recording, sim.subscribe("imu") as imu:
    sim.step(0.1)
    if (child := os.fork()) == 0:
        recording.close(), imu.close(), sim.stop()
        os._exit(0)
    os.waitpid(child, 0)
    sim.step(0.9)
    print(round([next(imu) for _ in range(10)][-1].time, 3))
print(round(pq.read_table(sys.argv[1])["time"].to_pylist()[-1], 1))
"""
    with python(script, tmp_path / "lift.parquet") as parent:
        assert parent.stdout.read() == "1.0\n1.0\n"


@pytest.mark.slow
def test_in_real_time_a_subscriber_misses_nothing_of_a_sensor_faster_than_the_controller():
    with StretchMujocoSimulator(sensor_hz={"imu": 300}) as sim:
        sim.start(headless=True)
        with sim.subscribe("imu") as imu:
            times = [next(imu).time for _ in range(300)]
    assert np.diff(times) == pytest.approx(1 / 300)

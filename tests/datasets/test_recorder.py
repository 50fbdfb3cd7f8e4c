import mujoco
import numpy as np
import pytest

from robot_sim import Simulator, StretchMujocoSimulator
from robot_sim.core.archive import unpack_scene, unzip_bytes
from robot_sim.datasets import Recorder, replay
from robot_sim.datasets.inspection import inspect
from robot_sim.teleop.recording import perform_episode_action
from robot_sim.teleop.request import Action
from tests.datasets.reader import ROOT, Dataset
from tests.support import eventually, python

pytestmark = pytest.mark.usefixtures("no_workers")
SMALL = {"cameras": ["gripper"], "camera_size": (64, 40)}


@pytest.fixture(scope="module")
def lockstep():
    with StretchMujocoSimulator() as sim:
        sim.start(headless=True, lockstep=True)
        yield sim


@pytest.mark.slow
def test_driving_in_real_time_gives_a_dataset_that_replays_exactly(tmp_path):
    with StretchMujocoSimulator(tool_name="pg4") as sim:
        sim.start(headless=True, real_time_factor=3)
        with Recorder(sim, tmp_path, "Drive", lidar=True, **SMALL) as recorder:
            for keep in (True, False, True):
                recorder.start()
                sim.base.translate_by(0.05, -0.02)
                sim.lift.set_velocity(0.05)
                sim.set_body_pose("cube", np.array([1.5, 0, 0.9]))
                sim.wait_command(timeout=0.7)
                sim.lift.set_velocity(0)
                sim.move_by("gripper", 0.2)
                sim.wait_command()
                recorder.keep() if keep else recorder.discard()
                recorder.instruction = "Drive on"
            assert recorder.episodes == 2
    dataset = Dataset(tmp_path)
    assert dataset.tasks == ["Drive", "Drive on"]
    assert np.diff(dataset.column("sim_time", 1)) == pytest.approx(1 / 30)
    assert dataset.column("action", 1)[-1, 8] == pytest.approx(80 * 0.6 / 1.0153, abs=0.1)
    assert [verdict.outcome for verdict in replay.verify(tmp_path)] == ["same", "same"]


@pytest.mark.slow
def test_the_recorded_actions_drive_the_robot_the_same_way(lockstep, tmp_path):
    sim = lockstep
    sim.reset()
    with Recorder(sim, tmp_path, "Move", cameras=[]) as recorder:
        recorder.start()
        sim.step(0.1)
        sim.move_to("arm", 0.3)
        sim.lift.set_velocity(0.1)
        sim.set_base_velocity(0.1, 0.3)
        sim.step(1.5)
        sim.lift.set_velocity(0)
        sim.step(0.9)
        sim.reset()  # which ends the episode, and does not lose it
        sim.step(1)
        recorder.keep(success=False)
    dataset = Dataset(tmp_path)
    actions, states = dataset.column("action"), dataset.column("observation.state")
    assert len(actions) == 75
    assert actions[2:4, 4] == pytest.approx([0.1, 0.3]), "the command is in the row it was given at"
    assert not dataset.column("next.success").any()
    sim.reset()
    for action, state in zip(actions, states, strict=True):
        status = sim.pull_status()
        assert (status.lift.pos, status.arm.pos) == pytest.approx(state[3:5], abs=0.012)
        sim.connection.call("act", action)
        sim.step(1 / 30)


@pytest.mark.slow
def test_kept_episodes_survive_a_kill_and_the_next_recorder_finishes_them(lockstep, tmp_path):
    script = """
    import sys
    from robot_sim import StretchMujocoSimulator
    from robot_sim.datasets import Recorder
    sim = StretchMujocoSimulator()
    sim.start(headless=True, lockstep=True)
    recorder = Recorder(sim, sys.argv[1], "Wait", cameras=["gripper"], camera_size=(64, 40))
    for seconds in (0.2, 0.3):
        recorder.start(), sim.step(seconds), recorder.keep()
    print("kept", flush=True)
    input()
    """
    with python(script, tmp_path, stdin=-1) as driver:
        assert driver.stdout.readline() == "kept\n"
        driver.kill()
    eventually(lambda: driver.poll() is not None)
    with Recorder(lockstep, tmp_path, "Wait", **SMALL) as recorder:
        recorder.start(), lockstep.step(0.1), recorder.keep()
    assert [episode["length"] for episode in Dataset(tmp_path).episodes] == [6, 9, 3]
    assert inspect(tmp_path).problems == []


@pytest.mark.slow
def test_mistakes_are_named(lockstep, tmp_path):
    with pytest.raises(KeyError, match="nose"):
        Recorder(lockstep, tmp_path, "Look", cameras=["nose"])
    with pytest.raises(ValueError, match="instruction"):
        Recorder(lockstep, tmp_path, " ")
    assert not list(tmp_path.iterdir())
    recorder = Recorder(lockstep, tmp_path, "Look")
    with pytest.raises(ValueError, match=r"start\(\)"):
        recorder.keep()
    recorder.start()
    with pytest.raises(ValueError, match="shorter than a frame"):
        recorder.keep()
    recorder.start()
    with pytest.warns(UserWarning, match="not kept"):
        recorder.close()
    with pytest.raises(ValueError, match="closed"):
        recorder.start()


@pytest.mark.slow
def test_an_episode_that_could_not_be_written_can_be_kept_from_teleop(lockstep, tmp_path):
    with Recorder(lockstep, tmp_path, "Wait", **SMALL) as recorder:
        recorder.start()
        lockstep.step(0.2)
        (in_the_way := tmp_path / "robot_sim" / "pending").touch()
        assert "again" in perform_episode_action(Action.KEEP_EPISODE, recorder, lockstep.reset)
        in_the_way.unlink()
        assert "first" in perform_episode_action(Action.START_EPISODE, recorder, lockstep.reset)
        assert "Kept" in perform_episode_action(Action.KEEP_EPISODE, recorder, lockstep.reset)
    assert Dataset(tmp_path).info["total_episodes"] == 1
    with StretchMujocoSimulator(tool_name="pg4") as other:
        other.start(headless=True)
        with pytest.raises(ValueError, match="tool"):
            Recorder(other, tmp_path, "Wait", **SMALL)


def slider(name="slider"):
    return mujoco.MjSpec.from_string(
        f"""<mujoco><worldbody><body name="{name}"><joint name="x" type="slide" damping="20"/>
        <geom size=".05"/></body></worldbody><actuator><position joint="x" kp="200"/></actuator>
        </mujoco>"""
    )


@pytest.mark.slow
def test_litter_odd_bytes_and_odd_names_lose_nothing(tmp_path):
    for name in (".gitkeep", "Desktop.ini", "._.DS_Store", "robot_sim/.DS_Store"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    with Simulator(slider("a&#27;é")) as sim:
        sim.start(headless=True, lockstep=True)
        with Recorder(sim, tmp_path, "Wait", cameras=[]) as recorder:
            recorder.start(), sim.step(0.1)
            recorder.instruction = b"Un caf\xe9".decode(errors="surrogateescape")
            with pytest.warns(UserWarning, match="not UTF-8"):
                recorder.keep()
    (tmp_path / "robot_sim/pending/._000000000.zip").touch()
    assert Dataset(tmp_path).tasks == [r"Un caf\xe9"]
    assert inspect(tmp_path).problems == []
    (scene,) = tmp_path.glob("robot_sim/scenes/*")
    assert "a\x1bé".encode() in unzip_bytes(scene.read_bytes())["model.xml"]
    assert unpack_scene(scene.read_bytes()).body(1).name == "a\x1bé"


@pytest.mark.slow
def test_a_forked_child_leaves_the_recording_and_the_folder_to_its_parent(tmp_path):
    script = """
    import os, sys
    from robot_sim import Simulator
    from robot_sim.datasets import Recorder
    from tests.datasets.test_recorder import slider
    sim = Simulator(slider())
    sim.start(headless=True, lockstep=True)
    with Recorder(sim, sys.argv[1], "Wait", cameras=[]) as recorder:
        recorder.start(), sim.step(0.1)
        if not os.fork():
            sys.exit()
        os.wait()
        sim.step(0.1), recorder.keep()
    """
    with python(script, tmp_path, cwd=ROOT) as driver:
        assert driver.wait() == 0
    assert [episode["length"] for episode in Dataset(tmp_path).episodes] == [6]

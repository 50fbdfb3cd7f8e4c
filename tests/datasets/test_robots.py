"""A dataset holds what `observe` gives and `act` takes, for any robots and bodies."""

import dataclasses

import mujoco
import numpy as np
import pytest

from robot_sim import RobotSpec, Sensor, Simulation, Simulator
from robot_sim.datasets import Recorder, replay
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.layout import Layout
from tests.clients.scenes import ARM, KITCHEN
from tests.datasets.reader import Dataset

pytestmark = pytest.mark.usefixtures("no_workers")
SIZE = (48, 32)


def require_same(folder, seen, episode=0):
    dataset = Dataset(folder)
    assert {key for key in dataset.info["features"] if key.startswith("observation.")} >= {*seen[0]}
    for key in seen[0]:
        expected = np.array([each[key] for each in seen])
        if key in dataset.videos:
            assert np.abs(dataset.frames(key, episode) - expected.astype(int)).mean() < 6
        else:
            assert np.array_equal(dataset.column(key, episode).ravel(), expected.ravel()), key
    return dataset


@pytest.mark.slow
def test_each_robot_by_its_own_name_and_all_together(tmp_path):
    class Height(Sensor):
        name = "height"

        def measure(self, data, instant):
            return data.xpos[self.parts.id("body", "tool0"), 2]

    robots = {
        "arm": RobotSpec(ARM, position=(2, -1, 0.7), sensors=[Height()]),
        "helper": RobotSpec("stretch4", position=(0, 1, 0), home={"lift": 0.7}),
    }
    cameras = ["head_left", "ceiling"]
    with Simulation(KITCHEN, cameras, robots=robots, camera_size=SIZE, renderer="cpu") as sim:
        clients = {"all": sim, **sim.robots}
        more = {"helper": {"depth": True, "lidar": True, "sensors": ["imu"]}}
        with pytest.raises(ValueError, match="no lidar"):
            Recorder(clients["arm"], tmp_path / "none", "Reach", lidar=True)
        recorders = [
            Recorder(each, tmp_path / name, "Reach", camera_size=SIZE, fps=10, **more.get(name, {}))
            for name, each in clients.items()
        ]
        action = sim.observe()["observation.state"] + np.float32(0.05)
        seen, gyro = {name: [] for name in clients}, []
        for recorder in recorders:
            recorder.start()
        for frame in range(6):
            for name, client in clients.items():
                seen[name].append(client.observe())
            gyro.append(clients["helper"].pull_sensor_data().base_gyro)
            sim.act(action)
            if frame == 5:
                sim.connection.call("go_to_pose", "home", robot="helper")
            sim.step(0.1)
        for recorder in recorders:
            with recorder:
                recorder.keep()
        assert list(seen["all"][0]) == [
            *("observation.state", "observation.images.helper.head_left"),
            *("observation.images.ceiling", "observation.arm.height"),
        ]
        datasets = {name: require_same(tmp_path / name, seen[name]) for name in clients}
        for name, client in clients.items():
            assert datasets[name].info["features"]["action"]["names"] == [
                *client.action_space.names
            ]
        assert datasets["all"].column("action")[0] == pytest.approx(action, abs=1e-5)
        helper = datasets["helper"]
        assert np.array_equal(helper.column("observation.base_gyro"), np.float32(gyro))
        assert helper.depths(0).shape == (6, 32, 48)
        assert helper.column("observation.lidar").min() == pytest.approx(1.98, abs=0.05), "the door"
        sim.reset()
        for taken, before in zip(datasets["all"].column("action"), seen["all"], strict=True):
            state = sim.observe()["observation.state"]
            assert state == pytest.approx(before["observation.state"], abs=1e-4)
            sim.act(taken), sim.step(0.1)
    assert [each.outcome for each in replay.verify(tmp_path / "arm")] == ["same"]
    spec = dataclasses.replace(Layout(tmp_path / "all").read_settings().spec, lidar=True)
    list(replay.redraw(tmp_path / "all", tmp_path / "again", spec))  # without the class Height
    again = require_same(tmp_path / "again", seen["all"])
    assert again.rows["observation.helper.lidar"].equals(helper.rows["observation.lidar"])


SHELF = """
<mujoco><option gravity="0 0 0"/><worldbody>
  <light directional="true"/>
  <camera name="top/view" pos="0 0 3"/>
  <body name="green" pos="-.6 0 0"><joint type="slide"/><geom size=".3" rgba="0 1 0 1"/></body>
  <body pos="0 .9 0"><joint type="slide" axis="1 0 0" damping="90"/><geom size=".1"/></body>
  <body pos="0 -.9 0"><joint name="x" type="slide" damping="90"/><geom size=".1"/></body>
</worldbody><actuator><position name="x" joint="x" kp="987.654321"/></actuator></mujoco>"""
RED = """
<mujoco><worldbody><body><joint name="j" type="slide"/><geom size=".3123456789" rgba="1 0 0 1"/>
</body></worldbody><actuator><motor name="push" joint="j"/></actuator></mujoco>"""


@pytest.mark.slow
def test_pictures_follow_added_and_removed_bodies_and_the_columns_stay(tmp_path):
    spec, folder = mujoco.MjSpec.from_string(SHELF), tmp_path / "made"
    with Simulation(spec, ["top/view"], camera_size=SIZE, renderer="cpu") as sim:
        sim.set_joint_position("joint 0", 0.1), sim.set_joint_position("joint 1", 0.2)
        names = sim.action_space.names
        changes = {
            (0, 2): lambda: (sim.add_body("red", RED, (0.6, 0, 0)), sim.set_control("red/push", 9)),
            (0, 4): lambda: sim.remove_body("green"),
            (1, 1): lambda: sim.remove_body("red"),
        }
        seen = [], []
        with Recorder(sim, folder, "Watch", camera_size=SIZE, fps=10) as recorder:
            for episode in range(2):
                recorder.start()
                for frame in range(6):
                    seen[episode].append(sim.observe())
                    changes.get((episode, frame), lambda: None)()
                    sim.act([frame / 16]), sim.step(0.1)
                recorder.keep()
                if not episode:
                    assert sim.pull_status()["red/j"].vel > 0.01, "act leaves its motor alone"
        assert sim.action_space.names == names == ("x",)
    dataset = require_same(folder, seen[0])
    require_same(folder, seen[1], 1)
    assert dataset.column("action", 1).tolist() == [frame / 16 for frame in range(6)]
    states = dataset.column("observation.state")
    assert states[:, 0] == pytest.approx([0.1] * 5 + [0] * 7)
    assert states[:, 1] == pytest.approx([0.2] * 12)
    list(replay.redraw(folder, tmp_path / "again", Layout(folder).read_settings().spec))
    for each in (dataset, Dataset(tmp_path / "again")):
        frames = np.concatenate([each.frames("observation.images.top_view", n) for n in range(2)])
        red, green = (
            ((2 * frames[..., at].astype(int) - frames.sum(axis=-1)) > 80).sum(axis=(1, 2)) > 5
            for at in (0, 1)
        )
        assert np.flatnonzero(red).tolist() == [3, 4, 5, 6, 7]
        assert np.flatnonzero(green).tolist() == [0, 1, 2, 3, 4]
    assert [each.outcome for each in replay.verify(folder)] == ["same", "same"]
    assert inspect(folder).problems == []


@pytest.mark.slow
def test_a_served_scene_is_recorded_as_it_was_loaded_and_with_a_local_sensor(tmp_path):
    class Clock(Sensor):
        name = "clock"

        def measure(self, data, instant):
            return data.time

    text = """<mujoco><worldbody><light pos="0 -2 2"/>
        <geom type="box" size="3 .1 3" pos="0 1 1" rgba="1 0 0 1"/>
        <camera name="side" pos="0 -2 1" xyaxes="1 0 0 0 0 1"/></worldbody></mujoco>"""
    (scene := tmp_path / "wall.xml").write_text(text)
    robots = {"arm": RobotSpec(ARM, sensors=[Clock()])}
    with Simulator(scene, ["side"], robots=robots, camera_size=SIZE, renderer="cpu") as sim:
        sim.start(headless=True, lockstep=True)
        scene.unlink()
        seen = []
        with Recorder(sim, tmp_path / "data", "Wait.", camera_size=SIZE, fps=10) as recorder:
            scene.write_text(text.replace("1 0 0 1", "0 0 1 1"))
            recorder.start()
            for frame in range(4):
                if frame == 1:
                    sim.add_body("pea", '<body><freejoint/><geom size=".01"/></body>', (1, 0, 1))
                if frame == 2:
                    sim.remove_body("pea")
                seen.append(sim.observe())
                sim.step(0.1)
            recorder.keep()
    frames = Dataset(tmp_path / "data").frames("observation.images.side", 0)[:4]
    assert (
        np.abs(frames - [each["observation.images.side"].astype(int) for each in seen]).mean() < 6
    )
    assert Dataset(tmp_path / "data").column("observation.clock", 0)[3] == pytest.approx(0.3)


HAND = """
<mujoco><worldbody>
  <geom type="plane" size="2 2 .1"/>
  <camera name="range" pos="1 1 2" output="depth"/><camera name="top" pos="-1 -1 1.5"/>
  <body name="marker" mocap="true"><geom size=".01" contype="0" conaffinity="0"/></body>
  <body name="target" mocap="true" pos="0 0 .5"/>
  <body name="hand" pos="0 0 .5"><freejoint/><geom size=".05"/>
    <body pos=".1 0 0"><joint name="jaw" type="slide" damping="5"/><geom size=".02"/></body></body>
</worldbody><equality><weld body1="target" body2="hand"/></equality>
<actuator><position name="jaw" joint="jaw" kp="50"/></actuator></mujoco>"""


def test_a_mocap_target_is_an_action_and_any_camera_gives_depth(tmp_path):
    with Simulation(mujoco.MjSpec.from_string(HAND), ["range", "top"], renderer="cpu") as sim:
        assert sim.action_space.names == (
            "jaw",
            *(f"target.{c}" for c in (*"xyz", "qw", "qx", "qy", "qz")),
        )
        small = {"camera_size": (8, 6), "fps": 10}
        with (
            Recorder(sim, tmp_path / "usual", "Move", **small) as usual,
            Recorder(sim, tmp_path / "named", "Move", cameras=["top_depth"], **small) as named,
        ):
            usual.start(), named.start()
            for step in range(1, 5):
                sim.set_body_pose("target", (0.03 * step, 0, 0.5), (1, 0, 0, 0.1 * step))
                sim.act([0.01 * step]), sim.step(0.1)  # which leaves the target where it is
            usual.keep(), named.keep()
        end, dataset = sim.get_body_pose("hand"), Dataset(tmp_path / "usual")
        assert end[0][0] > 0.1
        sim.reset()
        for action in dataset.column("action"):
            sim.act(action), sim.step(0.1)
        assert np.hstack(sim.get_body_pose("hand")) == pytest.approx(np.hstack(end), abs=1e-5)
    assert dataset.videos == ["observation.images.top"]
    assert (dataset.depths(0, "range")[:, 0, -1] == 2000).all()
    assert (Dataset(tmp_path / "named").depths(0, "top_depth")[:, -1, 0] == 1500).all()

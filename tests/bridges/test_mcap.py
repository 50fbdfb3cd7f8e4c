"""`replay --mcap`, read back with the MCAP project's own reader and decoder."""

import json
from collections import defaultdict

import numpy as np
import pyarrow.parquet as pq
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from robot_sim import RobotSpec, Simulation
from robot_sim.cli import app
from robot_sim.datasets import Recorder
from robot_sim.errors import RobotSimError
from tests.bridges import ros_reading as read
from tests.datasets.in_process import jobs_in_process
from tests.datasets.stored import stored_dataset

BALL = np.array([0.95, 0.1, 0.85])
BOX = "<mujoco><worldbody><body><freejoint/><geom size='.05'/></body></worldbody></mujoco>"


def replay(*arguments):
    app(["replay", *map(str, arguments)], standalone_mode=False)


def read_bag(file):
    topics = defaultdict(list)
    with file.open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for _, channel, record, message in reader.iter_decoded_messages():
            if hasattr(message, "header"):
                assert read.seconds(message.header.stamp) == pytest.approx(record.log_time / 1e9)
            topics[channel.topic].append(message)
        return dict(topics), reader.get_summary()


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bag") / "data"
    options = {"cameras": ["gripper", "head_left"], "camera_size": (160, 100), "depth": True}
    with (
        jobs_in_process(),
        Simulation(read.YARD, robots={"r": "stretch4"}) as sim,
        Recorder(sim, folder, "Drive and lift", **options) as recorder,
    ):
        for height in (0.8, 0.4):
            sim.reset()
            sim.set_body_pose("ball", BALL)
            recorder.start()
            sim.move_to("lift", height)
            sim.set_base_velocity(0.1, 0, 0.2)
            sim.step(0.3)
            if height < 0.5:
                sim.add_body("box", BOX, (2, 2, 1))
            sim.step(0.2)
            recorder.keep()
    return folder


@pytest.mark.slow
def test_the_bag_has_the_episodes(dataset, tmp_path):
    replay(dataset, "--mcap", file := tmp_path / "all.mcap")
    assert list(tmp_path.iterdir()) == [file]
    topics, summary = read_bag(file)
    rows = pq.read_table(dataset / "data").to_pydict()
    states, length = topics["/joint_states"], rows["episode_index"].count(0)
    lift = [each.position[each.name.index("lift_joint")] for each in states]
    assert lift == pytest.approx([each[3] for each in rows["observation.state"]], abs=1e-6)
    actions = [each.position for each in topics["/robot_sim/action"]]
    assert np.array(actions) == pytest.approx(np.array(rows["action"]))
    times = [read.seconds(each.header.stamp) for each in states]
    assert times[:length] == pytest.approx(rows["sim_time"][:length])
    assert np.diff(times).min() > 0.03
    assert [read.seconds(each.clock) for each in topics["/clock"]] == times
    episodes = [json.loads(each.data) for each in topics["/robot_sim/episode"]]
    assert [(e["index"], e["instruction"]) for e in episodes] == [
        (i, "Drive and lift") for i in (0, 1)
    ]
    assert "<robot" in topics["/robot_description"][0].data
    static = next(each for each in summary.channels.values() if each.topic == "/tf_static")
    assert "durability: 1" in static.metadata["offered_qos_profiles"]  # transient local

    frames = read.Frames(topics["/tf_static"], topics["/tf"])
    for scan in topics["/scan_filtered"]:
        pose = frames.pose(scan.header.frame_id, "wheel_odom", scan.header.stamp)
        assert read.off_the_yard(read.moved(pose, read.scan_points(scan))).max() < 0.01
    for camera in ("cameras_gripper/left", "cameras_head/left"):
        images, infos = topics[f"/{camera}/image_raw"], topics[f"/{camera}/camera_info"]
        assert len(images) == len(infos) == len(states)
    image, info = (topics[f"/cameras_gripper/left/{n}"][-1] for n in ("image_raw", "camera_info"))
    pose = frames.pose(image.header.frame_id, "wheel_odom", image.header.stamp)
    pixel = read.projected(info, ball := read.moved(np.linalg.inv(pose), BALL))
    assert read.red_spot(image) == pytest.approx(pixel, abs=1)
    depth = read.pixels(topics["/cameras_gripper/stereo/image_raw"][-1])
    assert depth[round(pixel[1]), round(pixel[0])] == pytest.approx(ball[2] - 0.02, abs=0.005)


@pytest.mark.slow
def test_chosen_episodes_and_refusals(dataset, tmp_path):
    replay(dataset, "--mcap", file := tmp_path / "one.mcap", "--episodes", "1")
    assert [json.loads(e.data)["index"] for e in read_bag(file)[0]["/robot_sim/episode"]] == [1]
    content = file.read_bytes()
    for arguments, message in [
        (["--mcap", file], "exists"),
        (["--mcap", file / "inside.mcap"], "Cannot write"),
        (["--mcap", tmp_path / "b.mcap", "--episodes", "0-2"], "below 2"),
        (["--verify", "--episodes", "0"], "--mcap FILE"),
    ]:
        with pytest.raises(RobotSimError, match=message):
            replay(dataset, *arguments)
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], content)


def test_the_first_release_gets_todays_sign_of_the_roll(tmp_path):
    old = stored_dataset("format_1_recorded", tmp_path / "old")
    replay(old, "--mcap", tmp_path / "old.mcap")
    states = read_bag(tmp_path / "old.mcap")[0]["/joint_states"]
    rolls = [each.position[each.name.index("wrist_roll_joint")] for each in states]
    stored = np.array(pq.read_table(old / "data")["observation.state"].to_pylist())[:, 7]
    assert np.abs(stored).max() > 0.01
    assert rolls == pytest.approx(-stored, abs=1e-6)


@pytest.mark.slow
def test_several_robots_have_namespaces(tmp_path):
    robots = {name: RobotSpec(read.CRANE, position=(x, 0, 0)) for x, name in enumerate("ab")}
    with jobs_in_process(), Simulation(read.YARD, robots=robots) as sim:
        cameras = ["b/boom cam", "corner"]
        with Recorder(
            sim, tmp_path / "data", "Slew", cameras=cameras, camera_size=(32, 24)
        ) as recorder:
            recorder.start()
            sim.robots["b"].move_to("slew", 1.0)
            sim.step(0.2)
            recorder.keep()
    replay(tmp_path / "data", "--mcap", tmp_path / "bag.mcap")
    topics, _ = read_bag(tmp_path / "bag.mcap")
    assert topics["/b/joint_states"][-1].position[0] > topics["/a/joint_states"][-1].position[0]
    frames = read.Frames(topics["/tf_static"], topics["/tf"])
    head = topics["/corner/image_raw"][0].header
    assert frames.pose(head.frame_id, "world", head.stamp)[:3, 3] == pytest.approx((-1, -1, 2))
    head = topics["/b/boom_cam/image_raw"][0].header
    assert frames.pose(head.frame_id, "world", head.stamp)[0, 3] > 1

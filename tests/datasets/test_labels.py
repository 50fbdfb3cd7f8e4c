"""Labels agree with each other, with the pictures, with MuJoCo's rays and with OpenCV's lenses."""

import base64
import io

import cv2
import mujoco
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from robot_sim import Simulation
from robot_sim.datasets import Recorder, replay
from robot_sim.datasets.collect import CollectConfig, collect
from robot_sim.datasets.episode import Episode
from robot_sim.datasets.inspection import inspect
from robot_sim.datasets.labels import _QUARTER, _lens_numbers
from robot_sim.datasets.layout import Layout
from robot_sim.datasets.spec import DatasetSpec
from robot_sim.render.lens import CameraIntrinsics
from robot_sim.tasks.rollout import TaskRollout
from tests.datasets import quick
from tests.datasets.reader import Dataset

pytestmark = pytest.mark.usefixtures("no_workers")
CAMERAS = ("head_left", "head_right", "side/view", "overview")  # a fisheye turned each way


class Ball(quick.Stretch):
    scene = mujoco.MjSpec.from_string(
        quick.SCENE.replace('"0.5 0.5 0.05"', '"0.65 -0.5 0.8" gravcomp="1"').replace(
            '<geom size=".05"/>', '<geom size=".17" rgba="0 1 0 1"/>'
        )
    )


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder, spec = (
        tmp_path_factory.mktemp("labels"),
        DatasetSpec(cameras=CAMERAS, size=(128, 80), fps=5),
    )
    list(collect(CollectConfig(task=f"{__name__}:Ball"), spec, folder, 1, labels=True))
    return Dataset(folder)


def masks_of(dataset, camera):
    texts = dataset.column(f"labels.segmentation.{camera}")
    return np.array([Image.open(io.BytesIO(base64.b64decode(each))) for each in texts])


def objects_of(dataset):
    return [each[:-2] for each in dataset.info["features"]["labels.object_poses"]["names"][::7]]


def project(point, pose, lens):
    fx, fy, cx, cy, k1, k2, p1, p2, k3, k4, k5, k6, model = lens
    local = Rotation.from_quat(np.roll(pose[3:], -1)).inv().apply(point - pose[:3]).reshape(1, 1, 3)
    arguments = local, np.zeros(3), np.zeros(3), np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
    if model == 1:
        return cv2.fisheye.projectPoints(*arguments, np.array([k1, k2, k3, k4]))[0].ravel()
    return cv2.projectPoints(*arguments, np.array([k1, k2, p1, p2, k3, k4, k5, k6]))[0].ravel()


@pytest.mark.parametrize("camera", [each.replace("/", "_") for each in CAMERAS])
def test_the_balls_pose_mask_box_and_colour_are_in_one_place(labelled, camera):
    assert objects_of(labelled) == ["wall", "ball", "stretch4"]
    kinds = ("boxes", "camera_pose", "intrinsics")
    for mask, frame, poses, boxes, eye, lens in zip(
        masks_of(labelled, camera),
        labelled.frames(f"observation.images.{camera}", 0).astype(int),
        labelled.column("labels.object_poses"),
        *(labelled.column(f"labels.{kind}.{camera}") for kind in kinds),
        strict=True,
    ):
        for number, box in enumerate(boxes.reshape(-1, 4), 1):
            v, u = np.nonzero(mask == number)
            assert box.tolist() == ([u.min(), v.min(), u.max(), v.max()] if u.size else [-1] * 4)
        assert project(poses[7:10], eye, lens) == pytest.approx(
            boxes[4:8].reshape(2, 2).mean(0), abs=1
        )
        green = frame[..., 1] - frame[..., [0, 2]].max(axis=2)
        assert green[mask == 2].mean() > 30 > 5 > green[mask != 2].mean()


def test_poses_and_masks_are_mujocos(labelled):
    with TaskRollout(Ball, fps=5) as rollout:
        rollout.reset(Episode.read(Layout(labelled.root).log(0)).seed)
        for action in labelled.column("action")[:-1]:
            rollout.step(action)
        model, data = rollout.simulation.model, rollout.simulation.world.data
    bodies = [model.body("wall").id, model.body("ball").id, rollout.robot.root]
    true = np.hstack([data.xpos[bodies], data.xquat[bodies]]).ravel()
    assert labelled.column("labels.object_poses")[-1] == pytest.approx(true, abs=1e-6)
    mask, hit = masks_of(labelled, "side_view")[-1], np.zeros(1, np.int32)
    eye, lens = (
        labelled.column(f"labels.{k}.side_view")[-1] for k in ("camera_pose", "intrinsics")
    )
    turn, found = Rotation.from_quat(np.roll(eye[3:], -1)), np.zeros_like(mask)
    shown = np.array([1, 1, 1, 0, 0, 0], np.uint8)
    for v, u in np.ndindex(mask.shape):
        ray = turn.apply([(u - lens[2]) / lens[0], (v - lens[3]) / lens[1], 1])
        mujoco.mj_ray(model, data, eye[:3], ray, shown, 1, -1, hit)
        root = model.body_rootid[model.geom_bodyid[hit[0]]]
        found[v, u] = bodies.index(root) + 1 if hit[0] >= 0 and root else 0
    for number in (1, 2, 3):
        ours, theirs = mask == number, found == number
        assert (ours & theirs).sum() > 0.95 * (ours | theirs).sum()
    assert inspect(labelled.root).problems == []


def test_a_turned_lens_keeps_its_tangential_distortion():
    numbers = {"fx": 50, "fy": 60, "cx": 30, "cy": 22, "coefficients": (0.1, 0, 0.02, -0.03)}
    lens, still = CameraIntrinsics(width=64, height=40, **numbers), np.eye(7)[3]
    for quarters in range(4):
        ray = np.rot90(lens.rays(), quarters)[5, 7] @ np.linalg.matrix_power(_QUARTER, quarters).T
        assert project(ray, still, _lens_numbers(lens, quarters)) == pytest.approx((7, 5), abs=0.01)


def test_a_recording_gains_labels_also_for_bodies_that_come_and_go(tmp_path):
    scene = """<mujoco><option gravity="0 0 0"/><worldbody><camera name="top" pos="0 0 3"/>
      <body name="cart"><joint name="x" type="slide"/><geom size=".2"/>
        <body name="handle" pos="0 .5 0"><geom size=".2"/></body></body>
      </worldbody><actuator><position joint="x"/></actuator></mujoco>"""
    box = '<mujoco><worldbody><body><freejoint/><geom size=".2"/></body></worldbody></mujoco>'
    with (
        Simulation(mujoco.MjSpec.from_string(scene)) as sim,
        Recorder(
            sim, tmp_path / "a", "Wait", cameras=["top"], camera_size=(32, 24), fps=10
        ) as take,
    ):
        (
            take.start(),
            sim.step(0.15),
            sim.add_body("box", box, (1, 0, 0)),
            sim.step(0.15),
            take.keep(),
        )
    spec = Layout(tmp_path / "a").read_settings().spec
    list(replay.redraw(tmp_path / "a", tmp_path / "b", spec, labels=True))
    dataset = Dataset(tmp_path / "b")
    assert objects_of(dataset) == ["cart", "box"]
    assert dataset.column("labels.object_poses")[:, [7, 10]].tolist() == [[0, 0], [0, 0], [1, 1]]
    assert [each.max() for each in masks_of(dataset, "top")] == [1, 1, 2]
    assert masks_of(dataset, "top")[0, 7, 16] == 1, "the handle is part of the cart"
    assert np.array_equal(*(Dataset(tmp_path / n).frames(dataset.videos[0], 0) for n in "ab"))

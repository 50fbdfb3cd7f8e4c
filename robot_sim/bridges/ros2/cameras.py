"""The topics of cameras: images, their calibration, and point clouds."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from robot_sim.bridges.ros2 import messages
from robot_sim.bridges.ros2.messages import Message
from robot_sim.bridges.ros2.topics import Readings, Topic
from robot_sim.render.lens import CameraIntrinsics


@dataclass(frozen=True)
class Camera:
    feed: str
    camera_id: int
    """In the model, or -1 for the overview that is supplied where a scene has none."""
    lens: CameraIntrinsics
    is_depth: bool


@dataclass(frozen=True)
class CameraNames:
    """What a camera's topics are called, and what more a real driver says of it."""

    image: str
    points: str = ""
    colour: str = "rgb8"
    turns: int = 0
    """If not 0, the upright image is offered too, turned by so many quarter turns."""
    offset: float = 0.0
    """Metres to the right of the other camera of its stereo pair."""

    def beside(self, name: str) -> str:
        return f"{self.image.rpartition('/')[0]}/{name}"


def sees_depth(model: mujoco.MjModel, camera_id: int) -> bool:
    """Tell whether the model declares a camera to be one of depth."""
    depth = int(mujoco.mjtCamOutBit.mjCAMOUT_DEPTH)
    return camera_id >= 0 and bool(model.cam_output[camera_id] == depth)


def camera_topics(
    camera: Camera, names: CameraNames, frame: str, others: Sequence[Camera]
) -> Iterator[Topic]:
    """`others` are the cameras in the same frame, one of which may colour the point cloud."""
    feed, lens = camera.feed, camera.lens
    colours = [each.feed for each in others if not each.is_depth and each.lens == lens][:1]
    rays = functools.cache(lambda: _rays(lens))

    def head(now: Readings) -> Message:
        return messages.header(now.time, frame)

    def image(now: Readings, turns: int = 0) -> Message:
        return messages.image(head(now), np.rot90(now.feeds[feed], turns), names.colour)

    def jpeg(now: Readings) -> Message:
        return messages.jpeg(head(now), now.feeds[feed], names.colour)

    def info(now: Readings) -> Message:
        return messages.camera_info(head(now), lens, names.offset)

    def points(now: Readings) -> Message:
        hit = (depth := now.feeds[feed]) > 0
        rgb = now.feeds[colours[0]][hit] if colours else None
        return messages.point_cloud(head(now), rays()[hit] * depth[hit, None], rgb)

    derived = functools.partial(Topic, feeds=(feed,), is_derived=True)
    yield Topic(names.image, messages.Image, image, (feed,))
    if not camera.is_depth:
        yield derived(f"{names.image}/compressed", messages.CompressedImage, jpeg)
    if names.turns:
        upright = functools.partial(image, turns=names.turns)
        yield derived(names.beside("rotated_image"), messages.Image, upright)
    if lens.model != "orthographic":  # which CameraInfo cannot describe
        yield Topic(names.beside("camera_info"), messages.CameraInfo, info)
        if camera.is_depth:
            name = names.points or names.beside("points")
            yield derived(name, messages.PointCloud2, points, feeds=(feed, *colours))


def _rays(lens: CameraIntrinsics) -> np.ndarray:
    """Return each pixel's point at a depth of 1, which for a fisheye is along its ray."""
    rays = lens.rays()
    return (rays / rays[..., 2:] if lens.model == "pinhole" else rays).astype(np.float32)

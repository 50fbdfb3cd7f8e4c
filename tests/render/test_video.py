"""Frames reach a video in the right colours and the right way up."""

import av
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.errors import InvalidValueError
from robot_sim.render.cpu.conversions import turned, yuv420
from robot_sim.render.video import VideoWriter


def patches(height, width, side):
    colours = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    colours[0, :2] = [[0], [255]]
    return colours.repeat(side, 0).repeat(side, 1)[:height, :width]


@pytest.mark.parametrize("turns", [0, 1, 2, 3, -1])
@pytest.mark.parametrize("size", [(34, 70), (2, 2), (6, 18)])
def test_planes_are_those_of_ffmpeg(size, turns):
    rgb = patches(*size, side=1)
    frame = av.VideoFrame.from_ndarray(np.rot90(rgb, turns).copy(), format="rgb24")
    y, u, v = frame.reformat(format="yuv444p").to_ndarray()
    means = [each.reshape(len(y) // 2, 2, -1, 2).mean(axis=(1, 3)) for each in (u, v)]
    expected = np.concatenate([y, *means], axis=None).reshape(-1, y.shape[1])
    assert_allclose(yuv420(rgb, turns), expected, atol=1)


@pytest.mark.parametrize("size", [(4, 4), (33, 70), (7, 5), (3, 9)])
def test_turning_is_numpys(size):
    rgb = patches(*size, side=1)
    for image in (rgb, rgb[::-1], rgb[..., 0].astype(np.float32)):
        for turns in range(-1, 5):
            assert_array_equal(result := turned(image, turns), np.rot90(image, turns))
            assert result.flags.c_contiguous


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize(
    ("name", "size"), [("a.mp4", (34, 70)), ("a.mp4", (33, 65)), ("a.gif", (33, 65))]
)
def test_a_video_shows_the_turned_frames(tmp_path, name, size, turns):
    rgb = patches(*size, side=16)
    with VideoWriter(tmp_path / name, 10) as video:
        video.write(rgb, turns)
    with av.open(tmp_path / name) as video:
        shown = next(video.decode(video=0)).to_ndarray(format="rgb24")
    expected = np.rot90(rgb, turns)
    assert np.abs(shown[: len(expected), : expected.shape[1]] - expected.astype(int)).mean() < 8


@pytest.mark.parametrize("frame", [np.zeros((4, 4, 3)), np.zeros((4, 4, 1), np.uint8)])
def test_a_frame_that_is_not_rgb_is_refused(tmp_path, frame):
    with (
        VideoWriter(tmp_path / "a.mp4", 10) as video,
        pytest.raises(InvalidValueError, match="uint8"),
    ):
        video.write(frame)

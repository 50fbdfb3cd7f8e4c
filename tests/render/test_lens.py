"""Intrinsics agree with OpenCV's projection and with MuJoCo's."""

import pickle
from dataclasses import replace

import cv2
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from robot_sim.errors import InvalidTypeError, InvalidValueError, UnknownNameError
from robot_sim.render import CameraIntrinsics
from robot_sim.render.lens import intrinsics_of, trace_pixels
from tests.render.scenes import DISTORTED, FISHEYE, PINHOLE, load, project, scene


def pixel_grid(lens):
    return np.stack(np.meshgrid(np.arange(lens.width), np.arange(lens.height)), axis=-1)


@pytest.mark.parametrize("lens", [PINHOLE, DISTORTED, FISHEYE, FISHEYE.scaled(101, 203)])
def test_opencv_projects_each_ray_onto_its_pixel(lens):
    rays = lens.rays()
    ahead = rays[..., 2] > 0.05  # OpenCV cannot project what lies behind the camera
    assert_allclose(np.linalg.norm(rays, axis=-1), 1.0)
    assert_allclose(project(lens, rays[ahead]), pixel_grid(lens)[ahead], atol=0.01)


def test_an_ideal_fisheye_sees_behind_itself():
    lens = CameraIntrinsics(width=201, height=1, fx=40, fy=40, cx=100, cy=0, model="kannala_brandt")
    assert_allclose(lens.rays()[0, 200], (np.sin(2.5), 0, np.cos(2.5)), atol=1e-6)


def test_pixels_past_the_fold_of_a_calibration_are_dark():
    lens = replace(FISHEYE, coefficients=(-1 / 3, 0, 0, 0), image_circle=None, cx=0, cy=0, fx=100)
    _, brightness = trace_pixels(lens, np.arange(100), np.zeros(1, int))
    assert brightness[0].tolist() == [1] * 67 + [0] * 33  # a - a^3 / 3 peaks at 2 / 3


def test_scaling_agrees_with_resizing_the_image():
    ramps = pixel_grid(PINHOLE).astype(np.float32)
    small = PINHOLE.scaled(100, 37)
    was_at = cv2.resize(ramps, (100, 37), interpolation=cv2.INTER_LINEAR)
    assert_allclose(project(PINHOLE, small.rays()), was_at.reshape(-1, 2), atol=1e-3)


@pytest.mark.parametrize(
    "camera",
    [
        'fovy="63" resolution="400 300"',
        'resolution="400 300" sensorsize=".004 .003" focalpixel="300 260"',
    ],
)
def test_intrinsics_of_a_camera_agree_with_its_projection_sensor(camera):
    sensor = '<sensor><camprojection site="spot" camera="eye"/></sensor>'
    model, data = load(scene('<site name="spot" pos=".3 -.2 -1.5"/>', sensor, camera))
    lens = intrinsics_of(model, 0)
    assert (lens.width, lens.height) == (400, 300)
    # MuJoCo's sensor measures from the image's corner, OpenCV from the first pixel's centre.
    assert_allclose(project(lens, [(0.3, 0.2, 1.5)])[0] + 0.5, data.sensordata, atol=1e-3)


@pytest.mark.parametrize(
    ("attributes", "model_name", "distortion"),
    [
        ("", "pinhole", [0] * 5),
        ('distortion=".5 .25"', "pinhole", [0.5, 0.25, 0, 0, 0]),
        ('distortion="0 0 0 0 0 0 0 .5"', "pinhole", [0] * 7 + [0.5]),
        ('projection="fisheye" distortion=".5"', "kannala_brandt", [0.5, 0, 0, 0]),
        ('projection="orthographic"', "orthographic", [0] * 5),
    ],
)
def test_intrinsics_of_a_camera_keep_its_lens(attributes, model_name, distortion):
    lens = intrinsics_of(mujoco.MjModel.from_xml_string(scene("", camera=attributes)), 0)
    assert (lens.model, lens.distortion.tolist()) == (model_name, distortion)
    assert (lens.width, lens.height) == (640, 480)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"width": 0}, InvalidValueError, "at least 1 x 1"),
        ({"width": 10**6}, InvalidValueError, "too large"),
        ({"width": 16_000, "height": 16_000}, InvalidValueError, "too large"),
        ({"height": 2.5}, InvalidTypeError, "whole pixels"),
        ({"fx": -1}, InvalidValueError, "fx must be positive"),
        ({"cy": np.nan}, InvalidValueError, "cy must be finite"),
        ({"vignette": -1}, InvalidValueError, "negative"),
        ({"coefficients": (1, 2, 3)}, InvalidValueError, "got 3"),
        ({"model": "pinhol"}, UnknownNameError, "Did you mean 'pinhole'"),
    ],
)
def test_bad_intrinsics_are_refused(change, error, message):
    with pytest.raises(error, match=message):
        replace(PINHOLE, **change)


def test_intrinsics_pickle_and_hash_whatever_held_their_coefficients():
    lens = replace(FISHEYE, coefficients=FISHEYE.distortion)
    assert {pickle.loads(pickle.dumps(lens))} == {FISHEYE}


def test_importing_the_package_loads_nothing_heavy(python):
    code = (
        "import sys, robot_sim.render.backends as backends; backends.is_compiled();"
        "print([name for name in ('numba', 'cv2', 'av', 'OpenGL') if name in sys.modules])"
    )
    assert python("-c", code) == "[]"

"""The CPU renderer draws what `mujoco.Renderer` draws."""

import numpy as np
import pytest

from robot_sim.render import CpuRenderer
from tests.render.reference import CASES
from tests.support import require

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def reference(gl_status, python, tmp_path_factory):
    usable = [
        name for name in ("osmesa", "egl", "cgl") if name in gl_status and gl_status[name].works
    ]
    require(usable, "mujoco.Renderer needs OSMesa or EGL")
    path = tmp_path_factory.mktemp("reference") / "images.npz"
    python("-m", "tests.render.reference", str(path), MUJOCO_GL=usable[0])
    with np.load(path) as images:
        return dict(images)


@pytest.mark.parametrize("name", CASES)
def test_images_match(reference, name):
    colour, depth, objects = CASES[name].draw(CpuRenderer)
    true_colour, true_depth, true_objects = (reference[f"{name} {index}"] for index in range(3))

    error = np.abs(colour.astype(int) - true_colour)
    assert error.mean() < 1.5
    assert np.isclose(depth, true_depth, rtol=0.01).mean() > 0.99
    assert (objects == true_objects).all(axis=-1).mean() > 0.99

    # A whole image can be close while one small thing in it is wrong, so check each thing too.
    for thing in np.unique(true_objects.reshape(-1, 2), axis=0):
        pixels = (true_objects == thing).all(axis=-1)
        if pixels.sum() > 300:
            assert (objects[pixels] == thing).all(axis=-1).mean() > 0.6, thing
            assert np.median(error[pixels]) <= 3, thing

"""Renderers of copies of a model share what they can, and still draw each its own."""

import copy
import gc
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from numpy.testing import assert_array_equal

from robot_sim.render.backends import open_renderer
from robot_sim.render.views import View
from tests.render.scenes import FISHEYE, PINHOLE, SUN, load, scene
from tests.render.test_views import draw

ASSETS = """<asset>
  <mesh name="ring" builtin="supertorus" params="128 .3 1 1" scale=".5 .5 .5"/>
  <texture name="tiles" type="2d" builtin="checker" rgb2="0 0 1" width="1024" height="1024"/>
  <material name="tiles" texture="tiles"/>
</asset>"""
THINGS = (
    '<geom type="plane" size="3 3 1" material="tiles"/><geom type="mesh" mesh="ring" pos="0 0 .4"/>'
)
VIEWS = View(0, PINHOLE.scaled(96, 64), "rgb"), View(0, FISHEYE.scaled(640, 400), "depth")


@pytest.fixture(scope="module")
def loaded():
    return load(scene(SUN + THINGS, assets=ASSETS))


def opened(stack, model):
    return stack.enter_context(closing(open_renderer(model, "cpu", threads=1)))


def test_a_further_copy_costs_little_memory(loaded):
    model, data = loaded
    twin = copy.copy(model)
    with ExitStack() as stack:
        draw(opened(stack, model), data, *VIEWS)
        tracemalloc.start()
        stack.callback(tracemalloc.stop)
        draw(opened(stack, twin), data, *VIEWS)
        # Its shadow map is 1 MB. The mesh, the texture, the lens and a canvas each take over 1 MB.
        assert 1e6 < tracemalloc.get_traced_memory()[0] < 1.6e6


@pytest.mark.slow
def test_copies_that_differ_are_drawn_apart_on_any_thread(loaded):
    models = [copy.copy(loaded[0]) for _ in range(3)]
    models[1].mesh_vert *= 0.5
    models[2].tex_data[::3] = 30
    alone = []
    for model in models:
        with ExitStack() as stack:
            alone.append(draw(opened(stack, model), loaded[1], VIEWS[0])[0])
        gc.collect()
    assert len({image.tobytes() for image in alone}) == 3
    with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        renderers = [opened(stack, model) for model in models]
        for _ in range(5):
            images = pool.map(lambda each: draw(each, loaded[1], VIEWS[0])[0], renderers)
            assert_array_equal(list(images), alone)


def test_a_small_picture_keeps_its_shadows_beside_a_large_one(loaded):
    small, large = VIEWS[0], View(0, PINHOLE, "rgb")
    with ExitStack() as stack:
        first, second = opened(stack, loaded[0]), opened(stack, loaded[0])
        together = draw(first, loaded[1], large, small)
        for view, image in zip((large, small), together, strict=True):
            assert_array_equal(draw(second, loaded[1], view)[0], image)

"""One contract for both backends, checked against ray casting and OpenCV."""

from contextlib import closing
from dataclasses import replace
from functools import partial

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim.errors import InvalidValueError, UnknownNameError
from robot_sim.render import CameraIntrinsics, CpuRenderer
from robot_sim.render.backends import open_renderer
from robot_sim.render.gl.view_renderer import GlViewRenderer
from robot_sim.render.lens import intrinsics_of
from robot_sim.render.views import View
from tests.render.scenes import DISTORTED, FISHEYE, PINHOLE, SCENES, load, project, scene
from tests.support import require

KINDS = ("rgb", "depth", "segmentation")
ALL_ROUND = CameraIntrinsics(
    width=260, height=260, fx=44, fy=44, cx=130, cy=129, model="kannala_brandt", image_circle=125
)
LENSES = {
    "pinhole": PINHOLE,
    "distorted": DISTORTED,
    "fisheye": FISHEYE,
    "squeezed fisheye": FISHEYE.scaled(150, 331),
    "all round": ALL_ROUND,
}


@pytest.fixture(params=["cpu", "gl"])
def backend(request):
    if request.param == "cpu":
        return partial(open_renderer, choice="cpu")
    egl = request.getfixturevalue("gl_status").get("egl")
    require(egl and egl.works, "EGL does not work here")
    return partial(GlViewRenderer, platform="egl", shadows=True)


def draw(renderer, data, *views):
    outputs = [view.empty() for view in views]
    renderer.render(data, views, outputs)
    return outputs


def draw_once(backend, model, data, *views):
    with closing(backend(model)) as renderer:
        return draw(renderer, data, *views)


def jumble(seed):
    """Return a closed room of flat-faced things, large and tiny, all around a camera."""
    rng = np.random.default_rng(seed)
    geoms = [
        f'<geom type="box" size="{" ".join(map(str, 3 - 2.9 * abs(side)))}" '
        f'pos="{" ".join(map(str, 3 * side))}"/>'
        for side in (*np.eye(3), *-np.eye(3))
    ]
    for form in ['mesh="torus" type="mesh"', 'type="box" size=".03 .1 .5"'] * 20:
        direction = rng.normal(size=3)
        position = direction / np.linalg.norm(direction) * rng.uniform(0.6, 2.5)
        pose = " ".join(map(str, position)), " ".join(map(str, rng.normal(size=4)))
        geoms.append(f'<geom {form} pos="{pose[0]}" quat="{pose[1]}"/>')
    return load(scene("".join(geoms), camera=f'quat="{" ".join(map(str, rng.normal(size=4)))}"'))


def cast(model, data, rays):
    """Return the distance to, and id of, the geom along each ray of the camera's optical frame."""
    world = (rays.reshape(-1, 3) * (1, -1, -1)) @ data.cam_xmat[0].reshape(3, 3).T
    geoms, distances = np.zeros(len(world), np.int32), np.zeros(len(world))
    mujoco.mj_multiRay(
        model, data, data.cam_xpos[0], world.ravel(), None, True, -1, geoms, distances, None,
        len(world), 100.0,
    )  # fmt: skip
    return distances.reshape(rays.shape[:2]), geoms.reshape(rays.shape[:2])


def lit_pixels(lens):
    x, y = np.meshgrid(np.arange(lens.width) - lens.cx, np.arange(lens.height) - lens.cy)
    return np.hypot(x, y * lens.fx / lens.fy) < (lens.image_circle or np.inf)


@pytest.mark.slow
@pytest.mark.parametrize("name", LENSES)
def test_depth_and_objects_are_those_that_rays_hit(backend, name):
    lens = LENSES[name]
    model, data = jumble(seed=len(name))
    with closing(backend(model)) as renderer:
        depth, objects = draw(renderer, data, View(0, lens, "depth"), View(0, lens, "segmentation"))
    rays, lit = lens.rays(), lit_pixels(lens)
    distances, geoms = cast(model, data, rays)
    if lens.model == "pinhole":
        distances *= rays[..., 2]

    # OpenGL draws a curved lens from the nearest pixels of flat images; ours has no such step.
    resampled = renderer.name == "gl" and name != "pinhole"
    tolerance, share = (0.02, 0.93) if resampled else (1e-3, 0.999)
    assert np.isclose(depth, distances, rtol=tolerance)[lit].mean() > share
    assert (objects[..., 0] == geoms)[lit].mean() > share
    assert (objects[lit][:, 1] == mujoco.mjtObj.mjOBJ_GEOM).all()  # so there is not one crack
    assert (depth[~lit] == 0).all()
    assert (objects[~lit] == -1).all()


@pytest.mark.parametrize("name", LENSES)
def test_things_behind_a_fence_show_through_its_gaps(name):
    lens, rng = LENSES[name], np.random.default_rng(0)
    geoms = [
        f'<geom type="mesh" mesh="torus" pos="{x} {y} {z}" euler="{90 * x} {90 * y} 0"/>'
        for x, y, z in rng.uniform((-1.5, -1, -3), (1.5, 1, -1.3), (25, 3))
    ]
    geoms += [f'<geom type="box" size=".14 2 .001" pos="{0.3 * x} 0 -1"/>' for x in range(-4, 5)]
    model, data = load(scene("".join(geoms), camera=""))
    view = View(0, lens, "segmentation")
    (objects,) = draw_once(partial(open_renderer, choice="cpu"), model, data, view)
    _, hit = cast(model, data, lens.rays())
    behind = (hit >= 0) & (hit < 25) & lit_pixels(lens)
    assert behind.sum() > 20
    assert (objects[..., 0] == hit)[behind].mean() > 0.99


@pytest.mark.parametrize("name", ["pinhole", "distorted", "fisheye", "squeezed fisheye"])
def test_points_land_where_opencv_projects_them(backend, name):
    lens = LENSES[name]
    reach = 2.5 if lens.model == "kannala_brandt" else 0.4
    points = np.array([(x, y, 1.0) for x in (-reach, 0.1, reach) for y in (-reach / 2, reach / 2)])
    balls = "".join(
        f'<geom size="{0.03 * np.linalg.norm((x, y, z))}" pos="{x} {-y} {-z}"/>'
        for x, y, z in points
    )
    (objects,) = draw_once(backend, *load(scene(balls, camera="")), View(0, lens, "segmentation"))
    found = [np.argwhere(objects[..., 0] == ball).mean(axis=0)[::-1] for ball in range(len(points))]
    assert_allclose(found, project(lens, points), atol=0.5)


@pytest.mark.parametrize("name", ["lights", "off centre", "orthographic", "horizon"])
def test_a_camera_with_its_own_intrinsics_sees_what_the_renderer_shows(backend, name):
    model, data = load(SCENES[name])
    view = View(0, intrinsics_of(model, 0, (320, 240)), "rgb")
    (image,) = draw_once(backend, model, data, view)
    with CpuRenderer(model) as renderer:
        renderer.update_scene(data, "eye")
        assert np.abs(renderer.render().astype(int) - image).mean() < 1.5


def test_a_fisheye_fades_to_black_at_its_image_circle(backend):
    white = (
        '<asset><texture type="skybox" builtin="flat" rgb1="1 1 1" rgb2="1 1 1" width="8"/></asset>'
    )
    (image,) = draw_once(backend, *load(scene("", assets=white)), View(0, FISHEYE, "rgb"))
    x, y = np.meshgrid(
        np.arange(FISHEYE.width) - FISHEYE.cx, np.arange(FISHEYE.height) - FISHEYE.cy
    )
    inside = FISHEYE.image_circle - np.hypot(x, y * FISHEYE.fx / FISHEYE.fy)
    assert_allclose(image[..., 1], 255 * np.clip(inside / FISHEYE.vignette, 0, 1), atol=1)


def test_depth_is_zero_outside_its_range(backend):
    walls = """<geom type="box" size="9 9 .01" pos="0 0 -.31"/>
               <geom type="plane" size="9 9 1" pos="0 0 -2"/>"""
    views = [
        View(0, PINHOLE, "depth", **limits)
        for limits in ({}, {"max_depth": 0.29}, {"near": 0.5}, {"near": 0.5, "max_depth": 1.9})
    ]
    images = draw_once(backend, *load(scene(walls, camera="")), *views)
    for image, expected in zip(images, (0.3, 0.0, 2.0, 0.0), strict=True):
        assert_allclose(image, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("extent", "planes", "expected"),
    [
        (1, 'znear=".001"', 0.006),
        (0.5, "", 0.006),
        (2, 'znear=".1"', 0.5),
        (100, 'znear=".002"', 0.5),
        (100, "", 0.05),  # MuJoCo itself would see nothing within 1 m
        (2, 'znear=".1" zfar=".24"', 0.0),
        (2, 'znear=".1" zfar=".26"', 0.5),
    ],
)
def test_views_follow_the_models_clipping_planes(backend, extent, planes, expected):
    walls = "".join(
        f'<geom type="box" size="9 9 .0005" pos="0 0 {-away - 0.0005}"/>'
        for away in (0.006, 0.05, 0.5)
    )
    model, data = load(
        f"""<mujoco><statistic extent="{extent}"/><visual><map {planes}/></visual>
        <worldbody><camera/>{walls}</worldbody></mujoco>"""
    )
    narrow = CameraIntrinsics(
        width=9, height=9, fx=500, fy=500, cx=4, cy=4, model="kannala_brandt", image_circle=9
    )
    views = View(0, PINHOLE, "depth"), View(0, narrow, "depth")
    for depth in draw_once(backend, model, data, *views):
        assert_allclose(depth, expected, rtol=1e-3)
    if planes and expected:
        with CpuRenderer(model, 8, 8) as renderer:
            renderer.update_scene(data, 0)
            renderer.enable_depth_rendering()
            assert_allclose(renderer.render(), expected, rtol=1e-3)


def test_sites_and_hidden_groups_are_not_seen(backend):
    unseen = '<site size=".3" pos="0 0 -1"/><geom size=".3" pos="0 0 -1" group="3"/>'
    model, data = load(scene(unseen, camera="", assets=""))
    images = draw_once(backend, model, data, *(View(0, PINHOLE, kind) for kind in KINDS))
    assert [np.unique(image).tolist() for image in images] == [[0], [0], [-1]]


@pytest.mark.slow
def test_a_view_does_not_depend_on_the_others_or_on_earlier_frames(backend):
    other = '<camera pos="2 2 1" xyaxes="-1 1 0 0 0 1"/></worldbody>'
    model, data = load(SCENES["transparency"].replace("</worldbody>", other))
    views = [
        View(camera, lens, kind) for camera, lens in enumerate((FISHEYE, PINHOLE)) for kind in KINDS
    ]
    with closing(backend(model)) as renderer:
        alone = [draw(renderer, data, view)[0] for view in views]
        data.geom_xpos[1:] += 0.3
        assert (draw(renderer, data, *views)[0] != alone[0]).any()
        mujoco.mj_kinematics(model, data)
        together = draw(renderer, data, *views[::-1], views[0])
    for image, expected in zip(together, [*alone[::-1], alone[0]], strict=True):
        assert_array_equal(image, expected)


def test_outputs_that_do_not_fit_are_refused(backend):
    model, data = load(SCENES["primitives"])
    view = View(0, PINHOLE, "depth")
    with closing(backend(model)) as renderer:
        for output in (view.empty()[1:], np.zeros(view.shape), view.empty()[::-1]):
            with pytest.raises(InvalidValueError, match="C-contiguous float32"):
                renderer.render(data, [view], [output])
        with pytest.raises(InvalidValueError, match="1 views but 0 outputs"):
            renderer.render(data, [view], [])
        with pytest.raises(InvalidValueError, match="No camera has id 5"):
            draw(renderer, data, replace(view, camera_id=5))
    with pytest.raises(RuntimeError, match="closed"):
        draw(renderer, data, view)


def test_bad_views_are_refused():
    with pytest.raises(UnknownNameError, match="Did you mean 'depth'"):
        View(0, PINHOLE, "dept")
    with pytest.raises(InvalidValueError, match="near < max_depth"):
        View(0, PINHOLE, "depth", max_depth=np.nan)


EDITABLE = """
<mujoco>
  <visual><quality shadowsize="256"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0 0 1" rgb2="1 1 1" width="8"/>
    <texture name="tiles" type="2d" builtin="checker" rgb2="1 0 0" width="8" height="8"/>
    <material name="tiles" texture="tiles"/>
    <mesh name="wedge" vertex="0 0 0  1 0 0  0 1 0  0 0 1"/>
    <hfield name="hill" nrow="2" ncol="2" elevation="0 1 1 0" size=".5 .5 .5 .1"/>
  </asset>
  <worldbody>
    <camera pos="0 -4 1.5" xyaxes="1 0 0 0 .2 1"/>
    <light pos="0 -2 4"/>
    <geom type="plane" size="2 2 1" material="tiles"/>
    <geom type="mesh" mesh="wedge"/>
    <geom type="hfield" hfield="hill" pos="-1 0 0"/>
  </worldbody>
</mujoco>"""


@pytest.mark.slow
def test_a_refreshed_renderer_draws_an_edited_model_as_a_new_one_does(backend):
    model = mujoco.MjModel.from_xml_string(EDITABLE)
    mujoco.mj_forward(model, data := mujoco.MjData(model))
    view = View(0, intrinsics_of(model, 0, (96, 64)), "rgb")
    edited = [
        *(model.texture(0).data, model.texture(1).data, model.mesh_vert, model.hfield_data),
        *(model.hfield_size, model.geom_size[0], model.mat_texrepeat, model.mat_rgba[0, :3]),
    ]
    with closing(backend(model)) as renderer:
        (before,) = draw(renderer, data, view)
        for index, values in enumerate(edited):
            values[:] = values * 0.5
            renderer.refresh()
            (after,) = draw(renderer, data, view)
            assert not np.array_equal(after, before), index
            assert_array_equal(after, draw_once(backend, model, data, view)[0])
            before = after

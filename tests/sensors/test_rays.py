"""Rays at flexes and skins, against a depth camera and MuJoCo's own ray."""

from contextlib import closing

import mujoco
import numpy as np
import pytest

from robot_sim.render.backends import open_renderer
from robot_sim.render.lens import intrinsics_of
from robot_sim.render.views import View
from robot_sim.sensors.rays import RayCaster
from tests.support import FLOOR, InProcess, write_scene


def flex(shape, inside='<edge equality="true"/>', pos="0 0 -1"):
    return f"""<flexcomp name="soft" type="grid" {shape} pos="{pos}" mass=".5">{inside}
        <contact selfcollide="none"/></flexcomp>"""


ROPE = 'dim="1" count="9 1 1" spacing=".08 .08 .08" radius=".035"'
CLOTH = 'dim="2" count="7 6 1" spacing=".1 .1 .1" radius=".004"'
SOLID = 'dim="3" count="4 4 3" spacing=".1 .1 .1" radius=".01" euler="20 30 0"'
SKIN = """<deformable><skin vertex="-.3 -.3 -1 .3 -.3 -1.2 0 .3 -1" face="0 1 2" inflate=".01">
  <bone body="bone" bindpos="0 0 0" bindquat="1 0 0 0" vertid="0 1 2" vertweight="1 1 1"/>
</skin></deformable>"""
BONE = '<body name="bone"><joint type="slide"/><geom size=".01" group="3"/></body>'


def posed(world, extra=""):
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><option integrator="discrete"/><statistic extent="1"/><worldbody><camera/>{world}'
        f"</worldbody>{extra}</mujoco>"
    )
    data, caster = mujoco.MjData(model), RayCaster(model)
    caster.pose(data)  # so that anything kept from an earlier pose shows
    data.qpos += np.random.default_rng(0).normal(0, 0.01, model.nq)
    mujoco.mj_fwdKinematics(model, data)
    caster.pose(data)
    lens = intrinsics_of(model, 0, (120, 100))
    rays = lens.rays().reshape(-1, 3) * (1.0, -1.0, -1.0)
    return model, data, lens, rays, caster.cast(np.zeros(3), rays, 10)


@pytest.mark.parametrize(
    ("world", "extra"),
    [
        (flex(ROPE), ""),
        (flex(CLOTH), ""),
        (flex(CLOTH) + '<geom size=".1" pos="0 0 -.6"/><geom size=".3" pos=".4 0 -2"/>', ""),
        (flex(SOLID), ""),
        (flex(SOLID + ' dof="trilinear"', '<elasticity young="1000"/>'), ""),
        (BONE, SKIN),
    ],
    ids=["rope", "cloth", "cloth among geoms", "solid", "trilinear", "skin"],
)
def test_rays_end_where_a_depth_camera_sees_the_surface(world, extra):
    model, data, lens, rays, found = posed(world, extra)
    view = View(0, lens, "depth")
    with closing(open_renderer(model, "cpu")) as renderer:
        renderer.render(data, [view], [depth := view.empty()])
    seen, hit = depth.ravel() > 0, np.isfinite(found)
    assert seen.sum() > 500
    assert (seen != hit).sum() < 0.03 * seen.sum()  # a camera's round things have facets
    error = np.abs(found * -rays[:, 2] - depth.ravel())[seen & hit]
    assert np.quantile(error, 0.9) < 2e-3


def test_a_rope_is_the_capsules_that_mujoco_casts_at():
    model, data, _, rays, found = posed(flex(ROPE))
    expected = [
        mujoco.mj_rayFlex(model, data, 0, True, True, False, False, 0, np.zeros(3), ray)
        for ray in rays
    ]
    assert np.where(np.isinf(found), -1, found) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("hidden", ['group="3"', 'rgba="1 0 0 0"'])
def test_a_flex_that_cameras_do_not_see_stops_no_ray(hidden):
    assert np.isinf(posed(flex(f"{CLOTH} {hidden}"))[-1]).all()


def test_every_one_of_stretchs_ray_sensors_sees_a_curtain(tmp_path):
    curtain = flex(
        'dim="2" count="5 5 1" spacing=".4 .4 .4" radius=".004" euler="0 90 0"', pos="1 0 .81"
    )
    rug = flex('dim="2" count="2 2 1" spacing=".3 .8 1" radius=".004"', pos=".42 0 .03")
    robot = InProcess(write_scene(tmp_path, FLOOR + curtain + rug.replace("soft", "rug")))
    data = robot.measure("sensor_data")
    assert data.lidar[180] == pytest.approx(0.996, abs=1e-3)
    assert np.nanmax(data.line_sensor_points[..., 2]) == pytest.approx(0.034, abs=1e-3)
    for cloud in robot.measure("lidar_points").values():
        ahead = cloud[(cloud[:, 0] > 0.9) & (cloud[:, 2] > 0.05)]
        assert len(ahead) > 100
        assert ahead[:, 0] == pytest.approx(1, abs=0.005)

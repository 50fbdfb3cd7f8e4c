"""URDF and xacro, as scenes, robots and added bodies."""

import shutil
import warnings
from pathlib import Path

import cv2
import mujoco
import numpy as np
import pytest
import yourdfpy
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from robot_sim import LimitWarning, RobotSpec, Simulation, Simulator, load_model
from robot_sim.cli import app
from robot_sim.cli.options import BaseChoice
from robot_sim.cli.simulators import SimulatorOptions
from robot_sim.core.archive import pack_scene, unpack_scene
from robot_sim.errors import InvalidValueError, ModelError
from robot_sim.loading.reader import read_spec
from robot_sim.teleop.readout import short_name
from tests.loading import files
from tests.loading.files import bounds, corners, joint, link, robot, shape, write

BOX = '<box size=".1 .1 .1"/>'
HALF = (0.02, 0.03, 0.07)
STL = files.binary_stl(corners(*HALF))
TURRET = robot(link("a", shape(BOX)), link("b", shape(BOX)), joint("j", "a", "b", xyz="0 0 .08"))


def floor(more=""):
    return mujoco.MjSpec.from_string(
        f'<mujoco><worldbody><geom type="plane" size="5 5 .1"/>{more}</worldbody></mujoco>'
    )


def with_mesh(name, tag="collision", more=""):
    return robot(link("a", shape(f'<mesh filename="{name}"/>', tag=tag, more=more)))


def package(folder, name):
    write(folder / "package.xml", f"<package><!-- <name>no</name> --><name>{name}</name></package>")
    return folder


def gripper(folder):
    """A lift with two fingers under it, of which one mimics the other."""
    write(folder / "finger.dae", files.collada(corners(5, 10, 20), 0.001))
    finger, light = shape('<mesh filename="finger.dae"/>'), (0.015, 1e-6, 1e-6, 1e-6)
    slider = {"kind": "prismatic", "lower": 0, "effort": 20}
    mimic = '<mimic joint="left" multiplier="-1"/>'
    text = robot(
        '<link name="world"/><link name="tip"/>',
        link("palm", inertial=(0.5, 1e-3, 1e-3, 1e-3)),
        *(link(name, finger, light) for name in ("a", "b")),
        joint("lift", "world", "palm", xyz="0 0 .03", upper=0.3, velocity=0.2, **slider),
        joint("left", "palm", "a", xyz="0.005 0 0", axis="1 0 0", upper=0.04, **slider),
        joint("right", "palm", "b", xyz="-.005 0 0", axis="1 0 0", upper=1, more=mimic, **slider),
        joint("flange", "palm", "tip", "fixed", "0 0 0"),
    )
    return write(folder / "gripper.urdf", text)


def cart(folder):
    tyre = shape('<cylinder radius=".05" length=".02"/>', rpy="1.5708 0 0")
    parts = [link("body", shape('<box size=".3 .2 .04"/>'), (5, 0.03, 0.03, 0.05))]
    parts += [link("caster", shape('<sphere radius=".05"/>'), None)]
    parts += [joint("mount", "body", "caster", "fixed", "-.12 0 0")]
    parts += ['<gazebo reference="caster"><mu1>0</mu1></gazebo>']
    for side, y in (("left", 0.12), ("right", -0.12)):
        parts += [link(side, tyre, (0.2, 2e-4, 3e-4, 2e-4))]
        parts += [joint(side, "body", side, "continuous", f".1 {y} 0", "0 1 0", velocity=10)]
    return write(folder / "cart.urdf", robot(*parts))


def test_links_are_where_another_reader_puts_them(tmp_path):
    rng, parts = np.random.default_rng(0), [link("l0")]
    kinds = ["revolute", "prismatic", "fixed", "continuous"] * 3
    for n, kind in enumerate(kinds, 1):
        xyz, rpy, axis = rng.uniform(-1, 1, (3, 3)) * [[0.3], [3], [1]]
        xyz, rpy, axis = (" ".join(map(str, v)) for v in (xyz, rpy, axis / np.linalg.norm(axis)))
        more = '<mimic joint="j1" multiplier="-.5" offset=".2"/>' * (n == 9)
        ends = {"lower": 0.1, "upper": 0.6, "effort": 500}
        parts += [
            link(f"l{n}"),
            joint(f"j{n}", f"l{n // 2}", f"l{n}", kind, xyz, axis, more, rpy=rpy, **ends),
        ]
    file = write(tmp_path / "tree.urdf", robot(*parts))
    other = yourdfpy.URDF.load(str(file), load_meshes=False)
    with Simulation(file) as sim:
        assert sorted(sim.action_space.names) == sorted(other.actuated_joint_names)
        goals = {name: rng.uniform(0.2, 0.5) for name in other.actuated_joint_names}
        for name, goal in goals.items():
            sim.move_to(name, goal)
        sim.step(2)
        other.update_cfg(goals)
        for name in other.link_map:
            pos, quat = sim.get_body_pose(name)
            mujoco.mju_quat2Mat(rotation := np.empty(9), quat)
            ours = np.column_stack([rotation.reshape(3, 3), pos])
            assert_allclose(ours, other.get_transform(name)[:3], atol=1e-4)


@pytest.mark.parametrize("integrator", ["mjINT_EULER", "mjINT_RK4"])
@pytest.mark.parametrize("mass", [1e-3, 1, 30])
def test_a_servo_keeps_to_its_limits_whatever_it_is_told(mass, integrator):
    beam = link("b", inertial=(mass, *[mass / 50] * 3))
    text = robot(link("a"), beam, joint("j", "a", "b", effort=8, velocity=0.5))
    (scene := floor()).option.integrator = getattr(mujoco.mjtIntegrator, integrator)
    with Simulation(scene) as sim:
        sim.add_body("arm", text, (0, 0, 1))
        sim.set_control("arm/j", 0.6)
        seen = []
        for _ in range(160):
            sim.step(0.01)
            now = sim.pull_status()["arm/j"]
            seen.append((now.pos, now.vel, abs(now.effort)))
        assert (np.max(seen, axis=0) <= (0.605, 0.55, 8)).all()
        assert seen[-1] == pytest.approx((0.6, 0, 0), abs=0.01)
        with pytest.warns(LimitWarning, match="clamped to -0.5"):
            sim.set_velocity("arm/j", -3)
        sim.step(0.5)
        sim.set_velocity("arm/j", 0)
        assert sim.wait_command()
        assert sim.pull_status()["arm/j"].pos == pytest.approx(0.35, abs=0.03)


def test_ball_and_planar_joints_are_driven_and_unfilled_limits_are_none(tmp_path):
    text = robot(
        *map(link, "abcd"),
        joint("ball", "a", "b", "spherical"),
        joint("puck", "a", "c", "planar"),
        joint("blank", "a", "d", lower=0, upper=0, effort=0, velocity=0),
    )
    with Simulation(write(tmp_path / "r.urdf", text)) as sim:
        goals = {"ball_y": 0.4, "puck_TX": 0.1, "puck_RZ": -0.3, "blank": 1.0}
        for name, goal in goals.items():
            sim.move_to(name, goal)
        assert sim.wait_command()
        now = sim.pull_status().actuators
        assert {name: now[name].pos for name in goals} == pytest.approx(goals, abs=0.005)


def test_a_gripper_with_a_mimic_finger_lifts_a_cube_and_its_state_restores(tmp_path):
    cube = (
        '<body name="cube" pos="0 0 .02"><freejoint/><geom type="box" size=".02 .02 .02"/></body>'
    )
    spec = RobotSpec(gripper(tmp_path), end_effector="tip", gripper="left", home={"left": 0.03})
    other = RobotSpec(tmp_path / "gripper.urdf", position=(1, 0, 0))
    with Simulation(floor(cube), robots={"arm": spec, "other": other}) as sim:
        arm = sim.robots["arm"]
        sim.step(0.1)
        assert arm.pull_status()["right"].pos == pytest.approx(-0.03, abs=1e-4)
        arm.move_to("gripper", 0)
        sim.wait_command()
        assert arm.move_ee_to((0, 0, 0.13))
        sim.step(1)
        assert_allclose(sim.get_body_pose("cube")[0], (0, 0, 0.12), atol=0.002)
        arm.move_to("lift", 0.2)
        sim.step(0.2)
        state, ends = sim.get_state(), []
        for _ in range(2):
            sim.set_state(state)
            sim.step(0.2)
            ends.append(sim.observe()["observation.state"].tobytes())
        assert ends[0] == ends[1]


def test_a_stored_scene_needs_neither_the_meshes_nor_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    spec = load_model(gripper(tmp_path / "source"))
    expected, archive = bounds(spec.compile()), pack_scene(spec)
    shutil.rmtree(tmp_path / "cache")
    shutil.rmtree(tmp_path / "source")
    assert_allclose(bounds(unpack_scene(archive)), expected, atol=1e-6)


def test_the_base_is_free_if_the_robot_has_wheels_or_is_asked_to_be(tmp_path):
    file, turret = cart(tmp_path), write(tmp_path / "turret.urdf", TURRET)
    for source, fixed_base, is_free in [
        (file, None, True),
        (file, True, False),
        (turret, None, False),
        (turret, False, True),
        (gripper(tmp_path), False, True),
    ]:
        with warnings.catch_warnings(action="ignore"):
            model = load_model(source, fixed_base=fixed_base).compile()
        assert (model.jnt_type[0] == mujoco.mjtJoint.mjJNT_FREE) == is_free
    with Simulation(floor(), robots={"cart": RobotSpec(file, position=(1, 0, 0))}) as sim:
        assert_allclose(sim.get_body_pose("cart")[0], (1, 0, 0.05), atol=1e-4)
        for side in ("left", "right"):
            sim.move_by(side, 4)
        assert sim.wait_command()
        assert_allclose(sim.get_body_pose("cart")[0], (1.2, 0, 0.05), atol=0.005)
    with pytest.raises(InvalidValueError, match="freejoint"):
        Simulation(floor(), robots={"a": RobotSpec(floor(), fixed_base=False)})


def test_links_that_overlap_at_rest_pass_but_others_collide(tmp_path):
    text = robot(
        *(link(name, shape(BOX)) for name in ("base", "middle", "inner")),
        link("post", shape(BOX)),
        link("hammer", shape(BOX, ".4 0 0")),
        joint("first", "base", "middle", xyz="0 0 .04"),
        joint("second", "middle", "inner", xyz="0 0 .04"),
        joint("swing", "inner", "hammer", xyz="0 0 .2"),
        joint("fixed", "base", "post", "fixed", "0 .4 .28"),
    )
    with Simulation(write(tmp_path / "r.urdf", text)) as sim:
        sim.move_to("second", -1)
        sim.step(1)
        assert not sim.pull_contacts()
        assert sim.pull_status()["second"].pos == pytest.approx(-1, abs=0.01)
        sim.move_to("second", 2)
        sim.step(2)
        assert [{c.body1, c.body2} for c in sim.pull_contacts()] == [{"post", "hammer"}]


def test_one_warning_in_the_users_process_names_each_mended_link(tmp_path):
    text = robot(
        link("base"),
        link("thin", inertial=(0.4, 2e-4, 1e-4, 4e-4)),
        link("negative", shape('<sphere radius=".1"/>'), (2, -1, 1, 1)),
        link("absent", shape(BOX), None),
        link("empty", inertial=None),
        link("frame", inertial=None),
        link("heavy", inertial=(1, 1, 1, 1)),
        *(joint(name, "base", name) for name in ("thin", "negative", "absent", "empty")),
        joint("weak", "base", "heavy", "prismatic", effort=5),
        joint("fixed", "thin", "frame", "fixed"),
    )
    with pytest.warns(UserWarning, match="r.urdf") as caught:
        model = Simulator(write(tmp_path / "r.urdf", text)).model
    [words] = [str(each.message) for each in caught]
    assert all(name in words for name in ("thin", "negative", "absent", "empty", "weak"))
    assert "frame" not in words
    assert caught[0].filename == __file__
    assert_allclose(model.body("thin").inertia, (2e-4, 1e-4, 3e-4), rtol=1e-4)
    assert_allclose(model.body("negative").inertia, 0.4 * 2 * 0.1**2)
    assert_allclose([model.body(each).mass[0] for each in ("thin", "absent")], (0.4, 1))
    with warnings.catch_warnings(action="ignore"):  # rounding must not undo the mending
        assert unpack_scene(pack_scene(load_model(tmp_path / "r.urdf"))).nbody == model.nbody


def test_a_geom_added_to_a_loaded_urdf_has_mass_and_the_files_own_shapes_have_none(tmp_path):
    cover = link("cover", shape(BOX) + shape(BOX, tag="visual"), None)
    text = robot(link("a", shape(BOX)), cover, joint("j", "a", "cover", "fixed"))
    spec = load_model(write(tmp_path / "r.urdf", text))
    assert spec.compile().body_mass.tolist() == [0, 1, 0]
    spec.body("cover").add_geom(size=[0.1], mass=0.5)
    spec.body("a").add_body(name="load").add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=[0.1] * 3)
    with Simulation(floor(), robots={"r": RobotSpec(spec)}) as sim:
        sim.add_body("added", spec, (2, 0, 0))
        for prefix in ("r", "added"):
            masses = [sim.model.body(f"{prefix}/{name}").mass[0] for name in ("cover", "load")]
            assert masses == pytest.approx([0.5, 1000 * 0.2**3])


def test_visuals_have_their_colours_and_textures_and_do_not_collide(tmp_path):
    cv2.imwrite(str(tmp_path / "wood.jpg"), np.full((4, 4, 3), 200, np.uint8))
    text = robot(
        link("a", shape(BOX, tag="visual", more='<material name="orange"/>') + shape(BOX)),
        link("b", shape(BOX, tag="visual", more='<material name="wood"/>')),
        '<material name="orange"><color rgba="1 .5 0 1"/></material>',
        '<material name="wood"><texture filename="wood.jpg"/></material>',
        joint("j", "a", "b"),
    )
    model = load_model(write(tmp_path / "r.urdf", text)).compile()
    assert (model.geom_group.tolist(), model.geom_contype.tolist()) == ([3, 1, 1], [1, 0, 0])
    assert model.geom_rgba[1].tolist() == [1, 0.5, 0, 1]
    assert (model.geom_matid[2], set(model.tex_data.tolist())) == (0, {200})


def test_an_up_axis_is_ignored_only_if_the_links_show_it_to_be_wrong(tmp_path):
    write(tmp_path / "a.dae", files.collada(corners(*HALF), up="Y_UP"))
    visual = shape('<mesh filename="a.dae" scale="1 1 2"/>', tag="visual")
    for collision, half in (("", (0.02, 0.07, 0.06)), (".04 .06 .28", (0.02, 0.03, 0.14))):
        inside = visual + shape(f'<box size="{collision}"/>') * bool(collision)
        file = write(tmp_path / "r.urdf", robot(link("a", inside)))
        assert_allclose(bounds(load_model(file, fixed_base=True).compile())[1], half, atol=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "package://arm/meshes/a b.stl",
        "package://arm/meshes/a%20b.stl",
        "package://renamed/meshes/a b.stl",
        "package://arm/Meshes/A b.STL",
        "package://tools/b.stl",
        "package://listed/c.stl",
        "package://installed/d.stl",
        "file://{}/ws/src/arm-main/meshes/a b.stl",
        "file:///home/somebody/arm/meshes/a b.stl",
        "..\\meshes\\a b.stl",
        "meshes/a b.stl",
    ],
)
def test_meshes_are_found(tmp_path, monkeypatch, name):
    home = package(tmp_path / "ws/src/arm-main", "arm")
    write(home / "meshes/a b.stl", STL)
    write(package(tmp_path / "ws/src/others/kit", "tools") / "b.stl", STL)
    write(package(tmp_path / "ros1/deep/x", "listed") / "c.stl", STL)
    write(tmp_path / "ros2/share/installed/d.stl", STL)
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "ros1"))
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "ros2"))
    file = write(home / "urdf/r.urdf", with_mesh(name.format(tmp_path)))
    assert_allclose(bounds(load_model(file, fixed_base=True).compile())[1], HALF, atol=1e-6)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (with_mesh("gone.stl", "visual"), r"line 1: The mesh gone\.stl is missing.*urdf/gone\.stl"),
        (with_mesh("package://kit/a.stl"), r"package 'kit' was not found.*/opt/mine.*ROS_PACK"),
        (robot(), "no <link>"),
        (robot(link("a"), link("a")), "two links"),
        (robot(link("a"), joint("j", "a", "b")), "'b', is not a link"),
        (robot(*map(link, "ab"), joint("j", "a", "b"), joint("k", "b", "a")), "loop"),
        (robot(*map(link, "ab"), joint("j", "a", "b", xyz="0 1")), "xyz of <origin> must be 3"),
        (robot(*map(link, "ab"), joint("j", "a", "b", more='<mimic joint="j"/>')), "cycle"),
        (robot(link("a"), '<include filename="more.xacro"/>'), "old xacro"),
        (robot(*(link(n) + joint(n, n, n + 1) for n in range(402)), link(402)), "limited to 400"),
        (robot(link("a"), "<xacro:wheel/>"), "unknown macro name: xacro:wheel"),
        (robot('<xacro:include filename="$(find kit)/*.xacro"/>'), "package 'kit' was not found"),
        (robot('<xacro:macro name="m"><xacro:m/></xacro:macro><xacro:m/>'), "calls itself"),
    ],
    ids=lambda value: "" if "<robot" in value else value,
)
def test_a_file_that_cannot_be_loaded_whole_is_refused(tmp_path, monkeypatch, text, words):
    monkeypatch.setenv("ROS_PACKAGE_PATH", "/opt/mine")
    with pytest.raises(ModelError, match=words):
        Simulator(write(tmp_path / "urdf/r.urdf", text))


def test_numbers_may_have_commas(tmp_path):
    for xyz in ("0,5 0 1,25", "0.5, 0, 1.25", "0.5,0,1.25"):
        file = write(tmp_path / "r.urdf", robot(*map(link, "ab"), joint("j", "a", "b", xyz=xyz)))
        assert load_model(file).body("b").pos.tolist() == [0.5, 0, 1.25]


@pytest.mark.slow
def test_xacro_follows_its_arguments_files_and_variables(tmp_path, monkeypatch):
    home = package(tmp_path / "arm", "arm")
    write(home / "a.stl", STL)
    write(home / "sizes.yaml", "height: 0.25")
    macro = link("b", shape('<mesh filename="file://$(find arm)/a.stl"/>'))
    macro += joint("j", "a", "b", xyz="$(optenv REACH 0) ${y} ${sizes['height'] * 2}")
    write(
        home / "part.xacro",
        robot(f'<xacro:macro name="b" params="y">{macro}</xacro:macro>').encode("utf-16"),
    )
    text = robot(
        '<xacro:arg name="y" default="0"/><xacro:include filename="$(find arm)/part.xacro"/>',
        '<xacro:property name="sizes" value="${xacro.load_yaml(\'../sizes.yaml\')}"/>',
        "<gazebo><plugin><parameters>$(find absent)/a.yaml</parameters></plugin></gazebo>",
        link("a") + '<xacro:b y="$(arg y)"/>',
    )
    file = write(home / "urdf/arm.urdf.xacro", text)

    def place():
        return load_model(file, xacro_args={"y": 2}).body("b").pos.tolist()

    assert place() == [0, 2, 0.5]
    write(home / "sizes.yaml", "height: 0.75")
    assert place() == [0, 2, 1.5]
    monkeypatch.setenv("REACH", "1")
    assert place() == [1, 2, 1.5]
    config = SimulatorOptions(robots=[str(file)], args=["y:=2"], base=BaseChoice.fixed).config()
    assert (config.robots["arm"].xacro_args, config.robots["arm"].fixed_base) == ({"y": "2"}, True)
    with pytest.raises(ModelError, match=r"no argument 'z'\. Choose from: y"):
        load_model(file, xacro_args={"z": 1})


def test_without_servos_a_joint_swings(tmp_path):
    file = write(tmp_path / "r.urdf", TURRET)
    for spec in (load_model(file, actuated=False), read_spec(file)):
        data = mujoco.MjData(model := spec.compile())
        data.qfrc_applied = 0.01
        mujoco.mj_step(model, data, 500)
        assert data.qpos[0] == pytest.approx(0.5, abs=0.002)


def test_the_command_line_opens_the_urdf_and_starts_a_model_from_home(tmp_path):
    config = SimulatorOptions(scene=cart(tmp_path)).config(for_a_window=True)
    assert not config.robots
    with Simulation(config.scene) as sim:
        sim.step(0.3)
        assert sim.action_space.names == ("left", "right")
        assert sim.get_body_pose("body")[0][2] == pytest.approx(0.05, abs=0.002)
    text = """<mujoco><worldbody><body><joint/><geom size="1"/></body></worldbody>
        <keyframe><key name="other"/><key name="home" qpos="1"/></keyframe></mujoco>"""
    file = write(tmp_path / "a.xml", text)
    for given, used in ((None, "home"), ("other", "other")):
        assert (
            SimulatorOptions(scene=file, robots=["scene"], keyframe=given).config().keyframe == used
        )
    with pytest.raises(InvalidValueError, match="--base"):
        SimulatorOptions(scene=file, base=BaseChoice.free).config()


def test_an_export_moves_in_plain_mujoco_wherever_it_is_put(tmp_path):
    file = gripper(tmp_path)
    result = CliRunner().invoke(app, ["export", str(tmp_path / "out"), "--robot", str(file)])
    assert result.exit_code == 0, result.output
    text = ((tmp_path / "out").rename(tmp_path / "moved") / "gripper.xml").read_text()
    assert 'file="/' not in text
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "moved/gripper.xml"))
    data = mujoco.MjData(model)
    data.ctrl = 0.1, 0.03
    mujoco.mj_step(model, data, 500)
    assert_allclose(data.qpos, (0.1, 0.03, -0.03), atol=1e-3)


def test_teleop_shortens_names_but_keeps_their_sides_and_numbers():
    names = [
        f"{side}_{part}_joint"
        for side in ("left", "right")
        for part in ("shoulder_pitch", "shoulder_roll", "hand_index_0", "hand_index_1")
    ]
    short = [short_name(name, lambda text: len(text) <= 16) for name in names]
    assert len(set(short)) == len(names)
    assert [each.split()[0] for each in short] == ["left"] * 4 + ["right"] * 4
    assert max(map(len, short)) == 16
    assert short_name("ShoulderPitchLeft", lambda text: len(text) <= 12) == "Sho Pit Left"


def test_a_trajectory_beyond_a_joints_speed_limit_is_refused():
    with Simulation(Path(__file__).with_name("cart.urdf")) as sim:
        with pytest.raises(InvalidValueError, match="highest speed is 2"):
            sim.follow_trajectory([0.2], {"swing": [1.0]})
        sim.follow_trajectory([1.0], {"swing": [1.0]})
        sim.step(1.5)
        assert sim.pull_status()["swing"].pos == pytest.approx(1.0, abs=0.01)

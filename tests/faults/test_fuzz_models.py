"""Damaged URDFs, xacro files, meshes, archives and houses' assets."""

import io
import itertools
import json
import struct

import mujoco
import numpy as np
import pytest
from PIL import Image

from robot_sim import RobotSpec, Simulation, load_model
from robot_sim.core.archive import zip_bytes
from robot_sim.houses.assets import read_assets
from robot_sim.loading.places import Places
from robot_sim.loading.reader import compile_spec
from tests.faults import mutations
from tests.faults.fuzzing import file_outcomes, outcomes, survivors
from tests.loading import files
from tests.loading.files import joint, link, robot, shape, write

BOX = files.corners(0.02, 0.03, 0.07)
GLTF, BUFFER = files.gltf(BOX, "box.bin")
RED = '<material name="red"><color rgba="1 0 0 1"/></material>'
URDF = robot(
    RED,
    link("a", shape('<box size=".1 .1 .1"/>') + shape('<sphere radius=".1"/>', tag="visual")),
    link("b", shape('<mesh filename="package://arm/box.stl" scale="1 1 2"/>')),
    link("c", shape('<cylinder radius=".02" length=".1"/>', tag="visual", more=RED)),
    link("d", inertial=None),
    joint("turn", "a", "b", more='<dynamics damping="0.1" friction="0.1"/>'),
    joint("slide", "b", "c", "prismatic", more='<mimic joint="turn" multiplier=".1" offset="0"/>'),
    joint("tip", "c", "d", "fixed"),
    '<gazebo reference="a"><mu1>0.5</mu1></gazebo>',
)


def glb():
    header = json.loads(GLTF)
    del header["buffers"][0]["uri"]
    chunks = {b"JSON": json.dumps(header).encode().ljust(1000), b"BIN\0": BUFFER}
    body = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks.items())
    return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body


def picture():
    Image.new("RGB", (8, 8), "red").save(buffer := io.BytesIO(), "png")
    return buffer.getvalue()


MESHES = {
    "binary.stl": files.binary_stl(BOX),
    "text.stl": files.text_stl(BOX),
    "box.obj": files.obj(BOX),
    "box.ply": files.ply(BOX, np.full((12, 3), 200)),
    "box.dae": files.collada(BOX),
    "box.gltf": GLTF,
    "box.glb": glb(),
}


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)  # where MuJoCo logs its warnings
    write(tmp_path / "arm/package.xml", "<package><name>arm</name></package>")
    write(tmp_path / "arm/box.stl", files.binary_stl(BOX))
    write(tmp_path / "arm/box.bin", BUFFER)
    return tmp_path / "arm"


def finite_model(path):
    model = compile_spec(load_model(path), path)
    for name in ("body_pos", "body_quat", "body_mass", "geom_pos", "geom_size", "mesh_vert"):
        assert np.isfinite(getattr(model, name)).all(), name
    return model


@pytest.mark.slow
def test_urdf(package):
    path = package / "arm.urdf"
    contents = itertools.chain(mutations.of_xml(URDF, 60), mutations.of_bytes(URDF.encode(), 30))
    for model in survivors(lambda: finite_model(path), path, contents):
        assert model.nbody > 1


def test_urdf_as_a_robot(package):
    def drive():
        with Simulation(mujoco.MjSpec(), robots={"arm": RobotSpec(path, end_effector="d")}) as sim:
            sim.act(np.zeros(len(sim.action_space.names)))
            sim.step(0.01)
            return sim.get_ee_pose()

    poses, refusals = file_outcomes(drive, path := package / "arm.urdf", mutations.of_xml(URDF, 10))
    assert refusals
    assert np.isfinite(np.stack(poses)).all()


@pytest.mark.slow
def test_xacro(package):
    """There are few inputs, since each one starts a process."""
    macro = '<xacro:macro name="m" params="n k:=2"><link name="${n}"/></xacro:macro>'
    write(package / "parts.xacro", robot(macro))
    text = robot(
        '<xacro:arg name="y" default="1"/><xacro:include filename="$(find arm)/parts.xacro"/>',
        '<xacro:property name="h" value="${pi / 4}"/>',
        link("a") + '<xacro:if value="${h > 0}"><xacro:m n="b"/></xacro:if>',
        joint("j", "a", "b", "fixed", xyz="$(optenv UNSET 0) $(arg y) ${h * 2}"),
    )
    path = package / "arm.xacro"
    assert survivors(lambda: finite_model(path), path, [text, *mutations.of_words(text, 4)])


def test_package_paths(package):
    names = ["package://arm/box.stl", f"file://{package}/box.stl", "..\\ARM\\box%2Estl"]
    damaged = (each for name in names for each in mutations.of_text(name, 60))
    found, refusals = outcomes(lambda name: Places(package).file(name, "mesh"), damaged)
    assert {each.read_bytes() for each in found} == {files.binary_stl(BOX)}
    assert refusals


@pytest.mark.parametrize("name", MESHES)
def test_meshes(package, name):
    path, good = package / f"my {name}", MESHES[name]
    contents = [good, *mutations.of_bytes(good if isinstance(good, bytes) else good.encode(), 12)]
    if isinstance(good, str):
        contents += mutations.of_words(good, 12)
    if name.endswith((".gltf", ".dae")):
        contents += mutations.of_xml(good, 12) if "dae" in name else mutations.of_json(good, 12, 6)
    for model in survivors(lambda: finite_model(path), path, contents):
        assert model.nmeshface > 0


def test_archives(package):
    text = '<mujoco><asset><mesh file="a.stl"/></asset><worldbody><geom type="mesh" mesh="a"/>'
    members = {"scene.xml": f"{text}</worldbody></mujoco>".encode(), "a.stl": MESHES["binary.stl"]}
    path, good = package / "scene.mjz", zip_bytes(members)
    contents = [good, *mutations.of_bytes(good, 60)]
    for name in members:
        contents += mutations.of_member(good, name, lambda each: mutations.of_bytes(each, 20))
    assert survivors(lambda: finite_model(path), path, contents)


@pytest.mark.parametrize("name", ["thing.toml", "box.obj", "box.mtl", "red.png"])
def test_a_houses_assets(tmp_path, name):
    good = {
        "thing.toml": 'unit = "m"\nsize = 0.1\nup = "z"\nmass = 0.2\nrooms = ["hall", "kitchen"]',
        "box.obj": f"mtllib box.mtl\nusemtl red\n{files.obj(BOX)}",
        "box.mtl": "newmtl red\nKd 1 0 0\nd 1\nNs 10\n",
        "red.png": picture(),
    }
    folders = dict.fromkeys(good, "things/box") | {"red.png": "textures/wood"}
    paths = {key: write(tmp_path / "mine" / folders[key] / key, good[key]) for key in good}
    contents = [good[name], b"\xff\0", "size = " + "[" * 2000, "size = " + "9" * 5000]
    contents += mutations.of_bytes(paths[name].read_bytes(), 8)
    if isinstance(good[name], str):
        contents += mutations.of_words(good[name], 8)
    found, refusals = file_outcomes(lambda: read_assets(tmp_path / "mine"), paths[name], contents)
    assert found
    assert [each for each in refusals if str(tmp_path) not in each] == []
    for assets in found:
        assert 0.001 < min(assets.things["box"][0].size) < 1

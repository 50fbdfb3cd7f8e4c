"""Meshes of each format, in MJCF and as bodies."""

import os
import struct
import sys

import cv2
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

from robot_sim import RobotSpec, Simulation, load_model
from robot_sim.core.processes import run_python
from robot_sim.errors import ModelError, UnavailableError, UnknownNameError
from robot_sim.loading.meshes.records import MAX_BYTES
from tests.loading import files
from tests.loading.files import bounds, corners, write

HALF = np.array([0.02, 0.03, 0.07])
BOX = corners(*HALF)
FLOOR = '<mujoco><worldbody><geom type="plane" size="5 5 .1"/></worldbody></mujoco>'


def scene(mesh, asset="", geom="", compiler=""):
    """Return an MJCF file that has the mesh beside it, under a camera."""
    return write(
        mesh.with_suffix(".xml"),
        f"""<mujoco>{compiler}<visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/>
        </visual><asset><mesh file="{mesh.name}" {asset}/></asset><worldbody>
        <geom type="mesh" mesh="{mesh.stem}" {geom}/>
        <camera name="top" pos="0 0 2" resolution="64 64"/></worldbody></mujoco>""",
    )


def quarters(file):
    """Return the strongest channel in the top left, top right, bottom left and bottom right."""
    with Simulation(file, renderer="cpu") as sim:
        return "".join("rgb"[each] for each in sim.pull_image("top")[20::24, 20::24].argmax(2).flat)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("text.STL", files.text_stl(BOX)),
        ("windows.stl", files.text_stl(BOX).upper().replace("\n", "\r\n\t").encode("utf-16")),
        ("padded.stl", files.binary_stl(BOX) + b"\0\0"),
        ("plain.ply", files.ply(BOX)),
        ("marked.obj", "\ufeff" + files.obj(BOX).replace(" ", "\t").replace("\n", " # note\n")),
        ("metres.dae", files.collada(BOX)),
        ("inches.dae", files.collada(BOX / 0.0254, 0.0254)),
        ("y_up.dae", files.collada(BOX[:, [0, 2, 1]] * (100, 100, -100), 0.01, "Y_UP")),
        ("x_up.dae", files.collada(BOX[:, [2, 0, 1]] * (1, -1, -1), 1, "X_UP")),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_mesh_has_its_size_in_mjcf_and_its_mass_as_a_body(tmp_path, name, content):
    mesh = write(tmp_path / name, content)
    model = load_model(scene(mesh, 'scale="1 2 3"')).compile()
    assert_allclose(bounds(model), np.array([-HALF, HALF]) * (1, 2, 3), atol=1e-6)
    assert load_model(mesh).compile().body_mass.sum() == pytest.approx(8000 * HALF.prod(), 1e-4)


def test_gltf_is_turned_upright_with_its_nodes_and_colour(tmp_path):
    text, buffer = files.gltf(BOX, "the%20box.bin")
    mesh = write(tmp_path / "box.gltf", text)
    with pytest.raises(ModelError, match=r"box\.bin"):
        load_model(scene(mesh))
    write(tmp_path / "the box.bin", buffer)
    header = text.replace('"uri": "the%20box.bin", ', "").encode().ljust(1024)
    chunks = struct.pack("<I4s", 1024, b"JSON") + header + struct.pack("<I4s", 240, b"BIN") + buffer
    binary = write(
        tmp_path / "packed.glb", struct.pack("<4sII", b"glTF", 2, len(chunks) + 12) + chunks
    )
    for each in (mesh, binary):
        model = load_model(scene(each)).compile()
        assert_allclose(bounds(model), [(-0.02, -0.07, 0.97), (0.02, 0.07, 1.03)], atol=1e-6)
        assert model.mat_rgba[model.geom_matid[0]].tolist() == [1, 0, 0, 1]


def test_a_broken_material_does_not_take_its_shape_with_it(tmp_path):
    bound = """<instance_geometry url="#g"><bind_material><technique_common><instance_material
        symbol="s" target="#gone"/></technique_common></bind_material></instance_geometry>"""
    with pytest.warns(UserWarning, match=r"left out \(gone\)"):
        spec = load_model(write(tmp_path / "a.dae", files.collada(BOX, nodes=bound)))
    assert spec.compile().nmeshface == 12


def test_an_stl_may_have_more_faces_than_mujoco_reads(tmp_path):
    side = 320
    x, y = np.mgrid[:side, :side].reshape(2, -1) / (side - 1)
    cells = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1, 1)
    faces = (cells + np.array([(0, side, 1), (1, side, side + 1)])).reshape(-1, 3)
    mesh = write(tmp_path / "hill.stl", files.binary_stl(np.column_stack([x, y, x * y]), faces))
    model = load_model(scene(mesh, geom='contype="0" conaffinity="0"')).compile()
    assert (model.nmeshface, model.nmeshvert) == (len(faces), side * side)
    assert len(faces) > 200_000


@pytest.mark.parametrize("firsts", [(1, 9), (-8, -8)])
def test_the_objects_of_an_obj_keep_their_colours_and_collide_apart(tmp_path, firsts):
    write(tmp_path / "two.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\n\tKd 0 0 1\n")
    text = "mtllib two.mtl\n"
    for first, x, colour in zip(firsts, (-0.3, 0.3), ("red", "blue"), strict=True):
        text += f"g part\nusemtl {colour}\n" + files.obj(
            np.add(corners(0.1, 0.5, 0.1), (x, 0, 0)), first
        )
    mesh = write(tmp_path / "two.obj", text)
    assert quarters(scene(mesh)) == "rbrb"
    assert quarters(scene(mesh, geom='euler="0 0 90"')) == "bbrr"
    assert quarters(scene(mesh, geom='rgba="0 1 0 1"')) == "gggg"
    with Simulation(scene(mesh)) as sim:
        for name, x in (("between", 0), ("on", 0.3)):
            sim.add_body(name, '<body><freejoint/><geom size=".05"/></body>', (x, 0, 0.16))
        sim.step(0.4)
        assert sim.get_body_pose("between")[0][2] < -0.3
        assert sim.get_body_pose("on")[0][2] == pytest.approx(0.15, abs=0.002)


def test_a_texture_is_the_right_way_up_and_a_changed_one_is_read_again(tmp_path):
    square = "v -.5 -.5 0\nv .5 -.5 0\nv .5 .5 0\nv -.5 .5 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    mesh = write(tmp_path / "sign.obj", f"mtllib a.mtl\n{square}usemtl a\nf 1/1 2/2 3/3 4/4\n")
    write(tmp_path / "a.mtl", "newmtl a\nmap_Kd -s 1 1 1 C:\\art\\Sign.JPG\n")
    with pytest.warns(UserWarning, match=r"missing.*Sign\.JPG"):
        load_model(mesh)
    for layout in ("rgbb", "bgrr"):
        bgr = np.array([[255 * (each == c) for c in "bgr"] for each in layout], np.uint8)
        cv2.imwrite(str(tmp_path / "sign.jpg"), bgr.reshape(2, 2, 3).repeat(16, 0).repeat(16, 1))
        spec = load_model(mesh, fixed_base=True)
        spec.worldbody.add_camera(name="top", pos=(0, 0, 2), resolution=(64, 64))
        assert quarters(spec) == layout


def test_the_faces_of_a_ply_keep_their_colours(tmp_path):
    colours = np.tile((0, 255, 0), (12, 1))
    colours[10:] = (255, 0, 0), (0, 0, 255)  # the halves of the top
    seen = quarters(scene(write(tmp_path / "a.ply", files.ply(corners(0.5, 0.5, 0.1), colours))))
    assert (seen[0], seen[3]) == ("b", "r")


def test_meshes_are_converted_in_attached_models_and_whatever_the_compiler_strips(tmp_path):
    mesh = write(tmp_path / "parts" / "a.dae", files.collada(BOX))
    write(tmp_path / "parts" / "b.stl", files.binary_stl(BOX + 1))
    write(
        mesh.with_name("part.xml"),
        """<mujoco><compiler strippath="true"/><asset><mesh file="x/a.dae"/><mesh file="x/b.stl"/>
        </asset><worldbody><body name="b"><geom type="mesh" mesh="a"/><geom type="mesh" mesh="b"/>
        </body></worldbody></mujoco>""",
    )
    text = """<mujoco><asset><model name="m" file="parts/part.xml"/></asset>
        <worldbody><attach model="m" body="b" prefix="m/"/></worldbody></mujoco>"""
    model = load_model(write(tmp_path / "all.xml", text)).compile()
    assert_allclose(bounds(model), [-HALF, HALF + 1], atol=1e-6)


def instances(depth):
    inside = [
        '<instance_geometry url="#g"/>',
        *(f'<instance_node url="#{n}"/>' * 2 for n in range(depth)),
    ]
    nodes = "".join(f'<node id="{n}">{each}</node>' for n, each in enumerate(inside))
    library = f"<library_nodes>{nodes}</library_nodes>"
    return files.collada(BOX, nodes=f'<instance_node url="#{depth}"/>', library=library)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.stl", files.binary_stl(BOX)[:-30], "cut short"),
        ("a.stl", files.text_stl(BOX)[:-200], "cut short"),
        ("a.stl", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.stl", files.binary_stl(BOX * np.nan) + b" ", "finite"),
        ("a.dae", files.collada(BOX)[:-40], "a.dae"),
        ("a.dae", files.collada(BOX).replace('source="#v"', 'source="#gone"'), "0 of its 12"),
        ("a.dae", instances(40), "limited to 10,000,000 triangles"),
        ("a.ply", files.ply(BOX).replace("face 12", "face 99999999"), "limited to 10,000,000"),
        ("a.ply", files.ply(BOX)[:-16], "10 of its 12"),
        ("a.gltf", '{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "compression"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_mesh_that_cannot_be_read_whole_is_refused(tmp_path, name, content, words):
    with pytest.raises(ModelError, match=words):
        load_model(scene(write(tmp_path / name, content)))


def test_a_huge_file_is_refused_unread(tmp_path):
    os.truncate(mesh := write(tmp_path / "a.obj", ""), MAX_BYTES + 1)
    with pytest.raises(ModelError, match="limited to 1,024 MiB"):
        load_model(scene(mesh))


@pytest.mark.slow
def test_the_cache_goes_by_content_and_outlives_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    load_model(mesh := write(tmp_path / "a.ply", files.ply(BOX)))
    twin = scene(write(tmp_path / "elsewhere" / "b.ply", mesh.read_bytes()))
    check = (
        "import sys, robot_sim; robot_sim.load_model(sys.argv[1]).compile(); print(*sys.modules)"
    )
    modules = run_python("-c", check, twin).stdout.split()
    assert "mujoco" in modules
    assert not {"trimesh", "xacro", "PIL"} & set(modules)
    for ending in ("msh", "json"):
        for file in (tmp_path / "cache").rglob(f"*.{ending}"):
            os.truncate(file, 10)
        assert_allclose(bounds(load_model(twin).compile())[1], HALF, atol=1e-6)
    write(twin.with_suffix(".ply"), files.ply(BOX[:, ::-1]))
    assert_allclose(bounds(load_model(twin).compile())[1], HALF[::-1], atol=1e-6)


def trough(folder):
    """A V, 0.2 m wide and high, whose walls are 0.02 m thick. It is in millimetres."""
    outline = [(0, 0), (100, 200), (80, 200), (0, 40), (-80, 200), (-100, 200)]
    points = np.array([(x, y, z) for y in (-100, 100) for x, z in outline], float)
    caps = np.array([(0, 1, 2), (0, 2, 3), (0, 3, 4), (0, 4, 5)])
    ring = [(a, (a + 1) % 6) for a in range(6)]
    sides = [face for a, b in ring for face in ((a, a + 6, b + 6), (a, b + 6, b))]
    write(folder / "v.stl", files.binary_stl(points, np.vstack([caps, caps[:, ::-1] + 6, sides])))
    mesh = files.shape('<mesh filename="v.stl" scale=".001 .001 .001"/>', "1 0 0")
    return write(folder / "v.urdf", files.robot(files.link("v", mesh)))


def test_with_convex_parts_a_ball_falls_into_a_trough(tmp_path):
    pytest.importorskip("coacd")
    for wanted, height in ((False, 0.22), (["v"], 0.04 + 0.02 * 5**0.5)):
        robots = {"v": RobotSpec(trough(tmp_path), convex_parts=wanted)}
        with Simulation(mujoco.MjSpec.from_string(FLOOR), robots=robots) as sim:
            sim.add_body("ball", '<body><freejoint/><geom size=".02"/></body>', (1, 0, 0.23))
            sim.step(0.6)
            assert sim.get_body_pose("ball")[0][2] == pytest.approx(height, abs=0.01)
            assert sim.model.body("v/v").mass == 1


def test_convex_parts_name_what_they_lack(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setitem(sys.modules, "coacd", None)
    with pytest.raises(UnavailableError, match=r"robot_sim\[convex\]"):
        load_model(trough(tmp_path), convex_parts=True)
    with pytest.raises(UnknownNameError, match="mug"):
        load_model(trough(tmp_path), convex_parts=["mug"])

"""Whole models: read, stored, written and moved, against what MuJoCo makes of the original."""

import hashlib
import json
import shutil

import mujoco
import pytest
from PIL import Image

from robot_sim import mjcf
from robot_sim.core.paths import MODELS
from robot_sim.errors import ModelError
from tests.mjcf.comparing import TETRAHEDRON, WORKSHOP, differences


def compiled(path):
    return mujoco.MjModel.from_xml_path(str(path))


def test_the_comparison_sees_one_changed_number():
    model = mjcf.Mujoco.from_xml_path(WORKSHOP)
    model.find(mjcf.Geom, "ball").margin = 1e-300
    model.visuals[0].map.force = 0.2
    assert {"geom_margin", "force"} <= set(differences(model.to_mj_model(), compiled(WORKSHOP)))


@pytest.mark.parametrize("path", [WORKSHOP, *sorted(MODELS.rglob("*.xml"))], ids=lambda p: p.name)
def test_a_round_trip_compiles_to_the_same_model(path, tmp_path):
    model = mjcf.Mujoco.from_xml_path(path)
    stored = mjcf.Mujoco.model_validate_json(model.model_dump_json())
    assert stored == model
    stored.write_xml(tmp_path / "new folder" / "copy.xml")
    assert differences(compiled(tmp_path / "new folder" / "copy.xml"), compiled(path)) == []


def test_json_keeps_the_class_of_every_variant():
    shapes = [mjcf.GeomPlane(size=(0, 0, 1)), mjcf.GeomCapsule(size=(1, 2)), mjcf.Geom(type="box")]
    shapes[0].pose = mjcf.PoseZAxis(zaxis=(0, 1, 1))
    path = [mjcf.SpatialSite(site="a"), mjcf.SpatialPulley(divisor=2), mjcf.SpatialGeom(geom="b")]
    model = mjcf.Mujoco(
        worldbody=mjcf.WorldBody(geoms=shapes, sites=[mjcf.SiteBox()]),
        assets=[mjcf.Asset(textures=[mjcf.TextureBuiltIn(builtin="flat")])],
        tendons=[mjcf.Tendon(spatials=[mjcf.Spatial(path=path, range=(0, float("inf")))])],
    )
    text = model.model_dump_json()
    json.loads(text, parse_constant=pytest.fail)
    stored = mjcf.Mujoco.model_validate_json(text)
    assert list(map(type, stored.walk(mjcf.Element))) == list(map(type, model.walk(mjcf.Element)))
    assert stored.to_xml() == model.to_xml()


@pytest.mark.slow
def test_a_long_rope_survives_json():
    links = "".join(f'<body name="b{n}" pos="0 0 {n}"><site/>' for n in range(480))
    model = mjcf.Mujoco.from_xml_string(
        f"<mujoco><worldbody>{links}{'</body><body/>' * 480}</worldbody></mujoco>"
    )
    stored = mjcf.Mujoco.model_validate_json(model.model_dump_json())
    assert stored.to_xml() == model.to_xml()
    assert stored.to_mj_model().body("b479").pos[2] == 479
    with pytest.raises(ValueError, match="leads nowhere"):
        mjcf.Mujoco.model_validate({"deeper": [[["worldbody", "bodies", 3, "bodies"], []]]})


def test_a_loaded_model_can_be_edited():
    model = mjcf.Mujoco.from_xml_path(WORKSHOP)
    model.find(mjcf.Body, "hand").inertial.mass *= 2
    model.find(mjcf.Geom, "ball").size[0] = 0.25
    model.actuators[0].velocities.clear()
    model.actuators[0].motors.append(mjcf.ActuatorMotor(name="extra", joint="spin"))
    edited, _ = model.prep_for_sim()
    assert (edited.body("hand").mass[0], edited.geom("ball").size[0]) == (0.4, 0.25)
    names = [edited.actuator(index).name for index in range(edited.nu)]
    assert names == ["shoulder", "winch", "wrist", "lag", "", "extra"]


def test_names_with_slashes_are_read_as_they_are():
    xml = '<mujoco><worldbody><body name="robot0:arm/hand"/></worldbody></mujoco>'
    stored = mjcf.Mujoco.from_xml_string(xml).model_dump_json()
    assert mjcf.Mujoco.model_validate_json(stored).to_mj_model().body("robot0:arm/hand").id == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('<option timestpe="1"/>', "Did you mean 'timestep'"),
        ("<wordbody/>", "Did you mean 'worldbody'"),
        ('<option gravity="0 0"/>', "Option.gravity: must be 3 numbers"),
        ('<option timestep="0,001"/>', "must be a number, got '0,001'"),
        ("<option><flag/><flag/></option>", "only one <flag>"),
        ('<worldbody><body quat="1 0 0 0" euler="0 0 0"/></worldbody>', "both quat and euler"),
    ],
)
def test_a_mistake_in_a_file_is_given_with_its_place(line, cause, tmp_path):
    (tmp_path / "part.xml").write_text(f"<mujoco>\n\n{line}\n</mujoco>")
    (tmp_path / "scene.xml").write_text('<mujoco><include file="part.xml"/></mujoco>')
    with pytest.raises(ModelError, match=rf"part\.xml, line 3: .*{cause}"):
        mjcf.Mujoco.from_xml_path(tmp_path / "scene.xml")


def test_the_xml_is_there_to_read_when_compiling_fails(tmp_path):
    model = mjcf.Mujoco(model="bad", worldbody=mjcf.WorldBody(geoms=[mjcf.Geom(size=1, condim=2)]))
    with pytest.raises(ModelError, match=r"(?s)'bad'.*invalid condim.*line 3"):
        model.prep_for_sim(tmp_path / "bad.xml")
    assert "condim" in (tmp_path / "bad.xml").read_text().splitlines()[2]
    with pytest.raises(ModelError, match="Cannot write"):
        model.write_xml(tmp_path / "bad.xml" / "inside.xml")


@pytest.fixture
def scene(tmp_path):
    """A scene with two meshes of one file name, a texture, and an attached model with a third."""
    home = tmp_path / "modèle d'été"
    for folder, length in (("meshes/a", 1), ("meshes/b", 2), ("tool/shapes", 3)):
        (home / folder).mkdir(parents=True)
        (home / folder / "part.obj").write_text(TETRAHEDRON.format(length))
    Image.new("RGB", (2, 2), "red").save(home / "red.png")
    (home / "tool" / "tool.xml").write_text("""
        <mujoco><compiler meshdir="shapes"/><asset><mesh file="part.obj"/></asset>
        <worldbody><body name="tip"><geom type="mesh" mesh="part"/></body></worldbody></mujoco>""")
    (home / "scene.xml").write_text("""
        <mujoco><compiler meshdir="meshes"/>
          <asset>
            <mesh file="a/part.obj"/><mesh name="long" file="b/part.obj"/>
            <mesh name="again" file="a/part.obj"/><texture type="2d" file="red.png"/>
            <model name="tool" file="tool/tool.xml"/>
          </asset>
          <worldbody>
            <geom type="mesh" mesh="part"/><geom type="mesh" mesh="long"/>
            <attach model="tool" body="tip" prefix="tool_"/>
          </worldbody>
        </mujoco>""")
    return home / "scene.xml"


def test_a_written_model_moves_with_its_assets(scene, tmp_path):
    original = compiled(scene)
    mjcf.Mujoco.from_xml_path(scene).write_xml(scene.parent / "out" / "copy.xml")
    moved = scene.parent.rename(tmp_path / "elsewhere")
    assert differences(compiled(moved / "out" / "copy.xml"), original) == []


def test_relative_paths_start_at_the_working_folder(scene, monkeypatch):
    monkeypatch.chdir(scene.parent)
    mesh = mjcf.Mesh(file=mjcf.DepPath() / "b" / "part.obj")
    model = mjcf.Mujoco(
        compilers=[mjcf.Compiler(meshdir="meshes")], assets=[mjcf.Asset(meshes=[mesh])]
    )
    model.write_xml("out/copy.xml")
    assert differences(compiled("out/copy.xml"), model.to_mj_model()) == []
    assert model.to_mj_model().nmeshvert == 4


def test_relocated_files_are_all_that_a_model_needs(scene, tmp_path):
    original, model = compiled(scene), mjcf.Mujoco.from_xml_path(scene)
    job, asked = tmp_path / "job", []
    (job / "assets").mkdir(parents=True)

    def store(file):
        asked.append(file)
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        return shutil.copy(file, job / "assets" / f"{digest}{file.suffix}")

    model.relocate_files(store)
    assert len(asked) == len(set(asked)) == 5
    model.write_xml(job / "trial" / "model.xml")
    shutil.rmtree(scene.parent)
    moved = job.rename(tmp_path / "archive")
    assert differences(compiled(moved / "trial" / "model.xml"), original) == []


def test_a_missing_file_leaves_the_model_as_it_was(scene, tmp_path):
    model = mjcf.Mujoco.from_xml_path(scene)
    before = model.to_xml()
    (scene.parent / "red.png").unlink()
    with pytest.raises(ModelError, match=r"Texture needs .*red\.png"):
        model.relocate_files(lambda file: tmp_path / file.name)
    assert model.to_xml() == before

"""Users' model files as they really are, against what MuJoCo makes of a clean one."""

import os
import random
import re
import textwrap
import zipfile

import mujoco
import pytest

from robot_sim import mjcf
from robot_sim.errors import InvalidTypeError, ModelError
from robot_sim.loading import includes
from robot_sim.loading.reader import compile_spec, parse_tree, read_spec, read_tree, spec_from_tree
from robot_sim.loading.xml_text import MAX_DEPTH
from tests.mjcf.comparing import TETRAHEDRON, WORKSHOP, differences

FILES = {
    "scene.xml": """\
        <mujoco model="café">
          <!-- à la carte -->
          <compiler meshdir="formes 3D"/>
          <asset>
            <mesh name="coin" file="pièce.obj"/>
            <model name="tool" file="outils/tool.xml"/>
          </asset>
          <include file="parts/crème.xml"/>
          <worldbody>
            <geom name="pièce" type="mesh" mesh="coin" pos="1 2
              3"/>
            <attach model="tool" body="clé" prefix="my "/>
          </worldbody>
        </mujoco>""",
    "parts/crème.xml": """\
        <mujocoinclude>
          <asset><mesh name="near" file="near.obj"/></asset>
          <worldbody>
            <body name="brûlée"><include file="inner.xml"/></body>
          </worldbody>
        </mujocoinclude>""",
    "parts/inner.xml": '<mujoco><geom name="où" type="mesh" mesh="near"/></mujoco>',
    "outils/tool.xml": '<mujoco><worldbody><body name="clé"/></worldbody></mujoco>',
}


def write(folder, files, encode=str.encode):
    """Write the files, and return the path of the first."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encode(textwrap.dedent(text)))
    return folder / next(iter(files))


def write_scene(folder, encode=str.encode):
    meshes = {"formes 3D/pièce.obj": 1, "parts/near.obj": 2}
    write(folder, {name: TETRAHEDRON.format(length) for name, length in meshes.items()})
    return write(folder, FILES, encode)


def load(path):
    return compile_spec(read_spec(path), path)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return mujoco.MjModel.from_xml_path(str(write_scene(tmp_path_factory.mktemp("clean"))))


def declaring(name, encoding=None):
    return lambda text: f'<?xml version="1.0" encoding="{name}"?>\n{text}'.encode(encoding or name)


SAVED_AS = {
    "plain": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Notepad's Unicode": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": declaring("UTF-16", "utf-16-be"),
    "UTF-32": declaring("UTF-32"),
    "Latin-1": declaring("ISO-8859-1"),
    "Windows-1252": declaring("windows-1252"),
    "GB18030": declaring("GB18030"),
    "UTF-8 that claims to be UTF-16": declaring("utf-16", "utf-8"),
    "a mark that outranks the declaration": declaring("ISO-8859-1", "utf-8-sig"),
    "Latin-1 in a comment alone": lambda text: b"<!-- \xa9 1999 -->" + text.encode(),
    "character references": lambda text: text.encode("ascii", "xmlcharrefreplace"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_however_files_are_saved_they_load_as_clean_ones(way, clean, tmp_path):
    path = write_scene(tmp_path, SAVED_AS[way])
    assert differences(load(path), clean) == []
    assert differences(mjcf.Mujoco.from_xml_path(path).to_mj_model(), clean) == []


@pytest.mark.parametrize("name", ["Mes modèles (2)", "模型", "R&D's #1 <50%>", "a:b"])
def test_any_folder_will_do(name, clean, tmp_path, monkeypatch):
    path = write_scene(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for spelling in (path, f"{name}/parts/../scene.xml", f"~/{name}/scene.xml"):
        assert differences(load(spelling), clean) == []
    from_text = mjcf.Mujoco.from_xml_string(path.read_text(encoding="utf-8"), name)
    assert differences(from_text.to_mj_model(), clean) == []


@pytest.mark.parametrize("name", ["SCENE.XML", "scene.mjcf", "scene"])
def test_any_file_name_will_do(name, clean, tmp_path):
    path = write_scene(tmp_path, lambda text: text.replace("tool.xml", "TOOL.XML").encode())
    (tmp_path / "outils" / "tool.xml").rename(tmp_path / "outils" / "TOOL.XML")
    path = path.rename(tmp_path / name)
    assert differences(load(path), clean) == []
    assert differences(mjcf.Mujoco.from_xml_path(path).to_mj_model(), clean) == []


def test_windows_separators(clean, tmp_path):
    path = write_scene(tmp_path, lambda text: re.sub(r"(parts|outils)/", r"\1\\", text).encode())
    assert differences(load(path), clean) == []


@pytest.mark.parametrize(
    ("compiler", "file", "place"),
    [
        ('assetdir="a"', "m.obj", "a/m.obj"),
        ('assetdir="a" meshdir="b/"', "m.obj", "b/m.obj"),
        ('texturedir="a"', "m.obj", "m.obj"),
        ('meshdir="../a"', "b/m.obj", "../a/b/m.obj"),
        ('meshdir="a" strippath="true"', "c:/far/away/m.obj", "a/m.obj"),
    ],
)
def test_meshes_are_looked_for_where_mujoco_looks(compiler, file, place, tmp_path):
    xml = f'<mujoco><compiler {compiler}/><asset><mesh file="{file}"/></asset></mujoco>'
    path = write(tmp_path / "home", {"scene.xml": xml, place: TETRAHEDRON.format(1)})
    theirs = mujoco.MjModel.from_xml_path(str(path))
    assert differences(load(path), theirs) == []
    assert differences(mjcf.Mujoco.from_xml_path(path).to_mj_model(), theirs) == []


def test_attached_models_may_share_a_file_name(tmp_path):
    part = '<mujoco><worldbody><body name="b" pos="{} 0 0"/></worldbody></mujoco>'
    scene = """
        <mujoco>
          <asset><model name="a" file="a/part.xml"/><model name="b" file="b/part.xml"/></asset>
          <worldbody>
            <attach model="a" body="b" prefix="a"/><attach model="b" body="b" prefix="b"/>
          </worldbody>
        </mujoco>"""
    files = {"part.xml": scene, "a/part.xml": part.format(1), "b/part.xml": part.format(2)}
    assert load(write(tmp_path, files)).body_pos[:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "text",
    [
        '<mujoco model="a"><!-- ---- arm ---- --></mujoco>',
        '<mujoco model="R&D <1>"/>',
        "<mujoco model = 'say \"&#x41;&amp;lt;\"'/>",
        '<mujoco><option timestep="1"density="2"/></mujoco>',
        '<!DOCTYPE mujoco><mujoco model="a">stray words</mujoco>',
    ],
)
def test_loose_xml_is_read_as_mujoco_reads_it(text):
    ours = spec_from_tree(parse_tree(text)).compile()
    assert differences(ours, mujoco.MjModel.from_xml_string(text)) == []


def test_urdf(tmp_path):
    urdf = '<robot name="r"><link name="é"/></robot>'
    path = write(tmp_path, {"r.urdf": urdf}, lambda text: text.encode("utf-16"))
    assert read_spec(path).body("é") is not None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"version https://git-lfs", "it holds no XML"),
        (b"\x89PNG\r\n\x1a\n<\x00\xff", "it is not XML text"),
        (b"<mujoco>\n<worldbody>\n", "line 2: <worldbody> is never closed"),
        (b"<mujoco>\r\n<asset>\r\n</mujoco>", "line 3: found </mujoco> where <asset> of line 2"),
        (b'<mujoco>\n<option timestep="1/>\n</mujoco>', "line 2: malformed XML at '<option"),
        ("<mujoco model=“a”/>".encode(), "Check its quotes"),
        (b'<mujoco model="a" model="b"/>', "'model' is given twice"),
        (b'<mujoco model="caf\xe9"/>', "Save it as UTF-8, or name its encoding"),
        (b'<mujoco model="&#0;"/>', "&#0; is not a character"),
        (b'<?xml version="1.0" encoding="runes"?><mujoco/>', "unknown encoding 'runes'"),
        ("<mujoco/>".encode("utf-16")[:-1], "not valid utf-16"),
        (b"<html/>", "html"),
        (b'<mujoco>\n\n<option timestpe="1"/></mujoco>', "line 3: .*timestpe"),
        (b'<mujoco>\n<include file="gone.xml"/></mujoco>', r"line 2: .*gone\.xml does not exist"),
        (b"<mujoco><include/></mujoco>", "<include> names no file"),
        # Left to MuJoCo 4.2, this one makes a later call to its parser hang.
        (b"<mujoco><asset><model/></asset></mujoco>", "<model> names no file"),
        (b'<mujoco><asset><mesh file="gone.obj"/></asset></mujoco>', r"gone\.obj"),
    ],
)
def test_an_error_names_the_file_and_the_cause(content, cause, tmp_path):
    (path := tmp_path / "my scene.xml").write_bytes(content)
    with pytest.raises(ModelError, match=rf"(?s)my scene\.xml.*{cause}"):
        load(path)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('<worldbody><geom size="big"/></worldbody>', "bad format"),
        ('<worldbody><geom size="1" material="gold"/></worldbody>', "'gold' not found"),
        ('<actuator><motor joint="knee"/></actuator>', "knee"),
        ('<tendon><fixed><joint joint="knee" coef="1"/></fixed></tendon>', "knee"),
    ],
)
@pytest.mark.parametrize("culprit", ["scene.xml", "part.xml"])
def test_a_mistake_is_traced_to_its_own_file_and_line(culprit, line, cause, tmp_path):
    custom = '<custom><text name="t"><![CDATA[a\nb]]></text></custom>'
    tool = '<asset><model file="tool.xml"/></asset>'
    files = {
        "scene.xml": f'<mujoco>{custom}{tool}<include file="part.xml"/>\nHERE</mujoco>',
        "part.xml": "<mujoco>\n<option/>\nHERE</mujoco>",
        "tool.xml": "<mujoco>\n\n\n<option/></mujoco>",
    }
    files = {name: text.replace("HERE", line * (name == culprit)) for name, text in files.items()}
    with pytest.raises(ModelError, match=cause) as refusal:
        load(write(tmp_path, files))
    assert f"{tmp_path / culprit}, line 3" in str(refusal.value)
    assert str(refusal.value).count("line ") == 1


def test_a_mistake_in_an_attached_model_names_that_file(tmp_path):
    files = {"a.xml": attaching("b.xml"), "b.xml": '<mujoco>\n\n<option timestpe="1"/></mujoco>'}
    with pytest.raises(ModelError, match=r"(?s)a\.xml, line 1: in b\.xml: .*timestpe.*line 3"):
        load(write(tmp_path, files))


def test_an_archive_is_left_to_mujoco(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "scene.mjz", "w") as archive:
        archive.writestr("scene.xml", world("<body/>"))
    assert load(path).nbody == 2
    with pytest.raises(ModelError, match="Unpack it"):
        mjcf.Mujoco.from_xml_path(path)


def test_what_is_not_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe.xml")
    for name, cause in [
        ("gone.xml", "does not exist"),
        ("", "is a folder"),
        ("pipe.xml", "is not a regular file"),
        ("x" * 300, "too long"),
    ]:
        with pytest.raises(ModelError, match=cause):
            read_spec(tmp_path / name)
    with pytest.raises(ModelError, match=r"pipe\.xml is not a file"):
        parse_tree('<mujoco><include file="pipe.xml"/></mujoco>', tmp_path)
    with pytest.raises(InvalidTypeError):
        read_spec(None)


def including(*names):
    return "<mujoco>" + "".join(f'<include file="{name}"/>' for name in names) + "</mujoco>"


def attaching(*names):
    models = "".join(f'<model name="m{n}" file="{name}"/>' for n, name in enumerate(names))
    return f"<mujoco><asset>{models}</asset></mujoco>"


def nested(depth, inside=""):
    return "<body>" * depth + inside + "</body>" * depth


def world(content):
    return f"<mujoco><worldbody>{content}</worldbody></mujoco>"


def entities(levels):
    each = (f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
    return f'<!DOCTYPE mujoco [<!ENTITY e0 "ha">{"".join(each)}]><mujoco model="&e{levels};"/>'


PAST_A_LIMIT = {
    "includes itself, through a.xml > b.xml > a.xml": lambda: {
        "a.xml": including("b.xml"),
        "b.xml": including("./a.xml"),
    },
    "includes itself, through a.xml > a.xml": lambda: {"a.xml": attaching("a.xml")},
    "b.xml is already included": lambda: {
        "a.xml": including("b.xml", "b.xml"),
        "b.xml": "<mujoco><option/></mujoco>",
    },
    "files are nested past the limit of 50": lambda: {
        f"{n}.xml": including(f"{n + 1}.xml") for n in range(60)
    },
    "line 1: elements are nested past the limit of 490": lambda: {"a.xml": world(nested(100_000))},
    "b.xml, line 1: elements are nested past": lambda: {
        "a.xml": world(nested(300, '<include file="b.xml"/>')),
        "b.xml": f"<mujoco>{nested(300)}</mujoco>",
    },
    "limited to 1,000,000 elements": lambda: {"a.xml": world("<a/>" * 1_000_000)},
    "with its replicas the model passes the limit": lambda: {
        "a.xml": world('<replicate count="1000">' * 3 + "<site/>" + "</replicate>" * 3)
    },
    "limited to 200 attributes": lambda: {
        "a.xml": "<mujoco " + " ".join(f'a{n}="1"' for n in range(10_000)) + "/>"
    },
    "declares XML entities": lambda: {"a.xml": entities(12)},
}


@pytest.mark.parametrize("cause", PAST_A_LIMIT)
def test_limits(cause, tmp_path):
    with pytest.raises(ModelError, match=cause):
        read_spec(write(tmp_path, PAST_A_LIMIT[cause]()))


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.xml", "wb") as file:
        file.truncate(2**40)  # sparse, and more than any memory
    with pytest.raises(ModelError, match=r"huge\.xml: .*limited to 256 MiB"):
        read_tree(tmp_path / "huge.xml")


def test_models_that_each_name_the_next_twice_count_as_many_files(tmp_path, monkeypatch):
    monkeypatch.setattr(includes, "MAX_FILES", 100)
    files = {f"{n}.xml": attaching(f"{n + 1}.xml", f"{n + 1}.xml") for n in range(30)}
    with pytest.raises(ModelError, match="limited to 100 XML files"):
        read_spec(write(tmp_path, files | {"30.xml": "<mujoco/>"}))


def test_the_deepest_model_that_is_allowed_loads(tmp_path):
    assert load(write(tmp_path, {"a.xml": world(nested(MAX_DEPTH - 2))})).nbody == MAX_DEPTH - 1


def damaged(content, rng):
    pieces = [b"<", b">", b"/>", b'"', b"'", b"&", b"&#x0;", b"<!--", b"-->", b"<![CDATA[", b"]]>"]
    pieces += [b"\0", b"\xff", b"\r", b" ", b"=", b"-", b"nan", b"<include/>", b"<body>", b"<?"]
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(content) + 1)
        other = rng.randrange(len(content) + 1)
        attribute = rng.choice([*re.finditer(rb' \w+="[^"]*"', content), re.match(b"", content)])
        content = rng.choice(
            [
                content[:at] + rng.choice(pieces) + content[at:],
                content[:at] + content[at + rng.randint(1, 20) :],
                content[:at] + content[other : other + 40] + content[at:],
                content[: attribute.start()] + content[attribute.end() :],
                content[:at],
            ]
        )
    return content


@pytest.mark.slow
def test_a_damaged_file_is_refused_by_name_or_read_as_mujoco_reads_it(tmp_path):
    rng, path, original = random.Random(0), tmp_path / "damaged.xml", WORKSHOP.read_bytes()
    refusals, loaded = [], 0
    for _ in range(150):
        path.write_bytes(damaged(original, rng))
        for read in (load, lambda path: mjcf.Mujoco.from_xml_path(path).to_mj_model()):
            try:
                ours = read(path)
            except ModelError as error:
                refusals += [str(error)] * (read is load)
                continue
            try:
                theirs = mujoco.MjModel.from_xml_path(str(path))
            except ValueError:
                continue
            loaded += 1
            assert differences(ours, theirs) == [], path.read_bytes()
    assert loaded > 15
    assert len(refusals) > 100
    assert all("damaged.xml" in message for message in refusals)

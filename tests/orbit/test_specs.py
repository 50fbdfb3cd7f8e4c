import copy
import os
import random
import re

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim import RobotSimError
from robot_sim.orbit import (
    CentralBodySpec,
    MjoModel,
    MjoSpec,
    ThrusterSpec,
    mjo_control_size,
    mjo_forward,
    mjo_step,
)
from tests.orbit.scenes import ARM, BUS, DEVICES, LOW, document

ORBIT = '<orbit R_eci="7000 0 0" V_eci="0 7.5 0" t="60"/>'
FULL = document(ARM, f'{ORBIT}<central_body name="é" j2="0.002"/>{DEVICES}', 'orbit_dt="0.005"')
MESH = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
MESHED = """<mujoco><compiler meshdir="shapes"/><asset><mesh file="rock.obj"/></asset>
    <include file="parts/é b.xml"/></mujoco>"""
PART = """<mujoco><worldbody><body name="bus"><freejoint/><geom type="mesh" mesh="rock"/></body>
    </worldbody><mjorbit><magnetorquer body="bus" axis="1 0 0" dipole_limit="1"/></mjorbit>
    </mujoco>"""
KEYWORDS = {
    ("surface", "surfaces"): {
        "center_of_pressure_body": (0, 0, 0),
        "normal_body": (1, 0, 0),
        "area": 1,
    },
    ("magnetic_body", "magnetic_bodies"): {"dipole_body": (1, 0, 0)},
    ("reaction_wheel", "reaction_wheels"): {"axis_body": (1, 0, 0), "inertia": 1},
    ("magnetorquer", "magnetorquers"): {"axis_body": (1, 0, 0), "dipole_limit": 1},
    ("thruster", "thrusters"): {
        "position_body": (0, 0, 0),
        "direction_body": (1, 0, 0),
        "force_limit": 1,
    },
    ("cmg", "cmgs"): {
        "gimbal_axis_body": (0, 0, 1),
        "spin_axis_body_0": (1, 0, 0),
        "rotor_momentum": 1,
    },
}


@pytest.mark.parametrize(("tag", "plural"), KEYWORDS)
def test_add_update_and_remove(tag, plural):
    spec = MjoSpec.from_xml_string(document(ARM))
    add, update, remove = (getattr(spec.mjorbit, f"{v}_{tag}") for v in ("add", "update", "remove"))
    elements = getattr(spec.mjorbit, plural)
    assert add(body_name="bus", **KEYWORDS[tag, plural]) == f"{tag}_0"
    assert add(elements[0], name=None, body_name="link") == f"{tag}_1"
    remove(f"{tag}_0")
    assert add(elements[0], name=None) == f"{tag}_2"
    update(f"{tag}_1", body_name="target")
    update(f"{tag}_2", name="last")
    assert [(e.name, e.body_name) for e in elements] == [(f"{tag}_1", "target"), ("last", "link")]
    with pytest.raises(ValueError, match="Duplicate"):
        add(elements[1])
    with pytest.raises(ValueError, match="Duplicate"):
        update(f"{tag}_1", name="last")
    with pytest.raises(ValueError, match="Did you mean 'last'"):
        remove("lost")
    with pytest.raises(TypeError, match="Did you mean 'body_name'"):
        update("last", bodyname="bus")
    with pytest.raises(TypeError, match="needs"):
        add(body_name="bus")
    assert MjoSpec.from_xml_string(spec.to_xml()).mjorbit == spec.mjorbit


def test_xml_round_trips_to_the_last_digit_and_keeps_text_as_text():
    spec = MjoSpec.from_xml_string(FULL)
    spec.mjorbit.use_srp, spec.mjorbit.plugin_body = False, "link"
    spec.mjorbit.add_thruster(ThrusterSpec("bus", np.ones(3) / 3, [0, 0, 2], np.pi, '"/><a>&'))
    again = MjoSpec.from_xml_string(spec.to_xml())
    assert again.mjorbit == spec.mjorbit != MjoSpec.from_xml_string(FULL).mjorbit
    assert again.to_xml() == spec.to_xml()


def test_compiling_sets_the_options_and_is_not_touched_by_later_edits():
    spec = MjoSpec.from_xml_string(FULL)
    model, twin = spec.compile(mj_timestep=0.2), spec.copy()
    spec.mjorbit.remove_thruster("jet")
    spec.mjorbit.central_body = {"gm": 1.0}
    model.central_body.gm = 2.0
    assert [mjo_control_size(m) for m in (model, twin.compile(), spec.compile())] == [4, 4, 3]
    assert model.central_body == CentralBodySpec(name="é", j2=0.002)
    assert (model.opt.timestep, twin.compile().opt.timestep) == (0.2, 0.01)
    assert model.opt.integrator == mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    assert not model.opt.gravity.any()
    assert (model.backend, model.nq, model.nv, model.nu, model.body_id("link")) == (
        "cpu",
        15,
        13,
        0,
        2,
    )
    assert model.make_data().orbit.t == 60
    assert model.make_data(orbit=LOW).orbit.t == LOW.t


def test_a_file_with_includes_and_assets_leaves_no_trace(tmp_path):
    for name, content in {"shapes/rock.obj": MESH, "parts/é b.xml": PART.encode("utf-16")}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    (file := tmp_path / "my scene.xml").write_text(MESHED, "utf-8-sig", newline="\r\n")
    before = os.getcwd(), sorted(tmp_path.rglob("*"))
    written = MjoSpec.from_xml_path(file).to_xml()
    for model in (MjoModel.from_xml_path(str(file)), MjoSpec.from_xml_string(written).compile()):
        assert model.body_mass[1] == pytest.approx(1000 / 6)
        assert mjo_control_size(model) == 1
    assert (os.getcwd(), sorted(tmp_path.rglob("*"))) == before


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview, list])
def test_assets_in_memory(kind):
    assets = {"shapes/rock.obj": kind(MESH), "parts/é b.xml": kind(PART.encode("utf-8-sig"))}
    model = MjoSpec.from_xml_string(MESHED, assets).copy().compile()
    assert model.body_mass[1] == pytest.approx(1000 / 6)
    assert mjo_control_size(model) == 1


def test_a_sub_model_in_memory_whose_fixed_body_carries_a_device():
    part = '<mujoco><worldbody><body name="panel"><geom size=".1"/></body></worldbody></mujoco>'
    bus = BUS.replace("</body>", '<attach model="part" body="panel" prefix="a_"/></body>')
    more = '<include file="./parts/head.xml"/>'
    head = '<a><compiler fusestatic="true"/><asset><model name="part" file="p.xml"/></asset></a>'
    xml = document(bus, '<magnetic_body body="a_panel" dipole="1 0 0"/>', more=more)
    spec = MjoSpec.from_xml_string(xml, {"head.xml": head.encode(), "p.xml": part.encode("utf-16")})
    assert copy.deepcopy(spec).compile().make_data(orbit=LOW).wrench_buffer[2, 3:].any()


def test_an_asset_that_includes_itself_is_refused():
    loop = '<mujoco><include file="a.xml"/></mujoco>'
    with pytest.raises(ValueError, match="already included"):
        MjoSpec.from_xml_string(loop, {"a.xml": loop.encode()})


def test_from_mujocos_own_spec_and_model():
    native = mujoco.MjSpec()
    native.add_mesh(name="rock", file="rock.obj")
    body = native.worldbody.add_body(name="bus", pos=(np.pi, 0, 0))
    body.add_freejoint()
    body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="rock")
    spec = MjoSpec.from_mj_spec(native, {"rock.obj": MESH})
    body.pos = 0, 0, 0
    assert spec.compile().qpos0[0] == np.pi
    again = MjoSpec.from_xml_string(spec.to_xml(), {"rock.obj": MESH}).compile()
    assert again.body_mass[1] == pytest.approx(1000 / 6)
    assert not native.assets

    plain = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{ARM}</worldbody></mujoco>")
    assert mjo_control_size(MjoModel(plain, raw_xml=FULL)) == 4
    assert plain.opt.gravity.any()


def test_mjorbits_plugin_tags_are_dropped():
    plugin = '<extension><plugin plugin="mjorbit.orbit"><instance name="o"/></plugin></extension>'
    bodies = BUS.replace("<freejoint/>", '<freejoint/><plugin instance="o"/>')
    assert MjoSpec.from_xml_string(document(bodies, more=plugin)).compile().nplugin == 0


def test_another_planet():
    moon = '<central_body gm="4902.8" radius="1737.4" atmosphere_rho0="0" omega="0 0 0" '
    moon += 'atmosphere_scale_height="0"/><orbit R_eci="2000 0 0" V_eci="0 1.5 0"/>'
    model = MjoSpec.from_xml_string(document(BUS, moon, 'use_j2="False"')).compile()
    data = model.make_data()
    data.qpos[0] = 10
    mjo_forward(model, data)
    assert data.wrench_buffer[1, 0] == pytest.approx(100 * 2 * 4902.8 / 2000**3 * 10, rel=1e-4)
    assert data.env.atm_density == 0
    assert_allclose(data.env.mag_field_eci, [0, 0, 3.12e-5 * (1737.4 / 2000) ** 3])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mjorbit", "mjorbt", "Did you mean <mjorbit>"),
        ("<reaction_wheel", "<reactionwheel", r"line \d+: .*Did you mean 'reaction_wheel'"),
        ("speed_limit", "speedlimit", "Did you mean 'speed_limit'"),
        ("orbit_dt", "use_j3", "Did you mean 'use_j2'"),
        ('orbit_dt="0.005"', 'use_drag="flase"', "true or false"),
        ('<thruster name="jet" body="bus"', "<thruster", "missing the attribute body"),
        (' dir="1 0 0"', "", "missing the attribute dir"),
        ('dir="1 0 0"', 'dir="1 0"', "dir must be 3 numbers"),
        ('area="2"', 'area="2,5"', "area must be a number"),
        ("</mjorbit>", "</mjorbit><mjorbit/>", "already a block"),
        (ORBIT, ORBIT * 2, "given twice"),
        ("<surface", '<surface name="a"', "Duplicate surface name 'a'"),
        ("</mujoco>", "", "never closed"),
    ],
)
def test_refused_when_read(old, new, message):
    with pytest.raises(ValueError, match=message):
        MjoSpec.from_xml_string(FULL.replace(old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"jet" body="bus"', '"jet" body="buss"', "thruster 'jet'.*Did you mean 'bus'"),
        ('"jet" body="bus"', '"jet" body="world"', "cannot move"),
        ('orbit_dt="0.005"', 'plugin_body="lnk"', "plugin_body.*Did you mean 'link'"),
        ('orbit_dt="0.005"', 'orbit_dt="0"', "orbit_dt must be above zero"),
        ('orbit_dt="0.005"', 'orbit_dt="1e-30"', "times orbit_dt"),
        ('area="2"', 'area="0"', "surface_0.*area must be above zero"),
        ('area="2"', 'area="2" srp_coeff="-1"', "srp_coeff must not be negative"),
        ('inertia=".02"', 'inertia="-1"', "inertia must be above zero"),
        ('speed_limit="100"', 'speed_limit="0"', "speed_limit must be above zero"),
        ('rotor_momentum="2"', 'rotor_momentum="0"', "rotor_momentum"),
        ('dir="1 0 0"', 'dir="0 0 1e-13"', "non-zero direction"),
        ('spin_axis0="1 0 0"', 'spin_axis0="1 0 1e-6"', "orthogonal"),
        ('j2="0.002"', 'j2="nan"', "j2 must be finite"),
        ('j2="0.002"', 'gm="0"', "gm must be above zero"),
        ('j2="0.002"', 'atmosphere_scale_height="0"', "scale_height must be above zero"),
        ('R_eci="7000', 'R_eci="700', "inside the planet"),
        (ARM, "", "at least one body"),
    ],
)
def test_refused_when_compiled(old, new, message):
    spec = MjoSpec.from_xml_string(FULL.replace(old, new))
    with pytest.raises(ValueError, match=message):
        spec.compile()


def test_wrong_types(tmp_path):
    with pytest.raises(TypeError, match="takes no use_j2"):
        MjoModel.from_xml_path("scene.xml", use_j2=False)
    with pytest.raises(ValueError, match="does not exist"):
        MjoModel.from_xml_path(tmp_path / "scene.xml")
    with pytest.raises(TypeError, match="to_xml"):
        MjoSpec.from_mj_spec("<mujoco/>")
    with pytest.raises(TypeError, match="assets must map"):
        MjoSpec.from_xml_string(FULL, {"a.obj": 5})
    settings = MjoSpec.from_xml_string(FULL).mjorbit
    with pytest.raises(TypeError, match="CentralBodySpec"):
        settings.central_body = "mars"
    with pytest.raises(AttributeError, match="Did you mean 'use_j2'"):
        settings.use_J2 = False
    assert_array_equal(settings.central_body.magnetic_axis, [0, 0, -1])


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_a_mangled_block_runs_or_is_refused_in_our_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log
    rng, outcomes = random.Random(0), set()
    head, block = MjoSpec.from_xml_string(FULL).to_xml().split("<mjorbit")
    words = re.split(r'([\s"<>/=])', f"<mjorbit{block}")
    numbers = ["nan", "-inf", "1e308", "-1e308", "1e-320", "0", "-1", "9" * 400, ""]
    junk = ["\0", "&#0;", "é", "<", '"', "<a/>", "mjorbit", "orbit", "epoch", "frame", *words]
    numeric = [index for index, word in enumerate(words) if re.fullmatch(r"-?\d[\d.e-]*", word)]
    for trial in range(500):
        mangled = list(words)
        for _ in range(rng.randint(1, 3)):
            if trial % 2:
                mangled[rng.choice(numeric)] = rng.choice(numbers)
            else:
                mangled[rng.randrange(len(words))] = rng.choice(junk)
        try:
            spec = MjoSpec.from_xml_string(head + "".join(mangled))
            model = spec.compile()
            assert MjoSpec.from_xml_string(spec.to_xml()).mjorbit == spec.mjorbit
            mjo_step(model, model.make_data())
            outcomes.add("ran")
        except RobotSimError:
            outcomes.add("refused")
    assert outcomes == {"ran", "refused"}

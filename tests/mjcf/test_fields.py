"""What a field takes, what it refuses, and what it then writes."""

import copy
import math
import pickle
from xml.etree import ElementTree

import numpy as np
import pydantic
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from robot_sim import RobotSimError, mjcf
from robot_sim.errors import ModelError, UnknownNameError

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def holding(*geoms, **sections):
    return mjcf.Mujoco(worldbody=mjcf.WorldBody(geoms=list(geoms)), **sections)


class Draw:
    """Stands for any random draw: it is an array and a number, yet neither by class."""

    def __init__(self, value):
        self.value = np.array(value)

    def __array__(self, dtype=None, copy=None):
        return self.value

    def __float__(self):
        return float(self.value.item())


class OnlyFloat:
    def __float__(self):
        return 0.25


def test_a_misspelt_field_is_refused_with_the_right_spelling():
    with pytest.raises(ValueError, match=r"Option.timestpe.*Did you mean 'timestep'") as refusal:
        mjcf.Option(timestpe=0.001)
    assert isinstance(refusal.value, RobotSimError)
    assert isinstance(refusal.value, pydantic.ValidationError)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    with pytest.raises(ValueError, match="Did you mean 'timestep'"):
        mjcf.Option().timestpe = 0.001
    with pytest.raises(ValueError, match="Did you mean 'timestep'"):
        mjcf.Option().model_copy(update={"timestpe": 0.001})
    with pytest.raises(ValueError, match=r"pose=PoseEuler\(euler="):
        mjcf.Body(euler=(0, 0, 90))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("size", (1, 2), "must be 3 numbers, got 2"),
        ("size", "large", "must be numbers"),
        ("size", (1, 2, math.nan), "NaN"),
        ("size", (1j, 1, 1), "must be a? ?number"),
        ("density", None, "must be a number"),
        ("density", True, "must be a number"),
        ("density", [1, 2], "must be a number"),
        ("density", math.nan, "NaN"),
        ("contype", 1.5, "whole number"),
        ("contype", 2**31, "32 bits"),
        ("shellinertia", "yes", "True or False"),
        ("fluidshape", "elipsoid", "Did you mean 'ellipsoid'"),
        ("type", "sphere", "is always 'box'"),
        ("material", 3, "must be text"),
        ("name", "left/right", "'/' or ':'"),
        ("name", "nul\0", "XML does not allow"),
        ("pose", (0, 0, 1), "takes Pose"),
        ("plugins", mjcf.Plugin(), "must be a list"),
        ("plugins", [mjcf.Site()], "takes Plugin, got Site"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(field, value, cause):
    with pytest.raises(RobotSimError, match=f"GeomBox.{field}: .*{cause}"):
        mjcf.GeomBox(**{"size": (1, 1, 1), field: value})
    box = mjcf.GeomBox(size=(1, 1, 1))
    with pytest.raises(RobotSimError, match=f"GeomBox.{field}: .*{cause}"):
        setattr(box, field, value)
    assert box == mjcf.GeomBox(size=(1, 1, 1))


def test_required_fields_cannot_be_left_out_or_deleted():
    with pytest.raises(ValueError, match=r"GeomBox\.size"):
        mjcf.GeomBox()
    with pytest.raises(ValueError, match="is required"):
        del mjcf.Material(name="steel").name


def test_bad_edits_in_place_are_refused_when_the_model_is_written():
    model = holding(box := mjcf.GeomBox(name="box", size=(1, 1, 1)))
    box.size[0] = math.nan
    with pytest.raises(ModelError, match="GeomBox 'box': size must not hold NaN"):
        model.to_xml()
    box.size[0] = 1
    model.worldbody.geoms.append(mjcf.Site())
    for write in (model.to_xml, model.model_dump_json):
        with pytest.raises(ValueError, match="takes Geom, got Site"):
            write()


def test_a_body_inside_itself_is_refused():
    body = mjcf.Body(name="snake")
    body.bodies.append(body)
    model = mjcf.Mujoco(worldbody=mjcf.WorldBody(bodies=[body]))
    for use in (model.to_xml, model.model_dump_json, body.walk_bodies):
        with pytest.raises(ValueError, match="Body 'snake' contains itself"):
            use()


def test_numbers_may_be_draws():
    geom = mjcf.GeomBox(size=Draw([1, 2, 3]), mass=Draw([4.0]), condim=Draw(4), gap=OnlyFloat())
    geom.pose.pos = [Draw([0.5]), OnlyFloat(), np.float32(2)]
    model = holding(geom).to_mj_model()
    assert_array_equal(model.geom_size, [[1, 2, 3]])
    assert_array_equal(model.geom_pos, [[0.5, 0.25, 2]])
    assert (geom.mass, model.geom_condim[0], model.geom_gap[0]) == (4, 4, 0.25)


def test_integer_arrays_become_floats_of_our_own():
    size = np.array([1, 1, 1])
    box = mjcf.GeomBox(size=size)
    box.size[0] = 0.5
    assert (box.size[0], size[0]) == (0.5, 1)


def test_edits_in_place_reach_the_compiled_model():
    bodies = []
    model = mjcf.Mujoco(worldbody=mjcf.WorldBody(bodies=bodies))
    bodies.append(body := mjcf.Body())
    body.geoms.extend([box := mjcf.GeomBox(size=(1, 1, 1))])
    model.options.append(option := mjcf.Option())
    body.pose.pos[2] = 3
    body.pose.quat[:] = (0, 1, 0, 0)
    box.size *= 2
    box.friction[0] = 0.3
    option.gravity[2] = -1.62
    for each in (model, mjcf.Mujoco.model_validate_json(model.model_dump_json())):
        compiled = each.to_mj_model()
        assert_array_equal(compiled.body_pos[1], (0, 0, 3))
        assert_array_equal(compiled.body_quat[1], (0, 1, 0, 0))
        assert_array_equal(compiled.geom_size[0], (2, 2, 2))
        assert_array_equal(compiled.geom_friction[0], (0.3, 0.005, 0.0001))
        assert compiled.opt.gravity[2] == -1.62
    assert mjcf.Body().pose.pos[2] == 0
    assert mjcf.Geom().friction[0] == 1


def test_a_default_value_that_is_given_overrides_the_defaults_class():
    style = mjcf.DefaultGeom(type="box", size=(1, 1, 1), contype=0, rgba=(1, 0, 0, 1))
    style.pose.pos[0] = 5
    follows = mjcf.Geom()
    insists = mjcf.GeomSphere(size=1, contype=1, pose=mjcf.PoseQuat(pos=(0, 0, 0)))
    insists.rgba = (0.5, 0.5, 0.5, 1)
    model = holding(follows, insists, defaults=[mjcf.Default(geom=style)])
    for each in (model, mjcf.Mujoco.model_validate_json(model.model_dump_json())):
        compiled = each.to_mj_model()
        assert compiled.geom_type.tolist() == [6, 2]
        assert compiled.geom_contype.tolist() == [0, 1]
        assert compiled.geom_rgba[:, 0].tolist() == [1, 0.5]
        assert compiled.geom_pos[:, 0].tolist() == [5, 0]
    del insists.contype
    assert model.to_mj_model().geom_contype.tolist() == [0, 0]


@quick
@given(st.lists(st.floats(allow_nan=False, allow_subnormal=False), min_size=1, max_size=5))
@example([0.1 + 0.2, 1 / 3, -0.0, 1e22, 1.7976931348623157e308, math.inf])
def test_every_bit_of_a_number_reaches_mujoco(numbers):
    numeric = mjcf.Numeric(name="n", data=numbers)
    model = mjcf.Mujoco(customs=[mjcf.Custom(numerics=[numeric])])
    model.options = [mjcf.Option(o_margin=numbers[-1])]
    spec = mjcf.Mujoco.model_validate_json(model.model_dump_json()).to_mj_spec()
    assert np.array(list(spec.numerics[0].data)).tobytes() == np.array(numbers).tobytes()
    assert spec.option.o_margin == numbers[-1]


@quick
@given(st.text(st.characters(min_codepoint=32, exclude_categories=["Cs", "Cn"]), min_size=1))
@example('"/><geom size="9"/><!-- & &amp; ]]> \'')
@example(" tab\tand\r\nlines ")
def test_text_stays_text(text):
    model = mjcf.Mujoco(model=text, customs=[mjcf.Custom(texts=[mjcf.Text(name="t", data=text)])])
    spec = model.to_mj_spec()
    assert (spec.modelname, spec.texts[0].data, len(spec.geoms)) == (text, text, 0)
    assert ElementTree.fromstring(model.to_xml()).get("model") == text
    assert mjcf.Mujoco.from_xml_string(model.to_xml()) == model


class Handoff(pydantic.BaseModel):
    sites: dict[str, tuple[mjcf.AnySite, mjcf.VecN]]
    inertia: mjcf.Mat3
    folder: mjcf.DepPath


def test_parts_keep_their_identity_and_their_class_in_a_users_own_model():
    site = mjcf.SiteSphere(name="tip", size=0.1, pose=mjcf.PoseEuler(euler=(0, 0, 45)))
    handoff = Handoff(sites={"a": (site, np.arange(2))}, inertia=np.eye(3), folder="textures")
    assert handoff.sites["a"][0] is site
    loaded = Handoff.model_validate_json(handoff.model_dump_json())
    again, numbers = loaded.sites["a"]
    assert (type(again), type(again.pose), again) == (mjcf.SiteSphere, mjcf.PoseEuler, site)
    assert_array_equal(numbers, (0, 1))
    assert_array_equal(loaded.inertia, np.eye(3))
    assert type((loaded.folder / "stars").resolve()) is mjcf.DepPath


def test_copies_are_equal_and_apart():
    model = holding(mjcf.GeomBox(size=(1, 1, 1)))
    for twin in (copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert twin == model
        twin.worldbody.geoms[0].rgba[3] = 0
        assert twin != model


def test_walk_and_find():
    hand, framed = mjcf.Body(name="hand"), mjcf.Body(name="framed")
    arm = mjcf.Body(name="arm", bodies=[hand], frames=[mjcf.Frame(bodies=[framed])])
    world = mjcf.WorldBody(bodies=[arm, mjcf.Body(name="leg")])
    assert [each.name for each in world.walk_bodies()] == ["arm", "hand", "framed", "leg"]
    assert arm.walk_bodies(include_self=True) == [arm, hand, framed]
    assert world.find(mjcf.Body, "framed") is framed
    with pytest.raises(UnknownNameError, match="Did you mean 'hand'"):
        world.find(mjcf.Body, "hnad")


def test_request_passes_on_the_category_and_the_name():
    class Requests(list):
        def request(self, category, name, attrs):
            self.append((category, name, attrs))

    asked = Requests()
    mjcf.Body(name="a").request(asked, attrs=["xpos"])
    mjcf.SiteSphere(name="b").request(asked)
    mjcf.GeomSphere(name="c", size=1).request(asked)
    mjcf.FreeJoint(name="d").request(asked)
    mjcf.Joint(name="e").request(asked)
    mjcf.SensorClock(name="f").request(asked)
    assert asked == [
        ("Bodies", "a", ["xpos"]),
        ("Sites", "b", None),
        ("Geoms", "c", None),
        ("Joints", "d", None),
        ("Joints", "e", None),
        ("Sensors", "f", None),
    ]
    with pytest.raises(ModelError, match="Give it a name"):
        mjcf.Body().request(asked)


def test_colours():
    assert len(mjcf.Color.__members__) == 22 * 11 + 2
    assert_allclose(mjcf.Color.ROSE_500.with_alpha(0.5), (0xF4 / 255, 0x3F / 255, 0x5E / 255, 0.5))
    assert_allclose(mjcf.Color.SLATE_800.rgb * 255, (0x1E, 0x29, 0x3B))
    for hue in {name.partition("_")[0] for name in mjcf.Color.__members__} - {"BLACK", "WHITE"}:
        shades = [mjcf.Color[f"{hue}_{n}"].rgb.sum() for n in (50, *range(100, 1000, 100), 950)]
        assert shades == sorted(shades, reverse=True), hue
    with pytest.raises(ValueError, match="from 0 to 1"):
        mjcf.Color.WHITE.with_alpha(50)

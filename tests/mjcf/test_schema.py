"""The generated classes against MuJoCo's own parser, which the generator never consults."""

import itertools
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import pytest

from robot_sim import mjcf
from robot_sim.mjcf.element import Nested
from robot_sim.mjcf.record import slots_of
from robot_sim.mjcf.values import Numbers
from tests.mjcf.comparing import WORKSHOP, differences

ROOT = Path(__file__).parents[2]
POSE = {"pos", "quat", "axisangle", "xyaxes", "zaxis", "euler"}


def attributes(cls):
    slots = slots_of(cls).values()
    return [s for s in slots if not isinstance(s.codec, Nested) and s.name != "child_order"]


def children(cls):
    slots = [s for s in slots_of(cls).values() if isinstance(s.codec, Nested) and s.name != "pose"]
    return {kind.tag: (kind, slot.codec.many) for slot in slots for kind in slot.codec.classes}


def every_path(path=(mjcf.Mujoco,), seen=None):
    seen = set() if seen is None else seen
    if path[-1] not in seen:
        seen.add(path[-1])
        yield path
        for kind, _ in children(path[-1]).values():
            yield from every_path((*path, kind), seen)


def parser_schema():
    """Return {path of tags: (may repeat, attributes)} as the library itself prints it."""
    schema, path = {}, []
    for line in mujoco.mj_printSchema(False, False).splitlines():
        if match := re.match(r"( *)(\S+) \((.)\)(.*)", line):
            path[len(match[1]) // 3 :] = [match[2].removeprefix("(world)")]
            schema[tuple(path)] = (match[3] in "*R", set(match[4].split()))
        else:
            schema[tuple(path)][1].update(line.split())
    return schema


def test_we_have_every_element_and_attribute_of_the_parser():
    schema = parser_schema()
    assert len(schema) > 150
    for path, (repeats, names) in schema.items():
        cls, many = mjcf.Mujoco, False
        for tag in path[1:]:
            holder = mjcf.Body if tag == "body" else cls
            assert tag in children(holder), f"{path} is missing. Run scripts/generate_mjcf.py."
            cls, many = children(holder)[tag]
        ours = {slot.xml_name for slot in attributes(cls)}
        assert ours | (POSE if "pose" in cls.model_fields else set()) == names, path
        assert many == repeats, path


@pytest.mark.slow
def test_the_generated_files_are_up_to_date():
    script = [sys.executable, ROOT / "scripts" / "generate_mjcf.py", "--check"]
    result = subprocess.run(script, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


def test_every_class_is_public():
    for path in every_path():
        assert getattr(mjcf, path[-1].__name__) is path[-1]
        assert path[-1].__name__ in mjcf.__all__


# What the parser asks for besides the required attributes, such as one of two.
CONTEXT = {
    mjcf.Inertial: {"pos": "0 0 0"},
    mjcf.EqualityConnect: {"body1": "a", "anchor": "0 0 0"},
    mjcf.EqualityWeld: {"body1": "a"},
    mjcf.SensorRangefinder: {"site": "a"},
    mjcf.TupleElement: {"objtype": "body"},
    **{
        cls: {"geom1": "a", "geom2": "b"}
        for cls in (mjcf.SensorDistance, mjcf.SensorNormal, mjcf.SensorFromto)
    },
}
# The parser ignores these, or reads them more loosely than they are meant.
IGNORED = {"solmix", "cell"}


def example(slot):
    if isinstance(slot.codec, Numbers):
        return "1 " * (slot.codec.most or 3)
    return str(next(iter(getattr(slot.codec, "choices", ["1"]))))


def complaint(path, name, text):
    """Return what the parser says to the last element of `path`, with one attribute changed."""
    nodes = []
    for cls in path:
        required = [s for s in attributes(cls) if cls.model_fields[s.name].is_required()]
        given = {s.xml_name: example(s) for s in required} | CONTEXT.get(cls, {})
        nodes.append(ElementTree.Element(cls.tag, given))
    for parent, child in itertools.pairwise(nodes):
        parent.append(child)
    nodes[-1].set(name, text)
    try:
        mujoco.MjSpec.from_string(ElementTree.tostring(nodes[0], "unicode"))
    except ValueError as error:
        return str(error)
    return ""


def takes(slot, text):
    try:
        slot.codec.check(text)
    except ValueError:
        return False
    return True


def every_attribute():
    for path in every_path():
        for slot in attributes(path[-1]):
            if slot.name not in IGNORED:
                yield path, slot


@pytest.mark.slow
def test_we_take_as_many_numbers_as_the_parser_and_whole_ones_where_it_does():
    wrong, tried = [], 0
    for path, slot in every_attribute():
        if takes(slot, "word") or hasattr(slot.codec, "choices") or not takes(slot, example(slot)):
            continue
        most = getattr(slot.codec, "most", 1)
        counts = {1, most, most + 1} if most else ()
        for text in (*("1 " * count for count in counts), "1.5 " * (most or 3)):
            said = complaint(path, slot.xml_name, text)
            refused = re.search("bad format|problem reading|too much data|enough data", said)
            # Any other complaint may have come before the attribute was looked at.
            if refused or not said:
                tried += 1
                if takes(slot, text) == bool(refused):
                    wrong.append((path[-1].__name__, slot.name, text, said))
    assert tried > 2000
    assert not wrong


def test_the_parser_knows_each_of_our_keywords():
    unknown, tried = [], 0
    for path, slot in every_attribute():
        for word in getattr(slot.codec, "choices", ()):
            tried += 1
            if "invalid keyword" in complaint(path, slot.xml_name, word.value):
                unknown.append((path[-1].__name__, slot.name, word))
    assert "invalid keyword" in complaint((mjcf.Mujoco, mjcf.Option), "cone", "square")
    assert tried > 500
    assert not unknown


def test_fields_read_as_the_defaults_that_mujoco_uses():
    # Just to mention one of these switches something on, or rules out another attribute.
    switches = {"njmax", "nstack", "gridlayout", "directional", "cranklength", "dampratio"}
    switches |= {"timeconst", "settotalmass", "solmix", "sensorsize"}
    model = mjcf.Mujoco.from_xml_path(WORKSHOP)
    original = model.to_mj_model()
    firsts = {type(each): each for each in reversed(model.walk(mjcf.Element))}
    written = 0
    for cls, element in firsts.items():
        if cls.__name__.startswith("Default") or getattr(element, "class_", None):
            continue
        for slot in attributes(cls):
            value = getattr(element, slot.name)
            if value is not None and slot.name not in element.model_fields_set | switches:
                setattr(element, slot.name, value)
                written += 1
    assert written > 300
    assert differences(model.to_mj_model(), original) == []

"""Seeded damage to well-formed input, which gets deeper into a parser than noise does.

`FUZZ_FACTOR=20 pytest tests/faults` tries twenty times as many inputs.
"""

import copy
import io
import itertools
import json
import math
import os
import random
import re
import zipfile
from xml.etree import ElementTree

from robot_sim.core.archive import zip_bytes

FACTOR = int(os.environ.get("FUZZ_FACTOR", "1"))
VALUES = [None, True, -1, 0, 1.5, 10**30, math.nan, math.inf, "", "é\0/..", "\ud800"]
VALUES += [[], [[]], [None], [1, "a"], [[1], [1, 2]], {}, {"a": 1}]
_PIECES = [b"\0", b"\xff", b"\xef\xbb\xbf", b"\r\n", b'"', b"[" * 2000, b"9" * 5000, b"-", b"\\"]
_WORDS = ["", "0", "-1", "7", "1e300", "1e-300", "nan", "inf", "4000000000", "1,5", "0 0 0", "x"]
_WORDS += ["é", "a/b", "..", "world", "${", "%00", "9" * 5000]


def randoms(count):
    """Yield the same generator once for each input to make."""
    return itertools.repeat(random.Random(0), count * FACTOR)


def of_bytes(content, count):
    for rng in randoms(count):
        damaged = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(damaged))
            end = start + rng.choice([0, 1, 1, 8, len(damaged)])
            damaged[start:end] = rng.choice([rng.randbytes(1), rng.choice(_PIECES), b""])
        yield bytes(damaged)


def of_words(text, count):
    """Replace a word or a number by an odd one, or by another of the same text."""
    for rng in randoms(count):
        yield _with_another_word(text, rng, re.findall(r"[\w.-]+", text))


def of_text(text, count):
    """As a command line gives it, with lone surrogates for the bytes that are not UTF-8."""
    yield from (each.decode(errors="surrogateescape") for each in of_bytes(text.encode(), count))
    yield from of_words(text, count)


def of_data(original, count, depth=3):
    """Drop one member, or give it a value of another kind."""
    for rng in randoms(count):
        holder, key = (root := [copy.deepcopy(original)]), 0
        for _ in range(rng.randint(0, depth)):
            if isinstance(inner := holder[key], dict | list) and inner:
                keys = list(inner) if isinstance(inner, dict) else range(len(inner))
                holder, key = inner, rng.choice(keys)
        if holder is not root and rng.random() < 0.1:
            del holder[key]
        else:
            holder[key] = rng.choice(VALUES)
        yield root[0]


def of_json(content, count, depth=3):
    return (json.dumps(each).encode() for each in of_data(json.loads(content), count, depth))


def of_json_file(content, count=300, depth=3):
    return itertools.chain(of_bytes(content, count), of_json(content, count, depth))


def of_xml(text, count):
    """Drop, repeat or move an element, or drop or change one of its attributes."""
    for rng in randoms(count):
        root = ElementTree.fromstring(text)
        parent, element = rng.choice([(each, child) for each in root.iter() for child in each])
        if element.attrib and rng.random() < 0.7:
            value = element.attrib.pop(key := rng.choice(list(element.attrib)))
            peers = [each.attrib[key] for each in root.iter() if key in each.attrib]
            if rng.random() < 0.85:
                element.set(key, _with_another_word(value, rng, peers * 3))
        else:
            parent.remove(element)
            for home in rng.choice([[], [parent, parent], [rng.choice(list(root.iter()))]]):
                home.append(element)
        yield ElementTree.tostring(root)


def of_member(archive, name, mutate):
    """Damage one file inside a zip file, whose checksums stay right."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        members = {each: opened.read(each) for each in opened.namelist()}
    return (zip_bytes(members | {name: each}, compress=False) for each in mutate(members[name]))


def _with_another_word(text, rng, others):
    start, end = rng.choice([each.span() for each in re.finditer(r"[\w.-]+", text)] or [(0, 0)])
    return text[:start] + rng.choice(rng.choice([_WORDS, _WORDS, others or _WORDS])) + text[end:]

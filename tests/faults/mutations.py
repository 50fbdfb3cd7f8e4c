"""Seeded damage to well-formed input, which gets deeper into a parser than noise does."""

import copy
import json
import math
import random

_PIECES = [b"\0", b"\xff", b"\xef\xbb\xbf", b"\r\n", b'"', b"[" * 2000, b"9" * 5000, b"-", b"\\"]
_VALUES = [None, True, -1, 0, 1.5, 10**30, math.nan, math.inf, "", "é\0/..", "\ud800"]
_VALUES += [[], [[]], [None], [1, "a"], [[1], [1, 2]], {}, {"a": 1}]


def of_bytes(content, count):
    rng = random.Random(0)
    for _ in range(count):
        damaged = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            start = rng.randint(0, len(damaged))
            end = start + rng.choice([0, 1, 1, 8, len(damaged)])
            damaged[start:end] = rng.choice([rng.randbytes(1), rng.choice(_PIECES), b""])
        yield bytes(damaged)


def of_json(content, count, depth=3):
    """Drop one member, or give it a value of another kind."""
    rng, original = random.Random(0), json.loads(content)
    for _ in range(count):
        holder, key = (root := [copy.deepcopy(original)]), 0
        for _ in range(rng.randint(0, depth)):
            if isinstance(inner := holder[key], dict | list) and inner:
                keys = list(inner) if isinstance(inner, dict) else range(len(inner))
                holder, key = inner, rng.choice(keys)
        if holder is not root and rng.random() < 0.1:
            del holder[key]
        else:
            holder[key] = rng.choice(_VALUES)
        yield json.dumps(root[0]).encode()

"""Routines: their view of MuJoCo's structs, and their cache."""

import ctypes
import os

import mujoco
import numpy as np
import pytest

from robot_sim.kernels.engine import address_of
from robot_sim.kernels.mujoco_types import struct_named
from tests.support import python

PILE = """<mujoco><option timestep="0.003"/><worldbody><geom type="plane" size="1 1 1"/>
<body pos="0 0 0.09"><freejoint/><geom type="box" size=".1 .1 .1"/></body></worldbody></mujoco>"""


@pytest.mark.parametrize("kind", ["mjModel", "mjData", "mjContact"])
def test_every_field_is_where_the_bindings_have_it(kind):
    model = mujoco.MjModel.from_xml_string(PILE)
    mujoco.mj_step(model, data := mujoco.MjData(model), 3)
    views = {
        "mjModel": (model, struct_named("mjModel").from_address(address_of(model))),
        "mjData": (data, own := struct_named("mjData").from_address(address_of(data))),
        "mjContact": (data.contact[3], own.contact[3]),
    }
    (theirs, ours), checked = views[kind], 0
    for name, _ in ours._fields_:
        expected, found = getattr(theirs, name, None), getattr(ours, name)
        if isinstance(expected, int | float) and isinstance(found, int | float):
            assert found == expected, name
        elif not isinstance(expected, np.ndarray) or not expected.size or not found:
            continue
        elif isinstance(found, ctypes.Array):
            assert bytes(found) == expected.tobytes(), name
        else:
            assert ctypes.addressof(found.contents) == expected.ctypes.data, name
            assert ctypes.sizeof(found.contents) == expected.itemsize, name
        checked += 1
    assert checked > len(ours._fields_) / 3


COUNTER = """
import os, sys
from robot_sim.kernels.routines import routine
from robot_sim.kernels.structs import Struct, struct

STEP = int(os.environ["STEP"])

@struct
class Counter(Struct):
    total: float
    pair: tuple[float, float]

    def add(self) -> None:
        self.total += STEP
        self.pair = self.pair[1], self.total

@routine("the counter")
def count(_model: int, _data: int, _index: int, block: Counter) -> None:
    block.add()

counter = Counter()
counter.add()
count.bound(counter)()
print(*counter.pair, "numba" in sys.modules)
"""


@pytest.mark.slow
def test_a_routine_loads_without_numba_unless_it_is_damaged_or_a_constant_has_changed(tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER)

    def run(step, **more):
        settings = os.environ | {"NUMBA_CACHE_DIR": "cache", "STEP": str(step)} | more
        with python("import counter", cwd=tmp_path, env=settings) as process:
            return process.stdout.read().strip()

    assert [run(1), run(1)] == ["1.0 2.0 True", "1.0 2.0 False"]
    (file,) = tmp_path.glob("cache/*/*")
    file.write_bytes(file.read_bytes()[:-9])
    assert [run(1), run(5, NUMBA_DISABLE_JIT="1")] == ["1.0 2.0 True", "5.0 10.0 True"]

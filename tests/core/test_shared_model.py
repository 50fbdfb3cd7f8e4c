"""Copies of a model that share memory, against MuJoCo's own copies."""

import copy
import gc
import pickle

import mujoco
import numpy as np
import psutil
import pytest

from robot_sim.core.model_edits import ModelEdits
from robot_sim.core.shared_model import SharedModel

SCENE = """<mujoco><asset><texture name="t" type="2d" builtin="checker" width="2048" height="2048"/>
</asset><worldbody><geom type="plane" size="1 1 1"/>
<body name="box" pos="0 0 .3" euler="9 20 0"><freejoint/><geom type="box" size=".1 .1 .1"/></body>
</worldbody></mujoco>"""


@pytest.fixture(scope="module")
def original():
    return mujoco.MjModel.from_xml_string(SCENE)


def fall(model):
    mujoco.mj_step(model, data := mujoco.MjData(model), 200)
    return data.qpos.tolist()


def test_an_edit_stays_in_its_copy_until_that_is_restored(original):
    shared = SharedModel(original)
    edited, other = shared.copy(), shared.copy()
    edited.tex_data[-1], edited.opt.gravity, edited.body("box").mass = 7, (0, 0, -1), 3
    assert set(ModelEdits.between(original, edited).fields) == {
        *("tex_data", "opt.gravity", "body_mass")
    }
    assert fall(other) == fall(original) != fall(edited)
    for each in (copy.copy(edited), pickle.loads(pickle.dumps(edited))):
        assert not ModelEdits.between(edited, each).fields
    shared.restore(edited)
    for each in (edited, other, pickle.loads(pickle.dumps(shared)).copy()):
        assert not ModelEdits.between(original, each).fields
    assert edited.body("box").id == 1


def test_the_model_that_it_was_made_of_is_restored_too(original):
    shared = SharedModel(model := copy.copy(original))
    model.tex_data[-1], model.opt.timestep = 7, 1
    shared.restore(model)
    assert not ModelEdits.between(original, model).fields


@pytest.mark.slow
def test_an_array_outlives_its_model_and_then_the_memory_is_returned(original):
    process, shared = psutil.Process(), SharedModel(original)
    texture = shared.copy().tex_data
    before = process.memory_info().vms
    for _ in range(50):
        shared.copy()
    del shared
    gc.collect()
    assert process.memory_info().vms - before < 10 * original.nbuffer
    assert np.array_equal(texture, original.tex_data)

"""Working while MuJoCo's Python callbacks are set."""

import copy

import gymnasium as gym
import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import robot_sim.runtime as rt
from robot_sim.callbacks import step_copy, to_xml
from robot_sim.core.archive import pack_scene, unpack_scene, unpack_spec
from robot_sim.loading.reader import compile_spec
from robot_sim.robots.stretch.scenes import export_mjcf
from robot_sim.scene import mujoco_scene
from tests.support import python

XML = """<mujoco><option><flag warmstart="disable"/></option><worldbody>
  <camera name="above" pos="0 0 2"/><geom type="plane" size="1 1 1"/>
  <body name="ball" pos="0 0 .09"><freejoint/><geom size=".1"/><site name="s" size=".2"/>
    <body><joint name="j" stiffness="3" damping=".1"/><geom size=".05" pos=".2 0 0"/></body>
  </body></worldbody>
  <actuator>
    <position joint="j" kp="4" dampratio="1"/>
    <general joint="j" dyntype="user" gaintype="user" biastype="user"/>
  </actuator>
  <sensor>
    <accelerometer site="s"/><touch site="s"/><subtreeangmom body="ball"/><e_potential/>
    <e_kinetic/><user dim="1" needstage="acc"/><jointpos joint="j" delay=".01" nsample="8"/>
  </sensor>
</mujoco>"""
CALLBACKS = ("control", "passive", "sensor", "contactfilter", "act_dyn", "act_gain", "act_bias")


@pytest.fixture
def listen():
    """Give a function that sets a callback, and returns the list of the data that it is given."""

    def listen(name):
        given = []
        getattr(mujoco, f"set_mjcb_{name}")(lambda _, data, *more: given.append(data) or 0)
        return given

    yield listen
    for name in CALLBACKS:
        getattr(mujoco, f"set_mjcb_{name}")(None)


@pytest.mark.parametrize("name", CALLBACKS)
def test_compiling_and_storing_give_the_same_with_a_callback_and_never_call_it(listen, name):
    def products():
        spec = mujoco.MjSpec.from_string(XML)
        model, packed = compile_spec(spec, "it"), pack_scene(spec)
        return pack_scene(model), packed, pack_scene(unpack_scene(packed)), to_xml(spec)

    expected = products()
    given = listen(name)
    assert products() == expected
    assert not given


@pytest.mark.slow
def test_first_uses_in_a_process_work_with_every_callback_set():
    code = f"""
import mujoco, sys
from robot_sim import models_path
from robot_sim.orbit import MjoSpec
from robot_sim.scene import mujoco_scene
from robot_sim.core.rollout import Guard
from robot_sim.runtime.kernels.calls import warm_up
for name in {CALLBACKS}:
    getattr(mujoco, "set_mjcb_" + name)(lambda *_: 0)
warm_up(), Guard(), MjoSpec(mujoco.MjSpec.from_string(sys.argv[1])).to_xml()
with mujoco_scene(f"{{models_path}}/room.xml", headless=True) as scene:
    print(scene.mj_capture_camera().shape)
"""
    with python(code, XML) as process:
        assert process.stdout.read().strip() == "(240, 320, 3)"


def test_a_controller_gets_every_step_of_a_scene_that_is_captured_and_restarted(listen, tmp_path):
    (file := tmp_path / "ball.xml").write_text(XML)
    times = set()
    mujoco.set_mjcb_control(lambda _, data: times.add(round(data.time / 0.002)))
    with mujoco_scene(file, headless=True) as scene:
        flags = scene.model.opt.disableflags
        for _ in range(5):
            assert scene.mj_capture_camera("above").any()
            scene.mj_wait(0.01)
            scene.restart_simulation()
    assert times >= set(range(round(scene.data.time / 0.002)))
    assert scene.model.opt.disableflags == flags
    assert scene.spec.option.disableflags == int(mujoco.mjtDisableBit.mjDSBL_WARMSTART)


def test_a_video_with_contacts_does_not_call_the_controller(listen, tmp_path):
    model = mujoco.MjModel.from_xml_string(XML)
    data, given = mujoco.MjData(model), listen("control")
    with rt.RuntimeManager() as rm:
        options = {"show_contacts": True, "width": 32, "height": 32}
        rt.VideoRecorder(tmp_path / "a.gif", "above", **options).register_to_rm(rm)
        for _ in range(40):
            rm.step(model, data)
    assert len(given) >= 40
    assert all(each is data for each in given)


def test_a_task_and_an_export_give_the_controller_only_the_live_data(listen, tmp_path):
    given = listen("control")
    exported = export_mjcf(tmp_path).read_text()
    with gym.make("robot_sim/PickCube-v0", obs_type="pixels", camera_size=(32, 20)) as env:
        env.reset(seed=0)
        env.step(env.unwrapped.expert_action())
    assert len({id(data) for data in given}) == 1
    assert 'actuation="disable"' not in exported


@pytest.mark.parametrize("integrator", ["EULER", "RK4", "IMPLICITFAST", "DISCRETE"])
def test_a_step_of_a_copy_measures_what_mj_forward_does(integrator):
    model = mujoco.MjModel.from_xml_string(XML)
    model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator}")
    data, private = mujoco.MjData(model), mujoco.MjData(model)
    data.ctrl[0], whole = 0.3, mujoco.mjtState.mjSTATE_INTEGRATION
    state = np.empty(mujoco.mj_stateSize(model, whole))
    for _ in range(4):
        mujoco.mj_step(model, data, 20)
        mujoco.mj_getState(model, data, state, whole)
        mujoco.mj_setState(model, private, state, whole)
        step_copy(model, private)
        mujoco.mj_forward(model, expected := copy.copy(data))
        for field in ("sensordata", "geom_xpos", "efc_force"):
            assert_array_equal(getattr(private, field), getattr(expected, field))


def test_custom_text_survives_writing_and_storing():
    spec = mujoco.MjSpec()
    spec.add_text(name="note", data=(words := '{"a": "<b> & c"}\nsecond line'))
    for again in (mujoco.MjSpec.from_string(to_xml(spec)), unpack_spec(pack_scene(spec))):
        assert again.texts[0].data == words

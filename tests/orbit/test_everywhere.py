"""Each way to compile, copy, save or step a model in orbit either keeps the orbit or refuses."""

import copy
import dataclasses
import pickle

import mujoco
import numpy as np
import pyarrow.parquet as pq
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import robot_sim.runtime as rt
import robot_sim.trials as mojo
from robot_sim import RobotSimError, Simulation, load_model, mjcf
from robot_sim.core.archive import pack_scene, unpack_scene
from robot_sim.core.world import World
from robot_sim.datasets import Recorder
from robot_sim.datasets.replay import verify
from robot_sim.errors import ModelError
from robot_sim.loading.export import write_mjcf
from robot_sim.loading.portable import PortableSpec
from robot_sim.loading.reader import read_spec
from robot_sim.orbit import CentralBodySpec, MjoModel, MjoSpec, mjo_forward, mjo_get_state, rollout
from robot_sim.orbit.description import FLAGS, LISTS
from robot_sim.orbit.elements import FIELDS
from robot_sim.planning import MppiConfig, MppiPlanner
from robot_sim.scene import mujoco_scene
from robot_sim.scene.worlds import read_file
from tests.orbit.scenes import (
    ARM,
    BUS,
    DEVICES,
    GM,
    LOW,
    MOTOR,
    SENSORS,
    VACUUM,
    build,
    command,
    document,
    everything,
    run,
)

START = '<orbit R_eci="{} {} {}" V_eci="{} {} {}" t="{}"/>'.format(*LOW.R_eci, *LOW.V_eci, LOW.t)
XML = document(ARM, START + DEVICES, 'use_j2="no"', MOTOR + SENSORS)
CONTROL = [0.0, 0.1, 2.0, 3.0, 0.2]
COMMANDS = dict(zip(("wheel", "coil", "jet", "gyro"), CONTROL[1:], strict=True))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    (path := tmp_path_factory.mktemp("orbit") / "scene.xml").write_text(XML)
    return path


def flown(model, steps=50):
    command(data := model.make_data(), CONTROL)
    run(data, steps)
    return data


@pytest.fixture(scope="module")
def truth():
    return flown(MjoSpec.from_xml_string(XML).compile())


def saved(file, name, write):
    write(path := file.with_name(name))
    return path


def binary(file):
    path = saved(file, "m.mjb", lambda to: mujoco.mj_saveModel(read_spec(file).compile(), str(to)))
    return mujoco.MjModel.from_binary_path(str(path))


def typed(file):
    return mjcf.Mujoco.from_xml_path(file)


SCENES = {
    "file": lambda file: file,
    "MjSpec": read_spec,
    "MjoSpec": MjoSpec.from_xml_path,
    "MjoSpec of an MjSpec": lambda file: MjoSpec(read_spec(file)),
    "MjoSpec as XML": lambda file: MjoSpec.from_xml_string(MjoSpec(read_spec(file)).to_xml()),
    "MjoModel": lambda file: pickle.loads(pickle.dumps(MjoModel.from_xml_path(file))),
    "mj_model": lambda file: copy.copy(MjoModel.from_xml_path(file).mj_model),
    "MJB": binary,
    "archive": lambda file: unpack_scene(pack_scene(read_spec(file))),
    "for another process": lambda file: PortableSpec(read_spec(file)),
    "export": lambda file: saved(file, "out.xml", lambda to: write_mjcf(read_spec(file), to)),
    "MuJoCo's XML": lambda file: mjcf.Mujoco.from_xml_string(read_spec(file).to_xml()),
    "typed": typed,
    "typed as XML": lambda file: saved(file, "typed.xml", typed(file).write_xml),
    "typed as JSON": lambda file: mjcf.Mujoco.model_validate_json(typed(file).model_dump_json()),
    "typed and compiled": lambda file: copy.deepcopy(typed(file)).to_mj_model(),
}


@pytest.mark.parametrize("form", SCENES)
def test_a_simulation_of_any_form_flies_as_mjo_step_does(form, file, truth):
    with Simulation(SCENES[form](file)) as sim:
        for name, value in COMMANDS.items():
            sim.set_control(name, value)
        sim.step(0.5)
        assert_allclose(sim.pull_orbit()["V_eci"], truth.orbit.V_eci, rtol=1e-12)
        assert sim.pull_status()["hinge"].pos == pytest.approx(truth.qpos[7], rel=1e-4)


def test_an_exported_file_is_refused_by_plain_mujoco(file):
    with pytest.raises(ValueError, match="mjorbit"):
        mujoco.MjModel.from_xml_path(str(SCENES["export"](file)))


def test_stepping_mujocos_own_model_alone_is_refused(file):
    with pytest.raises(RobotSimError, match="MuJoCo would ignore"):
        load_model(file)
    plain = read_spec(file).compile()
    bare = MjoModel(
        mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{BUS}</worldbody></mujoco>")
    )
    for model in (plain, bare.mj_model):
        data, planner = mujoco.MjData(model), MppiPlanner(model, MppiConfig(), print)
        for step, arguments in (
            (rt.RuntimeManager().step, (model, data)),
            (rollout, (model, data)),
            (planner.update_action, (data,)),
            (World(model).step, ()),
        ):
            with pytest.raises(RobotSimError, match="is in orbit"):
                step(*arguments)
    with pytest.raises(RobotSimError, match="would lose its orbit"):
        Simulation(bare)
    with pytest.raises(TypeError):
        mujoco.mj_step(*typed(file).prep_for_sim())


def test_a_block_in_a_robot_a_body_or_an_attached_model_is_refused(file):
    (arm := file.with_name("bus.xml")).write_text(document())
    with pytest.raises(RobotSimError, match="only a scene can have one"):
        Simulation(file, robots={"arm": arm})
    with Simulation(file) as sim, pytest.raises(RobotSimError, match="only a scene can have one"):
        sim.add_body("more", arm, (9, 0, 0))
    (outer := mujoco.MjSpec()).option = read_spec(arm).option
    outer.attach(read_spec(arm), frame=outer.worldbody.add_frame(), prefix="a/")
    for scene in (outer, outer.compile()):
        with pytest.raises(RobotSimError, match="Move the block to the outer model"):
            Simulation(scene)
    with pytest.raises(RobotSimError, match="no orbit of its own"):
        mjcf.Mujoco(assets=[mjcf.Asset(models=[mjcf.Model(name="m", file=arm)])]).to_mj_spec()


def test_typed_elements_have_the_fields_and_defaults_of_the_block():
    kinds = {each.tag: each for each in vars(mjcf.orbit).values() if hasattr(each, "tag")}
    for spec in (*LISTS, CentralBodySpec):
        fields = kinds[spec.TAG].model_fields
        names = {
            FIELDS[each.name].attribute or each.name: each for each in dataclasses.fields(spec)
        }
        assert fields.keys() == names.keys()
        for name, field in names.items():
            assert fields[name].is_required() == (field.default is dataclasses.MISSING)
            if not fields[name].is_required():
                assert_array_equal(
                    fields[name].get_default(call_default_factory=True), field.default
                )
    assert {*FLAGS, *LISTS.values()} < mjcf.MjOrbit.model_fields.keys()


@pytest.mark.parametrize("own", [False, True])
def test_a_runtime_manager_takes_the_steps_of_mjo_step(own, file, truth, tmp_path):
    model, data = typed(file).prep_for_sim()
    command(data, CONTROL)
    signals, seen = rt.SignalManager(tmp_path / "run.parquet"), set()
    signals.request("Sensors", "acceleration")
    signals.register_sampler(lambda *pair: seen.add(pair))
    pair = (model.mj_model, data.mj_data) if own else (model, data)
    with rt.RuntimeManager(signals) as rm:
        rt.VectorForce(
            name="nil", action_site="imu", fx=lambda t, *pair: seen.add(pair) or 0.0
        ).register_to_rm(rm)
        rm.require("any", lambda *pair: not seen.add(pair))
        for _ in range(50):
            rm.step(*pair)
    assert_array_equal(mjo_get_state(model, data), mjo_get_state(truth.model, truth))
    assert seen == {pair}


def test_a_steady_load_moves_a_body_as_clohessy_and_wiltshire_say(tmp_path):
    radius, push = 7000.0, 0.01  # km, and N along the orbit's normal on 100 kg
    start = f'<orbit R_eci="{radius} 0 0" V_eci="0 {(GM / radius) ** 0.5} 0"/>'
    model, data = build(BUS, start, VACUUM, option='timestep="1"', orbit=None)
    data.qpos[0], n = 10.0, (GM / radius**3) ** 0.5
    data.qvel[:3] = data.world_velocity_from_lvlh([10, 0, 0], [0, 0, 0])
    (signals := rt.SignalManager(tmp_path / "drift.parquet", 100)).request(
        "Bodies", "bus", ["lvlh_pos", "lvlh_vel"]
    )
    with rt.RuntimeManager(signals) as rm:
        rt.VectorForce(name="push", action_site="bus", fz=push).register_to_rm(rm)
        while data.time < 3000:
            rm.step(model, data)
    table = pq.read_table(tmp_path / "drift.parquet").to_pydict()
    turn, reach = n * np.array(table["time"]), push / 100 / n**2
    place = [10 * (4 - 3 * np.cos(turn)), 60 * (np.sin(turn) - turn), reach * (1 - np.cos(turn))]
    rate = [30 * n * np.sin(turn), 60 * n * (np.cos(turn) - 1), reach * n * np.sin(turn)]
    assert_allclose([table[f"Bodies/bus/lvlh_pos:{each}"] for each in "xyz"], place, atol=0.06)
    found = [table[f"Bodies/bus/lvlh_vel:{each}"] for each in "xyz"]
    assert_allclose(found[:2], rate[:2], atol=2e-5)
    assert_allclose(found[2], rate[2], atol=push / 100)  # a load is exact to a step of its push


def test_orbital_signals_are_what_the_data_says(file, tmp_path):
    scene, signals = typed(file), rt.SignalManager(tmp_path / "run.parquet", 49)
    names = [
        "R_eci",
        "V_eci",
        "t",
        "altitude",
        "sun_vector_eci",
        "mag_field_eci",
        "eclipse",
        "atm_density",
    ]
    signals.request("Orbit", "chief", names)
    signals.request("Sensors", "field")
    for kind in ("reaction_wheels", "magnetorquers", "thrusters", "cmgs"):
        getattr(scene.mjorbit, kind)[0].request(signals)
    model, data = scene.prep_for_sim()
    command(data, CONTROL)
    with rt.RuntimeManager(signals) as rm:
        for _ in range(50):
            rm.step(model, data)
        with pytest.raises(KeyError, match="Did you mean 'jet'"):
            signals.request("Thrusters", "jett")
    row, then = pq.read_table(tmp_path / "run.parquet").to_pylist()[-1], flown(model, 49)
    mjo_forward(model, then)
    known = then.component.status() | {"altitude": np.linalg.norm(then.orbit.R_eci) - 6378.137}
    for name in names:
        columns = "xyz" if np.ndim(known[name]) else [name]
        assert_allclose([row[f"Orbit/chief/{name}:{each}"] for each in columns], known[name], 1e-12)
    assert [row[f"Sensors/field:{each}"] for each in range(3)] == [*then.sensordata[3:6]]
    assert [value for name, value in row.items() if name.endswith(":command")] == CONTROL[1:]
    assert row["ReactionWheels/wheel/speed:speed"] == pytest.approx(0.1 * 0.49 / 0.02)
    assert row["Cmgs/gyro/gimbal_angle:gimbal_angle"] == pytest.approx(0.2 * 0.49)


@pytest.mark.parametrize("asked", [("Orbit", "chief"), ("Bodies", "bus", ["lvlh_pos"])])
def test_orbital_signals_of_a_plain_model_are_refused(asked, tmp_path):
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{BUS}</worldbody></mujoco>")
    (signals := rt.SignalManager(tmp_path / "run.parquet")).request(*asked)
    with pytest.raises(RobotSimError, match="in no orbit"):
        rt.RuntimeManager(signals).step(model, mujoco.MjData(model))


def generate(model):
    model.mjcf = mjcf.Mujoco.from_xml_string(document(settings=VACUUM, more=SENSORS))
    limit = model.sample_dist(mojo.UniformDistribution(name="thrust", low=1, high=9))
    jet = mjcf.Thruster(body="bus", pos=(0, 0, 0), dir=(0, 0, 1), force_limit=limit)
    model.mjcf.mjorbit.thrusters.append(jet)


def burn(model, manager, mj_model, mj_data):
    mj_data.actuators.thr_force_cmd = 100
    for _ in range(100):
        manager.step(mj_model, mj_data)
    model.record_result("gain", 1e3 * mj_data.orbit.V_eci[2])
    model.record_result("bias", mj_data.sensors.bias("field")[0])


@pytest.mark.slow
def test_trials_draw_a_thrust_and_gain_its_speed(tmp_path):
    config = mojo.MonteCarloConfig(n_trial=3, n_proc=1, time_limit=60)
    assert not mojo.MojoRunner(
        generate, burn, seed=0, workdir=tmp_path / "job", config=config
    ).run()
    job = mojo.load_job(tmp_path / "job")
    assert_allclose(job.results["gain"], job.draws["thrust"].to_numpy() / 100, rtol=1e-5)
    assert len(set(job.results["bias"].to_pylist())) == 3


def test_a_threaded_scene_flies_as_mjo_step_does_and_restarts_in_its_orbit(file):
    with mujoco_scene(file, synchronized=False, headless=True) as scene, scene.lock():
        scene.mj_reset()
        assert np.linalg.norm(scene.data.sensor("orbit_sun_a").data) == pytest.approx(1)
        command(scene.mjo_data, CONTROL)
        scene.mj_wait(0.2)
        scene.restart_simulation()
        scene.mj_wait(0.2)
        wanted = flown(MjoModel.from_xml_path(file), round(scene.data.time / 0.01))
        found = mjo_get_state(scene.mjo_data.model, scene.mjo_data)
        assert_allclose(found, mjo_get_state(wanted.model, wanted), atol=1e-12)


def test_stretch_works_its_lift_at_any_tilt_and_feels_only_thrust():
    radius = 6778.137
    scene = mjcf.Mujoco.from_xml_string(document("", settings=VACUUM))
    jet = mjcf.Thruster(
        name="jet", body="robot/stretch4", pos=(0, 0, 0), dir=(0, 0, 1), force_limit=5
    )
    scene.mjorbit.thrusters.append(jet)
    with Simulation(scene, robots={"robot": "stretch4"}) as sim:
        model, mass = sim.model, sim.model.body("robot/stretch4").subtreemass[0]
        sim.set_body_pose("robot/stretch4", (0, 0, 0), (1, 1, 0, 0))
        sim.move_to("lift", 0.7)
        sim.step(1.5)
        assert sim.pull_status()["lift"].pos == pytest.approx(0.7, abs=0.003)
        assert np.linalg.norm(sim.pull_sensor_data().get_data("base_accel")) < 0.02
        assert np.linalg.norm(sim.pull_orbit()["R_eci"]) == pytest.approx(radius, abs=1e-6)
        before = sim.pull_orbit()["V_eci"]
        sim.set_control("jet", 5)
        sim.step(0.1)
        felt = np.linalg.norm(sim.pull_sensor_data().get_data("base_accel"))
        assert felt == pytest.approx(5 / mass, rel=0.2)
        gain = 1e3 * (sim.pull_orbit()["V_eci"] - before)
        assert np.linalg.norm(gain[1:]) == pytest.approx(0.5 / mass, rel=0.2)
        assert not model.opt.gravity.any()


@pytest.mark.slow
def test_a_recorded_episode_in_orbit_replays_to_the_bit(file, tmp_path):
    with Simulation(file) as sim, Recorder(sim, tmp_path / "data", "Burn", fps=10) as recorder:
        recorder.start()
        sim.set_control("jet", 3)
        sim.step(0.5)
        recorder.keep()
    assert [each.outcome for each in verify(tmp_path / "data")] == ["same"]


def test_a_kept_frame_and_environment_follow_the_chief_and_a_copy_does_not():
    _, data = everything(option='timestep="0.05"')
    frame, env = data.frame, data.env
    axes, field = (
        copy.deepcopy(frame).C_LI,
        (before := pickle.loads(pickle.dumps(env))).mag_field_eci,
    )
    run(data, 100)
    assert_allclose(frame.C_LI[0], data.orbit.R_eci / np.linalg.norm(data.orbit.R_eci))
    assert np.arccos(frame.C_LI[0] @ axes[0]) == pytest.approx(5 * frame.omega_lvlh[2], rel=1e-3)
    assert (env.mag_field_eci != field).all()
    assert env.eclipse == before.eclipse


def test_the_names_of_mjorbit(file):
    from robot_sim.orbit import constants
    from robot_sim.orbit.rollout import rollout as again

    model = MjoModel.from_xml_path(file)
    assert again is rollout
    assert constants.GM_EARTH == model.central_body.gm == GM
    assert (model.use_j2, model.use_drag, model.orbit_dt) == (False, True, None)
    assert model.sensors.by_name["field"].data_slice == slice(3, 6, 1)
    assert [each.name for each in model.sensors.custom_descriptors] == ["orbit_sun_a"]
    (wheel,), (gyro,) = model.reaction_wheels, model.cmgs
    assert (wheel.body_id, wheel.has_speed_limit, wheel.has_torque_limit) == (1, True, False)
    assert_allclose(wheel.axis_body, [0, 0.5**0.5, 0.5**0.5])
    assert_allclose(gyro.torque_axis_body_0, [0, 1, 0])
    with pytest.raises(ValueError, match="read-only"):
        model.thrusters[0].direction_body[0] = 2


@pytest.mark.parametrize("load", [Simulation, read_file])
@pytest.mark.parametrize(
    ("area", "message"),
    [("big", r"bad\.xml.*line 6.*area must be a number"), ("-1", r"bad\.xml.*area must be above")],
)
def test_a_bad_block_is_refused_with_its_place(tmp_path, load, area, message):
    surface = f'\n<surface body="bus" cop="0 0 0" normal="0 0 1" area="{area}"/>'
    (file := tmp_path / "bad.xml").write_text("\n" + document(BUS, surface))
    with pytest.raises(ModelError, match=message):
        load(file)

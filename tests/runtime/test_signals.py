"""Every signal against what MuJoCo itself says of the same state."""

import copy

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose

import robot_sim.runtime as rt
from tests.runtime.study import BODIES, TREES, Telemetry, jacobians, record, tumbling

EXTRAS = """
  <tendon><spatial name="rope"><site site="tip"/><site site="hook"/></spatial></tendon>
  <actuator>
    <motor name="motor" joint="elbow"/><position name="servo" joint="rail" kp="9"/>
  </actuator>
  <sensor>
    <accelerometer name="accelerometer" site="tip"/><gyro name="gyro" site="tip"/>
    <force name="force" site="tip"/><torque name="torque" site="tip"/>
    <jointpos name="angle" joint="elbow"/><jointvel name="glide" joint="rail"/>
    <actuatorfrc name="effort" actuator="motor"/><actuatorpos name="reach" actuator="servo"/>
    <tendonvel name="payout" tendon="rope"/><ballquat name="turn" joint="wrist"/>
    <rangefinder name="range" site="tip"/><user name="own" dim="2" needstage="pos"/>
  </sensor>
</mujoco>"""
BUSY = (
    TREES.replace("</mujoco>", EXTRAS)
    .replace('gravity="0 0 0"', 'gravity="1 -2 -9"')
    .replace('name="elbow"', 'name="elbow" damping=".3" frictionloss=".05"')
)
OF_FRAMES = ("xpos", "quat", "xmat", "xvelp", "xvelr")
OF_BODIES = (
    *(*OF_FRAMES, "xipos", "xiquat", "ximat", "lin_mom", "ang_mom"),
    *("ke_trans", "ke_rot", "ke_total", "pe", "total_energy"),
)
OF_JOINTS = ("qpos", "qvel", "qfrc_actuator", "qfrc_constraint", "qfrc_passive")
JOINTS = ("root", "elbow", "wrist", "rail")
OBJ = mujoco.mjtObj


def last_row(path, requests):
    """Return a row's values by stem, and the data that MuJoCo derives from that row's state."""
    model, data = tumbling(BUSY)
    data.ctrl = 0.4, 0.1
    with rt.RuntimeManager(rt.SignalManager(path, 30)) as rm:
        rt.VectorForce(name="it", action_site="tip", fx=3).register_to_rm(rm)
        for request in requests:
            rm.signal_manager.request(*request)
        for _ in range(31):
            truth = copy.copy(data)
            rm.step(model, data)
    mujoco.mj_forward(model, truth)
    arm, force = truth.site("tip").xpos - truth.body("hand").xipos, [3, 0, 0]
    truth.body("hand").xfrc_applied = *force, *np.cross(arm, force)
    mujoco.mj_forward(model, truth)
    mujoco.mj_rnePostConstraint(model, truth)
    table, row = Telemetry(path), {}
    for name in table.names:
        row.setdefault(name.partition(":")[0], []).append(table[name][-1])
    assert row["time"] == [truth.time]
    return row, model, truth


def assert_vector(values, expected):
    assert_allclose(values, [*expected, np.linalg.norm(expected)], atol=1e-10)


def assert_turn(quat, matrix):
    ours = np.empty(9)
    mujoco.mju_quat2Mat(ours, np.array(quat))
    assert_allclose(ours, matrix, atol=1e-12)


@pytest.mark.parametrize(
    ("category", "kind", "name"),
    [
        *(("Bodies", OBJ.mjOBJ_XBODY, body) for body in ("world", *BODIES)),
        *(("Sites", OBJ.mjOBJ_SITE, site) for site in ("anchor", "tip", "hook")),
        *(("Geoms", OBJ.mjOBJ_GEOM, geom) for geom in ("post", "palm")),
    ],
)
def test_pose_and_velocity(path, category, kind, name):
    row, model, data = last_row(path, [(category, name, OF_FRAMES)])
    view = {"Bodies": data.body, "Sites": data.site, "Geoms": data.geom}[category](name)
    stem, velocity = f"{category}/{name}/", np.empty(6)
    mujoco.mj_objectVelocity(model, data, kind, view.id, velocity, 0)
    assert_vector(row[stem + "xpos"], view.xpos)
    assert_allclose(row[stem + "xmat"], view.xmat, atol=1e-12)
    assert_turn(row[stem + "quat"], view.xmat)
    assert_vector(row[stem + "xvelr"], velocity[:3])
    assert_vector(row[stem + "xvelp"], velocity[3:])


@pytest.mark.parametrize(("geom", "body"), [("palm", "hand"), ("post", "world")])
def test_acceleration_is_the_rate_of_velocity(path, geom, body):
    row, model, data = last_row(path, [("Geoms", geom, ["xaccp", "xaccr"])])
    point, rates = data.geom(geom).xpos, np.zeros((2, 3, model.nv))
    mujoco.mj_jacDot(model, data, *rates, point, model.body(body).id)
    linear, angular = np.array(jacobians(model, data, point, body)) @ data.qacc + rates @ data.qvel
    assert_vector(row[f"Geoms/{geom}/xaccp"], linear)
    assert_vector(row[f"Geoms/{geom}/xaccr"], angular)


def test_momentum_and_energy_of_jointed_bodies(path):
    row, model, data = last_row(path, [("Bodies", body, OF_BODIES) for body in BODIES])

    def of(signal, bodies=BODIES):
        return np.array([row[f"Bodies/{body}/{signal}"][:3] for body in bodies])

    momenta = np.empty(model.nv)
    mujoco.mj_mulM(model, data, momenta, data.qvel)
    assert of("ke_total").sum() == pytest.approx(data.qvel @ momenta / 2, rel=1e-12)
    assert of("pe").sum() == pytest.approx(data.energy[0], rel=1e-12)
    assert of("total_energy").sum() == pytest.approx(data.energy.sum(), rel=1e-12)
    # A free joint's momenta are its tree's: linear in the world, angular in its body's frame.
    for tree in (BODIES[:3], BODIES[3:]):
        root, start = data.body(tree[0]), model.body(tree[0]).dofadr[0]
        linear, angular = momenta[start : start + 6].reshape(2, 3)
        spin = of("ang_mom", tree) + np.cross(of("xipos", tree) - root.xpos, of("lin_mom", tree))
        assert_allclose(of("lin_mom", tree).sum(axis=0), linear, rtol=0, atol=1e-11)
        assert_allclose(spin.sum(axis=0), root.xmat.reshape(3, 3) @ angular, rtol=0, atol=1e-11)
    for body in BODIES:
        stem, view, mass = f"Bodies/{body}/", data.body(body), model.body(body).mass[0]
        v, w = np.array(jacobians(model, data, view.xipos, body)) @ data.qvel
        local = w @ view.ximat.reshape(3, 3)
        assert_vector(row[stem + "xipos"], view.xipos)
        assert_vector(row[stem + "lin_mom"], mass * v)
        assert_allclose(row[stem + "ximat"], view.ximat, atol=1e-12)
        assert_turn(row[stem + "xiquat"], view.ximat)
        assert_allclose(row[stem + "ke_trans"], mass * v @ v / 2)
        assert_allclose(row[stem + "ke_rot"], model.body(body).inertia @ local**2 / 2)


def test_without_gravity_nothing_has_weight(path):
    model, data = tumbling(BUSY)
    model.opt.disableflags |= int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)
    table = record(path, model, data, 1, [("Bodies", "hand", ["pe"]), ("Geoms", "post", ["xaccp"])])
    assert table["Bodies/hand/pe:pe"] == table["Geoms/post/xaccp:m"] == [0]


@pytest.mark.parametrize("signal", OF_JOINTS)
def test_joints(path, signal):
    row, _, data = last_row(path, [("Joints", joint, [signal]) for joint in JOINTS])
    assert row[f"Joints/elbow/{signal}"] != [0]
    for joint in JOINTS:
        expected = getattr(data.joint(joint), signal)
        assert_allclose(row[f"Joints/{joint}/{signal}"], expected, atol=1e-10)


SENSOR_UNITS = {
    "accelerometer:0": "m/s^2",
    "gyro:2": "rad/s",
    "force:0": "N",
    "torque:1": "N*m",
    "angle": "rad",
    "glide": "m/s",
    "effort": "N*m",
    "reach": "m",
    "payout": "m/s",
    "turn:3": "1",
    "range": "m",
    "own:1": "",
}


def test_sensors_feel_the_loads(path):
    names = [each.partition(":")[0] for each in SENSOR_UNITS]
    row, _, data = last_row(path, [("Sensors", name) for name in names])
    for name in names:
        assert_allclose(row[f"Sensors/{name}"], data.sensor(name).data, atol=1e-9)
    table = Telemetry(path)
    assert {each: table.unit(f"Sensors/{each}") for each in SENSOR_UNITS} == SENSOR_UNITS


def test_units(path):
    expected = {
        "time": "s",
        "Bodies/hand/xpos:m": "m",
        "Bodies/hand/quat:w": "1",
        "Bodies/hand/xmat:8": "1",
        "Bodies/hand/xvelp:x": "m/s",
        "Bodies/hand/xvelr:z": "rad/s",
        "Bodies/hand/pe:pe": "J",
        "Bodies/hand/lin_mom:y": "kg*m/s",
        "Bodies/hand/ang_mom:y": "kg*m^2/s",
        "Geoms/palm/xaccp:x": "m/s^2",
        "Geoms/palm/xaccr:x": "rad/s^2",
        "Joints/root/qpos:2": "m",
        "Joints/root/qpos:3": "1",
        "Joints/root/qvel:3": "rad/s",
        "Joints/elbow/qpos": "rad",
        "Joints/wrist/qfrc_passive:0": "N*m",
        "Joints/rail/qvel": "m/s",
        "Joints/rail/qfrc_actuator": "N",
        "Loads/it/force:x": "N",
        "Loads/it/torque:m": "N*m",
    }
    requests = [("Bodies", "hand", OF_BODIES), ("Geoms", "palm", ["xaccp", "xaccr"])]
    last_row(path, [*requests, ("Loads", "it"), *(("Joints", j, OF_JOINTS) for j in JOINTS)])
    table = Telemetry(path)
    assert {name: table.unit(name) for name in expected} == expected
    assert all(map(table.unit, table.names))


@pytest.mark.parametrize(
    ("category", "name", "signals"),
    [
        ("Bodies", "hand", "xipos xiquat xvelp xvelr lin_mom ang_mom ke_trans ke_rot ke_total pe"),
        ("Sites", "tip", "xpos quat xvelp xvelr"),
        ("Geoms", "palm", "xpos quat"),
        ("Joints", "wrist", "qpos qvel"),
        ("Loads", "it", "force torque"),
    ],
)
def test_the_usual_signals(path, category, name, signals):
    row, _, _ = last_row(path, [(category, name)])
    assert list(row) == ["time", *(f"{category}/{name}/{each}" for each in signals.split())]


def test_a_quaternion_never_flips_its_sign(path):
    model, data = tumbling()
    data.qvel[3] = 30
    quats = record(path, model, data, 500, [("Sites", "back")]).vector("Sites/back/quat", "wxyz")
    assert quats[:, 0].min() < -0.5 < 0.5 < quats[:, 0].max()
    assert np.abs(np.diff(quats, axis=0)).max() < 0.05

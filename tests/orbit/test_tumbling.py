"""With default settings, a craft that nothing pushes keeps its momentum and its energy."""

import warnings

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from robot_sim.orbit import MjoSpec, OrbitInit, mjo_forward, mjo_get_state, mjo_set_state, rollout
from tests.orbit.scenes import BOX, JOINTED, VACUUM, build, invariants, run

ORBIT = 5580  # s
SLOW = np.radians(5) * np.array([0.6, 0.64, 0.48])
FAST = 2.0, 1.3, 0.7
LOPSIDED = """<body><freejoint/><geom type="box" size=".5 .3 .2" pos=".4 -.2 .1" euler="10 20 30"/>
  <body pos="0 1 0"><geom size=".2"/></body></body>"""
ROD = '<body><freejoint/><geom type="box" size="1 .01 .02"/></body>'
CRAFT = {"box": BOX, "lopsided": LOPSIDED, "jointed": JOINTED}


def drifts(model, data, seconds, rotors=lambda: 0):
    """Return the changes of the momentum vector and of the energy over a run, as shares of each."""

    def now():
        mjo_forward(model, data)
        momentum, energy = invariants(model.mj_model, data.qpos, data.qvel)
        return momentum + rotors(), energy

    (momentum, energy), changes = now(), []
    for _ in range(100):
        rollout(model, data, nstep=round(seconds / 100 / model.opt.timestep))
        later = now()
        change = np.linalg.norm(later[0] - momentum) / np.linalg.norm(momentum)
        changes.append([change, later[1] / energy - 1])
    return np.transpose(changes)


def assert_kept(momentum, energy, swings):
    assert momentum.max() < 1e-9
    if swings:  # MuJoCo's springs make the energy waver, by a share of their own, but not drift
        assert abs(energy).max() < 1e-2
        assert abs(energy[50:].mean()) < 1e-3
    else:
        assert abs(energy).max() < 1e-6


@pytest.mark.parametrize("craft", CRAFT)
@pytest.mark.parametrize(("spin", "seconds"), [(FAST, 30), (SLOW, ORBIT)], ids=["fast", "an orbit"])
def test_a_tumble_keeps_its_momentum_vector_and_its_energy(craft, spin, seconds):
    timestep = 0.01 if seconds == 30 else 0.05
    model, data = build(CRAFT[craft], option=f'timestep="{timestep}"', orbit=None)
    data.qvel[3:6] = spin
    assert_kept(*drifts(model, data, seconds), swings=craft == "jointed")


@pytest.mark.parametrize("integrator", ["implicit", "discrete"])
def test_an_integrator_that_loses_momentum_warns(integrator):
    with pytest.warns(RuntimeWarning, match=f"the {integrator} integrator.*implicitfast"):
        model, data = build(BOX, option=f'timestep="0.01" integrator="{integrator}"', orbit=None)
    data.qvel[3:6] = FAST
    assert drifts(model, data, 30)[0].max() > 1e-3
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
    with pytest.warns(RuntimeWarning, match="the euler integrator"):
        run(data, 1)


@pytest.mark.parametrize(
    ("bodies", "rest", "words"),
    [
        ('<body><joint type="ball"/>{0}</body>', "", "without a free joint"),
        (
            '<body name="a"><freejoint/>{0}</body>'
            '<body name="b" pos="2 0 0"><freejoint/>{0}</body>',
            '<equality><weld body1="a" body2="b"/></equality>',
            "weld or connect",
        ),
    ],
)
def test_a_craft_whose_momentum_takes_rk4_warns_without_it(bodies, rest, words):
    def start(option):
        world = bodies.format('<geom type="box" size=".5 .3 .2" mass="100"/>')
        xml = f"<mujoco><option {option}/><worldbody>{world}</worldbody>{rest}<mjorbit/></mujoco>"
        MjoSpec.from_xml_string(xml).compile().make_data(orbit=OrbitInit([7000, 0, 0], [0, 7.5, 0]))

    with pytest.warns(RuntimeWarning, match=f'{words}.*integrator="RK4"'):
        start("")
    with warnings.catch_warnings(action="error"):
        start('integrator="RK4"')


def test_a_fast_thin_rod_keeps_them_at_radians_a_step():
    model, data = build(ROD, orbit=None)
    data.qvel[3:6] = 300, 20, -5
    assert abs(drifts(model, data, 30)).max() < 1e-5


def test_a_tumbling_craft_with_wheels_keeps_them():
    wheel = '<reaction_wheel body="bus" axis="0 0 1" inertia=".1"/>'
    wheel += '<reaction_wheel body="arm" axis="1 0 0" inertia=".01"/>'
    model, data = build(JOINTED, wheel, orbit=None)
    data.qvel[3:6], data.actuators.rw_speed = SLOW, (100, 30)

    def rotors():
        return 10 * data.body("bus").xmat[2::3] + 0.3 * data.body("arm").xmat[::3]

    assert_kept(*drifts(model, data, 600, rotors), swings=True)


def test_a_craft_whose_joints_are_held_keeps_them_too():
    stiff = JOINTED.replace("<joint ", '<joint damping="1e7" ')
    model, data = build(stiff, orbit=None)
    data.qvel[3:6] = SLOW
    assert abs(drifts(model, data, 600)).max() < 1e-5


def test_the_centre_of_mass_of_a_tumbling_craft_flies_straight():
    model, data = build(JOINTED, orbit=None)
    data.qvel[:6] = 0.1, 0.2, 0.3, *FAST
    mjo_forward(model, data)
    mujoco.mj_subtreeVel(model.mj_model, data.mj_data)
    expected = data.subtree_com[1] + 10 * data.subtree_linvel[1]
    run(data, 1000)
    mjo_forward(model, data)
    assert_allclose(data.subtree_com[1], expected, rtol=0, atol=1e-9)


def test_a_tumble_in_orbit_follows_eulers_equations_with_the_gravity_gradient():
    radius, gm = 7000.0, 398600.4418
    rate = np.sqrt(gm / radius**3)
    start = OrbitInit([radius, 0, 0], [0, rate * radius, 0])
    model, data = build(BOX, settings='use_j2="0"', option='timestep="0.05"', orbit=start)
    data.qvel[3:6] = SLOW
    inertia = 100 / 3 * np.array([0.13, 0.29, 0.34])

    def euler(time, state):
        (w, x, y, z), spin = state[:4], state[4:]
        attitude = Rotation.from_quat(state[:4], scalar_first=True)
        up = attitude.apply([np.cos(rate * time), np.sin(rate * time), 0], inverse=True)
        torque = 3 * rate**2 * np.cross(up, inertia * up) - np.cross(spin, inertia * spin)
        turning = np.array([[-x, -y, -z], [w, -z, y], [z, w, -x], [-y, x, w]]) @ spin / 2
        return [*turning, *(torque / inertia)]

    truth = solve_ivp(euler, (0, 1000), [1, 0, 0, 0, *SLOW], "DOP853", rtol=1e-9, atol=1e-11)
    rollout(model, data, nstep=20_000)
    assert_allclose(data.qpos[3:7], truth.y[:4, -1], atol=2e-4)
    assert_allclose(data.qvel[3:6], truth.y[4:, -1], atol=2e-5)


def test_a_step_depends_on_the_state_alone():
    model, data = build(JOINTED, settings=VACUUM)
    data.qvel[3:6] = FAST
    (states,), _ = rollout(model, data, nstep=20)
    fresh = model.make_data()
    mjo_set_state(model, fresh, states[9])
    run(fresh, 10)
    assert_array_equal(mjo_get_state(model, fresh), states[-1])


@pytest.mark.parametrize("joint", ['damping="1e4"', 'damping="1" armature="500"'])
def test_a_damped_free_joint_slows_as_in_mujoco(joint):
    model, data = build(BOX.replace("<freejoint/>", f'<joint type="free" {joint}/>'), orbit=None)
    plain = mujoco.MjData(model.mj_model)
    data.qvel = plain.qvel = 0.1, 0, 0.2, *SLOW
    for _ in range(20):
        run(data, 1)
        mujoco.mj_step(model.mj_model, plain)
        assert_allclose(data.qvel, plain.qvel, atol=5e-5)


def test_mujocos_stages_give_the_bits_of_its_whole_step_and_yield_to_a_callback():
    other = '<body pos=".8 .1 0"><freejoint/><geom type="box" size=".2 .3 .1" mass="30"/></body>'
    model, data = build(JOINTED + other, settings=VACUUM)
    data.qvel[3:6] = FAST
    start, contacts = mjo_get_state(model, data), []
    in_stages, _ = rollout(model, data, start, nstep=100)
    mujoco.set_mjcb_control(lambda _, data: contacts.append(data.ncon))
    try:
        assert_array_equal(rollout(model, data, start, nstep=100)[0], in_stages)
    finally:
        mujoco.set_mjcb_control(None)
    assert len(contacts) == 100
    assert any(contacts)


def test_a_collision_keeps_the_momentum_of_both_craft():
    other = '<body pos="1.2 .1 0"><freejoint/><geom type="box" size=".2 .3 .1" mass="30"/></body>'
    model, data = build(BOX + other, orbit=None)
    data.qvel[3:7] = *FAST, -0.5
    before = invariants(model.mj_model, data.qpos, data.qvel, body=0)
    run(data, 500)
    after = invariants(model.mj_model, data.qpos, data.qvel, body=0)
    assert np.linalg.norm(data.qvel[9:]) > 0.1
    assert_allclose(after[0], before[0], rtol=0, atol=1e-9)
    assert after[1] < before[1]

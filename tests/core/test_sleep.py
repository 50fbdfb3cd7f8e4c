"""Resting bodies sleep, and neither saved states nor queries can tell."""

import pickle

import mujoco
import numpy as np
import pytest

from robot_sim import Simulation

SHAPES = ('type="box" size=".04 .03 .03"', 'type="cylinder" size=".03 .03"')


def cluttered(option="", extra=""):
    """Towers of two on a floor, a drawer with a thing on it, and a plough that drives into them."""
    towers = "".join(
        f'<body name="thing_{i}_{level}" pos="{0.25 + 0.15 * i} {0.01 * i} {0.03 + 0.06 * level}"'
        f' euler="0 0 {17 * i}"><freejoint/><geom {SHAPES[(i + level) % 2]}/></body>'
        for i in range(8)
        for level in range(2)
    )
    return mujoco.MjSpec.from_string(f"""
        <mujoco><option {option}><flag sleep="enable"/></option><worldbody>
          <geom type="plane" size="3 3 1"/>{towers}
          <body name="drawer" pos="1.6 0 .05"><joint type="slide" axis="1 0 0" damping="3"/>
            <geom type="box" size=".1 .1 .03"/></body>
          <body name="load" pos="1.6 0 .11"><freejoint/><geom {SHAPES[0]}/></body>
          <body name="plough" pos="0 0 .05" {extra}><joint name="x" type="slide" axis="1 0 0"/>
            <geom type="box" size=".05 .06 .04" euler="0 0 20"/></body>
        </worldbody><actuator><velocity name="x" joint="x" kv="200"/></actuator></mujoco>""")


def asleep(sim):
    return sum(each >= 0 for each in sim.get_state()._fields.get("asleep", ()))


@pytest.mark.slow
@pytest.mark.parametrize("option", ["", 'integrator="implicitfast" cone="elliptic"'])
def test_every_state_goes_on_with_the_same_bits(option):
    with Simulation(cluttered(option)) as sim, Simulation(cluttered(option)) as other:
        sim.set_control("x", 0.5)
        states, counts = [], []
        for _ in range(60):
            sim.step(0.062)
            states.append(sim.get_state())
            counts.append(asleep(sim))
        changes = np.diff(counts)
        assert max(counts) >= 16
        assert min((changes < 0).sum(), (changes > 0).sum()) >= 3
        for first in range(57):
            other.set_state(pickle.loads(pickle.dumps(states[first])))
            assert other.get_state() == states[first]
            for later in states[first + 1 : first + 4]:
                other.pull_contacts()
                other.get_body_pose("load")
                other.step(0.062)
                assert other.get_state() == later


def test_sleeping_bodies_keep_their_contacts():
    with Simulation(cluttered()) as sim:
        sim.step(1)
        assert asleep(sim) == 18
        forces = {frozenset(each[:2]): each.forces.sum(axis=0) for each in sim.pull_contacts()}
        weight = 1000 * 0.08 * 0.06 * 0.06 * 9.81
        assert abs(forces[frozenset({"drawer", "load"})][2]) == pytest.approx(weight, rel=0.02)


def test_what_loses_its_support_falls():
    with Simulation(cluttered()) as sim:
        sim.step(1)
        sim.set_body_pose("thing_0_0", (0, 1, 0.03))
        sim.remove_body("thing_1_0")
        sim.step(1)
        for name in ("thing_0_1", "thing_1_1"):
            assert sim.get_body_pose(name)[0][2] == pytest.approx(0.03, abs=1e-3)


@pytest.mark.parametrize(
    "scene", [{"option": 'integrator="RK4"'}, {"extra": 'sleep="allowed"'}], ids=str
)
def test_nothing_sleeps_where_that_would_change_the_result(scene):
    with Simulation(cluttered(**scene)) as sim:
        sim.step(0.5)
        sim.set_control("x", 0.1)
        sim.step(0.5)
        assert asleep(sim) == 0
        assert sim.get_body_pose("plough")[0][0] == pytest.approx(0.05, abs=0.005)


def test_a_thing_that_was_held_still_falls_when_it_is_let_go():
    jaws = "".join(
        f'<body pos="{side * 0.04} 0 1"><joint name="j{side}" type="slide" axis="{side} 0 0"'
        ' armature="1"/><geom type="box" size=".01 .05 .05" friction="2"/></body>'
        for side in (1, -1)
    )
    servos = "".join(f'<position name="j{s}" joint="j{s}" kp="20000" kv="300"/>' for s in (1, -1))
    scene = mujoco.MjSpec.from_string(
        '<mujoco><option cone="elliptic" impratio="20" integrator="implicitfast"'
        f' sleep_tolerance=".005"><flag sleep="enable"/></option><worldbody>{jaws}'
        '<body name="thing" pos="0 0 1"><freejoint/><geom type="box" size=".031 .03 .03"'
        f' mass=".05"/></body></worldbody><actuator>{servos}</actuator></mujoco>'
    )
    with Simulation(scene) as sim:
        sim.step(0.5)
        assert sim.get_body_pose("thing")[0][2] > 0.99
        for jaw in ("j1", "j-1"):
            sim.set_joint_position(jaw, 0.02)
        sim.step(0.5)
        assert sim.get_body_pose("thing")[0][2] < 0.5
